//! `alloy show`.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallscope_core::{Diagnostic, Sources};
use smallscope_verb::{
    Choice, Context, File, Options, Report, ReportOf, Runner, Status, Usage, Verb, Verdict, locate, ranges,
};

use super::{Instance, export};
use crate::eval::broken_facts;
use crate::model::ROOT_FILE;
use crate::saved::{Saved, Unbound};
use crate::{Model, Scene};

const EXAMPLES: &str = "\
Examples:
  smallscope alloy show saved.xml                     Show an instance that the Analyzer or `alloy run` has saved
  smallscope alloy show saved.xml --format dot        Turn it into a graph for Graphviz
  smallscope alloy show saved.xml --model edited.als  Also tell which facts of that model it breaks";

/// The effort for checking the facts, which is about a second's.
const POLLS: u64 = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ShowOptions {
    /// Read this model, and not the one that the instance embeds.
    #[option(file, value = "FILE")]
    pub model: Option<String>,
    /// Print the instance in this form; the rest then goes to standard error.
    #[option(short = 't', value = "FORM")]
    pub format: Option<SavedFormat>,
}

/// The forms that need no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SavedFormat {
    Table,
    Json,
    Dot,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SavedInstance {
    /// As the file has it.
    pub command: String,
    pub instance: Instance,
    /// There is a model that it fits, so that expressions can be evaluated in it.
    pub has_model: bool,
    /// With `format`.
    pub export: Option<String>,
}

pub struct ShowVerb;

impl Verb for ShowVerb {
    type Options = ShowOptions;
    type Result = SavedInstance;
    type Progress = Infallible;

    const USAGE: Usage = Usage {
        is_batchable: false,
        ..Usage::new("Show an instance that was saved as XML", "Instances, or `-` for standard input", EXAMPLES)
    };

    fn run(options: &ShowOptions, runner: &Runner<'_, Self::Result, Self::Progress>) {
        runner.report(show(options, runner).unwrap_or_else(|refusal| refusal.map(|()| None)));
    }
}

type Refusable<T> = Result<T, Box<Report<()>>>;

fn show(options: &ShowOptions, context: &Context<'_>) -> Refusable<ReportOf<SavedInstance>> {
    let opened = Opened::read(context)?;
    let command = opened.saved.command.clone();
    let message = if command.is_empty() { "A saved instance.".to_owned() } else { format!("Saved from `{command}`.") };
    let mut report = Report::new(&context.file().name, Verdict::Ok, Status::Success, message);
    let bound = opened.with_model(options.model.as_deref(), context);
    let has_model = bound.is_ok();
    report.notes = match bound {
        Ok((model, scene)) => notes_on_facts(&model, &scene, context),
        Err(refusal) if options.model.is_some() => return Err(refusal),
        Err(refusal) => vec![format!("Nothing can be checked or evaluated in it: {}.", refusal.message)],
    };
    let instance = super::instance(opened.saved.named());
    let export = options.format.map(|format| match format {
        SavedFormat::Table => export::table(&command, 0, &instance),
        SavedFormat::Json => export::json(&instance),
        SavedFormat::Dot => export::dot(&command, &instance),
    });
    Ok(report.with(SavedInstance { command, instance, has_model, export }))
}

fn notes_on_facts(model: &Model, scene: &Scene, context: &Context<'_>) -> Vec<String> {
    let Ok(broken) = broken_facts(model, scene, &context.budget().at_most(POLLS)) else {
        return vec!["The model's facts were not checked in it, as that takes too long.".to_owned()];
    };
    let note = |fact: &&crate::model::Formula| {
        let span = model[fact.body].span;
        let what = if fact.invariant { "the declaration of" } else { "the fact" };
        let line = ranges(&model.sources, &[span])[0].line;
        format!("It breaks {what} `{}`, at {}:{line}.", fact.name, model.sources[span.file].name)
    };
    broken.iter().map(note).collect()
}

/// The job's file, read as an instance.
pub(super) struct Opened {
    saved: Saved,
    /// That file alone.
    sources: Sources,
}

impl Opened {
    pub fn read(context: &Context<'_>) -> Refusable<Self> {
        let File { name, text } = context.file();
        let mut sources = Sources::default();
        sources.add(name, text.clone());
        match Saved::read(&sources[ROOT_FILE]) {
            Ok(saved) => Ok(Self { saved, sources }),
            Err(diagnostic) => Err(refusal(context, &sources, &[diagnostic])),
        }
    }

    /// With the model at `path`, or else with the one that it embeds.
    pub fn with_model(&self, path: Option<&str>, context: &Context<'_>) -> Refusable<(Model, Scene)> {
        let file = &context.file().name;
        let unreadable = |cause: &str| Box::new(Report::unreadable(file, cause));
        let model = match path {
            Some(path) => {
                let text = context.read(path).unwrap_or_else(|| Err("there is no such file".to_owned()));
                let text = text.map_err(|cause| unreadable(&format!("cannot read {path}: {cause}")))?;
                Model::read(path, &text, &|path| context.read(path))
            }
            None => self.saved.model().ok_or_else(|| unreadable("it embeds no model; name one with `--model`"))?,
        };
        let model = model.map_err(|rejected| refusal(context, &rejected.sources, &rejected.diagnostics))?;
        match self.saved.scene(&model, &context.budget()) {
            Ok(scene) => Ok((model, scene)),
            Err(Unbound::Stopped(stop)) => Err(context.stopped(file, stop, "the instance was not read").into()),
            Err(Unbound::Invalid(diagnostic)) => Err(refusal(context, &self.sources, &[diagnostic])),
        }
    }
}

fn refusal(context: &Context<'_>, sources: &Sources, diagnostics: &[Diagnostic]) -> Box<Report<()>> {
    Report::error(&context.file().name, locate(sources, diagnostics)).into()
}
