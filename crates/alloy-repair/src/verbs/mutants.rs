//! `alloy mutants`.

use serde::{Deserialize, Serialize};
use smallscope_alloy::Halt;
use smallscope_alloy::verbs::{ALLOW_OVERFLOW, Case, MODELS};
use smallscope_verb::{Options, ReportOf, Status, Usage, Verb, Verdict};

use super::fix::change;
use super::setting::diagnose;
use super::{Change, Fate, MAX_DEPTH, RepairOptions, RepairProgress, Runner};

const EXAMPLES: &str = "Example:\n  smallscope alloy mutants model.als --out mutants";
/// Roughly what a mutant takes beside its text.
const BYTES_PER_MUTANT: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct MutantOptions {
    /// Successive mutations per mark. By default only `limit` bounds them.
    #[option(default = MAX_DEPTH, incidental)]
    pub depth: u32,
    /// Mutations in one mutant, over all marks.
    #[option(default = 1)]
    pub limit: u32,
    /// Paragraphs that say what is right: they are never changed, called or read.
    #[option(value = "NAME,...")]
    pub oracle: Vec<String>,
    /// Give each mutant's whole text.
    #[option(incidental)]
    pub sources: bool,
    /// Leave out instances in which integers overflow.
    #[serde(default = "when_unstated")]
    #[option(opposite = ALLOW_OVERFLOW, conflicts = ALLOW_OVERFLOW.0)]
    pub no_overflow: bool,
}

/// Links of version 1 may lack the option, and their mutants were judged without overflow.
fn when_unstated() -> bool {
    true
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Mutation {
    /// All of them, unless the search was cut short.
    pub mutants: Vec<Mutant>,
    pub killed: u32,
    pub survived: u32,
    pub equivalent: u32,
    /// The share of the mutants that are not equivalent that were killed.
    pub score: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Mutant {
    pub fate: Fate,
    pub changes: Vec<Change>,
    /// The whole text, if it was asked for.
    pub source: Option<String>,
}

/// One report with every mutant and its fate.
pub struct MutantsVerb;

impl Verb for MutantsVerb {
    type Options = MutantOptions;
    type Result = Mutation;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage {
        is_batchable: false,
        ..Usage::new("Find the mutations that a model's own commands do not notice", MODELS, EXAMPLES)
    };

    fn run(options: &MutantOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(mutants(case, options, runner)));
    }
}

fn mutants(case: &Case<'_>, wanted: &MutantOptions, runner: &Runner<'_, Mutation>) -> ReportOf<Mutation> {
    let options = RepairOptions {
        depth: Some(wanted.depth.min(wanted.limit)),
        oracle: wanted.oracle.clone(),
        no_overflow: Some(wanted.no_overflow),
        ..RepairOptions::default()
    };
    let mut mutation = Mutation::default();
    let mut bytes = 0;
    let report = diagnose(case, &options, runner, |options, setting| {
        let outcome = crate::mutants(case.model, options, wanted.limit, setting, &mut |mutant| {
            match mutant.fate {
                Fate::Killed => mutation.killed += 1,
                Fate::Survived => mutation.survived += 1,
                Fate::Equivalent => mutation.equivalent += 1,
            }
            let source = wanted.sources.then_some(mutant.source);
            bytes += BYTES_PER_MUTANT + source.as_ref().map_or(0, String::len);
            let changes = mutant.changes.into_iter().map(|each| change(case.model, each)).collect();
            mutation.mutants.push(Mutant { fate: mutant.fate, changes, source });
            setting.budget.hold(bytes).map_err(Halt::from)
        });
        let Mutation { killed, survived, equivalent, .. } = mutation;
        let counts = format!("{killed} killed, {survived} survived, {equivalent} equivalent");
        Ok(match outcome {
            Ok(()) => case.report(
                Verdict::Generated,
                Status::Success,
                format!("{} mutants: {counts}.", mutation.mutants.len()),
            ),
            Err(halt) => case.halted(halt, &format!("{counts} by then, and there are more mutants.")),
        })
    });
    if report.verdict == Verdict::Error {
        return report;
    }
    let distinct = mutation.killed + mutation.survived;
    mutation.score = (distinct > 0).then(|| f64::from(mutation.killed) / f64::from(distinct));
    report.with(mutation)
}
