//! Expressions by size, built bottom-up, with one kept for each value on a snapshot of the pool.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use smallscope_alloy::model::{Op, Reach, Type};
use smallscope_alloy_syntax::ast::{Binary, Comparison, Quantifier, Unary};

use super::observe::Observer;
use super::{Flow, Pause, Run};
use crate::cost::{Cost, Form, form_of, oddness};
use crate::terms::{Term, TypeId};

/// A set of the run's variables.
pub(super) type Mask = u32;

const BYTES_PER_TERM: usize = 500;
const LESS: Op = Op::Binary(Binary::Compare { comparison: Comparison::Less, negated: false });
const PRIME: Op = Op::Unary(Unary::Prime);
const ON_TWO_RELATIONS: [Binary; 7] = [
    Binary::Join,
    Binary::Intersection,
    Binary::Union,
    Binary::Difference,
    Binary::PRODUCT,
    Binary::DomainRestriction,
    Binary::RangeRestriction,
];

/// Terms of one size, type and form over the same variables.
pub(super) struct Shelf {
    pub ty: TypeId,
    pub mask: Mask,
    form: Form,
    pub terms: Vec<Term>,
}

#[derive(Default)]
pub(super) struct Bank {
    /// Indexed by size.
    pub shelves: Vec<Vec<Shelf>>,
    pub observer: Observer,
    pub greatest_arity: usize,
    pub has_numbers: bool,
    pub relation_types: Vec<TypeId>,
    bytes: usize,
}

/// One shelf, by its size and its place among those of that size.
type Place = (usize, usize);

/// The size of a name. An operator adds about as much.
pub(super) const NAME: usize = 2;
const LARGEST_OPERATOR: usize = 3 * NAME;
/// The oddness that makes a term larger by one.
const ODDNESS_PER_SIZE: Cost = 5;

/// What an operator adds to the size of its operands. What is odd counts as large, so that of the terms with one
/// value the bank keeps one that people would write, and has room to go further with those.
fn size_of_operator(op: Op, operands: &[Form]) -> usize {
    let plain = match op {
        Op::JOIN | Op::IN | Op::Unary(_) | Op::Counted(_) => NAME / 2,
        _ => NAME,
    };
    LARGEST_OPERATOR.min(plain + (oddness(op, operands) / ODDNESS_PER_SIZE) as usize)
}

fn is_symmetric(op: Op) -> bool {
    matches!(op, Op::Binary(Binary::Union | Binary::Intersection) | Op::EQUAL)
}

/// Whether a term with this operator is worth having under `outer`. If not, the same can be had no larger another way.
fn may_nest(outer: Op, inner: Op) -> bool {
    const PRODUCT: Op = Op::Binary(Binary::PRODUCT);
    const TRANSPOSE: Op = Op::Unary(Unary::Transpose);
    match (outer, inner) {
        (PRIME, _) => matches!(inner, Op::Sig(_) | Op::Field(_)),
        (_, PRIME) => true,
        (Op::JOIN | Op::Unary(_) | Op::Counted(_), PRODUCT) | (Op::Unary(_) | Op::Counted(_), TRANSPOSE) => false,
        (Op::Binary(Binary::DomainRestriction | Binary::RangeRestriction), PRODUCT) => false,
        (Op::Counted(_) | Op::JOIN | PRODUCT, Op::Iden) | (Op::Counted(_), Op::Unary(Unary::ReflexiveClosure)) => false,
        (Op::Unary(Unary::Closure | Unary::ReflexiveClosure), Op::Unary(_)) => false,
        _ => true,
    }
}

