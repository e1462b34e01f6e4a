//! The kinds of fault that the search of a concurrent program can be narrowed to.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Property {
    /// A failed assertion, or in Go a panic.
    Assertion,
    /// A thread that waits for ever.
    Deadlock,
    Race,
}

impl Property {
    pub const ALL: [Self; 3] = [Self::Assertion, Self::Deadlock, Self::Race];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::Deadlock => "deadlock",
            Self::Race => "race",
        }
    }
}
