//! Makes every run of a comparison, side by side, unless the journal has it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, io};

use smallscope_jobs::go::{GoCheckOptions, GoDetails, GoTask};
use smallscope_jobs::{Details, File, Job, Limits, Task, Verdict};
use smallscope_native::signals::{cancel_on_signals, stop_signals};
use smallscope_native::terminal::{Activity, Console};
use smallscope_native::workers::run_lanes;

use super::checkers::{Answer, Checker};
use super::journal::{Journal, Run};
use super::process;
use super::table::{Cell, Row, Subject, Table, name_of};
use crate::suite::reports_of;

pub struct Runs<'a> {
    pub checkers: &'a [&'a Checker],
    pub journal: Journal,
    /// Gets a folder for each run of an outside checker.
    pub folder: PathBuf,
    pub limits: Limits,
}

impl<'a> Runs<'a> {
    /// After an interruption, the table has the programs that every checker has finished.
    pub fn make(&self, subjects: &'a [Subject], threads: usize) -> io::Result<Table<'a>> {
        // The truth comes first, and serves for every built-in column.
        let outside = self.checkers.iter().filter(|checker| !checker.builtin).map(|checker| Some(*checker));
        let columns: Vec<Option<&Checker>> = [None].into_iter().chain(outside).collect();
        let cells: Vec<OnceLock<Cell>> = (0..subjects.len() * columns.len()).map(|_| OnceLock::new()).collect();
        let cancel = Arc::default();
        let next = AtomicUsize::new(0);
        let failure = Mutex::new(None);
        // Checkers run in process groups of their own, so no signal may end this process before it has ended them.
        cancel_on_signals(stop_signals(), &cancel);
        let console = Console::new(1, Arc::clone(&cancel));
        run_lanes(cells.len(), threads, |_| {
            while !cancel.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(subject) = subjects.get(index / columns.len()) else { break };
                console.show_progress(0, || Activity {
                    text: subject.name.clone(),
                    fraction: Some(index as f64 / cells.len() as f64),
                });
                match self.cell(index / columns.len(), subject, columns[index % columns.len()], &cancel) {
                    Ok(cell) => drop(cell.map(|cell| cells[index].set(cell))),
                    Err(error) => {
                        *failure.lock().unwrap() = Some(error);
                        cancel.store(true, Ordering::Relaxed);
                    }
                }
            }
        });
        console.end_file(0);
        console.close();
        let rows = subjects.iter().zip(cells.chunks(columns.len())).filter_map(|(subject, cells)| {
            let mut cells = cells.iter().map(|cell| cell.get().cloned());
            let truth = cells.next()??;
            let cells =
                self.checkers.iter().map(|checker| if checker.builtin { Some(truth.clone()) } else { cells.next()? });
            Some(Row { subject, cells: cells.collect::<Option<_>>()?, truth })
        });
        let table =
            Table { checkers: self.checkers.iter().map(|checker| &checker.name[..]).collect(), rows: rows.collect() };
        failure.into_inner().unwrap().map_or(Ok(table), Err)
    }

    /// Without a checker, the built-in one. `None` if it was cancelled.
    fn cell(
        &self,
        serial: usize,
        subject: &Subject,
        checker: Option<&Checker>,
        cancel: &Arc<AtomicBool>,
    ) -> io::Result<Option<Cell>> {
        let limit = Duration::try_from_secs_f64(self.limits.timeout.unwrap_or_default()).unwrap_or(Duration::MAX);
        let program = subject.name.clone();
        let source = subject.source.clone();
        let timeout_ms = limit.as_millis() as u64;
        let run = Run { program, source, checker: serde_json::to_string(&checker)?, timeout_ms };
        if let Some(cell) = self.journal.earlier(&run) {
            return Ok(Some(cell));
        }
        let cell = match checker {
            None => self.truth(subject, cancel),
            Some(checker) => {
                let folder = self.folder.join(folder_name(serial, subject)).join(&checker.name);
                if folder.exists() {
                    fs::remove_dir_all(&folder)?;
                }
                let start = Instant::now();
                let answer = process::run(checker, subject, &folder, limit, cancel)?;
                let ms = if answer == Some(Answer::Absent) { 0.0 } else { start.elapsed().as_micros() as f64 / 1000.0 };
                answer.map(|answer| Cell { answer, ms, kind: None })
            }
        };
        // A checker that is absent may have been installed by the time the run is resumed.
        if let Some(cell) = cell.as_ref().filter(|cell| cell.answer != Answer::Absent) {
            self.journal.add(run, cell.clone())?;
        }
        Ok(cell)
    }

    fn truth(&self, subject: &Subject, cancel: &Arc<AtomicBool>) -> Option<Cell> {
        let file = File { name: subject.name.clone(), text: subject.source.clone() };
        let mut job = Job::new(Task::Go(GoTask::Check(GoCheckOptions::default())), vec![file]);
        job.limits = self.limits.clone();
        let report = reports_of(&job, Arc::clone(cancel)).pop()?;
        let answer = match report.verdict {
            Verdict::Cancelled => return None,
            Verdict::Bug => Answer::Bug,
            Verdict::Safe => Answer::None,
            Verdict::Unsupported => Answer::Unsupported,
            Verdict::Error => Answer::Crash,
            _ => Answer::Timeout,
        };
        let kind =
            if let Details::Go(GoDetails::Check(check)) = report.details { check.kind.map(name_of) } else { None };
        Some(Cell { answer, ms: report.ms, kind })
    }
}

/// A synthesised program's name will do. A path that the user gave is numbered, and loses its folders.
fn folder_name(serial: usize, subject: &Subject) -> String {
    if subject.name != subject.context {
        return subject.name.clone();
    }
    let stem = std::path::Path::new(&subject.name).file_stem().unwrap_or_default().to_string_lossy();
    format!("{}-{}", serial + 1, stem.replace(|character: char| !character.is_ascii_alphanumeric(), "-"))
}
