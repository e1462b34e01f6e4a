//! Splits text into tokens. It never fails: a fault is a token, which matters only if the parser gets to see it.

use smallscope_core::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Character,
    Text,
    Symbol,
    Invalid(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Not if it is the name of a macro that was met inside that macro.
    pub may_expand: bool,
}

/// Longer ones first.
const SYMBOLS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##",
];

/// The last token is [`Kind::End`].
pub fn tokens(file: FileId, text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut offset = 0;
    let mut starts_line = true;
    let mut follows_space = false;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if let Some(length) = blank_length(rest, first) {
            starts_line |= matches!(first, '\n' | '\r');
            follows_space = true;
            offset += length;
            continue;
        }
        let (kind, length) = token_at(rest, first);
        let span = Span::new(file, offset..offset + length);
        tokens.push(Token { kind, text: &rest[..length], span, starts_line, follows_space, may_expand: true });
        offset = if rest.starts_with("/*") { text.len() } else { offset + length };
        starts_line = false;
        follows_space = false;
    }
    let end = tokens.last().map_or(0, |last| last.span.range().end);
    let span = Span::new(file, end..end);
    tokens.push(Token { kind: Kind::End, text: "", span, starts_line: true, follows_space, may_expand: true });
    tokens
}

/// The length of the space, comment or escaped line break that `rest` starts with.
fn blank_length(rest: &str, first: char) -> Option<usize> {
    match first {
        '/' if rest.starts_with("//") => Some(line_comment_length(rest)),
        '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|end| end + 4),
        '\\' => splice_length(rest),
        _ => (first.is_whitespace() || first == '\u{feff}').then(|| first.len_utf8()),
    }
}

fn splice_length(rest: &str) -> Option<usize> {
    ["\\\r\n", "\\\n", "\\\r"].into_iter().find(|splice| rest.starts_with(splice)).map(str::len)
}

fn line_comment_length(rest: &str) -> usize {
    let mut length = 0;
    while let Some(found) = rest[length..].find(['\n', '\r', '\\']) {
        length += found;
        if !rest[length..].starts_with('\\') {
            return length;
        }
        length += splice_length(&rest[length..]).unwrap_or(1);
    }
    rest.len()
}

fn token_at(rest: &str, first: char) -> (Kind, usize) {
    let is_in_name = |next: char| next.is_alphanumeric() || next == '_' || next == '$';
    match first {
        '0'..='9' => (Kind::Number, number_length(rest)),
        '.' if rest[1..].starts_with(|next: char| next.is_ascii_digit()) => (Kind::Number, number_length(rest)),
        '"' => quoted(rest, '"', Kind::Text),
        '\'' => quoted(rest, '\'', Kind::Character),
        '/' if rest.starts_with("/*") => (Kind::Invalid("this comment is never closed"), 2),
        _ if is_in_name(first) => {
            let length = rest.find(|next| !is_in_name(next)).unwrap_or(rest.len());
            match (&rest[..length], rest[length..].chars().next()) {
                ("L" | "u" | "U" | "u8", Some(quote @ ('"' | '\''))) => {
                    let (kind, quoted_length) = token_at(&rest[length..], quote);
                    (kind, length + quoted_length)
                }
                _ => (Kind::Name, length),
            }
        }
        ';' | ',' | '(' | ')' | '[' | ']' | '{' | '}' => (Kind::Symbol, 1),
        _ if "+-*/%&|^~!<>=?:.#".contains(first) => {
            (Kind::Symbol, SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)).map_or(1, str::len))
        }
        _ => (Kind::Invalid("this character has no meaning in C"), first.len_utf8()),
    }
}

fn number_length(rest: &str) -> usize {
    let ends = |pair: &[u8]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => false,
        _ => !pair[1].is_ascii_alphanumeric() && !matches!(pair[1], b'.' | b'_'),
    };
    rest.as_bytes().windows(2).position(ends).map_or(rest.len(), |last| last + 1)
}

fn quoted(rest: &str, quote: char, kind: Kind) -> (Kind, usize) {
    let mut is_escaped = false;
    let mut end = rest.len();
    for (offset, character) in rest.char_indices().skip(1) {
        match character {
            '\r' if is_escaped && rest[offset..].starts_with("\r\n") => {}
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '\n' | '\r' => {
                end = offset;
                break;
            }
            _ if character == quote => return (kind, offset + 1),
            _ => {}
        }
    }
    (Kind::Invalid("this quote is never closed"), end)
}
