//! Turns `threads` jobs into calls of the engine, and its answers into reports.

mod cache;
mod repair;
mod verify;

use serde::{Deserialize, Serialize};
use smallscope_core::{Diagnostic, Stop};
use smallscope_threads::{Program, Semantics, Undecided, folder_of};

use super::{ThreadsDetails, ThreadsOutline, ThreadsTask};
use crate::runner::{Runner, locate};
use crate::{Details, File, Report, Status, Verdict};

/// A report before it is tied to a file, so that it can be cached.
#[derive(Clone, Serialize, Deserialize)]
struct Answer {
    conclusion: Conclusion,
    message: String,
    notes: Vec<String>,
    details: ThreadsDetails,
    /// Whether under other limits the search might have got further.
    #[serde(skip)]
    was_stopped: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Conclusion {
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

pub(crate) fn run(task: &ThreadsTask, file: &File, runner: &Runner<'_>) {
    let program = &load(task, file, runner);
    if let Some(other) = left_out(program, &runner.job.files).filter(|_| *task != ThreadsTask::Outline) {
        let cause = format!("`{}` is a second C file, and a program is one C file with its headers", other.name);
        let mut diagnostics = Report::unreadable(&other.name, &cause).diagnostics;
        diagnostics[0].help = Some(format!("`#include` it in `{}`, or move it to a document of its own", file.name));
        return runner.report(Report::error(&file.name, diagnostics));
    }
    let answer = cache::through(task, program, runner, || match task {
        ThreadsTask::Outline => outline(program),
        ThreadsTask::Verify(options) => verify::run(program, options, runner),
        ThreadsTask::Repair(options) => repair::run(program, options, runner),
    });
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
    runner.report(Report { notes, details: Details::Threads(details), ..report });
}

fn load(task: &ThreadsTask, file: &File, runner: &Runner<'_>) -> Program {
    let mut folders = match task {
        ThreadsTask::Outline => Vec::new(),
        ThreadsTask::Verify(options) => options.include.clone(),
        ThreadsTask::Repair(options) => options.include.clone(),
    };
    // The files that a job carries are there to be found, as the tabs of a document are.
    for folder in runner.job.files[1..].iter().map(|carried| folder_of(&carried.name)) {
        folders.extend((!folders.iter().any(|known| known == folder)).then(|| folder.to_owned()));
    }
    Program::load(&file.name, &file.text, &folders, &|path| runner.read(path))
}

/// A C file of the job that is no part of the program. A verdict without it would be about some other program.
fn left_out<'j>(program: &Program, files: &'j [File]) -> Option<&'j File> {
    let is_read = |file: &File| program.sources().iter().any(|source| source.text == file.text);
    files.iter().find(|file| file.name.to_lowercase().ends_with(".c") && !file.text.trim().is_empty() && !is_read(file))
}

fn outline(program: &Program) -> Result<Answer, Diagnostic> {
    let outline = smallscope_threads::outline(program)?;
    let details =
        ThreadsDetails::Outline(ThreadsOutline { uses_pthreads: outline.uses_pthreads, threads: outline.threads });
    Ok(Answer {
        conclusion: Conclusion::Ok,
        message: "No errors.".to_owned(),
        notes: Vec::new(),
        details,
        was_stopped: false,
    })
}

fn semantics(fine: Option<bool>, stuck: Option<bool>) -> Semantics {
    let mut semantics = Semantics::default();
    (semantics.fine, semantics.stuck) = (fine, stuck);
    semantics
}

/// The conclusion, the message and the notes. `unfinished` says how far a stopped search got.
fn undecided(cause: &Undecided, unfinished: String) -> (Conclusion, String, Vec<String>) {
    match cause {
        Undecided::Stopped(stop, remark) => {
            (Conclusion::Stopped(*stop), unfinished, remark.iter().map(|remark| format!("{remark}.")).collect())
        }
        Undecided::Incomplete(reason) => (Conclusion::Unknown, format!("No verdict: {reason}."), Vec::new()),
    }
}

/// As in `1 move` and `12,000 states`.
fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}
