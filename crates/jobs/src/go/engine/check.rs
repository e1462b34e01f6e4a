//! `go check`.

use smallscope_core::{Sources, Span};
use smallscope_go::{CheckOptions, Fault, Outcome, Properties};

use super::bug;
use crate::go::{GoCheck, GoCheckOptions, GoDetails, GoProgress};
use crate::runner::{Runner, locate, ranges};
use crate::{Details, Diagnostic, File, Progress, Property, Report, Status, Verdict};

/// Far more than a search could cover; it keeps a mistyped option from taking all memory.
const MOST_ARGUMENTS: u32 = 1000;

fn sources_of(file: &File) -> Sources {
    let mut sources = Sources::default();
    sources.add(&file.name, file.text.clone());
    sources
}

pub(super) fn diagnostics(file: &File) -> Vec<Diagnostic> {
    let Err(Fault::Invalid(fault) | Fault::Unsupported(fault)) = smallscope_go::validate(&file.text) else {
        return Vec::new();
    };
    locate(&sources_of(file), &[fault])
}

fn looked_for(property: Option<Property>) -> &'static str {
    match property {
        None => "deadlocks, leaks a goroutine, panics or has a data race",
        Some(Property::Assertion) => "panics",
        Some(Property::Deadlock) => "deadlocks or leaks a goroutine",
        Some(Property::Race) => "has a data race",
    }
}

pub(super) fn check(file: &File, options: &GoCheckOptions, runner: &Runner<'_>) -> Report {
    let wants = |property| options.property.is_none_or(|wanted| wanted == property);
    let engine_options = CheckOptions {
        properties: Properties {
            panics: wants(Property::Assertion),
            stuck: wants(Property::Deadlock),
            races: wants(Property::Race),
        },
        entry: options.entry.clone(),
        shared_loop_variables: options.shared_loop_variables,
        most_arguments: options.max_args.min(MOST_ARGUMENTS),
        most_states: options.max_states as usize,
        seed: options.seed.into(),
    };
    let progress = |states: usize| runner.progress(|| Progress::Go(GoProgress::Check { states: states as f64 }));
    let sources = sources_of(file);
    let undecided = |verdict, message| Report::new(&file.name, verdict, Status::Undecided, message);
    let checked = match smallscope_go::check(&file.text, &engine_options, &runner.budget(), &progress) {
        Ok(checked) => checked,
        Err(Fault::Invalid(fault)) => return Report::error(&file.name, locate(&sources, &[fault])),
        Err(Fault::Unsupported(fault)) => {
            let diagnostics = locate(&sources, &[fault]);
            let message = format!("No verdict: {} (line {}).", diagnostics[0].message, diagnostics[0].range.line);
            return Report { diagnostics, ..undecided(Verdict::Unsupported, message) };
        }
    };
    let mut details = GoCheck { states: checked.states as f64, ..GoCheck::default() };
    let searched = format!("{} state{}", checked.states, if checked.states == 1 { "" } else { "s" });
    let place = |span: Option<Span>| {
        span.map(|span| format!(" at line {}", ranges(&sources, &[span])[0].line)).unwrap_or_default()
    };
    let report = match checked.outcome {
        Outcome::Bug(found) => {
            Report::new(&file.name, Verdict::Bug, Status::Finding, bug::describe(&found, &sources, &mut details))
        }
        Outcome::Safe { may_spin } => {
            let bounded = if checked.assumptions.is_empty() { "" } else { " on the inputs tried" };
            let message = format!("No schedule {}{bounded} ({searched}).", looked_for(options.property));
            let spin = may_spin.then(|| {
                "In some schedule a goroutine keeps running for ever, which is not counted as a bug.".to_owned()
            });
            let notes = checked.assumptions.into_iter().chain(spin).collect();
            Report { notes, ..Report::new(&file.name, Verdict::Safe, Status::Success, message) }
        }
        Outcome::TooLarge => {
            undecided(Verdict::Unknown, format!("No bug was found, but the search reached its limit after {searched}."))
        }
        Outcome::Beyond(limit, span) => {
            undecided(Verdict::Unknown, format!("No bug was found, but a run needs {limit}{}.", place(span)))
        }
        Outcome::Sampled(input, span) => undecided(
            Verdict::Unknown,
            format!("No bug was found, but a run depends on {input}{}, and only some values were tried.", place(span)),
        ),
        Outcome::Unconfirmed => undecided(
            Verdict::Unknown,
            "No verdict: a schedule did not replay. This is a defect in smallscope.".to_owned(),
        ),
        Outcome::Stopped(stop) => runner.stopped(&file.name, stop, &format!("no bug was found in {searched}.")),
    };
    Report { details: Details::Go(GoDetails::Check(details)), ..report }
}
