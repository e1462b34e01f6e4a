//! What a repair can do to a program, and what that costs: the more it holds threads up, the more.

use std::ops::Range;

use smallscope_core::Span;

use super::sections::Section;
use super::shape::Shape;
use crate::preprocess::FILE;
use crate::syntax::ast::{StatementId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    /// `while` for the `if` around a wait.
    Loop(StatementId),
    /// For the signal in a statement.
    Broadcast(StatementId),
    /// Before a jump, or after another statement.
    Unlock {
        at: StatementId,
        mutex: String,
    },
    Move {
        statement: StatementId,
        before: StatementId,
    },
    /// Two locks, side by side, are taken in the order of their addresses.
    ByAddress(StatementId, StatementId),
    /// For the memory order at these offsets. The weaker ones are those between it and the one that was there.
    Order {
        start: u32,
        end: u32,
        name: String,
        weaker: Vec<String>,
    },
    Atomic(VariableId),
    Lock(Section),
}

impl Change {
    pub fn cost(&self, shape: &Shape<'_>) -> u32 {
        match self {
            Self::Order { .. } => 0,
            Self::Loop(_) | Self::Unlock { .. } | Self::Move { .. } => 1,
            Self::Broadcast(_) | Self::Atomic(_) => 2,
            Self::ByAddress(..) => 3,
            Self::Lock(section) => section.cost(shape),
        }
    }

    /// What could take its place and do less, the least first.
    pub fn weaker(&self) -> Vec<Self> {
        let &Self::Order { start, end, ref weaker, .. } = self else { return Vec::new() };
        weaker.iter().map(|name| Self::Order { start, end, name: name.clone(), weaker: Vec::new() }).collect()
    }

    pub fn describe(&self, shape: &Shape<'_>) -> String {
        let program = shape.subject.program;
        let quoted = |id: &StatementId| {
            format!("`{}` ({})", program.headline(shape.extent(*id)), program.line(shape.extent(*id)))
        };
        match self {
            Self::Loop(id) => format!("Wait in a `while` instead of {}", quoted(id)),
            Self::Broadcast(id) => format!("Broadcast instead of {}", quoted(id)),
            Self::Unlock { at, mutex } => {
                let side = if shape.jumps_out(&[*at]).contains(at) { "before" } else { "after" };
                format!("Unlock `{}` {side} {}", mutex.trim_start_matches('&'), quoted(at))
            }
            Self::Move { statement, before } => format!("Move {} before {}", quoted(statement), quoted(before)),
            Self::ByAddress(first, second) => {
                format!("Take {} and {} in the order of their addresses", quoted(first), quoted(second))
            }
            Self::Order { start, end, name, .. } => {
                let span = in_file(*start..*end);
                format!("Use `{name}` instead of `{}` ({})", program.excerpt(span), program.line(span))
            }
            Self::Atomic(id) => {
                format!("Make `{}` ({}) atomic", shape.unit[*id].name, program.line(shape.unit[*id].span))
            }
            Self::Lock(section) => {
                let mutex = section.mutex.trim_start_matches('&');
                let (first, last) = (&section.run[0], &section.run[section.run.len() - 1]);
                match (section.is_widening(shape), first == last) {
                    (true, true) => format!("Hold `{mutex}` throughout {}", quoted(first)),
                    (true, false) => format!("Hold `{mutex}` from {} to {}", quoted(first), quoted(last)),
                    (false, true) => format!("Lock `{mutex}` around {}", quoted(first)),
                    (false, false) => format!("Lock `{mutex}` from {} to {}", quoted(first), quoted(last)),
                }
            }
        }
    }
}

pub(super) fn in_file(range: Range<u32>) -> Span {
    Span { file: FILE, start: range.start, end: range.end }
}

/// In order. Sections of one mutex that meet become one.
pub(super) fn with(shape: &Shape<'_>, mut changes: Vec<Change>, mut new: Change) -> Vec<Change> {
    while let Change::Lock(section) = &new
        && let Some((position, merged)) = changes.iter().enumerate().find_map(|(position, old)| match old {
            Change::Lock(old) => Some((position, old.merged(shape, section)?)),
            _ => None,
        })
    {
        changes.remove(position);
        new = Change::Lock(merged);
    }
    if let Err(position) = changes.binary_search(&new) {
        changes.insert(position, new);
    }
    changes
}
