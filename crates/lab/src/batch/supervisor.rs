//! Gives jobs to one worker process, ends it if a job overruns its limits, and starts another if it is gone.
//!
//! An engine keeps to its limits by itself, and then says how far it got. These are for when it does not.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde::Deserialize;
use serde_json::Value;
use smallscope_jobs::{File, Job, link};

use super::case::Case;
use super::worker::{Event, Order};
use crate::record::{CRASH, Input, RecordedResult};

const GRACE_SECONDS: f64 = 1.0;
/// What a process holds beside its search.
pub const SPARE_MB: u32 = 64;

pub struct Ending {
    pub outcome: RecordedResult,
    pub inputs: Vec<Input>,
    pub reports: Vec<Value>,
    pub link: Option<String>,
}

pub struct Supervisor<'a> {
    worker: Option<Worker>,
    makes_links: bool,
    cancel: &'a AtomicBool,
}

struct Worker {
    process: Child,
    events: BufReader<ChildStdout>,
    resident_mb: usize,
}

/// What a job has sent so far.
#[derive(Default)]
struct Transcript {
    inputs: Vec<Input>,
    files: Vec<File>,
    /// Whether some input is not among the files, since it is too large or not text.
    lacks_text: bool,
    reports: Vec<Value>,
}

enum Stop {
    Finished { ms: f64 },
    Late(f64),
    TooBig,
    Died(String),
    Interrupted,
}

impl<'a> Supervisor<'a> {
    pub fn new(makes_links: bool, cancel: &'a AtomicBool) -> Self {
        Self { worker: None, makes_links, cancel }
    }

    /// `None` if the job was interrupted, which says nothing about it. `pulse` is called often while it runs.
    pub fn run(&mut self, case: &Case, pulse: &dyn Fn()) -> io::Result<Option<Ending>> {
        let mut worker = self.worker.take().map_or_else(Worker::start, Ok)?;
        let mut transcript = Transcript::default();
        let order = &case.order;
        let start = Instant::now();
        let stop = worker.run(order, &mut transcript, &|| {
            pulse();
            self.cancel.load(Ordering::Relaxed)
        });
        let mut ms = start.elapsed().as_micros() as f64 / 1000.0;
        let cut = match stop {
            Stop::Finished { ms: own } => {
                ms = own;
                // What the allocator keeps of a large job would count against the next one.
                self.worker = Some(worker).filter(|worker| worker.resident_mb < SPARE_MB as usize);
                None
            }
            Stop::Interrupted => return Ok(None),
            Stop::Late(seconds) => {
                Some(("timeout", "undecided", format!("Timed out after {seconds} s, and was ended.")))
            }
            Stop::TooBig => Some((
                "unknown",
                "undecided",
                format!("Outgrew the memory limit of {} MiB, and was ended.", order.limits.memory_mb),
            )),
            Stop::Died(cause) => Some((CRASH, "invalid", format!("The job crashed ({cause})."))),
        };
        let Transcript { mut inputs, files, lacks_text, mut reports } = transcript;
        if let Some((verdict, status, message)) = cut {
            let earlier: f64 = reports.iter().filter_map(|report| report["ms"].as_f64()).sum();
            let verdict = verdict.to_owned();
            let status = status.to_owned();
            reports.push(serde_json::to_value(RecordedResult {
                verdict,
                status,
                ms: (ms - earlier).max(0.0),
                message,
            })?);
        }
        if inputs.is_empty() {
            inputs.push(Input::read(&order.file));
        }
        let link = (self.makes_links && !lacks_text && !files.is_empty()).then(|| {
            let mut job = Job::new(order.task.clone(), files);
            job.limits = order.limits.clone();
            link::encode(&job).ok()
        });
        let outcome =
            RecordedResult::of_job(reports.iter().filter_map(|report| RecordedResult::deserialize(report).ok()), ms);
        Ok(Some(Ending { outcome, inputs, reports, link: link.flatten() }))
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.arg("batch-worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let events = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { process, events, resident_mb: 0 })
    }

    fn run(&mut self, order: &Order, transcript: &mut Transcript, is_cancelled: &dyn Fn() -> bool) -> Stop {
        let mut line = serde_json::to_vec(order).expect("an order is plain data");
        line.push(b'\n');
        // If the worker is gone, the end of its events tells.
        let _ = self.process.stdin.as_ref().expect("it is piped").write_all(&line);
        let start = Instant::now();
        let mut last_report = Instant::now();
        loop {
            line.clear();
            let event = self.events.read_until(b'\n', &mut line).ok().and_then(|_| serde_json::from_slice(&line).ok());
            match event {
                Some(Event::Read { input, text }) => {
                    transcript.lacks_text |= text.is_none() && input.sha256.is_some();
                    transcript.files.extend(text.map(|text| File { name: input.name.clone(), text }));
                    transcript.inputs.push(input);
                }
                Some(Event::Report(report)) => {
                    transcript.reports.push(report);
                    last_report = Instant::now();
                }
                Some(Event::Pulse { resident_bytes }) => {
                    self.resident_mb = resident_bytes >> 20;
                    let overrun = |limit: Option<f64>, since: Instant| {
                        limit.filter(|seconds| since.elapsed().as_secs_f64() > seconds + GRACE_SECONDS)
                    };
                    if is_cancelled() {
                        return Stop::Interrupted;
                    } else if self.resident_mb > order.limits.memory_mb as usize + SPARE_MB as usize {
                        return Stop::TooBig;
                    } else if let Some(seconds) =
                        overrun(order.timeout, start).or(overrun(order.limits.timeout, last_report))
                    {
                        return Stop::Late(seconds);
                    }
                }
                Some(Event::Panic(message)) => return Stop::Died(message.replace('\n', " ")),
                Some(Event::End { ms }) => return Stop::Finished { ms },
                None => {
                    return match self.end() {
                        Ok(status) if is_request_to_stop(status) => Stop::Interrupted,
                        Ok(status) => Stop::Died(status.to_string()),
                        Err(error) => Stop::Died(error.to_string()),
                    };
                }
            }
        }
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Fails only if nothing is left to end.
        let _ = self.end();
    }
}

/// Ctrl-C and a scheduler signal every process, and a worker may be the first to get it.
#[cfg(unix)]
fn is_request_to_stop(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status)
        .is_some_and(|signal| smallscope_native::signals::stop_signals().any(|known| known == signal))
}

#[cfg(not(unix))]
fn is_request_to_stop(status: ExitStatus) -> bool {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    status.code() == Some(STATUS_CONTROL_C_EXIT as i32)
}
