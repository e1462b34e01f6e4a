//! The functions that a run can start from: `main`, tests, and examples that say what they print.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Compiler;
use crate::program::{EntryKind, FunctionId, Signature};
use crate::syntax::ast::Function;

/// What the last comment of an example says that it prints.
pub(super) struct ExpectedOutput {
    pub text: String,
    pub is_unordered: bool,
}

/// `text` is that of the example's file.
pub(super) fn expected_output(example: &Function, text: &str) -> Option<ExpectedOutput> {
    let code = example.body.as_ref()?.last().map_or(example.name.span, |last| last.span);
    let tail = text[code.end as usize..example.span.end as usize - 1].replace("*/", "");
    let lines: Vec<&str> = tail.lines().map(uncommented).collect();
    lines.iter().enumerate().find_map(|(index, line)| {
        let (label, first) = line.split_once(':')?;
        let label = label.trim().to_ascii_lowercase();
        let text = [&[first], &lines[index + 1..]].concat().join("\n").trim().to_owned();
        let is_unordered = label == "unordered output";
        (is_unordered || label == "output").then_some(ExpectedOutput { text, is_unordered })
    })
}

fn uncommented(line: &str) -> &str {
    let comment = ["//", "/*"].iter().find_map(|mark| line.trim_start().strip_prefix(mark));
    comment.map_or(line, |comment| comment.strip_prefix(' ').unwrap_or(comment)).trim_end()
}

impl Compiler<'_> {
    pub(super) fn takes_only(&self, signature: &Signature, ty: &str) -> bool {
        matches!(signature.parameters[..], [only] if self.types.show(only) == ty) && signature.results.is_empty()
    }

    pub(super) fn entry_kind(&self, function: &Function, signature: &Signature) -> Option<EntryKind> {
        let name = function.name.text;
        let is_named =
            |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
        let is_plain = *signature == Signature::default();
        let text = self.files[&function.span.file].parsed.text;
        match name {
            "main" if is_plain => Some(EntryKind::Main),
            _ if is_named("Test") && self.takes_only(signature, "*testing.T") => Some(EntryKind::Test),
            _ if is_named("Example") && is_plain => expected_output(function, text).map(|_| EntryKind::Example),
            _ => None,
        }
    }

    /// The greatest constant that bounds a loop in a function, or in one that it mentions.
    pub(super) fn greatest_bound(&self, function: FunctionId) -> Option<(i64, Span)> {
        let mut greatest: Option<(i64, Span)> = None;
        let mut seen = FxHashSet::default();
        let mut open = vec![function];
        while let Some(next) = open.pop() {
            if seen.insert(next) {
                greatest = greatest.into_iter().chain(self.bounds.get(&next).copied()).max_by_key(|bound| bound.0);
                open.extend(self.mentions.get(&next).into_iter().flatten());
            }
        }
        greatest
    }
}
