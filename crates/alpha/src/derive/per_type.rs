//! Generators, inequality and non-freshness.
//!
//! Each is a predicate at declared types and lists, and is written out in place at tuples and abstractions, which
//! therefore cost nothing.

use super::{Deriver, Request};
use crate::program::{Goal, Local, Scope, Sort, Symbol, Term, Type, TypeId};

/// A constructor applied to new variables.
struct Instance {
    term: Term,
    parts: Vec<(Term, Type)>,
}

fn instance(symbol: Symbol, types: &[Type], scope: &mut Scope) -> Instance {
    let variable = |ty: &Type| (Term::Local(scope.add("X", ty.clone(), Sort::Variable)), ty.clone());
    let parts: Vec<_> = types.iter().map(variable).collect();
    Instance { term: Term::Apply(symbol, parts.iter().map(|(term, _)| term.clone()).collect()), parts }
}

/// Quantifies the variables and names added to the scope from `first` up to `end`.
fn close(goal: Goal, scope: &Scope, first: usize, end: usize) -> Goal {
    if goal.is_false() {
        return goal;
    }
    (first..end).rev().map(Local::from_index).fold(goal, |goal, local| {
        if scope.is_name(local) { Goal::New(local, Box::new(goal)) } else { Goal::Exists(local, Box::new(goal)) }
    })
}

fn given(equations: Vec<Goal>, goal: Goal) -> Goal {
    if goal.is_false() { goal } else { Goal::all(equations.into_iter().chain([goal])) }
}

