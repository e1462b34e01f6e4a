//! Multi-traces that a verb makes, as files.

use smallscope_core::{Budget, Stop};
use smallscope_verb::File;

use super::inputs::Reader;
use super::{Report, Source, TracesDetails, counted, generated, stem};
use crate::{MultiTrace, Signature};

pub(super) fn htf(name: &str, trace: &MultiTrace, signature: &Signature) -> File {
    File { name: format!("{name}.htf"), text: trace.to_text(signature) }
}

/// What files that are made from a multi-trace are named after.
pub(super) fn base_name(source: &Source) -> &str {
    Some(stem(&source.name)).filter(|stem| !matches!(*stem, "" | "." | "-") && !stem.contains(" + ")).unwrap_or("trace")
}

/// The report of as many `files` as the budget allows.
pub(super) fn made(
    reader: &Reader<'_>,
    name: &str,
    noun: &str,
    budget: &Budget,
    files: impl Iterator<Item = Option<File>>,
) -> Report {
    let mut traces = Vec::new();
    let mut bytes = 0;
    let outcome: Result<(), Stop> = files.into_iter().try_for_each(|file| {
        bytes += file.as_ref().map_or(0, |file| file.text.capacity() + 2 * size_of::<File>());
        traces.extend(file);
        budget.poll().and_then(|()| budget.hold(bytes))
    });
    let count = counted(traces.len(), noun);
    let report = generated(name, format!("{count}."), TracesDetails::Generated { traces });
    match outcome {
        Ok(()) => report,
        Err(stop) => {
            Report { details: report.details, ..reader.runner.stopped(name, stop, &format!("{count} so far.")) }
        }
    }
}
