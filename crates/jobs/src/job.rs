use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{File, Limits, Task};

/// Everything that determines a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Job {
    #[serde(flatten)]
    pub task: Task,
    /// The first is the one to work on; the others are there to be imported.
    pub files: Vec<File>,
    #[serde(default)]
    pub limits: Limits,
    /// What the playground shows of the results, by names of its own. No search reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub view: Option<BTreeMap<String, String>>,
}

impl Job {
    pub fn new(task: Task, files: Vec<File>) -> Self {
        Self { task, files, limits: Limits::default(), view: None }
    }
}
