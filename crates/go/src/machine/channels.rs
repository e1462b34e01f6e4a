//! Channels and `select`.
//!
//! Channels have no queues of waiters. A goroutine parked at a channel operation may not have got there yet, for all
//! that the program can tell, so any of them can go first, and a `default` can be taken in spite of a parked partner.
//! That changes once the partner is known to be waiting. A timer is a channel with no sender: see `clock`.

use smallscope_verb::schedule::Event;

use super::clock::REMAINING;
use super::heap::{Pointer, Word};
use super::moves::Action;
use super::state::{Goroutine, State};
use super::{Executed, Machine, Trap};
use crate::program::{Case, Class, Op, Program, Site, TypeId};

/// The words of a channel. Its buffer follows them.
pub(super) const CAPACITY: usize = 0;
pub(super) const LENGTH: usize = 1;
const IS_CLOSED: usize = 2;
const BUFFER: usize = 3;

fn select_of<'p>(program: &'p Program, goroutine: &Goroutine) -> (&'p [Case], Option<(u32, Option<Site>)>) {
    if let Op::Select { cases, default } = goroutine.op(program) { (cases, *default) } else { (&[], None) }
}

impl State {
    /// Visits the actions of a goroutine at a `select` that need no partner.
    pub(super) fn solo_cases(&self, program: &Program, goroutine: &Goroutine, mut visit: impl FnMut(Action)) {
        let (cases, default) = select_of(program, goroutine);
        let mut is_any_ready = false;
        for (index, case) in (0..).zip(cases) {
            let Some(channel) = goroutine.get(case.channel).as_pointer() else { continue };
            let pending = self.pending(channel.into());
            let is_ready = self.is_ready(channel, case) || self.is_armed(channel) && pending.is_none();
            if is_ready || pending.is_some_and(|time| self.can_wait(time)) {
                visit(Action::Case(index));
            }
            is_any_ready |= is_ready || default.is_some() && self.has_waiting_partner(program, channel, case);
        }
        if default.is_some() && !is_any_ready {
            visit(Action::Default);
        }
    }

    fn is_ready(&self, channel: Pointer, case: &Case) -> bool {
        let field = |offset| self.heap.int(channel, offset);
        field(IS_CLOSED) != 0 || field(LENGTH) != if case.sends { field(CAPACITY) } else { 0 }
    }

    fn has_waiting_partner(&self, program: &Program, channel: Pointer, case: &Case) -> bool {
        program.has_timers
            && self.heap.int(channel, CAPACITY) == 0
            && self.groups.iter().filter(|group| group.is_waiting).any(|group| {
                let mut others = select_of(program, group).0.iter();
                others.any(|other| other.sends != case.sends && group.get(other.channel) == channel.into())
            })
    }

    /// Whether a group that was waiting at a `select` can go on, other than by a timer.
    pub(super) fn is_woken(&self, program: &Program, group: &Goroutine) -> bool {
        group.is_waiting
            && select_of(program, group)
                .0
                .iter()
                .any(|case| group.get(case.channel).as_pointer().is_some_and(|channel| self.is_ready(channel, case)))
    }

    /// Whether a group is at a plain receive from a channel that is closed and empty, which nobody can change.
    pub fn finds_closed(&self, program: &Program, group: &Goroutine) -> bool {
        let ([case], _) = select_of(program, group) else { return false };
        let channel = group.get(case.channel).as_pointer().filter(|_| !case.sends);
        channel.is_some_and(|channel| self.heap.int(channel, IS_CLOSED) != 0 && self.heap.int(channel, LENGTH) == 0)
    }

    /// Whether an action passes a value from one goroutine to another.
    pub fn is_communication(&self, program: &Program, group: usize, action: Action) -> bool {
        let Action::Case(case) = action else { return action.partner().is_some() };
        let group = &self.groups[group];
        let channel = group.get(select_of(program, group).0[case as usize].channel).as_pointer();
        channel.is_some_and(|channel| !self.is_timer(channel) && self.heap.int(channel, IS_CLOSED) == 0)
    }

    /// Whether a goroutine is at a `select` with a timer that is armed.
    fn selects_timer(&self, program: &Program, goroutine: &Goroutine) -> bool {
        let mut channels =
            select_of(program, goroutine).0.iter().filter_map(|case| goroutine.get(case.channel).as_pointer());
        program.has_timers && channels.any(|channel| self.is_armed(channel))
    }

    pub(super) fn meetings(&self, program: &Program, index: usize, actions: &mut Vec<Action>) {
        let sender = &self.groups[index];
        let (cases, default) = select_of(program, sender);
        for (case, sending) in (0..).zip(cases).filter(|(_, case)| case.sends) {
            let channel = sender.get(sending.channel);
            if channel
                .as_pointer()
                .is_none_or(|channel| self.heap.int(channel, CAPACITY) + self.heap.int(channel, IS_CLOSED) != 0)
            {
                continue;
            }
            for (partner, receiver) in (0..).zip(&self.groups) {
                let (others, other_default) = select_of(program, receiver);
                // One of the two has to be waiting.
                if default.and(other_default).is_none() && (partner as usize != index || sender.count > 1) {
                    let fitting =
                        (0..).zip(others).filter(|(_, other)| !other.sends && receiver.get(other.channel) == channel);
                    actions.extend(fitting.map(|(other, _)| Action::Meet { case, partner, other }));
                }
            }
        }
    }
}

