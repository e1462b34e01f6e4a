//! Takes turns among searches that are each exact, and that are slow on different logs.
//!
//! Most multi-traces are settled by the first search alone. When it gets stuck, others join it: some that read the
//! logs in other orders, some that read them backwards, and one for each part of the model. Turns are counted in states.

use smallscope_core::Stop;

use super::logs::Log;
use super::search::{Progress, Search};
use super::successors::Preference;
use super::{Class, Engine, Found};
use crate::semantics::{Rewrite, Step, Term};

/// How many states a search may take in its first turn without getting further. Each round adds a half.
pub(super) const PATIENCE: u64 = 200;
/// A part gets this many times as many, since its states are small and it has few logs to interleave.
const PART_SHARE: u64 = 32;

/// What a search reads, and so what its answer means.
enum Reading {
    Forwards,
    /// Logs that were cut off are wrong at their ends, which this meets first.
    Backwards,
    /// The events of one part of the model, by log. If they have no run, nor have the logs.
    Part(Vec<Vec<Step>>),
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
            if round == 0 {
                reversed = logs.iter().map(|log| log.events.iter().rev().copied().collect()).collect();
                others = self.part_searches(logs, class);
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
