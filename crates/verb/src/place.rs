//! Places as users know them: by file, line and column.

use serde::{Deserialize, Serialize};
use smallscope_core::{Edit, Sources, Span, order_by};

use crate::{OptionValue, Shape};

/// Each needs a pass over its file to be located, and nobody reads more.
const MOST_DIAGNOSTICS: usize = 50;

/// 1-based lines and columns, the end excluded. Columns count Unicode characters, not UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Range {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Diagnostic {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Warning {
    /// A fixed name for programs to go by, such as `replaced-bytes`.
    pub kind: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Warning {
    pub fn new(kind: &str, message: String, file: &str, line: u32, column: u32) -> Self {
        Self { kind: kind.to_owned(), message, file: file.to_owned(), line, column }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TextEdit {
    #[serde(flatten)]
    pub range: Range,
    pub text: String,
}

impl OptionValue for Range {
    const SHAPE: Shape = Shape::Opaque;
}

/// The ranges of spans that are all in one file.
pub fn ranges(sources: &Sources, spans: &[Span]) -> Vec<Range> {
    let offsets: Vec<u32> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
    let positions = spans.first().map(|span| sources[span.file].locate(&offsets)).unwrap_or_default();
    let ends = positions.chunks_exact(2).map(|pair| (pair[0], pair[1]));
    ends.map(|(start, end)| Range {
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    })
    .collect()
}

pub fn locate(sources: &Sources, diagnostics: &[smallscope_core::Diagnostic]) -> Vec<Diagnostic> {
    let located = diagnostics.iter().take(MOST_DIAGNOSTICS).map(|diagnostic| Diagnostic {
        file: sources[diagnostic.span.file].name.clone(),
        range: ranges(sources, &[diagnostic.span])[0],
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
    });
    located.collect()
}

pub fn text_edits(sources: &Sources, mut edits: Vec<Edit>) -> Vec<TextEdit> {
    order_by(&mut edits, |edit| (edit.span.start, edit.span.end));
    let ranges = ranges(sources, &edits.iter().map(|edit| edit.span).collect::<Vec<_>>());
    ranges.into_iter().zip(edits).map(|(range, edit)| TextEdit { range, text: edit.text }).collect()
}
