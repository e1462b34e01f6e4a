//! What the editor asks for as the user types.

use smallscope_verb::{Status, Usage, Verb, Verdict};

use super::units::units_to_check;
use super::{GoCheckOptions, GoDetails, GoProgress, GoSynthOptions, Report, Runner, check, synth};
use crate::synth::is_template;

/// One report with the diagnostics of all files, be they programs or contexts and snippets.
pub struct InspectVerb;

impl Verb for InspectVerb {
    type Options = ();
    type Result = GoDetails;
    type Progress = GoProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_>) {
        runner.report(inspect(runner));
    }
}

fn inspect(runner: &Runner<'_>) -> Report {
    let first = runner.file();
    let files = runner.files;
    let diagnostics = if files.iter().any(|file| is_template(&file.text)) {
        synth::read(files, &GoSynthOptions::default()).err().unwrap_or_default()
    } else {
        units_to_check(files, &GoCheckOptions::default())
            .iter()
            .flat_map(|unit| check::diagnostics(unit, runner))
            .collect()
    };
    if diagnostics.is_empty() {
        Report::new(&first.name, Verdict::Ok, Status::Success, String::new())
    } else {
        Report::error(&first.name, diagnostics)
    }
}
