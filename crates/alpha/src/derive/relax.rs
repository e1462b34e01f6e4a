//! Goals without cut, `not` and if-then-else, whose answers cover those of the original on every ground instance.
//!
//! On open terms a commitment passes over cases: `not(X = Y)` fails, though most values meet it. So the relaxed goal
//! proposes the cases, and the original is asked about each of their instances.

use super::{Deriver, Request};
use crate::program::{Clause, Goal, Reach, Symbol};

impl Deriver<'_> {
    pub fn relax(&mut self, goal: &Goal) -> Goal {
        match goal {
            Goal::Cut(_) | Goal::Not(_) => Goal::TRUE,
            Goal::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.relax(part));
                Goal::Or(vec![Goal::all([condition, then]), otherwise])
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

    pub(super) fn define_relaxed(&mut self, symbol: Symbol, of: Symbol) {
        self.definitions.symbols[symbol.index()].cost = self.definitions[of].cost;
        for clause in self.definitions[of].clauses.clone() {
            let Clause { head, body, scope, .. } = self.definitions[clause].clone();
            let body = self.relax(&body);
            self.add(symbol, head, body, scope);
        }
    }
}
