//! From patches to repairs: the whole text is checked against every command, and examples show what it means.

use smallscope_alloy::abilities::{Abilities, Kind};
use smallscope_alloy::model::{Command, Op};
use smallscope_alloy::{Halt, Model, NamedInstance};

use crate::problem::Problem;
use crate::splice::{self, Patch};
use crate::{Difference, EditedFile, LargerScope, Repair, Strategy, questions, review};

/// The effort for an example, which is about a tenth of a second's.
const POLLS_FOR_EXAMPLE: u64 = 400;

/// The given text without its marks.
pub(crate) fn unchanged(problem: &Problem<'_>) -> Result<Repair, Halt> {
    let patch = Patch::default();
    let files = patch.applied(problem.given);
    Ok(checked(problem, patch, files)?.0)
}

/// `failing` is a command that the given model fails. Only the first patch is sure to give a repair if time runs out.
pub(crate) fn repairs(problem: &Problem<'_>, patches: Vec<Patch>, failing: usize) -> Result<Vec<Repair>, Halt> {
    let is_best = problem.options.strategy == Strategy::Best;
    // All that equals an oracle means the same.
    let may_differ = problem.options.oracle.is_empty() || patches.iter().any(|patch| !patch.is_specified);
    let is_of_given = !problem.obligations[failing].wants_instance;
    let counterexample =
        if is_of_given { example(problem, problem.given, &problem.given.commands[failing]) } else { None };
    let mut repairs = Vec::new();
    let mut models = Vec::new();
    for patch in patches {
        let mut files = patch.applied(problem.given);
        files.iter_mut().for_each(|file| splice::bracket(problem.given, file));
        let (mut repair, model) = match checked(problem, patch, files) {
            Err(Halt::Stopped(_)) if !repairs.is_empty() => break,
            outcome => outcome?,
        };
        let instance =
            if is_of_given { counterexample.clone() } else { example(problem, &model, &model.commands[failing]) };
        repair.difference = instance.map(|instance| Difference { command: failing, is_of_given, instance });
        if is_best {
            repair.allowed = still_allowed(problem, &model, &repair, failing);
        } else {
            repair.vacuity = review::vacuity(problem, &model)?;
        }
        repairs.push(repair);
        models.push(model);
    }
    if may_differ {
        repairs[0].question = questions::question(problem, &repairs, &models, failing);
    }
    Ok(repairs)
}

fn checked(problem: &Problem<'_>, patch: Patch, mut files: Vec<EditedFile>) -> Result<(Repair, Model), Halt> {
    let model = splice::read_passing(problem, &files, &problem.commands(false))?.ok_or(Halt::Unconfirmed)?;
    let EditedFile { source, edits, .. } = files.remove(0);
    let repair = Repair {
        source,
        edits,
        modules: files,
        changes: patch.changes,
        cost: patch.cost,
        spurious: problem.failing_among(&model, problem.commands(true))?.0,
        vacuity: None,
        larger_scope: patch.larger_scope.unwrap_or(LargerScope::Unknown),
        difference: None,
        allowed: None,
        question: None,
    };
    Ok((repair, model))
}

fn example(problem: &Problem<'_>, model: &Model, command: &Command) -> Option<NamedInstance> {
    let (instance, bounds) = problem.solve(model, command, problem.budget).ok()??;
    Some(instance.named(model, &bounds))
}

/// An instance in which a changed predicate is at work, with tuples in every relation if that can be.
fn still_allowed(problem: &Problem<'_>, repaired: &Model, repair: &Repair, failing: usize) -> Option<NamedInstance> {
    let Abilities { mut model, list, .. } = Abilities::of_model(repaired);
    let mut changed =
        list.iter().filter(|ability| repair.changes.iter().any(|change| change.paragraph == ability.owner));
    let at_work = changed.rfind(|ability| matches!(ability.kind, Kind::Truth | Kind::Effect));
    let tuples = list.iter().filter(|ability| ability.kind == Kind::Tuple);
    let goals: Vec<_> = at_work.into_iter().chain(tuples).map(|ability| ability.goal).collect();
    let label = at_work.map_or("", |ability| &ability.owner).to_owned();
    [goals.len(), goals.len().min(1)].into_iter().find_map(|count| {
        let goal = model.formula(Op::And, &goals[..count]);
        let command = Command { goal, label: label.clone(), expect: None, ..model.commands[failing].clone() };
        let (instance, bounds) = problem.solve(&model, &command, &problem.budget.at_most(POLLS_FOR_EXAMPLE)).ok()??;
        Some(instance.named(&model, &bounds))
    })
}
