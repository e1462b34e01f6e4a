//! A student's answer, put together with the teacher's locked and hidden lines.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use smallscope_jobs::{Details, File, Host, Job, Limits, Progress, Range, Report, Status, Task, Workers};

use super::comments::Style;
use super::layout::{Anchor, Site};
use super::parts::{Access, Line, Sheet};
use super::setting::{Exercise, Source};
use super::{Refusable, answers, guards, refusal};
use crate::runner::Runner;

/// In the place of a hidden line's text.
const CONCEALED: &str = "(hidden)";

pub(super) struct Attempt<'a> {
    pub exercise: &'a Exercise,
    /// One per source of the exercise. Other files of the student's are left out.
    pub sheets: Vec<Sheet>,
    pub runner: &'a Runner<'a>,
    /// For each sheet, the name of the student's file that it was filled from.
    handed_in: Vec<Option<String>>,
}

impl<'a> Attempt<'a> {
    /// A file that `answers` lacks is taken as it was handed out.
    pub fn new(exercise: &'a Exercise, answers: &[File], runner: &'a Runner<'a>) -> Refusable<Self> {
        let found = answers::find(exercise, answers)?;
        let sheets = exercise.sources.iter().zip(&found).map(|(source, answer)| {
            let Some(answer) = answer else { return Ok(source.sheet.clone()) };
            let filled = exercise.fill(source, answer);
            filled.map_err(|report| renamed(*report, &source.sheet.name, &answer.name).into())
        });
        let handed_in = found.iter().map(|answer| answer.map(|file| file.name.clone())).collect();
        Ok(Self { handed_in, ..Self::of(exercise, sheets.collect::<Refusable<_>>()?, runner) })
    }

    /// The exercise as it was handed out.
    pub fn starter(exercise: &'a Exercise, runner: &'a Runner<'a>) -> Self {
        Self::of(exercise, exercise.sources.iter().map(|source| source.sheet.clone()).collect(), runner)
    }

    fn of(exercise: &'a Exercise, mut sheets: Vec<Sheet>, runner: &'a Runner<'a>) -> Self {
        for (sheet, Source { secrets, .. }) in sheets.iter_mut().zip(&exercise.sources) {
            if !secrets.is_empty() {
                sheet.lines.push(Line { access: Access::Marker, text: "//HIDDEN".to_owned() });
                sheet.lines.extend(secrets.lines().map(|text| Line { access: Access::Hidden, text: text.to_owned() }));
            }
        }
        Self { exercise, sheets, runner, handed_in: Vec::new() }
    }

    pub fn as_given(&self) -> Self {
        Self::starter(self.exercise, self.runner)
    }

    /// Puts faults under the student's own names for files, and says which files were judged under other names.
    pub fn as_handed_in(&self, mut report: Report) -> Report {
        for (source, own) in self.exercise.sources.iter().zip(&self.handed_in) {
            let name = &source.sheet.name;
            match own {
                Some(own) if own != name => {
                    report = renamed(report, name, own);
                    report.notes.push(format!("`{own}` was judged as `{name}`."));
                }
                None if source.is_editable() => {
                    report.notes.push(format!("`{name}` is missing, so it was judged as it was handed out."));
                }
                _ => {}
            }
        }
        report
    }

    /// The text of a file that an engine asks for.
    pub fn read(&self, name: &str) -> Option<Result<String, String>> {
        self.sheets.iter().find(|sheet| sheet.name == name).map(|sheet| Ok(sheet.to_file().text))
    }

    pub fn refusal_at(&self, site: Site, cause: &str) -> Box<Report> {
        self.placed(*refusal(&self.sheets[site.sheet].name, site.line, cause)).into()
    }

    /// For a place on a fixed line that the open lines around it have given another meaning.
    pub fn refusal_of_change(&self, (sheet, fixed_before, _): Anchor) -> Box<Report> {
        let Sheet { name, lines } = &self.sheets[sheet];
        let mut fixed = (1..).zip(lines).filter(|(_, line)| line.access != Access::Open);
        let line = fixed.nth(fixed_before).map_or(1, |(number, _)| number);
        self.placed(*refusal(name, line, "the answer changes what this part of the exercise means")).into()
    }

    /// With `file` in the place of its namesake.
    pub fn files_with(&self, file: Option<File>) -> Vec<File> {
        let changed = |sheet: &Sheet| file.clone().filter(|file| file.name == sheet.name);
        self.sheets.iter().map(|sheet| changed(sheet).unwrap_or_else(|| sheet.to_file())).collect()
    }

    /// Runs a task that has one result.
    pub fn run(&self, task: Task, file: Option<File>) -> Report {
        let mut report = run_inner(task, self.files_with(file), self.runner);
        // A warning may quote its line.
        report.warnings.retain(|warning| self.access(&warning.file, warning.line) != Some(Access::Hidden));
        report
    }

