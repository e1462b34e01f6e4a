//! Unary and binary operators.

use smallscope_core::Span;

use super::Checker;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind, Link, Operation, Unary};
use crate::fault::{Fault, Result};
use crate::program::{Operator, Scalar, Type, TypeId};
use crate::syntax::ast;

fn operation_of(symbol: &str) -> Operation {
    match symbol {
        "+" => Operation::Compute(Operator::Add),
        "-" => Operation::Compute(Operator::Subtract),
        "*" => Operation::Compute(Operator::Multiply),
        "/" => Operation::Compute(Operator::Divide),
        "%" => Operation::Compute(Operator::Remainder),
        "&" => Operation::Compute(Operator::And),
        "|" => Operation::Compute(Operator::Or),
        "^" => Operation::Compute(Operator::Xor),
        "&^" => Operation::Compute(Operator::AndNot),
        "<<" => Operation::Shift(Operator::ShiftLeft),
        ">>" => Operation::Shift(Operator::ShiftRight),
        "==" => Operation::Compare(Operator::Equal),
        "!=" => Operation::Compare(Operator::NotEqual),
        "<" => Operation::Compare(Operator::Less),
        "<=" => Operation::Compare(Operator::LessOrEqual),
        ">" => Operation::CompareReversed(Operator::Less),
        ">=" => Operation::CompareReversed(Operator::LessOrEqual),
        _ => Operation::ShortCircuit(symbol == "||"),
    }
}

fn applies(operation: Operation, ty: &Type) -> bool {
    match operation {
        Operation::Compute(Operator::Add) => ty.is_number() || ty.is_string(),
        Operation::Compute(Operator::Subtract | Operator::Multiply | Operator::Divide) => ty.is_number(),
        Operation::Compute(_) | Operation::Shift(_) => ty.is_integer(),
        Operation::Compare(_) | Operation::CompareReversed(_) => ty.is_ordered(),
        Operation::ShortCircuit(_) => ty.is_boolean(),
    }
}

impl<'a> Checker<'a> {
    fn misapplied(&self, symbol: &str, ty: TypeId, span: Span) -> Fault {
        self.reject(span, &[ty], format!("`{symbol}` does not apply to the type `{}`", self.types.show(ty)))
    }

    #[inline(never)]
    pub(super) fn unary(&mut self, symbol: &str, operand: Expr, span: Span) -> Result<Expr> {
        let ty = operand.ty;
        let (unary, applies): (_, fn(&Type) -> bool) = match symbol {
            "!" => (Unary::Not, Type::is_boolean),
            "^" => (Unary::Complement, Type::is_integer),
            "-" => (Unary::Negate, Type::is_number),
            _ => (Unary::Keep, Type::is_number),
        };
        if !self.types.all(ty, applies) {
            return Err(self.misapplied(symbol, ty, span));
        }
        let Some(constant) = operand.constant() else {
            return Ok(Expr::new(ExprKind::Unary(unary, operand), ty, span));
        };
        let value = match (unary, self.types.scalar(ty)) {
            (Unary::Not, _) => Constant::Bool(*constant == Constant::Bool(false)),
            (Unary::Negate, _) => {
                Constant::integer(0).compute(Operator::Subtract, constant, self.types[ty].is_integer(), span)?
            }
            (Unary::Complement, Some(Scalar::Unsigned(bits))) => {
                Constant::integer(u64::MAX >> (64 - bits)).compute(Operator::Xor, constant, true, span)?
            }
            (Unary::Complement, _) => Constant::integer(-1).compute(Operator::Xor, constant, true, span)?,
            (Unary::Keep, _) => constant.clone(),
        };
        Ok(Expr::new(ExprKind::Constant(self.represent(&value, ty, span)?), ty, span))
    }

    #[inline(never)]
    pub(super) fn chain(&mut self, first: &'a ast::Expr<'a>, rest: &'a [(&'a str, ast::Expr<'a>)]) -> Result<Expr> {
        let mut left = self.operand(first)?;
        for (symbol, next) in rest {
            let right = self.operand(next)?;
            left = self.binary(left, symbol, right, first.span.to(next.span))?;
        }
        Ok(left)
    }

    #[inline(never)]
    pub(super) fn binary(&mut self, mut left: Expr, symbol: &str, right: Expr, span: Span) -> Result<Expr> {
        let link = self.link(&mut left, symbol, right, span)?;
        let ty = link.ty;
        if let (Some(left), Some(right)) = (left.constant(), link.operand.constant()) {
            let value = match link.operation {
                Operation::Compute(operator) | Operation::Shift(operator) => {
                    left.compute(operator, right, self.types[ty].is_integer(), span)?
                }
                Operation::Compare(operator) => Constant::Bool(left.compare(operator, right)),
                Operation::CompareReversed(operator) => Constant::Bool(right.compare(operator, left)),
                Operation::ShortCircuit(decisive) => {
                    (if *left == Constant::Bool(decisive) { left } else { right }).clone()
                }
            };
            return Ok(Expr::new(ExprKind::Constant(self.represent(&value, ty, span)?), ty, span));
        }
        match &mut *left.kind {
            ExprKind::Chain(_, links) => links.push(link),
            _ => return Ok(Expr::new(ExprKind::Chain(left, vec![link]), ty, span)),
        }
        Ok(Expr { kind: left.kind, ty, span })
    }

