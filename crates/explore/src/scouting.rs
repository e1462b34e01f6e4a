//! Steps many waiting states at once, on any threads, so that the depth-first search only has to follow their edges.
//!
//! Which states are stepped together, and the order in which their successors are stored, do not depend on the threads.

use crate::expand::Expansion;
use crate::store::Store;
use crate::{Reduction, Successors, System};

/// Stands for a state in an edge that is cut.
pub(crate) const CUT: u32 = u32::MAX;
/// Stands for a state that was not stored when its edge was found.
const NEW: u32 = u32::MAX - 1;
/// The states of one task have about so many words: some hundred microseconds of work.
const WORDS_PER_TASK: usize = 1 << 13;

/// What one task has found out about some states.
pub struct Survey<W> {
    /// Each with the number of its edges, and whether those are all its moves.
    states: Vec<(u32, usize, bool)>,
    targets: Vec<u32>,
    /// One for each target that is `NEW`.
    new: Successors<W, ()>,
    /// The state at which it ended, as that has a fault or a race.
    pub(crate) alarm: Option<u32>,
}

impl<W: Copy + Eq + std::hash::Hash> Survey<W> {
    pub(crate) fn of<S: System<Word = W>>(
        system: &mut S,
        store: &Store<W>,
        states: &[u32],
        reduction: Reduction,
        watches_races: bool,
    ) -> Self {
        let mut survey = Self { states: Vec::new(), targets: Vec::new(), new: Successors::default(), alarm: None };
        let mut expansion = Expansion::new();
        expansion.watches_races = watches_races;
        for &state in states {
            expansion.expand(system, store.get(state), reduction);
            if expansion.take_fault().is_some() || expansion.race.is_some() {
                survey.alarm = Some(state);
                break;
            }
            survey.states.push((state, expansion.moves.len(), expansion.is_full));
            for &(_, index) in &expansion.moves {
                let target = expansion.successors.state(index).map_or(CUT, |next| {
                    store.find(next).unwrap_or_else(|| {
                        survey.new.push(next);
                        NEW
                    })
                });
                survey.targets.push(target);
            }
        }
        survey
    }
}

/// The edges of the states that have been surveyed.
#[derive(Default)]
pub(crate) struct Chart {
    /// By state, where its record starts in `records`. Zero if it has none.
    starts: Vec<u32>,
    /// After one unused word: twice the number of a state's edges, plus one if they are all its moves; then their targets.
    records: Vec<u32>,
    /// States that may be neither visited nor surveyed, the newest last. Those from `listed` on are yet to be added.
    waiting: Vec<u32>,
    listed: u32,
}

impl Chart {
    /// A state's targets, and whether they are those of all its moves.
    pub fn edges(&self, state: u32) -> Option<(&[u32], bool)> {
        let start = self.starts.get(state as usize).copied().filter(|&start| start > 0)? as usize;
        let header = self.records[start] as usize;
        Some((&self.records[start + 1..][..header / 2], header % 2 == 1))
    }

    /// Takes the newest waiting states, which lie nearest to the depth-first search, for up to `most` tasks.
    pub fn tasks<W: Copy + Eq + std::hash::Hash>(
        &mut self,
        store: &Store<W>,
        most: usize,
        is_unvisited: impl Fn(u32) -> bool,
    ) -> Vec<Vec<u32>> {
        self.waiting.extend(std::mem::replace(&mut self.listed, store.len() as u32)..store.len() as u32);
        let mut open = std::iter::from_fn(|| self.waiting.pop()).filter(|&state| is_unvisited(state));
        let task = || {
            let mut states = Vec::new();
            let mut words = 0;
            while words < WORDS_PER_TASK
                && let Some(state) = open.next()
            {
                states.push(state);
                words += store.get(state).len();
            }
            Some(states).filter(|states| !states.is_empty())
        };
        std::iter::from_fn(task).take(most).collect()
    }

    pub fn add<W: Copy + Eq + std::hash::Hash>(&mut self, store: &mut Store<W>, survey: Survey<W>) {
        let mut new = (0..).map_while(|index| survey.new.state(index));
        store.prefetch(new.clone());
        let mut targets = survey.targets.iter();
        self.starts.resize(store.len(), 0);
        self.records.resize(self.records.len().max(1), 0);
        for &(state, count, is_full) in &survey.states {
            self.starts[state as usize] = self.records.len() as u32;
            self.records.push(2 * count as u32 + u32::from(is_full));
            self.records.extend(targets.by_ref().take(count).map(|&target| match target {
                NEW => store.add(new.next().expect("each new target has its state")).0,
                known => known,
            }));
        }
    }

    pub fn is_full(&self) -> bool {
        self.records.len() > 1 << 31
    }

    pub fn bytes(&self) -> usize {
        size_of::<u32>() * (self.starts.len() + self.records.len() + self.waiting.len())
    }
}
