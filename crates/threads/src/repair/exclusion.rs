//! What a trace teaches about sections that lock a mutex. Such a section keeps out only other sections, so it stops a
//! trace only if one thread is inside it while it pauses, and another thread enters one during that pause.

use std::collections::BTreeSet;

use super::blocks::{Blocks, block_of};
use super::lesson::{Exclusion, Fact, Lesson};
use crate::analyse::Model;
use crate::arrangement::Arrangement;
use crate::code::{Action, Purpose, SiteId, SlotId};
use crate::syntax::ast::{StatementId, Unit};
use crate::verify::interpreter::Event;
use crate::verify::trace::{Flaw, Trace};

pub(super) struct Excluder<'e> {
    pub unit: &'e Unit,
    pub blocks: &'e Blocks,
    pub arrangement: &'e Arrangement,
    pub model: &'e Model,
    pub guard: SlotId,
}

/// What the other threads do while one pauses.
#[derive(Default)]
struct Pause {
    /// Where the thread was last, unless it has not run yet.
    site: Option<SiteId>,
    /// Whether the program's own text has made it lock the mutex.
    holds_guard: bool,
    entered: BTreeSet<SiteId>,
    is_guard_taken: bool,
}

impl Excluder<'_> {
    pub fn teach(&self, trace: &Trace, lesson: &mut Lesson) {
        let threads = &self.model.code.threads;
        let op = |event: &Event| &threads[event.thread].ops[event.at];
        let mut pauses: Vec<Pause> = threads.iter().map(|_| Pause::default()).collect();
        let mut positions = trace.positions.clone();
        for event in trace.events.iter().chain(trace.attempts.iter().flatten()) {
            if op(event).purpose == Purpose::Guard {
                continue;
            }
            let site = op(event).site;
            let new_guard = event.write.filter(|write| write.slot == self.guard).map(|write| write.new != 0);
            let holds_guard = new_guard.unwrap_or(pauses[event.thread].holds_guard);
            let pause = std::mem::replace(
                &mut pauses[event.thread],
                Pause { site: Some(site), holds_guard, ..Pause::default() },
            );
            self.interrupt(&pause, site, lesson);
            for (_, other) in pauses.iter_mut().enumerate().filter(|&(thread, _)| thread != event.thread) {
                other.entered.insert(site);
                other.is_guard_taken |= new_guard == Some(true);
            }
        }
        // The program's own use of the mutex may go wrong, or a `trylock` fail, only because of a section.
        let is_tried = |event: &Event| matches!(op(event).action, Action::Set(..)) && event.reads.contains(&self.guard);
        let is_misused = matches!(trace.flaw, Flaw::Fails(_))
            && trace.events.last().is_some_and(|last| last.reads.contains(&self.guard));
        if is_misused || trace.events.iter().any(is_tried) {
            lesson.escapes.append(&mut Lesson::undo_something(self.arrangement).escapes);
        }
        let lasts = trace.attempts.iter().filter_map(|attempt| attempt.last());
        lasts.clone().for_each(|last| positions[last.thread] = last.at);
        let is_guard_awaited = lasts.clone().any(|last| last.reads.contains(&self.guard));
        for ((pause, thread), at) in pauses.iter().zip(threads).zip(positions) {
            let next = thread.ops[thread.next_own(at)].site;
            self.interrupt(pause, next, lesson);
            // The new sections have a part in the deadlock, so one of them may have to shrink.
            if is_guard_awaited {
                let held = pause.site.map(|site| self.covers(site, next)).unwrap_or_default();
                let facts = held.into_iter().chain(self.covers(next, next));
                lesson.escapes.extend(facts.filter(|fact| fact.holds_in(self.arrangement)).map(|fact| (fact, false)));
            }
        }
    }

    /// Adds the ways to keep the others out during a pause that ends at `next`.
    fn interrupt(&self, pause: &Pause, next: SiteId, lesson: &mut Lesson) {
        let Some(site) = pause.site.filter(|_| !pause.entered.is_empty()) else { return };
        let held = self.covers(site, next);
        let entered: BTreeSet<Fact> = pause.entered.iter().flat_map(|&site| self.covers(site, site)).collect();
        if pause.holds_guard {
            lesson.escapes.extend(entered.into_iter().map(|fact| (fact, true)));
        } else if pause.is_guard_taken {
            lesson.escapes.extend(held.into_iter().map(|fact| (fact, true)));
        } else if !held.is_empty() && !entered.is_empty() {
            lesson.exclusions.insert(Exclusion { held, entered: entered.into_iter().collect() });
        }
    }

    /// The facts of which each puts the way from one site to another inside a section, outermost first.
    fn covers(&self, from: SiteId, to: SiteId) -> Vec<Fact> {
        let [from, to] = [from, to].map(|site| self.model.code.ancestry(site).collect::<Vec<_>>());
        let mut facts = Vec::new();
        for (&one, &other) in from.iter().rev().zip(to.iter().rev()) {
            facts.extend(self.member(one).zip(self.member(other)).map(|((block, one), (_, other))| {
                match one == other {
                    true => Fact::Inside(block, one),
                    false => Fact::Together(block, one.min(other), one.max(other)),
                }
            }));
            if one != other {
                break;
            }
        }
        facts
    }

    /// The block and the position of a statement that a section may hold.
    fn member(&self, site: SiteId) -> Option<(StatementId, usize)> {
        let code = &self.model.code;
        let id = block_of(self.unit, code, code[site].parent?)?;
        let block = self.blocks.editable.get(&id)?;
        let position = block.statements.iter().position(|&statement| statement == code[site].statement)?;
        block.fits_section[position].then_some((id, position))
    }
}
