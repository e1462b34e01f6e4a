//! What running any engine takes: the clock, budgets, imports, ordered reports, and places as lines and columns.

#![cfg_attr(not(feature = "default"), allow(dead_code, reason = "no one engine uses it all"))]

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use smallscope_core::{Budget, Edit, Sources, Span, Stop, order_by};
use web_time::Instant;

use crate::{Diagnostic, Host, Job, Progress, Range, Report, Status, TextEdit, Verdict};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// Each needs a pass over its file to be located, and nobody reads more.
const MOST_DIAGNOSTICS: usize = 50;

pub(crate) struct Runner<'a> {
    pub job: &'a Job,
    pub host: &'a dyn Host,
    pub started: Instant,
    last_progress: Mutex<Instant>,
}

pub(crate) fn milliseconds_since(start: Instant) -> f64 {
    (start.elapsed().as_secs_f64() * 1e6).round() / 1e3
}

impl<'a> Runner<'a> {
    pub fn new(job: &'a Job, host: &'a dyn Host) -> Self {
        let started = Instant::now();
        Self { job, host, started, last_progress: Mutex::new(started) }
    }

    /// The budget of one result, whose time starts now.
    pub fn budget(&self) -> Budget {
        let timeout = self.job.limits.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let (start, cancelled) = (Instant::now(), self.host.cancel_flag());
        Budget::new((self.job.limits.memory_mb as usize).saturating_mul(1 << 20), move || {
            if cancelled.load(Ordering::Relaxed) {
                return Some(Stop::Cancelled);
            }
            timeout.is_some_and(|timeout| start.elapsed() >= timeout).then_some(Stop::Timeout)
        })
    }

    pub fn read(&self, path: &str) -> Option<Result<String, String>> {
        let carried = self.job.files.iter().find(|file| file.name == path);
        carried.map(|file| Ok(file.text.clone())).or_else(|| self.host.read(path))
    }

    /// Sends progress unless some was sent a moment ago.
    pub fn progress(&self, describe: impl FnOnce() -> Progress) {
        if let Ok(mut last) = self.last_progress.try_lock()
            && last.elapsed() >= PROGRESS_INTERVAL
        {
            *last = Instant::now();
            self.host.progress(describe());
        }
    }

    /// Sends the job's only report.
    pub fn report(&self, report: Report) {
        self.host.report(Report { ms: milliseconds_since(self.started), ..report });
    }

    /// Computes reports in parallel, and sends each as soon as it and those before it are done.
    pub fn report_each(&self, count: usize, compute: impl Fn(usize) -> Report + Sync) {
        let queue = Mutex::new((0, BTreeMap::new()));
        let task = |index: usize| {
            let start = Instant::now();
            let report = compute(index);
            let report = Report { ms: milliseconds_since(start), ..report };
            let (next, done) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            done.insert(index, report);
            while let Some(report) = done.remove(next) {
                self.host.report(report);
                *next += 1;
            }
        };
        if count == 1 { task(0) } else { self.host.workers().run(count, &task) }
    }

    /// The report of a search that was cut short. `unfinished` says how far it got.
    pub fn stopped(&self, file: &str, stop: Stop, unfinished: &str) -> Report {
        let limits = &self.job.limits;
        let (verdict, cause) = match stop {
            Stop::Timeout => (Verdict::Timeout, format!("Timed out after {} s", limits.timeout.unwrap_or_default())),
            Stop::Cancelled => (Verdict::Cancelled, "Stopped".to_owned()),
            Stop::Memory => (Verdict::Unknown, format!("Too big for the memory budget of {} MiB", limits.memory_mb)),
        };
        Report::new(file, verdict, Status::Undecided, format!("{cause}: {unfinished}"))
    }
}

/// The ranges of spans that are all in one file.
pub(crate) fn ranges(sources: &Sources, spans: &[Span]) -> Vec<Range> {
    let offsets: Vec<u32> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
    let positions = spans.first().map(|span| sources[span.file].locate(&offsets)).unwrap_or_default();
    let ends = positions.chunks_exact(2).map(|pair| (pair[0], pair[1]));
    ends.map(|(start, end)| Range {
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    })
    .collect()
}

pub(crate) fn locate(sources: &Sources, diagnostics: &[smallscope_core::Diagnostic]) -> Vec<Diagnostic> {
    let located = diagnostics.iter().take(MOST_DIAGNOSTICS).map(|diagnostic| Diagnostic {
        file: sources[diagnostic.span.file].name.clone(),
        range: ranges(sources, &[diagnostic.span])[0],
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
    });
    located.collect()
}

pub(crate) fn text_edits(sources: &Sources, mut edits: Vec<Edit>) -> Vec<TextEdit> {
    order_by(&mut edits, |edit| (edit.span.start, edit.span.end));
    let ranges = ranges(sources, &edits.iter().map(|edit| edit.span).collect::<Vec<_>>());
    ranges.into_iter().zip(edits).map(|(range, edit)| TextEdit { range, text: edit.text }).collect()
}
