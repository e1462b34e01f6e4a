//! Takes turns among searches that are each exact, and that are slow on different logs.
//!
//! Most multi-traces are settled by the first search alone. When it gets stuck and counting the events does not
//! help, others join it: some that read the logs in other orders, some that read them backwards, one for each part of
//! the model, and one for each pair of logs. Turns are counted in states.

use rustc_hash::FxHashMap;
use smallscope_core::Stop;

use super::logs::{Log, logged};
use super::search::{Progress, Search, is_short};
use super::successors::Preference;
use super::{Class, Engine, Found};
use crate::semantics::{Rewrite, Step, Term};

/// How many states a search may take in its first turn without getting further. Each round adds a half.
pub(super) const PATIENCE: u64 = 200;
/// A part gets this many times as many, since its states are small and it has few logs to interleave.
const PART_SHARE: u64 = 32;
/// Pairs are tried of no more logs than this.
const PAIRED_LOGS: usize = 8;

/// What a search reads, and so what its answer means.
enum Reading {
    Forwards,
    /// Logs that were cut off are wrong at their ends, which this meets first.
    Backwards,
    /// The events of one part of the model, by log. If they have no run, nor have the logs.
    Part(Vec<Vec<Step>>),
    /// Two logs, with the others empty. An empty log fits any run if logs may stop early, so the same holds.
    Pair(Vec<Vec<Step>>),
}

fn with_events<'a>(logs: &[Log<'_>], events: &'a [Vec<Step>]) -> Vec<Log<'a>> {
    logs.iter().zip(events).map(|(log, events)| Log { events, ..*log }).collect()
}

