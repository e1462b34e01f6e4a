//! Tries to break an exercise, with answers that take no thought.

use smallscope_jobs::{Details, Status};

use crate::attempt::Attempt;
use crate::comments::Style;
use crate::engine::Engine;
use crate::parts::{Access, Sheet};
use crate::{ExerciseDetails, goals};

/// A sentence for each such answer that meets every goal, or a goal that is about one predicate.
pub(crate) fn warnings(starter: &Attempt<'_>) -> Vec<String> {
    let style = Style::of(&starter.exercise.engine);
    let with_each = |rewrite: &dyn Fn(&Sheet) -> Sheet| Vec::from_iter(starter.sheets.iter().map(rewrite));
    let mut answers = vec![
        ("The starter", starter.sheets.clone()),
        ("An empty answer", with_each(&emptied)),
        ("An answer with empty bodies", with_each(&|sheet| hollowed(sheet, style))),
    ];
    let mut is_task = Vec::new();
    #[cfg(feature = "alloy")]
    if let Engine::Alloy(_) = starter.exercise.engine {
        is_task = crate::alloy::class::comparisons(starter);
        for (name, formula) in [("An answer that is always true", ""), ("An answer that is always false", "some none")]
        {
            let main = crate::alloy::class::saying(starter, formula);
            answers.extend(main.map(|main| (name, [&[main], &starter.sheets[1..]].concat())));
        }
    }

    let mut warnings = Vec::new();
    let mut told = Vec::new();
    for (name, sheets) in answers {
        let mut attempt = starter.as_given();
        attempt.sheets = sheets;
        let Ok(Details::Exercise(details)) = goals::judge(&attempt, false).map(|report| report.details) else {
            continue;
        };
        let ExerciseDetails::Judgement(judgement) = *details else { continue };
        let goals = judgement.goals;
        if !goals.is_empty() && goals.iter().all(|goal| goal.status == Status::Success) {
            warnings.push(format!("{name} meets every goal."));
            break;
        }
        let met = goals.iter().zip(&is_task).filter(|(goal, is_task)| **is_task && goal.status == Status::Success);
        let news: Vec<String> =
            met.map(|(goal, _)| format!("`{}`", goal.name)).filter(|goal| !told.contains(goal)).collect();
        if !news.is_empty() {
            warnings.push(format!("{name} meets {}.", news.join(", ")));
        }
        told.extend(news);
    }
    warnings
}

fn emptied(sheet: &Sheet) -> Sheet {
    let mut empty = sheet.clone();
    empty.lines.iter_mut().filter(|line| line.access == Access::Open).for_each(|line| line.text.clear());
    empty
}

/// Without the open lines that lie wholly between braces.
fn hollowed(sheet: &Sheet, style: Style) -> Sheet {
    let mut hollow = sheet.clone();
    let mut depth = 0;
    for line in &mut hollow.lines {
        let code = style.split(&line.text).0;
        let was_inside = depth > 0;
        depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
        if was_inside && depth > 0 && line.access == Access::Open {
            line.text.clear();
        }
    }
    hollow
}
