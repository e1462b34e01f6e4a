//! Values that change type: on assignment, by conversion, and into and out of interfaces.

use smallscope_core::Span;

use super::Compiler;
use super::constant::Constant;
use super::names::Meaning;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Op, Operator, Register, Registers, Scalar, Type, TypeId};
use crate::syntax::ast::{Direction, Expr};

impl<'a> Compiler<'a> {
    pub(super) fn value_as(&mut self, expr: &'a Expr<'a>, ty: TypeId) -> Result<Registers> {
        let operand = match self.meaning(expr)? {
            Meaning::GenericFunction(function, written) => self.generic_value(function, &written, ty, expr.span)?,
            other => self.as_value(other, expr.span)?,
        };
        self.coerce(operand, ty, expr.span)
    }

    /// Gives an untyped value the type it has by default.
    pub(super) fn typed(&mut self, operand: Operand, span: Span) -> Result<Operand> {
        match operand.ty {
            TypeId::NIL => Err(Fault::invalid(span, "this `nil` has no type")),
            ty if ty.is_untyped() => self.retype(operand, ty.or_default(), span),
            _ => Ok(operand),
        }
    }

    /// Gives an untyped value a type that is not an interface.
    pub(super) fn retype(&mut self, operand: Operand, ty: TypeId, span: Span) -> Result<Operand> {
        let source = self.types.scalar(operand.ty);
        let target = self.types.scalar(ty);
        match (&operand.place, source, target) {
            (Place::Constant(Constant::Nil), _, None)
                if !matches!(self.types[ty], Type::Struct(_) | Type::Array(..)) =>
            {
                Ok(Operand::constant(ty, Constant::Nil))
            }
            (Place::Constant(value), Some(_), Some(_)) => Ok(Operand::constant(ty, self.constant_as(value, ty, span)?)),
            (_, Some(Scalar::Bool), Some(Scalar::Bool)) => Ok(Operand { ty, ..operand }),
            (_, Some(source), Some(target)) if source.is_number() && target.is_number() => {
                self.convert_number(&operand, ty, source, target)
            }
            _ => Err(self.mismatch(operand.ty, ty, span)),
        }
    }

    fn mismatch(&self, found: TypeId, wanted: TypeId, span: Span) -> Fault {
        if let Err(refusal) = self.require_known_methods(found, span).and(self.require_known_methods(wanted, span)) {
            return refusal;
        }
        if self.types.is_interface(wanted) && self.modelled_part(found).is_some() {
            return Fault::unsupported(span, &format!("`{}` as `{}`", self.types.show(found), self.types.show(wanted)));
        }
        Fault::invalid(span, format!("expected `{}`, found `{}`", self.types.show(wanted), self.types.show(found)))
    }

    /// The value, as assigned to a variable of type `ty`.
    pub(super) fn coerce(&mut self, operand: Operand, ty: TypeId, span: Span) -> Result<Registers> {
        let operand = match operand.ty {
            TypeId::NIL => self.retype(operand, ty, span)?,
            _ if self.types.is_interface(ty) => self.typed(operand, span)?,
            from if from.is_untyped() => self.retype(operand, ty, span)?,
            _ => operand,
        };
        if !self.is_assignable(operand.ty, ty)? {
            return Err(self.mismatch(operand.ty, ty, span));
        }
        let value = self.load(&operand)?;
        if !self.types.is_interface(ty) || self.types.is_interface(operand.ty) {
            return Ok(value);
        }
        self.require_known_methods(operand.ty, span)?;
        self.make_dynamic(operand.ty);
        let data = if value.len > 1 { Registers::one(self.spill(value)?) } else { value };
        let wrapped = self.zero(ty)?;
        self.emit(Op::Fill { to: wrapped.part(0, 1), value: operand.ty.index() as i64 });
        self.copy(wrapped.start + 1, data);
        Ok(wrapped)
    }