    /// Checks an operator with its operands, and gives those that are untyped a type where the other has one.
    pub(super) fn link(&mut self, left: &mut Expr, symbol: &str, mut right: Expr, span: Span) -> Result<Link> {
        let operation = operation_of(symbol);
        if let Operation::Shift(_) = operation {
            self.check_shift(left, &mut right)?;
            return Ok(Link { operation, operand: right, ty: left.ty });
        }
        let has_nil = left.ty == TypeId::NIL || right.ty == TypeId::NIL;
        self.match_types(left, &mut right)?;
        if matches!(operation, Operation::Compare(Operator::Equal | Operator::NotEqual)) {
            self.check_equality(left.ty, right.ty, has_nil, span)?;
        } else if left.ty != right.ty {
            return Err(self.unmatched(left.ty, right.ty, span));
        } else if !self.types.all(left.ty, |ty| applies(operation, ty)) {
            return Err(self.misapplied(symbol, left.ty, span));
        }
        let ty = match operation {
            Operation::Compute(Operator::Divide | Operator::Remainder)
                if right.constant().is_some_and(Constant::is_zero)
                    && (left.constant().is_some() || self.types[left.ty].is_integer()) =>
            {
                return Err(Fault::invalid(span, "this divides by zero"));
            }
            Operation::Compare(_) | Operation::CompareReversed(_) => {
                if left.constant().is_none() || right.constant().is_none() {
                    let ty = left.ty.or_default();
                    self.settle(left, ty)?;
                    self.settle(&mut right, ty)?;
                }
                TypeId::UNTYPED_BOOL
            }
            _ => left.ty,
        };
        Ok(Link { operation, operand: right, ty })
    }

    /// Of two untyped operands, the earlier kind takes the later.
    pub(super) fn match_types(&mut self, left: &mut Expr, right: &mut Expr) -> Result<()> {
        if left.ty < right.ty { self.adapt(left, right.ty) } else { self.adapt(right, left.ty) }
    }

    pub(super) fn unmatched(&self, left: TypeId, right: TypeId, span: Span) -> Fault {
        let message = format!("the types `{}` and `{}` do not match", self.types.show(left), self.types.show(right));
        self.reject(span, &[left, right], message)
    }

    fn check_equality(&mut self, left: TypeId, right: TypeId, has_nil: bool, span: Span) -> Result<()> {
        if !self.is_assignable(left, right)? && !self.is_assignable(right, left)? {
            return Err(match (self.types.is_interface(left), self.types.is_interface(right)) {
                (true, _) => self.mismatch(right, left, span),
                (_, true) => self.mismatch(left, right, span),
                _ => self.unmatched(left, right, span),
            });
        }
        match [left, right].into_iter().find(|ty| *ty == TypeId::NIL || !has_nil && !self.types.is_comparable(*ty)) {
            Some(ty) if ty != TypeId::NIL && self.may_be_comparable(ty) => {
                Err(Fault::unsupported(span, &format!("comparing values of the type `{}`", self.types.show(ty))))
            }
            Some(ty) => Err(self.misapplied("==", ty, span)),
            None => Ok(()),
        }
    }

    /// An untyped constant that is shifted by a variable stays untyped, for its place to give it a type.
    fn check_shift(&mut self, left: &mut Expr, count: &mut Expr) -> Result<()> {
        if let Some(constant) = count.constant() {
            *count = Expr::new(
                ExprKind::Constant(self.represent(constant, TypeId::UINT, count.span)?),
                TypeId::UINT,
                count.span,
            );
        }
        self.settle(count, TypeId::UINT)?;
        if !self.types.all(count.ty, Type::is_integer) {
            return Err(self.reject_use(count.span, count.ty, "cannot be the count of a shift"));
        }
        let is_integer = match left.constant() {
            Some(constant) if left.ty.is_untyped() => constant.as_integer().is_some(),
            _ if left.ty.is_untyped() => self.types[left.ty].is_number(),
            _ => self.types.all(left.ty, Type::is_integer),
        };
        if !is_integer {
            return Err(self.reject_use(left.span, left.ty, "cannot be shifted"));
        }
        if left.constant().is_some() && count.constant().is_some() && !self.types[left.ty].is_integer() {
            left.ty = TypeId::UNTYPED_INT;
        }
        Ok(())
    }
}
