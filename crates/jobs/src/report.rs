use serde::Serialize;

use crate::{alloy, alpha, exercise, go, threads, traces};

/// One result: a line of `--json`, or a card in the playground.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Report {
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
    pub details: Details,
}

impl Report {
    /// The report for a file that could not be read at all.
    pub fn unreadable(file: &str, cause: &str) -> Self {
        let range = Range { line: 1, column: 1, end_line: 1, end_column: 1 };
        let diagnostic = Diagnostic { file: file.to_owned(), range, message: cause.to_owned(), help: None };
        Self::error(file, vec![diagnostic])
    }

    pub(crate) fn error(file: &str, diagnostics: Vec<Diagnostic>) -> Self {
        let message = diagnostics.first().map(|first| first.message.clone()).unwrap_or_default();
        Self { diagnostics, ..Self::new(file, Verdict::Error, Status::Invalid, message) }
    }

    pub(crate) fn new(file: &str, verdict: Verdict, status: Status, message: String) -> Self {
        Self {
            file: file.to_owned(),
            verdict,
            status,
            ms: 0.0,
            message,
            notes: Vec::new(),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            details: Details::None,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Success,
    Undecided,
    Finding,
    Invalid,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Details {
    None,
    /// Changes for the editor to make.
    Edits {
        edits: Vec<TextEdit>,
    },
    AlloyOutline(alloy::Outline),
    AlloySymbols(alloy::Symbols),
    AlloyRun(Box<alloy::Run>),
    AlloyEvaluation(alloy::Evaluation),
    AlloyRepair(Box<alloy::Repair>),
    AlloyCheck(alloy::Check),
    AlloyLocation(alloy::Location),
    AlloyMutation(alloy::Mutation),
    AlloyTests(alloy::CounterexampleTests),
    Traces(traces::TracesDetails),
    Threads(threads::ThreadsDetails),
    Go(go::GoDetails),
    Alpha(alpha::AlphaDetails),
    Exercise(Box<exercise::ExerciseDetails>),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Progress {
    AlloyRun(alloy::RunProgress),
    AlloyRepair(alloy::RepairProgress),
    Traces(traces::TracesProgress),
    Threads(threads::ThreadsProgress),
    Go(go::GoProgress),
    Alpha(alpha::AlphaProgress),
}

/// 1-based lines and columns, the end excluded. Columns count Unicode characters, not UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Range {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Diagnostic {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Warning {
    /// A fixed name for programs to go by, such as `replaced-bytes`.
    pub kind: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Warning {
    pub fn new(kind: &str, message: String, file: &str, line: u32, column: u32) -> Self {
        Self { kind: kind.to_owned(), message, file: file.to_owned(), line, column }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TextEdit {
    #[serde(flatten)]
    pub range: Range,
    pub text: String,
}
