//! Unary and binary operators.

use super::Lowerer;
use super::operand::{Operand, Place};
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, Link, Operation, Unary};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Operator, Register, Registers, Scalar, Type, TypeId};

/// A shift by this much leaves nothing of any integer.
const WIDEST_SHIFT: i64 = 64;

impl Lowerer<'_> {
    pub(super) fn scalar(&self, ty: TypeId) -> Result<Scalar> {
        self.types().scalar(ty).ok_or_else(|| self.unfit(ty))
    }

    pub(super) fn unary(&mut self, unary: Unary, operand: Operand) -> Result<Operand> {
        let ty = operand.ty;
        let (operator, value) = match (unary, &self.types()[ty]) {
            (Unary::Keep, _) => return self.snapshot(operand),
            (Unary::Negate, Type::Basic(_, Scalar::Float(_)) | Type::Complex(..)) => {
                (Operator::Subtract, (-0.0_f64).to_bits() as i64)
            }
            (Unary::Negate, _) => (Operator::Subtract, 0),
            (Unary::Complement, _) => (Operator::Xor, self.scalar(ty)?.wrap(-1)),
            (Unary::Not, _) => (Operator::Equal, 0),
        };
        let left = self.registers_for(ty)?;
        self.emit(Op::Fill { to: left, value });
        let right = self.load(&operand)?;
        Ok(Operand::temporary(ty, self.arithmetic(operator, ty, left, right)?))
    }

    fn arithmetic(&mut self, operator: Operator, ty: TypeId, left: Registers, right: Registers) -> Result<Register> {
        match self.types()[ty] {
            Type::Complex(_, part) => Ok(self.compute_complex(operator, part, left, right)?.start),
            _ => Ok(self.compute(operator, self.scalar(ty)?, left.start, right.start)),
        }
    }

    #[inline(never)]
    pub(super) fn chain(&mut self, first: &Expr, links: &[Link]) -> Result<Operand> {
        let free = self.builder.next;
        let mut left = self.operand(first)?;
        for link in links {
            let result = match link.operation {
                Operation::ShortCircuit(decisive) => self.short_circuit(decisive, &left, &link.operand)?,
                operation => {
                    let left = self.evaluated(left)?;
                    let right = self.operand(&link.operand)?;
                    self.binary(operation, &left, &right)?
                }
            };
            // A long chain must not take a register for each link.
            let ty = self.concrete(link.ty);
            self.builder.next = free;
            left = Operand::temporary(ty, self.gather(&[Registers { start: result, len: self.words(ty) }])?.start);
        }
        Ok(left)
    }

    fn short_circuit(&mut self, decisive: bool, left: &Operand, right: &Expr) -> Result<Register> {
        let first = self.load(left)?;
        let end = self.label();
        let result = self.gather(&[first])?.start;
        self.emit(Op::JumpIf { condition: result, is: decisive, target: end });
        let second = self.value(right)?;
        self.copy(result, second);
        self.place(end);
        Ok(result)
    }

    /// Gives the first register of the result.
    #[inline(never)]
    pub(super) fn binary(&mut self, operation: Operation, left: &Operand, right: &Operand) -> Result<Register> {
        let (operator, left, right) = match operation {
            Operation::Compare(operator) if [left, right].iter().any(|side| self.types().scalar(side.ty).is_none()) => {
                return self.equality(operator, left, right);
            }
            Operation::Compute(operator) | Operation::Shift(operator) | Operation::Compare(operator) => {
                (operator, left, right)
            }
            Operation::CompareReversed(operator) => (operator, right, left),
            Operation::ShortCircuit(_) => unreachable!("its right side is not evaluated first"),
        };
        let first = self.load(left)?;
        let second = if let Operation::Shift(_) = operation { self.count_of_shift(right)? } else { self.load(right)? };
        self.arithmetic(operator, left.ty, first, second)
    }

    /// The machine takes a count as signed, so one that would look negative to it is cut down.
    fn count_of_shift(&mut self, count: &Operand) -> Result<Registers> {
        let is_small = matches!(&count.place, Place::Constant(constant) if constant.as_i64().is_some());
        let value = self.load(count)?;
        if is_small || self.scalar(count.ty)? != Scalar::Unsigned(64) {
            return Ok(value);
        }
        let limited = self.integer(WIDEST_SHIFT);
        let is_less = self.compute(Operator::Less, Scalar::Unsigned(64), value.start, limited);
        let end = self.label();
        self.jump_unless(is_less, end);
        self.copy(limited, value);
        self.place(end);
        Ok(Registers::one(limited))
    }

    /// `==` or `!=` on values of which one is not a real number, a string or a Boolean.
    fn equality(&mut self, operator: Operator, left: &Operand, right: &Operand) -> Result<Register> {
        let has_nil = [left, right].iter().any(|side| matches!(side.place, Place::Constant(Constant::Nil)));
        let ty = if self.types().is_interface(right.ty) { right.ty } else { left.ty };
        let left = self.coerce(left, ty)?;
        let right = self.coerce(right, ty)?;
        if has_nil || matches!(self.types()[ty], Type::Pointer(_) | Type::Channel(..)) {
            return Ok(self.compute(operator, Scalar::INT, left.start, right.start));
        }
        let are_equal = self.invoke(Callee::Builtin(Builtin::Equal, ty), &[left, right], 1)?.start;
        let truth = self.integer(1);
        Ok(self.compute(operator, Scalar::INT, are_equal, truth))
    }
}
