//! What all the grammars share: white space, labels, actions and faults.
//!
//! Every parser skips the white space before its token. The grammars need one token of look-ahead, so a parser that
//! has seen its first token fails for good, where the fault is.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while};
use nom::character::complete::satisfy;
use nom::combinator::{cut, opt, recognize, value};
use nom::error::{ErrorKind, ParseError};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded};
use nom::{Err, IResult, Offset, Parser};
use smallscope_core::{Diagnostic, FileId, Span, nearest_name};

use crate::model::{Action, Event, Names, Signature};

pub(super) type Parsed<'a, T> = IResult<&'a str, T, Fault<'a>>;

#[derive(Debug)]
pub(super) enum Fault<'a> {
    /// `what` should be at the start of `rest`.
    Expected { rest: &'a str, what: &'static str },
    /// `text` is well formed, and wrong.
    Invalid { text: &'a str, remarks: Box<(String, Option<String>)> },
}

impl<'a> ParseError<&'a str> for Fault<'a> {
    fn from_error_kind(rest: &'a str, _: ErrorKind) -> Self {
        Self::Expected { rest, what: "something else" }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub(super) fn invalid<'a>(text: &'a str, message: impl Into<String>) -> Err<Fault<'a>> {
    advised(text, message, None)
}

pub(super) fn advised<'a>(text: &'a str, message: impl Into<String>, help: Option<String>) -> Err<Fault<'a>> {
    Err::Failure(Fault::Invalid { text, remarks: Box::new((message.into(), help)) })
}

pub(super) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest_name(name, known).map(|near| format!("did you mean `{near}`?"))
}

/// Runs `parser` on the whole of a file.
pub(super) fn parse_file<'a, T>(
    file: FileId,
    source: &'a str,
    parser: impl FnOnce(&'a str) -> Parsed<'a, T>,
) -> Result<T, Diagnostic> {
    let whole = parser(source.trim_start_matches('\u{feff}')).and_then(|(rest, parsed)| match space(rest)?.0 {
        "" => Ok(parsed),
        rest => Err(Err::Failure(Fault::Expected { rest, what: "the end of the file" })),
    });
    whole.map_err(|error| match error {
        Err::Error(fault) | Err::Failure(fault) => describe(file, source, fault),
        Err::Incomplete(_) => unreachable!("no parser streams"),
    })
}

fn describe(file: FileId, source: &str, fault: Fault<'_>) -> Diagnostic {
    match fault {
        Fault::Invalid { text, remarks } => {
            Diagnostic { span: span_of(file, source, text), message: remarks.0, help: remarks.1 }
        }
        Fault::Expected { rest: "", what } => {
            let end = source.trim_end().len();
            Diagnostic::new(Span::new(file, end..end), format!("expected {what}, but the file ends here"))
        }
        Fault::Expected { rest, what } => {
            let first = rest.chars().next().map_or(0, char::len_utf8);
            let found = label(rest).map_or(&rest[..first], |(_, word)| word);
            let diagnostic = Diagnostic::new(span_of(file, source, found), format!("expected {what}, found `{found}`"));
            if rest.starts_with("//") {
                diagnostic.with_help("comments are written `/* like this */`")
            } else {
                diagnostic
            }
        }
    }
}

pub(crate) fn span_of(file: FileId, source: &str, part: &str) -> Span {
    let start = source.offset(part);
    Span::new(file, start..start + part.len())
}

/// The text from `start` up to `rest`.
pub(super) fn between<'a>(start: &'a str, rest: &'a str) -> &'a str {
    &start[..start.offset(rest)]
}

#[inline]
pub(super) fn space(input: &str) -> Parsed<'_, ()> {
    match input.as_bytes().first() {
        Some(next) if next.is_ascii_graphic() && *next != b'/' => Ok((input, ())),
        _ => blanks_and_comments(input),
    }
}

