//! Constants, and arithmetic on them at compile time. Integers have 128 bits.

use std::cmp::Ordering;

use smallscope_core::Span;

use super::Compiler;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Operator, Scalar, TypeId};
use crate::syntax::ast::{Expr, Name, Values};

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(super) enum Constant {
    Nil,
    Bool(bool),
    Int(i128),
    Float(f64),
    String(Vec<u8>),
}

impl Constant {
    /// The same value as a constant of a type, if the type has it.
    fn as_scalar(&self, scalar: Scalar, is_untyped: bool) -> Option<Self> {
        match (self, scalar) {
            (Self::Bool(_), Scalar::Bool) | (Self::String(_), Scalar::String) => Some(self.clone()),
            (&Self::Int(value), Scalar::Float(_)) => Self::Float(value as f64).as_scalar(scalar, is_untyped),
            (&Self::Float(value), Scalar::Float(_)) => {
                Some(Self::Float(f64::from_bits(scalar.float_bits(value) as u64)))
            }
            (&Self::Float(value), _) if value.fract() == 0.0 => Self::Int(value as i128).as_scalar(scalar, is_untyped),
            (&Self::Int(value), Scalar::Signed(bits)) if is_untyped || matches!(value >> (bits - 1), -1 | 0) => {
                Some(self.clone())
            }
            (&Self::Int(value), Scalar::Unsigned(bits)) if value >> bits == 0 => Some(self.clone()),
            _ => None,
        }
    }
}

/// Both constants are of one kind, and the operator applies to it.
pub(super) fn fold(operator: Operator, left: &Constant, right: &Constant, span: Span) -> Result<Constant> {
    let order = left.partial_cmp(right);
    let too_large = || Fault::unsupported(span, "a constant of more than 128 bits");
    Ok(match (operator, left, right) {
        (Operator::Equal, ..) => Constant::Bool(left == right),
        (Operator::NotEqual, ..) => Constant::Bool(left != right),
        (Operator::Less, ..) => Constant::Bool(order == Some(Ordering::Less)),
        (Operator::LessOrEqual, ..) => Constant::Bool(order != Some(Ordering::Greater)),
        (Operator::Divide | Operator::Remainder, _, Constant::Int(0) | Constant::Float(0.0)) => {
            return Err(Fault::invalid(span, "this divides by zero"));
        }
        (_, Constant::String(left), Constant::String(right)) => {
            if left.len() + right.len() > smallscope_core::MAX_SOURCE_BYTES {
                return Err(Fault::unsupported(span, "a constant this long"));
            }
            Constant::String([&left[..], right].concat())
        }
        (_, Constant::Float(left), Constant::Float(right)) => Constant::Float(match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            _ => left / right,
        }),
        (_, &Constant::Int(left), &Constant::Int(right)) => Constant::Int(
            match operator {
                Operator::Add => left.checked_add(right),
                Operator::Subtract => left.checked_sub(right),
                Operator::Multiply => left.checked_mul(right),
                Operator::Divide => left.checked_div(right),
                Operator::Remainder => left.checked_rem(right),
                Operator::And => Some(left & right),
                Operator::Or => Some(left | right),
                Operator::Xor => Some(left ^ right),
                Operator::AndNot => Some(left & !right),
                Operator::ShiftLeft => (0..127).contains(&right).then(|| left.checked_mul(1 << right)).flatten(),
                _ => Some(left >> right.clamp(0, 127)),
            }
            .ok_or_else(too_large)?,
        ),
        _ => return Err(Fault::invalid(span, "the operator does not apply to these constants")),
    })
}

impl<'a> Compiler<'a> {
    pub(super) fn constant_as(&self, value: &Constant, ty: TypeId, span: Span) -> Result<Constant> {
        if ty == TypeId::UNTYPED_INT && matches!(value, Constant::Float(value) if value.abs() > 2e19) {
            return Err(Fault::unsupported(span, "a floating-point constant this large as an integer"));
        }
        self.types.scalar(ty).and_then(|scalar| value.as_scalar(scalar, ty.is_untyped())).ok_or_else(|| {
            Fault::invalid(span, format!("this constant is not a value of the type `{}`", self.types.show(ty)))
        })
    }

    /// The word that holds a constant of a type.
    pub(super) fn word(&mut self, value: &Constant) -> i64 {
        match value {
            Constant::Nil => 0,
            Constant::Bool(value) => i64::from(*value),
            Constant::Int(value) => *value as i64,
            Constant::Float(value) => value.to_bits() as i64,
            Constant::String(bytes) => {
                let next = self.strings.len();
                *self.strings.entry(bytes.clone()).or_insert(next) as i64
            }
        }
    }

    pub(super) fn constant_index(&mut self, expr: &'a Expr<'a>) -> Result<u32> {
        if let Place::Constant(value) = self.operand(expr)?.place
            && let Constant::Int(index @ 0..) = self.constant_as(&value, TypeId::INT, expr.span)?
        {
            return u32::try_from(index).map_err(|_| Fault::unsupported(expr.span, "an array this long"));
        }
        Err(Fault::invalid(expr.span, "expected a constant that is not negative"))
    }

    pub(super) fn declared_constant(
        &mut self,
        name: Name<'a>,
        line: &'a Values<'a>,
        index: usize,
        iota: usize,
    ) -> Result<Operand> {
        let expr = line.values.get(index).ok_or_else(|| Fault::invalid(name.span, "this constant has no value"))?;
        let outer = self.iota.replace(iota as i128);
        let operand = self.operand(expr)?;
        self.iota = outer;
        let Place::Constant(value) = &operand.place else {
            return Err(Fault::invalid(expr.span, "this is not a constant"));
        };
        let ty = line.ty.as_ref().map_or(Ok(operand.ty), |ty| self.ty(ty))?;
        Ok(Operand::constant(ty, self.constant_as(value, ty, expr.span)?))
    }
}
