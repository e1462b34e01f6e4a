//! `traces explore`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{Choice, File, Options, Status, Usage, Verb, Verdict};

use super::inputs::Reader;
use super::made::htf;
use super::{Inputs, Refusable, Report, Runner, TracesDetails, TracesProgress, counted, refusal};
use crate::generate::{self, Ending};
use crate::{Exploration, Signature, read_partition};

const EXAMPLES: &str = "\
Examples:
  smallscope traces explore sig.hsf model.hif --loops 3                       Print the accepted multi-traces
  smallscope traces explore sig.hsf model.hif --config e.hcf --out accepted   Write those that HIBOU would
  smallscope traces explore sig.hsf model.hif --random 100 --loops 30         A hundred long random runs";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesExploreOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct ExploreOptions {
    pub inputs: Inputs,
    pub runs: Runs,
    /// The same seed gives the same multi-traces.
    pub seed: u32,
    /// Stop at this many multi-traces.
    #[option(default = 100_000)]
    pub limit: u32,
}

/// Which runs of a model to make. What is set here overrides the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesRuns"))]
#[serde(default)]
#[non_exhaustive]
pub struct Runs {
    /// Take the options of this file's `@explore_option` section.
    #[option(short = 'c', value = "FILE", file)]
    pub config: Option<String>,
    /// Loop instances in a run, at most [default: 2, unless another bound is given].
    pub loops: Option<u32>,
    /// Steps in a run, at most.
    pub depth: Option<u32>,
    /// Make this many random runs, not all.
    #[option(positive)]
    pub random: Option<u32>,
    /// Which runs give a multi-trace [default: accepted; with --random, terminal].
    #[option(value = "WHICH")]
    pub generation: Option<Generation>,
    /// Which lifelines share a clock: discrete (none), trivial (all), or as in '{(a,b),(c)}' [default: discrete].
    #[option(value = "COMPONENTS")]
    pub partition: Option<String>,
}

/// Which runs give a multi-trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesGeneration"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Generation {
    /// Complete ones.
    Accepted,
    /// Those that the bounds do not let go on.
    Terminal,
    /// All.
    Prefixes,
}

/// One report.
pub struct ExploreVerb;

impl Verb for ExploreVerb {
    type Options = ExploreOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage {
        without: &["/inputs/columns"],
        ..Usage::making("Make the multi-traces of a model's runs", "", EXAMPLES)
    };

    fn run(options: &ExploreOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| explore(reader, options).map(|report| runner.report(report)));
    }

    fn operands(options: &ExploreOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.model_operands(files)
    }
}

pub(super) fn exploration(reader: &Reader<'_>, runs: &Runs, signature: &Signature) -> Refusable<Exploration> {
    let name = runs.config.as_ref().unwrap_or(&reader.signature_file.name);
    let mut options = match reader.config(name, signature)?.exploration {
        None if runs.config.is_some() => return Err(refusal(name, "this file has no `@explore_option` section")),
        found => found.unwrap_or_default(),
    };
    options.max_loops = runs.loops.or(options.max_loops);
    options.max_depth = runs.depth.or(options.max_depth);
    options.walks = runs.random;
    options.generation = match runs.generation {
        Some(Generation::Accepted) => crate::Generation::Accepted,
        Some(Generation::Prefixes) => crate::Generation::Prefixes,
        None if runs.random.is_none() || runs.config.is_some() => options.generation,
        Some(Generation::Terminal) | None => crate::Generation::Terminal,
    };
    if let Some(partition) = &runs.partition {
        let fault = |cause| refusal(&reader.signature_file.name, &format!("in the partition `{partition}`: {cause}"));
        options.partition = read_partition(partition, signature).map_err(fault)?;
    }
    Ok(options)
}

/// The bounds on runs, as the end of a sentence.
fn within(options: &Exploration) -> String {
    let bounds = [(options.loop_bound(), "loop instance"), (options.max_depth, "step")];
    let bounds: Vec<_> = bounds.iter().filter_map(|&(bound, noun)| Some(counted(bound? as usize, noun))).collect();
    if bounds.is_empty() { String::new() } else { format!(" with at most {}", bounds.join(" and ")) }
}

fn explore(reader: &Reader<'_>, options: &ExploreOptions) -> Refusable<Report> {
    let name = reader.model_name(&options.inputs);
    let model = reader.model(&options.inputs)?;
    let runs = exploration(reader, &options.runs, model.signature())?;
    let budget = reader.runner.budget();
    let explored = generate::explore(&model, &runs, options.seed.into(), options.limit as usize, &budget);
    let made = counted(explored.traces.len(), "multi-trace");
    let within = within(&runs);
    let report = match explored.ending {
        Ending::Stopped(stop) => reader.runner.stopped(name, stop, &format!("{made} so far.")),
        Ending::Limit => Report::new(
            name,
            Verdict::Unknown,
            Status::Undecided,
            format!("{made}, the limit: there are more{within}."),
        ),
        ending => {
            let which = if ending == Ending::Exhausted { "all" } else { "some" };
            Report::new(name, Verdict::Generated, Status::Success, format!("{made}, from {which} runs{within}."))
        }
    };
    let numbered = explored.traces.iter().zip(1..);
    let traces = numbered.map(|(trace, number)| htf(&format!("t{number}"), trace, model.signature())).collect();
    Ok(report.with(TracesDetails::Generated { traces }))
}
