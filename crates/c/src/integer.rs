//! C's integers on a 64-bit machine. Every value is kept as an `i64`, already wrapped to its type.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// One bit means `_Bool`.
    pub bits: u8,
    pub signed: bool,
}

impl Int {
    pub const BOOL: Self = Self { bits: 1, signed: false };
    pub const INT: Self = Self { bits: 32, signed: true };
    pub const LONG: Self = Self { bits: 64, signed: true };
    pub const SIZE: Self = Self { bits: 64, signed: false };

    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - self.bits;
        match self {
            Self::BOOL => i64::from(value != 0),
            Self { signed: true, .. } => value << spare >> spare,
            Self { signed: false, .. } => ((value << spare) as u64 >> spare) as i64,
        }
    }

    /// The least and the greatest `i64` that stand for a value of this type.
    pub fn range(self) -> (i64, i64) {
        match self {
            Self { bits: 64, .. } => (i64::MIN, i64::MAX),
            Self { bits, signed: true } => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            Self { bits, signed: false } => (0, (1 << bits) - 1),
        }
    }

    /// Whether converting from `other` leaves every `i64` as it is.
    pub fn holds(self, other: Self) -> bool {
        self.range().0 <= other.range().0 && other.range().1 <= self.range().1
    }

    /// The bits that it takes in memory.
    pub fn width(self) -> u8 {
        self.bits.max(8)
    }

    pub fn promoted(self) -> Self {
        if self.bits < 32 { Self::INT } else { self }
    }

    /// The type in which an operator works on the two.
    pub fn common(self, other: Self) -> Self {
        let left = self.promoted();
        let right = other.promoted();
        if (left.bits, !left.signed) >= (right.bits, !right.signed) { left } else { right }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether some left operand has no result with this right one.
    pub fn may_fail_with(self, int: Int, right: i64) -> bool {
        self.apply(int, int.range().0, right).is_none()
    }

    /// `None` is a division by zero or of the least integer by -1, or a shift out of range. Other overflow wraps.
    #[inline]
    pub fn apply(self, int: Int, left: i64, right: i64) -> Option<i64> {
        let order = || if int.signed { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) };
        let value = match self {
            Self::Equal => return Some(i64::from(left == right)),
            Self::NotEqual => return Some(i64::from(left != right)),
            Self::Less => return Some(i64::from(order().is_lt())),
            Self::LessOrEqual => return Some(i64::from(order().is_le())),
            Self::Greater => return Some(i64::from(order().is_gt())),
            Self::GreaterOrEqual => return Some(i64::from(order().is_ge())),
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Divide | Self::Remainder if int.signed && right == -1 && left == int.range().0 => return None,
            Self::ShiftLeft | Self::ShiftRight if !(0..int.bits.into()).contains(&right) => return None,
            Self::Divide if int.signed => left.wrapping_div(right),
            Self::Remainder if int.signed => left.wrapping_rem(right),
            Self::Divide => (left as u64 / right as u64) as i64,
            Self::Remainder => (left as u64 % right as u64) as i64,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::ShiftLeft => left << right,
            Self::ShiftRight if int.signed => left >> right,
            Self::ShiftRight => (left as u64 >> right) as i64,
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
        };
        Some(int.wrap(value))
    }
}
