//! Stronger memory orders.

use super::change::Change;
use super::shape::Shape;
use crate::code::{Atomic, Order};
use crate::preprocess::FILE;
use crate::syntax::ast::ExprKind;
use crate::syntax::constant::fold;

/// Makes every order `seq_cst` that is written out. Those that need less are weakened again afterwards.
pub(super) fn strongest(shape: &Shape<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for expr in shape.statements.iter().flat_map(|&id| shape.unit[id].subexpressions()) {
        let ExprKind::Atomic(which, _, operands) = &expr.kind else { continue };
        let count = if *which == Atomic::CompareAndSwap { 2 } else { 1 };
        for (position, operand) in
            operands.iter().rev().take(count).enumerate().filter(|(_, operand)| operand.span.file == FILE)
        {
            let text = &shape.text[operand.span.range()];
            let is_gcc = text.starts_with("__ATOMIC_");
            let given =
                fold(shape.unit, operand).filter(|_| is_gcc || text.starts_with("memory_order_")).map(Order::numbered);
            let Some(given) = given.filter(|&order| order != Order::Sequential) else { continue };
            let spelt = |word: &str| {
                if is_gcc { format!("__ATOMIC_{}", word.to_uppercase()) } else { format!("memory_order_{word}") }
            };
            let only_reads = *which == Atomic::Load || (count == 2 && position == 0);
            let is_between = |&(order, _): &(Order, &str)| {
                let is_barred = (only_reads && order.releases()) || (*which == Atomic::Store && order.acquires());
                !is_barred
                    && order != given
                    && order.acquires() >= given.acquires()
                    && order.releases() >= given.releases()
            };
            let all = [(Order::Acquire, "acquire"), (Order::Release, "release"), (Order::AcquireRelease, "acq_rel")];
            let weaker = all.into_iter().filter(is_between).map(|(_, word)| spelt(word)).collect();
            changes.push(Change::Order {
                start: operand.span.start,
                end: operand.span.end,
                name: spelt("seq_cst"),
                weaker,
            });
        }
    }
    changes
}
