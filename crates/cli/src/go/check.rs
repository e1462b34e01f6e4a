//! `smallscope go check`. Unlike other verbs, it takes the several files of a package as one job.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use clap::Args;
use smallscope_jobs::go::{CheckVerb, GoCheckOptions, GoTask, units};
use smallscope_jobs::{File, Host, Job, MAX_SOURCE_BYTES, Progress, Report, Status, Task, Workers};
use smallscope_native::args::Common;
use smallscope_native::input::{Decoded, is_standard_stream};
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::Console;
use smallscope_native::work::{Work, run_job};
use smallscope_native::workers::run_lanes;
use smallscope_verb::Verb;

use super::disk;
use super::view::GoView;
use crate::each_file::EachFile;
use crate::engine::Arguments;
use crate::flags::Flags;
use crate::host::FileHost;

#[derive(Args)]
pub struct Check {
    #[arg(required = true, value_name = "FILE", help = CheckVerb::USAGE.files)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags<CheckVerb>,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Check {
    fn into_work(self) -> Result<Work, String> {
        if self.files.iter().filter(|path| is_standard_stream(path)).count() > 1 {
            return Err("standard input (-) can be read only once".to_owned());
        }
        let mut jobs = Vec::new();
        for operand in &self.files {
            jobs.extend(jobs_of(operand, &self.flags.options)?);
        }
        let task = Task::Go(GoTask::Check(self.flags.options));
        let plan = self.common.plan(task.clone(), jobs.concat());
        let paths = jobs.iter().map(|files| files[0].clone()).collect();
        let verb = EachFile { task, paths, common: self.common, destination: None, view: &GoView };
        Ok(Work::new(Some(plan), move || Ok(run(&verb, &jobs))))
    }
}

/// The files of each package or program that an operand stands for.
fn jobs_of(operand: &Path, options: &GoCheckOptions) -> Result<Vec<Vec<PathBuf>>, String> {
    let is_pattern = operand.file_name().is_some_and(|name| name == "...");
    let top = match operand.parent() {
        Some(parent) if is_pattern && parent.as_os_str().is_empty() => Path::new("."),
        Some(parent) if is_pattern => parent,
        _ if operand.is_dir() => operand,
        _ => return Ok(vec![vec![operand.to_owned()]]),
    };
    let mut jobs = Vec::new();
    let mut open = vec![top.to_owned()];
    while let Some(folder) = open.pop() {
        let entries =
            disk::entries(&folder).map_err(|error| format!("cannot read the folder {}: {error}", folder.display()))?;
        // A file that cannot be read is reported when its job is run.
        let files = entries.iter().filter(|path| disk::is_go_file(path)).map(|path| {
            let text = Decoded::from_file(path, MAX_SOURCE_BYTES).map(|decoded| decoded.text);
            File::new(path.to_string_lossy(), text.unwrap_or_default())
        });
        let units = units(&files.collect::<Vec<_>>());
        let is_package_asked_for = !is_pattern && folder == top && units.iter().any(|unit| unit.is_package);
        let wanted = units.iter().filter(|unit| unit.has_entry(options) || is_package_asked_for);
        jobs.extend(wanted.map(|unit| unit.files.iter().map(|file| PathBuf::from(&file.name)).collect()));
        if !is_package_asked_for {
            let folders = entries.into_iter().rev().filter(|path| path.is_dir() && !path.is_symlink());
            open.extend(folders.filter(|path| !is_pattern || is_matched_by_dots(path)));
        }
    }
    if jobs.is_empty() {
        return Err(format!("the folder {} has no file that ends in .go and has something to run", top.display()));
    }
    Ok(jobs)
}

/// As for the `go` command.
fn is_matched_by_dots(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with(['.', '_']) && name != "testdata" && name != "vendor" && !folder.join("go.mod").exists()
}

fn run(verb: &EachFile, jobs: &[Vec<PathBuf>]) -> Status {
    // Read before Ctrl-C is caught, so that it still ends a wait for the keyboard.
    let is_piped = verb.paths.iter().any(|path| is_standard_stream(path));
    let piped = is_piped.then(|| Decoded::from_standard_input(MAX_SOURCE_BYTES).map_err(|error| error.to_string()));
    let read = |path: &PathBuf| match &piped {
        Some(input) if is_standard_stream(path) => input.clone(),
        _ => Decoded::from_file(path, MAX_SOURCE_BYTES).map_err(|error| error.to_string()),
    };
    let console = Console::new(jobs.len(), cancel_on_interrupt());
    let next = AtomicUsize::new(0);
    run_lanes(jobs.len(), verb.common.threads(), |workers| {
        while !console.cancel_flag().load(Ordering::Relaxed) {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(paths) = jobs.get(index) else { break };
            let inputs = paths.iter().map(|path| {
                let name = path.to_string_lossy().into_owned();
                read(path).map_err(|cause| Box::new(Report::unreadable(&name, &cause))).map(|input| (name, input))
            });
            match inputs.collect::<Result<Vec<_>, _>>() {
                Ok(inputs) => run_package(verb, index, &inputs, &console, workers),
                Err(report) => FileHost::new(verb, index, None, &console, workers).report(*report),
            }
            console.end_file(index);
        }
    });
    console.close()
}

fn run_package(verb: &EachFile, index: usize, inputs: &[(String, Decoded)], console: &Console, workers: &dyn Workers) {
    let files = inputs.iter().map(|(name, input)| File::new(name, &input.text));
    let mut job = Job::new(verb.task.clone(), files.collect());
    job.limits = verb.common.limits();
    let host = FileHost::new(verb, index, job.files.first(), console, workers).with_input(&inputs[0].1);
    // The host quotes lines, and warns of replaced bytes, in the files that it has read.
    job.files[1..].iter().for_each(|file| drop(host.read(&file.name)));
    run_job(&job, &PackageHost(host));
}

/// Also answers the engine's questions about folders and about the toolchain.
struct PackageHost<'a>(FileHost<'a>);

impl Host for PackageHost<'_> {
    fn read(&self, path: &str) -> Option<Result<String, String>> {
        let path = disk::expand(path)?;
        if path.ends_with('/') { disk::listing(&path).map(Ok) } else { self.0.read(&path) }
    }

    fn report(&self, report: Report) {
        self.0.report(report);
    }

    fn progress(&self, progress: Progress) {
        self.0.progress(progress);
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.0.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.0.workers()
    }
}
