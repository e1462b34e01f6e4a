//! In Alloy the goals are the locked and hidden commands, each of which must have its expected outcome.

mod changes;
pub(crate) mod class;
mod graft;
mod guard;
mod hints;
mod meaning;
mod partition;
mod prints;
mod reading;
mod survival;
mod variant;

use std::rc::Rc;

pub(super) use guard::guard;
use reading::{Comparison, Reading};
use smallscope_alloy::model::{Command, Op};
use smallscope_alloy_syntax::ast::Binary;
use survival::Survival;
use variant::{Solver, Variant};

use super::ExerciseExpectation::{Allowed, Rejected};
use super::attempt::Attempt;
use super::goals::Question;
use super::{ExerciseGoal, Refusable};
use smallscope_jobs::alloy::RunOptions;
use smallscope_jobs::{Report, Status, Verdict};

/// With these more than a command's own, integers can count the tuples of any relation of a usual size.
const BITS_TO_SPARE: u32 = 3;
const USUAL_BITS: u32 = 4;

pub(super) fn questions<'a>(attempt: &'a Attempt<'a>, options: &'a RunOptions) -> Refusable<Vec<Question<'a>>> {
    let given = Reading::of(&attempt.as_given())?;
    let answer = Reading::of(attempt)?;
    let survival = Rc::new(Survival::new(Solver { attempt, options }, given, answer));
    let mut goals = 0..;
    let answer = &survival.answer;
    // A model without commands is given one.
    let written = answer.model.commands.iter().enumerate().take(answer.model.syntax.commands.len());
    let questions = written.map(|(index, command)| {
        let number = answer.is_goal(command).then(|| goals.next()).flatten();
        // The label of a command without a name has its index, which depends on the student's commands.
        let name = match command.label.split_once('$').zip(number) {
            Some(((verb, _), number)) => format!("{verb} {}", number + 1),
            None => command.label.clone(),
        };
        let asked = Rc::clone(&survival);
        let hinted = Rc::clone(&survival);
        let hints = move || hints::hints(attempt, &hinted.answer, index, options.no_overflow).unwrap_or_default();
        Question {
            name,
            counts: number.is_some(),
            ask: Box::new(move || ask(&asked, index, number)),
            hints: Some(Box::new(hints)),
        }
    });
    Ok(questions.collect())
}

/// `number` is the command's among the goals, if it is one.
fn ask(survival: &Survival<'_>, index: usize, number: Option<usize>) -> ExerciseGoal {
    let solver = survival.solver;
    let answer = &survival.answer;
    let command = &answer.model.commands[index];
    let report = solver.run(&answer.model, index);
    let Some(number) = number.filter(|_| report.status == Status::Success) else {
        return labelled(solver, answer, command, report);
    };
    let vacuity = || answer.comparison(command).filter(|_| report.verdict == Verdict::Unsat);
    let objection = survival.objection(number).or_else(|| match vacuity()? {
        Comparison { is_exact: true, students, .. }
            if solver.options.no_overflow && answer.student_counts_in(students) =>
        {
            overflow(solver, answer, command)
        }
        Comparison { is_exact: true, .. } => None,
        comparison => triviality(solver, answer, command, comparison),
    });
    objection.unwrap_or_else(|| crate::goal::of(report, None))
}

/// A predicate that never holds implies everything, and one that always holds follows from everything.
fn triviality(solver: Solver<'_>, answer: &Reading, command: &Command, compared: Comparison) -> Option<ExerciseGoal> {
    let is_premise = answer.model[compared.whole].operands[0] == compared.students;
    let mut variant = Variant::new(&answer.model, command);
    if !is_premise {
        // That it follows from the facts may be just what the check is to show.
        variant.model.facts.clear();
    }
    let other_value = variant.can_be(compared.subject, is_premise);
    let found = variant.find(solver, other_value);
    let name = &answer.model[compared.subject].name;
    let when = if is_premise { "never" } else { "always" };
    let objection = format!("`{name}` {when} holds, so the check has nothing to find.");
    match found.verdict {
        Verdict::Sat => None,
        Verdict::Unsat => Some(crate::goal::doubting(&found.file, Status::Finding, objection)),
        _ => Some(crate::goal::doubting(&found.file, Status::Undecided, found.message)),
    }
}

/// Where overflow is prevented, an answer that overflows takes the instance out of the check.
fn overflow(solver: Solver<'_>, answer: &Reading, command: &Command) -> Option<ExerciseGoal> {
    let mut wrapping = solver.options.clone();
    wrapping.no_overflow = false;
    let mut wide = Variant::new(&answer.model, command);
    wide.command().scope.bit_width = Some(command.scope.bit_width.unwrap_or(USUAL_BITS) + BITS_TO_SPARE);
    let objection = "The check may pass only because the instances in which integers overflow are left out.";
    (wide.run(Solver { options: &wrapping, ..solver }).verdict != Verdict::Unsat)
        .then(|| crate::goal::doubting(solver.attempt.exercise.name(), Status::Undecided, objection.to_owned()))
}

/// The goal of a report, with what a right answer does with its counterexample.
fn labelled(solver: Solver<'_>, answer: &Reading, command: &Command, report: Report) -> ExerciseGoal {
    let claim = answer.claim(command).filter(|_| report.status == Status::Finding && report.verdict == Verdict::Sat);
    let Some(claim) = claim else {
        let should_be = if report.verdict == Verdict::Sat { Rejected } else { Allowed };
        return crate::goal::of(report, (!command.is_check).then_some(should_be));
    };
    let Some(comparison @ Comparison { whole, students, .. }) = answer.comparison(command) else {
        // If the claim is the teacher's alone, it is the student's facts that let the instance through.
        return crate::goal::of(report, (!answer.rests_on_student(claim)).then_some(Rejected));
    };
    let compared = &answer.model[whole];
    match compared.op {
        Op::Binary(Binary::Iff) => {}
        Op::Binary(Binary::Implies) => {
            return crate::goal::of(report, Some(if compared.operands[0] == students { Rejected } else { Allowed }));
        }
        _ => return crate::goal::of(report, None),
    }
    let too_weak = one_way(answer, command, comparison).run(solver);
    match too_weak.verdict {
        Verdict::Sat => crate::goal::of(too_weak, Some(Rejected)),
        verdict => crate::goal::of(report, (verdict == Verdict::Unsat).then_some(Allowed)),
    }
}

/// The check with `implies` for its `iff`. It fails only where the student's formula holds and the teacher's does not.
fn one_way(answer: &Reading, command: &Command, Comparison { whole, students, teachers, .. }: Comparison) -> Variant {
    let mut variant = Variant::new(&answer.model, command);
    let implication = variant.formula(Op::Binary(Binary::Implies), &[students, teachers]);
    variant.model.exprs[whole.index()] = variant.model[implication].clone();
    variant
}
