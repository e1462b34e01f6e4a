//! Repairs Alloy models: changes marked or suspect expressions, or a declaration, so that every command has its expected outcome.
//!
//! Candidates are `terms`, made by `edits` and by `synthesis`. The `oracle` judges them, first on a `pool` of known instances and then
//! by SAT. A `search` orders them by `cost` and has them tidied, `splice` puts each into the user's text, and `review` refuses
//! those that only silence a command. Where the best differ in meaning, `questions` finds what to ask the author.
//! [`verbs`] offers this to the front ends.

mod answer;
mod cost;
mod declarations;
mod diagnose;
mod edits;
mod finish;
mod ingredients;
mod oracle;
mod overflow;
mod paragraphs;
mod pool;
mod problem;
mod questions;
mod review;
mod search;
mod splice;
mod synthesis;
mod terms;
mod tidy;
pub mod verbs;

use std::sync::atomic::Ordering;

pub use answer::{Answer, Change, Difference, EditedFile, Kind, LargerScope, Progress, Question, Repair, RepairSearch};
pub use diagnose::{Fate, Mutant, Suspect, Test, locate, mutants, tests};
pub use edits::Operator;
pub use paragraphs::check_oracle;
use problem::{Counters, Problem};
use smallscope_alloy::{Halt, Model};
use smallscope_core::{Budget, Workers};
use smallscope_sat::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, smallscope_verb::Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Edits, then synthesis; the cheapest repair found wins.
    Best,
    /// BeAFix's operators, breadth first.
    Beafix,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub strategy: Strategy,
    /// The most edits per mark.
    pub depth: u32,
    /// Paragraphs that a repair may neither change, call nor read.
    pub oracle: Vec<String>,
    pub pruning: bool,
    /// Leave the `#po#` commands out of the search, and try the repair on them afterwards.
    pub holds_out_perfect_oracle: bool,
    /// Only BeAFix's strategy does so by default. Either way, no repair passes because a number overflows.
    pub prevent_overflow: bool,
    pub backend: Backend,
}

impl Options {
    pub fn new(strategy: Strategy) -> Self {
        let depth = if strategy == Strategy::Best { 3 } else { 2 };
        Self {
            strategy,
            depth,
            oracle: Vec::new(),
            pruning: true,
            holds_out_perfect_oracle: false,
            prevent_overflow: strategy == Strategy::Beafix,
            backend: Backend::default(),
        }
    }
}

/// Is given a way to describe the search, which it need not call.
pub type Watcher<'a> = dyn Fn(&mut dyn FnMut() -> Progress) + Sync + 'a;

/// What the caller lends to a search.
pub struct Setting<'a> {
    pub budget: &'a Budget,
    pub workers: &'a dyn Workers,
    pub progress: &'a Watcher<'a>,
}

/// With [`Strategy::Best`], a model without marks is repaired wherever the failing commands lead.
pub fn repair(model: &Model, options: &Options, setting: &Setting<'_>) -> RepairSearch {
    let counters = Counters::default();
    let mut failing = Vec::new();
    let mut wrapping = Vec::new();
    let answer = Problem::new(model, options, setting, &counters).and_then(|mut problem| {
        failing = problem.failing_commands()?;
        wrapping = overflow::failing_by_wrapping(&problem, &failing);
        if options.strategy == Strategy::Best && !failing.is_empty() && declarations::written_marks(model).is_empty() {
            let marked = diagnose::with_implicit_marks(model, &model.modules, &failing, &options.oracle);
            return search::answer(&problem.with_marks_of(&marked)?, &failing);
        }
        let answer = search::answer(&problem, &failing)?;
        let is_stuck = options.strategy == Strategy::Best && matches!(answer, Answer::Impossible(_));
        match is_stuck.then(|| diagnose::with_marks_to_their_braces(model)).flatten() {
            Some(widened) => search::answer(&problem.with_marks_of(&widened)?, &failing),
            None => Ok(answer),
        }
    });
    let [candidates, solver_calls] =
        [counters.candidates, counters.solver_calls].map(|count| count.load(Ordering::Relaxed));
    RepairSearch { answer, failing, wrapping, candidates, solver_calls }
}

/// The commands that do not have their expected outcome, by index.
pub fn failing_commands(model: &Model, options: &Options, setting: &Setting<'_>) -> Result<Vec<usize>, Halt> {
    Problem::new(model, options, setting, &Counters::default())?.failing_commands()
}
