//! What every result has, whichever verb it is of.

use serde::Serialize;

use crate::{Diagnostic, Range, Warning};

/// One result: a line of `--json`, or a card in the playground.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ReportHead", concrete(D = ()), bound = ""))]
pub struct Report<D> {
    pub file: String,
    pub verdict: Verdict,
    pub status: Status,
    pub ms: f64,
    /// The verdict as a sentence, with the bound within which it holds.
    pub message: String,
    /// Remarks that do not change the verdict.
    pub notes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// Places that deserve a look, and do not change the verdict.
    pub warnings: Vec<Warning>,
    #[serde(flatten)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub details: D,
}

/// A report as a verb makes it. One that ends early, as on bad input, has no result.
pub type ReportOf<R> = Report<Option<R>>;

impl<R> ReportOf<R> {
    pub fn with(self, result: R) -> Self {
        Self { details: Some(result), ..self }
    }
}

impl<D> Report<D> {
    pub fn map<E>(self, convert: impl FnOnce(D) -> E) -> Report<E> {
        let Self { file, verdict, status, ms, message, notes, diagnostics, warnings, details } = self;
        Report { file, verdict, status, ms, message, notes, diagnostics, warnings, details: convert(details) }
    }
}

impl<D: Default> Report<D> {
    /// The report for a file that could not be read at all.
    pub fn unreadable(file: &str, cause: &str) -> Self {
        let range = Range { line: 1, column: 1, end_line: 1, end_column: 1 };
        let diagnostic = Diagnostic { file: file.to_owned(), range, message: cause.to_owned(), help: None };
        Self::error(file, vec![diagnostic])
    }

    pub fn error(file: &str, diagnostics: Vec<Diagnostic>) -> Self {
        let message = diagnostics.first().map(|first| first.message.clone()).unwrap_or_default();
        Self { diagnostics, ..Self::new(file, Verdict::Error, Status::Invalid, message) }
    }

    pub fn new(file: &str, verdict: Verdict, status: Status, message: String) -> Self {
        Self {
            file: file.to_owned(),
            verdict,
            status,
            ms: 0.0,
            message,
            notes: Vec::new(),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            details: D::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// An editor request was answered.
    Ok,
    /// An instance exists; for a `check`, a counterexample.
    Sat,
    /// No instance exists within the scope.
    Unsat,
    Repaired,
    /// Nothing needs repairing.
    Correct,
    /// No repair lies within the depth searched.
    Exhausted,
    /// No expression at the marks would do.
    Impossible,
    /// Some command does not have its expected outcome.
    Faulty,
    /// Traces, pictures or tables were made.
    Generated,
    /// The five verdicts on a multi-trace, under HIBOU's names.
    #[serde(rename = "Pass")]
    Pass,
    #[serde(rename = "WeakPass")]
    WeakPass,
    #[serde(rename = "Inconc")]
    Inconc,
    #[serde(rename = "WeakFail")]
    WeakFail,
    #[serde(rename = "Fail")]
    Fail,
    /// No schedule fails.
    Safe,
    /// Some schedule fails an assertion.
    Assertion,
    Deadlock,
    /// Two threads can access one variable at once, and one of them writes.
    Race,
    /// Some schedule does what C or POSIX leaves undefined, such as using memory that was freed.
    Undefined,
    /// No reordering or atomic section mends the program.
    Unrepairable,
    /// Some schedule of a Go program deadlocks, leaks a goroutine or panics.
    Bug,
    Counterexample,
    /// A property has no counterexample within the bound.
    None,
    /// A query has an answer.
    Yes,
    No,
    /// An answer meets every goal of its exercise.
    Solved,
    Unsolved,
    Timeout,
    Cancelled,
    /// A limit other than time was reached.
    Unknown,
    Unsupported,
    Error,
}

/// What a verdict means to the user. Of several results, the greatest decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Success,
    Undecided,
    Finding,
    Invalid,
}
