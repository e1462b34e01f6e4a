//! Go's predeclared functions.

use super::Lowerer;
use super::call::Prepared;
use super::operand::Operand;
use crate::compile::constant::Constant;
use crate::compile::tree::{Expr, ExprKind, Predeclared, Values};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Operator, Registers, Scalar, Type, TypeId};

impl Lowerer<'_> {
    /// The value, of type `ty`, of one that can be neither deferred nor started. `None` for `append` and the others.
    #[inline(never)]
    pub(super) fn computed_builtin(
        &mut self,
        predeclared: Predeclared,
        values: &Values,
        ty: TypeId,
    ) -> Result<Option<Operand>> {
        use Predeclared::*;
        let operands = match (predeclared, &values.list[..]) {
            (Append | Clear | Close | Copy | Delete, _) => return Ok(None),
            (Len | Cap, [subject]) => return self.measure(predeclared == Len, subject).map(Some),
            _ => self.arguments(values)?,
        };
        let parts = operands.iter().map(|operand| self.load(operand)).collect::<Result<Vec<_>>>()?;
        let start = match (predeclared, &parts[..]) {
            (Make, _) => self.make(ty, &parts)?.start,
            (New, []) => self.allocate(self.words(self.types().referent(ty)))?,
            (New, [value]) => self.spill(*value)?,
            (Real, [whole]) => self.gather(&[whole.part(0, 1)])?.start,
            (Imag, [whole]) => self.gather(&[whole.part(1, 1)])?.start,
            (Min | Max, [first, rest @ ..]) => self.extreme(predeclared == Min, ty, *first, rest)?.start,
            _ => self.gather(&parts)?.start,
        };
        Ok(Some(Operand::temporary(ty, start)))
    }

    #[inline(never)]
    pub(super) fn prepare_builtin(
        &mut self,
        predeclared: Predeclared,
        operands: Vec<Operand>,
        spreads: bool,
    ) -> Result<Prepared> {
        let nothing = self.checker.types.tuple(&[]);
        let ty = operands[0].ty;
        let whole = self.load(&operands[0])?;
        let (builtin, other, result) = match (predeclared, &self.types()[ty], &operands[1..]) {
            (Predeclared::Close, Type::Channel(..), _) => (Builtin::Close, Registers::default(), nothing),
            (Predeclared::Append, Type::Slice(_), [more]) if spreads => (Builtin::Append, self.elements_of(more)?, ty),
            (Predeclared::Append, Type::Slice(_), more) => (Builtin::Append, self.pack(more, ty)?, ty),
            (Predeclared::Copy, Type::Slice(_), [from]) => (Builtin::Copy, self.elements_of(from)?, TypeId::INT),
            (Predeclared::Clear, Type::Slice(_), _) => {
                let length = whole.part(1, 1);
                (
                    Builtin::Copy,
                    self.invoke(Callee::Builtin(Builtin::MakeSlice, ty), &[length, length], 3)?,
                    TypeId::INT,
                )
            }
            (Predeclared::Clear, Type::Map(..), _) => (Builtin::MapClear, Registers::default(), nothing),
            (Predeclared::Delete, &Type::Map(key, _), [doomed]) => {
                (Builtin::MapDelete, self.coerce(doomed, key)?, nothing)
            }
            _ => return Err(self.unfit(ty)),
        };
        Ok(Prepared { callee: Callee::Builtin(builtin, ty), arguments: self.gather(&[whole, other])?, result })
    }

    /// A slice, or the bytes of a string as one.
    fn elements_of(&mut self, operand: &Operand) -> Result<Registers> {
        let value = self.load(operand)?;
        if self.types()[operand.ty].is_string() { self.call_prelude("bytesOf", &[value], 3) } else { Ok(value) }
    }

    fn measure(&mut self, is_len: bool, expr: &Expr) -> Result<Operand> {
        let subject = self.operand(expr)?;
        let types = self.types();
        let builtin = match (&types[subject.ty], &types[types.referent(subject.ty)]) {
            (_, &Type::Array(length, _)) => {
                // An array is not read for its length. But if a call gives the pointer to it, that must not be nil.
                if matches!(&*expr.kind, ExprKind::Dereference(pointer) if matches!(*pointer.kind, ExprKind::Call(_) | ExprKind::Receive(_)))
                {
                    self.address(&subject)?;
                }
                return Ok(Operand::constant(TypeId::INT, Constant::integer(length)));
            }
            (Type::Slice(_), _) => {
                let size = self.part(&subject, if is_len { 1 } else { 2 }, TypeId::INT)?;
                return self.snapshot(size);
            }
            (Type::Basic(_, Scalar::String), _) => Builtin::StringLength,
            (Type::Map(..), _) => Builtin::MapLength,
            (Type::Channel(..), _) if is_len => Builtin::ChannelLength,
            (Type::Channel(..), _) => Builtin::ChannelCapacity,
            _ => return Err(self.unfit(subject.ty)),
        };
        let whole = self.load(&subject)?;
        let size = self.invoke(Callee::Builtin(builtin, subject.ty), &[whole], 1)?;
        Ok(Operand::temporary(TypeId::INT, size.start))
    }

    fn extreme(&mut self, is_min: bool, ty: TypeId, first: Registers, rest: &[Registers]) -> Result<Registers> {
        let scalar = self.scalar(ty)?;
        let best = self.gather(&[first])?;
        for &next in rest {
            if let Scalar::Float(_) = scalar {
                let better =
                    self.call_prelude(if is_min { "lesserFloat" } else { "greaterFloat" }, &[best, next], 1)?;
                self.copy(best.start, better);
                continue;
            }
            let (left, right) = if is_min { (next, best) } else { (best, next) };
            let is_better = self.compute(Operator::Less, scalar, left.start, right.start);
            let end = self.label();
            self.jump_unless(is_better, end);
            self.copy(best.start, next);
            self.place(end);
        }
        Ok(best)
    }

    fn make(&mut self, ty: TypeId, sizes: &[Registers]) -> Result<Registers> {
        let (builtin, arguments) = match (&self.types()[ty], sizes) {
            (Type::Slice(_), &[length]) => (Builtin::MakeSlice, vec![length, length]),
            (Type::Slice(_), [_, _]) => (Builtin::MakeSlice, sizes.to_vec()),
            (Type::Map(..), _) => (Builtin::MakeMap, Vec::new()),
            (Type::Channel(..), []) => (Builtin::MakeChannel, vec![Registers::one(self.integer(0))]),
            (Type::Channel(..), [_]) => (Builtin::MakeChannel, sizes.to_vec()),
            _ => return Err(self.unfit(ty)),
        };
        self.invoke(Callee::Builtin(builtin, ty), &arguments, self.words(ty))
    }
}
