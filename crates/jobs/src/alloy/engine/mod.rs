//! Turns Alloy jobs into calls of the engine, and its answers into reports.

mod commands;
mod diagnose;
mod editor;
mod evaluate;
mod explain;
mod export;
mod instances;
mod repair;
pub(crate) mod variant;

use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::Dialect;
use smallscope_sat::Backend;

use super::AlloyTask;
use crate::runner::{Runner, locate};
use crate::{File, Report, Status, Verdict};

pub(crate) fn run(task: &AlloyTask, file: &File, runner: &Runner<'_>) {
    if let Some(report) = editor::on_faulty_text(task, file, runner) {
        return runner.report(report);
    }
    let model = match Model::read(&file.name, &file.text, &|path| runner.read(path)) {
        Ok(model) => model,
        Err(rejected) => {
            return runner.report(Report::error(&file.name, locate(&rejected.sources, &rejected.diagnostics)));
        }
    };
    let case = Case { file: &file.name, model: &model, runner };
    match task {
        AlloyTask::Outline | AlloyTask::Mark(_) | AlloyTask::Describe(_) | AlloyTask::Complete(_) => {
            runner.report(editor::outline(&case));
        }
        AlloyTask::Run(options) => commands::run(&case, options),
        AlloyTask::Eval(options) => evaluate::evaluate(&case, options),
        AlloyTask::Check(options) => runner.report(diagnose::check(&case, options)),
        AlloyTask::Locate(options) => runner.report(diagnose::locate(&case, options)),
        AlloyTask::Mutants(options) => runner.report(diagnose::mutants(&case, options)),
        AlloyTask::Tests(options) => runner.report(diagnose::tests(&case, options)),
        AlloyTask::Repair(options) => runner.report(repair::repair(&case, options)),
    }
}

/// A model that has been read, and the job that it belongs to.
struct Case<'a> {
    file: &'a str,
    model: &'a Model,
    runner: &'a Runner<'a>,
}

impl Case<'_> {
    fn report(&self, verdict: Verdict, status: Status, message: String) -> Report {
        let mut report = Report::new(self.file, verdict, status, message);
        if self.model.syntax.dialect == Dialect::Legacy {
            report
                .notes
                .push("Read as Alloy 4/5: `'` is part of names, and temporal keywords are plain names.".to_owned());
        }
        report.notes.extend(editor::unread_markdown(self.model));
        report
    }

    fn halted(&self, halt: Halt, unfinished: &str) -> Report {
        match halt {
            Halt::Stopped(stop) => self.runner.stopped(self.file, stop, unfinished),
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
                    "No verdict: no trace of up to {steps} states is an instance, and induction says nothing of longer ones."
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
    fn backend(name: Option<&str>) -> Result<Backend, String> {
        let unknown =
            |name| format!("there is no solver `{name}`; choose from {}", Backend::ALL.map(Backend::name).join(", "));
        name.map_or(Ok(Backend::default()), |name| Backend::from_name(name).ok_or_else(|| unknown(name)))
    }
}
