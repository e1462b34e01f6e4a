//! Steps of a model of which only a part is observed.
//!
//! Guessing unobserved steps one by one never ends, since a loop offers any number of them. Here an unobserved step is
//! taken only when an observed one must come after it, and a loop is never unrolled for that: it becomes the loop of
//! what is left of its instances. If `a` is unobserved, `loopW(a -- m -> b)` can get past `a` as `loopW(m -> b)`, and
//! how many instances there were is settled when `b` is seen to receive.
//!
//! Taking a step forces those before it on the same lifeline, so each result says which lifelines it has used, and the
//! operands to its left must then be cleared of them. Terms with `sync` do not decompose in this way.

use std::sync::Arc;

use smallscope_core::Stop;
use smallvec::{SmallVec, smallvec};

use super::normal::Operands;
use super::steps::distinct;
use super::terms::{Facts, Join, NOW, Node};
use super::{Step, Term, Terms};
use crate::model::{Lifelines, LoopKind};

/// What is not being observed when a step is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cover {
    /// Steps on these lifelines alone can be taken unseen.
    pub hidden: Lifelines,
    /// The hidden lifelines whose log begins with this step. It is the last chance for their steps to go unseen, so any
    /// of them may be taken now, forced or not.
    pub starting: Lifelines,
    /// Leave a ghost in the place of each unobserved step.
    pub leaves_ghosts: bool,
}

/// What a part of a term is asked to do unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Demand {
    /// No step on these lifelines may be left.
    clear: Lifelines,
    /// Steps on these may be taken though nothing forces them.
    free: Lifelines,
    /// With `ANY`.
    hidden: Lifelines,
    /// The lifelines whose use the caller needs to know of.
    watched: Lifelines,
    /// The term is part of an instance of a head-first loop. There, having taken some step is a gain as well as a cost.
    is_eager: bool,
    leaves_ghosts: bool,
}

impl Demand {
    /// Without what does not concern a term on `lifelines`.
    fn on(self, lifelines: Lifelines) -> Self {
        let [clear, free, hidden, watched] =
            [self.clear, self.free, self.hidden, self.watched].map(|set| set & lifelines);
        Self { clear, free, hidden, watched, ..self }
    }

    /// Whether a step is worth taking even if it leaves the term as it was.
    fn seeks_start(self) -> bool {
        self.is_eager && self.watched.meets(Lifelines::ANY)
    }

    /// Whether it is plain that a term cannot meet the demand.
    fn is_beyond(self, facts: &Facts) -> bool {
        let observed = facts.required - self.hidden;
        observed.meets(self.clear) || (self.clear.meets(Lifelines::ANY) && !observed.is_empty())
    }

    /// For an operand that comes after steps on `earlier`.
    fn behind(self, earlier: Lifelines) -> Self {
        Self { watched: self.watched | (earlier - self.clear), ..self }
    }

