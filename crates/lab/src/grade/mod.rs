//! `smallscope grade`: judges a class's answers to one exercise, and prints a table.

mod disk;
mod mistakes;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use clap::Args;
use mistakes::{Explanation, Glance};
use smallscope_class::{Collector, Row, Submission};
use smallscope_core::in_parallel;
use smallscope_exercise::marking::{Answer, Scheme};
use smallscope_jobs::{Host, OneWorker, Report, Status, Verdict, Warning, Workers};
use smallscope_native::args::Common;
use smallscope_native::save;
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::diagnostic;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::{counted, one_line};
use smallscope_native::work::run_job;
use smallscope_native::workers::run_lanes;

/// One answer that never ends must not hold up the class.
const SECONDS_PER_GOAL: f64 = 60.0;

const EXAMPLES: &str = "\
Each search has 60 seconds unless --timeout says otherwise.

Examples:
  smallscope grade week1.als handed-in/ --out week1.csv    A file, case file or folder per student
  smallscope grade week1.smallscope links.csv              A name and a link in each row
  smallscope grade week1.als class.zip --mistakes          The commonest wrong answers to each goal";

const PARTIAL: &str =
    "This is the students' copy, which lacks the goals for marking only. Give the teacher's to count those.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args = Common::hide_exports)]
pub struct Grade {
    /// The exercise: its link, its case file, or the teacher's source file or folder
    exercise: PathBuf,

    /// Folders or a zip with one entry per student, lists of links, case files, source files or links
    #[arg(required = true)]
    submissions: Vec<PathBuf>,

    /// Write the table to this file, not to standard output
    #[arg(long, short, value_name = "FILE", conflicts_with = "json")]
    out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    force: bool,

    /// In place of the table, print each goal's wrong answers in groups, and explain the N largest [default: 5]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "5")]
    mistakes: Option<usize>,

    #[command(flatten)]
    common: Common,
}

/// Lends a job the flag that cancels it, and keeps its only report.
struct Desk<'w> {
    cancel: Arc<AtomicBool>,
    workers: &'w dyn Workers,
    report: Mutex<Option<Report>>,
}

impl<'w> Desk<'w> {
    fn new(cancel: &Arc<AtomicBool>, workers: &'w dyn Workers) -> Self {
        Self { cancel: Arc::clone(cancel), workers, report: Mutex::default() }
    }
}

impl Host for Desk<'_> {
    fn report(&self, report: Report) {
        *self.report.lock().unwrap() = Some(report);
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancel)
    }

    fn workers(&self) -> &dyn Workers {
        self.workers
    }
}

struct Marker<'a> {
    scheme: &'a Scheme,
    submissions: &'a [Submission],
    cancel: &'a Arc<AtomicBool>,
    workers: &'a dyn Workers,
}

impl Marker<'_> {
    /// Each item is worked on by one thread.
    fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T, Desk<'_>) -> R + Sync) -> Vec<R> {
        in_parallel(self.workers, items, |item| work(item, Desk::new(self.cancel, &OneWorker)))
    }

    fn mark(&self) -> (Vec<Row>, Vec<Report>) {
        let marked = self.each(self.submissions, |submission, desk| {
            match &submission.fault {
                Some(cause) => desk.report(Report::unreadable("", cause)),
                None => run_job(&self.scheme.judging(&submission.files), &desk),
            }
            let mut report = desk.report.into_inner().ok().flatten().expect("a job on an exercise ends with a report");
            let row = Row::new(&self.scheme.goals, submission, &report);
            report.file.clone_from(&submission.name);
            report.warnings.extend(submission.warnings.iter().cloned());
            (row, report)
        });
        marked.into_iter().unzip()
    }

    fn glance(&self, rows: &[Row], explained: usize, as_json: bool) -> String {
        let answer = |(submission, row): (&Submission, &Row)| Answer {
            files: submission.files.clone(),
            marks: row.marks.clone(),
        };
        let answers = Vec::from_iter(self.submissions.iter().zip(rows).map(answer));
        let all = self.scheme.mistakes(&answers, &Desk::new(self.cancel, self.workers));
        let glances = all.iter().map(|mistakes| {
            let largest = &mistakes.groups[..explained.min(mistakes.groups.len())];
            let explanations = self.each(largest, |group, desk| {
                let typical = &answers[group.typical as usize].files;
                let goal = self.scheme.explain(typical, &mistakes.goal, &desk).ok()?;
                Some(Explanation { goal, repair: self.scheme.repair(typical, &mistakes.goal, &desk) })
            });
            let glance = Glance { submissions: self.submissions, mistakes, explanations };
            if as_json { glance.json_line() } else { glance.text() }
        });
        Vec::from_iter(glances).join(if as_json { "" } else { "\n" })
    }
}

