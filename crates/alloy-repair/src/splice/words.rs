//! What a change does, in words.

use smallscope_alloy::Model;
use smallscope_alloy::model::{Expr, ExprId, Op};
use smallscope_core::{Edit, Span};

use super::before_and_after;
use crate::Operator;

fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What `new` has beside `old`, if it is `old` with conjuncts before or after it.
fn added_conjuncts<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    let after = || new.strip_prefix(old)?.strip_prefix(" and ");
    after().or_else(|| new.strip_suffix(old)?.strip_suffix(" and "))
}

/// The smallest expression around all the edits that is more than a name.
fn surroundings(given: &Model, mut id: ExprId, edits: &[Edit]) -> Span {
    let mut around = given[id].span;
    let holds_all = |operand: &&ExprId| edits.iter().all(|edit| given[**operand].span.contains(edit.span));
    while let Some(&inner) = given[id].operands.iter().find(holds_all).filter(|_| given[id].op != Op::Expansion) {
        let Expr { span, operands, op, .. } = &given[inner];
        if operands.len() > 1 || matches!(op, Op::Counted(_) | Op::Call(_)) {
            around = *span;
        }
        id = inner;
    }
    around
}

/// Without the body of a quantifier that is the same in both.
fn shortened(old: String, new: String) -> [String; 2] {
    let heads =
        |(at, _): (usize, &str)| Some([&old[..at], new.strip_suffix(&old[at..])?].map(|head| format!("{head}| ...")));
    old.match_indices('|').find_map(heads).unwrap_or([old.clone(), new.clone()])
}

/// A sentence without its full stop, such as "`x.f` becomes `f.x`". The edits lie within `body`.
pub(super) fn summary(given: &Model, body: ExprId, edits: &[Edit], operators: &[Operator]) -> String {
    let noun = match operators {
        [Operator::AddFrame] => "the frame condition ",
        [Operator::AddInitial] => "the initial condition ",
        [Operator::AddGuard] => "the condition ",
        [Operator::AddCall] => "the call ",
        _ => "",
    };
    let replacement = |old: &str, new: &str| match added_conjuncts(&flat(old), &flat(new)) {
        Some(added) => format!("{noun}`{added}` is added"),
        None if new.is_empty() => format!("`{}` is dropped", flat(old)),
        None => {
            let [old, new] = shortened(flat(old), flat(new));
            format!("`{old}` becomes `{new}`")
        }
    };
    let around = surroundings(given, body, edits);
    if !given.sources.text(around).contains('\n') && edits.iter().all(|edit| !edit.span.range().is_empty()) {
        let (old, new) = before_and_after(given, around, edits);
        return replacement(&old, &new);
    }
    let clauses = edits.iter().map(|edit| {
        if !edit.span.range().is_empty() {
            let own = std::slice::from_ref(edit);
            let around = if edit.text.is_empty() { edit.span } else { surroundings(given, body, own) };
            let (old, new) = before_and_after(given, around, own);
            return replacement(&old, &new);
        }
        let lines: Vec<String> = edit.text.lines().map(flat).filter(|line| !line.is_empty()).collect();
        format!("{noun}`{}` is added", lines.join(" and ").trim_start_matches("and ").trim_end_matches(" and"))
    });
    clauses.collect::<Vec<_>>().join(", and ")
}

pub(super) fn of_declaration(before: &str, after: &str) -> String {
    let unmarked = |text: &str| flat(&text.replace("#m#()", "").replace(['{', '}'], ""));
    format!("`{}` becomes `{}`", unmarked(before), unmarked(after))
}
