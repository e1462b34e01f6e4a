use crate::{Span, order_by};

/// Replaces one span of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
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
