use serde::Serialize;

use smallscope_verb::{File, Range};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlphaDetails {
    Outline {
        queries: Vec<AlphaItem>,
        checks: Vec<AlphaItem>,
    },
    Query(Box<AlphaAnswers>),
    Check(Box<AlphaCheck>),
    /// The answer to `#type` or `#help`.
    Text {
        lines: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlphaProgress {
    Check {
        name: String,
        /// Absent in a random search.
        depth: Option<u32>,
        bound: u32,
        /// So far, at this depth.
        cases: f64,
    },
}

/// A clause, a query or a check in its file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaPlace {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
    /// Its text on one line, cut short if it is long.
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaItem {
    /// Among the queries, or among the checks.
    pub index: u32,
    /// The name of a check, or the goal of a query.
    pub name: String,
    pub place: AlphaPlace,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaAnswers {
    #[serde(flatten)]
    pub item: AlphaItem,
    /// Each has one equation or freshness constraint on a line, or is `true`.
    pub answers: Vec<String>,
    /// Whether asking for more answers could give some.
    pub more: bool,
    /// The first calls made, under `#trace`.
    pub trace: Vec<String>,
    /// What `#save_to_file` asks to be written.
    pub saved: Option<File>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaCheck {
    #[serde(flatten)]
    pub item: AlphaItem,
    pub bound: u32,
    /// The depth of the first counterexample.
    pub depth: Option<u32>,
    /// The number of cases at each depth that was searched to its end, from 1 on.
    pub completed: Vec<f64>,
    /// The instances of the last such depth in which the conclusion holds, and those that were left undecided.
    pub proved: f64,
    pub undecided: f64,
    pub counterexamples: Vec<AlphaCounterexample>,
    /// Whether asking for more counterexamples could give some.
    pub more: bool,
    /// Absent if there is a counterexample.
    pub coverage: Option<AlphaCoverage>,
    /// The derived clauses, if they were asked for.
    pub listing: Option<String>,
    /// What `#save_to_file` asks to be written.
    pub saved: Option<File>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaCoverage {
    /// How many written clauses the check can reach.
    pub clauses: u32,
    /// Those of them that no case used.
    pub unused: Vec<AlphaPlace>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaCounterexample {
    pub depth: u32,
    pub bindings: Vec<AlphaBinding>,
    /// The derivations of the hypotheses, one after the other.
    pub hypotheses: Vec<AlphaStep>,
    /// The attempts to derive the conclusion.
    pub conclusion: Vec<AlphaStep>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaBinding {
    pub variable: String,
    pub value: String,
}

/// One row of a derivation. The rows that follow it at a greater depth are its premises.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaStep {
    pub depth: u32,
    pub goal: String,
    pub holds: bool,
    /// The clause that proves the goal, or that fits it and then fails.
    pub clause: Option<AlphaPlace>,
    pub remark: Option<String>,
}
