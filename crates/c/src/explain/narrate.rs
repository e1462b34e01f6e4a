//! A replayed run as source lines, with the variables that they change.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_verb::schedule::{Event, Schedule, ScheduleStep, ScheduleStepKind, ScheduleValue};

use super::naming::Namer;
use super::{Explainer, Flaw, access_kind, statement};
use crate::Line;
use crate::machine::{FIRST_ROWS, Note, Row, SET, Spot};

const MOST_ROWS: usize = 600;
/// A schedule starts with the values of at most this many globals, and a gap in it has at most as many changes.
const MOST_VALUES: usize = 200;
/// A step notes the values of at most this many variables that it reads.
const MOST_READS: usize = 4;

struct Narrator<'n> {
    explainer: &'n Explainer<'n>,
    namer: &'n Namer<'n>,
    /// The threads that write each object.
    writers: FxHashMap<u32, FxHashSet<u32>>,
}

impl Explainer<'_> {
    pub(super) fn narrate(&self, namer: &Namer<'_>) -> Schedule {
        let mut narrator = Narrator { explainer: self, namer, writers: FxHashMap::default() };
        for row in self.log.rows.iter().chain(&self.finals) {
            for access in row.accesses.iter().filter(|access| access.writes) {
                narrator.writers.entry(access.object).or_default().insert(row.thread);
            }
        }
        let told = |row| narrator.step(row, ScheduleStepKind::Runs);
        let mut steps: Vec<ScheduleStep> = self.log.rows.iter().take(FIRST_ROWS).filter_map(told).collect();
        let head = steps.len().min(MOST_ROWS / 4);
        steps.extend(self.log.rows.iter().skip(FIRST_ROWS).filter_map(told));
        if steps.len() > MOST_ROWS || (self.log.dropped > 0 && steps.len() > head) {
            let end = steps.len().saturating_sub(MOST_ROWS - head).max(head + 1);
            let gap = gap(&steps[head..end], self.log.dropped);
            steps.splice(head..end, [gap]);
        }
        for (side, row) in self.finals.iter().enumerate() {
            steps.extend(match (self.sides.get(side), self.contested(), &self.flaw) {
                (Some(access), Some(spot), _) => {
                    let accesses = Event::Accesses { access: access_kind(row, access), object: Some(namer.spot(spot)) };
                    let is_past = side == 0 && matches!(self.flaw, Flaw::Fault(..));
                    let past = is_past
                        .then(|| Event::Says { text: "above, with nothing to order it before the next".to_owned() });
                    Some(
                        narrator
                            .bare(row, ScheduleStepKind::Races)
                            .telling([accesses].into_iter().chain(past).collect()),
                    )
                }
                (.., Flaw::Stuck(_)) => narrator.step(row, ScheduleStepKind::Waits),
                _ => narrator.step(row, ScheduleStepKind::Fails),
            });
        }
        let mut lanes: Vec<u32> = steps.iter().map(|step| step.thread).collect();
        let started: FxHashMap<u32, usize> = self.log.started.iter().map(|start| start.0).zip(1..).collect();
        lanes.sort_unstable_by_key(|thread| started.get(thread));
        lanes.dedup();
        for step in &mut steps {
            step.thread = lanes.iter().position(|&lane| lane == step.thread).unwrap_or(0) as u32;
        }
        Schedule {
            threads: lanes.into_iter().map(|thread| namer.thread(thread)).collect(),
            initial: narrator.initial(),
            steps,
        }
    }
}

fn gap(steps: &[ScheduleStep], dropped: usize) -> ScheduleStep {
    let mut named = FxHashSet::default();
    let latest = steps.iter().flat_map(|step| &step.changes).rev().filter(|change| named.insert(&change.name));
    ScheduleStep {
        text: format!("{} steps are left out", steps.len() + dropped),
        kind: ScheduleStepKind::Gap,
        changes: latest.take(MOST_VALUES).cloned().collect(),
        events: Vec::new(),
        note: None,
        ..steps[0].clone()
    }
}

