//! `go check`.

use serde::{Deserialize, Serialize};
use smallscope_core::{Sources, Span};
use smallscope_verb::schedule::Schedule;
use smallscope_verb::{Diagnostic, File, Options, Property, Status, Usage, Verb, Verdict, locate, ranges};

use super::{GoDetails, GoProgress, Report, Runner, bug};
use crate::{Fault, Outcome, Properties};

const EXAMPLES: &str = "\
Examples:
  smallscope go check main.go                         Look for a deadlock, a leak, a panic or a race
  smallscope go check pool_test.go --entry TestStop   Run one test only
  smallscope go check suite --json                    Check each Go file under a folder";

/// Far more than a search could cover; it keeps a mistyped option from taking all memory.
pub(crate) const MOST_ARGUMENTS: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct GoCheckOptions {
    /// Look only for panics (assertion), for deadlocks and leaks, or for data races [default: all].
    #[option(value = "KIND")]
    pub property: Option<Property>,
    /// Start from this function only [default: main and every test].
    pub entry: Option<String>,
    /// Share a loop's variables among its rounds, as before Go 1.22.
    pub shared_loop_variables: bool,
    /// Try len(os.Args) from 1 up to this.
    #[option(default = 4, range = 1..=MOST_ARGUMENTS)]
    pub max_args: u32,
    /// Give up after this many states; large or slow ones count for more.
    #[option(default = 4_000_000, positive)]
    pub max_states: u32,
    /// Seed of the random schedules that are tried beside the complete search.
    pub seed: u32,
}

impl GoCheckOptions {
    pub fn properties(&self) -> Properties {
        let wants = |property| self.property.is_none_or(|only| only == property);
        Properties {
            panics: wants(Property::Assertion),
            stuck: wants(Property::Deadlock),
            races: wants(Property::Race),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoCheck {
    pub kind: Option<GoBugKind>,
    /// Of the panic, the first access of the race, or the first goroutine that is stuck.
    pub line: Option<u32>,
    pub stuck: Vec<GoStuck>,
    /// The two sides of a race, a write first.
    pub accesses: Vec<GoAccess>,
    pub schedule: Option<Schedule>,
    /// What the program prints in that schedule.
    pub output: String,
    /// How many the complete search stored.
    pub states: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GoBugKind {
    /// The entry goroutine waits for ever.
    Deadlock,
    /// Another one does.
    Leak,
    Panic,
    Race,
}

/// What a goroutine is about to do at the end of the schedule.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoAccess {
    pub goroutine: String,
    pub line: u32,
    pub writes: bool,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}

/// Goroutines that wait for ever in one place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoStuck {
    /// The first of them, as the schedule names it.
    pub goroutine: String,
    pub count: u32,
    pub line: u32,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}

/// One report per file.
pub struct CheckVerb;

impl Verb for CheckVerb {
    type Options = GoCheckOptions;
    type Result = GoDetails;
    type Progress = GoProgress;

    const USAGE: Usage = Usage::new(
        "Run a program under every schedule, to find deadlocks, goroutine leaks, panics and data races",
        "Go files, folders of them, or `-` for standard input. Each file is a program of its own",
        EXAMPLES,
    );

    fn run(options: &GoCheckOptions, runner: &Runner<'_>) {
        runner.report_each(runner.files.len(), |index| check(&runner.files[index], options, runner));
    }

    fn operands(_: &GoCheckOptions, files: &[File]) -> Option<Vec<String>> {
        Some(files.iter().map(|file| file.name.clone()).collect())
    }
}

fn sources_of(file: &File) -> Sources {
    let mut sources = Sources::default();
    sources.add(&file.name, file.text.clone());
    sources
}

pub(super) fn diagnostics(file: &File) -> Vec<Diagnostic> {
    let Err(Fault::Invalid(fault) | Fault::Unsupported(fault)) = crate::validate(&file.text) else {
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

fn check(file: &File, options: &GoCheckOptions, runner: &Runner<'_>) -> Report {
    let progress = |states: usize| runner.progress(|| GoProgress::Check { states: states as f64 });
    let sources = sources_of(file);
    let undecided = |verdict, message| Report::new(&file.name, verdict, Status::Undecided, message);
    let checked = match crate::check(&file.text, options, options.properties(), &runner.budget(), &progress) {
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
    report.with(GoDetails::Check(details))
}
