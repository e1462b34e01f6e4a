//! States as bytes. Objects are numbered in the order they are reached, so garbage and the order of allocation leave no
//! mark, and goroutines that differ only in what they point to are put in an order that mostly hides which is which.

use super::clock::Clock;
use super::heap::{Heap, Pointer, Word, mix};
use super::state::{Frame, Goroutine, Role, State};
use crate::program::{Class, FunctionId, Program, Source};

const UNREACHED: u32 = u32::MAX;
const ROLES: [Role; 3] = [Role::Ordinary, Role::Entry, Role::Watched];

#[derive(Default)]
pub(crate) struct Encoder {
    /// The new number of each object, and the objects by new number.
    numbers: Vec<u32>,
    order: Vec<u32>,
}

impl Encoder {
    /// May reorder the state's groups, which is then the order that they have when decoded.
    pub fn encode(&mut self, program: &Program, state: &mut State, out: &mut Vec<u8>) {
        self.number(state, true);
        self.write(program, state, out);
    }

    /// Drops the garbage and changes nothing else.
    pub fn collect(&mut self, program: &Program, state: &mut State) {
        let mut bytes = Vec::new();
        self.number(state, false);
        self.write(program, state, &mut bytes);
        state.decode(program, &bytes);
    }

    fn number(&mut self, State { heap, groups, .. }: &mut State, may_reorder: bool) {
        self.numbers.clear();
        self.numbers.resize(heap.objects.len(), UNREACHED);
        self.order.clear();
        self.reach(heap, &[Pointer::GLOBALS.into()]);
        for alike in groups.chunk_by(|first, second| first.key == second.key).filter(|alike| alike.len() == 1) {
            self.reach(heap, &alike[0].stack);
        }
        for alike in groups.chunk_by_mut(|first, second| first.key == second.key).filter(|alike| alike.len() > 1) {
            if may_reorder {
                alike.sort_by_cached_key(|group| (self.surroundings(heap, &group.stack, 2), group.is_waiting));
            }
            alike.iter().for_each(|group| self.reach(heap, &group.stack));
        }
    }

    /// A hash of some words, and of what they point to as far as that has no number yet.
    fn surroundings(&self, heap: &Heap, words: &[Word], depth: u32) -> u64 {
        words.iter().fold(1, |hash, word| match word.as_pointer().map(|pointer| pointer.object) {
            Some(object) if self.numbers[object as usize] != UNREACHED => {
                mix(hash, self.numbers[object as usize].into())
            }
            Some(object) if depth > 0 => mix(hash, self.surroundings(heap, heap.contents(object), depth - 1)),
            _ => mix(hash, word.blind()),
        })
    }

    fn reach<'h>(&mut self, heap: &'h Heap, mut words: &'h [Word]) {
        let mut next = self.order.len();
        loop {
            for pointer in words.iter().filter_map(|word| word.as_pointer()) {
                if self.numbers[pointer.object as usize] == UNREACHED {
                    self.numbers[pointer.object as usize] = self.order.len() as u32;
                    self.order.push(pointer.object);
                }
            }
            let Some(&object) = self.order.get(next) else { return };
            words = heap.contents(object);
            next += 1;
        }
    }

    fn write(&self, program: &Program, state: &State, out: &mut Vec<u8>) {
        put_clock(out, state.clock);
        put(out, self.order.len() as u64);
        for &index in &self.order {
            let object = state.heap.objects[index as usize];
            put(out, u64::from(object.class.0) << 1 | u64::from(object.is_shared));
            put(out, object.len.into());
            state.heap.contents(index).iter().for_each(|word| self.put_word(out, *word));
        }
        put(out, state.groups.len() as u64);
        for group in &state.groups {
            put(out, u64::from(group.count) << 3 | u64::from(group.is_waiting) << 2 | group.role as u64);
            put(out, group.frames.len() as u64);
            let deferred = |depth: usize| {
                let frame = group.frames[depth];
                let end = group.frames.get(depth + 1).map_or(group.stack.len(), |next| next.base as usize);
                &group.stack[(frame.base + program.functions[frame.function.index()].registers) as usize..end]
            };
            for (depth, frame) in group.frames.iter().enumerate() {
                let has_deferred = !deferred(depth).is_empty();
                put(out, frame.function.index() as u64);
                put(out, u64::from(frame.position) << 1 | u64::from(has_deferred));
                if has_deferred {
                    put(out, deferred(depth).len() as u64);
                    deferred(depth).iter().for_each(|word| self.put_word(out, *word));
                }
            }
            for (depth, frame) in group.frames.iter().enumerate() {
                for_each_bit(group.live(program, depth), |register| {
                    self.put_word(out, group.stack[frame.base as usize + register])
                });
            }
        }
    }

    /// The two low bits say: an integer; a pointer to an object's start; one into it; an integer that follows,
    /// which is a stand-in unless the other bits are zero.
    fn put_word(&self, out: &mut Vec<u8>, word: Word) {
        match word {
            Word::Int(value @ 0..0x4000_0000_0000_0000) => put(out, (value as u64) << 2),
            Word::Pointer(Pointer { object, offset: 0 }) => put(out, u64::from(self.numbers[object as usize]) << 2 | 1),
            Word::Pointer(Pointer { object, offset }) => {
                put(out, u64::from(self.numbers[object as usize]) << 2 | 2);
                put(out, offset.into());
            }
            Word::Int(value) => {
                put(out, 3);
                put(out, !value as u64);
            }
            Word::StandIn { value, source } => {
                put(out, (u64::from(source.0) + 1) << 2 | 3);
                put(out, value as u64);
            }
        }
    }
}

