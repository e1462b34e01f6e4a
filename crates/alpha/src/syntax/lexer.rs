use smallscope_core::{Diagnostic, FileId, Span};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A word, or an operator in parentheses.
    Word(&'a str),
    Operator(&'a str),
    /// Punctuation, a keyword or a directive.
    Mark(&'a str),
    Int(i64),
    Char(char),
    Text(String),
    End,
}

const KEYWORDS: [&str; 19] = [
    "is",
    "namespace",
    "infixl",
    "infixn",
    "infixr",
    "type",
    "name_type",
    "cnst",
    "func",
    "pred",
    "prop",
    "lambda",
    "forall",
    "exists",
    "new",
    "true",
    "false",
    "not",
    "_",
];
const RESERVED_OPERATORS: [&str; 14] = ["=", "~=", "|", "=>", "->", "-->", "@", "?", "?-", "!", "#", "\\", "~", "$"];
pub(super) const DIRECTIVES: [&str; 11] = [
    "#use",
    "#trace",
    "#type",
    "#quit",
    "#open",
    "#help",
    "#check",
    "#validate",
    "#invalidate",
    "#save_to_file",
    "#query",
];
/// `(***)` names an operator, but a longer row of stars is a comment.
const LONGEST_STARRED_OPERATOR: usize = 4;

pub(crate) fn is_operator_character(character: char) -> bool {
    "|*+<>=-&^$#@!~?\\".contains(character)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '\''
}

fn prefix(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|character| !accepts(character)).unwrap_or(text.len())]
}

/// A message, and how many bytes it is about.
type Fault = (&'static str, usize);

pub(crate) fn tokens(file: FileId, text: &str) -> Result<Vec<(Token<'_>, Span)>, Diagnostic> {
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let mut start = 0;
    let mut end_of_last = 0;
    while start < text.len() {
        let (token, length) = next(&text[start..])
            .map_err(|(message, length)| Diagnostic::new(Span::new(file, start..start + length), message))?;
        if let Some(token) = token {
            end_of_last = start + length;
            tokens.push((token, Span::new(file, start..end_of_last)));
        }
        start += length;
    }
    tokens.push((Token::End, Span::new(file, end_of_last..end_of_last)));
    Ok(tokens)
}

/// The token at the start of `text`, or none for a blank or a comment, and its length.
fn next(text: &str) -> Result<(Option<Token<'_>>, usize), Fault> {
    let mut characters = text.chars();
    let first = characters.next().unwrap_or_default();
    let second = characters.next().unwrap_or_default();
    let mark = |length: usize| (Token::Mark(&text[..length]), length);
    let (token, length) = match (first, second) {
        _ if first.is_whitespace() || first == '\u{feff}' => return Ok((None, first.len_utf8())),
        ('%', _) => return Ok((None, prefix(text, |character| !matches!(character, '\n' | '\r')).len())),
        ('/', '*') => return text[2..].find("*/").map(|end| (None, end + 4)).ok_or(("this comment is not closed", 2)),
        ('(', _) => match parenthesised_operator(text) {
            Some(operator) => (Token::Word(operator), operator.len() + 2),
            None if second == '*' => return nested_comment(text).map(|length| (None, length)),
            None => mark(1),
        },
        ('*', ')' | '/') => return Err(("this closes a comment, but none is open", 2)),
        (':', '-' | ':') => mark(2),
        (')' | '[' | ']' | '{' | '}' | '.' | ',' | ':' | ';' | '/', _) => mark(1),
        ('0'..='9', _) | ('-', '0'..='9') => {
            let length = 1 + prefix(&text[1..], |character| character.is_ascii_digit()).len();
            (Token::Int(text[..length].parse().map_err(|_| ("this number does not fit in 64 bits", length))?), length)
        }
        ('"', _) => string(text)?,
        ('\'', _) => character(text).ok_or(("expected one character between single quotes", 1))?,
        _ if is_word_character(first) => {
            let word = prefix(text, is_word_character);
            (if KEYWORDS.contains(&word) { Token::Mark(word) } else { Token::Word(word) }, word.len())
        }
        _ if is_operator_character(first) => {
            let directive = &text[..1 + prefix(&text[1..], is_word_character).len()];
            match prefix(text, is_operator_character) {
                _ if DIRECTIVES.contains(&directive) => mark(directive.len()),
                operator if RESERVED_OPERATORS.contains(&operator) => mark(operator.len()),
                operator => (Token::Operator(operator), operator.len()),
            }
        }
        _ => return Err(("this character has no meaning outside strings and comments", first.len_utf8())),
    };
    Ok((Some(token), length))
}

fn parenthesised_operator(text: &str) -> Option<&str> {
    let operator = prefix(&text[1..], is_operator_character);
    let is_comment = operator.starts_with('*') && operator.len() > LONGEST_STARRED_OPERATOR;
    let is_closed = text[1 + operator.len()..].starts_with(')');
    (is_closed && !operator.is_empty() && !is_comment && operator != "!").then_some(operator)
}

fn nested_comment(text: &str) -> Result<usize, Fault> {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        match text.as_bytes().get(at..at + 2).ok_or(("this comment is not closed", 2))? {
            b"(*" => (depth, at) = (depth + 1, at + 2),
            b"*)" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Ok(at)
}

/// The character at the start of quoted text, and its length. A backslash that starts no escape stands for itself.
fn quoted(text: &str) -> Option<(char, usize)> {
    let mut characters = text.chars();
    Some(match (characters.next()?, characters.next()) {
        ('\\', Some('n')) => ('\n', 2),
        ('\\', Some('t')) => ('\t', 2),
        ('\\', Some(escaped @ ('\\' | '\'' | '"'))) => (escaped, 2),
        (plain, _) => (plain, plain.len_utf8()),
    })
}

fn character(text: &str) -> Option<(Token<'_>, usize)> {
    let (character, length) = quoted(&text[1..])?;
    let closed = text[1 + length..].starts_with('\'').then_some((Token::Char(character), length + 2));
    closed.or(text.starts_with("'\\'").then_some((Token::Char('\\'), 3)))
}

fn string(text: &str) -> Result<(Token<'_>, usize), Fault> {
    let mut content = String::new();
    let mut at = 1;
    while !text[at..].starts_with('"') {
        if let Some(continuation) = ["\\\r\n", "\\\n"].iter().find(|ending| text[at..].starts_with(**ending)) {
            at += continuation.len();
            continue;
        }
        let next = quoted(&text[at..]).filter(|_| !text[at..].starts_with(['\n', '\r']));
        let (character, length) = next.ok_or(("this string is not closed on its line", 1))?;
        content.push(character);
        at += length;
    }
    Ok((Token::Text(content), at + 1))
}
