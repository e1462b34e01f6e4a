//! Runs a job: lends it files and threads, prints its reports, and saves what it makes.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use smallscope_jobs::traces::{Inputs, MAX_LOG_BYTES, TracesTask};
use smallscope_jobs::{File, Host, Job, Limits, Progress, Report, Status, Task, Workers};
use smallscope_native::input::{Decoded, ReadError, is_standard_stream};
use smallscope_native::save;
use smallscope_native::signals::cancel_on_interrupt;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::{counted, one_line};
use smallscope_native::terminal::{Console, Output, diagnostic};
use smallscope_native::warnings::Warnings;
use smallscope_native::work::{Plan, Work, run_job};
use smallscope_native::workers::run_lanes;

use super::paths::name_of;
use super::view::{self, Tally, TracesView};
use crate::present::{self, View};

pub struct Session {
    pub task: TracesTask,
    /// The files that go with the job. It asks for the others as it needs them.
    pub carried: Vec<PathBuf>,
    pub limits: Limits,
    pub threads: usize,
    pub json: bool,
    pub target: Target,
}

/// Where that which a job makes goes.
pub enum Target {
    Screen,
    File { path: PathBuf, replaces: bool },
    Folder { path: PathBuf, replaces: bool },
}

struct SessionHost<'a> {
    session: &'a Session,
    piped: Option<&'a Decoded>,
    warnings: Warnings,
    /// The real paths of the files that must not be written: the inputs, and what has been written already.
    protected: &'a Mutex<HashSet<PathBuf>>,
    tally: &'a Mutex<Tally>,
    console: &'a Console,
    workers: &'a dyn Workers,
}

impl Session {
    /// Every file that the job reads.
    fn inputs(&self) -> impl Iterator<Item = &Path> {
        let (inputs, config, others): (Option<&Inputs>, _, &[String]) = match &self.task {
            TracesTask::Analyze(options) => {
                (Some(&options.inputs), options.config.as_ref(), options.logs.map.as_slice())
            }
            TracesTask::Infer(options) => (Some(&options.inputs), None, options.logs.map.as_slice()),
            TracesTask::Explore(options) => (Some(&options.inputs), options.runs.config.as_ref(), &[]),
            TracesTask::Experiment(options) => (Some(&options.inputs), options.runs.config.as_ref(), &options.methods),
            TracesTask::Slice(options) => (Some(&options.inputs), None, &[]),
            TracesTask::Mutate(options) => (Some(&options.inputs), None, &[]),
            TracesTask::Draw(options) => (Some(&options.inputs), None, &[]),
            _ => (None, None, &[]),
        };
        let traces = inputs.into_iter().flat_map(|inputs| &inputs.traces);
        let traces = traces
            .flat_map(|source| if source.logs.is_empty() { std::slice::from_ref(&source.name) } else { &source.logs });
        let named =
            inputs.and_then(|inputs| inputs.model.as_ref()).into_iter().chain(config).chain(others).chain(traces);
        // The file that `infer` carries is one of its logs.
        let carried = self.carried.iter().filter(|_| !matches!(self.task, TracesTask::Infer(_)));
        carried.map(PathBuf::as_path).chain(named.map(Path::new))
    }

    /// Whether a file belongs only to multi-traces other than `subject`, where each has a report of its own.
    fn is_of_another_trace(&self, file: &str, subject: &str) -> bool {
        let traces = match &self.task {
            TracesTask::Analyze(options) => &options.inputs.traces,
            TracesTask::Slice(options) => &options.inputs.traces,
            TracesTask::Mutate(options) => &options.inputs.traces,
            _ => return false,
        };
        let mut owners =
            traces.iter().filter(|source| source.name == file || source.logs.iter().any(|log| log == file));
        owners.clone().next().is_some() && owners.all(|source| source.name != subject)
    }

    /// Refuses, before any work, what could only go wrong after it.
    fn validate(&self) -> Result<(), String> {
        let refusal = match &self.target {
            _ if self.inputs().filter(|path| is_standard_stream(path)).count() > 1 => {
                "standard input (-) can be read only once"
            }
            Target::File { path: out, .. } if self.inputs().any(|input| save::is_same_file(input, out)) => {
                "--out names an input file"
            }
            Target::File { path, replaces } => {
                return save::Destination::File { path: path.clone(), force: *replaces }.validate(&[]);
            }
            Target::Folder { path, .. } if path.exists() && !path.is_dir() => "--out names a file; give it a folder",
            Target::Folder { path, replaces: false }
                if matches!(&self.task, TracesTask::Experiment(options) if options.case.is_none())
                    && path.join(view::PLOT_FILE).exists() =>
            {
                "--out has the results of an experiment already; add --force to replace them"
            }
            _ => return Ok(()),
        };
        Err(refusal.to_owned())
    }

    pub fn into_work(self) -> Result<Work, String> {
        self.validate()?;
        let task = Task::Traces(self.task.clone());
        let paths = self.carried.clone();
        let limits = self.limits.clone();
        Ok(Work::new(Some(Plan { task, paths, limits, json: self.json }), move || self.run()))
    }

