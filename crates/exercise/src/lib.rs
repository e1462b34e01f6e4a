//! Exercises, for every engine.
//!
//! A teacher's exercise is a job's files with [`BRIEF_FILE`] beside them, and with comments that lock or hide lines.
//! Sealing gives the student's files: the same without the hidden lines, and [`SEALED_FILE`], which holds the teacher's.
//! So an exercise travels in whatever carries files, and any job that has that file is judged as an answer.
//! [`marking`] has what a teacher asks of a whole class.

#![cfg_attr(
    not(feature = "default"),
    allow(unused, unreachable_patterns, irrefutable_let_patterns, reason = "no one engine uses it all")
)]

#[cfg(feature = "alloy")]
mod alloy;
#[cfg(feature = "alpha")]
mod alpha;
mod answers;
mod attempt;
mod comments;
mod engine;
mod goal;
mod goals;
mod groups;
mod guards;
mod layout;
pub mod marking;
mod names;
mod parts;
#[cfg(any(feature = "threads", feature = "go"))]
mod programs;
mod runner;
mod secrets;
mod setting;
mod shortcuts;
#[cfg(feature = "traces")]
mod traces;

use attempt::Attempt;
use runner::Runner;
use setting::Exercise;
use smallscope_jobs::exercise::{
    BRIEF_FILE, ExerciseBrief, ExerciseDetails, ExerciseExpectation, ExerciseGoal, ExerciseHandout, ExerciseJudgement,
    ExerciseTask, SEALED_FILE,
};
use smallscope_jobs::{Details, File, Host, Job, Report, Status, Task, Verdict, command};

/// The error is the report of bad input.
type Refusable<T> = Result<T, Box<Report>>;

/// Whether these files are a teacher's, which students must not be given as they are: they have lines for marking only,
/// or they have a brief or hidden text and are not sealed.
pub fn is_teachers_copy(files: &[File]) -> bool {
    let hides = |exercise: Exercise| exercise.sources.iter().any(setting::Source::has_hidden_text);
    let has = |name: &str| files.iter().any(|file| file.name == name);
    if has(SEALED_FILE) {
        return Exercise::read(files).is_ok_and(|exercise| exercise.has_marking());
    }
    has(BRIEF_FILE) || Exercise::read(files).is_ok_and(hides)
}

/// Whether some line of these files is marked as locked, hidden or open.
pub fn has_markers(files: &[File]) -> bool {
    let is_marked = |source: &setting::Source| source.has_hidden_text() || source.sheet.has(parts::Access::Marker);
    Exercise::read(files).is_ok_and(|exercise| exercise.sources.iter().any(is_marked))
}

/// As [`command::line`], but for an answer the line that judges it. `grade` takes each source that it is given for one
/// student's, so an answer of several files has none.
pub fn command_line(job: &Job) -> Option<String> {
    if job.files.iter().all(|file| file.name != SEALED_FILE) {
        return command::line(job);
    }
    let exercise = Exercise::read(&job.files).ok()?;
    let found = answers::find(&exercise, &job.files).ok()?;
    let mut edited = exercise.sources.iter().zip(found).filter(|(source, _)| source.is_editable());
    match (edited.next(), edited.next()) {
        (Some((_, Some(only))), None) => {
            Some(format!("smallscope grade . {}", command::quoted(&format!("./{}", only.name))?))
        }
        _ => None,
    }
}

fn is_own_file(file: &File) -> bool {
    [BRIEF_FILE, SEALED_FILE].contains(&&*file.name)
}

/// Runs a job as [`smallscope_jobs::run`] does, but judges it as an answer if it has the files of an exercise.
pub fn run(job: &Job, host: &dyn Host) {
    let is_exercise = matches!(job.task, Task::Exercise(_)) || job.files.iter().any(is_own_file);
    if !is_exercise || job.files.is_empty() {
        return smallscope_jobs::run(job, host);
    }
    let imports = &|path: &str| host.read(path);
    let runner = &Runner::new(job, host, imports);
    let is_teachers = !matches!(job.task, Task::Exercise(_)) && job.files.iter().all(|file| file.name != SEALED_FILE);
    // To the engines, the teacher's files are ordinary ones. Help in the editor sees only what the student does.
    if is_teachers || asks_about_a_place(&job.task) {
        let mut plain = job.clone();
        plain.files.retain(|file| !is_own_file(file));
        return smallscope_jobs::run(&plain, host);
    }
    let report = Exercise::read(&job.files).and_then(|exercise| {
        if job.task == Task::Exercise(ExerciseTask::Seal) {
            let handout = ExerciseDetails::Handout(Box::new(exercise.hand_out(runner)?));
            return Ok(answer(exercise.name(), "The exercise is ready.", handout));
        }
        let attempt = Attempt::new(&exercise, &job.files, runner)?;
        let report = match &job.task {
            Task::Exercise(ExerciseTask::Hints { goal }) => goals::hints(&attempt, goal),
            task if *task == exercise.engine.inspection() => attempt.admit(),
            task => goals::judge(&attempt, !matches!(task, Task::Exercise(_))),
        };
        Ok(attempt.as_handed_in(report.unwrap_or_else(|report| *report)))
    });
    host.report(Report { ms: runner.ms(), ..report.unwrap_or_else(|report| *report) });
}

/// As [`smallscope_jobs::reports`], with [`run`].
pub fn reports(job: &Job) -> Vec<Report> {
    smallscope_jobs::collect(|host| run(job, host))
}

fn asks_about_a_place(task: &Task) -> bool {
    task.listing().is_some_and(|listing| ["describe", "complete"].contains(&listing.verb().as_str()))
}

fn answer(file: &str, message: &str, details: ExerciseDetails) -> Report {
    let report = Report::new(file, Verdict::Ok, Status::Success, message.to_owned());
    Report { details: Details::Exercise(Box::new(details)), ..report }
}

fn refusal(file: &str, line: usize, cause: &str) -> Box<Report> {
    let mut report = Report::unreadable(file, cause);
    let range = &mut report.diagnostics[0].range;
    range.line = line as u32;
    range.end_line = line as u32;
    Box::new(report)
}
