//! `smallscope grade`: judges a class's answers to one exercise, and prints a table.

mod links;
mod list;
mod submissions;
mod table;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use clap::Args;
use smallscope_jobs::exercise::{ExerciseDetails, ExerciseHandout, ExerciseTask, SEALED_FILE};
use smallscope_jobs::{Details, File, Host, Job, Limits, Report, Status, Task, Verdict};
use smallscope_native::args::Common;
use smallscope_native::save;
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::diagnostic;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::{counted, one_line};
use smallscope_native::work::run_job;
use smallscope_native::workers::run_lanes;
use submissions::{Collector, Submission};

/// One answer that never ends must not hold up the class.
const SECONDS_PER_GOAL: f64 = 60.0;

const EXAMPLES: &str = "\
Each search has 60 seconds unless --timeout says otherwise.

Examples:
  smallscope grade week1.als handed-in/ --out week1.csv    A file, case file or folder per student
  smallscope grade week1.smallscope links.csv              A name and a link in each row";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = Common::hide_exports)]
pub struct Grade {
    /// The exercise: its link, its case file, or the teacher's source file or folder
    exercise: PathBuf,

    /// Folders with one entry per student, lists of links, case files, source files or links
    #[arg(required = true)]
    submissions: Vec<PathBuf>,

    /// Write the table to this file, not to standard output
    #[arg(long, short, value_name = "FILE", conflicts_with = "json")]
    out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    force: bool,

    #[command(flatten)]
    common: Common,
}

/// Keeps a job's only report.
struct Desk {
    cancel: Arc<AtomicBool>,
    report: Mutex<Option<Report>>,
}

impl Host for Desk {
    fn report(&self, report: Report) {
        *self.report.lock().unwrap() = Some(report);
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancel)
    }
}

struct Marker {
    limits: Limits,
    cancel: Arc<AtomicBool>,
}

impl Marker {
    fn ask(&self, task: ExerciseTask, files: Vec<File>) -> Report {
        let mut job = Job::new(Task::Exercise(task), files);
        job.limits = self.limits.clone();
        let desk = Desk { cancel: Arc::clone(&self.cancel), report: Mutex::default() };
        run_job(&job, &desk);
        desk.report.into_inner().ok().flatten().expect("a job on an exercise ends with a report")
    }

    /// The error is a message.
    fn hand_out(&self, exercise: &Path) -> Result<ExerciseHandout, String> {
        let unreadable = |cause: String| diagnostic::error(&format!("cannot read the exercise: {cause}"));
        let files = submissions::exercise(exercise).map_err(unreadable)?;
        let report = stacker::grow(smallscope_jobs::STACK_BYTES, || self.ask(ExerciseTask::Seal, files));
        match report.details {
            Details::Exercise(details) => match *details {
                ExerciseDetails::Handout(handout) => Ok(*handout),
                _ => Err(unreadable(report.message)),
            },
            _ => Err(report.diagnostics.iter().map(|fault| diagnostic::render(fault, None)).collect()),
        }
    }

    /// Against the teacher's exercise, whatever a submission says that the exercise is.
    fn mark(&self, submission: &Submission, handout: &ExerciseHandout) -> Report {
        let sealed = handout.job.files.iter().filter(|file| file.name == SEALED_FILE);
        let mut report = match &submission.files {
            Ok(files) => self.ask(ExerciseTask::Judge, sealed.chain(files).cloned().collect()),
            Err(cause) => Report::unreadable("", cause),
        };
        report.file.clone_from(&submission.name);
        report.warnings.extend(submission.warnings.iter().cloned());
        report
    }
}

impl Grade {
    pub fn run(self) -> Result<Status, String> {
        self.common.refuse_exports()?;
        self.validate()?;
        let mut marker = Marker { limits: self.common.limits(), cancel: cancel_on_interrupt() };
        marker.limits.timeout.get_or_insert(SECONDS_PER_GOAL);
        let handout = match marker.hand_out(&self.exercise) {
            Ok(handout) => handout,
            Err(message) => {
                anstream::eprint!("{message}");
                return Ok(Status::Invalid);
            }
        };
        let found = self.submissions.iter().flat_map(|path| Collector { handout: &handout }.at(path));
        let rows: Vec<(Submission, OnceLock<Report>)> = found.map(|found| (found, OnceLock::new())).collect();
        if rows.is_empty() {
            return Err("there is no submission to grade".to_owned());
        }
        let next = AtomicUsize::new(0);
        run_lanes(rows.len(), self.common.threads(), |_| {
            while let Some((submission, report)) = rows.get(next.fetch_add(1, Ordering::Relaxed)) {
                report.get_or_init(|| marker.mark(submission, &handout));
            }
        });
        let reports: Vec<Report> = rows.into_iter().filter_map(|(_, report)| report.into_inner()).collect();
        Ok(self.print(&handout.goals, &reports))
    }

    fn validate(&self) -> Result<(), String> {
        let Some(out) = &self.out else { return Ok(()) };
        let inputs: Vec<PathBuf> = self.submissions.iter().chain([&self.exercise]).cloned().collect();
        let is_among =
            |out: PathBuf| inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|at| out.starts_with(at)));
        if fs::canonicalize(out).is_ok_and(is_among) {
            return Err("--out would replace one of the inputs; choose a file outside them".to_owned());
        }
        save::Destination::File { path: out.clone(), force: self.force }.validate(&[])
    }

    fn print(&self, goals: &[String], reports: &[Report]) -> Status {
        let text = if self.common.json { reports.iter().map(json_line).collect() } else { table::csv(goals, reports) };
        let written = match &self.out {
            Some(path) => save::write_out(path, &text, self.force),
            None => std::io::stdout().write_all(text.as_bytes()),
        };
        if let Err(error) = written {
            anstream::eprint!("{}", diagnostic::error(&format!("cannot write the table: {error}")));
            return Status::Invalid;
        }
        let solved = reports.iter().filter(|report| report.verdict == Verdict::Solved).count();
        let place = self.out.as_ref().map(|path| format!(" Wrote {}", one_line(&path.to_string_lossy())));
        eprintln!("Solved: {solved} of {}.{}", counted(reports.len() as f64, "submission"), place.unwrap_or_default());
        reports.iter().map(|report| report.status).max().unwrap_or(Status::Success)
    }
}
