//! Cuts logs of any format into rows.

use std::borrow::Cow;

use smallscope_core::{Diagnostic, FileId, Sources, Span};
use smallvec::SmallVec;

use super::format::rotation;
use super::json::{self, Json};
use super::table::Table;
use super::{LogFormat, Mapper, spans};
use crate::read::span_of;

/// About how much of a text one thread reads at a time.
const PIECE_BYTES: usize = 256 << 10;

pub(crate) struct Row<'a> {
    pub span: Span,
    /// What a pattern is matched against.
    pub text: &'a str,
    /// One for each of the mapper's fields. It is empty where the row has none.
    pub values: &'a [&'a str],
    pub is_plain_text: bool,
    /// It is the end of a span.
    pub is_reply: bool,
}

pub(super) type Visit<'v> = &'v mut dyn FnMut(&Row<'_>) -> Result<(), Diagnostic>;

/// Counts what gives no event, or lacks something. Each kind has its words for one and for many, and its first place.
#[derive(Default)]
pub(crate) struct Skips(Vec<([String; 2], usize, Span)>);

impl Skips {
    pub fn note(&mut self, words: [&str; 2], place: Span) {
        self.add(words, 1, place);
    }

    pub fn append(&mut self, later: Self) {
        later.0.iter().for_each(|([one, many], count, place)| self.add([one, many], *count, *place));
    }

    fn add(&mut self, words: [&str; 2], more: usize, place: Span) {
        match self.0.iter_mut().find(|(own, ..)| own[0] == words[0]) {
            Some((_, count, _)) => *count += more,
            None => self.0.push((words.map(str::to_owned), more, place)),
        }
    }

    pub fn sentences<'a>(&'a self, sources: &'a Sources) -> impl Iterator<Item = String> + 'a {
        self.0.iter().map(|([one, many], count, place)| {
            let source = &sources[place.file];
            let at = format!("{}:{}", source.name, source.locate(&[place.start])[0].line);
            if *count == 1 { format!("1 {one}, at {at}.") } else { format!("{count} {many}, the first at {at}.") }
        })
    }
}

/// What reading found besides the rows.
#[derive(Default)]
pub(super) struct Findings {
    pub skips: Skips,
    /// By file, how many rows were comments that look like events.
    pub commented: Vec<(FileId, usize)>,
}

impl Findings {
    pub fn append(&mut self, later: Self) {
        self.skips.append(later.skips);
        self.commented.extend(later.commented);
    }
}

pub(super) fn is_export(sources: &Sources, (file, format): (FileId, LogFormat)) -> bool {
    format != LogFormat::Csv && spans::is_export(&sources[file].text)
}

/// A part of the logs that can be read without the others.
pub(super) enum Piece<'a> {
    Lines(FileId, &'a str),
    JsonLines(FileId, &'a str),
    Table(FileId, LogFormat),
    Exports(Vec<FileId>),
}

/// Cuts a text where `boundary` finds, in what lies beyond the size of a piece, the start of the next.
fn cut(mut text: &str, boundary: fn(&[u8]) -> Option<usize>) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.as_bytes().get(PIECE_BYTES..).and_then(boundary).map_or(text.len(), |end| PIECE_BYTES + end);
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

fn line_boundary(text: &[u8]) -> Option<usize> {
    text.iter().position(|&byte| byte == b'\n')
}

/// An object may span lines, but within one there is a comma between any `}` and `{`.
fn object_boundary(text: &[u8]) -> Option<usize> {
    let is_between = |&start: &usize| [&b"}\n{"[..], b"}\r\n{"].iter().any(|gap| text[start..].starts_with(gap));
    (0..text.len()).find(is_between).map(|start| start + 1)
}

/// Rotated files come oldest first, and the spans of all exports last.
pub(super) fn pieces<'a>(sources: &'a Sources, files: &[(FileId, LogFormat)], mapper: &Mapper<'_>) -> Vec<Piece<'a>> {
    let (exports, logs): (Vec<_>, Vec<_>) = files.iter().partition(|&&file| is_export(sources, file));
    let rotations: Vec<_> = logs.iter().map(|&(file, _)| rotation(&sources[file].name)).collect();
    let mut order: Vec<usize> = (0..logs.len()).collect();
    order
        .sort_by_cached_key(|&own| (rotations.iter().position(|other| other.0 == rotations[own].0), &rotations[own].1));
    let mut pieces = Vec::new();
    for (file, format) in order.into_iter().map(|index| logs[index]) {
        let text = sources[file].text.trim_start_matches('\u{feff}');
        let starts_as_json = text.trim_start().starts_with('{') && !mapper.has_line_pattern();
        match format {
            _ if text.trim().is_empty() => {}
            LogFormat::Either if !starts_as_json && mapper.has_patterns() => {
                pieces.extend(cut(text, line_boundary).map(|text| Piece::Lines(file, text)));
            }
            LogFormat::Csv | LogFormat::Either if format == LogFormat::Csv || !starts_as_json => {
                pieces.push(Piece::Table(file, format));
            }
            _ => pieces.extend(cut(text, object_boundary).map(|text| Piece::JsonLines(file, text))),
        }
    }
    if !exports.is_empty() {
        pieces.push(Piece::Exports(exports.into_iter().map(|(file, _)| file).collect()));
    }
    pieces
}

impl Piece<'_> {
    pub fn read(&self, sources: &Sources, mapper: &Mapper<'_>, visit: Visit<'_>) -> Result<Findings, Diagnostic> {
        let fields = &mapper.fields;
        let mut findings = Findings::default();
        match *self {
            Self::Lines(file, text) => {
                let values = vec![""; fields.len()];
                for text in text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()) {
                    let span = span_of(file, &sources[file].text, text);
                    visit(&Row { span, text, values: &values, is_plain_text: true, is_reply: false })?;
                }
            }
            Self::JsonLines(file, text) => read_json_lines(file, &sources[file].text, text, fields, visit)?,
            Self::Table(file, format) => {
                let table = Table { file, source: &sources[file].text, fields, is_mapped: mapper.is_mapped() };
                findings.commented.push((file, table.read(format, visit)?));
            }
            Self::Exports(ref files) => spans::read(sources, files, fields, &mut findings.skips, visit)?,
        }
        Ok(findings)
    }
}

