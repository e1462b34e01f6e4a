//! Numbers that stand for operators and terms, so that the search's tables compare and hash no trees.

use std::hash::{Hash, Hasher};

use smallscope_alloy::model::Op;

/// Differs for any two operators.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct OpCode(u64);

/// Of an operator and what is known of its operands. It is wide enough that no two share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest(u64, u64);

impl OpCode {
    #[inline]
    pub fn of(op: Op) -> Self {
        let mut code = Self(1);
        op.hash(&mut code);
        code
    }

    fn append(&mut self, bits: u32, field: u64) {
        debug_assert!(field >> bits == 0 && self.0.leading_zeros() >= bits);
        self.0 = self.0 << bits | field;
    }
}

/// Packs the variants and fields of an operator side by side.
impl Hasher for OpCode {
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.append(8, byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, field: u32) {
        self.append(32, field.into());
    }

    #[inline]
    fn write_isize(&mut self, variant: isize) {
        self.append(8, variant as u64);
    }
}

impl Digest {
    #[inline]
    pub fn of(op: OpCode, operands: impl Iterator<Item = Self>) -> Self {
        operands.fold(Self(0x9e37_79b9_7f4a_7c15, 0xf39c_c060_5ced_c835).with(Self(op.0, 0)), Self::with)
    }

    /// For operands that are known by an index, such as that of their type.
    #[inline]
    pub fn of_indices(op: OpCode, indices: impl Iterator<Item = usize>) -> Self {
        Self::of(op, indices.map(|index| Self(index as u64, 0)))
    }

    /// One to one in either argument. It has no product of 128 bits, which wasm lacks.
    #[inline]
    fn with(self, more: Self) -> Self {
        let low = (self.0 ^ more.0).wrapping_mul(0xd1b5_4a32_d192_ed03);
        let high = (self.1 ^ more.1 ^ low.rotate_left(29)).wrapping_mul(0xaef1_7502_108e_f2d9);
        Self(high ^ high >> 32, low.wrapping_add(high.rotate_left(23)))
    }
}
