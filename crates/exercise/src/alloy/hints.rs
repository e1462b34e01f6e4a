//! Hints from a repair of the student's own text.

use smallscope_alloy::model::ROOT_FILE;
use smallscope_alloy_syntax::ast::Function;
use smallscope_alloy_syntax::toggle_mark;
use smallscope_core::{Edit, apply_edits};
use smallscope_jobs::alloy::{AlloyTask, RepairKind, RepairOptions};
use smallscope_jobs::{Details, File, Task};

use super::reading::Reading;
use crate::attempt::{Attempt, run_within};
use crate::goals::SECONDS_FOR_HINTS;
use crate::parts::Access;

/// Repairs the predicate that one command is about, for that command alone.
pub(super) fn hints(attempt: &Attempt<'_>, reading: &Reading, index: usize, no_overflow: bool) -> Option<Vec<String>> {
    let model = &reading.model;
    let source = &reading.model.sources[ROOT_FILE];
    let subject = reading.syntax_of(reading.comparison(&model.commands[index])?.subject);
    let Function { name, body, .. } = subject.filter(|subject| subject.body.span.file == ROOT_FILE)?;
    let mut edits = toggle_mark(&model.syntax, &source.text, body.span).ok()?;
    for (_, command) in model.syntax.commands.iter().enumerate().filter(|(other, _)| *other != index) {
        let span = command.label.as_ref().map_or(command.span, |label| label.span.to(command.span));
        edits.push(Edit { span, text: "\n".repeat(model.sources.text(span).matches('\n').count()) });
    }
    let is_hidden = |function: &&Function| {
        reading
            .layout
            .definition(function.name.span, function.body.span)
            .is_some_and(|site| site.access == Access::Hidden)
    };
    let mut options = RepairOptions::default();
    options.no_overflow = Some(no_overflow);
    options.oracle =
        model.syntax.functions.iter().filter(is_hidden).map(|function| function.name.text.clone()).collect();
    let task = Task::Alloy(AlloyTask::Repair(options));
    let files = attempt.files_with(Some(File { name: source.name.clone(), text: apply_edits(&source.text, &edits) }));
    let mut limits = attempt.runner.job.limits.clone();
    limits.timeout = Some(SECONDS_FOR_HINTS);
    let Details::AlloyRepair(repair) = run_within(task, files, limits, attempt.runner).details else { return None };
    let change = repair.best.changes.first()?;

    let [before, after] = [&change.before, &change.after].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let start = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let tails = before[start..].iter().rev().zip(after[start..].iter().rev());
    let suspect = &before[start..before.len() - tails.take_while(|(old, new)| old == new).count()];
    let place = match suspect {
        [] => format!("`{}` lacks something, but what it has can stay.", name.text),
        _ => format!("In `{}`, look at `{}`.", name.text, suspect.join(" ")),
    };
    let operators: Vec<&str> = change.operators.iter().map(|operator| &*operator.description).collect();
    let kind = match change.kind {
        RepairKind::Edit => format!("It is enough to {}.", operators.join(", and ")),
        RepairKind::Hole => "One part needs another expression; the rest can stay.".to_owned(),
        RepairKind::Rewrite => "No small edit helps, so start it afresh.".to_owned(),
    };
    Some(vec![place, kind, format!("This passes: `{}`.", after.join(" "))])
}