impl Run<'_, '_> {
    /// Shelves a term if its value is new.
    pub(super) fn shelve(&mut self, term: Term, size: usize, mask: Mask) -> bool {
        let terms = &self.focus.terms;
        let kernels = &mut self.focus.judges[0].kernels;
        let Some(table) = self.kept.pool.evaluate(kernels, terms, term) else { return false };
        kernels.work += 100 + 3 * table.words.len() as u64;
        let ty = terms[term].ty;
        if !table.doubt.is_zero() || !self.kept.bank.observer.is_new(kernels, table, terms[ty].arity().unwrap_or(0)) {
            return false;
        }
        kernels.work += 200;
        self.kept.bank.bytes += BYTES_PER_TERM + size_of_val(&table.words[..]);
        let form = if ty == TypeId::FORMULA { Form::Test } else { form_of(terms, term) };
        self.kept.bank.shelves.resize_with(self.kept.bank.shelves.len().max(size + 1), Vec::new);
        let shelves = &mut self.kept.bank.shelves[size];
        match shelves.iter_mut().rev().find(|shelf| shelf.ty == ty && shelf.mask == mask && shelf.form == form) {
            Some(shelf) => shelf.terms.push(term),
            None => shelves.push(Shelf { ty, mask, form, terms: vec![term] }),
        }
        self.pair_with_twin(term, size, mask);
        true
    }

