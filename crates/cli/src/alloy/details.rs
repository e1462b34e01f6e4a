//! The lines under a verdict.

use smallscope_jobs::alloy::{
    Change, Conflict, Constraint, DeclaredSig, Fate, Fix, Instance, LargerScope, Location, Mutation, Repair,
    RepairKind, Run,
};
use smallscope_jobs::{Details, Report, Verdict};
use smallscope_native::terminal::style::{DIM, NAME};
use smallscope_native::terminal::text::{counted, one_line};

use super::instance;
use crate::diff;

const SUSPECTS_SHOWN: usize = 8;
const SURVIVORS_SHOWN: usize = 20;

pub fn lines(report: &Report, is_asking: bool) -> Vec<String> {
    match &report.details {
        Details::AlloyRun(run) => instances(run),
        Details::AlloySaved(saved) if saved.export.is_none() => {
            instance::table(&saved.instance).into_iter().map(|row| format!("  {row}")).collect()
        }
        Details::AlloyMetamodel(metamodel) if metamodel.export.is_none() => {
            metamodel.sigs.iter().flat_map(declaration).collect()
        }
        Details::AlloyRepair(repair) => self::repair(repair, report, is_asking),
        Details::AlloyCheck(check) => failing(&check.failing),
        Details::AlloyLocation(location) => suspects(location, &report.file),
        Details::AlloyMutation(mutation) => survivors(mutation, &report.file),
        _ => Vec::new(),
    }
}

fn instances(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, solution) in run.solutions.iter().enumerate().filter(|_| run.exports.is_empty()) {
        if run.solutions.len() > 1 {
            lines.push(format!("{DIM}instance {} of {}{DIM:#}", index + 1, run.solutions.len()));
        }
        lines.extend(instance::table(solution).into_iter().map(|row| format!("  {row}")));
    }
    lines.extend(run.conflict.iter().flat_map(conflict));
    lines
}

fn declaration(sig: &DeclaredSig) -> Vec<String> {
    let qualifiers: String = sig.qualifiers.iter().map(|word| format!("{word} ")).collect();
    let mut heading = format!("  {qualifiers}{NAME}{}{NAME:#}", one_line(&sig.name));
    if !sig.parents.is_empty() {
        heading += &format!(" {} {}", sig.link, one_line(&sig.parents.join(" + ")));
    }
    let fields = sig.fields.iter().map(|field| format!("    {}", one_line(&field.declaration)));
    [heading].into_iter().chain(fields).collect()
}

fn conflict(conflict: &Conflict) -> Vec<String> {
    let heading = match conflict.constraints.len() {
        0 => "The signatures do not fit the scope.",
        1 => "This constraint cannot hold within the scope:",
        _ if conflict.minimal => "These constraints conflict, and each is needed for that:",
        _ => "These constraints conflict, though fewer may do:",
    };
    let line = |each: &Constraint| {
        format!("  {NAME}{}:{}{NAME:#}  {}", one_line(&each.file), each.range.line, flat(&each.text))
    };
    [heading.to_owned()].into_iter().chain(conflict.constraints.iter().map(line)).collect()
}

fn failing(labels: &[String]) -> Vec<String> {
    labels.first().map(|_| format!("The given model fails {}", one_line(&labels.join(", ")))).into_iter().collect()
}

/// An expression on one line, without its layout.
fn flat(text: &str) -> String {
    one_line(&text.split_whitespace().collect::<Vec<_>>().join(" ")).to_string()
}

/// Names the file unless it is the `main` one.
fn place(paragraph: &str, line: u32, file: &str, main: &str) -> String {
    let module = if file == main { String::new() } else { format!(" of {}", one_line(file)) };
    format!("{NAME}{}{NAME:#}, line {line}{module}", one_line(paragraph))
}

