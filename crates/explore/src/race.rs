//! Data races. Two conflicting accesses that different threads are about to make in one state are a race, and a
//! program with a race by happens-before has such a state (Boehm and Adve, "Foundations of the C++ concurrency memory
//! model", 2008). So no clocks are kept.
//!
//! Stubborn sets keep these states, provided that conflicting accesses interfere: a thread that is about to make one is
//! in a set only together with every thread that could come to make the other.

use crate::{Successors, System};

/// A use of `len` cells of memory from `start` on, numbered as the system likes within one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub start: u64,
    pub len: u32,
    pub writes: bool,
    /// Two atomic accesses never race, but an atomic and a plain one can.
    pub is_atomic: bool,
    /// The system's own name for it, such as the operation that makes it.
    pub label: u32,
}

impl Access {
    #[inline]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        (self.writes || other.writes)
            && !(self.is_atomic && other.is_atomic)
            && self.start.max(other.start) < self.end().min(other.end())
    }

    #[inline]
    fn end(&self) -> u64 {
        self.start + u64::from(self.len)
    }
}

/// Two conflicting accesses. Their threads are the same only if that one [has a twin](System::has_twin).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Race {
    pub threads: [usize; 2],
    pub accesses: [Access; 2],
}

/// A race in `state`, which is left entered. Checks the end of a replayed schedule.
pub fn race_in<S: System>(system: &mut S, state: &[S::Word]) -> Option<Race> {
    let mut pending = Pending::default();
    let mut successors = Successors::default();
    (0..system.enter(state)).find_map(|thread| {
        successors.clear();
        system.step(thread, &mut successors);
        pending.add(system, thread)
    })
}

/// What the threads of one state are about to access, as far as they have been asked.
#[derive(Default)]
pub(crate) struct Pending {
    accesses: Vec<Access>,
    /// The thread of each access.
    threads: Vec<usize>,
}

impl Pending {
    pub fn clear(&mut self) {
        self.accesses.clear();
        self.threads.clear();
    }

    /// Adds a thread that has just been stepped, and gives a race of it with an earlier one or with its twin.
    pub fn add<S: System>(&mut self, system: &mut S, thread: usize) -> Option<Race> {
        let first = self.accesses.len();
        system.accesses(thread, &mut self.accesses);
        if self.accesses.len() == first {
            return None;
        }
        self.threads.resize(self.accesses.len(), thread);
        let rivals = if system.has_twin(thread) { &self.accesses[..] } else { &self.accesses[..first] };
        self.accesses[first..].iter().find_map(|mine| {
            let rival = rivals.iter().position(|theirs| theirs.conflicts_with(mine))?;
            Some(Race { threads: [self.threads[rival], thread], accesses: [rivals[rival], *mine] })
        })
    }
}
