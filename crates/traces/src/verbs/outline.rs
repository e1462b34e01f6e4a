//! What the editor asks for as the user types.

use smallscope_core::{Budget, Sources};
use smallscope_verb::{Status, Usage, Verb, Verdict};

use super::check::Checker;
use super::inputs::Reader;
use super::places::Places;
use super::{
    AnalyzeOptions, FileKind, Glance, Refusable, Report, Runner, Sample, SampleOutcome, Source, TracesDetails,
    TracesProgress,
};
use crate::logs::{Mapped, Mapper, Output, direction_of, read_rows};
use crate::sessions::Vocabulary;
use crate::{Model, draw};

/// How many lines are shown with their events, and how many characters of each.
const SAMPLES: usize = 12;
const SAMPLE_LENGTH: usize = 300;
/// The work that a glance at one multi-trace may take: some tens of milliseconds.
const GLANCE_POLLS: u64 = 200;
/// How many groups of sessions are shown.
const MOST_GLANCES: usize = 12;

/// One report with the diagram, the faults of all files, and a quick verdict on each multi-trace.
pub struct OutlineVerb;

impl Verb for OutlineVerb {
    type Options = ();
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_>) {
        Reader::lend(runner, |reader| outline(reader).map(|report| runner.report(report)));
    }
}

/// Faults outside the model are reported with its diagram, which does not depend on them.
fn outline(reader: &Reader<'_>) -> Refusable<Report> {
    let options = AnalyzeOptions::default();
    let inputs = &options.inputs;
    let sources = reader.carried_traces(inputs);
    let model = reader.has_model().then(|| reader.model(inputs)).transpose()?;
    let mut faults = Vec::new();
    let logs = sources.iter().find(|source| !source.logs.is_empty());
    let samples = logs.and_then(|logs| samples(reader, logs, model.as_ref()).map_err(|fault| faults.push(fault)).ok());
    let mut glances = Vec::new();
    if let Some(model) = &model {
        // The check finds the same faults, and more.
        faults = reader
            .carried(FileKind::Configuration)
            .filter_map(|name| reader.config(name, model.signature()).err())
            .collect();
        let checker = Checker::new(reader, model, &options).map_err(|fault| faults.push(fault));
        for (checker, source) in checker.iter().cycle().zip(&sources) {
            let budget = Budget::of_polls(GLANCE_POLLS);
            match checker.check(source, &|| budget.clone()) {
                Ok(reports) => glances.extend(glances_at(reports, model)),
                Err(fault) => faults.push(fault),
            }
        }
    }
    let blamed = glances.iter().find_map(|glance| {
        let stretch = glance.conflict.as_ref().and_then(|conflict| Some(&conflict.stretches.first()?.file));
        stretch.or_else(|| Some(&glance.breach.as_ref()?.events.last()?.file))
    });
    let file = blamed.map_or(reader.model_name(inputs), String::as_str);
    let report = Report::new(file, Verdict::Ok, Status::Success, "The model has no errors.".to_owned());
    let svg = model.as_ref().map(draw::to_svg).unwrap_or_default();
    let details = Some(TracesDetails::Outline { svg, glances, samples: samples.unwrap_or_default() });
    Ok(Report { details, diagnostics: faults.into_iter().flat_map(|fault| fault.diagnostics).collect(), ..report })
}

/// While some sessions are undecided, that others pass would mislead.
fn glances_at(mut reports: Vec<Report>, model: &Model) -> impl Iterator<Item = Glance> {
    if reports.iter().any(|report| report.status == Status::Undecided && report.verdict != Verdict::Inconc) {
        reports.retain(|report| report.status == Status::Finding);
    }
    reports.into_iter().take(MOST_GLANCES).filter_map(|Report { file, verdict, status, details, .. }| {
        let Some(TracesDetails::Analysis(analysis)) = details else { return None };
        Some(Glance {
            file,
            verdict,
            status,
            class: analysis.class,
            conflict: analysis.conflict,
            breach: analysis.breach,
            cause: analysis.cause,
            group: analysis.group,
            svg: (!analysis.arrows.is_empty()).then(|| draw::to_svg_marking(model, &analysis.arrows)),
        })
    })
}

/// Only a mapping makes them worth showing. A fault of the logs ends them, and is left to the check.
fn samples(reader: &Reader<'_>, logs: &Source, model: Option<&Model>) -> Refusable<Vec<Sample>> {
    let options = AnalyzeOptions::default();
    let mut sources = Sources::default();
    let mapping = reader.mapping(&options.logs, &options.inputs, &mut sources)?;
    let files = reader.load(logs, &mut sources)?;
    let parameters: Vec<&str> = model.iter().flat_map(|model| model.signature.parameters.iter()).collect();
    let mapper = Mapper::new(&mapping, &sources, &files, &parameters);
    if !mapper.is_mapped() && model.is_some_and(|model| !model.signature.is_free_text) {
        return Ok(Vec::new());
    }
    let mut vocabulary = model.and_then(|model| Vocabulary::new(model, &mapping, files[0].0).ok());
    let places = Places::new(&sources);
    let mut usage = mapper.usage();
    let mut samples = Vec::new();
    let _ = read_rows(&sources, &files, &mapper, &mut |row| {
        // The first line that is at fault is shown wherever it is.
        let is_sound = |sample: &Sample| matches!(sample.outcome, SampleOutcome::Event | SampleOutcome::Skipped);
        if samples.len() >= SAMPLES && !samples.iter().all(is_sound) {
            return Ok(());
        }
        let mut sample = Sample {
            file: sources[row.span.file].name.clone(),
            line: 0,
            text: row.text.chars().take(SAMPLE_LENGTH).collect(),
            outcome: SampleOutcome::Skipped,
            event: String::new(),
            session: String::new(),
        };
        match mapper.map(row, &mut usage) {
            Mapped::Skipped => {}
            Mapped::Unmatched => sample.outcome = SampleOutcome::Unmatched,
            Mapped::Event(fields) => {
                let words = [Output::Lifeline, Output::Direction, Output::Message, Output::Peer]
                    .map(|own| &*fields[own as usize]);
                let is_known = vocabulary.as_mut().is_none_or(|vocabulary| vocabulary.knows(words, row.is_reply));
                sample.outcome = if is_known { SampleOutcome::Event } else { SampleOutcome::Unknown };
                let values = fields[Output::FirstParameter as usize..].iter().map(|value| &**value);
                sample.event = spelt(words, &values.filter(|value| !value.is_empty()).collect::<Vec<_>>());
                sample.session = fields[Output::Session as usize].to_string();
            }
        }
        if samples.len() < SAMPLES || !is_sound(&sample) {
            samples.push(Sample { line: places.range(row.span).line, ..sample });
        }
        Ok(())
    });
    Ok(samples)
}

fn spelt([host, direction, name, peer]: [&str; 4], values: &[&str]) -> String {
    let (sign, pointer) = match direction_of(direction) {
        Some(true) => ("!", "→"),
        Some(false) => ("?", "←"),
        None => (": ", "↔"),
    };
    let values = if values.is_empty() { String::new() } else { format!("({})", values.join(",")) };
    format!("{host}{sign}{name}{values}{}{peer}", if peer.is_empty() { "" } else { pointer })
}
