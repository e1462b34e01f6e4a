//! Finds and reads a job's files.

use smallscope_core::{Diagnostic, FileId, Sources};
use smallscope_traces::experiment::Table;
use smallscope_traces::{
    Analysis, Config, Model, Recording, Signature, read_config, read_logs, read_model, read_multitrace, read_signature,
};

use super::{Outcome, refusal};
use crate::runner::{Runner, locate};
use crate::traces::files::{columns_of, format_of};
use crate::traces::{FileKind, Inputs, MAX_LOG_BYTES, Source};
use crate::{File, MAX_SOURCE_BYTES, Report};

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
    pub fn new(first: &'a File, runner: &'a Runner<'a>) -> Self {
        Self {
            runner,
            signature_file: runner
                .job
                .files
                .iter()
                .find(|file| FileKind::of(&file.name) == FileKind::Signature)
                .unwrap_or(first),
        }
    }

    pub fn carried(&self, kind: FileKind) -> impl Iterator<Item = &'a str> + use<'a> {
        self.runner.job.files.iter().map(|file| file.name.as_str()).filter(move |name| FileKind::of(name) == kind)
    }

    /// A second file of a kind of which only one is read would be left out.
    fn refuse_second(&self, kind: FileKind, plural: &str) -> Outcome<()> {
        let [first, second, ..] = self.carried(kind).collect::<Vec<_>>()[..] else { return Ok(()) };
        Err(refusal(
            second,
            &format!("there are two {plural}, `{first}` and `{second}`; keep each in its own document"),
        ))
    }

    fn add(&self, sources: &mut Sources, name: &str, limit: usize) -> Outcome<FileId> {
        match self.runner.read(name) {
            Some(Ok(text)) if text.len() > limit => {
                Err(refusal(name, &format!("the file is larger than the limit of {} MiB", limit >> 20)))
            }
            Some(Ok(text)) => Ok(sources.add(name, text)),
            Some(Err(cause)) => Err(refusal(name, &cause)),
            None => Err(refusal(name, "there is no such file")),
        }
    }

    pub fn signature(&self) -> Outcome<Signature> {
        self.refuse_second(FileKind::Signature, "signatures")?;
        let (name, mut sources) = (&self.signature_file.name, Sources::default());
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

    pub fn model(&self, inputs: &Inputs) -> Outcome<Model> {
        self.refuse_second(FileKind::Signature, "signatures")?;
        if inputs.model.is_none() {
            self.refuse_second(FileKind::Interaction, "models")?;
        }
        let (name, mut sources) = (self.model_name(inputs), Sources::default());
        let signature = self.add(&mut sources, &self.signature_file.name, MAX_SOURCE_BYTES)?;
        let interaction = (name != self.signature_file.name).then(|| self.add(&mut sources, name, MAX_SOURCE_BYTES));
        let model = read_model(&sources, signature, interaction.transpose()?);
        model.map_err(|fault| rejected(&sources[fault.span.file].name, &sources, fault))
    }

    pub fn config(&self, name: &str, signature: &Signature) -> Outcome<Config> {
        let mut sources = Sources::default();
        let file = self.add(&mut sources, name, MAX_SOURCE_BYTES)?;
        read_config(&sources, file, signature).map_err(|fault| rejected(name, &sources, fault))
    }

    pub fn analysis(&self, name: &str, signature: &Signature) -> Outcome<Analysis> {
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
        let logs = self.runner.job.files.iter().filter(may_be_log);
        let logs: Vec<String> = logs.map(|file| file.name.clone()).collect();
        let logs = (!logs.is_empty()).then(|| Source::new(logs.join(" + "), logs));
        self.carried(FileKind::MultiTrace).map(|name| Source::new(name.to_owned(), Vec::new())).chain(logs).collect()
    }

    /// There is at least one.
    pub fn traces(&self, inputs: &Inputs) -> Outcome<Vec<Source>> {
        let traces = if inputs.traces.is_empty() { self.carried_traces(inputs) } else { inputs.traces.clone() };
        let none = || refusal(&self.signature_file.name, "there is no multi-trace: add a `.htf` file, or logs");
        Some(traces).filter(|traces| !traces.is_empty()).ok_or_else(none)
    }

    pub fn trace(&self, source: &Source, inputs: &Inputs, signature: &Signature) -> Outcome<Loaded> {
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
            let logs = logs.collect::<Outcome<Vec<_>>>()?;
            read_logs(&sources, &logs, columns_of(inputs.columns.as_ref()), signature)
        };
        Ok(Loaded { recording: recording.map_err(|fault| rejected(&source.name, &sources, fault))?, sources })
    }
}
