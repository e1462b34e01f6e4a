//! What marking a class asks of Alloy: the meanings of answers, the smallest counterexample, and trivial answers.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use smallscope_alloy::model::{Command, Op, ROOT_FILE};
use smallscope_alloy::verbs::instance;
use smallscope_alloy::{Analysis, Options, satisfies};
use smallscope_alloy_syntax::ast::Binary;
use smallscope_core::{Span, order_by};
use smallscope_jobs::Details;
use smallscope_jobs::alloy::RunOptions;

pub(crate) use super::meaning::Meaning;
use super::one_way;
use super::partition::Partition;
use super::reading::Reading;
use crate::ExerciseExpectation::{Allowed, Rejected};
use crate::ExerciseGoal;
use crate::attempt::Attempt;
use crate::comments::Style;
use crate::groups::Class;
use crate::parts::{Access, Sheet};
use crate::runner::Runner;

fn solving(options: &RunOptions) -> Options {
    let RunOptions { symmetry, no_overflow, unrolls, .. } = *options;
    Options { symmetry, prevent_overflow: no_overflow, unrolls, ..Options::default() }
}

/// The meanings of a class's answers. Many are written alike, and each of those is held once.
#[derive(Default)]
pub(crate) struct Meanings(Mutex<HashSet<Arc<Meaning>>>);

impl Meanings {
    /// For each of these goals, by its number: what the answer means for it, and the student's code that bears on it.
    pub fn of(&self, attempt: &Attempt<'_>, goals: &[usize]) -> Option<Vec<(Arc<Meaning>, String)>> {
        let answer = Reading::of(attempt).ok()?;
        let of_goal = |&number: &usize| {
            let command = answer.goals().nth(number)?;
            Some((self.shared(Meaning::of(&answer, command)), excerpt(attempt, &answer, command)))
        };
        goals.iter().map(of_goal).collect()
    }

    fn shared(&self, meaning: Meaning) -> Arc<Meaning> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&meaning).cloned().unwrap_or_else(|| {
            let new = Arc::new(meaning);
            known.insert(Arc::clone(&new));
            new
        })
    }
}

pub(crate) fn classes(meanings: &[&Meaning], options: &RunOptions, runner: &Runner<'_>) -> Vec<Class> {
    Partition { meanings, options: solving(options), workers: runner.workers, budget: &|| runner.budget() }.classes()
}

/// The student's predicates and functions that a command calls. If it calls none, the task is in the other open lines.
fn excerpt(attempt: &Attempt<'_>, answer: &Reading, command: &Command) -> String {
    let model = &answer.model;
    let style = Style::of(&attempt.exercise.engine);
    let mut called = Vec::from_iter(model.reachable_from(command).into_iter().filter_map(|id| match model[id].op {
        Op::Call(function) if answer.is_students(function) => Some(function),
        _ => None,
    }));
    order_by(&mut called, |&function| function);
    called.dedup();
    let paragraphs = called.into_iter().filter_map(|function| {
        let syntax = answer.syntax_of(function)?;
        let keyword = if model[function].result.is_some() { "fun" } else { "pred" };
        Some(style.tidied(&format!("{keyword} {}", model.sources.text(syntax.name.span.to(syntax.body.span)))))
    });
    let paragraphs = Vec::from_iter(paragraphs).join("\n");
    if paragraphs.is_empty() { attempt.open_code() } else { paragraphs }
}

/// Puts the smallest counterexample in the place of a goal's own, unless a limit ends the search for it.
pub(crate) fn shrink(
    attempt: &Attempt<'_>,
    options: &RunOptions,
    number: usize,
    goal: &mut ExerciseGoal,
) -> Option<()> {
    let Details::AlloyRun(run) = &mut goal.report.details else { return None };
    let shown = run.solutions.first_mut().filter(|_| goal.objection.is_none())?;
    let answer = Reading::of(attempt).ok()?;
    let command = answer.goals().nth(number)?;
    let options = solving(options);
    let budget = attempt.runner.budget();
    let analysis = Analysis::new(&answer.model, command, options, &budget).ok()?;
    let bounds = analysis.bounds().clone();
    let smallest = analysis.smallest_instance().ok()??;
    if let Some(compared) = answer.comparison(command)
        && answer.model[compared.whole].op == Op::Binary(Binary::Iff)
    {
        let weak = one_way(&answer, command, compared).model;
        let is_let_through = satisfies(&weak, &weak.commands[0], &bounds, &smallest, options, &budget).ok()?;
        goal.should_be = Some(if is_let_through { Rejected } else { Allowed });
    }
    *shown = instance(smallest.named(&answer.model, &bounds));
    Some(())
}

/// For each goal, whether it compares a predicate or function of the student's with something of the teacher's.
pub(crate) fn comparisons(starter: &Attempt<'_>) -> Vec<bool> {
    let Ok(given) = Reading::of(starter) else { return Vec::new() };
    given.goals().map(|command| given.comparison(command).is_some()).collect()
}

/// The starter's main file, with this formula as all that is open in each of its predicates and facts.
pub(crate) fn saying(starter: &Attempt<'_>, formula: &str) -> Option<Sheet> {
    let given = Reading::of(starter).ok()?;
    let model = &given.model;
    let predicates = given.function_ids().filter(|&function| model[function].result.is_none());
    let predicates = predicates.filter_map(|function| Some(given.syntax_of(function)?.body.span));
    let facts = model.syntax.facts.iter().map(|fact| fact.body.span);
    let is_block = |span: &Span| span.file == ROOT_FILE && model.sources.text(*span).starts_with('{');
    let mut bodies: Vec<Span> = predicates.chain(facts).filter(is_block).collect();
    // From the end, so that what is still to be replaced stays in its place.
    order_by(&mut bodies, |body| std::cmp::Reverse(body.start));

    let mut sheet = starter.sheets[0].clone();
    let mut start = 0;
    let mut is_said = vec![false; bodies.len()];
    for line in &mut sheet.lines {
        let end = start + line.text.len();
        for (body, is_said) in bodies.iter().zip(&mut is_said).filter(|_| line.access == Access::Open) {
            let from = start.max(body.start as usize + 1);
            let to = end.min(body.end as usize - 1);
            if from <= to {
                line.text.replace_range(from - start..to - start, if *is_said { "" } else { formula });
                *is_said = true;
            }
        }
        start = end + 1;
    }
    Some(sheet)
}
