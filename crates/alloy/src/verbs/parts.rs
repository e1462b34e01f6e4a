//! How `alloy run` spreads one command over threads, and over processes.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use smallscope_core::{OneWorker, Workers};
use smallscope_sat::Part;
use smallscope_verb::{OptionValue, Shape, Status};

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PartNumber {
    index: u32,
    count: u32,
}

impl TryFrom<String> for PartNumber {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse =
            |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let part = text.split_once('/').and_then(parse).filter(|part| (1..=part.count).contains(&part.index));
        part.ok_or_else(|| "expected I/N with I from 1 to N, such as 2/4".to_owned())
    }
}

impl From<PartNumber> for String {
    fn from(part: PartNumber) -> Self {
        format!("{}/{}", part.index, part.count)
    }
}

impl From<PartNumber> for Part {
    fn from(part: PartNumber) -> Self {
        Self::new(part.index - 1, part.count)
    }
}

impl OptionValue for PartNumber {
    const SHAPE: Shape = Shape::Custom {
        parse: |text| Self::try_from(text.to_owned()).map(|part| String::from(part).into()),
        print: |json| json.as_str().unwrap_or_default().to_owned(),
    };
}

/// A part of a search that has no instance.
#[derive(Clone, Debug, Serialize)]
pub struct RefutedPart {
    /// The solver's literals that hold in this part.
    pub cube: Vec<i64>,
    /// What the command's result is if no part has an instance.
    pub status: Status,
    pub message: String,
}

/// Lends the threads to a command once there are more of them than unfinished commands.
pub(super) struct FairShare<'a> {
    workers: &'a dyn Workers,
    unfinished: AtomicUsize,
}

impl<'a> FairShare<'a> {
    pub fn new(workers: &'a dyn Workers, commands: usize) -> Self {
        Self { workers, unfinished: commands.into() }
    }

    pub fn finish_one(&self) {
        self.unfinished.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Workers for FairShare<'_> {
    fn count(&self) -> usize {
        (self.workers.count() + 1).saturating_sub(self.unfinished.load(Ordering::Relaxed)).max(1)
    }

    /// While any command still waits, a thread that was lent might take that up, with this one's clock running.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        if self.count() > 1 { self.workers.run(tasks, task) } else { OneWorker.run(tasks, task) }
    }
}
