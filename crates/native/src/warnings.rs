//! What reading a job's files gave cause to say. In JSON it is part of each report; people are told once.

use std::sync::Mutex;

use smallscope_jobs::{Report, Warning};

use crate::input::Decoded;
use crate::terminal::diagnostic;

#[derive(Default)]
pub struct Warnings {
    noted: Mutex<Vec<Warning>>,
    shown: Mutex<Vec<Warning>>,
}

impl Warnings {
    pub fn note(&self, input: &Decoded) {
        if let Some(warning) = &input.warning {
            add(&self.noted, warning);
        }
    }

    /// Adds the warnings about those files that the report depends on.
    pub fn attach(&self, report: &mut Report, depends_on: impl Fn(&str) -> bool) {
        let noted = self.noted.lock().unwrap();
        report.warnings.extend(noted.iter().filter(|warning| depends_on(&warning.file)).cloned());
    }

    /// Those of a report that no earlier one had, for standard error.
    pub fn render_new(&self, report: &Report) -> String {
        report.warnings.iter().filter(|warning| add(&self.shown, warning)).map(diagnostic::warning).collect()
    }
}

/// Returns whether the list lacked it.
fn add(list: &Mutex<Vec<Warning>>, warning: &Warning) -> bool {
    let mut list = list.lock().unwrap();
    let is_new = !list.contains(warning);
    list.extend(is_new.then(|| warning.clone()));
    is_new
}
