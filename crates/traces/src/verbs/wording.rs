//! Puts a judgement into a report, in the words of the logs.

use std::ops::Range;

use smallscope_verb::{Status, Verdict};

use super::places::Places;
use super::{Analysis, Breach, BreachKind, Conflict, Mark, Report, Run, RunEvent, Stretch, TracesDetails};
use crate::logs::show_duration;
use crate::sessions::{Overdue, Spelling};
use crate::{Class, Doubt, Event, Explanation, Gap, Judgement, Method, Recording, RunStep};

/// How many events of a stretch are reported, how many on either side, and how many are part of a cause.
const STRETCH_EVENTS: usize = 200;
const CONTEXT_EVENTS: usize = 3;
const CAUSE_EVENTS: usize = 3;

/// A multi-trace, with what it takes to speak of it.
pub(super) struct Subject<'a> {
    pub name: &'a str,
    pub session: Option<&'a str>,
    pub recording: &'a Recording,
    pub spelling: &'a dyn Spelling,
    pub places: &'a Places<'a>,
}

impl Subject<'_> {
    pub fn analysis(&self) -> Analysis {
        let trace = &self.recording.trace;
        Analysis {
            class: None,
            length: trace.len() as u32,
            states: 0.0,
            components: trace.components.iter().map(|component| self.spelling.lifelines(component.lifelines)).collect(),
            run: None,
            conflict: None,
            breach: None,
            cause: None,
            arrows: Vec::new(),
            session: self.session.map(str::to_owned),
            group: None,
        }
    }

    /// A run is shown with at most `steps` steps.
    pub fn report(&self, judgement: &Judgement, method: Method, is_explained: bool, steps: usize) -> Report {
        let mut analysis = Analysis { class: judgement.class, states: judgement.states as f64, ..self.analysis() };
        let (verdict, status) = verdict(judgement.verdict);
        let mut message = sentence(judgement, method);
        let mut notes = Vec::new();
        match &judgement.explanation {
            Explanation::Run(run) => analysis.run = Some(self.run(run, steps)),
            Explanation::Conflict(conflict) => self.add_conflict(conflict, &mut analysis),
            Explanation::Gap(gap) => message = self.add_gap(gap, &mut analysis),
            Explanation::Unconfirmed => {
                let message = "No verdict: the run that was found does not replay. This is a defect in smallscope.";
                return Report::new(self.name, Verdict::Unknown, Status::Undecided, message.to_owned());
            }
            _ if is_explained && judgement.verdict != crate::Verdict::Inconc => {
                notes.push("The verdict stands, but a limit was reached before it could be explained.".to_owned());
            }
            _ => {}
        }
        if self.recording.trace.is_empty() {
            notes.push("The logs have no events at all.".to_owned());
        }
        let details = Some(TracesDetails::Analysis(analysis.into()));
        Report { details, notes, ..Report::new(self.name, verdict, status, message) }
    }

    /// In the place of the `report` of a session that has no other fault.
    pub fn overdue(&self, Overdue { events, seconds, limit }: Overdue, report: Report) -> Report {
        let mut analysis = match report.details {
            Some(TracesDetails::Analysis(analysis)) => Analysis { run: None, ..*analysis },
            _ => self.analysis(),
        };
        let [from, to] = events.map(|place| self.event_at(place));
        let limit = show_duration(limit);
        let shapes = [from, to].map(|event| self.spelling.shape(event));
        analysis.cause = Some(format!("{} more than {limit} after {}", shapes[1], shapes[0]));
        analysis.arrows = self.arrows([from, to]);
        let events = events.map(|place| self.mark(place)).into();
        analysis.breach = Some(Breach { kind: BreachKind::Late, events, missing: Vec::new(), allowed: Vec::new() });
        let message = format!("A deadline of {limit} is missed: it took {}.", show_duration(seconds));
        Report::new(self.name, Verdict::Fail, Status::Finding, message).with(TracesDetails::Analysis(analysis.into()))
    }

    fn log(&self, component: usize) -> &[Event] {
        &self.recording.trace.components[component].events
    }

    fn event_at(&self, (component, place): (usize, usize)) -> &Event {
        &self.log(component)[place]
    }

    fn shown(&self, events: &[Event]) -> Vec<String> {
        events.iter().map(|event| self.spelling.event(event)).collect()
    }

    /// Values that the session lacks may make several look alike.
    fn choices(&self, events: &[Event]) -> Vec<String> {
        let shown = self.shown(events);
        let firsts = shown.iter().enumerate().filter(|&(index, event)| !shown[..index].contains(event));
        firsts.map(|(_, event)| event.clone()).collect()
    }

    fn arrows<'e>(&self, events: impl IntoIterator<Item = &'e Event>) -> Vec<u32> {
        let mut arrows: Vec<u32> = events.into_iter().flat_map(|event| self.spelling.arrows(event)).collect();
        arrows.sort_unstable();
        arrows.dedup();
        arrows
    }

    fn mark(&self, (component, place): (usize, usize)) -> Mark {
        let span = self.recording.span(component, place);
        Mark {
            event: self.spelling.event(self.event_at((component, place))),
            file: self.places.sources[span.file].name.clone(),
            range: self.places.range(span),
        }
    }

    fn run(&self, steps: &[RunStep], limit: usize) -> Run {
        let left_out = limit.div_ceil(2)..steps.len().saturating_sub(limit / 2);
        let shown = steps.iter().enumerate().filter(|(number, _)| !left_out.contains(number));
        let events = shown.flat_map(|(number, step)| {
            step.parts(&self.recording.trace).map(move |(component, event, observed)| RunEvent {
                step: number as u32,
                component: component as u32,
                event: self.spelling.event(&event),
                observed,
            })
        });
        let unobserved = steps.iter().filter(|step| !step.is_observed()).count() as u32;
        Run { steps: steps.len() as u32, unobserved, events: events.collect() }
    }

    fn stretch(&self, component: usize, Range { start, end }: Range<usize>) -> Stretch {
        let log = self.log(component);
        let [first, last] = [start, end - 1].map(|place| self.recording.span(component, place));
        // Rotated files and spans do not lie in the order of their events.
        let span = if first.file == last.file && first.end <= last.start { first.to(last) } else { last };
        Stretch {
            component: component as u32,
            start: start as u32,
            length: (end - start) as u32,
            events: self.shown(&log[start.max(end.saturating_sub(STRETCH_EVENTS))..end]),
            before: self.shown(&log[start.saturating_sub(CONTEXT_EVENTS)..start]),
            after: self.shown(&log[end..log.len().min(end + CONTEXT_EVENTS)]),
            file: self.places.sources[span.file].name.clone(),
            range: self.places.range(span),
        }
    }

    fn add_conflict(&self, conflict: &crate::Conflict, analysis: &mut Analysis) {
        let blamed = conflict.stretches.iter().flat_map(|(component, range)| {
            &self.log(*component)[range.start.max(range.end.saturating_sub(CAUSE_EVENTS))..range.end]
        });
        let shapes: Vec<String> = blamed.clone().map(|event| self.spelling.shape(event)).collect();
        analysis.cause = Some(format!("no run has {}", shapes.join(" ")));
        analysis.arrows = self.arrows(blamed);
        let stretches = conflict.stretches.iter().map(|(component, range)| self.stretch(*component, range.clone()));
        let allowed = self.choices(&conflict.allowed);
        analysis.conflict = Some(Conflict { stretches: stretches.collect(), allowed, minimal: conflict.is_minimal });
    }

    /// Returns the verdict as a sentence.
    fn add_gap(&self, gap: &Gap, analysis: &mut Analysis) -> String {
        let event = gap.event.map(|place| self.event_at(place));
        let blamed = if gap.is_unfinished { gap.missing.first() } else { event };
        let shape = |event: Option<&Event>| event.map(|event| self.spelling.shape(event)).unwrap_or_default();
        let (kind, cause, sentence) = match gap.missing.last() {
            _ if gap.is_unfinished => {
                (BreachKind::Missing, format!("no {}", shape(blamed)), "The logs end before the run does.")
            }
            None => (BreachKind::Unexpected, format!("{} out of place", shape(blamed)), "An event is out of place."),
            needed => {
                let cause = format!("{} without {}", shape(blamed), shape(needed));
                (BreachKind::Unexpected, cause, "An event comes without what must precede it.")
            }
        };
        analysis.cause = Some(cause);
        analysis.arrows = self.arrows(blamed);
        let events = Vec::from_iter(gap.event.map(|place| self.mark(place)));
        analysis.breach =
            Some(Breach { kind, events, missing: self.shown(&gap.missing), allowed: self.choices(&gap.allowed) });
        sentence.to_owned()
    }
}

