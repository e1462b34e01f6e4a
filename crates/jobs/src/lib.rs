#![doc = include_str!("../README.md")]

pub mod command;
pub mod exercise;
mod host;
mod job;
pub mod link;
mod progress;
mod registry;
#[cfg(feature = "typescript")]
#[doc(hidden)]
pub mod typescript;
mod verbs;

pub use host::{Host, collect, reports};
pub use job::Job;
pub use progress::Progress;
pub use registry::Listing;
pub use smallscope_core::{MAX_SOURCE_BYTES, OneWorker, STACK_BYTES, Workers};
use smallscope_verb::Context;
pub use smallscope_verb::{Diagnostic, File, Limits, Property, Range, Status, TextEdit, Verdict, Warning, schedule};
pub use verbs::{Details, Task, VERBS};

/// One result: a line of `--json`, or a card in the playground.
pub type Report = smallscope_verb::Report<Details>;

#[cfg(feature = "alloy")]
pub mod alloy {
    pub use smallscope_alloy::verbs::*;
    pub use smallscope_alloy_repair::verbs::*;
    pub use smallscope_ide::verbs::*;
    pub use smallscope_verb::Range;

    pub use crate::verbs::AlloyTask;
}

#[cfg(feature = "traces")]
pub mod traces {
    pub use smallscope_traces::verbs::*;

    pub use crate::verbs::TracesTask;
}

#[cfg(feature = "threads")]
pub mod threads {
    pub use smallscope_threads::verbs::*;

    pub use crate::verbs::ThreadsTask;
}

#[cfg(feature = "go")]
pub mod go {
    pub use smallscope_go::verbs::*;

    pub use crate::verbs::GoTask;
}

#[cfg(feature = "alpha")]
pub mod alpha {
    pub use smallscope_alpha::verbs::*;

    pub use crate::verbs::AlphaTask;
}

/// Runs a job to its end. The calling thread, and every worker's, needs a stack of [`STACK_BYTES`].
pub fn run(job: &Job, host: &dyn Host) {
    if job.files.is_empty() {
        return host.report(Report::unreadable("", "the job has no file"));
    }
    let imports = &|path: &str| host.read(path);
    job.task.run(&Context::new(&job.files, &job.limits, imports, host.workers(), host.cancel_flag()), host);
}
