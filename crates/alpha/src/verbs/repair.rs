//! `alpha repair`.

use serde::{Deserialize, Serialize};
use smallscope_core::apply_edits;
use smallscope_verb::{File, Options, Status, Usage, Verb, Verdict, counted, text_edits};

use super::case::Case;
use super::{AlphaChange, AlphaDetails, AlphaProgramOptions, AlphaProgress, AlphaRepair, FILES, Report, Runner};
use crate::{Change, Input, Objections, Repair, Slip};

const EXAMPLES: &str = "\
Examples:
  smallscope alpha repair lambda.apl              Print the change that makes every check pass
  smallscope alpha repair lambda.apl --write      Make it";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaRepairOptions {
    pub program: AlphaProgramOptions,
    /// Change only the clauses of these predicates and functions.
    #[option(value = "NAME,...")]
    pub only: Vec<String>,
    /// Chooses the random tries.
    pub seed: u32,
}

/// One report.
pub struct RepairVerb;

impl Verb for RepairVerb {
    type Options = AlphaRepairOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Find the slip in a clause that makes a check fail", FILES, EXAMPLES);

    fn run(options: &AlphaRepairOptions, runner: &Runner<'_>) {
        Case::open_with_syntax(&options.program, runner, |case, input| {
            case.runner.report(repair(case, input, options))
        });
    }

    fn operands(options: &AlphaRepairOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

pub(super) fn listed(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn repair(case: &Case<'_>, input: &Input<'_>, options: &AlphaRepairOptions) -> Report {
    if let Some(report) = case.without_checks() {
        return report;
    }
    if let Some(name) = options.only.iter().find(|name| !case.program.defines(name)) {
        return case.report(
            Verdict::Error,
            Status::Invalid,
            format!("No predicate or function `{name}` has a clause."),
        );
    }
    let runner = case.runner;
    let progress = |total: usize, done: usize| {
        runner.progress(|| AlphaProgress::Changes { done: done as u32, total: total as u32 });
    };
    let found =
        case.program.repair(input, (&options.only, options.seed.into()), &runner.budget(), runner.workers, &progress);
    let mut repaired = None;
    let mut source = None;
    let mut report = match &found.repair {
        Repair::Needless(undecided) if undecided.is_empty() => {
            source = Some(runner.file().text.clone());
            case.report(Verdict::Correct, Status::Success, "No check has a counterexample to mend.".to_owned())
        }
        Repair::Needless(undecided) => {
            let message = format!("No counterexample to mend, but no verdict on {}.", listed(undecided));
            case.report(Verdict::Unknown, Status::Undecided, message)
        }
        Repair::Found(change, depth) => {
            let details = repaired.insert(describe(case, change));
            source = Some(apply_edits(&details.given, &change.edits));
            let within = depth.map(|depth| format!(", as far as depth {depth} and in samples")).unwrap_or_default();
            let line = details.clause.range.line;
            let file =
                if details.clause.file == case.file { String::new() } else { format!(" of {}", details.clause.file) };
            let message = format!("Line {line}{file} {}, and every check passes{within}.", as_mended(change.slip));
            case.report(Verdict::Repaired, Status::Success, message)
        }
        Repair::Exhausted => {
            let changes = counted(found.candidates as u64, "change");
            let message = format!("None of {changes} to one clause mends {}.", listed(&found.failing));
            case.report(Verdict::Exhausted, Status::Finding, message)
        }
        Repair::Stopped(stop) => runner.stopped(case.file, *stop, "no repair so far."),
    };
    let Objections { disables_a_clause, loses_an_answer, leaves_undecided } = found.objections;
    for (count, fault) in [
        (disables_a_clause, "leave a clause unused"),
        (loses_an_answer, "leave a query without its answer"),
        (leaves_undecided, "leave one of them undecided"),
    ] {
        if count > 0 && repaired.is_none() {
            report.notes.push(format!("{} would silence the checks, but {fault}.", counted(count.into(), "change")));
        }
    }
    if matches!(found.repair, Repair::Exhausted) && !found.spared.is_empty() {
        let names = listed(&found.spared);
        report.notes.push(format!("Left as it is, since it only says what is claimed: {names}. `only` can name it."));
    }
    let blamed = case.places(&found.suspects);
    let details =
        AlphaRepair { failing: found.failing, blamed, candidates: found.candidates as u32, change: repaired, source };
    report.with(AlphaDetails::Repair(Box::new(details)))
}

/// What a repair of this kind says of its clause.
fn as_mended(slip: Slip) -> &'static str {
    match slip {
        Slip::Variable => "gets another variable",
        Slip::Swap => "has two terms exchanged",
        Slip::Constructor => "gets another symbol",
        Slip::Wrapping => "gets another term",
        Slip::AddedPremise => "gets a premise",
        Slip::AddedFreshness => "gets a freshness condition",
        Slip::DroppedPremise => "loses a premise",
        Slip::DroppedClause => "is dropped",
    }
}

fn describe(case: &Case<'_>, change: &Change) -> AlphaChange {
    let sources = &case.program.sources;
    let given = &sources[change.clause.file].text;
    AlphaChange {
        slip: change.slip,
        clause: case.places(&[change.clause]).remove(0),
        given: given.to_string(),
        edits: text_edits(sources, change.edits.clone()),
    }
}
