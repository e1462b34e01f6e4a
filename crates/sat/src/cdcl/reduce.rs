//! Forgets learned clauses, in three tiers by glue (Oh, SAT 2015): the lower its glue, the longer one may go unused.
//!
//! Invariant: all of this happens at the root, where no clause is needed as a reason.

use std::cmp::Reverse;

use smallscope_core::{Budget, Stop};

use super::Cdcl;
use super::clauses::Header;
use super::trail::{Reason, Value};

pub const CORE_GLUE: u8 = 2;
pub const MIDDLE_GLUE: u8 = 6;
const CORE_GRACE: u8 = 8;
const MIDDLE_GRACE: u8 = 1;

/// The share that a reduction drops of the clauses that have no grace left.
const DROPPED_PERCENT: usize = 90;

/// How many reductions a clause survives after it was learned or used.
pub fn grace_for(glue: u8) -> u8 {
    if glue <= CORE_GLUE {
        CORE_GRACE
    } else if glue <= MIDDLE_GLUE {
        MIDDLE_GRACE
    } else {
        0
    }
}

impl Cdcl {
    pub(super) fn reduce(&mut self, budget: &Budget) -> Result<(), Stop> {
        let effort = self.schedule.vivification_effort(self.now());
        self.retire_unused();
        let outcome = self.vivify(effort, budget);
        self.compact();
        self.schedule.reduced(self.now());
        outcome
    }

    fn retire_unused(&mut self) {
        let learned: Vec<_> = self.clauses.iter().filter(|&clause| self.clauses.header(clause).learned).collect();
        let mut candidates = Vec::new();
        for clause in learned {
            let header = self.clauses.header(clause);
            let len = self.clauses.lits(clause).len();
            if header.grace > 0 {
                self.clauses.set_header(clause, Header { grace: header.grace - 1, ..header });
            } else if len > 2 {
                candidates.push((Reverse((header.glue, len as u32)), clause));
            }
        }
        candidates.sort_unstable();
        for &(_, clause) in &candidates[..candidates.len() * DROPPED_PERCENT / 100] {
            self.clauses.retire(clause);
        }
    }

    /// Drops retired and satisfied clauses, those of eliminated variables, and false literals; then rebuilds the
    /// watches. Units that this uncovers are left for the next propagation.
    pub(super) fn compact(&mut self) {
        debug_assert_eq!(self.trail.level(), 0);
        self.schedule.compacted(self.now(), self.trail.lits().len());
        self.clauses.compact(|lits| {
            let mut kept = 0;
            for index in 0..lits.len() {
                match self.trail.value(lits[index]) {
                    Value::True | Value::Eliminated => return 0,
                    Value::False => {}
                    Value::Unassigned => {
                        lits[kept] = lits[index];
                        kept += 1;
                    }
                }
            }
            match kept {
                0 => self.refuted = true,
                1 => self.trail.assign(lits[0], Reason::DECISION),
                _ => return kept,
            }
            0
        });
        self.watches.rebuild(&self.clauses);
        self.unwatched = self.clauses.end();
    }
}