fn verdict(verdict: crate::Verdict) -> (Verdict, Status) {
    match verdict {
        crate::Verdict::Pass => (Verdict::Pass, Status::Success),
        crate::Verdict::WeakPass => (Verdict::WeakPass, Status::Success),
        crate::Verdict::Inconc => (Verdict::Inconc, Status::Undecided),
        crate::Verdict::WeakFail => (Verdict::WeakFail, Status::Finding),
        crate::Verdict::Fail => (Verdict::Fail, Status::Finding),
    }
}

fn sentence(judgement: &Judgement, method: Method) -> String {
    let passes = judgement.verdict <= crate::Verdict::WeakPass;
    let what = match judgement.class {
        _ if matches!(method, Method::Whole) && judgement.verdict == crate::Verdict::Fail => {
            return "The logs are no complete run.".to_owned();
        }
        Some(Class::Accepted) => "Accepted: the logs show a complete run",
        Some(Class::Prefix) => "A prefix: the logs show a run up to one moment",
        Some(Class::Multiprefix) => "A multi-prefix: the logs fit a run if each stopped at its own moment",
        Some(Class::Slice) => "A slice: the logs fit a run if some started late",
        Some(Class::None) => "No run fits the logs, however late they started or early they stopped",
        None if passes => "The logs fit a part of a run",
        None if judgement.doubt == Some(Doubt::Sync) => "No run was found",
        None => return format!("Not admitted by `{}`.", method.kind().name()),
    };
    match judgement.doubt {
        Some(Doubt::Sync) if passes => format!("{what}. Under `sync`, the search could not rule out a better class."),
        Some(Doubt::Sync) => format!("{what}. Under `sync`, one may need more unobserved steps than were tried."),
        Some(Doubt::SimulationBound) => format!("{what}. The simulation's bounds do not reach that run."),
        Some(Doubt::LackOfObservation) => format!("{what}. `prefix` cannot tell, as it gets stuck after a log's end."),
        _ if passes || judgement.class == Some(Class::None) => format!("{what}."),
        _ => format!("{what}. `{}` does not admit that.", method.kind().name()),
    }
}
