//! `alloy locate`.

use serde::Serialize;
use smallscope_alloy::verbs::{Case, MODELS};
use smallscope_verb::{Range, ReportOf, Usage, Verb, ranges};

use super::fix::{labels, operator};
use super::setting::{diagnose, judged};
use super::{Operator, RepairOptions, RepairProgress, Runner};

const EXAMPLES: &str = "Example:\n  smallscope alloy locate model.als --oracle spec";
const MOST_SUSPECTS: usize = 20;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Location {
    pub failing: Vec<String>,
    /// The likeliest first.
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Suspect {
    pub paragraph: String,
    pub file: String,
    pub range: Range,
    pub text: String,
    /// From 0 to 1.
    pub score: f64,
    /// The most helpful kind of edit here.
    pub operator: Operator,
    /// Whether that edit alone makes every command that depends on the paragraph pass.
    pub sufficient: bool,
    /// The text is not wrong: something is missing beside it.
    pub missing: bool,
}

/// One report that ranks the suspect expressions.
pub struct LocateVerb;

impl Verb for LocateVerb {
    type Options = RepairOptions;
    type Result = Location;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage {
        without: &["/strategy", "/depth", "/examples", "/keep_examples", "/pruning", "/solver"],
        ..Usage::new("Rank the expressions that may be why a command fails", MODELS, EXAMPLES)
    };

    fn run(options: &RepairOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(locate(case, options, runner)));
    }
}

fn locate(case: &Case<'_>, options: &RepairOptions, runner: &Runner<'_, Location>) -> ReportOf<Location> {
    diagnose(case, options, runner, |options, setting| {
        let model = case.model;
        let (failing, suspects) = crate::locate(case.model, options, setting)?;
        let suspects = suspects.into_iter().take(MOST_SUSPECTS).map(|suspect| Suspect {
            file: model.sources[suspect.span.file].name.clone(),
            range: ranges(&model.sources, &[suspect.span])[0],
            text: model.sources.text(suspect.span).to_owned(),
            score: (suspect.score * 1000.0).round() / 1000.0,
            operator: operator(&suspect.operator),
            sufficient: suspect.is_sufficient,
            missing: suspect.operator.adds_conjunct(),
            paragraph: suspect.paragraph,
        });
        let location = Location { failing: labels(model, &failing), suspects: suspects.collect() };
        Ok(judged(case, failing.len()).with(location))
    })
}