/// Visits the rows of all files, in the order of their events.
pub(crate) fn read_rows(
    sources: &Sources,
    files: &[(FileId, LogFormat)],
    mapper: &Mapper<'_>,
    visit: Visit<'_>,
) -> Result<(), Diagnostic> {
    pieces(sources, files, mapper).iter().try_for_each(|piece| piece.read(sources, mapper, visit).map(drop))
}

fn read_json_lines(
    file: FileId,
    source: &str,
    piece: &str,
    fields: &[String],
    visit: Visit<'_>,
) -> Result<(), Diagnostic> {
    for (text, value) in json::values(piece) {
        let fault = |cause: String| {
            let line = span_of(file, source, text.lines().next().unwrap_or(text));
            let fault = Diagnostic::new(line, format!("this is not a JSON object{cause}"));
            fault.with_help("a log has one object on each line, with no brackets or commas around them")
        };
        // The parser counts lines from the start of the piece.
        let cause = |error: String| format!(": {}", error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause));
        let object = value.map_err(|error| fault(cause(error.to_string())))?;
        if !matches!(object, Json::Object(_)) {
            return Err(fault(String::new()));
        }
        let values: SmallVec<[Cow<'_, str>; 8]> = fields.iter().map(|name| object.at(name).field()).collect();
        let values: SmallVec<[&str; 8]> = values.iter().map(|value| &**value).collect();
        visit(&Row {
            span: span_of(file, source, text),
            text,
            values: &values,
            is_plain_text: false,
            is_reply: false,
        })?;
    }
    Ok(())
}