    pub(super) fn is_assignable(&mut self, from: TypeId, to: TypeId) -> Result<bool> {
        let one_is_unnamed = self.types.declared_name(from).is_none() || self.types.declared_name(to).is_none();
        Ok(match (&self.types[from], &self.types[to]) {
            _ if from == to => true,
            (Type::Tuple(_), _) => false,
            (_, Type::Interface { .. }) => self.implements(from, to)?,
            (Type::Channel(Direction::Both, sent), Type::Channel(_, wanted)) => one_is_unnamed && sent == wanted,
            _ => one_is_unnamed && self.types.underlying(from) == self.types.underlying(to),
        })
    }

    /// The value of type `ty` in an interface that is known to hold one.
    pub(super) fn unwrap_interface(&self, interface: Registers, ty: TypeId) -> Operand {
        match self.types.words(ty) {
            _ if self.types.is_interface(ty) => Operand::temporary(ty, interface.start),
            0 | 1 => Operand::temporary(ty, interface.start + 1),
            _ => Operand::memory(ty, interface.start + 1),
        }
    }

    pub(super) fn has_type(&mut self, interface: Registers, ty: TypeId) -> Result<Register> {
        self.require_modelled(ty, self.builder.span)?;
        if !self.types.is_interface(ty) {
            let wanted = self.integer(ty.index() as i64);
            return Ok(self.compute(Operator::Equal, Scalar::INT, interface.start, wanted));
        }
        self.allow_testing_against(ty);
        Ok(self.invoke(Callee::Builtin(Builtin::Implements, ty), &[interface.part(0, 1)], 1)?.start)
    }

    pub(super) fn interface_value(&mut self, expr: &'a Expr<'a>) -> Result<(TypeId, Registers)> {
        let operand = self.operand(expr)?;
        if !self.types.is_interface(operand.ty) {
            return Err(Fault::invalid(expr.span, "this is not an interface value"));
        }
        let operand = self.snapshot(operand)?;
        Ok((operand.ty, self.load(&operand)?))
    }

    /// `subject.(ty)`, and whether it holds. It panics instead of failing unless `may_fail`.
    pub(super) fn assertion(
        &mut self,
        subject: &'a Expr<'a>,
        ty: &'a Expr<'a>,
        may_fail: bool,
    ) -> Result<[Operand; 2]> {
        let (_, interface) = self.interface_value(subject)?;
        let ty = self.ty(ty)?;
        let result = self.zero(ty)?;
        let holds = self.has_type(interface, ty)?;
        let end = self.label();
        if may_fail {
            self.jump_unless(holds, end);
        } else {
            self.invoke(
                Callee::Builtin(Builtin::FailAssertion, ty),
                &[Registers::one(holds), interface.part(0, 1)],
                0,
            )?;
        }
        let value = self.load(&self.unwrap_interface(interface, ty))?;
        self.copy(result.start, value);
        self.place(end);
        Ok([Operand::temporary(ty, result.start), Operand::temporary(TypeId::UNTYPED_BOOL, holds)])
    }

    fn convert_number(&mut self, operand: &Operand, ty: TypeId, source: Scalar, target: Scalar) -> Result<Operand> {
        let from = self.load(operand)?.start;
        let to = self.register();
        self.emit(Op::Convert { to, from, source, target });
        Ok(Operand::temporary(ty, to))
    }

    /// Only from a pointer to `unsafe.Pointer`, and from that to `uintptr`: memory is never read as another type.
    fn unsafe_conversion(&mut self, operand: &Operand, ty: TypeId, span: Span) -> Result<Operand> {
        let pointer = self.load(operand)?;
        let converted = match (&self.types[operand.ty], self.types.declared_name(ty)) {
            (Type::Pointer(_) | Type::Nil, Some("unsafe.Pointer")) => self.gather(&[pointer])?,
            (Type::Pointer(_), Some("uintptr")) => {
                let address = self.library_function("unsafe", "address")?;
                self.invoke(address, &[pointer], 1)?
            }
            _ => return Err(Fault::unsupported(span, "this conversion of an `unsafe.Pointer`")),
        };
        Ok(Operand::temporary(ty, converted.start))
    }

