//! Turns the arguments of each verb into a job.

use std::path::{Path, PathBuf};

use smallscope_jobs::traces::{
    AnalyzeOptions, Cuts, DrawOptions, ExperimentOptions, ExploreOptions, FileKind, Format, Inputs, MutateOptions,
    PlotOptions, Runs, SliceOptions, TracesTask,
};

use super::args::{self, Making, ModelFiles, TraceFiles, Verb};
use super::paths::{has_extension, holds_traces, kind_of, name_of, sources};
use super::session::{Session, Target};
use crate::args::Common;
use crate::input::is_standard_stream;
use crate::work::Work;

/// A bounded simulation may never end, and one case should not hold up thousands.
const EXPERIMENT_TIMEOUT: f64 = 10.0;

impl Verb {
    pub fn into_work(self) -> Result<Work, String> {
        match self {
            Self::Analyze(arguments) => analyze(arguments),
            Self::Explore(arguments) => Ok(explore(arguments)),
            Self::Slice(arguments) => slice(arguments),
            Self::Mutate(arguments) => mutate(arguments),
            Self::Draw(arguments) => Ok(draw(arguments)),
            Self::Experiment(arguments) => Ok(experiment(arguments)),
            Self::Plot(arguments) => Ok(plot(arguments)),
        }?
        .into_work()
    }
}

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

impl ModelFiles {
    fn to_inputs(&self) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.model = self.model.as_deref().map(name_of);
        inputs
    }
}

impl TraceFiles {
    fn to_inputs(&self) -> Result<Inputs, String> {
        let mut inputs = Inputs::default();
        (inputs.traces, inputs.columns) = (sources(&self.files, self.columns.as_ref())?, self.columns.clone());
        Ok(inputs)
    }
}

impl args::Runs {
    fn into_options(self) -> Runs {
        let mut runs = Runs::default();
        runs.config = self.config.as_deref().map(name_of);
        (runs.loops, runs.depth, runs.random) = (self.loops, self.depth, self.random);
        (runs.generation, runs.partition) = (self.generation, self.partition);
        runs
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

fn analyze(mut arguments: args::Analyze) -> Result<Session, String> {
    let files = &mut arguments.inputs.files;
    // HIBOU takes the configuration after the multi-trace.
    let listed = files.extract_if(.., |file| kind_of(file) == FileKind::Configuration);
    let configs: Vec<PathBuf> = arguments.config.into_iter().chain(listed).collect();
    refuse_second("configurations", configs.iter())?;
    let model = files.first().is_some_and(|first| !holds_traces(first)).then(|| files.remove(0));
    let of_kind = |kind| files.iter().filter(move |file| kind_of(file) == kind);
    refuse_second("signatures", [&arguments.inputs.signature].into_iter().chain(of_kind(FileKind::Signature)))?;
    refuse_second("models", model.iter().chain(of_kind(FileKind::Interaction)))?;
    if files.is_empty() {
        return Err("there is no multi-trace to analyse; give a .htf file, a folder or logs after the model".to_owned());
    }
    let mut options = AnalyzeOptions::default();
    options.inputs = arguments.inputs.to_inputs()?;
    options.inputs.model = model.as_deref().map(name_of);
    options.config = configs.first().map(|config| name_of(config));
    (options.exact, options.explain, options.steps) = (arguments.exact, !arguments.brief, arguments.steps);
    Ok(session(TracesTask::Analyze(options), arguments.inputs.signature, &arguments.common, Target::Screen))
}

fn explore(arguments: args::Explore) -> Session {
    let mut options = ExploreOptions::default();
    (options.inputs, options.runs) = (arguments.inputs.to_inputs(), arguments.runs.into_options());
    (options.seed, options.limit) = (arguments.making.seed, arguments.limit);
    session(TracesTask::Explore(options), arguments.inputs.signature, &arguments.common, arguments.making.into_target())
}

fn slice(arguments: args::Slice) -> Result<Session, String> {
    let mut options = SliceOptions::default();
    (options.inputs, options.seed) = (arguments.inputs.to_inputs()?, arguments.making.seed);
    (options.cuts.keep, options.cuts.random, options.cuts.wide) = (arguments.keep, arguments.random, arguments.wide);
    let target = arguments.making.into_target();
    Ok(session(TracesTask::Slice(options), arguments.inputs.signature, &arguments.common, target))
}

fn mutate(arguments: args::Mutate) -> Result<Session, String> {
    let mut options = MutateOptions::default();
    (options.inputs, options.seed) = (arguments.inputs.to_inputs()?, arguments.making.seed);
    (options.mutation, options.count, options.changes) = (arguments.by, arguments.count, arguments.changes);
    let target = arguments.making.into_target();
    Ok(session(TracesTask::Mutate(options), arguments.inputs.signature, &arguments.common, target))
}

fn draw(arguments: args::Draw) -> Session {
    let is_plantuml = |out: &Path| has_extension(out, "puml") || has_extension(out, "plantuml");
    let by_name = if arguments.out.as_deref().is_some_and(is_plantuml) { Format::Plantuml } else { Format::Svg };
    let mut options = DrawOptions::default();
    (options.inputs, options.format) = (arguments.inputs.to_inputs(), arguments.format.unwrap_or(by_name));
    let target = file_target(arguments.out, arguments.force);
    session(TracesTask::Draw(options), arguments.inputs.signature, &arguments.common, target)
}

fn experiment(arguments: args::Experiment) -> Session {
    let mut cuts = Cuts::default();
    (cuts.random, cuts.wide) = (arguments.slices, arguments.wide);
    let mut options = ExperimentOptions::default();
    (options.inputs, options.runs, options.cuts) = (arguments.inputs.to_inputs(), arguments.runs.into_options(), cuts);
    (options.mutants, options.seed) = (!arguments.no_mutants, arguments.making.seed);
    (options.methods, options.tries, options.case) = (arguments.method, arguments.tries, arguments.case);
    let target = arguments.making.into_target();
    let mut session = session(TracesTask::Experiment(options), arguments.inputs.signature, &arguments.common, target);
    session.limits.timeout.get_or_insert(EXPERIMENT_TIMEOUT);
    session
}

fn plot(arguments: args::Plot) -> Session {
    let (task, target) = (TracesTask::Plot(PlotOptions::default()), file_target(arguments.out, arguments.force));
    Session { carried: arguments.tables, ..session(task, PathBuf::new(), &arguments.common, target) }
}
