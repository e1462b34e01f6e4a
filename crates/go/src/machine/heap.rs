//! Objects: runs of words in one arena. Nothing is freed here; encoding a state leaves its garbage behind.

use std::ops::Range;

use super::{Executed, Trap, runtime_error};
use crate::program::{Class, Source};

/// 256 MiB.
const MOST_WORDS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// Also `nil`, as zero.
    Int(i64),
    Pointer(Pointer),
    /// A number or a string that was computed from an input, and stands for all that it could have been.
    StandIn {
        value: i64,
        source: Source,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pointer {
    pub object: u32,
    pub offset: u32,
}

/// Hashes words alike on every platform, since the order of goroutines, and so a schedule, depends on it.
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Word {
    pub const ZERO: Self = Self::Int(0);

    /// A pointer counts as 1, which is all that a test for `nil` needs.
    pub fn int(self) -> i64 {
        if let Self::Int(value) | Self::StandIn { value, .. } = self { value } else { 1 }
    }

    /// The input that a stand-in was computed from.
    pub fn source(self) -> Option<Source> {
        if let Self::StandIn { source, .. } = self { Some(source) } else { None }
    }

    /// Makes a number a stand-in, if there is a source.
    pub fn marked(self, source: Option<Source>) -> Self {
        let source = if source == Some(Source::DATE) { Some(Source::OF_DATE) } else { source };
        source.map_or(self, |source| Self::StandIn { value: self.int(), source })
    }

    pub fn unmarked(self) -> Self {
        if let Self::StandIn { value, .. } = self { Self::Int(value) } else { self }
    }

    /// For hashes that must not depend on how objects are numbered.
    pub fn blind(self) -> u64 {
        match self {
            Self::Int(value) | Self::StandIn { value, .. } => value as u64,
            Self::Pointer(pointer) => u64::from(pointer.offset) | 1 << 40,
        }
    }

    pub fn as_pointer(self) -> Option<Pointer> {
        if let Self::Pointer(pointer) = self { Some(pointer) } else { None }
    }

    pub fn dereference(self) -> Executed<Pointer> {
        self.as_pointer().ok_or_else(nil_dereference)
    }
}

pub(super) fn nil_dereference() -> Trap {
    runtime_error("invalid memory address or nil pointer dereference")
}

impl From<bool> for Word {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}

impl From<usize> for Word {
    fn from(value: usize) -> Self {
        Self::Int(value as i64)
    }
}

impl From<Pointer> for Word {
    fn from(pointer: Pointer) -> Self {
        Self::Pointer(pointer)
    }
}

impl Pointer {
    pub const GLOBALS: Self = Self { object: 0, offset: 0 };

    pub fn plus(self, words: usize) -> Self {
        Self { offset: self.offset + words as u32, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Object {
    start: u32,
    pub len: u32,
    capacity: u32,
    pub class: Class,
    /// Whether more than one goroutine has been able to reach it. Then so is all that it points to.
    pub is_shared: bool,
}

#[derive(Clone, Default)]
pub(super) struct Heap {
    pub objects: Vec<Object>,
    words: Vec<Word>,
}

impl Heap {
    pub fn copy_from(&mut self, other: &Self) {
        self.objects.clone_from(&other.objects);
        self.words.clone_from(&other.words);
    }

    pub fn clear(&mut self) {
        self.objects.clear();
        self.words.clear();
    }

    pub fn size(&self) -> usize {
        self.words.len() + self.objects.len()
    }

    pub fn add(&mut self, class: Class, is_shared: bool, words: impl Iterator<Item = Word>) -> Pointer {
        let start = self.words.len() as u32;
        self.words.extend(words);
        let len = self.words.len() as u32 - start;
        self.objects.push(Object { start, len, capacity: len, class, is_shared });
        Pointer { object: self.objects.len() as u32 - 1, offset: 0 }
    }

    pub fn allocate(&mut self, class: Class, words: usize) -> Executed<Pointer> {
        self.make_room(words)?;
        Ok(self.add(class, false, std::iter::repeat_n(Word::ZERO, words)))
    }

    fn make_room(&self, words: usize) -> Executed {
        if words.saturating_add(self.size()) > MOST_WORDS {
            Err(Trap::Limit("a heap of more than 256 MiB"))
        } else {
            Ok(())
        }
    }

    pub fn object(&self, pointer: Pointer) -> Object {
        self.objects[pointer.object as usize]
    }

    fn range(&self, pointer: Pointer, len: usize) -> Range<usize> {
        let start = (self.object(pointer).start + pointer.offset) as usize;
        start..start + len
    }

    pub fn contents(&self, object: u32) -> &[Word] {
        self.read(Pointer { object, offset: 0 }, self.objects[object as usize].len as usize)
    }

    pub fn read(&self, pointer: Pointer, len: usize) -> &[Word] {
        &self.words[self.range(pointer, len)]
    }

    pub fn int(&self, pointer: Pointer, offset: usize) -> i64 {
        self.read(pointer.plus(offset), 1)[0].int()
    }

    pub fn set_int(&mut self, pointer: Pointer, offset: usize, value: i64) {
        self.write(pointer.plus(offset), &[Word::Int(value)]);
    }

    pub fn write(&mut self, pointer: Pointer, words: &[Word]) {
        let range = self.range(pointer, words.len());
        self.words[range].copy_from_slice(words);
        if self.object(pointer).is_shared {
            self.share(words);
        }
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, len: usize) {
        if self.object(to).is_shared {
            let words = self.read(from, len).to_vec();
            return self.write(to, &words);
        }
        let from = self.range(from, len);
        let to = self.range(to, len);
        self.words.copy_within(from, to.start);
    }

    /// Adds words at the end of a channel or a map.
    pub fn extend(&mut self, pointer: Pointer, words: &[Word]) -> Executed {
        let mut object = self.object(pointer);
        let end = pointer.plus(object.len as usize);
        let len = object.len as usize + words.len();
        if len > object.capacity as usize {
            self.make_room(2 * len)?;
            let old = self.range(pointer, object.len as usize);
            let start = self.words.len();
            self.words.extend_from_within(old);
            self.words.resize(start + 2 * len, Word::ZERO);
            object.start = start as u32;
            object.capacity = 2 * len as u32;
        }
        self.objects[pointer.object as usize] = Object { len: len as u32, ..object };
        self.write(end, words);
        Ok(())
    }

    /// Adds words inside a map.
    pub fn insert(&mut self, at: Pointer, words: &[Word]) -> Executed {
        self.extend(Pointer { offset: 0, ..at }, words)?;
        let tail = self.range(at, (self.object(at).len - at.offset) as usize);
        self.words[tail].rotate_right(words.len());
        Ok(())
    }

    /// Takes words out of a channel or a map, and closes the gap.
    pub fn remove(&mut self, at: Pointer, len: usize) {
        let tail = self.range(at, (self.object(at).len - at.offset) as usize);
        self.words.copy_within(tail.start + len..tail.end, tail.start);
        self.objects[at.object as usize].len -= len as u32;
    }

    /// Marks all that `words` reach as shared.
    pub fn share(&mut self, words: &[Word]) {
        let mut open = Vec::new();
        let visit = |objects: &mut [Object], open: &mut Vec<u32>, words: &[Word]| {
            let pointers = words.iter().filter_map(|word| word.as_pointer());
            let fresh =
                pointers.filter(|pointer| !std::mem::replace(&mut objects[pointer.object as usize].is_shared, true));
            open.extend(fresh.map(|pointer| pointer.object));
        };
        visit(&mut self.objects, &mut open, words);
        while let Some(object) = open.pop() {
            let range = self.range(Pointer { object, offset: 0 }, self.objects[object as usize].len as usize);
            visit(&mut self.objects, &mut open, &self.words[range]);
        }
    }
}
