//! The results that this process has printed, if they are wanted again at its end.

use std::sync::{Mutex, OnceLock, PoisonError};

use smallscope_jobs::{Diagnostic, Status, Warning};

static RECORDS: OnceLock<Mutex<Vec<Record>>> = OnceLock::new();

/// A report, without its engine's own fields.
pub struct Record {
    pub file: String,
    /// The part of the file that it is about.
    pub subject: Option<String>,
    /// The verdict, or the kind of bug.
    pub kind: String,
    pub status: Status,
    pub ms: f64,
    pub message: String,
    /// The file and the line of a finding.
    pub place: Option<(String, u32)>,
    pub diagnostics: Vec<Diagnostic>,
    pub warnings: Vec<Warning>,
    /// As it is printed for people, without colour.
    pub text: String,
}

pub fn keep() {
    RECORDS.get_or_init(Mutex::default);
}

pub fn is_kept() -> bool {
    RECORDS.get().is_some()
}

pub(super) fn add(record: Record) {
    if let Some(records) = RECORDS.get() {
        records.lock().unwrap_or_else(PoisonError::into_inner).push(record);
    }
}

pub fn with_records<T>(read: impl FnOnce(&[Record]) -> T) -> T {
    read(&RECORDS.get_or_init(Mutex::default).lock().unwrap_or_else(PoisonError::into_inner))
}
