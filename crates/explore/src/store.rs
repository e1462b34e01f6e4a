//! The states seen so far: one arena behind an open-addressing table, numbered in the order they were added.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use smallscope_core::{Budget, Stop};

use crate::Expense;

/// Keeps ids, offsets and the table's size within 32 bits.
const MOST_STATES: usize = 1 << 29;
const MOST_WORDS: usize = 7 << 29;

/// A table up to this size stays in the processor's cache.
const CACHED_ENTRIES: usize = 1 << 16;

/// Holds the hash, so that neither a miss nor growth has to touch the arena.
#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u32,
    /// Zero in a free entry.
    id_plus_one: u32,
}

pub(crate) struct Store<W> {
    words: Vec<W>,
    count: usize,
    /// The length of the first state.
    width: usize,
    /// Empty while all states are that long. After that, state `id` is `words[bounds[id]..bounds[id + 1]]`.
    bounds: Vec<u32>,
    /// A power of two long, and at most five eighths full.
    table: Vec<Entry>,
}

impl<W: Copy + Eq + Hash> Store<W> {
    pub fn starting_at(initial: &[W]) -> Self {
        let mut store = Self {
            words: Vec::new(),
            count: 0,
            width: initial.len(),
            bounds: Vec::new(),
            table: vec![Entry::default(); 256],
        };
        store.add(initial);
        store
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&self, id: u32) -> &[W] {
        if self.bounds.is_empty() {
            return &self.words[id as usize * self.width..][..self.width];
        }
        &self.words[self.bounds[id as usize] as usize..self.bounds[id as usize + 1] as usize]
    }

    pub fn find(&self, state: &[W]) -> Option<u32> {
        self.probe(state, hash(state)).ok()
    }

    /// Reads the entries of states that are about to be added, so that their cache misses overlap.
    pub fn prefetch<'s>(&self, states: impl Iterator<Item = &'s [W]>)
    where
        W: 's,
    {
        if self.table.len() > CACHED_ENTRIES {
            let entries = states.map(|state| self.table[hash(state) as usize & (self.table.len() - 1)].hash);
            std::hint::black_box(entries.fold(0, u32::wrapping_add));
        }
    }

    /// The state's id, and whether it is new.
    pub fn add(&mut self, state: &[W]) -> (u32, bool) {
        let hash = hash(state);
        let free = match self.probe(state, hash) {
            Ok(id) => return (id, false),
            Err(free) => free,
        };
        self.words.extend_from_slice(state);
        if self.bounds.is_empty() && state.len() != self.width {
            self.bounds.extend((0..=self.count).map(|id| (id * self.width) as u32));
        }
        if !self.bounds.is_empty() {
            self.bounds.push(self.words.len() as u32);
        }
        self.count += 1;
        self.table[free] = Entry { hash, id_plus_one: self.len() as u32 };
        if self.len() > self.table.len() / 8 * 5 {
            self.grow();
        }
        (self.len() as u32 - 1, true)
    }

    /// Polls the budget, for this store and `other_bytes` that the search holds beside it.
    pub fn check(&self, budget: &Budget, other_bytes: usize) -> Result<(), Stop> {
        if self.len() > MOST_STATES || self.words.len() > MOST_WORDS {
            return Err(Stop::Memory);
        }
        // While the table grows, the old one is still there.
        let tables = if self.len() > self.table.len() / 16 * 9 { 3 } else { 1 };
        let parts = [size_of_val(&self.words[..]), size_of_val(&self.bounds[..]), other_bytes];
        budget
            .hold(parts.into_iter().fold(size_of_val(&self.table[..]).saturating_mul(tables), usize::saturating_add))?;
        budget.poll()
    }

    /// The id of the state, or else the free entry where it belongs.
    fn probe(&self, state: &[W], hash: u32) -> Result<u32, usize> {
        let mask = self.table.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let entry = self.table[index];
            let Some(id) = entry.id_plus_one.checked_sub(1) else { return Err(index) };
            if entry.hash == hash && is_same(self.get(id), state) {
                return Ok(id);
            }
            index = (index + 1) & mask;
        }
    }

    fn grow(&mut self) {
        let mut table = vec![Entry::default(); self.table.len() * 2];
        let mask = table.len() - 1;
        for entry in self.table.iter().filter(|entry| entry.id_plus_one != 0) {
            let mut index = entry.hash as usize & mask;
            while table[index].id_plus_one != 0 {
                index = (index + 1) & mask;
            }
            table[index] = *entry;
        }
        self.table = table;
    }
}

/// Most states are a word or two, for which calling `memcmp` costs more than comparing.
fn is_same<W: Eq>(one: &[W], other: &[W]) -> bool {
    match (one, other) {
        ([one], [other]) => one == other,
        ([one, two], [other, another]) => one == other && two == another,
        _ => one == other,
    }
}

fn hash<W: Hash>(state: &[W]) -> u32 {
    let hash = match state {
        [word] => FxBuildHasher.hash_one(word),
        _ => FxBuildHasher.hash_one(state),
    };
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// Spaces out polls of the budget by the amount of work done, since states differ greatly in size.
#[derive(Default)]
pub(crate) struct Pace {
    credit: u64,
    /// The system's expense at the last call, in words.
    spent: u64,
}

impl Pace {
    const WORDS_PER_POLL: u64 = 1 << 14;
    const WORDS_PER_STATE: u64 = 32;

    /// True at first, and then now and again.
    pub fn is_due(&mut self, words_handled: usize, expense: Expense) -> bool {
        let spent = expense.work + expense.bytes as u64 / 8;
        let fresh = spent.saturating_sub(std::mem::replace(&mut self.spent, spent));
        let left = self.credit.checked_sub(words_handled as u64 + fresh + Self::WORDS_PER_STATE);
        self.credit = left.unwrap_or(Self::WORDS_PER_POLL);
        left.is_none()
    }
}
