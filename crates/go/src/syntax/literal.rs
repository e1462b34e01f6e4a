//! The values of rune and string tokens.

pub(super) fn rune(text: &str) -> Option<u32> {
    let mut rest = &text[1..text.len() - 1];
    let value = match next_unit(&mut rest)? {
        Unit::Byte(byte) => byte.into(),
        Unit::Character(character) => character.into(),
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
