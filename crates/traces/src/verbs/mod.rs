//! What the front ends can ask of this engine, one verb to a file.
//!
//! The model is in the job's one `.hsf` file and its `.hif` file, or else in its first diagram, or else in its first file.

mod analysers;
mod analyze;
mod check;
mod draw;
mod experiment;
mod explore;
mod files;
mod infer;
mod inputs;
mod made;
mod mutate;
mod outline;
mod places;
mod plot;
mod reading;
mod results;
mod slice;
mod wording;

pub use analyze::*;
pub use draw::*;
pub use experiment::*;
pub use explore::*;
pub use files::{FileKind, is_log};
pub use infer::*;
pub use inputs::{ColumnNames, Inputs, MAX_LOG_BYTES, Source};
pub use mutate::*;
pub use outline::*;
pub use plot::*;
pub use reading::{Clock, LogOptions, lifelines_in_log};
pub use results::*;
pub use slice::*;
use smallscope_verb::{Status, Verdict};

pub use crate::read::has_diagram;

type Report = smallscope_verb::ReportOf<TracesDetails>;
type Runner<'a> = smallscope_verb::Runner<'a, TracesDetails, TracesProgress>;

/// The error is the report of bad input.
type Refusable<T> = Result<T, Box<Report>>;

fn generated(file: &str, message: String, details: TracesDetails) -> Report {
    Report { details: Some(details), ..Report::new(file, Verdict::Generated, Status::Success, message) }
}

fn refusal(file: &str, cause: &str) -> Box<Report> {
    Box::new(Report::unreadable(file, cause))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A file's name without its folders and its extension.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
