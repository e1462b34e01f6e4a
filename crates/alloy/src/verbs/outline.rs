//! What the editor asks for as the user types.

use std::convert::Infallible;

use serde::Serialize;
use smallscope_alloy_syntax::marks;
use smallscope_verb::{Range, ReportOf, Runner, Status, Usage, Verb, Verdict, ranges};

use super::{Case, reported};
use crate::model::ROOT_FILE;
use crate::{Model, warnings};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Outline {
    pub commands: Vec<Command>,
    /// The marked expressions, without the `#m#(..)` before them.
    pub marks: Vec<Range>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Command {
    pub index: u32,
    pub label: String,
    pub kind: CommandKind,
    /// Whether `expect` predicts an instance.
    pub expect: Option<bool>,
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum CommandKind {
    Run,
    Check,
}

/// One report with the diagnostics, commands and marks.
pub struct OutlineVerb;

impl Verb for OutlineVerb {
    type Options = ();
    type Result = Outline;
    type Progress = Infallible;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_, Self::Result, Self::Progress>) {
        Case::open(runner, |case| runner.report(outline(case)));
    }
}

fn outline(case: &Case<'_>) -> ReportOf<Outline> {
    let model = case.model;
    let sites = marks(&model.syntax, &model.sources[ROOT_FILE].text);
    let marks = ranges(&model.sources, &sites.iter().map(|site| site.mark.extent).collect::<Vec<_>>());
    let mut found = warnings::of_model(model);
    for warning in model.commands.iter().flat_map(|command| warnings::of_command(model, command)) {
        if found.iter().all(|known| known.span != warning.span) {
            found.push(warning);
        }
    }
    let mut report = case.report(Verdict::Ok, Status::Success, "No errors.".to_owned());
    report.warnings = reported(model, &found);
    report.with(Outline { commands: describe(model), marks })
}

pub(super) fn describe(model: &Model) -> Vec<Command> {
    let ranges = ranges(&model.sources, &model.commands.iter().map(|command| command.span).collect::<Vec<_>>());
    let described = (0..).zip(&model.commands).zip(ranges).map(|((index, command), range)| {
        let kind = if command.is_check { CommandKind::Check } else { CommandKind::Run };
        Command { index, label: command.label.clone(), kind, expect: command.expect, range }
    });
    described.collect()
}
