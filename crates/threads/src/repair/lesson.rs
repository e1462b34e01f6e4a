//! What a failed candidate teaches: a set of changes of which every repair makes at least one.
//!
//! A trace is a sequence of turns, in each of which one thread runs alone. Only the events that the flaw depends on
//! matter. Such an event must happen no later than its turn if another thread then does something that conflicts with
//! it, and no earlier if another thread did so before. Any arrangement that lets each event happen within those limits
//! has the same flaw, because a thread that runs alone computes the same in every allowed order. So a repair has to
//! put something that is due late before, or into one section with, something that is due early.
//!
//! This generalises a trace to a partial order, as Černý, Henzinger, Radhakrishna, Ryzhyk and Tarrach do in
//! "Regression-free synthesis for concurrency" (CAV 2014).

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Blocks, block_of};
use super::effects::Sites;
use crate::analyse::Model;
use crate::arrangement::Arrangement;
use crate::code::{Action, Fault, Place, SiteId, SlotId};
use crate::syntax::ast::{StatementId, Unit};
use crate::verify::interpreter::Event;
use crate::verify::trace::{Flaw, Trace};

/// A property of an arrangement. Statements go by their position in the text of their block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    Before(StatementId, usize, usize),
    /// The two are in one new section.
    Together(StatementId, usize, usize),
    Inside(StatementId, usize),
}

impl Fact {
    pub fn block(self) -> StatementId {
        let (Self::Before(block, ..) | Self::Together(block, ..) | Self::Inside(block, _)) = self;
        block
    }

    pub fn holds_in(self, arrangement: &Arrangement) -> bool {
        let layout = arrangement.get(&self.block());
        let position =
            |old: usize| layout.and_then(|layout| layout.order.iter().position(|&at| at == old)).unwrap_or(old);
        let section = |old: usize| layout?.sections.iter().position(|section| section.contains(&position(old)));
        match self {
            Self::Before(_, early, late) => position(early) < position(late),
            Self::Together(_, one, other) => section(one).is_some() && section(one) == section(other),
            Self::Inside(_, statement) => section(statement).is_some(),
        }
    }
}

pub(super) struct Lesson {
    /// Facts, each with the truth value that would escape the flaw.
    pub escapes: BTreeSet<(Fact, bool)>,
    /// If not, it may also rule out arrangements that are repairs.
    pub is_sound: bool,
}

impl Lesson {
    /// A guess, for when there is no trace to learn from: one of the candidate's changes is to blame.
    pub fn undo_something(arrangement: &Arrangement) -> Self {
        let mut escapes = BTreeSet::new();
        for (&block, layout) in arrangement {
            for (position, &first) in layout.order.iter().enumerate() {
                let overtaken = layout.order[position + 1..].iter().filter(|&&second| second < first);
                escapes.extend(overtaken.map(|&second| (Fact::Before(block, second, first), true)));
            }
            layout.sections.iter().for_each(|section| escapes.extend(dissolve(block, &layout.order[section.clone()])));
        }
        Self { escapes, is_sound: false }
    }

    pub fn is_escaped_by(&self, arrangement: &Arrangement) -> bool {
        self.escapes.iter().any(|&(fact, value)| fact.holds_in(arrangement) == value)
    }

    pub fn from_trace(unit: &Unit, blocks: &Blocks, arrangement: &Arrangement, model: &Model, trace: &Trace) -> Self {
        let timing = Timing::of(model, trace);
        let lesson = Self { escapes: BTreeSet::new(), is_sound: !trace.rests_on_choices(model) };
        let sites = &Sites::of(model);
        let mut learner =
            Learner { unit, blocks, arrangement, model, sites, timing: &timing, lesson, thread: 0, is_halted: false };
        (0..model.code.threads.len()).for_each(|thread| learner.follow(thread, trace));
        learner.lesson
    }
}

/// The ways for a section to be smaller than it is.
fn dissolve(block: StatementId, members: &[usize]) -> impl Iterator<Item = (Fact, bool)> {
    let pairs = members.windows(2).map(move |pair| Fact::Together(block, pair[0].min(pair[1]), pair[0].max(pair[1])));
    pairs.chain([Fact::Inside(block, members[0])]).map(|fact| (fact, false))
}

const NEVER: usize = usize::MAX;
/// Stands in for the thread of a failing `assertd`, whose own thread's writes may cross it.
const OUTSIDER: u64 = 1 << 63;

/// When an event or a statement has to happen, in turns.
#[derive(Clone, Copy)]
struct Window {
    /// Some part of it is due by this turn.
    due: usize,
    /// Some part of what ran must not happen before this turn.
    release: usize,
    /// The same, counting the part that did not run.
    full_release: usize,
}

impl Window {
    const FREE: Self = Self { due: NEVER, release: 0, full_release: 0 };

    fn include(&mut self, part: Self) {
        self.due = self.due.min(part.due);
        self.release = self.release.max(part.release);
        self.full_release = self.full_release.max(part.full_release);
    }
}

