//! Changes that nobody makes to a paragraph whose meaning the commands leave open. Each passes them by chance.

use smallscope_alloy::Halt;
use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Binary, Multiplicity};

use crate::cost::absurdity;
use crate::edits::Operator;
use crate::oracle::Focus;
use crate::problem::is_singled_out;
use crate::terms::{Term, Terms};

/// A change that shortens the text by this many tokens has given up what it said.
const TOKENS_GIVEN_UP: usize = 6;
/// Of the harmless behaviour, by a new guard.
const LEAST_SHARE_KEPT: f32 = 0.125;

/// Why a candidate for a paragraph that nobody has marked is not what its author meant.
pub(crate) fn implausibility(
    focus: &mut Focus<'_>,
    candidate: Term,
    operators: &[Operator],
) -> Result<Option<String>, Halt> {
    let given = focus.problem.given;
    if is_singled_out(focus.problem, given, focus.mark) {
        return Ok(None);
    }
    let name = &given[focus.mark].paragraph;
    // A fact is meant to rule out most random instances, but a guard is not.
    let is_guard = !focus.leaves.outer.is_empty() && operators.iter().all(|operator| operator.adds_conjunct());
    if is_guard && focus.share_kept(candidate)?.is_some_and(|share| share < LEAST_SHARE_KEPT) {
        return Ok(Some(format!("it forbids nearly all that `{name}` allowed")));
    }
    Ok(oddity(&mut focus.terms, name, focus.original, candidate, operators))
}

fn oddity(terms: &mut Terms, name: &str, original: Term, candidate: Term, operators: &[Operator]) -> Option<String> {
    if absurdity(terms, candidate) > absurdity(terms, original) {
        return Some("it has a part that any reader would take for a mistake".to_owned());
    }
    let has_more = |count: fn(&Terms, Term) -> usize| count(terms, candidate) > count(terms, original);
    let is_ordered = |term: Term| terms.any(term, &|node| terms.ordering_function(node.op).is_some());
    if has_more(late_starts) {
        Some("it asks another state than the first to be an initial one".to_owned())
    } else if has_more(landmarks) || (has_more(stretches) && !is_ordered(original)) {
        Some(format!("it ties `{name}` to a place in an ordering"))
    } else if has_more(individuals) && variables(terms, candidate) < variables(terms, original) {
        Some("it speaks of one particular atom in the place of any".to_owned())
    } else if operators != [Operator::DeleteMember]
        && terms.token_count(candidate) + TOKENS_GIVEN_UP <= terms.token_count(original)
    {
        Some(format!("it gives up much of what `{name}` says"))
    } else {
        None
    }
}

/// Calls of an initial predicate on anything but `first`.
fn late_starts(terms: &Terms, term: Term) -> usize {
    let initial = terms.initial_predicates();
    let is_late =
        |part: &Term| initial.contains(&terms[*part].op) && !terms.is_first(terms[terms.operands(*part)[0]].op);
    terms.parts(term).into_iter().filter(is_late).count()
}

/// Uses of `first` and `last`, other than to leave them out of a set, or as all that a predicate is given.
fn landmarks(terms: &Terms, term: Term) -> usize {
    let is_landmark = |part: &&Term| matches!(terms.ordering_function(terms[**part].op), Some("first" | "last"));
    let in_operands = |part: Term| match (terms[part].op, terms.written_operands(part)) {
        (Op::Call(_), [_]) if terms.is_formula(part) => 0,
        (Op::Binary(Binary::Difference), [minuend, _]) => usize::from(is_landmark(&minuend)),
        (_, operands) => operands.iter().filter(is_landmark).count(),
    };
    terms.parts(term).into_iter().map(in_operands).sum()
}

fn individuals(terms: &Terms, term: Term) -> usize {
    let is_individual =
        |op: Op| matches!(op, Op::Sig(sig) if terms.model[sig].qualifiers.multiplicity == Multiplicity::One);
    terms.parts(term).into_iter().filter(|&part| is_individual(terms[part].op)).count()
}

fn variables(terms: &Terms, term: Term) -> usize {
    terms.parts(term).into_iter().filter(|&part| matches!(terms[part].op, Op::Variable(_))).count()
}

fn stretches(terms: &Terms, term: Term) -> usize {
    let is_stretch = |part: &Term| matches!(terms.ordering_function(terms[*part].op), Some("nexts" | "prevs"));
    terms.parts(term).into_iter().filter(is_stretch).count()
}
