use serde::{Deserialize, Serialize};

use crate::Property;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
pub enum ThreadsTask {
    /// For the editor: the diagnostics and the threads.
    Outline,
    Verify(ThreadsVerifyOptions),
    Repair(ThreadsRepairOptions),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ThreadsVerifyOptions {
    /// Make each access to shared memory a step, rather than each statement. Without it: only for pthreads.
    pub fine: Option<bool>,
    /// Count every thread that can be left waiting as a deadlock. Without it: only for pthreads.
    pub stuck: Option<bool>,
    /// Look for this kind of fault alone.
    pub property: Option<Property>,
    /// Folders in which to look for headers.
    pub include: Vec<String>,
    /// A folder of earlier results. A report that is not from there has a `cache_entry` for the front end to add.
    pub cache: Option<String>,
}

/// `fine`, `stuck`, `include` and `cache` are as for verifying.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct ThreadsRepairOptions {
    pub fine: Option<bool>,
    pub stuck: Option<bool>,
    pub include: Vec<String>,
    pub cache: Option<String>,
    pub mode: ThreadsMode,
    /// Let a section cost no more than a move.
    pub eager_atomic: bool,
}

/// Under ConRepair's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ThreadsMode {
    /// Learn from failing runs alone.
    BadOnly,
    /// Learn from passing runs first.
    #[default]
    Mixed,
    /// Both, to compare them.
    Combined,
    /// Add signals and waits instead, and compare with `badOnly`.
    Semaphore,
}

impl ThreadsMode {
    pub const ALL: [Self; 4] = [Self::Mixed, Self::BadOnly, Self::Combined, Self::Semaphore];

    pub const fn name(self) -> &'static str {
        match self {
            Self::BadOnly => "badOnly",
            Self::Mixed => "mixed",
            Self::Combined => "combined",
            Self::Semaphore => "semaphore",
        }
    }
}
