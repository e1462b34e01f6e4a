//! The values that are known before a program runs.

use super::ast::{Expr, ExprKind, Unit};
use crate::scalar::Scalar;

/// As a register holds it. `locate` gives the address of a variable or a function, if that is known.
pub(crate) fn evaluate(unit: &Unit, expr: &Expr, locate: &mut dyn FnMut(&Expr) -> Option<i64>) -> Option<i64> {
    match &expr.kind {
        ExprKind::Constant(value) => Some(*value),
        ExprKind::Variable(variable) => unit[*variable].constant,
        ExprKind::Function(_) => locate(expr),
        ExprKind::Address(place) => address(unit, place, locate),
        ExprKind::Convert(inner) => {
            let source = unit.types.scalar(inner.ty)?;
            Some(source.convert(evaluate(unit, inner, locate)?, unit.types.scalar(expr.ty)?))
        }
        ExprKind::Binary(operator, left, right) => {
            let scalar = unit.types.scalar(left.ty).filter(|&scalar| scalar != Scalar::Extended)?;
            scalar.apply(*operator, evaluate(unit, left, locate)?, evaluate(unit, right, locate)?)
        }
        ExprKind::Offset(pointer, bytes) => {
            Some(evaluate(unit, pointer, locate)?.wrapping_add(evaluate(unit, bytes, locate)?))
        }
        ExprKind::Select(parts) => {
            let branch = if evaluate(unit, &parts[0], locate)? != 0 { &parts[1] } else { &parts[2] };
            evaluate(unit, branch, locate)
        }
        _ => None,
    }
}

fn address(unit: &Unit, place: &Expr, locate: &mut dyn FnMut(&Expr) -> Option<i64>) -> Option<i64> {
    match &place.kind {
        ExprKind::Variable(_) => locate(place),
        ExprKind::Dereference(pointer) => evaluate(unit, pointer, locate),
        ExprKind::Member(whole, offset, _) => Some(address(unit, whole, locate)?.wrapping_add(*offset as i64)),
        ExprKind::Element(array, index, _) => {
            let bytes = evaluate(unit, index, locate)?.wrapping_mul(unit.types.size(place.ty)? as i64);
            Some(address(unit, array, locate)?.wrapping_add(bytes))
        }
        _ => None,
    }
}

/// A value that needs no address.
pub(crate) fn fold(unit: &Unit, expr: &Expr) -> Option<i64> {
    evaluate(unit, expr, &mut |_| None)
}
