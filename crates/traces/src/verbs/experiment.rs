//! `traces experiment`: makes the cases, times their analyses, and tabulates them.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use smallscope_core::{Stop, in_parallel};
use smallscope_verb::{File, Options, Stopwatch, Usage, Verb};

use super::analysers::Analysers;
use super::explore::exploration;
use super::inputs::Reader;
use super::made::htf;
use super::slice::{MAX_SLICES, slicing, too_many_slices};
use super::{
    Cuts, Inputs, Refusable, Report, Runner, Runs, TracesDetails, TracesProgress, counted, generated, plot, refusal,
    stem,
};
use crate::experiment::{Case, Cases, Measurement, TABLE_HEADER};
use crate::generate::{Ending, explore};
use crate::{Analyser, Method, Model, Signature};

const EXAMPLES: &str = "\
Without --timeout, an analysis gets 10 seconds.

Examples:
  smallscope traces experiment sig.hsf model.hif --config e.hcf --out results
  smallscope traces experiment sig.hsf model.hif --random 100 --loops 30 --slices 30 --wide --out results
  smallscope traces experiment sig.hsf model.hif --method exact --method simulate.hcf --out results";

/// The most accepted multi-traces to start from.
const MAX_ACCEPTED: usize = 100_000;
/// How many cases a thread takes at a time.
const CHUNK: usize = 64;
/// No clock is so coarse that a try must repeat for longer.
const LONGEST_TRY_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesExperimentOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct ExperimentOptions {
    pub inputs: Inputs,
    pub runs: Runs,
    pub cuts: Cuts,
    /// Leave out the three mutants of each slice.
    #[option(default = true)]
    pub mutants: bool,
    /// The same seed gives the same multi-traces.
    pub seed: u32,
    /// `exact`, or a file with an `@analyze_option` section; repeat it to compare several.
    #[option(default = vec!["exact".to_owned()], long = "method", value = "exact|FILE", repeated, file)]
    pub methods: Vec<String>,
    /// How often to time each analysis.
    #[option(default = 5, range = 1..=1000)]
    pub tries: u32,
    /// A try repeats its analysis for at least this long and takes the mean, for clocks that are too coarse to time one.
    #[option(incidental)]
    pub least_try_ms: f64,
    /// `[i, n]` analyses every n-th case from the i-th, and leaves the statistics and the plot to a `plot` job.
    #[option(link_only)]
    pub part: Option<[u32; 2]>,
    /// Analyse nothing, and give the multi-trace of this row of the table.
    pub case: Option<String>,
}

/// One report.
pub struct ExperimentVerb;

impl Verb for ExperimentVerb {
    type Options = ExperimentOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage {
        is_linkable: true,
        without: &["/inputs/columns", "/cuts/keep"],
        renamed: &[("/cuts/random", "slices")],
        ..Usage::making("Explore, slice, mutate and analyse; then tabulate and plot the times", "", EXAMPLES)
    };

    fn run(options: &ExperimentOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| run(reader, options).map(|report| runner.report(report)));
    }

    fn operands(options: &ExperimentOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.model_operands(files)
    }
}

struct Contestant {
    /// Safe in a table and as a file's name.
    label: String,
    method: Method,
}

/// What some cases came to.
#[derive(Default)]
struct Tally {
    /// By contestant, the lines of its table.
    lines: Vec<String>,
    cases: usize,
    /// The cases on which verdicts differ.
    disputed: usize,
    /// The analyses that reached a limit.
    unfinished: usize,
    is_cancelled: bool,
}

fn run(reader: &Reader<'_>, options: &ExperimentOptions) -> Refusable<Report> {
    let runner = reader.runner;
    let name = reader.model_name(&options.inputs);
    let model = reader.model(&options.inputs)?;
    let contestants = contestants(reader, &options.methods, model.signature())?;
    let cases = cases(reader, options, &model)?;
    if let Some(wanted) = &options.case {
        let case = (0..cases.count()).find(|&index| cases.name(index) == *wanted).and_then(|index| cases.get(index));
        let case = case.ok_or_else(|| refusal(name, &format!("this experiment has no case `{wanted}`")))?;
        let traces = vec![htf(&case.name, &case.trace, model.signature())];
        return Ok(generated(name, format!("The case {wanted}."), TracesDetails::Generated { traces }));
    }

    let [first, stride] = options.part.unwrap_or([0, 1]).map(|number| number as usize);
    let indices: Vec<usize> = (first..cases.count()).step_by(stride.max(1)).collect();
    let analysers = Analysers::new(&model);
    let done = AtomicU32::new(0);
    let total = indices.len() as u32;
    let bench = Bench { runner, options, contestants: &contestants };
    let tallies = in_parallel(runner.workers, indices.chunks(CHUNK), |indices| {
        let cases = indices.iter().filter_map(|&index| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            runner.progress(|| TracesProgress::Cases { done, total });
            cases.get(index)
        });
        analysers.lend(|analyser| bench.tally(analyser, cases))
    });
    bench.report(name, &tallies)
}

