//! Jobs and results of the `traces` engine.

#[cfg(feature = "traces")]
pub(crate) mod engine;
#[cfg(feature = "traces")]
mod files;
mod options;
mod results;

#[cfg(feature = "traces")]
pub use files::{FileKind, is_log, lifelines_in_log};
pub use options::*;
pub use results::*;

/// The longest multi-trace or log file.
pub const MAX_LOG_BYTES: usize = 256 << 20;

#[cfg(feature = "typescript")]
pub(crate) fn defaults() -> Vec<String> {
    use crate::typescript::default_of;
    vec![
        default_of::<AnalyzeOptions>("defaultTracesAnalyze"),
        default_of::<ExperimentOptions>("defaultTracesExperiment"),
        default_of::<DrawOptions>("defaultTracesDraw"),
    ]
}
