//! One growable list per literal, all in one buffer, so that loading a formula makes no allocation per literal.
//!
//! Invariant: the lists' spans do not overlap. A full list moves to the end of the buffer with twice the room; the
//! holes that it leaves add up to less than that room, and vanish at the next `lay_out`.

use crate::Lit;

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
    room: u32,
}

#[derive(Clone)]
pub struct Lists<T> {
    spans: Vec<Span>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { spans: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    pub fn grow(&mut self, variables: usize) {
        self.spans.resize(2 * variables, Span::default());
    }

    /// Empties all lists, and gives each room for as many items as `expected` names its literal, and a few more.
    pub fn lay_out(&mut self, expected: impl Iterator<Item = Lit>, filler: T) {
        self.spans.fill(Span::default());
        expected.for_each(|lit| self.spans[lit.code()].room += 1);
        let mut end = 0;
        for span in &mut self.spans {
            span.start = end;
            span.room += span.room.div_ceil(4);
            end += span.room;
        }
        self.items.resize(end as usize, filler);
    }

    #[inline]
    pub fn get(&self, lit: Lit) -> &[T] {
        let span = self.spans[lit.code()];
        &self.items[span.start as usize..span.start as usize + span.len as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, lit: Lit) -> &mut [T] {
        let span = self.spans[lit.code()];
        &mut self.items[span.start as usize..span.start as usize + span.len as usize]
    }

    /// `len` is at most the list's length.
    #[inline]
    pub fn truncate(&mut self, lit: Lit, len: usize) {
        self.spans[lit.code()].len = len as u32;
    }

    pub fn retain(&mut self, lit: Lit, mut keep: impl FnMut(T) -> bool) {
        let list = self.get_mut(lit);
        let mut kept = 0;
        for index in 0..list.len() {
            list[kept] = list[index];
            kept += usize::from(keep(list[index]));
        }
        self.truncate(lit, kept);
    }

    #[inline]
    pub fn push(&mut self, lit: Lit, item: T) {
        let span = &mut self.spans[lit.code()];
        if span.len == span.room {
            Self::relocate(span, &mut self.items, item);
        }
        self.items[span.start as usize + span.len as usize] = item;
        span.len += 1;
    }

    #[cold]
    fn relocate(span: &mut Span, items: &mut Vec<T>, filler: T) {
        let start = items.len();
        items.extend_from_within(span.start as usize..(span.start + span.len) as usize);
        span.room = (2 * span.room).max(4);
        items.resize(start + span.room as usize, filler);
        span.start = u32::try_from(start).expect("the clause buffer fills up first");
    }

    pub fn bytes(&self) -> usize {
        self.items.capacity() * size_of::<T>()
    }
}
