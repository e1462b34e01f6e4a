use std::ops::Not;

/// A variable or its negation, as `2 * variable + negated`. Variables count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    #[inline]
    pub const fn positive(variable: usize) -> Self {
        Self((variable as u32) << 1)
    }

    #[inline]
    pub const fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub const fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub const fn negated_if(self, negated: bool) -> Self {
        Self(self.0 ^ negated as u32)
    }

    pub(crate) fn dimacs(self) -> i64 {
        let number = self.variable() as i64 + 1;
        if self.is_negated() { -number } else { number }
    }

    /// A dense index over all literals.
    #[inline]
    pub const fn code(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) const fn from_code(code: usize) -> Self {
        Self(code as u32)
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
