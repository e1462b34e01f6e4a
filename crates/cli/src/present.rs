//! The shape that the results of all engines have, and the [`View`] by which each engine fills it in.

use std::path::{Path, PathBuf};

use smallscope_jobs::{Progress, Report, Verdict};
use smallscope_native::terminal::style::{self, DIM, NAME, STRONG};
use smallscope_native::terminal::text::{milliseconds, one_line, pad};
use smallscope_native::terminal::{Activity, Record, transcript};
use smallscope_verb::name_of;

const VERDICT_WIDTH: usize = 9;
const SUBJECT_WIDTH: usize = 30;

pub trait View: Sync {
    /// The part of the file that a report is about, unless it is about all of it.
    fn subject(&self, report: &Report) -> Option<String>;

    /// The file and the line of a finding.
    fn place(&self, report: &Report) -> Option<(String, u32)>;

    /// What kind of finding it is, where the verdict does not say.
    fn kind(&self, _report: &Report) -> Option<String> {
        None
    }

    /// Styled lines to print under the verdict.
    fn details(&self, report: &Report) -> Vec<String>;

    /// The text that `--out` and `--write` save.
    fn program<'a>(&self, report: &'a Report) -> Option<Program<'a>>;

    /// Text that the user asked for in order to give it to another tool.
    fn export(&self, _report: &Report) -> Option<String> {
        None
    }

    fn activity(&self, progress: &Progress) -> Activity;

    /// Files that the job has looked at in order to replace them, such as those of a cache, each with its text.
    fn updates(&self, _report: &Report) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// Files to write for a report on `input`, each with its text. None replaces a file that the job has read.
    /// Earlier results are the verb's to refuse, before the search.
    fn companions(&self, _report: &Report, _input: &Path) -> Vec<(PathBuf, String)> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub text: &'a str,
    /// Whether it means something else than the input does.
    pub is_changed: bool,
}

pub fn heading(file: &str, index: usize) -> String {
    format!("{}{STRONG}{}{STRONG:#}\n", if index == 0 { "" } else { "\n" }, one_line(file))
}

pub fn result(report: &Report, view: &dyn View) -> String {
    let subject = view.subject(report).map(|subject| pad(&one_line(&subject), SUBJECT_WIDTH));
    if report.verdict == Verdict::Error && subject.is_none() && !report.diagnostics.is_empty() {
        // The diagnostics say all there is.
        return String::new();
    }
    let colour = style::of_status(report.status);
    let mut text = format!("{colour}{}{colour:#} ", pad(&name_of(&report.verdict), VERDICT_WIDTH));
    if let Some(subject) = subject {
        text += &format!("{NAME}{subject}{NAME:#} ");
    }
    text += &format!("{} {DIM}({}){DIM:#}\n", one_line(&report.message), milliseconds(report.ms));
    let notes = report.notes.iter().map(|note| format!("{DIM}note:{DIM:#} {}", one_line(note)));
    for line in notes.chain(view.details(report)) {
        text += &format!("  {line}\n");
    }
    text
}

/// What the transcript keeps of a report, if there is one.
pub fn record(report: &Report, view: &dyn View) -> Option<Record> {
    transcript::is_kept().then(|| Record {
        file: report.file.clone(),
        subject: view.subject(report),
        kind: view.kind(report).unwrap_or_else(|| name_of(&report.verdict)),
        status: report.status,
        ms: report.ms,
        message: report.message.clone(),
        place: view.place(report),
        diagnostics: report.diagnostics.clone(),
        warnings: report.warnings.clone(),
        text: anstream::adapter::strip_str(&result(report, view)).to_string(),
    })
}
