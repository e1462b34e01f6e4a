//! Which goroutines can reach which objects. Those that cannot reach a channel or a lock cannot act on it, which shows
//! both that steps are independent and that a goroutine has been abandoned.

use rustc_hash::FxHashSet;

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

    pub fn reaching(&self, object: u32) -> u64 {
        self.groups[object as usize]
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

/// The same the other way round, for any number of groups: who holds a pointer to each object.
#[derive(Default)]
pub(crate) struct Holders {
    /// In order of the object. A holder is an object, or a group's index plus the number of objects.
    pointers: Vec<(u32, u32)>,
}

impl Holders {
    pub fn compute(&mut self, state: &State) {
        let objects = (0..state.heap.objects.len() as u32).map(|object| state.heap.contents(object));
        self.pointers.clear();
        for (holder, words) in (0..).zip(objects.chain(state.groups.iter().map(|group| &group.stack[..]))) {
            self.pointers.extend(words.iter().filter_map(|word| Some((word.as_pointer()?.object, holder))));
        }
        self.pointers.sort_unstable();
        self.pointers.dedup();
    }

    /// The groups that reach what the next op of `group` works on, or one of the objects in `open`, unless all or more
    /// than `most` do.
    pub fn rivals(
        &self,
        program: &Program,
        state: &State,
        group: usize,
        mut open: Vec<u32>,
        most: usize,
    ) -> Option<Vec<usize>> {
        if !state.groups[group].touches(program, |pointer| open.push(pointer.object)) {
            return None;
        }
        let mut seen: FxHashSet<u32> = open.iter().copied().collect();
        let mut rivals = Vec::new();
        while let Some(object) = open.pop() {
            if object == Pointer::GLOBALS.object {
                return None;
            }
            let first = self.pointers.partition_point(|(held, _)| *held < object);
            for &(_, holder) in self.pointers[first..].iter().take_while(|(held, _)| *held == object) {
                match (holder as usize).checked_sub(state.heap.objects.len()) {
                    _ if !seen.insert(holder) => {}
                    Some(rival) => rivals.push(rival),
                    None => open.push(holder),
                }
                if rivals.len() > most {
                    return None;
                }
            }
        }
        Some(rivals)
    }
}
