use serde::Serialize;

use smallscope_verb::{File, Range, TextEdit};

use crate::Slip;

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
    Repair(Box<AlphaRepair>),
    Mutants(Box<AlphaMutants>),
    Rules(Box<AlphaRules>),
    Graph(Box<AlphaGraph>),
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
        /// Absent while sampling.
        depth: Option<u32>,
        bound: u32,
        /// So far, at this depth or in sampling.
        cases: f64,
    },
    /// Of a repair or of mutants.
    Changes { done: u32, total: u32 },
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
    /// Absent if no random try was made.
    pub sampled: Option<AlphaSampled>,
    /// Whether the search reached its bound and tested nothing, since no case met the hypotheses.
    pub is_vacuous: bool,
    /// The first hypothesis that nothing then satisfies.
    pub unmet: Option<AlphaPlace>,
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
    /// Whether sampling found it, so that there may be one of less depth.
    pub is_sampled: bool,
    pub bindings: Vec<AlphaBinding>,
    /// The derivations of the hypotheses, one after the other.
    pub hypotheses: Vec<AlphaStep>,
    /// The attempts to derive the conclusion.
    pub conclusion: Vec<AlphaStep>,
    /// Both as proof trees.
    pub latex: String,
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

/// What the random tries of a check came to.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaSampled {
    pub tries: f64,
    /// The tries in which the hypotheses and the conclusion hold, and those in which the conclusion was left undecided.
    pub cases: f64,
    pub undecided: f64,
    /// The most clauses in the derivations of one case.
    pub longest: u32,
    /// How many pairs of clauses the cases covered.
    pub pairs: f64,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaRepair {
    /// The names of the checks that fail on the given program.
    pub failing: Vec<String>,
    /// Clauses that their counterexamples use, from the one that the fewest sound cases use.
    pub blamed: Vec<AlphaPlace>,
    /// How many changes there were to try.
    pub candidates: u32,
    pub change: Option<AlphaChange>,
    /// The whole text of the file that it changes, with the change. Of a correct program, that of the job's first file.
    pub source: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaChange {
    pub slip: Slip,
    /// As it was. Its file is the one that changes, which need not be the job's first.
    pub clause: AlphaPlace,
    /// The whole text of that file, without the change.
    pub given: String,
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaMutants {
    pub killed: u32,
    /// In the order of the text.
    pub mutants: Vec<AlphaMutant>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaMutant {
    pub slip: Slip,
    pub clause: AlphaPlace,
    /// What the clause becomes. It is empty if the clause is dropped.
    pub text: String,
    /// The first check that notices it, or else a query that loses its answer.
    pub killer: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaRules {
    pub rules: Vec<AlphaRule>,
    pub latex: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaRule {
    /// The predicate, function or context that it is for.
    pub subject: String,
    pub premises: Vec<String>,
    pub conclusion: String,
    pub clause: AlphaPlace,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaGraph {
    /// From the given term on, by their distance from it.
    pub nodes: Vec<AlphaNode>,
    pub edges: Vec<AlphaEdge>,
    pub svg: String,
    pub latex: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaNode {
    pub term: String,
    /// Whether it is known to take no step.
    pub is_normal: bool,
    /// Whether the graph has all its steps.
    pub is_explored: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AlphaEdge {
    pub from: u32,
    pub to: u32,
    /// The innermost clause of the step that relates two such terms.
    pub clause: Option<AlphaPlace>,
}
