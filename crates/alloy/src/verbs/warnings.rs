//! Warnings as reports carry them.

use smallscope_verb::ranges;

use crate::Model;
use crate::warnings::Warning;

/// A file with more has one fault many times over.
const MOST_WARNINGS: usize = 100;

pub fn reported(model: &Model, warnings: &[Warning]) -> Vec<smallscope_verb::Warning> {
    let mut reported = Vec::new();
    for alike in warnings[..warnings.len().min(MOST_WARNINGS)].chunk_by(|a, b| a.span.file == b.span.file) {
        let file = &model.sources[alike[0].span.file].name;
        let places = ranges(&model.sources, &alike.iter().map(|warning| warning.span).collect::<Vec<_>>());
        for (warning, place) in alike.iter().zip(places) {
            let message = warning.message.clone();
            reported.push(smallscope_verb::Warning::new(warning.kind.name(), message, file, place.line, place.column));
        }
    }
    reported
}
