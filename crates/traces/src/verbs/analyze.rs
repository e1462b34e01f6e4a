//! `traces analyze`.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, Status, Usage, Verb, Verdict, ranges};

use super::analysers::Analysers;
use super::inputs::{Loaded, Reader, has_options};
use super::{
    Analysis, Conflict, Inputs, Refusable, Report, Run, RunEvent, Runner, Source, Stretch, TracesDetails,
    TracesProgress,
};
use crate::{Class, Doubt, Event, Explanation, Judgement, Method, MultiTrace, RunStep, Signature};

const EXAMPLES: &str = "\
Examples:
  smallscope traces analyze sig.hsf model.hif run.htf                   The exact class, with the reason
  smallscope traces analyze sig.hsf model.hif traces/ --brief           Every multi-trace in a folder
  smallscope traces analyze sig.hsf model.hif client.csv server.csv     One log per component
  smallscope traces analyze sig.hsf model.hif run.htf --config a.hcf    The analysis that HIBOU would run";

/// How many events of a stretch are reported, and how many on either side.
const STRETCH_EVENTS: usize = 200;
const CONTEXT_EVENTS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesAnalyzeOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    pub inputs: Inputs,
    /// Run the analysis of this file's `@analyze_option` section, as HIBOU defines it.
    #[option(short = 'c', value = "FILE", file)]
    pub config: Option<String>,
    /// Decide the class exactly; --config then only says which classes pass.
    pub exact: bool,
    /// Leave out the run or the conflict behind a verdict.
    #[option(default = true, long = "brief")]
    pub explain: bool,
    /// Leave out the middle of a run that has more steps than this.
    #[option(default = 200)]
    pub steps: u32,
}

/// One report per multi-trace.
pub struct AnalyzeVerb;

impl Verb for AnalyzeVerb {
    type Options = AnalyzeOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::new("Decide whether multi-traces or logs fit a model, and say why", "", EXAMPLES);

    fn run(options: &AnalyzeOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| run(reader, options));
    }

    fn operands(options: &AnalyzeOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.with_traces(files)
    }
}

fn run(reader: &Reader<'_>, options: &AnalyzeOptions) -> Refusable<()> {
    let runner = reader.runner;
    let model = reader.model(&options.inputs)?;
    let signature = model.signature();
    let method = match options.config.as_ref().map(|name| reader.analysis(name, signature)).transpose()? {
        Some(analysis) if options.exact => Method::Exact(analysis.kind()),
        Some(analysis) => Method::Configured(analysis),
        None => Method::default(),
    };
    let traces = reader.traces(&options.inputs)?;
    let analysers = Analysers::new(&model);
    let done = AtomicU32::new(0);
    let unused = runner.files.iter().filter(|file| has_options(file) && options.config.as_ref() != Some(&file.name));
    let unused: Vec<_> = unused
        .map(|file| {
            format!(
                "The options in `{}` were not used; --config, or Method in the playground, chooses them.",
                file.name
            )
        })
        .collect();
    runner.report_each(traces.len(), |index| {
        let name = &traces[index].name;
        let budget = runner.budget();
        let done = done.fetch_add(1, Ordering::Relaxed);
        let total = traces.len() as u32;
        runner.progress(|| TracesProgress::Cases { done, total });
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
pub(super) fn is_untested(source: &Source, loaded: &Loaded, verdict: crate::Verdict) -> bool {
    !source.logs.is_empty() && loaded.recording.trace.is_empty() && verdict <= crate::Verdict::WeakPass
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
        class: judgement.class,
        length: trace.len() as u32,
        states: judgement.states as f64,
        components: trace.logs(signature).map(|(lifelines, _)| lifelines).collect(),
        run: None,
        conflict: None,
    };
    let (verdict, status) = verdict(judgement.verdict);
    let mut notes = Vec::new();
    match &judgement.explanation {
        Explanation::Run(steps) => analysis.run = Some(spelt_run(steps, options.steps as usize, trace, signature)),
        Explanation::Conflict(found) => analysis.conflict = Some(conflict(found, loaded, signature)),
        Explanation::Unconfirmed => {
            let message = "No verdict: the run that was found does not replay. This is a defect in smallscope.";
            return Report::new(name, Verdict::Unknown, Status::Undecided, message.to_owned());
        }
        _ if options.explain && judgement.verdict != crate::Verdict::Inconc => {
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
    let details = Some(TracesDetails::Analysis(analysis));
    Report { details, notes, ..Report::new(name, verdict, status, sentence(judgement, method)) }
}

pub(super) fn verdict(verdict: crate::Verdict) -> (Verdict, Status) {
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

pub(super) fn conflict(conflict: &crate::Conflict, loaded: &Loaded, signature: &Signature) -> Conflict {
    let Loaded { recording, sources } = loaded;
    let shown = |events: &[Event]| events.iter().map(|event| signature.show(event)).collect();
    let logs: Vec<&[Event]> = recording.trace.logs(signature).map(|(_, events)| events).collect();
    let stretch = |&(component, Range { start, end }): &(usize, Range<usize>)| {
        let log = logs[component];
        let span = recording.span(component, start).to(recording.span(component, end - 1));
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
