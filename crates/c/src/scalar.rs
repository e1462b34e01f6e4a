//! The values that fit a register. Each is kept as an `i64`: a pointer as an unsigned integer, a real as its bits.

use crate::integer::{Int, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Int(Int),
    Float,
    Double,
    /// `long double`, whose values are not modelled.
    Extended,
}

impl Scalar {
    pub const POINTER: Self = Self::Int(Int::SIZE);

    /// The bytes that a load or a store of it touches.
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::Int(int) => u32::from(int.width() / 8),
            Self::Float => 4,
            Self::Double | Self::Extended => 8,
        }
    }

    /// The value that these bytes stand for.
    #[inline]
    pub fn decode(self, bytes: i64) -> i64 {
        match self {
            Self::Int(int) => int.wrap(bytes),
            Self::Float => bytes as u32 as i64,
            Self::Double | Self::Extended => bytes,
        }
    }

    pub fn to_real(self, value: i64) -> f64 {
        match self {
            Self::Int(Int { signed: true, .. }) => value as f64,
            Self::Int(_) => value as u64 as f64,
            Self::Float => f32::from_bits(value as u32).into(),
            Self::Double | Self::Extended => f64::from_bits(value as u64),
        }
    }

    pub fn of_real(self, real: f64) -> i64 {
        // Machines differ in the bits of a NaN.
        let real = if real.is_nan() { f64::NAN } else { real };
        match self {
            Self::Int(Int::BOOL) => i64::from(real != 0.0),
            Self::Int(Int::SIZE) if real > 0.0 => real as u64 as i64,
            Self::Int(int) => int.wrap(real as i64),
            Self::Float => (real as f32).to_bits().into(),
            Self::Double | Self::Extended => real.to_bits() as i64,
        }
    }

    #[inline]
    pub fn convert(self, value: i64, target: Self) -> i64 {
        match (self, target) {
            (Self::Int(_), Self::Int(int)) => int.wrap(value),
            // By way of a double it would be rounded twice.
            (Self::Int(Int { signed: true, .. }), Self::Float) => (value as f32).to_bits().into(),
            (Self::Int(_), Self::Float) => (value as u64 as f32).to_bits().into(),
            _ => target.of_real(self.to_real(value)),
        }
    }

    /// `None` where [`Operator::apply`] has no result.
    #[inline]
    pub fn apply(self, operator: Operator, left: i64, right: i64) -> Option<i64> {
        if let Self::Int(int) = self {
            return operator.apply(int, left, right);
        }
        let left = self.to_real(left);
        let right = self.to_real(right);
        Some(match operator {
            Operator::Add => self.of_real(left + right),
            Operator::Subtract => self.of_real(left - right),
            Operator::Multiply => self.of_real(left * right),
            Operator::Divide => self.of_real(left / right),
            Operator::Equal => i64::from(left == right),
            Operator::NotEqual => i64::from(left != right),
            Operator::Less => i64::from(left < right),
            Operator::LessOrEqual => i64::from(left <= right),
            Operator::Greater => i64::from(left > right),
            Operator::GreaterOrEqual => i64::from(left >= right),
            _ => return None,
        })
    }
}
