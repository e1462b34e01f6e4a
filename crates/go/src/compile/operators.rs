//! Unary and binary operators.

use smallscope_core::Span;

use super::Compiler;
use super::constant::{Constant, fold};
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Op, Operator, Scalar, Type, TypeId};
use crate::syntax::ast::Expr;

fn operator_of(symbol: &str) -> Operator {
    match symbol {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "&" => Operator::And,
        "|" => Operator::Or,
        "^" => Operator::Xor,
        "&^" => Operator::AndNot,
        "<<" => Operator::ShiftLeft,
        ">>" => Operator::ShiftRight,
        "==" => Operator::Equal,
        "!=" => Operator::NotEqual,
        "<" | ">" => Operator::Less,
        _ => Operator::LessOrEqual,
    }
}

fn applies(operator: Operator, scalar: Scalar) -> bool {
    match operator {
        Operator::Equal | Operator::NotEqual => true,
        Operator::Add | Operator::Less | Operator::LessOrEqual => scalar != Scalar::Bool,
        Operator::Subtract | Operator::Multiply | Operator::Divide => scalar.is_number(),
        _ => scalar.is_integer(),
    }
}

impl<'a> Compiler<'a> {
    fn misapplied(&self, symbol: &str, ty: TypeId, span: Span) -> Fault {
        Fault::invalid(span, format!("`{symbol}` does not apply to the type `{}`", self.types.show(ty)))
    }

    pub(super) fn unary(&mut self, symbol: &str, operand: Operand, span: Span) -> Result<Operand> {
        let ty = operand.ty;
        let is_constant = matches!(operand.place, Place::Constant(_));
        let (binary, left) = match (symbol, self.types.scalar(ty)) {
            ("+", Some(scalar)) if scalar.is_number() => return self.snapshot(operand),
            ("-", Some(Scalar::Float(_))) => ("-", Constant::Float(if is_constant { 0.0 } else { -0.0 })),
            ("-", Some(scalar)) if scalar.is_integer() => ("-", Constant::Int(0)),
            ("^", Some(Scalar::Signed(_))) => ("^", Constant::Int(-1)),
            ("^", Some(Scalar::Unsigned(bits))) => ("^", Constant::Int((1 << bits) - 1)),
            ("!", Some(Scalar::Bool)) => ("==", Constant::Bool(false)),
            _ => return Err(self.misapplied(symbol, ty, span)),
        };
        Ok(Operand { ty, ..self.binary(binary, Operand::constant(ty, left), operand, span)? })
    }

    pub(super) fn chain(&mut self, first: &'a Expr<'a>, rest: &'a [(&'a str, Expr<'a>)]) -> Result<Operand> {
        let free = self.builder.next;
        let mut left = self.operand(first)?;
        for (symbol, next) in rest {
            let span = first.span.to(next.span);
            left = if matches!(*symbol, "&&" | "||") {
                self.short_circuit(symbol, left, next, span)?
            } else {
                let loaded = if left.is_local() { left } else { self.snapshot(left)? };
                let right = self.operand(next)?;
                self.binary(symbol, loaded, right, span)?
            };
            // A long chain must not take a register for each link.
            if let Place::Temporary(_) = left.place {
                let result = self.load(&left)?;
                self.builder.next = free;
                left.place = Place::Temporary(self.gather(&[result])?.start);
            }
        }
        Ok(left)
    }

    fn short_circuit(&mut self, symbol: &str, left: Operand, next: &'a Expr<'a>, span: Span) -> Result<Operand> {
        let decisive = symbol == "||";
        let first = self.load(&left)?;
        let end = self.label();
        let result = self.gather(&[first])?.start;
        self.emit(Op::JumpIf { condition: result, is: decisive, target: end });
        let right = self.operand(next)?;
        if let Some(wrong) = [left.ty, right.ty].into_iter().find(|ty| self.types.scalar(*ty) != Some(Scalar::Bool)) {
            return Err(self.misapplied(symbol, wrong, span));
        }
        let second = self.load(&right)?;
        self.copy(result, second);
        self.place(end);
        let ty = left.ty.max(right.ty);
        Ok(match (left.place, right.place) {
            (Place::Constant(first), Place::Constant(second)) => {
                Operand::constant(ty, if first == Constant::Bool(decisive) { first } else { second })
            }
            _ => Operand::temporary(ty, result),
        })
    }

