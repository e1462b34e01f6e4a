//! What a search needs to know of a language, and what it answers.

use std::hash::Hash;
use std::ops::BitOr;

use crate::Access;
use crate::store::Store;

/// Threads that take turns. Everything here must be a function of the state, or schedules will not replay.
pub trait System {
    /// A state is a slice of these, of any length. Equal slices are the same state.
    type Word: Copy + Eq + Hash;
    type Fault;

    /// Whether it has [`list_interferers`](Self::list_interferers).
    const LISTS_INTERFERERS: bool = false;

    fn initial(&mut self) -> Vec<Self::Word>;

    /// Makes `state` the one that `step` and `interferers` speak of, and counts its threads. Threads are numbered
    /// afresh in each state, so they may come and go, be sorted, or each stand for many identical ones.
    fn enter(&mut self, state: &[Self::Word]) -> usize;

    /// Adds one successor per choice that `thread` has; none if it waits or has ended. The entered state stays entered.
    fn step(&mut self, thread: usize, successors: &mut Successors<Self::Word, Self::Fault>);

    /// For partial-order reduction; asked only after `step(thread)` in the same state. The promise: while `thread` and
    /// the threads returned stand still, nothing that the others can do (now or later, themselves or through threads
    /// they start) gives `thread` a new choice, takes one away, or fails to commute with one.
    ///
    /// So a step that is private to its thread answers [`Threads::NONE`], as does a thread that has ended, and a thread
    /// that waits names those that could wake it. Lower threads are tried first.
    fn interferers(&mut self, _thread: usize) -> Threads {
        Threads::ALL
    }

    /// The same one by one, for a state with more threads than a [`Threads`] tells apart. `None` stands for all, and
    /// may be given for more than `most`.
    fn list_interferers(&mut self, _thread: usize, _most: usize) -> Option<Vec<usize>> {
        None
    }

    /// For finding races; asked only after `step(thread)` in the same state. Adds the accesses that the thread is about
    /// to make: those of its next step that come before anything in it that synchronises. So that none is missed, every
    /// access that can race must be among these in some state, and threads that can make conflicting ones must be each
    /// other's `interferers`, even where the value does not matter.
    fn accesses(&mut self, _thread: usize, _accesses: &mut Vec<Access>) {}

    /// Whether `thread` stands for several identical ones, which can race with each other.
    fn has_twin(&self, _thread: usize) -> bool {
        false
    }

    /// What all its steps have cost so far, for a system whose states say little of that by their length.
    fn expense(&self) -> Expense {
        Expense::default()
    }

    /// Judges a place that no schedule leaves. It may `enter` any state.
    fn judge_end(&mut self, _end: End<'_, Self::Word>) -> Option<Self::Fault> {
        None
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Expense {
    /// A unit takes some nanoseconds.
    pub work: u64,
    /// Held for the states to refer to.
    pub bytes: usize,
}

/// A set of threads. All those from the 64th on are in it or out of it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(pub(crate) u64);

impl Threads {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    pub(crate) const LAST: usize = 63;

    #[inline]
    pub fn only(thread: usize) -> Self {
        Self(1 << thread.min(Self::LAST))
    }
}

/// Bit `n` stands for thread `n`.
impl From<u64> for Threads {
    #[inline]
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl BitOr for Threads {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// States that all lead to each other and to no other: one in which no thread can move, or a cycle with no way out.
/// A thread that moves in none of them waits for ever.
pub struct End<'a, W> {
    pub(crate) states: EndStates<'a, W>,
    pub(crate) spins: bool,
}

pub(crate) enum EndStates<'a, W> {
    One(&'a [W]),
    Stored(&'a Store<W>, &'a [u32]),
}

impl<'a, W: Copy + Eq + Hash> End<'a, W> {
    pub(crate) fn standstill(state: &'a [W]) -> Self {
        Self { states: EndStates::One(state), spins: false }
    }

    /// Whether some thread keeps moving. If not, there is just one state.
    pub fn spins(&self) -> bool {
        self.spins
    }

    /// The state that a [`Finding`] about this end leads to.
    pub fn first(&self) -> &'a [W] {
        match self.states {
            EndStates::One(state) => state,
            EndStates::Stored(store, ids) => store.get(ids[0]),
        }
    }

    /// Under reduction these are only some of the states, but every thread that can still move can in one of them.
    pub fn states(&self) -> impl Iterator<Item = &'a [W]> + use<'a, W> {
        let others = match self.states {
            EndStates::One(_) => None,
            EndStates::Stored(store, ids) => Some(ids[1..].iter().map(|&id| store.get(id))),
        };
        std::iter::once(self.first()).chain(others.into_iter().flatten())
    }
}

/// Where the choices of a thread lead, in a fixed order.
pub struct Successors<W, F> {
    words: Vec<W>,
    pub(crate) choices: Vec<Choice<F>>,
}

pub(crate) enum Choice<F> {
    State { start: usize, end: usize },
    Fault(F),
    Cut,
}

impl<W, F> Default for Successors<W, F> {
    fn default() -> Self {
        Self { words: Vec::new(), choices: Vec::new() }
    }
}

impl<W: Copy, F> Successors<W, F> {
    pub fn push(&mut self, state: &[W]) {
        self.push_with(|words| match state {
            [word] => words.push(*word),
            _ => words.extend_from_slice(state),
        });
    }

    /// `append` writes the state at the end of a buffer, and leaves alone what is already there.
    pub fn push_with(&mut self, append: impl FnOnce(&mut Vec<W>)) {
        let start = self.words.len();
        append(&mut self.words);
        self.choices.push(Choice::State { start, end: self.words.len() });
    }

    /// This choice ends the search.
    pub fn fail(&mut self, fault: F) {
        self.choices.push(Choice::Fault(fault));
    }

    /// This choice passes a bound of the system's own. The search goes on, but cannot be [`Outcome::Complete`].
    pub fn cut(&mut self) {
        self.choices.push(Choice::Cut);
    }

    pub fn len(&self) -> usize {
        self.choices.len()
    }

    /// How much memory the states take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.choices.clear();
    }

    /// The state that a choice leads to, unless it fails or is cut.
    pub fn state(&self, choice: usize) -> Option<&[W]> {
        match *self.choices.get(choice)? {
            Choice::State { start, end } => Some(&self.words[start..end]),
            _ => None,
        }
    }

    pub(crate) fn take_fault(&mut self, choice: usize) -> Option<F> {
        let slot = self.choices.get_mut(choice).filter(|slot| matches!(slot, Choice::Fault(_)))?;
        match std::mem::replace(slot, Choice::Cut) {
            Choice::Fault(fault) => Some(fault),
            _ => None,
        }
    }
}

/// One step of a schedule: a thread as its state numbers it, and the index of its successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub thread: u32,
    pub choice: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<F> {
    pub fault: F,
    /// From the initial state. The last one fails, or else leads to the end that was judged.
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<F> {
    Found(Finding<F>),
    /// Every state was covered, and none has a fault that this search can see.
    Complete,
    /// No fault was found, but the system cut some schedule short.
    Cut,
    /// No fault was found within the number of states allowed.
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Every thread moves in every state.
    None,
    /// Only a stubborn set moves. Some fault is found if there is one, and no end is lost.
    Stubborn,
}
