//! Verifies and repairs concurrent C, in ConRepair's dialect or with pthreads.
//!
//! The text goes through `syntax` to a tree, through `lower` to flat `code`, and through `analyse` to a model.
//! `machine` runs a model on packed states for `explore`, and `verify` turns its searches into verdicts.
//! `repair` proposes arrangements of the tree, and learns from the schedules on which they fail.
//! [`verbs`] offers both to the front ends.

mod analyse;
mod arrangement;
mod code;
mod integer;
mod lower;
mod machine;
mod repair;
mod subject;
mod syntax;
#[cfg(test)]
mod tests;
pub mod verbs;
mod verify;

pub use code::Fault;
pub use repair::{Cost, Fix, Mode, Observer, Order, Outcome, Repair, RepairOptions, Round, repair};
pub use subject::{Line, Outline, Semantics, outline};
pub use syntax::survey;
pub use syntax::{Program, folder_of};
pub use verify::{Properties, Racer, Undecided, Verdict, Verification, Waiter, verify};

use subject::Subject;
