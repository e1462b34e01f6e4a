//! What happens in a step of a schedule. Engines say which event it is; the words for it are here alone.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ScheduleEvent"))]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// The step is this thread's, in a lane that several share.
    By {
        thread: String,
    },
    Starts {
        thread: String,
    },
    /// `object` is the variable, or a phrase for what is used.
    Accesses {
        access: AccessKind,
        object: Option<String>,
    },
    /// The value that it reads.
    Sees {
        object: String,
        value: String,
    },
    Branches {
        taken: bool,
    },
    SendsTo {
        thread: String,
    },
    ReceivesFrom {
        thread: String,
    },
    FillsBuffer,
    DrainsBuffer,
    FindsClosed,
    TimerFires,
    WakesSpuriously,
    Panics,
    EndsGoroutine,
    /// The library function that it waits in.
    In {
        function: String,
    },
    /// A timer wakes it, but it always comes back to wait.
    WaitsAgain,
    /// The lines of the calls that led here, innermost first.
    CalledFrom {
        lines: Vec<u32>,
    },
    /// So many other threads do the same.
    Likewise {
        others: u32,
    },
    /// The words of the checked program, of its runtime, or on a misuse of its library.
    Says {
        text: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ScheduleAccess"))]
#[serde(rename_all = "lowercase")]
pub enum AccessKind {
    Reads,
    Writes,
    /// As a lock, a condition or a semaphore.
    Uses,
    /// Its lifetime ends.
    Discards,
}

impl AccessKind {
    pub fn of(writes: bool) -> Self {
        if writes { Self::Writes } else { Self::Reads }
    }
}

impl fmt::Display for AccessKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Uses => "uses",
            Self::Discards => "discards",
        })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::By { thread } => write!(formatter, "{thread}"),
            Self::Starts { thread } => write!(formatter, "starts {thread}"),
            Self::Accesses { access, object: Some(object) } => write!(formatter, "{access} {object}"),
            Self::Accesses { access, object: None } => write!(formatter, "{access}"),
            Self::Sees { object, value } => write!(formatter, "{object} is {value}"),
            Self::Branches { taken } => write!(formatter, "{taken}"),
            Self::SendsTo { thread } => write!(formatter, "to {thread}"),
            Self::ReceivesFrom { thread } => write!(formatter, "from {thread}"),
            Self::FillsBuffer => write!(formatter, "into the buffer"),
            Self::DrainsBuffer => write!(formatter, "from the buffer"),
            Self::FindsClosed => write!(formatter, "the channel is closed"),
            Self::TimerFires => write!(formatter, "the timer fires"),
            Self::WakesSpuriously => write!(formatter, "will wake with no signal"),
            Self::Panics => write!(formatter, "panics"),
            Self::EndsGoroutine => write!(formatter, "ends the goroutine"),
            Self::In { function } => write!(formatter, "in {function}"),
            Self::WaitsAgain => write!(formatter, "again after each timer"),
            Self::CalledFrom { lines } => {
                write!(
                    formatter,
                    "called from line {}",
                    lines.iter().map(u32::to_string).collect::<Vec<_>>().join(" < ")
                )
            }
            Self::Likewise { others: 1 } => write!(formatter, "as does 1 more"),
            Self::Likewise { others } => write!(formatter, "as do {others} more"),
            Self::Says { text } => write!(formatter, "{text}"),
        }
    }
}
