//! Derives a clause from a conflict by resolving back to the first unique implication point (Zhang and others,
//! ICCAD 2001).
//!
//! Invariant: between conflicts no variable is marked and every entry of `levels` is empty.

use super::clauses::{ClauseRef, Clauses, Header};
use super::reduce::{CORE_GLUE, grace_for};
use super::trail::{Reason, Trail};
use crate::Lit;

const REASON_SIDE_FACTOR: usize = 10;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    None,
    /// Below the conflict level: in the learned clause, or false whenever that is.
    Covered,
    /// Known not to be covered.
    Exposed,
}

/// The learned clause's literals on one decision level.
#[derive(Clone, Copy, Default)]
pub struct LevelShare {
    pub count: u32,
    pub earliest_position: u32,
}

#[derive(Clone, Default)]
struct LevelCounter {
    /// Indexed by level: the last count that met it.
    stamps: Vec<u64>,
    stamp: u64,
    /// So many of the first levels count as one.
    merged: u32,
}

impl LevelCounter {
    fn count(&mut self, lits: &[Lit], trail: &Trail) -> u8 {
        self.stamp += 1;
        let mut levels = 0_u32;
        for &lit in lits {
            let level = trail.origin(lit).level;
            let level = if level <= self.merged { level.min(1) } else { level };
            let last = std::mem::replace(&mut self.stamps[level as usize], self.stamp);
            levels += u32::from(last != self.stamp);
        }
        levels.try_into().unwrap_or(u8::MAX)
    }
}

#[derive(Clone, Default)]
pub struct Analysis {
    /// The asserting literal, then the others from the latest to the earliest.
    pub learned: Vec<Lit>,
    /// One literal of each variable that took part.
    pub involved: Vec<Lit>,
    pub(super) marks: Vec<Mark>,
    /// Marked, but not in `involved`.
    pub(super) probed: Vec<Lit>,
    pub(super) levels: Vec<LevelShare>,
    /// Scratch for shrinking: which variables of one level are still to be resolved.
    pub(super) pending: Vec<bool>,
    level_counter: LevelCounter,
}

impl Analysis {
    pub fn grow(&mut self, variables: usize) {
        self.marks.resize(variables, Mark::None);
        self.pending.resize(variables, false);
    }

    /// Has the first `levels` count as one in a clause's glue.
    pub fn merge_levels(&mut self, levels: usize) {
        self.level_counter.merged = levels as u32;
    }

    /// Fills `learned` and `involved`, and returns the learned clause's glue. The trail is above the root.
    pub fn analyze(&mut self, conflict: ClauseRef, trail: &Trail, clauses: &mut Clauses) -> u8 {
        if self.levels.len() <= trail.level() as usize {
            self.levels.resize(trail.level() as usize + 1, LevelShare::default());
            self.level_counter.stamps.resize(self.levels.len(), 0);
        }
        self.involved.clear();
        self.learned.clear();
        let asserting = self.resolve_to_implication_point(conflict, trail, clauses);
        self.minimize(trail, clauses);
        let glue = self.level_counter.count(&self.learned, trail);
        self.learned.insert(0, asserting);
        self.clear_marks(trail);
        self.involve_reason_side(trail, clauses);
        glue
    }

    fn resolve_to_implication_point(&mut self, conflict: ClauseRef, trail: &Trail, clauses: &mut Clauses) -> Lit {
        self.note_use(conflict, trail, clauses);
        let mut open = self.involve(clauses.lits(conflict), trail);
        let mut latest_first = trail.lits().iter().rev();
        loop {
            let marked = latest_first.find(|lit| self.marks[lit.variable()] != Mark::None);
            let mut lit = *marked.expect("open literals are on the trail");
            open -= 1;
            if open == 0 {
                return !lit;
            }
            let reason = trail.origin(lit).reason;
            if let Some(clause) = reason.clause() {
                self.note_use(clause, trail, clauses);
            }
            open += self.involve(reason.causes(clauses, &mut lit), trail);
        }
    }

    /// Marks false literals, and returns how many new ones are on the conflict level.
    #[inline(always)]
    fn involve(&mut self, lits: &[Lit], trail: &Trail) -> u32 {
        let mut opened = 0;
        for &lit in lits {
            if self.marks[lit.variable()] != Mark::None {
                continue;
            }
            let origin = trail.origin(lit);
            if origin.level == 0 {
                continue;
            }
            self.marks[lit.variable()] = Mark::Covered;
            self.involved.push(lit);
            if origin.level == trail.level() {
                opened += 1;
                continue;
            }
            self.learned.push(lit);
            let share = &mut self.levels[origin.level as usize];
            if share.count == 0 || origin.position < share.earliest_position {
                share.earliest_position = origin.position;
            }
            share.count += 1;
        }
        opened
    }

    /// Extends the life of a learned clause that took part in the conflict.
    #[inline]
    fn note_use(&mut self, clause: ClauseRef, trail: &Trail, clauses: &mut Clauses) {
        let mut header = clauses.header(clause);
        if header.learned {
            if header.glue > CORE_GLUE {
                header.glue = header.glue.min(self.level_counter.count(clauses.lits(clause), trail) - 1);
            }
            clauses.set_header(clause, Header { grace: grace_for(header.glue), ..header });
        }
    }

    /// Adds to `involved` the causes of the learned clause's literals (Liang and others, SAT 2016), unless they are
    /// so many that they would drown the others.
    fn involve_reason_side(&mut self, trail: &Trail, clauses: &Clauses) {
        self.involved.iter().for_each(|lit| self.marks[lit.variable()] = Mark::Covered);
        let before = self.involved.len();
        let limit = self.involved.len() * REASON_SIDE_FACTOR;
        for index in 0..self.learned.len() {
            let mut lit = self.learned[index];
            let reason = trail.origin(lit).reason;
            if reason != Reason::DECISION && self.involved.len() <= limit {
                self.reach(reason.causes(clauses, &mut lit), trail);
            }
        }
        self.involved.iter().for_each(|lit| self.marks[lit.variable()] = Mark::None);
        if self.involved.len() > limit {
            self.involved.truncate(before);
        }
    }

    /// Sets `learned` to the negations of the decisions that make all of `lits` take their values.
    pub fn trace_to_decisions(&mut self, lits: &[Lit], trail: &Trail, clauses: &Clauses) {
        self.learned.clear();
        self.involved.clear();
        self.reach(lits, trail);
        let mut next = 0;
        while let Some(mut lit) = self.involved.get(next).copied() {
            next += 1;
            let origin = trail.origin(lit);
            if origin.reason == Reason::DECISION {
                self.learned.push(!trail.decision(origin.level));
            } else {
                self.reach(origin.reason.causes(clauses, &mut lit), trail);
            }
        }
        self.involved.iter().for_each(|lit| self.marks[lit.variable()] = Mark::None);
    }

    fn reach(&mut self, lits: &[Lit], trail: &Trail) {
        for &lit in lits {
            if self.marks[lit.variable()] == Mark::None && trail.origin(lit).level > 0 {
                self.marks[lit.variable()] = Mark::Covered;
                self.involved.push(lit);
            }
        }
    }

    fn clear_marks(&mut self, trail: &Trail) {
        for &lit in &self.learned {
            self.levels[trail.origin(lit).level as usize].count = 0;
        }
        for lit in self.involved.iter().chain(&self.probed) {
            self.marks[lit.variable()] = Mark::None;
        }
        self.probed.clear();
    }
}
