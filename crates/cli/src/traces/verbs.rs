//! Turns the arguments of each verb into a job.

use std::path::{Path, PathBuf};

use smallscope_jobs::traces::{FileKind, Format, PlotOptions, TracesTask};
use smallscope_native::args::Common;
use smallscope_native::input::is_standard_stream;
use smallscope_native::work::Work;

use super::args::{self, Making};
use super::paths::{has_extension, holds_traces, kind_of, name_of, sources};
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

impl Arguments for args::Analyze {
    fn into_work(mut self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let files = &mut self.inputs.files;
        // HIBOU takes the configuration after the multi-trace.
        let listed = files.extract_if(.., |file| kind_of(file) == FileKind::Configuration);
        let configs: Vec<PathBuf> = options.config.iter().map(PathBuf::from).chain(listed).collect();
        refuse_second("configurations", configs.iter())?;
        let model = files.first().is_some_and(|first| !holds_traces(first)).then(|| files.remove(0));
        let of_kind = |kind| files.iter().filter(move |file| kind_of(file) == kind);
        refuse_second("signatures", [&self.inputs.signature].into_iter().chain(of_kind(FileKind::Signature)))?;
        refuse_second("models", model.iter().chain(of_kind(FileKind::Interaction)))?;
        if files.is_empty() {
            return Err(
                "there is no multi-trace to analyse; give a .htf file, a folder or logs after the model".to_owned()
            );
        }
        options.inputs.traces = sources(&self.inputs.files, options.inputs.columns.as_ref())?;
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
        options.inputs.traces = sources(&self.inputs.files, options.inputs.columns.as_ref())?;
        session(TracesTask::Slice(options), self.inputs.signature, &self.common, self.making.into_target()).into_work()
    }
}

impl Arguments for args::Mutate {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.inputs.traces = sources(&self.inputs.files, options.inputs.columns.as_ref())?;
        session(TracesTask::Mutate(options), self.inputs.signature, &self.common, self.making.into_target()).into_work()
    }
}

impl Arguments for args::Draw {
    fn into_work(self) -> Result<Work, String> {
        let is_plantuml = |out: &Path| has_extension(out, "puml") || has_extension(out, "plantuml");
        let is_named_for_plantuml = !self.flags.is_given("format") && self.out.as_deref().is_some_and(is_plantuml);
        let mut options = self.flags.options;
        options.inputs.model = self.inputs.model.as_deref().map(name_of);
        if is_named_for_plantuml {
            options.format = Format::Plantuml;
        }
        session(TracesTask::Draw(options), self.inputs.signature, &self.common, file_target(self.out, self.force))
            .into_work()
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
