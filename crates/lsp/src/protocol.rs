//! The protocol's places, and the parameters that most requests share.
//!
//! It counts lines and UTF-16 units from 0. The engines count lines and characters from 1, and no byte-order mark.

use lsp_server::{ErrorCode, ResponseError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallscope_jobs as jobs;

pub const MARK: char = '\u{feff}';

pub type Answer<T = Value> = Result<T, ResponseError>;

pub fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

pub fn parameters<T: DeserializeOwned>(json: Value) -> Answer<T> {
    serde_json::from_value(json).map_err(|error| refusal(ErrorCode::InvalidParams, error.to_string()))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

#[derive(Deserialize)]
pub struct Identifier {
    pub uri: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InDocument {
    pub text_document: Identifier,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AtPosition {
    pub text_document: Identifier,
    pub position: Position,
}

/// A text by its lines, which LF, CRLF and CR each end.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = text.match_indices(['\n', '\r']).filter(|&(offset, _)| !text[offset..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(breaks.map(|(offset, _)| offset + 1)).collect() }
    }

    /// With its offset, and without its end. Past the last there are empty ones.
    fn line(&self, index: u32) -> (usize, &'a str) {
        let start_of = |index: usize| self.starts.get(index).copied().unwrap_or(self.text.len());
        let start = start_of(index as usize);
        (start, self.text[start..start_of(index as usize + 1)].trim_end_matches(['\n', '\r']))
    }

    /// How many characters at the start of a line have no column.
    fn uncounted(&self, index: u32) -> usize {
        usize::from(index == 0 && self.text.starts_with(MARK))
    }

    fn position(&self, line: u32, column: u32) -> Position {
        let line = line.saturating_sub(1);
        let before = self.line(line).1.chars().take(column.saturating_sub(1) as usize + self.uncounted(line));
        Position { line, character: before.map(char::len_utf16).sum::<usize>() as u32 }
    }

    pub fn range(&self, range: jobs::Range) -> Range {
        Range { start: self.position(range.line, range.column), end: self.position(range.end_line, range.end_column) }
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(position.line);
        let mut units = 0;
        let reached = line.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        start + reached.map_or(line.len(), |(offset, _)| offset)
    }

    pub fn cursor(&self, file: &str, position: Position) -> smallscope_ide::Cursor {
        let before = self.text[self.line(position.line).0..self.offset(position)].chars().count();
        let column = before.saturating_sub(self.uncounted(position.line)) as u32 + 1;
        smallscope_ide::Cursor { file: file.to_owned(), line: position.line.saturating_add(1), column }
    }

    /// The offsets of a range, even one whose ends are the wrong way round.
    pub fn span(&self, range: Range) -> std::ops::Range<usize> {
        self.offset(range.start.min(range.end))..self.offset(range.start.max(range.end))
    }
}
