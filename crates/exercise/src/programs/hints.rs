//! Hints from a repair of a C program.

use smallscope_jobs::threads::{ThreadsDetails, ThreadsRepairOptions, ThreadsTask, ThreadsVerifyOptions};
use smallscope_jobs::{Details, Task, Verdict};

use super::with_headers;
use crate::attempt::{Attempt, run_within};
use crate::comments::Style;
use crate::goals::SECONDS_FOR_HINTS;
use crate::parts::{Access, Line, Sheet, text_of, words};

pub(super) fn hints(attempt: &Attempt<'_>, sheet: &Sheet, options: &ThreadsVerifyOptions) -> Option<Vec<String>> {
    // A comment would move with the statement after it.
    let mut bare = sheet.clone();
    bare.lines.iter_mut().filter(|line| line.access == Access::Marker).for_each(|line| line.text.clear());
    let mut repairing = ThreadsRepairOptions::default();
    repairing.program = options.program.clone();
    let mut limits = attempt.runner.job.limits.clone();
    limits.timeout = Some(SECONDS_FOR_HINTS);
    let report =
        run_within(Task::Threads(ThreadsTask::Repair(repairing)), with_headers(attempt, &bare), limits, attempt.runner);
    let (Verdict::Repaired, Details::Threads(ThreadsDetails::Repair(repair))) = (report.verdict, report.details) else {
        return None;
    };
    let mut repaired = Sheet::new(&sheet.name, &repair.source?);
    // Where its mutex is declared is up to the student.
    let declares =
        |text: &str| text.contains("pthread_mutex_t") && words(text).any(|word| Some(word) == repair.mutex.as_deref());
    repaired.lines.retain(|line| !declares(&line.text) || sheet.lines.iter().any(|own| own.text == line.text));
    // A repair that needs a locked line is no help.
    let essence = |lines: &[Line]| Style::of(&attempt.exercise.engine).essence(&text_of(lines));
    let whole = essence(&repaired.lines);
    let mut parts = sheet.fixed_parts().into_iter().map(|part| essence(&bare.lines[part]));
    parts.try_fold(&*whole, |rest, part| Some(rest.split_once(&part)?.1))?;

    let written = |sheet: &Sheet| -> Vec<(usize, String)> {
        let numbered = (1..).zip(&sheet.lines).map(|(number, line)| (number, line.text.trim().to_owned()));
        numbered.filter(|(_, text)| !text.is_empty()).collect()
    };
    let ((line, _), _) = written(&bare).into_iter().zip(written(&repaired)).find(|(old, new)| old.1 != new.1)?;
    let kind = match (repair.moves > 0, repair.sections > 0) {
        (true, false) => "Putting statements in another order is enough.",
        (false, _) => "Something there has to happen in one piece, with no other thread in between.",
        (true, true) => "The order has to change, and something has to happen in one piece.",
    };
    Some(vec![format!("Look at line {line} and what follows it."), kind.to_owned(), repair.changes.join(". ") + "."])
}
