//! Theorems about names, integers and characters, and cases that cannot be decided.

use super::{METHODS, TERMS, checks, read, search};
use crate::{Options, Outcome};

fn outcomes(text: &str) -> impl Iterator<Item = Outcome> {
    let program = read(&format!("{TERMS}{text}"));
    let check =
        move |method| search(&program, checks(&program).next().unwrap(), &Options { method, ..Options::default() });
    METHODS.into_iter().map(check)
}

#[test]
fn every_method_tells_the_false_theorems_from_the_true() {
    let program = read(include_str!("theorems.apl"));
    for (check, method) in checks(&program).flat_map(|check| METHODS.map(|method| (check, method))) {
        let outcome = search(&program, check, &Options { method, ..Options::default() });
        let is_as_named = match check.name.starts_with("false") {
            true => outcome.counterexamples.len() == 1,
            false => {
                let is_tested = outcome.tally.proved > 0 || program.denies_hypotheses(check);
                outcome.counterexamples.is_empty() && outcome.tally.is_settled() && is_tested
            }
        };
        assert!(is_as_named && outcome.halt.is_none(), "{} by {method:?}: {outcome:?}", check.name);
    }
}

#[test]
fn a_conclusion_that_loops_is_undecided_and_the_first_such_case_is_named() {
    let text = r#"pred p(nat). p(z). p(N) :- p(s(s(N))). #check "c" 3 : gen_nat(N) => p(N)."#;
    for Outcome { tally, counterexamples, .. } in outcomes(text) {
        assert_eq!((counterexamples.len(), tally.proved, tally.undecided), (0, 1, 2));
        assert_eq!(tally.first_undecided.unwrap().1, [("N".to_owned(), "s(z)".to_owned())]);
    }
}

#[test]
fn a_conclusion_that_is_only_long_is_decided() {
    let down = "pred down(int). down(1). down(N) :- N > 1, M is N - 2, down(M).";
    for outcome in outcomes(&format!(r#"{down} #check "c" 1 : down(201)."#)) {
        assert_eq!((outcome.tally.proved, outcome.tally.undecided), (1, 0));
    }
    assert!(
        outcomes(&format!(r#"{down} #check "c" 1 : down(200)."#)).all(|outcome| outcome.counterexamples.len() == 1)
    );
}

#[test]
fn a_division_by_zero_hides_no_counterexample_and_is_no_proof() {
    let claim = |claim: &str| format!(r#"#check "c" 1 : K is div I J => {claim}."#);
    assert!(outcomes(&claim("I is K * J")).all(|outcome| outcome.counterexamples.len() == 1));
    assert!(outcomes(&claim("K = K")).all(|outcome| outcome.tally.fault.unwrap().message == "division by zero"));
}
