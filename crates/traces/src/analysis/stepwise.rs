//! Searches that take unobserved steps one at a time: HIBOU's bounded simulation, its prefix analysis, and the classes
//! under `sync`.

use std::collections::VecDeque;

use smallscope_core::Stop;

use super::local::Lookahead;
use super::logs::{Cursor, Log};
use super::states::{State, States};
use super::{Class, Engine, Found};
use crate::model::{ActionBound, Lifelines, LoopBound, Simulation};
use crate::semantics::{Term, Transition};

/// How many events of each log are checked locally at each state.
const LOOKAHEAD: usize = 256;
/// How many states with an unobserved step a search under `sync` may make, besides some for each event.
const UNSEEN_STATES: usize = 20_000;
/// How far unobserved steps under `sync` may let a term grow.
const UNSEEN_GROWTH: u32 = 200;

pub(super) enum Answer {
    Yes(Found),
    No,
    /// There may be a run with more unobserved steps than were tried.
    Unknown,
}

impl Engine {
    /// The transitions that the logs allow, each with the lifelines that show it.
    fn moves(&mut self, term: Term, cursor: Cursor<'_>, class: Class) -> Result<Vec<(Transition, Lifelines)>, Stop> {
        let hidden = cursor.hidden(class);
        let mut moves = Vec::new();
        for &transition in self.terms.transitions(term)?.iter() {
            self.clocks.learn_step(transition.step, &mut self.terms);
            moves.extend(self.clocks.sightings(transition.step, cursor, hidden).iter().map(|&seen| (transition, seen)));
        }
        Ok(moves)
    }

    /// Looks for a complete run that puts the logs in `class`, fewest unobserved steps first.
    pub fn search_stepwise(&mut self, logs: &[Log<'_>], class: Class) -> Result<Answer, Stop> {
        let mut states = States::new(&State::new(self.model.start, logs));
        let mut queue = VecDeque::from([States::FIRST]);
        let mut allowance = UNSEEN_STATES + 4 * logs.iter().map(|log| log.events.len()).sum::<usize>();
        let largest = self.terms[self.model.start].size.saturating_add(UNSEEN_GROWTH);
        let mut is_cut = false;
        while let Some(id) = queue.pop_front() {
            self.spend(states.bytes())?;
            let state = states.get(id);
            let cursor = Cursor { logs, positions: &state.positions };
            if cursor.running().next().is_none() && self.terms[state.term].can_end() {
                return Ok(Answer::Yes(Found { class, path: states.path(id, logs) }));
            }
            let size = self.terms[state.term].size;
            for (Transition { step, next, .. }, seen) in self.moves(state.term, cursor, class)? {
                if seen.is_empty() && (allowance == 0 || self.terms[next].size > largest.max(size)) {
                    is_cut = true;
                    continue;
                }
                let Some(added) = states.add(&state.moved(logs, seen, next), id, step) else { continue };
                if seen.is_empty() {
                    allowance -= 1;
                    queue.push_back(added);
                } else {
                    queue.push_front(added);
                }
            }
        }
        Ok(if is_cut { Answer::Unknown } else { Answer::No })
    }

    /// Whether the logs can be read until nothing more fits and one of them is over, which is when HIBOU's prefix
    /// analysis blames a lack of observation.
    pub fn lacks_observation(&mut self, logs: &[Log<'_>], checks_locally: bool) -> Result<bool, Stop> {
        let mut states = States::new(&State::new(self.model.start, logs));
        let mut stack = vec![States::FIRST];
        let mut lookahead = Lookahead::new(LOOKAHEAD);
        let checks_locally = checks_locally && !self.model.has_sync;
        while let Some(id) = stack.pop() {
            self.spend(states.bytes())?;
            let state = states.get(id);
            let cursor = Cursor { logs, positions: &state.positions };
            if checks_locally && !lookahead.allows(self, state.term, cursor, Class::Prefix, Lifelines::NONE)? {
                continue;
            }
            let moves = self.moves(state.term, cursor, Class::Accepted)?;
            if moves.is_empty() && !cursor.finished().is_empty() {
                return Ok(true);
            }
            for (Transition { step, next, .. }, seen) in moves {
                stack.extend(states.add(&state.moved(logs, seen, next), id, step));
            }
        }
        Ok(false)
    }

    /// Whether a simulation within `bounds` reads all of the logs.
    pub fn simulate(&mut self, logs: &[Log<'_>], class: Class, bounds: Simulation) -> Result<bool, Stop> {
        let mut first = State::new(self.model.start, logs);
        first.allowance = self.allowance(bounds, &first, logs);
        let mut states = States::new(&first);
        let mut stack = vec![States::FIRST];
        let mut lookahead = Lookahead::new(LOOKAHEAD);
        while let Some(id) = stack.pop() {
            self.spend(states.bytes())?;
            let state = states.get(id);
            let cursor = Cursor { logs, positions: &state.positions };
            if cursor.running().next().is_none() {
                return Ok(true);
            }
            if !self.model.has_sync && !lookahead.allows(self, state.term, cursor, class, Lifelines::NONE)? {
                continue;
            }
            let mut moves = self.moves(state.term, cursor, class)?;
            moves.sort_by_key(|(transition, seen)| (seen.is_empty(), self.terms[transition.next].shortest));
            let [loops_left, steps_left] = state.allowance;
            for &(Transition { step, next, loops }, seen) in moves.iter().rev() {
                let is_made_up = !self.terms[step].lifelines.is_within(seen | Lifelines::ANY);
                if is_made_up && (loops > loops_left || steps_left == 0) {
                    continue;
                }
                let mut moved = state.moved(logs, seen, next);
                let fresh = self.allowance(bounds, &moved, logs);
                let spent = |left: u32, cost| if left == u32::MAX { left } else { left - cost };
                if seen.is_empty() {
                    moved.allowance = [fresh[0].min(spent(loops_left, loops)), fresh[1].min(spent(steps_left, 1))];
                } else if bounds.resets {
                    moved.allowance = fresh;
                }
                stack.extend(states.add(&moved, id, step));
            }
        }
        Ok(false)
    }

    /// The loop instances and the steps that a simulation may make up from `state` on. `u32::MAX` is no bound.
    fn allowance(&self, bounds: Simulation, state: &State, logs: &[Log<'_>]) -> [u32; 2] {
        let facts = &self.terms[state.term];
        let cursor = Cursor { logs, positions: &state.positions };
        let unread = || cursor.running().map(|component| cursor.unread(component).len() as u32).sum();
        let factor = if bounds.multiplies { unread() } else { 1 };
        let loops = match bounds.loops {
            LoopBound::Nesting => Some(u32::from(facts.loop_nesting)),
            LoopBound::Count => Some(facts.loop_count),
            LoopBound::Fixed(count) => Some(count),
            LoopBound::Unbounded => None,
        };
        let steps = match bounds.actions {
            // HIBOU counts the actions in loops too, unless the whole term is one.
            ActionBound::Count => Some(if facts.is_loop() { 0 } else { facts.size }),
            ActionBound::Fixed(count) => Some(count),
            ActionBound::Unbounded => None,
        };
        [loops, steps].map(|bound| bound.map_or(u32::MAX, |bound| bound.saturating_mul(factor)))
    }
}
