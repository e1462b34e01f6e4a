//! Every term within a number of edits, in breadth-first order, by iterative deepening: only digests are stored.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use smallscope_alloy::Halt;
use smallscope_core::order_by;

use super::{Operator, Positions, replacements};
use crate::Strategy;
use crate::oracle::Focus;
use crate::terms::{Digest, Term};

/// Past this many, terms are no longer remembered, and some are met twice.
const MOST_REMEMBERED: usize = 900_000;

/// Takes a term with the operators that led to it. The term is forgotten when it returns.
pub(crate) type Visit<'v, 'a, T> = dyn FnMut(&mut Focus<'a>, Term, &[Operator]) -> Result<ControlFlow<T>, Halt> + 'v;

pub(crate) struct Walk {
    strategy: Strategy,
    /// Whether to pass over the parts of a term that no change of theirs alone can mend.
    prunes: bool,
    /// The terms one edit away. A deeper level has one branch for each.
    pub first: Vec<(Operator, Term)>,
    /// The level at which each term was first met, and the last pass that met it.
    seen: FxHashMap<Digest, (u16, u16)>,
    pass: u16,
    trail: Vec<Operator>,
}

impl Walk {
    pub fn new(focus: &mut Focus<'_>, strategy: Strategy, prunes: bool) -> Result<Self, Halt> {
        let mut walk =
            Self { strategy, prunes, first: Vec::new(), seen: FxHashMap::default(), pass: 0, trail: Vec::new() };
        walk.is_new(focus, focus.original, 0);
        let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
        for at in 0..positions.len() {
            focus.poll()?;
            for (operator, replacement) in replacements(&mut focus.terms, &mut focus.leaves, strategy, &positions, at) {
                let mutant = positions.edited(&mut focus.terms, at, replacement, strategy);
                if let Some(mutant) = mutant.filter(|&mutant| walk.is_new(focus, mutant, 1)) {
                    walk.first.push((operator, mutant));
                }
            }
        }
        order_by(&mut walk.first, |mutant| mutant.0);
        Ok(walk)
    }

    /// Takes more terms as being one edit away, and tries them first.
    pub fn add_first(&mut self, focus: &Focus<'_>, mut mutants: Vec<(Operator, Term)>) {
        mutants.retain(|mutant| self.is_new(focus, mutant.1, 1));
        self.first.splice(..0, mutants);
    }

    pub fn branch_count(&self, level: u32) -> usize {
        if level == 0 { 1 } else { self.first.len() }
    }

    /// Lets the terms of a level be met again.
    pub fn begin_pass(&mut self) {
        self.pass = self.pass.wrapping_add(1);
    }

    fn is_new(&mut self, focus: &Focus<'_>, term: Term, level: u16) -> bool {
        let key = focus.terms[term].digest;
        let has_room = self.seen.len() < MOST_REMEMBERED;
        match self.seen.get_mut(&key) {
            Some(met) if met.0 < level || *met == (level, self.pass) => return false,
            Some(met) => *met = (level, self.pass),
            None if has_room => drop(self.seen.insert(key, (level, self.pass))),
            None => {}
        }
        true
    }

    /// Visits one branch of the terms that are `level` edits away.
    pub fn branch<'a, T>(
        &mut self,
        focus: &mut Focus<'a>,
        level: u32,
        index: usize,
        visit: &mut Visit<'_, 'a, T>,
    ) -> Result<ControlFlow<T>, Halt> {
        if level == 0 {
            return visit(focus, focus.original, &[]);
        }
        let (operator, mutant) = self.first[index];
        self.trail = vec![operator];
        let checkpoint = focus.terms.checkpoint();
        let outcome = self.descend(focus, mutant, level - 1, visit);
        focus.terms.rollback(checkpoint);
        outcome
    }

    fn descend<'a, T>(
        &mut self,
        focus: &mut Focus<'a>,
        term: Term,
        remaining: u32,
        visit: &mut Visit<'_, 'a, T>,
    ) -> Result<ControlFlow<T>, Halt> {
        if remaining == 0 {
            return visit(focus, term, &self.trail);
        }
        let positions = Positions::new(&mut focus.terms, term, &focus.leaves.outer);
        let mut at = 0;
        while at < positions.len() {
            focus.poll()?;
            let before_position = focus.terms.checkpoint();
            if self.prunes && remaining == 1 && at > 0 && focus.cannot_mend(&positions, at) {
                focus.terms.rollback(before_position);
                at = positions[at].end;
                continue;
            }
            for (operator, replacement) in
                replacements(&mut focus.terms, &mut focus.leaves, self.strategy, &positions, at)
            {
                let before_mutant = focus.terms.checkpoint();
                let mutant = positions.edited(&mut focus.terms, at, replacement, self.strategy);
                if let Some(mutant) = mutant.filter(|&mutant| self.is_new(focus, mutant, self.trail.len() as u16 + 1)) {
                    self.trail.push(operator);
                    if let found @ ControlFlow::Break(_) = self.descend(focus, mutant, remaining - 1, visit)? {
                        return Ok(found);
                    }
                    self.trail.pop();
                }
                focus.terms.rollback(before_mutant);
            }
            focus.terms.rollback(before_position);
            at += 1;
        }
        Ok(ControlFlow::Continue(()))
    }
}
