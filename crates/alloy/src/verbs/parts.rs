//! How `alloy run` spreads one command over threads, and over processes.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use smallscope_core::{OneWorker, Workers};
use smallscope_verb::Status;

/// A part of a search that has no instance.
#[derive(Clone, Debug, Serialize)]
pub struct RefutedPart {
    /// The solver's literals that hold in this part.
    pub cube: Vec<i64>,
    /// What the command's result is if no part has an instance.
    pub status: Status,
    pub message: String,
}

/// Lends the threads to a command once there are more of them than unfinished commands.
pub(super) struct FairShare<'a> {
    workers: &'a dyn Workers,
    unfinished: AtomicUsize,
}

impl<'a> FairShare<'a> {
    pub fn new(workers: &'a dyn Workers, commands: usize) -> Self {
        Self { workers, unfinished: commands.into() }
    }

    pub fn finish_one(&self) {
        self.unfinished.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Workers for FairShare<'_> {
    fn count(&self) -> usize {
        (self.workers.count() + 1).saturating_sub(self.unfinished.load(Ordering::Relaxed)).max(1)
    }

    /// While any command still waits, a thread that was lent might take that up, with this one's clock running.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        if self.count() > 1 { self.workers.run(tasks, task) } else { OneWorker.run(tasks, task) }
    }
}
