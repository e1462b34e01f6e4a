//! Turns the arguments of each verb into a job.

use std::path::PathBuf;

use smallscope_jobs::traces::{FileKind, Format, Inputs, LogOptions, PlotOptions, Source, TracesTask};
use smallscope_native::args::Common;
use smallscope_native::input::is_standard_stream;
use smallscope_native::work::Work;

use super::args::{self, Drawing, Making};
use super::paths::{Reading, has_extension, holds_traces, kind_of, name_of, sources};
use super::session::{Session, Target};
use crate::engine::Arguments;

/// A bounded simulation may never end, and one case should not hold up thousands.
const EXPERIMENT_TIMEOUT: f64 = 10.0;

fn session(task: TracesTask, signature: PathBuf, common: &Common, target: Target) -> Session {
    Session {
        task,
        carried: vec![signature],
        limits: common.limits(),
        threads: common.threads(),
        json: common.json,
        target,
    }
}

impl Making {
    fn into_target(self) -> Target {
        let folder = self.out.filter(|out| !is_standard_stream(out));
        folder.map_or(Target::Screen, |path| Target::Folder { path, replaces: self.force })
    }
}

fn file_target(out: Option<PathBuf>, replaces: bool) -> Target {
    out.filter(|out| !is_standard_stream(out)).map_or(Target::Screen, |path| Target::File { path, replaces })
}

fn refuse_second<'a>(plural: &str, paths: impl Iterator<Item = &'a PathBuf>) -> Result<(), String> {
    let [first, second, ..] = paths.collect::<Vec<_>>()[..] else { return Ok(()) };
    Err(format!("there are two {plural}, {} and {}; give one", first.display(), second.display()))
}

/// Takes a mapping out of the operands.
fn take_mapping(files: &mut Vec<PathBuf>, logs: &mut LogOptions) -> Result<(), String> {
    let listed = files.extract_if(.., |file| kind_of(file) == FileKind::Mapping);
    let mappings: Vec<PathBuf> = logs.map.iter().map(PathBuf::from).chain(listed).collect();
    logs.map = mappings.first().map(|mapping| name_of(mapping));
    refuse_second("mappings", mappings.iter())
}

fn plain_sources(files: &[PathBuf], inputs: &Inputs) -> Result<Vec<Source>, String> {
    sources(files, Reading { inputs, logs: &LogOptions::default(), has_free_names: false })
}

impl Drawing {
    /// The format that the name of the file to write stands for.
    fn format(&self) -> Option<Format> {
        let endings = [
            ("puml", Format::Plantuml),
            ("plantuml", Format::Plantuml),
            ("mmd", Format::Mermaid),
            ("mermaid", Format::Mermaid),
            ("svg", Format::Svg),
        ];
        let out = self.out.as_deref()?;
        endings.into_iter().find(|(ending, _)| has_extension(out, ending)).map(|(_, format)| format)
    }
}

impl Arguments for args::Analyze {
    fn into_work(mut self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let files = &mut self.inputs.files;
        // HIBOU takes the configuration after the multi-trace.
        let listed = files.extract_if(.., |file| kind_of(file) == FileKind::Configuration);
        let configs: Vec<PathBuf> = options.config.iter().map(PathBuf::from).chain(listed).collect();
        refuse_second("configurations", configs.iter())?;
        take_mapping(files, &mut options.logs)?;
        let is_diagram = kind_of(&self.inputs.signature) == FileKind::Diagram;
        let has_free_names = is_diagram || options.logs.map.is_some();
        let is_model = |first: &PathBuf| {
            if has_free_names { kind_of(first) == FileKind::Interaction } else { !holds_traces(first) }
        };
        let model = files.first().is_some_and(is_model).then(|| files.remove(0));
        let of_kind = |kind| files.iter().filter(move |file| kind_of(file) == kind);
        refuse_second("signatures", [&self.inputs.signature].into_iter().chain(of_kind(FileKind::Signature)))?;
        refuse_second("models", model.iter().chain(of_kind(FileKind::Interaction)))?;
        refuse_second("models", [&self.inputs.signature].into_iter().chain(of_kind(FileKind::Diagram)))?;
        if files.is_empty() {
            return Err(
                "there is no multi-trace to analyse; give a .htf file, a folder or logs after the model".to_owned()
            );
        }
        let reading = Reading { inputs: &options.inputs, logs: &options.logs, has_free_names };
        options.inputs.traces = sources(&self.inputs.files, reading)?;
        options.each_session = self.common.json;
        options.inputs.model = model.as_deref().map(name_of);
        options.config = configs.first().map(|config| name_of(config));
        session(TracesTask::Analyze(options), self.inputs.signature, &self.common, Target::Screen).into_work()
    }
}

impl Arguments for args::Explore {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.inputs.model = self.inputs.model.as_deref().map(name_of);
        session(TracesTask::Explore(options), self.inputs.signature, &self.common, self.making.into_target())
            .into_work()
    }
}

impl Arguments for args::Slice {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.inputs.traces = plain_sources(&self.inputs.files, &options.inputs)?;
        session(TracesTask::Slice(options), self.inputs.signature, &self.common, self.making.into_target()).into_work()
    }
}

impl Arguments for args::Mutate {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.inputs.traces = plain_sources(&self.inputs.files, &options.inputs)?;
        session(TracesTask::Mutate(options), self.inputs.signature, &self.common, self.making.into_target()).into_work()
    }
}

impl Arguments for args::Draw {
    fn into_work(self) -> Result<Work, String> {
        let format = self.drawing.format().filter(|_| !self.flags.is_given("format"));
        let mut options = self.flags.options;
        options.inputs.model = self.inputs.model.as_deref().map(name_of);
        options.format = format.unwrap_or(options.format);
        let target = file_target(self.drawing.out, self.drawing.force);
        session(TracesTask::Draw(options), self.inputs.signature, &self.common, target).into_work()
    }
}

impl Arguments for args::Infer {
    fn into_work(mut self) -> Result<Work, String> {
        let format = self.drawing.format().filter(|_| !self.flags.is_given("format"));
        let mut options = self.flags.options;
        options.format = format.unwrap_or(options.format);
        take_mapping(&mut self.files, &mut options.logs)?;
        let reading = Reading { inputs: &options.inputs, logs: &options.logs, has_free_names: true };
        options.inputs.traces = sources(&self.files, reading)?;
        // A job carries a file, and this verb has no model.
        let first = options.inputs.traces.iter().flat_map(|source| &source.logs).next();
        let first = PathBuf::from(first.ok_or("there is no log to draft a diagram from")?);
        let target = file_target(self.drawing.out, self.drawing.force);
        session(TracesTask::Infer(options), first, &self.common, target).into_work()
    }
}

impl Arguments for args::Experiment {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.inputs.model = self.inputs.model.as_deref().map(name_of);
        let target = self.making.into_target();
        let mut session = session(TracesTask::Experiment(options), self.inputs.signature, &self.common, target);
        session.limits.timeout.get_or_insert(EXPERIMENT_TIMEOUT);
        session.into_work()
    }
}

impl Arguments for args::Plot {
    fn into_work(self) -> Result<Work, String> {
        let task = TracesTask::Plot(PlotOptions::default());
        let target = file_target(self.out, self.force);
        Session { carried: self.tables, ..session(task, PathBuf::new(), &self.common, target) }.into_work()
    }
}
