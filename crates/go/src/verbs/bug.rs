//! A bug as a sentence, and as a schedule that is short and narrow enough to read.

use std::collections::BTreeMap;

use smallscope_core::{Sources, Span};
use smallscope_verb::ranges;
use smallscope_verb::schedule::{Event, Schedule, ScheduleStep, ScheduleStepKind, ScheduleValue};

use super::race::{deed, racing_event};
use super::{GoAccess, GoBugKind, GoCheck, GoStuck};
use crate::{Bug, Racer, Step, Stuck};

const MOST_STEPS: usize = 200;
/// What is kept of each end of a longer schedule.
const STEPS_AT_AN_END: usize = 20;
const MOST_STUCK: usize = 20;
const MOST_CALLERS: usize = 8;
/// Further goroutines share one.
const MOST_LANES: usize = 12;
const MOST_TEXT_CHARACTERS: usize = 100;
const MOST_OUTPUT_CHARACTERS: usize = 10_000;

/// Fills in `details`, and gives the sentence.
pub(super) fn describe(bug: &Bug, sources: &Sources, details: &mut GoCheck) -> String {
    let stuck = by_place(&bug.stuck);
    let (first, left_out, last) = match bug.steps.len() {
        length if length > MOST_STEPS => {
            (&bug.steps[..STEPS_AT_AN_END], length - 2 * STEPS_AT_AN_END, &bug.steps[length - STEPS_AT_AN_END..])
        }
        _ => (&bug.steps[..], 0, &[][..]),
    };
    // A panic's own step is replaced by the failure, which has the message.
    let is_failure = |step: &Step| {
        bug.failure.as_ref().is_some_and(|failure| (failure.lane, failure.span) == (step.lane, step.span))
    };
    let mut shown: Vec<&Step> = first.iter().chain(last).collect();
    shown.pop_if(|step| is_failure(step) && matches!(step.event, None | Some(Event::Panics)));

    let racers = bug.racers.as_ref().map_or(&[][..], |racers| racers);
    let places = stuck.iter().flat_map(|stuck| stuck.callers.iter().chain([&stuck.span]));
    let places = places.chain(racers.iter().flat_map(|racer| nearest(&racer.callers).iter().chain([&racer.span])));
    let spans: Vec<Span> =
        shown.iter().copied().chain(&bug.failure).map(|step| step.span).chain(places.copied()).collect();
    let lines = spans.iter().zip(ranges(sources, &spans)).map(|(span, range)| (span.start, range.line)).collect();
    let lanes = stuck
        .iter()
        .map(|stuck| stuck.lane)
        .chain(racers.iter().map(|racer| racer.lane))
        .chain(bug.failure.iter().chain(shown.iter().copied()).map(|step| step.lane));
    let writer = Writer { bug, sources, lines, lanes: own_lanes(lanes) };

    let mut steps: Vec<_> = shown
        .iter()
        .map(|step| writer.step(step.lane, step.span, ScheduleStepKind::Runs, Vec::from_iter(step.event.clone())))
        .collect();
    if left_out > 0 {
        let text = format!("{left_out} steps are left out");
        steps.insert(
            first.len(),
            ScheduleStep {
                text,
                kind: ScheduleStepKind::Gap,
                events: Vec::new(),
                note: None,
                ..steps[first.len()].clone()
            },
        );
    }
    steps.extend(
        bug.failure
            .iter()
            .map(|step| writer.step(step.lane, step.span, ScheduleStepKind::Fails, Vec::from_iter(step.event.clone()))),
    );
    steps.extend(
        stuck
            .iter()
            .map(|stuck| writer.step(stuck.lane, stuck.span, ScheduleStepKind::Waits, writer.waiting_events(stuck))),
    );
    steps.extend(
        racers
            .iter()
            .map(|racer| writer.step(racer.lane, racer.span, ScheduleStepKind::Races, writer.racing_events(racer))),
    );
    let has_shared_lane = steps.iter().any(|step| step.thread as usize == writer.lanes.len());
    let threads = writer
        .lanes
        .iter()
        .map(|lane| writer.name(*lane))
        .chain(has_shared_lane.then(|| "others".to_owned()))
        .collect();
    let inputs = bug.inputs.iter().filter_map(|input| input.split_once(" = "));
    let initial =
        inputs.map(|(name, value)| ScheduleValue { name: name.to_owned(), value: value.to_owned() }).collect();

    details.kind = Some(bug.kind);
    details.line = bug
        .failure
        .as_ref()
        .map(|step| step.span)
        .or(racers.first().map(|racer| racer.span))
        .or(stuck.first().map(|stuck| stuck.span))
        .map(|span| writer.line(span));
    details.stuck = stuck.iter().map(|stuck| writer.stuck(stuck)).collect();
    details.accesses = racers.iter().map(|racer| writer.access(racer)).collect();
    details.schedule = Some(Schedule { threads, initial, steps });
    details.output = bug.output.chars().take(MOST_OUTPUT_CHARACTERS).collect();
    writer.sentence(details.line.unwrap_or_default())
}

