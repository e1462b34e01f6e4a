//! Each kind of answer, and each refusal.

use smallscope_alloy::Halt;
use smallscope_alloy_repair::{Answer, Kind, LargerScope, Operator, repair};
use smallscope_core::{Budget, OneWorker, Stop};

use crate::{answer, beafix, best, lending, read, repaired};

const GRAPH: &str = "sig N { r: set N, s: set N } sig Red in N {}";

fn equivalent(faulty: &str, right: &str) -> String {
    format!("{GRAPH} pred p {{ {{#m#() {faulty}}} }} check {{ p iff ({right}) }}")
}

#[track_caller]
fn refusal(text: &str, options: &smallscope_alloy_repair::Options) -> String {
    match answer(text, options) {
        Err(Halt::Invalid(diagnostic)) => diagnostic.message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_of_beafixs_operators_undoes_its_fault() {
    use Operator::*;
    for (operator, faulty, right) in [
        (ExtendJoin, "N in Red", "N in Red.r"),
        (InsertUnary, "no r & iden", "no ^r & iden"),
        (ReplaceName, "one Red", "one N"),
        (KeepOperand, "lone r.s + s.r", "lone r.s"),
        (AddSet, "one r", "one r + s"),
        (ReplaceQuantifier, "all n: N | n in n.r", "one n: N | n in n.r"),
        (Negate, "r in s", "r not in s"),
        (SubtractSet, "one r", "one r - s"),
        (ReplaceConnective, "one r implies one s", "one r iff one s"),
        (ReplaceSetOperator, "one r.s + s.r", "one r.s & s.r"),
        (ReplaceUnary, "s in ^r", "s in *r"),
        (DeleteUnary, "s in ^r", "s in r"),
        (ReplaceMultiplicity, "some r", "lone r"),
        (SwapEqualityAndInclusion, "r in s", "r = s"),
        (GuardNonEmpty, "all n: N | one n.r", "all n: N | lone n.r"),
        (ReplaceComparison, "#N < #Red", "#N <= #Red"),
        (ReplaceArithmetic, "#N fun/add #Red = 2", "#N fun/mul #Red = 2"),
    ] {
        let mutants = crate::mutants_of(&equivalent(faulty, right), 1, 1);
        let mends = |mutant: &&smallscope_alloy_repair::Mutant| crate::passes(&mutant.source);
        let operators: Vec<Operator> =
            mutants.iter().filter(mends).map(|mutant| mutant.changes[0].operators[0]).collect();
        assert!(operators.contains(&operator), "{operator:?}: {operators:?}");
    }
}

#[test]
fn exhausting_a_depth_is_not_running_out_of_time() {
    let text = equivalent("no r", "no ^(r + s) & iden");
    assert!(matches!(answer(&text, &beafix(1)), Ok(Answer::Exhausted)));
    let outcome = lending(Budget::of_polls(300), &OneWorker, |setting| repair(&read(&text), &beafix(4), setting));
    assert_eq!((outcome.answer.unwrap_err(), outcome.failing), (Halt::Stopped(Stop::Timeout), vec![0]));
}

#[test]
fn a_correct_model_only_loses_its_marks() {
    let Ok(Answer::Correct(repair)) = answer(&equivalent("no r", "r in none -> none"), &best()) else { panic!() };
    assert!(repair.source.contains("pred p { no r }") && repair.changes.is_empty());
}

#[test]
fn a_repair_says_how_much_it_keeps() {
    let kind = |faulty, right| repaired(&equivalent(faulty, right), &best()).changes[0].kind;
    assert_eq!(kind("all a: N | some b: N | b in a.r", "some b: N | all a: N | b in a.r"), Kind::Edit);
    assert_eq!(kind("all a: N | one a.r", "all a: N | one a.r and a.s in Red"), Kind::Hole);
    assert_eq!(kind("no Red", "all a: N | lone a.r.s"), Kind::Rewrite);
}

#[test]
fn a_repair_that_holds_only_in_the_small_scope_loses() {
    let text = format!("{} for 2", equivalent("no r.r & s", "no ^r & iden"));
    assert_eq!(repaired(&text, &best()).larger_scope, LargerScope::Passes);
}

#[test]
fn a_repair_comes_with_the_counterexample_that_it_removes() {
    let difference = repaired(&equivalent("some r", "one r"), &best()).difference.unwrap();
    assert!(difference.is_of_given);
    assert!(difference.instance.states[0].iter().any(|relation| relation.name == "r" && relation.tuples.len() > 1));
}

#[test]
fn only_beafix_lets_a_fact_rule_out_too_much() {
    let text = "sig N { r: set N } fact { {#m#() some N} } check { no r & iden }";
    assert_eq!(repaired(text, &best()).vacuity, None);
    let starved = "sig N {} fact { {#m#() lone N} } check { no N }";
    assert_eq!(repaired(starved, &beafix(1)).vacuity.unwrap(), "the facts leave `N` always empty");
    assert!(matches!(answer(starved, &best()), Ok(Answer::Rejected(..))));
}

#[test]
fn commands_that_conflict_are_named() {
    let conflict = |commands: &str| match answer(&format!("{GRAPH} pred p {{ {{#m#() no r}} }} {commands}"), &best()) {
        Ok(Answer::Impossible(commands)) => commands,
        other => panic!("{other:?}"),
    };
    assert_eq!(conflict("check { p implies no r } check { one s implies p } check { p implies no s }"), [1, 2]);
    assert_eq!(conflict("check { p implies no s } run { p and some s }"), [0, 1]);
    assert_eq!(conflict("run p check { p and some N }"), [1]);
    assert_eq!(conflict("run p check { no s }"), [1]);
}

#[test]
fn marks_that_depend_on_each_other_are_repaired_together() {
    let text = format!(
        "{GRAPH} fun step[n: N]: set N {{ {{#m#() n.s}} }} pred p {{ {{#m#() some n: N | n not in step[n]}} }}
         check {{ all n: N | step[n] = n.r }} check {{ p iff no r & iden }}"
    );
    for options in [beafix(1), best()] {
        assert_eq!(repaired(&text, &options).changes.len(), 2);
    }
}

#[test]
fn a_held_out_command_only_labels_the_repair() {
    let text = format!(
        "{GRAPH} pred p {{ {{#m#() some r}} }} check {{ p implies lone r }} #po# check {{ p iff (one r and no s) }}"
    );
    let mut options = beafix(1);
    options.holds_out_perfect_oracle = true;
    let Ok(Answer::Repaired(repairs)) = answer(&text, &options) else { panic!() };
    assert_eq!(repairs[0].spurious, [1]);
    assert!(matches!(answer(&text, &beafix(1)), Ok(Answer::Exhausted)));
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_cause() {
    assert!(refusal(&format!("{GRAPH} pred p {{ {{#m#() no r}} }}"), &best()).contains("no command"));
    assert!(
        refusal(&format!("{GRAPH} pred p {{ no r }} check {{ p }}"), &beafix(2)).contains("no expression is marked")
    );
    assert!(refusal("sig A, B { r: set A } { {#m#() no r} } check { no A }", &best()).contains("several signatures"));
    let higher_order = format!("{GRAPH} pred p {{ {{#m#() all t: set N | some t}} }} run p");
    assert!(refusal(&higher_order, &best()).contains("higher-order"));
}

#[test]
fn a_mark_reaches_to_its_braces_if_its_first_formula_will_not_do() {
    let text = equivalent("some N  no r", "some N and lone r");
    assert_eq!(repaired(&text, &best()).changes[0].distance, 1);
    assert!(matches!(answer(&text, &beafix(2)), Ok(Answer::Impossible(_))));
}
