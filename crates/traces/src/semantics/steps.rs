//! The operational semantics: the steps that a term can take, and what is left of it after each.

use std::sync::Arc;

use smallscope_core::Stop;

use super::normal::Operands;
use super::terms::{Join, Node};
use super::{Step, Term, Terms};
use crate::model::{Event, Lifelines, LoopKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transition {
    pub step: Step,
    pub next: Term,
    /// How many loop instances the step starts.
    pub loops: u32,
}

impl Terms {
    pub fn transitions(&mut self, term: Term) -> Result<Arc<[Transition]>, Stop> {
        self.transitions_within(term, None)
    }

    /// What `term` can become by `step`.
    pub fn after(&mut self, term: Term, step: Step) -> Result<Operands, Stop> {
        let transitions = self.transitions_within(term, Some(step))?;
        Ok(transitions.iter().filter(|transition| transition.step == step).map(|transition| transition.next).collect())
    }

    /// With `wanted`, only those whose actions it has: `sync` can make one step of several.
    fn transitions_within(&mut self, term: Term, wanted: Option<Step>) -> Result<Arc<[Transition]>, Stop> {
        if let Some(known) = self.memos.transitions.get(&(term, wanted)) {
            return Ok(Arc::clone(known));
        }
        self.tick(0)?;
        let mut found = Vec::new();
        match self[term].node {
            Node::Empty | Node::Impossible | Node::Ghost(..) => {}
            Node::Step(step) => {
                let has = |wanted: Step| self[wanted].event.with(&self[step].event) == self[wanted].event;
                found.extend(wanted.is_none_or(has).then_some(Transition { step, next: Term::EMPTY, loops: 0 }));
            }
            Node::Pair(Join::ALT, ..) => found = self.choice_transitions(term, wanted)?,
            Node::Pair(join, ..) => self.spine_transitions(join, term, wanted, &mut found)?,
            Node::Loop(kind, body) => {
                for &Transition { step, next, loops } in self.transitions_within(body, wanted)?.iter() {
                    // Under weak sequencing, instances that come earlier may start later.
                    let earlier = match kind {
                        LoopKind::Weak => self.prune(term, self[step].lifelines - Lifelines::ANY),
                        _ => Term::EMPTY,
                    };
                    let next = self.join(Join::of_loop(kind), &[earlier, next, term]);
                    found.push(Transition { step, next, loops: loops + 1 });
                }
            }
            Node::Sync(shared, left, right) => self.sync_transitions(shared, [left, right], wanted, &mut found)?,
        }
        let found: Arc<[Transition]> = distinct(found).into();
        self.memos.items += found.len();
        self.memos.transitions.insert((term, wanted), Arc::clone(&found));
        Ok(found)
    }

    fn choice_transitions(&mut self, choice: Term, wanted: Option<Step>) -> Result<Vec<Transition>, Stop> {
        let single = wanted.filter(|&step| self[step].event.actions().len() == 1);
        let operands = match single {
            Some(step) => self.alternatives_with(choice, step),
            None => self.operands(Join::ALT, choice).collect(),
        };
        let mut found = Vec::new();
        let mut is_deterministic = true;
        for operand in operands {
            let own = self.transitions_within(operand, wanted)?;
            is_deterministic &= own.len() <= 1;
            found.extend_from_slice(&own);
        }
        // Alternatives that begin alike stay a choice, so that a replay need not guess among them.
        if single.is_some() && is_deterministic && found.len() > 1 {
            let nexts: Operands = found.iter().map(|transition| transition.next).collect();
            found = vec![Transition { next: self.join(Join::ALT, &nexts), ..found[0] }];
        }
        Ok(found)
    }

    fn spine_transitions(
        &mut self,
        join: Join,
        term: Term,
        wanted: Option<Step>,
        found: &mut Vec<Transition>,
    ) -> Result<(), Stop> {
        let order = self.order(join);
        let (usable, actions) = wanted.map_or((Lifelines::ALL, u64::MAX), |it| (self[it].lifelines, self[it].actions));
        let mut before = Operands::new();
        let mut blocked = Lifelines::NONE;
        let mut rest = Some(term);
        while let Some(suffix) = rest
            && !blocked.meets(Lifelines::ANY)
            && self[suffix].lifelines.meets(usable - blocked - Lifelines::ANY)
        {
            let head;
            (head, rest) = self.split(join, suffix);
            let single = wanted.filter(|&step| self[step].event.actions().len() == 1);
            if self[head].actions & actions != 0 && !self.is_repeat(join, before.last(), head, single) {
                for &transition in self.transitions_within(head, wanted)?.iter() {
                    let overtaken = self[transition.step].lifelines & order;
                    if !overtaken.meets(blocked) {
                        let mut parts: Operands =
                            before.iter().map(|&earlier| self.prune(earlier, overtaken)).collect();
                        parts.extend([transition.next].into_iter().chain(rest));
                        let next = self.join(join, &parts);
                        found.extend((next != Term::IMPOSSIBLE).then_some(Transition { next, ..transition }));
                        self.tick(0)?;
                    }
                }
            }
            blocked |= self[head].required & order;
            before.push(head);
        }
        Ok(())
    }

    fn sync_transitions(
        &mut self,
        shared: Step,
        [left, right]: [Term; 2],
        wanted: Option<Step>,
        found: &mut Vec<Transition>,
    ) -> Result<(), Stop> {
        let shared_part = |terms: &Self, step: Step| {
            let actions = terms[step].event.actions().iter().copied();
            Event::of(actions.filter(|action| terms[shared].event.actions().contains(action)))
        };
        let of_right = self.transitions_within(right, wanted)?;
        for &first in self.transitions_within(left, wanted)?.iter() {
            let part = shared_part(self, first.step);
            if part.is_none() {
                found.push(Transition { next: self.synchronise(shared, first.next, right), ..first });
                continue;
            }
            for second in of_right.iter() {
                self.tick(found.len() * size_of::<Transition>())?;
                if shared_part(self, second.step) == part {
                    let step = self.step(&self[first.step].event.with(&self[second.step].event));
                    let next = self.synchronise(shared, first.next, second.next);
                    found.push(Transition { step, next, loops: first.loops.max(second.loops) });
                }
            }
        }
        for &second in of_right.iter() {
            if shared_part(self, second.step).is_none() {
                found.push(Transition { next: self.synchronise(shared, left, second.next), ..second });
            }
        }
        Ok(())
    }
}

/// Drops repeats, and keeps the order.
pub(super) fn distinct<T: Copy + Eq + std::hash::Hash>(mut items: Vec<T>) -> Vec<T> {
    if items.len() > 1 {
        let mut seen = rustc_hash::FxHashSet::default();
        items.retain(|&item| seen.insert(item));
    }
    items
}