fn blanks_and_comments(input: &str) -> Parsed<'_, ()> {
    let mut rest = input.trim_start();
    while rest.starts_with("/*") {
        let comment: Parsed<'_, _> = delimited(tag("/*"), take_until("*/"), tag("*/")).parse(rest);
        rest = comment.map_err(|_| invalid(&rest[..2], "this comment is never closed"))?.0.trim_start();
    }
    Ok((rest, ()))
}

/// Names what `parser` reads, for the message if it is not there.
pub(super) fn named<'a, T>(
    what: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = Fault<'a>>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    move |input| {
        let (rest, ()) = space(input)?;
        parser.parse(rest).map_err(|error| match error {
            Err::Error(_) => Err::Error(Fault::Expected { rest, what }),
            failure => failure,
        })
    }
}

/// As [`named`], where nothing else may stand.
pub(super) fn expect<'a, T>(
    what: &'static str,
    parser: impl Parser<&'a str, Output = T, Error = Fault<'a>>,
) -> impl Parser<&'a str, Output = T, Error = Fault<'a>> {
    cut(named(what, parser))
}

pub(super) fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Fault<'a>> {
    preceded(space, tag(text))
}

pub(super) fn label(input: &str) -> Parsed<'_, &str> {
    let word =
        recognize((satisfy(char::is_alphabetic), take_while(|next: char| next.is_alphanumeric() || next == '_')));
    named("a name", word)(input)
}

/// A label, or a diagram's free text in quotes.
pub(super) fn name(input: &str) -> Parsed<'_, &str> {
    named("a name", alt((label, delimited(tag("\""), take_until("\""), tag("\"")))))(input)
}

/// `(a, b, c)`, with one item or more.
pub(super) fn parenthesised<'a, T>(
    item: impl Parser<&'a str, Output = T, Error = Fault<'a>>,
) -> impl Parser<&'a str, Output = Vec<T>, Error = Fault<'a>> {
    delimited(named("`(`", tag("(")), separated_list1(symbol(","), cut(item)), expect("`,` or `)`", tag(")")))
}

/// The message and the advice for a name that is not among the declared `names` of its `sort`.
pub(crate) fn undeclared(sort: &str, name: &str, names: &Names) -> (String, Option<String>) {
    let advice =
        suggestion(name, names.iter()).or_else(|| Some(format!("add it to `@{sort}{{...}}` in the signature")));
    (format!("the {sort} `{name}` is not declared"), advice)
}

pub(super) fn resolve<'a>(sort: &str, name: &'a str, names: &Names) -> Result<usize, Err<Fault<'a>>> {
    names
        .find(name)
        .ok_or_else(|| Err::Failure(Fault::Invalid { text: name, remarks: undeclared(sort, name, names).into() }))
}

/// `a!m` or `a?m`.
pub(super) fn action<'a>(input: &'a str, signature: &Signature) -> Parsed<'a, Action> {
    let direction = expect("`!` or `?`", alt((value(true, tag("!")), value(false, tag("?")))));
    let (rest, (lifeline, is_emission, message)) =
        (named("an action such as `a!m`", name), direction, expect("a message", name)).parse(input)?;
    let lifeline = resolve("lifeline", lifeline, &signature.lifelines)?;
    Ok((rest, Action::new(lifeline, is_emission, resolve("message", message, &signature.messages)?)))
}

/// An action, or `{a!m, b?m}`.
pub(super) fn event<'a>(input: &'a str, signature: &Signature) -> Parsed<'a, Event> {
    let (rest, brace) = opt(symbol("{")).parse(input)?;
    if brace.is_none() {
        return action(input, signature).map(|(rest, action)| (rest, Event::single(action)));
    }
    let members = separated_list1(symbol(","), cut(|input| action(input, signature)));
    let (rest, (actions, _)) = (members, expect("`,` or `}`", tag("}"))).parse(rest)?;
    Ok((rest, Event::of(actions).expect("the list has a member")))
}
