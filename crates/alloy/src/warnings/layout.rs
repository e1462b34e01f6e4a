//! Two formulas side by side on one line are a conjunction, where an operator may have been forgotten.

use smallscope_alloy_syntax::ast::{Expr, ExprKind, List};
use smallscope_alloy_syntax::bodies;
use smallscope_core::Span;

use super::{Kind, Warning};
use crate::Model;

pub(super) fn add_warnings(model: &Model, warnings: &mut Vec<Warning>) {
    for module in &model.modules {
        bodies(&module.syntax).for_each(|body| visit(model, body, warnings));
    }
}

fn visit(model: &Model, expr: &Expr, warnings: &mut Vec<Warning>) {
    if let ExprKind::List(List::Block, items) = &expr.kind {
        for pair in items.windows(2) {
            let gap = Span { start: pair[0].span.end, end: pair[1].span.start, ..expr.span };
            if !model.sources.text(gap).contains(['\n', '\r']) {
                let message = "two formulas on one line are joined by `and`; write it, or start a new line".to_owned();
                warnings.push(Warning { kind: Kind::ImplicitConjunction, span: pair[1].span, message });
            }
        }
    }
    expr.for_each_child(|child| visit(model, child, warnings));
}
