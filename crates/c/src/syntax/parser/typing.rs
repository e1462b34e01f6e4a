//! Builds expressions, with the conversions that C implies.

use smallscope_core::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::integer::{Int, Operator};
use crate::preprocess::{Token, stretch};
use crate::scalar::Scalar;
use crate::syntax::ast::{Expr, ExprKind, Storage};
use crate::syntax::constant::fold;
use crate::syntax::types::{Length, Type, TypeId};

fn converted(value: Expr, ty: TypeId) -> Expr {
    Expr { ty, span: value.span, kind: ExprKind::Convert(value.into()) }
}

/// Of two operands that have one type already.
fn combined(operator: Operator, left: Expr, right: Expr) -> Expr {
    let ty = if operator.is_comparison() { TypeId::INT } else { left.ty };
    Expr { ty, span: stretch(left.span, right.span), kind: ExprKind::Binary(operator, left.into(), right.into()) }
}

impl Parser<'_> {
    pub(super) fn number(&self, value: i64, span: Span) -> Expr {
        Expr { kind: ExprKind::Constant(value), ty: TypeId::INT, span }
    }

    /// As an operand: an array or a function becomes a pointer.
    pub(super) fn value(&mut self, expr: Expr) -> Expr {
        let types = &mut self.unit.types;
        match (&types[expr.ty], &expr.kind) {
            (&Type::Array(element, _), _) => {
                Expr { ty: types.pointer(element), span: expr.span, kind: ExprKind::Address(expr.into()) }
            }
            (Type::Function(_), _) => Expr { ty: types.pointer(expr.ty), ..expr },
            (&Type::Atomic(plain), _) => converted(expr, plain),
            (_, ExprKind::Member(.., Some(bits))) if bits.width < 32 => converted(expr, TypeId::INT),
            _ => expr,
        }
    }

    pub(super) fn convert(&mut self, expr: Expr, ty: TypeId) -> Parsed<Expr> {
        let value = self.value(expr);
        let types = &self.unit.types;
        let ty = types.plain(ty);
        // Each file has its own copy of a struct that a header defines.
        let is_same_record = types
            .record(ty)
            .zip(types.record(value.ty))
            .is_some_and(|(one, other)| (&one.name, one.size) == (&other.name, other.size));
        if value.ty == ty || is_same_record {
            return Ok(value);
        }
        if ty != TypeId::VOID && (types.scalar(ty).is_none() || types.scalar(value.ty).is_none()) {
            let what = if value.ty == TypeId::VOID { "has no value" } else { "has the wrong type" };
            return Err(Diagnostic::new(value.span, format!("this {what}")));
        }
        Ok(converted(value, ty))
    }

    /// With the integer promotions.
    pub(super) fn promoted(&mut self, expr: Expr) -> Expr {
        let value = self.value(expr);
        if self.unit.types.integer(value.ty).is_some_and(|int| int.bits < 32) {
            converted(value, TypeId::INT)
        } else {
            value
        }
    }

    pub(super) fn integer(&mut self, expr: Expr) -> Parsed<Expr> {
        let value = self.promoted(expr);
        match self.unit.types.integer(value.ty) {
            Some(_) => Ok(value),
            None => Err(Diagnostic::new(value.span, "this must be an integer")),
        }
    }

    /// An integer that is 0 if the value is.
    pub(super) fn truth(&mut self, expr: Expr) -> Parsed<Expr> {
        let value = self.value(expr);
        match self.unit.types.scalar(value.ty) {
            Some(Scalar::Int(_)) => Ok(value),
            _ => self.compare_with_zero(Operator::NotEqual, value),
        }
    }

    pub(super) fn compare_with_zero(&mut self, operator: Operator, expr: Expr) -> Parsed<Expr> {
        let zero = self.number(0, expr.span);
        self.binary(operator, expr, zero)
    }

    /// The type of the usual arithmetic conversions.
    fn common(&mut self, left: &Expr, right: &Expr) -> Parsed<TypeId> {
        let [left, right] = [left, right].map(|operand| {
            let scalar = self.unit.types.scalar(operand.ty);
            scalar.ok_or_else(|| Diagnostic::new(operand.span, "this must be a number or a pointer"))
        });
        let scalar = match (left?, right?) {
            (Scalar::Int(left), Scalar::Int(right)) => Scalar::Int(left.common(right)),
            (Scalar::Extended, _) | (_, Scalar::Extended) => Scalar::Extended,
            (Scalar::Double, _) | (_, Scalar::Double) => Scalar::Double,
            _ => Scalar::Float,
        };
        Ok(self.unit.types.of(Type::Number(scalar)))
    }

    /// The type in which an operator works on two numbers.
    fn working_type(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Parsed<TypeId> {
        let ty = self.common(left, right)?;
        let takes_reals = operator.is_comparison()
            || matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide);
        if !takes_reals && self.unit.types.integer(ty).is_none() {
            return Err(Diagnostic::new(stretch(left.span, right.span), "this operator needs integers"));
        }
        if operator.shifts() { self.common(left, left) } else { Ok(ty) }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Expr, right: Expr) -> Parsed<Expr> {
        let left = self.value(left);
        let right = self.value(right);
        let span = stretch(left.span, right.span);
        match (operator, self.unit.types.target(left.ty), self.unit.types.target(right.ty)) {
            (Operator::Add, None, Some(_)) => self.binary(operator, right, left),
            (Operator::Add | Operator::Subtract, Some(target), None) => {
                let bytes = self.in_bytes(operator, right, target)?;
                Ok(Expr { ty: left.ty, span, kind: ExprKind::Offset(left.into(), bytes.into()) })
            }
            (Operator::Subtract, Some(target), Some(_)) => {
                let bytes = combined(operator, converted(left, TypeId::LONG), converted(right, TypeId::LONG));
                Ok(combined(Operator::Divide, bytes, converted(self.size_of(target, span)?, TypeId::LONG)))
            }
            _ => {
                let ty = self.working_type(operator, &left, &right)?;
                let right = self.convert(right, if operator.shifts() { TypeId::LONG } else { ty })?;
                Ok(combined(operator, self.convert(left, ty)?, right))
            }
        }
    }

    /// How far a pointer moves when so many elements are added or subtracted.
    pub(super) fn in_bytes(&mut self, operator: Operator, count: Expr, element: TypeId) -> Parsed<Expr> {
        let span = count.span;
        let mut size = converted(self.size_of(element, span)?, TypeId::LONG);
        if operator == Operator::Subtract {
            size = combined(Operator::Multiply, size, converted(self.number(-1, span), TypeId::LONG));
        }
        Ok(combined(Operator::Multiply, converted(self.integer(count)?, TypeId::LONG), size))
    }

    pub(super) fn size_of(&mut self, ty: TypeId, span: Span) -> Parsed<Expr> {
        let size = |kind| Expr { kind, ty: TypeId::SIZE, span };
        let (element, length) = match (self.unit.types.size(ty), &self.unit.types[ty]) {
            (Some(bytes), _) => return Ok(size(ExprKind::Constant(bytes as i64))),
            (_, &Type::Array(element, Length::Fixed(length))) => (element, ExprKind::Constant(length as i64)),
            (_, &Type::Array(element, Length::Variable(holder))) => (element, ExprKind::Variable(holder)),
            _ => {
                let name =
                    self.unit.types.record(ty).map_or("this".to_owned(), |record| format!("`struct {}`", record.name));
                return Err(self.missing(span, format!("the size of {name} is not known")));
            }
        };
        Ok(combined(Operator::Multiply, size(length), self.size_of(element, span)?))
    }

    pub(super) fn select(&mut self, test: Expr, then: Expr, otherwise: Expr) -> Parsed<Expr> {
        let span = stretch(test.span, otherwise.span);
        let then = self.value(then);
        let otherwise = self.value(otherwise);
        let is_null = |branch: &Expr| fold(&self.unit, branch) == Some(0);
        let ty = match (&self.unit.types[then.ty], &self.unit.types[otherwise.ty]) {
            (Type::Void, _) | (_, Type::Void) => TypeId::VOID,
            (Type::Number(_), Type::Number(_)) => self.common(&then, &otherwise)?,
            (Type::Number(_), _) => otherwise.ty,
            (Type::Pointer(_), Type::Pointer(_)) if then.ty == TypeId::VOID_POINTER && is_null(&then) => otherwise.ty,
            _ => then.ty,
        };
        let parts = [self.truth(test)?, self.convert(then, ty)?, self.convert(otherwise, ty)?];
        Ok(Expr { kind: ExprKind::Select(parts.into()), ty, span })
    }

    /// What computes a value and keeps it, and what gives it again.
    pub(super) fn kept(&mut self, expr: Expr) -> Parsed<(Expr, Expr)> {
        let value = self.value(expr);
        let variable = self.add_variable("", value.ty, value.span, Storage::Local);
        let again = Expr { kind: ExprKind::Variable(variable), ty: value.ty, span: value.span };
        Ok((self.assign(again.clone(), value)?, again))
    }

    fn assignable(&self, target: &Expr) -> Parsed<TypeId> {
        if !target.is_place() || matches!(self.unit.types[target.ty], Type::Array(..) | Type::Void) {
            return Err(Diagnostic::new(target.span, "this cannot be assigned to"));
        }
        Ok(self.unit.types.plain(target.ty))
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr) -> Parsed<Expr> {
        let ty = self.assignable(&target)?;
        let value = self.convert(value, ty)?;
        Ok(Expr { ty, span: stretch(target.span, value.span), kind: ExprKind::Assign(target.into(), value.into()) })
    }

    pub(super) fn update(
        &mut self,
        target: Expr,
        operator: Operator,
        operand: Expr,
        gives_old_value: bool,
    ) -> Parsed<Expr> {
        let ty = self.assignable(&target)?;
        let span = stretch(target.span, operand.span);
        let operand = self.value(operand);
        let (operator, operand, within) = match (operator, self.unit.types.target(ty)) {
            (Operator::Add | Operator::Subtract, Some(element)) => {
                (Operator::Add, self.in_bytes(operator, operand, element)?, ty)
            }
            _ => {
                let within = self.working_type(operator, &target, &operand)?;
                (operator, self.convert(operand, if operator.shifts() { TypeId::LONG } else { within })?, within)
            }
        };
        let kind =
            ExprKind::Update { target: target.into(), operator, operand: operand.into(), within, gives_old_value };
        Ok(Expr { kind, ty, span })
    }

    pub(super) fn address(&mut self, mut place: Expr) -> Parsed<Expr> {
        let ty = self.unit.types.pointer(place.ty);
        match &mut place.kind {
            ExprKind::Function(_) => return Ok(self.value(place)),
            // The address just past the end may be taken.
            ExprKind::Element(.., Some(bound)) => *bound += 1,
            ExprKind::Member(.., Some(_)) => return Err(Diagnostic::new(place.span, "a bit-field has no address")),
            _ => {}
        }
        if !place.is_place() {
            return Err(Diagnostic::new(place.span, "this has no address"));
        }
        if let Some(variable) = place.root() {
            self.variable_mut(variable).is_pointed_at = true;
        }
        Ok(Expr { ty, span: place.span, kind: ExprKind::Address(place.into()) })
    }

    pub(super) fn dereference(&mut self, pointer: Expr) -> Parsed<Expr> {
        let pointer = self.value(pointer);
        let ty =
            self.unit.types.target(pointer.ty).ok_or_else(|| Diagnostic::new(pointer.span, "this is not a pointer"))?;
        if matches!(self.unit.types[ty], Type::Function(_)) {
            return Ok(pointer);
        }
        Ok(Expr { ty, span: pointer.span, kind: ExprKind::Dereference(pointer.into()) })
    }

    pub(super) fn element(&mut self, array: Expr, index: Expr) -> Parsed<Expr> {
        let types = &self.unit.types;
        match types[array.ty] {
            Type::Array(ty, length) if types.size(ty).is_some() => {
                // A short array at the end of a struct is an old way to write a flexible one.
                let is_flexible = |length| length <= 1 && matches!(array.kind, ExprKind::Member(..));
                let bound =
                    if let Length::Fixed(length) = length { Some(length).filter(|&it| !is_flexible(it)) } else { None };
                let index = converted(self.integer(index)?, TypeId::LONG);
                Ok(Expr { ty, span: array.span, kind: ExprKind::Element(array.into(), index.into(), bound) })
            }
            _ => self.binary(Operator::Add, array, index).and_then(|pointer| self.dereference(pointer)),
        }
    }

    pub(super) fn path_to(&mut self, ty: TypeId, name: Token<'_>) -> Parsed<Vec<usize>> {
        let record = self.unit.types.record(ty);
        let record =
            record.ok_or_else(|| Diagnostic::new(name.span, format!("only a struct has a field `{}`", name.text)))?;
        if record.size.is_none() {
            return Err(self.missing(name.span, format!("`struct {}` is not defined", record.name)));
        }
        self.unit.types.path_to(ty, name.text).ok_or_else(|| {
            let known = record.fields.iter().map(|field| &*field.name);
            Diagnostic::new(name.span, format!("there is no field `{}`", name.text)).suggesting(name.text, known)
        })
    }

    pub(super) fn member(&mut self, whole: Expr, name: Token<'_>) -> Parsed<Expr> {
        Ok(self.path_to(whole.ty, name)?.into_iter().fold(whole, |whole, position| {
            let field = &self.unit.types.record(whole.ty).expect("a path leads through records").fields[position];
            Expr { ty: field.ty, span: whole.span, kind: ExprKind::Member(whole.into(), field.offset, field.bits) }
        }))
    }

    pub(super) fn call(&mut self, callee: Expr, arguments: Vec<Expr>) -> Parsed<Expr> {
        let callee = self.value(callee);
        let span = self.since(callee.span);
        let signature = self.unit.types.signature(callee.ty).cloned();
        let signature = signature.ok_or_else(|| Diagnostic::new(callee.span, "this is not a function"))?;
        let count = signature.parameters.len();
        if signature.has_prototype && (arguments.len() < count || (arguments.len() > count && !signature.is_variadic)) {
            let name = if let ExprKind::Function(id) = callee.kind {
                format!("`{}`", self.unit[id].name)
            } else {
                "it".to_owned()
            };
            return Err(Diagnostic::new(span, format!("wrong number of arguments: {name} takes {count}")));
        }
        let mut parameters = signature.parameters.into_iter().filter(|_| signature.has_prototype);
        let arguments = arguments.into_iter().map(|argument| match parameters.next() {
            Some(ty) => self.convert(argument, ty),
            None if self.unit.types.scalar(argument.ty) == Some(Scalar::Float) => {
                self.convert(argument, TypeId::DOUBLE)
            }
            None => Ok(self.promoted(argument)),
        });
        Ok(Expr { kind: ExprKind::Call(callee.into(), arguments.collect::<Parsed<_>>()?), ty: signature.result, span })
    }

    pub(super) fn constant_of(&mut self, value: i64, int: Int, span: Span) -> Expr {
        Expr { kind: ExprKind::Constant(value), ty: self.unit.types.int(int), span }
    }
}
