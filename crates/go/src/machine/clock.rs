//! Time. Running takes none; it passes when a goroutine takes a timer that is not yet due.
//!
//! While no goroutine can move, time passes for nothing up to the first timer that one of them waits for. Any more
//! holds somebody up, and is taken from the run's *slack*. Timers hold the time that remains, so a state has no date in
//! it unless the program reads the clock.

use super::heap::{Pointer, Word};
use super::state::{Goroutine, State};
use super::{Action, Machine};
use crate::program::{Builtin, Callee, Class, ClockBuiltin, Op, Program, Source};

/// The words of a timer's channel, in the place of a buffer. Its length is 1 while it has a stale value.
pub(super) const IS_ARMED: usize = 3;
/// Not above zero once it is due.
pub(super) const REMAINING: usize = 4;
/// Zero unless it is a ticker.
pub(super) const PERIOD: usize = 5;
pub(super) const TIMER_WORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// No goroutine is held up.
    Punctual,
    /// Goroutines are held up by at most so many nanoseconds in all.
    Late(i64),
    /// The same, but a wait for nothing else than time ends at once. It is for races, which no sleep rules out.
    Sleepless(i64),
    /// Timers fire, and sleeps end, at any moment. That takes in every timing, and some that cannot be.
    Loose,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Clock {
    pub is_loose: bool,
    /// In a bubble of `synctest`, nobody is held up.
    pub is_in_bubble: bool,
    /// Whether a goroutine has been held up before it read the clock, which is tried once in a run.
    pub has_paused: bool,
    pub slack: i64,
    /// Zero unless a run depends on the clock.
    pub elapsed: i64,
    pub bubble_start: i64,
}

impl Clock {
    pub fn new(timing: Timing) -> Self {
        let slack = if let Timing::Late(slack) | Timing::Sleepless(slack) = timing { slack } else { 0 };
        Self { is_loose: timing == Timing::Loose, slack, ..Self::default() }
    }

    pub fn usable_slack(self) -> i64 {
        if self.is_in_bubble { 0 } else { self.slack }
    }
}

/// What follows for time from where the goroutines are parked.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tempo {
    /// Nobody can move unless time passes.
    pub is_idle: bool,
    /// How much time can pass for nothing.
    free: i64,
    /// A goroutine that was known to wait at a channel has been woken. It takes that case before another can arise.
    pub is_urgent: bool,
}

impl Goroutine {
    pub(super) fn clock_call(&self, program: &Program) -> Option<ClockBuiltin> {
        match *self.op(program) {
            Op::Call { callee: Callee::Builtin(Builtin::Clock(builtin), _), .. } => Some(builtin),
            _ => None,
        }
    }

    /// The timer that ends its sleep, or that of a function which is to run later.
    pub(super) fn alarm(&self, program: &Program) -> Option<Word> {
        match *self.op(program) {
            Op::Call {
                callee: Callee::Builtin(Builtin::Clock(ClockBuiltin::Sleep | ClockBuiltin::Expire), _),
                arguments,
                ..
            } => Some(self.get(arguments.start)),
            _ => None,
        }
    }
}

impl State {
    pub(super) fn is_timer(&self, channel: Pointer) -> bool {
        self.heap.object(channel).class == Class::TIMER
    }

    pub(super) fn is_armed(&self, channel: Pointer) -> bool {
        self.is_timer(channel) && self.heap.int(channel, IS_ARMED) != 0
    }

    /// How long a timer still has to run, if it is armed and not due.
    pub(super) fn pending(&self, channel: Word) -> Option<i64> {
        let channel = channel.as_pointer().filter(|channel| self.is_armed(*channel))?;
        Some(self.heap.int(channel, REMAINING)).filter(|remaining| *remaining > 0 || self.clock.is_loose)
    }

    pub(super) fn can_wait(&self, time: i64) -> bool {
        self.clock.is_loose || time <= self.tempo.free.saturating_add(self.clock.usable_slack())
    }

    /// The time until the first timer that a goroutine is parked at, among those that are not due.
    pub fn next_timer(&self, program: &Program, group: &Goroutine) -> Option<i64> {
        match group.op(program) {
            _ if !program.has_timers => None,
            Op::Select { cases, .. } => cases.iter().filter_map(|case| self.pending(group.get(case.channel))).min(),
            _ => self.pending(group.alarm(program)?),
        }
    }

