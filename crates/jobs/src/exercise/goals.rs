//! What an answer has to meet, and the verdict on it.

use std::collections::BTreeSet;

use super::attempt::Attempt;
use super::setting::Engine;
use super::{
    ExerciseDetails, ExerciseExpectation, ExerciseGoal, ExerciseJudgement, Outcome, answer, programs, refusal, traces,
};
use crate::{Report, Status, Verdict};

/// A repair that takes longer is too far from the answer to make a good hint.
pub(super) const SECONDS_FOR_HINTS: f64 = 5.0;

/// A command, a check, a multi-trace or a program.
pub(super) struct Question<'a> {
    pub name: String,
    /// Whether it is the teacher's.
    pub counts: bool,
    pub ask: Box<dyn Fn() -> ExerciseGoal + 'a>,
    /// Where to look, the kind of change, and the change itself. Empty if no repair is found.
    pub hints: Option<Box<dyn Fn() -> Vec<String> + 'a>>,
}

impl ExerciseGoal {
    /// Met if the report is a success.
    pub(super) fn of(report: Report, should_be: Option<ExerciseExpectation>) -> Self {
        let should_be = should_be.filter(|_| report.status == Status::Finding);
        Self { name: String::new(), status: report.status, should_be, objection: None, quote: None, report }
    }

    /// Not met, or undecided, although its own search found no fault. The report may have a witness.
    pub(super) fn objecting(report: Report, status: Status, objection: String) -> Self {
        let report = Report { status, message: objection.clone(), ..report };
        Self { objection: Some(objection), ..Self::of(report, None) }
    }

    /// As [`Self::objecting`], with no witness.
    pub(super) fn doubting(file: &str, status: Status, objection: String) -> Self {
        let verdict = if status == Status::Finding { Verdict::Unsolved } else { Verdict::Unknown };
        Self::objecting(Report::new(file, verdict, status, String::new()), status, objection)
    }
}

/// At least one counts.
fn questions<'a>(attempt: &'a Attempt<'a>) -> Outcome<Vec<Question<'a>>> {
    #[cfg_attr(not(feature = "alpha"), allow(unused_variables))]
    let outline = attempt.outline()?;
    let (mut questions, lack) = match &attempt.exercise.engine {
        #[cfg(feature = "alloy")]
        Engine::Alloy(options) => (super::alloy::questions(attempt, options)?, "lock or hide a `check` or a `run`"),
        #[cfg(feature = "alpha")]
        Engine::Alpha(options) => {
            (super::alpha::questions(attempt, options, outline), "lock or hide a `#check` or a query")
        }
        Engine::Traces => (traces::questions(attempt), "add a `.htf` file"),
        _ => (programs::questions(attempt), "add a program"),
    };
    let mut taken = BTreeSet::new();
    for question in questions.iter_mut().filter(|question| question.counts) {
        let stem = question.name.clone();
        for number in 2.. {
            if taken.insert(question.name.clone()) {
                break;
            }
            question.name = format!("{stem} ({number})");
        }
    }
    if taken.is_empty() {
        return Err(refusal(attempt.exercise.name(), 1, &format!("the exercise has no goal: {lack}")));
    }
    Ok(questions)
}

pub(super) fn names(attempt: &Attempt<'_>) -> Outcome<Vec<String>> {
    Ok(questions(attempt)?.into_iter().filter(|question| question.counts).map(|question| question.name).collect())
}

pub(super) fn judge(attempt: &Attempt<'_>, with_extras: bool) -> Outcome<Report> {
    let (goals, extras): (Vec<_>, Vec<_>) = questions(attempt)?.into_iter().partition(|question| question.counts);
    let computes_hints = attempt.exercise.brief.computed_hints > 0 && goals.iter().any(|goal| goal.hints.is_some());
    let ask = |question: Question<'_>| {
        let goal = (question.ask)();
        ExerciseGoal { name: question.name, report: attempt.placed(goal.report), ..goal }
    };
    let goals: Vec<ExerciseGoal> = goals.into_iter().map(ask).collect();
    if let Some(invalid) = goals.iter().find(|goal| goal.status == Status::Invalid) {
        return Err(invalid.report.clone().into());
    }
    let extras = extras.into_iter().filter(|_| with_extras).map(|extra| ask(extra).report).collect();
    let count = |status: Status| goals.iter().filter(|goal| goal.status == status).count();
    let (met, undecided, all) = (count(Status::Success), count(Status::Undecided), goals.len());
    let mut message = match (met, all) {
        (1, 1) => "The goal is met".to_owned(),
        (_, 1) if undecided == 1 => "The goal could not be decided".to_owned(),
        (_, 1) => "The goal is not met".to_owned(),
        _ if met == all => format!("All {all} goals are met"),
        _ => format!("{met} of {all} goals {} met", if met == 1 { "is" } else { "are" }),
    };
    message += &if undecided > 0 && all > 1 { format!(", and {undecided} could not be decided.") } else { ".".into() };
    let status = goals.iter().map(|goal| goal.status).max().unwrap_or(Status::Undecided);
    let verdict = match status {
        Status::Success => Verdict::Solved,
        Status::Undecided => Verdict::Unknown,
        _ => Verdict::Unsolved,
    };
    let judgement = ExerciseDetails::Judgement(ExerciseJudgement { goals, extras, computes_hints });
    Ok(Report { verdict, status, ..answer(attempt.exercise.name(), &message, judgement) })
}

pub(super) fn hints(attempt: &Attempt<'_>, goal: &str) -> Outcome<Report> {
    let (name, most) = (attempt.exercise.name(), attempt.exercise.brief.computed_hints as usize);
    let question = questions(attempt)?.into_iter().find(|question| question.counts && question.name == goal);
    let question = question.ok_or_else(|| refusal(name, 1, &format!("there is no goal `{goal}`")))?;
    let mut hints = question.hints.filter(|_| most > 0).map(|compute| compute()).unwrap_or_default();
    hints.truncate(most);
    let message = if hints.is_empty() { "No small change to this answer was found." } else { "A repair was found." };
    Ok(answer(name, message, ExerciseDetails::Hints { hints }))
}
