//! What a verb makes of its arguments. `batch` and `link` take its plan, so its flags mean the same there.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use smallscope_jobs::{Host, Job, Limits, Report, Status, Task};

pub struct Plan {
    pub task: Task,
    /// One job for each.
    pub paths: Vec<PathBuf>,
    pub limits: Limits,
    pub json: bool,
}

/// Nothing has been read or written before it is run.
pub struct Work {
    /// Absent if the verb is more than a job on each file.
    pub plan: Option<Plan>,
    start: Box<dyn FnOnce() -> Result<Status, String>>,
}

impl Work {
    pub fn new(plan: Option<Plan>, start: impl FnOnce() -> Result<Status, String> + 'static) -> Self {
        Self { plan, start: Box::new(start) }
    }

    /// Fails with a mistake of usage.
    pub fn run(self) -> Result<Status, String> {
        (self.start)()
    }
}

/// A panic becomes a report, so that it costs one job.
pub fn run_job(job: &Job, host: &dyn Host) {
    if catch_unwind(AssertUnwindSafe(|| smallscope_exercise::run(job, host))).is_err() {
        let name = job.files.first().map_or("", |file| &file.name);
        host.report(Report::unreadable(name, "internal error: this is a bug in smallscope, not in the file"));
    }
}
