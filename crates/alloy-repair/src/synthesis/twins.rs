//! Equations and equivalences, met in the middle. If a large term has the value of a small one in every instance in
//! which the mark must hold, then the formula that equates them is worth trying long before its size is reached.

use rustc_hash::FxHashMap;
use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::Binary;

use super::Run;
use super::bank::{Mask, NAME};
use crate::oracle::Focus;
use crate::pool::{Pool, Word};
use crate::terms::Term;

/// Room for `x.f`, or for `x in S`.
const LARGEST_TWIN: usize = 3 * NAME;

pub(super) struct Twins {
    /// Those in which the mark must hold, and none unless it is one formula without variables around it.
    lanes: Word,
    /// The small terms by their value in those lanes, and whether it is their negation that has it.
    small: FxHashMap<u64, (Term, bool)>,
}

impl Twins {
    pub fn new(focus: &mut Focus<'_>, snapshot: &mut Pool) -> Self {
        let falsehood = focus.terms.leaf(Op::Or);
        let is_closed = focus.terms.is_formula(focus.original) && focus.leaves.outer.is_empty();
        let lanes = is_closed.then(|| focus.judges[0].refuting_lanes(Some(snapshot), &focus.terms, falsehood));
        Self { lanes: lanes.flatten().unwrap_or(Word::ZERO), small: FxHashMap::default() }
    }
}

impl Run<'_, '_> {
    /// Takes a term that has just been shelved.
    pub(super) fn pair_with_twin(&mut self, term: Term, size: usize, mask: Mask) {
        let terms = &mut self.focus.terms;
        let twins = &mut self.kept.twins;
        let arity = terms.type_of(term).arity().unwrap_or(0);
        let is_equation = matches!(terms[term].op, Op::EQUAL | Op::Binary(Binary::Iff));
        if twins.lanes.is_zero() || is_equation || (arity == 0 && mask == 0) {
            return;
        }
        let table = self.kept.pool.table(terms, term);
        let digest = |is_negated: bool| self.kept.bank.observer.digest(table, arity, twins.lanes, is_negated);
        let Some(value) = digest(false) else { return };
        let Some(&(twin, is_opposite)) = twins.small.get(&value) else {
            if size <= LARGEST_TWIN && (arity > 0 || digest(true).is_some()) {
                let opposite = digest(true).filter(|_| arity == 0);
                twins.small.insert(value, (term, false));
                twins.small.extend(opposite.map(|value| (value, (term, true))));
            }
            return;
        };
        let checkpoint = terms.checkpoint();
        let op = if arity == 0 { Op::Binary(Binary::Iff) } else { Op::EQUAL };
        let equation = terms.negated_if(term, is_opposite).and_then(|side| terms.make(op, &[twin, side]));
        if !equation.is_some_and(|equation| self.shelve(equation, size + NAME, mask)) {
            self.focus.terms.rollback(checkpoint);
        }
    }
}
