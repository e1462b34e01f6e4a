//! `alloy repair`.

use serde::Serialize;
use smallscope_alloy::verbs::{Case, MODELS, reported};
use smallscope_alloy::warnings;
use smallscope_verb::{Report, ReportOf, Status, Usage, Verb, Verdict};

use super::examples::Examples;
use super::fix::{fix, labels, question};
use super::setting::{engine_options, with_setting};
use super::{Change, Fix, LargerScope, Question, RepairOptions, RepairProgress, Runner};
use crate::{Answer, declarations};

const EXAMPLES: &str = "\
A repair may change any declaration, fact, predicate or function that the failing commands depend on.
To let only the expression e change, mark it by writing {#m#() e}.

Examples:
  smallscope alloy repair model.als                          Print the repair as a diff
  smallscope alloy repair model.als --oracle spec            Leave the paragraph `spec` alone
  smallscope alloy repair model.als --depth 3 --timeout 60   Search deeper, for a minute at most
  smallscope alloy repair model.als --out repaired.als       Also save the repaired model";

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Repair {
    #[serde(flatten)]
    pub best: Fix,
    /// Other repairs, each dearer than the last.
    pub alternatives: Vec<Fix>,
    /// What tells the best repair from an alternative, if they differ in meaning.
    pub question: Option<Question>,
    /// With `exhausted`: the best of the changes that pass every command and are no repairs.
    pub rejected: Option<Rejected>,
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

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RejectedFix"))]
#[non_exhaustive]
pub struct Rejected {
    pub changes: Vec<Change>,
    pub reason: String,
}

/// One report.
pub struct RepairVerb;

impl Verb for RepairVerb {
    type Options = RepairOptions;
    type Result = Box<Repair>;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage::new("Change a model so that every command passes", MODELS, EXAMPLES);

    fn run(options: &RepairOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(repair(case, options, runner)));
    }
}

fn repair(case: &Case<'_>, options: &RepairOptions, runner: &Runner<'_, Box<Repair>>) -> ReportOf<Box<Repair>> {
    let examples = match Examples::new(case, options) {
        Ok(examples) => examples,
        Err(message) => return Report::unreadable(case.file, &message),
    };
    let options = match engine_options(case.model, options) {
        Ok(options) => options,
        Err(message) => return Report::unreadable(case.file, &message),
    };
    let model = examples.model();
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
        Ok(Answer::Rejected(repair, reason)) => {
            details.rejected = Some(Rejected { changes: fix(model, repair).changes, reason });
            let message = "No repair: the changes found to pass every command only silence them.";
            case.report(Verdict::Exhausted, Status::Finding, message.to_owned())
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
            let changes = match declarations::written_marks(model)[..] {
                [] => "Whatever stands in the facts, and in the predicates and functions that are called",
                _ => "Whatever stands at the marks",
            };
            case.report(Verdict::Impossible, Status::Finding, format!("{changes}, {names} {fault}."))
        }
        Err(halt) => case.halted(halt, "no repair was found by then, but there may be one."),
    };
    details.question = repairs.first_mut().and_then(|best| best.question.take()).map(question);
    let mut repairs = repairs.into_iter().map(|repair| fix(model, examples.in_given_text(repair)));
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
    report.warnings = reported(case.model, &warnings::of_model(case.model));
    report.with(details.into())
}
