//! The statements of a PlantUML sequence diagram.

use nom::branch::alt;
use nom::bytes::complete::{is_a, tag, tag_no_case, take_until, take_while1};
use nom::character::complete::{digit1, one_of, space0, space1};
use nom::combinator::{opt, peek, recognize};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};
use rustc_hash::FxHashSet;
use smallscope_core::Diagnostic;

use super::{Arrow, Frame, Line, Statement, Statements, is_among, keyword};

const PARTICIPANTS: &str = "participant actor boundary control entity database collections queue";
const DECORATIONS: &str = "\
    autonumber hide show skin scale newpage ignore box endbox mainframe footbox minwidth rotate destroy left right \
    center top allowmixing allow_mixing skinparam skinparamlocked sprite title header footer caption legend note hnote \
    rnote url set";
/// Words that start a line in other kinds of diagram only.
const OTHER_KINDS: &str =
    "class interface enum abstract component state usecase object package node rectangle cloud folder artifact";

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// Whether the lines are those of a class, state or activity diagram, or the like.
pub(super) fn is_of_another_kind(lines: &[Line]) -> bool {
    let mut lines = lines.iter();
    while let Some(line) = lines.next() {
        let (word, rest) = keyword(&line.text);
        let is_declaration =
            is_among(OTHER_KINDS, &word) && rest.starts_with(|next: char| next.is_alphabetic() || next == '"');
        match word.as_str() {
            _ if line.text.starts_with("/'") => skip_until(line, &mut lines, |text| text.contains("'/")),
            _ if message(&line.text).is_ok() => return false,
            "participant" => return false,
            _ if is_declaration || line.text == "start" || line.text.starts_with("[*]") => return true,
            _ => drop(skip_block(line, &mut lines)),
        }
    }
    false
}

fn skip_until<'a>(first: &'a Line, lines: &mut impl Iterator<Item = &'a Line>, is_last: impl Fn(&str) -> bool) {
    std::iter::once(first).chain(lines).find(|line| is_last(&line.text));
}

/// If `first` opens a block of text or of styles, skips the rest of that.
fn skip_block<'a>(first: &Line, lines: &mut impl Iterator<Item = &'a Line>) -> Result<(), Diagnostic> {
    let text = first.text.trim_start_matches(['/', '&', ' ']);
    let (word, rest) = keyword(text);
    let (word, rest) = if is_among("left right center", &word) { keyword(rest) } else { (word, rest) };
    let is_one_line = rest.split('"').step_by(2).any(|unquoted| unquoted.contains(':')) || rest.starts_with('"');
    let endings = match word.as_str() {
        "note" | "hnote" | "rnote" if !is_one_line => "endnote endhnote endrnote".to_owned(),
        "ref" if !is_one_line => "endref end".to_owned(),
        "title" | "header" | "footer" | "caption" if rest.is_empty() => format!("end{word}"),
        "legend" if rest.split_whitespace().all(|place| is_among("left right center top bottom", place)) => {
            "endlegend".to_owned()
        }
        "skinparam" | "sprite" if rest.ends_with('{') => "}".to_owned(),
        _ if text.starts_with("<style>") && !text.ends_with("</style>") => "</style>".to_owned(),
        word if is_among(PARTICIPANTS, word) && rest.ends_with('[') => "]".to_owned(),
        _ => return Ok(()),
    };
    let mut depth = 0;
    for line in lines {
        depth += i32::from(endings == "}" && line.text.ends_with('{'));
        if is_among(&endings, &line.text.to_lowercase().replace([' ', '\t'], "")) {
            depth -= 1;
        }
        if depth < 0 {
            return Ok(());
        }
    }
    Err(Diagnostic::new(first.span, "this block is never closed"))
}

/// What `return` needs to know.
#[derive(Default)]
struct Calls {
    last: Option<Arrow>,
    /// The messages that have activated their recipients.
    active: Vec<Arrow>,
    is_automatic: bool,
}

impl Calls {
    fn note(&mut self, arrow: &Arrow, marks: &str) {
        let is_automatic = self.is_automatic && marks.is_empty();
        if marks.contains("--") || is_automatic && arrow.is_dashed {
            self.active.pop();
        }
        if marks.contains("++") || is_automatic && !arrow.is_dashed {
            self.active.push(arrow.clone());
        }
        self.last = Some(arrow.clone());
    }

