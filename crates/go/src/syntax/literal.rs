//! The values of number, rune and string tokens.

use std::num::IntErrorKind;

use super::ast::ExprKind;

pub(super) fn number(text: &str) -> Option<ExprKind<'static>> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let (radix, start) = match digits.as_bytes() {
        [.., b'i'] => return Some(ExprKind::Unmodelled("a complex number")),
        [b'0', b'x', ..] if digits.contains('p') => return hexadecimal_float(&digits[2..]).map(ExprKind::Float),
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'o', ..] => (8, 2),
        [b'0', b'b', ..] => (2, 2),
        _ if digits.contains(['.', 'e']) => return digits.parse().ok().map(ExprKind::Float),
        [b'0', _, ..] => (8, 1),
        _ => (10, 0),
    };
    match i128::from_str_radix(&digits[start..], radix) {
        Ok(value) => Some(ExprKind::Int(value)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Some(ExprKind::Unmodelled("a constant of more than 128 bits"))
        }
        Err(_) => None,
    }
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two factors, since one may be out of range where the product is not.
    Some(digits as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2))
}

pub(super) fn rune(text: &str) -> Option<i128> {
    let mut rest = &text[1..text.len() - 1];
    let value = match next_unit(&mut rest)? {
        Unit::Byte(byte) => byte.into(),
        Unit::Character(character) => u32::from(character).into(),
    };
    rest.is_empty().then_some(value)
}

pub(super) fn string(text: &str) -> Option<Vec<u8>> {
    let mut rest = &text[1..text.len() - 1];
    if text.starts_with('`') {
        return Some(rest.replace('\r', "").into_bytes());
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        match next_unit(&mut rest)? {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Character(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Some(bytes)
}

enum Unit {
    Byte(u8),
    Character(char),
}

fn next_unit(rest: &mut &str) -> Option<Unit> {
    let mut characters = rest.chars();
    let first = characters.next()?;
    if first != '\\' {
        *rest = characters.as_str();
        return Some(Unit::Character(first));
    }
    let escape = characters.next()?;
    let (digits, radix) = match escape {
        'x' => (2..4, 16),
        'u' => (2..6, 16),
        'U' => (2..10, 16),
        '0'..='7' => (1..4, 8),
        _ => {
            *rest = characters.as_str();
            return "abfnrtv\\'\"".find(escape).map(|index| Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index]));
        }
    };
    let value = u32::from_str_radix(rest.get(digits.clone())?, radix).ok()?;
    *rest = &rest[digits.end..];
    if matches!(escape, 'u' | 'U') {
        char::from_u32(value).map(Unit::Character)
    } else {
        value.try_into().ok().map(Unit::Byte)
    }
}
