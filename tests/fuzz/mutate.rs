//! Changes a text a little, in ways that know no language.

use std::ops::Range;

use fastrand::Rng;

const MOST_BYTES: usize = 400 << 10;

/// What lexers and sizes get wrong.
const ODDITIES: &[&str] = &[
    "0",
    "1",
    "-1",
    "2",
    "31",
    "32",
    "63",
    "64",
    "65",
    "127",
    "128",
    "256",
    "1000",
    "65536",
    "1000000",
    "2147483647",
    "2147483648",
    "-2147483648",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
    "340282366920938463463374607431768211456",
    "1e999",
    "0x",
    "08",
    "1.",
    "\"",
    "'",
    "`",
    "\\",
    "\\\n",
    "/*",
    "*/",
    "(*",
    "//",
    "--",
    "#",
    "%",
    "\n",
    "\r",
    "\r\n",
    "\t",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "\u{2028}",
    "é",
    "e\u{301}",
    "𝔸",
    "İ",
    "٣",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    ",",
    ";",
    ".",
    "_",
    "null",
];
const NUMBERS: usize = 22;

pub struct Mutator {
    donors: Vec<String>,
    /// How often a part may be repeated: past the limit on nesting, and in a long run far enough to show a slow loop.
    most_repeats: usize,
}

/// Words, runs of blanks, and single marks.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let class = |character: char| (character.is_alphanumeric() || character == '_', character == ' ');
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let mut previous = (false, false);
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        match tokens.last_mut() {
            Some(last) if class(character) == previous && previous != (false, false) => last.end = end,
            _ => tokens.push(start..end),
        }
        previous = class(character);
    }
    if tokens.is_empty() { std::iter::once(0..0).collect() } else { tokens }
}

/// A token, a few, a line or a bracketed group: the last two often keep a text well formed.
fn part(text: &str, random: &mut Rng) -> Range<usize> {
    let tokens = tokens(text);
    let first = random.usize(..tokens.len());
    let start = tokens[first].start;
    match random.u8(..5) {
        0 => tokens[first].clone(),
        1 | 2 => start..tokens[(first + random.usize(..8)).min(tokens.len() - 1)].end,
        3 => {
            text[..start].rfind('\n').map_or(0, |at| at + 1)
                ..text[start..].find('\n').map_or(text.len(), |at| start + at + 1)
        }
        _ => group_from(text, start).unwrap_or(tokens[first].clone()),
    }
}

fn group_from(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(['(', '[', '{'])?;
    let mut depth = 0;
    let length = text[start..].bytes().position(|byte| {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        depth == 0
    })?;
    Some(start..start + length + 1)
}

/// A token that starts with a character of the wanted kind.
fn token_of(text: &str, random: &mut Rng, kind: impl Fn(char) -> bool) -> Range<usize> {
    let mut tokens = tokens(text);
    tokens.retain(|token| text[token.clone()].starts_with(&kind));
    random.choice(tokens).unwrap_or(0..0)
}

fn anywhere(text: &str, random: &mut Rng) -> usize {
    (0..=random.usize(..=text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or_default()
}

impl Mutator {
    pub fn new(donors: Vec<String>, is_long_run: bool) -> Self {
        Self { donors, most_repeats: if is_long_run { 30_000 } else { 600 } }
    }

    pub fn mutate(&self, text: &str, random: &mut Rng) -> String {
        let mut text = text.to_owned();
        loop {
            let (range, replacement) = self.edit(&text, random);
            text.replace_range(range, &replacement);
            if text.len() > MOST_BYTES / 4 || random.u8(..3) > 0 {
                return text;
            }
        }
    }

    fn edit(&self, text: &str, random: &mut Rng) -> (Range<usize>, String) {
        let donor = if random.bool() { text } else { &self.donors[random.usize(..self.donors.len())] };
        let range = part(text, random);
        let oddity = ODDITIES[random.usize(..ODDITIES.len())].to_owned();
        let borrowed = donor[part(donor, random)].to_owned();
        let mut like_for_like =
            |kind: fn(char) -> bool| (token_of(text, random, kind), donor[token_of(donor, random, kind)].to_owned());
        let [word, mark] = [like_for_like(char::is_alphabetic), like_for_like(|mark| mark.is_ascii_punctuation())];
        match random.u8(..100) {
            0..10 => (range, String::new()),
            10..22 => (range, borrowed),
            22..34 => (range.start..range.start, borrowed),
            34..58 => word,
            58..68 => mark,
            68..78 => {
                (token_of(text, random, |digit| digit.is_ascii_digit()), ODDITIES[random.usize(..NUMBERS)].to_owned())
            }
            78..84 => (range, oddity),
            84..90 => {
                let inside = anywhere(text, random);
                (inside..inside, oddity)
            }
            90..93 => (anywhere(text, random)..text.len(), String::new()),
            93..97 => (range.clone(), text[range].repeat(2)),
            _ => (range.clone(), self.amplify(&text[range], random)),
        }
    }

    /// Puts a text in the place of a part of itself many times over, which makes deep nesting or a long list.
    fn amplify(&self, text: &str, random: &mut Rng) -> String {
        let inner = if random.bool() { part(text, random) } else { 0..0 };
        let before = &text[..inner.start];
        let after = &text[inner.end..];
        let times = [20, 240, 490, self.most_repeats][random.usize(..4)].min(MOST_BYTES / text.len().max(1));
        [&before.repeat(times), &text[inner], &after.repeat(times)].concat()
    }
}
