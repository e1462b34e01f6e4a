//! A check takes its cases from its hypotheses, so where those are the student's, the student chooses the cases.

use smallscope_alpha::{Action, Options, Outcome, Program};
use smallscope_core::{Budget, OneWorker, Span};
use smallscope_jobs::alpha::{AlphaCheck, AlphaQueryOptions, AlphaTask};
use smallscope_jobs::{Report, Status, Task, Verdict};

use super::reading::Reading;
use crate::attempt::Attempt;
use crate::{ExerciseExpectation, ExerciseGoal};

/// Some tenths of a second at most. The cases of a type can be far more than those of the hypotheses.
const POLLS_PER_RECAST: u64 = 5000;

type Recast = fn(&mut Program, usize, &dyn Fn(Span) -> bool) -> bool;

/// The goal of a check that has no counterexample and no undecided case, unless that is just as the report says.
pub(super) fn review(attempt: &Attempt<'_>, report: &Report, check: &AlphaCheck) -> Option<ExerciseGoal> {
    let reading = Reading::of(attempt).ok()?;
    let checks = reading.program.items.iter().enumerate().filter(|(_, item)| matches!(item.action, Action::Check(_)));
    let (index, span) = checks.map(|(index, item)| (index, item.span)).nth(check.item.index as usize)?;
    let rejecting = |status, should_be, objection| ExerciseGoal {
        should_be,
        ..crate::goal::doubting(&report.file, status, objection)
    };
    let budget = attempt.runner.budget();
    if let Some(outcome) = recast(attempt, Program::demand_results, index, check.bound, &budget) {
        if let Some(case) = first_case(&outcome) {
            let objection = format!("A function that the check calls has no result{case}.");
            return Some(rejecting(Status::Finding, Some(ExerciseExpectation::Allowed), objection));
        }
        if outcome.depths.is_empty() || !outcome.tally.is_settled() {
            let objection = "A function that the check calls may have no result: its search did not end.";
            return Some(rejecting(Status::Undecided, None, objection.to_owned()));
        }
    }
    let others = recast(attempt, Program::test_hypotheses, index, check.bound, &budget);
    if let Some(case) = others.as_ref().and_then(first_case) {
        let objection =
            format!("The check fails{case}, which the answer derives by more clauses than the bound allows.");
        return Some(rejecting(Status::Finding, Some(ExerciseExpectation::Rejected), objection));
    }
    if let Err(stop) = budget.poll() {
        let report = attempt.runner.stopped(&report.file, stop, "the cases that the answer leaves out were not tried.");
        return Some(crate::goal::of(report, None));
    }
    let statement = reading.survey.statements.iter().find(|statement| statement.span == span)?;
    let students = reading.students_among(&statement.premises);
    if check.proved > 0.0 || students.is_empty() {
        return None;
    }
    // That no case meets the hypotheses may be just what the check is to show, as in `x # M, free(x,M) => ...`.
    for definition in students {
        let goal = definition.most_general_goal.clone()?;
        let mut options = AlphaQueryOptions::default();
        options.goal = goal;
        options.answers = 1;
        options.bound = Some(check.bound);
        let (status, within) = match attempt.run(Task::Alpha(AlphaTask::Query(options)), None).verdict {
            Verdict::Yes => continue,
            Verdict::No => (Status::Finding, ""),
            _ => (Status::Undecided, " within the bound"),
        };
        let objection = format!("`{}` derives nothing{within}, so the check has nothing to test.", definition.name);
        return Some(crate::goal::doubting(&report.file, status, objection));
    }
    let message = format!("No case up to depth {} meets the hypotheses, so none is a counterexample.", check.bound);
    Some(crate::goal::of(Report { verdict: Verdict::None, status: Status::Success, message, ..report.clone() }, None))
}

/// The search of the check at an index of the items, once it has been recast for the open clauses, if that has a use.
fn recast(attempt: &Attempt<'_>, how: Recast, item: usize, bound: u32, budget: &Budget) -> Option<Outcome> {
    let Reading { mut program, layout, .. } = Reading::of(attempt).ok()?;
    how(&mut program, item, &|clause| layout.is_open(clause)).then_some(())?;
    let Action::Check(check) = &program.items[item].action else { return None };
    let mut options = Options::default();
    options.bound = Some(bound);
    Some(program.check(check, &options, &budget.at_most(POLLS_PER_RECAST), &OneWorker, &|_, _| {}))
}

/// As in " for `N = z`".
fn first_case(outcome: &Outcome) -> Option<String> {
    let bindings = outcome.counterexamples.first()?.bindings.iter();
    let equations: Vec<String> = bindings.map(|(name, value)| format!("{name} = {value}")).collect();
    Some(if equations.is_empty() { " in a case".to_owned() } else { format!(" for `{}`", equations.join(", ")) })
}
