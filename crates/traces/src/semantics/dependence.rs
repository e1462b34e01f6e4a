//! Which lifelines a step may have to wait for. The search need not try other orders of steps that wait for nobody.

use super::terms::{Join, Node};
use super::{Step, Term, Terms};
use crate::model::{Lifelines, LoopKind};

impl Terms {
    /// At least the lifelines of `step` and of all that it can come after, when it is the next step on the lifelines
    /// `own`. `None` means that it never can be. Not for terms with `sync`.
    pub fn awaited(&mut self, term: Term, step: Step, own: Lifelines) -> Option<Lifelines> {
        match self[term].node {
            _ if self[term].actions & self[step].actions == 0 => return None,
            Node::Step(found) => return (found == step).then_some(self[step].lifelines),
            _ => {}
        }
        if let Some(&known) = self.memos.awaited.get(&(term, step, own)) {
            return known;
        }
        let result = match self[term].node {
            Node::Pair(Join::ALT, ..) => {
                let operands = self.alternatives_with(term, step).into_iter();
                operands.filter_map(|operand| self.awaited(operand, step, own)).reduce(|first, second| first | second)
            }
            Node::Pair(join, ..) => self.awaited_in_spine(join, term, step, own),
            Node::Loop(kind, body) => self.awaited(body, step, own).map(|inner| {
                let order = self.order(Join::of_loop(kind));
                let earlier = self.overtaken(term, order, step, own);
                let earlier = self[earlier].lifelines;
                if kind == LoopKind::HeadFirst || earlier.meets(inner & order) { inner | earlier } else { inner }
            }),
            _ => None,
        };
        self.memos.awaited.insert((term, step, own), result);
        result
    }

    /// What an earlier operand can be, if `step` is to be the next on `own`.
    fn overtaken(&mut self, earlier: Term, order: Lifelines, step: Step, own: Lifelines) -> Term {
        self.prune(earlier, if order.meets(Lifelines::ANY) { own } else { self[step].lifelines & own & order })
    }

    fn awaited_in_spine(&mut self, join: Join, term: Term, step: Step, own: Lifelines) -> Option<Lifelines> {
        let order = self.order(join);
        let mut heads = Vec::new();
        let mut rest = Some(term);
        while let Some(suffix) = rest.filter(|&suffix| self[suffix].actions & self[step].actions != 0) {
            let head;
            (head, rest) = self.split(join, suffix);
            let overtaken = self.overtaken(head, order, step, own);
            heads.push((self.awaited(head, step, own), self[overtaken].lifelines));
            rest = rest.filter(|_| overtaken != Term::IMPOSSIBLE);
        }
        heads.into_iter().rev().fold(None, |later: Option<Lifelines>, (inside, lifelines)| {
            let later = later.map(|later| if lifelines.meets(later & order) { later | lifelines } else { later });
            later.into_iter().chain(inside).reduce(|first, second| first | second)
        })
    }
}
