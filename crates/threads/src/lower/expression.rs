//! Expressions: their side effects become operations, and what is left is a pure, typed [`Expr`].

use smallscope_core::{Diagnostic, Span};

use super::storage::Location;
use super::{Binding, Lowered, Lowerer, Value};
use crate::code::{Action, Choice, Expr, Place, Storage, TEXT};
use crate::syntax::ast::{self, ExprKind, Type, VariableId};
use smallscope_c::integer::{Int, Operator};

/// The greatest `n` for which `rand() % n` becomes a choice among the remainders.
const MOST_REMAINDERS: i64 = 256;

impl Lowerer<'_> {
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Lowered<Value> {
        match &expr.kind {
            ExprKind::Number(value, int) => Ok(Value { expr: Expr::Const(*value), ty: Type::Int(*int) }),
            ExprKind::Text(_) => {
                Ok(Value { expr: Expr::Const(TEXT), ty: Type::Int(Int { bits: 8, signed: true }).pointer() })
            }
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::Variable(id) if self.constant_value(*id).is_some() => {
                Ok(Value { expr: self.constant_value(*id).unwrap_or(Expr::Const(0)), ty: self.unit[*id].ty.clone() })
            }
            ExprKind::Variable(_) | ExprKind::Dereference(_) | ExprKind::Index(..) | ExprKind::Field(..) => {
                let location = self.location(expr)?;
                Ok(self.load(location))
            }
            ExprKind::Binary(operator, left, right) => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.arithmetic(*operator, left, right, expr.span)
            }
            ExprKind::Select(test, then, otherwise) => self.select(test, then, otherwise),
            ExprKind::Comma(first, second) => self.effect(first).and_then(|()| self.value(second)),
            ExprKind::Assign { .. } => self.assign(expr, true),
            ExprKind::Cast(Type::Void, operand) => {
                self.effect(operand).map(|()| Value { expr: Expr::Const(0), ty: Type::Void })
            }
            ExprKind::Cast(ty, operand) => {
                let value = self.value(operand)?;
                // An address that has been an integer may have lost bits, or been counted in bytes.
                let is_forged = matches!((&value.ty, ty), (Type::Int(_), Type::Pointer(_)));
                let converted = self.convert(value, ty, operand.span)?;
                let is_suspect = is_forged && converted.constant().is_none();
                Ok(Value {
                    expr: if is_suspect { Expr::Pointing(Box::new(converted), 0) } else { converted },
                    ty: ty.clone(),
                })
            }
            ExprKind::AddressOf(operand) if matches!(operand.kind, ExprKind::Name(_)) => self.value(operand),
            ExprKind::AddressOf(operand) => {
                self.location(operand).map(|location| Value { expr: location.address, ty: location.ty.pointer() })
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, expr.span),
        }
    }

    /// Lowers an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Lowered<()> {
        if matches!(expr.kind, ExprKind::Assign { .. }) {
            return self.assign(expr, false).map(drop);
        }
        let value = self.value(expr)?;
        if !value.expr.children().is_empty() {
            // It may still fail.
            self.remember(value);
        }
        Ok(())
    }

    pub(super) fn scalar(&mut self, expr: &ast::Expr) -> Lowered<Expr> {
        let value = self.value(expr)?;
        self.convert(value, &Type::Int(Int::LONG), expr.span)
    }

    fn constant_value(&self, id: VariableId) -> Option<Expr> {
        match self.frames.last().and_then(|frame| frame.bindings.get(&id)) {
            Some(Binding::Constant(value)) => Some(value.clone()),
            _ => self.unit[id].constant.map(Expr::Const),
        }
    }

    fn name(&mut self, name: &str, span: Span) -> Lowered<Value> {
        self.refuse_unreadable(name)?;
        match self.functions.get(name) {
            Some(&index) => {
                let ty = Type::Function(Box::new(self.unit.functions[index].result.clone())).pointer();
                Ok(Value { expr: Expr::Const(index as i64 + 1), ty })
            }
            None if name == "nondet" => Ok(self.choose(Choice::From(i32::MIN.into()), Int::INT)),
            None => Err(self.undeclared(name, span)),
        }
    }

    fn undeclared(&self, name: &str, span: Span) -> Diagnostic {
        let known = self.unit.variables.iter().map(|variable| &*variable.name).chain(["nondet"]);
        Diagnostic::new(span, format!("`{name}` is not declared")).suggesting(name, known)
    }

    pub(super) fn location(&mut self, expr: &ast::Expr) -> Lowered<Location> {
        let fault = |message: &str| Err(Diagnostic::new(expr.span, message));
        match &expr.kind {
            ExprKind::Variable(id) if !self.unit[*id].is_defined => fault(&format!(
                "`{}` is `extern`, and defined neither in this file nor in its headers",
                self.unit[*id].name
            )),
            ExprKind::Variable(id) => {
                let object = match self.frames.last().and_then(|frame| frame.bindings.get(id)) {
                    Some(Binding::Object(object)) => Some(object),
                    _ => self.statics.get(id),
                };
                let object = *object.ok_or_else(|| self.not_constant(expr.span))?;
                Ok(Location { address: Expr::Address(object, 0), ty: self.unit[*id].ty.clone() })
            }
            ExprKind::Dereference(pointer) => self.pointee(pointer),
            ExprKind::Index(array, index) => self.element(array, index),
            ExprKind::Field(whole, field) => {
                let whole = self.location(whole)?;
                let parts = self.parts(&whole);
                let missing = Diagnostic::new(expr.span, format!("there is no field `{field}` here"));
                let found = parts.iter().find(|(name, _)| *name == Some(field)).map(|(_, part)| part.clone());
                found.ok_or_else(|| missing.suggesting(field, parts.iter().filter_map(|(name, _)| *name)))
            }
            ExprKind::Name(name) if !self.functions.contains_key(&**name) => Err(self.undeclared(name, expr.span)),
            _ => fault("this is not a variable"),
        }
    }

    pub(super) fn pointee(&mut self, pointer: &ast::Expr) -> Lowered<Location> {
        let value = self.value(pointer)?;
        pointee(value, pointer.span)
    }

    fn element(&mut self, array: &ast::Expr, index: &ast::Expr) -> Lowered<Location> {
        let is_location = match array.kind {
            ExprKind::Variable(id) => self.constant_value(id).is_none(),
            _ => matches!(array.kind, ExprKind::Index(..) | ExprKind::Field(..)),
        };
        let (start, length) = if is_location {
            let location = self.location(array)?;
            let length = if let Type::Array(_, length) = location.ty { Some(length as i64) } else { None };
            (self.load(location), length)
        } else {
            (self.value(array)?, None)
        };
        let mut first = pointee(start, array.span)?;
        let index = match (self.scalar(index)?, length) {
            (index, Some(length)) if !index.constant().is_some_and(|index| (0..length).contains(&index)) => {
                Expr::Bounded(Box::new(index), length)
            }
            (index, _) => index,
        };
        if index != Expr::Const(0) && length.is_none() {
            first.address = self.striding(first.address, &first.ty);
        }
        Ok(first.part(self.scaled(index, &first.ty), first.ty.clone()))
    }

    /// A pointer that is to move by elements. Offsets count scalars, so it has to point at what its type says.
    fn striding(&self, pointer: Expr, element: &Type) -> Expr {
        let bits = self.unit.first_scalar(element).map_or(8, Int::width);
        let pointee = pointer.base().and_then(Expr::constant).and_then(|base| self.code.pointee(base));
        let fits = pointee.is_some_and(|slot| self.code[slot].int().width() == bits);
        if fits || matches!(pointer, Expr::Const(_)) { pointer } else { Expr::Pointing(Box::new(pointer), bits) }
    }

    fn scaled(&self, index: Expr, element: &Type) -> Expr {
        Expr::binary(Operator::Multiply, Int::LONG, index, Expr::Const(self.unit.size(element) as i64))
    }

    pub(super) fn convert(&mut self, value: Value, to: &Type, span: Span) -> Lowered<Expr> {
        let (Some(from), Some(int)) = (value.ty.int(), to.int()) else {
            return match value.ty {
                Type::Struct(_) if value.ty == *to => Ok(value.expr),
                Type::Void => Err(Diagnostic::new(span, "this has no value")),
                _ => Err(Diagnostic::new(span, "this value does not have the type that is needed here")),
            };
        };
        if int.holds(from) {
            return Ok(value.expr);
        }
        if let Expr::Const(constant) = value.expr {
            return Ok(Expr::Const(int.wrap(constant)));
        }
        if int.bits <= from.bits
            && let Some(Action::Choose(slot, Choice::From(least))) = self.fresh_choice(&value.expr)
            && *least == from.range().0
        {
            // Any `int`, made narrower, is any value of the narrower type.
            *least = int.range().0;
            let slot = slot.index();
            self.code.slots[slot].ty = Type::Int(int);
            return Ok(value.expr);
        }
        Ok(Expr::Cast(int, Box::new(value.expr)))
    }

    /// The choice that `expr` is, if that was the last thing done, so that it can still be changed.
    fn fresh_choice(&mut self, expr: &Expr) -> Option<&mut Action> {
        let action = &mut self.ops.last_mut()?.action;
        let Action::Choose(slot, _) = *action else { return None };
        (*expr == Expr::slot(slot) && self.code.storage(slot) == Storage::Temporary).then_some(action)
    }

    fn arithmetic(&mut self, operator: Operator, left: Value, right: Value, span: Span) -> Lowered<Value> {
        let long = |operator, left, right| Expr::binary(operator, Int::LONG, left, right);
        match (operator, &left.ty, &right.ty) {
            (Operator::Add, Type::Int(_), Type::Pointer(_)) => return self.arithmetic(operator, right, left, span),
            (Operator::Add | Operator::Subtract, Type::Pointer(element), Type::Int(_)) => {
                let offset = long(operator, Expr::Const(0), self.scaled(right.expr, element));
                return Ok(Value { expr: long(Operator::Add, self.striding(left.expr, element), offset), ty: left.ty });
            }
            (Operator::Subtract, Type::Pointer(element), Type::Pointer(_)) => {
                let size = Expr::Const(self.unit.size(element) as i64);
                let expr = long(Operator::Divide, long(operator, self.striding(left.expr, element), right.expr), size);
                return Ok(Value { expr, ty: Type::Int(Int::LONG) });
            }
            _ => {}
        }
        if let (Operator::Remainder, Expr::Const(modulus @ 1..=MOST_REMAINDERS), &Type::INT) =
            (operator, &right.expr, &right.ty)
            && let Some(Action::Choose(_, choice @ Choice::From(_))) = self.fresh_choice(&left.expr)
        {
            let least = if matches!(choice, Choice::From(0)) { 0 } else { 1 - modulus };
            *choice = Choice::Between(least, modulus - 1);
            return Ok(left);
        }
        let [left_int, right_int] = [&left, &right].map(|operand| operand.ty.int().unwrap_or(Int::INT));
        let int = if operator.shifts() { left_int.promoted() } else { left_int.common(right_int) };
        let left = self.convert(left, &Type::Int(int), span)?;
        let right = self.convert(right, &Type::Int(int), span)?;
        let ty = Type::Int(if operator.is_comparison() { Int::BOOL } else { int });
        Ok(Value { expr: Expr::binary(operator, int, left, right), ty })
    }

    /// Stays one expression if neither branch needs an operation.
    fn select(&mut self, test: &ast::Expr, then: &ast::Expr, otherwise: &ast::Expr) -> Lowered<Value> {
        let test = self.scalar(test)?;
        let start = self.ops.len();
        let in_step = self.in_step;
        let branch = self.emit(Action::Pass);
        let then_value = self.value(then)?;
        let then_end = self.emit(Action::Pass);
        let over = self.emit(Action::Jump(0));
        let otherwise_value = self.value(otherwise)?;
        let ty = match (&then_value.ty, &otherwise_value.ty) {
            (Type::Int(left), Type::Int(right)) => Type::Int(left.common(*right)),
            (Type::Int(_), other) | (other, _) => other.clone(),
        };
        let mut convert =
            |value: Value, span| if ty == Type::Void { Ok(Expr::Const(0)) } else { self.convert(value, &ty, span) };
        let then = convert(then_value, then.span)?;
        let otherwise = convert(otherwise_value, otherwise.span)?;
        if self.ops.len() == start + 3 {
            self.ops.truncate(start);
            self.in_step = in_step;
            let expr = match test {
                Expr::Const(0) => otherwise,
                Expr::Const(_) => then,
                test => Expr::Select(Box::new([test, then, otherwise])),
            };
            return Ok(Value { expr, ty });
        }
        let result = self.allocate_scalar(&Type::Int(Int::LONG), Storage::Temporary);
        self.ops[branch].action = Action::Unless(test, over + 1);
        self.ops[then_end].action = Action::Set(Place::Slot(result), then);
        self.emit(Action::Set(Place::Slot(result), otherwise));
        self.land(over);
        Ok(Value { expr: Expr::slot(result), ty })
    }

    fn assign(&mut self, expr: &ast::Expr, is_used: bool) -> Lowered<Value> {
        let ExprKind::Assign { target, operator, value, gives_old_value } = &expr.kind else { return self.value(expr) };
        let mut new = self.value(value)?;
        let location = self.location(target)?;
        let mut result = None;
        if let Some(operator) = operator {
            let mut old = self.load(location.clone());
            if is_used && *gives_old_value {
                old = self.remember(old);
                result = Some(old.clone());
            }
            new = self.arithmetic(*operator, old, new, expr.span)?;
        }
        let mut new = Value { expr: self.convert(new, &location.ty, value.span)?, ty: location.ty.clone() };
        if is_used && result.is_none() {
            new = self.remember(new);
        }
        self.store(&location, new.expr.clone())?;
        Ok(result.unwrap_or(new))
    }
}

fn pointee(pointer: Value, span: Span) -> Lowered<Location> {
    match pointer.ty {
        Type::Pointer(target) => Ok(Location { address: pointer.expr, ty: *target }),
        _ => Err(Diagnostic::new(span, "this is neither a pointer nor an array")),
    }
}
