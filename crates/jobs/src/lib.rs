#![doc = include_str!("../README.md")]

pub mod alloy;
pub mod alpha;
pub mod command;
pub mod exercise;
pub mod go;
mod host;
mod job;
pub mod link;
mod property;
mod report;
mod runner;
pub mod schedule;
pub mod threads;
pub mod traces;
#[cfg(feature = "typescript")]
#[doc(hidden)]
pub mod typescript;

pub use host::{Host, reports};
pub use job::{File, Job, Limits, Task};
pub use property::Property;
pub use report::{Details, Diagnostic, Progress, Range, Report, Status, TextEdit, Verdict, Warning};
pub use smallscope_core::{MAX_SOURCE_BYTES, OneWorker, STACK_BYTES, Workers};

/// Runs a job to its end. The calling thread, and every worker's, needs a stack of [`STACK_BYTES`].
pub fn run(job: &Job, host: &dyn Host) {
    let Some(file) = job.files.first() else { return host.report(Report::unreadable("", "the job has no file")) };
    let runner = &runner::Runner::new(job, host);
    match &job.task {
        _ if exercise::concerns(job) => exercise::run(runner),
        #[cfg(feature = "alloy")]
        Task::Alloy(task) => alloy::engine::run(task, file, runner),
        #[cfg(feature = "traces")]
        Task::Traces(task) => traces::engine::run(task, file, runner),
        #[cfg(feature = "threads")]
        Task::Threads(task) => threads::engine::run(task, file, runner),
        #[cfg(feature = "go")]
        Task::Go(task) => go::engine::run(task, file, runner),
        #[cfg(feature = "alpha")]
        Task::Alpha(task) => alpha::engine::run(task, file, runner),
        #[allow(unreachable_patterns, reason = "reached in a build without some engine")]
        _ => host.report(Report::unreadable(&file.name, "this build does not have the job's engine")),
    }
}
