//! The exact search, for models without `sync`: depth first, over a term and a position in each log.
//!
//! Every move reads an event, so the search ends. It can be put aside when it gets no further, and resumed.

use std::collections::hash_map::Entry;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallscope_core::Stop;
use smallvec::SmallVec;

use super::local::Lookahead;
use super::logs::{Cursor, Log, logged};
use super::states::{State, States};
use super::successors::{Expansion, Place, Preference, Stage, Successor, Tactics};
use super::{Class, Engine, Found};
use crate::semantics::{Step, Term};

/// How many events of each log are checked locally before the search branches.
const LOOKAHEAD: usize = 16;
/// Logs of more events than this are begun as late as possible. That spares trying every way to line them up, but gives
/// a run in which they hardly overlap, which is a poorer explanation.
const SHORT: usize = 500;
/// How many expansions a search remembers.
const SITUATIONS: usize = 20_000;
/// A shuffled search tries its second move first in one state of this many.
const SWAP_PERIOD: u32 = 8;
/// In a model with more actions than this, dropping steps one by one costs more than it saves.
const NARROWED_ACTIONS: u32 = 1000;

/// All that an expansion depends on: the term, the stage, and each log's next event and whether it is its first or last.
type Situation = SmallVec<[u32; 8]>;

pub(super) enum Progress {
    Found(Found),
    Exhausted,
    Stuck,
}

pub(super) struct Search {
    /// May go from `Prefix` to `Accepted`, whose searches differ only in what they rule out.
    pub class: Class,
    tactics: Tactics,
    states: States,
    stack: Vec<(usize, Stage)>,
    lookahead: Lookahead,
    /// Long logs come to the same situations again and again.
    known: FxHashMap<Situation, Expansion>,
    /// The most events that a state has read, and the first such state.
    deepest: (u32, usize),
    has_backtracked: bool,
    /// By event, its last position in its log. Once that is read, an accepted run has no more use for its steps.
    last_positions: FxHashMap<Step, u32>,
    rng: Option<Rng>,
}

