//! What `alloy repair` answers.

use serde::Serialize;

use super::Instance;
use crate::{Range, TextEdit};

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Repair {
    #[serde(flatten)]
    pub best: Fix,
    /// Other repairs, each further from the given text.
    pub alternatives: Vec<Fix>,
    /// With `impossible`, the labels of the commands that cannot all pass.
    pub conflicting: Vec<String>,
    /// The labels of the commands that the given model fails.
    pub failing: Vec<String>,
    /// How many commands the model has.
    pub commands: u32,
    /// The limit on mutations per mark.
    pub depth: u32,
    /// Candidates judged.
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub candidates: u64,
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub solver_calls: u64,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Fix {
    /// The whole text of the main file, repaired or already correct, without marks.
    pub source: Option<String>,
    /// What turns the given text into `source`.
    pub edits: Vec<TextEdit>,
    /// The opened files that change too.
    pub modules: Vec<EditedModule>,
    /// One per mark that the repair changes.
    pub changes: Vec<Change>,
    /// Of the change that keeps least.
    pub kind: Option<RepairKind>,
    /// Of all changes together.
    pub distance: u32,
    /// The labels of the held-out commands that it fails.
    pub spurious: Vec<String>,
    /// How the changed facts rule out too much, if they do.
    pub vacuous: Option<String>,
    pub larger_scope: LargerScope,
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct EditedModule {
    pub file: String,
    /// Its text as it was read.
    pub given: String,
    /// Its whole new text, without marks.
    pub source: String,
    /// What turns `given` into `source`.
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RepairKind {
    /// A few local edits.
    Edit,
    /// One part is replaced by a new expression, or joined with one.
    Hole,
    /// Nothing of the old expression is kept.
    Rewrite,
}

/// How a repair fares when every scope is one greater.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verdict", content = "command", rename_all = "lowercase")]
#[non_exhaustive]
pub enum LargerScope {
    Passes,
    /// Not tried, or not decided within a small budget.
    #[default]
    Unknown,
    Fails(String),
}

/// An instance of a command that only one of the given and the repaired model has.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Difference {
    pub command: String,
    /// It is a counterexample that the repair removes, and not an instance that it allows.
    pub of_given: bool,
    pub instance: Instance,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Change {
    pub paragraph: String,
    pub file: String,
    pub line: u32,
    pub range: Range,
    pub before: String,
    pub after: String,
    pub operators: Vec<Operator>,
    pub kind: RepairKind,
    /// The Levenshtein distance between `before` and `after` as tokens, brackets aside.
    pub distance: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Operator {
    /// BeAFix's name, such as `QTOR`.
    pub name: String,
    /// Such as "change a quantifier".
    pub description: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RepairProgress {
    /// Candidates judged so far.
    pub candidates: f64,
    pub ms: f64,
    /// How many mutations deep the current candidate is, and the limit.
    pub depth: u32,
    pub max_depth: u32,
    /// How much of the current depth is done, from 0 to 1.
    pub fraction: f64,
    pub operator: Operator,
    pub candidate: String,
}
