//! Capture-avoiding substitution, derived from the types at which `subst` and `instantiate` are used.
//!
//! A type can get constructors after such a use, so a call stays a call of a placeholder until the whole program has
//! been read. A polymorphic predicate that has such a call is then copied for each type at which it is called.

use rustc_hash::FxHashSet;

use super::{Deriver, LARGEST_TYPE, Request};
use crate::program::{Clause, Definitions, Goal, Local, Scope, Sort, Symbol, Term, Type, TypeId};

/// One derived function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Substitution {
    /// [`Symbol::SUBST`], [`Symbol::SUBST_ALL`] or [`Symbol::INSTANTIATE`].
    pub form: Symbol,
    /// The types of the term in which it replaces, of the names, and of what replaces them.
    pub types: [Type; 3],
}

impl Definitions {
    /// Each constructor that makes a term of a name and nothing else, with the types of the two.
    pub fn variable_constructors(&self) -> impl Iterator<Item = (Symbol, &Type, &Type)> {
        let constructors = self.types.iter().flat_map(|ty| &ty.constructors);
        constructors.filter_map(|&symbol| match &self[symbol].arguments[..] {
            [name] if self.is_name_type(name) => Some((symbol, name, &self[symbol].result)),
            _ => None,
        })
    }

    /// False only if no term of a type has a part of another.
    fn may_contain(&self, whole: &Type, part: &Type) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![whole.clone()];
        while let Some(ty) = pending.pop() {
            if ty == *part || !ty.is_within(LARGEST_TYPE) || seen.len() > 10 * LARGEST_TYPE + self.types.len() {
                return true;
            }
            if seen.insert(ty.clone()) {
                pending.extend(self.constructors(&ty).into_iter().flat_map(|(_, types)| types));
            }
        }
        false
    }

    /// The placeholders, and the polymorphic symbols whose clauses call one of these at a type that they are given.
    pub fn schematic_symbols(&self) -> FxHashSet<Symbol> {
        let mut schematic = FxHashSet::from_iter([Symbol::SUBST, Symbol::SUBST_ALL, Symbol::INSTANTIATE]);
        let mut known = 0;
        while known < schematic.len() {
            known = schematic.len();
            for clause in self.clauses.iter().filter(|clause| !self[clause.symbol].parameters.is_empty()) {
                clause.body.visit(&mut |goal| match goal {
                    Goal::Call(callee, _, types) if schematic.contains(callee) && types.iter().any(has_parameter) => {
                        schematic.insert(clause.symbol);
                    }
                    _ => {}
                });
            }
        }
        schematic
    }
}

fn has_parameter(ty: &Type) -> bool {
    match ty {
        Type::Apply(_, arguments) => arguments.iter().any(has_parameter),
        other => matches!(other, Type::Parameter(_)),
    }
}

fn tuple(terms: Vec<Term>) -> Term {
    terms.into_iter().rev().reduce(|rest, first| Term::pair(first, rest)).unwrap_or(Term::constant(Symbol::UNIT))
}

fn variable(scope: &mut Scope, text: &str, ty: &Type) -> Term {
    Term::Local(scope.add(text, ty.clone(), Sort::Variable))
}

/// A clause in the making.
struct Draft<'s> {
    of: &'s Substitution,
    scope: Scope,
    /// The arguments after the first: a name and a term, or a list of such pairs.
    given: Vec<Term>,
}

impl<'s> Draft<'s> {
    fn new(of: &'s Substitution) -> Self {
        let [_, name, by] = &of.types;
        let mut scope = Scope::default();
        let given = match of.form {
            Symbol::SUBST_ALL => vec![variable(&mut scope, "S", &Type::list(Type::pair(name.clone(), by.clone())))],
            _ => vec![variable(&mut scope, "X", name), variable(&mut scope, "N", by)],
        };
        Self { of, scope, given }
    }

    fn arguments(&self, term: Term, result: Term) -> Vec<Term> {
        vec![tuple([&[term], &self.given[..]].concat()), result]
    }
}