fn nearest(callers: &[Span]) -> &[Span] {
    &callers[..callers.len().min(MOST_CALLERS)]
}

/// Goroutines that wait in the same place, reached by the same calls, as one.
fn by_place(all: &[Stuck]) -> Vec<Stuck> {
    let mut merged: Vec<Stuck> = Vec::new();
    for stuck in all {
        let mut stuck = stuck.clone();
        stuck.callers.dedup();
        stuck.callers.truncate(MOST_CALLERS);
        match merged
            .iter()
            .position(|other| other.lane != 0 && (other.span, &other.callers) == (stuck.span, &stuck.callers))
        {
            Some(index) => merged[index].count += stuck.count,
            None if merged.len() < MOST_STUCK => merged.push(stuck),
            None => {}
        }
    }
    merged
}

/// The entry's lane and the first few others, in the order they start.
fn own_lanes(by_importance: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut lanes = vec![0];
    for lane in by_importance {
        if lanes.len() < MOST_LANES && !lanes.contains(&lane) {
            lanes.push(lane);
        }
    }
    lanes.sort_unstable();
    lanes
}

struct Writer<'a> {
    bug: &'a Bug,
    sources: &'a Sources,
    /// By the offset at which a span starts.
    lines: BTreeMap<u32, u32>,
    lanes: Vec<usize>,
}

impl Writer<'_> {
    fn line(&self, span: Span) -> u32 {
        self.lines[&span.start]
    }

    fn name(&self, lane: usize) -> String {
        match &self.bug.lanes[lane][..] {
            function if lane == 0 => function.to_owned(),
            "func" => format!("g{lane}"),
            function => format!("g{lane} {function}"),
        }
    }

    fn step(&self, lane: usize, span: Span, kind: ScheduleStepKind, mut events: Vec<Event>) -> ScheduleStep {
        let own = self.lanes.iter().position(|own| *own == lane);
        if own.is_none() {
            events.insert(0, Event::By { thread: format!("g{lane}") });
        }
        let first_line = self.sources.text(span).split(['\n', '\r']).next().unwrap_or_default();
        let step = ScheduleStep {
            thread: own.unwrap_or(self.lanes.len()) as u32,
            line: self.line(span),
            text: first_line.trim_end().chars().take(MOST_TEXT_CHARACTERS).collect(),
            kind,
            ..ScheduleStep::default()
        };
        step.telling(events)
    }

    fn stuck(&self, stuck: &Stuck) -> GoStuck {
        let callers = stuck.callers.iter().map(|span| self.line(*span)).collect();
        GoStuck { goroutine: self.name(stuck.lane), count: stuck.count as u32, line: self.line(stuck.span), callers }
    }

    fn access(&self, racer: &Racer) -> GoAccess {
        let callers = nearest(&racer.callers).iter().map(|span| self.line(*span)).collect();
        GoAccess { goroutine: self.name(racer.lane), line: self.line(racer.span), writes: racer.writes, callers }
    }

    fn called_from(&self, callers: &[Span]) -> Option<Event> {
        let lines: Vec<u32> = nearest(callers).iter().map(|span| self.line(*span)).collect();
        (!lines.is_empty()).then_some(Event::CalledFrom { lines })
    }

    fn racing_events(&self, racer: &Racer) -> Vec<Event> {
        [racing_event(racer, self.sources)].into_iter().chain(self.called_from(&racer.callers)).collect()
    }

    fn waiting_events(&self, stuck: &Stuck) -> Vec<Event> {
        let events = [
            stuck.call.clone().map(|function| Event::In { function }),
            stuck.ticks.then_some(Event::WaitsAgain),
            self.called_from(&stuck.callers),
            (stuck.count > 1).then_some(Event::Likewise { others: stuck.count as u32 - 1 }),
        ];
        events.into_iter().flatten().collect()
    }

    fn sentence(&self, line: u32) -> String {
        if let Some(racers) = &self.bug.racers {
            let [first, second] = racers.each_ref().map(|racer| {
                format!("{} {} at line {}", self.name(racer.lane), deed(racer, self.sources), self.line(racer.span))
            });
            return format!("Data race: {first} while {second}.");
        }
        let count: usize = self.bug.stuck.iter().map(|stuck| stuck.count).sum();
        let others = match count {
            0 | 1 => String::new(),
            2 => ", and another goroutine is stuck too".to_owned(),
            _ => format!(", and {} other goroutines are stuck too", count - 1),
        };
        match (&self.bug.failure, self.bug.kind) {
            (Some(failure), _) => {
                let message = failure.event.as_ref().map(Event::to_string).unwrap_or_default();
                format!("Panic at line {line}: {}.", message.split_once(": ").unwrap_or_default().1)
            }
            (None, GoBugKind::Deadlock) => format!("Deadlock: {} waits for ever at line {line}{others}.", self.name(0)),
            _ if self.bug.stuck[0].ticks => {
                format!("Leak: a goroutine never ends, and keeps waiting for a timer at line {line}{others}.")
            }
            (None, _) => format!("Leak: a goroutine waits for ever at line {line}{others}."),
        }
    }
}
