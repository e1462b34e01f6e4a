//! The moves that a search tries from one state, and their order.
//!
//! Of the logs that could be read next, only a stubborn set is (Valmari): logs whose next events wait for no log outside
//! the set. The order of moves decides how soon a run is found, and never whether.

use smallscope_core::Stop;
use smallvec::SmallVec;

use super::logs::{Cursor, Log, Move};
use super::{Class, Engine};
use crate::model::Lifelines;
use crate::semantics::{Cover, Term};

/// How many steps one log may leave waiting before the others are read, even at the price of branching.
const BACKLOG: u32 = 32;

/// Which log to read, of several that wait for no other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Preference {
    LeastOwing,
    FewestMoves,
    /// By an order of the logs that this seed gives.
    Shuffled(u64),
}

/// How a search goes about its work.
#[derive(Clone, Copy)]
pub(super) struct Tactics {
    pub preference: Preference,
    /// The model and the logs are reversed.
    pub is_mirrored: bool,
    /// The logs are short enough to be lined up with each other.
    pub is_short: bool,
}

/// Which logs to read in a state: those that have begun, or the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Begun,
    Beginning,
}

pub(super) struct Successor {
    pub component: usize,
    pub made: Move,
    pub term: Term,
    rank: Rank,
}

/// The least is tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    leap: Leap,
    /// In a slice, a reception that leaves no less to do than before. It may be of a message that is yet to be sent.
    /// The first search does not mind that, as waiting for the sender lets messages pile up.
    is_unprompted: bool,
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
pub(super) struct Place<'a> {
    term: Term,
    cursor: Cursor<'a>,
    class: Class,
    hidden: Lifelines,
    unstarted: Lifelines,
    tactics: Tactics,
}

/// The moves to try from a state, the best first.
#[derive(Default)]
pub(super) struct Expansion {
    pub successors: Vec<Successor>,
    /// Beginning a log is to be tried as well, later.
    pub has_beginnings: bool,
}

impl<'a> Place<'a> {
    pub fn new(term: Term, cursor: Cursor<'a>, class: Class, tactics: Tactics) -> Self {
        Self { term, cursor, class, hidden: cursor.hidden(class), unstarted: cursor.unstarted(class), tactics }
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
    pub fn expand<'e>(
        &mut self,
        place: &Place<'_>,
        stage: Stage,
        into: &'e mut Expansion,
    ) -> Result<&'e Expansion, Stop> {
        let found = &mut into.successors;
        found.clear();
        let may_begin = stage == Stage::Beginning || self.stubborn(place, found)?.meets(place.unstarted);
        let begins = may_begin && (place.tactics.is_short || stage == Stage::Beginning);
        for component in place.running(Stage::Beginning).filter(|_| begins) {
            self.successors(place, component, found)?;
        }
        found.sort_by_key(|successor| successor.rank);
        into.has_beginnings = may_begin && !begins;
        Ok(into)
    }

    /// The move that a search for a prefix would try first, of those that read one of the `components`.
    pub fn best_move(
        &mut self,
        term: Term,
        cursor: Cursor<'_>,
        components: impl IntoIterator<Item = usize>,
    ) -> Result<Option<Successor>, Stop> {
        let tactics = Tactics { preference: Preference::LeastOwing, is_mirrored: false, is_short: false };
        let place = Place::new(term, cursor, Class::Prefix, tactics);
        let mut found = Vec::new();
        components.into_iter().try_for_each(|component| self.successors(&place, component, &mut found))?;
        Ok(found.into_iter().min_by_key(|successor| successor.rank))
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
            let moves = (found.len() - start) as u64;
            let priority = match place.tactics.preference {
                Preference::LeastOwing => 0,
                Preference::FewestMoves => moves,
                Preference::Shuffled(seed) => fastrand::Rng::with_seed(seed << 8 | component as u64).u64(..),
            };
            best = best.into_iter().chain([(priority, rank, component)]).min();
        }
        let backlog = self.model.extent + BACKLOG;
        let largest = self.terms[self.model.start].size.saturating_add(4 * backlog);
        if best.is_none_or(|(_, rank, _)| rank.owing > backlog || rank.size > largest) {
            for component in place.running(Stage::Begun).filter(|component| !is_independent(component)) {
                self.successors(place, component, found)?;
            }
            best = found.iter().map(|successor| (0, successor.rank, successor.component)).min();
        }
        let stubborn = best.map_or(Lifelines::ALL, |(_, _, first)| closure(needs[first], &needs, place.cursor.logs));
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
        let awaits_sender = class == Class::Slice && place.tactics.preference != Preference::LeastOwing;
        for &step in cursor.next(component).map_or(&[][..], |event| clocks.causes(event)) {
            let is_emission = terms[step].event.actions()[0].is_emission() != place.tactics.is_mirrored;
            let leap = match place.lifelines(component).meets(place.unstarted) {
                _ if !place.tactics.is_short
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
                    let size = terms[term].size;
                    let is_unprompted = awaits_sender && !is_emission && size >= terms[place.term].size;
                    let rank = Rank { leap, is_unprompted, owing: terms[term].shortest, is_emission, size };
                    found.push(Successor { component, made: Move { step, seen }, term, rank });
                }
            }
        }
        Ok(())
    }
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
