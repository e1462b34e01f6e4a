//! What the outcome of a check comes to. It is a success only if every case was decided, and there was one.

use smallscope_core::Diagnostic;
use smallscope_verb::{Status, Verdict, counted, locate};

use super::Report;
use super::case::Case;
use crate::{Check, Counterexample, Halt, Outcome, Reason};

pub(super) fn verdict(case: &Case<'_>, check: &Check, outcome: &Outcome, random_tries: Option<u32>) -> Report {
    let tally = &outcome.tally;
    let completed = outcome.depths.len();
    let cases = counted(tally.cases, "case");
    let so_far = match (random_tries, completed) {
        (Some(_), _) => "no counterexample in the random tries so far.".to_owned(),
        (None, 0) => "no depth was completed.".to_owned(),
        (None, _) => format!("no counterexample up to depth {completed} ({cases})."),
    };
    let unsupported = |fault: &Diagnostic| {
        let others = if tally.proved > 0 { format!(" Elsewhere there is {so_far}") } else { String::new() };
        let message = format!("No verdict: {}.{others}", fault.message);
        let diagnostics = locate(&case.program.sources, std::slice::from_ref(fault));
        Report { diagnostics, ..case.report(Verdict::Unsupported, Status::Undecided, message) }
    };
    let report = match (&outcome.counterexamples[..], &outcome.halt, &tally.fault, random_tries) {
        ([first, others @ ..], ..) => decided(case, check, Verdict::Counterexample, found(first, others.len())),
        (_, Some(Halt::Stopped(stop)), ..) => case.runner.stopped(case.file, *stop, &so_far),
        (_, Some(Halt::Refused(fault)), ..) | (_, _, Some(fault), _) => unsupported(fault),
        (.., Some(tries)) => {
            let tries = counted(tries.into(), "random try").replace("trys", "tries");
            unknown(case, format!("No counterexample in {tries} ({cases}), which rules none out."))
        }
        _ => exhausted(case, check, outcome),
    };
    Report { notes: notes(outcome, report.verdict), ..report }
}

fn found(first: &Counterexample, others: usize) -> String {
    match others {
        0 if escapes(first) => {
            format!("Found a counterexample at depth {}, in which a name escapes from its clause", first.depth)
        }
        0 => format!("Found a counterexample at depth {}", first.depth),
        _ => format!("Found {} counterexamples, the first at depth {}", others + 1, first.depth),
    }
}

/// Of a search that reached its bound without a counterexample.
fn exhausted(case: &Case<'_>, check: &Check, outcome: &Outcome) -> Report {
    let tally = &outcome.tally;
    let depth = outcome.depths.len();
    let none = format!("No counterexample up to depth {depth} ({})", counted(tally.cases, "case"));
    if tally.unconfirmed > 0 {
        let candidates = counted(tally.unconfirmed, "candidate");
        unknown(case, format!("No verdict at depth {depth}: the replay could not confirm {candidates}."))
    } else if tally.undecided > 0 {
        let undecided = counted(tally.undecided, "instance");
        let others = match tally.proved {
            0 => "No instance was decided.".to_owned(),
            proved => format!("The conclusion holds in {}.", counted(proved, "other")),
        };
        unknown(case, format!("No verdict at depth {depth}: the search ran out of clauses in {undecided}. {others}"))
    } else if tally.proved > 0 || case.program.denies_hypotheses(check) || check.expects_counterexample == Some(true) {
        decided(case, check, Verdict::None, none)
    } else {
        let message = format!("Nothing was tested: no case up to depth {depth} met the hypotheses and fit the bound.");
        case.report(Verdict::None, Status::Undecided, message)
    }
}

fn decided(case: &Case<'_>, check: &Check, verdict: Verdict, text: String) -> Report {
    let is_as_hoped = check.expects_counterexample.unwrap_or(false) == (verdict == Verdict::Counterexample);
    let ending = match check.expects_counterexample {
        None => ".",
        Some(_) if is_as_hoped => ", as expected.",
        Some(true) => ", contrary to `#invalidate`.",
        Some(false) => ", contrary to `#validate`.",
    };
    case.report(verdict, if is_as_hoped { Status::Success } else { Status::Finding }, text + ending)
}

fn unknown(case: &Case<'_>, message: String) -> Report {
    case.report(Verdict::Unknown, Status::Undecided, message)
}

fn escapes(found: &Counterexample) -> bool {
    found.hypotheses.iter().any(|step| matches!(step.reason, Reason::Escape(_)))
}

fn notes(outcome: &Outcome, verdict: Verdict) -> Vec<String> {
    let tally = &outcome.tally;
    let first = outcome.counterexamples.first();
    let notes = [
        first.is_some_and(escapes).then(|| {
            "The marked clause lacks a `#` between one of its names and a variable of its head. A query with that \
             name given cannot use the clause, so the property may yet be true in nominal logic."
                .to_owned()
        }),
        (first.is_some() && outcome.halt.is_some())
            .then(|| "The search for further counterexamples was cut short.".to_owned()),
        (first.is_none() && tally.undecided > 0 && tally.fault.is_none()).then(|| {
            let example = match tally.first_undecided.as_ref().map(|(_, bindings)| super::check::equations(bindings)) {
                Some(equations) if !equations.is_empty() => format!(", as for `{}`", equations.join(", ")),
                _ => String::new(),
            };
            format!("A goal was neither proved nor refuted{example}. Look for a clause that calls itself without end.")
        }),
        (first.is_none() && tally.rejected > 0)
            .then(|| format!("The replay on ground terms rejected {}.", counted(tally.rejected, "candidate"))),
        (verdict == Verdict::None && tally.is_sampled).then(|| {
            "Integers and characters took small values and those at the program's literals, not all values.".to_owned()
        }),
    ];
    notes.into_iter().flatten().collect()
}
