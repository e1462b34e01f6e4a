//! Text to tokens. Offsets refer to the text as given, so prose in a literate file is skipped, not removed.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, one_of, satisfy};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};
use smallscope_core::{Diagnostic, FileId, Source, Span};

use crate::token::{Kind, SYMBOLS, Token, keyword, temporal_keyword};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Alloy6,
    /// Alloy 4 and 5: `'` is part of names, the temporal keywords are free, and `disjoint` is `disj`.
    Legacy,
}

type Lexed<'a> = IResult<&'a str, &'a str, ()>;

/// The tokens of the parts of `text` in `regions`, then [`Kind::End`].
pub(crate) fn tokenize(
    file: FileId,
    text: &str,
    regions: &[Range<usize>],
    dialect: Dialect,
) -> Result<Vec<Token>, Diagnostic> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    for token in scan(file, text, regions, dialect) {
        tokens.push(token?);
    }
    let end = tokens.last().map_or(0, |last| last.span.range().end);
    tokens.push(Token { kind: Kind::End, span: Span::new(file, end..end) });
    Ok(tokens)
}

/// Each token or fault in turn.
pub(crate) fn scan(
    file: FileId,
    text: &str,
    regions: &[Range<usize>],
    dialect: Dialect,
) -> impl Iterator<Item = Result<Token, Diagnostic>> {
    regions.iter().flat_map(move |region| {
        let mut rest = &text[region.clone()];
        std::iter::from_fn(move || {
            rest = skip_trivia(rest);
            let start = region.end - rest.len();
            let (length, kind) = match token(Some(rest).filter(|rest| !rest.is_empty())?, dialect) {
                Ok((kind, length)) => (length, Ok(kind)),
                Err((length, message)) => (length, Err(message)),
            };
            rest = &rest[length..];
            let span = Span::new(file, start..start + length);
            Some(kind.map(|kind| Token { kind, span }).map_err(|message| Diagnostic::new(span, message)))
        })
    })
}

/// The name, possibly qualified or empty, that `offset` is in or next to.
pub fn name_around(text: &str, offset: usize) -> Range<usize> {
    let is_part = |c: char| continues_name(c, Dialect::Alloy6);
    let start = text[..offset].trim_end_matches(|c| is_part(c) || c == '/').len();
    let start = offset - text[start..offset].trim_start_matches('/').len();
    start..text.len() - text[offset..].trim_start_matches(is_part).len()
}

/// The parts of a file that hold Alloy: all of it, or the `alloy` fences after a Markdown front matter.
pub(crate) fn model_regions(name: &str, text: &str) -> Vec<Range<usize>> {
    let is_rule = |line: &str| line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) == "---";
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line))
    });
    let opens_front_matter = lines.next().is_some_and(|(_, line)| is_rule(line));
    if !opens_front_matter && !name.ends_with(".md") {
        return std::iter::once(0..text.len()).collect();
    }
    let mut regions = Vec::new();
    if opens_front_matter && lines.any(|(_, line)| is_rule(line)) {
        while let Some((fence, _)) = lines.find(|(_, line)| line.trim_end() == "```alloy") {
            let end = lines.find(|(_, line)| line.starts_with("```")).map_or(text.len(), |(close, _)| close.start);
            regions.push(fence.end..end);
        }
    }
    regions
}

/// Whether any part of a file counts as Alloy.
pub fn has_model(source: &Source) -> bool {
    !model_regions(&source.name, &source.text).is_empty()
}

/// The comments in a stretch of Alloy text that starts between two tokens.
pub fn comments(text: &str, dialect: Dialect) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Ok((after, comment)) = comment(rest) {
            found.push(comment);
            rest = after;
        } else {
            rest = &rest[token(rest, dialect).map_or_else(|(length, _)| length, |(_, length)| length)..];
        }
        rest = rest.trim_start();
    }
    found
}

/// The tokens of an expression without its brackets, with one spelling for synonyms such as `and` and `&&`.
pub fn significant_tokens(text: &str, dialect: Dialect) -> Vec<String> {
    let whole = std::iter::once(0..text.len()).collect::<Vec<_>>();
    let tokens = tokenize(FileId::from_index(0), text, &whole, dialect).unwrap_or_default();
    let spelling = |token: Token| match token.kind {
        Kind::OpenBrace | Kind::CloseBrace | Kind::OpenBracket | Kind::CloseBracket => None,
        Kind::OpenParen | Kind::CloseParen | Kind::End => None,
        Kind::Name | Kind::Text | Kind::BuiltinSig => Some(format!("`{}", &text[token.span.range()])),
        kind => Some(format!("{kind:?}")),
    };
    tokens.into_iter().filter_map(spelling).collect()
}

