//! `smallscope run`. A link comes from someone else, so its job can neither read nor write a file of this machine.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use clap::Args;
use smallscope_jobs::{File, Host, Job, Limits, Progress, Report, Status, Task, Workers};
use smallscope_native::args::Common;
use smallscope_native::case::jobs_of;
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::{counted, one_line};
use smallscope_native::terminal::{Console, Output, diagnostic};
use smallscope_native::work::run_job;
use smallscope_native::workers::run_lanes;

use crate::diff;
use crate::engine::Engine;
use crate::present::{self, View};
use crate::{alloy, alpha, go, threads, traces};

const EXAMPLES: &str = "\
Examples:
  smallscope run 'https://example.org/smallscope/#v1/eJy...'   Run what the link opens
  smallscope run case.smallscope --json                        Run each case of a file from the playground
  smallscope run link.txt --extract case                       Save the link's files, and print their command";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// A link, a file that holds one, a `.smallscope` file, or `-` for standard input
    #[arg(value_name = "LINK|FILE")]
    case: String,

    /// Run nothing, and write the case's files into this new folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,

    #[command(flatten)]
    common: Common,
}

impl Run {
    pub fn run(self) -> Result<Status, String> {
        let jobs = jobs_of(&self.case).map_err(|cause| one_line(&cause))?;
        if jobs.is_empty() {
            return Err("the file holds no case".to_owned());
        }
        let console = Console::new(jobs.len(), cancel_on_interrupt());
        match (&self.extract, &jobs[..]) {
            (Some(folder), [job]) => {
                console.print(0, extract(job, folder).map_err(|cause| one_line(&cause))?);
                console.end_file(0);
            }
            (Some(_), _) => return Err(format!("--extract takes one case, and the file has {}", jobs.len())),
            (None, _) => run_lanes(1, self.common.threads(), |workers| self.run_each(&jobs, &console, workers)),
        }
        Ok(console.close())
    }

    fn run_each(&self, jobs: &[Job], console: &Console, workers: &dyn Workers) {
        let cancel = console.cancel_flag();
        for (index, job) in jobs.iter().enumerate().take_while(|_| !cancel.load(Ordering::Relaxed)) {
            let mut job = job.clone();
            let given = self.common.limits();
            job.limits.timeout = given.timeout.or(job.limits.timeout);
            // A link may ask for less memory than the command line allows, but never for more.
            let is_given = given.memory_mb != Limits::default().memory_mb;
            job.limits.memory_mb = if is_given { given.memory_mb } else { given.memory_mb.min(job.limits.memory_mb) };
            let name = job.files.first().map_or("", |file| &file.name);
            if jobs.len() > 1 && !self.common.json {
                console.print(index, Output { results: present::heading(name, index), ..Output::new(Status::Success) });
            }
            run_job(&job, &LinkHost { job: &job, index, json: self.common.json, console, workers });
            console.end_file(index);
        }
    }
}

fn extract(job: &Job, folder: &Path) -> Result<Output, String> {
    let stays_inside = |file: &&File| {
        let mut parts = Path::new(&file.name).components().peekable();
        parts.peek().is_some() && parts.all(|part| matches!(part, Component::Normal(_)))
    };
    if let Some(file) = job.files.iter().find(|file| !stays_inside(file)) {
        return Err(format!("the case has a file called `{}`, which would lie outside the folder", file.name));
    }
    let failure = |path: &Path, error: io::Error| format!("cannot create {}: {error}", path.display());
    fs::create_dir(folder).map_err(|error| failure(folder, error))?;
    for File { name, text } in &job.files {
        let path = folder.join(name);
        let created = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::File::create_new(&path));
        created
            .and_then(|mut file| io::Write::write_all(&mut file, text.as_bytes()))
            .map_err(|error| failure(&path, error))?;
    }
    let messages =
        format!("Wrote {} to {}\n", counted(job.files.len() as f64, "file"), one_line(&folder.to_string_lossy()));
    let verbatim = smallscope_exercise::command_line(job).map(|line| line + "\n").unwrap_or_default();
    Ok(Output { messages, verbatim, ..Output::new(Status::Success) })
}

struct LinkHost<'a> {
    job: &'a Job,
    index: usize,
    json: bool,
    console: &'a Console,
    workers: &'a dyn Workers,
}

impl LinkHost<'_> {
    fn view(&self) -> &'static dyn View {
        match self.job.task {
            Task::Traces(_) => traces::Traces::VIEW,
            Task::Threads(_) => threads::Threads::VIEW,
            Task::Go(_) => go::Go::VIEW,
            Task::Alpha(_) => alpha::Alpha::VIEW,
            _ => alloy::Alloy::VIEW,
        }
    }

    fn text_of(&self, name: &str) -> Option<&str> {
        self.job.files.iter().find(|file| file.name == name).map(|file| file.text.as_str())
    }

    fn for_people(&self, report: &Report) -> Output {
        let mut output = Output { results: present::result(report, self.view()), ..Output::new(report.status) };
        output
            .messages
            .extend(report.diagnostics.iter().map(|fault| diagnostic::render(fault, self.text_of(&fault.file))));
        let program = self.view().program(report).filter(|program| program.is_changed);
        if let Some((program, before)) = program.zip(self.text_of(&report.file)) {
            output.results += &diff::render(&report.file, before, program.text);
        }
        output.verbatim = self.view().export(report).unwrap_or_default();
        output
    }
}

impl Host for LinkHost<'_> {
    fn report(&self, report: Report) {
        let output = match self.json {
            true => Output { verbatim: json_line(&report), ..Output::new(report.status) },
            false => self.for_people(&report),
        };
        self.console.print(self.index, Output { record: present::record(&report, self.view()), ..output });
    }

    fn progress(&self, progress: Progress) {
        self.console.show_progress(self.index, || self.view().activity(&progress));
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.console.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.workers
    }
}
