//! Where a value comes from that a search does without until a run depends on it.

use super::{FunctionId, Site};

/// An index, and in the two low bits what it is an index of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source(pub u32);

const INPUT: u32 = 0;
const FORGOTTEN: u32 = 1;
const VARIABLE: u32 = 2;
const FIXED: u32 = 3;

impl Source {
    /// How long the run has lasted.
    pub const CLOCK: Self = Self(FIXED);
    /// A value that is the date at which the run starts, plus a known duration.
    pub const DATE: Self = Self(1 << 2 | FIXED);
    /// Anything else that is computed from that date.
    pub const OF_DATE: Self = Self(2 << 2 | FIXED);
    /// The order of the accesses that a transaction makes in one step.
    pub const ORDER: Self = Self(3 << 2 | FIXED);
    /// A text that may differ from what Go's `fmt` makes. No search can do better.
    pub const FORMAT: Self = Self(4 << 2 | FIXED);

    /// The user's statement that draws an input. A package's initialiser has none.
    pub fn input(site: Option<Site>) -> Self {
        Self(site.map_or(0, |site| site.index() as u32 + 1) << 2 | INPUT)
    }

    pub fn forgotten(serial: usize) -> Self {
        Self((serial as u32) << 2 | FORGOTTEN)
    }

    /// The variables that a function initialises.
    pub fn variable(initialiser: FunctionId) -> Self {
        Self((initialiser.index() as u32) << 2 | VARIABLE)
    }

    pub fn is_forgotten(self) -> bool {
        self.0 & 3 == FORGOTTEN
    }
}
