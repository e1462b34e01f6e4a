//! Expressions: which kind each is.
//!
//! What is inlined here enlarges the frame of every level of nesting, and a browser gives a worker little stack.

use smallscope_core::Span;

use super::Checker;
use super::names::Meaning;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::{self, Direction, Name};

#[inline(never)]
fn literal(expr: &ast::Expr) -> Result<Expr> {
    let (value, ty) = match &*expr.kind {
        ast::ExprKind::Number(token) => Constant::parse(token, expr.span)?,
        ast::ExprKind::Rune(code) => (Constant::integer(*code), TypeId::UNTYPED_RUNE),
        ast::ExprKind::String(bytes) => (Constant::String(bytes[..].into()), TypeId::UNTYPED_STRING),
        _ => return Err(Fault::invalid(expr.span, "`.(type)` belongs in a `switch`")),
    };
    Ok(Expr::new(ExprKind::Constant(value), ty, expr.span))
}

impl<'a> Checker<'a> {
    pub(super) fn meaning(&mut self, expr: &'a ast::Expr<'a>) -> Result<Meaning> {
        use ast::ExprKind::*;
        let span = expr.span;
        let meaning = match &*expr.kind {
            Name(text) => self.look_up(ast::Name { text, span }),
            Selector(subject, name) => self.selector(subject, *name, span),
            Index(subject, index) => self.index_or_instance(subject, index, span),
            Instance(generic, arguments) => {
                self.meaning(generic).and_then(|generic| self.instantiate(generic, arguments, span))
            }
            Unary("*", inner) => self.star(inner, span),
            ArrayType(..) | SliceType(_) | MapType(..) | ChannelType(..) | FunctionType(_) | StructType(_)
            | InterfaceType(_) | Union(_) | Underlying(_) => self.type_literal(expr).map(Meaning::Type),
            kind => match kind {
                Composite(ty, elements) => self.typed_composite(ty.as_ref(), elements, span),
                Function(signature, body) => self.function_literal(signature, body, span),
                Slice(subject, bounds) => self.slice(subject, bounds, span),
                Assertion(subject, Some(ty)) => self.assertion(subject, ty, span),
                Call(call) => self.call(call, span),
                Chain(first, rest) => self.chain(first, rest),
                Unary("<-", channel) => self.receive(channel, span),
                Unary("&", inner) => self.address(inner, span),
                Unary(symbol, inner) => self.operand(inner).and_then(|operand| self.unary(symbol, operand, span)),
                _ => literal(expr),
            }
            .map(Meaning::Value),
        };
        if let Ok(Meaning::Value(value)) = &meaning {
            self.require_modelled(value.ty, span)?;
        }
        meaning
    }

    /// An expression with any number of values.
    pub(super) fn values(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        match self.meaning(expr)? {
            Meaning::Value(value) => Ok(value),
            _ => Err(Fault::invalid(expr.span, "this is not a value")),
        }
    }

    /// One value, or a generic function that its place may give type arguments.
    pub(super) fn single(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let meaning = self.meaning(expr)?;
        self.as_single(meaning, expr.span)
    }

    pub(super) fn operand(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let meaning = self.meaning(expr)?;
        self.as_operand(meaning, expr.span)
    }

    #[inline(never)]
    pub(super) fn as_single(&self, meaning: Meaning, span: Span) -> Result<Expr> {
        let Meaning::Value(value) = meaning else { return Err(Fault::invalid(span, "this is not a value")) };
        match &self.types[value.ty] {
            Type::Tuple(parts) => Err(Fault::invalid(span, format!("expected one value, found {}", parts.len()))),
            _ => Ok(value),
        }
    }

    #[inline(never)]
    pub(super) fn as_operand(&mut self, meaning: Meaning, span: Span) -> Result<Expr> {
        let value = self.as_single(meaning, span)?;
        self.instantiated(value, None)
    }

    #[inline(never)]
    fn selector(&mut self, subject: &'a ast::Expr<'a>, name: Name<'a>, span: Span) -> Result<Meaning> {
        match self.meaning(subject)? {
            Meaning::Package(package) => self.exported(package, Name { span, ..name }),
            Meaning::Type(ty) => self.method_expression(ty, name, span).map(Meaning::Value),
            other => {
                let subject = self.as_operand(other, subject.span)?;
                self.select_member(subject, name, span).map(Meaning::Value)
            }
        }
    }

