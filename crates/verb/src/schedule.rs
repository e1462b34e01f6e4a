//! A run of a concurrent program, in no particular language. The terminal and the playground draw it as lanes.

use serde::{Deserialize, Serialize};

pub use crate::event::{AccessKind, Event};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Schedule {
    /// The name of each lane.
    pub threads: Vec<String>,
    /// The values before the first step.
    pub initial: Vec<ScheduleValue>,
    pub steps: Vec<ScheduleStep>,
}

/// One source line, as one thread runs it or waits at it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScheduleStep {
    /// An index into `threads`.
    pub thread: u32,
    /// Absent in the report's own file.
    pub file: Option<String>,
    pub line: u32,
    /// The source, on one line.
    pub text: String,
    pub kind: ScheduleStepKind,
    /// The values that it changes.
    pub changes: Vec<ScheduleValue>,
    /// What else a reader needs, such as which way a branch went or why the step fails.
    #[serde(default)]
    pub events: Vec<Event>,
    /// The events and the file in words.
    pub note: Option<String>,
}

impl ScheduleStep {
    /// Gives it its events, and words them.
    pub fn telling(self, events: Vec<Event>) -> Self {
        let mut note = String::new();
        let mut separator = "";
        for event in &events {
            note += &format!("{separator}{event}");
            separator = if matches!(event, Event::By { .. }) { ": " } else { ", " };
        }
        if let Some(file) = &self.file {
            note += &format!("{separator}in {file}");
        }
        Self { events, note: (!note.is_empty()).then_some(note), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScheduleStepKind {
    #[default]
    Runs,
    Fails,
    /// The thread waits here for ever. Such steps come last.
    Waits,
    /// The thread is about to make one of the two accesses of a data race. Such steps come last.
    Races,
    /// Stands for steps that are left out. Its text says how many, and it has their changes.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScheduleValue {
    /// That of a thread's own variable starts with the thread's name and a colon.
    pub name: String,
    pub value: String,
}
