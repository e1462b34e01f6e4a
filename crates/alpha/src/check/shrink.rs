//! Makes a counterexample smaller.
//!
//! The variables of a property depend on each other: a smaller term has another type and takes another step. So one
//! variable at a time gets a smaller value, and the search finds values for the rest.

use super::search::{Searcher, SharedSearch, Tickets};
use super::witness::Witness;
use crate::program::{Definitions, Type};
use crate::value::Value;

const MOST_ATTEMPTS: usize = 2000;
const WORK_PER_ATTEMPT: u64 = 10_000;

/// Stops, with the smallest so far, if the budget does.
pub(super) fn shrink(shared: SharedSearch<'_>, mut best: Witness) -> Witness {
    let plan = shared.plan;
    let tickets = Tickets::up_to(u64::MAX);
    let mut searcher = Searcher::new(SharedSearch { known: &[], wanted: 1, ..shared }, &tickets);
    let mut attempts = 0..MOST_ATTEMPTS;
    'smaller: loop {
        searcher.size_limit = best.size;
        searcher.machine.breadth = best.breadth;
        for (local, root, value) in best.clone().variables(plan) {
            for candidate in smaller(value, &plan.scope[local].ty, &plan.definitions) {
                if attempts.next().is_none()
                    || searcher.attempt(best.depth, WORK_PER_ATTEMPT, root, &candidate).is_err()
                {
                    return best;
                }
                if let Some((_, witness)) = searcher.found.pop() {
                    best = witness;
                    continue 'smaller;
                }
            }
        }
        return best;
    }
}

/// The arguments of a value's constructor, each with its type.
fn parts<'v>(value: &'v Value, ty: &Type, definitions: &Definitions) -> Vec<(&'v Value, Type)> {
    let Some((symbol, arguments)) = value.parts() else { return Vec::new() };
    let types = definitions.constructors(ty).into_iter().find(|(known, _)| *known == symbol);
    arguments.iter().zip(types.into_iter().flat_map(|(_, types)| types)).collect()
}

/// The value with one subterm replaced by a constant or by a part of itself. The greatest steps come first.
fn smaller(value: &Value, ty: &Type, definitions: &Definitions) -> Vec<Value> {
    let own = parts(value, ty, definitions);
    let (Some((symbol, arguments)), false) = (value.parts(), own.is_empty()) else { return Vec::new() };
    let constants = definitions.constructors(ty).into_iter().filter(|(_, types)| types.is_empty());
    let mut candidates: Vec<Value> = constants.map(|(constant, _)| Value::constant(constant)).collect();
    let mut inside = own.clone();
    while let Some((part, part_type)) = inside.pop() {
        if part_type == *ty {
            candidates.push(part.clone());
        } else {
            inside.extend(parts(part, &part_type, definitions));
        }
    }
    for (place, (part, part_type)) in own.iter().enumerate() {
        let room = MOST_ATTEMPTS.saturating_sub(candidates.len());
        candidates.extend(smaller(part, part_type, definitions).into_iter().take(room).map(|replacement| {
            Value::node(symbol, [&arguments[..place], &[replacement], &arguments[place + 1..]].concat())
        }));
    }
    candidates
}
