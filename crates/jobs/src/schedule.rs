//! A run of a concurrent program, in no particular language. The terminal and the playground draw it as lanes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Schedule {
    /// The name of each lane.
    pub threads: Vec<String>,
    /// The values before the first step.
    pub initial: Vec<ScheduleValue>,
    pub steps: Vec<ScheduleStep>,
}

/// One source line, as one thread runs it or waits at it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ScheduleStep {
    /// An index into `threads`.
    pub thread: u32,
    pub line: u32,
    /// The source, on one line.
    pub text: String,
    pub kind: ScheduleStepKind,
    /// The values that it changes.
    pub changes: Vec<ScheduleValue>,
    /// What else a reader needs, such as which way a branch went or why the step fails.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScheduleStepKind {
    #[default]
    Runs,
    Fails,
    /// The thread waits here for ever. Such steps come last.
    Waits,
    /// The thread is about to make one of the two accesses of a data race. Such steps come last.
    Races,
    /// Stands for steps that are left out. Its text says how many, and it has their changes.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScheduleValue {
    /// That of a thread's own variable starts with the thread's name and a colon.
    pub name: String,
    pub value: String,
}

impl Schedule {
    /// Puts a gap in the place of the middle of a schedule that has more than `most` steps.
    pub fn abridged(mut self, most: usize) -> Self {
        let Some(excess) = self.steps.len().checked_sub(most).filter(|&excess| excess > 1) else { return self };
        let start = most / 4;
        let left_out: Vec<ScheduleStep> = self.steps.drain(start..start + excess).collect();
        let (thread, line) = (left_out[0].thread, left_out[0].line);
        let latest: std::collections::BTreeMap<String, String> =
            left_out.into_iter().flat_map(|step| step.changes).map(|change| (change.name, change.value)).collect();
        let changes = latest.into_iter().map(|(name, value)| ScheduleValue { name, value }).collect();
        let text = format!("{excess} steps are left out");
        self.steps.insert(start, ScheduleStep { thread, line, text, kind: ScheduleStepKind::Gap, changes, note: None });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_keeps_the_latest_values() {
        let set = |value: u32| vec![ScheduleValue { name: "n".to_owned(), value: value.to_string() }];
        let steps = (0..100).map(|line| ScheduleStep { line, changes: set(line), ..ScheduleStep::default() }).collect();
        let short = Schedule { steps, ..Schedule::default() }.abridged(4);
        assert_eq!(short.steps.iter().map(|step| step.line).collect::<Vec<_>>(), [0, 1, 97, 98, 99]);
        assert_eq!((short.steps[1].kind, &short.steps[1].changes), (ScheduleStepKind::Gap, &set(96)));
    }
}
