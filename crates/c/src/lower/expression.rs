use super::Lowerer;
use super::place::{Place, SEQUENTIAL};
use crate::code::{Action, Atomic, Modification, Operand};
use crate::integer::{Int, Operator};
use crate::scalar::Scalar;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::types::TypeId;

impl Lowerer<'_> {
    pub(super) fn scalar(&self, ty: TypeId) -> Scalar {
        self.unit.types.scalar(ty).unwrap_or(Scalar::POINTER)
    }

    /// Of an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Call(callee, arguments) => _ = self.call(expr.ty, callee, arguments, false),
            // `(void) x` is the way to say that `x` is not used.
            ExprKind::Convert(inner) if matches!(inner.kind, ExprKind::Variable(_)) && expr.ty == TypeId::VOID => {}
            ExprKind::Convert(inner) => self.effect(inner),
            ExprKind::Comma(first, second) => [first, second].into_iter().for_each(|part| self.effect(part)),
            ExprKind::Select(parts) => self.select(parts, Self::effect),
            ExprKind::Update { .. } => _ = self.update(expr, false),
            ExprKind::Assign(target, value) if self.adds_to(target, value) => {
                let ExprKind::Binary(operator, _, operand) = value.kind.clone() else { return };
                let kind = ExprKind::Update {
                    target: target.clone(),
                    operator,
                    operand,
                    within: value.ty,
                    gives_old_value: false,
                };
                self.update(&Expr { kind, ..*expr }, false);
            }
            _ => _ = self.value(expr),
        }
    }

    /// Whether an assignment is like `n = n + 1`.
    fn adds_to(&self, target: &Expr, value: &Expr) -> bool {
        let ExprKind::Binary(Operator::Add | Operator::Subtract, left, right) = &value.kind else { return false };
        matches!((&target.kind, &left.kind), (ExprKind::Variable(one), ExprKind::Variable(other)) if one == other)
            && matches!(right.bare().kind, ExprKind::Constant(_) | ExprKind::Variable(_))
            && !self.is_atomic(target.ty)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Operand {
        match &expr.kind {
            ExprKind::Constant(value) => Operand::Constant(*value),
            ExprKind::Function(function) => self.function_address(*function),
            ExprKind::Variable(_)
            | ExprKind::Dereference(_)
            | ExprKind::Member(..)
            | ExprKind::Element(..)
            | ExprKind::Literal(_) => {
                let place = self.place(expr);
                self.read(place, expr.ty, false)
            }
            ExprKind::Address(place) => {
                let place = self.place(place);
                self.address(place)
            }
            ExprKind::Convert(_) if expr.ty == TypeId::VOID => {
                self.effect(expr);
                Operand::Constant(0)
            }
            ExprKind::Convert(inner) => {
                let from = self.value(inner);
                if let (Some(ty), TypeId::VOID_POINTER, Some(_)) =
                    (self.unit.types.target(expr.ty), inner.ty, inner.callee())
                {
                    self.emit(Action::Typed { pointer: from, ty });
                }
                self.converted(from, inner.ty, expr.ty)
            }
            ExprKind::Binary(operator, left, right) => {
                let scalar = self.scalar(left.ty);
                let left = self.value(left);
                let right = self.value(right);
                self.binary(*operator, scalar, left, right)
            }
            ExprKind::Offset(pointer, bytes) => {
                let pointer = self.value(pointer);
                let bytes = self.value(bytes);
                self.offset(pointer, bytes)
            }
            ExprKind::Select(parts) => {
                let to = self.temporary();
                self.select(parts, |lowerer, branch| {
                    let from = lowerer.value(branch);
                    lowerer.emit(Action::Move { to, from });
                });
                Operand::Register(to)
            }
            ExprKind::Comma(first, second) => {
                self.effect(first);
                self.value(second)
            }
            ExprKind::Assign(target, value) => {
                let value = self.value(value);
                let place = self.place(target);
                self.write(place, target.ty, value, false)
            }
            ExprKind::Update { .. } => self.update(expr, true),
            ExprKind::Call(callee, arguments) => self.call(expr.ty, callee, arguments, expr.ty != TypeId::VOID),
            ExprKind::Intrinsic(which, arguments) => {
                let arguments = self.values(arguments);
                self.intrinsic(*which, &arguments)
            }
            ExprKind::Atomic(which, ty, arguments) => {
                let arguments = self.values(arguments);
                self.atomic(*which, self.scalar(*ty), &arguments)
            }
            ExprKind::Rest => self.frame.rest.map_or(Operand::Constant(0), Operand::Register),
            ExprKind::Statements(block) => self.block_value(*block, expr.ty),
            ExprKind::Unmodelled(what) => self.unmodelled(what),
        }
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Vec<Operand> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn select(&mut self, [test, then, otherwise]: &[Expr; 3], lower: impl Fn(&mut Self, &Expr)) {
        let temporaries = self.frame.temporaries.len();
        let test = self.value(test);
        let target = self.new_target();
        let end = self.new_target();
        self.emit(Action::Unless { test, target, is_test: false });
        lower(self, then);
        self.emit(Action::Jump { target: end });
        self.land(target);
        lower(self, otherwise);
        self.land(end);
        self.free_temporaries(temporaries);
    }

    pub(super) fn converted(&mut self, from: Operand, source: TypeId, target: TypeId) -> Operand {
        let (Some(source), Some(target)) = (self.unit.types.scalar(source), self.unit.types.scalar(target)) else {
            return from;
        };
        match (from, source, target) {
            _ if source == target => from,
            (Operand::Constant(value), ..) => Operand::Constant(source.convert(value, target)),
            (_, Scalar::Int(narrow), Scalar::Int(wide))
                if narrow.bits < wide.bits && (wide.signed || !narrow.signed) =>
            {
                from
            }
            (_, Scalar::Int(_), Scalar::Int(Int::BOOL)) => {
                self.binary(Operator::NotEqual, source, from, Operand::Constant(0))
            }
            _ => self.computed(|to| Action::Convert { to, from, source, target }),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, scalar: Scalar, left: Operand, right: Operand) -> Operand {
        if let (Operand::Constant(left), Operand::Constant(right), false) = (left, right, scalar == Scalar::Extended)
            && let Some(value) = scalar.apply(operator, left, right)
        {
            return Operand::Constant(value);
        }
        self.computed(|to| Action::Binary { to, operator, scalar, left, right })
    }

    pub(super) fn atomic(&mut self, which: Atomic, scalar: Scalar, arguments: &[Operand]) -> Operand {
        let orders = match which {
            Atomic::Init | Atomic::Fence => 0,
            Atomic::CompareAndSwap => 2,
            _ => 1,
        };
        self.code.has_fences |= which == Atomic::Fence;
        self.code.is_weak |= arguments.iter().rev().take(orders).any(|&order| order != SEQUENTIAL);
        self.computed(|to| Action::Atomic { to, which, scalar, arguments: arguments.into() })
    }

    fn update(&mut self, expr: &Expr, is_used: bool) -> Operand {
        let &ExprKind::Update { ref target, operator, ref operand, within, gives_old_value } = &expr.kind else {
            unreachable!("it is an update")
        };
        let operand = self.value(operand);
        let place = self.place(target);
        let types = &self.unit.types;
        let is_wrapping = types.integer(within).is_some() && types.integer(expr.ty).is_some_and(|int| int != Int::BOOL);
        if self.is_atomic(target.ty) && matches!(place, Place::Memory { .. }) {
            if within != expr.ty && !(is_wrapping && !operator.divides() && !operator.shifts()) {
                return self.unmodelled("updates an atomic in another type than its own, which is not modelled");
            }
            let arguments = [self.address(place), operand, SEQUENTIAL];
            let which = Atomic::Modify { how: Modification::Apply(operator), gives_old_value };
            return self.atomic(which, self.scalar(expr.ty), &arguments);
        }
        let is_sum = is_wrapping
            && !is_used
            && matches!((operator, place), (Operator::Add | Operator::Subtract, Place::Memory { bits: None, .. }));
        let mut old = self.read(place, target.ty, is_sum);
        if gives_old_value && is_used {
            old = self.computed(|to| Action::Move { to, from: old });
        }
        let new = if types.target(within).is_some() {
            self.offset(old, operand)
        } else {
            let wide = self.converted(old, expr.ty, within);
            let result = self.binary(operator, self.scalar(within), wide, operand);
            self.converted(result, within, expr.ty)
        };
        let new = self.write(place, target.ty, new, is_sum);
        if gives_old_value { old } else { new }
    }
}
