//! Narrows a multi-trace that is no slice down to the few events that are to blame.
//!
//! Cutting a slice gives a slice. So once the stretches left cannot lose an event at either end, they never can.

use std::ops::Range;

use super::logs::Log;
use super::stepwise::Answer;
use super::{Conflict, Engine};
use crate::model::Event;

/// How many other events are tried in the place of the last one.
const MOST_ALTERNATIVES: usize = 100;

struct Narrowing<'a> {
    engine: &'a mut Engine,
    logs: &'a [Log<'a>],
    windows: Vec<Range<usize>>,
    /// No check has been left undecided.
    is_minimal: bool,
}

impl Engine {
    /// `suspect` is a stretch of one log that is known to be no slice.
    pub fn conflict(&mut self, logs: &[Log<'_>], suspect: Option<(usize, Range<usize>)>) -> Conflict {
        let mut windows: Vec<_> = logs.iter().map(|log| 0..log.events.len()).collect();
        if let Some((component, window)) = suspect {
            windows.fill(0..0);
            windows[component] = window;
        }
        let mut narrowing = Narrowing { engine: self, logs, windows, is_minimal: true };
        for component in 0..logs.len() {
            narrowing.narrow(component);
        }
        let culprit = narrowing.windows.iter().rposition(|window| !window.is_empty());
        let allowed = culprit.map(|culprit| narrowing.alternatives(culprit)).unwrap_or_default();
        let stretches = narrowing.windows.into_iter().enumerate().filter(|(_, window)| !window.is_empty()).collect();
        Conflict { stretches, allowed, is_minimal: narrowing.is_minimal }
    }
}

impl<'a> Narrowing<'a> {
    fn cut(&self) -> Vec<Log<'a>> {
        self.logs
            .iter()
            .zip(&self.windows)
            .map(|(log, window)| Log { events: &log.events[window.clone()], ..*log })
            .collect()
    }

    /// Keeps the narrower window if the conflict remains.
    fn tries(&mut self, component: usize, window: Range<usize>) -> bool {
        let wider = std::mem::replace(&mut self.windows[component], window);
        let answer = self.engine.slice(&self.cut());
        self.is_minimal &= matches!(answer, Ok(Answer::Yes(_) | Answer::No));
        let remains = matches!(answer, Ok(Answer::No));
        if !remains {
            self.windows[component] = wider;
        }
        remains
    }

    fn narrow(&mut self, component: usize) {
        // Conflicts are short, and where a search stops is near their end: so keep few events, and drop few.
        let Range { start, end } = self.windows[component];
        let kept = least(end - start, |kept| self.tries(component, end - kept..end));
        let start = end - kept;
        least(kept, |dropped| dropped + 1 == kept || !self.tries(component, start..end - dropped - 1));
    }

    /// The events that would end the conflict in the place of the last one of `component`.
    fn alternatives(&mut self, component: usize) -> Vec<Event> {
        let logs = self.cut();
        let engine = &mut *self.engine;
        let written = engine.model.steps_with.values().flatten();
        let mut candidates: Vec<_> =
            written.filter_map(|&step| engine.terms[step].event.on(logs[component].lifelines)).collect();
        candidates.sort();
        candidates.dedup();
        candidates.truncate(MOST_ALTERNATIVES);
        let mut events = logs[component].events.to_vec();
        candidates.retain(|candidate| {
            events.pop();
            events.push(engine.clocks.learn_event(candidate, &mut engine.terms, &engine.model));
            let mut changed = logs.clone();
            changed[component].events = &events;
            matches!(engine.slice(&changed), Ok(Answer::Yes(_)))
        });
        candidates
    }
}

/// The least number for which `holds`, by doubling and then halving. It holds for `limit`, and for all above the least.
fn least(limit: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = limit;
    while low < high {
        let probe = if high == limit { (2 * low).saturating_sub(1).clamp(low, high - 1) } else { low.midpoint(high) };
        if holds(probe) { high = probe } else { low = probe + 1 }
    }
    high
}
