//! Finds the cheapest repairs of one component: at one mark or one declaration if that will do, and else at several marks.

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};
use smallscope_core::{in_parallel, order_by};

use super::contest::{Contest, Shortlist};
use super::effort::{self, LAST_ROUND, MOST_REJECTIONS, ROUND_OF_GIVING_UP, ROUND_OF_PLANS};
use super::glance::mend_oversights;
use super::jury::Jury;
use super::mark::MarkSearch;
use super::plans::{plans, severity};
use crate::cost::{ASIDE, BESIDE_THE_POINT, Cost, FAILS_IN_LARGER_SCOPE, STILL_ABSURD, WORKS_ALREADY, of_place};
use crate::oracle::Latitude;
use crate::problem::{Component, Problem, is_in_fact, shapes_instances};
use crate::splice::{Patch, Step};

pub(super) enum Finding {
    /// The cheapest first. With none, nothing that was tried passes.
    Repairs(Vec<Patch>),
    /// All that passes is no repair. This is the best of it, with the reason.
    Rejected(Patch, String),
}

/// `declarations` are the changes that may be made in place of any at the marks.
pub(super) fn cheapest(
    problem: &Problem<'_>,
    component: &Component,
    failing: &[usize],
    declarations: Vec<Patch>,
) -> Result<Finding, Halt> {
    let failing: Vec<usize> = failing.iter().copied().filter(|command| component.commands.contains(command)).collect();
    let jury = Jury::new(problem, &component.commands, &failing);
    let mut search = Search { problem, failing: &failing, jury, shortlist: Shortlist::default() };
    let outcome = search.run(component, declarations);
    if !search.shortlist.patches.is_empty() && matches!(outcome, Ok(()) | Err(Halt::Stopped(_))) {
        return Ok(Finding::Repairs(search.shortlist.patches));
    }
    outcome?;
    Ok(search
        .jury
        .best_rejected()?
        .map_or(Finding::Repairs(Vec::new()), |(patch, reason)| Finding::Rejected(patch, reason)))
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    failing: &'a [usize],
    jury: Jury<'a>,
    shortlist: Shortlist,
}

impl<'a> Search<'a> {
    fn run(&mut self, component: &Component, declarations: Vec<Patch>) -> Result<(), Halt> {
        let obligations = &self.problem.obligations;
        let bears_on_all = |mark: &MarkId| self.failing.iter().all(|&each| obligations[each].marks.contains(mark));
        let marks: Vec<MarkId> = component.marks.iter().copied().filter(bears_on_all).collect();
        if mend_oversights(self.problem, &marks, self.failing, &mut self.jury, &mut self.shortlist)? {
            return Ok(());
        }
        let mut singles = self.singles(&marks, declarations)?;
        let mut open_plans = None;
        for round in 0..=LAST_ROUND {
            let is_settled = singles.play(round, &mut self.jury, &mut self.shortlist)?;
            // What the commands specify is right however dear it is. Anything else that is dear may be making up for two faults.
            let is_doubtful = |best: &Patch| !best.is_specified && !effort::is_cheap_enough(best.cost, ROUND_OF_PLANS);
            let wants_plans = match self.shortlist.patches.first() {
                None => round >= ROUND_OF_PLANS && (round - ROUND_OF_PLANS).is_multiple_of(2),
                Some(best) => round == ROUND_OF_PLANS && is_doubtful(best),
            };
            if wants_plans {
                let plans = open_plans.take().map_or_else(|| plans(self.problem, component, self.failing), Ok)?;
                let before = self.shortlist.patches.first().map(|best| best.cost);
                open_plans = Some(self.try_plans(plans, round)?);
                if self.shortlist.patches.first().map(|best| best.cost) != before {
                    break;
                }
            }
            let is_spent = !singles.is_open() && open_plans.as_ref().is_some_and(Vec::is_empty);
            let is_late = round >= ROUND_OF_GIVING_UP || self.jury.rejections >= MOST_REJECTIONS;
            let gives_up = is_late && self.shortlist.patches.is_empty() && self.jury.best_rejected()?.is_some();
            if is_settled || is_spent || gives_up {
                break;
            }
        }
        Ok(())
    }

