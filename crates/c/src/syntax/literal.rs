//! What numbers, characters and strings spell.

use crate::integer::Int;
use crate::scalar::Scalar;

pub(crate) enum Number {
    Integer(i64, Int),
    Real(f64, Scalar),
}

pub(crate) fn number(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        let (digits, scalar) = match (digits.strip_suffix('f'), digits.strip_suffix('l')) {
            (Some(digits), _) => (digits, Scalar::Float),
            (_, Some(digits)) => (digits, Scalar::Extended),
            _ => (digits, Scalar::Double),
        };
        let value = if radix == 16 { hexadecimal_real(digits)? } else { digits.parse().ok()? };
        return Some(Number::Real(if scalar == Scalar::Float { f64::from(value as f32) } else { value }, scalar));
    }
    let bare = digits.trim_end_matches(['u', 'l']);
    let suffix = &digits[bare.len()..];
    let value = u64::from_str_radix(bare, radix).ok()?;
    let fits = |int: &Int| {
        let is_allowed = if suffix.contains('u') { !int.signed } else { int.signed || radix != 10 };
        is_allowed
            && (int.bits == 64 || !suffix.contains('l'))
            && value <= u64::MAX >> (64 - int.bits + u8::from(int.signed))
    };
    let int = [Int::INT, Int { bits: 32, signed: false }, Int::LONG].into_iter().find(fits);
    Some(Number::Integer(value as i64, int.unwrap_or(Int::SIZE)))
}

fn hexadecimal_real(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let value = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    Some(libm::ldexp(value as f64, exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32)))
}

pub(crate) fn character(text: &str) -> i64 {
    match &bytes(text)[..] {
        wide if !text.starts_with('\'') => String::from_utf8_lossy(wide).chars().next().map_or(0, |first| first as i64),
        &[byte] => i64::from(byte as i8),
        several => i64::from(several.iter().fold(0, |value: i32, &byte| value << 8 | i32::from(byte))),
    }
}

/// Of a token in quotes, without a final zero.
pub(crate) fn bytes(text: &str) -> Vec<u8> {
    let mut rest = &text.as_bytes()[text.find(['"', '\'']).map_or(0, |quote| quote + 1)..text.len() - 1];
    let mut bytes = Vec::new();
    while let [first, others @ ..] = rest {
        rest = others;
        let (b'\\', [escape, after @ ..]) = (first, others) else {
            bytes.push(*first);
            continue;
        };
        rest = after;
        match escape {
            b'0'..=b'7' => {
                rest = others;
                bytes.push(take_digits(&mut rest, 8, 3) as u8);
            }
            b'x' => bytes.push(take_digits(&mut rest, 16, 8) as u8),
            b'u' | b'U' => {
                let code = take_digits(&mut rest, 16, if *escape == b'u' { 4 } else { 8 });
                bytes.extend(char::from_u32(code).unwrap_or_default().to_string().bytes());
            }
            b'\r' => rest = rest.strip_prefix(b"\n").unwrap_or(rest),
            b'\n' => {}
            _ => bytes.push(b"abefnrtv".iter().position(|known| known == escape).map_or(*escape, |at| ESCAPED[at])),
        }
    }
    bytes
}

const ESCAPED: &[u8] = b"\x07\x08\x1b\x0c\n\r\t\x0b";

fn take_digits(rest: &mut &[u8], radix: u32, most: usize) -> u32 {
    let digits: Vec<u32> = rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix)).collect();
    *rest = &rest[digits.len()..];
    digits.into_iter().fold(0, |value, digit| value * radix + digit)
}
