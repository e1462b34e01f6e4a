//! Arrangements and lessons in words. Lines are those of the program as it was given.

use super::blocks::Blocks;
use super::lesson::{Fact, Lesson};
use crate::Subject;
use crate::arrangement::Arrangement;
use crate::syntax::ast::StatementId;

/// In the order of preference: sections count first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Cost {
    pub sections: usize,
    /// Statements inside the new sections, through calls too.
    pub size: usize,
    pub moves: usize,
}

/// Two statements of one block, by line and text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order {
    pub early: (u32, String),
    pub late: (u32, String),
}

pub(super) fn cost(blocks: &Blocks, arrangement: &Arrangement) -> Cost {
    let mut cost = Cost::default();
    for (block, layout) in arrangement {
        let enclosed = layout.sections.iter().flat_map(|section| &layout.order[section.clone()]);
        cost.sections += layout.sections.len();
        cost.size += enclosed.map(|&old| blocks.editable[block].sizes[old]).sum::<usize>();
        cost.moves += moved(&layout.order, |_| 0).len();
    }
    cost
}

/// The new positions of the fewest statements whose moving explains the order. Of equally few, the lightest.
fn moved(order: &[usize], weight: impl Fn(usize) -> usize) -> Vec<usize> {
    // The best rising subsequence that ends at each position: its length, its weight and the position before.
    let mut best: Vec<(usize, usize, Option<usize>)> = Vec::new();
    for (position, &old) in order.iter().enumerate() {
        let earlier = (0..position).filter(|&earlier| order[earlier] < old).max_by_key(|&earlier| best[earlier]);
        let (length, total, _) = earlier.map_or((0, 0, None), |earlier| best[earlier]);
        best.push((length + 1, total + weight(old), earlier));
    }
    let last = (0..order.len()).max_by_key(|&position| best[position]);
    let kept: Vec<usize> = std::iter::successors(last, |&position| best[position].2).collect();
    (0..order.len()).filter(|position| !kept.contains(position)).collect()
}

pub(super) struct Describer<'d> {
    pub subject: &'d Subject<'d>,
    pub blocks: &'d Blocks,
}

impl Describer<'_> {
    fn statement(&self, block: StatementId, position: usize) -> (u32, String) {
        let span = self.subject.unit[self.blocks.editable[&block].statements[position]].span;
        (self.subject.program.line(span).number, self.subject.program.headline(span))
    }

    fn line(&self, block: StatementId, position: usize) -> u32 {
        self.statement(block, position).0
    }

    pub fn changes(&self, arrangement: &Arrangement) -> Vec<String> {
        let mut changes = Vec::new();
        for (&block, layout) in arrangement {
            let named = |position: usize| {
                let (line, text) = self.statement(block, layout.order[position]);
                format!("`{text}` (line {line})")
            };
            let length =
                |old: usize| self.subject.unit[self.blocks.editable[&block].statements[old]].span.range().len();
            let moved = moved(&layout.order, length);
            for &position in &moved {
                let next_kept = (position..layout.order.len()).find(|next| !moved.contains(next));
                let follows_kept = (0..position).any(|earlier| !moved.contains(&earlier));
                changes.push(
                    match next_kept.filter(|&next| layout.order[next] < layout.order[position] || !follows_kept) {
                        Some(next) => format!("Move {} before {}", named(position), named(next)),
                        None => format!("Move {} after {}", named(position), named(position - 1)),
                    },
                );
            }
            changes.extend(layout.sections.iter().map(|section| {
                let members = match section.len() {
                    1 => named(section.start),
                    _ => format!("the statements from {} to {}", named(section.start), named(section.end - 1)),
                };
                format!("Make {members} atomic")
            }));
        }
        changes
    }

    /// Reorderings first.
    pub fn escapes(&self, lesson: &Lesson) -> Vec<String> {
        lesson.escapes.iter().map(|&(fact, value)| self.fact(fact, value)).collect()
    }

    fn fact(&self, fact: Fact, value: bool) -> String {
        match fact {
            Fact::Before(block, early, late) => {
                format!("line {} before line {}", self.line(block, early), self.line(block, late))
            }
            Fact::Together(block, one, other) => {
                let place = if value { "in one section" } else { "apart" };
                format!("lines {} and {} {place}", self.line(block, one), self.line(block, other))
            }
            Fact::Inside(block, statement) => {
                format!("line {} {}atomic", self.line(block, statement), if value { "" } else { "not " })
            }
        }
    }

    pub fn order(&self, fact: Fact) -> Option<Order> {
        let Fact::Before(block, early, late) = fact else { return None };
        Some(Order { early: self.statement(block, early), late: self.statement(block, late) })
    }
}
