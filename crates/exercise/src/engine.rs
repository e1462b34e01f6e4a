//! The engine that an exercise is for.

#[cfg(feature = "alloy")]
use smallscope_jobs::alloy::{AlloyTask, RunOptions};
#[cfg(feature = "alpha")]
use smallscope_jobs::alpha::{AlphaCheckOptions, AlphaTask};
#[cfg(feature = "go")]
use smallscope_jobs::go::{GoCheckOptions, GoTask};
#[cfg(feature = "threads")]
use smallscope_jobs::threads::{ThreadsTask, ThreadsVerifyOptions};
#[cfg(feature = "traces")]
use smallscope_jobs::traces::{AnalyzeOptions, TracesTask};
use smallscope_jobs::{File, Report, Status, Task};

use crate::Refusable;
use crate::attempt::run_inner;
use crate::runner::Runner;

/// With the options that bear on a verdict.
#[derive(Clone)]
pub(crate) enum Engine {
    #[cfg(feature = "alloy")]
    Alloy(RunOptions),
    #[cfg(feature = "traces")]
    Traces,
    #[cfg(feature = "threads")]
    Threads(ThreadsVerifyOptions),
    #[cfg(feature = "go")]
    Go(GoCheckOptions),
    #[cfg(feature = "alpha")]
    Alpha(AlphaCheckOptions),
}

impl Engine {
    /// Keeps the options that bear on a verdict.
    pub fn of_task(task: &Task) -> Option<Self> {
        let mut engine = Self::named(task.listing()?.engine)?;
        match (&mut engine, task) {
            #[cfg(feature = "alloy")]
            (Self::Alloy(options), Task::Alloy(AlloyTask::Run(run))) => {
                options.no_overflow = run.no_overflow;
                options.unrolls = run.unrolls;
            }
            #[cfg(feature = "threads")]
            (Self::Threads(options), Task::Threads(ThreadsTask::Verify(verify))) => {
                options.program.fine = verify.program.fine;
                options.program.stuck = verify.program.stuck;
                options.property = verify.property;
            }
            #[cfg(feature = "threads")]
            (Self::Threads(options), Task::Threads(ThreadsTask::Repair(repair))) => {
                options.program.fine = repair.program.fine;
                options.program.stuck = repair.program.stuck;
            }
            #[cfg(feature = "go")]
            (Self::Go(options), Task::Go(GoTask::Check(check))) => options.clone_from(check),
            #[cfg(feature = "alpha")]
            (Self::Alpha(options), Task::Alpha(AlphaTask::Check(check))) => {
                options.mode = check.mode;
                options.bound = check.bound;
            }
            _ => {}
        }
        Some(engine)
    }

    pub fn of_file(file: &File) -> Option<Self> {
        Self::named(match &*file.name.rsplit_once('.')?.1.to_lowercase() {
            "als" => "alloy",
            "hsf" | "hif" | "htf" => "traces",
            "c" => "threads",
            "go" => "go",
            "apl" => "alpha",
            _ => return None,
        })
    }

    /// With its default options, if this build has it.
    fn named(name: &str) -> Option<Self> {
        match name {
            #[cfg(feature = "alloy")]
            "alloy" => Some(Self::Alloy(RunOptions::default())),
            #[cfg(feature = "traces")]
            "traces" => Some(Self::Traces),
            #[cfg(feature = "threads")]
            "threads" => Some(Self::Threads(ThreadsVerifyOptions::default())),
            #[cfg(feature = "go")]
            "go" => Some(Self::Go(GoCheckOptions::default())),
            #[cfg(feature = "alpha")]
            "alpha" => Some(Self::Alpha(AlphaCheckOptions::default())),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        self.inspection().listing().expect("it is an engine's task").engine
    }

    pub fn task(&self) -> Task {
        match self.clone() {
            #[cfg(feature = "alloy")]
            Self::Alloy(options) => Task::Alloy(AlloyTask::Run(options)),
            #[cfg(feature = "traces")]
            Self::Traces => Task::Traces(TracesTask::Analyze(AnalyzeOptions::default())),
            #[cfg(feature = "threads")]
            Self::Threads(options) => Task::Threads(ThreadsTask::Verify(options)),
            #[cfg(feature = "go")]
            Self::Go(options) => Task::Go(GoTask::Check(options)),
            #[cfg(feature = "alpha")]
            Self::Alpha(options) => Task::Alpha(AlphaTask::Check(options)),
        }
    }

    /// The outline of files that have no errors.
    pub fn inspect(&self, files: Vec<File>, runner: &Runner<'_>) -> Refusable<Report> {
        let mut programs = match self {
            #[cfg(feature = "threads")]
            Self::Threads(_) => crate::programs::in_files(&files),
            _ => Vec::new(),
        };
        let last = programs.pop().unwrap_or(files);
        programs.into_iter().try_for_each(|program| self.inspect_one(program, runner).map(drop))?;
        self.inspect_one(last, runner)
    }

    fn inspect_one(&self, files: Vec<File>, runner: &Runner<'_>) -> Refusable<Report> {
        let report = run_inner(self.inspection(), files, runner);
        // A model's diagram comes even if a multi-trace has errors.
        if report.status == Status::Invalid || self.name() == "traces" && !report.diagnostics.is_empty() {
            return Err(Report::error(&report.file, report.diagnostics).into());
        }
        Ok(report)
    }

    /// What an editor asks as the user types.
    pub fn inspection(&self) -> Task {
        match self {
            #[cfg(feature = "alloy")]
            Self::Alloy(_) => Task::Alloy(AlloyTask::Outline),
            #[cfg(feature = "traces")]
            Self::Traces => Task::Traces(TracesTask::Outline),
            #[cfg(feature = "threads")]
            Self::Threads(_) => Task::Threads(ThreadsTask::Outline),
            #[cfg(feature = "go")]
            Self::Go(_) => Task::Go(GoTask::Inspect),
            #[cfg(feature = "alpha")]
            Self::Alpha(_) => Task::Alpha(AlphaTask::Outline(Default::default())),
        }
    }
}
