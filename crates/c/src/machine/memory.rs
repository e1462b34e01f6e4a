//! Objects of bytes. Each byte has a shadow, which says whether it holds a value.
//!
//! An object is a record of its size, its flags and its pages. Pages and records are interned, and so are groups of
//! records, so a state needs one word for each group. A step copies what it changes, which makes it easy to undo.

use super::intern::Interner;

pub(crate) const SET: u8 = 0;
pub(crate) const UNSET: u8 = 1;
pub(crate) const OPAQUE: u8 = 2;
/// The first byte of a symbol has the symbol's size as its shadow, which is 4 or 8, and the others have this.
pub(crate) const IN_SYMBOL: u8 = 3;

/// Other threads may know the object's address.
pub(crate) const ESCAPED: u32 = 1;
/// It may hold pointers or symbols.
pub(crate) const REFERS: u32 = 2;

/// Marks the position of a record or a page that this step has copied.
const OPEN: u32 = 1 << 31;
const GROUP: usize = 16;
const FIRST_PAGE: usize = 2;

#[derive(Default)]
pub(crate) struct Memory {
    /// Each has its bytes, and then their shadows.
    pages: Interner<u8>,
    records: Interner<u32>,
    groups: Interner<u32>,
    /// The record of each object, or 0 if it is not alive. Its length is a multiple of `GROUP`.
    objects: Vec<u32>,
    /// The groups of the state that was entered.
    entered: Vec<u32>,
    open_pages: Vec<u8>,
    open_records: Vec<u32>,
    /// The objects that this step has changed, with their earlier records.
    undo: Vec<(u32, u32)>,
}

/// About the square root of the size, so that neither a page nor a record is long.
#[inline]
fn page_bits(size: u32) -> u32 {
    ((32 - size.leading_zeros()) / 2 + 1).max(7)
}

fn page_lengths(size: u32) -> impl Iterator<Item = usize> {
    let full = 1 << page_bits(size);
    (0..size.div_ceil(full)).map(move |page| full.min(size - page * full) as usize)
}

impl Memory {
    #[inline]
    fn record(&self, object: u32) -> Option<&[u32]> {
        match *self.objects.get(object as usize)? {
            0 => None,
            open @ OPEN.. => Some(&self.open_records[(open - OPEN) as usize..]),
            stored => Some(self.records.at(stored)),
        }
    }

    #[inline]
    fn page(&self, position: u32) -> &[u8] {
        if position >= OPEN { &self.open_pages[(position - OPEN) as usize..] } else { self.pages.at(position) }
    }

    /// The size and the flags of an object that is alive.
    #[inline]
    pub fn describe(&self, object: u32) -> Option<(u32, u32)> {
        self.record(object).map(|record| (record[0], record[1]))
    }

    pub fn with_flag(&self, flag: u32) -> Vec<u32> {
        (0..self.objects.len() as u32)
            .filter(|&object| self.record(object).is_some_and(|record| record[1] & flag != 0))
            .collect()
    }

    fn replace(&mut self, object: u32, record: u32) {
        if object as usize >= self.objects.len() {
            self.objects.resize((object as usize + 1).next_multiple_of(GROUP), 0);
        }
        self.undo.push((object, std::mem::replace(&mut self.objects[object as usize], record)));
    }

    /// Its bytes are zero.
    pub fn create(&mut self, object: u32, size: u32, shadow: u8, flags: u32) {
        self.replace(object, OPEN | self.open_records.len() as u32);
        self.open_records.extend([size, flags]);
        let mut blank = (0, 0);
        for length in page_lengths(size) {
            if blank.0 != length {
                let start = self.open_pages.len();
                self.open_pages.resize(start + length, 0);
                self.open_pages.resize(start + 2 * length, shadow);
                blank = (length, self.pages.add(&self.open_pages[start..]));
                self.open_pages.truncate(start);
            }
            self.open_records.push(blank.1);
        }
    }

    pub fn remove(&mut self, object: u32) {
        self.replace(object, 0);
    }

    /// Where its copy starts in `open_records`.
    fn open(&mut self, object: u32) -> usize {
        let position = self.objects[object as usize];
        if position >= OPEN {
            return (position - OPEN) as usize;
        }
        let start = self.open_records.len();
        let record = self.records.at(position);
        self.open_records
            .extend_from_slice(&record[..FIRST_PAGE + record[0].div_ceil(1 << page_bits(record[0])) as usize]);
        self.replace(object, OPEN | start as u32);
        start
    }

    pub fn flag(&mut self, object: u32, flag: u32) {
        if self.describe(object).is_some_and(|(_, flags)| flags & flag == 0) {
            let record = self.open(object);
            self.open_records[record + 1] |= flag;
        }
    }

