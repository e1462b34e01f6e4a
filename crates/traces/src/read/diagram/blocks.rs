//! Finds the diagrams of a file by the lines that start and end them, so that any markup may lie around them.

use smallscope_core::{FileId, Span};

use super::{Line, is_among, keyword};
use crate::read::span_of;

/// What closes a block in Markdown and AsciiDoc, besides an HTML tag.
const FENCES: [&str; 3] = ["```", "~~~", ":::"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    PlantUml,
    Mermaid,
}

pub(super) struct Block {
    pub language: Language,
    pub start: Span,
    pub lines: Vec<Line>,
}

pub(super) fn is_named_for_plantuml(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| is_among("puml plantuml pu iuml wsd", &ending.to_lowercase()))
}

pub(super) fn lines(file: FileId, source: &str) -> impl Iterator<Item = Line> {
    let texts = source.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim);
    texts.map(move |text| Line { text: text.to_owned(), span: span_of(file, source, text) })
}

fn unquoted(line: Line) -> Line {
    let text = line.text.trim_start_matches(['>', ' ']);
    let start = line.span.start + (line.text.len() - text.len()) as u32;
    Line { text: text.to_owned(), span: Span { start, ..line.span } }
}

fn is_fence(text: &str) -> bool {
    FENCES.iter().any(|fence| text.starts_with(fence))
}

fn opens_plantuml_fence(text: &str) -> bool {
    is_fence(text) && is_among("plantuml puml uml", &keyword(text.trim_start_matches(['`', '~', ':', '{', ' '])).0)
}

fn ends(language: Language, text: &str) -> bool {
    match language {
        Language::PlantUml => text.starts_with("@enduml") || text.starts_with("```"),
        Language::Mermaid => is_fence(text) || ["</", "----", "....", "-->"].iter().any(|end| text.starts_with(end)),
    }
}

pub(super) fn find(file: FileId, source: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = lines(file, source).peekable();
    while let Some(line) = lines.next() {
        let is_quoted = line.text.starts_with('>');
        let plain = |line: Line| if is_quoted { unquoted(line) } else { line };
        let line = plain(line);
        let mut body = Vec::new();
        let language = match line.text.strip_prefix("sequenceDiagram").map(str::trim_start) {
            Some(rest) if rest.is_empty() || rest.starts_with([';', '%']) => {
                body.push(Line { text: rest.to_owned(), span: line.span });
                Language::Mermaid
            }
            _ if line.text.starts_with("@startuml") => Language::PlantUml,
            _ if opens_plantuml_fence(&line.text) => {
                while lines.next_if(|next| next.text.is_empty() || next.text.starts_with('\'')).is_some() {}
                if lines.peek().is_none_or(|next| next.text.contains("@start")) {
                    continue;
                }
                Language::PlantUml
            }
            _ => continue,
        };
        body.extend(lines.by_ref().map(plain).take_while(|line| !ends(language, &line.text)));
        blocks.push(Block { language, start: line.span, lines: body });
    }
    blocks
}
