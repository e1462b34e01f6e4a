//! The birth and the death of objects. When one dies every pointer to it is made stale, so its number is free again and
//! a program that allocates for ever can have finitely many states.

use super::footprint::{Manner, Spot};
use super::memory::{ESCAPED, REFERS, SET, UNSET};
use super::names::Role;
use super::thread::{Kind, Value, words_of};
use super::{Fault, Machine, Note, Run};
use crate::code::{Operand, Register};
use crate::pointer::{self, MOST_OBJECT_BYTES, MOST_OBJECTS};
use crate::syntax::ast::VariableId;

/// A thread's first allocations take new numbers, so that they do not depend on what other threads free.
const FRESH_ALLOCATIONS: u32 = 16;
/// Frees commute with each other.
const FREEING: i64 = 1;

impl Machine<'_> {
    pub(super) fn name(&mut self, thread: u32, role: Role) -> Run<u32> {
        self.names.object(thread, role).ok_or_else(|| self.gap(&format!("passes the limit of {MOST_OBJECTS} objects")))
    }

    fn create(&mut self, object: u32, size: u64, shadow: u8) -> Run<Value> {
        if size > MOST_OBJECT_BYTES {
            return Err(self.gap("needs an object that passes the limit of 32 MiB"));
        }
        self.work += size >> 10;
        self.memory.create(object, size as u32, shadow, 0);
        Ok(Value::known(pointer::to(object)))
    }

    pub(super) fn reserve(&mut self, holder: Register, variable: VariableId, size: Operand) -> Run<()> {
        if self.get(Operand::Register(holder)).bits == 0 {
            let size = self.known(self.get(size))?;
            let object =
                self.name(self.current, Role::Local { variable, depth: self.own.frames.len() as u32, holder })?;
            let address = self.create(object, size as u64, UNSET)?;
            self.set(holder, address);
        }
        Ok(())
    }

    /// By the position of its holder.
    pub(super) fn release(&mut self, holder: usize) -> Run<()> {
        if let Some((object, _)) = pointer::parts(self.own.registers[holder].bits) {
            self.destroy(object)?;
            self.own.registers[holder] = Value::default();
        }
        Ok(())
    }

    pub(super) fn per_thread(&mut self, template: u32) -> Run<Value> {
        let object = self.name(self.current, Role::PerThread(template))?;
        if self.memory.describe(object).is_none() {
            let template = &self.code.statics[template as usize];
            self.create(object, template.size.into(), SET)?;
            self.memory.write(object, 0, &template.bytes, &vec![SET; template.bytes.len()]);
        }
        Ok(Value::known(pointer::to(object)))
    }

    pub(super) fn unwind(&mut self) -> Run<()> {
        let code = self.code;
        for frame in self.own.frames.clone().iter().rev() {
            for &holder in &code.routines[frame.routine as usize].holders {
                self.release((frame.base + holder) as usize)?;
            }
        }
        for &template in &code.per_thread {
            let object = self.name(self.current, Role::PerThread(template))?;
            self.destroy(object)?;
        }
        Ok(())
    }

    fn is_free(&mut self, number: u32) -> Run<bool> {
        self.name(self.current, Role::Heap(number)).map(|object| self.memory.describe(object).is_none())
    }

    /// Numbers are taken in turn. At each power of two they begin again, if half of those so far are free.
    pub(super) fn allocate(&mut self, size: u64, is_zeroed: bool) -> Run<Value> {
        let mut number = self.own.header.allocations;
        let mut looks = self.own.header.has_wrapped;
        loop {
            if number >= FRESH_ALLOCATIONS && number.is_power_of_two() {
                looks = true;
                let free =
                    (0..number).try_fold(0, |free, earlier| self.is_free(earlier).map(|is| free + u32::from(is)))?;
                if 2 * free >= number {
                    self.own.header.has_wrapped = true;
                    number = 0;
                }
            }
            if self.is_free(number)? {
                break;
            }
            looks = true;
            number += 1;
        }
        if looks {
            self.depend_on(self.current, Role::Allocator, 0)?;
        }
        self.own.header.allocations = number + 1;
        let object = self.name(self.current, Role::Heap(number))?;
        let address = self.create(object, size, if is_zeroed { SET } else { UNSET })?;
        self.log_note(|_| Note::Allocates(object, size as u32));
        self.touch_spot(Spot { object, offset: 0, length: size as u32 }, false, true, Manner::Plain, false)?;
        Ok(address)
    }

    /// The object that an allocation gave this address for, and its size.
    pub(super) fn allocation(&self, address: i64) -> Run<(u32, u32)> {
        let is_heap = |&(object, offset): &(u32, i64)| {
            offset == 0 && matches!(self.names.objects.get(object as usize), Some((_, Role::Heap(_))))
        };
        if pointer::former_parts(address).is_some_and(|parts| is_heap(&parts)) {
            return Err(Fault::DoubleFree.into());
        }
        let (object, _) = pointer::parts(address).filter(is_heap).ok_or(Fault::BadFree)?;
        Ok((object, self.memory.describe(object).ok_or(Fault::DoubleFree)?.0))
    }

    pub(super) fn free(&mut self, address: i64) -> Run<()> {
        let (object, _) = self.allocation(address)?;
        self.destroy(object)?;
        match self.names.objects[object as usize].0 {
            owner if owner == self.current => Ok(()),
            owner => self.depend_on(owner, Role::Allocator, FREEING).map(drop),
        }
    }

    fn destroy(&mut self, object: u32) -> Run<()> {
        let Some((size, flags)) = self.memory.describe(object) else { return Ok(()) };
        let whole = Spot { object, offset: 0, length: size.max(1) };
        self.touch_spot(whole, flags & ESCAPED != 0, true, Manner::Discarding, false)?;
        self.memory.remove(object);
        self.forget_object(whole);
        let refers = |bits: i64| pointer::referent(bits) == Some(object);
        let spoil = |registers: &mut [Value]| {
            for value in registers.iter_mut().filter(|value| value.kind == Kind::Known && refers(value.bits)) {
                value.bits = pointer::stale(value.bits);
            }
        };
        spoil(&mut self.own.registers);
        if flags & ESCAPED != 0 || matches!(self.names.objects[object as usize].1, Role::Heap(_)) {
            self.log_note(|_| Note::Discards(object));
        }
        if flags & ESCAPED == 0 {
            return Ok(());
        }
        for number in 0..self.thread_count() {
            let position = self.threads[number as usize];
            if number != self.current
                && position != 0
                && words_of(self.stored_threads.at(position)).iter().any(|&word| refers(word))
            {
                let mut thread = self.thread(number);
                spoil(&mut thread.registers);
                self.put_thread(number, Some(&thread));
            }
        }
        for (holder, bytes, _) in self.referring() {
            for (offset, word) in (0..).step_by(8).zip(bytes.as_chunks().0) {
                let bits = i64::from_le_bytes(*word);
                if refers(bits) {
                    self.memory.write(holder, offset, &pointer::stale(bits).to_le_bytes(), &[SET; 8]);
                }
            }
        }
        Ok(())
    }

    /// The objects that may hold pointers or symbols, with their bytes and shadows.
    pub(super) fn referring(&mut self) -> Vec<(u32, Vec<u8>, Vec<u8>)> {
        let contents = self.memory.with_flag(REFERS).into_iter().filter_map(|object| {
            let (size, _) = self.memory.describe(object)?;
            let (bytes, shadows) = self.memory.copy_of(object, 0, size);
            self.work += 4 + u64::from(size) / 16;
            Some((object, bytes, shadows))
        });
        contents.collect()
    }
}
