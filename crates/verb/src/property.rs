//! The kinds of fault that the search of a concurrent program can be narrowed to.

use serde::{Deserialize, Serialize};

use crate::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Property {
    /// A failed assertion, or in Go a panic.
    Assertion,
    /// A thread that waits for ever.
    Deadlock,
    /// Two accesses to one variable, one of them a write, in no order.
    Race,
}

impl Property {
    pub const ALL: [Self; 3] = [Self::Assertion, Self::Deadlock, Self::Race];
}
