//! What a front end lends to a verb: files, a clock, threads, and somewhere to send reports.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use smallscope_core::{Budget, Stop, Workers};
use web_time::Instant;

use crate::{File, Limits, Report, ReportOf, Status, Verdict};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// The front end's [`Files`](smallscope_core::Files).
pub type Imports<'a> = &'a (dyn Fn(&str) -> Option<Result<String, String>> + Sync);

/// The part of a [`Runner`] that is the same for all verbs.
pub struct Context<'a> {
    /// Never empty. The first is the one to work on.
    pub files: &'a [File],
    pub limits: &'a Limits,
    pub workers: &'a dyn Workers,
    /// Asked for a file that the job does not carry.
    pub imports: Imports<'a>,
    cancelled: Arc<AtomicBool>,
    started: Instant,
    last_progress: Mutex<Instant>,
}

/// Measures wall time.
#[derive(Clone, Copy)]
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn ms(self) -> f64 {
        (self.seconds() * 1e6).round() / 1e3
    }

    pub fn seconds(self) -> f64 {
        self.0.elapsed().as_secs_f64()
    }
}

impl<'a> Context<'a> {
    pub fn new(
        files: &'a [File],
        limits: &'a Limits,
        imports: Imports<'a>,
        workers: &'a dyn Workers,
        cancelled: Arc<AtomicBool>,
    ) -> Self {
        debug_assert!(!files.is_empty());
        let started = Instant::now();
        Self { files, limits, workers, imports, cancelled, started, last_progress: Mutex::new(started) }
    }

    /// The file to work on.
    pub fn file(&self) -> &'a File {
        &self.files[0]
    }

    /// The time since the job began.
    pub fn ms(&self) -> f64 {
        Stopwatch(self.started).ms()
    }

    /// The budget of one result, whose time starts now.
    pub fn budget(&self) -> Budget {
        let timeout = self.limits.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let start = Instant::now();
        let cancelled = Arc::clone(&self.cancelled);
        Budget::new((self.limits.memory_mb as usize).saturating_mul(1 << 20), move || {
            if cancelled.load(Ordering::Relaxed) {
                return Some(Stop::Cancelled);
            }
            timeout.is_some_and(|timeout| start.elapsed() >= timeout).then_some(Stop::Timeout)
        })
    }

    /// A file of the job's own, or else of the front end's.
    pub fn read(&self, path: &str) -> Option<Result<String, String>> {
        match self.files.iter().find(|file| file.name == path) {
            Some(file) => Some(Ok(file.text.clone())),
            None => (self.imports)(path),
        }
    }

    /// The report of a search that was cut short. `unfinished` says how far it got.
    pub fn stopped<D: Default>(&self, file: &str, stop: Stop, unfinished: &str) -> Report<D> {
        let Limits { timeout, memory_mb } = self.limits;
        let (verdict, cause) = match stop {
            Stop::Timeout => (Verdict::Timeout, format!("Timed out after {} s", timeout.unwrap_or_default())),
            Stop::Cancelled => (Verdict::Cancelled, "Stopped".to_owned()),
            Stop::Memory => (Verdict::Unknown, format!("Too big for the memory budget of {memory_mb} MiB")),
        };
        Report::new(file, verdict, Status::Undecided, format!("{cause}: {unfinished}"))
    }

    fn is_progress_due(&self) -> bool {
        let Ok(mut last) = self.last_progress.try_lock() else { return false };
        let is_due = last.elapsed() >= PROGRESS_INTERVAL;
        if is_due {
            *last = Instant::now();
        }
        is_due
    }
}

/// A [`Context`], and where a verb's results `R` and its progress `P` go.
pub struct Runner<'a, R, P> {
    pub context: &'a Context<'a>,
    pub on_report: &'a (dyn Fn(ReportOf<R>) + Sync),
    pub on_progress: &'a (dyn Fn(P) + Sync),
}

impl<'a, R, P> Deref for Runner<'a, R, P> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        self.context
    }
}

impl<R: Send, P> Runner<'_, R, P> {
    /// Sends progress unless some was sent a moment ago.
    pub fn progress(&self, describe: impl FnOnce() -> P) {
        if self.is_progress_due() {
            (self.on_progress)(describe());
        }
    }

    /// Sends the job's only report.
    pub fn report(&self, report: ReportOf<R>) {
        (self.on_report)(Report { ms: self.ms(), ..report });
    }

    /// Computes reports in parallel, and sends each as soon as it and those before it are done.
    pub fn report_each(&self, count: usize, compute: impl Fn(usize) -> ReportOf<R> + Sync) {
        let queue = Mutex::new((0, BTreeMap::new()));
        let task = |index: usize| {
            let stopwatch = Stopwatch::start();
            let report = compute(index);
            let report = Report { ms: stopwatch.ms(), ..report };
            let (next, done) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            done.insert(index, report);
            while let Some(report) = done.remove(next) {
                (self.on_report)(report);
                *next += 1;
            }
        };
        if count == 1 { task(0) } else { self.workers.run(count, &task) }
    }
}
