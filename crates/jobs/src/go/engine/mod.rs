//! Turns Go jobs into calls of the engine, and its answers into reports.

mod bug;
mod check;
mod race;
mod synth;

use smallscope_go::synth::is_template;
pub use synth::{default_contexts, default_snippets};

use super::{GoSynthOptions, GoTask};
use crate::runner::Runner;
use crate::{File, Report, Status, Verdict};

pub(crate) fn run(task: &GoTask, file: &File, runner: &Runner<'_>) {
    let files = &runner.job.files;
    match task {
        GoTask::Inspect => runner.report(inspect(file, files)),
        GoTask::Check(options) => runner.report_each(files.len(), |index| check::check(&files[index], options, runner)),
        GoTask::Synth(options) => synth::run(files, options, runner),
    }
}

fn inspect(first: &File, files: &[File]) -> Report {
    let diagnostics = if files.iter().any(|file| is_template(&file.text)) {
        synth::read(files, &GoSynthOptions::default()).err().unwrap_or_default()
    } else {
        files.iter().flat_map(check::diagnostics).collect()
    };
    if diagnostics.is_empty() {
        Report::new(&first.name, Verdict::Ok, Status::Success, String::new())
    } else {
        Report::error(&first.name, diagnostics)
    }
}
