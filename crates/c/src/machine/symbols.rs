//! Arbitrary values. One is a symbol with a range, which comparisons with known values split, so that is exact. Any
//! other use tries each value of a narrow range. Of a wide one it gives an opaque value, on which a branch goes both
//! ways: the search then still covers all that can happen, but what it finds is in doubt.

use rustc_hash::FxHashSet;

use super::execute::apply;
use super::memory::{ESCAPED, IN_SYMBOL, SET};
use super::names::Role;
use super::thread::{Kind, Thread, Value};
use super::{Machine, Run};
use crate::code::Register;
use crate::integer::{Int, Operator};
use crate::scalar::Scalar;

/// The least and the greatest value.
pub(super) type Range = (i128, i128);

const MOST_TRIED: i128 = 512;
const SAMPLES: [i128; 7] = [0, 1, 2, 3, -1, 10, 100];

fn range_of(int: Int) -> Range {
    if int == Int::SIZE { (0, u64::MAX.into()) } else { (int.range().0.into(), int.range().1.into()) }
}

impl Machine<'_> {
    pub(super) fn any_of(&mut self, int: Int) -> Run<Value> {
        self.any_in(range_of(int))
    }

    pub(super) fn any_in(&mut self, range: Range) -> Run<Value> {
        self.step.looks_outside = true;
        let mut number = if self.rules.is_single_run { self.own.header.symbols } else { self.step.first_free_symbol };
        let object = loop {
            let object = self.name(self.current, Role::Symbol(number))?;
            number += 1;
            if self.memory.describe(object).is_none() {
                break object;
            }
        };
        self.step.first_free_symbol = number;
        self.own.header.symbols = self.own.header.symbols.max(number);
        self.memory.create(object, 32, SET, 0);
        let symbol = Value { bits: object.into(), kind: Kind::Symbol };
        self.narrow(symbol, range);
        Ok(symbol)
    }

    pub(super) fn range(&self, symbol: Value) -> Range {
        let bound = |offset| {
            let mut bytes = [0; 16];
            self.memory.read(symbol.bits as u32, offset, &mut bytes, &mut [0; 16]);
            i128::from_le_bytes(bytes)
        };
        (bound(0), bound(16))
    }

    /// The range, for a step that depends on it.
    fn consult(&mut self, symbol: Value) -> Range {
        self.step.looks_outside = true;
        self.range(symbol)
    }

    fn narrow(&mut self, symbol: Value, (least, greatest): Range) {
        self.memory.write(
            symbol.bits as u32,
            0,
            [least.to_le_bytes(), greatest.to_le_bytes()].as_flattened(),
            &[SET; 32],
        );
    }

    /// Known or opaque.
    pub(super) fn settled(&mut self, value: Value) -> Run<Value> {
        if value.kind != Kind::Symbol {
            return Ok(value);
        }
        let (least, greatest) = self.consult(value);
        let chosen = if greatest - least < MOST_TRIED {
            least + self.choose((greatest - least + 1) as usize)? as i128
        } else if self.rules.samples {
            let inner = SAMPLES.into_iter().filter(|&sample| least < sample && sample < greatest);
            let samples: Vec<i128> = inner.chain([least, greatest]).collect();
            samples[self.choose(samples.len())?]
        } else {
            return Ok(Value::OPAQUE);
        };
        self.narrow(value, (chosen, chosen));
        Ok(Value::known(chosen as i64))
    }

    /// Of a value without which the thread cannot go on, such as an address.
    #[inline]
    pub(super) fn known(&mut self, value: Value) -> Run<i64> {
        if value.kind == Kind::Known {
            return Ok(value.bits);
        }
        match self.settled(value)? {
            Value { bits, kind: Kind::Known } => Ok(bits),
            _ => {
                self.wants_samples = true;
                Err(self.gap("needs a value that is not modelled, or is arbitrary and was only sampled"))
            }
        }
    }

    #[inline]
    pub(super) fn truth(&mut self, value: Value) -> Run<bool> {
        match value.kind {
            Kind::Known => Ok(value.bits != 0),
            Kind::Symbol => Ok(self.split(value, Operator::NotEqual, 0)? != 0),
            Kind::Opaque => {
                let holds = self.choose(2)? == 0;
                self.extras.is_doubtful = true;
                Ok(holds)
            }
        }
    }

    /// Narrows a symbol until a comparison with a constant is decided, and gives one of the values that are left.
    fn split(&mut self, symbol: Value, operator: Operator, constant: i128) -> Run<i128> {
        let (least, greatest) = self.consult(symbol);
        let starts = match operator {
            Operator::Less | Operator::GreaterOrEqual => [constant, constant],
            Operator::LessOrEqual | Operator::Greater => [constant + 1, constant + 1],
            _ => [constant, constant + 1],
        };
        let pieces = [(starts[0], starts[1] - 1), (starts[1], greatest), (least, starts[0] - 1)];
        let clipped = pieces.into_iter().map(|(low, high)| (low.max(least), high.min(greatest)));
        let mut pieces = clipped.filter(|(low, high)| low <= high);
        let choice = self.choose(pieces.clone().count())?;
        let piece = pieces.nth(choice).expect("it was counted");
        self.narrow(symbol, piece);
        Ok(piece.0)
    }

    pub(super) fn symbolic_binary(
        &mut self,
        to: Register,
        operator: Operator,
        scalar: Scalar,
        left: Value,
        right: Value,
    ) -> Run<Value> {
        use Operator::*;
        if let Scalar::Int(int) = scalar {
            let exact = |bits: i64| if int.signed { i128::from(bits) } else { i128::from(bits as u64) };
            match (left.kind, right.kind) {
                (Kind::Symbol, Kind::Symbol) if operator.is_comparison() && left == right => {
                    return apply(operator, scalar, 0, 0);
                }
                (Kind::Symbol, Kind::Known) if operator.is_comparison() => {
                    return apply(operator, scalar, self.split(left, operator, exact(right.bits))? as i64, right.bits);
                }
                (Kind::Known, Kind::Symbol) if operator.is_comparison() => {
                    let mirrored = if matches!(operator, Less | GreaterOrEqual) {
                        Greater
                    } else if matches!(operator, Equal | NotEqual) {
                        operator
                    } else {
                        Less
                    };
                    return apply(operator, scalar, left.bits, self.split(right, mirrored, exact(left.bits))? as i64);
                }
                (_, Kind::Known) if !self.op.is_idle => {
                    if let Some(value) = self.reduced(to, operator, int, left, exact(right.bits))? {
                        return Ok(value);
                    }
                }
                _ => {}
            }
        }
        let left = self.settled(left)?;
        let right = self.settled(right)?;
        if (left.kind, right.kind) == (Kind::Known, Kind::Known) {
            return apply(operator, scalar, left.bits, right.bits);
        }
        if let (Scalar::Int(int), true) = (scalar, operator.divides() || operator.shifts())
            && operator.may_fail_with(int, self.known(right)?)
        {
            return apply(operator, scalar, if right.bits == -1 { self.known(left)? } else { 0 }, right.bits);
        }
        Ok(Value::OPAQUE)
    }

    /// What `% constant` or `& mask` makes of a wide range, where that is a whole range again.
    fn reduced(
        &mut self,
        to: Register,
        operator: Operator,
        int: Int,
        value: Value,
        constant: i128,
    ) -> Run<Option<Value>> {
        let (least, greatest) = if value.kind == Kind::Symbol { self.consult(value) } else { range_of(int) };
        let period = constant + i128::from(operator == Operator::BitAnd);
        let covers = period > 0 && greatest - least.max(0) + 1 >= period && (least >= 0 || -least >= period);
        let range = match operator {
            _ if !covers || greatest - least < MOST_TRIED => return Ok(None),
            Operator::Remainder => (if least < 0 { 1 - period } else { 0 }, period - 1),
            Operator::BitAnd if period.count_ones() == 1 => (0, constant),
            _ => return Ok(None),
        };
        if !self.is_last_use(value, to) {
            if self.rules.samples {
                return Ok(None);
            }
            // How the result depends on the operand is lost.
            self.extras.is_doubtful = true;
        }
        self.any_in(range).map(Some)
    }

    /// `to` is the register that the op sets, if the value is in no other place than registers.
    #[inline]
    pub(super) fn convert(&mut self, to: Option<Register>, value: Value, source: Scalar, target: Scalar) -> Run<Value> {
        if let (Kind::Symbol, Scalar::Int(int)) = (value.kind, target) {
            let (least, greatest) = self.consult(value);
            let (lowest, highest) = range_of(int);
            if lowest <= least && greatest <= highest {
                return Ok(value);
            }
            if greatest - least >= highest - lowest && to.is_some_and(|to| self.is_last_use(value, to)) {
                return self.any_of(int);
            }
        }
        let value = self.settled(value)?;
        Ok(if value.kind == Kind::Known { Value::known(source.convert(value.bits, target)) } else { value })
    }

    /// Whether nothing refers to a symbol once the current op has set its register.
    fn is_last_use(&self, value: Value, to: Register) -> bool {
        let set = (self.frame.base + to) as usize;
        value.kind == Kind::Symbol
            && self.memory.describe(value.bits as u32).is_some_and(|(_, flags)| flags & ESCAPED == 0)
            && self
                .own
                .live(self.code, self.frame.at + 1)
                .all(|position| position == set || self.own.registers[position] != value)
    }

    /// Removes the thread's symbols that nothing refers to.
    pub(super) fn collect_symbols(&mut self) {
        if self.rules.is_single_run || self.own.header.symbols == 0 {
            return;
        }
        self.work += u64::from(self.own.header.symbols);
        let own = self.symbols_of(&self.own);
        let mut others = None;
        let mut kept = 0;
        for number in 0..self.own.header.symbols {
            let Some(object) = self.names.object(self.current, Role::Symbol(number)) else { continue };
            let Some((_, flags)) = self.memory.describe(object) else { continue };
            if own.contains(&object)
                || (flags & ESCAPED != 0 && others.get_or_insert_with(|| self.symbols_elsewhere()).contains(&object))
            {
                kept = number + 1;
            } else {
                self.memory.remove(object);
            }
        }
        self.own.header.symbols = kept;
    }

    fn symbols_of(&self, thread: &Thread) -> Vec<u32> {
        let values = thread.live(self.code, thread.position()).map(|position| thread.registers[position]);
        values.filter(|value| value.kind == Kind::Symbol).map(|value| value.bits as u32).collect()
    }

    /// Those in memory, and in the registers of other threads.
    fn symbols_elsewhere(&mut self) -> FxHashSet<u32> {
        let mut symbols = FxHashSet::default();
        for other in (0..self.thread_count()).filter(|&other| other != self.current && self.header(other).is_some()) {
            symbols.extend(self.symbols_of(&self.thread(other)));
        }
        for (_, bytes, shadows) in self.referring() {
            let words = bytes.windows(4).zip(shadows).filter(|&(_, shadow)| shadow > IN_SYMBOL);
            symbols.extend(words.map(|(word, _)| u32::from_le_bytes([word[0], word[1], word[2], word[3]])));
        }
        symbols
    }
}
