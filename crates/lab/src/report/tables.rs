//! What a report says in figures, in no particular format.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_native::terminal::text::milliseconds;

use super::runs::{Cell, Runs};

/// With more folders than this, a table by folder is no summary.
const MOST_GROUPS: usize = 60;
const MOST_DIFFERENCES: usize = 50;

pub struct Table {
    pub title: String,
    pub heading: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The columns after these hold figures.
    pub text_columns: usize,
}

impl Table {
    fn new(title: &str, labels: &[&str], figures: &[&str], rows: Vec<Vec<String>>) -> Self {
        let heading = labels.iter().chain(figures).map(|name| name.to_string()).collect();
        Self { title: title.to_owned(), heading, rows, text_columns: labels.len() }
    }
}

pub fn summary(runs: &Runs) -> Vec<Table> {
    let comparisons = runs.others().flat_map(|other| [comparison(runs, other), differences(runs, other)]);
    let tables = [totals(runs), verdicts(runs), groups(runs)].into_iter().chain(comparisons);
    tables.filter(|table| !table.rows.is_empty()).collect()
}

const FIGURES: [&str; 7] = ["jobs", "decided", "timeouts", "other undecided", "errors", "total time", "median"];

fn figures<'a>(cells: impl Iterator<Item = &'a Cell>) -> impl Iterator<Item = String> {
    let mut counts = [0; 4];
    let mut times = Vec::new();
    for Cell { outcome, .. } in cells {
        let classes = [outcome.is_decided(), outcome.verdict == "timeout", outcome.status == "undecided"];
        counts[classes.iter().position(|holds| *holds).unwrap_or(3)] += 1;
        times.push(outcome.ms);
    }
    times.sort_by(f64::total_cmp);
    let median = times.get(times.len() / 2).map_or(0.0, |upper| (upper + times[(times.len() - 1) / 2]) / 2.0);
    let counts = [times.len()].into_iter().chain(counts).map(|count| count.to_string());
    counts.chain([times.iter().sum(), median].map(milliseconds))
}

fn totals(runs: &Runs) -> Table {
    let rows = runs.all.iter().enumerate().map(|(index, run)| {
        let missing = run.missing;
        let title = if missing > 0 { format!("{} ({missing} not run)", run.title) } else { run.title.clone() };
        let releases = Vec::from_iter(run.releases.iter().cloned()).join(", ");
        [title, releases].into_iter().chain(figures(runs.cells(index).map(|(_, cell)| cell))).collect()
    });
    Table::new("Runs", &["run", "smallscope"], &FIGURES, rows.collect())
}

fn verdicts(runs: &Runs) -> Table {
    let mut counts = BTreeMap::new();
    for run in 0..runs.all.len() {
        for (row, cell) in runs.cells(run) {
            counts.entry([&row.kind, &cell.outcome.verdict]).or_insert_with(|| vec![0; runs.all.len()])[run] += 1;
        }
    }
    let rows = counts
        .into_iter()
        .map(|(labels, counts)| labels.into_iter().cloned().chain(counts.iter().map(u64::to_string)).collect());
    let titles: Vec<&str> = runs.all.iter().map(|run| &run.title[..]).collect();
    Table::new("Jobs by verdict", &["verb", "verdict"], &titles, rows.collect())
}

fn groups(runs: &Runs) -> Table {
    let folders: BTreeSet<_> = runs.rows.iter().map(|row| (&row.kind, &row.folder)).collect();
    let mut groups: BTreeMap<_, Vec<&Cell>> = BTreeMap::new();
    for run in (0..runs.all.len()).filter(|_| (2..=MOST_GROUPS).contains(&folders.len())) {
        runs.cells(run).for_each(|(row, cell)| groups.entry((&row.kind, &row.folder, run)).or_default().push(cell));
    }
    let labels = &["verb", "folder", "run"][..if runs.all.len() > 1 { 3 } else { 2 }];
    let rows = groups.into_iter().map(|((kind, folder, run), cells)| {
        let names = [&kind[..], if folder.is_empty() { "." } else { folder }, &runs.all[run].title].map(str::to_owned);
        names.into_iter().take(labels.len()).chain(figures(cells.into_iter())).collect()
    });
    Table::new("Jobs by folder", labels, &FIGURES, rows.collect())
}

fn comparison(runs: &Runs, other: usize) -> Table {
    let first = &runs.all[0].title;
    let second = &runs.all[other].title;
    let count =
        |holds: &dyn Fn(&Cell, &Cell) -> bool| runs.pairs(other).filter(|(_, a, b)| holds(a, b)).count().to_string();
    let decided = |by: [bool; 2]| count(&|a, b| [a.outcome.is_decided(), b.outcome.is_decided()] == by);
    let both = runs.pairs(other).filter(|(_, a, b)| a.outcome.is_decided() && b.outcome.is_decided());
    let logarithms: Vec<f64> =
        both.map(|(_, a, b)| (b.outcome.ms / a.outcome.ms).ln()).filter(|ratio| ratio.is_finite()).collect();
    let ratio = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    let unmatched = runs.rows.iter().filter(|row| row.cells[0].is_some() != row.cells[other].is_some()).count();
    let rows = [
        ("jobs in both runs".to_owned(), count(&|_, _| true)),
        ("jobs in only one".to_owned(), unmatched.to_string()),
        ("decided by both".to_owned(), decided([true, true])),
        (format!("decided only by {first}"), decided([true, false])),
        (format!("decided only by {second}"), decided([false, true])),
        ("different verdicts".to_owned(), count(&Cell::contradicts)),
        ("different input text".to_owned(), count(&Cell::has_other_input)),
        (
            format!("time of {second} over {first}, geometric mean where both decide"),
            if logarithms.is_empty() { "-".to_owned() } else { format!("{ratio:.2}") },
        ),
    ];
    Table::new(
        &format!("{second} against {first}"),
        &["measure"],
        &["value"],
        rows.map(|(name, value)| vec![name, value]).into(),
    )
}

fn differences(runs: &Runs, other: usize) -> Table {
    let mut pairs: Vec<_> = runs.pairs(other).filter(|(_, a, b)| a.verdicts() != b.verdicts()).collect();
    pairs.sort_by_key(|(_, a, b)| !a.contradicts(b));
    let rows =
        pairs.iter().take(MOST_DIFFERENCES).map(|(row, a, b)| vec![row.name.clone(), a.verdicts(), b.verdicts()]);
    let part = if pairs.len() > MOST_DIFFERENCES {
        format!(" ({MOST_DIFFERENCES} of {})", pairs.len())
    } else {
        String::new()
    };
    let labels = ["job", &runs.all[0].title, &runs.all[other].title];
    Table::new(&format!("Where they differ{part}"), &labels, &[], rows.collect())
}
