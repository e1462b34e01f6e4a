//! What is said of a program.

use smallscope_core::Stop;
use smallscope_verb::schedule::{AccessKind, Schedule};

use crate::Line;

/// What an editor can say of a program without running it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub uses_pthreads: bool,
    /// The functions that run as threads, `main` first.
    pub threads: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verification {
    pub verdict: Verdict,
    /// What was looked for.
    pub properties: Properties,
    /// The program's own functions that are named like assertions, and so check only what they say.
    pub own_assertions: Vec<String>,
    /// States stored, by all the searches that it took.
    pub states: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// Of assertions, and the other faults of a single step.
    pub failures: bool,
    pub deadlocks: bool,
    pub races: bool,
}

impl Properties {
    pub const ALL: Self = Self { failures: true, deadlocks: true, races: true };
    pub const NONE: Self = Self { failures: false, deadlocks: false, races: false };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With each set of threads that can be left waiting.
    Safe(Vec<Vec<Waiter>>),
    Fails {
        severity: Severity,
        /// As in "the statement at line 3 …".
        predicate: String,
        line: Line,
        schedule: Schedule,
    },
    Deadlock {
        waiters: Vec<Waiter>,
        schedule: Schedule,
        no_run_finishes: bool,
    },
    Race {
        variable: String,
        accesses: [Racer; 2],
        schedule: Schedule,
        /// Whether the two can happen at once. If not, weak memory leaves them in no order.
        is_simultaneous: bool,
        /// Whether the search for other faults, which would outrank it, left out some runs.
        may_hide_faults: bool,
    },
    Undecided(Undecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Assertion,
    /// Another failure that stops the program, such as a division by zero.
    Crash,
    /// The program would most likely go on, with no telling how.
    Undefined,
}

/// One side of a race.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Racer {
    pub thread: String,
    pub line: Line,
    pub writes: bool,
    /// As in "the thread … the variable".
    pub verb: AccessKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecided {
    /// The budget ran out. There may be a remark on why, or on what was covered.
    Stopped(Stop, Option<String>),
    /// Some runs were left out, for this reason.
    Incomplete(String),
}

impl Undecided {
    pub fn unconfirmed() -> Self {
        Self::Incomplete("a result did not pass its own check, which is a defect in smallscope".to_owned())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiter {
    pub thread: String,
    pub line: Line,
}