    pub(super) fn binary(&mut self, symbol: &str, left: Operand, right: Operand, span: Span) -> Result<Operand> {
        let operator = operator_of(symbol);
        let (left, right) = if matches!(symbol, ">" | ">=") { (right, left) } else { (left, right) };
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let (left, right) = match operator {
            Operator::ShiftLeft | Operator::ShiftRight => {
                (self.integer_operand(left, span)?, self.integer_operand(right, span)?)
            }
            _ if is_equality && [left.ty, right.ty].iter().any(|ty| self.types.scalar(*ty).is_none()) => {
                return self.equality(operator, left, right, span);
            }
            _ => self.unify(left, right, span)?,
        };
        let scalar = self.types.scalar(left.ty).filter(|scalar| applies(operator, *scalar));
        let scalar = scalar.ok_or_else(|| self.misapplied(symbol, left.ty, span))?;
        let compares = is_equality || matches!(operator, Operator::Less | Operator::LessOrEqual);
        let ty = if compares { TypeId::UNTYPED_BOOL } else { left.ty };
        if let (Place::Constant(left), Place::Constant(right)) = (&left.place, &right.place) {
            return Ok(Operand::constant(ty, self.constant_as(&fold(operator, left, right, span)?, ty, span)?));
        }
        let left = self.load(&left)?.start;
        let right = self.load(&right)?.start;
        Ok(Operand::temporary(ty, self.compute(operator, scalar, left, right)))
    }

    /// An index, a size or an operand of a shift: of any integer type.
    pub(super) fn integer_operand(&mut self, operand: Operand, span: Span) -> Result<Operand> {
        match self.types.scalar(operand.ty) {
            Some(scalar) if scalar.is_integer() => Ok(operand),
            _ if operand.ty == TypeId::UNTYPED_FLOAT => self.retype(operand, TypeId::UNTYPED_INT, span),
            _ => Err(Fault::invalid(span, format!("expected an integer, found `{}`", self.types.show(operand.ty)))),
        }
    }

    /// Brings two operands to one type. Of two untyped ones, that is the later kind.
    pub(super) fn unify(&mut self, left: Operand, right: Operand, span: Span) -> Result<(Operand, Operand)> {
        if left.ty == right.ty {
            Ok((left, right))
        } else if left.ty.is_untyped() && left.ty < right.ty {
            Ok((self.retype(left, right.ty, span)?, right))
        } else if right.ty.is_untyped() {
            let right = self.retype(right, left.ty, span)?;
            Ok((left, right))
        } else {
            let left = self.types.show(left.ty);
            let right = self.types.show(right.ty);
            Err(Fault::invalid(span, format!("the types `{left}` and `{right}` do not match")))
        }
    }

    /// `==` or `!=` on values of which one is not a number, a string or a Boolean.
    fn equality(&mut self, operator: Operator, left: Operand, right: Operand, span: Span) -> Result<Operand> {
        let has_nil = left.ty == TypeId::NIL || right.ty == TypeId::NIL;
        let takes_right = left.ty.is_untyped() || !right.ty.is_untyped() && self.is_assignable(left.ty, right.ty)?;
        let ty = if takes_right { right.ty } else { left.ty };
        if ty == TypeId::NIL || !has_nil && !self.types.is_comparable(ty) {
            return Err(self.misapplied("==", ty, span));
        }
        let left = self.coerce(left, ty, span)?;
        let right = self.coerce(right, ty, span)?;
        let (left, right) = if has_nil || matches!(self.types[ty], Type::Pointer(_) | Type::Channel(..)) {
            (left.start, right.start)
        } else {
            (self.invoke(Callee::Builtin(Builtin::Equal, ty), &[left, right], 1)?.start, self.integer(1))
        };
        Ok(Operand::temporary(TypeId::UNTYPED_BOOL, self.compute(operator, Scalar::INT, left, right)))
    }
}
