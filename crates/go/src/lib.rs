//! Synthesises Go concurrency benchmarks and checks Go programs.
//!
//! [`check`] takes a file through `syntax`, then `compile` to a `program`, which `search` runs on a `machine` under
//! every schedule. [`synth`] needs only the tokens. [`verbs`] offers both to the front ends.

mod compile;
mod fault;
mod machine;
mod program;
mod search;
mod syntax;
pub mod synth;
#[cfg(test)]
mod tests;
pub mod verbs;

pub use compile::survey;
pub use fault::Fault;
pub use search::{Bug, Checked, Outcome, Racer, Step, Stuck, Subject};
use smallscope_core::Budget;
use verbs::GoCheckOptions;

/// The kinds of bug to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// If not, a run that panics just ends there.
    pub panics: bool,
    /// Deadlocks and leaks.
    pub stuck: bool,
    pub races: bool,
}

impl Properties {
    pub const ALL: Self = Self { panics: true, stuck: true, races: true };
}

/// Looks for a deadlock, a leak, a panic or a data race. Spans are in file 0. `progress` gets the number of states stored.
pub fn check(
    text: &str,
    options: &GoCheckOptions,
    properties: Properties,
    budget: &Budget,
    progress: &dyn Fn(usize),
) -> Result<Checked, Fault> {
    Ok(search::search(&compile::compile(text, options)?, options, properties, budget, progress))
}

/// The first reason why [`check`] would refuse a file.
pub fn validate(text: &str) -> Result<(), Fault> {
    compile::compile(text, &GoCheckOptions::default()).map(drop)
}
