//! The text that a label shows, without its markup.

use super::{is_among, keyword};

const TAGS: &str = "a b i u s w em strong del strike plain color font size back sub sup img code span small";
/// Creole's marks for bold, fixed-width and underlined text, which come in pairs.
const PAIRED: [&str; 3] = ["**", "\"\"", "__"];

/// The lines of a label that are not blank. Double quotes become single ones, as a name is quoted in a multi-trace.
pub(super) fn shown(label: &str) -> Vec<String> {
    let mut text = String::new();
    let mut open_marks = Vec::new();
    let mut rest = label;
    while let Some(next) = rest.chars().next() {
        if let Some(mark) = PAIRED.into_iter().find(|mark| rest.starts_with(mark)) {
            let is_open = open_marks.contains(&mark);
            if is_open || rest[2..].contains(mark) {
                open_marks.retain(|open| *open != mark);
                open_marks.extend((!is_open).then_some(mark));
                rest = &rest[2..];
                continue;
            }
        }
        let length = markup(rest, &mut text).unwrap_or_else(|| {
            text.push(next);
            next.len_utf8()
        });
        rest = &rest[length..];
    }
    let text = text.replace('"', "'");
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}

/// What lies between the first character of `text` and a `close` that is near.
fn enclosed(text: &str, close: char) -> Option<&str> {
    let (end, _) = text.char_indices().take(200).skip(1).find(|&(_, next)| next == close)?;
    Some(&text[1..end])
}

/// If `rest` starts with markup, appends what that shows to `text`, and returns its length.
fn markup(rest: &str, text: &mut String) -> Option<usize> {
    match rest.as_bytes() {
        [b'\\', letter @ (b'n' | b'r' | b'l' | b't'), ..] => {
            text.push(if *letter == b't' { ' ' } else { '\n' });
            Some(2)
        }
        [b'~', first, second, ..] if first == second && first.is_ascii_punctuation() => {
            text.push_str(&rest[1..3]);
            Some(3)
        }
        [b'<', ..] => {
            let tag = enclosed(rest, '>')?;
            let name = keyword(tag.trim_start_matches('/')).0;
            match tag.strip_prefix("U+") {
                Some(code) => text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?),
                None if name == "br" => text.push('\n'),
                None if is_among(TAGS, &name) || tag.starts_with(['$', '&']) => {}
                None => return None,
            }
            Some(tag.len() + 2)
        }
        [b'#' | b'&', ..] => {
            let name = enclosed(rest, ';')?;
            text.push(entity(name)?);
            Some(name.len() + 2)
        }
        [b'[', b'[', ..] => {
            let link = enclosed(rest, ']').filter(|link| rest[link.len() + 1..].starts_with("]]"))?;
            text.push_str(link.split_once(' ').map_or(&link[1..], |(_, words)| words));
            Some(link.len() + 3)
        }
        _ => None,
    }
}

fn entity(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "nbsp" => Some(' '),
        number => char::from_u32(number.trim_start_matches('#').parse().ok()?),
    }
}

/// Splits `get(id, key)`. With a space before it, or anything but names in it, a parenthesis is prose.
pub(super) fn with_parameters(label: &str) -> (&str, Vec<&str>) {
    let Some((name, list)) = label.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) else {
        return (label, Vec::new());
    };
    let parameters: Vec<&str> = list.split(',').map(str::trim).collect();
    let is_name = |word: &&str| {
        word.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && word.chars().all(|next| next.is_alphanumeric() || "_.-".contains(next))
    };
    let is_call = name.ends_with(|last: char| !last.is_whitespace()) && parameters.iter().all(is_name);
    if is_call { (name, parameters) } else { (label, Vec::new()) }
}
