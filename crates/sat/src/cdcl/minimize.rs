//! Shortens a learned clause: drops literals that the others imply (Sörensson and Biere, SAT 2009), and replaces those
//! of one level by that level's implication point where no new level is needed (Fleury and Biere, SAT 2021).
//!
//! Invariant: the clause spans the same levels afterwards, and falsifying it still falsifies every `Covered` literal.

use std::cmp::Reverse;

use super::analyze::{Analysis, Mark};
use super::clauses::Clauses;
use super::trail::{Reason, Trail};
use crate::Lit;

/// Keeps the recursion well within a worker's stack.
const MAX_DEPTH: u32 = 200;

impl Analysis {
    /// `learned` lacks its asserting literal. It ends up ordered from the latest literal to the earliest.
    pub(super) fn minimize(&mut self, trail: &Trail, clauses: &Clauses) {
        let mut lits = std::mem::take(&mut self.learned);
        lits.retain(|&lit| {
            self.levels[trail.origin(lit).level as usize].count == 1 || !self.causes_are_covered(lit, 0, trail, clauses)
        });
        lits.sort_unstable_by_key(|&lit| Reverse(trail.origin(lit).position));
        let mut start = 0;
        let mut kept = 0;
        while start < lits.len() {
            let level = trail.origin(lits[start]).level;
            let end = start + lits[start..].iter().take_while(|&&lit| trail.origin(lit).level == level).count();
            if let Some(point) = self.implication_point(&lits[start..end], trail, clauses) {
                lits[kept] = point;
                kept += 1;
            } else {
                lits.copy_within(start..end, kept);
                kept += end - start;
            }
            start = end;
        }
        lits.truncate(kept);
        self.learned = lits;
    }

    fn causes_are_covered(&mut self, mut lit: Lit, depth: u32, trail: &Trail, clauses: &Clauses) -> bool {
        let origin = trail.origin(lit);
        let share = self.levels[origin.level as usize];
        // An implied literal has a cause on its own level, so the clause must have an earlier literal there.
        share.count > 0
            && origin.position > share.earliest_position
            && origin.reason != Reason::DECISION
            && depth < MAX_DEPTH
            && origin
                .reason
                .causes(clauses, &mut lit)
                .iter()
                .all(|&cause| self.is_covered(cause, depth + 1, trail, clauses))
    }

    #[inline]
    fn is_covered(&mut self, lit: Lit, depth: u32, trail: &Trail, clauses: &Clauses) -> bool {
        match self.marks[lit.variable()] {
            Mark::Covered => true,
            Mark::Exposed => false,
            Mark::None if trail.origin(lit).level == 0 => true,
            Mark::None => {
                let covered = self.causes_are_covered(lit, depth, trail, clauses);
                self.marks[lit.variable()] = if covered { Mark::Covered } else { Mark::Exposed };
                self.probed.push(lit);
                covered
            }
        }
    }

    /// One literal that can stand for all of `block`: false literals of one level, the latest first.
    fn implication_point(&mut self, block: &[Lit], trail: &Trail, clauses: &Clauses) -> Option<Lit> {
        if let [only] = block {
            return Some(*only);
        }
        let latest = trail.origin(block[0]);
        block.iter().for_each(|lit| self.pending[lit.variable()] = true);
        let mut open = block.len();
        let mut failed = false;
        for mut lit in trail.lits()[..=latest.position as usize].iter().rev().copied() {
            if !std::mem::take(&mut self.pending[lit.variable()]) {
                continue;
            }
            open -= 1;
            if open == 0 {
                return (!failed).then_some(!lit);
            }
            // After a failure the walk goes on only to clear `pending`.
            failed = failed
                || !trail.origin(lit).reason.causes(clauses, &mut lit).iter().all(|&cause| {
                    if trail.origin(cause).level < latest.level {
                        return self.is_covered(cause, 0, trail, clauses);
                    }
                    open += usize::from(!std::mem::replace(&mut self.pending[cause.variable()], true));
                    true
                });
        }
        unreachable!("pending literals are on the trail")
    }
}
