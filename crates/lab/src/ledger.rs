//! Which records still count, and whether their batch is whole.
//!
//! A results file only grows, so after a rerun it has records that later ones replace. `web/batch/results.ts` has the
//! same rules for one file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use smallscope_native::terminal::text::counted;
use smallscope_verb::Portion;

use super::record::{JobId, Record, without_limits};

const MOST_SHARDS_NAMED: usize = 10;

/// Holds hashes in the place of a record's texts, since a batch may not fit in memory.
struct Entry {
    source: usize,
    id: JobId,
    /// The same for a job and its rerun under other limits.
    slot: u64,
    /// The verb and the file that it is about.
    subject: u64,
    /// The name and the digest of each file that was read.
    inputs: Vec<(u64, u64)>,
    /// The same for all shards of one command.
    settings: u64,
    job_timeout: Option<f64>,
    shard: Portion,
    total: u64,
    done: Option<u64>,
}

/// The records of some files, each file's in its own order. Of two files, that with the greater number is the later.
#[derive(Default)]
pub struct Ledger(Vec<Entry>);

pub struct Shortfall {
    pub total: u64,
    pub missing: u64,
    absent: Vec<Portion>,
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Ledger {
    pub fn add(&mut self, source: usize, record: &Record) {
        self.0.push(Entry {
            source,
            id: record.id,
            slot: hash_of((without_limits(&record.command), record.repeat())),
            subject: hash_of((record.kind(), &record.name)),
            inputs: record.inputs.iter().map(|input| (hash_of(&input.name), hash_of(&input.sha256))).collect(),
            settings: hash_of((record.batch.map(|batch| batch.settings), record.job_timeout.map(f64::to_bits))),
            job_timeout: record.job_timeout,
            shard: record.shard,
            total: record.total,
            done: record.batch.map(|batch| batch.done),
        });
    }

    /// The numbers, in the order of adding, of the records of one file that nothing in that file replaces.
    pub fn current_in(&self, source: usize) -> HashSet<usize> {
        self.latest_among((0..self.0.len()).filter(|&number| self.0[number].source == source)).collect()
    }

    /// The same for all files together. A rerun may have put a job in another shard, so the order of the files does not
    /// tell it from the run before. What any of `inputs` went on from was the run before.
    pub fn current(&self, inputs: impl Fn(usize) -> bool) -> HashSet<usize> {
        let lasts = self.last_of_each_file();
        let is_left = |entry: &&Entry| inputs(entry.source) && entry.settings != lasts[&entry.source].settings;
        let outdated: HashSet<u64> = self.0.iter().filter(is_left).map(|entry| entry.settings).collect();
        let mut numbers: Vec<usize> = lasts.keys().flat_map(|&source| self.current_in(source)).collect();
        numbers.sort_by_key(|&number| (!outdated.contains(&self.0[number].settings), self.0[number].source, number));
        self.latest_among(numbers.into_iter()).collect()
    }

    /// What is lacking of the batch that last added to one of `inputs`.
    pub fn shortfall(&self, inputs: impl Fn(usize) -> bool) -> Option<Shortfall> {
        let mut seen = HashSet::new();
        let lasts = self.last_of_each_file().into_values().filter(|last| inputs(last.source));
        lasts.filter(|last| seen.insert(last.settings)).find_map(|last| self.shortfall_of(last))
    }

    fn last_of_each_file(&self) -> BTreeMap<usize, &Entry> {
        self.0.iter().map(|entry| (entry.source, entry)).collect()
    }

    /// A record gives way to a later one of its job, or of its file with another text.
    fn latest_among(&self, numbers: impl DoubleEndedIterator<Item = usize>) -> impl Iterator<Item = usize> {
        let mut ids = HashSet::new();
        let mut slots = HashSet::new();
        let mut newest = HashMap::new();
        let is_one_batch = self.is_one_unmarked_batch();
        numbers.rev().filter(move |&number| {
            let entry = &self.0[number];
            let later: &Entry = newest.entry(entry.subject).or_insert(entry);
            let has_changed = |own: &(u64, u64)| later.inputs.iter().any(|other| other.0 == own.0 && other.1 != own.1);
            ids.insert(entry.id) && !entry.inputs.iter().any(has_changed) && (slots.insert(entry.slot) || is_one_batch)
        })
    }

    /// Records without the field `batch` do not say if a manifest had one command under several limits.
    /// Where they could all be of one batch, they are taken to be.
    fn is_one_unmarked_batch(&self) -> bool {
        let Some(first) = self.0.first() else { return false };
        self.0.iter().all(|entry| entry.done.is_none() && entry.settings == first.settings)
            && self.0.iter().map(|entry| entry.id).collect::<HashSet<_>>().len() as u64 <= first.total
    }

    fn shortfall_of(&self, last: &Entry) -> Option<Shortfall> {
        let mut own: Vec<&Entry> = self.0.iter().filter(|entry| entry.settings == last.settings).collect();
        own.sort_by_key(|entry| entry.source);
        let shards: BTreeMap<Portion, &Entry> = own.into_iter().map(|entry| (entry.shard, entry)).collect();
        let total = shards.values().map(|entry| entry.total).max()?;

        // Counting the records finds lines that were lost. The shards' own counts are not misled by earlier runs.
        let alike = self.0.iter().filter(|entry| entry.job_timeout == last.job_timeout);
        let unrecorded = total.saturating_sub(alike.map(|entry| entry.id).collect::<HashSet<_>>().len() as u64);
        let undone_of = |count: u32| {
            let parts = shards.values().filter(|entry| entry.shard.count == count);
            // A shard to which a rerun added nothing still has the total of the run before.
            let total = parts.clone().map(|entry| entry.total).min()?;
            Some(total.saturating_sub(parts.map(|entry| entry.done).try_fold(0, |sum, done| done?.checked_add(sum))?))
        };
        let counts: HashSet<u32> = shards.keys().map(|shard| shard.count).collect();
        let missing = unrecorded.max(counts.into_iter().filter_map(undone_of).min().unwrap_or(0));

        let all = (1..=last.shard.count).map(|index| Portion { index, ..last.shard });
        let absent = all.filter(|shard| !shards.contains_key(shard)).take(MOST_SHARDS_NAMED).collect();
        (missing > 0).then_some(Shortfall { total, missing, absent })
    }
}

impl Shortfall {
    pub fn sentence(&self) -> String {
        let absent: Vec<String> = self.absent.iter().map(Portion::to_string).collect();
        let cause = match &absent[..] {
            [] => "some shard has not finished".to_owned(),
            _ => format!("there is nothing from shard {} under the same options and limits", absent.join(", ")),
        };
        format!("Incomplete: the batch has {}, and {cause}", counted(self.total as f64, "job"))
    }
}
