//! The process in which jobs run, one after another: an [`Order`] on each line of its input, [`Event`]s on its output.
//!
//! It sends each event at once, so that whatever ends it, the supervisor has all that the job read and found.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use smallscope_jobs::traces::MAX_LOG_BYTES;
use smallscope_jobs::{File, Host, Job, Limits, MAX_SOURCE_BYTES, Report, STACK_BYTES, Status, Task, Verdict};
use smallscope_native::input::{self, Decoded, ReadError};
use smallscope_native::warnings::Warnings;

use crate::record::Input;

const PULSE: Duration = Duration::from_millis(20);
/// No link holds more.
const MOST_TEXT_BYTES: usize = 4 << 20;

/// All that decides a job, but for the text of its files.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub task: Task,
    pub file: String,
    pub limits: Limits,
    /// Seconds for all of its results together.
    pub timeout: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub enum Event<Report> {
    Read {
        input: Input,
        text: Option<String>,
    },
    Report(Report),
    /// Sent all the time. It lets the supervisor wait without a timer, and fails once the supervisor is gone.
    Pulse {
        resident_bytes: usize,
    },
    Panic(String),
    End {
        ms: f64,
    },
}

#[derive(Default)]
struct Watch {
    deadline: Mutex<Option<Instant>>,
    is_late: Arc<AtomicBool>,
}

pub fn serve() -> Result<Status, String> {
    std::panic::set_hook(Box::new(|panic| send(&Event::Panic(panic.to_string()))));
    let watch: &Watch = Box::leak(Box::default());
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(PULSE);
            watch.pulse();
        }
    });
    stacker::grow(STACK_BYTES, || {
        for line in io::stdin().lines().map_while(Result::ok) {
            run(serde_json::from_str(&line).map_err(|_| "this command is for `smallscope batch` alone")?, watch);
        }
        Ok(Status::Success)
    })
}

fn send(event: &Event<&Report>) {
    let mut line = serde_json::to_vec(event).expect("an event is plain data");
    line.push(b'\n');
    if io::stdout().write_all(&line).is_err() {
        std::process::exit(1);
    }
}

impl Watch {
    fn pulse(&self) {
        let deadline = self.deadline.lock().unwrap();
        self.is_late.store(deadline.is_some_and(|deadline| Instant::now() >= deadline), Ordering::Relaxed);
        drop(deadline);
        send(&Event::Pulse { resident_bytes: memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem) });
    }

    fn start(&self, seconds: Option<f64>) {
        let mut deadline = self.deadline.lock().unwrap();
        *deadline = seconds.and_then(|seconds| Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?));
        self.is_late.store(false, Ordering::Relaxed);
    }
}

fn run(Order { task, file, limits, timeout }: Order, watch: &Watch) {
    let start = Instant::now();
    watch.start(timeout);
    let most_bytes = if matches!(task, Task::Traces(_)) { MAX_LOG_BYTES } else { MAX_SOURCE_BYTES };
    let host = WorkerHost { watch, timeout, most_bytes, announced: Mutex::default(), warnings: Warnings::default() };
    match host.text_of(&file) {
        Ok(text) => {
            let mut job = Job::new(task, vec![File { name: file, text }]);
            job.limits = limits;
            smallscope_exercise::run(&job, &host);
        }
        Err(error) => host.report(error.to_report(&file)),
    }
    send(&Event::End { ms: start.elapsed().as_micros() as f64 / 1000.0 });
}

struct WorkerHost<'a> {
    watch: &'a Watch,
    timeout: Option<f64>,
    most_bytes: usize,
    announced: Mutex<HashSet<String>>,
    warnings: Warnings,
}

impl WorkerHost<'_> {
    fn text_of(&self, name: &str) -> Result<String, ReadError> {
        let read = input::bytes_of_file(Path::new(name), self.most_bytes);
        let read = read.map(|bytes| (Decoded::of(name, &bytes), bytes));
        if self.announced.lock().unwrap().insert(name.to_owned()) {
            let (decoded, bytes) = read.as_ref().ok().map(|(decoded, bytes)| (decoded, bytes)).unzip();
            let input = bytes.and_then(|bytes| Input::of(name, &bytes[..]).ok()).unwrap_or_else(|| Input::read(name));
            let text = decoded.map(|decoded| &decoded.text).filter(|text| text.len() <= MOST_TEXT_BYTES);
            send(&Event::Read { input, text: text.cloned() });
        }
        let (decoded, _) = read?;
        self.warnings.note(&decoded);
        Ok(decoded.text)
    }
}

impl Host for WorkerHost<'_> {
    fn report(&self, mut report: Report) {
        // Only the job's time limit cancels anything here.
        if let (Verdict::Cancelled, Some(seconds)) = (report.verdict, self.timeout) {
            report.verdict = Verdict::Timeout;
            report.message = report.message.replacen("Stopped", &format!("Timed out after {seconds} s"), 1);
        }
        self.warnings.attach(&mut report, |_| true);
        send(&Event::Report(&report));
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        input::as_import(self.text_of(path))
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.watch.is_late)
    }
}
