//! Verifies and repairs concurrent C. A program in ConRepair's dialect is dealt with here, and any other by
//! `smallscope-c`.
//!
//! The dialect goes through `syntax` to a tree, through `lower` to flat `code`, and through `analyse` to a model.
//! `machine` runs a model on packed states for `explore`, and `verify` turns its searches into verdicts.
//! `repair` proposes arrangements of the tree, and learns from the schedules on which they fail.
//! [`verbs`] offers both to the front ends.

mod analyse;
mod arrangement;
mod code;
mod language;
mod lower;
mod machine;
mod repair;
mod subject;
mod syntax;
#[cfg(test)]
mod tests;
pub mod verbs;
mod verify;

pub use language::{Semantics, outline, repair, verify};
pub use repair::{Cost, Fix, Mode, Observer, Order, Outcome, Repair, RepairOptions, Round};
pub use smallscope_c::preprocess::folder_of;
pub use smallscope_c::{
    Build, Line, Outline, Program, Properties, Racer, Severity, Undecided, Verdict, Verification, Waiter, survey,
};

use subject::Subject;
