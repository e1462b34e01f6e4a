//! The words that are written to while shared. An access to any other word needs no turn of its own.
//!
//! A search assumes a set of them, and collects the writes outside it. If there are none, the shared words outside the
//! set are constants in every schedule, so the search has missed nothing. Otherwise it starts again with more.

use super::heap::{Object, Pointer};

/// For each class of objects, a bit for each offset modulo 64.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Writes {
    assumed: Vec<u64>,
    unexpected: Vec<u64>,
    /// For each class, whether an object of it was there before the tests began. Through those, tests can meet.
    is_lasting: Vec<bool>,
    pub uses_lasting: bool,
    pub changes_lasting: bool,
}

fn mask(object: Object, pointer: Pointer, len: usize) -> u64 {
    if object.class.is_collection() || len >= 64 { u64::MAX } else { ((1_u64 << len) - 1).rotate_left(pointer.offset) }
}

impl Writes {
    /// Assumes that every word is written to, which leaves nothing to learn.
    #[cfg(test)]
    pub fn assume_all(&mut self) {
        self.assumed = vec![u64::MAX; 1 << 14];
    }

    fn assumed_of(&self, object: Object) -> u64 {
        self.assumed.get(object.class.0 as usize).copied().unwrap_or(0)
    }

    pub(super) fn may_change(&self, object: Object, pointer: Pointer, len: usize) -> bool {
        object.is_shared && self.assumed_of(object) & mask(object, pointer, len) != 0
    }

    pub(super) fn record(&mut self, object: Object, pointer: Pointer, len: usize) {
        let class = object.class.0 as usize;
        let bits = mask(object, pointer, len);
        if object.is_shared && bits & !self.assumed_of(object) != 0 {
            self.unexpected.resize(self.unexpected.len().max(class + 1), 0);
            self.unexpected[class] |= bits;
        }
    }

    pub(super) fn watch<'o>(&mut self, objects: impl Iterator<Item = &'o Object>) {
        for class in objects.map(|object| object.class.0 as usize) {
            self.is_lasting.resize(self.is_lasting.len().max(class + 1), false);
            self.is_lasting[class] = true;
        }
    }

    #[inline]
    pub(super) fn note_use(&mut self, object: Object, writes: bool) {
        if object.is_shared && self.is_lasting.get(object.class.0 as usize) == Some(&true) {
            self.uses_lasting = true;
            self.changes_lasting |= writes;
        }
    }

    pub fn were_as_assumed(&self) -> bool {
        self.unexpected.is_empty()
    }

    /// For a proof that starts from one state, and so depends on nothing seen before.
    pub fn forget_unexpected(&mut self) {
        self.unexpected.clear();
    }

    /// Changes what a step is, so earlier states and schedules mean nothing afterwards.
    pub fn learn(&mut self) {
        self.assumed.resize(self.assumed.len().max(self.unexpected.len()), 0);
        self.assumed.iter_mut().zip(self.unexpected.drain(..)).for_each(|(assumed, more)| *assumed |= more);
    }
}
