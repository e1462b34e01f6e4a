//! A bug as a sentence, and as a schedule that is short and narrow enough to read.

use std::collections::BTreeMap;

use smallscope_core::{FileId, Span};
use smallscope_verb::ranges;
use smallscope_verb::schedule::{Event, Schedule, ScheduleStep, ScheduleStepKind, ScheduleValue};

use super::race::{deed, racing_event};
use super::report::Places;
use super::{GoAccess, GoBugKind, GoCheck, GoStuck};
use crate::load::split_path;
use crate::{Bug, Failure, FailureKind, Manner, Racer, Step, Stuck};

const MOST_STEPS: usize = 200;
/// What is kept of each end of a longer schedule.
const STEPS_AT_AN_END: usize = 20;
const MOST_STUCK: usize = 20;
const MOST_CALLERS: usize = 8;
/// Further goroutines share one.
const MOST_LANES: usize = 12;
const MOST_TEXT_CHARACTERS: usize = 100;
const MOST_MESSAGE_CHARACTERS: usize = 500;
const MOST_OUTPUT_CHARACTERS: usize = 10_000;

/// Fills in `details`, and gives the sentence.
pub(super) fn describe(bug: &Bug, places: Places<'_>, details: &mut GoCheck) -> String {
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
    let waits = stuck.iter().flat_map(|stuck| stuck.callers.iter().chain([&stuck.span]));
    let accesses = racers.iter().flat_map(|racer| nearest(&racer.callers).iter().chain([&racer.span]));
    let failure = bug.failure.iter().map(|failure| &failure.span);
    let mut spans: Vec<Span> =
        shown.iter().map(|step| &step.span).chain(failure).chain(waits).chain(accesses).copied().collect();
    spans.sort_by_key(|span| span.file);
    let located =
        spans.chunk_by(|first, second| first.file == second.file).flat_map(|spans| ranges(places.sources, spans));
    let lines = spans.iter().zip(located).map(|(span, range)| ((span.file, span.start), range.line)).collect();
    let lanes = stuck
        .iter()
        .map(|stuck| stuck.lane)
        .chain(racers.iter().map(|racer| racer.lane))
        .chain(bug.failure.iter().map(|failure| failure.lane))
        .chain(shown.iter().map(|step| step.lane));
    let writer = Writer { bug, places, lines, lanes: own_lanes(lanes) };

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
        bug.failure.iter().map(|failure| {
            writer.step(failure.lane, failure.span, ScheduleStepKind::Fails, vec![failing_event(failure)])
        }),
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
    name_files(&mut steps);
    let has_shared_lane = steps.iter().any(|step| step.thread as usize == writer.lanes.len());
    let threads = writer
        .lanes
        .iter()
        .map(|lane| writer.name(*lane))
        .chain(has_shared_lane.then(|| "others".to_owned()))
        .collect();
    let initial =
        bug.inputs.iter().map(|(name, value)| ScheduleValue { name: name.clone(), value: value.to_string() }).collect();

    details.kind = Some(bug.kind);
    let place = bug.place();
    details.line = place.map(|span| writer.line(span));
    details.in_file = place.and_then(|span| places.file(span));
    details.delay_ms = bug.delay as f64 / 1e6;
    details.stuck = stuck.iter().map(|stuck| writer.stuck(stuck)).collect();
    details.accesses = racers.iter().map(|racer| writer.access(racer)).collect();
    details.schedule = Some(Schedule { threads, initial, steps });
    details.output = bug.output.chars().take(MOST_OUTPUT_CHARACTERS).collect();
    let sentence = writer.sentence(&place.map(|span| writer.place(span)).unwrap_or_default());
    match bug.delay {
        0 => sentence,
        delay => format!("{sentence} The schedule holds a goroutine up for {}.", duration(delay)),
    }
}

/// In the largest unit that it has one of, to three decimals.
pub(super) fn duration(nanoseconds: i64) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1000, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| nanoseconds >= *size).unwrap_or((1, "ns"));
    format!("{} {unit}", (nanoseconds as f64 * 1e3 / size as f64).round() / 1e3)
}

/// A step says which file it is in, unless the one before it is in the same.
fn name_files(steps: &mut [ScheduleStep]) {
    let mut last = None;
    for step in steps {
        if let Some(file) = step.file.as_ref().filter(|file| last.as_ref() != Some(*file)) {
            let before = step.note.as_ref().map(|note| format!("{note}, ")).unwrap_or_default();
            step.note = Some(format!("{before}in {}", split_path(file).1));
        }
        last.clone_from(&step.file);
    }
}

