use serde::{Deserialize, Serialize};

/// The name under which diagnostics refer to the text of [`AlphaQueryOptions::goal`].
pub const GOAL_FILE: &str = "<goal>";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
pub enum AlphaTask {
    /// Checks types and runs nothing: one report, with the diagnostics or the program's queries and checks.
    Outline(AlphaProgramOptions),
    /// One report per `?` query, `#type` and `#help` in the program.
    Run(AlphaRunOptions),
    /// One report per goal or directive in a text.
    Query(AlphaQueryOptions),
    /// One report per check.
    Check(AlphaCheckOptions),
}

/// Where the rest of a program is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaProgramOptions {
    /// Files to read before the job's first, as parts of the same program.
    pub before: Vec<String>,
    /// Folders in which `#use` looks first.
    pub libraries: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaRunOptions {
    pub program: AlphaProgramOptions,
    /// A 0-based index. Without it, every query runs.
    pub query: Option<u32>,
    /// How many answers to find per query.
    pub answers: u32,
    /// The most clauses that a derivation may use. Without it, any number.
    pub bound: Option<u32>,
}

impl Default for AlphaRunOptions {
    fn default() -> Self {
        Self { program: AlphaProgramOptions::default(), query: None, answers: 1, bound: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaQueryOptions {
    pub program: AlphaProgramOptions,
    /// What would be typed at the prompt: a goal or a directive.
    pub goal: String,
    /// How many answers, or counterexamples, to find.
    pub answers: u32,
    /// The most clauses that a derivation may use. Without it, any number.
    pub bound: Option<u32>,
    /// For a `#check` in the text.
    pub mode: AlphaMode,
}

impl Default for AlphaQueryOptions {
    fn default() -> Self {
        let (program, goal, mode) = Default::default();
        Self { program, goal, answers: 1, bound: None, mode }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaCheckOptions {
    pub program: AlphaProgramOptions,
    /// A 0-based index or a name. Without it, every check runs.
    pub check: Option<String>,
    pub mode: AlphaMode,
    /// In place of each check's own.
    pub bound: Option<u32>,
    /// How many to find per check.
    pub counterexamples: u32,
    /// Make the first counterexample as small as it will go.
    pub shrink: bool,
    /// Make this many random tries, in place of the exhaustive search.
    pub random: Option<u32>,
    pub seed: u32,
    /// Also report the clauses that negation elimination derives.
    pub listing: bool,
}

impl Default for AlphaCheckOptions {
    fn default() -> Self {
        let (program, check, mode, bound, random) = Default::default();
        Self { program, check, mode, bound, counterexamples: 1, shrink: true, random, seed: 0, listing: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlphaMode {
    /// Negation as failure.
    #[default]
    Nf,
    /// Negation elimination.
    Ne,
    /// Without case analysis for `forall`.
    NeMinus,
    /// With the complements of each predicate's clauses merged.
    NeSimpl,
    NeSimplMinus,
    /// Negation as failure, with no limit on the size of the terms that the hypotheses make.
    AsWritten,
}