    /// The contest among the marks that each failing command depends on, and the declarations.
    fn singles(&mut self, marks: &[MarkId], mut declarations: Vec<Patch>) -> Result<Contest<'a>, Halt> {
        let problem = self.problem;
        let failing = self.failing;
        let searches =
            in_parallel(problem.workers, marks, |&mark| MarkSearch::new(problem, problem.given, mark, &[], failing));
        let mut searches: Vec<_> = searches.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let is_fact = |search: &MarkSearch<'_>| is_in_fact(problem.given, search.focus.mark);
        // An operation that checks speak of is not thereby the likelier culprit.
        let is_subject = |search: &MarkSearch<'_>| {
            !is_fact(search)
                && (!problem.options.oracle.is_empty() || !shapes_instances(problem.given, search.focus.mark))
        };
        let has_specified =
            searches.iter().any(|search| search.focus.latitude() == Latitude::Specified && is_subject(search));
        // A predicate that is held against an oracle is what its author wants mended, whatever else would pass.
        let beside = match (has_specified, problem.options.oracle.is_empty()) {
            (false, _) if searches.iter().any(|search| search.focus.is_bounded_both_ways() && is_subject(search)) => {
                ASIDE
            }
            (false, _) => 0,
            (true, true) => BESIDE_THE_POINT,
            (true, false) => FAILS_IN_LARGER_SCOPE / 2,
        };
        let wants_more = self.failing.iter().any(|&command| problem.obligations[command].wants_instance);
        let working = if wants_more { self.jury.reviewer.working_operations()? } else { Vec::new() };
        let has_absurdity = |search: &MarkSearch<'_>| search.candidates.prices.has_absurdity();
        let left_absurd = if !has_specified && searches.iter().any(has_absurdity) { STILL_ABSURD } else { 0 };
        for search in &mut searches {
            search.candidates.surcharge += if has_absurdity(search) { 0 } else { left_absurd };
            let is_working = working.contains(&problem.given[search.focus.mark].paragraph);
            search.candidates.surcharge += if is_working { WORKS_ALREADY } else { 0 };
            search.candidates.surcharge += if is_fact(search) { beside } else { 0 };
            search.candidates.surcharge += of_place(problem.given, search.focus.mark);
        }
        declarations.retain(|_| beside <= BESIDE_THE_POINT);
        let aside = if beside > 0 { BESIDE_THE_POINT } else { 0 };
        declarations.iter_mut().for_each(|patch| patch.cost += aside + left_absurd);
        order_by(&mut declarations, |patch| patch.cost);
        declarations.reverse();
        Ok(Contest { searches, declarations, settled: Vec::new(), failing: self.failing, first_found: None })
    }

    /// Gives each plan so many rounds, and returns those for which more could find more.
    fn try_plans(&mut self, plans: Vec<Vec<MarkId>>, rounds: u32) -> Result<Vec<Vec<MarkId>>, Halt> {
        let mut open = Vec::new();
        let mut mildest = None;
        for plan in plans {
            if mildest.is_some_and(|mildest| severity(self.problem, &plan) > mildest) {
                break;
            }
            let before = self.shortlist.ceiling();
            let is_open = self.settle(self.problem.given, &plan, Vec::new(), 0, rounds)?;
            if self.shortlist.ceiling() != before {
                mildest = Some(severity(self.problem, &plan));
            }
            open.extend(is_open.then_some(plan));
        }
        Ok(open)
    }

    /// Repairs the marks one after another, with the later ones unknown meanwhile. Returns whether more rounds could find more.
    fn settle(
        &mut self,
        model: &Model,
        marks: &[MarkId],
        settled: Vec<Step>,
        spent: Cost,
        rounds: u32,
    ) -> Result<bool, Halt> {
        let (&mark, later) = marks.split_first().expect("a plan has a mark");
        let Some(mut search) = MarkSearch::new(self.problem, model, mark, later, self.failing)? else {
            return Ok(false);
        };
        search.candidates.surcharge += spent;
        let failing = self.failing;
        let mut contest =
            Contest { searches: vec![search], declarations: Vec::new(), settled, failing, first_found: None };
        let mut openings = Vec::new();
        for round in 0..=rounds {
            let is_done = if later.is_empty() {
                contest.play(round, &mut self.jury, &mut self.shortlist)?
                    || self.shortlist.patches.first().is_some_and(|best| best.cost < spent)
            } else {
                contest.play_opening(round, rounds as usize, &mut openings)?;
                order_by(&mut openings, |opening| opening.cost);
                openings.len() >= rounds as usize
                    || openings.first().is_some_and(|best| effort::is_cheap_enough(best.cost - spent, round))
            };
            if is_done || !contest.is_open() {
                break;
            }
        }
        let mut is_open = contest.is_open();
        let settled = std::mem::take(&mut contest.settled);
        drop(contest);
        for opening in openings {
            let ceiling = self.shortlist.ceiling();
            if opening.cost >= ceiling {
                break;
            }
            let steps = [&settled[..], &[Step { mark, operators: opening.operators }]].concat();
            is_open |= self.settle(&opening.model, later, steps, opening.cost, rounds)?;
            if self.shortlist.ceiling() != ceiling {
                break;
            }
        }
        Ok(is_open)
    }
}
