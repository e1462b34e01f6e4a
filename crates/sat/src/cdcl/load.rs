//! Takes in variables, clauses and assumptions between calls, undoing no more of the trail than they require
//! (Nadel, SAT 2022).
//!
//! Invariant: no literal of an unwatched clause is false at the root and propagated. It holds because `store` drops
//! the literals that are already false there, and nothing is propagated before `watch_new_clauses`.

use super::Cdcl;
use super::clauses::{ClauseRef, Header};
use super::trail::{Reason, Value};
use crate::Lit;

impl Cdcl {
    /// Makes room for the variables that were made since the last time, all at once.
    pub(super) fn grow_tables(&mut self) {
        let variables = self.trail.variables();
        self.watches.grow(variables);
        self.analysis.grow(variables);
        self.branching.grow(variables);
        self.eliminated.grow(variables);
    }

    /// Adds a clause that mentions no eliminated variable.
    pub(super) fn store(&mut self, clause: &[Lit]) {
        self.store_as(clause, Header::default());
    }

    pub(super) fn store_as(&mut self, clause: &[Lit], header: Header) {
        self.scratch.clear();
        for &lit in clause {
            match self.trail.root_value(lit) {
                Value::True => return,
                Value::False => {}
                _ => self.scratch.push(lit),
            }
        }
        if !remove_repeats(&mut self.scratch) {
            return;
        }
        match self.scratch[..] {
            [] => self.refuted = true,
            [unit] => {
                self.backtrack(0);
                self.trail.assign(unit, Reason::DECISION);
            }
            _ => {
                self.clauses.add(&self.scratch, header);
            }
        }
    }

    pub(super) fn assume(&mut self, assumptions: &[Lit]) {
        let shared = self.assumptions.iter().zip(assumptions).take_while(|(old, new)| old == new).count();
        if self.assumptions != assumptions {
            self.backtrack(shared as u32);
            assumptions.clone_into(&mut self.assumptions);
        }
    }

    pub(super) fn watch_new_clauses(&mut self) {
        if self.unwatched.0 < self.clauses.end().0 / 2 {
            self.backtrack(0);
            self.watches.rebuild(&self.clauses);
            self.unwatched = self.clauses.end();
        }
        while self.unwatched < self.clauses.end() {
            let clause = self.unwatched;
            self.unwatched = self.clauses.after(clause);
            if self.trail.level() > 0 {
                self.choose_watches(clause);
            }
            self.watches.watch(clause, self.clauses.lits(clause));
        }
    }

    /// Moves the two literals that were falsified last, or not at all, to the front, and backtracks if the trail
    /// should have propagated the clause.
    fn choose_watches(&mut self, clause: ClauseRef) {
        let trail = &self.trail;
        let false_since = |lit| if trail.value(lit) == Value::False { trail.origin(lit).level } else { u32::MAX };
        let lits = self.clauses.parts_mut(clause).1;
        for slot in 0..2 {
            let latest = (slot..lits.len()).max_by_key(|&index| false_since(lits[index])).unwrap_or(slot);
            lits.swap(slot, latest);
        }
        let first = lits[0];
        let second = lits[1];
        let level = false_since(second);
        if level == u32::MAX || (trail.value(first) == Value::True && trail.origin(first).level <= level) {
            return;
        }
        self.backtrack(level.saturating_sub(1));
    }
}

/// Returns false for a tautology.
fn remove_repeats(lits: &mut Vec<Lit>) -> bool {
    if let [a, b] = lits[..]
        && a.variable() != b.variable()
    {
        return true;
    }
    lits.sort_unstable();
    lits.dedup();
    lits.windows(2).all(|pair| pair[0] != !pair[1])
}
