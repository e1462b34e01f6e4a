//! Slices, each stored once. States share nearly all of their parts.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub(crate) struct Interner<T> {
    /// Nothing starts at 0.
    items: Vec<T>,
    /// The start, the length and the hash of each.
    table: HashTable<[u32; 3]>,
}

impl<T: Clone + Default + Eq + Hash> Default for Interner<T> {
    fn default() -> Self {
        Self { items: vec![T::default()], table: HashTable::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    /// Where it starts.
    pub fn add(&mut self, slice: &[T]) -> u32 {
        let hash = FxBuildHasher.hash_one(slice) as u32;
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let is_same = |&[start, length, _]: &[u32; 3]| self.items[start as usize..][..length as usize] == *slice;
        if let Some(&[start, ..]) = self.table.find(spread(hash), |entry| entry[2] == hash && is_same(entry)) {
            return start;
        }
        let start = self.items.len() as u32;
        self.items.extend_from_slice(slice);
        self.table.insert_unique(spread(hash), [start, slice.len() as u32, hash], |entry| spread(entry[2]));
        start
    }

    /// It and all that were added later.
    #[inline]
    pub fn at(&self, start: u32) -> &[T] {
        &self.items[start as usize..]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + self.table.capacity() * 16
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }
}
