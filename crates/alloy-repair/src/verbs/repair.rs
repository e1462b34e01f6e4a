//! `alloy repair`.

use serde::Serialize;
use smallscope_alloy::verbs::{Case, MODELS};
use smallscope_verb::{Report, ReportOf, Status, Usage, Verb, Verdict};

use super::fix::{fix, labels};
use super::setting::{engine_options, with_setting};
use super::{Fix, LargerScope, RepairOptions, RepairProgress, Runner};
use crate::Answer;

const EXAMPLES: &str = "\
Mark a suspect expression e by writing {#m#() e}. A repair changes marked expressions so that every command passes.
Without marks, it may change any fact, predicate or function that the failing commands depend on.

Examples:
  smallscope alloy repair model.als                          Print the repair as a diff
  smallscope alloy repair model.als --depth 3 --timeout 60   Search deeper, for a minute at most
  smallscope alloy repair model.als --out repaired.als       Also save the repaired model";

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Repair {
    #[serde(flatten)]
    pub best: Fix,
    /// Other repairs, each further from the given text.
    pub alternatives: Vec<Fix>,
    /// With `impossible`, the labels of the commands that cannot all pass.
    pub conflicting: Vec<String>,
    /// The labels of the commands that the given model fails.
    pub failing: Vec<String>,
    /// How many commands the model has.
    pub commands: u32,
    /// The limit on mutations per mark.
    pub depth: u32,
    /// Candidates judged.
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub candidates: u64,
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub solver_calls: u64,
}

/// One report.
pub struct RepairVerb;

impl Verb for RepairVerb {
    type Options = RepairOptions;
    type Result = Box<Repair>;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage::new("Change the marked expressions so that every command passes", MODELS, EXAMPLES);

    fn run(options: &RepairOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(repair(case, options, runner)));
    }
}

fn repair(case: &Case<'_>, options: &RepairOptions, runner: &Runner<'_, Box<Repair>>) -> ReportOf<Box<Repair>> {
    let options = match engine_options(case.model, options) {
        Ok(options) => options,
        Err(message) => return Report::unreadable(case.file, &message),
    };
    let model = case.model;
    let depth = options.depth;
    let outcome = with_setting(runner, depth, |setting| crate::repair(model, &options, setting));
    let mut details = Repair {
        failing: labels(model, &outcome.failing),
        depth,
        commands: model.commands.len() as u32,
        candidates: outcome.candidates,
        solver_calls: outcome.solver_calls,
        ..Repair::default()
    };
    let mut repairs = Vec::new();
    let mut report = match outcome.answer {
        Ok(Answer::Correct(repair)) => {
            repairs.push(repair);
            case.report(Verdict::Correct, Status::Success, "Every command passes already.".to_owned())
        }
        Ok(Answer::Repaired(found)) => {
            repairs = found;
            case.report(Verdict::Repaired, Status::Success, "Repaired: every command now passes.".to_owned())
        }
        Ok(Answer::Exhausted) => {
            let message = match options.strategy {
                crate::Strategy::Beafix => format!("Exhausted at depth {depth}: these mutations hold no repair."),
                crate::Strategy::Best => format!(
                    "Exhausted: {depth} edit(s) and as much synthesis as memory allows gave no repair. A larger one may exist."
                ),
            };
            case.report(Verdict::Exhausted, Status::Finding, message)
        }
        Ok(Answer::Impossible(commands)) => {
            details.conflicting = labels(model, &commands);
            let names = details.conflicting.iter().map(|label| format!("`{label}`")).collect::<Vec<_>>().join(", ");
            let fault = if commands.len() == 1 { "fails" } else { "cannot all pass" };
            case.report(Verdict::Impossible, Status::Finding, format!("Whatever stands at the marks, {names} {fault}."))
        }
        Err(halt) => case.halted(halt, "no repair was found by then, but there may be one."),
    };
    let mut repairs = repairs.into_iter().map(|repair| fix(model, repair));
    details.best = repairs.next().unwrap_or_default();
    details.alternatives = repairs.collect();
    report.notes.extend(labels(model, &outcome.wrapping).iter().map(|label| {
        format!("The given model fails `{label}` only because integers wrap around. With overflow prevented it passes.")
    }));
    report.notes.extend(details.best.vacuous.iter().map(|cause| format!("The repair is vacuous: {cause}.")));
    if !details.best.spurious.is_empty() {
        report.status = Status::Finding;
        report.message = "Repaired but for the commands held out.".to_owned();
        report.notes.push(format!("The repair is spurious: it fails {}.", details.best.spurious.join(", ")));
    }
    if let LargerScope::Fails(label) = &details.best.larger_scope {
        report.notes.push(format!("With every scope one greater, the repair fails `{label}`."));
    }
    report.with(details.into())
}
