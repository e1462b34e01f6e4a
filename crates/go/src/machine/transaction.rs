//! Several plain accesses in one step (Lipton, "Reduction: a method of proving properties of parallel programs", 1975).
//!
//! Without a race, nobody can tell when a goroutine makes the accesses between two of its waits, nor whether it has
//! paused after taking a lock. So a search that grows large makes them in one step. It has to look for conflicts among
//! the steps of each state, and to start again without transactions if there is one.

use smallscope_explore::Access;

use super::Machine;
use super::accesses::Touch;
use super::heap::{Pointer, Word};
use crate::program::Source;

/// Those of different goroutines are compared in pairs.
const MOST_ACCESSES: usize = 32;

/// The lock that a step takes first.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    lock: Pointer,
    is_exclusive: bool,
}

impl Hold {
    pub fn excludes(self, other: Self) -> bool {
        self.lock == other.lock && (self.is_exclusive || other.is_exclusive)
    }
}

/// That of the latest step.
#[derive(Default)]
pub(crate) struct Transaction {
    /// To objects that were there before the step, and without the access that the goroutine was parked at.
    pub accesses: Vec<Access>,
    pub hold: Option<Hold>,
    /// For a search that does not look for conflicts.
    pub is_suspended: bool,
    /// Whether the step began with an access or a lock, and has not synchronised since.
    pub(super) is_open: bool,
    old_objects: usize,
}

impl Machine<'_> {
    pub(super) fn begin_transaction(&mut self) {
        self.transaction.accesses.clear();
        self.transaction.hold = None;
        self.transaction.is_open = false;
        self.transaction.old_objects = self.state.heap.objects.len();
    }

    /// The wait for a shared lock is always the start of a step.
    pub(super) fn note_acquired(&mut self, lock: Word, is_exclusive: bool) {
        if let Some(lock) = lock.as_pointer()
            && self.state.heap.object(lock).is_shared
            && !self.program.observes_locks
            && !self.is_alone()
        {
            self.transaction.is_open = true;
            self.transaction.hold = Some(Hold { lock, is_exclusive });
        }
    }

    /// Whether an access may be made without a turn of its own.
    pub(super) fn joins_transaction(&mut self, touch: Touch) -> bool {
        let transaction = &mut self.transaction;
        let joins = transaction.is_open
            && !transaction.is_suspended
            && transaction.accesses.len() < MOST_ACCESSES
            && !self.inputs.is_needed(Source::ORDER)
            && self.inputs.economises();
        if joins && (touch.start.object as usize) < transaction.old_objects {
            transaction.accesses.push(touch.access());
        }
        joins
    }

    /// Outdates the search, if it has used any.
    pub fn forbid_transactions(&mut self) {
        if self.inputs.is_economical() && !self.inputs.is_needed(Source::ORDER) {
            self.inputs.need(Source::ORDER);
        }
    }
}