fn failing_event(failure: &Failure) -> Event {
    let prefix = match failure.kind {
        FailureKind::Panic => "panic: ",
        FailureKind::Fatal => "fatal error: ",
        FailureKind::Test if failure.message.is_empty() => "the test is marked as failed",
        FailureKind::Test => "",
    };
    Event::Says { text: format!("{prefix}{}", message_of(failure)) }
}

fn message_of(failure: &Failure) -> String {
    failure.message.trim_end().chars().take(MOST_MESSAGE_CHARACTERS).collect()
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
    places: Places<'a>,
    /// By where a span starts.
    lines: BTreeMap<(FileId, u32), u32>,
    lanes: Vec<usize>,
}

impl Writer<'_> {
    fn line(&self, span: Span) -> u32 {
        self.lines[&(span.file, span.start)]
    }

    fn place(&self, span: Span) -> String {
        self.places.word(span, self.line(span))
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
        let first_line = self.places.sources.text(span).split(['\n', '\r']).next().unwrap_or_default();
        let step = ScheduleStep {
            thread: own.unwrap_or(self.lanes.len()) as u32,
            line: self.line(span),
            text: first_line.trim_end().chars().take(MOST_TEXT_CHARACTERS).collect(),
            kind,
            ..ScheduleStep::default()
        };
        ScheduleStep { file: self.places.file(span), ..step.telling(events) }
    }

    fn stuck(&self, stuck: &Stuck) -> GoStuck {
        let callers = stuck.callers.iter().map(|span| self.line(*span)).collect();
        GoStuck {
            goroutine: self.name(stuck.lane),
            count: stuck.count as u32,
            file: self.places.file(stuck.span),
            line: self.line(stuck.span),
            callers,
        }
    }

    fn access(&self, racer: &Racer) -> GoAccess {
        let callers = nearest(&racer.callers).iter().map(|span| self.line(*span)).collect();
        GoAccess {
            goroutine: self.name(racer.lane),
            file: self.places.file(racer.span),
            line: self.line(racer.span),
            writes: racer.writes,
            callers,
        }
    }

    fn called_from(&self, callers: &[Span]) -> Option<Event> {
        if nearest(callers).iter().any(|span| self.places.file(*span).is_some()) {
            let places: Vec<String> = nearest(callers).iter().map(|span| self.place(*span)).collect();
            return Some(Event::Says { text: format!("called from {}", places.join(" < ")) });
        }
        let lines: Vec<u32> = nearest(callers).iter().map(|span| self.line(*span)).collect();
        (!lines.is_empty()).then_some(Event::CalledFrom { lines })
    }

    fn racing_events(&self, racer: &Racer) -> Vec<Event> {
        [racing_event(racer, self.places.sources)].into_iter().chain(self.called_from(&racer.callers)).collect()
    }

    fn waiting_events(&self, stuck: &Stuck) -> Vec<Event> {
        let events = [
            stuck.call.clone().map(|function| Event::In { function }),
            (stuck.manner == Manner::Ticking).then_some(Event::WaitsAgain),
            (stuck.manner == Manner::Polling)
                .then(|| Event::Says { text: "in a loop that it never leaves".to_owned() }),
            self.called_from(&stuck.callers),
            (stuck.count > 1).then_some(Event::Likewise { others: stuck.count as u32 - 1 }),
        ];
        events.into_iter().flatten().collect()
    }

    fn sentence(&self, place: &str) -> String {
        if let Some(racers) = &self.bug.racers {
            let [first, second] = racers.each_ref().map(|racer| {
                format!("{} {} at {}", self.name(racer.lane), deed(racer, self.places.sources), self.place(racer.span))
            });
            return format!("Data race: {first} while {second}.");
        }
        let count: usize = self.bug.stuck.iter().map(|stuck| stuck.count).sum();
        let others = match count {
            0 | 1 => String::new(),
            2 => ", and another goroutine is stuck too".to_owned(),
            _ => format!(", and {} other goroutines are stuck too", count - 1),
        };
        if let Some(failure) = &self.bug.failure {
            return match (failure.kind, message_of(failure)) {
                (FailureKind::Test, message) if message.is_empty() => format!("The test fails at {place}."),
                (FailureKind::Test, message) => format!("The test fails at {place}: {message}."),
                (_, message) => format!("Panic at {place}: {message}."),
            };
        }
        match (self.bug.kind, self.bug.stuck[0].manner) {
            (_, Manner::Polling) => format!("Deadlock: {} polls for ever at {place}.", self.name(0)),
            (GoBugKind::Deadlock, _) => format!("Deadlock: {} waits for ever at {place}{others}.", self.name(0)),
            (_, Manner::Ticking) => {
                format!("Leak: a goroutine never ends, and keeps waiting for a timer at {place}{others}.")
            }
            _ => format!("Leak: a goroutine waits for ever at {place}{others}."),
        }
    }
}
