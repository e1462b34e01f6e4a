//! What each goroutine did, recorded while a schedule is replayed.

use smallscope_verb::schedule::Event;

use super::state::Goroutine;
use super::{FailureKind, Halt, Machine};
use crate::program::{FunctionId, FunctionKind, Site};

/// The library's `stdout` and `remark`.
const STANDARD_OUTPUT: i64 = 0;

pub(crate) struct Entry {
    pub lane: u32,
    pub site: Site,
    pub event: Option<Event>,
}

pub(crate) struct Lane {
    pub function: FunctionId,
    /// The statement that started it.
    pub origin: Option<Site>,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub lanes: Vec<Lane>,
    pub events: Vec<Entry>,
    pub output: String,
    /// The name and the value of each input that no line of the user's draws.
    pub inputs: Vec<(String, i64)>,
    /// How long goroutines that could move were held up.
    pub delay: i64,
    /// The longest time that passed while goroutines were taken to be perhaps still on their way to a channel.
    pub longest_doubtful_wait: i64,
    pub has_used_timer: bool,
    /// The lane that crashed.
    pub crashed: Option<u32>,
    /// Whether the last event is of a library call that is still going on.
    is_call_open: bool,
}

impl Trace {
    pub(super) fn short_name(&self, goroutine: &Goroutine) -> String {
        Self::lane_name(goroutine.lanes[0])
    }

    pub fn lane_name(lane: u32) -> String {
        if lane == 0 { "main".to_owned() } else { format!("g{lane}") }
    }
}

impl Machine<'_> {
    pub fn restart_tracing(&mut self) {
        self.restart();
        self.state.groups[0].lanes.push_back(0);
        let function = if self.setup.selection.len() > 1 { self.program.suite } else { self.entry().function };
        self.trace = Some(Trace { lanes: vec![Lane { function, origin: None }], ..Trace::default() });
    }

    #[inline]
    pub(super) fn record(&mut self, goroutine: &Goroutine, note: impl FnOnce(&Trace) -> Option<Event>) {
        if self.trace.is_some() {
            self.record_at(goroutine, None, note);
        }
    }

    /// The several steps of one library call make one event, unless others come between them.
    pub(super) fn record_at(
        &mut self,
        goroutine: &Goroutine,
        site: Option<Site>,
        note: impl FnOnce(&Trace) -> Option<Event>,
    ) {
        let Some(trace) = &mut self.trace else { return };
        let lane = goroutine.lanes[0];
        let note = note(trace);
        let Some(site) = site.or_else(|| goroutine.site(self.program)).or(trace.lanes[lane as usize].origin) else {
            return;
        };
        let is_in_call = goroutine.library_call(self.program).is_some();
        match trace.events.last_mut() {
            Some(last) if is_in_call && trace.is_call_open && (last.lane, last.site) == (lane, site) => {
                last.event = note.or(last.event.take());
            }
            _ => trace.events.push(Entry { lane, site, event: note }),
        }
        trace.is_call_open = is_in_call;
    }

    pub(super) fn record_timer(&mut self, goroutine: &Goroutine) {
        self.record(goroutine, |_| Some(Event::TimerFires));
    }

    #[inline]
    pub(super) fn trace_call(&mut self, caller: &Goroutine, function: FunctionId) {
        let Some(trace) = &mut self.trace else { return };
        trace.is_call_open &= self.program.functions[caller.top().function.index()].kind != FunctionKind::User;
        if caller.site(self.program).is_none() && self.program.entries.iter().any(|entry| entry.function == function) {
            trace.lanes[caller.lanes[0] as usize].function = function;
        }
    }

    pub(super) fn trace_start(&mut self, parent: &Goroutine, child: &mut Goroutine, function: FunctionId) {
        let Some(trace) = &mut self.trace else { return };
        let lane = trace.lanes.len() as u32;
        trace.lanes.push(Lane { function, origin: parent.site(self.program) });
        child.lanes.push_back(lane);
        self.record(parent, |_| Some(Event::Starts { thread: Trace::lane_name(lane) }));
    }

    pub(super) fn write_text(&mut self, goroutine: &Goroutine, stream: i64, text: String) {
        let Some(trace) = &mut self.trace else { return };
        if stream == STANDARD_OUTPUT {
            trace.output += &text;
        } else {
            self.record(goroutine, |_| Some(Event::Says { text }));
        }
    }

    pub(super) fn crash(
        &mut self,
        goroutine: &Goroutine,
        kind: FailureKind,
        site: Option<Site>,
        message: String,
    ) -> Halt {
        if let Some(trace) = &mut self.trace {
            trace.crashed = Some(goroutine.lanes[0]);
        }
        Halt::Crash(kind, site, message)
    }
}
