//! What a log's name says: its format, and its place among rotated files.

use std::cmp::Reverse;

/// A number of this many digits in a name is a date.
const DATE_DIGITS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    Csv,
    /// JSON lines, or an export of spans.
    JsonLines,
    /// JSON if the text starts as that does. Else plain text if the mapping has patterns, and else CSV.
    Either,
}

/// The older file is the lesser.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Age {
    Dated(String),
    Numbered(Reverse<u32>),
    Live,
}

/// A name without the digits and separators at its end, and those digits.
fn without_number(name: &str) -> (&str, String) {
    let start = name.trim_end_matches(|last: char| last.is_ascii_digit() || ".-_".contains(last)).len();
    let start = name[start..].find(['.', '-', '_']).map_or(name.len(), |separator| start + separator);
    (&name[..start], name[start..].chars().filter(char::is_ascii_digit).collect())
}

/// The name that a file had before it was rotated, as `a.log.1`, `a.log-20240501` and `a-2024-05-01.log` were.
pub(super) fn rotation(path: &str) -> (String, Age) {
    let (base, digits) = without_number(path);
    if digits.len() >= DATE_DIGITS {
        return (base.to_owned(), Age::Dated(digits));
    }
    if let Ok(number) = digits.parse() {
        return (base.to_owned(), Age::Numbered(Reverse(number)));
    }
    match path.rsplit_once('.').map(|(stem, ending)| (without_number(stem), ending)) {
        Some(((base, digits), ending)) if digits.len() >= DATE_DIGITS => {
            (format!("{base}.{ending}"), Age::Dated(digits))
        }
        _ => (path.to_owned(), Age::Live),
    }
}

impl LogFormat {
    /// The format that a file's name stands for. A rotated log, such as `a.log.1`, has its ending further in.
    pub fn of_file(name: &str) -> Option<Self> {
        let name = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        match without_number(&name).0.rsplit_once('.')?.1 {
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            "log" => Some(Self::Either),
            _ => None,
        }
    }
}
