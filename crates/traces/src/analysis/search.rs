//! The exact search, for models without `sync`: depth first, over a term and a position in each log.
//!
//! Every move reads an event, so the search ends. Of the logs that could be read next it tries only a stubborn set
//! (Valmari): logs whose next events wait for no log outside the set.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallscope_core::Stop;
use smallvec::SmallVec;

use super::local::Lookahead;
use super::logs::{Cursor, Log, Move};
use super::states::{State, States};
use super::{Class, Engine, Found};
use crate::model::Lifelines;
use crate::semantics::{Cover, Term};

/// How many events of each log are checked locally before the search branches.
const LOOKAHEAD: usize = 16;
/// How many steps one log may leave owing before the others are read, even at the price of branching.
const BACKLOG: u32 = 32;
/// Logs of more events than this are begun as late as possible. That spares trying every way to line them up, but gives
/// a run in which they hardly overlap, which is a poorer explanation.
const SHORT: usize = 500;
/// How many expansions a search remembers.
const SITUATIONS: usize = 20_000;

/// Which logs to read in a state: those that have begun, or the others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Begun,
    Beginning,
}

struct Successor {
    component: usize,
    made: Move,
    term: Term,
    rank: Rank,
}

/// The least is tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    leap: Leap,
    /// Leaving little to do keeps terms small.
    owing: u32,
    is_emission: bool,
    size: u32,
}

/// Whether a move needs unobserved steps, while some log has yet to begin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Leap {
    None,
    ToFirstEmission,
    ToFirstReception,
    ToLaterEvent,
}

/// By component, the lifelines that its next event may wait for, its own included.
type Needs = SmallVec<[Lifelines; 8]>;

/// A state, and what follows from it.
#[derive(Clone, Copy)]
struct Place<'a> {
    term: Term,
    cursor: Cursor<'a>,
    class: Class,
    hidden: Lifelines,
    unstarted: Lifelines,
    is_short: bool,
}

/// The moves to try from a state, the best first.
#[derive(Default)]
struct Expansion {
    successors: Vec<Successor>,
    /// Beginning a log is to be tried as well, later.
    has_beginnings: bool,
}

/// All that an expansion depends on: the term, the stage, and each log's next event and whether it is its first or last.
type Situation = SmallVec<[u32; 8]>;

impl<'a> Place<'a> {
    fn new(term: Term, cursor: Cursor<'a>, class: Class, is_short: bool) -> Self {
        Self { term, cursor, class, hidden: cursor.hidden(class), unstarted: cursor.unstarted(class), is_short }
    }

    fn lifelines(&self, component: usize) -> Lifelines {
        self.cursor.logs[component].lifelines
    }

    fn running(&self, stage: Stage) -> impl Iterator<Item = usize> {
        let is_in_stage =
            move |&component: &usize| self.lifelines(component).meets(self.unstarted) == (stage == Stage::Beginning);
        self.cursor.running().filter(is_in_stage)
    }
}

