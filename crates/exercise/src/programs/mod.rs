//! In C and in Go each program is a goal: no schedule of it may fail.

#[cfg(feature = "threads")]
mod c;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "threads")]
mod hints;
mod probes;

use smallscope_jobs::schedule::ScheduleStepKind;
use smallscope_jobs::{Details, File, Report, Status};

use super::attempt::{Attempt, run_inner};
use super::engine::Engine;
use super::goals::Question;
use super::parts::{Access, Sheet};
use super::{ExerciseExpectation, ExerciseGoal, Refusable};

pub(super) fn questions<'a>(attempt: &'a Attempt<'a>) -> Vec<Question<'a>> {
    let question = |sheet: &'a Sheet| Question {
        name: sheet.name.clone(),
        counts: true,
        ask: Box::new(move || ask(attempt, sheet)),
        hints: match &attempt.exercise.engine {
            #[cfg(feature = "threads")]
            Engine::Threads(options) => {
                Some(Box::new(move || hints::hints(attempt, sheet, options).unwrap_or_default()))
            }
            _ => None,
        },
    };
    programs(attempt).map(question).collect()
}

/// Each program, with the files that it may include after it. A C file that another includes is no program.
pub(super) fn in_files(files: &[File]) -> Vec<Vec<File>> {
    let has_ending = |file: &File, ending: &str| file.name.to_lowercase().ends_with(ending);
    let is_included = |file: &File| {
        let quoted = format!("\"{}\"", file.name);
        let mut lines = files.iter().flat_map(|other| other.text.lines());
        lines.any(|line| line.trim_start().starts_with('#') && line.contains(&quoted))
    };
    let is_program = |file: &&File| has_ending(file, ".go") || has_ending(file, ".c") && !is_included(file);
    let (programs, others): (Vec<&File>, Vec<&File>) = files.iter().partition(is_program);
    let with_headers = |program: &File| {
        let headers = others.iter().copied().filter(|_| has_ending(program, ".c"));
        [program].into_iter().chain(headers).cloned().collect()
    };
    programs.into_iter().map(with_headers).collect()
}

/// Those of the starter, whatever an answer includes.
fn programs<'a>(attempt: &'a Attempt<'a>) -> impl Iterator<Item = &'a Sheet> {
    let given = in_files(&attempt.as_given().files_with(None));
    attempt.sheets.iter().filter(move |sheet| given.iter().any(|files| files[0].name == sheet.name))
}

/// A program and the headers that it may include.
fn with_headers(attempt: &Attempt<'_>, sheet: &Sheet) -> Vec<File> {
    let programs: Vec<&str> = programs(attempt).map(|program| &*program.name).collect();
    let is_c = attempt.exercise.engine.name() == "threads";
    let headers = attempt.sheets.iter().filter(|other| is_c && !programs.contains(&&*other.name));
    [sheet].into_iter().chain(headers).map(Sheet::to_file).collect()
}

pub(super) fn guard(attempt: &Attempt<'_>) -> Refusable<()> {
    programs(attempt).try_for_each(|sheet| match attempt.exercise.engine {
        #[cfg(feature = "threads")]
        Engine::Threads(_) => c::guard(attempt, sheet),
        #[cfg(feature = "go")]
        Engine::Go(_) => go::guard(attempt, sheet),
        _ => Ok(()),
    })
}

fn ask(attempt: &Attempt<'_>, sheet: &Sheet) -> ExerciseGoal {
    let mut report = run_inner(attempt.exercise.engine.task(), with_headers(attempt, sheet), attempt.runner);
    let objection = match &attempt.exercise.engine {
        _ if report.status != Status::Success => None,
        #[cfg(feature = "threads")]
        Engine::Threads(options) => c::objection(attempt, sheet, options),
        #[cfg(feature = "go")]
        Engine::Go(options) => go::objection(attempt, sheet, options, &report),
        _ => None,
    };
    conceal(attempt, sheet, &mut report);
    objection.unwrap_or_else(|| crate::goal::of(report, Some(ExerciseExpectation::Rejected)))
}

fn conceal(attempt: &Attempt<'_>, sheet: &Sheet, report: &mut Report) {
    let schedule = match &mut report.details {
        #[cfg(feature = "threads")]
        Details::Threads(smallscope_jobs::threads::ThreadsDetails::Verify(found)) => found.schedule.as_mut(),
        #[cfg(feature = "go")]
        Details::Go(smallscope_jobs::go::GoDetails::Check(check)) => check.schedule.as_mut(),
        _ => return,
    };
    for step in schedule.into_iter().flat_map(|schedule| &mut schedule.steps) {
        let file = step.file.as_ref().unwrap_or(&sheet.name);
        attempt.conceal(file, step.line, &mut step.text);
        // What is said of a race quotes its accesses.
        if step.kind == ScheduleStepKind::Races && attempt.access(file, step.line) == Some(Access::Hidden) {
            step.events.clear();
            step.note = None;
            report.message = "Data race: the last two steps can happen at once, and one of them writes.".to_owned();
        }
    }
}
