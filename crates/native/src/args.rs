//! Arguments that verbs of every engine share.
//!
//! A group of arguments has no doc comment, since clap would show it in place of the verb's.

use std::path::PathBuf;

use clap::{Arg, Args, value_parser};
use smallscope_jobs::{Limits, Task};

use crate::input::is_standard_stream;
use crate::save::Destination;
use crate::work::Plan;

pub const MAX_JOBS: i64 = 1024;

#[derive(Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print one JSON object per result
    #[arg(long)]
    pub json: bool,

    /// Give up on a result after this long; fractions are allowed
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub timeout: Option<f64>,

    /// Give up on a search that needs more memory than this
    #[arg(long, value_name = "MB", default_value_t = Limits::default().memory_mb, value_parser = value_parser!(u32).range(1..))]
    memory: u32,

    /// Threads to use [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    /// Also write the findings to this file as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    /// Also write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Common {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.timeout = self.timeout.or(limits.timeout);
        limits.memory_mb = self.memory;
        limits
    }

    pub fn plan(&self, task: Task, paths: Vec<PathBuf>) -> Plan {
        Plan { task, paths, limits: self.limits(), json: self.json }
    }

    /// For a command whose output is no list of verdicts.
    pub fn refuse_exports(&self) -> Result<(), String> {
        if self.sarif.is_some() || self.junit.is_some() {
            return Err("this command has no results for --sarif or --junit".to_owned());
        }
        Ok(())
    }

    /// Keeps out of such a command's help what it refuses.
    pub fn hide_exports(arg: Arg) -> Arg {
        if arg.get_id() == "sarif" || arg.get_id() == "junit" { arg.hide(true) } else { arg }
    }

    pub fn threads(&self) -> usize {
        self.jobs.map_or_else(all_cores, usize::from)
    }
}

// For verbs that change a program.
#[derive(Args)]
pub struct Saving {
    /// Write the changed text to this file, or with `-` to standard output
    #[arg(long, short, value_name = "FILE", conflicts_with = "write")]
    out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    force: bool,

    /// Replace each input file with its changed text
    #[arg(long)]
    write: bool,
}

impl Saving {
    pub fn into_destination(self) -> Option<Destination> {
        match self.out {
            Some(path) if is_standard_stream(&path) => Some(Destination::StandardOutput),
            Some(path) => Some(Destination::File { path, force: self.force }),
            None => self.write.then_some(Destination::InPlace),
        }
    }
}

pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| seconds.is_finite() && *seconds > 0.0);
    seconds.ok_or("expected a positive number of seconds, such as 10 or 0.5")
}
