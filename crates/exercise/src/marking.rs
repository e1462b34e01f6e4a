//! What a teacher asks about an exercise and a class's answers to it. Nothing here is for students.

use serde::{Deserialize, Serialize};
use smallscope_jobs::{Details, File, Host, Job, Limits, Report, Status, Task};

use crate::attempt::Attempt;
use crate::engine::Engine;
use crate::runner::Runner;
use crate::setting::Exercise;
use crate::{
    ExerciseGoal, ExerciseHandout, ExerciseTask, Refusable, SEALED_FILE, goals, groups, is_own_file, refusal, shortcuts,
};

/// An answer that takes no thought and needs longer than this to be judged is no shortcut.
const SECONDS_PER_SHORTCUT: f64 = 2.0;

/// An exercise as it is marked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Scheme {
    /// What a student starts from, but with the lines for marking only in its sealed file.
    pub job: Job,
    /// The names of the files that have lines to edit.
    pub editable: Vec<String>,
    pub goals: Vec<String>,
    /// Those of the goals that are not in the students' link.
    pub marking_only: Vec<String>,
    /// It was made from the students' copy, and the teacher's has more.
    pub is_partial: bool,
}

/// How an answer fares on one goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "is", content = "symptom", rename_all = "lowercase")]
pub enum Mark {
    Met,
    /// With a text that is the same for answers that fail alike. It is empty where meanings are compared instead.
    Missed(String),
    Undecided,
    /// The answer has errors, or breaks the rules.
    Unjudged,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MarkedAnswer"))]
pub struct Answer {
    pub files: Vec<File>,
    /// One for each goal.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Mistakes {
    pub goal: String,
    /// The largest first.
    pub groups: Vec<Group>,
}

/// Answers that miss a goal in the same way.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Group {
    /// Indices of the answers, in rising order.
    pub members: Vec<u32>,
    pub typical: u32,
    /// The code of the typical answer that bears on the goal.
    pub code: String,
    /// False if a limit ended its comparison, so that another group may mean the same.
    pub is_compared: bool,
}

impl Mark {
    pub fn of(goal: &ExerciseGoal) -> Self {
        match goal.status {
            Status::Success => Self::Met,
            Status::Undecided => Self::Undecided,
            _ => Self::Missed(goal.objection.clone().unwrap_or_else(|| symptom(goal))),
        }
    }
}

fn symptom(goal: &ExerciseGoal) -> String {
    match &goal.report.details {
        #[cfg(feature = "alloy")]
        Details::AlloyRun(_) => String::new(),
        #[cfg(feature = "alpha")]
        Details::Alpha(smallscope_jobs::alpha::AlphaDetails::Check(check)) => {
            format!("{:?}", check.counterexamples.first().map(|found| &found.bindings))
        }
        // The numbers of lines and of states are each answer's own.
        _ => {
            format!("{:?} {}", goal.report.verdict, goal.report.message.replace(|sign: char| sign.is_ascii_digit(), ""))
        }
    }
}

/// Lends `work` the exercise of these files. No other file is read.
fn with_exercise<T>(
    job: &Job,
    host: &dyn Host,
    work: impl FnOnce(&Exercise, &Runner<'_>) -> Refusable<T>,
) -> Refusable<T> {
    work(&Exercise::read(&job.files)?, &Runner::new(job, host, &|_| None))
}

impl Scheme {
    /// From the teacher's files, or from a student's. The error is the report of what is wrong with the exercise.
    pub fn new(files: Vec<File>, limits: Limits, host: &dyn Host) -> Result<Self, Box<Report>> {
        let mut sealing = Job::new(Task::Exercise(ExerciseTask::Seal), files);
        sealing.limits = limits;
        with_exercise(&sealing, host, |exercise, runner| {
            let ExerciseHandout { mut job, editable, goals: handed_out } = exercise.hand_out(runner)?;
            let goals = goals::names(&Attempt::starter(exercise, runner))?;
            if goals.is_empty() {
                let cause = "this is the students' copy, and all goals are for marking only; use the teacher's";
                return Err(refusal(exercise.name(), 1, cause));
            }
            job.files.retain(|file| !is_own_file(file));
            job.files.extend(exercise.own_files()?);
            let marking_only = goals.iter().filter(|goal| !handed_out.contains(goal)).cloned().collect();
            Ok(Self { job, editable, goals, marking_only, is_partial: exercise.withholds })
        })
    }

    /// The job that judges an answer against this exercise, whatever the answer says that the exercise is.
    pub fn judging(&self, answer: &[File]) -> Job {
        let sealed = self.job.files.iter().filter(|file| file.name == SEALED_FILE);
        let mut job = Job::new(Task::Exercise(ExerciseTask::Judge), sealed.chain(answer).cloned().collect());
        job.limits = self.job.limits.clone();
        job
    }

    /// A warning for each answer that meets goals without any work: the starter, an empty one, or a trivial one.
    pub fn shortcuts(&self, host: &dyn Host) -> Vec<String> {
        let mut job = self.judging(&[]);
        job.limits.timeout = Some(SECONDS_PER_SHORTCUT);
        with_exercise(&job, host, |exercise, runner| Ok(shortcuts::warnings(&Attempt::starter(exercise, runner))))
            .unwrap_or_default()
    }

    /// One for each goal. In Alloy a group's answers have the same counterexamples, and elsewhere the same symptom.
    pub fn mistakes(&self, answers: &[Answer], host: &dyn Host) -> Vec<Mistakes> {
        let group =
            |exercise: &Exercise, runner: &Runner<'_>| Ok(groups::mistakes(exercise, &self.goals, answers, runner));
        with_exercise(&self.judging(&[]), host, group).unwrap_or_default()
    }

    /// The verdict on one goal. In Alloy, its counterexample is the smallest.
    pub fn explain(&self, answer: &[File], goal: &str, host: &dyn Host) -> Result<ExerciseGoal, Box<Report>> {
        with_exercise(&self.judging(answer), host, |exercise, runner| {
            let attempt = Attempt::new(exercise, answer, runner)?;
            let (number, question) = goals::named(&attempt, goal)?;
            let mut goal = question.verdict(&attempt);
            #[cfg(feature = "alloy")]
            if let Engine::Alloy(options) = &exercise.engine {
                crate::alloy::class::shrink(&attempt, options, number, &mut goal);
            }
            Ok(goal)
        })
    }

    /// A sentence with a change after which an answer meets a goal, if one is found in a few seconds.
    pub fn repair(&self, answer: &[File], goal: &str, host: &dyn Host) -> Option<String> {
        let last_hint = |exercise: &Exercise, runner: &Runner<'_>| {
            let attempt = Attempt::new(exercise, answer, runner)?;
            let (_, question) = goals::named(&attempt, goal)?;
            Ok(question.hints.and_then(|compute| compute().pop()))
        };
        with_exercise(&self.judging(answer), host, last_hint).ok()?
    }
}
