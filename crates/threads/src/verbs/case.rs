//! A job's program, and how an answer about it becomes a report.

use serde::{Deserialize, Serialize};
use smallscope_core::{Diagnostic, Stop};
use smallscope_verb::{File, Options, Status, Verdict, locate};

use super::{Report, Runner, ThreadsDetails, cache};
use crate::{Program, Semantics, Undecided, folder_of};

/// A report before it is tied to a file, so that it can be cached.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answer {
    pub conclusion: Conclusion,
    pub message: String,
    pub notes: Vec<String>,
    pub details: ThreadsDetails,
    /// Whether under other limits the search might have got further.
    #[serde(skip)]
    pub was_stopped: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Conclusion {
    Ok,
    Safe,
    Assertion,
    Deadlock,
    Race,
    Correct,
    Repaired,
    Unrepairable,
    Unknown,
    /// The message says only how far the search got.
    #[serde(skip)]
    Stopped(Stop),
}

/// How to read a program, for verifying and for repairing alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ThreadsProgramOptions {
    /// Make each access to shared memory a step [default for pthreads].
    #[option(opposite = ("no-fine", "Make each statement a step [default otherwise]"))]
    pub fine: Option<bool>,
    /// Count any thread that can be left waiting as a deadlock [default for pthreads].
    #[option(opposite = ("no-stuck", "Only warn of those, as long as some run finishes [default otherwise]"))]
    pub stuck: Option<bool>,
    /// Look for headers in this folder too.
    #[option(short = 'I', value = "DIR", repeated, folder)]
    pub include: Vec<String>,
    /// Keep results in a folder, and reuse them for the same text and options.
    #[option(value = "DIR", bare = ".smallscope-cache")]
    pub cache: Option<String>,
}

impl ThreadsProgramOptions {
    pub(super) fn semantics(&self) -> Semantics {
        Semantics { fine: self.fine, stuck: self.stuck }
    }
}

/// Reports what `search` says of the job's program, or what the cache says that it said. `question` tells searches apart.
pub(super) fn run(
    options: &ThreadsProgramOptions,
    question: String,
    runner: &Runner<'_>,
    search: impl FnOnce(&Program) -> Result<Answer, Diagnostic>,
) {
    let file = runner.file();
    let program = &load(&options.include, runner);
    if let Some(other) = left_out(program, runner.files) {
        let cause = format!("`{}` is a second C file, and a program is one C file with its headers", other.name);
        let mut diagnostics = Report::unreadable(&other.name, &cause).diagnostics;
        diagnostics[0].help = Some(format!("`#include` it in `{}`, or move it to a document of its own", file.name));
        return runner.report(Report::error(&file.name, diagnostics));
    }
    let answer = match &options.cache {
        Some(folder) => {
            cache::through(folder, format!("{question} {:?}", options.semantics()), program, runner, search)
        }
        None => search(program),
    };
    report(answer, program, runner);
}

pub(super) fn report(answer: Result<Answer, Diagnostic>, program: &Program, runner: &Runner<'_>) {
    let file = runner.file();
    let Answer { conclusion, message, notes, details, .. } = match answer {
        Ok(answer) => answer,
        Err(diagnostic) => return runner.report(Report::error(&file.name, locate(program.sources(), &[diagnostic]))),
    };
    let report = |verdict, status| Report::new(&file.name, verdict, status, message.clone());
    let report = match conclusion {
        Conclusion::Ok => report(Verdict::Ok, Status::Success),
        Conclusion::Safe => report(Verdict::Safe, Status::Success),
        Conclusion::Assertion => report(Verdict::Assertion, Status::Finding),
        Conclusion::Deadlock => report(Verdict::Deadlock, Status::Finding),
        Conclusion::Race => report(Verdict::Race, Status::Finding),
        Conclusion::Correct => report(Verdict::Correct, Status::Success),
        Conclusion::Repaired => report(Verdict::Repaired, Status::Success),
        Conclusion::Unrepairable => report(Verdict::Unrepairable, Status::Finding),
        Conclusion::Unknown => report(Verdict::Unknown, Status::Undecided),
        Conclusion::Stopped(stop) => runner.stopped(&file.name, stop, &message),
    };
    runner.report(Report { notes, details: Some(details), ..report });
}

pub(super) fn load(include: &[String], runner: &Runner<'_>) -> Program {
    let file = runner.file();
    let mut folders = include.to_vec();
    // The files that a job carries are there to be found, as the tabs of a document are.
    for folder in runner.files[1..].iter().map(|carried| folder_of(&carried.name)) {
        folders.extend((!folders.iter().any(|known| known == folder)).then(|| folder.to_owned()));
    }
    Program::load(&file.name, &file.text, &folders, &|path| runner.read(path))
}

/// A C file of the job that is no part of the program. A verdict without it would be about some other program.
fn left_out<'j>(program: &Program, files: &'j [File]) -> Option<&'j File> {
    let is_read = |file: &File| program.sources().iter().any(|source| source.text == file.text);
    files.iter().find(|file| file.name.to_lowercase().ends_with(".c") && !file.text.trim().is_empty() && !is_read(file))
}

/// The conclusion, the message and the notes. `unfinished` says how far a stopped search got.
pub(super) fn undecided(cause: &Undecided, unfinished: String) -> (Conclusion, String, Vec<String>) {
    match cause {
        Undecided::Stopped(stop, remark) => {
            (Conclusion::Stopped(*stop), unfinished, remark.iter().map(|remark| format!("{remark}.")).collect())
        }
        Undecided::Incomplete(reason) => (Conclusion::Unknown, format!("No verdict: {reason}."), Vec::new()),
    }
}
