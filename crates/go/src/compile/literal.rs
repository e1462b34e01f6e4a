//! Composite literals.

use smallscope_core::Span;

use super::Compiler;
use super::operand::Operand;
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Field, Op, Registers, Type, TypeId};
use crate::syntax::ast::{Element, Expr, ExprKind};

impl<'a> Compiler<'a> {
    pub(super) fn typed_composite(
        &mut self,
        ty: Option<&'a Expr<'a>>,
        elements: &'a [Element<'a>],
        span: Span,
    ) -> Result<Operand> {
        let ty = ty.ok_or_else(|| Fault::invalid(span, "this literal needs a type"))?;
        let ty = match &*ty.kind {
            ExprKind::ArrayType(None, element) => {
                let array = Type::Array(self.positions(elements)?.1, self.ty(element)?);
                self.types.intern(array)
            }
            _ => self.ty(ty)?,
        };
        Ok(Operand::temporary(ty, self.composite(ty, elements, span)?.start))
    }

    fn composite(&mut self, ty: TypeId, elements: &'a [Element<'a>], span: Span) -> Result<Registers> {
        self.require_modelled(ty, span)?;
        match self.types[ty].clone() {
            Type::Struct(fields) => self.struct_literal(ty, &fields, elements, span),
            Type::Array(length, element) => {
                let (positions, needed) = self.positions(elements)?;
                let array = self.zero(ty)?;
                if needed > length {
                    return Err(Fault::invalid(span, format!("this array has room for {length} elements")));
                }
                for (position, Element { value, .. }) in positions.into_iter().zip(elements) {
                    self.fill_part(array.start + position * self.types.words(element), value, element)?;
                }
                Ok(array)
            }
            Type::Slice(element) => {
                let (positions, length) = self.positions(elements)?;
                let words = self.types.words(element);
                self.within_size(length.saturating_mul(words))?;
                let slice = self.new_slice(ty, length)?;
                for (position, Element { value, .. }) in positions.into_iter().zip(elements) {
                    self.transient(|compiler| {
                        let from = compiler.inner_value(value, element)?;
                        compiler.emit(Op::Store { pointer: slice.start, offset: position * words, from });
                        Ok(())
                    })?;
                }
                Ok(slice)
            }
            Type::Map(key_type, value_type) => {
                let map = self.invoke(Callee::Builtin(Builtin::MakeMap, ty), &[], 1)?;
                for Element { key, value } in elements {
                    let key = key.as_ref().ok_or_else(|| Fault::invalid(value.span, "this entry needs a key"))?;
                    self.transient(|compiler| {
                        let entry =
                            [map, compiler.inner_value(key, key_type)?, compiler.inner_value(value, value_type)?];
                        compiler.invoke(Callee::Builtin(Builtin::MapSet, ty), &entry, 0)
                    })?;
                }
                Ok(map)
            }
            _ => Err(Fault::invalid(span, format!("the type `{}` has no literals", self.types.show(ty)))),
        }
    }

    pub(super) fn new_slice(&mut self, ty: TypeId, length: u32) -> Result<Registers> {
        let length = Registers::one(self.integer(length.into()));
        self.invoke(Callee::Builtin(Builtin::MakeSlice, ty), &[length, length], 3)
    }

    fn struct_literal(
        &mut self,
        ty: TypeId,
        fields: &[Field],
        elements: &'a [Element<'a>],
        span: Span,
    ) -> Result<Registers> {
        if elements.iter().any(|element| element.key.is_none()) && elements.len() != fields.len() {
            return Err(Fault::invalid(span, format!("expected {} values, found {}", fields.len(), elements.len())));
        }
        let whole = self.zero(ty)?;
        for (mut index, Element { key, value }) in elements.iter().enumerate() {
            if let Some(key) = key {
                let name = key.as_name().map_or("", |name| name.text);
                let found = fields.iter().position(|field| field.name == name);
                index = found.ok_or_else(|| self.no_member(ty, name, key.span))?;
            }
            let offset = self.types.total_words(fields[..index].iter().map(|field| &field.ty));
            self.fill_part(whole.start + offset, value, fields[index].ty)?;
        }
        Ok(whole)
    }

    fn fill_part(&mut self, to: u32, value: &'a Expr<'a>, ty: TypeId) -> Result<()> {
        let from = self.transient(|compiler| compiler.inner_value(value, ty))?;
        self.copy(to, from);
        Ok(())
    }

    /// A part of a literal, which may be a literal that leaves out `T` or `&T`.
    fn inner_value(&mut self, expr: &'a Expr<'a>, ty: TypeId) -> Result<Registers> {
        let ExprKind::Composite(None, elements) = &*expr.kind else { return self.value_as(expr, ty) };
        let Type::Pointer(target) = self.types[ty] else { return self.composite(ty, elements, expr.span) };
        let value = self.composite(target, elements, expr.span)?;
        self.spill(value).map(Registers::one)
    }

    /// The index of each element of an array or a slice, and the length that they need.
    fn positions(&mut self, elements: &'a [Element<'a>]) -> Result<(Vec<u32>, u32)> {
        let mut positions = Vec::new();
        let mut next = 0_u32;
        let mut length = 0;
        for element in elements {
            let position = element.key.as_ref().map_or(Ok(next), |key| self.constant_index(key))?;
            positions.push(position);
            next = position.saturating_add(1);
            length = length.max(next);
        }
        Ok((positions, length))
    }
}
