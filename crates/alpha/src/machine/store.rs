//! The heap and the trail.
//!
//! The heap only grows between choice points, so a lower address means an older term. Every change to a cell that
//! existed before goes through the trail. Nothing here recurses on a term: what is left to visit lies in `pending`,
//! above the height at which the walk began.

use smallscope_core::{Diagnostic, Stop};

use super::word::{GLOBAL, INT, MOST_WORDS, NAME, STRUCTURE, SWAPPED, VARIABLE, Word};

/// Some tens of microseconds.
const WORK_BETWEEN_POLLS: u64 = 2048;

/// Is told how many bytes are in use, and says whether to go on.
pub(crate) type Watch<'a> = &'a (dyn Fn(usize) -> Result<(), Stop> + Sync);

/// Why a run ends at once, whatever choices are left.
#[derive(Clone, Debug)]
pub(crate) enum Signal {
    Stopped(Stop),
    /// A goal that cannot be run.
    Fault(Diagnostic),
    /// The allowance of work is used up.
    Spent,
    /// A conclusion has used all its clauses.
    RanOut,
}

pub(super) struct Store<'a> {
    /// Longer than `top`, by space that is ready for use.
    pub heap: Vec<Word>,
    pub top: usize,
    pub trail: Vec<(u32, Word)>,
    pub pending: Vec<(Word, Word)>,
    /// Set, it makes the operation under way fail, and the machine stop before it backtracks.
    pub signal: Option<Signal>,
    /// The first lazy variable whose value a goal has needed.
    pub needed: Option<usize>,
    /// Names from this address on are newer than all lazy variables.
    pub sealed_at: usize,
    /// Calls made and structures visited.
    pub work: u64,
    pub work_limit: u64,
    pub next_poll: u64,
    /// Bytes that the machine holds besides the heap and the trail.
    pub held: usize,
    /// Bytes that the terms being taken out of the heap need, while that goes on.
    pub exported: usize,
    watch: Watch<'a>,
}

impl<'a> Store<'a> {
    pub fn new(watch: Watch<'a>) -> Self {
        Self {
            heap: vec![Word(0); 1024],
            // Address 0 ends a list.
            top: 1,
            trail: Vec::new(),
            pending: Vec::new(),
            signal: None,
            needed: None,
            sealed_at: 0,
            work: 0,
            work_limit: u64::MAX,
            next_poll: 0,
            held: 0,
            exported: 0,
            watch,
        }
    }

