//! The result of `go check`.

use serde::Serialize;
use smallscope_verb::Verdict;
use smallscope_verb::schedule::Schedule;

/// All but `states` and `tests` is of the first bug.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoCheck {
    pub kind: Option<GoBugKind>,
    /// Of the panic, the first access of the race, or the first goroutine that is stuck.
    pub line: Option<u32>,
    /// The file of that line, unless it is the report's.
    pub in_file: Option<String>,
    /// For how long the schedule holds up goroutines that could run.
    pub delay_ms: f64,
    pub stuck: Vec<GoStuck>,
    /// The two sides of a race, a write first.
    pub accesses: Vec<GoAccess>,
    pub schedule: Option<Schedule>,
    /// What the program prints in that schedule.
    pub output: String,
    /// How many the complete search stored.
    pub states: f64,
    pub tests: Vec<GoTest>,
}

/// The verdict on `main`, a test or an example; or on `go test`, which is several tests run together.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoTest {
    pub name: String,
    pub verdict: Verdict,
    pub kind: Option<GoBugKind>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GoBugKind {
    /// The entry goroutine waits for ever.
    Deadlock,
    /// Another one does.
    Leak,
    Panic,
    Race,
    /// A test fails, or an example prints something else than it says.
    Test,
}

/// What a goroutine is about to do at the end of the schedule.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoAccess {
    pub goroutine: String,
    /// Absent in the report's own file.
    pub file: Option<String>,
    pub line: u32,
    pub writes: bool,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}

/// Goroutines that wait for ever in one place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoStuck {
    /// The first of them, as the schedule names it.
    pub goroutine: String,
    pub count: u32,
    /// Absent in the report's own file.
    pub file: Option<String>,
    pub line: u32,
    /// The lines of the calls that led there, innermost first.
    pub callers: Vec<u32>,
}
