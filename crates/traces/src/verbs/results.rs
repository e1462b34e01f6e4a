use serde::Serialize;
use smallscope_verb::{File, Range, Status, Verdict};

pub use crate::Class;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TracesDetails {
    Outline {
        svg: String,
        glances: Vec<Glance>,
    },
    Analysis(Analysis),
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
