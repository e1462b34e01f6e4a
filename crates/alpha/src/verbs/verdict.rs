//! What the outcome of a check comes to. It is a success only if every case was decided, and there was one.

use smallscope_core::Diagnostic;
use smallscope_verb::{Status, Verdict, counted, locate};

use super::Report;
use super::case::Case;
use crate::{Check, Counterexample, Halt, Outcome, Program, Reason, Unmet};

/// Whether the exhaustive search came to its end without testing anything, where something should have been.
pub(super) fn is_vacuous(program: &Program, check: &Check, outcome: &Outcome) -> bool {
    let is_over = outcome.counterexamples.is_empty() && outcome.halt.is_none() && outcome.tally.is_settled();
    let needs_a_case = !program.denies_hypotheses(check) && check.expects_counterexample != Some(true);
    is_over && needs_a_case && outcome.tally.proved == 0
}

/// As in "no counterexample up to depth 8 (120 cases), nor in 5,000 sampled cases".
fn none_found(outcome: &Outcome) -> String {
    let sampled = match outcome.sampled.cases {
        0 => String::new(),
        cases => format!(", nor in {}", counted(cases, "sampled case")),
    };
    format!("counterexample up to depth {} ({}){sampled}", outcome.depths.len(), counted(outcome.tally.cases, "case"))
}

pub(super) fn verdict(
    case: &Case<'_>,
    check: &Check,
    outcome: &Outcome,
    random_tries: Option<u32>,
    unmet: Option<Unmet>,
) -> Report {
    let tally = &outcome.tally;
    let completed = outcome.depths.len();
    let so_far = match (random_tries, completed) {
        (Some(_), _) => "no counterexample in the random tries so far.".to_owned(),
        (None, 0) => "no depth was completed.".to_owned(),
        (None, _) => format!("no {}.", none_found(outcome)),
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
        _ if outcome.unconfirmed_samples > 0 => {
            let candidates = counted(outcome.unconfirmed_samples, "sampled candidate");
            unknown(case, format!("No verdict: the replay could not confirm {candidates}. Otherwise there is {so_far}"))
        }
        (.., Some(tries)) => {
            let cases = counted(outcome.sampled.cases, "case");
            let tries = counted(tries.into(), "random try").replace("trys", "tries");
            unknown(case, format!("No counterexample in {tries} ({cases}), which rules none out."))
        }
        _ if is_vacuous(case.program, check, outcome) => {
            case.report(Verdict::None, Status::Undecided, untested(case, outcome, unmet))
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
        0 if first.is_sampled => format!("Found a counterexample at depth {} by sampling", first.depth),
        0 => format!("Found a counterexample at depth {}", first.depth),
        _ => format!("Found {} counterexamples, the first at depth {}", others + 1, first.depth),
    }
}

/// Of a search that reached its bound without a counterexample.
fn exhausted(case: &Case<'_>, check: &Check, outcome: &Outcome) -> Report {
    let tally = &outcome.tally;
    let depth = outcome.depths.len();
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
    } else {
        decided(case, check, Verdict::None, format!("No {}", none_found(outcome)))
    }
}

fn untested(case: &Case<'_>, outcome: &Outcome, unmet: Option<Unmet>) -> String {
    let cause = match unmet.map(|unmet| (case.excerpt(unmet.span), unmet)) {
        Some((text, unmet)) if unmet.is_in_conclusion => format!("a function in `{text}` has no result in any case"),
        Some((text, unmet)) if unmet.holds_alone => format!("nothing satisfies `{text}` and the hypotheses before it"),
        Some((text, _)) => format!("nothing satisfies `{text}`"),
        None => "no case meets the hypotheses and fits the bound".to_owned(),
    };
    let depth = outcome.depths.len();
    match outcome.sampled.cases {
        0 => format!("Nothing was tested: up to depth {depth}, {cause}."),
        cases => format!("Up to depth {depth}, {cause}. The conclusion holds in {}.", counted(cases, "sampled case")),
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
        first.filter(|first| first.is_sampled && !outcome.depths.is_empty()).map(|_| {
            format!("The exhaustive search had reached depth {}, so there may be a smaller one.", outcome.depths.len())
        }),
        (first.is_none() && outcome.is_sampling_cut_short).then(|| "A limit cut the sampling short.".to_owned()),
        (first.is_none() && outcome.sampled.undecided > 0 && verdict == Verdict::None).then(|| {
            format!(
                "The conclusion was neither proved nor refuted in {}.",
                counted(outcome.sampled.undecided, "further sampled case")
            )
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
