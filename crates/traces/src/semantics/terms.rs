//! The store of terms. Equal terms have one id, and each knows the facts that let an operation skip it.
//!
//! A list of operands is nested to the right, so that the states of a long sequence share their tails. Operations
//! walk along such a spine in a loop: only real nesting uses the stack.

use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_core::{Budget, MAX_NESTING, Stop};

use super::ghosts::Flush;
use super::unobserved::{Demand, Request, Residual};
use super::{Cover, Rewrite, Transition};
use crate::model::{Event, Lifelines, LoopKind};

smallscope_core::id_type!(pub(crate) Term);
smallscope_core::id_type!(
    /// An event of the model, or the part of one that a component sees.
    pub(crate) Step
);
smallscope_core::id_type!(
    /// A way to join two operands: a choice, or an interleaving that keeps their order on some lifelines.
    pub(super) Join
);

impl Term {
    pub const EMPTY: Self = Self::from_index(0);
    /// Has no trace at all. It is never part of another term.
    pub const IMPOSSIBLE: Self = Self::from_index(1);
}

impl Join {
    pub const STRICT: Self = Self::from_index(0);
    pub const SEQ: Self = Self::from_index(1);
    pub const PAR: Self = Self::from_index(2);
    pub const ALT: Self = Self::from_index(3);

    /// What joins the instances of a loop.
    pub fn of_loop(kind: LoopKind) -> Self {
        match kind {
            LoopKind::Strict => Self::STRICT,
            LoopKind::HeadFirst | LoopKind::Weak => Self::SEQ,
            LoopKind::Parallel => Self::PAR,
        }
    }
}

/// Stands for the time at which a ghost's step was taken. See `ghosts`.
pub(super) type Stamp = u32;
/// The stamp of the move that is being made.
pub(super) const NOW: Stamp = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Empty,
    Impossible,
    Step(Step),
    /// A step that was taken unobserved. It behaves as `Empty`.
    Ghost(Step, Stamp),
    Pair(Join, Term, Term),
    Loop(LoopKind, Term),
    /// The step holds the shared actions.
    Sync(Step, Term, Term),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub(super) node: Node,
    /// Those that some step is on, with `ANY` if there is a step.
    pub lifelines: Lifelines,
    /// Those that no trace avoids.
    pub required: Lifelines,
    /// Depends on the structure alone, so sorting by it does not depend on what the store held before.
    pub(super) hash: u64,
    /// A Bloom filter of the actions.
    pub(super) actions: u64,
    /// The ghosts' stamps, one bit each. The last bit stands for all the greater ones.
    pub(super) stamps: u64,
    /// How many actions are written.
    pub size: u32,
    /// The steps and ghosts in a shortest trace. Under `sync`, there may be more.
    pub shortest: u32,
    pub loop_count: u32,
    /// How many operands its list has.
    pub(super) width: u32,
    pub loop_nesting: u16,
    nesting: u16,
}

impl Facts {
    pub fn can_end(&self) -> bool {
        self.required.is_empty()
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.node, Node::Loop(..))
    }

    pub(super) fn has_steps(&self) -> bool {
        !self.lifelines.is_empty()
    }
}

pub(crate) struct StepFacts {
    pub event: Event,
    /// With `ANY`.
    pub lifelines: Lifelines,
    pub(super) actions: u64,
}

#[derive(Default)]
pub(super) struct Memos {
    pub rewritten: FxHashMap<(Term, Rewrite), Term>,
    pub transitions: FxHashMap<(Term, Option<Step>), Arc<[Transition]>>,
    pub residuals: FxHashMap<(Term, Request, Demand), Box<[Residual]>>,
    pub flushed: FxHashMap<(Term, Flush), Term>,
    pub moved: FxHashMap<(Term, Step, Cover), Arc<[Term]>>,
    pub awaited: FxHashMap<(Term, Step, Lifelines), Option<Lifelines>>,
    pub alternatives: FxHashMap<Term, FxHashMap<Step, Vec<Term>>>,
    /// The items in all the lists above.
    pub items: usize,
}