impl Machine<'_> {
    pub(super) fn make_channel(&mut self, ty: TypeId, capacity: i64) -> Executed<Pointer> {
        if capacity < 0 {
            return Err(Trap::RuntimeError("makechan: size out of range".to_owned()));
        }
        let channel = self.state.heap.allocate(Class::of_collection(ty), BUFFER)?;
        self.state.heap.set_int(channel, CAPACITY, capacity);
        Ok(channel)
    }

    pub(super) fn close(&mut self, channel: Word) -> Executed {
        let channel = channel.as_pointer().ok_or_else(|| Trap::RuntimeError("close of nil channel".to_owned()))?;
        if self.state.heap.int(channel, IS_CLOSED) != 0 {
            return Err(Trap::RuntimeError("close of closed channel".to_owned()));
        }
        self.writes.note_use(self.state.heap.object(channel), true);
        self.state.heap.set_int(channel, IS_CLOSED, 1);
        Ok(())
    }

    /// Goes through a `select` that has one outcome which nobody else can change. Gives where it leads.
    pub(super) fn select_at_once(&mut self, goroutine: &mut Goroutine) -> Executed<u32> {
        if let ([only], None) = select_of(self.program, goroutine)
            && self.skips_sleeps()
            && let Some(timer) =
                goroutine.get(only.channel).as_pointer().filter(|channel| self.state.is_armed(*channel))
            // Another goroutine could stop it.
            && !self.state.heap.object(timer).is_shared
        {
            self.state.heap.set_int(timer, REMAINING, 0);
        }
        let mut count = 0;
        let mut last = Action::Default;
        // A wait for a timer has to show in a state, for it may be where the goroutine leaks.
        if self.is_undisturbed(goroutine) && !self.state.selects_timer(self.program, goroutine) {
            self.state.solo_cases(self.program, goroutine, |action| (count, last) = (count + 1, action));
        }
        if count == 1 { self.solo_case(goroutine, last) } else { Err(Trap::Park) }
    }

    /// Whether no other goroutine can reach what its next op works on.
    pub(super) fn is_undisturbed(&self, goroutine: &Goroutine) -> bool {
        let mut is_shared = false;
        self.is_alone()
            || goroutine.touches(self.program, |pointer| is_shared |= self.state.heap.object(pointer).is_shared)
                && !is_shared
    }

    pub(super) fn solo_case(&mut self, goroutine: &mut Goroutine, action: Action) -> Executed<u32> {
        self.note_timers_of(goroutine);
        let (cases, default) = select_of(self.program, goroutine);
        let Action::Case(index) = action else {
            let (target, site) = default.unwrap_or_default();
            self.record_at(goroutine, site, |_| None);
            return Ok(target);
        };
        let case = &cases[index as usize];
        let channel = goroutine.get(case.channel).dereference()?;
        self.writes.note_use(self.state.heap.object(channel), true);
        if self.state.is_timer(channel) {
            self.receive_time(goroutine, channel, case);
            return Ok(case.target);
        }
        let heap = &mut self.state.heap;
        let length = heap.int(channel, LENGTH);
        let is_closed = heap.int(channel, IS_CLOSED) != 0;
        let note = if case.sends {
            if is_closed {
                return Err(Trap::RuntimeError("send on closed channel".to_owned()));
            }
            heap.extend(channel, goroutine.read(case.value))?;
            heap.set_int(channel, LENGTH, length + 1);
            Event::FillsBuffer
        } else if length > 0 {
            let first = channel.plus(BUFFER);
            let words = case.value.len as usize - 1;
            goroutine.write(case.value.start, heap.read(first, words));
            goroutine.write(case.value.end() - 1, &[true.into()]);
            heap.remove(first, words);
            heap.set_int(channel, LENGTH, length - 1);
            self.work += length as u64 / 8;
            Event::DrainsBuffer
        } else {
            (case.value.start..case.value.end()).for_each(|register| goroutine.write(register, &[Word::ZERO]));
            Event::FindsClosed
        };
        self.record_at(goroutine, case.site, |_| Some(note));
        Ok(case.target)
    }

    fn note_timers_of(&mut self, goroutine: &Goroutine) {
        if self.state.selects_timer(self.program, goroutine) {
            self.is_step_global |= self.state.clock.slack > 0;
            self.note_timer_use();
        }
    }

    fn receive_time(&mut self, goroutine: &mut Goroutine, timer: Pointer, case: &Case) {
        if self.state.is_stale(timer.into()) {
            self.state.heap.set_int(timer, LENGTH, 0);
        } else {
            self.fire(timer);
        }
        // A `time.Time` that is not the zero time, and that it was sent.
        goroutine.write(case.value.start, &[true.into(), self.read_clock(), true.into()]);
        self.record_at(goroutine, case.site, |_| Some(Event::TimerFires));
    }

    /// Hands a value over, and gives where the sender goes on.
    pub(super) fn meet(&mut self, sender: &Goroutine, case: u32, receiver: &mut Goroutine, other: u32) -> u32 {
        let sending = &select_of(self.program, sender).0[case as usize];
        let receiving = &select_of(self.program, receiver).0[other as usize];
        self.record_at(sender, sending.site, |trace| Some(Event::SendsTo { thread: trace.short_name(receiver) }));
        self.record_at(receiver, receiving.site, |trace| {
            Some(Event::ReceivesFrom { thread: trace.short_name(sender) })
        });
        self.note_timers_of(sender);
        self.note_timers_of(receiver);
        if let Some(channel) = sender.get(sending.channel).as_pointer() {
            self.writes.note_use(self.state.heap.object(channel), true);
        }
        self.state.heap.share(sender.read(sending.value));
        receiver.write(receiving.value.start, sender.read(sending.value));
        receiver.write(receiving.value.end() - 1, &[true.into()]);
        receiver.jump(receiving.target);
        sending.target
    }
}
