//! `alpha check`.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use smallscope_core::{Budget, OneWorker, Span, Workers, nearest_name};
use smallscope_verb::{Choice, File, Options, Stopwatch, Usage, Verb, Verdict};

use super::case::Case;
use super::verdict::{is_vacuous, verdict};
use super::{
    AlphaBinding, AlphaCheck, AlphaCounterexample, AlphaCoverage, AlphaDetails, AlphaItem, AlphaProgramOptions,
    AlphaProgress, AlphaSampled, AlphaStep, FILES, Report, Runner,
};
use crate::typeset::latex;
use crate::{Action, Bindings, Check, Counterexample, MAX_BOUND, Method, Reason, Sampling, Step};

const EXAMPLES: &str = "\
Examples:
  smallscope alpha check lambda.apl                                  Run every check up to its own bound, and sample beyond
  smallscope alpha check lambda.apl --check progress --bound 12      Search deeper, and sample nothing
  smallscope alpha check lambda.apl --mode ne --counterexamples 3    Three each, by negation elimination
  smallscope alpha check lambda.apl --samples 1000000 --seed 7       Sample for longer";

/// A check that ends within this many polls of its budget, some milliseconds, is not worth sharing among workers.
const POLLS_OF_A_SMALL_CHECK: u64 = 300;
const MOST_SAVED_COUNTEREXAMPLES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaCheckOptions {
    pub program: AlphaProgramOptions,
    /// Run only this check; indices start at 0.
    #[option(short = 'c', value = "INDEX|NAME")]
    pub check: Option<String>,
    /// How to show that a conclusion fails.
    #[option(short = 'm', value = "MODE")]
    pub mode: AlphaMode,
    /// Search up to this depth [default: each check's own].
    #[option(short = 'b', range = 1..=MAX_BOUND)]
    pub bound: Option<u32>,
    /// Counterexamples to find per check.
    #[option(default = 1, short = 'n', positive)]
    pub counterexamples: u32,
    /// Show the first counterexample as it was found, without shrinking it.
    #[option(default = true)]
    pub shrink: bool,
    /// Random tries to make besides the exhaustive search [default: more for a richer program, and 0 with --bound].
    #[option(value = "TRIES")]
    pub samples: Option<u32>,
    /// Make this many random tries, in place of the exhaustive search.
    #[option(value = "TRIES", positive)]
    pub random: Option<u32>,
    /// Chooses the random tries.
    pub seed: u32,
    /// Also report the clauses that negation elimination derives.
    #[option(link_only)]
    pub listing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlphaMode {
    /// Negation as failure.
    #[default]
    Nf,
    /// Negation elimination.
    Ne,
    /// `ne` without case analysis.
    NeMinus,
    /// `ne` with merged clauses.
    NeSimpl,
    /// `ne-minus` with merged clauses.
    NeSimplMinus,
    /// `nf` with no limit on the terms that the hypotheses make.
    AsWritten,
}

/// One report per check.
pub struct CheckVerb;

impl Verb for CheckVerb {
    type Options = AlphaCheckOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Search for counterexamples to a program's checks", FILES, EXAMPLES);

    fn run(options: &AlphaCheckOptions, runner: &Runner<'_>) {
        Case::open(&options.program, None, runner, |case| run(case, options));
    }

    fn operands(options: &AlphaCheckOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

fn run(case: &Case<'_>, options: &AlphaCheckOptions) {
    let checks = case.items().into_iter().filter_map(|(item, action)| match action {
        Action::Check(check) => Some((item, check)),
        _ => None,
    });
    let checks = match select(checks.collect(), options.check.as_deref()) {
        Ok(checks) => checks,
        Err(message) => return case.runner.report(Report::unreadable(case.file, &message)),
    };
    if let Some(report) = case.without_checks() {
        return case.runner.report(report);
    }
    let timed = |index: usize, budget: Budget, workers: &dyn Workers| {
        let start = Stopwatch::start();
        let (item, check) = &checks[index];
        let report = search(case, item.clone(), check, options, &budget, workers);
        Report { ms: start.ms(), ..report }
    };
    // Small checks run side by side. Each of the others then has all the workers, so that none waits for a last long one.
    let workers = case.runner.workers;
    let small = vec![OnceLock::new(); checks.len()];
    if checks.len() > 1 && workers.count() > 1 {
        workers.run(checks.len(), &|index| {
            let budget = case.runner.budget().at_most(POLLS_OF_A_SMALL_CHECK);
            let report = timed(index, budget.clone(), &OneWorker);
            if budget.poll().is_ok()
                && !matches!(report.verdict, Verdict::Timeout | Verdict::Cancelled | Verdict::Unknown)
            {
                small[index].get_or_init(|| report);
            }
        });
    }
    for (index, report) in small.into_iter().enumerate() {
        (case.runner.on_report)(report.into_inner().unwrap_or_else(|| timed(index, case.runner.budget(), workers)));
    }
}

pub(super) fn check(case: &Case<'_>, item: AlphaItem, check: &Check, options: &AlphaCheckOptions) -> Report {
    search(case, item, check, options, &case.runner.budget(), case.runner.workers)
}

fn select<'a>(
    mut checks: Vec<(AlphaItem, &'a Check)>,
    wanted: Option<&str>,
) -> Result<Vec<(AlphaItem, &'a Check)>, String> {
    let Some(wanted) = wanted else { return Ok(checks) };
    // An index comes before a name that looks like one.
    if let Some(index) = wanted.parse().ok().filter(|&index: &usize| index < checks.len()) {
        return Ok(vec![checks.swap_remove(index)]);
    }
    if checks.iter().all(|(item, _)| item.name != wanted) {
        let hint = match nearest_name(wanted, checks.iter().map(|(item, _)| item.name.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None if checks.is_empty() => "the program has none".to_owned(),
            None => format!("the checks are numbered 0 to {}", checks.len() - 1),
        };
        return Err(format!("there is no check `{wanted}`; {hint}"));
    }
    checks.retain(|(item, _)| item.name == wanted);
    Ok(checks)
}

fn engine_options(options: &AlphaCheckOptions, check: &Check) -> crate::Options {
    let method = match options.mode {
        AlphaMode::Nf => Method::Failure,
        AlphaMode::AsWritten => Method::AsWritten,
        mode => Method::Elimination {
            cases: matches!(mode, AlphaMode::Ne | AlphaMode::NeSimpl),
            simplify: matches!(mode, AlphaMode::NeSimpl | AlphaMode::NeSimplMinus),
        },
    };
    let wants_all = check.saving.as_ref().is_some_and(|saving| saving.all);
    crate::Options {
        method,
        counterexamples: if wants_all { MOST_SAVED_COUNTEREXAMPLES } else { options.counterexamples.max(1) as usize },
        bound: options.bound,
        shrink: options.shrink,
        explain: true,
        listing: options.listing,
        sampling: match (options.random, options.samples) {
            (Some(tries), _) => Sampling::Only(tries.into()),
            (None, Some(tries)) => Sampling::Tries(tries.into()),
            (None, None) if options.bound.is_some() || wants_all => Sampling::Off,
            (None, None) => Sampling::InProportion,
        },
        most_work: u64::MAX,
        seed: options.seed.into(),
    }
}

fn search(
    case: &Case<'_>,
    item: AlphaItem,
    check: &Check,
    options: &AlphaCheckOptions,
    budget: &Budget,
    workers: &dyn Workers,
) -> Report {
    let engine = engine_options(options, check);
    let outcome = case.program.check(check, &engine, budget, workers, &|depth, cases| {
        case.runner.progress(|| {
            let bound = engine.bound_of(check);
            AlphaProgress::Check { name: check.name.clone(), depth, bound, cases: cases as f64 }
        });
    });
    let is_vacuous = options.random.is_none() && is_vacuous(case.program, check, &outcome);
    let unmet = is_vacuous.then(|| case.program.unmet(check, engine.bound_of(check), budget, workers)).flatten();
    let mut report = verdict(case, check, &outcome, options.random, unmet);
    let answers: Vec<_> = outcome.counterexamples.iter().map(|found| equations(&found.bindings)).collect();
    let is_whole = outcome.halt.is_none() && report.verdict != Verdict::Unsupported;
    let saved = case.save(check.saving.as_ref().filter(|_| is_whole), &answers, &mut report);
    let unused: Vec<Span> = outcome.coverage.iter().filter(|(_, is_used)| !is_used).map(|(span, _)| *span).collect();
    let coverage = (outcome.counterexamples.is_empty() && outcome.tally.cases + outcome.sampled.cases > 0)
        .then(|| AlphaCoverage { clauses: outcome.coverage.len() as u32, unused: case.places(&unused) });
    let details = AlphaCheck {
        item,
        bound: engine.bound_of(check),
        depth: outcome.counterexamples.first().map(|first| first.depth),
        completed: outcome.depths.iter().map(|&cases| cases as f64).collect(),
        proved: outcome.tally.proved as f64,
        undecided: (outcome.tally.undecided + outcome.tally.unconfirmed) as f64,
        sampled: (outcome.sampled.tries > 0).then_some(AlphaSampled {
            tries: outcome.sampled.tries as f64,
            cases: outcome.sampled.cases as f64,
            undecided: outcome.sampled.undecided as f64,
            longest: outcome.sampled.longest,
            pairs: outcome.sampled.pairs as f64,
        }),
        is_vacuous,
        unmet: unmet.and_then(|unmet| case.places(&[unmet.span]).pop()),
        more: outcome.counterexamples.len() >= engine.counterexamples,
        counterexamples: outcome.counterexamples.iter().map(|found| counterexample(case, found)).collect(),
        coverage,
        listing: outcome.listing,
        saved,
    };
    report.with(AlphaDetails::Check(Box::new(details)))
}

pub(super) fn equations(bindings: &Bindings) -> Vec<String> {
    bindings.iter().map(|(variable, value)| format!("{variable} = {value}")).collect()
}

fn counterexample(case: &Case<'_>, found: &Counterexample) -> AlphaCounterexample {
    let binding =
        |(variable, value): &(String, String)| AlphaBinding { variable: variable.clone(), value: value.clone() };
    let hypotheses = steps(case, &found.hypotheses);
    let conclusion = steps(case, &found.conclusion);
    let rows = hypotheses.iter().chain(&conclusion).map(|step| latex::Row {
        depth: step.depth,
        goal: &step.goal,
        holds: step.holds,
        line: step.clause.as_ref().map(|clause| clause.range.line),
    });
    AlphaCounterexample {
        latex: latex::opening("amsmath,graphicx") + &latex::derivations(&rows.collect::<Vec<_>>()),
        depth: found.depth,
        is_sampled: found.is_sampled,
        bindings: found.bindings.iter().map(binding).collect(),
        hypotheses,
        conclusion,
    }
}

fn steps(case: &Case<'_>, steps: &[Step]) -> Vec<AlphaStep> {
    let span =
        |step: &Step| if let Reason::Clause(span) | Reason::Escape(span) = step.reason { Some(span) } else { None };
    let mut places = case.places(&steps.iter().filter_map(span).collect::<Vec<_>>()).into_iter();
    let described = steps.iter().map(|step| {
        let remark = match step.reason {
            Reason::NoClause => Some("no clause fits".to_owned()),
            Reason::Escape(_) => Some("a name escapes".to_owned()),
            Reason::NotShown => Some("too long to show".to_owned()),
            Reason::Clause(_) | Reason::BuiltIn => None,
        };
        let clause = span(step).and_then(|_| places.next());
        AlphaStep { depth: step.depth, goal: step.goal.clone(), holds: step.holds, clause, remark }
    });
    described.collect()
}
