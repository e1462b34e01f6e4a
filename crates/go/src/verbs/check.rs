//! `go check`.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use smallscope_core::Sources;
use smallscope_verb::{Diagnostic, File, Options, Property, Usage, Verb, locate};

use super::report::{Places, Reporter, unsupported};
use super::units::{is_part_of_another_build, package_around, read, units_to_check};
use super::{GoDetails, GoProgress, GoUnit, Report, Runner};
use crate::compile::{Subject, compile};
use crate::program::{EntryKind, Program};
use crate::search::{Context, search};
use crate::{Fault, Properties};

const EXAMPLES: &str = "\
Examples:
  smallscope go check main.go                 Look for a deadlock, a leak, a panic or a race
  smallscope go check ./...                   Run the tests of each package under every schedule
  smallscope go check ./pool --run 'Stop$'    Run only the tests whose names match";

/// Far more than a search could cover; it keeps a mistyped option from taking all memory.
pub(crate) const MOST_ARGUMENTS: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct GoCheckOptions {
    /// Look only for panics and failed tests (assertion), for deadlocks and leaks, or for data races [default: all].
    #[option(value = "KIND")]
    pub property: Option<Property>,
    /// Start from this function only [default: main and every test].
    pub entry: Option<String>,
    /// Run only the tests that match this regular expression, with a `/` before that for their subtests.
    #[option(value = "REGEXP")]
    pub run: Option<String>,
    /// Goroutines that are in one of these functions, or in a literal of one, are meant to stay and are no leak.
    #[option(value = "FUNCTION")]
    pub background: Vec<String>,
    /// Hold up goroutines that could run by at most this many milliseconds in a schedule.
    #[option(default = 5000, value = "MS")]
    pub max_delay: u32,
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
    /// One pattern for each level of subtests, as `go test -run` takes them.
    pub(crate) fn filter(&self) -> Result<Vec<Regex>, regex_lite::Error> {
        let levels = self.run.iter().flat_map(|patterns| patterns.split('/'));
        levels.map(|level| Regex::new(&level.replace(' ', "_"))).collect()
    }

    pub(crate) fn selects(&self, entry: &str, filter: &[Regex]) -> bool {
        self.entry.as_ref().is_none_or(|wanted| wanted == entry)
            && filter.first().is_none_or(|pattern| pattern.is_match(entry))
    }

    pub fn properties(&self) -> Properties {
        let wants = |property| self.property.is_none_or(|only| only == property);
        Properties {
            panics: wants(Property::Assertion),
            stuck: wants(Property::Deadlock),
            races: wants(Property::Race),
        }
    }
}

/// One report per package, or per file that stands alone.
pub struct CheckVerb;

impl Verb for CheckVerb {
    type Options = GoCheckOptions;
    type Result = GoDetails;
    type Progress = GoProgress;

    const USAGE: Usage = Usage::new(
        "Run a program or a package's tests under every schedule, to find deadlocks, leaks, panics, races and failures",
        "Go files, each a program of its own; folders, each a package; FOLDER/... for all packages under one; or `-`",
        EXAMPLES,
    );

    fn run(options: &GoCheckOptions, runner: &Runner<'_>) {
        let units = units_to_check(runner.files, options);
        if units.is_empty() {
            return runner.report(Report::unreadable(&runner.file().name, "there is no Go file to check"));
        }
        runner.report_each(units.len(), |index| check(&units[index], options, runner));
    }

    fn operands(options: &GoCheckOptions, files: &[File]) -> Option<Vec<String>> {
        let operands = units_to_check(files, options).into_iter().map(|unit| match &unit.files[..] {
            [_, _, ..] if unit.name == unit.files[0].name => ".".to_owned(),
            _ => unit.name,
        });
        Some(operands.collect())
    }
}

/// What the editor shows: why a unit is not Go.
pub(super) fn diagnostics(unit: &GoUnit, runner: &Runner<'_>) -> Vec<Diagnostic> {
    match compile_unit(unit, &GoCheckOptions::default(), runner) {
        (Err(Fault::Invalid(fault) | Fault::Unsupported(fault)), sources) => locate(&sources, &[fault]),
        (Ok(_), _) => Vec::new(),
    }
}

fn compile_unit(unit: &GoUnit, options: &GoCheckOptions, runner: &Runner<'_>) -> (Result<Program, Fault>, Sources) {
    let read = |path: &str| read(runner, path);
    let compile = |files: &[File], is_first_only| {
        let mut sources = Sources::default();
        (compile(Subject { files, is_first_only, is_strict: true }, &read, options, &mut sources), sources)
    };
    let compiled = compile(&unit.files, false);
    // A file that does not stand alone is taken with the rest of its package.
    if let ((Err(Fault::Invalid(_)), _), [only]) = (&compiled, &unit.files[..])
        && let Some(package) = package_around(only, &read)
    {
        return compile(&package, true);
    }
    match compiled {
        (Err(Fault::Invalid(mut fault)), sources) if unit.files.iter().any(is_part_of_another_build) => {
            fault.message += ", in a file that is not built on Linux for amd64";
            (Err(Fault::Unsupported(fault)), sources)
        }
        other => other,
    }
}

fn check(unit: &GoUnit, options: &GoCheckOptions, runner: &Runner<'_>) -> Report {
    let budget = runner.budget();
    let (compiled, sources) = compile_unit(unit, options, runner);
    let places = Places { sources: &sources, own: &unit.name };
    match compiled {
        Ok(program) => {
            let progress = |states: usize| runner.progress(|| GoProgress::Check { states: states as f64 });
            let context = Context {
                options,
                properties: options.properties(),
                budget: &budget,
                workers: runner.workers,
                progress: &progress,
            };
            let has_tests = program.entries.iter().any(|entry| entry.kind != EntryKind::Main);
            Reporter { places, options, runner, has_tests }.report(&search(&program, context))
        }
        Err(Fault::Invalid(fault)) => Report::error(&unit.name, locate(&sources, &[fault])),
        Err(Fault::Unsupported(fault)) => unsupported(places, fault),
    }
}
