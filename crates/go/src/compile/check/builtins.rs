//! Go's predeclared functions.

use smallscope_core::Span;

use super::Checker;
use super::names::Meaning;
use crate::compile::constant::{Constant, Number};
use crate::compile::tree::{Call, Callee, Expr, ExprKind, Predeclared, Values};
use crate::fault::{Fault, Result};
use crate::load::library;
use crate::program::{Operator, Scalar, Type, TypeId};
use crate::syntax::ast::{self, Direction};

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Predeclared(Predeclared),
    /// The function of the library that stands for it.
    Library(&'static str),
}

pub(super) fn named(name: &str) -> Option<Builtin> {
    Some(Builtin::Predeclared(match name {
        "append" => Predeclared::Append,
        "cap" => Predeclared::Cap,
        "clear" => Predeclared::Clear,
        "close" => Predeclared::Close,
        "complex" => Predeclared::Complex,
        "copy" => Predeclared::Copy,
        "delete" => Predeclared::Delete,
        "imag" => Predeclared::Imag,
        "len" => Predeclared::Len,
        "make" => Predeclared::Make,
        "max" => Predeclared::Max,
        "min" => Predeclared::Min,
        "new" => Predeclared::New,
        "real" => Predeclared::Real,
        "panic" => return Some(Builtin::Library("raise")),
        "print" => return Some(Builtin::Library("printPlainly")),
        "println" => return Some(Builtin::Library("printLine")),
        "recover" => return Some(Builtin::Library("rescue")),
        _ => return None,
    }))
}

