//! Spells out the complete run behind a path of the search, and checks it against the plain semantics.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use smallscope_core::Stop;

use super::logs::{Cursor, Log, Move, logged, read_on};
use super::{Class, Engine, Found};
use crate::model::Lifelines;
use crate::semantics::{Calendar, Cover, Rewrite, Step, Term};

/// One way to have made the first `moves` moves, with ghosts.
struct Attempt {
    moves: usize,
    term: Term,
    calendar: Calendar,
    /// How many unobserved steps were known before the last move.
    known: usize,
    /// Those that it added.
    added: Unseen,
}

/// Unobserved steps, each with its time.
type Unseen = Vec<(u32, Step)>;

/// The time of what goes unseen just before the move `index`. What goes unseen just after it has the next.
fn time_before(index: usize) -> u32 {
    2 * index as u32
}

impl Engine {
    /// The whole run, or `None` if it does not check out, which would be a defect.
    pub fn witness(&mut self, logs: &[Log<'_>], found: Found) -> Result<Option<Vec<Move>>, Stop> {
        let mut unseen = Unseen::new();
        if found.class <= Class::Prefix && !self.model.has_sync && logs.iter().all(|log| !log.is_absent) {
            let last = found.path.last().map_or(self.model.start, |&(_, term)| term);
            let last = if found.class == Class::Accepted { Term::EMPTY } else { last };
            self.terms.complete(last, time_before(found.path.len()), &mut Calendar::new(), &mut unseen);
        } else if !self.model.has_sync {
            let Some(retraced) = self.retrace(logs, &found)? else { return Ok(None) };
            unseen = retraced;
        }
        unseen.sort_by_key(|&(time, _)| time);
        let mut run = Vec::with_capacity(found.path.len() + unseen.len());
        let mut unseen = unseen.into_iter().peekable();
        let hidden = |(_, step)| Move { step, seen: Lifelines::NONE };
        for (index, (made, _)) in found.path.into_iter().enumerate() {
            run.extend(std::iter::from_fn(|| unseen.next_if(|&(time, _)| time <= time_before(index))).map(hidden));
            run.push(made);
        }
        run.extend(unseen.map(hidden));
        self.state_limit += run.len() as u64;
        let is_right = logs.iter().all(|log| self.shows(log, &run, found.class)) && self.replays(&run)?;
        Ok(is_right.then_some(run))
    }

    /// Makes the moves again with ghosts. Ghosts can keep a term from taking the form that it had in the search, so that
    /// form is a hint, and the moves are searched again where it misleads.
    fn retrace(&mut self, logs: &[Log<'_>], found: &Found) -> Result<Option<Unseen>, Stop> {
        let first =
            Attempt { moves: 0, term: self.model.start, calendar: Calendar::new(), known: 0, added: Vec::new() };
        let mut stack = vec![first];
        let mut visited = FxHashSet::default();
        let mut unseen = Unseen::new();
        let mut positions = vec![0; logs.len()];
        let mut read = 0;
        while let Some(Attempt { moves, term, mut calendar, known, added }) = stack.pop() {
            self.spend(visited.capacity() * size_of::<(Term, usize)>() + stack.capacity() * size_of::<Attempt>())?;
            unseen.truncate(known);
            unseen.extend(added);
            let Some(&(Move { step, seen }, hint)) = found.path.get(moves) else {
                let rest = if found.class == Class::Accepted { self.terms.prune(term, logged(logs)) } else { term };
                if rest == Term::IMPOSSIBLE {
                    continue;
                }
                self.terms.complete(rest, time_before(moves), &mut calendar, &mut unseen);
                return Ok(Some(unseen));
            };
            if moves < read {
                positions.fill(0);
                read = 0;
            }
            found.path[read..moves].iter().for_each(|(made, _)| read_on(logs, &mut positions, made.seen));
            read = moves;

            let cursor = Cursor { logs, positions: &positions };
            let cover = Cover { leaves_ghosts: true, ..cursor.cover(found.class, seen, self.model.concurrent) };
            let finished = cursor.finished_after(found.class, seen);
            let mut nexts = self.terms.after_unseen(term, step, cover)?.to_vec();
            nexts.sort_by_key(|&next| Reverse(self.terms[next].size));
            for next in nexts {
                let mut added = Vec::new();
                let mut calendar = calendar.clone();
                let next = self.terms.harvest(next, time_before(moves), &mut calendar, &mut added);
                let next = self.terms.settle(next, finished, true);
                let next = self.terms.harvest(next, time_before(moves) + 1, &mut calendar, &mut added);
                let plain = self.terms.rewrite(next, Rewrite::EraseGhosts);
                let attempt = Attempt { moves: moves + 1, term: next, calendar, known: unseen.len(), added };
                if plain == hint {
                    // The search has been on from here, so nothing else need be kept.
                    stack.clear();
                    stack.push(attempt);
                    break;
                }
                stack.extend(visited.insert((plain, moves)).then_some(attempt));
            }
        }
        Ok(None)
    }

    /// Whether the run's projection on a log's lifelines is that log, with unseen steps only where `class` has them.
    fn shows(&self, log: &Log<'_>, run: &[Move], class: Class) -> bool {
        let last_seen = run.iter().rposition(|made| !made.seen.is_empty());
        let mut position = 0;
        let mut own = run.iter().enumerate().filter(|(_, made)| self.terms[made.step].lifelines.meets(log.lifelines));
        own.all(|(index, made)| {
            if made.seen.meets(log.lifelines) {
                position += 1;
                let actions = self.terms[made.step].event.actions().iter();
                let part = actions.filter(|action| log.lifelines.contains(action.lifeline()));
                return log.events.get(position - 1).is_some_and(|&event| part.eq(self.terms[event].event.actions()));
            }
            match class {
                _ if log.is_absent => true,
                Class::Prefix => Some(index) > last_seen,
                Class::Multiprefix => position == log.events.len(),
                Class::Slice => position == 0 || position == log.events.len(),
                Class::Accepted | Class::None => false,
            }
        }) && position == log.events.len()
    }

    /// Whether the run is a complete trace of the model.
    fn replays(&mut self, run: &[Move]) -> Result<bool, Stop> {
        let mut stack = vec![(self.model.start, 0)];
        let mut visited = FxHashSet::default();
        while let Some((term, index)) = stack.pop() {
            self.spend(visited.capacity() * size_of::<(Term, usize)>())?;
            let Some(made) = run.get(index) else {
                if self.terms[term].can_end() {
                    return Ok(true);
                }
                continue;
            };
            let mut nexts = self.terms.after(term, made.step)?;
            nexts.retain(|&mut next| (self.terms[next].shortest as usize) < run.len() - index);
            let is_alone = stack.is_empty() && nexts.len() == 1;
            let nexts = nexts.iter().rev().map(|&next| (next, index + 1));
            stack.extend(nexts.filter(|&next| is_alone || visited.insert(next)));
        }
        Ok(false)
    }
}
