//! Go's predeclared functions.

use smallscope_core::Span;

use super::Compiler;
use super::call::Prepared;
use super::constant::Constant;
use super::names::Meaning;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Registers, Scalar, Type, TypeId};
use crate::syntax::ast::{Call, Direction, Expr, ExprKind};

pub(super) const NAMES: [&str; 15] = [
    "append", "cap", "clear", "close", "copy", "delete", "len", "make", "max", "min", "new", "panic", "print",
    "println", "recover",
];

impl<'a> Compiler<'a> {
    pub(super) fn builtin(&mut self, name: &str, call: &'a Call<'a>, span: Span) -> Result<Prepared> {
        let nothing = self.types.tuple(&[]);
        let (builtin, ty, parts, result) = match (name, &call.arguments[..]) {
            ("panic" | "recover" | "print" | "println", _) => {
                let function = match name {
                    "panic" => "raise",
                    "recover" => "rescue",
                    "print" => "printPlainly",
                    _ => "printLine",
                };
                let target = self.prelude_function(function)?;
                return self.prepare_target(target, call, span);
            }
            ("len" | "cap", [subject]) => return self.measure(name, subject).map(Prepared::Done),
            ("min" | "max", [first, rest @ ..]) => return self.extreme(name, first, rest).map(Prepared::Done),
            ("make", [ty, sizes @ ..]) => return self.make(ty, sizes, span).map(Prepared::Done),
            ("new", [argument]) => return self.new_variable(argument).map(Prepared::Done),
            (_, [first, rest @ ..]) => {
                let subject = self.values(first)?;
                let ty = subject.ty;
                if matches!(&self.types[ty], Type::Tuple(parts) if parts.len() > 1) {
                    return Err(Fault::unsupported(span, &format!("`{name}` of the results of a call")));
                }
                let whole = self.load(&subject)?;
                match (name, self.types[ty].clone(), rest) {
                    ("close", _, []) => {
                        self.channel_element(ty, Direction::Receive, first.span)?;
                        (Builtin::Close, ty, vec![whole], nothing)
                    }
                    ("append", Type::Slice(_), [more]) if call.spreads => {
                        (Builtin::Append, ty, vec![whole, self.elements_of(more, ty)?], ty)
                    }
                    ("append", Type::Slice(_), _) => {
                        let operands = rest.iter().map(|expr| {
                            let operand = self.operand(expr)?;
                            Ok((self.snapshot(operand)?, expr.span))
                        });
                        let operands = operands.collect::<Result<_>>()?;
                        (Builtin::Append, ty, vec![whole, self.pack(operands, ty)?], ty)
                    }
                    ("copy", Type::Slice(_), [from]) => {
                        (Builtin::Copy, ty, vec![whole, self.elements_of(from, ty)?], TypeId::INT)
                    }
                    ("clear", Type::Slice(_), []) => {
                        let length = whole.part(1, 1);
                        let zeros = self.invoke(Callee::Builtin(Builtin::MakeSlice, ty), &[length, length], 3)?;
                        (Builtin::Copy, ty, vec![whole, zeros], TypeId::INT)
                    }
                    ("clear", Type::Map(..), []) => (Builtin::MapClear, ty, vec![whole], nothing),
                    ("delete", Type::Map(key, _), [doomed]) => {
                        (Builtin::MapDelete, ty, vec![whole, self.value_as(doomed, key)?], nothing)
                    }
                    _ => return Err(misused(name, span)),
                }
            }
            _ => return Err(misused(name, span)),
        };
        Ok(Prepared::Call { callee: Callee::Builtin(builtin, ty), arguments: self.gather(&parts)?, result })
    }

    /// `new` of a type, or of a value.
    fn new_variable(&mut self, argument: &'a Expr<'a>) -> Result<Operand> {
        let (ty, pointer) = match self.meaning(argument)? {
            Meaning::Type(ty) => (ty, self.allocate(self.types.words(ty))?),
            other => {
                let operand = self.as_value(other, argument.span)?;
                let operand = self.typed(operand, argument.span)?;
                let value = self.load(&operand)?;
                (operand.ty, self.spill(value)?)
            }
        };
        Ok(Operand::temporary(self.types.intern(Type::Pointer(ty)), pointer))
    }

