//! Composite literals.

use super::Lowerer;
use super::operand::Operand;
use crate::compile::tree::Expr;
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Registers, Type, TypeId};

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn composite(&mut self, ty: TypeId, parts: &[(u32, Expr)]) -> Result<Operand> {
        if let Type::Slice(element) = self.types()[ty] {
            return self.slice_literal(ty, element, parts);
        }
        let whole = self.zero(ty)?;
        for (index, part) in parts {
            let (offset, part_type) = match self.types()[ty] {
                Type::Array(_, element) => (index * self.words(element), element),
                _ => self.field_layout(ty, *index as usize)?,
            };
            let from = self.transient(|lowerer| lowerer.value_as(part, part_type))?;
            self.copy(whole.start + offset, from);
        }
        Ok(Operand::temporary(ty, whole.start))
    }

    fn slice_literal(&mut self, ty: TypeId, element: TypeId, parts: &[(u32, Expr)]) -> Result<Operand> {
        let length = parts.iter().map(|(index, _)| index.saturating_add(1)).max().unwrap_or(0);
        let words = self.words(element);
        self.within_size(length.saturating_mul(words))?;
        let slice = self.new_slice(ty, length)?;
        for (index, part) in parts {
            let from = self.transient(|lowerer| lowerer.value_as(part, element))?;
            self.emit(Op::Store { pointer: slice.start, offset: index * words, from });
        }
        Ok(Operand::temporary(ty, slice.start))
    }

    pub(super) fn new_slice(&mut self, ty: TypeId, length: u32) -> Result<Registers> {
        let length = Registers::one(self.integer(length.into()));
        self.invoke(Callee::Builtin(Builtin::MakeSlice, ty), &[length, length], 3)
    }

    #[inline(never)]
    pub(super) fn map_literal(&mut self, ty: TypeId, entries: &[(Expr, Expr)]) -> Result<Operand> {
        let Type::Map(key_type, value_type) = self.types()[ty] else { return Err(self.unfit(ty)) };
        let map = self.invoke(Callee::Builtin(Builtin::MakeMap, ty), &[], 1)?;
        for (key, value) in entries {
            self.transient(|lowerer| {
                let entry = [map, lowerer.value_as(key, key_type)?, lowerer.value_as(value, value_type)?];
                lowerer.invoke(Callee::Builtin(Builtin::MapSet, ty), &entry, 0)
            })?;
        }
        Ok(Operand::temporary(ty, map.start))
    }
}
