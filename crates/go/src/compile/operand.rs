//! Typed places, and the code that reads them, writes them and takes their addresses.

use smallscope_core::Span;

use super::Compiler;
use super::constant::Constant;
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Op, Register, Registers, Type, TypeId};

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
    Local {
        register: Register,
        declaration: Span,
    },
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

    pub fn is_local(&self) -> bool {
        matches!(self.place, Place::Local { .. })
    }

    pub fn is_addressable(&self) -> bool {
        matches!(self.place, Place::Local { .. } | Place::Memory { .. })
    }
}

impl Compiler<'_> {
    /// Registers that hold the value. They may be a variable's own.
    pub(super) fn load(&mut self, operand: &Operand) -> Result<Registers> {
        let len = self.types.words(operand.ty);
        Ok(match operand.place {
            Place::Temporary(start) | Place::Local { register: start, .. } => Registers { start, len },
            Place::Constant(ref value) => {
                let to = self.registers(len)?;
                let value = self.word(value);
                if self.types.declared_name(operand.ty) == Some("time.Duration") && self.origin().is_users() {
                    self.durations.insert(value);
                }
                self.emit(Op::Fill { to, value });
                to
            }
            Place::Memory { pointer, offset, expression } => {
                let is_lock = |part| {
                    matches!(self.types.declared_name(part), Some("sync.Mutex" | "sync.RWMutex" | "sync.WaitGroup"))
                };
                self.observes_locks |= self.origin().is_users() && self.types.contains(operand.ty, is_lock);
                let to = self.registers(len)?;
                self.emit_access(expression, Op::Load { to, pointer, offset });
                to
            }
            Place::Entry { map, operands } => self.look_up_entry(map, operands, len)?.part(0, len),
        })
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
            Place::Local { register, .. } => {
                self.gather(&[Registers { start: register, len: self.types.words(operand.ty) }])?
            }
            _ => self.load(&operand)?,
        };
        Ok(Operand::temporary(operand.ty, registers.start))
    }

    pub(super) fn store(&mut self, target: &Operand, from: Registers, span: Span) -> Result<()> {
        match target.place {
            Place::Local { register, declaration } => {
                self.facts.assign(declaration);
                self.copy(register, from);
            }
            Place::Memory { pointer, offset, expression } => {
                self.emit_access(expression, Op::Store { pointer, offset, from })
            }
            Place::Entry { map, operands } => {
                self.copy(operands.end() - from.len, from);
                self.invoke(Callee::Builtin(Builtin::MapSet, map), &[operands], 0)?;
            }
            _ => return Err(Fault::invalid(span, "this cannot be assigned to")),
        }
        Ok(())
    }

    pub(super) fn address(&mut self, operand: &Operand, span: Span) -> Result<Operand> {
        let to = self.register();
        match operand.place {
            Place::Memory { pointer, offset, .. } => self.emit(Op::Offset { to, pointer, offset }),
            // The next pass will have the variable in memory.
            Place::Local { declaration, .. } => self.facts.move_to_memory(declaration),
            _ => return Err(Fault::invalid(span, "this has no address")),
        }
        Ok(Operand::temporary(self.types.intern(Type::Pointer(operand.ty)), to))
    }

    /// What a pointer points to; anything else as it is.
    pub(super) fn through_pointer(&mut self, operand: Operand) -> Result<Operand> {
        let Type::Pointer(target) = self.types[operand.ty] else { return Ok(operand) };
        Ok(Operand::memory(target, self.load(&operand)?.start))
    }

    /// The part of type `ty` that starts `words` into a value.
    pub(super) fn part(&mut self, whole: &Operand, words: u32, ty: TypeId) -> Result<Operand> {
        self.within_size(self.types.words(whole.ty))?;
        let place = match whole.place {
            Place::Local { register, declaration } => Place::Local { register: register + words, declaration },
            Place::Memory { pointer, offset, expression } => {
                Place::Memory { pointer, offset: offset + words, expression }
            }
            _ => Place::Temporary(self.load(whole)?.start + words),
        };
        Ok(Operand { ty, place })
    }

    /// The results of a call, one by one.
    pub(super) fn unpack(&mut self, operand: Operand) -> Result<Vec<Operand>> {
        let Type::Tuple(parts) = self.types[operand.ty].clone() else { return Ok(vec![operand]) };
        let mut offset = 0;
        let unpacked = parts.into_iter().map(|ty| {
            offset += self.types.words(ty);
            self.part(&operand, offset - self.types.words(ty), ty)
        });
        unpacked.collect()
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Result<Registers> {
        let to = self.registers_for(ty)?;
        self.emit(Op::Fill { to, value: 0 });
        Ok(to)
    }
}