    /// A slice with the elements of `slice_type`; for bytes, a string will do.
    fn elements_of(&mut self, expr: &'a Expr<'a>, slice_type: TypeId) -> Result<Registers> {
        let mut operand = self.operand(expr)?;
        let ty = self.types.underlying(slice_type);
        if self.types.scalar(operand.ty) == Some(Scalar::String) {
            operand = self.conversion(operand, ty, expr.span)?;
        }
        self.coerce(operand, ty, expr.span)
    }

    fn measure(&mut self, name: &str, expr: &'a Expr<'a>) -> Result<Operand> {
        let subject = self.operand(expr)?;
        let referent = if let Type::Pointer(target) = self.types[subject.ty] { target } else { subject.ty };
        self.require_modelled(referent, expr.span)?;
        let builtin = match (name, &self.types[subject.ty], &self.types[referent], &subject.place) {
            (_, _, &Type::Array(length, _), _) => return self.array_length(&subject, expr, length),
            ("len", _, _, Place::Constant(Constant::String(bytes))) => {
                return Ok(Operand::constant(TypeId::INT, Constant::Int(bytes.len() as i128)));
            }
            (_, Type::Slice(_), ..) => {
                let size = self.part(&subject, if name == "len" { 1 } else { 2 }, TypeId::INT)?;
                return self.snapshot(size);
            }
            ("len", Type::Basic(_, Scalar::String), ..) => Builtin::StringLength,
            ("len", Type::Map(..), ..) => Builtin::MapLength,
            ("len", Type::Channel(..), ..) => Builtin::ChannelLength,
            ("cap", Type::Channel(..), ..) => Builtin::ChannelCapacity,
            _ => return Err(misused(name, expr.span)),
        };
        let whole = self.load(&subject)?;
        Ok(Operand::temporary(TypeId::INT, self.invoke(Callee::Builtin(builtin, subject.ty), &[whole], 1)?.start))
    }

    /// An array is not read for its length. But if a call gives the pointer to it, that must not be nil.
    pub(super) fn array_length(&mut self, array: &Operand, expr: &Expr, length: u32) -> Result<Operand> {
        if let ExprKind::Unary("*", pointer) = &*expr.kind
            && matches!(*pointer.kind, ExprKind::Call(_) | ExprKind::Unary("<-", _))
        {
            self.address(array, expr.span)?;
        }
        Ok(Operand::constant(TypeId::INT, Constant::Int(length.into())))
    }

    fn extreme(&mut self, name: &str, first: &'a Expr<'a>, rest: &'a [Expr<'a>]) -> Result<Operand> {
        let mut best = self.operand(first)?;
        for expr in rest {
            let so_far = self.snapshot(best)?;
            let next = self.operand(expr)?;
            let next = self.snapshot(next)?;
            let (so_far, next) = self.unify(so_far, next, expr.span)?;
            let is_better =
                self.binary(if name == "min" { "<" } else { ">" }, next.clone(), so_far.clone(), expr.span)?;
            best = match is_better.place {
                Place::Constant(Constant::Bool(true)) => next,
                Place::Constant(_) => so_far,
                _ => {
                    let result = self.load(&so_far)?;
                    let better = self.load(&next)?;
                    let end = self.label();
                    let condition = self.load(&is_better)?.start;
                    self.jump_unless(condition, end);
                    self.copy(result.start, better);
                    self.place(end);
                    Operand::temporary(so_far.ty, result.start)
                }
            };
        }
        Ok(best)
    }

    fn make(&mut self, ty: &'a Expr<'a>, sizes: &'a [Expr<'a>], span: Span) -> Result<Operand> {
        let ty = self.ty(ty)?;
        self.require_modelled(ty, span)?;
        let sizes = sizes.iter().map(|size| self.index_value(size)).collect::<Result<Vec<_>>>()?;
        let (builtin, arguments) = match (&self.types[ty], &sizes[..]) {
            (Type::Slice(_), &[length]) => (Builtin::MakeSlice, vec![length, length]),
            (Type::Slice(_), [_, _]) => (Builtin::MakeSlice, sizes),
            (Type::Map(..), [] | [_]) => (Builtin::MakeMap, Vec::new()),
            (Type::Channel(..), []) => (Builtin::MakeChannel, vec![Registers::one(self.integer(0))]),
            (Type::Channel(..), [_]) => (Builtin::MakeChannel, sizes),
            _ => return Err(misused("make", span)),
        };
        Ok(Operand::temporary(ty, self.invoke(Callee::Builtin(builtin, ty), &arguments, self.types.words(ty))?.start))
    }
}

fn misused(name: &str, span: Span) -> Fault {
    Fault::invalid(span, format!("`{name}` does not take these arguments"))
}
