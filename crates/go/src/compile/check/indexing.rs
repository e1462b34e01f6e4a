//! Indices and slice expressions.

use smallscope_core::Span;

use super::Checker;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    /// An index or a size: of any integer type, and not a negative constant. Gives that constant too.
    pub(super) fn as_index(&mut self, mut index: Expr) -> Result<(Expr, Option<i64>)> {
        self.settle(&mut index, TypeId::INT)?;
        if !self.types.all(index.ty, Type::is_integer) {
            return Err(self.reject(
                index.span,
                &[index.ty],
                format!("expected an integer, found `{}`", self.types.show(index.ty)),
            ));
        }
        match index.constant().map(Constant::as_i64) {
            None => Ok((index, None)),
            Some(Some(value @ 0..)) => Ok((index, Some(value))),
            Some(_) => Err(Fault::invalid(index.span, "this constant is negative, or too large for an `int`")),
        }
    }

    /// The length of an array, or an index in a literal.
    #[inline(never)]
    pub(super) fn constant_index(&mut self, expr: &'a ast::Expr<'a>) -> Result<u32> {
        let index = self.operand(expr)?;
        let value = self.as_index(index)?.1.ok_or_else(|| Fault::invalid(expr.span, "this is not a constant"))?;
        u32::try_from(value).map_err(|_| Fault::unsupported(expr.span, "an array this long"))
    }

    /// An index that, if it is a constant, is below `limit`.
    fn index_below(&mut self, expr: &'a ast::Expr<'a>, limit: Option<i64>) -> Result<(Expr, Option<i64>)> {
        let index = self.operand(expr)?;
        match (self.as_index(index)?, limit) {
            ((_, Some(value)), Some(limit)) if value >= limit => {
                Err(Fault::invalid(expr.span, "this index is out of range"))
            }
            (index, _) => Ok(index),
        }
    }

    /// That of a constant string, or of the shortest array that a value may be or point to.
    fn known_length(&self, subject: &Expr) -> Option<i64> {
        if let Some(Constant::String(bytes)) = subject.constant() {
            return Some(bytes.len() as i64);
        }
        let length = |ty: TypeId| if let Type::Array(length, _) = self.types[ty] { Some(length.into()) } else { None };
        self.types.specific(subject.ty).into_iter().filter_map(|ty| length(self.types.referent(ty))).min()
    }

    /// The type of a key, if it is a map, and that of an element.
    fn key_and_element(&self, ty: TypeId) -> Option<(Option<TypeId>, TypeId)> {
        match (&self.types[ty], &self.types[self.types.referent(ty)]) {
            (&Type::Map(key, value), _) => Some((Some(key), value)),
            (&Type::Slice(element), _) | (_, &Type::Array(_, element)) => Some((None, element)),
            (other, _) => other.is_string().then_some((None, TypeId::BYTE)),
        }
    }

    #[inline(never)]
    pub(super) fn index(&mut self, subject: Expr, index: &'a ast::Expr<'a>, span: Span) -> Result<Expr> {
        let subject = self.typed(subject)?;
        let mut all = self.types.specific(subject.ty).into_iter().map(|ty| self.key_and_element(ty));
        let common = all.next().flatten().filter(|first| all.all(|other| other == Some(*first)));
        let (key, element) = common.ok_or_else(|| self.reject_use(subject.span, subject.ty, "has no elements"))?;
        let index = match key {
            Some(key) => self.value_as(index, key)?,
            None => self.index_below(index, self.known_length(&subject))?.0,
        };
        Ok(Expr::new(ExprKind::Index(subject, index), element, span))
    }

    pub(super) fn is_map_entry(&self, expr: &Expr) -> bool {
        matches!(&*expr.kind, ExprKind::Index(subject, _) if self.types.all(subject.ty, |ty| matches!(ty, Type::Map(..))))
    }

    /// Whether each of its specific types is a string or a slice of bytes.
    pub(super) fn holds_bytes(&self, ty: TypeId) -> bool {
        self.types.all(ty, |ty| ty.is_string() || *ty == Type::Slice(TypeId::BYTE))
    }

    #[inline(never)]
    pub(super) fn slice(
        &mut self,
        subject: &'a ast::Expr<'a>,
        written: &'a [Option<ast::Expr<'a>>; 3],
        span: Span,
    ) -> Result<Expr> {
        let subject = self.operand(subject)?;
        let subject = self.typed(subject)?;
        let ty = self.sliced_type(&subject, written[2].is_some())?;
        let limit = self.known_length(&subject).map(|length| length + 1);
        let mut bounds = [None, None, None];
        let mut greatest = None;
        for (bound, written) in bounds.iter_mut().zip(written) {
            let Some(written) = written else { continue };
            let (index, value) = self.index_below(written, limit)?;
            if value.is_some() && value < greatest {
                return Err(Fault::invalid(written.span, "this bound is less than the one before it"));
            }
            greatest = greatest.max(value);
            *bound = Some(index);
        }
        Ok(Expr::new(ExprKind::Slice(subject, bounds), ty, span))
    }

    fn sliced_type(&mut self, subject: &Expr, has_capacity: bool) -> Result<TypeId> {
        let core = self.types.core(subject.ty);
        match (&self.types[core], &self.types[self.types.referent(core)]) {
            (Type::Slice(_), _) => Ok(subject.ty),
            (Type::Array(..), _) if !self.is_addressable(subject) => {
                Err(Fault::invalid(subject.span, "this array has no address, so it cannot be sliced"))
            }
            (_, &Type::Array(_, element)) => Ok(self.types.intern(Type::Slice(element))),
            _ if self.holds_bytes(subject.ty) && !has_capacity => Ok(subject.ty),
            _ => Err(self.reject_use(subject.span, subject.ty, "cannot be sliced so")),
        }
    }
}
