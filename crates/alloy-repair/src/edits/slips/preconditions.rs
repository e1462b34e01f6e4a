//! The guards that an effect takes for granted: what is taken away was there, what is put in was not, and what goes
//! to a named state comes from another.

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Binary, Comparison, Quantifier};

use super::{PRIME, Site};
use crate::cost::{Form, form_of};
use crate::edits::beafix::compare;
use crate::terms::Term;

const UNION: Op = Op::Binary(Binary::Union);
const DIFFERENCE: Op = Op::Binary(Binary::Difference);

impl Site<'_> {
    pub(super) fn preconditions(&mut self) -> Vec<Term> {
        let mut guards = Vec::new();
        for member in self.terms.conjuncts(self.term) {
            let (Op::EQUAL, &[after, value]) = (self.terms[member].op, self.terms.operands(member)) else { continue };
            guards.extend(self.source_states(after, value));
            let (change @ (UNION | DIFFERENCE), &[before, tuples]) = (self.terms[value].op, self.terms.operands(value))
            else {
                continue;
            };
            // The two differ in a prime, or in the variable that stands for the state.
            if self.terms.distance(before, after) == 1 {
                guards.extend(self.taken_for_granted(before, tuples, change == UNION).into_iter().flatten());
            }
        }
        guards
    }

    /// `x.f = C` for each other constant, where `x.f' = D` or `f' = f ++ x->D` has no guard that reads `f`.
    fn source_states(&mut self, after: Term, value: Term) -> Vec<Term> {
        let Some((state, target)) = self.transition(after, value) else { return Vec::new() };
        let is_read = |field: Op| {
            let mut guards =
                self.terms.conjuncts(self.term).into_iter().filter(|&each| !self.terms.reads_next_state(each));
            guards.any(|guard| self.terms.any(guard, &|node| node.op == field))
        };
        if self.terms.any(state, &|node| matches!(node.op, Op::Field(_)) && is_read(node.op)) {
            return Vec::new();
        }
        let mut sources = self.constants_in(state);
        sources.retain(|&source| !self.terms.same(source, target));
        sources.into_iter().filter_map(|source| self.terms.make(Op::EQUAL, &[state, source])).collect()
    }

    /// What an effect sets to a constant, as it was before, and that constant.
    fn transition(&mut self, after: Term, value: Term) -> Option<(Term, Term)> {
        if !self.terms.reads_next_state(after) {
            return None;
        }
        if self.is_constant(value) {
            return Some((self.before(after)?, value));
        }
        let (Op::Binary(Binary::Override), &[before, tuple]) = (self.terms[value].op, self.terms.operands(value))
        else {
            return None;
        };
        let (Op::Binary(Binary::PRODUCT), &[key, target]) = (self.terms[tuple].op, self.terms.operands(tuple)) else {
            return None;
        };
        if !self.is_constant(target) {
            return None;
        }
        Some((self.join(key, before)?, target))
    }

    /// The same in the present state, if it is a plain path.
    fn before(&mut self, after: Term) -> Option<Term> {
        match (self.terms[after].op, self.terms.operands(after)) {
            (PRIME, &[now]) => Some(now),
            (Op::JOIN, &[left, right]) => {
                let sides = [self.before(left)?, self.before(right)?];
                self.terms.make(Op::JOIN, &sides)
            }
            (Op::Variable(_), _) if self.terms.reads_next_state(after) => {
                self.scope.iter().copied().find(|&other| self.terms[other].ty == self.terms[after].ty)
            }
            (Op::Variable(_) | Op::Field(_) | Op::Sig(_), _) => Some(after),
            _ => None,
        }
    }

    fn taken_for_granted(&mut self, relation: Term, tuples: Term, are_added: bool) -> Vec<Option<Term>> {
        let membership = compare(Comparison::In, are_added);
        let (Op::Binary(Binary::PRODUCT), &[key, value]) = (self.terms[tuples].op, self.terms.operands(tuples)) else {
            return vec![self.terms.make(membership, &[tuples, relation])];
        };
        let presence = Op::Counted(if are_added { Quantifier::No } else { Quantifier::Some });
        let is_atom = |site: &Self, side: Term| form_of(site.terms, side) == Form::Atom;
        let values = self.join(key, relation).filter(|_| is_atom(self, key));
        let keys = self.join(relation, value).filter(|_| is_atom(self, value));
        vec![
            values.and_then(|values| self.terms.make(membership, &[value, values])),
            values.and_then(|values| self.terms.make(presence, &[values])),
            keys.and_then(|keys| self.terms.make(presence, &[keys])),
        ]
    }
}
