//! What `alloy locate`, `alloy mutants` and BeAFix's other modes answer.

use serde::Serialize;

use super::{Change, Operator};
use crate::Range;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Check {
    /// The labels of the commands that do not have their expected outcome.
    pub failing: Vec<String>,
    pub commands: u32,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Location {
    pub failing: Vec<String>,
    /// The likeliest first.
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Suspect {
    pub paragraph: String,
    pub file: String,
    pub range: Range,
    pub text: String,
    /// From 0 to 1.
    pub score: f64,
    /// The most helpful kind of edit here.
    pub operator: Operator,
    /// Whether that edit alone makes every command that depends on the paragraph pass.
    pub sufficient: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Mutation {
    /// All of them, unless the search was cut short.
    pub mutants: Vec<Mutant>,
    pub killed: u32,
    pub survived: u32,
    pub equivalent: u32,
    /// The share of the mutants that are not equivalent that were killed.
    pub score: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Mutant {
    pub fate: Fate,
    pub changes: Vec<Change>,
    /// The whole text, if it was asked for.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It fails a command that the given model passes.
    Killed,
    /// It means something else, and no command notices.
    Survived,
    /// Each changed paragraph means the same as before, in the scope of every command.
    Equivalent,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CounterexampleTests {
    pub tests: Vec<CounterexampleTest>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CounterexampleTest {
    /// The label of the command whose counterexample it is.
    pub command: String,
    /// Holds just of that instance, and only if the violated property does.
    pub predicate: String,
    /// The command that runs it.
    pub run: String,
}
