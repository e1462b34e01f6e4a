//! Reads a class list: a table with a student in each row, and their link in any cell of it.

use smallscope_jobs::{Job, link};

use super::links;

/// Of those that split the rows equally well, the first is taken.
const SEPARATORS: [u8; 3] = [b'\t', b';', b','];
/// Stands for a link while the table is read, so that no break or separator in an address can split a row.
const LINK: char = '\u{fffc}';
/// What columns are called. A row without them is a student's, since a stray row costs less than a lost one.
#[rustfmt::skip]
const HEADINGS: [&str; 26] = [
    "name", "names", "surname", "username", "student", "id", "email", "timestamp", "link", "links", "url", "answer",
    "submission", "nom", "lien", "horodateur", "nombre", "enlace", "nome", "naam", "namn", "navn", "nachname",
    "vorname", "zeitstempel", "matrikelnummer",
];

pub struct Row {
    /// From 1, not counting empty lines.
    pub number: usize,
    /// What it has beside links, on one line.
    pub label: String,
    /// Each distinct one.
    pub links: Vec<Result<Job, link::Error>>,
}

pub struct List {
    /// Without the headings and the empty ones.
    pub rows: Vec<Row>,
    /// Whether it is more than a note with a link in it.
    pub is_table: bool,
}

pub fn read(text: &str) -> List {
    let text = text.trim_start_matches('\u{feff}').replace(LINK, " ");
    let found = links::find(&text);
    let mut masked = String::new();
    let mut copied = 0;
    for links::Found { range, .. } in &found {
        masked += &text[copied..range.start];
        masked.push(LINK);
        copied = range.end;
    }
    let records = records(&(masked + &text[copied..]));
    let headings = count_of_headings(&records);
    let has_column = |cells: &Vec<String>| cells.len() > 1 && cells.iter().any(|cell| cell.chars().eq([LINK]));
    let is_table =
        headings > 0 || records.iter().filter(|cells| has_link(cells)).count() > 1 || records.iter().any(has_column);

    let mut jobs = found.into_iter().map(|found| found.job);
    let rows = (1..).zip(&records).skip(headings).filter_map(|(number, cells)| {
        let mut links = Vec::new();
        for job in jobs.by_ref().take(cells.iter().map(|cell| cell.matches(LINK).count()).sum()) {
            if !links.contains(&job) {
                links.push(job);
            }
        }
        let label = label(cells);
        (!label.is_empty() || !links.is_empty()).then_some(Row { number, label, links })
    });
    List { rows: rows.collect(), is_table }
}

fn has_link(cells: &[String]) -> bool {
    cells.iter().any(|cell| cell.contains(LINK))
}

fn label(cells: &[String]) -> String {
    let is_filler = |character: char| character.is_whitespace() || ",;|\"<>()[]".contains(character);
    let pieces = cells.iter().flat_map(|cell| {
        cell.split(LINK).map(|piece| if cell.contains(LINK) { piece.trim_matches(is_filler) } else { piece })
    });
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// The cells of each row, under the separator that splits the greatest share of the rows.
fn records(text: &str) -> Vec<Vec<String>> {
    // Excel's way to name the separator.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text);
    let tables = SEPARATORS.map(|separator| {
        let read = |quoting: bool| -> Vec<Vec<String>> {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator).quoting(quoting);
            let unquoted = |cell: &str| if quoting { cell } else { cell.trim_matches('"') }.to_owned();
            let records = builder.from_reader(text.as_bytes()).into_records();
            records.map(|record| record.expect("any text is a table").iter().map(unquoted).collect()).collect()
        };
        let quoted = read(true);
        // A quote that is never closed would take all later rows into one cell.
        let runs_on = quoted.last().and_then(|cells| cells.last()).is_some_and(|cell| cell.contains(['\n', '\r']));
        if runs_on && !text.trim_end().ends_with('"') { read(false) } else { quoted }
    });
    let share =
        |table: &Vec<Vec<String>>| table.iter().filter(|cells| cells.len() > 1).count() as f64 / table.len() as f64;
    tables.into_iter().reduce(|best, other| if share(&other) > share(&best) { other } else { best }).unwrap_or_default()
}

/// How many of the first rows are the headings, and any title above them.
fn count_of_headings(records: &[Vec<String>]) -> usize {
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let link_column = records.iter().find_map(|cells| cells.iter().position(|cell| cell.contains(LINK)));
    let is_heading = |(column, cell): (usize, &String)| {
        let cell = cell.to_lowercase().replace("e-mail", "email");
        let words: Vec<&str> =
            cell.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        // "No link" and "student B" are what a student's row may say.
        let most_words = if Some(column) == link_column { 1 } else { 3 };
        !cell.contains('@') && words.len() <= most_words && words.last().is_some_and(|word| HEADINGS.contains(word))
    };
    // A title has one cell, so the headings are the first row with more, unless the list has one column.
    let first = records.iter().position(|cells| filled(cells) > 1).unwrap_or(0);
    let are_headings = records.get(first).is_some_and(|cells| cells.iter().enumerate().any(is_heading));
    if are_headings && !records[..=first].iter().any(|cells| has_link(cells)) { first + 1 } else { 0 }
}
