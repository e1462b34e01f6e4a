//! Finds close repairs of the marks of one component, changing as few of them as will do.

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};
use smallscope_core::order_by;

use super::shortlist::{Effort, Shortlist};
use crate::oracle::{Focus, conflict};
use crate::problem::{Component, Problem};
use crate::splice::{self, Patch, Step};

const ALTERNATIVES: usize = 3;
/// With several plans, each gets this many rounds at first, and two more each time that all have failed.
const FIRST_ROUNDS: u32 = 3;
const MOST_ROUNDS: u32 = 18;
/// All pairs of marks are plans only among this many.
const MOST_PAIRED: usize = 6;

/// The closest patches first. None means that nothing tried was a repair.
pub(super) fn closest(problem: &Problem<'_>, component: &Component, failing: &[usize]) -> Result<Vec<Patch>, Halt> {
    let mut plans = plans(problem, component, failing)?;
    let is_alone = matches!(&plans[..], [only] if only.len() == 1);
    for rounds in (if is_alone { MOST_ROUNDS } else { FIRST_ROUNDS }..=MOST_ROUNDS).step_by(2) {
        let mut patches = Vec::new();
        let mut open = Vec::new();
        let mut mildest = None;
        for plan in plans {
            if mildest.is_some_and(|mildest| severity(problem, &plan) > mildest) {
                break;
            }
            let mut attempt = Attempt { problem, component, rounds, is_open: false };
            let found = attempt.settle(problem.given, &plan, &[])?;
            if !found.is_empty() {
                mildest = Some(severity(problem, &plan));
            }
            patches.extend(found);
            open.extend(attempt.is_open.then_some(plan));
        }
        if !patches.is_empty() {
            order_by(&mut patches, Patch::rank);
            patches.truncate(ALTERNATIVES);
            return Ok(patches);
        }
        plans = open;
    }
    Ok(Vec::new())
}

/// Fewer marks are better, and a fact is the last to blame, since a stronger one hides any counterexample.
fn severity(problem: &Problem<'_>, plan: &[MarkId]) -> (usize, usize) {
    let is_in_fact = |mark: &&MarkId| {
        let model = problem.given;
        let mark = &problem.given[**mark];
        model.facts.iter().any(|fact| fact.name == mark.paragraph && model[fact.body].span.file == mark.header.file)
    };
    (plan.len(), plan.iter().filter(is_in_fact).count())
}

/// Sets of marks to change together, the mildest first. Each has the marks that fail whatever the others become.
fn plans(problem: &Problem<'_>, component: &Component, failing: &[usize]) -> Result<Vec<Vec<MarkId>>, Halt> {
    if component.marks.len() == 1 {
        return Ok(vec![component.marks.clone()]);
    }
    let mut guilty = Vec::new();
    let mut others = Vec::new();
    for &mark in &component.marks {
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
    for plan in extras.into_iter().map(|extra| [guilty.clone(), extra].concat()) {
        let is_reached = |command: &usize| plan.iter().any(|mark| problem.obligations[*command].marks.contains(mark));
        if component.commands.iter().filter(|command| failing.contains(command)).all(is_reached)
            && conflict(problem, problem.given, &plan, &component.commands)?.is_none()
        {
            plans.push(plan);
        }
    }
    order_by(&mut plans, |plan| severity(problem, plan));
    Ok(plans)
}

struct Attempt<'a> {
    problem: &'a Problem<'a>,
    component: &'a Component,
    rounds: u32,
    /// More rounds could find more.
    is_open: bool,
}

impl Attempt<'_> {
    /// Repairs the marks one after another, with the later ones unknown meanwhile.
    fn settle(&mut self, model: &Model, marks: &[MarkId], settled: &[Step]) -> Result<Vec<Patch>, Halt> {
        let problem = self.problem;
        let mark = marks[0];
        let later = &marks[1..];
        let entries = if later.is_empty() { ALTERNATIVES } else { self.rounds as usize };
        let effort = Effort { rounds: self.rounds, entries, is_last: later.is_empty() };
        let shortlist = Shortlist::of(&mut Focus::new(problem, model, mark, later)?, effort)?;
        self.is_open |= shortlist.is_open;
        let mut patches: Vec<Patch> = Vec::new();
        for entry in shortlist.entries {
            let steps = [settled, &[Step { mark, operators: entry.operators }]].concat();
            if later.is_empty() {
                let patch = splice::checked(problem, &entry.model, &steps, &self.component.commands)?;
                let patch = patch.filter(|patch| patches.iter().all(|known| known.edits != patch.edits));
                patches.extend(patch.map(|patch| patch.with_larger_scope(entry.larger_scope)));
            } else {
                patches = self.settle(&entry.model, later, &steps)?;
                if !patches.is_empty() {
                    break;
                }
            }
        }
        Ok(patches)
    }
}
