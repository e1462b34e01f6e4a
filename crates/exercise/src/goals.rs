//! What an answer has to meet, and the verdict on it.

use std::collections::BTreeSet;

use smallscope_jobs::{Report, Status, Verdict};

use super::attempt::Attempt;
use super::engine::Engine;
use super::{ExerciseDetails, ExerciseGoal, ExerciseJudgement, Refusable, answer, refusal};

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

impl Question<'_> {
    pub fn verdict(&self, attempt: &Attempt<'_>) -> ExerciseGoal {
        let goal = (self.ask)();
        ExerciseGoal { name: self.name.clone(), report: attempt.placed(goal.report), ..goal }
    }
}

/// At least one counts, unless all goals are for marking only.
fn questions<'a>(attempt: &'a Attempt<'a>) -> Refusable<Vec<Question<'a>>> {
    let outline = attempt.outline()?;
    let (mut questions, lack) = match &attempt.exercise.engine {
        #[cfg(feature = "alloy")]
        Engine::Alloy(options) => (super::alloy::questions(attempt, options)?, "lock or hide a `check` or a `run`"),
        #[cfg(feature = "alpha")]
        Engine::Alpha(options) => {
            (super::alpha::questions(attempt, options, outline), "lock or hide a `#check` or a query")
        }
        #[cfg(feature = "traces")]
        Engine::Traces => (super::traces::questions(attempt), "add a `.htf` file"),
        #[cfg(any(feature = "threads", feature = "go"))]
        _ => (super::programs::questions(attempt), "add a program"),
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
    if taken.is_empty() && !attempt.exercise.withholds {
        return Err(refusal(attempt.exercise.name(), 1, &format!("the exercise has no goal: {lack}")));
    }
    Ok(questions)
}

pub(super) fn names(attempt: &Attempt<'_>) -> Refusable<Vec<String>> {
    Ok(questions(attempt)?.into_iter().filter(|question| question.counts).map(|question| question.name).collect())
}

pub(super) fn judge(attempt: &Attempt<'_>, with_extras: bool) -> Refusable<Report> {
    let (goals, extras): (Vec<_>, Vec<_>) = questions(attempt)?.into_iter().partition(|question| question.counts);
    let computes_hints = attempt.exercise.brief.computed_hints > 0 && goals.iter().any(|goal| goal.hints.is_some());
    let ask = |question: Question<'_>| question.verdict(attempt);
    let goals: Vec<ExerciseGoal> = goals.into_iter().map(ask).collect();
    if let Some(invalid) = goals.iter().find(|goal| goal.status == Status::Invalid) {
        return Err(invalid.report.clone().into());
    }
    let extras = extras.into_iter().filter(|_| with_extras).map(|extra| ask(extra).report).collect();
    let count = |status: Status| goals.iter().filter(|goal| goal.status == status).count();
    let met = count(Status::Success);
    let undecided = count(Status::Undecided);
    let all = goals.len();
    let mut message = match (met, all) {
        (_, 0) => "The answer has no errors".to_owned(),
        (1, 1) => "The goal is met".to_owned(),
        (_, 1) if undecided == 1 => "The goal could not be decided".to_owned(),
        (_, 1) => "The goal is not met".to_owned(),
        _ if met == all => format!("All {all} goals are met"),
        _ => format!("{met} of {all} goals {} met", if met == 1 { "is" } else { "are" }),
    };
    message += &if undecided > 0 && all > 1 { format!(", and {undecided} could not be decided.") } else { ".".into() };
    let status = goals.iter().map(|goal| goal.status).max().unwrap_or(Status::Success);
    if attempt.exercise.withholds {
        message += if all == 0 { " Its goals are" } else { " Further goals are" };
        message += " checked only when it is marked.";
    }
    let verdict = match status {
        Status::Success if all == 0 => Verdict::Ok,
        Status::Success => Verdict::Solved,
        Status::Undecided => Verdict::Unknown,
        _ => Verdict::Unsolved,
    };
    let judgement = ExerciseDetails::Judgement(ExerciseJudgement { goals, extras, computes_hints });
    Ok(Report { verdict, status, ..answer(attempt.exercise.name(), &message, judgement) })
}

/// With its number among the goals.
pub(super) fn named<'a>(attempt: &'a Attempt<'a>, goal: &str) -> Refusable<(usize, Question<'a>)> {
    let mut goals = questions(attempt)?.into_iter().filter(|question| question.counts).enumerate();
    let found = goals.find(|(_, question)| question.name == goal);
    found.ok_or_else(|| refusal(attempt.exercise.name(), 1, &format!("there is no goal `{goal}`")))
}

pub(super) fn hints(attempt: &Attempt<'_>, goal: &str) -> Refusable<Report> {
    let name = attempt.exercise.name();
    let most = attempt.exercise.brief.computed_hints as usize;
    let (_, question) = named(attempt, goal)?;
    let mut hints = question.hints.filter(|_| most > 0).map(|compute| compute()).unwrap_or_default();
    hints.truncate(most);
    let message = if hints.is_empty() { "No small change to this answer was found." } else { "A repair was found." };
    Ok(answer(name, message, ExerciseDetails::Hints { hints }))
}