    fn reply(&mut self, label: &str) -> Option<Arrow> {
        let call = self.active.pop().or(self.last.take())?.reversed();
        self.last =
            Some(Arrow { from: call.from, to: call.to, label: label.to_owned(), is_dashed: true, ..Arrow::default() });
        self.last.clone()
    }
}

pub(super) fn statements(lines: &[Line]) -> Result<Statements, Diagnostic> {
    let mut found = Statements::new();
    let mut calls = Calls::default();
    let mut lines = lines.iter();
    while let Some(line) = lines.next() {
        if let Ok((_, (statements, marks))) = message(&line.text) {
            if let Some(Statement::Arrow(arrow)) = statements.last() {
                calls.note(arrow, marks);
            }
            found.extend(statements.into_iter().map(|statement| (line.span, statement)));
            continue;
        }
        skip_block(line, &mut lines)?;
        let own = statement(&line.text, &mut calls).map_err(|message| Diagnostic::new(line.span, message))?;
        found.extend(own.map(|statement| (line.span, statement)));
    }
    // A participant keeps the label that it first had.
    let mut declared = FxHashSet::default();
    found.retain(
        |(_, statement)| !matches!(statement, Statement::Participant { id, .. } if !declared.insert(id.clone())),
    );
    Ok(found)
}

fn statement(text: &str, calls: &mut Calls) -> Result<Option<Statement>, &'static str> {
    const UNKNOWN: &str = "this is no statement of a PlantUML sequence diagram";
    let (word, rest) = keyword(text.trim_start_matches(['/', '&', ' ']));
    let label = without_colours(rest);
    let open = |frame| Statement::Open(frame, label.to_owned());
    Ok(Some(match word.as_str() {
        "alt" => open(Frame::Alt),
        "opt" => open(Frame::Opt),
        "loop" => open(Frame::Loop),
        "par" | "par2" => open(Frame::Par),
        "break" => open(Frame::Break),
        "group" | "critical" | "partition" => open(Frame::Group),
        "else" | "also" => Statement::Else,
        "end" if rest.eq_ignore_ascii_case("box") => return Ok(None),
        "end" => Statement::End,
        "ref" => Statement::Ignored("`ref` has no meaning here: what it refers to is not part of the model".to_owned()),
        "return" => Statement::Arrow(calls.reply(label).ok_or("there is no message to return from")?),
        "activate" | "deactivate" | "autoactivate" => {
            match word.as_str() {
                "activate" => calls.active.extend(calls.last.clone()),
                "deactivate" => drop(calls.active.pop()),
                _ => calls.is_automatic = !rest.eq_ignore_ascii_case("off"),
            }
            return Ok(None);
        }
        "create" => {
            let (kind, name) = keyword(rest);
            party(if is_among(PARTICIPANTS, &kind) && !name.is_empty() { name } else { rest })
                .map_err(|_| UNKNOWN)?
                .1
                .declared()
        }
        word if is_among(PARTICIPANTS, word) => party(rest).map_err(|_| UNKNOWN)?.1.declared(),
        word if is_among(DECORATIONS, word) => return Ok(None),
        _ if text.starts_with('{') => {
            Statement::Ignored("a duration has no meaning here; a mapping can set a deadline".to_owned())
        }
        _ if ["==", "...", "…", "||", "<style>"].iter().any(|start| text.starts_with(start)) => return Ok(None),
        _ if (code, space0, is_a("+-"))
            .parse(text)
            .is_ok_and(|(rest, (.., marks))| marks.len() == 2 && without_colours(rest.trim()).is_empty()) =>
        {
            return Ok(None);
        }
        _ => return Err(UNKNOWN),
    }))
}

fn without_colours(mut text: &str) -> &str {
    while text.starts_with('#') {
        text = text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start());
    }
    text
}

struct Party<'a> {
    id: &'a str,
    label: Option<&'a str>,
}

impl Party<'_> {
    fn declared(&self) -> Statement {
        Statement::Participant { id: self.id.to_owned(), label: self.label.map(str::to_owned) }
    }
}

fn code(input: &str) -> Parsed<'_, &str> {
    take_while1(|next: char| next.is_alphanumeric() || "_.@".contains(next))(input)
}

fn quoted(input: &str) -> Parsed<'_, &str> {
    delimited(tag("\""), take_until("\""), tag("\"")).parse(input)
}

