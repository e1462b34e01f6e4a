//! Goals, clauses and the properties of checks.

use rustc_hash::FxHashSet;
use smallscope_core::{Diagnostic, Span};

use super::inference::{Checked, Inference};
use super::terms::Calls;
use crate::derive::{Deriver, Request};
use crate::program::{Clause, Goal, Local, Origin, Property, Role, Sort, Symbol, Term, Type, TypeId};
use crate::syntax::{Expression, Identifier, Kind, Quantifier, Relation};

impl Inference<'_> {
    pub fn goal(&mut self, written: &Expression) -> Checked<Goal> {
        let span = written.span;
        Ok(match &written.kind {
            Kind::Bool(true) => Goal::TRUE,
            Kind::Bool(false) => Goal::FALSE,
            Kind::Cut => Goal::Cut(span),
            Kind::Commas(goals) => Goal::all(self.goals(goals)?),
            Kind::Or(goals) => Goal::any(self.goals(goals)?),
            Kind::Not(goal) => Goal::Not(Box::new(self.goal(goal)?)),
            Kind::If(parts) => {
                Goal::If(Box::new([self.goal(&parts[0])?, self.goal(&parts[1])?, self.goal(&parts[2])?]))
            }
            Kind::Quantified(quantifier, name, annotation, body) => {
                let (local, body) = self.bind((*quantifier, name, annotation), |within| within.goal(body))?;
                match quantifier {
                    Quantifier::Forall => Goal::Forall(local, Box::new(body)),
                    Quantifier::Exists => Goal::Exists(local, Box::new(body)),
                    Quantifier::New => Goal::New(local, Box::new(body)),
                }
            }
            Kind::Relation(relation, sides) => self.relation(*relation, sides, span)?,
            Kind::Apply(name, arguments) => self.atom(name, arguments, written)?,
            Kind::Implies(_) => return Err(Diagnostic::new(span, "an implication inside a goal is not supported")),
            _ => return Err(Diagnostic::new(span, "expected a goal, found a term")),
        })
    }

    fn goals(&mut self, written: &[Expression]) -> Checked<Vec<Goal>> {
        written.iter().map(|goal| self.goal(goal)).collect()
    }

    fn relation(&mut self, relation: Relation, [left, right]: &[Expression; 2], span: Span) -> Checked<Goal> {
        let mut calls = Calls::new();
        let ty = self.unknown();
        let right_type = if relation == Relation::Fresh { self.unknown() } else { ty.clone() };
        let sides = [self.term(left, &ty, &mut calls)?, self.term(right, &right_type, &mut calls)?];
        let goal = match relation {
            Relation::Equal => self.equation(sides, ty, &mut calls),
            Relation::Is => Goal::Is(sides, ty, span),
            Relation::Equivariant => Goal::Equivariant(span),
            Relation::Fresh => {
                let known = self.shallow(&ty);
                if known.id().is_some() && !self.signature.definitions.is_name_type(&known) {
                    let message = format!("expected a name before `#`, but this has type `{}`", self.show(&ty)?);
                    return Err(Diagnostic::new(left.span, message));
                }
                Goal::Fresh(sides, [ty, right_type])
            }
        };
        Ok(Goal::defining(calls, goal))
    }

    /// A context is filled after the equation and not before it, so that it can take the other side apart.
    fn equation(&self, sides: [Term; 2], ty: Type, calls: &mut Calls) -> Goal {
        let is_late = |(result, call): &mut (Local, Goal)| {
            let mut is_in_equation = false;
            sides.iter().for_each(|side| side.each_local(&mut |local| is_in_equation |= local == *result));
            is_in_equation && matches!(call, Goal::Call(symbol, ..) if self.signature.definitions[*symbol].is_context)
        };
        let (results, late): (Vec<Local>, Vec<Goal>) = calls.extract_if(.., is_late).unzip();
        let goal = Goal::all([Goal::Equal(sides, ty)].into_iter().chain(late));
        results.into_iter().fold(goal, |goal, result| Goal::Exists(result, Box::new(goal)))
    }

    fn atom(&mut self, name: &Identifier, arguments: &[Expression], whole: &Expression) -> Checked<Goal> {
        let mut calls = Calls::new();
        let symbol = match (self.signature.symbol(&name.text), arguments) {
            (Some(symbol), _) => symbol,
            (None, [goal]) if name.text == "call" => return self.goal(goal),
            (None, _) => self.derived(name)?,
        };
        let info = &self.signature.definitions[symbol];
        let goal = if info.role == Role::Predicate {
            let instance = self.instance(symbol);
            Goal::Call(symbol, self.arguments(symbol, &instance, arguments, whole.span, &mut calls)?, instance)
        } else if info.result.id() == Some(TypeId::BOOL) {
            let ty = info.result.clone();
            Goal::Is([Term::constant(Symbol::TRUE), self.term(whole, &ty, &mut calls)?], ty, whole.span)
        } else {
            let ty = self.signature.definitions.show_type(&info.result, &info.parameters);
            return Err(Diagnostic::new(whole.span, format!("expected a goal, but `{}` has type `{ty}`", name.text)));
        };
        Ok(Goal::defining(calls, goal))
    }

    /// A predicate that exists without a declaration, such as `gen_tm` or `not_free`.
    fn derived(&mut self, name: &Identifier) -> Checked<Symbol> {
        let signature = &*self.signature;
        let request = name.text.split_once('_').and_then(|(prefix, rest)| match prefix {
            "gen" => signature.simple_type(rest).map(Request::Generator),
            "neq" | "fresh" => signature.simple_type(rest).map(Request::Unequal),
            "eq" => signature.simple_type(rest).map(Request::Equal),
            "nfresh" => rest.match_indices('_').find_map(|(at, _)| {
                Some(Request::Occurs(signature.simple_type(&rest[..at])?, signature.simple_type(&rest[at + 1..])?))
            }),
            "not" => {
                let is_plain = |symbol: &Symbol| {
                    let info = &signature.definitions[*symbol];
                    info.role == Role::Predicate && info.parameters.is_empty()
                };
                signature.symbol(rest).filter(is_plain).map(|symbol| Request::Complement(symbol, Vec::new()))
            }
            _ => None,
        });
        let request = request.ok_or_else(|| self.undeclared(name))?;
        let mut deriver = Deriver::new(&mut self.signature.definitions, false, name.span);
        let symbol = deriver.request(request);
        deriver.finish().map(|()| symbol)
    }

    /// Adds the clauses that `written` stands for, each under `premises`, which are innermost last.
    pub fn clauses(&mut self, written: &Expression, premises: &[&Expression], out: &mut Vec<Clause>) -> Checked<()> {
        match &written.kind {
            Kind::Bool(true) => Ok(()),
            Kind::Commas(clauses) => clauses.iter().try_for_each(|clause| self.clauses(clause, premises, out)),
            Kind::Implies(sides) => self.clauses(&sides[1], &[premises, &[&sides[0]]].concat(), out),
            Kind::Quantified(quantifier @ (Quantifier::Forall | Quantifier::New), name, annotation, body) => {
                self.bind((*quantifier, name, annotation), |within| within.clauses(body, premises, out)).map(drop)
            }
            _ => self.clause(written, premises).map(|clause| out.push(clause)),
        }
    }

    fn clause(&mut self, head: &Expression, premises: &[&Expression]) -> Checked<Clause> {
        let (applied, value) = match &head.kind {
            Kind::Relation(Relation::Equal, sides) => (&sides[0], Some(&sides[1])),
            _ => (head, None),
        };
        let Kind::Apply(name, arguments) = &applied.kind else {
            return Err(Diagnostic::new(applied.span, "expected a clause, a declaration or a directive"));
        };
        let symbol = self.signature.symbol(&name.text).ok_or_else(|| self.undeclared(name))?;
        let info = &self.signature.definitions[symbol];
        let misuse = match (info.role, value) {
            (Role::Predicate, None) | (Role::Function, Some(_)) => None,
            (Role::Predicate, _) => Some("is a predicate, so its clauses are written with `:-`, not `=`"),
            (Role::Function, _) => Some("is a function, so each of its clauses gives a result with `=`"),
            _ => Some("is not a predicate or a function, so it has no clauses"),
        };
        if let Some(misuse) = misuse {
            return Err(Diagnostic::new(name.span, format!("`{}` {misuse}", name.text)));
        }
        self.parameters = info.parameters.clone();
        let result = info.result.clone();
        let mut calls = Calls::new();
        let mut head = self.arguments(symbol, &[], arguments, applied.span, &mut calls)?;
        head.extend(value.map(|value| self.term(value, &result, &mut calls)).transpose()?);

        // The calls in the head run before the body. Those whose values stand in the head define nothing new.
        let mut in_head = FxHashSet::default();
        head.iter().for_each(|term| term.each_local(&mut |local| _ = in_head.insert(local)));
        let mut body = Vec::new();
        let mut inner = Calls::new();
        for (local, call) in calls {
            if in_head.contains(&local) {
                body.push(Goal::defining(std::mem::take(&mut inner), call));
            } else {
                inner.push((local, call));
            }
        }
        for premise in premises.iter().rev() {
            body.push(self.goal(premise)?);
        }
        Ok(Clause { symbol, head, body: Goal::all(body), scope: Default::default(), span: None })
    }

    pub fn property(mut self, written: &Expression) -> Checked<Property> {
        let mut assumed = Vec::new();
        let (conclusion, span) = self.claim(written, &mut assumed)?;
        let (mut hypotheses, mut origins): (Vec<Goal>, Vec<Origin>) =
            assumed.into_iter().map(|(goal, span)| (goal, Origin { span, is_in_conclusion: false })).unzip();
        let is_generated = |local: &Local| !self.scope.is_name(*local);
        let generated = conclusion.free_locals().into_iter().filter(is_generated).collect();
        let mut conclusion = match conclusion {
            Goal::Let(calls, goal) => {
                hypotheses.extend(calls.into_iter().map(|(_, call)| call));
                origins.resize(hypotheses.len(), Origin { span, is_in_conclusion: true });
                *goal
            }
            goal => goal,
        };
        let mut scope = self.finish(hypotheses.iter_mut().chain([&mut conclusion]))?;
        // Quantifiers are gone, so what they kept apart needs different spellings.
        let mut spellings = FxHashSet::default();
        for local in scope.0.iter_mut().filter(|local| local.sort != Sort::Unnamed) {
            while !spellings.insert(local.text.clone()) {
                local.text = format!("{}'", local.text).into();
            }
        }
        Ok(Property { scope, hypotheses, origins, conclusion, generated })
    }

    /// Returns the conclusion. Each goal comes with the place that it was written at.
    fn claim(&mut self, written: &Expression, hypotheses: &mut Vec<(Goal, Span)>) -> Checked<(Goal, Span)> {
        match &written.kind {
            Kind::Implies(sides) => {
                let conjuncts = if let Kind::Commas(conjuncts) = &sides[0].kind { conjuncts } else { &sides[..1] };
                for conjunct in conjuncts {
                    let mut goals = Vec::new();
                    let assumed = self.goal(conjunct)?;
                    self.assume(assumed, &mut goals);
                    hypotheses.extend(goals.into_iter().map(|goal| (goal, conjunct.span)));
                }
                self.claim(&sides[1], hypotheses)
            }
            Kind::Quantified(quantifier @ (Quantifier::Forall | Quantifier::New), name, annotation, body) => {
                let first_inner = self.scope.0.len();
                let mut inner = Vec::new();
                let (local, conclusion) =
                    self.bind((*quantifier, name, annotation), |within| within.claim(body, &mut inner))?;
                if *quantifier == Quantifier::New {
                    let mut free =
                        Goal::all(inner.iter().chain([&conclusion]).map(|(goal, _)| goal.clone())).free_locals();
                    // What a quantifier inside binds may depend on the name; it is out of scope by now.
                    let is_outer = |other: &Local| self.local(&self.scope[*other].text) == Some(*other);
                    free.retain(|other| other.index() < first_inner || is_outer(other));
                    let mut goals = Vec::new();
                    self.assume_fresh(local, free, &mut goals);
                    hypotheses.extend(goals.into_iter().map(|goal| (goal, name.span)));
                }
                hypotheses.extend(inner);
                Ok(conclusion)
            }
            _ => Ok((self.goal(written)?, written.span)),
        }
    }

    /// Takes a goal apart into hypotheses, so that each call in it has a bound of its own.
    fn assume(&self, goal: Goal, hypotheses: &mut Vec<Goal>) {
        match goal {
            Goal::And(goals) => goals.into_iter().for_each(|goal| self.assume(goal, hypotheses)),
            Goal::Exists(_, goal) => self.assume(*goal, hypotheses),
            Goal::Let(calls, goal) => hypotheses.extend(calls.into_iter().map(|(_, call)| call).chain([*goal])),
            Goal::New(name, goal) => {
                self.assume_fresh(name, goal.free_locals(), hypotheses);
                self.assume(*goal, hypotheses);
            }
            goal => hypotheses.push(goal),
        }
    }

    fn assume_fresh(&self, name: Local, others: Vec<Local>, hypotheses: &mut Vec<Goal>) {
        for variable in others.into_iter().filter(|&other| !self.scope.is_name(other)) {
            let types: [Type; 2] = [name, variable].map(|local| self.scope[local].ty.clone());
            hypotheses.push(Goal::Fresh([name, variable].map(Term::Local), types));
        }
    }
}
