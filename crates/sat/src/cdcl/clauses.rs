//! All clauses of two or more literals, in one buffer behind 31-bit offsets, which caps it at 8 GiB.
//!
//! Invariant: the buffer is a gapless sequence of clauses, each a length, a [`Header`] and literals of distinct
//! variables. Only compaction changes a length; otherwise a clause is retired and a shorter one is added. The first two
//! literals are the watched ones, and a clause of three or more that is a reason has the implied literal first.

use crate::Lit;

const HEADER_WORDS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClauseRef(pub u32);

#[derive(Clone, Copy, Default)]
pub struct Header {
    pub learned: bool,
    /// To be dropped by the next compaction. Until then it may stay watched, which is sound.
    pub retired: bool,
    pub vivified: bool,
    /// How many more reductions the clause survives without being used.
    pub grace: u8,
    /// The fewest decision levels that its literals were seen to span (Audemard and Simon, IJCAI 2009).
    pub glue: u8,
    /// Where, past the watches, the last search for a literal to watch ended (Gent, JAIR 2013).
    pub resume: u16,
}

impl Header {
    #[inline]
    pub fn from_word(word: Lit) -> Self {
        let bits = word.code();
        Self {
            learned: bits & 1 != 0,
            retired: bits & 2 != 0,
            vivified: bits & 4 != 0,
            grace: bits as u8 >> 3,
            glue: (bits >> 8) as u8,
            resume: (bits >> 16) as u16,
        }
    }

    #[inline]
    pub fn to_word(self) -> Lit {
        let flags = usize::from(self.learned) | usize::from(self.retired) << 1 | usize::from(self.vivified) << 2;
        let counts = usize::from(self.grace) << 3 | usize::from(self.glue) << 8 | usize::from(self.resume) << 16;
        Lit::from_code(flags | counts)
    }
}

#[derive(Clone, Default)]
pub struct Clauses {
    /// Lengths and headers are stored as `Lit`s too, so that a clause's literals are a plain slice.
    words: Vec<Lit>,
}

impl Clauses {
    #[inline]
    pub fn add(&mut self, lits: &[Lit], header: Header) -> ClauseRef {
        debug_assert!(lits.len() >= 2);
        let clause = self.end();
        self.words.extend([Lit::from_code(lits.len()), header.to_word()]);
        self.words.extend_from_slice(lits);
        clause
    }

    #[inline]
    pub fn lits(&self, clause: ClauseRef) -> &[Lit] {
        let start = clause.0 as usize;
        &self.words[start + HEADER_WORDS..start + HEADER_WORDS + self.words[start].code()]
    }

    /// The header's word and the literals.
    #[inline]
    pub fn parts_mut(&mut self, clause: ClauseRef) -> (&mut Lit, &mut [Lit]) {
        let start = clause.0 as usize;
        let end = start + HEADER_WORDS + self.words[start].code();
        self.words[start + 1..end].split_first_mut().expect("a clause has a header")
    }

    #[inline]
    pub fn header(&self, clause: ClauseRef) -> Header {
        Header::from_word(self.words[clause.0 as usize + 1])
    }

    #[inline]
    pub fn set_header(&mut self, clause: ClauseRef, header: Header) {
        self.words[clause.0 as usize + 1] = header.to_word();
    }

    pub fn retire(&mut self, clause: ClauseRef) {
        self.set_header(clause, Header { retired: true, ..self.header(clause) });
    }

    /// Where the next clause will be.
    pub fn end(&self) -> ClauseRef {
        ClauseRef(self.words.len() as u32)
    }

    pub fn after(&self, clause: ClauseRef) -> ClauseRef {
        ClauseRef(clause.0 + (HEADER_WORDS + self.words[clause.0 as usize].code()) as u32)
    }

    /// Oldest first, retired ones included.
    pub fn iter(&self) -> impl Iterator<Item = ClauseRef> + Clone {
        let existing = |clause: ClauseRef| (clause < self.end()).then_some(clause);
        std::iter::successors(existing(ClauseRef(0)), move |&clause| existing(self.after(clause)))
    }

    /// Drops retired clauses and lets `rewrite` shorten the others, which invalidates every `ClauseRef`.
    /// `rewrite` moves the literals to keep to the front and returns how many they are: at least two, or none.
    pub fn compact(&mut self, mut rewrite: impl FnMut(&mut [Lit]) -> usize) {
        let mut clause = ClauseRef(0);
        let mut kept = 0;
        while clause < self.end() {
            let header = self.header(clause);
            let next = self.after(clause);
            let len = if header.retired { 0 } else { rewrite(self.parts_mut(clause).1) };
            if len > 0 {
                let first = clause.0 as usize + HEADER_WORDS;
                self.words.copy_within(first..first + len, kept + HEADER_WORDS);
                self.words[kept] = Lit::from_code(len);
                self.words[kept + 1] = Header { resume: 0, ..header }.to_word();
                kept += HEADER_WORDS + len;
            }
            clause = next;
        }
        self.words.truncate(kept);
    }

    pub fn words(&self) -> u64 {
        self.words.len() as u64
    }

    /// Leaves room for what can be added between two polls.
    pub fn is_full(&self) -> bool {
        self.words.len() > 7 << 28
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<Lit>()
    }
}
