//! Loads, stores, and copies of memory.

use super::footprint::Spot;
use super::memory::{ESCAPED, IN_SYMBOL, OPAQUE, REFERS, SET, UNSET};
use super::thread::{Kind, Value};
use super::{Fault, Machine, Run};
use crate::code::Cell;
use crate::pointer;
use crate::scalar::Scalar;

/// No text that a program prints or passes to the machine is longer.
const MOST_TEXT_BYTES: usize = 1 << 20;

impl Machine<'_> {
    #[inline]
    pub(super) fn load(&mut self, cell: Cell) -> Run<Value> {
        let address = self.known(self.get(cell.address))?;
        let spot = self.touch(address, cell.scalar.size().into(), false, cell.is_sum || self.op.is_idle)?;
        self.log_read(spot);
        self.read(spot, cell.scalar)
    }

    #[inline]
    pub(super) fn store(&mut self, cell: Cell, value: Value) -> Run<()> {
        let address = self.known(self.get(cell.address))?;
        let size = cell.scalar.size();
        let value =
            if value.kind == Kind::Symbol && size < 4 && !self.op.is_idle { self.settled(value)? } else { value };
        let spot = self.touch(address, size.into(), true, cell.is_sum || self.op.is_idle)?;
        if !self.skips() {
            self.forget_history(spot);
            self.write(spot, value);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn read(&mut self, spot: Spot, scalar: Scalar) -> Run<Value> {
        let mut bytes = [0; 8];
        let mut shadows = [SET; 8];
        let size = spot.length as usize;
        self.memory.read(spot.object, spot.offset, &mut bytes[..size], &mut shadows[..size]);
        let bits = i64::from_le_bytes(bytes);
        match shadows {
            [SET, SET, SET, SET, SET, SET, SET, SET] => Ok(Value::known(scalar.decode(bits))),
            _ if shadows.contains(&UNSET) && self.rules.seeks_faults => Err(Fault::Unset(spot).into()),
            [first, ref rest @ ..]
                if first > IN_SYMBOL
                    && usize::from(first) == size
                    && rest[..size - 1].iter().all(|&it| it == IN_SYMBOL) =>
            {
                match scalar {
                    Scalar::Int(_) if !self.op.is_idle => {
                        self.convert(None, Value { bits, kind: Kind::Symbol }, Scalar::POINTER, scalar)
                    }
                    _ => Ok(Value::OPAQUE),
                }
            }
            _ => Ok(Value::OPAQUE),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, spot: Spot, value: Value) {
        let size = spot.length as usize;
        let mut shadows = [SET; 8];
        match value.kind {
            Kind::Known => {}
            Kind::Opaque => shadows = [OPAQUE; 8],
            Kind::Symbol => {
                shadows = [IN_SYMBOL; 8];
                shadows[0] = size as u8;
            }
        }
        // A store that a search leaves out must not change what a replay takes to be shared.
        let is_left_out = self.op.is_idle && matches!(self.op.action, crate::code::Action::Store { .. });
        if !is_left_out && self.escape(value) {
            self.memory.flag(spot.object, REFERS);
        }
        self.memory.write(spot.object, spot.offset, &value.bits.to_le_bytes()[..size], &shadows[..size]);
        self.log_write(spot);
    }

    /// The value is about to leave the thread's registers. Tells whether it refers to an object that can die.
    #[inline]
    pub(super) fn escape(&mut self, value: Value) -> bool {
        let object = if value.kind == Kind::Symbol { Some(value.bits as u32) } else { pointer::referent(value.bits) };
        let object = object.filter(|&object| object as usize >= self.code.statics.len());
        object.map(|object| self.memory.flag(object, ESCAPED)).is_some()
    }

    pub(super) fn copy(&mut self, to: i64, from: i64, length: u64) -> Run<()> {
        if length == 0 {
            return Ok(());
        }
        let source = self.touch(from, length, false, false)?;
        let target = self.touch(to, length, true, false)?;
        let (bytes, shadows) = self.memory.copy_of(source.object, source.offset, source.length);
        if self.memory.describe(source.object).is_some_and(|(_, flags)| flags & REFERS != 0) {
            self.memory.flag(target.object, REFERS);
        }
        self.write_block(target, &bytes, &shadows);
        Ok(())
    }

    /// Without a byte, it sets to 0 those that have no value.
    pub(super) fn fill(&mut self, to: i64, byte: Option<u8>, length: u64) -> Run<()> {
        if length == 0 {
            return Ok(());
        }
        let target = self.touch(to, length, true, false)?;
        let (mut bytes, mut shadows) = self.memory.copy_of(target.object, target.offset, target.length);
        for (value, shadow) in
            bytes.iter_mut().zip(&mut shadows).filter(|(_, shadow)| byte.is_some() || **shadow == UNSET)
        {
            *value = byte.unwrap_or(0);
            *shadow = SET;
        }
        self.write_block(target, &bytes, &shadows);
        Ok(())
    }

    pub(super) fn write_block(&mut self, target: Spot, bytes: &[u8], shadows: &[u8]) {
        if self.rules.racy[self.op.site as usize] && self.rules.is_fine {
            self.gap("copies or fills memory while it races, and the order of the bytes is not modelled");
        }
        self.work += u64::from(target.length) / 16;
        self.forget_history(target);
        self.memory.write(target.object, target.offset, bytes, shadows);
        self.log_write(target);
    }

    /// Up to its zero, or to `most` bytes. `None` if some of it is not known.
    pub(super) fn text(&mut self, address: i64, most: usize) -> Run<Option<Vec<u8>>> {
        let mut text = Vec::new();
        while text.len() < most.min(MOST_TEXT_BYTES) {
            let spot = self.touch(pointer::moved(address, text.len() as i64), 1, false, false)?;
            self.work += 1;
            match self.read(spot, Scalar::POINTER)? {
                Value { bits: 0, kind: Kind::Known } => break,
                Value { bits, kind: Kind::Known } => text.push(bits as u8),
                _ => return Ok(None),
            }
        }
        Ok(Some(text))
    }
}
