//! Lines and columns of many places in long files, without a pass over a file for each.

use std::sync::OnceLock;

use smallscope_core::{Position, Sources, Span};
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

/// The position at the end of a stretch of `text`, given that at its start.
fn advanced(from: Position, text: &str, stretch: std::ops::Range<usize>) -> Position {
    let own = &text[stretch.clone()];
    let own = if stretch.start == 0 { own.strip_prefix('\u{feff}').unwrap_or(own) } else { own };
    let start = stretch.end - own.len();
    let is_lone_return = |&(offset, _): &(usize, &str)| !text[start + offset + 1..].starts_with('\n');
    let endings = own.match_indices('\n').chain(own.match_indices('\r').filter(is_lone_return));
    let (lines, line_start) = endings.fold((0, 0), |(lines, latest), (offset, _)| (lines + 1, latest.max(offset + 1)));
    let first_column = if lines == 0 { from.column } else { 1 };
    Position { line: from.line + lines, column: first_column + own[line_start..].chars().count() as u32 }
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, milestones: sources.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn range(&self, span: Span) -> Range {
        let text = &*self.sources[span.file].text;
        let milestones = self.milestones[span.file.index()].get_or_init(|| {
            let mut positions = vec![Position { line: 1, column: 1 }];
            for number in 0..text.len() / STRIDE {
                positions.push(advanced(positions[number], text, milestone(text, number)..milestone(text, number + 1)));
            }
            positions
        });
        let position = |offset: u32| {
            let number = offset as usize / STRIDE;
            advanced(milestones[number], text, milestone(text, number)..offset as usize)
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
        let words: Vec<&str> =
            (0..9000).map(|_| ["a", "é", "語語", "\r\n", "\n", "\r", "word "][rng.usize(..7)]).collect();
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
