//! Which constraints keep a `run` from having an instance. A pool cannot refute a candidate for a `run`, so this
//! spares the solver most of them.

use smallscope_alloy::Halt;
use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{TemporalUnary, Unary};

use super::effort::POLLS_FOR_BLAME;
use crate::edits::Positions;
use crate::oracle::Focus;
use crate::terms::Digest;

/// The conjuncts without any one of which the first failing run soon has an instance. `None` if there is no such
/// conjunct, and no ground for blaming the mark as a whole. Empty if nothing is known.
pub(super) fn culprits(
    focus: &mut Focus<'_>,
    positions: &Positions,
    failing: &[usize],
) -> Result<Option<Vec<Digest>>, Halt> {
    let problem = focus.problem;
    let run = failing.iter().copied().find(|&command| problem.obligations[command].wants_instance);
    let can_tell = !focus.has_unknown_marks() && !focus.has_only_tests() && focus.terms.is_formula(focus.original);
    let Some(run) = run.filter(|_| can_tell) else { return Ok(Some(Vec::new())) };
    let members = conjuncts(focus, positions);
    let mut runs_with = |at: usize, constant: Op| {
        let constant = focus.terms.leaf(constant);
        let Some(term) = positions.replaced(&mut focus.terms, at, constant) else { return false };
        let model = focus.install(term);
        matches!(problem.solve(model, &model.commands[run], &problem.budget.at_most(POLLS_FOR_BLAME)), Ok(Some(_)))
    };
    if !runs_with(0, Op::And) {
        return Ok(runs_with(0, Op::Or).then(Vec::new));
    }
    let blamed: Vec<usize> = members.into_iter().filter(|&at| at == 0 || runs_with(at, Op::And)).collect();
    problem.budget.poll()?;
    Ok((!blamed.is_empty()).then(|| blamed.into_iter().map(|at| focus.terms[positions[at].term].digest).collect()))
}

/// The positions of the members of the outermost conjunction, or else that of the whole.
fn conjuncts(focus: &Focus<'_>, positions: &Positions) -> Vec<usize> {
    let children = |parent: usize| {
        (0..positions.len()).filter(move |&at| positions[at].parent.is_some_and(|each| each.0 == parent))
    };
    let mut at = 0;
    loop {
        match (focus.terms[positions[at].term].op, children(at).next_back()) {
            (Op::And, Some(_)) => return children(at).collect(),
            (Op::Let(_) | Op::Unary(Unary::Temporal(TemporalUnary::Always)), Some(body)) => at = body,
            _ => return vec![0],
        }
    }
}
