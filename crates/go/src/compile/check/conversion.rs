//! Conversions and type assertions.

use smallscope_core::Span;

use super::Checker;
use super::constraints::Obligation;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind};
use crate::fault::{Fault, Result};
use crate::program::{Scalar, Type, TypeId};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    /// `ty(value)`
    #[inline(never)]
    pub(super) fn conversion(&mut self, value: Expr, ty: TypeId, span: Span) -> Result<Expr> {
        self.oblige(span, Obligation::HasValues(ty));
        let mut value = self.instantiated(value, None)?;
        match value.constant() {
            Some(constant) if self.types[ty].has_constants() => {
                let converted = self.converted_constant(constant, value.ty, ty, span)?;
                return Ok(Expr::new(ExprKind::Constant(converted), ty, span));
            }
            Some(constant) if self.types.all(ty, Type::has_constants) => {
                for specific in self.types.specific(ty) {
                    self.converted_constant(constant, value.ty, specific, span)?;
                }
                return Ok(Expr::new(ExprKind::Conversion(value), ty, span));
            }
            Some(_) => value = self.typed(value)?,
            None if self.types[ty].is_string() && self.types[value.ty].is_integer() => value = self.typed(value)?,
            None => self.adapt(&mut value, ty)?,
        }
        let is_unsafe = |ty| self.types.declared_name(ty) == Some("unsafe.Pointer");
        match (is_unsafe(value.ty), is_unsafe(ty)) {
            (_, true) if matches!(self.types[value.ty], Type::Pointer(_)) => {}
            (true, _) if self.types.declared_name(ty) == Some("uintptr") || self.types.is_interface(ty) => {}
            (false, false) if self.is_convertible(value.ty, ty)? => {}
            (false, false) if self.types.is_interface(ty) => return Err(self.mismatch(value.ty, ty, span)),
            (false, false) if !self.may_be_unsafe(value.ty) && !self.may_be_unsafe(ty) => {
                let complaint = format!("cannot be converted to `{}`", self.types.show(ty));
                return Err(self.reject(
                    span,
                    &[value.ty, ty],
                    format!("a `{}` {complaint}", self.types.show(value.ty)),
                ));
            }
            // Memory is never read as another type.
            _ => return Err(Fault::unsupported(span, "this conversion of an `unsafe.Pointer`")),
        }
        Ok(Expr::new(ExprKind::Conversion(value), ty, span))
    }

    /// Whether it may have `unsafe.Pointer` as its underlying type.
    fn may_be_unsafe(&self, ty: TypeId) -> bool {
        let is_unsafe = |ty: &TypeId| self.types.declared_name(self.types.referent(*ty)) == Some("unsafe.opaque");
        self.types.specific(ty).iter().any(is_unsafe)
    }

    fn converted_constant(&self, constant: &Constant, from: TypeId, to: TypeId, span: Span) -> Result<Constant> {
        if self.types[from].is_integer() && self.types[to].is_string() {
            return Ok(constant.as_rune_string());
        }
        self.represent(constant, to, span)
    }

    fn is_convertible(&mut self, from: TypeId, to: TypeId) -> Result<bool> {
        if self.is_assignable(from, to)? {
            return Ok(true);
        }
        if self.types.is_parameter(from) || self.types.is_parameter(to) {
            return self.holds_for_all(from, to, Self::is_convertible);
        }
        let is_text = |ty: &Type| matches!(*ty, Type::Slice(element) if matches!(self.types.scalar(element), Some(Scalar::Unsigned(8) | Scalar::Signed(32))));
        let source = &self.types[from];
        let target = &self.types[to];
        if source.is_real() && target.is_real()
            || source.is_complex() && target.is_complex()
            || target.is_string() && (source.is_integer() || is_text(source))
            || source.is_string() && is_text(target)
        {
            return Ok(true);
        }
        if let (Type::Slice(element), Type::Array(_, wanted)) = (source, &self.types[self.types.referent(to)]) {
            return Ok(element == wanted);
        }
        let pair = match (self.types.written(from), self.types.written(to)) {
            (&Type::Pointer(source), &Type::Pointer(target)) => [source, target],
            _ => [from, to],
        };
        let [source, target] = pair.map(|ty| self.types.without_tags(self.types.underlying(ty)));
        Ok(source == target)
    }

    pub(super) fn interface_value(&mut self, expr: &'a ast::Expr<'a>) -> Result<Expr> {
        let value = self.operand(expr)?;
        if !self.types.is_interface(value.ty) {
            return Err(Fault::invalid(expr.span, "this is not an interface value"));
        }
        Ok(value)
    }

    /// Fails if an interface can never hold a `ty`.
    pub(super) fn require_possible(&mut self, interface: TypeId, ty: TypeId, span: Span) -> Result<()> {
        self.require_modelled(ty, span)?;
        if self.types.is_interface(ty) || self.types.is_parameter(ty) || self.may_implement(ty, interface)? {
            return Ok(());
        }
        Err(self.mismatch(ty, interface, span))
    }

    #[inline(never)]
    pub(super) fn assertion(
        &mut self,
        subject: &'a ast::Expr<'a>,
        written: &'a ast::Expr<'a>,
        span: Span,
    ) -> Result<Expr> {
        let interface = self.interface_value(subject)?;
        let ty = self.ty(written)?;
        self.require_possible(interface.ty, ty, written.span)?;
        Ok(Expr::new(ExprKind::Assertion(interface), ty, span))
    }
}
