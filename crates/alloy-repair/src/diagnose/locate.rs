//! Ranks expressions by how far a single edit of each goes towards a repair
//! (mutation-based localisation: Papadakis and Le Traon, "Metallaxis-FL", 2015).

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};
use smallscope_core::{Span, order_by};

use super::with_implicit_marks;
use crate::edits::{Operator, Positions, replacements};
use crate::oracle::Focus;
use crate::pool::LANES;
use crate::problem::{Counters, Problem, all_marks};
use crate::terms::Term;
use crate::{Options, Setting, Strategy, review};

/// The most that an expression scores if no edit of it is a repair.
const PARTIAL_SCORE: f64 = 0.8;
/// What a repair's score loses for each token that it changes, and again for each that it adds.
const COST_PER_TOKEN: f64 = 0.01;
const MOST_SOLVED_PER_EXPRESSION: usize = 30;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suspect {
    pub span: Span,
    pub paragraph: String,
    /// From 0 to 1.
    pub score: f64,
    /// The most helpful kind of edit here.
    pub operator: Operator,
    /// Whether that edit alone makes every command that depends on the paragraph pass.
    pub is_sufficient: bool,
}

/// The failing commands, and the suspects, the likeliest first. If the model has marks, only they are suspected.
pub fn locate(model: &Model, options: &Options, setting: &Setting<'_>) -> Result<(Vec<usize>, Vec<Suspect>), Halt> {
    let counters = Counters::default();
    let mut given = Problem::new(model, options, setting, &counters)?;
    let failing = given.failing_commands()?;
    let marked = if all_marks(model).is_empty() {
        with_implicit_marks(model, &model.modules, &failing, &options.oracle)
    } else {
        model.clone()
    };
    let problem = given.with_marks_of(&marked)?;
    let mut suspects = Vec::new();
    for mark in all_marks(&marked) {
        let reached = problem.commands_reaching(mark).filter(|command| failing.contains(command)).count();
        if reached > 0 {
            rank(&problem, mark, reached as f64 / failing.len() as f64, &mut suspects)?;
        }
    }
    // Scores are positive, so their bits are in their order.
    order_by(&mut suspects, |suspect| (std::cmp::Reverse(suspect.score.to_bits()), suspect.span.range().len()));
    let mut seen = rustc_hash::FxHashSet::default();
    suspects.retain(|suspect| seen.insert(suspect.span));
    Ok((failing, suspects))
}

/// How many lanes refute a candidate, or `None` if the pool cannot tell.
fn failing_lanes(focus: &mut Focus<'_>, candidate: Term) -> Option<u32> {
    focus.judges.iter_mut().map(|judge| Some(judge.refuting_lanes(None, &focus.terms, candidate)?.count())).sum()
}

/// `share` is how many of the failing commands depend on the mark.
fn rank(problem: &Problem<'_>, mark: MarkId, share: f64, suspects: &mut Vec<Suspect>) -> Result<(), Halt> {
    let focus = &mut Focus::new(problem, problem.given, mark, &[])?;
    focus.seed(LANES * 3 / 4)?;
    // The faulty expression's own counterexamples matter most, however rare they are.
    for _ in 0..LANES / 8 {
        focus.confirms(focus.original)?;
    }
    let original = focus.original;
    let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
    for (at, position) in positions.iter().enumerate() {
        let checkpoint = focus.terms.checkpoint();
        let mut solved = 0;
        let mut best: Option<(f64, Operator, bool)> = None;
        for (operator, replacement) in replacements(&mut focus.terms, &mut focus.leaves, Strategy::Best, &positions, at)
        {
            let Some(mutant) = positions.edited(&mut focus.terms, at, replacement, Strategy::Best) else { continue };
            focus.count()?;
            let growth = focus.terms.token_count(mutant).saturating_sub(focus.terms.token_count(original));
            let cost = COST_PER_TOKEN * f64::from(focus.terms.distance(original, mutant) + growth as u32).min(15.0);
            let before = failing_lanes(focus, original).unwrap_or(0);
            let after = failing_lanes(focus, mutant);
            let mut scored = (0.0, operator, false);
            if let Some(after @ 1..) = after {
                scored.0 = PARTIAL_SCORE * (1.0 - cost) * (1.0 - f64::from(after) / f64::from(before.max(1)));
            } else if solved < MOST_SOLVED_PER_EXPRESSION && best.is_none_or(|best| best.0 < 1.0 - cost) {
                solved += 1;
                if focus.accepts(mutant, &[operator])? && review::vacuity(problem, &focus.terms.model)?.is_none() {
                    scored = (1.0 - cost, operator, true);
                }
            }
            if scored.0 > best.map_or(0.0, |best| best.0) {
                best = Some(scored);
            }
        }
        focus.terms.rollback(checkpoint);
        let written = focus.terms.lower(position.term);
        let span = problem.given[written].span;
        let paragraph = problem.given[mark].paragraph.clone();
        suspects.extend(best.map(|(score, operator, is_sufficient)| Suspect {
            span,
            paragraph,
            score: score * share,
            operator,
            is_sufficient,
        }));
    }
    Ok(())
}
