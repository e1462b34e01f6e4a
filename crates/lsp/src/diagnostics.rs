//! What is known of each open file, and the diagnostics that tell the editor.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use smallscope_ide::{Inspection, Item, ItemKind, Problem};
use smallscope_jobs::{Range, Report, Status, Warning};

use crate::client::Severity;
use crate::inspect::{self, Inputs};
use crate::protocol::Lines;
use crate::server::Server;

const FILE_START: Range = Range { line: 1, column: 1, end_line: 1, end_column: 1 };

/// It holds for as long as its inputs stay as they are.
pub struct Study {
    /// Tells it from the earlier ones, whose searches may still be running.
    pub number: u32,
    inputs: Inputs,
    /// That of the file when its diagnostics were last sent.
    version: i64,
    pub inspection: Inspection,
    /// Of the commands that have been run, by index.
    pub results: BTreeMap<u32, Report>,
    pub repair: Option<Report>,
}

impl Study {
    /// With their indices. They are there even while the model has errors.
    pub fn commands(&self) -> impl Iterator<Item = (u32, &Item)> {
        (0..).zip(self.inspection.items.iter().filter(|item| matches!(item.kind, ItemKind::Run | ItemKind::Check)))
    }

    /// The commands that have been run, with their results.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Item, &Report)> {
        self.commands().filter_map(|(index, item)| Some((item, self.results.get(&index)?)))
    }
}

/// A command's warning that only a search can give.
pub fn vacuity(report: &Report) -> Option<&Warning> {
    report.warnings.iter().find(|warning| warning.kind == "vacuous-check")
}

impl Server {
    /// Studies each open file again if it, or a file that it reads, has changed.
    pub fn refresh(&mut self) {
        let mut names: Vec<String> = self.files.open.keys().cloned().collect();
        // The file that is being typed in does not wait for the others.
        names.sort_by_key(|name| {
            self.studies.get(name).map(|study| study.version) == Some(self.files.open[name].version)
        });
        for name in names {
            self.guarded(None, |server| server.refresh_file(&name));
        }
    }

    fn refresh_file(&mut self, name: &str) {
        let version = self.files.open[name].version;
        match self.studies.get_mut(name).filter(|study| study.inputs.are_current(name, &self.files)) {
            Some(study) if study.version == version => return,
            Some(study) => study.version = version,
            None => {
                let had_results = self.studies.remove(name).is_some_and(|study| !study.results.is_empty());
                self.stop_repairing(name);
                let (inspection, inputs) = inspect::inspect(name, &self.files, &self.surroundings);
                let number = self.next_number();
                let study = Study { number, inputs, version, inspection, results: BTreeMap::new(), repair: None };
                self.studies.insert(name.to_owned(), study);
                if had_results {
                    self.client.refresh_lenses();
                }
            }
        }
        self.publish(name);
    }

    pub fn publish(&self, name: &str) {
        let (Some(document), Some(study)) = (self.files.open.get(name), self.studies.get(name)) else { return };
        let lines = Lines::new(&document.text);
        let Inspection { errors, warnings, .. } = &study.inspection;
        let is_here = |problem: &&Problem| problem.place.file == name;
        let mut diagnostics = Vec::new();
        diagnostics.extend(errors.iter().filter(is_here).map(|error| described(error, Severity::Error, &lines)));
        diagnostics
            .extend(warnings.iter().filter(is_here).map(|warning| described(warning, Severity::Warning, &lines)));
        for in_one_file in errors.chunk_by(|a, b| a.place.file == b.place.file) {
            diagnostics
                .extend(in_one_file.first().filter(|first| !is_here(first)).map(|first| self.elsewhere(first, &lines)));
        }
        for (item, report) in study.outcomes() {
            let mut add = |code: &str, message: &str| {
                diagnostics.push(diagnostic(lines.range(item.heading), Severity::Warning, Some(code), message));
            };
            if report.status == Status::Finding {
                add("failed-command", &report.message);
            }
            vacuity(report).into_iter().for_each(|warning| add(&warning.kind, &warning.message));
        }
        let params = json!({ "uri": document.uri, "version": study.version, "diagnostics": diagnostics });
        self.client.notify("textDocument/publishDiagnostics", params);
    }

    /// An error in another file is shown where that is opened. The file's own diagnostics are for when it is open itself.
    fn elsewhere(&self, error: &Problem, lines: &Lines<'_>) -> Value {
        let place = &error.place;
        let base = Path::new(&place.file).file_name().unwrap_or_default().display();
        let message = format!("{base}:{}:{}: {}", place.range.line, place.range.column, error.message);
        let mut shown = diagnostic(lines.range(error.opened_at.unwrap_or(FILE_START)), Severity::Error, None, &message);
        if self.files.content(&place.file).is_some() {
            let location = self.files.locations(&place.file, [place.range]).pop();
            shown["relatedInformation"] = json!([{ "location": location, "message": error.message }]);
        }
        shown
    }
}

pub fn described(problem: &Problem, severity: Severity, lines: &Lines<'_>) -> Value {
    let help = problem.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    diagnostic(lines.range(problem.place.range), severity, problem.kind.as_deref(), &(problem.message.clone() + &help))
}

fn diagnostic(range: crate::protocol::Range, severity: Severity, code: Option<&str>, message: &str) -> Value {
    let mut shown = json!({ "range": range, "severity": severity as u8, "source": "smallscope", "message": message });
    if let Some(code) = code {
        shown["code"] = code.into();
    }
    shown
}