    pub fn inspect(&self, file: Option<File>) -> Refusable<Report> {
        self.exercise.engine.inspect(self.files_with(file), self.runner)
    }

    /// All that the student has written, without comments.
    pub fn open_code(&self) -> String {
        let parts = self.sheets.iter().map(|sheet| sheet.open_code(Style::of(&self.exercise.engine)));
        parts.filter(|code| !code.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    pub fn access(&self, file: &str, line: u32) -> Option<Access> {
        self.sheets.iter().find(|sheet| sheet.name == file)?.access(line)
    }

    /// The engine's outline of the whole, if that has no errors and keeps to the rules.
    pub fn outline(&self) -> Refusable<Report> {
        let report = self.inspect(None).map_err(|report| self.placed(*report))?;
        guards::check(self)?;
        Ok(report)
    }

    /// The outline as a student's editor may see it.
    pub fn admit(&self) -> Refusable<Report> {
        let mut report = self.outline()?;
        match &mut report.details {
            #[cfg(feature = "traces")]
            Details::Traces(smallscope_jobs::traces::TracesDetails::Outline { glances, .. })
                if !super::traces::hides_model(&self.sheets) =>
            {
                glances.clear();
            }
            details => *details = Details::None,
        }
        Ok(self.placed(report))
    }

    /// Moves each diagnostic on a hidden line to the marker before it, or to the start if the student has no such line.
    /// Only warnings about open lines are kept: the others are not the student's to mend, and may quote hidden text.
    pub fn placed(&self, mut report: Report) -> Report {
        report.warnings.retain(|warning| self.access(&warning.file, warning.line) == Some(Access::Open));
        for diagnostic in &mut report.diagnostics {
            let Some(index) = self.sheets.iter().position(|sheet| sheet.name == diagnostic.file) else { continue };
            let sheet = &self.sheets[index];
            let source = &self.exercise.sources[index];
            if sheet.access(diagnostic.range.line) != Some(Access::Hidden) {
                continue;
            }
            let before = &sheet.lines[..diagnostic.range.line as usize];
            let marker = before.iter().rposition(|line| line.access == Access::Marker).unwrap_or(0);
            let is_secret = marker + 1 + source.secrets.lines().count() == sheet.lines.len();
            let line = if is_secret { 1 } else { marker as u32 + 1 };
            diagnostic.range = Range { line, column: 1, end_line: line, end_column: 1 };
            diagnostic.message = format!("a hidden part does not fit this text: {}", diagnostic.message);
        }
        if let (Status::Invalid, Some(first)) = (report.status, report.diagnostics.first()) {
            report.message = first.message.clone();
        }
        report
    }

    /// Takes away `text` if it quotes a hidden line.
    pub fn conceal(&self, file: &str, line: u32, text: &mut String) {
        if self.access(file, line) == Some(Access::Hidden) {
            *text = CONCEALED.to_owned();
        }
    }
}

/// The first report of a job of its own, which can read no file but those given.
pub(super) fn run_inner(task: Task, files: Vec<File>, runner: &Runner<'_>) -> Report {
    run_within(task, files, runner.job.limits.clone(), runner)
}

pub(super) fn run_within(task: Task, files: Vec<File>, limits: Limits, runner: &Runner<'_>) -> Report {
    let mut job = Job::new(task, files);
    job.limits = limits;
    first_report(&job.files[0].name, runner, |host| smallscope_jobs::run(&job, host))
}

/// What some work reports first, to a host that has no files.
pub(super) fn first_report(name: &str, runner: &Runner<'_>, work: impl FnOnce(&dyn Host)) -> Report {
    let host = Inner { outer: runner.host, first: Mutex::default() };
    work(&host);
    let first = host.first.into_inner().unwrap_or_else(PoisonError::into_inner);
    first.unwrap_or_else(|| Report::unreadable(name, "there is nothing to check here"))
}

fn renamed(mut report: Report, old: &str, new: &str) -> Report {
    let of_faults = report.diagnostics.iter_mut().map(|fault| &mut fault.file);
    let names = of_faults.chain(report.warnings.iter_mut().map(|warning| &mut warning.file));
    names.filter(|name| *name == old).for_each(|name| new.clone_into(name));
    report
}

struct Inner<'h> {
    outer: &'h dyn Host,
    first: Mutex<Option<Report>>,
}

impl Host for Inner<'_> {
    fn report(&self, report: Report) {
        self.first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(report);
    }

    fn progress(&self, progress: Progress) {
        self.outer.progress(progress);
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.outer.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.outer.workers()
    }
}
