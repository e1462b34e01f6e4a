//! Finds and reads a job's files.

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallscope_core::{Diagnostic, FileId, MAX_SOURCE_BYTES, Sources};
use smallscope_verb::{File, OptionValue, Options, Shape, Warning, locate};

use super::files::format_of;
use super::places::Places;
use super::{FileKind, LogOptions, Refusable, Report, Runner, has_diagram, refusal};
use crate::experiment::Table;
use crate::model::Interaction;
use crate::{
    Analysis, Config, LogFormat, Model, MultiTrace, Signature, read_config, read_diagrams, read_logs, read_model,
    read_multitrace, read_signature,
};

/// The longest multi-trace or log file.
pub const MAX_LOG_BYTES: usize = 256 << 20;
/// Nobody reads more of them about one diagram.
const MOST_WARNINGS: usize = 50;

/// Which files play which part. Those that the job does not carry are asked of the front end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesInputs"))]
#[serde(default)]
#[non_exhaustive]
pub struct Inputs {
    /// The interaction. Without it, the job's one `.hif` file, or else the signature's file.
    #[option(operand, file)]
    pub model: Option<String>,
    /// Without any: each of the job's `.htf` files, and all of its logs as one multi-trace.
    #[option(operand, file)]
    pub traces: Vec<Source>,
    /// The columns of a log, if they have other names than these.
    #[option(value = "LIFELINE,DIRECTION,MESSAGE")]
    pub columns: Option<ColumnNames>,
    /// Take only this one of a file's diagrams, counting from 1.
    #[option(positive)]
    pub diagram: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesColumns"))]
pub struct ColumnNames(pub [String; 3]);

impl OptionValue for ColumnNames {
    const SHAPE: Shape = Shape::Custom {
        parse: |text| match text.split(',').map(str::trim).collect::<Vec<_>>() {
            names if names.len() == 3 => Ok(names.into()),
            _ => Err("expected three names, as in host,event,type".to_owned()),
        },
        print: |names| names.as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(","),
    };
}

/// Where one multi-trace is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSource"))]
#[serde(default)]
#[non_exhaustive]
pub struct Source {
    /// A `.htf` file, or what to call the logs.
    pub name: String,
    /// The files that hold its events.
    pub logs: Vec<String>,
}

impl Source {
    pub fn new(name: String, logs: Vec<String>) -> Self {
        Self { name, logs }
    }
}

impl Inputs {
    /// The signature and the model, as a command line names them.
    pub(super) fn model_operands(&self, files: &[File]) -> Option<Vec<String>> {
        let signature = main_file(files).or(files.first())?.name.as_str();
        let model = self.model.as_deref().or_else(|| names_of(files, FileKind::Interaction).next());
        Some([signature].into_iter().chain(model).map(str::to_owned).collect())
    }

    /// Those, and then the multi-traces.
    pub(super) fn with_traces(&self, files: &[File]) -> Option<Vec<String>> {
        Some([self.model_operands(files)?, self.trace_operands(files)?].concat())
    }

    pub(super) fn trace_operands(&self, files: &[File]) -> Option<Vec<String>> {
        let mut operands = Vec::new();
        if self.traces.is_empty() {
            let carried = [FileKind::MultiTrace, FileKind::Log].into_iter().flat_map(|kind| names_of(files, kind));
            operands.extend(carried.map(str::to_owned));
        }
        // All logs on one command line are one multi-trace.
        if self.traces.iter().filter(|source| !source.logs.is_empty()).count() > 1 {
            return None;
        }
        for source in &self.traces {
            operands.extend_from_slice(if source.logs.is_empty() {
                std::slice::from_ref(&source.name)
            } else {
                &source.logs
            });
        }
        Some(operands)
    }
}

/// The signature or the diagram, where a file is plainly one.
fn main_file(files: &[File]) -> Option<&File> {
    let of_kind = |kind| files.iter().filter(move |file| FileKind::of(&file.name) == kind);
    let diagram =
        || of_kind(FileKind::Diagram).find(|file| has_diagram(&file.text)).or(of_kind(FileKind::Diagram).next());
    of_kind(FileKind::Signature)
        .next()
        .or_else(|| diagram().filter(|_| of_kind(FileKind::Interaction).next().is_none()))
}

pub(super) fn names_of(files: &[File], kind: FileKind) -> impl Iterator<Item = &str> {
    files.iter().map(|file| file.name.as_str()).filter(move |name| FileKind::of(name) == kind)
}

pub(super) struct Reader<'a> {
    pub runner: &'a Runner<'a>,
    /// The signature, or the diagram.
    pub signature_file: &'a File,
    /// Those that the next report is to carry.
    warnings: &'a Mutex<Vec<Warning>>,
}

