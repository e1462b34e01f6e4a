//! One bit of many instances at once.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

pub(crate) const LANES: usize = 256;

/// A truth value in each lane. Plain loops over its limbs compile to AVX2 or simd128.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Word(pub [u64; LANES / 64]);

impl Word {
    pub const ZERO: Self = Self([0; LANES / 64]);
    pub const ONES: Self = Self([!0; LANES / 64]);

    #[inline(always)]
    /// The first so many lanes, or all.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|index| {
            u64::MAX.unbounded_shr(64 * (index as u32 + 1) - count.min(64 * (index + 1)) as u32)
        }))
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let a = self.0;
        let b = other.0;
        Self([combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3])])
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.0.iter().fold(0, |any, limb| any | limb) == 0
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|limb| limb.count_ones()).sum()
    }

    pub fn set(&mut self, lane: usize, value: bool) {
        let limb = &mut self.0[lane / 64];
        *limb = *limb & !(1 << (lane % 64)) | u64::from(value) << (lane % 64);
    }
}

impl BitAnd for Word {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Word {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl Not for Word {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.zip(self, |a, _| !a)
    }
}

impl BitAndAssign for Word {
    #[inline(always)]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Word {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// Kleene's three truth values in each lane: true, false, or neither for unknown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partial {
    pub holds: Word,
    pub fails: Word,
}

impl Partial {
    pub const UNKNOWN: Self = Self { holds: Word::ZERO, fails: Word::ZERO };
}

/// What a program of gates can run on.
pub(crate) trait Logic: Copy + From<Word> {
    fn and(self, other: Self) -> Self;
    fn negated_if(self, negated: bool) -> Self;
    /// The lanes in which it is not known to be false.
    fn possibly(self) -> Word;
}

impl Logic for Word {
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn negated_if(self, negated: bool) -> Self {
        static MASKS: [Word; 2] = [Word::ZERO, Word::ONES];
        self.zip(MASKS[usize::from(negated)], |a, b| a ^ b)
    }

    #[inline(always)]
    fn possibly(self) -> Word {
        self
    }
}

impl From<Word> for Partial {
    #[inline(always)]
    fn from(holds: Word) -> Self {
        Self { holds, fails: !holds }
    }
}

impl Logic for Partial {
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self { holds: self.holds & other.holds, fails: self.fails | other.fails }
    }

    #[inline(always)]
    fn negated_if(self, negated: bool) -> Self {
        if negated { Self { holds: self.fails, fails: self.holds } } else { self }
    }

    #[inline(always)]
    fn possibly(self) -> Word {
        !self.fails
    }
}
