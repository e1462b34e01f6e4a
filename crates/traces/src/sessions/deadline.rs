//! Bounds on the time between two events on one clock.
//!
//! Each later event needs an earlier one of its own, with the same parameters, that is not too long ago. It takes the
//! oldest that will do, so a deadline is missed only if no pairing at all keeps it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, FileId, Span};

use super::session::Placed;
use super::vocabulary::Bound;
use super::{Sessions, Vocabulary};
use crate::logs::{Deadline, Written};

/// Times since 1970 are good to about a quarter of this, in seconds.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Overdue {
    /// The component and the place of each of the two events.
    pub events: [(usize, usize); 2],
    pub seconds: f64,
    pub limit: f64,
}

struct Moment {
    participant: usize,
    is_emission: bool,
    meaning: usize,
}

pub(super) struct Timer {
    from: Moment,
    to: Moment,
    seconds: f64,
}

impl Moment {
    fn new(written: &Written, vocabulary: &mut Vocabulary<'_>, log: FileId) -> Result<Self, Diagnostic> {
        let fault = |message: String| Diagnostic::new(written.span.unwrap_or(Span::new(log, 0..0)), message);
        let sign = written
            .text
            .find(['!', '?'])
            .ok_or_else(|| fault("expected an event, such as `client!request`".to_owned()))?;
        let (who, rest) = written.text.split_at(sign);
        let participant =
            vocabulary.written_participant(&Written { text: who.trim().to_owned(), span: written.span }, log)?;
        let is_emission = rest.starts_with('!');
        let is_drawn = |vocabulary: &Vocabulary<'_>, meaning: usize| {
            let mut arrows = vocabulary.meanings[meaning].arrows.iter();
            arrows.any(|&arrow| vocabulary.arrows[arrow].actors(is_emission).contains(participant))
        };
        let meaning = vocabulary.meaning(rest[1..].trim()).filter(|&meaning| is_drawn(vocabulary, meaning));
        let meaning = meaning.ok_or_else(|| fault(format!("the model has no event `{}`", written.text)))?;
        Ok(Self { participant, is_emission, meaning })
    }

    fn is(&self, bound: &Bound, vocabulary: &Vocabulary<'_>) -> bool {
        let [own, logged] = [self.meaning, bound.meaning].map(|meaning| &vocabulary.meanings[meaning].arrows);
        bound.is_emission == self.is_emission
            && bound.host.plays().contains(self.participant)
            && own.iter().any(|arrow| logged.contains(arrow))
    }
}

impl Timer {
    pub fn new(deadline: &Deadline, vocabulary: &mut Vocabulary<'_>, log: FileId) -> Result<Self, Diagnostic> {
        let from = Moment::new(&deadline.from, vocabulary, log)?;
        Ok(Self { from, to: Moment::new(&deadline.to, vocabulary, log)?, seconds: deadline.seconds })
    }
}

impl Sessions<'_> {
    pub(super) fn overdue(&self, events: &[Placed<'_>]) -> Result<Option<Overdue>, Diagnostic> {
        self.timers.iter().find_map(|timer| self.time(timer, events).transpose()).transpose()
    }

    fn time(&self, timer: &Timer, events: &[Placed<'_>]) -> Result<Option<Overdue>, Diagnostic> {
        let vocabulary = &self.vocabulary;
        let [first, second] = [&timer.from, &timer.to].map(|moment| &vocabulary.meanings[moment.meaning].parameters);
        let is_at = |moment: &Moment, &(entry, ..): &Placed<'_>| moment.is(self.bound(entry), vocabulary);
        let timed: Vec<&Placed<'_>> =
            events.iter().filter(|event| is_at(&timer.from, event) || is_at(&timer.to, event)).collect();
        // What some of the events lack cannot pair them.
        let is_given =
            |parameter: usize| timed.iter().all(|(entry, ..)| self.journal.value(entry, parameter).is_some());
        let shared: Vec<usize> = first.iter().copied().filter(|own| second.contains(own) && is_given(*own)).collect();
        let is_one_host = timer.from.participant == timer.to.participant;
        let mut waiting = FxHashMap::<_, VecDeque<&Placed<'_>>>::default();
        for &event @ &(entry, component, place) in &timed {
            if entry.time.is_nan() {
                return Err(Diagnostic::new(entry.span, "this row has no `time`, which a deadline needs"));
            }
            if !is_one_host && component != timed[0].1 {
                let message = "a deadline bounds the time between two events on one clock, and this is on another";
                return Err(Diagnostic::new(entry.span, message));
            }
            let values: Vec<_> = shared.iter().map(|&parameter| self.journal.value(entry, parameter)).collect();
            let earlier = waiting.entry((is_one_host.then_some(self.bound(entry).host.word), values)).or_default();
            if is_at(&timer.to, event) {
                let is_expired = |start: &&Placed<'_>| entry.time - start.0.time > timer.seconds + ROUNDING;
                if let Some(&&(start, own, at)) = earlier.back().filter(|last| is_expired(last)) {
                    let events = [(own, at), (component, place)];
                    return Ok(Some(Overdue { events, seconds: entry.time - start.time, limit: timer.seconds }));
                }
                // Those that have expired stay, as they are all that a further event may have.
                earlier.remove(earlier.partition_point(is_expired));
            }
            if is_at(&timer.from, event) {
                earlier.push_back(event);
            }
        }
        Ok(None)
    }
}
