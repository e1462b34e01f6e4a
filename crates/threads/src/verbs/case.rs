//! A job's program, and how an answer about it becomes a report.

use serde::{Deserialize, Serialize};
use smallscope_core::{Diagnostic, Stop};
use smallscope_verb::{Options, Status, Verdict, locate};

use super::{Report, Runner, ThreadsDetails, cache};
use crate::{Build, Program, Semantics, Undecided, folder_of};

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
    Undefined,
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
    /// Define a macro, as 1 if it has no text.
    #[option(short = 'D', value = "NAME[=TEXT]", repeated)]
    pub define: Vec<String>,
    /// Make another C file part of the program.
    #[option(value = "FILE", repeated, file)]
    pub with: Vec<String>,
    /// Give `main` these arguments, split as a shell would [default: any number, unknown].
    #[option(value = "TEXT")]
    pub args: Option<String>,
    /// Keep results in a folder, and reuse them for the same text and options.
    #[option(value = "DIR", bare = ".smallscope-cache")]
    pub cache: Option<String>,
}

impl ThreadsProgramOptions {
    pub(super) fn semantics(&self) -> Semantics {
        Semantics { fine: self.fine, stuck: self.stuck, arguments: self.args.as_deref().and_then(shlex::split) }
    }
}

/// Reports what `search` says of the job's program, or what the cache says that it said. `question` tells searches apart.
pub(super) fn run(
    options: &ThreadsProgramOptions,
    question: String,
    runner: &Runner<'_>,
    search: impl FnOnce(&Program) -> Result<Answer, Diagnostic>,
) {
    if options.args.is_some() && options.semantics().arguments.is_none() {
        return runner
            .report(Report::unreadable(&runner.file().name, "a quote in the program's arguments is never closed"));
    }
    let program = &load(options, runner);
    let answer = match &options.cache {
        Some(folder) => cache::through(
            folder,
            format!("{question} {:?} {:?} {:?}", options.semantics(), options.define, options.with),
            program,
            runner,
            search,
        ),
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
        Conclusion::Undefined => report(Verdict::Undefined, Status::Finding),
        Conclusion::Correct => report(Verdict::Correct, Status::Success),
        Conclusion::Repaired => report(Verdict::Repaired, Status::Success),
        Conclusion::Unrepairable => report(Verdict::Unrepairable, Status::Finding),
        Conclusion::Unknown => report(Verdict::Unknown, Status::Undecided),
        Conclusion::Stopped(stop) => runner.stopped(&file.name, stop, &message),
    };
    runner.report(Report { notes, details: Some(details), ..report });
}

pub(super) fn load(options: &ThreadsProgramOptions, runner: &Runner<'_>) -> Program {
    let mut build =
        Build { folders: options.include.clone(), macros: options.define.clone(), others: options.with.clone() };
    // The files that a job carries are there to be found or linked, as the tabs of a document are.
    for carried in &runner.files[1..] {
        let folder = folder_of(&carried.name);
        build.folders.extend((!build.folders.iter().any(|known| known == folder)).then(|| folder.to_owned()));
        build.others.extend(carried.name.to_lowercase().ends_with(".c").then(|| carried.name.clone()));
    }
    Program::load(&runner.file().name, &runner.file().text, &build, &|path| runner.read(path))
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