impl Engine {
    /// Looks for a run that puts the logs in `class`. For `Prefix`, it looks on for one that is complete.
    pub fn search(&mut self, logs: &[Log<'_>], class: Class) -> Result<Option<Found>, Stop> {
        let mut states = States::new(&State::new(self.model.start, logs));
        let mut stack = vec![(States::FIRST, Stage::Begun)];
        let mut lookahead = Lookahead::new(LOOKAHEAD);
        let mut found = None;
        let is_short = logs.iter().map(|log| log.events.len()).sum::<usize>() <= SHORT;
        // Long logs come to the same situations again and again.
        let mut scratch = Expansion::default();
        let mut known = FxHashMap::<Situation, Expansion>::default();
        while let Some((id, stage)) = stack.pop() {
            self.spend(states.bytes())?;
            let state = states.get(id);
            let term = state.term;
            let cursor = Cursor { logs, positions: &state.positions };
            if cursor.running().next().is_none() {
                let is_accepted = class == Class::Prefix && self.terms[term].can_end();
                if is_accepted || class != Class::Prefix {
                    found = Some((id, if is_accepted { Class::Accepted } else { class }));
                    break;
                }
                found = found.or(Some((id, class)));
                continue;
            }
            if known.len() > SITUATIONS {
                known.clear();
            }
            let place = || Place::new(term, cursor, class, is_short);
            let expansion = match (!is_short).then(|| known.entry(situation(term, stage, cursor))) {
                None => self.expand(&place(), stage, &mut scratch)?,
                Some(Entry::Vacant(slot)) => self.expand(&place(), stage, slot.insert(Expansion::default()))?,
                Some(Entry::Occupied(slot)) => slot.into_mut(),
            };
            let Expansion { successors, has_beginnings } = expansion;
            if successors.len() > 1 && !lookahead.allows(self, term, cursor, class, cursor.unstarted(class))? {
                continue;
            }
            stack.extend(has_beginnings.then_some((id, Stage::Beginning)));
            let is_only_way = stack.is_empty() && successors.len() == 1;
            for Successor { made, term, .. } in successors.iter().rev() {
                let next = &state.moved(logs, made.seen, *term);
                let added = match is_only_way {
                    true => Some(states.add_unique(next, id, made.step)),
                    false => states.add(next, id, made.step),
                };
                stack.extend(added.map(|added| (added, Stage::Begun)));
            }
        }
        Ok(found.map(|(id, class)| Found { class, path: states.path(id, logs) }))
    }

    fn expand<'e>(&mut self, place: &Place<'_>, stage: Stage, into: &'e mut Expansion) -> Result<&'e Expansion, Stop> {
        let found = &mut into.successors;
        found.clear();
        let may_begin = stage == Stage::Beginning || self.stubborn(place, found)?.meets(place.unstarted);
        let begins = may_begin && (place.is_short || stage == Stage::Beginning);
        for component in place.running(Stage::Beginning).filter(|_| begins) {
            self.successors(place, component, found)?;
        }
        found.sort_by_key(|successor| successor.rank);
        into.has_beginnings = may_begin && !begins;
        Ok(into)
    }

    /// Returns the lifelines of a stubborn set of logs, and fills `found` with the successors by those that have begun.
    fn stubborn(&mut self, place: &Place<'_>, found: &mut Vec<Successor>) -> Result<Lifelines, Stop> {
        if place.cursor.running().nth(1).is_none() {
            place.running(Stage::Begun).try_for_each(|component| self.successors(place, component, found))?;
            return Ok(Lifelines::ALL);
        }
        let Some(needs) = self.needs(place) else { return Ok(Lifelines::NONE) };
        let is_independent = |&component: &usize| needs[component] == place.lifelines(component);
        let mut best = None;
        for component in place.running(Stage::Begun).filter(is_independent) {
            let start = found.len();
            self.successors(place, component, found)?;
            let Some(rank) = found[start..].iter().map(|successor| successor.rank).min() else {
                found.clear();
                return Ok(Lifelines::NONE);
            };
            best = best.into_iter().chain([(rank, component)]).min();
        }
        let backlog = self.terms[self.model.start].size.saturating_add(BACKLOG);
        if best.is_none_or(|(rank, _)| rank.owing > backlog) {
            for component in place.running(Stage::Begun).filter(|component| !is_independent(component)) {
                self.successors(place, component, found)?;
            }
            best = found.iter().map(|successor| (successor.rank, successor.component)).min();
        }
        let stubborn = best.map_or(Lifelines::ALL, |(_, first)| closure(needs[first], &needs, place.cursor.logs));
        found.retain(|successor| place.lifelines(successor.component).meets(stubborn));
        Ok(stubborn)
    }

    /// `None` if some log can never go on.
    fn needs(&mut self, place: &Place<'_>) -> Option<Needs> {
        let finished = place.cursor.finished() | Lifelines::ANY;
        let mut needs = Needs::new();
        for (component, log) in place.cursor.logs.iter().enumerate() {
            needs.push(match place.cursor.next(component) {
                None => Lifelines::NONE,
                // When a log begins decides what can have happened unseen before.
                Some(_) if log.lifelines.meets(place.unstarted) => Lifelines::ALL,
                Some(event) => {
                    let causes = self.clocks.causes(event).iter();
                    let awaited = causes.filter_map(|&step| self.terms.awaited(place.term, step, log.lifelines));
                    (awaited.reduce(|first, second| first | second)? - finished) | log.lifelines
                }
            });
        }
        Some(needs)
    }

    /// Appends the moves that read the next event of `component`.
    fn successors(&mut self, place: &Place<'_>, component: usize, found: &mut Vec<Successor>) -> Result<(), Stop> {
        let Self { terms, clocks, model, .. } = self;
        let &Place { cursor, class, .. } = place;
        for &step in cursor.next(component).map_or(&[][..], |event| clocks.causes(event)) {
            let is_emission = terms[step].event.actions()[0].is_emission();
            let leap = match place.lifelines(component).meets(place.unstarted) {
                _ if !place.is_short
                    || place.unstarted.is_empty()
                    || !terms.after_unseen(place.term, step, Cover::default())?.is_empty() =>
                {
                    Leap::None
                }
                true if is_emission => Leap::ToFirstEmission,
                true => Leap::ToFirstReception,
                false => Leap::ToLaterEvent,
            };
            let sightings = clocks.sightings(step, cursor, place.hidden);
            for &seen in sightings.iter().filter(|seen| seen.meets(place.lifelines(component))) {
                let finished = cursor.finished_after(class, seen);
                for &next in terms.after_unseen(place.term, step, cursor.cover(class, seen, model.concurrent))?.iter() {
                    let term = if finished.is_empty() { next } else { terms.settle(next, finished, false) };
                    let rank = Rank { leap, owing: terms[term].shortest, is_emission, size: terms[term].size };
                    found.push(Successor { component, made: Move { step, seen }, term, rank });
                }
            }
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

/// The least superset of `lifelines` that has the needs of every log that it meets.
fn closure(mut lifelines: Lifelines, needs: &Needs, logs: &[Log<'_>]) -> Lifelines {
    loop {
        let met = logs.iter().zip(needs).filter(|(log, _)| log.lifelines.meets(lifelines));
        let grown = met.fold(lifelines, |all, (_, &needed)| all | needed);
        if std::mem::replace(&mut lifelines, grown) == grown {
            return grown;
        }
    }
}