    /// The range must be within an object that is alive.
    #[inline]
    pub fn read(&self, object: u32, offset: u32, bytes: &mut [u8], shadows: &mut [u8]) {
        let record = self.record(object).expect("the object is alive");
        let mut done = 0;
        while done < bytes.len() {
            let piece = Piece::at(record[0], offset as usize + done, bytes.len() - done);
            let page = self.page(record[piece.slot]);
            bytes[done..][..piece.length].copy_from_slice(&page[piece.start..][..piece.length]);
            shadows[done..][..piece.length].copy_from_slice(&page[piece.room + piece.start..][..piece.length]);
            done += piece.length;
        }
    }

    #[inline]
    pub fn write(&mut self, object: u32, offset: u32, bytes: &[u8], shadows: &[u8]) {
        let record = self.open(object);
        let mut done = 0;
        while done < bytes.len() {
            let piece = Piece::at(self.open_records[record], offset as usize + done, bytes.len() - done);
            let position = &mut self.open_records[record + piece.slot];
            if *position < OPEN {
                let stored = std::mem::replace(position, OPEN | self.open_pages.len() as u32);
                self.open_pages.extend_from_slice(&self.pages.at(stored)[..2 * piece.room]);
            }
            let page = &mut self.open_pages[(*position - OPEN) as usize..];
            page[piece.start..][..piece.length].copy_from_slice(&bytes[done..][..piece.length]);
            page[piece.room + piece.start..][..piece.length].copy_from_slice(&shadows[done..][..piece.length]);
            done += piece.length;
        }
    }

    /// The bytes and the shadows of a range.
    pub fn copy_of(&self, object: u32, offset: u32, length: u32) -> (Vec<u8>, Vec<u8>) {
        let mut bytes = vec![0; length as usize];
        let mut shadows = bytes.clone();
        self.read(object, offset, &mut bytes, &mut shadows);
        (bytes, shadows)
    }

    /// Interns what the step has changed.
    pub fn seal(&mut self) {
        for &(object, _) in &self.undo {
            let Some(start) = self.objects[object as usize].checked_sub(OPEN) else { continue };
            let record = &mut self.open_records[start as usize..];
            let mut end = FIRST_PAGE;
            for length in page_lengths(record[0]) {
                if let Some(page) = record[end].checked_sub(OPEN) {
                    record[end] = self.pages.add(&self.open_pages[page as usize..][..2 * length]);
                }
                end += 1;
            }
            self.objects[object as usize] = self.records.add(&record[..end]);
        }
    }

    /// Makes what is sealed the point that `roll_back` returns to. It need not be a state that was entered.
    pub fn keep(&mut self) {
        self.undo.clear();
        self.open_pages.clear();
        self.open_records.clear();
    }

    pub fn roll_back(&mut self) {
        while let Some((object, record)) = self.undo.pop() {
            self.objects[object as usize] = record;
        }
        self.keep();
    }

    /// Appends the groups of what is sealed, which must be one step from the state that was entered.
    pub fn encode(&mut self, words: &mut Vec<u32>) {
        let start = words.len();
        words.extend_from_slice(&self.entered);
        words.resize(start + self.objects.len() / GROUP, 0);
        let mut latest = usize::MAX;
        for group in self.undo.iter().map(|&(object, _)| object as usize / GROUP) {
            if std::mem::replace(&mut latest, group) != group {
                let records = &self.objects[group * GROUP..][..GROUP];
                words[start + group] = if records == [0; GROUP] { 0 } else { self.groups.add(records) };
            }
        }
        while words.len() > start && words.last() == Some(&0) {
            words.pop();
        }
    }

    pub fn enter(&mut self, groups: &[u32]) {
        self.entered.resize(self.objects.len() / GROUP, 0);
        for (index, (entered, records)) in self.entered.iter_mut().zip(self.objects.chunks_mut(GROUP)).enumerate() {
            let group = groups.get(index).copied().unwrap_or(0);
            if std::mem::replace(entered, group) != group {
                records.copy_from_slice(if group == 0 { &[0; GROUP] } else { &self.groups.at(group)[..GROUP] });
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.pages.bytes() + self.records.bytes() + self.groups.bytes() + self.open_pages.len()
    }
}

/// The part of a range that lies in its first page.
struct Piece {
    /// Of the page in the record.
    slot: usize,
    /// The bytes in the page.
    room: usize,
    start: usize,
    length: usize,
}

impl Piece {
    #[inline]
    fn at(size: u32, offset: usize, most: usize) -> Self {
        let bits = page_bits(size);
        let page = offset >> bits;
        let room = (size as usize - (page << bits)).min(1 << bits);
        let start = offset - (page << bits);
        Self { slot: FIRST_PAGE + page, room, start, length: most.min(room - start) }
    }
}
