use serde::Serialize;
use smallscope_verb::{File, Range, Status, Verdict};

pub use crate::Class;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TracesDetails {
    Outline {
        /// Empty if there is no model.
        svg: String,
        glances: Vec<Glance>,
        samples: Vec<Sample>,
    },
    Analysis(Box<Analysis>),
    /// Multi-traces, as `.htf` files.
    Generated {
        traces: Vec<File>,
    },
    Diagram {
        text: String,
    },
    Experiment {
        /// One CSV file per method.
        tables: Vec<File>,
        /// Absent for a part.
        plot: Option<Plot>,
    },
    Plot(Plot),
    Picked {
        /// Absent if no point is near.
        case: Option<String>,
        table: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TracesProgress {
    /// Multi-traces that have been analysed.
    Cases { done: u32, total: u32 },
}

/// A multi-trace's verdict, where a short search finds it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesGlance"))]
#[non_exhaustive]
pub struct Glance {
    pub file: String,
    pub verdict: Verdict,
    pub status: Status,
    pub class: Option<Class>,
    pub conflict: Option<Conflict>,
    pub breach: Option<Breach>,
    pub cause: Option<String>,
    pub group: Option<Group>,
    /// For a failure, the diagram with its arrows marked.
    pub svg: Option<String>,
}

/// One of the first lines of a log, and what the mapping makes of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSample"))]
#[non_exhaustive]
pub struct Sample {
    pub file: String,
    pub line: u32,
    pub text: String,
    pub outcome: SampleOutcome,
    /// Empty if it is no event.
    pub event: String,
    pub session: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSampleOutcome"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SampleOutcome {
    Event,
    /// An event that the model does not name.
    Unknown,
    Skipped,
    Unmatched,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesAnalysis"))]
#[non_exhaustive]
pub struct Analysis {
    /// Absent if it is not known.
    pub class: Option<Class>,
    /// The number of events.
    pub length: u32,
    pub states: f64,
    /// The lifelines of each, as in `a,b`.
    pub components: Vec<String>,
    pub run: Option<Run>,
    pub conflict: Option<Conflict>,
    pub breach: Option<Breach>,
    /// Why it fails, in words that are the same for sessions that fail alike.
    pub cause: Option<String>,
    /// The arrows of the events to blame, counted from 0 at the top of the diagram.
    pub arrows: Vec<u32>,
    pub session: Option<String>,
    /// Present if the report stands for all sessions with its verdict and cause.
    pub group: Option<Group>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesGroup"))]
#[non_exhaustive]
pub struct Group {
    pub count: u32,
    /// The first few.
    pub sessions: Vec<String>,
}

/// What logs that are whole lack or have too much of, or a deadline that is missed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesBreach"))]
#[non_exhaustive]
pub struct Breach {
    pub kind: BreachKind,
    pub events: Vec<Mark>,
    /// Events that no log has.
    pub missing: Vec<String>,
    /// Events that the model allows in the place of an unexpected one.
    pub allowed: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesBreachKind"))]
#[serde(rename_all = "lowercase")]
pub enum BreachKind {
    /// The missing events are due after the event.
    Missing,
    /// The event cannot come where it does, or not without the missing ones before it.
    Unexpected,
    /// The second event comes too long after the first.
    Late,
}

/// An event, and where it is written.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesMark"))]
#[non_exhaustive]
pub struct Mark {
    pub event: String,
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
}

/// A complete run of the model, of which the multi-trace is what was seen.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesRun"))]
#[non_exhaustive]
pub struct Run {
    pub steps: u32,
    /// The steps that no log shows.
    pub unobserved: u32,
    /// In the order of their steps. Where the numbers jump, steps are left out.
    pub events: Vec<RunEvent>,
}

/// A component's part of a step.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesRunEvent"))]
#[non_exhaustive]
pub struct RunEvent {
    /// From 0.
    pub step: u32,
    pub component: u32,
    pub event: String,
    pub observed: bool,
}

/// Stretches of the logs that no run has together.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesConflict"))]
#[non_exhaustive]
pub struct Conflict {
    pub stretches: Vec<Stretch>,
    /// Events that the model allows in the place of the last one of the last stretch.
    pub allowed: Vec<String>,
    /// Without the first or the last event of any stretch, some run has them all.
    pub minimal: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesStretch"))]
#[non_exhaustive]
pub struct Stretch {
    pub component: u32,
    /// The place of its first event in the log, from 0.
    pub start: u32,
    pub length: u32,
    /// Its events, or the last of them if there are very many.
    pub events: Vec<String>,
    /// A few events on either side.
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesPlot"))]
#[non_exhaustive]
pub struct Plot {
    pub svg: String,
    pub statistics: Vec<Statistics>,
}

/// The verdicts and times of one kind of multi-trace in one table. Times are in seconds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesStatistics"))]
#[non_exhaustive]
pub struct Statistics {
    pub table: String,
    /// `ACPT`, `SLIC`, `NOIS`, `SACT`, `SCMP` or `all`.
    pub kind: String,
    /// How many were `Pass`, `WeakPass`, `Inconc`, `WeakFail` and `Fail`.
    pub verdicts: [u32; 5],
    pub timeouts: u32,
    /// The least time, the three quartiles and the greatest.
    pub quartiles: [f64; 5],
    pub mean: f64,
    pub deviation: f64,
    /// The name of the case that took longest.
    pub slowest: Option<String>,
}
