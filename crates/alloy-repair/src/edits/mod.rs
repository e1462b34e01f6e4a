//! Local changes of a term, and the walk through all terms that a number of them can reach.

mod beafix;
mod extended;
mod leaves;
mod operator;
mod positions;
mod slips;
mod temporal;
mod walk;

pub(crate) use leaves::Leaves;
pub use operator::Operator;
pub(crate) use positions::{Position, Positions};
pub(crate) use slips::{Slip, slips};
use smallscope_alloy::model::Op;
pub(crate) use walk::Walk;

use crate::Strategy;
use crate::terms::{Term, Terms, TypeId};

/// Collects what may replace the term at one position.
struct Offers<'a> {
    terms: &'a mut Terms,
    strategy: Strategy,
    positions: &'a Positions,
    at: usize,
    term: Term,
    /// The variables in scope, then the signatures and fields.
    names: Vec<Term>,
    found: Vec<(Operator, Term)>,
}

impl Offers<'_> {
    /// A relation may take another type, even another arity, if what is around it still makes sense.
    fn fits(&self, ty: TypeId, old: TypeId) -> bool {
        ty == old || (old != TypeId::FORMULA && self.terms[ty].has_tuples())
    }

    fn offer(&mut self, operator: Operator, term: Term) {
        if self.fits(self.terms[term].ty, self.terms[self.term].ty) {
            self.found.push((operator, term));
        }
    }

    fn make(&mut self, operator: Operator, op: Op, operands: &[Term]) {
        if let Some(term) = self.terms.make(op, operands) {
            self.offer(operator, term);
        }
    }

    fn type_id(&self, term: Term) -> TypeId {
        self.terms[term].ty
    }

    fn can_join(&mut self, left: TypeId, right: TypeId) -> bool {
        self.terms.result_type(Op::JOIN, &[left, right]).is_some_and(|ty| self.terms[ty].has_tuples())
    }
}

/// Every term that one operator puts at a position.
pub(crate) fn replacements(
    terms: &mut Terms,
    leaves: &mut Leaves,
    strategy: Strategy,
    positions: &Positions,
    at: usize,
) -> Vec<(Operator, Term)> {
    let names = positions[at].scope.iter().chain(&leaves.declared).copied().collect();
    let mut offers = Offers { terms, strategy, positions, at, term: positions[at].term, names, found: Vec::new() };
    offers.beafix(leaves);
    if strategy == Strategy::Best {
        if leaves.is_temporal {
            offers.temporal();
        }
        offers.extended(leaves);
    }
    offers.found
}
