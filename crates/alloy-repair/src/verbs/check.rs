//! BeAFix's CHECK.

use serde::Serialize;
use smallscope_alloy::verbs::Case;
use smallscope_verb::{ReportOf, Usage, Verb};

use super::fix::labels;
use super::setting::{diagnose, judged};
use super::{RepairOptions, RepairProgress, Runner};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Check {
    /// The labels of the commands that do not have their expected outcome.
    pub failing: Vec<String>,
    pub commands: u32,
}

/// One report: which commands fail, as a repair would judge them.
pub struct CheckVerb;

impl Verb for CheckVerb {
    type Options = RepairOptions;
    type Result = Check;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &RepairOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(check(case, options, runner)));
    }
}

fn check(case: &Case<'_>, options: &RepairOptions, runner: &Runner<'_, Check>) -> ReportOf<Check> {
    diagnose(case, options, runner, |options, setting| {
        let failing = labels(case.model, &crate::failing_commands(case.model, options, setting)?);
        Ok(judged(case, failing.len()).with(Check { failing, commands: case.model.commands.len() as u32 }))
    })
}
