use serde::{Deserialize, Serialize};
use smallscope_core::{Position, Sources, Span};
use smallscope_verb::{OptionValue, Range, Shape, ranges};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyCursor"))]
pub struct Cursor {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl OptionValue for Cursor {
    const SHAPE: Shape = Shape::Opaque;
}

impl Cursor {
    pub(crate) fn position(&self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyPlace"))]
pub struct Place {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
}

/// It takes one pass over a file for each run of spans in it.
pub(crate) fn places(sources: &Sources, spans: &[Span]) -> Vec<Place> {
    let mut places = Vec::new();
    for alike in spans.chunk_by(|a, b| a.file == b.file) {
        let file = &sources[alike[0].file].name;
        places.extend(ranges(sources, alike).into_iter().map(|range| Place { file: file.clone(), range }));
    }
    places
}
