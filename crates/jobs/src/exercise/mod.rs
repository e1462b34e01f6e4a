//! Exercises, for every engine.
//!
//! A teacher's exercise is a job's files with [`BRIEF_FILE`] beside them, and with comments that lock or hide lines.
//! Sealing gives the student's files: the same without the hidden lines, and [`SEALED_FILE`], which holds the teacher's.
//! So an exercise travels in whatever carries files, and any job that has that file is judged as an answer.

#![cfg_attr(not(feature = "default"), allow(dead_code, reason = "no one engine uses it all"))]

#[cfg(feature = "alloy")]
mod alloy;
#[cfg(feature = "alpha")]
mod alpha;
mod answers;
mod attempt;
mod comments;
mod goals;
mod guards;
mod layout;
mod names;
mod parts;
mod programs;
mod secrets;
mod setting;
mod traces;

use serde::{Deserialize, Serialize};

use crate::alloy::AlloyTask;
use crate::runner::Runner;
use crate::{Details, File, Job, Report, Status, Task, Verdict};
use attempt::Attempt;
use setting::Exercise;

/// Holds an [`ExerciseBrief`] as JSON.
pub const BRIEF_FILE: &str = "exercise.json";
/// Holds the teacher's files, compressed. That conceals them, but anyone who wants to can read them.
pub const SEALED_FILE: &str = "exercise.sealed";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verb", content = "options", rename_all = "lowercase")]
#[non_exhaustive]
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
#[non_exhaustive]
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
    const VERSION: u32 = 1;
}

impl Default for ExerciseBrief {
    fn default() -> Self {
        let (title, task, hints) = Default::default();
        Self { version: Self::VERSION, title, task, hints, computed_hints: 2, judge: None }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "view", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExerciseDetails {
    Handout(Box<ExerciseHandout>),
    Judgement(ExerciseJudgement),
    Hints { hints: Vec<String> },
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ExerciseHandout {
    /// The document that a student starts from.
    pub job: Job,
    /// The names of the files that have lines to edit.
    pub editable: Vec<String>,
    pub goals: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ExerciseJudgement {
    pub goals: Vec<ExerciseGoal>,
    /// The results of commands on lines that the student may edit. They do not count.
    pub extras: Vec<Report>,
    /// Whether [`ExerciseTask::Hints`] is worth asking.
    pub computes_hints: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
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
    pub report: Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ExerciseExpectation {
    Allowed,
    Rejected,
}

/// The error is the report of bad input.
type Outcome<T> = Result<T, Box<Report>>;

/// Whether these files are a teacher's, which students must not be given as they are: they have a brief or hidden text,
/// and are not sealed.
pub fn is_teachers_copy(files: &[File]) -> bool {
    let hides = |exercise: Exercise| exercise.sources.iter().any(setting::Source::has_hidden_text);
    let has = |name: &str| files.iter().any(|file| file.name == name);
    !has(SEALED_FILE) && (has(BRIEF_FILE) || Exercise::read(files).is_ok_and(hides))
}

/// Whether some line of these files is marked as locked, hidden or open.
pub fn has_markers(files: &[File]) -> bool {
    let is_marked = |source: &setting::Source| source.has_hidden_text() || source.sheet.has(parts::Access::Marker);
    Exercise::read(files).is_ok_and(|exercise| exercise.sources.iter().any(is_marked))
}

/// Whether [`run`] is for this job.
pub(crate) fn concerns(job: &Job) -> bool {
    matches!(job.task, Task::Exercise(_)) || job.files.iter().any(is_own_file)
}

fn is_own_file(file: &File) -> bool {
    [BRIEF_FILE, SEALED_FILE].contains(&&*file.name)
}

pub(crate) fn run(runner: &Runner<'_>) {
    let job = runner.job;
    let is_teachers = !matches!(job.task, Task::Exercise(_)) && job.files.iter().all(|file| file.name != SEALED_FILE);
    // To the engines, the teacher's files are ordinary ones. Help in the editor sees only what the student does.
    if is_teachers || matches!(job.task, Task::Alloy(AlloyTask::Describe(_) | AlloyTask::Complete(_))) {
        let files = job.files.iter().filter(|file| !is_own_file(file)).cloned().collect();
        return crate::run(&Job { limits: job.limits.clone(), ..Job::new(job.task.clone(), files) }, runner.host);
    }
    let report = Exercise::read(&job.files).and_then(|exercise| {
        if job.task == Task::Exercise(ExerciseTask::Seal) {
            return exercise.hand_out(runner);
        }
        let attempt = Attempt::new(&exercise, &job.files, runner)?;
        let report = match &job.task {
            Task::Exercise(ExerciseTask::Hints { goal }) => goals::hints(&attempt, goal),
            task if *task == exercise.engine.inspection() => attempt.admit(),
            task => goals::judge(&attempt, !matches!(task, Task::Exercise(_))),
        };
        Ok(attempt.as_handed_in(report.unwrap_or_else(|report| *report)))
    });
    runner.report(report.unwrap_or_else(|report| *report));
}

fn answer(file: &str, message: &str, details: ExerciseDetails) -> Report {
    let report = Report::new(file, Verdict::Ok, Status::Success, message.to_owned());
    Report { details: Details::Exercise(Box::new(details)), ..report }
}

fn refusal(file: &str, line: usize, cause: &str) -> Box<Report> {
    let mut report = Report::unreadable(file, cause);
    let range = &mut report.diagnostics[0].range;
    (range.line, range.end_line) = (line as u32, line as u32);
    Box::new(report)
}
