//! In αProlog the goals are the locked and hidden checks, which must hold, and queries, which must have an answer.

mod reading;
mod vacuity;

pub(super) use reading::guard;

use smallscope_jobs::alpha::{
    AlphaCheckOptions, AlphaCounterexample, AlphaDetails, AlphaItem, AlphaPlace, AlphaRunOptions, AlphaStep, AlphaTask,
};
use smallscope_jobs::{Details, Report, Status, Task, Verdict};

use super::attempt::Attempt;
use super::goals::Question;
use super::parts::{Access, is_in_word, words};
use super::{ExerciseExpectation, ExerciseGoal};

pub(super) fn questions<'a>(
    attempt: &'a Attempt<'a>,
    options: &AlphaCheckOptions,
    outline: Report,
) -> Vec<Question<'a>> {
    let Details::Alpha(AlphaDetails::Outline { queries, checks, .. }) = outline.details else { return Vec::new() };
    let counts = |item: &AlphaItem| is_teachers(attempt, &item.place);
    let question = |name: String, counts: bool, task: AlphaTask| Question {
        name,
        counts,
        ask: Box::new(move || ask(attempt, task.clone(), counts)),
        hints: None,
    };
    let mut number = 0;
    let queries = queries.iter().map(|item| {
        // Its own text may be hidden, and its index depends on the student's queries.
        number += usize::from(counts(item));
        let mut options = AlphaRunOptions::default();
        options.query = Some(item.index);
        question(format!("query {number}"), counts(item), AlphaTask::Run(options))
    });
    let checks = checks.iter().map(|item| {
        let mut options = options.clone();
        options.check = Some(item.index.to_string());
        // An answer is held to the bounds that the teacher wrote, unless the exercise asks for samples too.
        options.samples.get_or_insert(0);
        question(item.name.clone(), counts(item), AlphaTask::Check(options))
    });
    queries.chain(checks).collect()
}

fn is_teachers(attempt: &Attempt<'_>, place: &AlphaPlace) -> bool {
    matches!(attempt.access(&place.file, place.range.line), Some(Access::Locked | Access::Hidden))
}

fn ask(attempt: &Attempt<'_>, task: AlphaTask, counts: bool) -> ExerciseGoal {
    let mut report = attempt.run(Task::Alpha(task), None);
    let conceal = |place: &mut AlphaPlace| attempt.conceal(&place.file, place.range.line, &mut place.text);
    let mut should_be = None;
    match &mut report.details {
        Details::Alpha(AlphaDetails::Check(check)) => {
            if check.is_vacuous
                && attempt.access(&check.item.place.file, check.item.place.range.line) == Some(Access::Hidden)
            {
                check.unmet = None;
                report.message =
                    format!("Nothing was tested: no case up to depth {} meets the hypotheses.", check.bound);
            }
            should_be = check.counterexamples.first().and_then(|found| expectation(attempt, found));
            let steps =
                check.counterexamples.iter_mut().flat_map(|found| [&mut found.hypotheses, &mut found.conclusion]);
            let clauses = steps.flatten().filter_map(|step| step.clause.as_mut());
            let unused = check.coverage.iter_mut().flat_map(|coverage| &mut coverage.unused);
            clauses.chain(unused).chain([&mut check.item.place]).for_each(conceal);
        }
        Details::Alpha(AlphaDetails::Query(_)) if report.verdict == Verdict::No => {
            report.status = Status::Finding;
            should_be = Some(ExerciseExpectation::Allowed);
        }
        _ => {}
    }
    let reviewed = match &report.details {
        Details::Alpha(AlphaDetails::Check(check))
            if counts && (report.verdict == Verdict::None || check.is_vacuous) && report.status != Status::Finding =>
        {
            vacuity::review(attempt, &report, check)
        }
        _ => None,
    };
    reviewed.unwrap_or_else(|| crate::goal::of(report, should_be))
}

/// If only the hypotheses rest on the student's clauses, those derive too much; if only the conclusion, too little.
fn expectation(attempt: &Attempt<'_>, found: &AlphaCounterexample) -> Option<ExerciseExpectation> {
    let is_open = |place: &AlphaPlace| attempt.access(&place.file, place.range.line) == Some(Access::Open);
    let has_open_clause = |steps: &[AlphaStep]| steps.iter().any(|step| step.clause.as_ref().is_some_and(is_open));
    let fails_for_want_of_one = found.conclusion.iter().any(|step| !step.holds && is_students(attempt, &step.goal));
    match (has_open_clause(&found.hypotheses), has_open_clause(&found.conclusion), fails_for_want_of_one) {
        (true, false, false) => Some(ExerciseExpectation::Rejected),
        (false, _, true) => Some(ExerciseExpectation::Allowed),
        _ => None,
    }
}

/// Whether a goal calls a declared predicate whose clauses are not all the teacher's.
fn is_students(attempt: &Attempt<'_>, goal: &str) -> bool {
    let name = goal.split(|character| !is_in_word(character)).next().unwrap_or_default();
    let lines = || attempt.sheets.iter().flat_map(|sheet| &sheet.lines);
    let mut clauses = lines().filter(|line| line.text.starts_with(name) && words(&line.text).next() == Some(name));
    let is_declared = lines().any(|line| words(&line.text).take(2).eq(["pred", name]));
    is_declared && (clauses.clone().next().is_none() || clauses.any(|line| line.access == Access::Open))
}
