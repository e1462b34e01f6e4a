//! The compiled engine: clauses become code for a small abstract machine, with all its stacks in vectors.

mod cases;
mod code;
mod compile;
mod emit;
mod guess;
mod index;
mod lazy;
mod run;
mod shapes;
mod specimen;
mod split;
mod steer;
mod store;
mod transfer;
mod unify;
mod vary;
mod word;

use std::sync::Arc;

use smallscope_core::Span;

pub(crate) use code::{Metering, Root};
pub(crate) use compile::{Compiled, Compiler, Settings, Stage};
pub(crate) use lazy::{Hole, Seals};
pub(crate) use specimen::Specimen;
pub(crate) use store::{Signal, Watch};

use self::code::Code;
use self::store::Store;
use self::word::Word;
use crate::program::{ClauseId, Definitions, Local};
use crate::value::Value;

/// A place in the code, and the frame that it runs in.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    address: usize,
    frame: usize,
}

pub(crate) enum Event {
    Solved,
    /// No choice is left above the given height.
    Exhausted,
    /// The search has reached a subtree that some one worker should take.
    Forked(Position),
}

/// What to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    top: u32,
    trail: u32,
    used: u32,
    fuel: i32,
}

struct Choice {
    mark: Mark,
    frame: u32,
    /// A procedure, or if `clauses` is empty an address.
    target: u32,
    clauses: u64,
}

/// How a run treats the end of the bound and lazy variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Answer,
    /// To show that a conclusion fails. Running out of the bound on any branch rules that out.
    Refute,
    /// As `Refute`, where a failure may lead to a cut or an `else`, and so the first need for a value ends the run.
    RefuteInOrder,
    /// To find a proof, past any branch that runs out. Unlike `Answer`, it gives no variable sample values.
    Prove,
}

/// The clauses that a conclusion has at first.
pub(crate) fn generous(bound: u32) -> u32 {
    3 * bound + 10
}

/// For [`Machine::fork_at`]: never fork.
pub(crate) const NO_FORK: i32 = i32::MIN;

pub(crate) struct Machine<'a> {
    definitions: &'a Definitions,
    code: &'a Code,
    roots: &'a [(Local, Root)],
    store: Store<'a>,
    choices: Vec<Choice>,
    fuel: i32,
    test_fuel: i32,
    /// The cell that holds how much of the breadth the samples so far have taken.
    breadth_used: usize,
    /// The frame of the outermost goals.
    outermost: usize,
    /// Spellings that arose while running. Their numbers follow those of the code.
    spellings: Vec<Arc<str>>,
    /// The clauses of the current derivation that were not covered when they were entered. In steered code, all of them.
    used: Vec<u32>,
    /// In steered code, the longest `used` that was covered.
    path: Vec<u32>,
    /// Whether a test is running, in which every variable that is not sealed is the test's own.
    is_testing: bool,
    /// An `is` for which the last test found no integer.
    pub unguessed: Option<Span>,
    /// By one more than the index of each clause.
    covered: Vec<bool>,
    /// How often a call has found the bound used up.
    pub ran_out: u32,
    pub bound: i32,
    /// How many integers or characters to try. See the module `split`.
    pub breadth: u32,
    /// Whether any were tried.
    pub has_sampled: bool,
    pub purpose: Purpose,
    /// The search forks at the first call that finds this much fuel or less, and at a [`Stage::Fork`].
    pub fork_at: i32,
    pub random: fastrand::Rng,
    /// Try the clauses of steered code in random order.
    pub shuffles: bool,
    /// About how many clauses each hypothesis should then use to make up its terms.
    pub allowance: i32,
    /// Whether one premise of each clause gets nearly all of that.
    pub is_lanky: bool,
    /// Chooses the weights of the clauses. With 0 they are equal.
    pub swarm: u64,
    /// Whether a name that opens an abstraction takes the spelling of the bound one.
    pub keeps_spellings: bool,
    pub trace: Vec<Value>,
}

impl<'a> Machine<'a> {
    /// A machine in which the outermost variables exist, and have no values.
    pub fn new(definitions: &'a Definitions, compiled: &'a Compiled, watch: Watch<'a>) -> Self {
        let code = &compiled.code;
        let mut store = Store::new(watch);
        let breadth_used = store.push([Word(1)]);
        let outermost = store.allocate(code.frame_size as usize);
        let mut covered = vec![false; definitions.clauses.len() + 1];
        covered[0] = true;
        let mut machine = Self {
            definitions,
            code,
            roots: &compiled.roots,
            store,
            choices: Vec::new(),
            fuel: 0,
            test_fuel: 0,
            breadth_used,
            outermost,
            spellings: Vec::new(),
            used: Vec::new(),
            path: Vec::new(),
            is_testing: false,
            unguessed: None,
            covered,
            ran_out: 0,
            bound: 0,
            breadth: 1,
            has_sampled: false,
            purpose: Purpose::Answer,
            fork_at: NO_FORK,
            random: fastrand::Rng::with_seed(0),
            shuffles: false,
            allowance: 0,
            is_lanky: false,
            swarm: 0,
            keeps_spellings: false,
            trace: Vec::new(),
        };
        // The prologue neither calls nor unifies, so nothing can stop it.
        let _ = machine.run(machine.start(compiled.prologue), 0);
        machine
    }

    pub fn start(&self, address: u32) -> Position {
        Position { address: address as usize, frame: self.outermost }
    }

    pub fn height(&self) -> usize {
        self.choices.len()
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        let top = self.store.top as u32;
        let trail = self.store.trail.len() as u32;
        let used = self.used.len() as u32;
        Mark { top, trail, used, fuel: self.fuel }
    }

    #[inline(always)]
    pub fn undo(&mut self, mark: Mark) {
        self.store.undo(mark.trail as usize);
        self.store.top = mark.top as usize;
        self.used.truncate(mark.used as usize);
        self.fuel = mark.fuel;
    }

    /// Goes back to a mark, and drops the choices made since.
    pub fn rewind(&mut self, mark: Mark, height: usize) {
        self.choices.truncate(height);
        self.undo(mark);
    }

    /// From now on, runs end with [`Signal::Spent`] once they have done this much work in all.
    pub fn allow(&mut self, work: u64) {
        self.store.work_limit = self.store.work.saturating_add(work);
        self.store.next_poll = self.store.next_poll.min(self.store.work_limit);
    }

    /// What [`Self::allow`] has left.
    pub fn work_left(&self) -> u64 {
        self.store.work_limit.saturating_sub(self.store.work)
    }

    pub fn work(&self) -> u64 {
        self.store.work
    }

    /// Counts the clauses of the current derivation as covered.
    pub fn cover(&mut self) {
        if self.code.rules.is_empty() {
            self.used.iter().for_each(|&clause| self.covered[clause as usize] = true);
        } else if self.used.len() > self.path.len() {
            self.path.clone_from(&self.used);
        }
    }

    /// The written clauses of the current derivation, in order, as long as none is covered. Not for steered code.
    pub fn derivation(&self) -> impl DoubleEndedIterator<Item = ClauseId> {
        self.used.iter().map(|&clause| ClauseId::from_index(clause as usize - 1))
    }

    /// For each clause, whether it is covered.
    pub fn coverage(&self) -> &[bool] {
        &self.covered[1..]
    }

    fn word(&self, root: Root) -> Word {
        self.store.heap[self.outermost + root.slot as usize]
    }

    /// The signal that an operation on the store may have left.
    pub fn checked<T>(&mut self, outcome: T) -> Result<T, Signal> {
        self.store.signal.take().map_or(Ok(outcome), Err)
    }
}