pub(super) fn is_short(logs: &[Log<'_>]) -> bool {
    logs.iter().map(|log| log.events.len()).sum::<usize>() <= SHORT
}

impl Search {
    pub fn new(start: Term, logs: &[Log<'_>], class: Class, preference: Preference, is_mirrored: bool) -> Self {
        Self {
            class,
            tactics: Tactics { preference, is_mirrored, is_short: is_short(logs) },
            states: States::new(&State::new(start, logs)),
            stack: if start == Term::IMPOSSIBLE { Vec::new() } else { vec![(States::FIRST, Stage::Begun)] },
            lookahead: Lookahead::new(LOOKAHEAD),
            known: FxHashMap::default(),
            deepest: (0, States::FIRST),
            has_backtracked: false,
            last_positions: FxHashMap::default(),
            rng: if let Preference::Shuffled(seed) = preference { Some(Rng::with_seed(seed)) } else { None },
        }
    }

    /// A search that, for `Accepted`, drops from its terms the steps that the rest of the logs lack. It has fewer
    /// states, but they are of little use to other multi-traces.
    pub fn narrowing(
        engine: &mut Engine,
        mut start: Term,
        logs: &[Log<'_>],
        class: Class,
        preference: Preference,
        is_mirrored: bool,
    ) -> Self {
        let mut last_positions = FxHashMap::default();
        if class == Class::Accepted && engine.terms[start].size <= NARROWED_ACTIONS {
            last_positions.extend(logs.iter().flat_map(|log| log.events.iter().copied().zip(0..)));
            let mut unused = engine.terms.steps_in(start);
            unused.retain(|&step| engine.terms[step].lifelines.meets(logged(logs)));
            last_positions.keys().for_each(|&event| unused.retain(|step| !engine.clocks.causes(event).contains(step)));
            start = unused.into_iter().fold(start, |term, step| engine.terms.without(term, step));
        }
        Self { last_positions, has_backtracked: true, ..Self::new(start, logs, class, preference, is_mirrored) }
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes()
    }

    /// The first state to have read as many events as any has.
    pub fn deepest(&self) -> State {
        self.states.get(self.deepest.1)
    }

    /// Searches until `patience` states in a row have brought it no further into the logs. Other searches hold `held`
    /// bytes.
    pub fn resume(
        &mut self,
        engine: &mut Engine,
        logs: &[Log<'_>],
        patience: u64,
        held: usize,
    ) -> Result<Progress, Stop> {
        let mut scratch = Expansion::default();
        let mut deadline = engine.states + patience;
        let mut last_read = None;
        while engine.states < deadline {
            let Some((id, stage)) = self.stack.pop() else { return Ok(Progress::Exhausted) };
            engine.spend(self.bytes() + held)?;
            let state = self.states.get(id);
            let read = state.positions.iter().sum();
            self.has_backtracked |= last_read.replace(read) >= Some(read);
            if read > self.deepest.0 {
                self.deepest = (read, id);
                deadline = engine.states + patience;
            }
            if (Cursor { logs, positions: &state.positions }).running().next().is_some() {
                self.branch(engine, logs, (id, stage), &state, &mut scratch)?;
            } else if let Some(class) = self.class_at_end(engine, logs, state.term) {
                return Ok(Progress::Found(Found { class, path: self.states.path(id, logs) }));
            }
        }
        Ok(if self.stack.is_empty() { Progress::Exhausted } else { Progress::Stuck })
    }

    /// The class of logs that have been read to their ends, and have left `term`.
    fn class_at_end(&self, engine: &mut Engine, logs: &[Log<'_>], term: Term) -> Option<Class> {
        if self.class > Class::Prefix {
            return Some(self.class);
        }
        let can_end = engine.terms[term].can_end()
            || logs.iter().any(|log| log.is_absent) && engine.terms.prune(term, logged(logs)) != Term::IMPOSSIBLE;
        if can_end { Some(Class::Accepted) } else { (self.class == Class::Prefix).then_some(Class::Prefix) }
    }

    /// Puts the successors of a state on the stack.
    fn branch(
        &mut self,
        engine: &mut Engine,
        logs: &[Log<'_>],
        (id, stage): (usize, Stage),
        state: &State,
        scratch: &mut Expansion,
    ) -> Result<(), Stop> {
        let class = self.class;
        let term = state.term;
        let cursor = Cursor { logs, positions: &state.positions };
        if class == Class::Accepted && engine.terms[term].required.meets(cursor.finished() - cursor.unlogged()) {
            return Ok(());
        }
        if self.known.len() > SITUATIONS {
            self.known.clear();
        }
        let place = || Place::new(term, cursor, class, self.tactics);
        let expansion = match (!self.tactics.is_short).then(|| self.known.entry(situation(term, stage, cursor))) {
            None => engine.expand(&place(), stage, scratch)?,
            Some(Entry::Vacant(slot)) => engine.expand(&place(), stage, slot.insert(Expansion::default()))?,
            Some(Entry::Occupied(slot)) => slot.into_mut(),
        };
        let Expansion { successors, has_beginnings } = expansion;
        // Looking ahead is dear, and of no use to a search that has not gone wrong yet.
        let is_in_doubt = successors.len() > 1 && self.has_backtracked;
        if is_in_doubt && !self.lookahead.allows(engine, term, cursor, class, cursor.unstarted(class))? {
            return Ok(());
        }
        self.stack.extend(has_beginnings.then_some((id, Stage::Beginning)));
        let is_only_way = self.stack.is_empty() && successors.len() == 1;
        let height = self.stack.len();
        for &Successor { component, made, mut term, .. } in successors.iter().rev() {
            let is_last = |event: &Step| self.last_positions.get(event) == Some(&state.positions[component]);
            if let Some(event) = cursor.next(component).filter(is_last) {
                term = engine.clocks.causes(event).iter().fold(term, |term, &step| engine.terms.without(term, step));
            }
            let next = &state.moved(logs, made.seen, term);
            let added = match term {
                Term::IMPOSSIBLE => None,
                _ if is_only_way => Some(self.states.add_unique(next, id, made.step)),
                _ => self.states.add(next, id, made.step),
            };
            self.stack.extend(added.map(|added| (added, Stage::Begun)));
        }
        if let (Some(rng), [.., second, first]) = (&mut self.rng, &mut self.stack[height..])
            && rng.u32(..SWAP_PERIOD) == 0
        {
            std::mem::swap(first, second);
        }
        Ok(())
    }
}

fn situation(term: Term, stage: Stage, cursor: Cursor<'_>) -> Situation {
    let mut words = Situation::from_slice(&[term.index() as u32, stage as u32]);
    for (component, &position) in cursor.positions.iter().enumerate() {
        let unread = cursor.unread(component);
        let flags = u32::from(position == 0) << 1 | u32::from(unread.len() == 1);
        words.push(unread.first().map_or(u32::MAX, |event| (event.index() as u32) << 2 | flags));
    }
    words
}
