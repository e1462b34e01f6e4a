//! Looks for a bug in each test of a program: `suite` shares the work among the tests, `timings` among the ways in
//! which time can pass in one, and `explorer` searches one test under one timing.

mod bounded;
mod conflicts;
mod explorer;
mod race;
mod replay;
mod scouts;
mod stuck;
mod suite;
mod system;
mod timings;
mod walk;

pub use race::{Racer, Subject};
pub use replay::{Bug, Failure, Step, Stuck};
use smallscope_core::{Budget, Diagnostic, Span, Stop, Workers};
use smallscope_explore::Move;
pub use stuck::Manner;
pub(crate) use suite::search;

use crate::Properties;
use crate::verbs::GoCheckOptions;

/// The result for `main`, a test, an example, or several tests together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    pub name: String,
    pub outcome: Outcome,
    /// How many the complete searches stored.
    pub states: usize,
    /// Sentences that state the bounds within which every input was tried.
    pub assumptions: Vec<String>,
    /// A schedule that fails the test only because it holds a goroutine up.
    pub flaky: Option<Box<Bug>>,
    /// If the search did not finish, what it did.
    pub coverage: Coverage,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Whether it is only of schedules in which no goroutine is held up.
    pub is_punctual: bool,
    pub has_all_schedules: bool,
    /// Else it has those with at most so many preemptions.
    pub preemptions: Option<u8>,
    /// The greatest constant that bounds a loop.
    pub greatest_bound: Option<(i64, Span)>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// No schedule has a bug. `may_spin` if in one of them some goroutine can never finish.
    Safe {
        may_spin: bool,
    },
    Bug(Box<Bug>),
    /// No bug was found before the search reached [`GoCheckOptions::max_states`].
    TooLarge,
    /// No bug was found, but some run needed what the text describes, at this place.
    Beyond(&'static str, Option<Span>),
    /// No bug was found, but a run depends on this input, drawn at this place, and only some of its values were tried.
    Sampled(String, Option<Span>),
    /// No bug was found, but some run got to what is not modelled.
    Unsupported(Diagnostic),
    /// A schedule did not replay, which is a defect of the checker.
    Unconfirmed,
    Stopped(Stop),
}

impl Outcome {
    /// Of several outcomes, the first with the least rank speaks for all.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Bug(_) => 0,
            Self::Stopped(_) => 1,
            Self::Unsupported(_) => 2,
            Self::Safe { may_spin: true } => 4,
            Self::Safe { may_spin: false } => 5,
            _ => 3,
        }
    }
}

/// What all searches of a program share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub options: &'a GoCheckOptions,
    pub properties: Properties,
    pub budget: &'a Budget,
    pub workers: &'a dyn Workers,
    /// Gets the number of states stored.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// A way to a bug.
struct Path {
    moves: Vec<Move>,
    /// Whether goroutines are numbered as in encoded states, or as the machine leaves them.
    is_encoded: bool,
    ends_in_race: bool,
}

impl Path {
    fn to_fault(moves: Vec<Move>, is_encoded: bool) -> Self {
        Self { moves, is_encoded, ends_in_race: false }
    }

    fn to_race(moves: Vec<Move>, is_encoded: bool) -> Self {
        Self { moves, is_encoded, ends_in_race: true }
    }
}
