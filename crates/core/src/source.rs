//! Named texts and places in them. A text is never normalised, so that edits keep what the user typed.

use std::borrow::Cow;
use std::ops::{Index, Range};

use crate::order_by;

crate::id_type!(pub FileId);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The least span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// With the parentheses that stand directly around it in its text.
    pub fn with_parentheses(mut self, text: &str) -> Span {
        loop {
            let before = text[..self.range().start].trim_end();
            let after = text[self.range().end..].trim_start();
            if !before.ends_with('(') || !after.starts_with(')') {
                return self;
            }
            self = Span::new(self.file, before.len() - 1..text.len() - after.len() + 1);
        }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// A 1-based line and column. Columns count characters; a byte-order mark is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Cow<'static, str>,
}

impl Source {
    /// Every character with its offset and position, then the end of the text. LF, CRLF and CR each end a line.
    fn positions(&self) -> impl Iterator<Item = (usize, Position)> {
        let mut next = Position { line: 1, column: 1 };
        let characters = self.text.char_indices().filter(|&pair| pair != (0, '\u{feff}'));
        characters.chain([(self.text.len(), ' ')]).map(move |(offset, character)| {
            let here = next;
            let ends_line = character == '\n' || (character == '\r' && !self.text[offset + 1..].starts_with('\n'));
            next = if ends_line {
                Position { line: here.line + 1, column: 1 }
            } else {
                Position { column: here.column + 1, ..here }
            };
            (offset, here)
        })
    }

    /// The positions of several offsets, in one pass over the text.
    pub fn locate(&self, offsets: &[u32]) -> Vec<Position> {
        let mut order: Vec<usize> = (0..offsets.len()).collect();
        order_by(&mut order, |&index| offsets[index]);
        let mut found = vec![Position { line: 1, column: 1 }; offsets.len()];
        let mut positions = self.positions().peekable();
        for index in order {
            let wanted = (offsets[index] as usize).min(self.text.len());
            while positions.next_if(|&(offset, _)| offset < wanted).is_some() {}
            if let Some(&(_, position)) = positions.peek() {
                found[index] = position;
            }
        }
        found
    }

    /// The offset of a position, or of the first character after it.
    pub fn offset(&self, wanted: Position) -> usize {
        self.positions()
            .find(|(_, here)| (here.line, here.column) >= (wanted.line, wanted.column))
            .map_or(self.text.len(), |(offset, _)| offset)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> FileId {
        self.0.push(Source { name: name.into(), text: text.into() });
        FileId::from_index(self.0.len() - 1)
    }

    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.range()]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.iter()
    }
}

impl Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_ignore_how_the_file_was_saved() {
        for text in ["é\n\tab", "\u{feff}é\r\n\tab", "é\r\tab"] {
            let source = Source { name: String::new(), text: text.into() };
            let b = text.find('b').unwrap();
            let accent = text.find('é').unwrap();
            let expected = [Position { line: 2, column: 3 }, Position { line: 1, column: 1 }];
            assert_eq!(source.locate(&[b as u32, accent as u32]), expected);
            assert_eq!(source.offset(expected[0]), b);
        }
    }
}
