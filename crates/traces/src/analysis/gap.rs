//! Finds the event to point at in logs that are whole, and are no complete run. The verdict does not depend on it.

use smallscope_core::Stop;

use super::logs::{Cursor, Log, Move, logged};
use super::search::Search;
use super::states::State;
use super::successors::Preference;
use super::{Class, Engine, Gap};
use crate::model::{Event, Lifelines};
use crate::semantics::{Calendar, Cover, Step, Term};

/// How many states the search for the longest reading may take without getting further.
const PATIENCE: u64 = 2000;
/// How many events are read past the search's deepest state, where looking ahead has stopped it.
const FURTHER_EVENTS: usize = 1000;
/// How many events a gap lists.
const LISTED: usize = 12;
/// How many steps are tried in the place of an event.
const TRIED: usize = 200;

/// What an event must come after.
#[derive(Default)]
struct Needs {
    /// The steps that no other log has yet to show.
    lacking: Vec<Step>,
    /// How many there are with those that some log has.
    count: usize,
}

impl Engine {
    fn events(&self, steps: impl IntoIterator<Item = Step>) -> Vec<Event> {
        steps.into_iter().take(LISTED).map(|step| self.terms[step].event.clone()).collect()
    }

    fn is_enabled(&mut self, term: Term, step: Step, logs: &[Log<'_>]) -> Result<bool, Stop> {
        let hidden = Cursor { logs, positions: &vec![0; logs.len()] }.unlogged();
        Ok(!self.terms.after_unseen(term, step, Cover { hidden, ..Cover::default() })?.is_empty())
    }

    /// For logs that `path` reads as a prefix.
    pub fn unfinished(&mut self, logs: &[Log<'_>], path: &[(Move, Term)]) -> Result<Gap, Stop> {
        let start = self.model.start;
        let term_before = |index: usize| index.checked_sub(1).map_or(start, |last| path[last].1);
        let mut ending = Vec::new();
        self.terms.complete(term_before(path.len()), 0, &mut Calendar::new(), &mut ending);
        let mut missing: Vec<Step> = ending.into_iter().map(|(_, step)| step).collect();
        missing.retain(|&step| self.terms[step].lifelines.meets(logged(logs)));
        let mut cause = path.len().checked_sub(1);
        for (index, &first) in (0..path.len()).rev().zip(missing.first().into_iter().cycle()) {
            if !self.is_enabled(term_before(index), first, logs)? {
                cause = Some(index);
                break;
            }
        }
        let event = cause.and_then(|cause| {
            let component = logs.iter().position(|log| log.lifelines.meets(path[cause].0.seen))?;
            let earlier = path[..cause].iter().filter(|(made, _)| made.seen.meets(logs[component].lifelines));
            Some((component, earlier.count()))
        });
        Ok(Gap { is_unfinished: true, event, missing: self.events(missing), allowed: Vec::new() })
    }

    /// The furthest that the logs were read together.
    pub fn longest_reading(&mut self, logs: &[Log<'_>]) -> Result<State, Stop> {
        let mut search = Search::new(self.model.start, logs, Class::Prefix, Preference::LeastOwing, false);
        search.resume(self, logs, PATIENCE, 0)?;
        let mut state = search.deepest();
        for _ in 0..FURTHER_EVENTS {
            let cursor = Cursor { logs, positions: &state.positions };
            let Some(next) = self.best_move(state.term, cursor, cursor.running())? else { break };
            state = state.moved(logs, next.made.seen, next.term);
        }
        Ok(state)
    }

    /// For logs that are no prefix. Of those that cannot go on from `state`, one that only waits for another is not to
    /// blame.
    pub fn impasse(&mut self, logs: &[Log<'_>], state: &State) -> Result<Option<Gap>, Stop> {
        let cursor = Cursor { logs, positions: &state.positions };
        let mut stuck = Vec::new();
        for component in cursor.running() {
            if self.best_move(state.term, cursor, [component])?.is_none() {
                // Finding what is missing may be too much work, and the event is worth showing without it.
                stuck.push((component, self.needs_of(state.term, cursor, component).unwrap_or(Some(Needs::default()))));
            }
        }
        // A reception may be stuck only because its message was sent elsewhere.
        let blame = |(component, needs): &(usize, Option<Needs>)| {
            let is_reception = |event: Step| !self.terms[event].event.actions()[0].is_emission();
            needs
                .as_ref()
                .map(|own| (own.lacking.is_empty(), cursor.next(*component).is_some_and(is_reception), own.count))
        };
        let Some((component, needs)) = stuck.into_iter().min_by_key(blame) else { return Ok(None) };
        let mut allowed = Vec::new();
        if needs.is_none() {
            let mut steps = self.terms.steps_in(state.term);
            steps.retain(|&step| self.terms[step].lifelines.meets(logs[component].lifelines));
            for step in steps.into_iter().take(TRIED) {
                allowed.extend(self.is_enabled(state.term, step, logs).unwrap_or(false).then_some(step));
            }
        }
        Ok(Some(Gap {
            is_unfinished: false,
            event: Some((component, state.positions[component] as usize)),
            missing: self.events(needs.unwrap_or_default().lacking),
            allowed: self.events(allowed),
        }))
    }

    /// The fewest steps that the next event of a log must come after. `None` if no steps lead to it.
    fn needs_of(&mut self, term: Term, cursor: Cursor<'_>, component: usize) -> Result<Option<Needs>, Stop> {
        let cover = Cover { hidden: Lifelines::ALL, starting: Lifelines::NONE, leaves_ghosts: true };
        let mut ways = Vec::new();
        for step in cursor.next(component).map_or(Vec::new(), |event| self.clocks.causes(event).to_vec()) {
            for &next in self.terms.after_unseen(term, step, cover)?.iter() {
                let mut unseen = Vec::new();
                self.terms.harvest(next, 0, &mut Calendar::new(), &mut unseen);
                ways.push(unseen.into_iter().map(|(_, step)| step).collect::<Vec<Step>>());
            }
        }
        let is_to_come = |step: Step| {
            let others = cursor.running().filter(|&other| other != component);
            let mut own = others.filter(|&other| cursor.logs[other].lifelines.meets(self.terms[step].lifelines));
            own.any(|other| cursor.unread(other).iter().any(|&event| self.clocks.causes(event).contains(&step)))
        };
        let Some(mut way) = ways.into_iter().min_by_key(Vec::len) else { return Ok(None) };
        let count = way.len();
        way.retain(|&step| self.terms[step].lifelines.meets(logged(cursor.logs)) && !is_to_come(step));
        Ok(Some(Needs { lacking: way, count }))
    }
}
