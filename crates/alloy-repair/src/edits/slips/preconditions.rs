//! The guards that an effect takes for granted: what is taken away was there, and what is put in was not.

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Binary, Comparison, Quantifier};

use super::Site;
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
