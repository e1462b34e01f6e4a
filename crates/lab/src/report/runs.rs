//! Reads results files, and lines up the jobs that they have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use smallscope_jobs::Status;
use smallscope_native::terminal::Console;
use smallscope_native::terminal::text::counted;

use crate::journal;
use crate::ledger::Ledger;
use crate::record::{Input, Record, RecordedResult, without_limits};
use crate::{cannot, remark};

pub struct Runs {
    pub all: Vec<Run>,
    /// In order of name.
    pub rows: Vec<Row>,
}

pub struct Run {
    pub title: String,
    pub releases: BTreeSet<String>,
    /// The jobs without a record, of the batch that last added to it.
    pub missing: u64,
}

/// One job, as each run has it.
pub struct Row {
    /// Its engine and verb.
    pub kind: String,
    pub name: String,
    pub folder: String,
    pub cells: Vec<Option<Cell>>,
}

pub struct Cell {
    pub outcome: RecordedResult,
    /// The verdict of each of the job's results, and whether it is decided.
    results: Vec<(String, bool)>,
    pub command: String,
    pub inputs: Vec<Input>,
    pub address: Option<String>,
}

struct Job {
    kind: String,
    name: String,
    repeat: u32,
    release: String,
    cell: Cell,
}

impl Cell {
    pub fn verdicts(&self) -> String {
        let verdicts: Vec<&str> = self.results.iter().map(|(verdict, _)| &verdict[..]).collect();
        if verdicts.is_empty() { self.outcome.verdict.clone() } else { verdicts.join(" ") }
    }

    /// Whether both decide some result, and differently.
    pub fn contradicts(&self, other: &Self) -> bool {
        let differ =
            self.results.iter().zip(&other.results).any(|(own, theirs)| own.1 && theirs.1 && own.0 != theirs.0);
        differ || self.outcome.is_decided() && other.outcome.is_decided() && self.results.len() != other.results.len()
    }

    /// Whether some file that both read had another text.
    pub fn has_other_input(&self, other: &Self) -> bool {
        self.inputs.iter().any(|own| other.inputs.iter().any(|theirs| own.name == theirs.name && own != theirs))
    }
}

impl Runs {
    pub fn read(paths: &[PathBuf], playground: Option<&str>, console: &Console) -> Result<Self, String> {
        let mut all = Vec::new();
        let mut jobs = Vec::new();
        for path in paths {
            let is_ambiguous = paths.iter().any(|other| other != path && other.file_stem() == path.file_stem());
            let title = if is_ambiguous { path.as_os_str() } else { path.file_stem().unwrap_or_default() };
            let mut run = Run { title: title.to_string_lossy().into_owned(), releases: BTreeSet::new(), missing: 0 };
            jobs.push(read_jobs(path, &mut run, playground, console)?);
            all.push(run);
        }
        Ok(Self { all, rows: line_up(jobs) })
    }

    /// The runs to compare with the first.
    pub fn others(&self) -> std::ops::Range<usize> {
        1..self.all.len()
    }

    pub fn cells(&self, run: usize) -> impl Iterator<Item = (&Row, &Cell)> {
        self.rows.iter().filter_map(move |row| Some((row, row.cells[run].as_ref()?)))
    }

    /// The jobs that the first run and another both have.
    pub fn pairs(&self, other: usize) -> impl Iterator<Item = (&Row, &Cell, &Cell)> {
        self.cells(0).filter_map(move |(row, first)| Some((row, first, row.cells[other].as_ref()?)))
    }
}