    /// Whether a group sleeps, or waits at a `select` or a receive that a timer can end.
    pub fn waits_for_timer(&self, program: &Program, group: &Goroutine) -> bool {
        match group.op(program) {
            Op::Select { default: Some(_), .. } => false,
            Op::Select { .. } => self.next_timer(program, group).is_some(),
            _ => group.clock_call(program) == Some(ClockBuiltin::Sleep),
        }
    }

    /// Whether what a group can do depends on every other: on their being at rest, or on their moving the clock.
    pub fn depends_on_all(&self, program: &Program, group: &Goroutine) -> bool {
        program.has_timers
            && (self.tempo.is_urgent
                || group.clock_call(program) == Some(ClockBuiltin::Settle)
                || self.clock.usable_slack() > 0 && self.next_timer(program, group).is_some())
    }

    pub(super) fn set_tempo(&mut self, program: &Program) {
        self.tempo = Tempo::default();
        if self.clock.is_loose {
            return;
        }
        let first_timer = self.groups.iter().filter_map(|group| self.next_timer(program, group)).min();
        let settles = self.groups.iter().any(|group| group.clock_call(program) == Some(ClockBuiltin::Settle));
        // With neither slack nor free time, the actions are those that need no time.
        let slack = std::mem::take(&mut self.clock.slack);
        let mut actions = Vec::new();
        let is_idle = (first_timer.is_some() || settles)
            && (0..self.groups.len()).all(|group| {
                self.actions(program, group, &mut actions);
                actions.is_empty()
            });
        self.clock.slack = slack;
        self.tempo = Tempo {
            is_idle,
            free: first_timer.filter(|_| is_idle && !settles).unwrap_or(0),
            is_urgent: !is_idle && self.groups.iter().any(|group| self.is_woken(program, group)),
        };
    }

    /// A timer that has been stopped would do nothing when it fires. Gives where the group at `position` is then.
    pub(super) fn drop_stopped_timers(&mut self, program: &Program, position: Option<usize>) -> Option<usize> {
        let stays = |group: &Goroutine| match *group.op(program) {
            Op::Call { callee: Callee::Builtin(Builtin::Clock(ClockBuiltin::Expire), _), arguments, .. } => {
                group.get(arguments.start + 1).as_pointer().is_some_and(|flag| self.heap.int(flag, 0) != 0)
            }
            _ => true,
        };
        let position = position.filter(|index| stays(&self.groups[*index]));
        let position = position.map(|index| self.groups[..index].iter().filter(|group| stays(group)).count());
        self.groups.retain(stays);
        position
    }

    /// Everybody has got to where they are parked.
    pub(super) fn mark_waiting(&mut self) {
        self.groups.iter_mut().for_each(|group| group.is_waiting = true);
    }
}

impl Machine<'_> {
    /// Lets the time pass that an action has to wait for. The mover has been taken out of the state.
    pub(super) fn wait_for(&mut self, mover: &Goroutine, action: Action) {
        let timer = match (action, mover.op(self.program)) {
            (Action::Case(case), Op::Select { cases, .. }) => Some(mover.get(cases[case as usize].channel)),
            _ => mover.alarm(self.program),
        };
        let timer = timer.filter(|timer| !self.state.is_stale(*timer));
        if let Some(time) = timer.and_then(|timer| self.state.pending(timer)) {
            self.pass_time(time);
        }
        self.state.tempo = Tempo::default();
    }

    pub(super) fn pass_time(&mut self, time: i64) {
        let state = &mut self.state;
        if state.clock.is_loose {
            return;
        }
        let free = state.tempo.free;
        let has_all_arrived = free > state.clock.usable_slack();
        if has_all_arrived {
            state.mark_waiting();
        }
        state.clock.slack -= time - free;
        if self.inputs.is_needed(Source::CLOCK) {
            state.clock.elapsed = state.clock.elapsed.saturating_add(time);
        }
        for object in 0..state.heap.objects.len() as u32 {
            let timer = Pointer { object, offset: 0 };
            if state.is_armed(timer) {
                let remaining = state.heap.int(timer, REMAINING).saturating_sub(time);
                let period = state.heap.int(timer, PERIOD).max(1);
                state.heap.set_int(timer, REMAINING, if remaining > 0 { remaining } else { remaining % period });
            }
        }
        self.work += state.heap.objects.len() as u64 / 4;
        self.is_step_global = true;
        if let Some(trace) = &mut self.trace {
            trace.delay += time - free;
            trace.longest_doubtful_wait = trace.longest_doubtful_wait.max(if has_all_arrived { 0 } else { free });
        }
    }
}
