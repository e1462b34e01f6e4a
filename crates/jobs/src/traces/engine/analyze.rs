//! The `analyze` verb.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use smallscope_traces::{self as engine, Doubt, Event, Explanation, Judgement, Method, MultiTrace, RunStep, Signature};

use super::inputs::{Loaded, Reader, has_options};
use super::{Analysers, Outcome};
use crate::runner::ranges;
use crate::traces::{
    Analysis, AnalyzeOptions, Class, Conflict, Run, RunEvent, Source, Stretch, TracesDetails, TracesProgress,
};
use crate::{Details, Progress, Report, Status, Verdict};

/// How many events of a stretch are reported, and how many on either side.
const STRETCH_EVENTS: usize = 200;
const CONTEXT_EVENTS: usize = 3;

pub(super) fn run(reader: &Reader<'_>, options: &AnalyzeOptions) -> Outcome<()> {
    let (runner, model) = (reader.runner, reader.model(&options.inputs)?);
    let signature = model.signature();
    let method = match options.config.as_ref().map(|name| reader.analysis(name, signature)).transpose()? {
        Some(analysis) if options.exact => Method::Exact(analysis.kind()),
        Some(analysis) => Method::Configured(analysis),
        None => Method::default(),
    };
    let (traces, analysers, done) = (reader.traces(&options.inputs)?, Analysers::new(&model), AtomicU32::new(0));
    let unused =
        runner.job.files.iter().filter(|file| has_options(file) && options.config.as_ref() != Some(&file.name));
    let unused: Vec<_> = unused
        .map(|file| {
            format!(
                "The options in `{}` were not used; --config, or Method in the playground, chooses them.",
                file.name
            )
        })
        .collect();
    runner.report_each(traces.len(), |index| {
        let (name, budget) = (&traces[index].name, runner.budget());
        let (done, total) = (done.fetch_add(1, Ordering::Relaxed), traces.len() as u32);
        runner.progress(|| Progress::Traces(TracesProgress::Cases { done, total }));
        let loaded = match reader.trace(&traces[index], &options.inputs, signature) {
            Ok(loaded) => loaded,
            Err(report) => return *report,
        };
        let trace = &loaded.recording.trace;
        let judged = analysers.lend(|analyser| match options.explain {
            true => analyser.explain(trace, method, &budget),
            false => analyser.judge(trace, method, &budget),
        });
        match judged {
            Ok(judgement) if is_untested(&traces[index], &loaded, judgement.verdict) => Report {
                verdict: Verdict::Inconc,
                status: Status::Undecided,
                message: "Nothing was checked: the logs have no events.".to_owned(),
                notes: loaded.recording.remarks.clone(),
                ..report(name, &judgement, method, &loaded, signature, options)
            },
            Ok(judgement) => {
                let mut report = report(name, &judgement, method, &loaded, signature, options);
                // Every analysis passes what is accepted, but another might not pass this.
                report.notes.extend(unused.iter().filter(|_| report.verdict == Verdict::WeakPass).cloned());
                report
            }
            Err(stop) => runner.stopped(name, stop, "the multi-trace may or may not fit the model."),
        }
    });
    Ok(())
}

/// Logs without events fit the start of any run. A `.htf` file, though, may mean the empty multi-trace.
pub(super) fn is_untested(source: &Source, loaded: &Loaded, verdict: engine::Verdict) -> bool {
    !source.logs.is_empty() && loaded.recording.trace.is_empty() && verdict <= engine::Verdict::WeakPass
}