struct Timing<'t> {
    /// Those of the trace, then those of the attempts of waiting threads.
    events: Vec<(&'t Event, Window)>,
    /// The turn of the attempts.
    last_turn: usize,
    is_stuck: bool,
    /// Which threads read each slot in a way that matters.
    readers: FxHashMap<SlotId, u64>,
}

impl<'t> Timing<'t> {
    fn of(model: &Model, trace: &'t Trace) -> Self {
        let events: Vec<&Event> = trace.events.iter().chain(trace.attempts.iter().flatten()).collect();
        let ran = trace.events.len();
        let is_stuck = matches!(trace.flaw, Flaw::Stuck(_));
        let last_turn = trace.switches() + 2;
        let mut turns = vec![last_turn; events.len()];
        for index in 0..ran {
            turns[index] = index
                .checked_sub(1)
                .map_or(1, |last| turns[last] + usize::from(events[last].thread != events[index].thread));
        }
        // The flaw itself: the failing event, or the attempts.
        let flaw = if matches!(trace.flaw, Flaw::Fails(_)) { ran - 1 } else { ran };
        let matters = relevant_events(model, &events, flaw);
        let action = |event: &Event| event.action(model);
        let bit = |index: usize| match trace.flaw {
            Flaw::Fails(Fault::DeadlockAssertion) if index == flaw => OUTSIDER,
            _ => 1 << events[index].thread,
        };

        let mut windows = vec![Window::FREE; events.len()];
        let mut readers = FxHashMap::default();
        let in_order: Vec<usize> = (0..events.len()).filter(|&index| matters[index]).collect();
        for is_forward in [true, false] {
            let mut writers: FxHashMap<SlotId, u64> = FxHashMap::default();
            readers = FxHashMap::default();
            for step in 0..in_order.len() {
                let index = in_order[if is_forward { step } else { in_order.len() - 1 - step }];
                let event = events[index];
                let own = bit(index);
                let written = event.write.filter(|_| index < ran).map(|write| write.slot);
                let others = |users: &FxHashMap<SlotId, u64>, slot| users.get(slot).is_some_and(|set| set & !own != 0);
                let conflicts = event.reads.iter().chain(&written).any(|slot| others(&writers, slot))
                    || written.iter().any(|slot| others(&readers, slot));
                if conflicts {
                    *(if is_forward { &mut windows[index].release } else { &mut windows[index].due }) = turns[index];
                }
                event.reads.iter().for_each(|&slot| *readers.entry(slot).or_default() |= own);
                written.into_iter().for_each(|slot| *writers.entry(slot).or_default() |= own);
            }
        }
        let active = events.iter().fold(0u64, |set, event| set | 1 << event.thread);
        for (index, (event, window)) in events.iter().zip(&mut windows).enumerate() {
            let is_needed_start =
                matches!(action(event), Action::Start(started) if is_stuck || active >> started & 1 == 1);
            // In one step with the wait, a choice could go another way.
            let is_fatal_choice = is_stuck && event.is_choice(model);
            if index >= flaw || is_needed_start || is_fatal_choice {
                window.due = turns[index];
            }
            if index >= ran {
                window.release = turns[index];
            }
            window.full_release = window.release;
        }
        Self { events: events.into_iter().zip(windows).collect(), last_turn, is_stuck, readers }
    }
}

/// The events from `flaw` on, those that steer a thread, and those that write what any of these read.
fn relevant_events(model: &Model, events: &[&Event], flaw: usize) -> Vec<bool> {
    let mut writes: FxHashMap<SlotId, Vec<usize>> = FxHashMap::default();
    let mut open = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let action = event.action(model);
        if index >= flaw || matches!(action, Action::Unless(..) | Action::Wait(_) | Action::Set(Place::At(..), _)) {
            open.push(index);
        }
        event.write.into_iter().for_each(|write| writes.entry(write.slot).or_default().push(index));
    }
    let mut matters = vec![false; events.len()];
    while let Some(index) = open.pop() {
        if !std::mem::replace(&mut matters[index], true) {
            open.extend(events[index].reads.iter().filter_map(|slot| writes.remove(slot)).flatten());
        }
    }
    matters
}

/// One execution of a statement.
struct Visit {
    site: SiteId,
    window: Window,
    children: Vec<(SiteId, Window)>,
}

struct Learner<'l> {
    unit: &'l Unit,
    blocks: &'l Blocks,
    arrangement: &'l Arrangement,
    model: &'l Model,
    sites: &'l Sites,
    timing: &'l Timing<'l>,
    lesson: Lesson,
    thread: usize,
    /// Whether the thread fails or waits at its last event, so that nothing after it can run.
    is_halted: bool,
}

