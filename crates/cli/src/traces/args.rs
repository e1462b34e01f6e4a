use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use smallscope_jobs::traces::{AnalyzeOptions, ExperimentOptions, ExploreOptions, Format, Generation, Keep, Mutation};

use crate::args::Common;

const ANALYZE_EXAMPLES: &str = "\
Examples:
  smallscope traces analyze sig.hsf model.hif run.htf                   The exact class, with the reason
  smallscope traces analyze sig.hsf model.hif traces/ --brief           Every multi-trace in a folder
  smallscope traces analyze sig.hsf model.hif client.csv server.csv     One log per component
  smallscope traces analyze sig.hsf model.hif run.htf --config a.hcf    The analysis that HIBOU would run";

const EXPLORE_EXAMPLES: &str = "\
Examples:
  smallscope traces explore sig.hsf model.hif --loops 3                       Print the accepted multi-traces
  smallscope traces explore sig.hsf model.hif --config e.hcf --out accepted   Write those that HIBOU would
  smallscope traces explore sig.hsf model.hif --random 100 --loops 30         A hundred long random runs";

const SLICE_EXAMPLES: &str = "\
Examples:
  smallscope traces slice sig.hsf accepted/ --out slices           Every slice of each
  smallscope traces slice sig.hsf run.htf --random 30 --wide       Thirty that keep the middle of each log";

const MUTATE_EXAMPLES: &str = "\
Examples:
  smallscope traces mutate sig.hsf run.htf --by swap-actions --count 10
  smallscope traces mutate sig.hsf slices/ --by swap-components --out mutants";

const DRAW_EXAMPLES: &str = "\
Examples:
  smallscope traces draw sig.hsf model.hif --out model.svg
  smallscope traces draw sig.hsf model.hif --format plantuml";

const EXPERIMENT_EXAMPLES: &str = "\
Without --timeout, an analysis gets 10 seconds.

Examples:
  smallscope traces experiment sig.hsf model.hif --config e.hcf --out results
  smallscope traces experiment sig.hsf model.hif --random 100 --loops 30 --slices 30 --wide --out results
  smallscope traces experiment sig.hsf model.hif --method exact --method simulate.hcf --out results";

const PLOT_EXAMPLES: &str = "\
Examples:
  smallscope traces plot hibou_results.csv results/exact.csv --out both.svg";

const GENERATIONS: [(&str, Generation); 3] =
    [("accepted", Generation::Accepted), ("terminal", Generation::Terminal), ("prefixes", Generation::Prefixes)];
const KEEPS: [(&str, Keep); 3] = [("slice", Keep::Slice), ("prefix", Keep::Prefix), ("suffix", Keep::Suffix)];
const FORMATS: [(&str, Format); 2] = [("svg", Format::Svg), ("plantuml", Format::Plantuml)];
const MUTATIONS: [(&str, Mutation); 5] = [
    ("swap-actions", Mutation::SwapActions),
    ("swap-components", Mutation::SwapComponents),
    ("insert", Mutation::Insert),
    ("append", Mutation::Append),
    ("remove", Mutation::Remove),
];

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let chosen = |name: String| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("unknown");
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(chosen)
}

fn three_names(text: &str) -> Result<[String; 3], &'static str> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_owned()).collect();
    names.try_into().map_err(|_| "expected three names, as in host,event,type")
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Decide whether multi-traces or logs fit a model, and say why
    #[command(after_help = ANALYZE_EXAMPLES, alias = "analyse")]
    Analyze(Analyze),
    /// Make the multi-traces of a model's runs
    #[command(after_help = EXPLORE_EXAMPLES)]
    Explore(Explore),
    /// Cut the logs of multi-traces at their ends
    #[command(after_help = SLICE_EXAMPLES)]
    Slice(Slice),
    /// Damage multi-traces at random
    #[command(after_help = MUTATE_EXAMPLES)]
    Mutate(Mutate),
    /// Draw a model as a sequence diagram
    #[command(after_help = DRAW_EXAMPLES)]
    Draw(Draw),
    /// Explore, slice, mutate and analyse; then tabulate and plot the times
    #[command(after_help = EXPERIMENT_EXAMPLES)]
    Experiment(Experiment),
    /// Plot the tables of experiments, ours or HIBOU's, on the same axes
    #[command(after_help = PLOT_EXAMPLES)]
    Plot(Plot),
}

#[derive(Args)]
pub struct ModelFiles {
    /// The signature (.hsf)
    pub signature: PathBuf,

    /// The interaction (.hif), unless the signature's file has it
    pub model: Option<PathBuf>,
}

#[derive(Args)]
pub struct TraceFiles {
    /// The signature (.hsf)
    pub signature: PathBuf,

