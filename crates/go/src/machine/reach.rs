//! Which goroutines can reach which objects. Those that cannot reach a channel or a lock cannot act on it, which shows
//! both that steps are independent and that a goroutine has been abandoned.

use super::heap::{Pointer, Word};
use super::state::{Goroutine, State};
use crate::program::Program;

/// For each object, a bit for each group that reaches it. Groups from the 64th on share the last.
#[derive(Default)]
pub(crate) struct Reach {
    groups: Vec<u64>,
    open: Vec<u32>,
}

impl Reach {
    pub fn compute(&mut self, state: &State) {
        self.reset(state);
        self.spread(state, &[Pointer::GLOBALS.into()], u64::MAX);
        for (index, group) in state.groups.iter().enumerate() {
            self.spread(state, &group.stack, 1 << index.min(63));
        }
    }

    fn reset(&mut self, state: &State) {
        self.groups.clear();
        self.groups.resize(state.heap.objects.len(), 0);
    }

    fn spread<'s>(&mut self, state: &'s State, mut words: &'s [Word], bits: u64) {
        loop {
            for Pointer { object, .. } in words.iter().filter_map(|word| word.as_pointer()) {
                if bits & !self.groups[object as usize] != 0 {
                    self.groups[object as usize] |= bits;
                    self.open.push(object);
                }
            }
            let Some(object) = self.open.pop() else { return };
            words = state.heap.contents(object);
        }
    }

    /// The groups that reach what the next op of `group` works on.
    pub fn rivals(&self, program: &Program, state: &State, group: usize) -> u64 {
        let mut bits = 0;
        if state.groups[group].touches(program, |pointer| bits |= self.groups[pointer.object as usize]) {
            bits
        } else {
            u64::MAX
        }
    }

    /// Whether some group waits for objects that `goroutine` holds none of.
    pub(super) fn has_stranger(program: &Program, state: &State, goroutine: &Goroutine) -> bool {
        let mut reach = Self::default();
        reach.reset(state);
        reach.spread(state, &goroutine.stack, 1);
        state.groups.iter().enumerate().any(|(index, group)| {
            let mut has_object = false;
            group.touches(program, |_| has_object = true);
            has_object && reach.rivals(program, state, index) == 0
        })
    }

    /// For each group, whether it could be woken: by a goroutine that can move, or by one that could be woken.
    pub fn wakeable(program: &Program, state: &State, movable: &[bool]) -> Vec<bool> {
        let mut reach = Self::default();
        let mut wakeable = vec![false; movable.len()];
        reach.reset(state);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, group) in state.groups.iter().enumerate() {
                if !wakeable[index] && (movable[index] || reach.rivals(program, state, index) != 0) {
                    wakeable[index] = true;
                    has_grown = true;
                    reach.spread(state, &[Pointer::GLOBALS.into()], 1);
                    reach.spread(state, &group.stack, 1);
                }
            }
        }
        wakeable
    }
}