    /// Counts one step. False if the run must end.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        self.work += 1;
        self.work < self.next_poll || self.poll()
    }

    #[cold]
    fn poll(&mut self) -> bool {
        let stacks = 8 * (self.trail.capacity() + self.pending.capacity());
        let bytes = 4 * self.heap.len() + stacks + self.held + self.exported;
        let outcome = if self.top > MOST_WORDS { Err(Stop::Memory) } else { (self.watch)(bytes) };
        match outcome {
            Err(stop) => self.signal = Some(Signal::Stopped(stop)),
            Ok(()) if self.work >= self.work_limit => _ = self.signal.get_or_insert(Signal::Spent),
            Ok(()) => {
                self.next_poll = self.work_limit.min(self.work + WORK_BETWEEN_POLLS);
                return true;
            }
        }
        false
    }

    #[inline(always)]
    pub fn allocate(&mut self, words: usize) -> usize {
        let address = self.top;
        self.top += words;
        if self.top > self.heap.len() {
            self.grow();
        }
        address
    }

    #[cold]
    fn grow(&mut self) {
        self.heap.resize(self.top + self.top / 4, Word(0));
        self.next_poll = 0;
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, words: [Word; N]) -> usize {
        let address = self.allocate(N);
        self.heap[address..address + N].copy_from_slice(&words);
        address
    }

    pub fn variable(&mut self) -> Word {
        Word::new(VARIABLE, self.push([Word::UNBOUND]))
    }

    pub fn name(&mut self, spelling: u32) -> Word {
        Word::new(NAME, self.push([Word(spelling)]))
    }

    /// Gives a name that was made while running the spelling of an older one.
    pub fn spell_like(&mut self, name: Word, older: Word) {
        match (name.tag(), older.tag()) {
            (NAME, GLOBAL) => self.set(name.payload(), Word(older.payload() as u32)),
            (NAME, NAME) if older.payload() < name.payload() => self.set(name.payload(), self.heap[older.payload()]),
            _ => {}
        }
    }

    pub fn int(&mut self, number: i64) -> Word {
        Word::new(INT, self.push([Word(number as u32), Word((number >> 32) as u32)]))
    }

    pub fn number(&self, int: Word) -> i64 {
        i64::from(self.heap[int.payload()].0) | i64::from(self.heap[int.payload() + 1].0) << 32
    }

    #[inline(always)]
    pub fn set(&mut self, address: usize, word: Word) {
        let old = std::mem::replace(&mut self.heap[address], word);
        self.trail.push((address as u32, old));
    }

    #[inline(always)]
    pub fn undo(&mut self, height: usize) {
        while self.trail.len() > height
            && let Some((address, old)) = self.trail.pop()
        {
            self.heap[address as usize] = old;
        }
    }

    /// The term in a cell. A variable may live in the argument of a structure.
    #[inline(always)]
    pub fn at(&self, address: usize) -> Word {
        let word = self.heap[address];
        if word.is_unbound() { Word::new(VARIABLE, address) } else { word }
    }

    /// Follows bound variables, and stops at a swap.
    #[inline(always)]
    pub fn follow(&self, mut word: Word) -> Word {
        while word.tag() == VARIABLE {
            let content = self.heap[word.payload()];
            if content.is_unbound() {
                break;
            }
            word = content;
        }
        word
    }

    /// What lies under all bindings and swaps. Its constructors are right, its names may not be.
    #[inline(always)]
    pub fn base(&self, word: Word) -> Word {
        let mut word = self.follow(word);
        while word.tag() == SWAPPED {
            word = self.follow(self.heap[word.payload() + 2]);
        }
        word
    }

    /// The term that a word now stands for. It is a swap only if an unbound variable lies under it.
    #[inline(always)]
    pub fn resolve(&mut self, word: Word) -> Word {
        let word = self.follow(word);
        if word.tag() == SWAPPED { self.resolve_swaps(word) } else { word }
    }

    fn resolve_swaps(&mut self, word: Word) -> Word {
        let mut term = self.base(word);
        if term.tag() == VARIABLE {
            return word;
        }
        let height = self.pending.len();
        self.push_swaps(word);
        while let Some((a, b)) = self.pop(height) {
            term = self.swap(a, b, term);
        }
        term
    }

    /// Leaves the swaps around a term in `pending`, the outermost first.
    pub fn push_swaps(&mut self, word: Word) {
        let mut word = self.follow(word);
        while word.tag() == SWAPPED {
            let address = word.payload();
            self.pending.push((self.heap[address], self.heap[address + 1]));
            word = self.follow(self.heap[address + 2]);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self, height: usize) -> Option<(Word, Word)> {
        if self.pending.len() > height { self.pending.pop() } else { None }
    }

    /// Gives up a walk that began at `height`.
    pub fn abandon(&mut self, height: usize) -> bool {
        self.pending.truncate(height);
        false
    }

    /// A copy of a term with two names exchanged. If the run must end meanwhile, the copy has wrong parts.
    pub fn swap(&mut self, a: Word, b: Word, term: Word) -> Word {
        if a == b {
            return term;
        }
        let height = self.pending.len();
        let copy = self.swap_outermost(a, b, term);
        while let Some((original, Word(address))) = self.pop(height) {
            self.heap[address as usize] = self.swap_outermost(a, b, original);
        }
        copy
    }

    /// Leaves the arguments in `pending`, each with the address for its copy.
    #[inline(always)]
    fn swap_outermost(&mut self, a: Word, b: Word, term: Word) -> Word {
        let term = self.follow(term);
        let address = term.payload();
        match term.tag() {
            STRUCTURE if self.tick() => {
                let header = self.heap[address];
                let copy = self.allocate(1 + header.arity());
                self.heap[copy] = header;
                for offset in 1..=header.arity() {
                    self.pending.push((self.at(address + offset), Word((copy + offset) as u32)));
                }
                Word::new(STRUCTURE, copy)
            }
            SWAPPED if [(a, b), (b, a)].contains(&(self.heap[address], self.heap[address + 1])) => {
                self.heap[address + 2]
            }
            VARIABLE | SWAPPED => Word::new(SWAPPED, self.push([a, b, term])),
            _ => term.swapped(a, b),
        }
    }
}