    /// `ty` is an array, or a pointer to one.
    fn slice_as_array(&mut self, slice: &Operand, ty: TypeId, span: Span) -> Result<Operand> {
        let array = if let Type::Pointer(target) = self.types[ty] { target } else { ty };
        let Type::Array(length, element) = self.types[array] else { return Err(self.mismatch(slice.ty, ty, span)) };
        if self.types[slice.ty] != Type::Slice(element) {
            return Err(self.mismatch(slice.ty, ty, span));
        }
        let slice = self.load(slice)?;
        let check = self.prelude_function("checkArrayLength")?.callee;
        let needed = Registers::one(self.integer(length.into()));
        self.invoke(check, &[slice.part(1, 1), needed], 0)?;
        let pointer = self.gather(&[slice.part(0, 1)])?.start;
        if array != ty || length == 0 {
            return Ok(Operand::temporary(ty, pointer));
        }
        self.snapshot(Operand::memory(ty, pointer))
    }

    /// `ty(operand)`
    pub(super) fn conversion(&mut self, operand: Operand, ty: TypeId, span: Span) -> Result<Operand> {
        if [operand.ty, ty].iter().any(|ty| self.types.declared_name(*ty) == Some("unsafe.Pointer")) {
            return self.unsafe_conversion(&operand, ty, span);
        }
        let source = self.types.scalar(operand.ty);
        let target = self.types.scalar(ty);
        let element =
            |ty: TypeId| if let Type::Slice(element) = self.types[ty] { self.types.scalar(element) } else { None };
        let helper = match (source, target) {
            (Some(source), Some(Scalar::String)) if source.is_integer() => Some("fromRune"),
            (None, Some(Scalar::String)) if element(operand.ty) == Some(Scalar::Unsigned(8)) => Some("fromBytes"),
            (None, Some(Scalar::String)) if element(operand.ty) == Some(Scalar::Signed(32)) => Some("fromRunes"),
            (Some(Scalar::String), None) if element(ty) == Some(Scalar::Unsigned(8)) => Some("bytesOf"),
            (Some(Scalar::String), None) if element(ty) == Some(Scalar::Signed(32)) => Some("runesOf"),
            _ => None,
        };
        let referent =
            |ty: TypeId| if let Type::Pointer(to) = self.types[ty] { Some(self.types.underlying(to)) } else { None };
        let has_same_layout = self.types.underlying(operand.ty) == self.types.underlying(ty)
            || referent(ty).is_some() && referent(ty) == referent(operand.ty);
        let registers = match (helper, &operand.place, source, target) {
            (Some("fromRune"), &Place::Constant(Constant::Int(code)), ..) => {
                let rune = u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
                return Ok(Operand::constant(ty, Constant::String(rune.to_string().into())));
            }
            (Some(helper), ..) => {
                let callee = self.prelude_function(helper)?.callee;
                let value = self.load(&operand)?;
                self.invoke(callee, &[value], self.types.words(ty))?
            }
            (_, Place::Constant(_), Some(_), Some(_)) => return self.retype(operand, ty, span),
            _ if has_same_layout => self.load(&operand)?,
            (_, _, Some(source), Some(target)) if source.is_number() && target.is_number() => {
                return self.convert_number(&operand, ty, source, target);
            }
            _ if matches!(self.types[operand.ty], Type::Slice(_))
                && matches!(self.types[ty], Type::Array(..) | Type::Pointer(_)) =>
            {
                return self.slice_as_array(&operand, ty, span);
            }
            _ => self.coerce(operand, ty, span)?,
        };
        Ok(Operand::temporary(ty, self.gather(&[registers])?.start))
    }
}
