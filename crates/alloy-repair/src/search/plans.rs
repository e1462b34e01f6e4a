//! Which marks to change together, when no one of them will do.

use smallscope_alloy::Halt;
use smallscope_alloy::model::MarkId;
use smallscope_core::order_by;

use crate::oracle::{Focus, conflict};
use crate::problem::{Component, Problem, is_in_fact};

/// All pairs of marks are plans only among this many.
const MOST_PAIRED: usize = 6;

/// Fewer marks are better, and a fact is the last to blame.
pub(super) fn severity(problem: &Problem<'_>, plan: &[MarkId]) -> (usize, usize) {
    (plan.len(), plan.iter().filter(|&&mark| is_in_fact(problem.given, mark)).count())
}

/// Sets of several marks, the mildest first. Each has the marks that fail whatever the others become.
pub(super) fn plans(problem: &Problem<'_>, component: &Component, failing: &[usize]) -> Result<Vec<Vec<MarkId>>, Halt> {
    let mut guilty = Vec::new();
    let mut others = Vec::new();
    for &mark in component.marks.iter().filter(|_| component.marks.len() > 1) {
        let unknown: Vec<MarkId> = component.marks.iter().copied().filter(|&other| other != mark).collect();
        let mut focus = Focus::new(problem, problem.given, mark, &unknown)?;
        if focus.confirms(focus.original)? { others.push(mark) } else { guilty.push(mark) }
    }
    let mut extras: Vec<Vec<MarkId>> = [Vec::new()].into_iter().chain(others.iter().map(|&mark| vec![mark])).collect();
    for (index, &first) in others.iter().enumerate().take(MOST_PAIRED) {
        extras.extend(others.iter().take(MOST_PAIRED).skip(index + 1).map(|&second| vec![first, second]));
    }
    extras.extend((3..=MOST_PAIRED).contains(&others.len()).then_some(others));
    let mut plans = Vec::new();
    for plan in extras.into_iter().map(|extra| [guilty.clone(), extra].concat()).filter(|plan| plan.len() > 1) {
        let is_reached = |command: &usize| plan.iter().any(|mark| problem.obligations[*command].marks.contains(mark));
        if failing.iter().all(is_reached) && conflict(problem, problem.given, &plan, &component.commands)?.is_none() {
            plans.push(plan);
        }
    }
    order_by(&mut plans, |plan| severity(problem, plan));
    Ok(plans)
}
