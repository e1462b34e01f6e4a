//! Checks one log against the model's projection on its lifelines. That is quick, and what fails here fails globally.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Stop;

use super::logs::{Cursor, Log};
use super::{Class, Engine};
use crate::model::Lifelines;
use crate::semantics::{Cover, Rewrite, Term};

/// Remembers the checks that one search has made.
pub(super) struct Lookahead {
    /// How many events of each log to check.
    events: usize,
    known: FxHashMap<(Term, usize, u32), bool>,
}

impl Lookahead {
    pub fn new(events: usize) -> Self {
        Self { events, known: FxHashMap::default() }
    }

    /// Whether each log that is not `skipped` can go on, taken alone.
    pub fn allows(
        &mut self,
        engine: &mut Engine,
        term: Term,
        cursor: Cursor<'_>,
        class: Class,
        skipped: Lifelines,
    ) -> Result<bool, Stop> {
        for component in cursor.running().filter(|&component| !cursor.logs[component].lifelines.meets(skipped)) {
            let lifelines = cursor.logs[component].lifelines;
            let position = cursor.positions[component];
            let projected = engine.terms.rewrite(term, Rewrite::Project(lifelines));
            let is_allowed = match self.known.get(&(projected, component, position)) {
                Some(&known) => known,
                None => {
                    let unread = cursor.unread(component);
                    let log = Log { events: &unread[..unread.len().min(self.events)], ..cursor.logs[component] };
                    let local = match class {
                        Class::Accepted if unread.len() <= self.events => class,
                        Class::Slice if position == 0 => class,
                        _ => Class::Prefix,
                    };
                    let is_allowed = engine.reach(projected, log, local)? == log.events.len();
                    self.known.insert((projected, component, position), is_allowed);
                    is_allowed
                }
            };
            if !is_allowed {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Engine {
    /// How many events of `log` the projection of `term` can follow: from anywhere for a slice, and else from its
    /// start. For `Accepted`, the last event counts only if the projection can end after it.
    pub fn reach(&mut self, term: Term, log: Log<'_>, class: Class) -> Result<usize, Stop> {
        let start = self.terms.rewrite(term, Rewrite::Project(log.lifelines));
        let first = Cursor { logs: &[log], positions: &[0] }.cover(class, log.lifelines, self.model.concurrent);
        let mut stack = vec![(start, 0)];
        let mut visited = FxHashSet::default();
        let mut furthest = 0;
        while let Some((term, position)) = stack.pop() {
            if class == Class::Accepted && self.terms[term].shortest as usize > log.events.len() - position {
                continue;
            }
            furthest = furthest.max(position);
            let Some(&event) = log.events.get(position) else { break };
            self.spend(visited.capacity() * size_of::<(Term, usize)>())?;
            let nexts = self.terms.after_unseen(term, event, if position == 0 { first } else { Cover::default() })?;
            // Until there is a choice, no state can come twice.
            let is_alone = stack.is_empty() && nexts.len() == 1 && position == furthest;
            let nexts = nexts.iter().rev().map(|&next| (next, position + 1));
            stack.extend(nexts.filter(|&next| is_alone || visited.insert(next)));
        }
        Ok(furthest)
    }
}
