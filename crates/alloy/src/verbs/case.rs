//! A job's model, and the reports that any verb may give on it.

use smallscope_alloy_syntax::{Dialect, has_model};
use smallscope_core::Source;
use smallscope_sat::Backend;
use smallscope_verb::{Context, File, Report, ReportOf, Runner, Status, Verdict, locate};

use crate::saved::is_saved;
use crate::{Halt, Model};

/// The help for a verb's files.
pub const MODELS: &str = "Models, or `-` for standard input";

/// A model that has been read, and the job that it belongs to.
pub struct Case<'a> {
    pub file: &'a str,
    pub model: &'a Model,
    pub context: &'a Context<'a>,
}

impl Case<'_> {
    /// Reads the job's model and lends it to `work`, or else reports what is wrong with it.
    pub fn open<R: Send, P>(runner: &Runner<'_, R, P>, work: impl FnOnce(&Case<'_>)) {
        let File { name, text } = runner.file();
        if let Some(refusal) = refuse_saved(runner.file()) {
            return runner.report(refusal);
        }
        match Model::read(name, text, &|path| runner.read(path)) {
            Ok(model) => work(&Case { file: name, model: &model, context: runner.context }),
            Err(rejected) => runner.report(Report::error(name, locate(&rejected.sources, &rejected.diagnostics))),
        }
    }

    pub fn report<R>(&self, verdict: Verdict, status: Status, message: String) -> ReportOf<R> {
        Report { notes: notes_on(self.model), ..Report::new(self.file, verdict, status, message) }
    }

    pub fn halted<R>(&self, halt: Halt, unfinished: &str) -> ReportOf<R> {
        match halt {
            Halt::Stopped(stop) => self.context.stopped(self.file, stop, unfinished),
            Halt::Invalid(diagnostic) => Report::error(self.file, locate(&self.model.sources, &[diagnostic])),
            Halt::Unsupported(diagnostic) => {
                let report = self.report(
                    Verdict::Unsupported,
                    Status::Undecided,
                    format!("No verdict: {}.", diagnostic.message),
                );
                Report { diagnostics: locate(&self.model.sources, &[diagnostic]), ..report }
            }
            Halt::Unproved(steps) => {
                let message = format!(
                    "No verdict: there is no further trace of up to {steps} states, but there may be longer ones."
                );
                self.report(Verdict::Unknown, Status::Undecided, message)
            }
            Halt::Unconfirmed => {
                let message =
                    "No verdict: the solver's answer did not stand up to checking. This is a defect in smallscope.";
                self.report(Verdict::Unknown, Status::Undecided, message.to_owned())
            }
        }
    }

    /// The SAT back end of that name, or a message that lists them.
    pub fn backend(name: Option<&str>) -> Result<Backend, String> {
        let names = || Backend::ALL.iter().map(|backend| backend.name()).collect::<Vec<_>>().join(", ");
        let unknown = |name| format!("there is no solver `{name}`; choose from {}", names());
        name.map_or(Ok(Backend::default()), |name| Backend::from_name(name).ok_or_else(|| unknown(name)))
    }
}

/// The report on a saved instance that is given in the place of a model.
pub fn refuse_saved<R>(File { name, text }: &File) -> Option<ReportOf<R>> {
    let cause = "this is XML and no model; `alloy show` and `alloy eval` open a saved instance";
    is_saved(name, text).then(|| Report::unreadable(name, cause))
}

/// Remarks on how a model's files were read.
pub fn notes_on(model: &Model) -> Vec<String> {
    let mut notes = Vec::new();
    if model.syntax.dialect == Dialect::Legacy {
        notes.push("Read as Alloy 4/5: `'` is part of names, and temporal keywords are plain names.".to_owned());
    }
    notes.extend(unread_markdown(model));
    notes
}

/// Alloy takes such a file as empty, and says nothing.
pub(super) fn unread_markdown(model: &Model) -> Option<String> {
    let is_unread = |source: &&Source| source.name.ends_with(".md") && !has_model(source);
    let name = &model.sources.iter().find(is_unread)?.name;
    Some(format!(
        "Nothing in {name} was read: it must start with front matter between two `---` lines, and have `alloy` fences."
    ))
}
