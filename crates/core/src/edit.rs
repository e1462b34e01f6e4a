use crate::{FileId, Span, order_by};

/// Replaces one span of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    /// One edit, from the first line that differs to the last, so that an editor keeps its place.
    pub fn between(file: FileId, before: &str, after: &str) -> Self {
        fn shared<'t>(pairs: impl Iterator<Item = (&'t str, &'t str)>) -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        }
        let head = shared(before.split_inclusive('\n').zip(after.split_inclusive('\n')));
        let tail = shared(before[head..].split_inclusive('\n').rev().zip(after[head..].split_inclusive('\n').rev()));
        Self { span: Span::new(file, head..before.len() - tail), text: after[head..after.len() - tail].to_owned() }
    }
}

/// Applies edits that do not overlap, given in any order. Everything between them stays as it is.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    order_by(&mut ordered, |edit| (edit.span.start, edit.span.end));
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in ordered {
        result.push_str(&text[copied..edit.span.range().start]);
        result.push_str(&edit.text);
        copied = edit.span.range().end;
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edit_between_two_texts_keeps_their_common_lines() {
        for (before, after, replaced) in [
            ("a\nb\nc\n", "a\nx\ny\nc\n", "b\n"),
            ("a\na\n", "a\na\na\n", ""),
            ("a\r\né", "a\r\nè", "é"),
            ("a\n", "", "a\n"),
        ] {
            let edit = Edit::between(FileId::from_index(0), before, after);
            assert_eq!(&before[edit.span.range()], replaced);
            assert_eq!(apply_edits(before, &[edit]), after);
        }
    }
}
