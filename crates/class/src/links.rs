//! Finds links in a text, as mail programs, forms and link scanners pass them on.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use smallscope_jobs::{Job, link};

/// One scanner may wrap the address of another, and each encodes it again.
const MOST_ENCODINGS: usize = 4;

/// The start of a fragment, perhaps percent-encoded, with as much of it as is on its line.
static FRAGMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:#|%(?:25)*23)v\d+(?:/|%(?:25)*2[Ff])(?:[\w-]|%(?:25)*(?:2[Dd]|5[Ff]))*"));
/// More of it after a line break, perhaps quoted in a reply, or after the space that a form made of the break.
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:=?[\s>]|%(?:25)*(?:0[AaDd]|20))+([\w-]+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub struct Found {
    /// The whole address, with whatever wraps it.
    pub range: Range<usize>,
    pub job: Result<Job, link::Error>,
}

/// In order, and not overlapping.
pub fn find(text: &str) -> Vec<Found> {
    let ends_address = |character: char| character.is_whitespace() || ",;\"'<>()[]|".contains(character);
    let mut found = Vec::new();
    let mut searched = 0;
    while let Some(fragment) = FRAGMENT.find_at(text, searched) {
        let start = searched + text[searched..fragment.start()].trim_end_matches(|last| !ends_address(last)).len();
        let (job, end) = unwrapped(text, fragment.range());
        // A scanner's own parameters follow the address that it wraps.
        let rest = &text[end..];
        searched = end + if rest.starts_with(['&', '%']) { rest.find(ends_address).unwrap_or(rest.len()) } else { 0 };
        found.push(Found { range: start..searched, job });
    }
    found
}

/// The job of a fragment, and where that ends. The checksum tells whether what follows a break belongs to it.
fn unwrapped(text: &str, first: Range<usize>) -> (Result<Job, link::Error>, usize) {
    let mut whole = text[first.clone()].to_owned();
    for _ in 0..MOST_ENCODINGS {
        whole = percent_decode_str(&whole).decode_utf8_lossy().into_owned();
    }
    let alone = link::decode(&whole);
    if alone != Err(link::Error::CutOff) {
        return (alone, first.end);
    }
    // For each further piece: the length of the fragment with it, and its end in the text.
    let mut pieces = Vec::new();
    let mut end = first.end;
    while let Some(piece) = CONTINUATION.captures(&text[end..]) {
        whole += &piece[1];
        end += piece[0].len();
        pieces.push((whole.len(), end));
    }
    let last = pieces.partition_point(|&(length, _)| link::decode(&whole[..length]) == Err(link::Error::CutOff));
    let joined = pieces.get(last).and_then(|&(length, end)| Some((Ok(link::decode(&whole[..length]).ok()?), end)));
    joined.unwrap_or((alone, first.end))
}