fn contestants(reader: &Reader<'_>, methods: &[String], signature: &Signature) -> Refusable<Vec<Contestant>> {
    let mut contestants: Vec<Contestant> = Vec::new();
    for name in methods {
        let method =
            if name == "exact" { Method::default() } else { Method::Configured(reader.analysis(name, signature)?) };
        let mut label = stem(name).replace(|character: char| !character.is_alphanumeric() && character != '-', "_");
        while label.is_empty() || contestants.iter().any(|other| other.label == label) {
            label += &format!("_{}", contestants.len() + 1);
        }
        contestants.push(Contestant { label, method });
    }
    let none = || refusal(&reader.signature_file.name, "the experiment has no method of analysis");
    Some(contestants).filter(|all| !all.is_empty()).ok_or_else(none)
}

fn cases<'a>(reader: &Reader<'_>, options: &ExperimentOptions, model: &'a Model) -> Refusable<Cases<'a>> {
    let name = reader.model_name(&options.inputs);
    let seed = options.seed.into();
    let runs = exploration(reader, &options.runs, model.signature())?;
    let explored = explore(model, &runs, seed, MAX_ACCEPTED, &reader.runner.budget());
    match explored.ending {
        Ending::Stopped(stop) => return Err(reader.runner.stopped(name, stop, "still exploring the model.").into()),
        Ending::Limit => {
            let cause =
                format!("there are more than {MAX_ACCEPTED} multi-traces; lower the bounds, or ask for random runs");
            return Err(refusal(name, &cause));
        }
        _ if explored.traces.is_empty() => return Err(refusal(name, "no run within the bounds gives a multi-trace")),
        _ => {}
    }
    let cases = Cases::new(model.signature(), explored.traces, slicing(&options.cuts), seed, MAX_SLICES);
    let cases = cases.ok_or_else(|| too_many_slices(name))?;
    Ok(if options.mutants { cases } else { cases.without_mutants() })
}

struct Bench<'a> {
    runner: &'a Runner<'a>,
    options: &'a ExperimentOptions,
    contestants: &'a [Contestant],
}

impl Bench<'_> {
    fn tally(&self, analyser: &mut Analyser<'_>, cases: impl Iterator<Item = Case>) -> Tally {
        let mut tally = Tally { lines: vec![String::new(); self.contestants.len()], ..Tally::default() };
        for case in cases {
            let results: Vec<_> =
                self.contestants.iter().map(|one| self.measure(analyser, &case, one.method)).collect();
            if results.iter().any(|result| matches!(result, Err(Stop::Cancelled))) {
                return Tally { is_cancelled: true, ..tally };
            }
            let finished =
                || results.iter().zip(self.contestants).filter_map(|(result, one)| Some((result.as_ref().ok()?, one)));
            let quickest = (0..self.options.tries.max(1) as usize).map_while(|attempt| {
                let fastest = finished().min_by(|a, b| a.0.seconds[attempt].total_cmp(&b.0.seconds[attempt]))?;
                Some(fastest.1.label.as_str())
            });
            let quickest: Vec<&str> = quickest.collect();
            for (lines, result) in tally.lines.iter_mut().zip(&results) {
                *lines += &case.to_line(result.as_ref().ok(), &quickest);
            }
            let verdicts = || finished().map(|(measurement, _)| measurement.verdict);
            tally.cases += 1;
            tally.disputed += usize::from(verdicts().min() != verdicts().max());
            tally.unfinished += results.len() - finished().count();
        }
        tally
    }

    fn measure(&self, analyser: &mut Analyser<'_>, case: &Case, method: Method) -> Result<Measurement, Stop> {
        let mut seconds = Vec::new();
        loop {
            let budget = self.runner.budget();
            let mut repeats = 0;
            budget.poll()?;
            let start = Stopwatch::start();
            let (judgement, elapsed) = loop {
                let judgement = analyser.judge(&case.trace, method, &budget)?;
                let elapsed = start.seconds();
                repeats += 1;
                if 1000.0 * elapsed >= self.options.least_try_ms.min(LONGEST_TRY_MS) {
                    break (judgement, elapsed);
                }
            };
            seconds.push(elapsed / f64::from(repeats));
            if seconds.len() >= self.options.tries as usize {
                return Ok(Measurement { verdict: judgement.verdict, class: judgement.class, seconds });
            }
        }
    }

    fn report(&self, name: &str, tallies: &[Tally]) -> Refusable<Report> {
        let table = |(number, contestant): (usize, &Contestant)| File {
            name: format!("{}.csv", contestant.label),
            text: tallies.iter().fold(TABLE_HEADER.to_owned(), |text, tally| text + &tally.lines[number]),
        };
        let tables: Vec<File> = self.contestants.iter().enumerate().map(table).collect();
        let plot = self.options.part.is_none().then(|| plot::of_files(&tables)).transpose()?;
        let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
        let analysed = format!("{} analysed", counted(sum(|tally| tally.cases), "multi-trace"));
        let mut report = generated(name, format!("{analysed}."), TracesDetails::Experiment { tables, plot });
        if tallies.iter().any(|tally| tally.is_cancelled) {
            let stopped = self.runner.stopped(name, Stop::Cancelled, &format!("{analysed} so far."));
            report = Report { details: report.details, ..stopped };
        }
        if self.contestants.len() > 1 {
            report
                .notes
                .push(format!("The verdicts differ on {}.", counted(sum(|tally| tally.disputed), "multi-trace")));
        }
        if let unfinished @ 1.. = sum(|tally| tally.unfinished) {
            report
                .notes
                .push(format!("A limit of time or memory was reached in {}: see TIMEOUT.", counted(unfinished, "row")));
        }
        Ok(report)
    }
}
