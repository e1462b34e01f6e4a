//! Sorts meanings into classes of equal ones, by partition refinement.
//!
//! The solver compares two members of a block. Either they are the same, or it gives an instance that tells them apart,
//! and the evaluator splits the whole block by that. So each meaning costs about one call of the solver, two are in one
//! class only if they are written alike or the solver has proved them equal, and two that can be compared are in
//! different classes only if some instance is in just one of them.

use smallscope_alloy::Options;
use smallscope_core::{Budget, Workers, in_parallel, order_by};

use super::meaning::Meaning;
use crate::groups::{Class, grouped};

/// A few seconds, after which a comparison is given up on any machine.
const POLLS_PER_COMPARISON: u64 = 20_000;
/// Fewer evaluations than this are not worth handing to another thread.
const EVALUATIONS_PER_TASK: usize = 32;

pub(super) struct Partition<'a> {
    /// Those that are written alike should be one and the same, or they cost a comparison.
    pub meanings: &'a [&'a Meaning],
    pub options: Options,
    pub workers: &'a dyn Workers,
    /// Gives the budget of one step.
    pub budget: &'a (dyn Fn() -> Budget + Sync),
}

/// Classes that no instance has told apart yet, the simplest first.
type Block = Vec<Class>;

impl<'a> Partition<'a> {
    pub fn classes(&self) -> Vec<Class> {
        let mut simplest_first = Vec::from_iter(0..self.meanings.len());
        order_by(&mut simplest_first, |&index| self.meanings[index].size());
        let alike = grouped(simplest_first, |&index| std::ptr::from_ref(self.meanings[index]));
        let classes = alike.into_iter().map(|members| Class { members, is_compared: true });
        let mut blocks: Vec<Block> = grouped(classes, |class| self.meaning(class).setting());
        let mut classes = Vec::new();
        while !blocks.is_empty() {
            for block in
                in_parallel(self.workers, std::mem::take(&mut blocks), |block| self.refine(block)).into_iter().flatten()
            {
                if block.len() > 1 { blocks.push(block) } else { classes.extend(block) }
            }
        }
        classes
    }

    /// Smaller blocks: merges classes into the first, until one differs from it.
    fn refine(&self, block: Block) -> Vec<Block> {
        let mut others = block.into_iter();
        let mut first = others.next().expect("no block is empty");
        let mut blocks = Vec::new();
        let set_apart = |class: Class| vec![Class { is_compared: false, ..class }];
        while let Some(second) = others.next() {
            let budget = (self.budget)().at_most(POLLS_PER_COMPARISON);
            let ours = self.meaning(&first);
            let compared = ours
                .difference(self.meaning(&second), self.options, &budget)
                .and_then(|found| found.map(|found| Ok((ours.has(&found, self.options, &budget)?, found))).transpose());
            let (side_of_first, difference) = match compared {
                Ok(Some(found)) => found,
                Ok(None) => {
                    first.members.extend(second.members);
                    continue;
                }
                Err(_) => {
                    blocks.push(set_apart(second));
                    continue;
                }
            };
            let others: Vec<Class> = others.collect();
            let sides = in_parallel(self.workers, others.chunks(EVALUATIONS_PER_TASK), |chunk| {
                let side = |class: &Class| {
                    self.meaning(class).has(&difference, self.options, &(self.budget)().at_most(POLLS_PER_COMPARISON))
                };
                Vec::from_iter(chunk.iter().map(side))
            });
            let mut with_first = vec![first];
            let mut with_second = vec![second];
            for (class, side) in others.into_iter().zip(sides.into_iter().flatten()) {
                match side {
                    Ok(side) if side == side_of_first => with_first.push(class),
                    Ok(_) => with_second.push(class),
                    Err(_) => blocks.push(set_apart(class)),
                }
            }
            blocks.extend([with_first, with_second]);
            return blocks;
        }
        blocks.push(vec![first]);
        blocks
    }

    fn meaning(&self, class: &Class) -> &'a Meaning {
        self.meanings[class.members[0]]
    }
}
