//! Synthesises Go concurrency benchmarks and checks Go programs.
//!
//! [`check`] takes files through `syntax`, with the packages that `load` finds for them, then `compile` to a `program`,
//! which `search` runs on a `machine` under every schedule. [`synth`] needs only the tokens. [`verbs`] offers both to
//! the front ends.

mod compile;
mod fault;
mod load;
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
pub use machine::FailureKind;
pub use search::{Bug, Checked, Coverage, Failure, Manner, Outcome, Racer, Step, Stuck, Subject};
use smallscope_core::{Budget, OneWorker, Sources};
use smallscope_verb::File;
use verbs::GoCheckOptions;

/// The kinds of bug to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// Panics and failed tests. If not, a run that panics just ends there.
    pub panics: bool,
    /// Deadlocks and leaks.
    pub stuck: bool,
    pub races: bool,
}

impl Properties {
    pub const ALL: Self = Self { panics: true, stuck: true, races: true };
    const RACES: Self = Self { panics: false, stuck: false, races: true };
}

/// Looks for a bug in a file that stands alone, and gives the worst result among its tests. Spans are in file 0.
/// `progress` gets the number of states stored. Unlike the verb, it takes a file with unused names or a missing `return`.
pub fn check(
    text: &str,
    options: &GoCheckOptions,
    properties: Properties,
    budget: &Budget,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Checked, Fault> {
    let context = search::Context { options, properties, budget, workers: &OneWorker, progress };
    let all = search::search(&compile_alone(text, options)?, context);
    Ok(all.into_iter().min_by_key(|checked| checked.outcome.rank()).expect("a program has an entry"))
}

/// The first reason why the verb would refuse a file.
pub fn validate(text: &str) -> Result<(), Fault> {
    compile_file(text, &GoCheckOptions::default(), true).map(drop)
}

fn compile_alone(text: &str, options: &GoCheckOptions) -> Result<program::Program, Fault> {
    compile_file(text, options, false)
}

fn compile_file(text: &str, options: &GoCheckOptions, is_strict: bool) -> Result<program::Program, Fault> {
    // As in a file of tests, its examples count.
    let subject = compile::Subject { files: &[File::new("main_test.go", text)], is_first_only: false, is_strict };
    compile::compile(subject, &|_| None, options, &mut Sources::default())
}