    /// Adds the formulas, or the relations, whose size and whose variables' cost come to `level`.
    pub(super) fn grow(&mut self, level: usize, formulas: bool) -> Flow {
        let sizes = self.kept.bank.shelves.iter().enumerate();
        let places = sizes.flat_map(|(size, shelves)| (0..shelves.len()).map(move |index| (size, index)));
        let places: Vec<Place> = places.filter(|&place| self.shelf(place).ty != TypeId::FORMULA).collect();
        let (unary, binary) = self.operators(formulas);
        let mut costs = FxHashMap::default();
        // Long left sides first, so that of `a.b.c` and `a.(b.c)` the first is kept.
        for &left in places.iter().rev() {
            let Some(cost) = self.cost_of(self.shelf(left).mask) else { continue };
            let form = self.shelf(left).form;
            let mut due = unary.iter().filter(|&&op| left.0 + size_of_operator(op, &[form]) + cost == level);
            due.try_for_each(|&op| self.apply(op, &[left]))?;
            // More variables never cost less.
            for &right in places.iter().take_while(|right| left.0 + right.0 + cost < level) {
                let mask = self.shelf(left).mask | self.shelf(right).mask;
                let Some(cost) = *costs.entry(mask).or_insert_with(|| self.cost_of(mask)) else { continue };
                let Some(room @ ..=LARGEST_OPERATOR) = level.checked_sub(left.0 + right.0 + cost) else { continue };
                let forms = [form, self.shelf(right).form];
                for &op in binary.iter().filter(|&&op| size_of_operator(op, &forms) == room) {
                    if left >= right || !is_symmetric(op) {
                        self.apply(op, &[left, right])?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn shelf(&self, (size, index): Place) -> &Shelf {
        &self.kept.bank.shelves[size][index]
    }

    /// Those with one operand, and those with two. A formula stands for its negation too, so `no` is not needed.
    fn operators(&self, formulas: bool) -> (Vec<Op>, Vec<Op>) {
        let (mut unary, mut binary) = if formulas {
            ([Quantifier::Some, Quantifier::Lone, Quantifier::One].map(Op::Counted).to_vec(), vec![Op::IN, Op::EQUAL])
        } else {
            let unary = [Unary::Transpose, Unary::Closure, Unary::ReflexiveClosure].map(Op::Unary);
            (unary.to_vec(), ON_TWO_RELATIONS.map(Op::Binary).to_vec())
        };
        unary.extend((!formulas && self.focus.leaves.is_temporal).then_some(PRIME));
        if self.kept.bank.has_numbers {
            if formulas { binary.push(LESS) } else { unary.push(Op::Unary(Unary::Cardinality)) }
        }
        for &call in &self.focus.leaves.calls {
            let Op::Call(function) = call else { continue };
            let function = &self.focus.terms.model[function];
            match function.parameters.len() {
                1 if function.result.is_none() == formulas => unary.push(call),
                2 if function.result.is_none() == formulas => binary.push(call),
                _ => {}
            }
        }
        (unary, binary)
    }

    /// Whether an operator makes sense on operands of these types.
    fn suits(&mut self, op: Op, types: &[TypeId]) -> bool {
        let terms = &mut self.focus.terms;
        let Some(result) = terms.result_type(op, types) else { return false };
        let arity = |ty: TypeId| terms[ty].arity().unwrap_or(0);
        if result != TypeId::FORMULA && (!terms[result].has_tuples() || arity(result) > self.kept.bank.greatest_arity) {
            return false;
        }
        match op {
            // A product is mostly there to be compared with a relation of the model.
            Op::Binary(Binary::PRODUCT) => {
                terms[result].arity() == Some(2)
                    || self.kept.bank.relation_types.iter().any(|&ty| terms.overlap(ty, result))
            }
            LESS => types.iter().all(|&ty| terms[ty] == Type::int()),
            Op::Binary(Binary::DomainRestriction | Binary::RangeRestriction) => arity(result) > 1,
            Op::Binary(Binary::Compare { .. } | Binary::Difference) => terms.overlap(types[0], types[1]),
            // Subsignatures of one parent may be united; unrelated types only clutter the bank.
            Op::Binary(Binary::Union) => {
                let top = |sig| terms.model.ancestors(sig).find(|&each| terms.model[each].is_top_level());
                let is_related = |a: &[_], b: &[_]| {
                    a.iter().zip(b).all(|(&a, &b)| top(a).is_none() || top(b).is_none() || top(a) == top(b))
                };
                terms[types[0]].products().any(|a| terms[types[1]].products().any(|b| is_related(a, b)))
            }
            Op::Unary(Unary::Closure | Unary::ReflexiveClosure) => {
                terms.result_type(Op::JOIN, &[types[0]; 2]).is_some_and(|twice| terms[twice].has_tuples())
            }
            _ => true,
        }
    }

    fn apply(&mut self, op: Op, places: &[Place]) -> Flow {
        let types: smallvec::SmallVec<[TypeId; 2]> = places.iter().map(|&place| self.shelf(place).ty).collect();
        if !self.suits(op, &types) {
            return ControlFlow::Continue(());
        }
        let forms: smallvec::SmallVec<[Form; 2]> = places.iter().map(|&place| self.shelf(place).form).collect();
        let size = size_of_operator(op, &forms) + places.iter().map(|place| place.0).sum::<usize>();
        let mask = places.iter().fold(0, |mask, &place| mask | self.shelf(place).mask);
        let first = places[0];
        let second = places.get(1).copied();
        for left in 0..self.shelf(first).terms.len() {
            if !self.take_step()? {
                continue;
            }
            let start = if second == Some(first) && is_symmetric(op) { left + 1 } else { 0 };
            for right in start..second.map_or(1, |second| self.shelf(second).terms.len()) {
                let operands = [self.shelf(first).terms[left], self.shelf(second.unwrap_or(first)).terms[right]];
                let terms = &self.focus.terms;
                let is_idle =
                    matches!(op, PRIME) && terms.model.timing_of(terms[operands[0]].op).reach == Reach::Constant;
                if is_idle || !operands.iter().all(|&operand| may_nest(op, terms[operand].op)) {
                    continue;
                }
                let checkpoint = self.focus.terms.checkpoint();
                let term = self.focus.terms.make(op, &operands[..places.len()]);
                if !term.is_some_and(|term| self.shelve(term, size, mask)) {
                    self.focus.terms.rollback(checkpoint);
                }
                self.tick(operands[0])?;
            }
            if self.kept.bank.bytes > self.kept.most_bytes
                || self.focus.problem.budget.hold(2 * self.kept.bank.bytes).is_err()
            {
                return ControlFlow::Break(Pause::Full);
            }
        }
        ControlFlow::Continue(())
    }
}