impl Deriver<'_> {
    /// Makes each call of a schematic symbol at known types a call of what is derived for those types.
    pub fn specialise(&mut self, goal: &mut Goal) {
        goal.rewrite_calls(&mut |symbol, types| {
            if !self.schematic.contains(symbol) || types.iter().any(has_parameter) {
                return;
            }
            let types = std::mem::take(types);
            let request = match (*symbol, <[Type; 3]>::try_from(types.clone())) {
                (form @ (Symbol::SUBST | Symbol::SUBST_ALL | Symbol::INSTANTIATE), Ok(types)) => {
                    Request::Substitution(Substitution { form, types })
                }
                _ => Request::Specialised(*symbol, types),
            };
            *symbol = self.request(request);
        });
    }

    pub(super) fn define_specialised(&mut self, symbol: Symbol, of: Symbol, types: &[Type]) {
        for clause in self.definitions[of].clauses.clone() {
            let Clause { head, mut body, mut scope, .. } = self.definitions[clause].clone();
            body.rewrite_types(|ty| *ty = ty.instantiate(types));
            scope.0.iter_mut().for_each(|local| local.ty = local.ty.instantiate(types));
            self.specialise(&mut body);
            self.add(symbol, head, body, scope);
        }
    }

    /// The constructor of variables, or none if names replace names. Says what is wrong if there is not just one.
    fn variable_constructor(&self, name: &Type, by: &Type) -> Result<Option<Symbol>, String> {
        let definitions = &*self.definitions;
        let [shown_name, shown_by] = [name, by].map(|ty| definitions.show_type(ty, &[]));
        if name.id().is_none() || by.id().is_none() {
            return Err("the type of this substitution is not known; say it, as in `forall N : tm.`".to_owned());
        }
        if !definitions.is_name_type(name) {
            return Err(format!("substitution replaces a name, but `{shown_name}` is no name type"));
        }
        let constructors = definitions.constructors(by).into_iter();
        let fitting: Vec<_> = constructors.filter(|(_, types)| types[..] == [name.clone()]).map(|(it, _)| it).collect();
        match fitting[..] {
            [] if name == by => Ok(None),
            [] => {
                Err(format!("substitution needs a constructor of variables, as in `var : {shown_name} -> {shown_by}.`"))
            }
            [only] => Ok(Some(only)),
            [first, second, ..] => Err(format!(
                "substitution cannot tell whether `{}` or `{}` makes the variables of `{shown_by}`",
                definitions[first].name, definitions[second].name
            )),
        }
    }

    pub(super) fn define_substitution(&mut self, symbol: Symbol, of: &Substitution) {
        let [within, name, by] = &of.types;
        let constructor = match self.variable_constructor(name, by) {
            Ok(constructor) => constructor,
            Err(message) => return self.refuse(self.span, &message),
        };
        if of.form == Symbol::INSTANTIATE {
            return self.define_instantiate(symbol, of);
        }
        if within == by {
            self.define_on_variables(symbol, of, constructor);
        }
        let is_data = within.id().is_some_and(TypeId::is_counted) && self.definitions.may_contain(within, by);
        if !is_data {
            let mut draft = Draft::new(of);
            let mut body = Vec::new();
            let [term, result] = self.replaced(within, &mut draft, &mut body);
            return self.add(symbol, draft.arguments(term, result), Goal::all(body), draft.scope);
        }
        for (other, types) in self.definitions.constructors(within) {
            if within == by && Some(other) == constructor {
                continue;
            }
            let mut draft = Draft::new(of);
            let mut body = Vec::new();
            let parts: Vec<[Term; 2]> = types.iter().map(|ty| self.replaced(ty, &mut draft, &mut body)).collect();
            let [term, result] =
                [0, 1].map(|side| Term::Apply(other, parts.iter().map(|it| it[side].clone()).collect()));
            self.add(symbol, draft.arguments(term, result), Goal::all(body), draft.scope);
        }
    }

    /// A pattern for the terms of a type, and what it becomes once `body` has run.
    fn replaced(&mut self, ty: &Type, draft: &mut Draft<'_>, body: &mut Vec<Goal>) -> [Term; 2] {
        let [_, name, by] = &draft.of.types;
        let contains = self.definitions.may_contain(ty, by);
        if let (true, Type::Apply(TypeId::PAIR, sides)) = (contains, ty) {
            let [first, first_result] = self.replaced(&sides[0], draft, body);
            let [second, second_result] = self.replaced(&sides[1], draft, body);
            return [Term::pair(first, second), Term::pair(first_result, second_result)];
        }
        let term = variable(&mut draft.scope, "M", ty);
        if !contains {
            return [term.clone(), term];
        }
        let result = variable(&mut draft.scope, "R", ty);
        if let Type::Apply(TypeId::ABSTRACTION, sides) = ty {
            let binder = draft.scope.add("a", sides[0].clone(), Sort::Name);
            let mut inner = Vec::new();
            let opened = self.replaced(&sides[1], draft, &mut inner);
            let mut locals: Vec<Local> = Vec::new();
            opened.iter().for_each(|side| side.each_local(&mut |local| locals.push(local)));
            let openings = [&term, &result].into_iter().zip(opened);
            let openings =
                openings.map(|(it, inside)| Goal::Equal([it.clone(), Term::abstraction(binder, inside)], ty.clone()));
            let goal = Goal::all(openings.chain(inner));
            let goal = locals.into_iter().fold(goal, |goal, local| Goal::Exists(local, Box::new(goal)));
            body.push(Goal::New(binder, Box::new(goal)));
        } else {
            let types = [ty.clone(), name.clone(), by.clone()];
            let callee = self.request(Request::Substitution(Substitution { form: draft.of.form, types }));
            body.push(Goal::Call(callee, draft.arguments(term.clone(), result.clone()), Vec::new()));
        }
        [term, result]
    }

    fn define_on_variables(&mut self, symbol: Symbol, of: &Substitution, constructor: Option<Symbol>) {
        let [_, name, by] = &of.types;
        let mut scope = Scope::default();
        let [x, y] = ["X", "Y"].map(|text| variable(&mut scope, text, name));
        let [value, result] = ["N", "R"].map(|text| variable(&mut scope, text, by));
        let occurrence = constructor.map_or(x.clone(), |constructor| Term::Apply(constructor, vec![x.clone()]));
        let apart = Goal::Fresh([x.clone(), y.clone()], [name.clone(), name.clone()]);
        let with = |given: &[Term], result: &Term| {
            vec![tuple([std::slice::from_ref(&occurrence), given].concat()), result.clone()]
        };
        let clauses = if of.form == Symbol::SUBST {
            vec![(with(&[x, value.clone()], &value), Goal::TRUE), (with(&[y, value], &occurrence), apart)]
        } else {
            let rest = variable(&mut scope, "S", &Type::list(Type::pair(name.clone(), by.clone())));
            let list = |first: Term| Term::List(vec![Term::pair(first, value.clone())], Box::new(rest.clone()));
            let further = Goal::Call(symbol, with(std::slice::from_ref(&rest), &result), Vec::new());
            vec![
                (with(&[Term::constant(Symbol::NIL)], &occurrence), Goal::TRUE),
                (with(&[list(x)], &value), Goal::TRUE),
                (with(&[list(y)], &result), Goal::all([apart, further])),
            ]
        };
        clauses.into_iter().for_each(|(head, body)| self.add(symbol, head, body, scope.clone()));
    }

    fn define_instantiate(&mut self, symbol: Symbol, of: &Substitution) {
        let [within, name, by] = &of.types;
        let whole = Type::abstraction(name.clone(), within.clone());
        let mut scope = Scope::default();
        let abstraction = variable(&mut scope, "B", &whole);
        let value = variable(&mut scope, "N", by);
        let result = variable(&mut scope, "R", within);
        let inside = scope.add("M", within.clone(), Sort::Variable);
        let binder = scope.add("a", name.clone(), Sort::Name);
        let callee = self.request(Request::Substitution(Substitution { form: Symbol::SUBST, ..of.clone() }));
        let arguments = tuple(vec![Term::Local(inside), Term::Local(binder), value.clone()]);
        let goal = Goal::all([
            Goal::Equal([abstraction.clone(), Term::abstraction(binder, Term::Local(inside))], whole),
            Goal::Call(callee, vec![arguments, result.clone()], Vec::new()),
        ]);
        let body = Goal::New(binder, Box::new(Goal::Exists(inside, Box::new(goal))));
        self.add(symbol, vec![Term::pair(abstraction, value), result], body, scope);
    }
}
