//! In C and in Go each program is a goal: no schedule of it may fail.

#[cfg(feature = "threads")]
mod c;
#[cfg(feature = "go")]
mod go;
mod probes;

use super::attempt::{Attempt, run_inner, run_within};
use super::comments::Style;
use super::goals::{Question, SECONDS_FOR_HINTS};
use super::parts::{Access, Line, Sheet, text_of, words};
use super::setting::Engine;
use super::{ExerciseExpectation, ExerciseGoal, Outcome};
use crate::go::GoDetails;
use crate::schedule::ScheduleStepKind;
use crate::threads::{ThreadsDetails, ThreadsRepairOptions, ThreadsTask, ThreadsVerifyOptions};
use crate::{Details, File, Limits, Report, Status, Task, Verdict};

pub(super) fn questions<'a>(attempt: &'a Attempt<'a>) -> Vec<Question<'a>> {
    let question = |sheet: &'a Sheet| Question {
        name: sheet.name.clone(),
        counts: true,
        ask: Box::new(move || ask(attempt, sheet)),
        hints: match &attempt.exercise.engine {
            Engine::Threads(options) => Some(Box::new(move || hints(attempt, sheet, options).unwrap_or_default())),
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
    let is_c = matches!(attempt.exercise.engine, Engine::Threads(_));
    let headers = attempt.sheets.iter().filter(|other| is_c && !programs.contains(&&*other.name));
    [sheet].into_iter().chain(headers).map(Sheet::to_file).collect()
}

pub(super) fn guard(attempt: &Attempt<'_>) -> Outcome<()> {
    programs(attempt).try_for_each(|#[allow(unused_variables, reason = "in a build without either engine")] sheet| {
        match attempt.exercise.engine {
            #[cfg(feature = "threads")]
            Engine::Threads(_) => c::guard(attempt, sheet),
            #[cfg(feature = "go")]
            Engine::Go(_) => go::guard(attempt, sheet),
            _ => Ok(()),
        }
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
    objection.unwrap_or_else(|| ExerciseGoal::of(report, Some(ExerciseExpectation::Rejected)))
}

fn conceal(attempt: &Attempt<'_>, sheet: &Sheet, report: &mut Report) {
    let (schedule, headers) = match &mut report.details {
        Details::Threads(ThreadsDetails::Verify(found)) => (found.schedule.as_mut(), &found.step_headers[..]),
        Details::Go(GoDetails::Check(check)) => (check.schedule.as_mut(), &[][..]),
        _ => return,
    };
    for (index, step) in schedule.into_iter().flat_map(|schedule| &mut schedule.steps).enumerate() {
        let file = headers.get(index).and_then(Option::as_ref).unwrap_or(&sheet.name);
        attempt.conceal(file, step.line, &mut step.text);
        // What is said of a race quotes its accesses.
        if step.kind == ScheduleStepKind::Races && attempt.access(file, step.line) == Some(Access::Hidden) {
            step.note = None;
            report.message = "Data race: the last two steps can happen at once, and one of them writes.".to_owned();
        }
    }
}

fn hints(attempt: &Attempt<'_>, sheet: &Sheet, options: &ThreadsVerifyOptions) -> Option<Vec<String>> {
    // A comment would move with the statement after it.
    let mut bare = sheet.clone();
    bare.lines.iter_mut().filter(|line| line.access == Access::Marker).for_each(|line| line.text.clear());
    let options = ThreadsRepairOptions { fine: options.fine, stuck: options.stuck, ..Default::default() };
    let limits = Limits { timeout: Some(SECONDS_FOR_HINTS), ..attempt.runner.job.limits.clone() };
    let report =
        run_within(Task::Threads(ThreadsTask::Repair(options)), with_headers(attempt, &bare), limits, attempt.runner);
    let (Verdict::Repaired, Details::Threads(ThreadsDetails::Repair(repair))) = (report.verdict, report.details) else {
        return None;
    };
    let mut repaired = Sheet::new(&sheet.name, &repair.source?);
    // Where its mutex is declared is up to the student.
    let declares =
        |text: &str| text.contains("pthread_mutex_t") && words(text).any(|word| Some(word) == repair.mutex.as_deref());
    repaired.lines.retain(|line| !declares(&line.text) || sheet.lines.iter().any(|own| own.text == line.text));
    // A repair that needs a locked line is no help.
    let essence = |lines: &[Line]| Style::of(&attempt.exercise.engine).essence(&text_of(lines));
    let whole = essence(&repaired.lines);
    let mut parts = sheet.fixed_parts().into_iter().map(|part| essence(&bare.lines[part]));
    parts.try_fold(&*whole, |rest, part| Some(rest.split_once(&part)?.1))?;

    let written = |sheet: &Sheet| -> Vec<(usize, String)> {
        let numbered = (1..).zip(&sheet.lines).map(|(number, line)| (number, line.text.trim().to_owned()));
        numbered.filter(|(_, text)| !text.is_empty()).collect()
    };
    let ((line, _), _) = written(&bare).into_iter().zip(written(&repaired)).find(|(old, new)| old.1 != new.1)?;
    let kind = match (repair.moves > 0, repair.sections > 0) {
        (true, false) => "Putting statements in another order is enough.",
        (false, _) => "Something there has to happen in one piece, with no other thread in between.",
        (true, true) => "The order has to change, and something has to happen in one piece.",
    };
    Some(vec![format!("Look at line {line} and what follows it."), kind.to_owned(), repair.changes.join(". ") + "."])
}