fn report(
    name: &str,
    judgement: &Judgement,
    method: Method,
    loaded: &Loaded,
    signature: &Signature,
    options: &AnalyzeOptions,
) -> Report {
    let trace = &loaded.recording.trace;
    let mut analysis = Analysis {
        class: judgement.class.map(class),
        length: trace.len() as u32,
        states: judgement.states as f64,
        components: trace.logs(signature).map(|(lifelines, _)| lifelines).collect(),
        run: None,
        conflict: None,
    };
    let ((verdict, status), mut notes) = (verdict(judgement.verdict), Vec::new());
    match &judgement.explanation {
        Explanation::Run(steps) => analysis.run = Some(spelt_run(steps, options.steps as usize, trace, signature)),
        Explanation::Conflict(found) => analysis.conflict = Some(conflict(found, loaded, signature)),
        Explanation::Unconfirmed => {
            let message = "No verdict: the run that was found does not replay. This is a defect in smallscope.";
            return Report::new(name, Verdict::Unknown, Status::Undecided, message.to_owned());
        }
        _ if options.explain && judgement.verdict != engine::Verdict::Inconc => {
            notes.push("The verdict stands, but a limit was reached before it could be explained.".to_owned());
        }
        _ => {}
    }
    if status == Status::Success {
        notes.extend_from_slice(&loaded.recording.remarks);
    }
    if trace.is_empty() {
        notes.push("The logs have no events at all.".to_owned());
    }
    let details = Details::Traces(TracesDetails::Analysis(analysis));
    Report { details, notes, ..Report::new(name, verdict, status, sentence(judgement, method)) }
}

pub(super) fn verdict(verdict: engine::Verdict) -> (Verdict, Status) {
    match verdict {
        engine::Verdict::Pass => (Verdict::Pass, Status::Success),
        engine::Verdict::WeakPass => (Verdict::WeakPass, Status::Success),
        engine::Verdict::Inconc => (Verdict::Inconc, Status::Undecided),
        engine::Verdict::WeakFail => (Verdict::WeakFail, Status::Finding),
        engine::Verdict::Fail => (Verdict::Fail, Status::Finding),
    }
}

pub(super) fn class(class: engine::Class) -> Class {
    [Class::Accepted, Class::Prefix, Class::Multiprefix, Class::Slice, Class::None][class as usize]
}

fn sentence(judgement: &Judgement, method: Method) -> String {
    let passes = judgement.verdict <= engine::Verdict::WeakPass;
    let what = match judgement.class.map(class) {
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
        _ if passes || judgement.class == Some(engine::Class::None) => format!("{what}."),
        _ => format!("{what}. `{}` does not admit that.", method.kind().name()),
    }
}

fn spelt_run(steps: &[RunStep], limit: usize, trace: &MultiTrace, signature: &Signature) -> Run {
    let left_out = limit.div_ceil(2)..steps.len().saturating_sub(limit / 2);
    let shown = steps.iter().enumerate().filter(|(number, _)| !left_out.contains(number));
    let events = shown.flat_map(|(number, step)| {
        step.parts(trace).map(move |(component, event, observed)| RunEvent {
            step: number as u32,
            component: component as u32,
            event: signature.show(&event),
            observed,
        })
    });
    let unobserved = steps.iter().filter(|step| !step.is_observed()).count() as u32;
    Run { steps: steps.len() as u32, unobserved, events: events.collect() }
}

pub(super) fn conflict(conflict: &engine::Conflict, loaded: &Loaded, signature: &Signature) -> Conflict {
    let Loaded { recording, sources } = loaded;
    let shown = |events: &[Event]| events.iter().map(|event| signature.show(event)).collect();
    let logs: Vec<&[Event]> = recording.trace.logs(signature).map(|(_, events)| events).collect();
    let stretch = |&(component, Range { start, end }): &(usize, Range<usize>)| {
        let (log, span) = (logs[component], recording.span(component, start).to(recording.span(component, end - 1)));
        Stretch {
            component: component as u32,
            start: start as u32,
            length: (end - start) as u32,
            events: shown(&log[start.max(end.saturating_sub(STRETCH_EVENTS))..end]),
            before: shown(&log[start.saturating_sub(CONTEXT_EVENTS)..start]),
            after: shown(&log[end..log.len().min(end + CONTEXT_EVENTS)]),
            file: sources[span.file].name.clone(),
            range: ranges(sources, &[span])[0],
        }
    };
    let stretches = conflict.stretches.iter().map(stretch).collect();
    Conflict { stretches, allowed: shown(&conflict.allowed), minimal: conflict.is_minimal }
}