/// What a call turns out to be.
enum Checked {
    Constant(Constant, TypeId),
    /// With the type of its result.
    Call(TypeId),
    Misuse,
}

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: Builtin, call: &'a ast::Call<'a>, span: Span) -> Result<Expr> {
        let effects = self.scope.effects;
        let spreads = call.spreads;
        if spreads && !matches!(builtin, Builtin::Predeclared(Predeclared::Append)) {
            return Err(Fault::invalid(span, "this function has no parameter with `...`"));
        }
        let mut arguments = Values::default();
        let (predeclared, checked) = match (builtin, &call.arguments[..]) {
            (Builtin::Library(name), written) => {
                let declared = self.library_function(library::BUILTIN, name, span)?;
                let function =
                    Expr::new(ExprKind::Function(declared, Vec::new()), self.function(declared).signature, span);
                let arguments = self.value_list(written)?;
                return self.apply(function, arguments, false, span);
            }
            (Builtin::Predeclared(Predeclared::New), [argument]) => {
                (Predeclared::New, self.new_variable(argument, &mut arguments.list)?)
            }
            (Builtin::Predeclared(Predeclared::Make), [ty, sizes @ ..]) => {
                (Predeclared::Make, self.make(ty, sizes, &mut arguments.list)?)
            }
            (Builtin::Predeclared(predeclared), written) => {
                arguments = self.value_list(written)?;
                let is_pure = effects == self.scope.effects;
                (predeclared, self.check_arguments(predeclared, &mut arguments.list, spreads, is_pure)?)
            }
        };
        self.finish_builtin(checked, Call { callee: Callee::Predeclared(predeclared), arguments, spreads }, call, span)
    }

    #[inline(never)]
    fn finish_builtin(&mut self, checked: Checked, call: Call, written: &ast::Call, span: Span) -> Result<Expr> {
        match checked {
            Checked::Constant(value, ty) => {
                Ok(Expr::new(ExprKind::Constant(self.represent(&value, ty, span)?), ty, span))
            }
            Checked::Call(ty) => {
                self.scope.effects += 1;
                Ok(Expr::new(ExprKind::Call(call), ty, span))
            }
            Checked::Misuse => {
                let types: Vec<TypeId> = call.arguments.list.iter().map(|argument| argument.ty).collect();
                let name = self.loader.sources.text(written.callee.span);
                Err(self.reject(span, &types, format!("`{name}` does not take these arguments")))
            }
        }
    }

    /// `is_pure` if the arguments have no call and no receive.
    #[inline(never)]
    fn check_arguments(
        &mut self,
        predeclared: Predeclared,
        list: &mut Vec<Expr>,
        spreads: bool,
        is_pure: bool,
    ) -> Result<Checked> {
        use Predeclared::*;
        let Some(subject) = list.first().map(|first| first.ty) else { return Ok(Checked::Misuse) };
        let nothing = self.types.tuple(&[]);
        let all = |test: fn(&Type) -> bool| self.types.all(subject, test);
        let (rest, result) = match (predeclared, self.types[self.types.core(subject)].clone(), &mut list[..]) {
            (Len | Cap, _, [only]) => return self.measure(predeclared, only, is_pure),
            (Min | Max, ..) => return self.extreme(predeclared, list),
            (Complex, _, [real, imaginary]) => return self.complex(real, imaginary),
            (Real | Imag, _, [only]) => return self.part_of_complex(predeclared, only),
            (Close, _, [_]) if all(|ty| matches!(ty, Type::Channel(Direction::Both | Direction::Send, _))) => {
                (subject, nothing)
            }
            (Clear, _, [_]) if all(|ty| matches!(ty, Type::Slice(_) | Type::Map(..))) => (subject, nothing),
            (Delete, _, [_, _]) => match self.common_key(subject) {
                Some(key) => (key, nothing),
                None => return Ok(Checked::Misuse),
            },
            (Append, Type::Slice(element), [_, more]) if spreads => (self.source_of_elements(element, more), subject),
            (Append, Type::Slice(element), _) if !spreads => (element, subject),
            (Copy, Type::Slice(element), [_, from]) if from.ty != TypeId::NIL => {
                (self.source_of_elements(element, from), TypeId::INT)
            }
            _ => return Ok(Checked::Misuse),
        };
        let others = list.split_off(1);
        let types = vec![rest; others.len()];
        list.extend(self.assign_all(others, &types)?);
        Ok(Checked::Call(result))
    }

    fn common_key(&self, map: TypeId) -> Option<TypeId> {
        let Type::Map(key, _) = self.types[*self.types.specific(map).first()?] else { return None };
        self.types.all(map, |ty| matches!(ty, Type::Map(other, _) if *other == key)).then_some(key)
    }

    /// The type of a value whose elements are appended or copied. For bytes, a string will do.
    fn source_of_elements(&mut self, element: TypeId, source: &Expr) -> TypeId {
        match element == TypeId::BYTE && self.holds_bytes(source.ty) {
            true => source.ty.or_default(),
            false => self.types.intern(Type::Slice(element)),
        }
    }

    fn measure(&mut self, predeclared: Predeclared, subject: &Expr, is_pure: bool) -> Result<Checked> {
        let is_len = predeclared == Predeclared::Len;
        let has_size = |ty: &Type| match ty {
            Type::Slice(_) | Type::Array(..) | Type::Channel(..) => true,
            Type::Pointer(target) => matches!(self.types[*target], Type::Array(..)),
            _ => is_len && (ty.is_string() || matches!(ty, Type::Map(..))),
        };
        Ok(match (subject.constant(), &self.types[self.types.referent(subject.ty)]) {
            _ if !self.types.all(subject.ty, has_size) => Checked::Misuse,
            (Some(Constant::String(bytes)), _) => Checked::Constant(Constant::integer(bytes.len()), TypeId::INT),
            (_, &Type::Array(length, _)) if is_pure => Checked::Constant(Constant::integer(length), TypeId::INT),
            _ => Checked::Call(TypeId::INT),
        })
    }

    fn extreme(&mut self, predeclared: Predeclared, list: &mut [Expr]) -> Result<Checked> {
        let are_constant = list.iter().all(|argument| argument.constant().is_some());
        let latest = list.iter().map(|argument| argument.ty).max().unwrap_or(TypeId::NIL);
        let ty = if are_constant { latest } else { latest.or_default() };
        list.iter_mut().try_for_each(|argument| self.settle(argument, ty))?;
        if list.iter().any(|argument| argument.ty != ty) || !self.types.all(ty, Type::is_ordered) {
            return Ok(Checked::Misuse);
        }
        let is_min = predeclared == Predeclared::Min;
        let constants = list.iter().filter_map(Expr::constant).filter(|_| are_constant);
        let best =
            constants.reduce(|best, next| if next.compare(Operator::Less, best) == is_min { next } else { best });
        Ok(best.map_or(Checked::Call(ty), |best| Checked::Constant(best.clone(), ty)))
    }

    fn complex(&mut self, real: &mut Expr, imaginary: &mut Expr) -> Result<Checked> {
        let are_constant = real.constant().is_some() && imaginary.constant().is_some();
        let part = match real.ty.max(imaginary.ty) {
            ty if !ty.is_untyped() => ty,
            _ if are_constant => TypeId::UNTYPED_FLOAT,
            _ => TypeId::FLOAT64,
        };
        self.settle(real, part)?;
        self.settle(imaginary, part)?;
        let ty = match self.types.scalar(part) {
            _ if real.ty != imaginary.ty => return Ok(Checked::Misuse),
            _ if part.is_untyped() => TypeId::UNTYPED_COMPLEX,
            Some(Scalar::Float(32)) => TypeId::COMPLEX64,
            Some(Scalar::Float(_)) => TypeId::COMPLEX128,
            _ => return Ok(Checked::Misuse),
        };
        Ok(match [real, imaginary].map(|part| part.constant().and_then(Constant::as_real).cloned()) {
            [Some(real), Some(imaginary)] => {
                Checked::Constant(Constant::Number(Number::new(real, imaginary).into()), ty)
            }
            _ => Checked::Call(ty),
        })
    }

    fn part_of_complex(&mut self, predeclared: Predeclared, whole: &mut Expr) -> Result<Checked> {
        self.settle(whole, if whole.constant().is_some() { TypeId::UNTYPED_COMPLEX } else { TypeId::COMPLEX128 })?;
        let ty = match self.types[whole.ty] {
            Type::Complex(..) if whole.ty.is_untyped() => TypeId::UNTYPED_FLOAT,
            Type::Complex(_, Scalar::Float(32)) => TypeId::FLOAT32,
            Type::Complex(..) => TypeId::FLOAT64,
            _ => return Ok(Checked::Misuse),
        };
        let Some(number) = whole.constant().and_then(Constant::as_number) else { return Ok(Checked::Call(ty)) };
        let part = if predeclared == Predeclared::Real { &number.re } else { &number.im };
        Ok(Checked::Constant(Constant::real(part.clone()), ty))
    }

    /// `new` of a type, or of a value.
    #[inline(never)]
    fn new_variable(&mut self, argument: &'a ast::Expr<'a>, list: &mut Vec<Expr>) -> Result<Checked> {
        let ty = match self.meaning(argument)? {
            Meaning::Type(ty) if !self.is_only_constraint(ty) => ty,
            other => {
                let value = self.as_single(other, argument.span)?;
                list.push(self.typed(value)?);
                list[0].ty
            }
        };
        Ok(Checked::Call(self.types.intern(Type::Pointer(ty))))
    }

    #[inline(never)]
    fn make(
        &mut self,
        written: &'a ast::Expr<'a>,
        sizes: &'a [ast::Expr<'a>],
        list: &mut Vec<Expr>,
    ) -> Result<Checked> {
        let ty = self.ty(written)?;
        let mut constants = Vec::new();
        for size in sizes {
            let size = self.operand(size)?;
            let (size, constant) = self.as_index(size)?;
            list.push(size);
            constants.push(constant);
        }
        Ok(match (&self.types[self.types.core(ty)], &constants[..]) {
            (Type::Slice(_), [Some(length), Some(capacity)]) if length > capacity => Checked::Misuse,
            (Type::Slice(_), [_] | [_, _]) | (Type::Map(..) | Type::Channel(..), [] | [_]) => Checked::Call(ty),
            (Type::Slice(_) | Type::Map(..) | Type::Channel(..), _) => Checked::Misuse,
            _ => return Err(self.reject_use(written.span, ty, "cannot be made with `make`")),
        })
    }
}
