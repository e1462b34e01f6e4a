//! Negation elimination: a predicate fails when, for each clause, the head does not match or the body fails.

use rustc_hash::{FxHashMap, FxHashSet};

use super::patterns::{self, Pattern};
use super::{Deriver, Request};
use crate::program::{Clause, Goal, Local, Role, Scope, Sort, Symbol, Term, Type};

/// A longer list in a head is compared as a whole.
const LONGEST_LIST_PATTERN: usize = 16;
/// Merging multiplies clauses; a predicate that would get more stays unmerged.
const MOST_MERGED_CLAUSES: usize = 500;

/// How one clause fails.
struct Failure {
    /// Constructors and distinct variables.
    head: Vec<Term>,
    /// Holds when the head matches, and the clause still does not apply.
    body: Goal,
    scope: Scope,
    /// What the head does not match.
    misses: Vec<Vec<Pattern>>,
}

/// A clause of a merged complement: its head, and the failures whose bodies it needs.
type Row = (Vec<Pattern>, Vec<usize>);

fn all(goals: Vec<Goal>) -> Goal {
    if goals.iter().any(Goal::is_false) { Goal::FALSE } else { Goal::all(goals) }
}

fn any(goals: Vec<Goal>) -> Goal {
    if goals.iter().any(Goal::is_true) { Goal::TRUE } else { Goal::any(goals) }
}

fn quantify(quantifier: fn(Local, Box<Goal>) -> Goal, local: Local, goal: Goal) -> Goal {
    if goal.is_true() || goal.is_false() { goal } else { quantifier(local, Box::new(goal)) }
}

