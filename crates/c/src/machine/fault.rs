//! Why a step does not simply lead to a state.

use smallscope_core::Span;

use super::footprint::{Access, Spot};
use crate::code::Failure;
use crate::syntax::ast::VariableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Failed(Failure),
    DivisionByZero,
    DivisionOverflow,
    BadShift,
    BadIndex,
    BadPointer,
    Overrun(u32),
    MutexNotHeld,
    Unset(Spot),
    UnsetLocal(VariableId),
    Dead(Spot),
    DoubleFree,
    BadFree,
    WritesText,
    NoResult,
    BadJoin,
    MixedMutexes,
    Destroyed,
    /// As in "the statement at line 3 …".
    Misuse(Box<str>),
    /// Under weak memory: an earlier access, with its thread, that does not happen before this one.
    Unordered(Box<(u32, Access, Access)>),
}

impl Fault {
    /// Whether the run would most likely go on, with no telling how. The others stop it.
    pub fn is_undefined(&self) -> bool {
        use Fault::*;
        !matches!(
            self,
            Failed(_)
                | DivisionByZero
                | DivisionOverflow
                | BadShift
                | BadIndex
                | BadPointer
                | Overrun(_)
                | MutexNotHeld
        )
    }

    /// As in "the statement at line 3 …". `subject` is what it is about.
    pub fn predicate(&self, subject: &str) -> String {
        match self {
            Self::Failed(Failure::Assertion) => "can fail",
            Self::Failed(Failure::Abort) => "can abort the program",
            Self::Failed(Failure::ErrorReached) => "can get to the error",
            Self::DivisionByZero => "can divide by zero",
            Self::DivisionOverflow => "can divide the least integer by -1",
            Self::BadShift => "can shift by a count that is out of range",
            Self::BadIndex => "can index an array out of bounds",
            Self::BadPointer => "can use a null or invalid pointer",
            Self::Overrun(_) => return format!("can go outside the bounds of {subject}"),
            Self::MutexNotHeld => "can unlock a mutex that its thread does not hold",
            Self::Unset(_) | Self::UnsetLocal(_) => return format!("can read {subject} before it has a value"),
            Self::Dead(_) => return format!("can use {subject} after it is freed or out of scope"),
            Self::DoubleFree => "can free memory twice",
            Self::BadFree => "can free what was not allocated",
            Self::WritesText => "can change a string literal",
            Self::NoResult => "can use the result of a function that returns none",
            Self::BadJoin => "can join or detach a thread that was never created, or is joined or detached already",
            Self::MixedMutexes => "can wait with another mutex than the other waiters",
            Self::Destroyed => "can use an object that was destroyed",
            Self::Misuse(text) => text,
            Self::Unordered(_) => "can take part in a data race",
        }
        .to_owned()
    }
}

/// What a thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blocker {
    /// By its holder.
    Mutex(u32),
    Join(u32),
    /// An atomic region ends in a way that does not count.
    Excused,
    Other,
}

/// Why an op was not completed.
#[derive(Debug)]
pub(super) enum Halt {
    /// It belongs to the next step. It has had no effect that doing it again would repeat.
    Pause,
    Blocked(Blocker),
    Fault(Fault),
    /// The thread goes no further, and the run says nothing of deadlocks.
    Discard,
    /// The choices that were made are not allowed.
    Impossible,
    /// The thread has a status with which it goes no further.
    Ended,
    /// A replay has come to the access that it was to stop at.
    Arrived,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Moved,
    Blocked(Blocker),
    Failed(Fault),
    /// The thread is not active, or the choices are not allowed.
    Impossible,
    Arrived,
}

/// Why a search says nothing of some runs.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub span: Option<Span>,
    /// As in "line 3 …".
    pub what: String,
}