/// A standard error that cannot be written to is no reason to lose the marks.
fn tell(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

/// Each warning once.
fn announce<'w>(warnings: impl IntoIterator<Item = &'w Warning>) {
    let mut warnings = Vec::from_iter(warnings);
    warnings.dedup();
    warnings.into_iter().for_each(|warning| tell(&diagnostic::warning(warning)));
}

impl Grade {
    pub fn run(self) -> Result<Status, String> {
        self.common.refuse_exports()?;
        self.validate()?;
        let outcome = OnceLock::new();
        run_lanes(1, self.common.threads(), |workers| _ = outcome.set(self.grade(workers)));
        outcome.into_inner().expect("one lane runs")
    }

    fn grade(&self, workers: &dyn Workers) -> Result<Status, String> {
        let cancel = &cancel_on_interrupt();
        let scheme = match self.scheme(&Desk::new(cancel, &OneWorker)) {
            Ok(scheme) => scheme,
            Err(message) => {
                tell(&message);
                return Ok(Status::Invalid);
            }
        };
        let given = Vec::from_iter(self.submissions.iter().map(|path| disk::argument(path)));
        let submissions = Collector { scheme: &scheme }.collect(&given);
        if submissions.is_empty() {
            return Err("there is no submission to grade".to_owned());
        }
        announce(submissions.iter().flat_map(|submission| &submission.warnings));
        let marker = Marker { scheme: &scheme, submissions: &submissions, cancel, workers };
        let (rows, reports) = marker.mark();
        let table = smallscope_class::csv(&scheme.goals, &rows);
        let saved = self.out.as_ref().map_or(Ok(()), |path| save::write_out(path, &table, self.force));
        let printed = match self.mistakes {
            Some(explained) => marker.glance(&rows, explained, self.common.json),
            None if self.common.json => reports.iter().map(json_line).collect(),
            None if self.out.is_some() => String::new(),
            None => table,
        };
        if let Err(error) = saved.and_then(|()| std::io::stdout().write_all(printed.as_bytes())) {
            tell(&diagnostic::error(&format!("cannot write the table: {error}")));
            return Ok(Status::Invalid);
        }
        let solved = reports.iter().filter(|report| report.verdict == Verdict::Solved).count();
        let place = self.out.as_ref().map(|path| format!(" Wrote {}", one_line(&path.to_string_lossy())));
        tell(&format!(
            "Solved: {solved} of {}.{}\n",
            counted(reports.len() as f64, "submission"),
            place.unwrap_or_default()
        ));
        Ok(reports.iter().map(|report| report.status).max().unwrap_or(Status::Success))
    }

    /// Also says what the teacher should know of the exercise. The error is a message.
    fn scheme(&self, desk: &Desk<'_>) -> Result<Scheme, String> {
        let files = disk::exercise(&self.exercise);
        let files = files.map_err(|cause| diagnostic::error(&format!("cannot read the exercise: {cause}")))?;
        let mut limits = self.common.limits();
        limits.timeout.get_or_insert(SECONDS_PER_GOAL);
        let scheme = Scheme::new(files, limits, desk).map_err(|report| {
            String::from_iter(report.diagnostics.iter().map(|fault| diagnostic::render(fault, None)))
        })?;
        for warning in scheme.is_partial.then(|| PARTIAL.to_owned()).into_iter().chain(scheme.shortcuts(desk)) {
            tell(&format!("warning: {}\n", one_line(&warning)));
        }
        Ok(scheme)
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
}
