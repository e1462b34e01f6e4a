//! The builtins of `time` and `testing/synctest`. The library describes each.

use super::channels::LENGTH;
use super::clock::{IS_ARMED, PERIOD, REMAINING, TIMER_WORDS, Timing};
use super::execute::Turn;
use super::heap::{Pointer, Word};
use super::inputs::require;
use super::state::{Goroutine, State};
use super::{Executed, Machine, Trap};
use crate::program::{Class, ClockBuiltin, Source};

/// In nanoseconds from 1970: the date of a run that does not depend on it, and that at which a bubble starts.
const SOME_DATE: i64 = 1_750_000_001_000_000_000;
const YEAR_2000: i64 = 946_684_800_000_000_000;
/// In nanoseconds. So no two readings are equal, and what is to expire after a nanosecond has done so by the next.
const TIME_TO_READ: i64 = 10;
/// How many of the program's own durations are tried as the length of a pause.
const MOST_PAUSES: usize = 6;

impl State {
    /// Whether a timer's channel holds a value from before it was stopped or reset.
    pub(super) fn is_stale(&self, channel: Word) -> bool {
        channel.as_pointer().is_some_and(|channel| self.heap.int(channel, LENGTH) != 0)
    }
}

impl Machine<'_> {
    pub(super) fn clock_builtin(
        &mut self,
        goroutine: &Goroutine,
        turn: &Turn,
        builtin: ClockBuiltin,
        arguments: &[Word],
    ) -> Executed<Word> {
        use ClockBuiltin::*;
        let clock = self.state.clock;
        self.is_step_global |= clock.slack > 0 && !matches!(builtin, Sleep | Expire | Pauses | Pause | Read);
        if matches!(builtin, Arm | Alarm) {
            self.note_timer_use();
        }
        Ok(match builtin {
            NewTimer => self.new_timer(arguments[0], arguments[1])?.into(),
            Arm => self.arm(arguments[0].dereference()?, arguments[1], arguments[2], arguments[3])?.into(),
            MayBeStale => (self.program.has_buffered_timers && (clock.is_loose || clock.usable_slack() > 0)).into(),
            Ring => {
                if let Some(time) = self.state.pending(arguments[0]).filter(|time| self.state.can_wait(*time)) {
                    self.pass_time(time);
                    self.keep_value(arguments[0].dereference()?);
                }
                Word::ZERO
            }
            Alarm if clock.is_loose => {
                self.has_met_time = true;
                Word::ZERO
            }
            Alarm => self.alarm(arguments[0])?,
            Sleep if arguments[0] == Word::ZERO || self.skips_sleeps() => Word::ZERO,
            Sleep | Expire | Settle if !turn.is_granted => return Err(Trap::Park),
            Sleep => {
                self.record(goroutine, |_| None);
                Word::ZERO
            }
            Expire => {
                self.record_timer(goroutine);
                Word::ZERO
            }
            Settle => {
                self.record(goroutine, |_| None);
                self.state.mark_waiting();
                self.state.groups.iter().any(|group| self.state.waits_for_timer(self.program, group)).into()
            }
            Pauses => self.pauses().len().into(),
            Pause => {
                if let Some(&time) = self.pauses().get(arguments[0].int() as usize).filter(|time| **time > 0) {
                    self.state.clock.has_paused = true;
                    self.pass_time(time);
                }
                Word::ZERO
            }
            Read => self.read_clock(),
            Bubble if clock.is_loose => return Err(Trap::Needs(Source::CLOCK)),
            Bubble => {
                self.state.clock.is_in_bubble = arguments[0] != Word::ZERO;
                self.state.clock.bubble_start = clock.elapsed;
                self.is_step_global = true;
                Word::ZERO
            }
        })
    }

    pub(super) fn skips_sleeps(&self) -> bool {
        matches!(self.timing(), Timing::Sleepless(_)) && !self.state.clock.is_in_bubble
    }

    pub(super) fn note_timer_use(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.has_used_timer = true;
        }
    }

    fn new_timer(&mut self, duration: Word, repeats: Word) -> Executed<Pointer> {
        let timer = self.state.heap.allocate(Class::TIMER, TIMER_WORDS)?;
        self.has_met_time |= !self.state.clock.is_in_bubble;
        self.arm(timer, true.into(), duration, repeats)?;
        Ok(timer)
    }

    /// Tells whether the timer was still to fire.
    fn arm(&mut self, timer: Pointer, is_armed: Word, duration: Word, repeats: Word) -> Executed<bool> {
        let is_timed = !self.state.clock.is_loose && is_armed != Word::ZERO;
        if is_timed {
            require(&[duration])?;
        }
        if self.program.has_buffered_timers && self.state.is_armed(timer) && self.state.pending(timer.into()).is_none()
        {
            self.keep_value(timer);
        }
        let was_armed = self.state.is_armed(timer);
        let remaining = if is_timed { duration.int().max(0) } else { 0 };
        let heap = &mut self.state.heap;
        heap.set_int(timer, IS_ARMED, is_armed.int());
        heap.set_int(timer, REMAINING, remaining);
        heap.set_int(timer, PERIOD, repeats.int() * remaining.max(1));
        Ok(was_armed)
    }

    fn keep_value(&mut self, timer: Pointer) {
        self.fire(timer);
        self.state.heap.set_int(timer, LENGTH, 1);
    }

    /// Takes the value of a timer that is due.
    pub(super) fn fire(&mut self, timer: Pointer) {
        let heap = &mut self.state.heap;
        match heap.int(timer, PERIOD) {
            0 => heap.set_int(timer, IS_ARMED, 0),
            _ if self.state.clock.is_loose => {}
            period => heap.set_int(timer, REMAINING, heap.int(timer, REMAINING) + period),
        }
    }

    /// Goroutines that sleep until the same moment get the same timer, and so stay identical.
    fn alarm(&mut self, duration: Word) -> Executed<Word> {
        require(&[duration])?;
        if duration.int() <= 0 {
            return Ok(Word::ZERO);
        }
        self.has_met_time |= !self.state.clock.is_in_bubble;
        let mut alarms = self.state.groups.iter().filter_map(|group| group.alarm(self.program));
        match alarms.find(|alarm| self.state.pending(*alarm) == Some(duration.int())) {
            Some(alarm) => Ok(alarm),
            None => self.new_timer(duration, false.into()).map(Word::from),
        }
    }

    /// How long a goroutine may be held up before it reads the clock: not at all, by just over one of the program's
    /// durations, or by all the slack.
    fn pauses(&self) -> Vec<i64> {
        let slack = self.state.clock.usable_slack();
        if slack == 0 || self.state.clock.has_paused || !self.inputs.is_needed(Source::CLOCK) {
            return vec![0];
        }
        let own = self.program.durations.iter().filter(|duration| (1..slack - 1).contains(duration));
        [0].into_iter().chain(own.take(MOST_PAUSES).map(|duration| duration + 1)).chain([slack]).collect()
    }

    pub(super) fn read_clock(&mut self) -> Word {
        let clock = &mut self.state.clock;
        if !self.inputs.is_needed(Source::CLOCK) {
            return Word::StandIn { value: SOME_DATE, source: Source::CLOCK };
        }
        if clock.is_in_bubble {
            return Word::Int(YEAR_2000.saturating_add(clock.elapsed - clock.bubble_start));
        }
        clock.elapsed = clock.elapsed.saturating_add(TIME_TO_READ);
        self.has_met_time = true;
        self.is_step_global = true;
        let value = SOME_DATE.saturating_add(clock.elapsed);
        if !self.inputs.is_needed(Source::DATE) && !self.inputs.is_needed(Source::OF_DATE) {
            return Word::StandIn { value, source: Source::DATE };
        }
        self.inputs.sampled.get_or_insert_with(|| ("the date".to_owned(), None));
        Word::Int(value)
    }
}
