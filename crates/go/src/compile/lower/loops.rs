//! Loops: the step of a three-clause one, and ranging over all but functions.

use super::Lowerer;
use super::builder::Label;
use super::operand::Operand;
use crate::compile::tree::{Block, Range, VariableId};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Operator, Register, Registers, Scalar, Type, TypeId};

/// The top of a range loop has been lowered up to where these are ready.
struct Round {
    start: Label,
    values: Vec<Operand>,
}

impl Lowerer<'_> {
    pub(super) fn step(&mut self, renewed: &[VariableId], has_condition: bool, post: &Block) -> Result<()> {
        for &variable in renewed {
            if self.instance.escapes.is_in_memory(variable) {
                let value = self.load(&self.variable(variable))?;
                self.initialise(variable, value)?;
            }
        }
        self.builder.is_counting = has_condition;
        self.block(post)?;
        self.builder.is_counting = false;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn range_loop(&mut self, range: &Range) -> Result<()> {
        let end = self.label();
        let subject = self.operand(&range.subject)?;
        let Round { start, values } = self.round(subject, range.variables.len() > 1, end)?;
        self.builder.variables.extend(range.variables.iter().copied().zip(values));
        self.block(&range.body)?;
        self.emit(Op::Jump(start));
        self.place(end);
        Ok(())
    }

    #[inline(never)]
    fn round(&mut self, subject: Operand, wants_value: bool, end: Label) -> Result<Round> {
        let subject = self.snapshot(subject)?;
        let subject = self.array_as_slice(subject)?;
        let ty = subject.ty;
        let whole = self.load(&subject)?;
        match self.types()[ty] {
            Type::Basic(_, scalar) if scalar.is_integer() => {
                let (start, index, _) = self.count_up(whole.start, scalar, end);
                Ok(Round { start, values: vec![Operand::temporary(ty, index)] })
            }
            Type::Slice(element) => {
                let (start, index, _) = self.count_up(whole.start + 1, Scalar::INT, end);
                let mut values = vec![Operand::temporary(TypeId::INT, index)];
                if wants_value {
                    let value = self.element(whole.start, index, element);
                    values.push(self.snapshot(value)?);
                }
                Ok(Round { start, values })
            }
            Type::Basic(_, Scalar::String) => {
                let length = self.invoke(Callee::Builtin(Builtin::StringLength, ty), &[whole], 1)?.start;
                let (start, index, counter) = self.count_up(length, Scalar::INT, end);
                let decoded =
                    self.invoke(Callee::Builtin(Builtin::DecodeRune, ty), &[whole, Registers::one(index)], 2)?;
                self.copy(counter, decoded.part(1, 1));
                let values =
                    vec![Operand::temporary(TypeId::INT, index), Operand::temporary(TypeId::RUNE, decoded.start)];
                Ok(Round { start, values })
            }
            Type::Channel(_, element) => {
                let start = self.here();
                let received = self.receive(&Operand::temporary(ty, whole.start), self.builder.span)?;
                if self.types().declared_name(element) == Some("time.Time") {
                    self.builder.idle_exits.push(self.builder.code.len() as u32);
                }
                self.jump_unless(received.end() - 1, end);
                Ok(Round { start, values: vec![Operand::temporary(element, received.start)] })
            }
            Type::Map(key, value) => self.map_round(ty, whole, (key, value), end),
            _ => Err(self.unfit(ty)),
        }
    }

    /// The top of a loop from zero to `limit`: its label, this round's index, and the next round's.
    pub(super) fn count_up(&mut self, limit: Register, scalar: Scalar, end: Label) -> (Label, Register, Register) {
        let counter = self.integer(0);
        let start = self.here();
        let index = self.register();
        let goes_on = self.compute(Operator::Less, scalar, counter, limit);
        self.jump_unless(goes_on, end);
        self.copy(index, Registers::one(counter));
        let one = self.integer(1);
        self.emit(Op::Binary { to: counter, operator: Operator::Add, scalar, left: counter, right: one });
        (start, index, counter)
    }

    /// Takes the keys out of a copy in any order, and skips those that the map has lost meanwhile.
    fn map_round(&mut self, ty: TypeId, map: Registers, (key, value): (TypeId, TypeId), end: Label) -> Result<Round> {
        let unvisited = self.invoke(Callee::Builtin(Builtin::MapClone, ty), &[map], 1)?;
        let start = self.here();
        let left = self.invoke(Callee::Builtin(Builtin::MapLength, ty), &[unvisited], 1)?;
        self.jump_unless(left.start, end);
        let index = self.call_prelude("chooseEntry", &[left], 1)?;
        let taken = self.invoke(Callee::Builtin(Builtin::MapTake, ty), &[unvisited, index], self.words(key))?;
        let found =
            self.invoke(Callee::Builtin(Builtin::MapGet, ty), &[map, taken], self.words(value).saturating_add(1))?;
        self.jump_unless(found.end() - 1, start);
        Ok(Round { start, values: vec![Operand::temporary(key, taken.start), Operand::temporary(value, found.start)] })
    }
}