pub(super) fn has_options(file: &File) -> bool {
    !matches!(
        FileKind::of(&file.name),
        FileKind::Log | FileKind::MultiTrace | FileKind::Other | FileKind::Diagram | FileKind::Mapping
    ) && file.text.contains("@analyze_option")
}

pub(super) fn rejected(file: &str, sources: &Sources, fault: Diagnostic) -> Box<Report> {
    Box::new(Report::error(file, locate(sources, &[fault])))
}

impl<'a> Reader<'a> {
    /// Lends the job's files to `work`, and reports why they were refused, if they were.
    pub fn lend(outer: &Runner<'_>, work: impl FnOnce(&Reader<'_>) -> Refusable<()>) {
        let warnings = &Mutex::new(Vec::new());
        let on_report = &|mut report: Report| {
            report.warnings.append(&mut warnings.lock().unwrap_or_else(PoisonError::into_inner));
            (outer.on_report)(report);
        };
        let runner = &Runner { on_report, ..*outer };
        let signature_file = main_file(runner.files).unwrap_or(runner.file());
        if let Err(report) = work(&Reader { runner, signature_file, warnings }) {
            runner.report(*report);
        }
    }

    pub fn is_diagram(&self) -> bool {
        match FileKind::of(&self.signature_file.name) {
            FileKind::Doubtful | FileKind::Other => has_diagram(&self.signature_file.text),
            kind => kind == FileKind::Diagram,
        }
    }

    /// A document may hold nothing but logs and their mapping, to draft a diagram from.
    pub fn has_model(&self) -> bool {
        let is_model = |file: &File| !matches!(FileKind::of(&file.name), FileKind::Log | FileKind::Mapping);
        self.runner.files.iter().any(is_model)
    }

    pub fn carried(&self, kind: FileKind) -> impl Iterator<Item = &'a str> + use<'a> {
        names_of(self.runner.files, kind)
    }

    /// A second file of a kind of which only one is read would be left out.
    pub fn refuse_second(&self, kind: FileKind, plural: &str) -> Refusable<()> {
        let [first, second, ..] = self.carried(kind).collect::<Vec<_>>()[..] else { return Ok(()) };
        Err(refusal(
            second,
            &format!("there are two {plural}, `{first}` and `{second}`; keep each in its own document"),
        ))
    }

    pub fn add(&self, sources: &mut Sources, name: &str, limit: usize) -> Refusable<FileId> {
        match self.runner.read(name) {
            Some(Ok(text)) if text.len() > limit => {
                Err(refusal(name, &format!("the file is larger than the limit of {} MiB", limit >> 20)))
            }
            Some(Ok(text)) => Ok(sources.add(name, text)),
            Some(Err(cause)) => Err(refusal(name, &cause)),
            None => Err(refusal(name, "there is no such file")),
        }
    }

    /// The model's names, for a verb that needs no interaction.
    pub fn names(&self, inputs: &Inputs) -> Refusable<Model> {
        if self.is_diagram() {
            return self.diagram(inputs);
        }
        self.refuse_second(FileKind::Signature, "signatures")?;
        let name = &self.signature_file.name;
        let mut sources = Sources::default();
        let file = self.add(&mut sources, name, MAX_SOURCE_BYTES)?;
        let signature = read_signature(&sources, file).map_err(|fault| rejected(name, &sources, fault))?;
        Ok(Model { signature, interaction: Interaction::Empty })
    }

    fn diagram(&self, inputs: &Inputs) -> Refusable<Model> {
        let name = &self.signature_file.name;
        let mut sources = Sources::default();
        let file = self.add(&mut sources, name, MAX_SOURCE_BYTES)?;
        let chosen = inputs.diagram.map(|number| number as usize);
        let read = read_diagrams(&mut sources, file, chosen, &|path| self.runner.read(path));
        let diagrams = read.map_err(|fault| rejected(name, &sources, fault))?;
        let is_unread = |file: &&File| sources.iter().all(|source| source.name != file.name);
        let is_diagram = |file: &&File| FileKind::of(&file.name) == FileKind::Diagram && has_diagram(&file.text);
        let carried = self.runner.files.iter().filter(is_unread).find(is_diagram).map(|file| &file.name);
        if let Some(other) = inputs.model.as_ref().or(carried) {
            return Err(refusal(other, &format!("there are two models, `{name}` and `{other}`; keep one")));
        }
        let places = Places::new(&sources);
        let warnings = diagrams.warnings.into_iter().map(|warning| {
            let range = places.range(warning.span);
            Warning::new("diagram", warning.message, &sources[warning.span.file].name, range.line, range.column)
        });
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(warnings.take(MOST_WARNINGS));
        Ok(diagrams.model)
    }

    pub fn model_name<'s>(&'s self, inputs: &'s Inputs) -> &'s str {
        inputs
            .model
            .as_deref()
            .or_else(|| self.carried(FileKind::Interaction).next())
            .unwrap_or(&self.signature_file.name)
    }

    pub fn model(&self, inputs: &Inputs) -> Refusable<Model> {
        if self.is_diagram() {
            return self.diagram(inputs);
        }
        self.refuse_second(FileKind::Signature, "signatures")?;
        if inputs.model.is_none() {
            self.refuse_second(FileKind::Interaction, "models")?;
        }
        let name = self.model_name(inputs);
        let mut sources = Sources::default();
        let signature = self.add(&mut sources, &self.signature_file.name, MAX_SOURCE_BYTES)?;
        let interaction = (name != self.signature_file.name).then(|| self.add(&mut sources, name, MAX_SOURCE_BYTES));
        let model = read_model(&sources, signature, interaction.transpose()?);
        model.map_err(|fault| rejected(&sources[fault.span.file].name, &sources, fault))
    }

    pub fn config(&self, name: &str, signature: &Signature) -> Refusable<Config> {
        if name == self.signature_file.name && self.is_diagram() {
            return Ok(Config::default());
        }
        let mut sources = Sources::default();
        let file = self.add(&mut sources, name, MAX_SOURCE_BYTES)?;
        read_config(&sources, file, signature).map_err(|fault| rejected(name, &sources, fault))
    }

    pub fn analysis(&self, name: &str, signature: &Signature) -> Refusable<Analysis> {
        let analysis = self.config(name, signature)?.analysis;
        analysis.ok_or_else(|| refusal(name, "this file has no `@analyze_option` section"))
    }

    /// The multi-traces among the job's own files.
    pub fn carried_traces(&self, inputs: &Inputs) -> Vec<Source> {
        let may_be_log = |file: &&File| match FileKind::of(&file.name) {
            FileKind::Log => !Table::is_table(&file.text),
            FileKind::Doubtful => {
                let is_model = file.name == self.signature_file.name || file.name == self.model_name(inputs);
                !is_model && !has_options(file) && !file.text.trim().is_empty()
            }
            _ => false,
        };
        let logs = self.runner.files.iter().filter(may_be_log);
        let logs: Vec<String> = logs.map(|file| file.name.clone()).collect();
        let logs = (!logs.is_empty()).then(|| Source::new(logs.join(" + "), logs));
        self.carried(FileKind::MultiTrace).map(|name| Source::new(name.to_owned(), Vec::new())).chain(logs).collect()
    }

    /// There is at least one.
    pub fn traces(&self, inputs: &Inputs) -> Refusable<Vec<Source>> {
        let traces = if inputs.traces.is_empty() { self.carried_traces(inputs) } else { inputs.traces.clone() };
        let none = || refusal(&self.signature_file.name, "there is no multi-trace: add a `.htf` file, or logs");
        Some(traces).filter(|traces| !traces.is_empty()).ok_or_else(none)
    }

    /// Adds the files of a multi-trace to `sources`.
    pub fn load(&self, source: &Source, sources: &mut Sources) -> Refusable<Vec<(FileId, LogFormat)>> {
        let names = if source.logs.is_empty() { std::slice::from_ref(&source.name) } else { &source.logs };
        let added = names.iter().map(|name| Ok((self.add(sources, name, MAX_LOG_BYTES)?, format_of(name))));
        added.collect::<Refusable<_>>().map_err(|report| Box::new(Report { file: source.name.clone(), ..*report }))
    }

    /// In the model's own actions.
    pub fn trace(&self, source: &Source, inputs: &Inputs, model: &Model) -> Refusable<MultiTrace> {
        let mut sources = Sources::default();
        let files = self.load(source, &mut sources)?;
        let recording = match source.logs.is_empty() {
            true => read_multitrace(&sources, files[0].0, model.signature()),
            false => read_logs(&sources, &files, &LogOptions::default().applied(Default::default(), inputs), model),
        };
        Ok(recording.map_err(|fault| rejected(&source.name, &sources, fault))?.trace)
    }
}
