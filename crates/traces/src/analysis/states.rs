//! The states that a search has reached, each with the step that first led to it.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::logs::{Log, Move, read_on};
use crate::model::Lifelines;
use crate::semantics::{Step, Term};

/// A term, a position in each log, and the counters of a bounded simulation.
#[derive(Clone)]
pub(super) struct State {
    pub term: Term,
    pub positions: SmallVec<[u32; 8]>,
    pub allowance: [u32; 2],
}

impl State {
    pub fn new(term: Term, logs: &[Log<'_>]) -> Self {
        Self { term, positions: SmallVec::from_elem(0, logs.len()), allowance: [0; 2] }
    }

    pub fn moved(&self, logs: &[Log<'_>], seen: Lifelines, term: Term) -> Self {
        let mut next = Self { term, positions: SmallVec::from_slice(&self.positions), allowance: self.allowance };
        read_on(logs, &mut next.positions, seen);
        next
    }
}

struct Link {
    term: Term,
    allowance: [u32; 2],
    /// The first state is its own parent.
    parent: u32,
    step: Step,
    hash: u32,
}

pub(super) struct States {
    links: Vec<Link>,
    /// Those of all states, one after the other.
    positions: Vec<u32>,
    width: usize,
    /// By the number of events read, the first state to have read so many. Long logs have few others, and a hash
    /// table of millions would miss the cache each time.
    pioneers: Vec<u32>,
    /// The other states.
    table: HashTable<u32>,
}

const NO_STATE: u32 = u32::MAX;

/// The table takes bits from both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl States {
    pub const FIRST: usize = 0;

    pub fn new(first: &State) -> Self {
        let width = first.positions.len();
        let room = 28;
        let links = Vec::with_capacity(room);
        let positions = Vec::with_capacity(room * width);
        let mut states =
            Self { links, positions, width, pioneers: Vec::with_capacity(room), table: HashTable::with_capacity(room) };
        states.add(first, Self::FIRST, Step::from_index(0));
        states
    }

    pub fn bytes(&self) -> usize {
        self.links.capacity() * size_of::<Link>()
            + 4 * (self.positions.capacity() + self.pioneers.capacity())
            + 5 * self.table.capacity()
    }

    /// The number of the state, if it is new.
    pub fn add(&mut self, state: &State, parent: usize, step: Step) -> Option<usize> {
        let Self { links, positions, width, pioneers, table } = self;
        let read = state.positions.iter().sum::<u32>() as usize;
        pioneers.resize(pioneers.len().max(read + 1), NO_STATE);
        if pioneers[read] == NO_STATE {
            pioneers[read] = links.len() as u32;
            return Some(self.add_unique(state, parent, step));
        }
        let is_same = |&id: &u32| {
            let link = &links[id as usize];
            (link.term, link.allowance) == (state.term, state.allowance)
                && positions[id as usize * *width..][..*width] == state.positions[..]
        };
        if is_same(&pioneers[read]) {
            return None;
        }
        let hash = FxBuildHasher.hash_one((state.term, state.allowance, &state.positions[..])) as u32;
        let Entry::Vacant(slot) = table.entry(widened(hash), is_same, |&id| widened(links[id as usize].hash)) else {
            return None;
        };
        slot.insert(links.len() as u32);
        let id = self.add_unique(state, parent, step);
        self.links[id].hash = hash;
        Some(id)
    }

    /// Adds a state that the search cannot come to again, and so need not recognise.
    pub fn add_unique(&mut self, state: &State, parent: usize, step: Step) -> usize {
        self.links.push(Link { term: state.term, allowance: state.allowance, parent: parent as u32, step, hash: 0 });
        self.positions.extend_from_slice(&state.positions);
        self.links.len() - 1
    }

    fn positions(&self, id: usize) -> &[u32] {
        &self.positions[id * self.width..][..self.width]
    }

    pub fn get(&self, id: usize) -> State {
        let link = &self.links[id];
        State { term: link.term, positions: SmallVec::from_slice(self.positions(id)), allowance: link.allowance }
    }

    /// The moves from the first state to `id`, each with the term that it leads to.
    pub fn path(&self, mut id: usize, logs: &[Log<'_>]) -> Vec<(Move, Term)> {
        let mut path = Vec::new();
        while id != Self::FIRST {
            let Link { term, parent, step, .. } = self.links[id];
            let changes = self.positions(id).iter().zip(self.positions(parent as usize));
            let read = logs.iter().zip(changes).filter(|(_, (after, before))| after != before);
            path.push((Move { step, seen: read.fold(Lifelines::NONE, |all, (log, _)| all | log.lifelines) }, term));
            id = parent as usize;
        }
        path.reverse();
        path
    }
}
