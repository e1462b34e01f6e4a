//! The results of a package's tests as one report.

use smallscope_core::{Diagnostic, Sources, Span};
use smallscope_verb::{Property, Status, Verdict, Warning, counted, locate, ranges};

use super::{GoBugKind, GoCheck, GoCheckOptions, GoDetails, GoTest, Report, Runner, bug};
use crate::load::split_path;
use crate::{Bug, Checked, Coverage, Outcome};

/// Words a place for a reader who knows which file or package a report is of.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    pub sources: &'a Sources,
    pub own: &'a str,
}

impl Places<'_> {
    /// Nothing for the report's own.
    pub fn file(self, span: Span) -> Option<String> {
        Some(&self.sources[span.file].name).filter(|name| *name != self.own).cloned()
    }

    /// As in `line 6`, or `store.go:6`.
    pub fn word(self, span: Span, line: u32) -> String {
        self.file(span).map_or_else(|| format!("line {line}"), |file| format!("{}:{line}", split_path(&file).1))
    }

    fn of(self, span: Span) -> String {
        self.word(span, ranges(self.sources, &[span])[0].line)
    }

    fn at(self, span: Option<Span>) -> String {
        span.map(|span| format!(" at {}", self.of(span))).unwrap_or_default()
    }
}

pub(super) fn unsupported(places: Places<'_>, refusal: Diagnostic) -> Report {
    let message = format!("No verdict: {} ({}).", refusal.message, places.of(refusal.span));
    let diagnostics = locate(places.sources, &[refusal]);
    Report { diagnostics, ..Report::new(places.own, Verdict::Unsupported, Status::Undecided, message) }
}

pub(super) struct Reporter<'a> {
    pub places: Places<'a>,
    pub options: &'a GoCheckOptions,
    pub runner: &'a Runner<'a>,
    pub has_tests: bool,
}

impl Reporter<'_> {
    /// The worst result speaks for all.
    pub fn report(&self, all: &[Checked]) -> Report {
        let mut reports: Vec<(Report, GoCheck)> = all.iter().map(|checked| self.of_one(checked)).collect();
        let tests = all.iter().zip(&reports).map(|(checked, (report, details))| GoTest {
            name: checked.name.clone(),
            verdict: report.verdict,
            kind: details.kind,
            // An exercise hides the expressions of a race, in the one place where they stand.
            message: match &checked.outcome {
                Outcome::Bug(bug) if bug.kind == GoBugKind::Race => {
                    format!("Data race{}.", self.places.at(bug.place()))
                }
                _ => report.message.clone(),
            },
        });
        let tests: Vec<GoTest> = tests.collect();
        let mut notes: Vec<String> = Vec::new();
        for note in reports.iter().flat_map(|(report, _)| &report.notes) {
            notes.extend((!notes.contains(note)).then(|| note.clone()));
        }
        let mut warnings: Vec<Warning> = Vec::new();
        for warning in all.iter().filter_map(|checked| self.flakiness(checked)) {
            let is_new = warnings.iter().all(|known| (&known.file, known.line) != (&warning.file, warning.line));
            warnings.extend(is_new.then_some(warning));
        }
        let worst = (0..all.len()).min_by_key(|index| all[*index].outcome.rank()).unwrap_or_default();
        let (mut report, details) = reports.swap_remove(worst);
        let states = all.iter().map(|checked| checked.states).sum();
        if all.len() > 1 {
            report.message = match report.verdict {
                Verdict::Safe => self.safety(states, all.iter().any(|checked| !checked.assumptions.is_empty())),
                _ => format!("{}: {}", all[worst].name, report.message),
            };
        }
        Report { notes, warnings, ..report }.with(GoDetails::Check(GoCheck { states: states as f64, tests, ..details }))
    }

    fn safety(&self, states: usize, is_bounded: bool) -> String {
        let fails = if self.has_tests { "fails a test, " } else { "" };
        let sought = match self.options.property {
            None => format!("{fails}deadlocks, leaks a goroutine, panics or has a data race"),
            Some(Property::Assertion) => if self.has_tests { "fails a test or panics" } else { "panics" }.to_owned(),
            Some(Property::Deadlock) => "deadlocks or leaks a goroutine".to_owned(),
            Some(Property::Race) => "has a data race".to_owned(),
        };
        let bounded = if is_bounded { " on the inputs tried" } else { "" };
        format!("No schedule {sought}{bounded} ({}).", searched(states))
    }

    fn of_one(&self, checked: &Checked) -> (Report, GoCheck) {
        let places = self.places;
        let mut details = GoCheck::default();
        let searched = searched(checked.states);
        let unknown = |message| Report::new(places.own, Verdict::Unknown, Status::Undecided, message);
        let report = match &checked.outcome {
            Outcome::Bug(found) => {
                Report::new(places.own, Verdict::Bug, Status::Finding, bug::describe(found, places, &mut details))
            }
            Outcome::Safe { may_spin } => {
                let message = self.safety(checked.states, !checked.assumptions.is_empty());
                let spin = "In some schedule a goroutine keeps running for ever, which is not counted as a bug.";
                let notes = checked.assumptions.iter().cloned().chain(may_spin.then(|| spin.to_owned())).collect();
                Report { notes, ..Report::new(places.own, Verdict::Safe, Status::Success, message) }
            }
            Outcome::TooLarge => unknown(format!(
                "No bug was found, but the search reached its limit after {searched}.{}",
                self.coverage(&checked.coverage)
            )),
            Outcome::Beyond(limit, span) => {
                unknown(format!("No bug was found, but a run needs {limit}{}.", places.at(*span)))
            }
            Outcome::Sampled(input, span) => unknown(format!(
                "No bug was found, but a run depends on {input}{}, and only some values were tried.",
                places.at(*span)
            )),
            Outcome::Unsupported(refusal) => unsupported(places, refusal.clone()),
            Outcome::Unconfirmed => {
                unknown("No verdict: a schedule did not replay. This is a defect in smallscope.".to_owned())
            }
            Outcome::Stopped(stop) => {
                let unfinished = format!("no bug was found in {searched}.{}", self.coverage(&checked.coverage));
                self.runner.stopped(places.own, *stop, &unfinished)
            }
        };
        (report, details)
    }

    /// Sentences, each after a space.
    fn coverage(&self, coverage: &Coverage) -> String {
        let punctual = if coverage.is_punctual { " in which no goroutine is held up" } else { "" };
        let covered = match coverage.preemptions {
            _ if coverage.has_all_schedules => format!(" It covered every schedule{punctual}."),
            Some(bound) => {
                format!(" It covered every schedule with at most {}{punctual}.", counted(bound.into(), "preemption"))
            }
            None => String::new(),
        };
        let advice = coverage.greatest_bound.map(|(bound, span)| {
            format!(" A smaller number than {bound} at {} would leave fewer schedules.", self.places.of(span))
        });
        covered + &advice.unwrap_or_default()
    }

    fn flakiness(&self, checked: &Checked) -> Option<Warning> {
        let Bug { failure: Some(failure), delay, .. } = &**checked.flaky.as_ref()? else { return None };
        let start = ranges(self.places.sources, &[failure.span])[0];
        let message =
            format!("{} is flaky: it fails here if a goroutine is held up for {}", checked.name, bug::duration(*delay));
        let file = &self.places.sources[failure.span.file].name;
        Some(Warning::new("flaky", message, file, start.line, start.column))
    }
}

fn searched(states: usize) -> String {
    format!("{states} state{}", if states == 1 { "" } else { "s" })
}