fn repair(repair: &Repair, report: &Report, is_asking: bool) -> Vec<String> {
    let in_words = |change: &Change| {
        format!("{}: {}", place(&change.paragraph, change.line, &change.file, &report.file), one_line(&change.summary))
    };
    let table = |instance: &Instance| instance::table(instance).into_iter().map(|row| format!("  {row}"));
    let mut lines = failing(&repair.failing);
    if let Some(rejected) = &repair.rejected {
        lines.extend(rejected.changes.iter().map(|change| format!("Rejected: {}", in_words(change))));
        lines.push(format!("This passes every command, but {}.", one_line(&rejected.reason)));
    }
    for change in &repair.best.changes {
        let steps: Vec<_> =
            change.operators.iter().map(|step| format!("{} ({})", step.description, step.name)).collect();
        lines.push(in_words(change));
        lines.push(format!("  {DIM}{}{DIM:#}", steps.join(", then ")));
    }
    lines.extend(repair.best.kind.map(|_| format!("  {DIM}{}{DIM:#}", quality(&repair.best))));
    if let Some(difference) = &repair.best.difference {
        let outcome = if difference.of_given { "rules out this counterexample to" } else { "allows this instance of" };
        lines.push(format!("The repair {outcome} {}:", one_line(&difference.command)));
        lines.extend(table(&difference.instance));
    }
    if let Some(allowed) =
        repair.best.allowed.as_ref().filter(|_| repair.best.difference.as_ref().is_none_or(|each| each.of_given))
    {
        lines.push("It still allows this:".to_owned());
        lines.extend(table(allowed));
    }
    for other in &repair.alternatives {
        let changed = other.changes.iter().filter(|change| !repair.best.changes.contains(change));
        lines.push(format!(
            "or: {}  {DIM}({}){DIM:#}",
            changed.map(in_words).collect::<Vec<_>>().join("; "),
            quality(other)
        ));
    }
    if repair.question.is_some() && !is_asking {
        lines.push("These repairs differ in meaning. With --ask you choose between them by example.".to_owned());
    }
    let candidates = repair.candidates as f64;
    let calls = repair.solver_calls as f64;
    let mut last = format!("{DIM}{}, {}{DIM:#}", counted(candidates, "candidate"), counted(calls, "solver call"));
    // As part of the last line the diffs are not indented, so `patch` takes them with that of the main file.
    for module in repair.best.modules.iter().filter(|_| report.verdict == Verdict::Repaired) {
        let diff = diff::render(&module.file, &module.given, &module.source);
        last += &format!("\n{}", diff.strip_suffix('\n').unwrap_or(&diff));
    }
    lines.push(last);
    lines
}

fn quality(fix: &Fix) -> String {
    let kind = match fix.kind {
        Some(RepairKind::Hole) => "hole",
        Some(RepairKind::Rewrite) => "rewrite",
        _ => "edit",
    };
    let larger = match fix.larger_scope {
        LargerScope::Passes => ", holds in a larger scope",
        LargerScope::Fails(_) => ", fails in a larger scope",
        _ => "",
    };
    format!("{kind}, distance {}{larger}", fix.distance)
}

fn suspects(location: &Location, main: &str) -> Vec<String> {
    let suspects = location.suspects.iter().take(SUSPECTS_SHOWN).map(|suspect| {
        let opening = match (suspect.sufficient, suspect.missing) {
            (false, _) => "it helps to ",
            (true, true) => "something is missing: ",
            (true, false) => "",
        };
        let hint = format!("{opening}{}", suspect.operator.description);
        let place = place(&suspect.paragraph, suspect.range.line, &suspect.file, main);
        format!("{:.2}  {place}: {}  {DIM}({hint}){DIM:#}", suspect.score, flat(&suspect.text))
    });
    failing(&location.failing).into_iter().chain(suspects).collect()
}

fn survivors(mutation: &Mutation, main: &str) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(mutation.score.map(|score| format!("Mutation score: {:.0}%", (100.0 * score).floor())));
    let describe = |change: &Change| {
        format!("{}: {}", place(&change.paragraph, change.line, &change.file, main), flat(&change.after))
    };
    for mutant in mutation.mutants.iter().filter(|mutant| mutant.fate == Fate::Survived).take(SURVIVORS_SHOWN) {
        lines.push(format!("survived  {}", mutant.changes.iter().map(describe).collect::<Vec<_>>().join("; ")));
    }
    if let Some(more @ 1..) = (mutation.survived as usize).checked_sub(SURVIVORS_SHOWN) {
        lines.push(format!("{DIM}and {more} more; --json lists them all{DIM:#}"));
    }
    lines
}
