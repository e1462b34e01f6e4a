//! Shortens good learned clauses by falsifying their literals one at a time, and keeping only those that it took to
//! reach a conflict or to imply another (Luo and others, IJCAI 2017).
//!
//! Invariant: every decision on the trail negates a literal of the clause in hand. Clauses are taken in an order that
//! lets neighbours share decisions. The branching heuristic sees none of this.

use std::cmp::Reverse;
use std::ops::Range;

use smallscope_core::{Budget, Stop};

use super::Cdcl;
use super::clauses::{ClauseRef, Header};
use super::reduce::MIDDLE_GLUE;
use super::trail::{Reason, Value};
use crate::Lit;

impl Cdcl {
    /// Starts and ends at the root, and spends about `effort` ticks.
    pub(super) fn vivify(&mut self, effort: u64, budget: &Budget) -> Result<(), Stop> {
        let (candidates, lits) = self.vivification_candidates();
        let limit = self.ticks + effort;
        let mut outcome = Ok(());
        for (clause, range) in candidates {
            self.refuted |= self.trail.level() == 0 && self.propagate().is_some();
            outcome = self.check(budget);
            if self.refuted || outcome.is_err() || self.ticks >= limit {
                break;
            }
            self.vivify_clause(clause, &lits[range]);
        }
        self.trail.backtrack(0, |_| {});
        outcome
    }

    /// The clauses, each with its literals' range in the second result. Frequent literals come first.
    fn vivification_candidates(&self) -> (Vec<(ClauseRef, Range<usize>)>, Vec<Lit>) {
        let mut candidates = Vec::new();
        let mut lits = Vec::new();
        for clause in self.clauses.iter() {
            let header = self.clauses.header(clause);
            let start = lits.len();
            let is_promising = header.learned && !header.retired && !header.vivified && header.glue <= MIDDLE_GLUE;
            if is_promising && self.clauses.lits(clause).len() > 2 {
                lits.extend_from_slice(self.clauses.lits(clause));
                candidates.push((clause, start..lits.len()));
            }
        }
        let mut counts = vec![0_u32; 2 * self.trail.variables()];
        lits.iter().for_each(|lit| counts[lit.code()] += 1);
        let rank = |lit: &Lit| (Reverse(counts[lit.code()]), *lit);
        candidates.iter().for_each(|(_, range)| lits[range.clone()].sort_unstable_by_key(rank));
        let ranks = |range: &Range<usize>| lits[range.clone()].iter().map(rank);
        candidates.sort_by(|(_, a), (_, b)| ranks(a).cmp(ranks(b)));
        (candidates, lits)
    }

    fn vivify_clause(&mut self, clause: ClauseRef, lits: &[Lit]) {
        let header = Header { vivified: true, resume: 0, ..self.clauses.header(clause) };
        self.clauses.set_header(clause, header);
        if lits.iter().any(|&lit| self.trail.root_value(lit) == Value::True) {
            return;
        }
        self.find_sufficient_part(lits);
        let shorter = &self.analysis.learned;
        if shorter.len() >= lits.len() {
            return;
        }
        self.clauses.retire(clause);
        if let [unit] = shorter[..] {
            self.trail.backtrack(0, |_| {});
            self.trail.assign(unit, Reason::DECISION);
            return;
        }
        self.analysis.learned.sort_unstable_by_key(|&lit| match self.trail.value(lit) {
            Value::Unassigned => Reverse(u32::MAX),
            _ => Reverse(self.trail.origin(lit).position),
        });
        let shorter = &self.analysis.learned;
        let watched_level = self.trail.origin(shorter[1]).level;
        self.trail.backtrack(watched_level - 1, |_| {});
        let glue = header.glue.min((shorter.len() - 1).try_into().unwrap_or(u8::MAX));
        let replacement = self.clauses.add(shorter, Header { glue, ..header });
        self.watches.watch(replacement, shorter);
    }

    /// Sets `analysis.learned` to a part of the clause `lits` that follows from the formula, and is not empty.
    fn find_sufficient_part(&mut self, lits: &[Lit]) {
        let mut level = 0;
        for &lit in lits {
            if level < self.trail.level() {
                if self.trail.decision(level + 1) == !lit {
                    level += 1;
                    continue;
                }
                if self.trail.value(lit) == Value::False && self.trail.origin(lit).level <= level {
                    continue;
                }
                self.trail.backtrack(level, |_| {});
            }
            match self.trail.value(lit) {
                Value::False => {}
                Value::True => {
                    self.analysis.trace_to_decisions(&[lit], &self.trail, &self.clauses);
                    self.analysis.learned.push(lit);
                    return;
                }
                _ => {
                    self.trail.decide(!lit);
                    level += 1;
                    if let Some(conflict) = self.propagate() {
                        self.analysis.trace_to_decisions(self.clauses.lits(conflict), &self.trail, &self.clauses);
                        self.trail.backtrack(level - 1, |_| {});
                        return;
                    }
                }
            }
        }
        unreachable!("a watched clause is not falsified without a conflict")
    }
}
