//! The options that judge a model's commands, and what a search is lent. All verbs here share them.

use serde::{Deserialize, Serialize};
use smallscope_alloy::verbs::{ALLOW_OVERFLOW, Case};
use smallscope_alloy::{Halt, Model};
use smallscope_verb::{Options, Report, ReportOf, Status, Verdict};

use super::fix::operator;
use super::{Operator, Runner};
use crate::{Setting, Strategy};

/// Far more edits than a search can ever exhaust.
pub const MAX_DEPTH: u32 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct RepairOptions {
    /// How to search.
    #[option(default = Strategy::Best)]
    pub strategy: Strategy,
    /// Successive edits per mark [default: 3, or 2 with `beafix`].
    #[option(short = 'd')]
    pub depth: Option<u32>,
    /// Paragraphs that say what is right: they are never changed, called or read.
    #[option(value = "NAME,...")]
    pub oracle: Vec<String>,
    /// A further command that a repair must pass, such as the answer to a question.
    #[option(long = "example", value = "COMMAND", repeated)]
    pub examples: Vec<String>,
    /// Add the examples and answers to the repaired model.
    pub keep_examples: bool,
    /// Search without partial-repair and variabilization pruning. The answer is the same.
    #[option(default = true)]
    pub pruning: bool,
    /// Leave the `#po#` commands out of the search, and try the repair on them afterwards.
    #[option(link_only)]
    pub hold_out_perfect_oracle: bool,
    /// Leave out instances in which integers overflow.
    #[option(opposite = ALLOW_OVERFLOW, conflicts = ALLOW_OVERFLOW.0)]
    pub no_overflow: Option<bool>,
    /// SAT back end [default: the fastest].
    pub solver: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RepairProgress {
    /// Candidates judged so far.
    pub candidates: f64,
    pub ms: f64,
    /// How many mutations deep the current candidate is, and the limit.
    pub depth: u32,
    pub max_depth: u32,
    /// How much of the current depth is done, from 0 to 1.
    pub fraction: f64,
    pub operator: Operator,
    pub candidate: String,
}

pub(super) fn engine_options(model: &Model, options: &RepairOptions) -> Result<crate::Options, String> {
    let mut converted = crate::Options::new(options.strategy);
    converted.depth = options.depth.unwrap_or(converted.depth);
    crate::check_oracle(model, &options.oracle)?;
    converted.oracle = options.oracle.clone();
    converted.pruning = options.pruning;
    converted.holds_out_perfect_oracle = options.hold_out_perfect_oracle;
    converted.prevent_overflow = options.no_overflow.unwrap_or(converted.prevent_overflow);
    converted.backend = Case::backend(options.solver.as_deref())?;
    if converted.depth > MAX_DEPTH {
        return Err(format!("the depth can be at most {MAX_DEPTH}"));
    }
    Ok(converted)
}

/// Lends a search the job's budget and workers, and passes on its progress.
pub(super) fn with_setting<R: Send, T>(
    runner: &Runner<'_, R>,
    max_depth: u32,
    search: impl FnOnce(&Setting<'_>) -> T,
) -> T {
    let watch = |describe: &mut dyn FnMut() -> crate::Progress| {
        runner.progress(|| {
            let crate::Progress { candidates, operators, candidate, fraction, .. } = describe();
            RepairProgress {
                candidates: candidates as f64,
                ms: runner.ms(),
                depth: operators.len() as u32,
                max_depth,
                fraction,
                operator: operators.last().map(operator).unwrap_or_default(),
                candidate,
            }
        });
    };
    let budget = &runner.budget();
    let workers = runner.workers;
    search(&Setting { budget, workers, progress: &watch })
}

/// The report of `work`, or else of why the options are wrong or the work ended early.
pub(super) fn diagnose<R: Send>(
    case: &Case<'_>,
    options: &RepairOptions,
    runner: &Runner<'_, R>,
    work: impl FnOnce(&crate::Options, &Setting<'_>) -> Result<ReportOf<R>, Halt>,
) -> ReportOf<R> {
    match engine_options(case.model, options) {
        Ok(options) => with_setting(runner, options.depth, |setting| work(&options, setting))
            .unwrap_or_else(|halt| case.halted(halt, "there is no answer yet.")),
        Err(message) => Report::unreadable(case.file, &message),
    }
}

/// The verdict on a model of which so many commands fail.
pub(super) fn judged<R>(case: &Case<'_>, failing: usize) -> ReportOf<R> {
    if failing == 0 {
        return case.report(Verdict::Correct, Status::Success, "Every command passes.".to_owned());
    }
    case.report(Verdict::Faulty, Status::Finding, format!("{failing} of {} commands fail.", case.model.commands.len()))
}
