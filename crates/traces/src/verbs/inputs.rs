//! Finds and reads a job's files.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallscope_core::{Diagnostic, FileId, MAX_SOURCE_BYTES, Sources};
use smallscope_verb::{File, OptionValue, Options, Shape, locate};

use super::files::{columns_of, format_of};
use super::{FileKind, Refusable, Report, Runner, refusal};
use crate::experiment::Table;
use crate::{
    Analysis, Config, Model, Recording, Signature, read_config, read_logs, read_model, read_multitrace, read_signature,
};

/// The longest multi-trace or log file.
pub const MAX_LOG_BYTES: usize = 256 << 20;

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
    /// CSV or JSON-lines files, one per component.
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
        let signature = names_of(files, FileKind::Signature).next().or(files.first().map(|file| file.name.as_str()))?;
        let model = self.model.as_deref().or_else(|| names_of(files, FileKind::Interaction).next());
        Some([signature].into_iter().chain(model).map(str::to_owned).collect())
    }

    /// Those, and then the multi-traces.
    pub(super) fn with_traces(&self, files: &[File]) -> Option<Vec<String>> {
        let mut operands = self.model_operands(files)?;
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

fn names_of(files: &[File], kind: FileKind) -> impl Iterator<Item = &str> {
    files.iter().map(|file| file.name.as_str()).filter(move |name| FileKind::of(name) == kind)
}

pub(super) struct Reader<'a> {
    pub runner: &'a Runner<'a>,
    pub signature_file: &'a File,
}

/// A multi-trace, with the texts that its places refer to.
pub(super) struct Loaded {
    pub recording: Recording,
    pub sources: Sources,
}

pub(super) fn has_options(file: &File) -> bool {
    !matches!(FileKind::of(&file.name), FileKind::Log | FileKind::MultiTrace | FileKind::Other)
        && file.text.contains("@analyze_option")
}

pub(super) fn rejected(file: &str, sources: &Sources, fault: Diagnostic) -> Box<Report> {
    Box::new(Report::error(file, locate(sources, &[fault])))
}

impl<'a> Reader<'a> {
    /// Lends the job's files to `work`, and reports why they were refused, if they were.
    pub fn lend(runner: &'a Runner<'a>, work: impl FnOnce(&Self) -> Refusable<()>) {
        let signature = runner.files.iter().find(|file| FileKind::of(&file.name) == FileKind::Signature);
        if let Err(report) = work(&Self { runner, signature_file: signature.unwrap_or(runner.file()) }) {
            runner.report(*report);
        }
    }

    pub fn carried(&self, kind: FileKind) -> impl Iterator<Item = &'a str> + use<'a> {
        names_of(self.runner.files, kind)
    }

    /// A second file of a kind of which only one is read would be left out.
    fn refuse_second(&self, kind: FileKind, plural: &str) -> Refusable<()> {
        let [first, second, ..] = self.carried(kind).collect::<Vec<_>>()[..] else { return Ok(()) };
        Err(refusal(
            second,
            &format!("there are two {plural}, `{first}` and `{second}`; keep each in its own document"),
        ))
    }

    fn add(&self, sources: &mut Sources, name: &str, limit: usize) -> Refusable<FileId> {
        match self.runner.read(name) {
            Some(Ok(text)) if text.len() > limit => {
                Err(refusal(name, &format!("the file is larger than the limit of {} MiB", limit >> 20)))
            }
            Some(Ok(text)) => Ok(sources.add(name, text)),
            Some(Err(cause)) => Err(refusal(name, &cause)),
            None => Err(refusal(name, "there is no such file")),
        }
    }

    pub fn signature(&self) -> Refusable<Signature> {
        self.refuse_second(FileKind::Signature, "signatures")?;
        let name = &self.signature_file.name;
        let mut sources = Sources::default();
        let file = self.add(&mut sources, name, MAX_SOURCE_BYTES)?;
        read_signature(&sources, file).map_err(|fault| rejected(name, &sources, fault))
    }

    pub fn model_name<'s>(&'s self, inputs: &'s Inputs) -> &'s str {
        inputs
            .model
            .as_deref()
            .or_else(|| self.carried(FileKind::Interaction).next())
            .unwrap_or(&self.signature_file.name)
    }

    pub fn model(&self, inputs: &Inputs) -> Refusable<Model> {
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

    pub fn trace(&self, source: &Source, inputs: &Inputs, signature: &Signature) -> Refusable<Loaded> {
        let mut sources = Sources::default();
        let mut add = |name: &str| {
            let added = self.add(&mut sources, name, MAX_LOG_BYTES);
            added.map_err(|report| Box::new(Report { file: source.name.clone(), ..*report }))
        };
        let recording = if source.logs.is_empty() {
            let file = add(&source.name)?;
            read_multitrace(&sources, file, signature)
        } else {
            let logs = source.logs.iter().map(|name| Ok((add(name)?, format_of(name))));
            let logs = logs.collect::<Refusable<Vec<_>>>()?;
            read_logs(&sources, &logs, columns_of(inputs.columns.as_ref()), signature)
        };
        Ok(Loaded { recording: recording.map_err(|fault| rejected(&source.name, &sources, fault))?, sources })
    }
}
