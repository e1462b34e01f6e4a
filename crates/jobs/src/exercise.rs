//! What jobs and reports hold of an exercise. `smallscope-exercise` seals and judges it.

use serde::{Deserialize, Serialize};

use crate::{Job, Report, Status, Task};

/// Holds an [`ExerciseBrief`] as JSON.
pub const BRIEF_FILE: &str = "exercise.json";
/// Holds the teacher's files, compressed. That conceals them, but anyone who wants to can read them.
pub const SEALED_FILE: &str = "exercise.sealed";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
pub enum ExerciseTask {
    /// One report with the files that a student starts from, given the teacher's files or a student's.
    Seal,
    /// One report on an answer. Unlike an engine's own task, it leaves out the student's own commands.
    Judge,
    /// One report with the hints that a repair of the answer gives for the goal of that name.
    Hints { goal: String },
}

/// What the teacher says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct ExerciseBrief {
    pub version: u32,
    pub title: String,
    pub task: String,
    /// From the gentlest to the most telling.
    pub hints: Vec<String>,
    /// How far hints from a repair go: 0 for none, 1 for where, 2 for the kind of change, 3 for the change itself.
    pub computed_hints: u32,
    /// The engine, and the options that answers are judged with. Without it, the file endings decide.
    pub judge: Option<Task>,
}

impl ExerciseBrief {
    pub const VERSION: u32 = 1;
}

impl Default for ExerciseBrief {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            title: String::new(),
            task: String::new(),
            hints: Vec::new(),
            computed_hints: 2,
            judge: None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
pub enum ExerciseDetails {
    Handout(Box<ExerciseHandout>),
    Judgement(ExerciseJudgement),
    Hints { hints: Vec<String> },
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ExerciseHandout {
    /// The document that a student starts from.
    pub job: Job,
    /// The names of the files that have lines to edit.
    pub editable: Vec<String>,
    pub goals: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ExerciseJudgement {
    pub goals: Vec<ExerciseGoal>,
    /// The results of commands on lines that the student may edit. They do not count.
    #[cfg_attr(feature = "typescript", ts(type = "Array<Report>"))]
    pub extras: Vec<Report>,
    /// Whether [`ExerciseTask::Hints`] is worth asking.
    pub computes_hints: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ExerciseGoal {
    /// No two goals have the same.
    pub name: String,
    /// `success` if it is met.
    pub status: Status,
    /// What a right answer does with the counterexample, where that can be told.
    pub should_be: Option<ExerciseExpectation>,
    /// Why it is not met, if its own search finds no fault: the answer has left it nothing to find.
    pub objection: Option<String>,
    /// The counterexample, if it is a text of the teacher's.
    pub quote: Option<String>,
    /// The engine's own, without the text of hidden lines.
    #[cfg_attr(feature = "typescript", ts(type = "Report"))]
    pub report: Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ExerciseExpectation {
    Allowed,
    Rejected,
}
