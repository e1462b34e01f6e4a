//! `alpha mutants`.

use serde::{Deserialize, Serialize};
use smallscope_core::{Edit, Span, apply_edits};
use smallscope_verb::{File, Options, Status, Usage, Verb, Verdict, counted};

use super::case::Case;
use super::repair::listed;
use super::{AlphaDetails, AlphaMutant, AlphaMutants, AlphaProgramOptions, AlphaProgress, FILES, Report, Runner};
use crate::{Action, Change, Fate, Input, Slip};

const EXAMPLES: &str = "\
Examples:
  smallscope alpha mutants lambda.apl                   List the slips that no check notices
  smallscope alpha mutants lambda.apl --samples 20000   Look harder at each";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaMutantsOptions {
    pub program: AlphaProgramOptions,
    /// Random tries for each check on each mutant.
    #[option(default = 2000)]
    pub samples: u32,
    /// Chooses the random tries.
    pub seed: u32,
}

/// One report.
pub struct MutantsVerb;

impl Verb for MutantsVerb {
    type Options = AlphaMutantsOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Plant small bugs, and list those that no check notices", FILES, EXAMPLES);

    fn run(options: &AlphaMutantsOptions, runner: &Runner<'_>) {
        Case::open_with_syntax(&options.program, runner, |case, input| {
            case.runner.report(mutants(case, input, options))
        });
    }

    fn operands(options: &AlphaMutantsOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

fn mutants(case: &Case<'_>, input: &Input<'_>, options: &AlphaMutantsOptions) -> Report {
    if let Some(report) = case.without_checks() {
        return report;
    }
    let runner = case.runner;
    let progress = |total: usize, done: usize| {
        runner.progress(|| AlphaProgress::Changes { done: done as u32, total: total as u32 });
    };
    let effort = (options.samples.into(), options.seed.into());
    let mutation = match case.program.mutate(input, effort, &runner.budget(), runner.workers, &progress) {
        Ok(mutation) => mutation,
        Err(stop) => return runner.stopped(case.file, stop, "no mutant was tried."),
    };
    let (queries, checks): (Vec<_>, Vec<_>) = (case.items().into_iter())
        .filter(|(_, action)| matches!(action, Action::Query(_) | Action::Check(_)))
        .partition(|(_, action)| matches!(action, Action::Query(_)));
    let stop = mutation.mutants.iter().find_map(|it| if let Fate::Untried(stop) = it.fate { Some(stop) } else { None });
    let tried: Vec<_> = mutation.mutants.iter().filter(|mutant| !matches!(mutant.fate, Fate::Untried(_))).collect();
    let places = case.places(&tried.iter().map(|mutant| mutant.change.clause).collect::<Vec<_>>());
    let described = tried.iter().zip(places).map(|(mutant, clause)| AlphaMutant {
        slip: mutant.change.slip,
        clause,
        text: changed_clause(case, &mutant.change),
        killer: match mutant.fate {
            Fate::KilledByCheck(index) => Some(checks[index].0.name.clone()),
            Fate::KilledByQuery(index) => Some(format!("? {}", queries[index].0.name)),
            Fate::Survived | Fate::Untried(_) => None,
        },
    });
    let mutants: Vec<AlphaMutant> = described.collect();
    let killed = mutants.iter().filter(|mutant| mutant.killer.is_some()).count();
    let score = format!("{killed} of {}", counted(mutants.len() as u64, "mutant"));
    let mut report = match stop {
        Some(stop) => runner.stopped(case.file, stop, &format!("the checks and queries notice {score} so far.")),
        None => case.report(Verdict::Generated, Status::Success, format!("The checks and queries notice {score}.")),
    };
    if !mutation.useless.is_empty() {
        report.notes.push(format!("Left out, for not passing on the program itself: {}.", listed(&mutation.useless)));
    }
    report.with(AlphaDetails::Mutants(Box::new(AlphaMutants { killed: killed as u32, mutants })))
}

/// On one line. It is empty if the clause is dropped.
fn changed_clause(case: &Case<'_>, change: &Change) -> String {
    if change.slip == Slip::DroppedClause {
        return String::new();
    }
    let start = change.clause.start;
    let moved = |edit: &Edit| Edit {
        span: Span { start: edit.span.start - start, end: edit.span.end - start, ..edit.span },
        text: edit.text.clone(),
    };
    let edits: Vec<Edit> = change.edits.iter().map(moved).collect();
    apply_edits(case.program.sources.text(change.clause), &edits).split_whitespace().collect::<Vec<_>>().join(" ")
}
