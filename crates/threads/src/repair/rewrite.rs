//! An arrangement as text. A statement takes along the comments before it and those after it on its last line.

use std::ops::Range;

use crate::Subject;
use crate::arrangement::{Arrangement, Layout};
use crate::syntax::ast::{Bracket, StatementId, StatementKind};

/// A statement with its comments.
pub(super) struct Chunk {
    /// The white space before it.
    pub gap: Range<usize>,
    pub text: Range<usize>,
    /// Whether it ends in a `//` comment, so that nothing may follow on its line.
    pub ends_line: bool,
}

pub(super) fn rewrite(subject: &Subject<'_>, arrangement: &Arrangement) -> String {
    let blocks = arrangement.iter().map(|(&id, layout)| (chunks(subject, id), layout));
    let mut blocks: Vec<_> = blocks.collect();
    blocks.sort_by_key(|(chunks, ..)| chunks[0].gap.start);
    let mut output = String::with_capacity(subject.text.len() + 64);
    let spelling = if subject.unit.spells_begin_first {
        ["beginAtomic();", "endAtomic();"]
    } else {
        ["atomicBegin();", "atomicEnd();"]
    };
    Rewriter { subject, blocks, brackets: spelling.map(str::to_owned) }.copy(0..subject.text.len(), &mut output);
    output
}

pub(super) fn chunks(subject: &Subject<'_>, block: StatementId) -> Vec<Chunk> {
    let text = subject.text;
    let block = &subject.unit[block];
    let StatementKind::Block(statements, bracket) = &block.kind else { return Vec::new() };
    let opener = match bracket {
        Bracket::Braces => text[block.span.range()].find('{'),
        Bracket::Atomic | Bracket::NoReorder => text[block.span.range()].find(';'),
    };
    let opener = opener.map_or(0, |at| at + 1);
    let first = statements.first().map_or(0, |&first| subject.unit[first].span.range().start);
    let mut start = trailing_comments(text, (block.span.range().start + opener).min(first)).0;
    let chunks = statements.iter().map(|&statement| {
        let (end, ends_line) = trailing_comments(text, subject.unit[statement].span.range().end);
        let gap = start..end - text[start..end].trim_start().len();
        start = end;
        Chunk { text: gap.end..end, gap, ends_line }
    });
    chunks.collect()
}

/// Where the comments end that follow `offset` and close its line, and whether the last is a `//` comment.
fn trailing_comments(text: &str, offset: usize) -> (usize, bool) {
    let mut end = offset;
    loop {
        let rest = text[end..].trim_start_matches([' ', '\t']);
        let start = text.len() - rest.len();
        match rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
            Some(length) => end = start + length + 4,
            None if rest.starts_with("//") => return (start + rest.find(['\r', '\n']).unwrap_or(rest.len()), true),
            None if rest.starts_with(['\r', '\n', '}']) => return (end, false),
            None => return (offset, false),
        }
    }
}

pub(super) fn line_break(text: &str) -> &'static str {
    ["\r\n", "\n", "\r"].into_iter().find(|line_break| text.contains(line_break)).unwrap_or("\n")
}

/// White space as its line breaks and the indentation after them.
fn split_gap(gap: &str) -> (&str, &str) {
    gap.split_at(gap.rfind(['\r', '\n']).map_or(0, |at| at + 1))
}

/// What goes between a chunk and a statement that is put next to it.
pub(super) fn separator(text: &str, chunk: &Chunk) -> String {
    match split_gap(&text[chunk.gap.clone()]) {
        ("", _) if !chunk.ends_line => " ".to_owned(),
        (_, indentation) => format!("{}{indentation}", line_break(text)),
    }
}

struct Rewriter<'r> {
    subject: &'r Subject<'r>,
    /// In the order in which they start.
    blocks: Vec<(Vec<Chunk>, &'r Layout)>,
    /// The statements that open and close a section.
    brackets: [String; 2],
}

impl Rewriter<'_> {
    fn copy(&self, range: Range<usize>, output: &mut String) {
        let text = self.subject.text;
        let mut copied = range.start;
        for (chunks, layout) in &self.blocks {
            let start = chunks[0].gap.start;
            let end = chunks[chunks.len() - 1].text.end;
            if start <= copied || end > range.end {
                continue;
            }
            *output += &text[copied..start];
            self.block(chunks, layout, output);
            copied = end;
        }
        *output += &text[copied..range.end];
    }

    fn block(&self, chunks: &[Chunk], layout: &Layout, output: &mut String) {
        let text = self.subject.text;
        let [begin, end] = &self.brackets;
        let mut must_break = false;
        for (position, &old) in layout.order.iter().enumerate() {
            let chunk = &chunks[old];
            // Blank lines go with the statement after them, except at the top of the block.
            let spaced_like = if position == 0 {
                0
            } else if old == 0 {
                layout.order[0]
            } else {
                old
            };
            let (breaks, space) = split_gap(&text[chunks[spaced_like].gap.clone()]);
            let own = split_gap(&text[chunk.gap.clone()]);
            *output += if breaks.is_empty() && must_break { line_break(text) } else { breaks };
            *output += if breaks.is_empty() || own.0.is_empty() { space } else { own.1 };
            if layout.sections.iter().any(|section| section.start == position) {
                *output += &(begin.to_owned() + &separator(text, chunk));
            }
            self.copy(chunk.text.clone(), output);
            must_break = chunk.ends_line;
            if layout.sections.iter().any(|section| section.end == position + 1) {
                *output += &(separator(text, chunk) + end);
                must_break = false;
            }
        }
        let rest = text[chunks[chunks.len() - 1].text.end..].trim_start_matches([' ', '\t']);
        if must_break && !rest.starts_with(['\r', '\n']) {
            *output += line_break(text);
        }
    }
}
