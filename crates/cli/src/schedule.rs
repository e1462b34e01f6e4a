//! A schedule as one row per source line, with each thread's turn under its name.

use smallscope_jobs::Status;
use smallscope_jobs::schedule::{Schedule, ScheduleStep, ScheduleStepKind};
use smallscope_native::terminal::style::{self, ACCENT, DIM, NAME};
use smallscope_native::terminal::text::{one_line, pad};
use unicode_width::UnicodeWidthStr;

/// Longer source lines push their remarks to the right instead of everyone's.
const MOST_ALIGNED_WIDTH: usize = 48;

/// Styled lines for [`crate::present::View::details`].
pub fn render(schedule: &Schedule) -> Vec<String> {
    let name_of = |step: &ScheduleStep| schedule.threads.get(step.thread as usize).map_or("", String::as_str);
    let widest = |width: &dyn Fn(&ScheduleStep) -> usize| schedule.steps.iter().map(width).max().unwrap_or(0);
    let name_width = widest(&|step| name_of(step).width());
    let line_width = widest(&|step| step.line.to_string().len());
    let text_width = widest(&|step| step.text.width()).min(MOST_ALIGNED_WIDTH);
    let mut running = None;
    let rows = schedule.steps.iter().map(|step| {
        if step.kind == ScheduleStepKind::Gap {
            running = None;
            return format!("{DIM}... {}{DIM:#}", one_line(&step.text));
        }
        let name = if running.replace(step.thread) == Some(step.thread) { "" } else { name_of(step) };
        let name = pad(&one_line(name), name_width);
        let remarks = remarks(step, name_of(step));
        let text = pad(&one_line(&step.text), if remarks.is_empty() { 0 } else { text_width + 2 });
        let gap = if remarks.is_empty() || text.ends_with("  ") { "" } else { "  " };
        format!("{NAME}{name}{NAME:#}  {DIM}{:>line_width$} |{DIM:#} {text}{gap}{remarks}", step.line)
    });
    rows.collect()
}

fn remarks(step: &ScheduleStep, thread: &str) -> String {
    let own = format!("{thread}:");
    let changes: Vec<String> = step
        .changes
        .iter()
        .map(|change| format!("{} = {}", change.name.strip_prefix(&own).unwrap_or(&change.name), change.value))
        .collect();
    let changes = (!changes.is_empty()).then(|| format!("{ACCENT}{}{ACCENT:#}", one_line(&changes.join(", "))));
    let note = step.note.as_deref().map(one_line);
    let alarm = |word: &str| {
        let colour = style::of_status(Status::Finding);
        let cause = note.as_ref().map(|note| format!(": {note}"));
        Some(format!("{colour}{word}{}{colour:#}", cause.unwrap_or_default()))
    };
    let note = match step.kind {
        ScheduleStepKind::Fails => alarm("fails"),
        ScheduleStepKind::Waits => alarm("waits for ever"),
        ScheduleStepKind::Races => alarm("races"),
        _ => note.as_ref().map(|note| format!("{DIM}{note}{DIM:#}")),
    };
    changes.into_iter().chain(note).collect::<Vec<_>>().join("  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_named_once_per_turn() {
        let schedule = r#"{"threads": ["main", "worker"], "initial": [], "steps": [
            {"thread": 0, "line": 9, "text": "x = 1;", "kind": "runs", "changes": [{"name": "x", "value": "1"}]},
            {"thread": 0, "line": 10, "text": "go();", "kind": "runs", "changes": []},
            {"thread": 1, "line": 3, "text": "check(x);", "kind": "fails", "changes": [], "note": "x is 1"}]}"#;
        let rows = render(&serde_json::from_str(schedule).unwrap()).join("\n");
        let expected = "main     9 | x = 1;     x = 1\n        10 | go();\nworker   3 | check(x);  fails: x is 1";
        assert_eq!(anstream::adapter::strip_str(&rows).to_string(), expected);
    }
}