    #[inline(never)]
    fn index_or_instance(
        &mut self,
        subject: &'a ast::Expr<'a>,
        index: &'a ast::Expr<'a>,
        span: Span,
    ) -> Result<Meaning> {
        let meaning = self.meaning(subject)?;
        if matches!(&meaning, Meaning::GenericType(..))
            || matches!(&meaning, Meaning::Value(value) if self.lacking_arguments(value).is_some())
        {
            return self.instantiate(meaning, std::slice::from_ref(index), span);
        }
        let subject = self.as_operand(meaning, subject.span)?;
        self.index(subject, index, span).map(Meaning::Value)
    }

    #[inline(never)]
    fn star(&mut self, inner: &'a ast::Expr<'a>, span: Span) -> Result<Meaning> {
        let pointer = match self.meaning(inner) {
            Ok(Meaning::Type(target)) => return Ok(Meaning::Type(self.types.intern(Type::Pointer(target)))),
            Ok(Meaning::GenericType(..)) => return Err(Fault::invalid(inner.span, "this type needs type arguments")),
            other => self.as_operand(other?, inner.span)?,
        };
        match self.types[self.types.core(pointer.ty)] {
            Type::Pointer(target) => Ok(Meaning::Value(Expr::new(ExprKind::Dereference(pointer), target, span))),
            _ => Err(self.reject(inner.span, &[pointer.ty], "this is not a pointer")),
        }
    }

    #[inline(never)]
    fn address(&mut self, inner: &'a ast::Expr<'a>, span: Span) -> Result<Expr> {
        let place = self.operand(inner)?;
        if !self.is_addressable(&place) && !matches!(*inner.kind, ast::ExprKind::Composite(..)) {
            return Err(Fault::invalid(inner.span, "this has no address"));
        }
        Ok(self.address_of(place, span))
    }

    pub(super) fn address_of(&mut self, place: Expr, span: Span) -> Expr {
        let ty = self.types.intern(Type::Pointer(place.ty));
        Expr::new(ExprKind::Address(place), ty, span)
    }

    pub(super) fn is_addressable(&self, expr: &Expr) -> bool {
        match &*expr.kind {
            ExprKind::Variable(_) | ExprKind::Global(_) | ExprKind::Dereference(_) => true,
            ExprKind::Field(whole, _) => self.is_addressable(whole),
            ExprKind::Index(subject, _) => {
                self.types.all(subject.ty, |ty| matches!(ty, Type::Slice(_) | Type::Pointer(_)))
                    || self
                        .types
                        .all(subject.ty, |ty| matches!(ty, Type::Slice(_) | Type::Pointer(_) | Type::Array(..)))
                        && self.is_addressable(subject)
            }
            _ => false,
        }
    }

    /// The type of what passes through a channel, which must not be one of direction `wrong`.
    pub(super) fn channel_element(&self, channel: &Expr, wrong: Direction) -> Result<TypeId> {
        match self.types[self.types.core(channel.ty)] {
            Type::Channel(direction, element) if direction != wrong => Ok(element),
            _ if wrong == Direction::Send => Err(self.reject_use(channel.span, channel.ty, "cannot be received from")),
            _ => Err(self.reject_use(channel.span, channel.ty, "cannot be sent on")),
        }
    }

    #[inline(never)]
    fn receive(&mut self, channel: &'a ast::Expr<'a>, span: Span) -> Result<Expr> {
        let channel = self.operand(channel)?;
        let element = self.channel_element(&channel, Direction::Send)?;
        self.scope.effects += 1;
        Ok(Expr::new(ExprKind::Receive(channel), element, span))
    }

    /// The channel and the value of a send.
    pub(super) fn send(&mut self, channel: &'a ast::Expr<'a>, value: &'a ast::Expr<'a>) -> Result<(Expr, Expr)> {
        let channel = self.operand(channel)?;
        let element = self.channel_element(&channel, Direction::Receive)?;
        Ok((channel, self.value_as(value, element)?))
    }
}
