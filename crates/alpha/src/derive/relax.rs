//! Goals without cut, `not` and if-then-else, whose answers cover those of the original on every ground instance.
//!
//! On open terms a commitment passes over cases: `not(X = Y)` fails, though most values meet it. So the relaxed goal
//! proposes the cases, and the original is asked about each of their instances.

use super::{Deriver, Request};
use crate::program::{Clause, Goal, Reach, Symbol, Term, TypeId};

impl Deriver<'_> {
    pub fn relax(&mut self, goal: &Goal) -> Goal {
        match goal {
            Goal::Cut(_) | Goal::Not(_) => Goal::TRUE,
            Goal::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.relax(part));
                Goal::Or(vec![Goal::all([condition, then]), Goal::all([self.where_fails(&parts[0]), otherwise])])
            }
            Goal::Call(symbol, terms, types) if Reach::of(self.definitions, [goal]).has_control => {
                Goal::Call(self.request(Request::Relaxed(*symbol)), terms.clone(), types.clone())
            }
            Goal::And(goals) => Goal::all(goals.iter().map(|goal| self.relax(goal))),
            Goal::Or(goals) => Goal::Or(goals.iter().map(|goal| self.relax(goal)).collect()),
            Goal::Let(calls, goal) => {
                let calls = calls.iter().map(|(local, call)| (*local, self.relax(call))).collect();
                Goal::Let(calls, Box::new(self.relax(goal)))
            }
            Goal::Exists(local, goal) => Goal::Exists(*local, Box::new(self.relax(goal))),
            Goal::New(local, goal) => Goal::New(*local, Box::new(self.relax(goal))),
            Goal::Forall(local, goal) => Goal::Forall(*local, Box::new(self.relax(goal))),
            Goal::Cases(local, goal) => Goal::Cases(*local, Box::new(self.relax(goal))),
            _ => goal.clone(),
        }
    }

    /// Holds wherever a condition fails. It is exact for a comparison of atoms, which spares the search many an `else`.
    fn where_fails(&self, condition: &Goal) -> Goal {
        let is_name = |ty| self.definitions.is_name_type(ty);
        match condition {
            Goal::Equal(sides, ty) if is_name(ty) => Goal::Fresh(sides.clone(), [ty.clone(), ty.clone()]),
            Goal::Equal(sides, ty) if matches!(ty.id(), Some(TypeId::INT | TypeId::CHAR)) => {
                Goal::Differ(sides.clone(), ty.clone())
            }
            Goal::Is([Term::Apply(Symbol::TRUE, _), comparison], ty, span) => {
                Goal::Is([Term::constant(Symbol::FALSE), comparison.clone()], ty.clone(), *span)
            }
            _ => Goal::TRUE,
        }
    }

    pub(super) fn define_relaxed(&mut self, symbol: Symbol, of: Symbol) {
        self.definitions.symbols[symbol.index()].cost = self.definitions[of].cost;
        for clause in self.definitions[of].clauses.clone() {
            let Clause { head, body, scope, .. } = self.definitions[clause].clone();
            let body = self.relax(&body);
            self.add(symbol, head, body, scope);
        }
    }
}
