//! `alloy repair`.

use smallscope_alloy::Model;
use smallscope_alloy_repair::{self as engine, Answer, Setting};

use super::Case;
use super::instances::instance;
use crate::alloy::*;
use crate::runner::{milliseconds_since, ranges, text_edits};
use crate::{Details, Progress, Report, Status, Verdict};

pub(super) fn engine_options(model: &Model, options: &RepairOptions) -> Result<engine::Options, String> {
    let mut converted = engine::Options::new(match options.strategy {
        Strategy::Best => engine::Strategy::Best,
        Strategy::Beafix => engine::Strategy::Beafix,
    });
    converted.depth = options.depth.unwrap_or(converted.depth);
    engine::check_oracle(model, &options.oracle)?;
    converted.oracle = options.oracle.clone();
    converted.pruning = options.pruning;
    converted.holds_out_perfect_oracle = options.hold_out_perfect_oracle;
    converted.prevent_overflow = options.no_overflow;
    converted.backend = Case::backend(options.solver.as_deref())?;
    if converted.depth > MAX_DEPTH {
        return Err(format!("the depth can be at most {MAX_DEPTH}"));
    }
    Ok(converted)
}

impl Case<'_> {
    /// Lends a search the job's budget and workers, and passes on its progress.
    pub(super) fn with_setting<T>(&self, max_depth: u32, search: impl FnOnce(&Setting<'_>) -> T) -> T {
        let runner = self.runner;
        let watch = |describe: &mut dyn FnMut() -> engine::Progress| {
            runner.progress(|| {
                let engine::Progress { candidates, operators, candidate, fraction, .. } = describe();
                Progress::AlloyRepair(RepairProgress {
                    candidates: candidates as f64,
                    ms: milliseconds_since(runner.started),
                    depth: operators.len() as u32,
                    max_depth,
                    fraction,
                    operator: operators.last().map(operator).unwrap_or_default(),
                    candidate,
                })
            });
        };
        let (budget, workers) = (&runner.budget(), runner.host.workers());
        search(&Setting { budget, workers, progress: &watch })
    }
}

pub(super) fn repair(case: &Case<'_>, options: &RepairOptions) -> Report {
    let options = match engine_options(case.model, options) {
        Ok(options) => options,
        Err(message) => return Report::unreadable(case.file, &message),
    };
    let (model, depth) = (case.model, options.depth);
    let outcome = case.with_setting(depth, |setting| engine::repair(model, &options, setting));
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
                engine::Strategy::Beafix => format!("Exhausted at depth {depth}: these mutations hold no repair."),
                engine::Strategy::Best => format!(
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
        (report.status, report.message) = (Status::Finding, "Repaired but for the commands held out.".to_owned());
        report.notes.push(format!("The repair is spurious: it fails {}.", details.best.spurious.join(", ")));
    }
    if let LargerScope::Fails(label) = &details.best.larger_scope {
        report.notes.push(format!("With every scope one greater, the repair fails `{label}`."));
    }
    Report { details: Details::AlloyRepair(details.into()), ..report }
}

pub(super) fn labels(model: &Model, commands: &[usize]) -> Vec<String> {
    commands.iter().map(|&command| model.commands[command].label.clone()).collect()
}

pub(super) fn operator(operator: &engine::Operator) -> Operator {
    Operator { name: operator.name().to_owned(), description: operator.description().to_owned() }
}

fn kind(kind: engine::Kind) -> RepairKind {
    match kind {
        engine::Kind::Edit => RepairKind::Edit,
        engine::Kind::Hole => RepairKind::Hole,
        engine::Kind::Rewrite => RepairKind::Rewrite,
    }
}

pub(super) fn change(model: &Model, change: engine::Change) -> Change {
    let range = ranges(&model.sources, &[change.span])[0];
    let operators = change.operators.iter().map(operator).collect();
    let engine::Change { paragraph, before, after, distance, .. } = change;
    let file = model.sources[change.span.file].name.clone();
    Change { paragraph, file, line: range.line, range, before, after, operators, kind: kind(change.kind), distance }
}

fn fix(model: &Model, repair: engine::Repair) -> Fix {
    let label = |command: usize| model.commands[command].label.clone();
    let module = |edited: engine::EditedFile| EditedModule {
        file: model.sources[edited.file].name.clone(),
        given: model.sources[edited.file].text.to_string(),
        source: edited.source,
        edits: text_edits(&model.sources, edited.edits),
    };
    Fix {
        source: Some(repair.source),
        edits: text_edits(&model.sources, repair.edits),
        modules: repair.modules.into_iter().map(module).collect(),
        kind: repair.changes.iter().map(|change| change.kind).max().map(kind),
        distance: repair.changes.iter().map(|change| change.distance).sum(),
        changes: repair.changes.into_iter().map(|each| change(model, each)).collect(),
        spurious: labels(model, &repair.spurious),
        vacuous: repair.vacuity,
        larger_scope: match repair.larger_scope {
            engine::LargerScope::Passes => LargerScope::Passes,
            engine::LargerScope::Unknown => LargerScope::Unknown,
            engine::LargerScope::Fails(command) => LargerScope::Fails(label(command)),
        },
        difference: repair.difference.map(|difference| Difference {
            command: label(difference.command),
            of_given: difference.is_of_given,
            instance: instance(difference.instance),
        }),
    }
}
