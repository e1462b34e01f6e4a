//! A line of a results file: one job, all that decided it, and what came of it. docs/batch.md lists the fields.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use smallscope_jobs::Limits;
use smallscope_verb::Portion;

use crate::journal::Entry;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The verdict of a job whose process died.
pub const CRASH: &str = "crash";

/// Reports are written whole, and read as [`RecordedResult`]s. Verdicts stay text, so that those of later releases are read too.
#[derive(Serialize, Deserialize)]
pub struct Record<Report = RecordedResult> {
    pub version: u32,
    pub smallscope: String,
    pub id: JobId,
    pub name: String,
    #[serde(flatten)]
    pub outcome: RecordedResult,
    pub command: String,
    pub task: Value,
    pub limits: Limits,
    pub job_timeout: Option<f64>,
    pub inputs: Vec<Input>,
    pub shard: Portion,
    /// The number of jobs in all shards.
    pub total: u64,
    /// A record of version 1 need not have it.
    pub batch: Option<Standing>,
    pub reports: Vec<Report>,
    pub link: Option<String>,
}

/// Where a job stands in the batch that ran it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Standing {
    /// A hash of the batch's limits, and of its command if it has no manifest.
    pub settings: JobId,
    /// How many earlier jobs of the batch differ from this one only in their limits.
    pub repeat: u32,
    /// How many jobs of the shard have a record, this one included.
    pub done: u64,
}

impl Record {
    /// Its engine and verb.
    pub fn kind(&self) -> String {
        ["engine", "verb"].map(|field| self.task[field].as_str().unwrap_or_default()).join(" ")
    }

    pub fn repeat(&self) -> u32 {
        self.batch.map_or(0, |batch| batch.repeat)
    }
}

/// What a job's command has in common with that of its rerun under other limits.
pub fn without_limits(command: &str) -> Cow<'_, str> {
    static LIMIT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" '?--(timeout|memory)[= ]\S+").expect("the pattern is valid"));
    LIMIT.replace_all(command, "")
}

impl Entry for Record {
    const VERSION: u32 = 1;
    const FILE: &str = "results file";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedResult {
    pub verdict: String,
    pub status: String,
    pub ms: f64,
    pub message: String,
}

impl RecordedResult {
    pub fn is_decided(&self) -> bool {
        matches!(&self.status[..], "success" | "finding")
    }

    /// A job has the outcome of its first result that is least decided, and then of its first finding.
    pub fn of_job(results: impl DoubleEndedIterator<Item = Self>, ms: f64) -> Self {
        let rank =
            |result: &Self| ["finding", "undecided", "invalid"].iter().position(|status| *status == result.status);
        let [verdict, status, message] = ["ok", "success", "There was nothing to run."].map(str::to_owned);
        Self { ms, ..results.rev().max_by_key(rank).unwrap_or(Self { verdict, status, ms, message }) }
    }
}

/// A file that a job looked for. It has no digest if it could not be read.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub bytes: u64,
    pub sha256: Option<String>,
}

impl Input {
    pub fn read(name: &str) -> Self {
        // Reading a pipe or a device might never end.
        let file = Path::new(name).is_file().then(|| File::open(name).ok()).flatten();
        file.and_then(|file| Self::of(name, file).ok()).unwrap_or_else(|| Self::absent(name))
    }

    pub fn of(name: &str, mut content: impl Read) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        let bytes = io::copy(&mut content, &mut hasher)?;
        Ok(Self { name: name.to_owned(), bytes, sha256: Some(format!("{:x}", hasher.finalize())) })
    }

    pub fn absent(name: &str) -> Self {
        Self { name: name.to_owned(), bytes: 0, sha256: None }
    }
}

/// The same for the same files by name, options and limits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct JobId(u64);

impl JobId {
    pub fn of(job: &impl Serialize) -> Self {
        let digest = Sha256::digest(serde_json::to_vec(job).expect("a job is plain data"));
        Self(digest[..8].iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }
}

impl From<JobId> for String {
    fn from(id: JobId) -> Self {
        format!("{:016x}", id.0)
    }
}

impl TryFrom<String> for JobId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

/// A job stays in its shard as others are added, and under other limits, so its rerun goes to the same file.
/// The parts of one command go to the shards in turn.
pub fn is_in_shard(shard: Portion, command: &str) -> bool {
    static PART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" --part (\d+)/").expect("the pattern is valid"));
    let part: u32 = PART.captures(command).and_then(|found| found[1].parse().ok()).unwrap_or(0);
    let first = JobId::of(&without_limits(&PART.replace(command, " --part /"))).0 % u64::from(shard.count);
    (first + u64::from(part)) % u64::from(shard.count) + 1 == u64::from(shard.index)
}
