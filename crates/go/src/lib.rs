//! Synthesises Go concurrency benchmarks and checks Go programs.
//!
//! [`check`] takes a file through `syntax`, then `compile` to a `program`, which `search` runs on a `machine` under
//! every schedule. [`synth`] needs only the tokens.

mod compile;
mod fault;
mod machine;
mod program;
mod search;
mod syntax;
pub mod synth;
#[cfg(test)]
mod tests;

pub use compile::survey;
pub use fault::Fault;
pub use search::{Bug, BugKind, Checked, Outcome, Racer, Step, Stuck, Subject};
use smallscope_core::Budget;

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

#[derive(Clone, Debug)]
pub struct CheckOptions {
    pub properties: Properties,
    /// Without it, `main` and every test are tried.
    pub entry: Option<String>,
    /// The rule before Go 1.22: one variable for all rounds of a loop.
    pub shared_loop_variables: bool,
    /// The greatest `len(os.Args)` to try.
    pub most_arguments: u32,
    /// Also bounds the time and the memory spent on large or slow states.
    pub most_states: usize,
    pub seed: u64,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            properties: Properties::ALL,
            entry: None,
            shared_loop_variables: false,
            most_arguments: 4,
            most_states: 4_000_000,
            seed: 0,
        }
    }
}

/// Looks for a deadlock, a leak, a panic or a data race. Spans are in file 0. `progress` gets the number of states stored.
pub fn check(text: &str, options: &CheckOptions, budget: &Budget, progress: &dyn Fn(usize)) -> Result<Checked, Fault> {
    Ok(search::search(&compile::compile(text, options)?, options, budget, progress))
}

/// The first reason why [`check`] would refuse a file.
pub fn validate(text: &str) -> Result<(), Fault> {
    compile::compile(text, &CheckOptions::default()).map(drop)
}
