//! The strategies. Each takes one component of the problem, and returns checked patches of its marks.

mod best;
mod breadth;
mod shortlist;

use smallscope_alloy::Halt;
use smallscope_core::Diagnostic;

use crate::oracle::conflict;
use crate::problem::{Problem, all_marks};
use crate::splice::{self, Patch};
use crate::{Answer, EditedFile, LargerScope, Repair, Strategy, review};

pub(crate) fn answer(problem: &Problem<'_>, failing: &[usize]) -> Result<Answer, Halt> {
    let given = problem.given;
    if failing.is_empty() {
        return finished(problem, Patch::default(), None).map(Answer::Correct);
    }
    if all_marks(given).is_empty() {
        let error = Diagnostic::new(given.commands[failing[0]].span, "this command fails, but no expression is marked");
        return Err(Halt::Invalid(error.with_help("write `{#m#() e}` around a suspect expression `e`")));
    }
    let components = problem.components(failing);
    for component in &components {
        if component.marks.is_empty() {
            return Ok(Answer::Impossible(component.commands.clone()));
        }
        if let Some(mut commands) = conflict(problem, given, &component.marks, &component.commands)? {
            commands.sort_unstable();
            return Ok(Answer::Impossible(commands));
        }
    }
    let mut choices = Vec::new();
    for component in &components {
        let patches = match problem.options.strategy {
            Strategy::Best => best::closest(problem, component, failing)?,
            Strategy::Beafix => {
                breadth::breadth_first(problem, component, problem.options.depth)?.into_iter().collect()
            }
        };
        if patches.is_empty() {
            return Ok(Answer::Exhausted);
        }
        choices.push(patches);
    }
    let mut repairs = Vec::new();
    for index in 0..choices.iter().map(Vec::len).max().unwrap_or(0) {
        let mut patch = Patch::default();
        choices.iter().for_each(|patches| patch.merge(patches.get(index).unwrap_or(&patches[0]).clone()));
        match finished(problem, patch, failing.first().copied()) {
            Err(Halt::Stopped(_)) if index > 0 => break,
            repair => repairs.push(repair?),
        }
    }
    Ok(Answer::Repaired(repairs))
}

/// Checks the whole patched text against every command. `failing` is one that the given model fails.
fn finished(problem: &Problem<'_>, patch: Patch, failing: Option<usize>) -> Result<Repair, Halt> {
    let mut files = patch.applied(problem.given);
    if failing.is_some() {
        files.iter_mut().for_each(|file| splice::bracket(problem.given, file));
    }
    let model = splice::read_passing(problem, &files, &problem.commands(false))?.ok_or(Halt::Unconfirmed)?;
    let spurious = problem.failing_among(&model, problem.commands(true))?.0;
    let vacuity = if failing.is_some() { review::vacuity(problem, &model)? } else { None };
    let difference = failing.and_then(|command| review::difference(problem, &model, command));
    let EditedFile { source, edits, .. } = files.remove(0);
    Ok(Repair {
        source,
        edits,
        modules: files,
        changes: patch.changes,
        spurious,
        vacuity,
        larger_scope: patch.larger_scope.unwrap_or(LargerScope::Unknown),
        difference,
    })
}
