//! `smallscope merge`: adds the records of several results files to one. It reads twice, to hold none of them in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use smallscope_jobs::Status;
use smallscope_native::save::is_same_file;
use smallscope_native::terminal::Console;
use smallscope_native::terminal::text::counted;

use super::ledger::{Ledger, hash_of};
use super::record::{JobId, Record};
use super::{cannot, parts, remark};
use crate::journal::{self, Damage, Journal};

/// The number of `--out` among the files. What it has already is earlier than any input.
const OUT: usize = 0;

#[derive(Args)]
pub struct Arguments {
    /// Results files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The results file to make, or to add to
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,

    /// Merge files that overlap, with the later one's results, or that are from different versions
    #[arg(long)]
    force: bool,
}

#[derive(Default)]
struct Survey<'a> {
    ledger: Ledger,
    /// The hash of each line of the ledger.
    lines: Vec<u64>,
    /// For each job, the last input that has it.
    holders: HashMap<JobId, &'a Path>,
    /// A file of each release.
    releases: BTreeMap<String, &'a Path>,
    overlap: Option<(String, u64)>,
}

impl Arguments {
    pub fn run(&self, console: &Console) -> Result<(), String> {
        // A glob takes in the output of an earlier merge.
        let files: Vec<&PathBuf> = self.files.iter().filter(|file| !is_same_file(file, &self.out)).collect();
        if files.is_empty() {
            return Err("--out names the only input".to_owned());
        }
        let mut survey = Survey::default();
        for (source, &path) in (OUT + 1..).zip(&files) {
            let damage = read(path, |record, text| {
                survey.note_holder(path, &record);
                survey.add(source, path, record, text);
                Ok(())
            })?;
            damage.remarks(path).for_each(|text| remark(console, Status::Success, &text));
        }
        self.refuse_conflicts(&survey)?;
        let opened = Journal::open(&self.out, |record: Record, text| {
            survey.add(OUT, &self.out, record, text);
            Ok(())
        });
        let (journal, damage) = opened.map_err(cannot("add to", &self.out))?;
        damage.remarks(&self.out).for_each(|text| remark(console, Status::Success, &text));
        self.refuse_conflicts(&survey)?;

        let current = survey.ledger.current(|source| source != OUT);
        let mut wanted = &survey.lines_of(&current) - &survey.lines_of(&survey.ledger.current_in(OUT));
        for &path in &files {
            read(path, |_, text| {
                if wanted.remove(&hash_of(text)) {
                    journal.add_text(text).map_err(|error| io::Error::other(cannot("add to", &self.out)(error)))?;
                }
                Ok(())
            })?;
        }
        journal.close().map_err(cannot("add to", &self.out))?;
        survey.conflicts().for_each(|text| remark(console, Status::Success, &text));
        let jobs = counted(current.len() as f64, "job");
        remark(console, Status::Success, &format!("{} has the results of {jobs}", self.out.display()));
        if let Some(shortfall) = survey.ledger.shortfall(|source| source != OUT) {
            remark(console, Status::Undecided, &shortfall.sentence());
        }
        parts::print_verdicts(&self.out, console).map_err(cannot("read", &self.out))
    }

    fn refuse_conflicts(&self, survey: &Survey) -> Result<(), String> {
        match survey.conflicts().next() {
            Some(conflict) if !self.force => Err(format!("{conflict}; --force merges them all the same")),
            _ => Ok(()),
        }
    }
}

fn read(path: &Path, visit: impl FnMut(Record, &[u8]) -> io::Result<()>) -> Result<Damage, String> {
    if path.exists() && !path.is_file() {
        return Err(format!("cannot merge {}: it is not a regular file", path.display()));
    }
    File::open(path).and_then(|file| journal::read(file, visit)).map_err(cannot("merge", path))
}

impl<'a> Survey<'a> {
    fn add(&mut self, source: usize, path: &'a Path, record: Record, text: &[u8]) {
        self.ledger.add(source, &record);
        self.lines.push(hash_of(text));
        self.releases.entry(record.smallscope).or_insert(path);
    }

    fn note_holder(&mut self, path: &'a Path, record: &Record) {
        if let Some(other) = self.holders.insert(record.id, path).filter(|other| *other != path) {
            let example = || (format!("{}, in {} and {}", record.name, other.display(), path.display()), 0);
            self.overlap.get_or_insert_with(example).1 += 1;
        }
    }

    fn lines_of(&self, numbers: &HashSet<usize>) -> HashSet<u64> {
        numbers.iter().map(|&number| self.lines[number]).collect()
    }

    fn conflicts(&self) -> impl Iterator<Item = String> {
        let releases = self.releases.iter().map(|(release, path)| format!("{release} in {}", path.display()));
        let releases = releases.collect::<Vec<_>>().join(", ");
        let versions = (self.releases.len() > 1)
            .then(|| format!("the results are from different versions of smallscope: {releases}"));
        let overlap = self.overlap.as_ref().map(|(example, count)| {
            format!("the files overlap in {}, such as {example}", counted(*count as f64, "job"))
        });
        versions.into_iter().chain(overlap)
    }
}