impl State {
    /// Keeps each group's lanes.
    pub fn decode(&mut self, program: &Program, bytes: &[u8]) {
        let reader = &mut Reader(bytes.iter());
        self.clock = reader.clock();
        self.heap.clear();
        for _ in 0..reader.number() {
            let header = reader.number();
            let len = reader.number();
            self.heap.add(Class((header >> 1) as u32), header & 1 == 1, (0..len as usize).map(|_| reader.word()));
        }
        self.groups.resize_with(reader.number() as usize, Goroutine::default);
        for group in &mut self.groups {
            let header = reader.number();
            group.count = (header >> 3) as u32;
            group.is_waiting = header & 4 != 0;
            group.role = ROLES[header as usize & 3];
            group.frames.clear();
            group.stack.clear();
            for _ in 0..reader.number() {
                let function = FunctionId::from_index(reader.number() as usize);
                let place = reader.number();
                group.enter(program, function, group.stack.len());
                group.jump((place >> 1) as u32);
                let deferred = if place & 1 == 1 { reader.number() } else { 0 };
                group.stack.extend((0..deferred).map(|_| reader.word()));
            }
            for depth in 0..group.frames.len() {
                let Frame { base, .. } = group.frames[depth];
                for_each_bit(group.live(program, depth), |register| {
                    group.stack[base as usize + register] = reader.word()
                });
            }
            group.set_key();
        }
        if program.has_timers {
            self.set_tempo(program);
        }
    }
}

fn for_each_bit(bits: &[u64], mut visit: impl FnMut(usize)) {
    for (index, mut rest) in bits.iter().copied().enumerate() {
        while rest != 0 {
            visit(index * 64 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

/// A bit for each flag, and one that says whether the times follow.
fn put_clock(out: &mut Vec<u8>, clock: Clock) {
    let times = [clock.slack, clock.elapsed, clock.bubble_start];
    let flags = [clock.is_loose, clock.is_in_bubble, clock.has_paused, times != [0; 3]];
    out.push(flags.iter().rfold(0, |bits, flag| bits << 1 | u8::from(*flag)));
    if times != [0; 3] {
        times.iter().for_each(|time| put(out, *time as u64));
    }
}

/// Seven bits a byte, the lowest first.
fn put(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

struct Reader<'a>(std::slice::Iter<'a, u8>);

impl Reader<'_> {
    fn number(&mut self) -> u64 {
        let mut value = 0;
        let mut shift = 0;
        for &byte in self.0.by_ref() {
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
            shift += 7;
        }
        value
    }

    fn clock(&mut self) -> Clock {
        let bits = self.number();
        let [slack, elapsed, bubble_start] = [(); 3].map(|()| if bits & 8 == 0 { 0 } else { self.number() as i64 });
        let [is_loose, is_in_bubble, has_paused] = [1, 2, 4].map(|bit| bits & bit != 0);
        Clock { is_loose, is_in_bubble, has_paused, slack, elapsed, bubble_start }
    }

    fn word(&mut self) -> Word {
        let head = self.number();
        match head & 3 {
            0 => Word::Int((head >> 2) as i64),
            1 => Pointer { object: (head >> 2) as u32, offset: 0 }.into(),
            2 => Pointer { object: (head >> 2) as u32, offset: self.number() as u32 }.into(),
            _ if head == 3 => Word::Int(!self.number() as i64),
            _ => Word::StandIn { value: self.number() as i64, source: Source((head >> 2) as u32 - 1) },
        }
    }
}
