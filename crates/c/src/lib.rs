//! Checks and repairs C with pthreads and atomics.
//!
//! The text goes through `preprocess` to tokens, through `syntax` to a typed tree that also holds the C of `library/`,
//! and through `lower` to `code`. `machine` takes steps of that, with `weak` for the weaker memory orders. `search`
//! looks for a fault among all schedules, `explain` replays and words it, and `repair` changes the text until none is
//! left.

mod code;
mod explain;
pub mod integer;
mod lower;
mod machine;
mod pointer;
pub mod preprocess;
pub mod repair;
mod scalar;
mod search;
pub mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod verdict;
mod weak;

pub use preprocess::{Build, Line, Program};
pub use search::{Question, outline, verify};
pub use verdict::{Outline, Properties, Racer, Severity, Undecided, Verdict, Verification, Waiter};
