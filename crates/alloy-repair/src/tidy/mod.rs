//! Other ways to write a candidate: without a part that it does not need, or in more usual words.
//!
//! These are proposals. Whoever takes one checks that it means the same, so a rule need not hold in every case.

mod rephrase;

use smallscope_alloy::model::{Op, VariableGroup};
use smallscope_alloy_syntax::ast::{Binary, Unary};

use crate::edits::Positions;
use crate::terms::{Operands, Term, Terms};

/// If `with` and `without` mean the same, the candidate is better written as `simpler`.
pub(crate) struct Omission {
    pub with: Term,
    pub without: Term,
    pub simpler: Term,
}

/// The parts that might be left out of a candidate, outermost first. What stands wholly in the user's text is not touched.
pub(crate) fn omissions(terms: &mut Terms, candidate: Term, scope: &[Term]) -> Vec<Omission> {
    let positions = Positions::new(terms, candidate, scope);
    let mut omissions = Vec::new();
    for at in 0..positions.len() {
        let term = positions[at].term;
        if terms.is_written(term) {
            continue;
        }
        let mut ancestors = std::iter::successors(Some(at), |&at| Some(positions[at].parent?.0));
        let is_step = terms[term].op == Op::Or && ancestors.any(|at| terms[positions[at].term].op.is_temporal());
        for [with, without, simpler] in omissions_at(terms, term) {
            // Taken alone, one of the user's steps may never be enabled, and so would seem to add nothing.
            if is_step && with != term {
                continue;
            }
            let [with, without, simpler] = [with, without, simpler].map(|part| positions.replaced(terms, at, part));
            if let (Some(with), Some(without), Some(simpler)) = (with, without, simpler) {
                omissions.push(Omission { with, without, simpler });
            }
        }
    }
    omissions
}

fn omissions_at(terms: &mut Terms, term: Term) -> Vec<[Term; 3]> {
    let op = terms[term].op;
    let operands = Operands::from_slice(terms.written_operands(term));
    let shorter: Vec<Term> = match op {
        Op::And | Op::Or if operands.len() > 1 => {
            return (0..operands.len()).rev().filter_map(|index| without_member(terms, term, index)).collect();
        }
        Op::Binary(Binary::Implies | Binary::Iff) => {
            let denials: Vec<Term> = operands.iter().filter_map(|&side| terms.negated_if(side, true)).collect();
            operands.into_iter().chain(denials).collect()
        }
        Op::Binary(_) | Op::Unary(Unary::Transpose | Unary::Closure | Unary::ReflexiveClosure | Unary::Temporal(_)) => {
            let arity = terms.type_of(term).arity();
            operands.into_iter().filter(|&operand| terms.type_of(operand).arity() == arity).collect()
        }
        Op::Bind(..) if terms.is_formula(term) => without_unused(terms, term).into_iter().collect(),
        _ => Vec::new(),
    };
    shorter.into_iter().map(|shorter| [term, shorter, shorter]).collect()
}

/// A new member is needless if the others make up for it. One of the user's is so only if the new ones do by themselves.
fn without_member(terms: &mut Terms, junction: Term, index: usize) -> Option<[Term; 3]> {
    let op = terms[junction].op;
    let mut members = Operands::from_slice(terms.operands(junction));
    let member = members.remove(index);
    let simpler = terms.junction(op, &members)?;
    if !terms.is_written(member) {
        return Some([junction, simpler, simpler]);
    }
    members.retain(|&mut other| !terms.is_written(other));
    if members.is_empty() {
        return None;
    }
    let without = terms.junction(op, &members)?;
    members.push(member);
    Some([terms.junction(op, &members)?, without, simpler])
}

fn without_unused(terms: &mut Terms, binder: Term) -> Option<Term> {
    let Op::Bind(word, bindings) = terms[binder].op else { return None };
    let unused = *terms.unused_variables(binder).last()?;
    let mut groups: Vec<VariableGroup> = terms.model[bindings].clone();
    let mut operands = Operands::from_slice(terms.operands(binder));
    let index = groups.iter().position(|group| group.variables.contains(&unused))?;
    groups[index].variables.retain(|&variable| variable != unused);
    groups[index].disjoint &= groups[index].variables.len() > 1;
    if groups[index].variables.is_empty() {
        groups.remove(index);
        operands.remove(index);
    }
    if groups.is_empty() {
        return Some(operands[0]);
    }
    let bindings = terms.bindings(groups);
    terms.make(Op::Bind(word, bindings), &operands)
}

/// The candidate with one new part put in other words. `original` is the user's term, whose variables' names are preferred.
pub(crate) fn rephrasings(terms: &mut Terms, candidate: Term, original: Term, scope: &[Term]) -> Vec<Term> {
    let positions = Positions::new(terms, candidate, scope);
    let mut found = Vec::new();
    for (at, position) in positions.iter().enumerate() {
        if !terms.is_written(position.term) {
            for part in rephrase::rephrasings(terms, position, original) {
                found.extend(positions.replaced(terms, at, part));
            }
        }
    }
    found
}
