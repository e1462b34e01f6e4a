//! What the front ends can ask of repair, one verb to a file.

mod check;
mod examples;
mod fix;
mod locate;
mod mutants;
mod repair;
mod setting;
mod tests;

pub use check::*;
pub use fix::*;
pub use locate::*;
pub use mutants::*;
pub use repair::*;
pub use setting::{MAX_DEPTH, RepairOptions, RepairProgress};
pub use tests::*;

pub use crate::{Fate, Kind as RepairKind, Strategy};

type Runner<'a, R> = smallscope_verb::Runner<'a, R, RepairProgress>;
