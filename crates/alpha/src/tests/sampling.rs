//! The search beyond the bound.

use smallscope_core::{Budget, OneWorker};

use super::checking::Threads;
use super::programs::{Style, Writer};
use super::{TERMS, checks, read, search};
use crate::{Options, Outcome, Sampling};

const REFERENCES: &str = include_str!("../../../../examples/alpha/references.apl");
const CORRECT: &str = include_str!("../../../../examples/alpha/lambda.apl");

fn sampled(text: &str, sampling: Sampling) -> Outcome {
    let program = read(text);
    let options = Options { sampling, ..Options::default() };
    program.check(checks(&program).next().unwrap(), &options, &Budget::unlimited(), &OneWorker, &|_, _| {})
}

#[test]
fn a_missing_value_restriction_is_found_far_beyond_the_bound() {
    assert!(sampled(REFERENCES, Sampling::Off).counterexamples.is_empty());
    let found = sampled(REFERENCES, Sampling::InProportion).counterexamples.remove(0);
    assert!(found.is_sampled && (15..40).contains(&found.depth), "{found:?}");
    assert!(["let(", "ref(", "set(", "get("].iter().all(|part| found.bindings[0].1.contains(part)), "{found:?}");
}

#[test]
fn a_sampled_counterexample_is_shrunk_and_has_the_least_depth_at_which_it_is_a_case() {
    let text = format!(
        r#"{TERMS}pred small(nat). small(N) :- not(N = s(s(s(s(s(s(s(s(s(_)))))))))).
        #check "c" 3 : gen_nat(N) => small(N)."#
    );
    let outcome = sampled(&text, Sampling::InProportion);
    let found = &outcome.counterexamples[0];
    assert_eq!((outcome.depths.len(), found.depth, found.bindings[0].1.matches('s').count()), (3, 10, 9));
    let unconstrained = sampled(&text.replace("gen_nat(N) => ", ""), Sampling::InProportion);
    assert_eq!(unconstrained.counterexamples[0].bindings, found.bindings);
}

#[test]
fn a_bound_that_is_out_of_reach_does_not_keep_sampling_waiting() {
    let outcome = sampled(&REFERENCES.replace("\"safety\" 8", "\"safety\" 30"), Sampling::InProportion);
    assert!(outcome.counterexamples[0].is_sampled && outcome.depths.len() < 15, "{:?}", outcome.depths);
}

#[test]
fn sampling_is_the_same_on_any_number_of_workers_and_reaches_long_derivations() {
    let program = read(CORRECT);
    let options = Options { sampling: Sampling::Tries(3000), bound: Some(3), ..Options::default() };
    let check = checks(&program).next().unwrap();
    let [one, four] =
        [1, 4].map(|workers| program.check(check, &options, &Budget::unlimited(), &Threads(workers), &|_, _| {}));
    assert_eq!(format!("{one:?}"), format!("{four:?}"));
    assert!(one.counterexamples.is_empty() && one.sampled.cases > 500 && one.sampled.longest > 60, "{one:?}");
}

#[test]
fn what_sampling_finds_in_random_programs_the_exhaustive_search_finds_at_that_depth() {
    let mut compared = 0;
    for seed in 0..150 {
        let style = if seed % 2 == 0 { Style::Pure } else { Style::Decidable };
        let text = Writer::new(seed, style).program() + "#check \"c\" 1 : p2(X,Y) => p1(X,Y).";
        let outcome = sampled(&text, Sampling::Only(60));
        let Some(found) = outcome.counterexamples.first().filter(|found| found.depth <= 6) else { continue };
        let program = read(&text);
        let options = Options { bound: Some(found.depth), ..Options::default() };
        assert!(!search(&program, checks(&program).next().unwrap(), &options).counterexamples.is_empty(), "{text}");
        compared += 1;
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn a_time_limit_that_only_cuts_the_sampling_leaves_the_verdict() {
    let program = read(CORRECT);
    let options = Options { sampling: Sampling::Tries(u64::MAX), bound: Some(3), ..Options::default() };
    let outcome =
        program.check(checks(&program).next().unwrap(), &options, &Budget::of_polls(200), &OneWorker, &|_, _| {});
    assert!(outcome.halt.is_none() && outcome.is_sampling_cut_short && outcome.depths.len() == 3);
}
