//! BeAFix's mutation operators (Gutiérrez Brida and others, "Bounded Exhaustive Search of Alloy Specification
//! Repairs", ICSE 2021). Its QTOI turns a relation into a formula, which never type-checks, and so is absent.

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Arithmetic, Binary, Binder, Comparison, Multiplicity, Quantifier, Unary};

use super::{Leaves, Offers, Operator};
use crate::Strategy;
use crate::terms::{Operands, Term, Terms, TypeId};

pub(super) const QUANTIFIERS: [Quantifier; 5] =
    [Quantifier::All, Quantifier::Some, Quantifier::No, Quantifier::Lone, Quantifier::One];
pub(super) const IMPLIES: Op = Op::Binary(Binary::Implies);
pub(super) const CONNECTIVES: [Op; 4] = [Op::And, Op::Or, IMPLIES, Op::Binary(Binary::Iff)];
const RELATIONAL_UNARY: [Unary; 3] = [Unary::Transpose, Unary::Closure, Unary::ReflexiveClosure];
const SET_OPERATORS: [Binary; 6] =
    [Binary::Join, Binary::Union, Binary::Difference, Binary::Intersection, Binary::PRODUCT, Binary::Override];
const ARITHMETIC: [Arithmetic; 5] =
    [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply, Arithmetic::Divide, Arithmetic::Remainder];
const COMPARISONS: [Comparison; 5] =
    [Comparison::Equal, Comparison::Less, Comparison::LessOrEqual, Comparison::Greater, Comparison::GreaterOrEqual];

pub(super) fn compare(comparison: Comparison, negated: bool) -> Op {
    Op::Binary(Binary::Compare { comparison, negated })
}

