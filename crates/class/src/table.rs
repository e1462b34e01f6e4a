//! The marks as a table.

use serde::{Deserialize, Serialize};
use smallscope_exercise::marking::Mark;
use smallscope_jobs::exercise::{ExerciseDetails, ExerciseGoal};
use smallscope_jobs::{Details, Report, Status};

use crate::Submission;

/// With their full-width forms, which some spreadsheets also take.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Solved,
    Unsolved,
    Undecided,
    Invalid,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Row {
    pub name: String,
    pub outcome: Outcome,
    /// One for each goal.
    pub marks: Vec<Mark>,
    pub remark: String,
}

impl Row {
    /// `report` is the judge's, or says why there is nothing to judge.
    pub fn new(goals: &[String], submission: &Submission, report: &Report) -> Self {
        let judged = judged_goals(report);
        let outcome = match report.status {
            Status::Success => Outcome::Solved,
            Status::Finding => Outcome::Unsolved,
            Status::Undecided => Outcome::Undecided,
            Status::Invalid => Outcome::Invalid,
        };
        let mark = |name: &String| judged.iter().find(|goal| goal.name == *name).map_or(Mark::Unjudged, Mark::of);
        let fault = report.diagnostics.first().map(|fault| match &*fault.file {
            "" => fault.message.clone(),
            file => format!("{file}:{}: {}", fault.range.line, fault.message),
        });
        let doubted = judged.iter().find(|goal| goal.status == Status::Undecided || goal.objection.is_some());
        let doubt = doubted.map(|goal| format!("{}: {}", goal.name, goal.report.message));
        let remarks = fault.or(doubt).into_iter().chain(report.notes.iter().chain(&submission.remarks).cloned());
        Self {
            name: visible(&submission.name),
            outcome,
            marks: goals.iter().map(mark).collect(),
            remark: visible(&Vec::from_iter(remarks).join(" ")),
        }
    }

    fn cells(&self) -> Vec<String> {
        let outcome = match self.outcome {
            Outcome::Solved => "solved",
            Outcome::Unsolved => "unsolved",
            Outcome::Undecided => "undecided",
            Outcome::Invalid => "invalid",
        };
        let met = self.marks.iter().filter(|mark| **mark == Mark::Met).count();
        let marks = self.marks.iter().map(|mark| match mark {
            Mark::Met => "1",
            Mark::Undecided => "?",
            Mark::Missed(_) | Mark::Unjudged => "0",
        });
        let summary = [self.name.clone(), outcome.to_owned(), met.to_string(), self.marks.len().to_string()];
        summary.into_iter().chain(marks.map(str::to_owned)).chain([self.remark.clone()]).collect()
    }
}

fn judged_goals(report: &Report) -> &[ExerciseGoal] {
    let Details::Exercise(details) = &report.details else { return &[] };
    let ExerciseDetails::Judgement(judgement) = &**details else { return &[] };
    &judgement.goals
}

/// Each row has a mark for each goal.
pub fn csv(goals: &[String], rows: &[Row]) -> String {
    let titles = ["submission", "verdict", "met", "goals"].map(str::to_owned);
    let header = titles.into_iter().chain(goals.iter().cloned()).chain(["remark".to_owned()]).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for cells in [header].into_iter().chain(rows.iter().map(Row::cells)) {
        writer.write_record(cells.iter().map(|cell: &String| inert(cell))).expect("all rows are equally long");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("the cells are text")
}

/// On one line, and without the characters that would steer a terminal or reorder the text around them.
fn visible(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let shown = |character: char| match character {
        '\t' => ' ',
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(shown).collect()
}

/// Puts an apostrophe wherever a formula could begin: at the start, and after whatever a spreadsheet may split at.
pub fn inert(cell: &str) -> String {
    let mut text = String::new();
    let mut is_at_start = true;
    for character in visible(cell).chars() {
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
