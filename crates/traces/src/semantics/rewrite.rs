//! The operations that treat each part of a term on its own.

use super::normal::Operands;
use super::terms::{Facts, Join, NOW, Node, Stamp, stamp_bit};
use super::{Step, Term, Terms};
use crate::model::{Lifelines, LoopKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rewrite {
    /// Keeps the traces that avoid these lifelines.
    Prune(Lifelines),
    /// Keeps the actions on these lifelines. The order that other lifelines gave them is lost, so the result may have
    /// more traces than the projections. Not for terms with `sync`.
    Project(Lifelines),
    /// Drops the optional parts that lie on these lifelines alone, which include `ANY`.
    Retire(Lifelines),
    /// Keeps the traces without this step, whose filter of actions follows.
    Without(Step, u64),
    /// Reverses each trace. Not for terms with `loopH` or ghosts.
    Mirror,
    EraseGhosts,
    /// Gives the ghosts of the present move this stamp.
    Stamp(Stamp),
}

impl Rewrite {
    fn concerns(self, facts: &Facts) -> bool {
        match self {
            Self::Prune(lifelines) => facts.lifelines.meets(lifelines),
            Self::Project(lifelines) => !(facts.lifelines - Lifelines::ANY).is_within(lifelines),
            Self::Retire(lifelines) => facts.lifelines.meets(lifelines - Lifelines::ANY),
            Self::Without(_, actions) => facts.actions & actions == actions,
            Self::Mirror => facts.has_steps(),
            Self::EraseGhosts => facts.stamps != 0,
            Self::Stamp(_) => facts.stamps & stamp_bit(NOW) != 0,
        }
    }
}

impl Terms {
    /// The part of `term` whose traces avoid `lifelines`, which may be `IMPOSSIBLE`.
    pub fn prune(&mut self, term: Term, lifelines: Lifelines) -> Term {
        self.rewrite(term, Rewrite::Prune(lifelines & self[term].lifelines))
    }

    /// The part of `term` whose traces lack `step`, which may be `IMPOSSIBLE`. Not for terms with `sync`.
    pub fn without(&mut self, term: Term, step: Step) -> Term {
        self.rewrite(term, Rewrite::Without(step, self[step].actions))
    }

    pub fn rewrite(&mut self, term: Term, rule: Rewrite) -> Term {
        if let Some(known) = self.rewritten(term, rule) {
            return known;
        }
        let result = match (self[term].node, rule) {
            (_, Rewrite::Retire(idle)) if self[term].can_end() && self[term].lifelines.is_within(idle) => {
                self.prune(term, Lifelines::ANY)
            }
            (Node::Step(step), Rewrite::Project(lifelines)) => {
                let seen = self[step].event.on(lifelines).map(|seen| self.step(&seen));
                seen.map_or(Term::EMPTY, |seen| self.intern(Node::Step(seen)))
            }
            (Node::Step(own), Rewrite::Without(step, _)) if own == step => Term::IMPOSSIBLE,
            (Node::Ghost(step, _), Rewrite::Stamp(stamp)) => self.intern(Node::Ghost(step, stamp)),
            (Node::Ghost(..), _) => Term::EMPTY,
            (Node::Empty | Node::Impossible | Node::Step(_), _) => term,
            // An optional step may be what starts an instance, and so lets the next one start.
            (Node::Loop(kind @ LoopKind::HeadFirst, body), Rewrite::Retire(idle)) => {
                self.repeat_outside(kind, body, idle)
            }
            (Node::Loop(kind, body), _) => {
                let body = self.rewrite(body, rule);
                match rule {
                    Rewrite::Retire(idle) => self.repeat_outside(kind, body, idle),
                    // An instance may have started on another lifeline.
                    Rewrite::Project(_) if kind == LoopKind::HeadFirst => self.repeat(LoopKind::Weak, body),
                    _ => self.repeat(kind, body),
                }
            }
            (Node::Sync(shared, left, right), _) => {
                let left = self.rewrite(left, rule);
                let right = self.rewrite(right, rule);
                self.synchronise(shared, left, right)
            }
            (Node::Pair(join, ..), _) => self.rewrite_spine(join, term, rule),
        };
        self.memos.rewritten.insert((term, rule), result);
        result
    }

    /// The result, if it takes no work.
    fn rewritten(&self, term: Term, rule: Rewrite) -> Option<Term> {
        match rule {
            _ if !rule.concerns(&self[term]) => Some(term),
            Rewrite::Prune(lifelines) if self[term].required.meets(lifelines) => Some(Term::IMPOSSIBLE),
            Rewrite::Project(lifelines) if !self[term].lifelines.meets(lifelines) => Some(Term::EMPTY),
            _ => self.memos.rewritten.get(&(term, rule)).copied(),
        }
    }

    fn rewrite_spine(&mut self, join: Join, term: Term, rule: Rewrite) -> Term {
        if join == Join::ALT || join == Join::PAR || rule == Rewrite::Mirror {
            let mut operands: Operands = self.operands(join, term).collect();
            if rule == Rewrite::Mirror {
                operands.reverse();
            }
            let operands: Operands = operands.into_iter().map(|operand| self.rewrite(operand, rule)).collect();
            return self.join(join, &operands);
        }
        let mut suffixes = Operands::new();
        let mut rest = term;
        while let (_, Some(tail)) = self.split(join, rest)
            && (rest == term || self.rewritten(rest, rule).is_none())
        {
            suffixes.push(std::mem::replace(&mut rest, tail));
        }
        let mut result = self.rewrite(rest, rule);
        for &suffix in suffixes.iter().rev() {
            let head = self.rewrite(self.split(join, suffix).0, rule);
            result = self.pair(join, head, result);
            self.memos.rewritten.insert((suffix, rule), result);
        }
        result
    }
}