impl Offers<'_> {
    pub(super) fn beafix(&mut self, leaves: &mut Leaves) {
        let op = self.terms[self.term].op;
        let operands = Operands::from_slice(self.terms.written_operands(self.term));
        self.other_operators(op, &operands);
        if let Op::Binary(_) = op {
            operands.iter().for_each(|&operand| self.offer(Operator::KeepOperand, operand));
        }
        if self.terms.is_formula(self.term) {
            return self.formulas(op);
        }
        self.relations(op);
        self.joins(op, leaves);
        if let (Op::JOIN, &[left, right]) = (op, &operands[..]) {
            self.sides_of_join(left, right);
        }
    }

    /// The same operands under another operator of the same family.
    fn other_operators(&mut self, op: Op, operands: &[Term]) {
        let mut each = |operator: Operator, others: &mut dyn Iterator<Item = Op>| {
            others.filter(|&other| other != op).for_each(|other| self.make(operator, other, operands));
        };
        match op {
            Op::And | Op::Or if operands.len() > 1 => {
                each(Operator::ReplaceConnective, &mut [Op::And, Op::Or].into_iter())
            }
            Op::Binary(Binary::Implies | Binary::Iff) => {
                each(Operator::ReplaceConnective, &mut CONNECTIVES.into_iter())
            }
            Op::Binary(Binary::Compare { comparison, negated }) => {
                if matches!(comparison, Comparison::In | Comparison::Equal) {
                    let both = [Comparison::In, Comparison::Equal].map(|other| compare(other, negated));
                    each(Operator::SwapEqualityAndInclusion, &mut both.into_iter());
                }
                if comparison != Comparison::In {
                    let all = COMPARISONS.into_iter().flat_map(|other| [compare(other, false), compare(other, true)]);
                    each(Operator::ReplaceComparison, &mut all.into_iter());
                }
            }
            Op::Binary(Binary::Arithmetic(operator)) if ARITHMETIC.contains(&operator) => {
                each(Operator::ReplaceArithmetic, &mut ARITHMETIC.into_iter().map(Binary::Arithmetic).map(Op::Binary));
            }
            Op::Binary(operator) if SET_OPERATORS.contains(&operator) => {
                each(Operator::ReplaceSetOperator, &mut SET_OPERATORS.into_iter().map(Op::Binary));
            }
            Op::Unary(operator) if RELATIONAL_UNARY.contains(&operator) => {
                self.offer(Operator::DeleteUnary, operands[0]);
                for other in RELATIONAL_UNARY.into_iter().filter(|&other| other != operator) {
                    self.unary(Operator::ReplaceUnary, other, operands[0]);
                }
            }
            Op::Counted(_) => {
                each(Operator::ReplaceMultiplicity, &mut QUANTIFIERS[1..].iter().copied().map(Op::Counted))
            }
            Op::Declared(_) => {
                let words = [Multiplicity::One, Multiplicity::Lone, Multiplicity::Some];
                each(Operator::ReplaceMultiplicity, &mut words.into_iter().map(Op::Declared));
            }
            Op::Bind(Binder::Quantifier(_), bindings) => {
                let others = QUANTIFIERS.map(|word| Op::Bind(Binder::Quantifier(word), bindings));
                each(Operator::ReplaceQuantifier, &mut others.into_iter());
            }
            _ => {}
        }
    }

    /// These change the type, so BeAFix asks only that what is around them still has one.
    fn unary(&mut self, operator: Operator, unary: Unary, operand: Term) {
        self.found.extend(self.terms.make(Op::Unary(unary), &[operand]).map(|term| (operator, term)));
    }

    fn formulas(&mut self, op: Op) {
        if matches!(op, Op::And | Op::Or | Op::Bind(..) | Op::Let(_) | Op::IfElse) {
            return;
        }
        match self.terms.negated_if(self.term, true) {
            Some(opposite) if self.strategy == Strategy::Best => self.offer(Operator::Negate, opposite),
            _ => self.make(Operator::Negate, Op::NOT, &[self.term]),
        }
        if !self.positions[self.at].is_outermost {
            return;
        }
        let mut values = Operands::new();
        variables_and_joins(self.terms, self.term, &mut values);
        let guards = values.iter().filter_map(|&value| self.terms.make(Op::Counted(Quantifier::Some), &[value]));
        let guard = match *guards.collect::<Operands>() {
            [] => None,
            [only] => Some(only),
            ref several => self.terms.make(Op::And, several),
        };
        guard.into_iter().for_each(|guard| self.make(Operator::GuardNonEmpty, IMPLIES, &[guard, self.term]));
    }

    fn relations(&mut self, op: Op) {
        let ty = self.type_id(self.term);
        if self.terms[ty].arity() == Some(2) {
            // BeAFix also takes the closure of a relation that cannot be followed twice.
            let has_paths = self.strategy == Strategy::Beafix || self.can_join(ty, ty);
            for unary in RELATIONAL_UNARY.into_iter().filter(|&unary| has_paths || unary == Unary::Transpose) {
                self.unary(Operator::InsertUnary, unary, self.term);
            }
        }
        let is_name = matches!(op, Op::Sig(_) | Op::Field(_) | Op::Variable(_) | Op::Number(_) | Op::Iden);
        for index in 0..self.names.len() {
            let name = self.names[index];
            if is_name && !self.positions[self.at].is_under_join {
                self.offer(Operator::ReplaceName, name);
            }
            self.make(Operator::AddSet, Op::Binary(Binary::Union), &[self.term, name]);
            if self.terms.overlap(self.type_id(name), ty) {
                self.make(Operator::SubtractSet, Op::Binary(Binary::Difference), &[self.term, name]);
            }
        }
    }

    fn joins(&mut self, op: Op, leaves: &mut Leaves) {
        let sibling = self.positions[self.at].parent.and_then(|(parent, index)| {
            let parent = self.positions[parent].term;
            matches!(self.terms[parent].op, Op::Binary(_)).then(|| (self.terms.operands(parent)[1 - index], index))
        });
        let can_join_sibling = |offers: &mut Self, ty: TypeId| match sibling {
            Some((right, 0)) => offers.can_join(ty, offers.type_id(right)),
            Some((left, _)) => offers.can_join(offers.type_id(left), ty),
            None => false,
        };
        for index in 0..self.names.len() {
            if can_join_sibling(self, self.type_id(self.names[index])) {
                self.offer(Operator::ExtendJoin, self.names[index]);
            }
        }
        let takes_any = !matches!(op, Op::Binary(_) | Op::Bind(..) | Op::Let(_) | Op::IfElse);
        for join in leaves.joins(self.terms, &self.names).iter() {
            if takes_any || can_join_sibling(self, join.ty) {
                self.make(Operator::ExtendJoin, Op::JOIN, &[self.names[join.left], self.names[join.right]]);
            }
        }
    }

    fn sides_of_join(&mut self, left: Term, right: Term) {
        let is_join = |side: Term| self.terms[side].op == Op::JOIN;
        let keeps_left = !is_join(right);
        let keeps_right = !is_join(left);
        for (side, is_kept) in [(left, keeps_left), (right, keeps_right)] {
            if is_kept {
                self.offer(Operator::ShortenJoin, side);
            }
        }
        for index in 0..self.names.len() {
            let name = self.names[index];
            self.make(Operator::ReplaceJoinOperand, Op::JOIN, &[name, right]);
            self.make(Operator::ReplaceJoinOperand, Op::JOIN, &[left, name]);
            if keeps_left && keeps_right {
                self.offer(Operator::ShortenJoin, name);
            }
        }
    }
}

/// The largest variables and joins of a formula, outside its quantifiers.
fn variables_and_joins(terms: &Terms, term: Term, found: &mut Operands) {
    match terms[term].op {
        Op::Variable(_) | Op::JOIN if !found.iter().any(|&known| terms.same(known, term)) => found.push(term),
        Op::Variable(_) | Op::JOIN | Op::Bind(..) | Op::Let(_) => {}
        _ => terms.written_operands(term).iter().for_each(|&operand| variables_and_joins(terms, operand, found)),
    }
}
