//! The main loop: propagate, learn from a conflict or decide, and now and then pause for what the schedule asks.
//!
//! Invariant: wherever the budget is polled, the watches are valid for the trail, so a stopped search can go on.

use smallscope_core::{Budget, Stop};

use super::Cdcl;
use super::branching::Mode;
use super::clauses::{ClauseRef, Header};
use super::reduce::grace_for;
use super::schedule::Time;
use super::trail::{Reason, Value};

impl Cdcl {
    /// If it returns true, the trail is a model of the stored clauses and the assumptions.
    pub(super) fn search(&mut self, deadline: u64, budget: &Budget) -> Result<Option<bool>, Stop> {
        let mut may_pause = true;
        // Propagating the assumptions alone may take all the time given, and calls that learn nothing would never end.
        let conflicts_before = self.conflicts;
        while !self.refuted {
            self.check(budget)?;
            if let Some(conflict) = self.propagate() {
                self.learn(conflict);
                may_pause = true;
            } else if std::mem::take(&mut may_pause) {
                self.pause(budget)?;
            } else if let Some(&assumption) = self.assumptions.get(self.trail.level() as usize) {
                match self.trail.value(assumption) {
                    Value::False => {
                        self.failed = Some(assumption);
                        return Ok(Some(false));
                    }
                    Value::True => self.trail.open_level(),
                    _ => self.trail.decide(assumption),
                }
            } else if self.ticks >= deadline && self.conflicts > conflicts_before {
                return Ok(None);
            } else if self.trail.lits().len() + self.eliminated.count() < self.trail.variables() {
                let decision = self.branching.next_decision(&self.trail).expect("a variable is unassigned");
                self.trail.decide(decision);
            } else {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    pub(super) fn now(&self) -> Time {
        Time { conflicts: self.conflicts, ticks: self.ticks }
    }

    /// Starts over in focused mode, which is the cheaper one for an easy call.
    pub fn focus(&mut self) {
        if self.branching.mode() == Mode::Stable {
            self.branching.set_mode(Mode::Focused);
        }
        self.schedule.begin_first_phase(self.now());
    }

    fn learn(&mut self, conflict: ClauseRef) {
        if self.trail.level() == 0 {
            self.refuted = true;
            return;
        }
        self.conflicts += 1;
        // A team's cubes grow long. If each of their literals added to the glue, no clause would seem worth keeping.
        self.analysis.merge_levels(if self.shared.is_some() { self.assumptions.len() } else { 0 });
        let glue = self.analysis.analyze(conflict, &self.trail, &mut self.clauses);
        self.ticks += self.analysis.involved.len() as u64;
        if let Some(shared) = &mut self.shared {
            shared.offer(&self.analysis.learned, glue);
        }
        self.branching.conflict(&self.analysis.involved, &self.trail);
        self.restarts.conflict(self.branching.mode(), glue);
        self.backtrack(self.analysis.learned.get(1).map_or(0, |&lit| self.trail.origin(lit).level));
        let reason = match self.analysis.learned[..] {
            [_] => Reason::DECISION,
            ref lits => {
                let header = Header { learned: true, glue, grace: grace_for(glue), ..Header::default() };
                let clause = self.clauses.add(lits, header);
                self.watches.watch(clause, lits);
                self.unwatched = self.clauses.end();
                if lits.len() == 2 { Reason::binary(lits[1]) } else { Reason::long(clause) }
            }
        };
        self.trail.assign(self.analysis.learned[0], reason);
    }

    /// Does the most urgent task that is due, if any. The trail is fully propagated.
    fn pause(&mut self, budget: &Budget) -> Result<(), Stop> {
        let now = self.now();
        let words = self.clauses.words();
        let mode = self.branching.mode();
        let assumed = self.assumptions.len() as u32;
        if self.schedule.elimination_is_due(now, words) {
            self.backtrack(0);
            return self.eliminate(budget);
        } else if self.schedule.reduction_is_due(now) {
            self.backtrack(0);
            return self.reduce(budget);
        } else if self.trail.level() == 0 && self.schedule.compaction_is_due(now, words, self.trail.lits().len()) {
            self.compact();
        } else if self.schedule.switch_is_due(now) {
            self.backtrack(assumed);
            self.branching.set_mode(if mode == Mode::Stable { Mode::Focused } else { Mode::Stable });
        } else if self.restarts.is_due(mode, self.schedule.luby_unit) {
            let level = self.branching.reusable_level(&self.trail, assumed);
            self.backtrack(level);
        }
        Ok(())
    }
}