impl Deriver<'_> {
    /// A goal that holds where `goal` fails. Functions are taken to have one result for all arguments.
    pub fn negate(&mut self, goal: &Goal, scope: &mut Scope) -> Goal {
        match goal {
            Goal::And(goals) => any(goals.iter().map(|goal| self.negate(goal, scope)).collect()),
            Goal::Or(goals) => all(goals.iter().map(|goal| self.negate(goal, scope)).collect()),
            Goal::Call(symbol, terms, types) if self.definitions[*symbol].role == Role::Function => {
                let ty = self.definitions[*symbol].result.instantiate(types);
                let result = scope.add("R", ty.clone(), Sort::Variable);
                let mut arguments = terms.clone();
                let claimed = std::mem::replace(&mut arguments[terms.len() - 1], Term::Local(result));
                let differs = self.unequal([Term::Local(result), claimed], &ty, scope);
                Goal::defining(vec![(result, Goal::Call(*symbol, arguments, types.clone()))], differs)
            }
            Goal::Call(symbol, terms, types) => {
                Goal::Call(self.request(Request::Complement(*symbol, types.clone())), terms.clone(), Vec::new())
            }
            Goal::Equal(sides, ty) => self.unequal(sides.clone(), ty, scope),
            Goal::Differ(sides, ty) => Goal::Equal(sides.clone(), ty.clone()),
            Goal::Fresh(sides, [sort, ty]) => self.occurs(sides.clone(), [sort, ty], scope),
            Goal::Is([claimed, expression], ty, span) => {
                let result = scope.add("R", ty.clone(), Sort::Variable);
                let differs = self.unequal([Term::Local(result), claimed.clone()], ty, scope);
                let computed = Goal::Is([Term::Local(result), expression.clone()], ty.clone(), *span);
                Goal::defining(vec![(result, computed)], differs)
            }
            Goal::Cut(span) => {
                self.refuse(*span, "negation elimination cannot complement a clause with a cut");
                Goal::FALSE
            }
            Goal::Equivariant(_) => goal.clone(),
            Goal::Not(goal) => (**goal).clone(),
            Goal::If(parts) => {
                let [fails, then, otherwise] = parts.each_ref().map(|part| self.negate(part, scope));
                all(vec![any(vec![fails, then]), any(vec![parts[0].clone(), otherwise])])
            }
            Goal::Exists(local, goal) => quantify(Goal::Cases, *local, self.negate(goal, scope)),
            Goal::New(local, goal) => quantify(Goal::New, *local, self.negate(goal, scope)),
            Goal::Forall(local, goal) | Goal::Cases(local, goal) => {
                quantify(Goal::Exists, *local, self.negate(goal, scope))
            }
            Goal::Let(calls, goal) => match self.negate(goal, scope) {
                never if never.is_false() => never,
                goal => Goal::defining(calls.clone(), goal),
            },
        }
    }

    /// Keeps the constructors of a head and the first use of each variable. Each other part is set aside, with the
    /// new variable that takes its place.
    fn linear(&self, term: &Term, ty: &Type, head: &mut Linear<'_>) -> Term {
        match term {
            Term::Local(local) if !head.scope.is_name(*local) && head.bound.insert(*local) => return term.clone(),
            Term::List(elements, tail) if elements.len() <= LONGEST_LIST_PATTERN => {
                let cons = |rest, element: &Term| Term::Apply(Symbol::CONS, vec![element.clone(), rest]);
                return self.linear(&elements.iter().rev().fold((**tail).clone(), cons), ty, head);
            }
            Term::Apply(symbol, parts) if *symbol != Symbol::ABSTRACT => {
                if let Some((_, types)) = self.definitions.constructors(ty).iter().find(|(known, _)| known == symbol) {
                    let parts = parts.iter().zip(types).map(|(part, ty)| self.linear(part, ty, head));
                    return Term::Apply(*symbol, parts.collect());
                }
            }
            _ => {}
        }
        let variable = head.scope.add("Y", ty.clone(), Sort::Variable);
        head.bound.insert(variable);
        head.aside.push((variable, term.clone()));
        Term::Local(variable)
    }

    fn failure(&mut self, clause: Clause, parameters: &[Type], types: &[Type]) -> Failure {
        let Clause { head, mut body, mut scope, .. } = clause;
        body.rewrite_types(|ty| *ty = ty.instantiate(parameters));
        scope.0.iter_mut().for_each(|local| local.ty = local.ty.instantiate(parameters));
        let mut linear = Linear { scope: &mut scope, bound: FxHashSet::default(), aside: Vec::new() };
        let head: Vec<Term> = head.iter().zip(types).map(|(term, ty)| self.linear(term, ty, &mut linear)).collect();
        let (openings, equations) = linear.conditions();
        let bound = linear.bound;

        let mut applies = Goal::all(equations.into_iter().chain([body]));
        for local in applies.free_locals().into_iter().rev() {
            if !scope.is_name(local) && !bound.contains(&local) {
                applies = Goal::Exists(local, Box::new(applies));
            }
        }
        applies = Goal::defining(openings, applies);
        for name in applies.free_locals().into_iter().filter(|&local| scope.is_name(local)) {
            applies = Goal::New(name, Box::new(applies));
        }
        let body = self.negate(&applies, &mut scope);
        let row: Vec<Pattern> = head.iter().map(|term| Pattern::of(term, &scope)).collect();
        Failure { misses: patterns::complement(&row, types, self.definitions), head, body, scope }
    }

    pub(super) fn define_complement(&mut self, symbol: Symbol, of: Symbol, parameters: &[Type]) {
        let types = self.definitions[symbol].arguments.clone();
        let clauses: Vec<Clause> =
            self.definitions[of].clauses.iter().map(|&id| self.definitions[id].clone()).collect();
        let mut failures = Vec::new();
        for clause in clauses {
            let failure = self.failure(clause, parameters, &types);
            if !self.has_room_for(failure.misses.len()) {
                return;
            }
            failures.push(failure);
        }
        if let Some(rows) = self.simplify.then(|| merge(&failures, &types)).flatten() {
            return rows.iter().for_each(|row| self.add_merged(symbol, row, &failures));
        }
        let mut scope = Scope::default();
        let head: Vec<Term> = patterns::anything(&types).iter().map(|any| any.to_term(&mut scope)).collect();
        let mut calls = Vec::new();
        for (number, failure) in (1..).zip(failures) {
            let part = self.declare(format!("{}'{number}", self.definitions[symbol].name), types.clone(), 0);
            for row in failure.misses {
                self.add_merged(part, &(row, Vec::new()), &[]);
            }
            self.add(part, failure.head, failure.body, failure.scope);
            calls.push(Goal::Call(part, head.clone(), Vec::new()));
        }
        self.add(symbol, head, Goal::all(calls), scope);
    }

    fn add_merged(&mut self, symbol: Symbol, (row, needed): &Row, failures: &[Failure]) {
        let mut scope = Scope::default();
        let head: Vec<Term> = row.iter().map(|pattern| pattern.to_term(&mut scope)).collect();
        let mut bodies = Vec::new();
        for failure in needed.iter().map(|&index| &failures[index]) {
            let mut matched = FxHashMap::default();
            match_terms(&failure.head, &head, &mut matched);
            let offset = scope.0.len();
            scope.0.extend(failure.scope.0.iter().cloned());
            let moved = |local: Local| Local::from_index(local.index() + offset);
            let replacement = |local| matched.get(&local).map_or(Term::Local(moved(local)), |&term| term.clone());
            let mut body = failure.body.clone();
            body.rewrite(&|term| term.substitute(&replacement), &mut |_| {}, &|local| *local = moved(*local));
            bodies.push(body);
        }
        self.add(symbol, head, Goal::all(bodies), scope);
    }
}