impl Deriver<'_> {
    /// Takes terms of a pair or abstraction type apart, and states `inner` of the parts of each.
    /// Abstractions are all opened at one new name, which is not among the parts.
    fn apart<const N: usize>(
        &mut self,
        terms: [Term; N],
        ty: &Type,
        scope: &mut Scope,
        inner: impl FnOnce(&mut Self, [Vec<(Term, Type)>; N], &mut Scope) -> Goal,
    ) -> Goal {
        let Type::Apply(id, types) = ty else { return Goal::FALSE };
        let first = scope.0.len();
        let name = (*id == TypeId::ABSTRACTION).then(|| scope.add("a", types[0].clone(), Sort::Name));
        let mut equations = Vec::new();
        let parts = terms.map(|term| {
            let Instance { term: mut pattern, parts } = instance(Symbol::PAIR, &types[name.iter().len()..], scope);
            if let Some(name) = name {
                pattern = Term::abstraction(name, parts[0].0.clone());
            }
            equations.push(Goal::Equal([term, pattern], ty.clone()));
            parts
        });
        let end = scope.0.len();
        let goal = given(equations, inner(self, parts, scope));
        close(goal, scope, first, end)
    }

    fn is_inductive(&self, ty: &Type) -> bool {
        ty.id().is_some_and(TypeId::is_counted) && !self.definitions.is_name_type(ty)
    }

    /// Names, numbers and characters are left open.
    pub fn generate(&mut self, term: Term, ty: &Type, scope: &mut Scope) -> Goal {
        let is = |symbol| Goal::Equal([term.clone(), Term::constant(symbol)], ty.clone());
        match ty.id() {
            _ if self.is_inductive(ty) => self.call(Request::Generator(ty.clone()), term),
            Some(TypeId::UNIT) => is(Symbol::UNIT),
            Some(TypeId::BOOL) => Goal::Or(vec![is(Symbol::TRUE), is(Symbol::FALSE)]),
            Some(TypeId::PAIR | TypeId::ABSTRACTION) => {
                self.apart([term], ty, scope, |deriver, [parts], scope| deriver.generate_all(parts, scope))
            }
            _ => Goal::TRUE,
        }
    }

    fn generate_all(&mut self, parts: Vec<(Term, Type)>, scope: &mut Scope) -> Goal {
        Goal::all(parts.into_iter().map(|(term, ty)| self.generate(term, &ty, scope)))
    }

    pub(super) fn unequal(&mut self, [left, right]: [Term; 2], ty: &Type, scope: &mut Scope) -> Goal {
        match ty.id() {
            None | Some(TypeId::UNIT) => Goal::FALSE,
            Some(TypeId::INT | TypeId::CHAR) => Goal::Differ([left, right], ty.clone()),
            Some(TypeId::PAIR | TypeId::ABSTRACTION) => {
                self.apart([left, right], ty, scope, |deriver, sides, scope| deriver.any_unequal(sides, scope))
            }
            Some(_) => self.call(Request::Unequal(ty.clone()), Term::pair(left, right)),
        }
    }

    fn any_unequal(&mut self, [these, those]: [Vec<(Term, Type)>; 2], scope: &mut Scope) -> Goal {
        Goal::any(these.into_iter().zip(those).map(|((this, ty), (that, _))| self.unequal([this, that], &ty, scope)))
    }

    pub(super) fn occurs(&mut self, [name, term]: [Term; 2], [sort, ty]: [&Type; 2], scope: &mut Scope) -> Goal {
        match ty.id() {
            _ if sort == ty => self.call(Request::Equal(ty.clone()), Term::pair(name, term)),
            _ if !self.definitions.may_hold_names(ty) => Goal::FALSE,
            _ if self.is_inductive(ty) => self.call(Request::Occurs(sort.clone(), ty.clone()), Term::pair(name, term)),
            Some(TypeId::PAIR | TypeId::ABSTRACTION) => {
                // The name that opens an abstraction must be new for `name` too, so `name` is inside its scope.
                self.apart([term], ty, scope, |deriver, [parts], scope| {
                    deriver.occurs_in_any(&name, sort, parts, scope)
                })
            }
            _ => Goal::FALSE,
        }
    }

    fn occurs_in_any(&mut self, name: &Term, sort: &Type, parts: Vec<(Term, Type)>, scope: &mut Scope) -> Goal {
        Goal::any(parts.into_iter().map(|(term, ty)| self.occurs([name.clone(), term], [sort, &ty], scope)))
    }

    pub(super) fn define_generator(&mut self, symbol: Symbol, ty: &Type) {
        if !self.is_inductive(ty) {
            let mut scope = Scope::default();
            let term = Term::Local(scope.add("X", ty.clone(), Sort::Variable));
            let body = self.generate(term.clone(), ty, &mut scope);
            return self.add(symbol, vec![term], body, scope);
        }
        for (constructor, types) in self.definitions.constructors(ty) {
            let mut scope = Scope::default();
            let Instance { term, parts } = instance(constructor, &types, &mut scope);
            let body = self.generate_all(parts, &mut scope);
            self.add(symbol, vec![term], body, scope);
        }
    }

    /// One clause, on a pair of variables.
    fn relation(
        &mut self,
        symbol: Symbol,
        types: [&Type; 2],
        body: impl FnOnce(&mut Self, [Term; 2], &mut Scope) -> Goal,
    ) {
        let mut scope = Scope::default();
        let Instance { term, parts } = instance(Symbol::PAIR, &types.map(Type::clone), &mut scope);
        let body = body(self, [0, 1].map(|side| parts[side].0.clone()), &mut scope);
        self.add(symbol, vec![term], body, scope);
    }

    pub(super) fn define_equal(&mut self, symbol: Symbol, ty: &Type) {
        self.relation(symbol, [ty, ty], |_, sides, _| Goal::Equal(sides, ty.clone()));
    }

    pub(super) fn define_unequal(&mut self, symbol: Symbol, ty: &Type) {
        if self.definitions.is_name_type(ty) {
            return self.relation(symbol, [ty, ty], |_, sides, _| Goal::Fresh(sides, [ty.clone(), ty.clone()]));
        }
        if !self.is_inductive(ty) && ty.id() != Some(TypeId::BOOL) {
            return self.relation(symbol, [ty, ty], |deriver, sides, scope| deriver.unequal(sides, ty, scope));
        }
        let constructors = self.definitions.constructors(ty);
        if !self.has_room_for(constructors.len().saturating_pow(2)) {
            return;
        }
        for (first, these) in &constructors {
            for (second, those) in &constructors {
                let mut scope = Scope::default();
                let this = instance(*first, these, &mut scope);
                let that = instance(*second, those, &mut scope);
                let body =
                    if first == second { self.any_unequal([this.parts, that.parts], &mut scope) } else { Goal::TRUE };
                self.add(symbol, vec![Term::pair(this.term, that.term)], body, scope);
            }
        }
    }

    pub(super) fn define_occurs(&mut self, symbol: Symbol, sort: &Type, ty: &Type) {
        if !self.is_inductive(ty) {
            return self.relation(symbol, [sort, ty], |deriver, sides, scope| deriver.occurs(sides, [sort, ty], scope));
        }
        for (constructor, types) in self.definitions.constructors(ty) {
            let mut scope = Scope::default();
            let name = Term::Local(scope.add("N", sort.clone(), Sort::Variable));
            let Instance { term, parts } = instance(constructor, &types, &mut scope);
            let body = self.occurs_in_any(&name, sort, parts, &mut scope);
            self.add(symbol, vec![Term::pair(name, term)], body, scope);
        }
    }
}
