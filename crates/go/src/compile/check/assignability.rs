//! Which values a type takes, and how an untyped value comes by its type.

use smallscope_core::Span;

use super::Checker;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind, Link, Operation};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::{self, Direction};

fn has_nil(ty: &Type) -> bool {
    !matches!(ty, Type::Basic(..) | Type::Complex(..) | Type::Struct(_) | Type::Array(..))
}

impl<'a> Checker<'a> {
    pub(super) fn value_as(&mut self, expr: &'a ast::Expr<'a>, ty: TypeId) -> Result<Expr> {
        let value = self.single(expr)?;
        self.assign(value, ty)
    }

    /// The value, as it is assigned to a variable of type `ty`.
    #[inline(never)]
    pub(super) fn assign(&mut self, value: Expr, ty: TypeId) -> Result<Expr> {
        let mut value = self.instantiated(value, Some(ty))?;
        self.adapt(&mut value, ty)?;
        if !self.is_assignable(value.ty, ty)? {
            return Err(self.mismatch(value.ty, ty, value.span));
        }
        if self.types.is_interface(ty) && !self.types.is_parameter(value.ty) {
            self.require_known_methods(value.ty, value.span)?;
        }
        Ok(value)
    }

    /// Gives an untyped value the type that it has by default.
    #[inline(never)]
    pub(super) fn typed(&mut self, value: Expr) -> Result<Expr> {
        let mut value = self.instantiated(value, None)?;
        if value.ty == TypeId::NIL {
            return Err(Fault::invalid(value.span, "this `nil` has no type"));
        }
        let ty = value.ty.or_default();
        self.settle(&mut value, ty)?;
        Ok(value)
    }

    /// Gives an untyped value the type that it has beside a `ty`.
    pub(super) fn adapt(&mut self, value: &mut Expr, ty: TypeId) -> Result<()> {
        let is_wrapped = self.types.is_interface(ty) && value.ty != TypeId::NIL;
        self.settle(value, if is_wrapped { value.ty.or_default() } else { ty })
    }

    /// Gives a value a type, if it is untyped. That may be a later untyped kind.
    pub(super) fn settle(&mut self, value: &mut Expr, ty: TypeId) -> Result<()> {
        let span = value.span;
        let untyped = &self.types[value.ty];
        let fits = match value.ty {
            from if from == ty || !from.is_untyped() => return Ok(()),
            TypeId::NIL => ty != TypeId::NIL && self.types.all(ty, has_nil),
            _ if untyped.is_number() => self.types.all(ty, Type::is_number),
            _ if untyped.is_string() => self.types.all(ty, Type::is_string),
            _ => self.types.all(ty, Type::is_boolean),
        };
        if !fits {
            return Err(self.mismatch(value.ty, ty, span));
        }
        match &mut *value.kind {
            ExprKind::Constant(Constant::Nil) => {}
            // A value of a type parameter is never a constant.
            ExprKind::Constant(constant) if self.types.is_parameter(ty) => {
                for specific in self.types.specific(ty) {
                    self.represent(constant, specific, span)?;
                }
                let constant = Expr::new(ExprKind::Constant(constant.clone()), value.ty, span);
                *value.kind = ExprKind::Conversion(constant);
            }
            ExprKind::Constant(constant) => *constant = self.represent(constant, ty, span)?,
            ExprKind::Unary(_, operand) => self.settle(operand, ty)?,
            ExprKind::Chain(first, links) => self.settle_chain(first, links, ty)?,
            _ => {}
        }
        value.ty = ty;
        Ok(())
    }

    /// A chain that is not constant is untyped if it ends in a comparison, or if it shifts a constant.
    fn settle_chain(&mut self, first: &mut Expr, links: &mut [Link], ty: TypeId) -> Result<()> {
        for link in links.iter_mut().rev() {
            link.ty = ty;
            match link.operation {
                Operation::Compare(_) | Operation::CompareReversed(_) => return Ok(()),
                Operation::Shift(_) if !ty.is_untyped() && !self.types.all(ty, Type::is_integer) => {
                    return Err(self.reject_use(first.span.to(link.operand.span), ty, "cannot be shifted"));
                }
                Operation::Shift(_) => {}
                Operation::Compute(_) | Operation::ShortCircuit(_) => self.settle(&mut link.operand, ty)?,
            }
        }
        self.settle(first, ty)
    }

    pub(super) fn represent(&self, constant: &Constant, ty: TypeId, span: Span) -> Result<Constant> {
        constant.represented_as(&self.types[ty], ty.is_untyped()).ok_or_else(|| {
            self.reject(span, &[ty], format!("this constant is not a value of the type `{}`", self.types.show(ty)))
        })
    }

    pub(super) fn is_assignable(&mut self, from: TypeId, to: TypeId) -> Result<bool> {
        if from == to {
            return Ok(true);
        }
        let one_is_unnamed = self.types.declared_name(from).is_none() || self.types.declared_name(to).is_none();
        Ok(match (&self.types[from], &self.types[to]) {
            (_, Type::Interface { .. }) => self.missing_method(from, to)?.is_none(),
            _ if !one_is_unnamed => false,
            (Type::Parameter(..), _) | (_, Type::Parameter(..)) => self.holds_for_all(from, to, Self::is_assignable)?,
            (Type::Channel(Direction::Both, sent), Type::Channel(_, wanted)) => sent == wanted,
            _ => self.types.underlying(from) == self.types.underlying(to),
        })
    }

    /// Whether there are specific types on both sides, and each pair of them is related.
    pub(super) fn holds_for_all(
        &mut self,
        from: TypeId,
        to: TypeId,
        relation: fn(&mut Self, TypeId, TypeId) -> Result<bool>,
    ) -> Result<bool> {
        let sources = self.types.specific(from);
        let targets = self.types.specific(to);
        for &source in &sources {
            for &target in &targets {
                if !relation(self, source, target)? {
                    return Ok(false);
                }
            }
        }
        Ok(!sources.is_empty() && !targets.is_empty())
    }

    pub(super) fn mismatch(&mut self, found: TypeId, wanted: TypeId, span: Span) -> Fault {
        let [shown_found, shown_wanted] = [found, wanted].map(|ty| self.types.show(ty));
        let mut message = format!("expected `{shown_wanted}`, found `{shown_found}`");
        if self.types.is_interface(wanted)
            && let Ok(Some((method, other))) = self.missing_method(found, wanted)
        {
            if let Err(refusal) = self.require_known_methods(found, span) {
                return refusal;
            }
            if let Ok(true) = self.may_implement(found, wanted) {
                return Fault::unsupported(span, &format!("`{shown_found}` as `{shown_wanted}`"));
            }
            let flaw = if other.is_some() { "has another signature for" } else { "lacks" };
            message += &format!(", which {flaw} the method `{}`", method.name.text);
            return Fault::invalid(span, message);
        }
        self.reject(span, &[found, wanted], message)
    }
}
