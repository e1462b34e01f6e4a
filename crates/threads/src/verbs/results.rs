use serde::{Deserialize, Serialize};
use smallscope_verb::schedule::Schedule;
use smallscope_verb::{File, Property, TextEdit};

use super::ThreadsMode;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ThreadsDetails {
    Outline(ThreadsOutline),
    Verify(ThreadsVerification),
    Repair(ThreadsRepair),
}

impl ThreadsDetails {
    /// The file that would let a later job with the same `cache` skip this search.
    pub fn cache_entry(&self) -> Option<&File> {
        match self {
            Self::Outline(_) => None,
            Self::Verify(verification) => verification.cache_entry.as_ref(),
            Self::Repair(repair) => repair.cache_entry.as_ref(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsOutline {
    pub uses_pthreads: bool,
    pub threads: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsVerification {
    /// Of the statement that fails.
    pub line: Option<u32>,
    /// The header that `line` is in, if it is in one.
    pub header: Option<String>,
    pub race: Option<ThreadsRace>,
    /// What leads to the failure, the deadlock or the race.
    pub schedule: Option<Schedule>,
    /// What was looked for.
    pub properties: Vec<Property>,
    /// Each set of threads that can be left waiting: the deadlock, or else the warnings.
    pub waiting: Vec<Vec<ThreadsWaiter>>,
    pub states: f64,
    #[serde(skip)]
    pub(crate) cache_entry: Option<File>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsWaiter {
    pub thread: String,
    pub line: u32,
    pub header: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsRace {
    pub variable: String,
    /// The two that can happen at once.
    pub accesses: Vec<ThreadsAccess>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsAccess {
    pub thread: String,
    pub line: u32,
    pub header: Option<String>,
    pub writes: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsRepair {
    /// The whole text, repaired or already correct.
    pub source: Option<String>,
    /// What turns the given text into `source`.
    pub edits: Vec<TextEdit>,
    /// The repair in words, with the lines of the given text.
    pub changes: Vec<String>,
    /// New sections.
    pub sections: u32,
    /// The one that they lock. In ConRepair's dialect they are atomic instead.
    pub mutex: Option<String>,
    /// Statements moved.
    pub moves: u32,
    /// Whether it is proved that no repair costs less.
    pub cheapest: bool,
    /// One per mode that ran. The result is that of the first.
    pub searches: Vec<ThreadsSearch>,
    #[serde(skip)]
    pub(crate) cache_entry: Option<File>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsSearch {
    pub mode: ThreadsMode,
    /// How it ended, as a sentence. Empty while it runs.
    pub conclusion: String,
    pub ms: f64,
    pub states: f64,
    pub passing_runs: u32,
    pub learning_ms: f64,
    /// The orders that passing runs rely on.
    pub orders: Vec<ThreadsOrder>,
    pub round_count: u32,
    /// The first rounds and the last, which is all of them unless there are very many.
    pub rounds: Vec<ThreadsRound>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsOrder {
    pub early_line: u32,
    pub early_text: String,
    pub late_line: u32,
    pub late_text: String,
}

/// One candidate and what came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ThreadsRound {
    /// From 1.
    pub number: u32,
    pub ms: f64,
    /// Empty for the program as it was given.
    pub changes: Vec<String>,
    pub passes: bool,
    /// As a sentence.
    pub outcome: String,
    /// Of the statement that fails.
    pub line: Option<u32>,
    /// Only early rounds and the latest have theirs.
    pub schedule: Option<Schedule>,
    /// What was learnt: a repair must have one of these, or one of `more_escapes` others.
    pub escapes: Vec<String>,
    pub more_escapes: u32,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ThreadsProgress {
    Verify {
        states: f64,
        ms: f64,
    },
    /// With only the latest rounds.
    Repair(ThreadsSearch),
}