/// Those that count, the latest last.
fn read_jobs(path: &Path, run: &mut Run, playground: Option<&str>, console: &Console) -> Result<Vec<Job>, String> {
    let mut ledger = Ledger::default();
    let mut jobs = Vec::new();
    let take = |record: Record, _: &[u8]| {
        ledger.add(0, &record);
        let kind = record.kind();
        let repeat = record.repeat();
        let results = record.reports.iter().map(|result| (result.verdict.clone(), result.is_decided())).collect();
        let address = playground
            .zip(record.link.filter(|link| link.starts_with('#')))
            .map(|(site, link)| site.to_owned() + &link);
        let cell = Cell { outcome: record.outcome, results, command: record.command, inputs: record.inputs, address };
        jobs.push(Job { kind, name: record.name, repeat, release: record.smallscope, cell });
        Ok(())
    };
    let damage = File::open(path).and_then(|file| journal::read(file, take)).map_err(cannot("report on", path))?;
    damage.remarks(path).for_each(|text| remark(console, Status::Success, &text));
    if jobs.is_empty() {
        return Err(format!("{} has no results", path.display()));
    }
    let current = ledger.current_in(0);
    if current.len() < jobs.len() {
        let records = counted((jobs.len() - current.len()) as f64, "record");
        remark(console, Status::Success, &format!("{}: left out {records} that a rerun replaces", path.display()));
    }
    if let Some(shortfall) = ledger.shortfall(|_| true) {
        let done = shortfall.total - shortfall.missing;
        let total = counted(shortfall.total as f64, "job");
        remark(console, Status::Success, &format!("{} has only {done} of {total}", path.display()));
        run.missing = shortfall.missing;
    }
    let jobs: Vec<Job> = (0..).zip(jobs).filter(|(number, _)| current.contains(number)).map(|(_, job)| job).collect();
    run.releases = jobs.iter().map(|job| job.release.clone()).collect();
    Ok(jobs)
}

/// Jobs are the same if they are one verb on one file, whatever their options, unless a run has several such jobs.
fn line_up(runs: Vec<Vec<Job>>) -> Vec<Row> {
    let count = runs.len();
    let mut subjects = BTreeMap::new();
    for (index, jobs) in runs.into_iter().enumerate() {
        for job in jobs {
            let none = || Vec::from_iter((0..count).map(|_| Vec::new()));
            subjects.entry((job.name.clone(), job.kind.clone())).or_insert_with(none)[index].push(job);
        }
    }
    let mut rows: Vec<Row> = subjects.into_values().flat_map(rows_of_one_file).collect();
    rows.sort_by(|first, second| (&first.name, &first.kind).cmp(&(&second.name, &second.kind)));
    rows
}

/// Goes by their commands, whatever the limits. A run that has none of the commands before it is compared all the
/// same: its latest job with the latest of the first run.
fn rows_of_one_file(runs: Vec<Vec<Job>>) -> Vec<Row> {
    let count = runs.len();
    let is_ambiguous = runs.iter().any(|jobs| jobs.len() > 1);
    let mut rows = BTreeMap::new();
    let mut first_latest = None;
    for (index, jobs) in runs.into_iter().enumerate() {
        let mut keys = keys_of(&jobs);
        let is_unmatched = !keys.iter().any(|key| rows.contains_key(key));
        if let Some(latest) = keys.last_mut().filter(|_| is_unmatched) {
            *latest = first_latest.get_or_insert_with(|| latest.clone()).clone();
        }
        for (key, Job { kind, name, cell, .. }) in keys.into_iter().zip(jobs) {
            let row = rows.entry(key).or_insert_with(|| Row {
                kind,
                folder: Path::new(&name).parent().unwrap_or(Path::new("")).to_string_lossy().into_owned(),
                name: if is_ambiguous { cell.command.clone() } else { name },
                cells: (0..count).map(|_| None).collect(),
            });
            row.cells[index] = Some(cell);
        }
    }
    rows.into_values().collect()
}

/// Each job's command without its limits, and its place among the jobs that have the same.
fn keys_of(jobs: &[Job]) -> Vec<(String, usize)> {
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_key(|&index| (jobs[index].repeat, &jobs[index].cell.command));
    let mut keys = vec![Default::default(); jobs.len()];
    let mut seen = BTreeMap::new();
    for index in order {
        let command = without_limits(&jobs[index].cell.command);
        let place = seen.entry(command.clone()).and_modify(|place| *place += 1).or_insert(0);
        keys[index] = (command.into_owned(), *place);
    }
    keys
}