impl Narrator<'_> {
    /// The globals that the run uses.
    fn initial(&self) -> Vec<ScheduleValue> {
        let Explainer { subject, log, finals, .. } = self.explainer;
        let spots = log.rows.iter().chain(finals).flat_map(|row| &row.notes).filter_map(|note| match *note {
            Note::Writes(spot, ..) | Note::Reads { spot, .. } | Note::ReadsFrom { spot, .. } => Some(spot),
            _ => None,
        });
        let mut spots: Vec<Spot> = spots.chain(self.explainer.contested()).collect();
        spots.sort_unstable_by_key(|spot| (self.namer.variable(spot.object), spot.offset, spot.length));
        spots.dedup();
        let values = spots.into_iter().filter_map(|spot| {
            let given = &subject.code.statics.get(spot.object as usize)?.bytes;
            let length = if spot.length == 1 { 8 } else { spot.length };
            let bytes: Vec<u8> =
                (spot.offset..spot.offset + length).map(|at| given.get(at as usize).copied().unwrap_or(0)).collect();
            Some(self.namer.values(spot, &bytes, &vec![SET; bytes.len()]))
        });
        let mut named = FxHashSet::default();
        values.flatten().filter(|value| named.insert(value.name.clone())).take(MOST_VALUES).collect()
    }

    /// Its thread is the machine's, and not yet a lane.
    fn bare(&self, row: &Row, kind: ScheduleStepKind) -> ScheduleStep {
        let program = self.explainer.subject.program;
        let Line { number, header } = program.line(statement(row));
        ScheduleStep {
            thread: row.thread,
            file: header,
            line: number,
            text: program.excerpt(statement(row)),
            kind,
            ..ScheduleStep::default()
        }
    }

    /// Unless it does nothing that a reader could see.
    fn step(&self, row: &Row, kind: ScheduleStepKind) -> Option<ScheduleStep> {
        let namer = self.namer;
        let subject = self.explainer.subject;
        let is_last = kind != ScheduleStepKind::Runs;
        let synchronises = row.notes.contains(&Note::Synchronises);
        let is_contended =
            |object| self.writers.get(&object).is_some_and(|writers| writers.iter().any(|&other| other != row.thread));
        let values = |spot: Spot, value: i64| namer.values(spot, &value.to_le_bytes(), &[SET; 8]);
        let mut changes: Vec<ScheduleValue> = Vec::new();
        let mut reads: Vec<ScheduleValue> = Vec::new();
        let mut events = Vec::new();
        for note in &row.notes {
            match *note {
                Note::Sets(variable, shown) if !subject.unit[variable].name.is_empty() => {
                    let name = format!("{}:{}", namer.thread(row.thread), subject.unit[variable].name);
                    changes.push(ScheduleValue { name, value: namer.value(subject.unit[variable].ty, shown) });
                }
                Note::Writes(spot, ref bytes, ref shadows) => {
                    let owned = |change: ScheduleValue| ScheduleValue {
                        name: namer.prefix(spot.object) + &change.name,
                        ..change
                    };
                    changes.extend(namer.values(spot, bytes, shadows).into_iter().map(owned));
                }
                Note::Reads { spot, ref bytes, ref shadows }
                    if is_last || (!synchronises && is_contended(spot.object)) =>
                {
                    reads.extend(namer.values(spot, bytes, shadows));
                }
                Note::ReadsFrom { spot, value, write, is_latest } => {
                    events.extend(
                        values(spot, value)
                            .into_iter()
                            .map(|read| Event::Sees { object: read.name, value: read.value }),
                    );
                    let source = write.map_or("its first value".to_owned(), |(thread, span)| {
                        format!("written by {} at {}", namer.thread(thread), subject.program.line(span))
                    });
                    events.push(Event::Says { text: source + if is_latest { "" } else { " (stale)" } });
                }
                Note::WritesEarly(spot, value) => {
                    events.extend(values(spot, value).into_iter().map(|ScheduleValue { name, value }| Event::Says {
                        text: format!("{name} = {value}, ordered before a write above"),
                    }))
                }
                Note::Discards(object) if namer.is_shown(object) => {
                    let value = if namer.variable(object).is_some() { "(out of scope)" } else { "(freed)" };
                    changes.push(ScheduleValue {
                        name: namer.prefix(object) + &namer.object_name(object),
                        value: value.to_owned(),
                    });
                }
                Note::Branches(taken) if !is_last => events.push(Event::Branches { taken }),
                Note::Starts { thread, .. } if namer.thread(thread).contains('#') => {
                    events.push(Event::Starts { thread: namer.thread(thread) })
                }
                Note::WakesSpuriously => events.push(Event::WakesSpuriously),
                Note::TimesOut => events.push(Event::TimerFires),
                _ => {}
            }
        }
        let mut named = FxHashSet::default();
        changes.reverse();
        changes.retain(|change| kind != ScheduleStepKind::Waits && named.insert(change.name.clone()));
        changes.reverse();
        named.clear();
        let reads = reads.into_iter().filter(|read| named.insert(read.name.clone())).take(MOST_READS);
        let at = events.iter().position(|event| matches!(event, Event::Branches { .. })).unwrap_or(events.len());
        events.splice(at..at, reads.map(|read| Event::Sees { object: read.name, value: read.value }));
        let callers = row.stack.iter().rev().skip(1).filter(|span| span.file == statement(row).file);
        let lines: Vec<u32> = callers.take(MOST_READS).map(|&span| subject.program.line(span).number).collect();
        events.extend((is_last && !lines.is_empty()).then_some(Event::CalledFrom { lines }));
        let is_told = is_last
            || synchronises
            || !changes.is_empty()
            || !events.is_empty()
            || row.notes.iter().any(|note| matches!(note, Note::Starts { .. }));
        is_told.then(|| ScheduleStep { changes, ..self.bare(row, kind) }.telling(events))
    }
}
