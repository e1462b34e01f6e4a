//! Where each slot and each thread's position lies in the words of a state. The machine works on those words directly.
//!
//! A slot that is only given constants gets just the bits that they need. Any other starts narrow, and the search
//! starts again with more bits if a value does not fit.

use rustc_hash::FxHashMap;

use crate::analyse::{Model, Role};
use crate::code::{Action, ObjectId, Place, SlotId, UNSET};
use smallscope_c::integer::Int;

const FIRST_WIDTH: u8 = 8;
/// After this many restarts everything gets its full width, so that they cannot add up.
const MOST_WIDENINGS: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Field {
    pub word: u32,
    pub shift: u32,
    /// The greatest value of its bits.
    pub mask: u64,
    /// What is added to its bits to give the value.
    pub least: i64,
    /// The value that zero bits stand for: `least`, or else [`UNSET`].
    pub zero: i64,
}

impl Field {
    #[inline]
    pub fn get(self, words: &[u64]) -> i64 {
        let bits = words[self.word as usize] >> self.shift & self.mask;
        if bits == 0 { self.zero } else { (bits as i64).wrapping_add(self.least) }
    }

    /// The value's bits in their place, if it fits.
    #[inline]
    pub fn bits(self, value: i64) -> Option<u64> {
        let bits = value.wrapping_sub(self.least) as u64;
        if value == self.zero { Some(0) } else { (bits != 0 && bits <= self.mask).then(|| bits << self.shift) }
    }

    /// Whether it fitted.
    #[inline]
    pub fn set(self, words: &mut [u64], value: i64) -> bool {
        let word = &mut words[self.word as usize];
        self.bits(value).map(|bits| *word = *word & !self.place() | bits).is_some()
    }

    pub fn place(self) -> u64 {
        self.mask << self.shift
    }
}

/// The bits that objects have turned out to need.
#[derive(Default)]
pub(crate) struct Widths {
    bits: FxHashMap<ObjectId, u8>,
    widenings: usize,
}

impl Widths {
    pub fn widen(&mut self, object: ObjectId, value: i64) {
        let old = self.of(object);
        let fits = |&bits: &u8| bits > old && Int { bits, signed: true }.wrap(value) == value;
        self.bits.insert(object, [16, 32].into_iter().find(fits).unwrap_or(64));
        self.widenings += 1;
    }

    fn of(&self, object: ObjectId) -> u8 {
        if self.widenings > MOST_WIDENINGS { 64 } else { self.bits.get(&object).copied().unwrap_or(FIRST_WIDTH) }
    }
}

pub(super) struct Packing {
    pub slots: Vec<Field>,
    /// Each thread's position, as the number of the stop that it is at.
    pub positions: Vec<Field>,
    pub state_words: usize,
    /// After those of the state come words for the slots whose values never outlast a step.
    pub all_words: usize,
}

impl Packing {
    pub fn new(model: &Model, widths: &Widths) -> Self {
        let ranges = ranges(model, widths);
        let mut is_kept: Vec<bool> = model.roles.iter().map(|role| !matches!(role, Role::Own(_))).collect();
        let live = model.plans.iter().flat_map(|plan| plan.live.values().flatten());
        live.for_each(|slot| is_kept[slot.index()] = true);

        let mut used = 0;
        let mut place = |(least, most): (i64, i64)| {
            let width = 64 - most.abs_diff(least).leading_zeros();
            if width == 0 {
                return Field { least, zero: least, ..Field::default() };
            }
            if used % 64 + width > 64 {
                used = u32::next_multiple_of(used, 64);
            }
            used += width;
            let start = used - width;
            Field { word: start / 64, shift: start % 64, mask: u64::MAX >> (64 - width), least, zero: least }
        };
        let last_stops = model.plans.iter().map(|plan| plan.stops.iter().filter(|&&stops| stops).count() as i64 - 1);
        let positions = last_stops.map(|last| place((0, last))).collect();
        let mut slots = vec![Field::default(); ranges.len()];
        let is_shared = |&slot: &usize| !matches!(model.roles[slot], Role::Own(_));
        (0..ranges.len()).filter(is_shared).for_each(|slot| slots[slot] = place(ranges[slot]));
        for plan in &model.plans {
            // A thread's own slots take turns in the same bits, as in linear-scan register allocation.
            let mut lifetimes: Vec<_> = plan.lifetimes.iter().filter(|(slot, _)| is_kept[slot.index()]).collect();
            lifetimes.sort_by_key(|(_, lifetime)| **lifetime);
            let mut registers: Vec<(Field, usize)> = Vec::new();
            for (slot, &(first, last)) in lifetimes {
                let (least, most) = ranges[slot.index()];
                let is_free =
                    |(field, taken_until): &(Field, usize)| *taken_until < first && most.abs_diff(least) <= field.mask;
                let field = registers
                    .iter()
                    .position(is_free)
                    .map_or_else(|| place((least, most)), |free| registers.swap_remove(free).0);
                slots[slot.index()] = Field { least, zero: least, ..field };
                registers.push((field, last));
            }
        }
        let state_words = used.div_ceil(64).max(1);
        let scratch = (0..ranges.len()).filter(|&slot| !is_kept[slot]).zip(state_words..);
        let all_words = state_words as usize + scratch.clone().count();
        scratch.for_each(|(slot, word)| slots[slot] = Field { word, mask: u64::MAX, ..Field::default() });
        for (_, field) in slots.iter_mut().enumerate().filter(|&(slot, _)| has_room_for_unset(model, slot)) {
            field.zero = UNSET;
            if field.mask == u64::MAX {
                field.least = UNSET;
            }
        }
        Self { slots, positions, state_words: state_words as usize, all_words }
    }
}

fn has_room_for_unset(model: &Model, slot: usize) -> bool {
    model.may_be_unset[slot] && model.roles[slot] != Role::Irrelevant
}

/// The least and the greatest value that each slot has room for. [`UNSET`] takes the place of the least.
fn ranges(model: &Model, widths: &Widths) -> Vec<(i64, i64)> {
    let code = &model.code;
    let firsts = code.slots.iter().map(|slot| if slot.initial == UNSET { 0 } else { slot.initial });
    let mut ranges: Vec<(i64, i64)> = firsts.map(|first| (first, first)).collect();
    let mut include = |slot: SlotId, (least, most): (i64, i64)| {
        let range = &mut ranges[slot.index()];
        *range = (range.0.min(least), range.1.max(most));
    };
    for (thread, at, action) in model.busy_ops() {
        let sample = model.plans[thread].samples.get(&at);
        match (action, action.operand().and_then(|operand| operand.constant()), sample) {
            (Action::Set(..), Some(UNSET), _) => {}
            (Action::Set(Place::Slot(slot), _), Some(value), _) => include(*slot, (value, value)),
            (Action::Choose(slot, _), _, Some(sample)) => {
                sample.values.iter().for_each(|&value| include(*slot, (value, value)))
            }
            _ => model.accesses.writes(code, action, |slot| {
                let declared = code[slot].ty.int().unwrap_or(Int::LONG);
                let bits = widths.of(code[slot].object);
                // The declared range is only a guess: a store through a cast pointer can pass it.
                let is_first_guess = bits == FIRST_WIDTH && declared.bits <= FIRST_WIDTH;
                include(slot, if is_first_guess { declared.range() } else { Int { bits, signed: true }.range() });
            }),
        }
    }
    for (_, range) in ranges.iter_mut().enumerate().filter(|&(slot, _)| has_room_for_unset(model, slot)) {
        *range = range.0.checked_sub(1).map_or(Int::LONG.range(), |least| (least, range.1));
    }
    ranges
}
