//! The rounds of one or two searches, side by side, as plain text.

use smallscope_jobs::threads::{ThreadsRound, ThreadsSearch};
use smallscope_native::terminal::text::{counted, milliseconds, pad};
use unicode_width::UnicodeWidthStr;

const TABLE_WIDTH: usize = 116;

/// Paragraphs, each with the indentation of its first line.
type Cell = Vec<(usize, String)>;

pub fn table(searches: &[ThreadsSearch]) -> Vec<String> {
    let width = TABLE_WIDTH / searches.len().max(1) - 2;
    let row = |cell: &dyn Fn(&ThreadsSearch) -> Cell| {
        let cells: Vec<Vec<String>> = searches.iter().map(|search| wrap(cell(search), width)).collect();
        let height = cells.iter().map(Vec::len).max().unwrap_or(0);
        (0..height).map(move |line| {
            let parts: Vec<String> =
                cells.iter().map(|cell| pad(cell.get(line).map_or("", String::as_str), width)).collect();
            parts.join(" | ").trim_end().to_owned()
        })
    };
    let rule = || row(&|_| vec![(0, "-".repeat(width))]);
    let mut lines: Vec<String> = rule().chain(row(&summary)).chain(rule()).chain(row(&learning)).collect();
    for index in 0..searches.iter().map(|search| search.rounds.len()).max().unwrap_or(0) {
        lines.extend(row(&|search| search.rounds.get(index).map(round).unwrap_or_default()));
    }
    lines.extend(rule());
    lines
}

fn summary(search: &ThreadsSearch) -> Cell {
    let rounds = counted(search.round_count.into(), "round");
    let states = counted(search.states, "state");
    vec![
        (0, format!("{}: {rounds}, {states}, {}", search.mode.name(), milliseconds(search.ms))),
        (0, search.conclusion.clone()),
    ]
}

fn learning(search: &ThreadsSearch) -> Cell {
    if search.passing_runs == 0 {
        return Vec::new();
    }
    let orders = counted(search.orders.len() as f64, "order");
    let runs = counted(search.passing_runs.into(), "passing run");
    let heading = (0, format!("Learnt {orders} to keep from {runs} ({})", milliseconds(search.learning_ms)));
    let orders =
        search.orders.iter().map(|order| (2, format!("line {} before line {}", order.early_line, order.late_line)));
    std::iter::once(heading).chain(orders).collect()
}

fn round(round: &ThreadsRound) -> Cell {
    let heading = (0, format!("Round {} ({}): {}", round.number, milliseconds(round.ms), round.outcome));
    std::iter::once(heading).chain(round.changes.iter().map(|change| (2, change.clone()))).collect()
}

fn wrap(cell: Cell, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (indentation, paragraph) in cell {
        for (index, word) in paragraph.split(' ').enumerate() {
            match lines.last_mut() {
                Some(line) if index > 0 && line.width() + 1 + word.width() <= width => *line += &format!(" {word}"),
                _ => lines.push(" ".repeat(if index == 0 { indentation } else { 4 }) + word),
            }
        }
    }
    lines
}
