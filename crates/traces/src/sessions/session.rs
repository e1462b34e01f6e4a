//! Sorts the events of one session into the logs of a multi-trace.

use smallscope_core::{Diagnostic, Span};

use super::{Outline, Overdue, Sessions};
use crate::logs::Entry;
use crate::model::{Component, Event, Lifelines, MAX_LIFELINES, MultiTrace};
use crate::read::Recording;

pub struct Session<'a> {
    /// Its value in the field that tells sessions apart.
    pub name: &'a str,
    pub recording: Recording,
    /// Which of the [`Sessions::models`] has its actions.
    pub model: usize,
    /// The first deadline that it misses.
    pub(crate) overdue: Option<Overdue>,
    pub(super) sessions: &'a Sessions<'a>,
    pub(super) outline: &'a Outline,
}

/// Whose order a log is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clock {
    File(usize),
    Lifeline(usize),
}

struct Log {
    clock: Clock,
    component: Component,
    spans: Vec<Span>,
    /// The number of its last entry.
    last: u32,
}

/// An entry, the component that it is in, and its event's place there.
pub(super) type Placed<'a> = (&'a Entry, usize, usize);

impl<'a> Sessions<'a> {
    pub fn get(&'a self, index: usize) -> Result<Session<'a>, Diagnostic> {
        let outline = &self.outlines[index];
        let mut logs: Vec<Log> = Vec::new();
        let mut placed = Vec::new();
        // By lifeline, its first entry and its log.
        let mut homes: [Option<(&Entry, usize)>; MAX_LIFELINES] = [None; _];
        for (&number, &action) in outline.entries.iter().zip(&outline.actions) {
            let entry = &self.journal.entries[number as usize];
            let lifeline = action.lifeline();
            let (first, home) =
                *homes[lifeline].get_or_insert_with(|| (entry, self.log_for(entry, lifeline, &mut logs)));
            if first.span.file != entry.span.file && self.file_clock(first) != self.file_clock(entry) {
                return Err(self.in_two_logs(first, entry));
            }
            let Log { component, spans, last, .. } = &mut logs[home];
            let event = Event::single(action);
            match (component.events.last_mut(), spans.last_mut()) {
                (Some(together), Some(extent)) if self.are_simultaneous(*last, number) => {
                    if together.actions().contains(&action) {
                        return Err(Diagnostic::new(
                            entry.span,
                            "this action is twice among rows that are simultaneous",
                        ));
                    }
                    *together = together.with(&event);
                    *extent = extent.to(entry.span);
                }
                _ => {
                    component.events.push(event);
                    spans.push(entry.span);
                }
            }
            *last = number;
            placed.extend((!self.timers.is_empty()).then_some((entry, lifeline, spans.len() - 1)));
        }
        logs.sort_by_key(|log| log.clock);
        let component_of = |lifeline| logs.iter().position(|log| log.component.lifelines.contains(lifeline));
        placed.iter_mut().for_each(|(_, place, _)| *place = component_of(*place).expect("it has an event"));
        let overdue = self.overdue(&placed)?;
        let (components, spans) = logs.into_iter().map(|log| (log.component, log.spans)).unzip();
        let recording = Recording { trace: self.completed(components, outline), spans, remarks: Vec::new() };
        let name = self.journal.sessions.name(outline.name);
        Ok(Session { name, recording, model: outline.cast, overdue, sessions: self, outline })
    }

    fn file_clock(&self, entry: &Entry) -> Option<usize> {
        self.journal.clocks.get(&entry.span.file).copied()
    }

    /// The number of the log that a lifeline's first entry puts it in.
    fn log_for(&self, entry: &Entry, lifeline: usize, logs: &mut Vec<Log>) -> usize {
        let clock =
            self.file_clock(entry).filter(|_| !self.has_own_clocks).map_or(Clock::Lifeline(lifeline), Clock::File);
        let home = logs.iter().position(|log| log.clock == clock).unwrap_or_else(|| {
            let component = Component { lifelines: Lifelines::NONE, events: Vec::new() };
            logs.push(Log { clock, component, spans: Vec::new(), last: 0 });
            logs.len() - 1
        });
        logs[home].component.lifelines |= Lifelines::only(lifeline);
        home
    }

    /// Rows of other logs may lie between the two.
    fn are_simultaneous(&self, earlier: u32, later: u32) -> bool {
        self.journal.entries[earlier as usize + 1..=later as usize].iter().rev().all(|entry| entry.is_simultaneous)
    }

    fn in_two_logs(&self, first: &Entry, entry: &Entry) -> Diagnostic {
        let word = self.bound(entry).host.word;
        let owner = &self.sources[first.span.file].name;
        let message =
            format!("the lifeline `{}` is in two components: {owner} has it too", self.journal.words.name(word));
        let fault = Diagnostic::new(self.journal.place_of(entry, word, self.sources), message);
        fault.with_help("logs given together are one run; put each run's logs in a folder of its own")
    }

    /// Gives an empty log to each participant and replica that has none.
    fn completed(&self, mut components: Vec<Component>, outline: &Outline) -> MultiTrace {
        let mut lifelines = self.model.signature.all_lifelines();
        let mut unlogged = self.vocabulary.unlogged;
        for &(replica, roles) in &self.casts[outline.cast].replicas {
            lifelines = (lifelines - roles) | Lifelines::only(replica);
            unlogged |= roles.is_within(self.vocabulary.unlogged).then_some(replica).into_iter().collect();
        }
        let silent = components.iter().fold(lifelines, |rest, listed| rest - listed.lifelines);
        components.extend(silent.iter().map(|own| Component { lifelines: Lifelines::only(own), events: Vec::new() }));
        MultiTrace { components, unlogged: unlogged & silent }
    }
}