    fn run(&self) -> Result<Status, String> {
        // Read before Ctrl-C is caught, so that it still ends a wait for the keyboard.
        let piped = self.inputs().any(is_standard_stream).then(|| Decoded::from_standard_input(MAX_LOG_BYTES));
        let piped = piped.transpose().map_err(|error| format!("on standard input: {error}"))?;
        let saves = matches!(self.target, Target::Folder { .. });
        let protected =
            Mutex::new(self.inputs().filter(|_| saves).filter_map(|path| path.canonicalize().ok()).collect());
        let console = Console::new(1, cancel_on_interrupt());
        let tally = Mutex::default();
        run_lanes(1, self.threads, |workers| {
            let piped = piped.as_ref();
            let protected = &protected;
            let tally = &tally;
            let warnings = Warnings::default();
            SessionHost { session: self, piped, warnings, protected, tally, console: &console, workers }.run();
        });
        if let Some(messages) = tally.lock().unwrap().summary().filter(|_| !self.json) {
            console.print(0, Output { messages, ..Output::new(Status::Success) });
        }
        console.end_file(0);
        Ok(console.close())
    }
}

impl SessionHost<'_> {
    fn run(&self) {
        let mut files = Vec::new();
        for path in &self.session.carried {
            match self.text_of(path) {
                Ok(text) => files.push(File { name: name_of(path), text }),
                Err(error) => return self.report(error.to_report(&name_of(path))),
            }
        }
        let mut job = Job::new(Task::Traces(self.session.task.clone()), files);
        job.limits = self.session.limits.clone();
        run_job(&job, self);
    }

    fn text_of(&self, path: &Path) -> Result<String, ReadError> {
        let input = match self.piped.filter(|_| is_standard_stream(path)) {
            Some(input) => input.clone(),
            None => Decoded::from_file(path, MAX_LOG_BYTES)?,
        };
        self.warnings.note(&input);
        Ok(input.text)
    }

    fn for_people(&self, report: &Report) -> Output {
        let mut output = Output { results: present::result(report, &TracesView), ..Output::new(report.status) };
        output.messages += &self.warnings.render_new(report);
        for fault in &report.diagnostics {
            // A pipe cannot be read again to quote it.
            let path = Some(Path::new(&fault.file)).filter(|path| path.is_file() || is_standard_stream(path));
            output.messages += &diagnostic::render(fault, path.and_then(|path| self.text_of(path).ok()).as_deref());
        }
        if let (Target::Screen, Some(text)) = (&self.session.target, view::printable(report)) {
            // Another program may read standard output, so it holds nothing else.
            output.messages.insert_str(0, &std::mem::take(&mut output.results));
            output.verbatim = text;
        }
        output
    }

    /// Returns what to tell the user.
    fn save(&self, report: &Report) -> Result<Option<String>, String> {
        let failure = |path: &Path, error: io::Error| format!("cannot write {}: {error}", path.display());
        match (&self.session.target, view::picture(report)) {
            (Target::File { path, replaces }, Some(text)) => {
                save::write_out(path, text, *replaces).map_err(|error| failure(path, error))?;
                Ok(Some(name_of(path)))
            }
            (Target::Folder { path: folder, replaces }, _) => {
                let files = view::files(report);
                if files.is_empty() {
                    return Ok(None);
                }
                let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
                let real = real.map_err(|error| failure(folder, error))?;
                for file in files.iter() {
                    let written = self.write(&real.join(&file.name), &file.text, *replaces);
                    written.map_err(|error| failure(&folder.join(&file.name), error))?;
                }
                Ok(Some(format!("{} in {}", counted(files.len() as f64, "file"), folder.display())))
            }
            _ => Ok(None),
        }
    }

    fn write(&self, path: &Path, text: &str, replaces: bool) -> io::Result<()> {
        if !self.protected.lock().unwrap().insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return Err(io::Error::other("it is an input, or was made from another input with the same name"));
        }
        match fs::File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && replaces => save::write(path, text),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(io::Error::other("it exists; add --force to replace it"))
            }
            created => created?.write_all(text.as_bytes()),
        }
    }
}

impl Host for SessionHost<'_> {
    fn report(&self, mut report: Report) {
        let subject = report.file.clone();
        self.warnings.attach(&mut report, |file| !self.session.is_of_another_trace(file, &subject));
        let mut output = match self.session.json {
            true => Output { verbatim: json_line(&report), ..Output::new(report.status) },
            false => self.for_people(&report),
        };
        output.record = present::record(&report, &TracesView);
        match self.save(&report) {
            Ok(written) => output.messages.extend(written.map(|written| format!("Wrote {}\n", one_line(&written)))),
            Err(message) => {
                output.messages += &diagnostic::error(&message);
                output.status = Status::Invalid;
            }
        }
        self.tally.lock().unwrap().add(&report);
        self.console.print(0, output);
    }

    fn progress(&self, progress: Progress) {
        self.console.show_progress(0, || TracesView.activity(&progress));
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        Some(self.text_of(Path::new(path)).map_err(|error| error.to_string()))
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.console.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.workers
    }
}
