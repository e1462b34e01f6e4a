//! The ops on registers, and calls.

use super::footprint::Phase;
use super::thread::{Frame, Kind, Status, Thread, Value};
use super::{Fault, Halt, Machine, Note, Run};
use crate::code::{Action, Operand, Register};
use crate::integer::{Int, Operator};
use crate::pointer;
use crate::scalar::Scalar;
use crate::syntax::LIBRARY;

/// A step ends after so many backward jumps and calls, which is how a loop that only spins comes to be a cycle of
/// states.
pub(super) const MOST_LAPS: u32 = 1024;
const MOST_LAPS_IN_A_REGION: u32 = 20_000;
const MOST_FRAMES: usize = 2000;

impl Machine<'_> {
    pub(super) fn run(&mut self) -> Halt {
        let code = self.code;
        loop {
            self.op = &code.routines[self.frame.routine as usize].ops[self.frame.at as usize];
            if self.step.lingers_in.is_some_and(|span| span != self.op.span && self.op.span.file != LIBRARY) {
                self.step.lingers_in = None;
                self.step.phase = Phase::Closing;
            }
            if self.log.is_some() {
                self.log_position();
            }
            if let Err(halt) = self.execute() {
                return halt;
            }
            self.step.ops += 1;
            if self.step.closes {
                self.close();
            }
            if self.step.laps >= MOST_LAPS {
                if self.step.regions == 0 {
                    return Halt::Pause;
                }
                if self.step.laps >= MOST_LAPS_IN_A_REGION {
                    return self.gap(&format!(
                        "is in an atomic step that goes past the limit of {MOST_LAPS_IN_A_REGION} iterations"
                    ));
                }
            }
        }
    }

    fn close(&mut self) {
        self.step.closes = false;
        if std::mem::take(&mut self.step.lingers) && self.op.span.file != LIBRARY {
            self.step.lingers_in = Some(self.op.span);
        } else {
            self.step.phase = Phase::Closing;
        }
    }

    #[inline]
    pub(super) fn get(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.own.registers[(self.frame.base + register) as usize],
            Operand::Constant(bits) => Value::known(bits),
        }
    }

    /// An operand of the current op. An idle op follows no symbol, so that it makes no choice that a search would not.
    #[inline]
    pub(super) fn operand(&self, operand: Operand) -> Value {
        let value = self.get(operand);
        if self.op.is_idle && value.kind == Kind::Symbol { Value::OPAQUE } else { value }
    }

    #[inline]
    pub(super) fn set(&mut self, register: Register, value: Value) {
        self.own.registers[(self.frame.base + register) as usize] = value;
    }

    #[inline]
    pub(super) fn skips(&self) -> bool {
        self.op.is_idle && self.log.is_none()
    }

    #[inline]
    fn execute(&mut self) -> Run<()> {
        let op = self.op;
        self.step.looks_outside |= !op.action.stays_in_registers();
        match op.action {
            Action::Move { .. } | Action::Binary { .. } | Action::Convert { .. } | Action::Offset { .. }
                if self.skips() => {}
            Action::Move { to, from } => {
                self.set(to, self.operand(from));
                self.log_register(to);
            }
            Action::Binary { to, operator, scalar, left, right } => {
                let value = self.binary(to, operator, scalar, self.operand(left), self.operand(right))?;
                self.set(to, value);
            }
            Action::Convert { to, from, source, target } => {
                let value = self.convert(Some(to), self.operand(from), source, target)?;
                self.set(to, value);
            }
            Action::Offset { to, pointer, index, stride, bound } => {
                let value = self.offset(self.operand(pointer), self.operand(index), stride, bound)?;
                self.set(to, value);
            }
            Action::Load { to, cell } => self.load(cell).map(|value| self.set(to, value))?,
            Action::Store { from, cell } => self.store(cell, self.operand(from))?,
            Action::Reserve { holder, variable, size } => self.reserve(holder, variable, size)?,
            Action::Release { holder } => self.release((self.frame.base + holder) as usize)?,
            Action::PerThread { to, template } => self.per_thread(template).map(|address| self.set(to, address))?,
            Action::Check { flag, value, scalar } => self.check(flag, value, scalar)?,
            Action::Typed { pointer, ty } => self.log_type(self.get(pointer), ty),
            Action::Jump { target } => return self.jump(target),
            Action::Unless { test, target, is_test } => {
                let holds = self.truth(self.get(test))?;
                if is_test && op.span.file != LIBRARY {
                    self.log_note(|_| Note::Branches(holds));
                }
                if !holds {
                    return self.jump(target);
                }
            }
            Action::Lap { serves } => self.step.serves |= serves,
            Action::Call { to, callee, ref arguments } => return self.call(to, callee, arguments),
            Action::Return { value } => self.give_back(value.map(|value| self.get(value)))?,
            Action::Intrinsic { to, which, ref arguments } => {
                self.intrinsic(which, arguments).map(|value| self.set(to, value))?
            }
            Action::Atomic { to, which, scalar, ref arguments } => {
                self.atomic(which, scalar, arguments).map(|value| self.set(to, value))?
            }
            Action::Unmodelled(ref what) => return Err(self.gap(what)),
        }
        self.frame.at += 1;
        Ok(())
    }

    fn jump(&mut self, target: u32) -> Run<()> {
        if target <= self.frame.at {
            self.step.laps += 1;
            self.step.closes |= self.step.lingers_in.take().is_some();
        }
        self.frame.at = target;
        Ok(())
    }

    #[inline]
    fn binary(&mut self, to: Register, operator: Operator, scalar: Scalar, left: Value, right: Value) -> Run<Value> {
        match (left.kind, right.kind, scalar) {
            (.., Scalar::Extended) => Ok(Value::OPAQUE),
            (Kind::Known, Kind::Known, _) => apply(operator, scalar, left.bits, right.bits),
            _ => self.symbolic_binary(to, operator, scalar, left, right),
        }
    }

    #[inline]
    fn offset(&mut self, pointer: Value, index: Value, stride: i64, bound: u64) -> Run<Value> {
        if self.op.is_idle && (pointer.kind, index.kind) != (Kind::Known, Kind::Known) {
            return Ok(Value::OPAQUE);
        }
        let index = self.known(index)?;
        if bound != 0 && index as u64 >= bound {
            return Err(Fault::BadIndex.into());
        }
        Ok(Value::known(pointer::moved(self.known(pointer)?, index.saturating_mul(stride))))
    }

    fn check(&mut self, flag: Register, value: Register, scalar: Scalar) -> Run<()> {
        if self.get(Operand::Register(flag)).bits != 0 {
            return Ok(());
        }
        let variable = self.code.routines[self.frame.routine as usize].names[value as usize];
        let arbitrary = match (scalar, variable) {
            (_, Some(variable)) if self.rules.seeks_unset_locals => return Err(Fault::UnsetLocal(variable).into()),
            (Scalar::Int(int), _) if !self.op.is_idle => self.any_of(int)?,
            _ => Value::OPAQUE,
        };
        self.set(value, arbitrary);
        self.set(flag, Value::known(1));
        self.log_register(value);
        Ok(())
    }

    pub(super) fn routine_at(&mut self, address: Value) -> Run<u32> {
        let routine = pointer::routine(self.known(address)?).filter(|&routine| routine < self.code.routines.len());
        Ok(routine.ok_or(Fault::BadPointer)? as u32)
    }

    fn call(&mut self, to: Option<Register>, callee: Operand, arguments: &[Operand]) -> Run<()> {
        let routine = self.routine_at(self.get(callee))?;
        if self.own.frames.len() >= MOST_FRAMES {
            return Err(self.gap(&format!("recurses past the limit of {MOST_FRAMES} calls")));
        }
        let callee = &self.code.routines[routine as usize];
        let base = self.own.registers.len();
        self.own.registers.resize(base + callee.names.len(), Value::default());
        for position in 0..callee.parameters as usize {
            self.own.registers[base + position] =
                arguments.get(position).map_or(Value::OPAQUE, |&argument| self.get(argument));
        }
        to.into_iter().for_each(|to| self.set(to, Value::default()));
        *self.own.frames.last_mut().expect("the caller has a frame") = self.frame;
        self.frame = Frame { routine, at: 0, base: base as u32 };
        self.own.frames.push(self.frame);
        self.step.laps += 1;
        Ok(())
    }

    fn give_back(&mut self, value: Option<Value>) -> Run<()> {
        self.own.registers.truncate(self.frame.base as usize);
        self.own.frames.pop();
        let Some(&caller) = self.own.frames.last() else {
            self.end_thread(Status::Exited, None);
            return Err(Halt::Ended);
        };
        self.frame = caller;
        self.op = &self.code.routines[caller.routine as usize].ops[caller.at as usize];
        if let Action::Call { to: Some(to), .. } = self.op.action {
            // A thread's function may well return nothing.
            if value.is_none() && self.op.span.file != LIBRARY {
                self.log_position();
                return Err(Fault::NoResult.into());
            }
            self.set(to, value.unwrap_or(Value::OPAQUE));
        }
        Ok(())
    }

    pub(super) fn fresh_thread(&self, routine: u32, arguments: &[Value]) -> Thread {
        let mut registers = arguments.to_vec();
        registers.resize(self.code.routines[routine as usize].names.len(), Value::default());
        Thread { frames: vec![Frame { routine, at: 0, base: 0 }], registers, ..Thread::default() }
    }

    pub(super) fn end_thread(&mut self, status: Status, result: Option<Value>) {
        self.own.header.status = status;
        self.own.frames.clear();
        self.own.registers.clear();
        self.own.registers.extend(result);
    }
}

#[inline]
pub(super) fn apply(operator: Operator, scalar: Scalar, left: i64, right: i64) -> Run<Value> {
    match scalar.apply(operator, left, right) {
        Some(bits) => Ok(Value::known(bits)),
        None if operator.shifts() => Err(Fault::BadShift.into()),
        None if right == 0 => Err(Fault::DivisionByZero.into()),
        None => Err(Fault::DivisionOverflow.into()),
    }
}

pub(super) const INT: Scalar = Scalar::Int(Int::INT);