impl Learner<'_> {
    fn follow(&mut self, thread: usize, trace: &Trace) {
        let code = &self.model.code;
        let ops = &self.model.code.threads[thread].ops;
        let is_failing =
            matches!(trace.flaw, Flaw::Fails(_)) && trace.events.last().is_some_and(|last| last.thread == thread);
        self.thread = thread;
        self.is_halted = is_failing || trace.attempts.iter().any(|attempt| attempt[0].thread == thread);
        let own = self.timing.events.iter().filter(|(event, _)| event.thread == thread);
        let rest = (!self.is_halted).then_some((trace.positions[thread], Window::FREE));
        let mut open: Vec<Visit> = Vec::new();
        let mut open_sites = FxHashSet::default();
        let places: Vec<_> = own.map(|(event, window)| (event.at, *window)).chain(rest).collect();
        for (at, window) in places {
            let entered: Vec<SiteId> =
                code.ancestry(ops[at].site).take_while(|site| !open_sites.contains(site)).collect();
            let shared = entered.last().map_or(Some(ops[at].site), |&outermost| code[outermost].parent);
            while let Some(visit) = open.pop_if(|visit| Some(visit.site) != shared) {
                open_sites.remove(&visit.site);
                self.close(visit, open.last_mut(), true);
            }
            open_sites.extend(entered.iter().copied());
            open.extend(entered.into_iter().rev().map(|site| Visit {
                site,
                window: Window::FREE,
                children: Vec::new(),
            }));
            open.last_mut().into_iter().for_each(|visit| visit.window.include(window));
        }
        while let Some(visit) = open.pop() {
            self.close(visit, open.last_mut(), false);
        }
    }

    /// The turn before which a statement that did not run must not run.
    fn release_of_unrun(&self, site: SiteId) -> usize {
        let effects = &self.sites.effects[site.index()];
        let is_read = |slot| self.timing.readers.get(slot).is_some_and(|readers| readers & !(1 << self.thread) != 0);
        let may_harm = effects.loops || effects.is_unknown || effects.writes.iter().any(is_read);
        match (may_harm || (effects.starts && self.timing.is_stuck), effects.waits) {
            (false, false) => 0,
            // A thread that is to be left waiting may as well wait here.
            (false, true) if self.timing.is_stuck && self.is_halted => self.timing.last_turn,
            _ => NEVER,
        }
    }

    fn close(&mut self, mut visit: Visit, parent: Option<&mut Visit>, is_complete: bool) {
        let block = block_of(self.unit, &self.model.code, visit.site);
        let siblings = &self.sites.children[visit.site.index()];
        if !is_complete && block.is_some() {
            let last_run = visit.children.last().map(|(site, _)| *site);
            let unrun = siblings.iter().filter(|&&site| Some(site) > last_run);
            visit.children.extend(
                unrun.map(|&site| (site, Window { full_release: self.release_of_unrun(site), ..Window::FREE })),
            );
            visit.children.iter().for_each(|(_, child)| visit.window.include(*child));
        } else if !is_complete {
            let full_release = if self.is_halted { NEVER } else { self.release_of_unrun(visit.site) };
            visit.window.include(Window { full_release, ..Window::FREE });
        }
        if let Some(block) = block {
            let layout = self.arrangement.get(&block);
            let numbered = visit.children.iter().filter_map(|(site, window)| {
                let position = siblings.binary_search(site).ok()?;
                Some((layout.map_or(position, |layout| layout.order[position]), *window))
            });
            self.learn(block, &numbered.collect::<Vec<_>>(), self.is_halted && !is_complete);
        }
        if let Some(parent) = parent {
            parent.window.include(visit.window);
            parent.children.push((visit.site, visit.window));
        }
    }

    fn learn(&mut self, id: StatementId, statements: &[(usize, Window)], is_halted: bool) {
        let Some(block) = self.blocks.editable.get(&id) else {
            let due = statements.iter().map(|(_, window)| window.due).min().unwrap_or(NEVER);
            let could_help = statements.iter().any(|(_, window)| due < window.full_release);
            self.lesson.is_sound &= !(could_help && self.blocks.untouchable.contains(&id));
            return;
        };
        let escapes = &mut self.lesson.escapes;
        let fits_section = |position: usize| block.fits_section[position];
        // A section that holds the failing or waiting event never gets to its end.
        let section_release = |window: &Window| if is_halted { window.release } else { window.full_release };
        for (position, &(early, first)) in statements.iter().enumerate() {
            if fits_section(early) && first.due < section_release(&first) {
                escapes.insert((Fact::Inside(id, early), true));
            }
            for &(late, second) in &statements[position + 1..] {
                if first.due < second.full_release && block.can_swap(early, late) {
                    escapes.insert((Fact::Before(id, late, early), true));
                }
                if first.due < section_release(&second) && fits_section(early) && fits_section(late) {
                    escapes.insert((Fact::Together(id, early.min(late), early.max(late)), true));
                }
            }
        }
        // Out of its section, the part of an attempt that comes before the wait would take effect.
        let Some(layout) = self.arrangement.get(&id).filter(|_| is_halted && self.timing.is_stuck) else {
            return;
        };
        let is_attempted = |member: &usize| {
            statements.iter().any(|(old, window)| old == member && window.release == self.timing.last_turn)
        };
        let sections = layout.sections.iter().map(|section| &layout.order[section.clone()]);
        sections
            .filter(|members| members.iter().any(is_attempted))
            .for_each(|members| escapes.extend(dissolve(id, members)));
    }
}
