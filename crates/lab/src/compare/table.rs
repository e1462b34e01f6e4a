//! The results of a comparison, judged against the truth.

use serde::{Deserialize, Serialize};

use super::checkers::Answer;

/// A program to check.
pub struct Subject {
    pub name: String,
    pub file_name: String,
    pub snippet: String,
    pub context: String,
    pub bound: Option<String>,
    pub source: String,
}

impl Subject {
    /// As in `loop(10)`.
    pub fn place(&self) -> String {
        self.bound.as_ref().map_or_else(|| self.context.clone(), |bound| format!("{}({bound})", self.context))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cell {
    pub answer: Answer,
    pub ms: f64,
    /// Of a bug that the built-in checker found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
}

pub struct Row<'a> {
    pub subject: &'a Subject,
    /// The built-in checker's.
    pub truth: Cell,
    pub cells: Vec<Cell>,
}

pub struct Table<'a> {
    pub checkers: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judgement {
    Right,
    Miss,
    FalseAlarm,
}

/// As in the JSON.
pub fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

impl Row<'_> {
    pub fn verdict(&self) -> &'static str {
        match self.truth.answer {
            Answer::Bug => "bug",
            Answer::None => "safe",
            Answer::Unsupported => "unsupported",
            Answer::Crash => "error",
            Answer::Timeout | Answer::Absent => "unknown",
        }
    }

    /// The kind of bug, or else the verdict.
    pub fn truth_name(&self) -> &str {
        self.truth.kind.as_deref().unwrap_or(self.verdict())
    }

    /// `None` if the checker gave no verdict or the truth is not known.
    pub fn judge(&self, cell: &Cell) -> Option<Judgement> {
        match (self.truth.answer, cell.answer) {
            (Answer::Bug, Answer::Bug) | (Answer::None, Answer::None) => Some(Judgement::Right),
            (Answer::Bug, Answer::None) => Some(Judgement::Miss),
            (Answer::None, Answer::Bug) => Some(Judgement::FalseAlarm),
            _ => None,
        }
    }

    /// As in `miss, 12 ms`.
    pub fn describe(&self, cell: &Cell) -> String {
        let word = match self.judge(cell) {
            Some(Judgement::Miss) => "miss".to_owned(),
            Some(Judgement::FalseAlarm) => "false alarm".to_owned(),
            _ if cell.answer == Answer::Absent => return "absent".to_owned(),
            _ => name_of(cell.answer),
        };
        format!("{word}, {:.0} ms", cell.ms)
    }
}

impl Table<'_> {
    /// Runs of rows with one snippet.
    pub fn sections(&self) -> impl Iterator<Item = (&str, &[Row<'_>])> {
        let sections = self.rows.chunk_by(|first, second| first.subject.snippet == second.subject.snippet);
        sections.map(|rows| (&rows[0].subject.snippet[..], rows))
    }

    pub fn headline(&self) -> String {
        let count = |answer| self.rows.iter().filter(|row| row.truth.answer == answer).count();
        let programs = self.rows.len();
        let buggy = count(Answer::Bug);
        let safe = count(Answer::None);
        format!(
            "{programs} programs: {buggy} with a bug, {safe} safe, {} undecided, by smallscope's checker",
            programs - buggy - safe
        )
    }

    /// A row of headings, then one for each checker.
    pub fn summary(&self) -> Vec<Vec<String>> {
        let headings =
            ["checker", "bugs found", "misses", "false alarms", "unsupported", "crashes", "timeouts", "seconds"];
        let rows = self.checkers.iter().enumerate().map(|(column, name)| {
            let cells = || self.rows.iter().map(|row| (row.judge(&row.cells[column]), &row.cells[column]));
            if cells().all(|(_, cell)| cell.answer == Answer::Absent) {
                return vec![(*name).to_owned(), "absent".to_owned()];
            }
            let judged = |wanted, answer| {
                cells().filter(|(judgement, cell)| *judgement == wanted && cell.answer == answer).count()
            };
            let counts = [
                judged(Some(Judgement::Right), Answer::Bug),
                judged(Some(Judgement::Miss), Answer::None),
                judged(Some(Judgement::FalseAlarm), Answer::Bug),
                judged(None, Answer::Unsupported),
                judged(None, Answer::Crash),
                judged(None, Answer::Timeout),
            ];
            let seconds = format!("{:.2}", cells().map(|(_, cell)| cell.ms).sum::<f64>() / 1000.0);
            [(*name).to_owned()].into_iter().chain(counts.map(|count| count.to_string())).chain([seconds]).collect()
        });
        [headings.map(str::to_owned).to_vec()].into_iter().chain(rows).collect()
    }
}