fn comment(input: &str) -> Lexed<'_> {
    let line = (alt((tag("--"), tag("//"))), take_till(|c| c == '\n' || c == '\r'));
    let block = (tag("/*"), take_until("*/"), tag("*/"));
    alt((recognize(line), recognize(block))).parse(input)
}

fn skip_trivia(mut input: &str) -> &str {
    loop {
        input = input.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        match input.starts_with(['-', '/']).then(|| comment(input)) {
            Some(Ok((rest, _))) => input = rest,
            _ => return input,
        }
    }
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '_' | '$' | '\u{a2}'..='\u{a5}' | '\u{20a0}'..='\u{20c0}')
}

pub fn continues_name(c: char, dialect: Dialect) -> bool {
    let is_accent = matches!(c, '\u{300}'..='\u{36f}');
    starts_name(c) || c.is_numeric() || c == '"' || is_accent || (c == '\'' && dialect == Dialect::Legacy)
}

fn word(input: &str, dialect: Dialect) -> Lexed<'_> {
    recognize((satisfy(starts_name), take_while(|c| continues_name(c, dialect)))).parse(input)
}

fn digits(input: &str) -> Lexed<'_> {
    take_while1(|c: char| c.is_alphanumeric() || c == '_').parse(input)
}

fn string(input: &str) -> Lexed<'_> {
    let piece = alt((is_not("\"\\\r\n"), recognize((char('\\'), one_of("\\\"n")))));
    recognize((char('"'), many0_count(piece), char('"'))).parse(input)
}

fn number_value(text: &str) -> Option<i32> {
    let in_radix = |digits: &str, radix| i32::from_str_radix(&digits.replace('_', ""), radix).ok();
    match text.split_at_checked(2) {
        Some(("0x", digits)) => in_radix(digits, 16).filter(|_| digits.replace('_', "").len().is_multiple_of(2)),
        Some(("0b", digits)) => in_radix(digits, 2),
        _ => text.parse().ok(),
    }
}

/// The kind and length of the token that starts `input`, or the length of the fault and a message.
fn token(input: &str, dialect: Dialect) -> Result<(Kind, usize), (usize, String)> {
    if let Ok((_, word)) = word(input, dialect) {
        let of_dialect = || match dialect {
            Dialect::Alloy6 => temporal_keyword(word),
            Dialect::Legacy => (word == "disjoint").then_some(Kind::Disj),
        };
        return Ok((keyword(word).or_else(of_dialect).unwrap_or(Kind::Name), word.len()));
    }
    let first = input.chars().next().unwrap_or_default();
    if let (true, Ok((_, text))) = (first.is_ascii_digit(), digits(input)) {
        return number_value(text).map(|value| (Kind::Number(value), text.len())).ok_or_else(|| {
            let message = match text.bytes().all(|byte| byte.is_ascii_digit()) {
                true => "this number is too large",
                false if text.starts_with("0x") => "a hexadecimal number has pairs of digits, and is below 2^31",
                false => "a name cannot start with a digit",
            };
            (text.len(), message.to_owned())
        });
    }
    if first == '"' {
        return match string(input) {
            Ok((_, "\"\"")) => Err((2, "a string cannot be empty".to_owned())),
            Ok((rest, text)) if rest.starts_with(|c| continues_name(c, dialect)) => {
                Err((text.len(), "a string cannot be directly followed by a name".to_owned()))
            }
            Ok((_, text)) => Ok((Kind::Text, text.len())),
            Err(_) => Err((1, r#"this string is not closed on its line, or has an escape other than \\ \" \n"#.into())),
        };
    }
    if input.starts_with("/*") {
        return Err((2, "this comment is never closed".to_owned()));
    }
    let symbol = SYMBOLS.iter().find(|(text, _)| text.as_bytes()[0] == input.as_bytes()[0] && input.starts_with(text));
    symbol
        .map(|&(text, kind)| (kind, text.len()))
        .ok_or_else(|| (first.len_utf8(), format!("the character `{}` has no meaning in Alloy", first.escape_debug())))
}
