//! The statements of a Mermaid sequence diagram.

use smallscope_core::Diagnostic;

use super::{Arrow, Frame, Line, Statement, Statements, is_among, keyword};

/// The longer of two that start alike comes first.
const ARROWS: &str = r"<<-->> <<->> -->> ->> --> -> --) -) --|\ -|\ --|/ -|/ --\\ -\\ --// -//";
const BACKWARD_ARROWS: &str = r"/|-- /|- \|-- \|- //-- //- \\-- \\-";
/// These are looked for last, since a name may have `-x` in it.
const CROSSES: &str = "--x -x --X -X";
const DECORATIONS: &str =
    "note title acctitle accdescr autonumber activate deactivate destroy link links properties details";

pub(super) fn statements(lines: &[Line]) -> Result<Statements, Diagnostic> {
    let mut found = Statements::new();
    let mut lines = lines.iter();
    while let Some(line) = lines.next() {
        let (word, rest) = keyword(&line.text);
        let closing = match &line.text {
            text if text.starts_with("%%{") => Some("}%%"),
            _ if word == "accdescr" && rest.starts_with('{') => Some("}"),
            _ => None,
        };
        if let Some(closing) = closing {
            let mut block = std::iter::once(line).chain(lines.by_ref());
            block
                .find(|line| line.text.contains(closing))
                .ok_or_else(|| Diagnostic::new(line.span, "this is never closed"))?;
            continue;
        }
        for text in pieces(&line.text) {
            let own = statement(text).ok_or_else(|| {
                let fault = Diagnostic::new(line.span, "this is no statement of a Mermaid sequence diagram");
                fault.with_help("a message is written `Alice->>Bob: text`, and a `;` in its text `#59;`")
            })?;
            found.extend(own.into_iter().map(|statement| (line.span, statement)));
        }
    }
    Ok(found)
}

/// A `;` ends a statement and a `#` starts a comment, except in an entity such as `#59;`. A statement that begins
/// with `%` is a comment too: Mermaid documents `%%`, and takes one.
fn pieces(line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut position = 0;
    while !line[start..].trim_start().starts_with('%') {
        let end = line[position..].find([';', '#']).map_or(line.len(), |found| position + found);
        let after_name = line[end..].strip_prefix('#').map(|rest| rest.trim_start_matches(char::is_alphanumeric));
        if let Some(rest) = after_name.and_then(|rest| rest.strip_prefix(';')) {
            position = line.len() - rest.len();
            continue;
        }
        pieces.push(line[start..end].trim());
        if !line[end..].starts_with(';') {
            break;
        }
        start = end + 1;
        position = start;
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

fn statement(text: &str) -> Option<Vec<Statement>> {
    let (word, rest) = keyword(text);
    let is_alone = text[..text.len() - rest.len()].ends_with(char::is_whitespace) || rest.is_empty();
    let open = |frame| Statement::Open(frame, rest.to_owned());
    if !is_alone && let Some(arrows) = arrows(text) {
        return Some(arrows);
    }
    Some(vec![match word.as_str() {
        "create" => participant(keyword(rest).1)?,
        "participant" | "actor" => participant(rest)?,
        "alt" => open(Frame::Alt),
        "opt" => open(Frame::Opt),
        "loop" => open(Frame::Loop),
        "par" | "par_over" => open(Frame::Par),
        "break" => open(Frame::Break),
        "critical" => open(Frame::Critical),
        "rect" | "box" => Statement::Open(Frame::Group, String::new()),
        "else" | "and" | "option" => Statement::Else,
        "end" => Statement::End,
        word if is_among(DECORATIONS, word) => return Some(Vec::new()),
        _ => return arrows(text),
    }])
}

fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    ["wrap:", "nowrap:"].iter().find_map(|prefix| text.trim_start_matches(':').strip_prefix(prefix)).unwrap_or(text)
}

fn participant(text: &str) -> Option<Statement> {
    let (head, label) = text.split_once(" as ").map_or((text, None), |(head, label)| (head, Some(unwrapped(label))));
    let (id, settings) = head.split_once("@{").unwrap_or((head, ""));
    let alias = settings.split_once("\"alias\"").and_then(|(_, rest)| rest.split('"').nth(1));
    let id = Some(id.trim()).filter(|id| !id.is_empty())?;
    Some(Statement::Participant { id: id.to_owned(), label: label.or(alias).map(str::to_owned) })
}

fn arrows(text: &str) -> Option<Vec<Statement>> {
    let (head, label) = text.split_once(':')?;
    let first_of = |arrows: &'static str| {
        arrows.split(' ').filter_map(|arrow| Some((head.find(arrow)?, arrow))).min_by_key(|&(place, _)| place)
    };
    let (place, shaft) = first_of(ARROWS).or_else(|| first_of(BACKWARD_ARROWS)).or_else(|| first_of(CROSSES))?;
    let from = head[..place].trim().trim_end_matches("()").trim();
    let to = head[place + shaft.len()..].trim().trim_start_matches("()").trim_start_matches(['+', '-']).trim();
    if from.is_empty() || to.is_empty() {
        return None;
    }
    let arrow = Arrow {
        from: Some(from.to_owned()),
        to: Some(to.to_owned()),
        label: unwrapped(label).to_owned(),
        is_dashed: shaft.contains("--"),
        may_be_lost: is_among(CROSSES, shaft),
        is_beside_previous: false,
    };
    let back = (shaft.starts_with('<') && from != to).then(|| Arrow { is_beside_previous: true, ..arrow.reversed() });
    let forth = if is_among(BACKWARD_ARROWS, shaft) { arrow.reversed() } else { arrow };
    Some([forth].into_iter().chain(back).map(Statement::Arrow).collect())
}
