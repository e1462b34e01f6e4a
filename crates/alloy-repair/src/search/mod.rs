//! The strategies. Each takes one component of the problem, and returns checked patches of its marks.

mod best;
mod blame;
mod breadth;
mod candidates;
mod contest;
mod effort;
mod glance;
mod jury;
mod mark;
mod plans;

use best::Finding;
pub(crate) use candidates::Candidates;
pub(crate) use jury::Jury;
pub(crate) use mark::likely_slips;
use smallscope_alloy::Halt;
use smallscope_core::Diagnostic;

use crate::oracle::conflict;
use crate::problem::{Component, Problem, all_marks};
use crate::splice::Patch;
use crate::{Answer, Strategy, declarations, finish};

pub(crate) fn answer(problem: &Problem<'_>, failing: &[usize]) -> Result<Answer, Halt> {
    let given = problem.given;
    if failing.is_empty() {
        return finish::unchanged(problem).map(Answer::Correct);
    }
    if all_marks(given).is_empty() && problem.options.strategy == Strategy::Beafix {
        let error = Diagnostic::new(given.commands[failing[0]].span, "this command fails, but no expression is marked");
        return Err(Halt::Invalid(error.with_help("write `{#m#() e}` around a suspect expression `e`")));
    }
    let components = problem.components(failing);
    let mut declarations = declarations::changes(problem, failing);
    let answer = match conflicting(problem, &components)? {
        Some(commands) => Answer::Impossible(commands),
        None => {
            // A declaration bears on every command, so it is a rival to the marks only if they all belong together.
            let rivals = if components.len() == 1 { std::mem::take(&mut declarations) } else { Vec::new() };
            at_marks(problem, &components, failing, rivals)?
        }
    };
    if matches!(answer, Answer::Repaired(_)) || declarations.is_empty() {
        return Ok(answer);
    }
    let everything = Component { marks: Vec::new(), commands: problem.commands(false) };
    match at_marks(problem, &[everything], failing, declarations)? {
        Answer::Exhausted => Ok(answer),
        better => Ok(better),
    }
}

/// Commands that cannot all pass, whatever stands at the marks.
fn conflicting(problem: &Problem<'_>, components: &[Component]) -> Result<Option<Vec<usize>>, Halt> {
    for component in components {
        if component.marks.is_empty() {
            return Ok(Some(component.commands.clone()));
        }
        if let Some(mut commands) = conflict(problem, problem.given, &component.marks, &component.commands)? {
            commands.sort_unstable();
            return Ok(Some(commands));
        }
    }
    Ok(None)
}

fn at_marks(
    problem: &Problem<'_>,
    components: &[Component],
    failing: &[usize],
    mut declarations: Vec<Patch>,
) -> Result<Answer, Halt> {
    let mut choices = Vec::new();
    let mut objection = None;
    for component in components {
        let finding = match problem.options.strategy {
            Strategy::Best => best::cheapest(problem, component, failing, std::mem::take(&mut declarations))?,
            Strategy::Beafix => Finding::Repairs(
                breadth::breadth_first(problem, component, problem.options.depth)?.into_iter().collect(),
            ),
        };
        match finding {
            Finding::Repairs(patches) if patches.is_empty() => return Ok(Answer::Exhausted),
            Finding::Repairs(patches) => choices.push(patches),
            Finding::Rejected(patch, reason) => {
                choices.push(vec![patch]);
                objection = objection.or(Some(reason));
            }
        }
    }
    let count = if objection.is_some() { 1 } else { choices.iter().map(Vec::len).max().unwrap_or(0) };
    let patches = (0..count).map(|index| {
        let mut own = choices.iter().map(|patches| patches.get(index).unwrap_or(&patches[0]).clone());
        let mut patch = own.next().unwrap_or_default();
        own.for_each(|other| patch.merge(other));
        patch
    });
    let mut repairs = finish::repairs(problem, patches.collect(), failing[0])?;
    Ok(match objection {
        Some(reason) => Answer::Rejected(repairs.remove(0), reason),
        None => Answer::Repaired(repairs),
    })
}
