//! Which literal to decide next. The focused mode follows the latest conflicts and saved phases (Pipatsrisawat and
//! Darwiche, SAT 2007); the stable mode follows long-run scores, and steers towards the longest trail that had no
//! conflict (Biere and Fleury, "Chasing target phases", POS 2020).
//!
//! Invariant: the order of the current mode knows every unassigned variable. The other catches up on a switch.

use super::heap::Heap;
use super::queue::Queue;
use super::trail::{Trail, Value};
use crate::Lit;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Focused,
    Stable,
}

#[derive(Clone, Default)]
pub struct Branching {
    mode: Mode,
    queue: Queue,
    /// Empty until the first stable phase.
    heap: Heap,
    /// Indexed by variable: the value that it had last.
    saved: Vec<bool>,
    target: Vec<Option<bool>>,
    target_len: usize,
}

impl Branching {
    pub fn grow(&mut self, variables: usize) {
        self.saved.resize(variables, false);
        self.queue.grow(variables);
        if self.mode == Mode::Stable {
            self.heap.grow(variables);
            self.target.resize(variables, None);
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        let variables = self.saved.len();
        match mode {
            Mode::Focused => self.queue.rewind(),
            Mode::Stable => {
                self.grow(variables);
                (0..variables).for_each(|variable| self.heap.insert(variable));
                self.target.fill(None);
                self.target_len = 0;
            }
        }
    }

    /// In focused mode, makes `lit` the next decision.
    pub fn prefer(&mut self, lit: Lit) {
        self.queue.move_to_front(lit.variable());
        self.unassigned(lit);
    }

    #[inline]
    pub fn unassigned(&mut self, lit: Lit) {
        self.saved[lit.variable()] = !lit.is_negated();
        match self.mode {
            Mode::Focused => self.queue.unassigned(lit.variable()),
            Mode::Stable => self.heap.insert(lit.variable()),
        }
    }

    /// Learns from a conflict on the trail's last level, in which the variables of `involved` took part.
    pub fn conflict(&mut self, involved: &[Lit], trail: &Trail) {
        let variables = involved.iter().map(|lit| lit.variable());
        if self.mode == Mode::Focused {
            return self.queue.bump(variables);
        }
        self.heap.bump(variables);
        let consistent = trail.up_to(trail.level() - 1);
        if consistent.len() > self.target_len {
            self.target_len = consistent.len();
            consistent.iter().for_each(|lit| self.target[lit.variable()] = Some(!lit.is_negated()));
        }
    }

    /// `None` if every variable has a value.
    #[inline]
    pub fn next_decision(&mut self, trail: &Trail) -> Option<Lit> {
        let is_open = |variable| trail.value(Lit::positive(variable)) == Value::Unassigned;
        let (variable, target) = match self.mode {
            Mode::Focused => (self.queue.first(is_open)?, None),
            Mode::Stable => self.heap.first(is_open).map(|variable| (variable, self.target[variable]))?,
        };
        let lit = Lit::positive(variable);
        Some(if target.unwrap_or(self.saved[variable]) { lit } else { !lit })
    }

    /// The level, from `floor` up, to which a restart would only repeat the trail (van der Tak, Ramos and Heule,
    /// JSAT 2011).
    pub fn reusable_level(&mut self, trail: &Trail, floor: u32) -> u32 {
        let Some(next) = self.next_decision(trail) else { return trail.level() };
        let outranks_next = |lit: Lit| match self.mode {
            Mode::Focused => self.queue.stamp(lit.variable()) > self.queue.stamp(next.variable()),
            Mode::Stable => self.heap.score(lit.variable()) > self.heap.score(next.variable()),
        };
        (floor..trail.level()).find(|&level| !outranks_next(trail.decision(level + 1))).unwrap_or(trail.level())
    }
}