    /// For an operand that comes before one that has `used` some lifelines.
    fn ahead_of(self, used: Lifelines, order: Lifelines) -> Self {
        Self { clear: self.clear | (used & order), watched: self.watched - used, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Residual {
    /// The watched lifelines on which steps were taken.
    used: Lifelines,
    rest: Term,
}

type Residuals = SmallVec<[Residual; 2]>;

/// Which operation a remembered list of residuals belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Request {
    Advance,
    Instances,
    Observe(Step),
}

fn untouched(term: Term) -> Residuals {
    if term == Term::IMPOSSIBLE { Residuals::new() } else { smallvec![Residual { used: Lifelines::NONE, rest: term }] }
}

impl Terms {
    /// What `term` can become by unobserved steps and then `step`.
    pub fn after_unseen(&mut self, term: Term, step: Step, cover: Cover) -> Result<Arc<[Term]>, Stop> {
        if let Some(known) = self.memos.moved.get(&(term, step, cover)) {
            return Ok(Arc::clone(known));
        }
        let none = Lifelines::NONE;
        let hidden = cover.hidden | Lifelines::ANY;
        let demand = Demand {
            clear: none,
            free: none,
            hidden,
            watched: none,
            is_eager: false,
            leaves_ghosts: cover.leaves_ghosts,
        };
        let mut found = Vec::new();
        for opened in self.advance(term, Demand { free: cover.starting, ..demand })?.iter() {
            let demand = Demand { hidden: hidden - cover.starting, ..demand };
            found.extend(self.observe(opened.rest, step, demand)?.iter().map(|residual| residual.rest));
        }
        let found: Arc<[Term]> = distinct(found).into();
        self.memos.items += found.len();
        self.memos.moved.insert((term, step, cover), Arc::clone(&found));
        Ok(found)
    }

    fn recall(&self, term: Term, request: Request, demand: Demand) -> Option<Residuals> {
        self.memos.residuals.get(&(term, request, demand)).map(|known| Residuals::from_slice(known))
    }

    fn remember(&mut self, term: Term, request: Request, demand: Demand, found: Residuals) -> Result<Residuals, Stop> {
        self.memos.items += found.len();
        self.memos.residuals.insert((term, request, demand), found[..].into());
        self.tick(0).map(|()| found)
    }

    /// The ways in which `term` can take `step`, after the unobserved steps that this forces.
    fn observe(&mut self, term: Term, step: Step, demand: Demand) -> Result<Residuals, Stop> {
        let facts = &self[term];
        let wanted = self[step].actions;
        let demand = demand.on(facts.lifelines);
        let found = match facts.node {
            _ if facts.actions & wanted != wanted => return Ok(Residuals::new()),
            Node::Step(own) if own == step => {
                return Ok(smallvec![Residual { used: demand.watched, rest: Term::EMPTY }]);
            }
            node => match (node, self.recall(term, Request::Observe(step), demand)) {
                (_, Some(known)) => return Ok(known),
                (Node::Pair(Join::ALT, ..), _) => self.observe_choice(term, step, demand)?,
                (Node::Pair(join, ..), _) => self.observe_spine(join, term, step, demand)?,
                (Node::Loop(kind, body), _) => self.observe_loop(term, kind, body, step, demand)?,
                _ => return Ok(Residuals::new()),
            },
        };
        self.remember(term, Request::Observe(step), demand, distinct(found).into())
    }

    /// Alternatives that begin alike stay a choice until a later step tells them apart: a delayed choice. Those that
    /// can take the step in several ways are left to the search, so the choice never widens.
    fn observe_choice(&mut self, choice: Term, step: Step, demand: Demand) -> Result<Vec<Residual>, Stop> {
        let mut found = Vec::new();
        let mut is_deterministic = true;
        for operand in self.alternatives_with(choice, step) {
            let own = self.observe(operand, step, demand)?;
            is_deterministic &= own.len() <= 1;
            found.extend(own);
        }
        // Unobserved steps make choices among whole futures, which would be dear to carry along.
        let is_cheap = self[choice].loop_count == 0 || demand.hidden == Lifelines::ANY;
        Ok(if is_deterministic && is_cheap && found.len() > 1 { self.grouped(found, demand).into_vec() } else { found })
    }

    fn observe_spine(&mut self, join: Join, term: Term, step: Step, demand: Demand) -> Result<Vec<Residual>, Stop> {
        let order = self.order(join);
        let least = demand.ahead_of(self[step].lifelines, order);
        let mut found = Vec::new();
        let mut before = Operands::new();
        let mut inner = demand;
        let mut rest = Some(term);
        while let Some(suffix) = rest.filter(|&suffix| self[suffix].actions & self[step].actions != 0) {
            let head;
            (head, rest) = self.split(join, suffix);
            let is_all_seen = !self[head].lifelines.meets(demand.hidden - Lifelines::ANY);
            let is_repeat = self.is_repeat(join, before.last(), head, is_all_seen.then_some(step));
            for own in if is_repeat { Residuals::new() } else { self.observe(head, step, inner)? } {
                let earlier = self.join(join, &before);
                for earlier in self.advance(earlier, demand.ahead_of(own.used, order))? {
                    let rest = self.join(join, &[earlier.rest, own.rest, rest.unwrap_or(Term::EMPTY)]);
                    found.push(Residual { used: (earlier.used | own.used) & demand.watched, rest });
                }
                self.tick(0)?;
            }
            if least.is_beyond(&self[head]) {
                break;
            }
            inner = inner.behind(self[head].lifelines & order);
            before.push(head);
        }
        Ok(found)
    }

    fn observe_loop(
        &mut self,
        term: Term,
        kind: LoopKind,
        body: Term,
        step: Step,
        demand: Demand,
    ) -> Result<Vec<Residual>, Stop> {
        let join = Join::of_loop(kind);
        let order = self.order(join);
        let mut found = Vec::new();
        for own in self.observe(body, step, demand.behind(self[body].lifelines & order))? {
            let ahead = demand.ahead_of(own.used, order);
            let earlier = match kind {
                LoopKind::Weak => self.advance(term, ahead)?,
                LoopKind::HeadFirst => self.instances(term, kind, body, ahead)?,
                LoopKind::Strict | LoopKind::Parallel => untouched(Term::EMPTY),
            };
            for earlier in earlier {
                let rest = self.join(join, &[earlier.rest, own.rest, term]);
                found.push(Residual { used: (earlier.used | own.used) & demand.watched, rest });
            }
        }
        Ok(found)
    }

    /// What is left of `term` when it has met the demand: one residual for each set of watched lifelines that it can use.
    fn advance(&mut self, term: Term, demand: Demand) -> Result<Residuals, Stop> {
        let demand = demand.on(self[term].lifelines);
        if let Some(known) = self.advanced(term, demand) {
            return Ok(known);
        }
        let found = match self[term].node {
            Node::Pair(Join::ALT, ..) => {
                let mut found = Vec::new();
                for operand in self.operands(Join::ALT, term).collect::<Operands>() {
                    found.extend(self.advance(operand, demand)?);
                }
                self.grouped(found, demand)
            }
            Node::Pair(join, ..) => return self.advance_spine(join, term, demand),
            Node::Loop(kind @ LoopKind::HeadFirst, body) => {
                let unstarted = self.prune(term, demand.clear);
                let mut started = self.instances(term, kind, body, demand)?;
                started.iter_mut().for_each(|residual| residual.rest = self.pair(Join::SEQ, residual.rest, unstarted));
                started
            }
            Node::Loop(kind, body) => self.instances(term, kind, body, demand)?,
            _ => unreachable!("leaves take no work, and models with `sync` take their steps one by one"),
        };
        self.remember(term, Request::Advance, demand, found)
    }

    /// The residuals of `advance`, if they take no work.
    fn advanced(&mut self, term: Term, demand: Demand) -> Option<Residuals> {
        match self[term].node {
            _ if (demand.clear | demand.free).is_empty() => Some(untouched(term)),
            _ if demand.is_beyond(&self[term]) => Some(Residuals::new()),
            _ if demand.hidden == Lifelines::ANY => Some(untouched(self.prune(term, demand.clear))),
            Node::Step(step) => {
                let mut found = if demand.clear.is_empty() { untouched(term) } else { Residuals::new() };
                if self[step].lifelines == demand.hidden {
                    let rest = if demand.leaves_ghosts { self.intern(Node::Ghost(step, NOW)) } else { Term::EMPTY };
                    found.push(Residual { used: demand.watched, rest });
                }
                Some(found)
            }
            _ => self.recall(term, Request::Advance, demand),
        }
    }

    fn advance_spine(&mut self, join: Join, term: Term, demand: Demand) -> Result<Residuals, Stop> {
        let order = self.order(join);
        let mut suffixes = Vec::new();
        let mut rest = term;
        let mut inner = demand;
        while let (head, Some(tail)) = self.split(join, rest)
            && self.advanced(rest, inner).is_none()
        {
            suffixes.push((rest, head, inner));
            rest = tail;
            inner = inner.behind(self[head].lifelines & order).on(self[tail].lifelines);
        }
        let mut tails = self.advance(rest, inner)?;
        for (suffix, head, demand) in suffixes.into_iter().rev() {
            let mut found = Vec::new();
            for tail in tails {
                for head in self.advance(head, demand.ahead_of(tail.used, order))? {
                    let rest = self.pair(join, head.rest, tail.rest);
                    found.push(Residual { used: (head.used | tail.used) & demand.watched, rest });
                }
                self.tick(found.len() * size_of::<Residual>())?;
            }
            let found = self.grouped(found, demand);
            tails = self.remember(suffix, Request::Advance, demand, found)?;
        }
        Ok(tails)
    }

    /// What is left of any number of instances of a loop, when each has met the demand.
    ///
    /// From the right: any number of instances that use nothing new, then one that does, then the same again for those
    /// before it. Each round watches fewer lifelines, so this ends. An instance of which nothing is left is of no use,
    /// except as a start. Instances of a head-first loop must all have started.
    fn instances(&mut self, term: Term, kind: LoopKind, body: Term, demand: Demand) -> Result<Residuals, Stop> {
        let demand = demand.on(self[term].lifelines);
        if let Some(known) = self.recall(term, Request::Instances, demand) {
            return Ok(known);
        }
        let join = Join::of_loop(kind);
        let order = self.order(join);
        let inner = demand.behind(self[body].lifelines & order);
        let (kind_left, single) = if kind == LoopKind::HeadFirst {
            let eager = Demand {
                free: inner.hidden - Lifelines::ANY,
                watched: inner.watched | Lifelines::ANY,
                is_eager: true,
                ..inner
            };
            let started = self.advance(body, eager)?.into_iter().filter(|one| one.used.meets(Lifelines::ANY));
            (LoopKind::Weak, started.map(|one| Residual { used: one.used & inner.watched, ..one }).collect())
        } else {
            (kind, self.advance(body, inner)?)
        };
        let quiet: Operands = single.iter().filter(|one| one.used.is_empty()).map(|one| one.rest).collect();
        let quiet = self.join(Join::ALT, &quiet);
        let quiet = self.repeat(kind_left, quiet);
        let mut found = untouched(quiet).into_vec();
        for own in single {
            if own.used.is_empty() || !(self[own.rest].has_steps() || demand.seeks_start()) {
                continue;
            }
            for earlier in self.instances(term, kind, body, demand.ahead_of(own.used, order))? {
                let rest = self.join(join, &[earlier.rest, own.rest, quiet]);
                found.push(Residual { used: (earlier.used | own.used) & demand.watched, rest });
            }
        }
        let found = self.grouped(found, demand);
        self.remember(term, Request::Instances, demand, found)
    }

    /// Makes one choice of the residuals that use the same lifelines, and drops those that use more to the same effect.
    fn grouped(&mut self, mut found: Vec<Residual>, demand: Demand) -> Residuals {
        found.sort_by_key(|residual| (residual.used.len(), residual.used));
        let mut groups = Residuals::new();
        for group in found.chunk_by(|first, second| first.used == second.used) {
            let used = group[0].used;
            let is_new = |&rest: &Term| {
                let is_same = |other: Term| other == rest || !(self[other].has_steps() || self[rest].has_steps());
                let is_as_good =
                    |cheaper: Lifelines| cheaper.is_within(used) && !(demand.seeks_start() && cheaper.is_empty());
                !groups.iter().any(|cheaper| is_as_good(cheaper.used) && is_same(cheaper.rest))
            };
            let rests: Operands = group.iter().map(|residual| residual.rest).filter(is_new).collect();
            if !rests.is_empty() {
                groups.push(Residual { used, rest: self.join(Join::ALT, &rests) });
            }
        }
        groups
    }
}
