//! Constants, and arithmetic on them. Untyped numbers are exact.

use std::cmp::Ordering;
use std::rc::Rc;

use num_bigint::BigInt;
use num_complex::Complex;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use smallscope_core::{MAX_SOURCE_BYTES, Span};

use crate::fault::{Fault, Result};
use crate::program::{Operator, Scalar, Type, TypeId};

/// Of a numerator or a denominator. Go's own limits are lower for integers, and make fractions inexact.
const MOST_BITS: u64 = 8192;

pub(super) type Number = Complex<BigRational>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Constant {
    Nil,
    Bool(bool),
    Number(Rc<Number>),
    String(Rc<[u8]>),
}

fn too_large(span: Span) -> Fault {
    Fault::unsupported(span, "a constant this large")
}

impl Constant {
    pub fn integer(value: impl Into<BigInt>) -> Self {
        Self::real(BigRational::from_integer(value.into()))
    }

    pub fn real(value: BigRational) -> Self {
        Self::Number(Rc::new(value.into()))
    }

    /// The value of a number's token, and its untyped type.
    pub fn parse(token: &str, span: Span) -> Result<(Self, TypeId)> {
        let malformed = || Fault::invalid(span, "this literal is malformed");
        let text = token.replace('_', "").to_ascii_lowercase();
        let real = text.strip_suffix('i').unwrap_or(&text);
        let is_imaginary = real.len() < text.len();
        let (radix, digits) = match real.as_bytes() {
            [b'0', b'x', ..] => (16, &real[2..]),
            [b'0', b'o', ..] => (8, &real[2..]),
            [b'0', b'b', ..] => (2, &real[2..]),
            [b'0', ..] if !is_imaginary && !real.contains(['.', 'e']) => (8, real),
            _ => (10, real),
        };
        let (mantissa, exponent) = digits.split_once(if radix == 16 { 'p' } else { 'e' }).unwrap_or((digits, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = i64::from(exponent.parse::<i32>().map_err(|_| malformed())?);
        let (base, places_per_digit) = if radix == 16 { (2, 4) } else { (10, 1) };
        let exponent = exponent - places_per_digit * fraction.len() as i64;
        if mantissa.len() as u64 + exponent.unsigned_abs() > MOST_BITS {
            return Err(too_large(span));
        }
        let digits_only = BigInt::parse_bytes(format!("{whole}{fraction}").as_bytes(), radix).ok_or_else(malformed)?;
        let mut value = BigRational::from_integer(digits_only);
        if exponent != 0 {
            value *= BigRational::from_integer(base.into()).pow(exponent as i32);
        }
        Ok(match (is_imaginary, whole == digits) {
            (true, _) => (Self::Number(Rc::new(Number::new(Zero::zero(), value))), TypeId::UNTYPED_COMPLEX),
            (false, true) => (Self::real(value), TypeId::UNTYPED_INT),
            (false, false) => (Self::real(value), TypeId::UNTYPED_FLOAT),
        })
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn as_real(&self) -> Option<&BigRational> {
        self.as_number().filter(|number| number.im.is_zero()).map(|number| &number.re)
    }

    pub fn as_integer(&self) -> Option<&BigInt> {
        self.as_real().filter(|real| real.is_integer()).map(BigRational::numer)
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_integer()?.to_i64()
    }

    /// An integer converted to a string.
    pub fn as_rune_string(&self) -> Self {
        let rune = self.as_integer().and_then(BigInt::to_u32).and_then(char::from_u32);
        Self::String(rune.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().as_bytes().into())
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Zero::is_zero)
    }

    /// The value as a constant of a type with this underlying type, if that has it or one near it.
    pub fn represented_as(&self, ty: &Type, is_untyped: bool) -> Option<Self> {
        let round = |part: &BigRational, scalar: Scalar| match is_untyped || part.is_zero() {
            true => Some(part.clone()),
            false => BigRational::from_float(f64::from_bits(word_of(part, scalar) as u64)),
        };
        let fits = match (self, ty) {
            (Self::Number(number), &Type::Complex(_, part)) => {
                return Some(Self::Number(Rc::new(Number::new(round(&number.re, part)?, round(&number.im, part)?))));
            }
            (_, &Type::Basic(_, scalar @ Scalar::Float(_))) => return round(self.as_real()?, scalar).map(Self::real),
            (_, Type::Basic(_, Scalar::Signed(bits))) => {
                self.as_integer()?;
                is_untyped || matches!(self.as_i64()? >> (bits - 1), -1 | 0)
            }
            (_, &Type::Basic(_, Scalar::Unsigned(bits))) => {
                self.as_integer().is_some_and(|integer| !integer.is_negative() && integer.bits() <= bits.into())
            }
            (Self::Bool(_), _) => ty.is_boolean(),
            (Self::String(_), _) => ty.is_string(),
            _ => false,
        };
        fits.then(|| self.clone())
    }

    /// Both are of one kind, which is ordered unless the operator only asks for equality.
    pub fn compare(&self, operator: Operator, other: &Self) -> bool {
        let order = || match (self, other) {
            (Self::Number(left), Self::Number(right)) => (&left.re - &right.re).numer().cmp(&BigInt::ZERO),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            _ => Ordering::Equal,
        };
        match operator {
            Operator::Equal => self == other,
            Operator::NotEqual => self != other,
            Operator::Less => order().is_lt(),
            _ => order().is_le(),
        }
    }

    /// Both are of a type that the operator applies to. A divisor is not zero, and a shift's count not negative.
    pub fn compute(&self, operator: Operator, other: &Self, is_integer: bool, span: Span) -> Result<Self> {
        let number = match (self, other) {
            (Self::String(left), Self::String(right)) if left.len() + right.len() <= MAX_SOURCE_BYTES => {
                return Ok(Self::String([&left[..], right].concat().into()));
            }
            (Self::Number(left), Self::Number(right)) if is_integer => {
                let value = compute_integer(operator, left.re.numer(), right.re.numer());
                BigRational::from_integer(value.ok_or_else(|| too_large(span))?).into()
            }
            (Self::Number(left), Self::Number(right)) => match operator {
                Operator::Add => &**left + &**right,
                Operator::Subtract => &**left - &**right,
                Operator::Multiply => &**left * &**right,
                _ => &**left / &**right,
            },
            _ => return Err(too_large(span)),
        };
        if [&number.re, &number.im].iter().any(|part| part.numer().bits().max(part.denom().bits()) > MOST_BITS) {
            return Err(too_large(span));
        }
        Ok(Self::Number(Rc::new(number)))
    }
}

fn compute_integer(operator: Operator, left: &BigInt, right: &BigInt) -> Option<BigInt> {
    Some(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Remainder => left % right,
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::AndNot => left & !right,
        Operator::ShiftLeft => left << right.to_u16()?,
        _ => left >> right.to_u16().unwrap_or(u16::MAX),
    })
}

/// The word that holds a real number as a value of some kind.
pub(super) fn word_of(real: &BigRational, scalar: Scalar) -> i64 {
    match scalar {
        Scalar::Float(32) => scalar.float_bits(rounded_to_odd(real)),
        Scalar::Float(_) => scalar.float_bits(real.to_f64().unwrap_or_default()),
        _ => real.numer().to_i128().unwrap_or_default() as i64,
    }
}

/// Of the two neighbours of an inexact number, the one whose last bit is set. Rounding that again does no harm.
fn rounded_to_odd(real: &BigRational) -> f64 {
    let nearest = real.to_f64().unwrap_or_default();
    match BigRational::from_float(nearest).map(|exact| exact - real) {
        Some(excess) if nearest.to_bits().is_multiple_of(2) && excess.is_positive() => nearest.next_down(),
        Some(excess) if nearest.to_bits().is_multiple_of(2) && excess.is_negative() => nearest.next_up(),
        _ => nearest,
    }
}
