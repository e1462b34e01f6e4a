//! Values that change type: on assignment, by conversion, and into and out of interfaces.

use super::Lowerer;
use super::operand::{Operand, Place};
use crate::compile::constant::Constant;
use crate::compile::tree::Expr;
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Operator, Register, Registers, Scalar, Type, TypeId};

impl Lowerer<'_> {
    pub(super) fn value_as(&mut self, expr: &Expr, ty: TypeId) -> Result<Registers> {
        let operand = self.operand(expr)?;
        self.coerce(&operand, ty)
    }

    /// The value, as assigned to a variable of type `ty`.
    #[inline(never)]
    pub(super) fn coerce(&mut self, operand: &Operand, ty: TypeId) -> Result<Registers> {
        let value = self.load(operand)?;
        if !self.types().is_interface(ty) || self.types().is_interface(operand.ty) {
            return if value.len == self.words(ty) { Ok(value) } else { Err(self.unfit(operand.ty)) };
        }
        self.checker.require_known_methods(operand.ty, self.builder.span)?;
        self.make_dynamic(operand.ty);
        let data = if value.len > 1 { Registers::one(self.spill(value)?) } else { value };
        let wrapped = self.zero(ty)?;
        self.emit(Op::Fill { to: wrapped.part(0, 1), value: operand.ty.index() as i64 });
        self.copy(wrapped.start + 1, data);
        Ok(wrapped)
    }

    /// The value of type `ty` in an interface that is known to hold one.
    pub(super) fn unwrap_interface(&self, interface: Registers, ty: TypeId) -> Operand {
        match self.words(ty) {
            _ if self.types().is_interface(ty) => Operand::temporary(ty, interface.start),
            0 | 1 => Operand::temporary(ty, interface.start + 1),
            _ => Operand::memory(ty, interface.start + 1),
        }
    }

    pub(super) fn has_type(&mut self, interface: Registers, ty: TypeId) -> Result<Register> {
        self.checker.require_modelled(ty, self.builder.span)?;
        if !self.types().is_interface(ty) {
            let wanted = self.integer(ty.index() as i64);
            return Ok(self.compute(Operator::Equal, Scalar::INT, interface.start, wanted));
        }
        self.allow_testing_against(ty);
        Ok(self.invoke(Callee::Builtin(Builtin::Implements, ty), &[interface.part(0, 1)], 1)?.start)
    }

    /// `subject.(ty)`, and then whether it holds. It panics instead of failing unless `may_fail`.
    #[inline(never)]
    pub(super) fn assertion(&mut self, subject: &Expr, ty: TypeId, may_fail: bool) -> Result<Registers> {
        let interface = self.value(subject)?;
        let result = self.zero(ty)?;
        let success = self.register();
        let holds = Registers::one(self.has_type(interface, ty)?);
        let end = self.label();
        if may_fail {
            self.copy(success, holds);
            self.jump_unless(success, end);
        } else {
            self.invoke(Callee::Builtin(Builtin::FailAssertion, ty), &[holds, interface.part(0, 1)], 0)?;
        }
        let value = self.load(&self.unwrap_interface(interface, ty))?;
        self.copy(result.start, value);
        self.place(end);
        Ok(Registers { len: result.len + 1, ..result })
    }

    /// To an array, or to a pointer to one.
    fn slice_as_array(&mut self, slice: Registers, length: u32, ty: TypeId) -> Result<Operand> {
        let needed = Registers::one(self.integer(length.into()));
        self.call_prelude("checkArrayLength", &[slice.part(1, 1), needed], 0)?;
        let pointer = self.gather(&[slice.part(0, 1)])?.start;
        if matches!(self.types()[ty], Type::Pointer(_)) || length == 0 {
            return Ok(Operand::temporary(ty, pointer));
        }
        self.snapshot(Operand::memory(ty, pointer))
    }

    /// `ty(operand)`
    #[inline(never)]
    pub(super) fn conversion(&mut self, operand: Operand, ty: TypeId) -> Result<Operand> {
        let types = &self.checker.types;
        let source = types[operand.ty].clone();
        let target = types[ty].clone();
        match &operand.place {
            Place::Constant(rune) if source.is_integer() && target.is_string() => {
                return Ok(Operand::constant(ty, rune.as_rune_string()));
            }
            Place::Constant(constant) if target.has_constants() && *constant != Constant::Nil => {
                return Ok(Operand { ty, ..operand });
            }
            _ => {}
        }
        let has_bytes =
            |slice: &Type| matches!(*slice, Type::Slice(element) if types.scalar(element) == Some(Scalar::Unsigned(8)));
        let helper = match (&source, &target) {
            _ if source.is_integer() && target.is_string() => Some("fromRune"),
            (Type::Slice(_), _) if target.is_string() => {
                Some(if has_bytes(&source) { "fromBytes" } else { "fromRunes" })
            }
            (_, Type::Slice(_)) if source.is_string() => Some(if has_bytes(&target) { "bytesOf" } else { "runesOf" }),
            _ => None,
        };
        let array = if let Type::Array(length, _) = types[types.referent(ty)] { Some(length) } else { None };
        if types.is_interface(ty) {
            let wrapped = self.coerce(&operand, ty)?;
            return Ok(Operand::temporary(ty, self.gather(&[wrapped])?.start));
        }
        let value = self.load(&operand)?;
        let converted = match (helper, source, target, array) {
            (Some(helper), ..) => self.call_prelude(helper, &[value], self.words(ty))?,
            (_, Type::Basic(_, source), Type::Basic(_, target), _) if source != target => {
                let to = self.register();
                self.emit(Op::Convert { to, from: value.start, source, target });
                Registers::one(to)
            }
            (_, Type::Complex(..), Type::Complex(_, part), _) => self.convert_complex(value, part)?,
            (_, Type::Slice(_), _, Some(length)) => return self.slice_as_array(value, length, ty),
            (_, Type::Pointer(_), Type::Basic(..), _) => {
                let address = self.library_function("unsafe", "address")?;
                self.invoke(address, &[value], 1)?
            }
            _ if value.len == self.words(ty) => self.gather(&[value])?,
            _ => return Err(self.unfit(operand.ty)),
        };
        Ok(Operand::temporary(ty, converted.start))
    }
}