struct Linear<'a> {
    scope: &'a mut Scope,
    /// The variables that the head gives a value.
    bound: FxHashSet<Local>,
    aside: Vec<(Local, Term)>,
}

impl Linear<'_> {
    /// What was set aside, as concretions, which cannot fail, and equations, which can.
    fn conditions(&mut self) -> (Vec<(Local, Goal)>, Vec<Goal>) {
        let mut openings = Vec::new();
        let mut equations = Vec::new();
        for (mut variable, mut term) in std::mem::take(&mut self.aside) {
            while let (Term::Apply(Symbol::ABSTRACT, parts), ty @ Type::Apply(_, types)) =
                (&term.clone(), &self.scope[variable].ty.clone())
            {
                let body = match parts[1] {
                    Term::Local(local) if !self.scope.is_name(local) && !self.bound.contains(&local) => local,
                    _ => self.scope.add("Y", types[1].clone(), Sort::Variable),
                };
                self.bound.insert(body);
                let opened = Term::Apply(Symbol::ABSTRACT, vec![parts[0].clone(), Term::Local(body)]);
                openings.push((body, Goal::Equal([Term::Local(variable), opened], ty.clone())));
                variable = body;
                term = parts[1].clone();
            }
            if term != Term::Local(variable) {
                equations.push(Goal::Equal([term, Term::Local(variable)], self.scope[variable].ty.clone()));
            }
        }
        (openings, equations)
    }
}

fn match_terms<'t>(general: &[Term], special: &'t [Term], matched: &mut FxHashMap<Local, &'t Term>) {
    for pair in general.iter().zip(special) {
        match pair {
            (Term::Local(local), term) => _ = matched.insert(*local, term),
            (Term::Apply(_, these), Term::Apply(_, those)) => match_terms(these, those, matched),
            _ => {}
        }
    }
}

/// Each way to choose how every clause fails, without those that another way subsumes.
fn merge(failures: &[Failure], types: &[Type]) -> Option<Vec<Row>> {
    let subsumes = |this: &Row, that: &Row| {
        this.1.iter().all(|needed| that.1.contains(needed)) && patterns::covers(&this.0, &that.0)
    };
    let mut rows: Vec<Row> = vec![(patterns::anything(types), Vec::new())];
    for (index, failure) in failures.iter().enumerate() {
        let head: Vec<Pattern> = failure.head.iter().map(|term| Pattern::of(term, &failure.scope)).collect();
        let matches = (!failure.body.is_false()).then_some((&head, (!failure.body.is_true()).then_some(index)));
        let mut merged: Vec<Row> = Vec::new();
        for (row, needed) in &rows {
            for (way, body) in failure.misses.iter().map(|miss| (miss, None)).chain(matches) {
                let Some(both) = patterns::meet(row, way) else { continue };
                let new = (both, needed.iter().copied().chain(body).collect());
                if !merged.iter().any(|kept| subsumes(kept, &new)) {
                    merged.retain(|kept| !subsumes(&new, kept));
                    merged.push(new);
                }
                // A later row may yet subsume many, so some excess is let pass here.
                if merged.len() > 4 * MOST_MERGED_CLAUSES {
                    return None;
                }
            }
            if merged.len() > MOST_MERGED_CLAUSES {
                return None;
            }
        }
        rows = merged;
    }
    Some(rows)
}