    /// Multi-traces (.htf, or `-`), folders of them, or the logs of one run (.csv, .jsonl, .log)
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The columns of a log, if they have other names than these
    #[arg(long, value_name = "LIFELINE,DIRECTION,MESSAGE", value_parser = three_names)]
    pub columns: Option<[String; 3]>,
}

#[derive(Args)]
pub struct Runs {
    /// Take the options of this file's `@explore_option` section
    #[arg(long, short, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Loop instances in a run, at most [default: 2, unless another bound is given]
    #[arg(long, value_name = "N")]
    pub loops: Option<u32>,

    /// Steps in a run, at most
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,

    /// Make this many random runs, not all
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub random: Option<u32>,

    /// Which runs give a multi-trace: complete ones, those that cannot go on, or all [default: accepted; with --random,
    /// terminal]
    #[arg(long, value_name = "WHICH", value_parser = one_of(&GENERATIONS))]
    pub generation: Option<Generation>,

    /// Which lifelines share a clock: discrete (none), trivial (all), or as in '{(a,b),(c)}' [default: discrete]
    #[arg(long, value_name = "COMPONENTS")]
    pub partition: Option<String>,
}

#[derive(Args)]
pub struct Making {
    /// The same seed gives the same multi-traces
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,

    /// Write the results into this folder
    #[arg(long, short, value_name = "FOLDER")]
    pub out: Option<PathBuf>,

    /// Replace files that are in the folder already
    #[arg(long, requires = "out")]
    pub force: bool,
}

#[derive(Args)]
#[command(override_usage = "smallscope traces analyze [OPTIONS] <SIGNATURE> [MODEL] <FILE>...")]
#[command(mut_arg("files", |files| files.help(
    "The interaction (.hif), unless the signature's file has it. Then multi-traces (.htf, or `-`), folders of them, or \
     the logs of one run (.csv, .jsonl)"
)))]
pub struct Analyze {
    #[command(flatten)]
    pub inputs: TraceFiles,

    /// Run the analysis of this file's `@analyze_option` section, as HIBOU defines it
    #[arg(long, short, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Decide the class exactly; --config then only says which classes pass
    #[arg(long)]
    pub exact: bool,

    /// Give verdicts without the run or the conflict behind them
    #[arg(long)]
    pub brief: bool,

    /// Leave out the middle of a run that has more steps than this
    #[arg(long, value_name = "N", default_value_t = AnalyzeOptions::default().steps)]
    pub steps: u32,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub inputs: ModelFiles,

    #[command(flatten)]
    pub runs: Runs,

    /// Stop at this many multi-traces
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().limit)]
    pub limit: u32,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Slice {
    #[command(flatten)]
    pub inputs: TraceFiles,

    /// What is left of each log
    #[arg(long, value_name = "PART", default_value = "slice", value_parser = one_of(&KEEPS))]
    pub keep: Keep,

    /// Draw this many slices of each, not all; repeats are dropped
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub random: Option<u32>,

    /// Cut at most a third from each end of a log
    #[arg(long)]
    pub wide: bool,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    pub inputs: TraceFiles,

    /// The change to make; swap-components takes a log from the next multi-trace
    #[arg(long, value_name = "MUTATION", value_parser = one_of(&MUTATIONS))]
    pub by: Mutation,

    /// Mutants of each multi-trace
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub count: u32,

    /// Changes in each mutant
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub changes: u32,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    pub inputs: ModelFiles,

    /// [default: svg, or plantuml for a file that ends in .puml]
    #[arg(long, value_parser = one_of(&FORMATS))]
    pub format: Option<Format>,

    /// Write the diagram to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    pub force: bool,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Experiment {
    #[command(flatten)]
    pub inputs: ModelFiles,

    #[command(flatten)]
    pub runs: Runs,

    /// Draw this many slices of each multi-trace, not all
    #[arg(long, value_name = "N")]
    pub slices: Option<u32>,

    /// Cut at most a third from each end of a log
    #[arg(long)]
    pub wide: bool,

    /// Leave out the three mutants of each slice
    #[arg(long)]
    pub no_mutants: bool,

    /// `exact`, or a file with an `@analyze_option` section; repeat it to compare several
    #[arg(long, value_name = "exact|FILE", default_value = "exact")]
    pub method: Vec<String>,

    /// How often to time each analysis
    #[arg(long, value_name = "N", default_value_t = ExperimentOptions::default().tries)]
    #[arg(value_parser = value_parser!(u32).range(1..=1000))]
    pub tries: u32,

    /// Analyse nothing, and give the multi-trace of this row of the table
    #[arg(long, value_name = "NAME")]
    pub case: Option<String>,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Plot {
    /// The `;`-separated tables that experiments write
    #[arg(required = true, value_name = "TABLE")]
    pub tables: Vec<PathBuf>,

    /// Write the plot to this SVG file; without it, only the statistics are printed
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    pub force: bool,

    #[command(flatten)]
    pub common: Common,
}
