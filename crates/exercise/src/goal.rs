//! The verdict on one goal.

use smallscope_jobs::{Report, Status, Verdict};

use crate::{ExerciseExpectation, ExerciseGoal};

/// Met if the report is a success.
pub(crate) fn of(report: Report, should_be: Option<ExerciseExpectation>) -> ExerciseGoal {
    let should_be = should_be.filter(|_| report.status == Status::Finding);
    ExerciseGoal { name: String::new(), status: report.status, should_be, objection: None, quote: None, report }
}

/// Not met, or undecided, although its own search found no fault. The report may have a witness.
pub(crate) fn objecting(report: Report, status: Status, objection: String) -> ExerciseGoal {
    let report = Report { status, message: objection.clone(), ..report };
    ExerciseGoal { objection: Some(objection), ..of(report, None) }
}

/// As [`objecting`], with no witness.
pub(crate) fn doubting(file: &str, status: Status, objection: String) -> ExerciseGoal {
    let verdict = if status == Status::Finding { Verdict::Unsolved } else { Verdict::Unknown };
    objecting(Report::new(file, verdict, status, String::new()), status, objection)
}
