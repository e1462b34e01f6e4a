//! Each multi-trace is a goal: the model must have it as a complete run, or must not if it is marked `REJECTED`.

use smallscope_jobs::traces::{AnalyzeOptions, Class, FileKind, Source, TracesDetails, TracesTask};
use smallscope_jobs::{Details, Status, Task};

use super::attempt::Attempt;
use super::comments::Style;
use super::goals::Question;
use super::parts::{Access, Sheet, comment, text_of};
use super::{ExerciseExpectation, ExerciseGoal, Refusable, refusal};

pub(super) fn hides_model(sheets: &[Sheet]) -> bool {
    sheets.iter().any(|sheet| sheet.has(Access::Hidden) && !is_trace(sheet))
}

pub(super) fn is_trace(sheet: &Sheet) -> bool {
    sheet.name.to_lowercase().ends_with(".htf")
}

fn says_rejected(line: &str) -> bool {
    comment(line) == Some("REJECTED")
}

/// Where the student writes the model, a multi-trace is the teacher's test of it, even if it was left open.
pub(super) fn guard(attempt: &Attempt<'_>) -> Refusable<()> {
    let sources = &attempt.exercise.sources;
    let has_ending = |sheet: &Sheet, ending: &str| sheet.name.to_lowercase().ends_with(ending);
    let with_ending = |ending| sources.iter().find(|source| has_ending(&source.sheet, ending));
    let diagram =
        || sources.iter().find(|source| FileKind::of(&source.sheet.name) == FileKind::Diagram && source.is_editable());
    if !with_ending(".hif").or_else(|| with_ending(".hsf")).or_else(diagram).is_some_and(|model| model.is_editable()) {
        return Ok(());
    }
    let essence = |sheet: &Sheet| Style::of(&attempt.exercise.engine).essence(&text_of(&sheet.lines));
    for (sheet, source) in attempt.sheets.iter().zip(sources).filter(|(sheet, _)| is_trace(sheet)) {
        let given = essence(&source.sheet);
        // One without actions is for the student to write.
        if given.contains(['!', '?']) && given != essence(sheet) {
            return Err(refusal(&sheet.name, 1, "this multi-trace tests the model, so it must stay as it is"));
        }
    }
    Ok(())
}

pub(super) fn questions<'a>(attempt: &'a Attempt<'a>) -> Vec<Question<'a>> {
    let pairs = attempt.sheets.iter().zip(&attempt.exercise.sources).filter(|(sheet, _)| is_trace(sheet));
    let questions = pairs.map(|(sheet, source)| {
        // The teacher's text decides, even where the student may edit it.
        let is_bad = source.sheet.lines.iter().any(|line| says_rejected(&line.text));
        Question {
            name: sheet.name.clone(),
            counts: true,
            ask: Box::new(move || ask(attempt, sheet, is_bad)),
            hints: None,
        }
    });
    questions.collect()
}

fn ask(attempt: &Attempt<'_>, sheet: &Sheet, is_bad: bool) -> ExerciseGoal {
    let mut options = AnalyzeOptions::default();
    options.inputs.traces = vec![Source::new(sheet.name.clone(), Vec::new())];
    let mut report = attempt.run(Task::Traces(TracesTask::Analyze(options)), None);
    if let Details::Traces(TracesDetails::Analysis(analysis)) = &report.details
        && report.status != Status::Undecided
    {
        let is_allowed = analysis.class == Some(Class::Accepted);
        report.status = if is_allowed == is_bad { Status::Finding } else { Status::Success };
    }
    let expectation = if is_bad { ExerciseExpectation::Rejected } else { ExerciseExpectation::Allowed };
    let mut goal = crate::goal::of(report, Some(expectation));
    if goal.status == Status::Finding {
        let shown = sheet.lines.iter().filter(|line| line.access != Access::Marker && !says_rejected(&line.text));
        goal.quote = Some(shown.map(|line| line.text.clone() + "\n").collect::<String>().trim().to_owned());
    } else if goal.status == Status::Success {
        // The run or the conflict would give away a hidden multi-trace.
        goal.report.details = Details::None;
    }
    goal
}
