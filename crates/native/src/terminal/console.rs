//! Prints the output of files that run side by side, in input order, each piece as soon as those before it are out.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use smallscope_jobs::Status;

use super::diagnostic;
use super::progress::{Activity, Meter};
use super::text::{counted, many_lines};
use super::transcript::{self, Record};

/// What one report prints.
pub struct Output {
    pub status: Status,
    /// Styled, for standard output.
    pub results: String,
    /// Styled, for standard error.
    pub messages: String,
    /// For standard output, byte for byte unless that is a terminal.
    pub verbatim: String,
    /// For the transcript.
    pub record: Option<Record>,
}

impl Output {
    pub fn new(status: Status) -> Self {
        Self { status, results: String::new(), messages: String::new(), verbatim: String::new(), record: None }
    }

    fn write(&self) -> io::Result<()> {
        let mut written = Ok(());
        if !self.results.is_empty() {
            written = write_styled(io::stdout().lock(), &self.results);
        }
        if !self.verbatim.is_empty() {
            let mut stdout = io::stdout().lock();
            let safe = stdout.is_terminal().then(|| many_lines(&self.verbatim));
            written =
                stdout.write_all(safe.as_ref().unwrap_or(&self.verbatim).as_bytes()).and_then(|()| stdout.flush());
        }
        print_message(&self.messages);
        written
    }
}

pub struct Console {
    state: Mutex<State>,
    cancel: Arc<AtomicBool>,
}

struct State {
    files: Vec<Queue>,
    /// The first file that has not ended.
    current: usize,
    status: Status,
    /// Whether standard output still takes text.
    is_open: bool,
    meter: Meter,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<Output>,
    has_ended: bool,
}

impl Console {
    /// The console sets `cancel` when nobody reads the results any more.
    pub fn new(files: usize, cancel: Arc<AtomicBool>) -> Self {
        let files = std::iter::repeat_with(Queue::default).take(files).collect();
        let state = State { files, current: 0, status: Status::Success, is_open: true, meter: Meter::new() };
        Self { state: Mutex::new(state), cancel }
    }

    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancel)
    }

    pub fn print(&self, file: usize, output: Output) {
        let mut state = self.state();
        state.status = state.status.max(output.status);
        state.files[file].waiting.push(output);
        self.flush(&mut state);
    }

    pub fn end_file(&self, file: usize) {
        let mut state = self.state();
        state.files[file].has_ended = true;
        self.flush(&mut state);
        let current = state.current;
        let files = state.files.len();
        if file < current && current < files {
            state.meter.show(current, files, Activity::default);
        }
    }

    /// Shows the activity of the file whose results are due next.
    pub fn show_progress(&self, file: usize, activity: impl FnOnce() -> Activity) {
        let mut state = self.state();
        let files = state.files.len();
        if file == state.current {
            state.meter.show(file, files, activity);
        }
    }

    pub fn close(self) -> Status {
        let mut state = self.state();
        state.meter.clear();
        let skipped = state.files.len() - state.current;
        if skipped == 0 {
            return state.status;
        }
        if state.is_open {
            print_message(&format!("Interrupted, with {} not started\n", counted(skipped as f64, "file")));
        }
        state.status.max(Status::Undecided)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn flush(&self, state: &mut State) {
        while let Some(queue) = state.files.get_mut(state.current) {
            let has_ended = queue.has_ended;
            for output in std::mem::take(&mut queue.waiting) {
                self.write(state, &output);
                output.record.into_iter().for_each(transcript::add);
            }
            if !has_ended {
                break;
            }
            state.current += 1;
        }
    }

    fn write(&self, state: &mut State, output: &Output) {
        if !state.is_open {
            return;
        }
        let Err(error) = state.meter.suspend(|| output.write()) else { return };
        state.is_open = false;
        state.meter.clear();
        self.cancel.store(true, Ordering::Relaxed);
        if error.kind() != ErrorKind::BrokenPipe {
            print_message(&diagnostic::error(&format!("cannot write the results: {error}")));
            state.status = Status::Invalid;
        }
    }
}

fn print_message(styled: &str) {
    if !styled.is_empty() {
        // There is nowhere left to report a failure of standard error.
        let _ = write_styled(io::stderr().lock(), styled);
    }
}

/// Where styles are stripped, strips them first: the text then takes one system call, not one per styled word.
fn write_styled<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite>(
    mut stream: S,
    styled: &str,
) -> io::Result<()> {
    match anstream::AutoStream::choice(&stream) {
        anstream::ColorChoice::Never => stream.write_all(anstream::adapter::strip_str(styled).to_string().as_bytes()),
        choice => anstream::AutoStream::new(stream, choice).write_all(styled.as_bytes()),
    }
}
