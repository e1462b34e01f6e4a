//! A thread's own state, and the words that it is stored as.

use crate::code::{Code, Register};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    pub bits: i64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Known,
    /// Any value in a range. The bits are the number of the object that holds the range.
    Symbol,
    /// A value that is not followed.
    Opaque,
}

impl Value {
    pub const OPAQUE: Self = Self { bits: 0, kind: Kind::Opaque };

    #[inline]
    pub const fn known(bits: i64) -> Self {
        Self { bits, kind: Kind::Known }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Running,
    /// Among the waiters of a condition.
    Sleeping,
    /// The same, with a time limit.
    Dozing,
    Finished,
    /// It has ended the process. The others go on, as if that came later.
    Exited,
    /// It has failed, or cannot be followed. The others go on likewise.
    Halted,
}

const STATUSES: [Status; 6] =
    [Status::Running, Status::Sleeping, Status::Dozing, Status::Finished, Status::Exited, Status::Halted];

impl Status {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Sleeping | Self::Dozing)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub status: Status,
    pub is_detached: bool,
    /// Whether its heap numbers have begun again from 0.
    pub has_wrapped: bool,
    /// How many mutexes it holds.
    pub locks: u16,
    /// Its next heap number.
    pub allocations: u32,
    /// Its symbols have numbers below this.
    pub symbols: u32,
    pub spawned: u32,
    /// A bit for the rank of each child that it has not joined.
    pub children: u64,
    /// Of a thread that waits on a condition.
    pub condition: i64,
    pub mutex: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub routine: u32,
    /// In a caller, that of its call.
    pub at: u32,
    /// Where its registers start.
    pub base: u32,
}

/// Once it has finished it has no frames, and its only register is its result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Thread {
    pub header: Header,
    pub frames: Vec<Frame>,
    pub registers: Vec<Value>,
}

/// Comes before the kind and the bits of a value that is not one word.
const ESCAPE: i64 = 0x7fed_cba9_8765_4321;
const HEADER_WORDS: usize = 6;

impl Header {
    #[inline]
    pub fn decode(words: &[i64]) -> Self {
        Self {
            status: STATUSES[words[1] as usize & 7],
            is_detached: words[1] & 8 != 0,
            has_wrapped: words[1] & 16 != 0,
            locks: (words[1] >> 16) as u16,
            allocations: (words[1] >> 32) as u32,
            symbols: words[2] as u32,
            spawned: (words[2] >> 32) as u32,
            children: words[3] as u64,
            condition: words[4],
            mutex: words[5],
        }
    }
}

/// The words of the thread that `stored` begins with.
pub(crate) fn words_of(stored: &[i64]) -> &[i64] {
    &stored[..stored[0] as u32 as usize]
}

impl Thread {
    /// The positions in `registers` whose values can still matter, if the top frame is at `at`.
    pub fn live<'t>(&'t self, code: &'t Code, at: u32) -> impl Iterator<Item = usize> + 't {
        let top = self.frames.len().wrapping_sub(1);
        let framed = self.frames.iter().enumerate().flat_map(move |(depth, frame)| {
            let routine = &code.routines[frame.routine as usize];
            let at = if depth == top { at } else { frame.at + 1 } as usize;
            let width = routine.words_per_op();
            set_bits(&routine.live[at * width..][..width]).map(move |register| (frame.base + register) as usize)
        });
        framed.chain(0..if self.frames.is_empty() { self.registers.len() } else { 0 })
    }

    pub fn position(&self) -> u32 {
        self.frames.last().map_or(0, |top| top.at)
    }

    /// Without `keeps_all`, registers that cannot matter are left out.
    pub fn encode(&self, code: &Code, keeps_all: bool, words: &mut Vec<i64>) {
        let Header {
            status,
            is_detached,
            has_wrapped,
            locks,
            allocations,
            symbols,
            spawned,
            children,
            condition,
            mutex,
        } = self.header;
        let flags = status as i64 | i64::from(is_detached) << 3 | i64::from(has_wrapped) << 4 | i64::from(locks) << 16;
        words.clear();
        words.extend([0, flags | i64::from(allocations) << 32, i64::from(symbols) | i64::from(spawned) << 32]);
        words.extend([children as i64, condition, mutex]);
        words.extend(self.frames.iter().map(|frame| i64::from(frame.routine) << 32 | i64::from(frame.at)));
        let push = |position: usize| match self.registers[position] {
            Value { bits, kind: Kind::Known } if bits != ESCAPE => words.push(bits),
            Value { bits, kind } => words.extend([ESCAPE, kind as i64, bits]),
        };
        if keeps_all {
            (0..self.registers.len()).for_each(push)
        } else {
            self.live(code, self.position()).for_each(push)
        }
        words[0] = words.len() as i64 | (self.frames.len() as i64) << 32;
    }

    pub fn decode(&mut self, code: &Code, keeps_all: bool, stored: &[i64]) {
        self.header = Header::decode(stored);
        let (frames, values) = words_of(stored)[HEADER_WORDS..].split_at((stored[0] >> 32) as usize);
        let mut base = 0;
        self.frames.clear();
        for &word in frames {
            self.frames.push(Frame { routine: (word >> 32) as u32, at: word as u32, base });
            base += code.routines[(word >> 32) as usize].names.len() as u32;
        }
        self.registers.clear();
        self.registers
            .resize(if frames.is_empty() { usize::from(!values.is_empty()) } else { base as usize }, Value::default());
        let mut registers = std::mem::take(&mut self.registers);
        let count = registers.len();
        let mut values = values.iter().copied();
        let mut next = || values.next().expect("each live register was stored");
        let pull = |position: usize| {
            registers[position] = match next() {
                ESCAPE => Value { kind: [Kind::Known, Kind::Symbol, Kind::Opaque][next() as usize], bits: next() },
                bits => Value::known(bits),
            }
        };
        if keeps_all || frames.is_empty() {
            (0..count).for_each(pull)
        } else {
            self.live(code, self.position()).for_each(pull)
        }
        self.registers = registers;
    }
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = Register> + '_ {
    (0..).zip(words).flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros())
    })
}
