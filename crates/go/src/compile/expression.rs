//! Expressions: which kind each is, and the code for selectors, indices, slices and receives.

use smallscope_core::Span;

use super::Compiler;
use super::constant::Constant;
use super::names::Meaning;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Case, Op, Register, Registers, Scalar, Type, TypeId};
use crate::syntax::ast::{Direction, Expr, ExprKind, Name};

impl<'a> Compiler<'a> {
    pub(super) fn meaning(&mut self, expr: &'a Expr<'a>) -> Result<Meaning<'a>> {
        let mut meaning = self.unnamed_meaning(expr)?;
        if let Meaning::Value(Operand { place: Place::Memory { expression, .. }, .. }) = &mut meaning {
            *expression = Some(expr.span).filter(|_| self.origin().is_users());
        }
        if let Meaning::Value(operand) = &meaning {
            self.require_modelled(operand.ty, expr.span)?;
        }
        Ok(meaning)
    }

    #[inline]
    fn unnamed_meaning(&mut self, expr: &'a Expr<'a>) -> Result<Meaning<'a>> {
        let span = expr.span;
        Ok(Meaning::Value(match &*expr.kind {
            ExprKind::Name(text) => return self.look_up(Name { text, span }),
            ExprKind::Selector(subject, name) => return self.selector(subject, *name),
            ExprKind::Int(value) => Operand::constant(TypeId::UNTYPED_INT, Constant::Int(*value)),
            ExprKind::Rune(value) => Operand::constant(TypeId::UNTYPED_RUNE, Constant::Int(*value)),
            ExprKind::Float(value) => Operand::constant(TypeId::UNTYPED_FLOAT, Constant::Float(*value)),
            ExprKind::String(bytes) => Operand::constant(TypeId::UNTYPED_STRING, Constant::String(bytes.clone())),
            ExprKind::Composite(ty, elements) => self.typed_composite(ty.as_ref(), elements, span)?,
            ExprKind::Function(signature, body) => {
                return self.function_literal(signature, body, span).map(Meaning::Function);
            }
            ExprKind::Index(subject, index) => return self.index_or_instance(subject, index, span),
            ExprKind::Instance(generic, arguments) => {
                let generic = self.meaning(generic)?;
                return self.instantiate(generic, arguments, span);
            }
            ExprKind::Unmodelled(literal) => return Err(Fault::unsupported(span, literal)),
            ExprKind::Slice(subject, bounds) => self.slice(subject, bounds)?,
            ExprKind::Assertion(subject, Some(ty)) => self.assertion(subject, ty, false)?[0].clone(),
            ExprKind::Assertion(_, None) => return Err(Fault::invalid(span, "`.(type)` belongs in a `switch`")),
            ExprKind::Call(call) => self.call(call, span)?,
            ExprKind::Chain(first, rest) => self.chain(first, rest)?,
            ExprKind::Unary("<-", channel) => self.receive(channel, span)?[0].clone(),
            ExprKind::Unary("*", inner) => return self.star(inner),
            ExprKind::Unary("&", inner) => {
                let mut operand = self.operand(inner)?;
                if matches!(*inner.kind, ExprKind::Composite(..)) {
                    operand = self.in_memory(operand)?;
                }
                self.address(&operand, inner.span)?
            }
            ExprKind::Unary(symbol, inner) => {
                let operand = self.operand(inner)?;
                self.unary(symbol, operand, span)?
            }
            _ => return self.type_literal(expr).map(Meaning::Type),
        }))
    }

    /// An expression with any number of values.
    pub(super) fn values(&mut self, expr: &'a Expr<'a>) -> Result<Operand> {
        let meaning = self.meaning(expr)?;
        self.as_value(meaning, expr.span)
    }

    pub(super) fn operand(&mut self, expr: &'a Expr<'a>) -> Result<Operand> {
        let operand = self.values(expr)?;
        match &self.types[operand.ty] {
            Type::Tuple(parts) => Err(Fault::invalid(expr.span, format!("expected one value, found {}", parts.len()))),
            _ => Ok(operand),
        }
    }

    pub(super) fn as_value(&mut self, meaning: Meaning<'a>, span: Span) -> Result<Operand> {
        match meaning {
            Meaning::Value(operand) => Ok(operand),
            Meaning::Function(target) => self.function_value(target, span),
            Meaning::GenericFunction(function, written) => {
                let target = self.instance_as(function, &written, &[], span)?;
                self.function_value(target, span)
            }
            _ => Err(Fault::invalid(span, "this is not a value")),
        }
    }

    /// The operand itself if it has an address, else a copy that has.
    pub(super) fn in_memory(&mut self, operand: Operand) -> Result<Operand> {
        if operand.is_addressable() {
            return Ok(operand);
        }
        let value = self.load(&operand)?;
        Ok(Operand::memory(operand.ty, self.spill(value)?))
    }

    fn selector(&mut self, subject: &'a Expr<'a>, name: Name<'a>) -> Result<Meaning<'a>> {
        match self.meaning(subject)? {
            Meaning::Package(package) => self.exported(package, Name { span: subject.span.to(name.span), ..name }),
            Meaning::Type(ty) => self.method_expression(ty, name).map(Meaning::Function),
            other => {
                let operand = self.as_value(other, subject.span)?;
                self.select_member(operand, name.text, name.span)
            }
        }
    }

    pub(super) fn index_value(&mut self, expr: &'a Expr<'a>) -> Result<Registers> {
        let operand = self.operand(expr)?;
        let operand = self.integer_operand(operand, expr.span)?;
        self.load(&operand)
    }

    /// An array, or a pointer to one, as a slice of all of it. Anything else as it is.
    pub(super) fn array_as_slice(&mut self, operand: Operand, span: Span) -> Result<Operand> {
        let referent = if let Type::Pointer(target) = self.types[operand.ty] { target } else { operand.ty };
        self.require_modelled(referent, span)?;
        let Type::Array(length, element) = self.types[referent] else { return Ok(operand) };
        let array = self.through_pointer(operand)?;
        let array = self.in_memory(array)?;
        let pointer = self.address(&array, span)?;
        let pointer = self.load(&pointer)?;
        let length = Registers::one(self.integer(length.into()));
        let slice = self.gather(&[pointer, length, length])?;
        Ok(Operand::temporary(self.types.intern(Type::Slice(element)), slice.start))
    }

    pub(super) fn element(&mut self, slice: Register, index: Register, ty: TypeId) -> Operand {
        let to = self.register();
        self.emit(Op::Element { to, slice, index, words: self.types.words(ty) });
        Operand::memory(ty, to)
    }

    pub(super) fn entry(&mut self, map: TypeId, pointer: Registers, key: Registers, value: TypeId) -> Result<Operand> {
        let mut operands = self.gather(&[pointer, key])?;
        operands.len += self.registers_for(value)?.len;
        Ok(Operand { ty: value, place: Place::Entry { map, operands } })
    }

    fn star(&mut self, inner: &'a Expr<'a>) -> Result<Meaning<'a>> {
        match self.meaning(inner)? {
            Meaning::Type(target) => Ok(Meaning::Type(self.types.intern(Type::Pointer(target)))),
            Meaning::Value(pointer) if matches!(self.types[pointer.ty], Type::Pointer(_)) => {
                self.through_pointer(pointer).map(Meaning::Value)
            }
            _ => Err(Fault::invalid(inner.span, "this is not a pointer")),
        }
    }

    fn index_or_instance(&mut self, subject: &'a Expr<'a>, index: &'a Expr<'a>, span: Span) -> Result<Meaning<'a>> {
        match self.meaning(subject)? {
            generic @ (Meaning::GenericFunction(..) | Meaning::GenericType(_)) => {
                self.instantiate(generic, std::slice::from_ref(index), span)
            }
            other => {
                let operand = self.as_value(other, subject.span)?;
                self.index(operand, subject, index).map(Meaning::Value)
            }
        }
    }

    fn index(&mut self, operand: Operand, subject: &'a Expr<'a>, index: &'a Expr<'a>) -> Result<Operand> {
        let operand = self.array_as_slice(operand, subject.span)?;
        let whole = self.load(&operand)?;
        match self.types[operand.ty] {
            Type::Slice(element) => {
                let index = self.index_value(index)?.start;
                Ok(self.element(whole.start, index, element))
            }
            Type::Map(key, value) => {
                let key = self.value_as(index, key)?;
                self.entry(operand.ty, whole, key, value)
            }
            Type::Basic(_, Scalar::String) => {
                let index = self.index_value(index)?;
                let byte = self.invoke(Callee::Builtin(Builtin::StringByte, operand.ty), &[whole, index], 1)?;
                Ok(Operand::temporary(TypeId::BYTE, byte.start))
            }
            _ => Err(Fault::invalid(subject.span, format!("a `{}` has no elements", self.types.show(operand.ty)))),
        }
    }

    fn slice(&mut self, subject: &'a Expr<'a>, bounds: &'a [Option<Expr<'a>>; 3]) -> Result<Operand> {
        let operand = self.operand(subject)?;
        let operand = self.array_as_slice(operand, subject.span)?;
        let ty = operand.ty.or_default();
        let whole = self.load(&operand)?;
        let (builtin, length, capacity) = match self.types[ty] {
            Type::Slice(_) => (Builtin::Reslice, whole.part(1, 1), whole.part(2, 1)),
            Type::Basic(_, Scalar::String) => {
                let length = self.invoke(Callee::Builtin(Builtin::StringLength, ty), &[whole], 1)?;
                (Builtin::Substring, length, length)
            }
            _ => return Err(Fault::invalid(subject.span, format!("a `{}` cannot be sliced", self.types.show(ty)))),
        };
        let mut arguments = [whole, Registers::one(self.integer(0)), length, capacity];
        for (argument, bound) in arguments[1..].iter_mut().zip(bounds) {
            if let Some(bound) = bound {
                *argument = self.index_value(bound)?;
            }
        }
        Ok(Operand::temporary(ty, self.invoke(Callee::Builtin(builtin, ty), &arguments, whole.len)?.start))
    }

    /// The type of what passes through a channel, which must not be one of direction `wrong`.
    pub(super) fn channel_element(&self, channel: TypeId, wrong: Direction, span: Span) -> Result<TypeId> {
        match self.types[channel] {
            Type::Channel(direction, element) if direction != wrong => Ok(element),
            _ => {
                let action = if wrong == Direction::Send { "received from" } else { "sent on or closed" };
                Err(Fault::invalid(span, format!("a `{}` cannot be {action}", self.types.show(channel))))
            }
        }
    }

    /// A case whose target is a new label, and what it will have received there.
    pub(super) fn receive_case(&mut self, channel: &Operand, span: Span) -> Result<(Case, [Operand; 2])> {
        let element = self.channel_element(channel.ty, Direction::Send, span)?;
        let channel = self.load(channel)?.start;
        let value = self.registers(self.types.words(element).saturating_add(1))?;
        let received =
            [Operand::temporary(element, value.start), Operand::temporary(TypeId::UNTYPED_BOOL, value.end() - 1)];
        Ok((Case { channel, sends: false, value, target: self.label(), site: self.site(span) }, received))
    }

    pub(super) fn send_case(&mut self, channel: &'a Expr<'a>, value: &'a Expr<'a>, span: Span) -> Result<Case> {
        let operand = self.operand(channel)?;
        let element = self.channel_element(operand.ty, Direction::Receive, channel.span)?;
        let channel = self.load(&operand)?.start;
        let sent = self.value_as(value, element)?;
        let sent = self.gather(&[sent])?;
        self.allow_forgetting(sent, element, value.span);
        Ok(Case { channel, sends: true, value: sent, target: self.label(), site: self.site(span) })
    }

    pub(super) fn communicate(&mut self, case: Case, span: Span) {
        let next = case.target;
        self.emit_at(span, Op::Select { cases: Box::new([case]), default: None });
        self.place(next);
    }

    pub(super) fn receive(&mut self, channel: &'a Expr<'a>, span: Span) -> Result<[Operand; 2]> {
        let channel = self.operand(channel)?;
        let (case, received) = self.receive_case(&channel, span)?;
        self.communicate(case, span);
        Ok(received)
    }
}
