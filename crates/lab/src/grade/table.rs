//! The grades as CSV.

use smallscope_jobs::exercise::ExerciseDetails;
use smallscope_jobs::{Details, Report, Status};
use smallscope_native::terminal::text::one_line;

/// With their full-width forms, which some spreadsheets also take.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn csv(goals: &[String], reports: &[Report]) -> String {
    let titles = ["submission", "verdict", "met", "goals"].map(str::to_owned);
    let header = titles.into_iter().chain(goals.iter().cloned()).chain(["remark".to_owned()]).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for cells in [header].into_iter().chain(reports.iter().map(|report| row(goals, report))) {
        writer.write_record(cells.iter().map(|cell: &String| inert(cell))).expect("all rows are equally long");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("the cells are text")
}

fn row(goals: &[String], report: &Report) -> Vec<String> {
    let judged = match &report.details {
        Details::Exercise(details) => match &**details {
            ExerciseDetails::Judgement(judgement) => &judgement.goals[..],
            _ => &[],
        },
        _ => &[],
    };
    let verdict = match report.status {
        Status::Success => "solved",
        Status::Finding => "unsolved",
        Status::Undecided => "undecided",
        Status::Invalid => "invalid",
    };
    let met = judged.iter().filter(|goal| goal.status == Status::Success).count();
    let marks = goals.iter().map(|name| match judged.iter().find(|goal| goal.name == *name).map(|goal| goal.status) {
        Some(Status::Success) => "1",
        Some(Status::Undecided) => "?",
        _ => "0",
    });
    let fault = report.diagnostics.first().map(|fault| match &*fault.file {
        "" => fault.message.clone(),
        file => format!("{file}:{}: {}", fault.range.line, fault.message),
    });
    let doubted = judged.iter().find(|goal| goal.status == Status::Undecided || goal.objection.is_some());
    let doubt = doubted.map(|goal| format!("{}: {}", goal.name, goal.report.message));
    let warnings = report
        .warnings
        .iter()
        .map(|warning| format!("{}:{}:{}: {}", warning.file, warning.line, warning.column, warning.message));
    let remarks: Vec<String> =
        fault.or(doubt).into_iter().chain(report.notes.iter().cloned()).chain(warnings).collect();
    let summary = [report.file.clone(), verdict.to_owned(), met.to_string(), goals.len().to_string()];
    summary.into_iter().chain(marks.map(str::to_owned)).chain([remarks.join(" ")]).collect()
}

/// Puts an apostrophe wherever a formula could begin: at the start, and after whatever a spreadsheet may split at.
fn inert(cell: &str) -> String {
    let mut text = String::new();
    let mut is_at_start = true;
    for character in one_line(cell).replace('\t', " ").chars() {
        text.extend((is_at_start && FORMULA_STARTS.contains(&character)).then_some('\''));
        text.push(character);
        let is_skipped = character.is_whitespace() || matches!(character, '"' | '\u{feff}');
        is_at_start = matches!(character, ';' | ',') || is_at_start && is_skipped;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_cell_can_become_a_formula() {
        for (cell, expected) in [
            ("=1+1", "'=1+1"),
            ("\t @SUM(A1)", "  '@SUM(A1)"),
            ("a;-2,\"+3", "a;'-2,\"'+3"),
            ("a\n=1", "a␊=1"),
            ("＝1", "'＝1"),
            ("anna-lena@example.org", "anna-lena@example.org"),
        ] {
            assert_eq!(inert(cell), expected);
        }
    }
}