fn party(input: &str) -> Parsed<'_, Party<'_>> {
    let named = || (space1, tag_no_case("as"), space1);
    alt((
        (quoted, named(), code).map(|(label, _, id)| Party { id, label: Some(label) }),
        (code, named(), quoted).map(|(id, _, label)| Party { id, label: Some(label) }),
        (code, named(), code).map(|(label, _, id)| Party { id, label: Some(label) }),
        alt((code, quoted)).map(|id| Party { id, label: None }),
    ))
    .parse(input)
}

/// A participant, or `None` for an edge of the picture.
fn end(input: &str) -> Parsed<'_, Option<Party<'_>>> {
    alt((party.map(Some), one_of("[]?").map(|_| None))).parse(input)
}

/// The statements of an arrow, the last being the arrow itself, and its marks for activation.
fn message(input: &str) -> Parsed<'_, (Vec<Statement>, &str)> {
    let anchor = || opt((tag("{"), code, tag("}"), space0));
    let style = || opt((tag("["), take_until("]"), tag("]")));
    let slope = || opt((tag("("), digit1, tag(")")));
    let (rest, (beside, _, left, _)) = (opt((tag("&"), space0)), anchor(), opt(end), space0).parse(input)?;
    let (rest, (left_mark, left_head, _)) = (opt(one_of("oxOX")), opt(is_a("</\\")), slope()).parse(rest)?;
    let (rest, shaft) = recognize((opt(is_a("-")), style(), opt(is_a("-")))).parse(rest)?;
    let right_mark = opt(terminated(one_of("oxOX"), peek((alt((space1, peek(is_a("]?")))), end))));
    let (rest, (right_head, right_mark, _, _)) = (opt(is_a(">/\\")), right_mark, slope(), space0).parse(rest)?;
    let (rest, right) = opt(end).parse(rest)?;
    let (rest, copies) = nom::multi::many0(preceded((space0, tag("&"), space0), party)).parse(rest)?;
    let (rest, marks) = delimited((space0, anchor()), opt(is_a("+-*! ")), space0).parse(rest)?;
    let (decoration, label) = match rest.split_once("]]").filter(|_| rest.starts_with("[[")) {
        Some((_, rest)) => rest.split_once(':').unwrap_or((rest, "")),
        None => rest.split_once(':').unwrap_or((rest, "")),
    };
    let [left, right] = [left, right].map(Option::flatten);
    let has_head = left_head.or(right_head).is_some();
    let points_right = right_head.is_some() || !has_head && right_mark.is_some();
    let points_left = left_head.is_some() || !has_head && !points_right && left_mark.is_some();
    let is_arrow = shaft.contains('-') && (points_left || points_right) && (left.is_some() || right.is_some());
    if !is_arrow || !(decoration.trim().is_empty() || decoration.trim().starts_with(['#', '<'])) {
        return Err(nom::Err::Error(()));
    }
    let id = |party: &Option<Party<'_>>| party.as_ref().map(|party| party.id.to_owned());
    let dashes = shaft.split(['[', ']']).step_by(2).map(str::len).sum::<usize>();
    let rightward = Arrow {
        from: id(&left),
        to: id(&right),
        label: label.trim().to_owned(),
        is_dashed: dashes > 1 || shaft.contains("dashed") || shaft.contains("dotted"),
        may_be_lost: matches!(right_mark, Some('x' | 'X')),
        is_beside_previous: beside.is_some(),
    };
    let leftward = Arrow { may_be_lost: matches!(left_mark, Some('x' | 'X')), ..rightward.reversed() };
    let mut arrows = Vec::from_iter(points_right.then(|| rightward.clone()));
    let is_beside_previous = beside.is_some() || points_right;
    let is_twice = points_right && rightward.from == rightward.to;
    arrows.extend((points_left && !is_twice).then_some(Arrow { is_beside_previous, ..leftward }));
    let copy =
        |party: &Party<'_>| Arrow { to: Some(party.id.to_owned()), is_beside_previous: true, ..rightward.clone() };
    arrows.extend(copies.iter().map(copy));
    arrows.retain(|_| !shaft.contains("hidden"));
    let parties = left.iter().chain(&right).map(Party::declared);
    Ok(("", (parties.chain(arrows.into_iter().map(Statement::Arrow)).collect(), marks.unwrap_or_default())))
}
