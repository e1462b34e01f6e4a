//! Finds the alternatives of a choice that have a step. A loop has one for each value of its parameters, so there may be
//! very many.

use rustc_hash::{FxHashMap, FxHashSet};

use super::normal::Operands;
use super::terms::{Join, Node};
use super::{Step, Term, Terms};

/// A choice with more alternatives than this gets an index.
const WIDE: u32 = 24;

impl Terms {
    /// At least those operands of `choice` that have `step`.
    pub(super) fn alternatives_with(&mut self, choice: Term, step: Step) -> Operands {
        if self[choice].width <= WIDE {
            let wanted = self[step].actions;
            return self.operands(Join::ALT, choice).filter(|&operand| self[operand].actions & wanted != 0).collect();
        }
        if !self.memos.alternatives.contains_key(&choice) {
            let mut index = FxHashMap::<Step, Vec<Term>>::default();
            for operand in self.operands(Join::ALT, choice) {
                self.steps_in(operand).into_iter().for_each(|own| index.entry(own).or_default().push(operand));
            }
            self.memos.items += 2 * index.len();
            self.memos.alternatives.insert(choice, index);
        }
        self.memos.alternatives[&choice].get(&step).map(|found| Operands::from_slice(found)).unwrap_or_default()
    }

    /// The steps that are written in `term`, each once.
    pub fn steps_in(&self, term: Term) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            match self[term].node {
                _ if !visited.insert(term) => {}
                Node::Step(step) => steps.push(step),
                Node::Pair(_, left, right) | Node::Sync(_, left, right) => pending.extend([right, left]),
                Node::Loop(_, body) => pending.push(body),
                Node::Empty | Node::Impossible | Node::Ghost(..) => {}
            }
        }
        steps
    }
}
