//! Adds the parentheses that the Alloy Analyzer needs and our parser does not, wherever in a repaired file they lack.

use smallscope_alloy::Model;
use smallscope_alloy_syntax::parse;
use smallscope_core::{Edit, Source, Span, apply_edits, order_by};

use crate::EditedFile;

pub(crate) fn bracket(given: &Model, edited: &mut EditedFile) {
    let original = &given.sources[edited.file];
    let source = Source { name: original.name.clone(), text: edited.source.clone().into() };
    let spans = parse(edited.file, &source).map(|module| module.unbracketed).unwrap_or_default();
    let mut brackets: Vec<(usize, char)> =
        spans.iter().flat_map(|span| [(span.range().start, '('), (span.range().end, ')')]).collect();
    // From the end, so that the offsets still to come stay right.
    order_by(&mut brackets, |&(offset, bracket)| (std::cmp::Reverse(offset), bracket));
    order_by(&mut edited.edits, |edit| (edit.span.start, edit.span.end));
    brackets.into_iter().for_each(|(offset, bracket)| insert(edited, offset, bracket));
    edited.source = apply_edits(&original.text, &edited.edits);
}

/// Has the edits, which are in order, also put a character at an offset of the text that they make.
fn insert(edited: &mut EditedFile, offset: usize, character: char) {
    // The ends of the edits passed so far, in the given text and in the new one.
    let mut old_end = 0;
    let mut new_end = 0;
    let mut passed = 0;
    for edit in &mut edited.edits {
        let new_start = new_end + edit.span.range().start - old_end;
        match offset.checked_sub(new_start) {
            None => break,
            Some(within) if within <= edit.text.len() => return edit.text.insert(within, character),
            Some(_) => (old_end, new_end, passed) = (edit.span.range().end, new_start + edit.text.len(), passed + 1),
        }
    }
    let at = old_end + offset - new_end;
    edited.edits.insert(passed, Edit { span: Span::new(edited.file, at..at), text: character.into() });
}
