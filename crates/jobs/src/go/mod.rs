//! Jobs and results of the `go` engine.

#[cfg(feature = "go")]
pub(crate) mod engine;

#[cfg(feature = "go")]
pub use engine::{default_contexts, default_snippets};
use serde::{Deserialize, Serialize};

use crate::Property;
use crate::schedule::Schedule;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
pub enum GoTask {
    /// For the editor: one report with the diagnostics of all files, be they programs or contexts and snippets.
    Inspect,
    /// One report per file.
    Check(GoCheckOptions),
    /// The files are contexts and snippets. One report per program, or one for all that is wrong with them.
    Synth(GoSynthOptions),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct GoCheckOptions {
    /// Look for this kind of bug alone.
    pub property: Option<Property>,
    /// The function to start from. Without it, `main` and every test.
    pub entry: Option<String>,
    /// The rule before Go 1.22: one variable for all rounds of a loop.
    pub shared_loop_variables: bool,
    /// The greatest `len(os.Args)` to try.
    pub max_args: u32,
    /// Where the search gives up. Large or slow states count for more than one.
    pub max_states: u32,
    /// For the random schedules.
    pub seed: u32,
}

impl Default for GoCheckOptions {
    fn default() -> Self {
        Self { property: None, entry: None, shared_loop_variables: false, max_args: 4, max_states: 4_000_000, seed: 0 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct GoSynthOptions {
    /// How many of the first files are contexts. Without it, the contexts are those with a package clause.
    pub contexts: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GoDetails {
    Check(GoCheck),
    Program(GoProgram),
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoCheck {
    pub kind: Option<GoBugKind>,
    /// Of the panic, the first access of the race, or the first goroutine that is stuck.
    pub line: Option<u32>,
    pub stuck: Vec<GoStuck>,
    /// The two sides of a race, a write first.
    pub accesses: Vec<GoAccess>,
    pub schedule: Option<Schedule>,
    /// What the program prints in that schedule.
    pub output: String,
    /// How many the complete search stored.
    pub states: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GoBugKind {
    Deadlock,
    Leak,
    Panic,
    Race,
}

/// What a goroutine is about to do at the end of the schedule.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoAccess {
    pub goroutine: String,
    pub line: u32,
    pub writes: bool,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}

/// Goroutines that wait for ever in one place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoStuck {
    /// The first of them, as the schedule names it.
    pub goroutine: String,
    pub count: u32,
    pub line: u32,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoProgram {
    pub snippet: String,
    pub context: String,
    pub bound: Option<String>,
    /// Unique, and safe as the name of a file.
    pub name: String,
    pub source: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GoProgress {
    Check { states: f64 },
}

#[cfg(feature = "typescript")]
pub(crate) fn defaults() -> Vec<String> {
    use crate::typescript::default_of;
    vec![default_of::<GoCheckOptions>("defaultGoCheck"), default_of::<GoSynthOptions>("defaultGoSynth")]
}
