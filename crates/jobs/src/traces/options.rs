use serde::{Deserialize, Serialize};

/// The signature is the job's one `.hsf` file, or else its first file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
pub enum TracesTask {
    /// For the editor: one report with the diagram, the faults of all files, and a quick verdict on each multi-trace.
    Outline,
    /// One report per multi-trace.
    Analyze(AnalyzeOptions),
    /// One report.
    Explore(ExploreOptions),
    /// One report per multi-trace.
    Slice(SliceOptions),
    /// One report per multi-trace.
    Mutate(MutateOptions),
    /// One report.
    Draw(DrawOptions),
    /// One report.
    Experiment(ExperimentOptions),
    /// One report. All of the job's files are tables of experiments.
    Plot(PlotOptions),
}

/// Which files play which part. Those that the job does not carry are asked of the host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesInputs"))]
#[serde(default)]
#[non_exhaustive]
pub struct Inputs {
    /// The interaction. Without it, the job's one `.hif` file, or else the signature's file.
    pub model: Option<String>,
    /// Without any: each of the job's `.htf` files, and all of its logs as one multi-trace.
    pub traces: Vec<Source>,
    /// The names of a log's lifeline, direction and message columns, if they are not those words.
    pub columns: Option<[String; 3]>,
}

/// Where one multi-trace is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSource"))]
#[serde(default)]
#[non_exhaustive]
pub struct Source {
    /// A `.htf` file, or what to call the logs.
    pub name: String,
    /// CSV or JSON-lines files, one per component.
    pub logs: Vec<String>,
}

impl Source {
    pub fn new(name: String, logs: Vec<String>) -> Self {
        Self { name, logs }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesAnalyzeOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    pub inputs: Inputs,
    /// The file whose `@analyze_option` says which analysis to run. Without it, the class is exact and every slice passes.
    pub config: Option<String>,
    /// Decide the class exactly, and let `config` say only which classes pass.
    pub exact: bool,
    /// Give the run behind a pass, and the conflict behind a failure.
    pub explain: bool,
    /// A run with more steps than this is reported without its middle.
    pub steps: u32,
}

impl Default for AnalyzeOptions {
    fn default() -> Self {
        Self { inputs: Inputs::default(), config: None, exact: false, explain: true, steps: 200 }
    }
}

/// Which runs of a model to make. What is set here overrides the configuration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesRuns"))]
#[serde(default)]
#[non_exhaustive]
pub struct Runs {
    /// The file with the `@explore_option` section. Without it, the signature's file, if that has one.
    pub config: Option<String>,
    /// Loop instances in a run.
    pub loops: Option<u32>,
    /// Steps in a run.
    pub depth: Option<u32>,
    /// Make this many random runs, not all.
    pub random: Option<u32>,
    pub generation: Option<Generation>,
    /// `discrete`, `trivial`, or components as in `{(a,b),(c)}`.
    pub partition: Option<String>,
}

/// Which runs give a multi-trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesExploreOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct ExploreOptions {
    pub inputs: Inputs,
    pub runs: Runs,
    pub seed: u32,
    /// The most multi-traces to make.
    pub limit: u32,
}

impl Default for ExploreOptions {
    fn default() -> Self {
        Self { inputs: Inputs::default(), runs: Runs::default(), seed: 0, limit: 100_000 }
    }
}

/// Which slices of a multi-trace to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesCuts"))]
#[serde(default)]
#[non_exhaustive]
pub struct Cuts {
    pub keep: Keep,
    /// Draw this many, and drop the repeats. Without it, all.
    pub random: Option<u32>,
    /// Cut at most a third from each end of a log.
    pub wide: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesKeep"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Keep {
    #[default]
    Slice,
    Prefix,
    Suffix,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSliceOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct SliceOptions {
    pub inputs: Inputs,
    pub cuts: Cuts,
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesMutateOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct MutateOptions {
    pub inputs: Inputs,
    pub mutation: Mutation,
    /// Mutants of each multi-trace.
    pub count: u32,
    /// Changes in each mutant.
    pub changes: u32,
    pub seed: u32,
}

impl Default for MutateOptions {
    fn default() -> Self {
        Self { inputs: Inputs::default(), mutation: Mutation::SwapActions, count: 1, changes: 1, seed: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesMutation"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mutation {
    SwapActions,
    /// Takes a log from the next multi-trace; the last takes one from the first.
    SwapComponents,
    Insert,
    /// Inserts at the end of a log.
    Append,
    Remove,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesDrawOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct DrawOptions {
    pub inputs: Inputs,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesFormat"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    #[default]
    Svg,
    Plantuml,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesExperimentOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct ExperimentOptions {
    pub inputs: Inputs,
    pub runs: Runs,
    pub cuts: Cuts,
    /// Make three mutants of each slice.
    pub mutants: bool,
    pub seed: u32,
    /// The analyses to compare: each is `exact`, or a file with an `@analyze_option` section.
    pub methods: Vec<String>,
    /// How often each analysis is timed.
    pub tries: u32,
    /// A try repeats its analysis for at least this long and takes the mean, for clocks that are too coarse to time one.
    pub least_try_ms: f64,
    /// `[i, n]` analyses every n-th case from the i-th, and leaves the statistics and the plot to a `plot` job.
    pub part: Option<[u32; 2]>,
    /// Analyse nothing, and give the multi-trace of the case with this name.
    pub case: Option<String>,
}

impl Default for ExperimentOptions {
    fn default() -> Self {
        Self {
            inputs: Inputs::default(),
            runs: Runs::default(),
            cuts: Cuts::default(),
            mutants: true,
            seed: 0,
            methods: vec!["exact".to_owned()],
            tries: 5,
            least_try_ms: 0.0,
            part: None,
            case: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesPlotOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct PlotOptions {
    /// Draw nothing, and name the case that is drawn at this point of the picture.
    pub pick: Option<[f64; 2]>,
}
