//! Expressions: which kind each is, and the code for indices, slices and communication.
//!
//! What is inlined here enlarges the frame of every level of nesting, and a browser gives a worker little stack.

use smallscope_core::Span;

use super::Lowerer;
use super::builder::Label;
use super::operand::{Operand, Place};
use crate::compile::tree::{Expr, ExprKind};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Case, Op, Register, Registers, Scalar, Type, TypeId};

impl Lowerer<'_> {
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        let ty = self.concrete(expr.ty);
        if ty != expr.ty {
            self.checker.require_modelled(ty, expr.span)?;
        }
        let mut operand = match &*expr.kind {
            ExprKind::Constant(value) => Ok(Operand::constant(ty, value.clone())),
            ExprKind::Variable(variable) => Ok(Operand { ty, ..self.variable(*variable) }),
            ExprKind::Global(global) => self.global(*global),
            ExprKind::Function(..)
            | ExprKind::Literal(_)
            | ExprKind::Method { .. }
            | ExprKind::MethodExpression(..) => {
                self.target(expr).and_then(|target| self.function_value(target, expr.span))
            }
            ExprKind::Composite(parts) => self.composite(ty, parts),
            ExprKind::Map(entries) => self.map_literal(ty, entries),
            ExprKind::Index(subject, index) => self.index(subject, index),
            ExprKind::Slice(subject, bounds) => self.slice(subject, bounds, ty),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::Call(call) => self.call(call, ty, expr.span),
            ExprKind::Assertion(subject) => {
                self.assertion(subject, ty, false).map(|value| Operand::temporary(ty, value.start))
            }
            ExprKind::WithSuccess(inner) => self.with_success(inner).map(|both| Operand::temporary(ty, both.start)),
            ExprKind::Field(inner, _)
            | ExprKind::Dereference(inner)
            | ExprKind::Address(inner)
            | ExprKind::Receive(inner)
            | ExprKind::HasType(inner, _)
            | ExprKind::Unwrap(inner)
            | ExprKind::Conversion(inner)
            | ExprKind::Unary(_, inner) => self.operand(inner).and_then(|inner| self.apply(expr, inner, ty)),
        }?;
        if let Place::Memory { expression, .. } = &mut operand.place {
            *expression = Some(expr.span).filter(|_| self.is_in_users_code());
        }
        Ok(operand)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Result<Registers> {
        let operand = self.operand(expr)?;
        self.load(&operand)
    }

    /// An expression of type `ty` that has one operand.
    #[inline(never)]
    fn apply(&mut self, expr: &Expr, inner: Operand, ty: TypeId) -> Result<Operand> {
        match *expr.kind {
            ExprKind::Field(_, index) => self.field(&inner, index),
            ExprKind::Dereference(_) => self.through_pointer(inner),
            ExprKind::Address(_) => self.address(&inner),
            ExprKind::Receive(_) => Ok(Operand::temporary(ty, self.receive(&inner, expr.span)?.start)),
            ExprKind::HasType(_, wanted) => {
                let interface = self.load(&inner)?;
                let wanted = self.concrete(wanted);
                Ok(Operand::temporary(ty, self.has_type(interface, wanted)?))
            }
            ExprKind::Unwrap(_) => self.load(&inner).map(|interface| self.unwrap_interface(interface, ty)),
            ExprKind::Unary(unary, _) => self.unary(unary, inner),
            _ => self.conversion(inner, ty),
        }
    }

    /// The value, and then whether there was one.
    #[inline(never)]
    fn with_success(&mut self, expr: &Expr) -> Result<Registers> {
        let ty = self.concrete(expr.ty);
        match &*expr.kind {
            ExprKind::Assertion(subject) => self.assertion(subject, ty, true),
            ExprKind::Receive(channel) => self.operand(channel).and_then(|channel| self.receive(&channel, expr.span)),
            _ => match self.operand(expr)?.place {
                Place::Entry { map, operands } => self.look_up_entry(map, operands, self.words(ty)),
                _ => Err(self.unfit(ty)),
            },
        }
    }

    /// An array, or a pointer to one, as a slice of all of it. Anything else as it is.
    #[inline(never)]
    pub(super) fn array_as_slice(&mut self, operand: Operand) -> Result<Operand> {
        let Type::Array(length, element) = self.types()[self.types().referent(operand.ty)] else { return Ok(operand) };
        let array = self.through_pointer(operand)?;
        let pointer = self.address(&array)?;
        let pointer = self.load(&pointer)?;
        let length = Registers::one(self.integer(length.into()));
        let slice = self.gather(&[pointer, length, length])?;
        Ok(Operand::temporary(self.checker.types.intern(Type::Slice(element)), slice.start))
    }

    pub(super) fn element(&mut self, slice: Register, index: Register, ty: TypeId) -> Operand {
        let to = self.register();
        self.emit(Op::Element { to, slice, index, words: self.words(ty) });
        Operand::memory(ty, to)
    }

    #[inline(never)]
    fn index(&mut self, subject: &Expr, index: &Expr) -> Result<Operand> {
        let operand = self.operand(subject)?;
        let operand = self.array_as_slice(operand)?;
        let whole = self.load(&operand)?;
        let index = self.operand(index)?;
        self.index_into(operand.ty, whole, &index)
    }

    #[inline(never)]
    fn index_into(&mut self, ty: TypeId, whole: Registers, index: &Operand) -> Result<Operand> {
        match self.types()[ty] {
            Type::Slice(element) => {
                let index = self.load(index)?.start;
                Ok(self.element(whole.start, index, element))
            }
            Type::Map(key, value) => {
                let key = self.coerce(index, key)?;
                let mut operands = self.gather(&[whole, key])?;
                operands.len += self.registers_for(value)?.len;
                Ok(Operand { ty: value, place: Place::Entry { map: ty, operands } })
            }
            Type::Basic(_, Scalar::String) => {
                let index = self.load(index)?;
                let byte = self.invoke(Callee::Builtin(Builtin::StringByte, ty), &[whole, index], 1)?;
                Ok(Operand::temporary(TypeId::BYTE, byte.start))
            }
            _ => Err(self.unfit(ty)),
        }
    }

    #[inline(never)]
    fn slice(&mut self, subject: &Expr, bounds: &[Option<Expr>; 3], ty: TypeId) -> Result<Operand> {
        let operand = self.operand(subject)?;
        let operand = self.array_as_slice(operand)?;
        let whole = self.load(&operand)?;
        let (builtin, length, capacity) = match self.types()[ty] {
            Type::Slice(_) => (Builtin::Reslice, whole.part(1, 1), whole.part(2, 1)),
            Type::Basic(_, Scalar::String) => {
                let length = self.invoke(Callee::Builtin(Builtin::StringLength, ty), &[whole], 1)?;
                (Builtin::Substring, length, length)
            }
            _ => return Err(self.unfit(ty)),
        };
        let mut arguments = [whole, Registers::one(self.integer(0)), length, capacity];
        for (argument, bound) in arguments[1..].iter_mut().zip(bounds) {
            if let Some(bound) = bound {
                *argument = self.value(bound)?;
            }
        }
        Ok(Operand::temporary(ty, self.invoke(Callee::Builtin(builtin, ty), &arguments, whole.len)?.start))
    }

    pub(super) fn channel_element(&self, channel: TypeId) -> Result<TypeId> {
        if let Type::Channel(_, element) = self.types()[channel] { Ok(element) } else { Err(self.unfit(channel)) }
    }

    pub(super) fn receive_case(&mut self, channel: &Operand, target: Label, span: Span) -> Result<Case> {
        let element = self.channel_element(channel.ty)?;
        let channel = self.load(channel)?.start;
        let value = self.registers(self.words(element).saturating_add(1))?;
        Ok(Case { channel, sends: false, value, target, site: self.site(span) })
    }

    pub(super) fn send_case(&mut self, channel: &Expr, value: &Expr, target: Label, span: Span) -> Result<Case> {
        let operand = self.operand(channel)?;
        let element = self.channel_element(operand.ty)?;
        let channel = self.load(&operand)?.start;
        let sent = self.value_as(value, element)?;
        let sent = self.gather(&[sent])?;
        self.allow_forgetting(sent, element, value.span);
        Ok(Case { channel, sends: true, value: sent, target, site: self.site(span) })
    }

    /// Waits for one case, whose target is a new label.
    pub(super) fn communicate(&mut self, case: Case, span: Span) {
        let next = case.target;
        self.emit_at(span, Op::Select { cases: Box::new([case]), default: None });
        self.place(next);
    }

    /// The value, and then whether it had been sent.
    pub(super) fn receive(&mut self, channel: &Operand, span: Span) -> Result<Registers> {
        let next = self.label();
        let case = self.receive_case(channel, next, span)?;
        let received = case.value;
        self.communicate(case, span);
        Ok(received)
    }
}
