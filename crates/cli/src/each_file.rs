//! Runs one task on each of several files.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use smallscope_jobs::{File, Host, Job, MAX_SOURCE_BYTES, Status, Task, Workers};
use smallscope_native::args::Common;
use smallscope_native::input::{Decoded, ReadError, is_standard_stream};
use smallscope_native::save::Destination;
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::Console;
use smallscope_native::work::{Work, run_job};
use smallscope_native::workers::run_lanes;

use crate::host::FileHost;
use crate::present::View;

pub struct EachFile {
    pub task: Task,
    pub paths: Vec<PathBuf>,
    pub common: Common,
    pub destination: Option<Destination>,
    pub view: &'static dyn View,
}

impl EachFile {
    /// Finds the mistakes of usage that involve several arguments.
    fn validate(&self) -> Result<(), String> {
        if self.paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
            return Err("standard input (-) can be read only once".to_owned());
        }
        match &self.destination {
            Some(Destination::StandardOutput) if self.common.json => {
                Err("--json and `--out -` both need standard output; the JSON has the text as `source`".to_owned())
            }
            Some(destination) => destination.validate(&self.paths),
            None => Ok(()),
        }
    }

    /// Fails with a mistake of usage.
    pub fn into_work(self) -> Result<Work, String> {
        self.validate()?;
        let plan = self.common.plan(self.task.clone(), self.paths.clone());
        Ok(Work::new(Some(plan), move || Ok(self.run())))
    }

    /// Prints every result, and returns the status that outranks the others.
    fn run(&self) -> Status {
        // Read before Ctrl-C is caught, so that it still ends a wait for the keyboard.
        let is_piped = self.paths.iter().any(|path| is_standard_stream(path));
        let piped = is_piped.then(|| Decoded::from_standard_input(MAX_SOURCE_BYTES));
        let cancel = cancel_on_interrupt();
        let console = Console::new(self.paths.len(), Arc::clone(&cancel));
        let next = AtomicUsize::new(0);
        run_lanes(self.paths.len(), self.common.threads(), |workers| {
            while !cancel.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(path) = self.paths.get(index) else { break };
                match &piped {
                    Some(text) if is_standard_stream(path) => self.run_file(index, text, &console, workers),
                    _ => self.run_file(index, &Decoded::from_file(path, MAX_SOURCE_BYTES), &console, workers),
                }
                console.end_file(index);
            }
        });
        console.close()
    }

    fn run_file(&self, index: usize, input: &Result<Decoded, ReadError>, console: &Console, workers: &dyn Workers) {
        let name = self.paths[index].to_string_lossy().into_owned();
        let input = match input {
            Ok(input) => input,
            Err(error) => return FileHost::new(self, index, None, console, workers).report(error.to_report(&name)),
        };
        let mut job = Job::new(self.task.clone(), vec![File { name, text: input.text.clone() }]);
        job.limits = self.common.limits();
        run_job(&job, &FileHost::new(self, index, job.files.first(), console, workers).with_input(input));
    }
}