pub(crate) struct Terms {
    facts: Vec<Facts>,
    ids: FxHashMap<Node, Term>,
    steps: Vec<StepFacts>,
    step_ids: FxHashMap<Event, Step>,
    /// By join, the lifelines on which the left operand comes first, and the level of its blocks (see `normal`).
    orders: Vec<(Lifelines, u8)>,
    pub(super) memos: Memos,
    deepest: u16,
    budget: Budget,
    /// Work since the budget was last polled.
    work: usize,
}

impl Index<Term> for Terms {
    type Output = Facts;

    fn index(&self, term: Term) -> &Facts {
        &self.facts[term.index()]
    }
}

impl Index<Step> for Terms {
    type Output = StepFacts;

    fn index(&self, step: Step) -> &StepFacts {
        &self.steps[step.index()]
    }
}

/// Hashes order operands, and so decide which run is found first. Unlike the tables' hasher, this one does not depend on
/// the width of `usize`, which differs in WebAssembly.
struct PortableHasher(u64);

impl Hasher for PortableHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        let mixed = (self.0 ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = mixed ^ mixed >> 29;
    }

    fn write_u128(&mut self, word: u128) {
        self.write_u64(word as u64);
        self.write_u64((word >> 64) as u64);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = PortableHasher(0);
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn stamp_bit(stamp: Stamp) -> u64 {
    1 << stamp.min(u64::BITS - 1)
}

fn table_bytes<K, V>(table: &FxHashMap<K, V>) -> usize {
    table.capacity() * (size_of::<(K, V)>() + 1)
}

impl Terms {
    const POLL_INTERVAL: usize = 512;
    /// A step can triple the nesting that a model is written with.
    const MAX_DEPTH: usize = 4 * MAX_NESTING;

    pub fn new() -> Self {
        let mut terms = Self {
            facts: Vec::new(),
            ids: FxHashMap::default(),
            steps: Vec::new(),
            step_ids: FxHashMap::default(),
            orders: [Lifelines::ANY, Lifelines::ALL, Lifelines::NONE, Lifelines::NONE].map(|order| (order, 0)).into(),
            memos: Memos::default(),
            deepest: 0,
            budget: Budget::unlimited(),
            work: 0,
        };
        terms.intern(Node::Empty);
        terms.intern(Node::Impossible);
        terms
    }

    pub fn set_budget(&mut self, budget: &Budget) {
        self.budget = budget.clone();
    }

    /// Counts a unit of work, by a caller that itself holds `held` bytes, and polls the budget now and then.
    pub fn tick(&mut self, held: usize) -> Result<(), Stop> {
        self.work += 1;
        if self.work < Self::POLL_INTERVAL {
            return Ok(());
        }
        self.work = 0;
        self.budget.poll()?;
        if self.is_too_deep() { Err(Stop::Memory) } else { self.budget.hold(self.bytes() + held) }
    }

    pub fn is_too_deep(&self) -> bool {
        usize::from(self.deepest) > Self::MAX_DEPTH
    }

    pub fn bytes(&self) -> usize {
        let memos = &self.memos;
        self.facts.capacity() * size_of::<Facts>()
            + table_bytes(&self.ids)
            + table_bytes(&memos.rewritten)
            + table_bytes(&memos.transitions)
            + table_bytes(&memos.residuals)
            + table_bytes(&memos.flushed)
            + table_bytes(&memos.moved)
            + table_bytes(&memos.awaited)
            + memos.items * size_of::<Residual>()
    }

    pub fn step(&mut self, event: &Event) -> Step {
        if let Some(&step) = self.step_ids.get(event) {
            return step;
        }
        let step = Step::from_index(self.steps.len());
        let actions = event.actions().iter().fold(0, |bits, action| bits | 1 << (hash(action) >> 58));
        self.steps.push(StepFacts { event: event.clone(), lifelines: event.lifelines() | Lifelines::ANY, actions });
        self.step_ids.insert(event.clone(), step);
        step
    }

    /// The interleaving that keeps its operands' order on `lifelines`.
    pub(super) fn ordering(&mut self, lifelines: Lifelines, level: u8) -> Join {
        Join::from_index(self.orders.iter().position(|&order| order == (lifelines, level)).unwrap_or_else(|| {
            self.orders.push((lifelines, level));
            self.orders.len() - 1
        }))
    }

    pub(super) fn order(&self, join: Join) -> Lifelines {
        self.orders[join.index()].0
    }

    /// Whether the join keeps no order, as `par` and its blocks do.
    pub(super) fn is_parallel(&self, join: Join) -> bool {
        join != Join::ALT && self.order(join).is_empty()
    }

    /// Zero unless the term is a block.
    pub(super) fn level(&self, term: Term) -> u8 {
        if let Node::Pair(join, ..) = self[term].node { self.orders[join.index()].1 } else { 0 }
    }

    /// The first operand, and the others if there are any.
    pub(super) fn split(&self, join: Join, term: Term) -> (Term, Option<Term>) {
        match self[term].node {
            Node::Pair(own, head, tail) if own == join => (head, Some(tail)),
            _ => (term, None),
        }
    }

    pub(super) fn operands(&self, join: Join, term: Term) -> impl Iterator<Item = Term> {
        std::iter::successors(Some(self.split(join, term)), move |&(_, tail)| Some(self.split(join, tail?)))
            .map(|(head, _)| head)
    }

    /// Takes the node as it is. Terms are made by the functions of `normal`.
    pub(super) fn intern(&mut self, node: Node) -> Term {
        if let Some(&term) = self.ids.get(&node) {
            return term;
        }
        let term = Term::from_index(self.facts.len());
        let facts = self.facts_of(node);
        self.deepest = self.deepest.max(facts.nesting);
        self.work += 1;
        self.facts.push(facts);
        self.ids.insert(node, term);
        term
    }

    fn facts_of(&self, node: Node) -> Facts {
        let nothing = Facts {
            node,
            lifelines: Lifelines::NONE,
            required: Lifelines::NONE,
            hash: 0,
            actions: 0,
            stamps: 0,
            size: 0,
            shortest: 0,
            loop_count: 0,
            width: 1,
            loop_nesting: 0,
            nesting: 0,
        };
        match node {
            Node::Empty => nothing,
            Node::Impossible => Facts { required: Lifelines::ANY, ..nothing },
            Node::Step(step) => {
                let StepFacts { ref event, lifelines, actions } = self[step];
                let size = event.actions().len() as u32;
                Facts { lifelines, required: lifelines, hash: hash(event), actions, size, shortest: 1, ..nothing }
            }
            Node::Ghost(step, stamp) => {
                Facts { hash: hash((&self[step].event, stamp)), stamps: stamp_bit(stamp), shortest: 1, ..nothing }
            }
            Node::Loop(kind, body) => {
                let body = self[body];
                Facts {
                    node,
                    required: Lifelines::NONE,
                    hash: hash((kind, body.hash)),
                    shortest: 0,
                    loop_count: body.loop_count.saturating_add(1),
                    width: 1,
                    loop_nesting: body.loop_nesting + 1,
                    nesting: body.nesting + 1,
                    ..body
                }
            }
            Node::Sync(shared, left, right) => Facts {
                shortest: self[left].shortest.max(self[right].shortest),
                ..self.both(node, hash(&self[shared].event), left, right, 1)
            },
            Node::Pair(join, head, tail) => {
                let is_spine = self.split(join, tail).1.is_some();
                let both = self.both(
                    node,
                    hash((self.orders[join.index()], join == Join::ALT)),
                    head,
                    tail,
                    u16::from(!is_spine),
                );
                let head = &self[head];
                let tail = &self[tail];
                let both = Facts { width: if is_spine { tail.width + 1 } else { 2 }, ..both };
                match join {
                    Join::ALT => Facts {
                        required: head.required & tail.required,
                        shortest: head.shortest.min(tail.shortest),
                        ..both
                    },
                    _ => both,
                }
            }
        }
    }

    fn both(&self, node: Node, operator: u64, left: Term, right: Term, right_nesting: u16) -> Facts {
        let left = &self[left];
        let right = &self[right];
        Facts {
            node,
            lifelines: left.lifelines | right.lifelines,
            required: left.required | right.required,
            hash: hash((operator, left.hash, right.hash.rotate_left(29))),
            actions: left.actions | right.actions,
            stamps: left.stamps | right.stamps,
            size: left.size.saturating_add(right.size),
            shortest: left.shortest.saturating_add(right.shortest),
            loop_count: left.loop_count.saturating_add(right.loop_count),
            width: 1,
            loop_nesting: left.loop_nesting.max(right.loop_nesting),
            nesting: (left.nesting + 1).max(right.nesting + right_nesting),
        }
    }
}
