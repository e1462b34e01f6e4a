//! Finds the class of a multi-trace, by one search per class that its logs, taken alone, leave possible.

use std::ops::Range;

use smallscope_core::Stop;

use super::logs::Log;
use super::stepwise::Answer;
use super::{Class, Engine, Found};
use crate::semantics::Step;

#[derive(Default)]
pub(super) struct Classification {
    /// A run of the first class in which one was found.
    pub found: Option<Found>,
    /// The first class that was neither found nor ruled out. That happens under `sync` only.
    pub undecided: Option<Class>,
    /// A stretch of one log that is no slice on its own.
    pub suspect: Option<(usize, Range<usize>)>,
}

impl Engine {
    /// Tries the classes from `first` to `last`.
    pub fn classify(&mut self, logs: &[Log<'_>], first: Class, last: Class) -> Result<Classification, Stop> {
        let mut result = Classification { suspect: self.foreign_event(logs), ..Classification::default() };
        if result.suspect.is_some() {
            return Ok(result);
        }
        let mut first = first;
        for (component, &log) in logs.iter().enumerate() {
            let length = log.events.len();
            if self.model.has_sync
                || length == 0
                || (first < Class::Slice && self.reach(self.model.start, log, Class::Prefix)? == length)
            {
                continue;
            }
            first = Class::Slice;
            let reached = if last < first { length } else { self.reach(self.model.start, log, Class::Slice)? };
            if reached < length {
                return Ok(Classification { suspect: Some((component, 0..reached + 1)), ..result });
            }
        }
        for class in Class::ALL.into_iter().filter(|class| (first..=last.min(Class::Slice)).contains(class)) {
            let answer = match class {
                _ if self.model.has_sync => self.search_stepwise(logs, class)?,
                // One search settles this class and the next.
                Class::Accepted if last > class => continue,
                _ => self.search(logs, class.max(Class::Prefix))?.map_or(Answer::No, Answer::Yes),
            };
            match answer {
                Answer::Yes(found) => return Ok(Classification { found: Some(found), ..result }),
                Answer::No => {}
                Answer::Unknown => result.undecided = result.undecided.or(Some(class)),
            }
        }
        Ok(result)
    }

    /// Whether the logs are a slice, or better.
    pub fn slice(&mut self, logs: &[Log<'_>]) -> Result<Answer, Stop> {
        Ok(match self.classify(logs, Class::Slice, Class::Slice)? {
            Classification { found: Some(found), .. } => Answer::Yes(found),
            Classification { undecided: Some(_), .. } => Answer::Unknown,
            _ => Answer::No,
        })
    }

    /// The first event that no step of the model looks like.
    fn foreign_event(&self, logs: &[Log<'_>]) -> Option<(usize, Range<usize>)> {
        let is_foreign = |&event: &Step| match self.model.has_sync {
            // `sync` makes steps that are not written.
            true => !self.terms[event].event.actions().iter().all(|action| self.model.steps_with.contains_key(action)),
            false => self.clocks.causes(event).is_empty(),
        };
        logs.iter().enumerate().find_map(|(component, log)| {
            log.events.iter().position(is_foreign).map(|position| (component, position..position + 1))
        })
    }
}
