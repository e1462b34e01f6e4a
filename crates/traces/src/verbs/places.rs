//! Lines and columns of many places in long files, without a pass over a file for each.

use std::sync::OnceLock;

use smallscope_core::{Position, Source, Sources, Span};
use smallscope_verb::Range;

/// The distance between two places whose positions are kept.
const STRIDE: usize = 2048;

pub(super) struct Places<'a> {
    pub sources: &'a Sources,
    /// By file, the position at each stride.
    milestones: Vec<OnceLock<Vec<Position>>>,
}

fn milestone(text: &str, number: usize) -> usize {
    (0..=number * STRIDE).rfind(|&offset| text.is_char_boundary(offset)).unwrap_or(0)
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, milestones: sources.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn range(&self, span: Span) -> Range {
        let source = &self.sources[span.file];
        let text = &*source.text;
        let milestones = self.milestones[span.file.index()].get_or_init(|| {
            source.locate(&(0..=text.len() / STRIDE).map(|number| milestone(text, number) as u32).collect::<Vec<_>>())
        });
        let position = |offset: u32| {
            let number = offset as usize / STRIDE;
            let stretch = text[milestone(text, number)..offset as usize].to_owned();
            let within = Source { name: String::new(), text: stretch.into() }.locate(&[offset])[0];
            let from = milestones[number];
            let column = if within.line == 1 { from.column + within.column - 1 } else { within.column };
            Position { line: from.line + within.line - 1, column }
        };
        let start = position(span.start);
        let end = position(span.end);
        Range { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

#[cfg(test)]
mod tests {
    use smallscope_verb::ranges;

    use super::*;

    #[test]
    fn places_are_those_of_a_pass_over_the_file() {
        let mut rng = fastrand::Rng::with_seed(0);
        let words: Vec<&str> = (0..9000).map(|_| ["a", "é", "語語", "\r\n", "\n", "word "][rng.usize(..6)]).collect();
        let mut sources = Sources::default();
        let file = sources.add("log", format!("\u{feff}{}", words.concat()));
        let places = Places::new(&sources);
        for count in (0..words.len()).step_by(37) {
            let start = 3 + words[..count].concat().len();
            let span = Span::new(file, start..start + words[count].len());
            assert_eq!(places.range(span), ranges(&sources, &[span])[0]);
        }
    }
}
