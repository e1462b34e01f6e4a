use std::path::{Path, PathBuf};

use smallscope_jobs::threads::{ThreadsDetails, ThreadsProgress, ThreadsRepair};
use smallscope_jobs::{Details, Progress, Report, Verdict};
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::style::DIM;
use smallscope_native::terminal::text::{counted, one_line};

use super::{files, statistics};
use crate::present::{Program, View};
use crate::schedule;

pub struct ThreadsView {
    /// Where a repair's files go.
    pub folder: Option<PathBuf>,
    pub shows_statistics: bool,
}

fn repair_of(report: &Report) -> Option<&ThreadsRepair> {
    if let Details::Threads(ThreadsDetails::Repair(repair)) = &report.details { Some(repair) } else { None }
}

impl View for ThreadsView {
    fn subject(&self, _report: &Report) -> Option<String> {
        None
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        let Details::Threads(ThreadsDetails::Verify(found)) = &report.details else { return None };
        let (header, line) = match (found.line, &found.race) {
            (Some(line), _) => (&found.header, line),
            (None, Some(race)) => race.accesses.first().map(|access| (&access.header, access.line))?,
            (None, None) => found.waiting.first()?.first().map(|waiter| (&waiter.header, waiter.line))?,
        };
        Some((header.as_ref().unwrap_or(&report.file).clone(), line))
    }

    fn details(&self, report: &Report) -> Vec<String> {
        match &report.details {
            Details::Threads(ThreadsDetails::Verify(verification)) => match &verification.schedule {
                Some(steps) => schedule::render(steps),
                None if report.verdict == Verdict::Safe => {
                    vec![format!("{DIM}{}{DIM:#}", counted(verification.states, "state"))]
                }
                None => Vec::new(),
            },
            Details::Threads(ThreadsDetails::Repair(repair)) => self.repair_lines(report.verdict, repair),
            _ => Vec::new(),
        }
    }

    fn program<'a>(&self, report: &'a Report) -> Option<Program<'a>> {
        let repair = repair_of(report)?;
        // Changes that could not be fully checked are described, but never saved.
        let text = repair.source.as_deref().filter(|_| report.verdict != Verdict::Unknown)?;
        Some(Program { text, is_changed: report.verdict == Verdict::Repaired })
    }

    fn activity(&self, progress: &Progress) -> Activity {
        let text = match progress {
            Progress::Threads(ThreadsProgress::Verify { states, .. }) => counted(*states, "state"),
            Progress::Threads(ThreadsProgress::Repair(search)) => {
                format!("{}, round {}, {}", search.mode.name(), search.round_count + 1, counted(search.states, "state"))
            }
            _ => String::new(),
        };
        Activity { text, fraction: None }
    }

    fn updates(&self, report: &Report) -> Vec<(PathBuf, String)> {
        let Details::Threads(details) = &report.details else { return Vec::new() };
        Vec::from_iter(details.cache_entry().map(|entry| (PathBuf::from(&entry.name), entry.text.clone())))
    }

    fn companions(&self, report: &Report, input: &Path) -> Vec<(PathBuf, String)> {
        let results = self.folder.as_ref().zip(repair_of(report)).map(|(folder, repair)| {
            files::of_repair(folder, input, repair, self.program(report).map(|program| program.text))
        });
        results.unwrap_or_default()
    }
}

impl ThreadsView {
    fn repair_lines(&self, verdict: Verdict, repair: &ThreadsRepair) -> Vec<String> {
        let Some(search) = repair.searches.first() else { return Vec::new() };
        let mut lines = Vec::new();
        if let Some(first) = search.rounds.first().filter(|first| first.schedule.is_some()) {
            lines.push(format!("As given: {}", one_line(&first.outcome)));
            lines.extend(first.schedule.iter().filter(|_| verdict == Verdict::Unrepairable).flat_map(schedule::render));
        }
        lines.extend(repair.changes.iter().map(|change| one_line(change)));
        if self.shows_statistics || repair.searches.len() > 1 || verdict == Verdict::Cancelled {
            lines.extend(statistics::table(&repair.searches).iter().map(|row| one_line(row)));
        } else {
            let rounds = counted(search.round_count.into(), "round");
            lines.push(format!("{DIM}{rounds}, {}{DIM:#}", counted(search.states, "state")));
        }
        lines
    }
}
