//! Typed places, and the code that reads them, writes them and takes their addresses.

use std::rc::Rc;

use smallscope_core::Span;

use super::Lowerer;
use crate::compile::constant::{Constant, word_of};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Register, Registers, Scalar, Type, TypeId};

#[derive(Clone)]
pub(super) struct Operand {
    pub ty: TypeId,
    pub place: Place,
}

#[derive(Clone)]
pub(super) enum Place {
    Constant(Constant),
    Temporary(Register),
    /// All or part of a variable that lives in registers.
    Local(Register),
    Memory {
        pointer: Register,
        offset: u32,
        /// The user's words for it.
        expression: Option<Span>,
    },
    /// `operands` are the map, the key, and room for a value.
    Entry {
        map: TypeId,
        operands: Registers,
    },
}

impl Operand {
    pub fn constant(ty: TypeId, value: Constant) -> Self {
        Self { ty, place: Place::Constant(value) }
    }

    pub fn temporary(ty: TypeId, register: Register) -> Self {
        Self { ty, place: Place::Temporary(register) }
    }

    pub fn memory(ty: TypeId, pointer: Register) -> Self {
        Self { ty, place: Place::Memory { pointer, offset: 0, expression: None } }
    }
}

impl Lowerer<'_> {
    /// Registers that hold the value. They may be a variable's own.
    pub(super) fn load(&mut self, operand: &Operand) -> Result<Registers> {
        let len = self.words(operand.ty);
        Ok(match operand.place {
            Place::Temporary(start) | Place::Local(start) => Registers { start, len },
            Place::Constant(ref value) => self.load_constant(value, operand.ty)?,
            Place::Memory { pointer, offset, expression } => {
                let types = &self.checker.types;
                let is_lock =
                    |part| matches!(types.declared_name(part), Some("sync.Mutex" | "sync.RWMutex" | "sync.WaitGroup"));
                self.observes_locks |= self.is_in_users_code() && types.contains(operand.ty, is_lock);
                let to = self.registers(len)?;
                self.emit_access(expression, Op::Load { to, pointer, offset });
                to
            }
            Place::Entry { map, operands } => self.look_up_entry(map, operands, len)?.part(0, len),
        })
    }

    fn load_constant(&mut self, constant: &Constant, ty: TypeId) -> Result<Registers> {
        let to = self.registers_for(ty)?;
        let value = match (constant, &self.checker.types[ty]) {
            (Constant::Nil, _) => 0,
            (Constant::Bool(value), Type::Basic(_, Scalar::Bool)) => i64::from(*value),
            (Constant::String(bytes), Type::Basic(_, Scalar::String)) => self.string_index(bytes),
            (Constant::Number(number), &Type::Basic(_, scalar)) if scalar.is_number() => word_of(&number.re, scalar),
            (Constant::Number(number), &Type::Complex(_, scalar)) => {
                self.emit(Op::Fill { to: to.part(0, 1), value: word_of(&number.re, scalar) });
                self.emit(Op::Fill { to: to.part(1, 1), value: word_of(&number.im, scalar) });
                return Ok(to);
            }
            _ => return Err(self.unfit(ty)),
        };
        if self.types().declared_name(ty) == Some("time.Duration") && self.is_in_users_code() {
            self.durations.insert(value);
        }
        self.emit(Op::Fill { to, value });
        Ok(to)
    }

    pub(super) fn string_index(&mut self, bytes: &Rc<[u8]>) -> i64 {
        let next = self.strings.len();
        *self.strings.entry(Rc::clone(bytes)).or_insert(next) as i64
    }

    /// The value, and then whether it was there.
    pub(super) fn look_up_entry(&mut self, map: TypeId, operands: Registers, value_words: u32) -> Result<Registers> {
        let arguments = operands.part(0, operands.len - value_words);
        self.invoke(Callee::Builtin(Builtin::MapGet, map), &[arguments], value_words + 1)
    }

    /// The value as it is now, which later assignments do not change.
    pub(super) fn snapshot(&mut self, operand: Operand) -> Result<Operand> {
        let registers = match operand.place {
            Place::Constant(_) | Place::Temporary(_) => return Ok(operand),
            Place::Local(start) => self.gather(&[Registers { start, len: self.words(operand.ty) }])?,
            _ => self.load(&operand)?,
        };
        Ok(Operand::temporary(operand.ty, registers.start))
    }

    /// The value as it is now, which the rest of an expression does not change. That cannot assign to registers.
    pub(super) fn evaluated(&mut self, operand: Operand) -> Result<Operand> {
        if let Place::Local(_) = operand.place { Ok(operand) } else { self.snapshot(operand) }
    }

    pub(super) fn store(&mut self, target: &Operand, from: Registers) -> Result<()> {
        match target.place {
            Place::Local(register) => self.copy(register, from),
            Place::Memory { pointer, offset, expression } => {
                self.emit_access(expression, Op::Store { pointer, offset, from })
            }
            Place::Entry { map, operands } => {
                self.copy(operands.end() - from.len, from);
                self.invoke(Callee::Builtin(Builtin::MapSet, map), &[operands], 0)?;
            }
            Place::Constant(_) | Place::Temporary(_) => return Err(self.unfit(target.ty)),
        }
        Ok(())
    }

    /// A pointer to the operand if it is in memory, and else to a copy. Escape analysis has put in memory every variable
    /// for which that makes a difference.
    pub(super) fn address(&mut self, operand: &Operand) -> Result<Operand> {
        let ty = self.checker.types.intern(Type::Pointer(operand.ty));
        let Place::Memory { pointer, offset, .. } = operand.place else {
            debug_assert!(!matches!(operand.place, Place::Local(_)));
            let value = self.load(operand)?;
            return Ok(Operand::temporary(ty, self.spill(value)?));
        };
        let to = self.register();
        self.emit(Op::Offset { to, pointer, offset });
        Ok(Operand::temporary(ty, to))
    }

    /// What a pointer points to; anything else as it is.
    pub(super) fn through_pointer(&mut self, operand: Operand) -> Result<Operand> {
        let Type::Pointer(target) = self.types()[operand.ty] else { return Ok(operand) };
        Ok(Operand::memory(target, self.load(&operand)?.start))
    }

    /// The part of type `ty` that starts `words` into a value.
    pub(super) fn part(&mut self, whole: &Operand, words: u32, ty: TypeId) -> Result<Operand> {
        self.within_size(self.words(whole.ty))?;
        let place = match whole.place {
            Place::Local(register) => Place::Local(register + words),
            Place::Memory { pointer, offset, expression } => {
                Place::Memory { pointer, offset: offset + words, expression }
            }
            _ => Place::Temporary(self.load(whole)?.start + words),
        };
        Ok(Operand { ty, place })
    }

    /// Where a field starts in a struct, and its type.
    pub(super) fn field_layout(&self, ty: TypeId, index: usize) -> Result<(u32, TypeId)> {
        match &self.types()[ty] {
            Type::Struct(fields) if index < fields.len() => {
                Ok((self.types().total_words(fields[..index].iter().map(|field| &field.ty)), fields[index].ty))
            }
            _ => Err(self.unfit(ty)),
        }
    }

    pub(super) fn field(&mut self, whole: &Operand, index: usize) -> Result<Operand> {
        let (offset, ty) = self.field_layout(whole.ty, index)?;
        self.part(whole, offset, ty)
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Result<Registers> {
        let to = self.registers_for(ty)?;
        self.emit(Op::Fill { to, value: 0 });
        Ok(to)
    }
}
