//! Tries the few changes that the text itself asks for, such as a missing frame condition, each on the whole model.
//!
//! If one is a repair, no rival is worth seeking, and no pool need be built: that takes most of the time and memory of a
//! search in a large design.

use smallscope_alloy::Halt;
use smallscope_alloy::model::MarkId;

use super::candidates::Found;
use super::contest::Shortlist;
use super::jury::Jury;
use crate::cost::{NEAR_OVERSIGHT, Prices, of_place};
use crate::edits::{Positions, Slip, slips};
use crate::oracle::Focus;
use crate::problem::{Problem, is_compared};
use crate::review;
use crate::splice::Step;

/// Returns whether the shortlist now has a plain repair.
pub(super) fn mend_oversights(
    problem: &Problem<'_>,
    marks: &[MarkId],
    failing: &[usize],
    jury: &mut Jury<'_>,
    shortlist: &mut Shortlist,
) -> Result<bool, Halt> {
    // What is held against another formula is to be mended, whatever else looks amiss.
    if !problem.options.oracle.is_empty() || marks.iter().any(|&mark| is_compared(problem.given, mark)) {
        return Ok(false);
    }
    let mut places: Vec<_> = marks.iter().map(|&mark| Place::new(problem, mark)).collect();
    places.retain(|place| !review::is_conclusion(&place.focus, failing));
    places.sort_by_key(|place| (!place.prices.has_absurdity(), of_place(problem.given, place.focus.mark)));
    let mut mends_absurdity = false;
    let wants_more = failing.iter().any(|&command| problem.obligations[command].wants_instance);
    for Place { focus, prices, oversights } in &mut places {
        // What the Analyzer would warn of is the likeliest fault of all.
        if mends_absurdity && !prices.has_absurdity() {
            break;
        }
        for slip in oversights.iter().filter(|slip| !wants_more || slip.conjuncts.is_empty()) {
            let operators = vec![slip.operator];
            let cost = prices.of(focus, slip.candidate, &operators).fixed + of_place(problem.given, focus.mark);
            if cost >= NEAR_OVERSIGHT.min(shortlist.ceiling()) {
                continue;
            }
            problem.count_candidates(1);
            let model = focus.install(slip.candidate).clone();
            if jury.runs(&model)? != Some(true) {
                continue;
            }
            let steps = [Step { mark: focus.mark, operators: operators.clone() }];
            let found = Found { model, operators, cost, is_oversight: true, objection: None };
            if let Some(patch) = jury.try_marks(&found, &steps, false)? {
                shortlist.admit(patch, jury)?;
                mends_absurdity |= prices.has_absurdity();
            }
        }
    }
    Ok(shortlist.patches.first().is_some_and(|best| best.cost < NEAR_OVERSIGHT))
}

struct Place<'a> {
    focus: Focus<'a>,
    prices: Prices,
    oversights: Vec<Slip>,
}

impl<'a> Place<'a> {
    fn new(problem: &'a Problem<'a>, mark: MarkId) -> Self {
        let mut focus = Focus::without_commands(problem, problem.given, mark, &[]);
        let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
        let mut oversights = slips(&mut focus.terms, &focus.leaves, &positions);
        oversights.retain(Slip::is_oversight);
        let prices = Prices::new(&mut focus.terms, focus.original, &focus.leaves.outer, &oversights);
        Self { focus, prices, oversights }
    }
}
