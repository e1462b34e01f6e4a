//! Composite literals.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Checker;
use crate::compile::tree::{Expr, ExprKind};
use crate::fault::{Fault, Result};
use crate::program::{Field, Type, TypeId};
use crate::syntax::ast::{self, Element};

fn given_twice(span: Span) -> Fault {
    Fault::invalid(span, "this key is given twice")
}

fn length_of(parts: &[(u32, Expr)]) -> u32 {
    parts.iter().map(|(index, _)| index.saturating_add(1)).max().unwrap_or(0)
}

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn typed_composite(
        &mut self,
        ty: Option<&'a ast::Expr<'a>>,
        elements: &'a [Element<'a>],
        span: Span,
    ) -> Result<Expr> {
        let ty = ty.ok_or_else(|| Fault::invalid(span, "this literal needs a type"))?;
        let ast::ExprKind::ArrayType(None, element) = &*ty.kind else {
            let ty = self.ty(ty)?;
            return self.composite(ty, elements, span);
        };
        let element = self.ty(element)?;
        let parts = self.sequence(element, elements)?;
        let ty = self.types.intern(Type::Array(length_of(&parts), element));
        Ok(Expr::new(ExprKind::Composite(parts), ty, span))
    }

    fn composite(&mut self, ty: TypeId, elements: &'a [Element<'a>], span: Span) -> Result<Expr> {
        let kind = match self.types[self.types.core(ty)] {
            Type::Struct(ref fields) => {
                ExprKind::Composite(self.struct_literal(ty, &fields.clone(), elements, span)?)
            }
            Type::Slice(element) => ExprKind::Composite(self.sequence(element, elements)?),
            Type::Array(length, element) => {
                let parts = self.sequence(element, elements)?;
                if length_of(&parts) > length {
                    return Err(Fault::invalid(span, "this array has no room for all these elements"));
                }
                ExprKind::Composite(parts)
            }
            Type::Map(key, value) => ExprKind::Map(self.entries(key, value, elements)?),
            _ => return Err(self.reject_use(span, ty, "has no literals")),
        };
        Ok(Expr::new(kind, ty, span))
    }

    /// The elements of an array or a slice, each with its index.
    #[inline(never)]
    fn sequence(&mut self, ty: TypeId, elements: &'a [Element<'a>]) -> Result<Vec<(u32, Expr)>> {
        let mut parts = Vec::new();
        let mut taken = FxHashSet::default();
        let mut next = 0_u32;
        for Element { key, value } in elements {
            let index = key.as_ref().map_or(Ok(next), |key| self.constant_index(key))?;
            if !taken.insert(index) {
                return Err(given_twice(key.as_ref().unwrap_or(value).span));
            }
            parts.push((index, self.inner_value(value, ty)?));
            next = index.saturating_add(1);
        }
        Ok(parts)
    }

    #[inline(never)]
    fn entries(
        &mut self,
        key_type: TypeId,
        value_type: TypeId,
        elements: &'a [Element<'a>],
    ) -> Result<Vec<(Expr, Expr)>> {
        let mut entries = Vec::new();
        let mut taken = FxHashSet::default();
        for Element { key, value } in elements {
            let key = key.as_ref().ok_or_else(|| Fault::invalid(value.span, "this entry needs a key"))?;
            let key = self.inner_value(key, key_type)?;
            if key.constant().is_some_and(|constant| !taken.insert((key.ty, constant.clone()))) {
                return Err(given_twice(key.span));
            }
            entries.push((key, self.inner_value(value, value_type)?));
        }
        Ok(entries)
    }

    #[inline(never)]
    fn struct_literal(
        &mut self,
        ty: TypeId,
        fields: &[Field],
        elements: &'a [Element<'a>],
        span: Span,
    ) -> Result<Vec<(u32, Expr)>> {
        let indices = self.field_indices(ty, fields, elements, span)?;
        let mut parts = Vec::new();
        for (index, element) in indices.into_iter().zip(elements) {
            parts.push((index as u32, self.value_as(&element.value, fields[index].ty)?));
        }
        Ok(parts)
    }

    #[inline(never)]
    fn field_indices(&self, ty: TypeId, fields: &[Field], elements: &[Element<'a>], span: Span) -> Result<Vec<usize>> {
        if !elements.is_empty() && elements.iter().all(|element| element.key.is_none()) {
            let is_visible = |field: &Field| field.name == self.member_name(&field.name.text);
            return match fields.iter().find(|field| !is_visible(field)) {
                None if elements.len() == fields.len() => Ok((0..fields.len()).collect()),
                _ if self.is_modelled(ty) => {
                    Err(Fault::unsupported(span, "this literal without the names of its fields"))
                }
                None => {
                    Err(Fault::invalid(span, format!("expected {} values, found {}", fields.len(), elements.len())))
                }
                Some(hidden) => Err(Fault::invalid(span, format!("the field `{}` is not exported", hidden.name.text))),
            };
        }
        let mut indices = Vec::new();
        let mut is_given = vec![false; fields.len()];
        for Element { key, value } in elements {
            let unnamed = || Fault::invalid(key.as_ref().unwrap_or(value).span, "expected the name of a field");
            let name = key.as_ref().and_then(ast::Expr::as_name).ok_or_else(unnamed)?;
            let wanted = self.member_name(name.text);
            let index = fields.iter().position(|field| field.name == wanted && name.text != "_");
            let index = index.ok_or_else(|| self.no_member(ty, name))?;
            if std::mem::replace(&mut is_given[index], true) {
                return Err(given_twice(name.span));
            }
            indices.push(index);
        }
        Ok(indices)
    }

    /// An element or a key, which may be a literal that leaves out `T` or `&T`.
    fn inner_value(&mut self, expr: &'a ast::Expr<'a>, ty: TypeId) -> Result<Expr> {
        let ast::ExprKind::Composite(None, elements) = &*expr.kind else { return self.value_as(expr, ty) };
        let Type::Pointer(target) = self.types[self.types.core(ty)] else {
            return self.composite(ty, elements, expr.span);
        };
        let literal = self.composite(target, elements, expr.span)?;
        Ok(self.address_of(literal, expr.span))
    }
}
