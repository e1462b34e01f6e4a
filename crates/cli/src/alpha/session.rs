//! Runs jobs one after another, as the prompt needs to.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use smallscope_jobs::alpha::{AlphaChange, AlphaDetails, AlphaProgramOptions, AlphaTask, GOAL_FILE};
use smallscope_jobs::{Details, File, Host, Job, MAX_SOURCE_BYTES, Progress, Report, Status, Task, Verdict, Workers};
use smallscope_native::args::Common;
use smallscope_native::input::{Decoded, is_standard_stream};
use smallscope_native::save::{self, Destination};
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::Console;
use smallscope_native::work::run_job;
use smallscope_native::workers::run_lanes;

use super::view::AlphaView;
use crate::each_file::EachFile;
use crate::host::FileHost;

pub struct Session {
    /// Says how reports are shown. It is never run.
    verb: EachFile,
    /// Made for the first job, so that Ctrl-C still ends a wait for standard input before it.
    cancel: OnceLock<Arc<AtomicBool>>,
    /// The program's file, unless it is typed at the prompt.
    input: OnceLock<Decoded>,
    /// Whether to keep quiet about a job that had nothing to do.
    pub is_terse: bool,
}

/// What a job came to.
pub struct Ending {
    pub status: Status,
    /// How many answers or counterexamples its last report has, if there may be more.
    pub answers: Option<u32>,
}

impl Session {
    pub fn new(view: AlphaView, common: Common) -> Self {
        let task = Task::Alpha(AlphaTask::Outline(AlphaProgramOptions::default()));
        // However many files a program has, its reports are shown as those of one.
        let paths = vec![PathBuf::new()];
        let view = Box::leak(Box::new(view));
        Self {
            verb: EachFile { task, paths, common, destination: None, view },
            cancel: OnceLock::new(),
            input: OnceLock::new(),
            is_terse: false,
        }
    }

    /// Makes it save a repaired text. `path` is that of the program's last file.
    pub fn saving(self, destination: Option<Destination>, path: PathBuf) -> Self {
        Self { verb: EachFile { destination, paths: vec![path], ..self.verb }, ..self }
    }

    /// Saves the repair of a file other than the program's last, if that is asked for. Returns what to say of it.
    fn save_other(&self, change: &AlphaChange, source: &str) -> Option<Result<String, String>> {
        let file = &change.clause.file;
        Some(match self.verb.destination.as_ref()? {
            Destination::InPlace => match save::replace(Path::new(file), &change.given, source) {
                Ok(()) => Ok(format!("Wrote {file}.")),
                Err(error) => Err(format!("Cannot write {file}: {error}.")),
            },
            _ => Err(format!(
                "Nothing was saved: the repair changes {file}, and --out is for the last file. Use --write."
            )),
        })
    }

    fn cancel(&self) -> &Arc<AtomicBool> {
        self.cancel.get_or_init(cancel_on_interrupt)
    }

    pub fn was_interrupted(&self) -> bool {
        self.cancel().load(Ordering::Relaxed)
    }

    pub fn run_file(&self, task: AlphaTask, path: &Path) -> Status {
        let name = path.to_string_lossy().into_owned();
        let input = match is_standard_stream(path) {
            true => Decoded::from_standard_input(MAX_SOURCE_BYTES),
            false => Decoded::from_file(path, MAX_SOURCE_BYTES),
        };
        match input {
            Ok(input) => self.run(task, &File { name, text: self.input.get_or_init(|| input).text.clone() }, 0).status,
            Err(error) => self.with_host(None, "", 0, &|host| host.report(error.to_report(&name))).status,
        }
    }

    /// Leaves out the first `shown` answers of each report.
    pub fn run(&self, task: AlphaTask, file: &File, shown: usize) -> Ending {
        let goal = match &task {
            AlphaTask::Query(options) => options.goal.clone(),
            AlphaTask::Graph(options) => options.goal(),
            _ => String::new(),
        };
        let mut job = Job::new(Task::Alpha(task), vec![file.clone()]);
        job.limits = self.verb.common.limits();
        self.cancel().store(false, Ordering::Relaxed);
        self.with_host(Some(file), &goal, shown, &|host| run_job(&job, host))
    }

    fn with_host(&self, file: Option<&File>, goal: &str, shown: usize, work: &(dyn Fn(&dyn Host) + Sync)) -> Ending {
        let goal = File { name: GOAL_FILE.to_owned(), text: goal.to_owned() };
        let console = Console::new(1, Arc::clone(self.cancel()));
        let answers = Mutex::new(None);
        run_lanes(1, self.verb.common.threads(), |workers| {
            let [of_file, of_goal] =
                [file, Some(&goal)].map(|file| FileHost::new(&self.verb, 0, file, &console, workers));
            let of_file = self.input.get().into_iter().fold(of_file, FileHost::with_input);
            work(&SessionHost { session: self, of_file, of_goal, shown, answers: &answers });
        });
        console.end_file(0);
        Ending { status: console.close(), answers: answers.into_inner().unwrap_or_default() }
    }
}

struct SessionHost<'a> {
    session: &'a Session,
    /// Each can quote its own text in a diagnostic.
    of_file: FileHost<'a>,
    of_goal: FileHost<'a>,
    shown: usize,
    answers: &'a Mutex<Option<u32>>,
}

/// Returns how many there were.
fn drop_first<T>(items: &mut Vec<T>, count: usize) -> usize {
    let total = items.len();
    items.drain(..count.min(total));
    total
}

impl Host for SessionHost<'_> {
    fn report(&self, mut report: Report) {
        let (total, more) = match &mut report.details {
            Details::Alpha(AlphaDetails::Query(query)) => (drop_first(&mut query.answers, self.shown), query.more),
            Details::Alpha(AlphaDetails::Check(check)) => {
                (drop_first(&mut check.counterexamples, self.shown), check.more)
            }
            Details::Alpha(AlphaDetails::Text { .. }) => (0, false),
            Details::Alpha(AlphaDetails::Outline { .. }) if self.session.is_terse => return,
            _ if report.verdict == Verdict::Ok && self.session.is_terse => return,
            _ => (0, false),
        };
        *self.answers.lock().unwrap() = more.then_some(total as u32);
        if self.shown > 0 && matches!(report.verdict, Verdict::Yes | Verdict::Counterexample) {
            report.message = if total > self.shown { format!("Found number {total}.") } else { "No more.".to_owned() };
            if total <= self.shown && report.verdict == Verdict::Yes {
                report.verdict = Verdict::No;
                report.status = Status::Finding;
            }
        }
        if let Details::Alpha(AlphaDetails::Repair(repair)) = &report.details
            && let (Some(change), Some(source)) = (&repair.change, &repair.source)
            && change.clause.file != report.file
            && let Some(outcome) = self.session.save_other(change, source)
        {
            report.status = if outcome.is_ok() { report.status } else { Status::Invalid };
            report.notes.push(outcome.unwrap_or_else(|failure| failure));
        }
        let is_about_goal = report.diagnostics.iter().any(|fault| fault.file == GOAL_FILE);
        if is_about_goal { &self.of_goal } else { &self.of_file }.report(report);
    }

    fn progress(&self, progress: Progress) {
        self.of_file.progress(progress);
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        self.of_file.read(path)
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.of_file.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.of_file.workers()
    }
}