impl Engine {
    /// Looks for a run that puts the logs in `class`. For `Prefix`, it looks on for one that is complete.
    pub fn search(&mut self, logs: &[Log<'_>], class: Class) -> Result<Option<Found>, Stop> {
        let mut first = Search::new(self.model.start, logs, class, Preference::LeastOwing, false);
        let found = self.race(&mut first, logs)?;
        if found.as_ref().is_none_or(|found| found.class != Class::Prefix) {
            return Ok(found);
        }
        first.class = Class::Accepted;
        Ok(self.race(&mut first, logs)?.or(found))
    }

    fn race(&mut self, first: &mut Search, logs: &[Log<'_>]) -> Result<Option<Found>, Stop> {
        let class = first.class;
        let mut patience = self.patience;
        let mut others = Vec::new();
        let mut reversed: Vec<Vec<Step>> = Vec::new();
        for round in 0.. {
            let held = others.iter().map(|(_, search): &(_, Search)| search.bytes()).sum();
            match first.resume(self, logs, patience, held)? {
                Progress::Found(found) => return Ok(Some(found)),
                Progress::Exhausted => break,
                Progress::Stuck => {}
            }
            if round == 0 && self.is_unbalanced(logs, class) {
                break;
            }
            if round == 0 {
                reversed = logs.iter().map(|log| log.events.iter().rev().copied().collect()).collect();
                others = self.pair_searches(logs, class);
                others.extend(self.part_searches(logs, class));
            }
            let backwards = with_events(logs, &reversed);
            if round == 0 {
                others.extend(self.whole_searches(logs, &backwards, class, Preference::FewestMoves));
            }
            let lasting = others.len();
            others.extend(self.whole_searches(logs, &backwards, class, Preference::Shuffled(round)));
            let held = held + first.bytes();
            let mut unsettled = Vec::new();
            for (index, (reading, mut search)) in others.into_iter().enumerate() {
                let progress = match &reading {
                    Reading::Forwards => search.resume(self, logs, patience, held)?,
                    Reading::Backwards => search.resume(self, &backwards, patience, held)?,
                    Reading::Pair(events) => search.resume(self, &with_events(logs, events), patience, held)?,
                    Reading::Part(events) => {
                        search.resume(self, &with_events(logs, events), PART_SHARE * patience, held)?
                    }
                };
                match (progress, &reading) {
                    (Progress::Exhausted, _) => return Ok(None),
                    (Progress::Found(found), Reading::Forwards) => return Ok(Some(found)),
                    (Progress::Found(found), Reading::Backwards) => {
                        let path = found.path.into_iter().rev().map(|(made, _)| (made, Term::IMPOSSIBLE)).collect();
                        return Ok(Some(Found { class, path }));
                    }
                    (Progress::Stuck, _) if index < lasting => unsettled.push((reading, search)),
                    _ => {}
                }
            }
            others = unsettled;
            patience += patience.div_ceil(2);
        }
        Ok(None)
    }

    /// Only logs that end at one moment show how often each step was taken.
    fn is_unbalanced(&self, logs: &[Log<'_>], class: Class) -> bool {
        if class > Class::Prefix {
            return false;
        }
        let mut counts = FxHashMap::<Step, i64>::default();
        logs.iter().flat_map(|log| log.events).for_each(|&event| *counts.entry(event).or_default() += 1);
        let logged = logged(logs);
        self.terms.is_unbalanced(self.model.start, class == Class::Prefix, |step| {
            // A part of a synchronous step may look like another step.
            let &[action] = self.terms[step].event.actions() else { return None };
            let is_plain = logged.contains(action.lifeline()) && self.model.steps_with[&action].len() == 1;
            is_plain.then(|| counts.get(&step).copied().unwrap_or(0))
        })
    }

    fn whole_searches(
        &mut self,
        logs: &[Log<'_>],
        backwards: &[Log<'_>],
        class: Class,
        preference: Preference,
    ) -> Vec<(Reading, Search)> {
        let start = self.model.start;
        let mut searches = Vec::new();
        if matches!(class, Class::Accepted | Class::Slice) && !self.model.has_head_first_loop {
            let mirrored = self.terms.rewrite(start, Rewrite::Mirror);
            searches.push((Reading::Backwards, Search::narrowing(self, mirrored, backwards, class, preference, true)));
        }
        searches.push((Reading::Forwards, Search::narrowing(self, start, logs, class, preference, false)));
        searches
    }

    fn pair_searches(&self, logs: &[Log<'_>], class: Class) -> Vec<(Reading, Search)> {
        let filled: Vec<usize> = (0..logs.len()).filter(|&component| !logs[component].events.is_empty()).collect();
        if class < Class::Multiprefix || !(3..=PAIRED_LOGS).contains(&filled.len()) || !is_short(logs) {
            return Vec::new();
        }
        let mut searches = Vec::new();
        for (index, &first) in filled.iter().enumerate() {
            for &second in &filled[..index] {
                let mut events = vec![Vec::new(); logs.len()];
                events[first] = logs[first].events.to_vec();
                events[second] = logs[second].events.to_vec();
                let search =
                    Search::new(self.model.start, &with_events(logs, &events), class, Preference::FewestMoves, false);
                searches.push((Reading::Pair(events), search));
            }
        }
        searches
    }

    fn part_searches(&mut self, logs: &[Log<'_>], class: Class) -> Vec<(Reading, Search)> {
        let parts = self.terms.parts(self.model.start);
        if parts.terms.len() < 2 {
            return Vec::new();
        }
        let mut events = vec![vec![Vec::new(); logs.len()]; parts.terms.len()];
        for (component, log) in logs.iter().enumerate() {
            for &event in log.events {
                let owner = parts.owners.get(&self.terms[event].event.actions()[0]);
                owner.into_iter().for_each(|&owner| events[owner][component].push(event));
            }
        }
        let searches = parts.terms.into_iter().zip(events).map(|(term, events)| {
            let own = with_events(logs, &events);
            let search = Search::narrowing(self, term, &own, class, Preference::FewestMoves, false);
            (Reading::Part(events), search)
        });
        searches.collect()
    }
}
