//! The places in a term, and putting another term at one.

use std::sync::Arc;

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Arithmetic, Binary, Binder, Comparison, Unary};

use super::leaves::widened;
use crate::Strategy;
use crate::terms::{Operands, Term, Terms};

pub(crate) struct Position {
    pub term: Term,
    /// The parent's position, and which of its operands this is.
    pub parent: Option<(usize, usize)>,
    /// The first position that is not inside this one.
    pub end: usize,
    pub scope: Arc<[Term]>,
    /// The nearest binary operator above it is a join.
    pub is_under_join: bool,
    /// Only quantifiers, `let`, `and` and `or` stand above it.
    pub is_outermost: bool,
}

/// In the order of the text, parents first.
pub(crate) struct Positions(Vec<Position>);

impl std::ops::Deref for Positions {
    type Target = [Position];

    fn deref(&self) -> &[Position] {
        &self.0
    }
}

impl Positions {
    pub fn new(terms: &mut Terms, term: Term, scope: &[Term]) -> Self {
        let mut positions = Self(Vec::new());
        let scope = scope.into();
        let root = Position { term, parent: None, end: 0, scope, is_under_join: false, is_outermost: true };
        positions.add(terms, root);
        positions
    }

    fn add(&mut self, terms: &mut Terms, position: Position) {
        let at = self.len();
        let op = terms[position.term].op;
        let mut scope = position.scope.clone();
        let operands = Operands::from_slice(terms.written_operands(position.term));
        let is_under_join = if matches!(op, Op::Binary(_)) { matches!(op, Op::JOIN) } else { position.is_under_join };
        let is_transparent =
            position.is_outermost && matches!(op, Op::And | Op::Or | Op::Let(_) | Op::Bind(Binder::Quantifier(_), _));
        self.0.push(position);
        for (index, &term) in operands.iter().enumerate() {
            let is_bound = matches!(op, Op::Let(_) | Op::Bind(..)) && index + 1 < operands.len();
            let parent = Some((at, index));
            let is_outermost = is_transparent && !is_bound;
            self.add(terms, Position { term, parent, end: 0, scope: scope.clone(), is_under_join, is_outermost });
            let (declared, value) = match op {
                Op::Let(variable) if is_bound => (vec![variable], &operands[..1]),
                Op::Bind(_, bindings) if is_bound => (terms.model[bindings][index].variables.clone(), &operands[..0]),
                _ => continue,
            };
            for variable in declared {
                let usage = terms.make(Op::Variable(variable), value);
                scope = usage.map_or(scope.clone(), |usage| widened(terms, &scope, usage).into());
            }
        }
        self.0[at].end = self.len();
    }

    /// The whole term with `replacement` at a position, unless that is ill typed.
    pub fn replaced(&self, terms: &mut Terms, mut at: usize, mut replacement: Term) -> Option<Term> {
        while let Some((parent, index)) = self[at].parent {
            at = parent;
            replacement = terms.with_operand(self[parent].term, index, replacement)?;
        }
        Some(replacement)
    }

    /// The same, but not if the change is pointless, or leaves operands whose types do not meet.
    pub fn edited(&self, terms: &mut Terms, mut at: usize, mut term: Term, strategy: Strategy) -> Option<Term> {
        if is_pointless(terms, term) {
            return None;
        }
        // BeAFix looks no further for pointlessness, and lets anything be `in` anything.
        let is_fussy = strategy == Strategy::Best;
        while let Some((parent, index)) = self[at].parent {
            let is_retyped = terms[term].ty != terms[self[at].term].ty;
            at = parent;
            let whole = self[parent].term;
            let op = terms[whole].op;
            term = if is_fussy
                && matches!(op, Op::And | Op::Or)
                && terms[term].op == op
                && terms[terms.operands(whole)[index]].op != op
            {
                // It needs no brackets of its own.
                let members = terms.operands(whole);
                terms.make(op, &[&members[..index], terms.operands(term), &members[index + 1..]].concat())
            } else {
                terms.with_operand(whole, index, term)
            }?;
            let is_inclusion = matches!(terms[term].op, Op::Binary(Binary::Compare { comparison: Comparison::In, .. }));
            if (is_fussy && is_pointless(terms, term))
                || (is_retyped && (is_fussy || !is_inclusion) && !terms.operands_meet(term))
            {
                return None;
            }
        }
        (terms.is_formula(term) || terms.type_of(term).arity() == terms.type_of(self[0].term).arity()).then_some(term)
    }
}

/// What BeAFix drops unseen: `a op a`, a closure of a closure, and arithmetic with 0 or 1.
fn is_pointless(terms: &Terms, term: Term) -> bool {
    let is_number = |operand: Term, number: i32| terms[operand].op == Op::Number(number);
    match (terms[term].op, terms.operands(term)) {
        (Op::JOIN | Op::Binary(Binary::Product(..)), _) => false,
        (Op::Binary(Binary::Arithmetic(Arithmetic::Add | Arithmetic::Subtract)), &[_, right]) => is_number(right, 0),
        (Op::Binary(Binary::Arithmetic(_)), &[_, right]) => is_number(right, 0) || is_number(right, 1),
        (Op::Binary(_), &[left, right]) => terms.same(left, right),
        (Op::Unary(outer @ (Unary::Closure | Unary::ReflexiveClosure)), &[inner]) => {
            [Op::Unary(Unary::Closure), Op::Unary(outer)].contains(&terms[inner].op)
        }
        _ => false,
    }
}
