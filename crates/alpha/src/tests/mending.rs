//! Repairs and mutants.

use smallscope_core::{Budget, OneWorker, apply_edits};

use crate::{Fate, Input, Program, Repair, Repairing};

const LAMBDA: &str = include_str!("../../../../examples/alpha/lambda.apl");
const SUMS: &str = "nat : type. z : nat. s : nat -> nat.
pred sum(nat,nat,nat).
sum(z,N,N).
sum(s(M),N,s(K)) :- sum(M,N,K).
";

fn with_syntax<T>(text: &str, work: impl FnOnce(&Program, &Input<'_>) -> T) -> T {
    let files = [("test.apl", text)];
    let input = Input { keeps_syntax: true, ..Input::new(&files) };
    work(&Program::read(&input).unwrap(), &input)
}

fn repair(text: &str) -> Repairing {
    with_syntax(text, |program, input| program.repair(input, (&[], 0), &Budget::unlimited(), &OneWorker, &|_, _| {}))
}

#[test]
fn what_only_states_the_claim_is_changed_on_request_alone() {
    let text = format!(
        "{SUMS}pred small(nat). small(z). small(s(z)). pred huge(nat). huge(s(s(_))).
        #check \"c\" 5 : small(N), sum(N,N,K) => not(huge(K)). ? small(s(z)). ? sum(s(z),s(z),s(s(z)))."
    );
    let found = repair(&text);
    assert!(matches!(found.repair, Repair::Exhausted) && found.spared == ["huge"], "{found:?}");
    let only = ["huge".to_owned()];
    let found = with_syntax(&text, |program, input| {
        program.repair(input, (&only, 0), &Budget::unlimited(), &OneWorker, &|_, _| {})
    });
    let Repair::Found(change, None) = found.repair else { panic!("{found:?}") };
    assert!(text[change.clause.range()].starts_with("huge("));
}

#[test]
fn nor_is_a_predicate_that_such_a_one_asks() {
    let text = format!(
        "{SUMS}pred small(nat). small(z). small(s(z)). pred huge(nat). huge(s(s(_))). pred fine(nat). fine(K) :- not(huge(K)).
        #check \"c\" 5 : small(N), sum(N,N,K) => fine(K). ? small(s(z)). ? sum(s(z),s(z),s(s(z)))."
    );
    let found = repair(&text);
    assert!(matches!(found.repair, Repair::Exhausted) && found.spared == ["huge", "fine"], "{found:?}");
}

#[test]
fn a_predicate_that_a_check_tests_by_itself_is_mended() {
    let faulty = SUMS.replace("sum(z,N,N)", "sum(z,N,s(N))") + "#check \"zero\" 4 : sum(N,z,N). ? sum(z,s(z),_).";
    let Repair::Found(change, None) = repair(&faulty).repair else { panic!() };
    assert!(apply_edits(&faulty, &change.edits).starts_with(SUMS), "{:?}", change.edits);
}

#[test]
fn a_change_that_leaves_a_check_undecided_is_no_repair() {
    let text = format!(
        "{SUMS}pred spin(nat). spin(N) :- spin(N). pred stop(nat). stop(z). pred ends(nat). ends(N) :- stop(N).
        #check \"c\" 2 : ends(s(z))."
    );
    let found = with_syntax(&text, |program, input| {
        program.repair(input, (&["ends".to_owned()], 0), &Budget::unlimited(), &OneWorker, &|_, _| {})
    });
    assert!(found.objections.leaves_undecided > 0, "{found:?}");
    assert!(!matches!(&found.repair, Repair::Found(change, _) if change.edits[0].text == "spin"), "{found:?}");
}

#[test]
fn no_predicate_is_made_to_hold_of_everything() {
    let text = format!("{SUMS}pred odd(nat). odd(s(_)). #check \"c\" 3 : odd(N).");
    assert!(matches!(repair(&text).repair, Repair::Exhausted));
}

#[test]
fn each_kind_of_slip_is_undone() {
    let model = LAMBDA.replace("\" 10 :", "\" 5 :");
    let model = &model[..model.find("#check \"determinism").unwrap()];
    for (right, wrong) in [
        ("typeof(G,F,arrow(S,T))", "typeof(G,F,arrow(T,S))"),
        ("typeof(G,M2,T).", "typeof(G,M1,T)."),
        ("typeof(_,no,boolean)", "typeof(_,yes,boolean)"),
        ("var(Y) :- X # Y.", "var(Y)."),
        ("replace(A,X,N)).", "A)."),
    ] {
        // Neither a constructor without a typing rule nor a second result of `replace` breaks soundness.
        let more = r#"#check "no" 1 : typeof([],no,boolean). #check "gone" 3 : x # N => x # replace(M,x,N)."#;
        let faulty = model.replace(right, wrong) + more;
        let Repair::Found(change, None) = repair(&faulty).repair else { panic!("{wrong}") };
        let mended = apply_edits(&faulty, &change.edits).replace("Y # X", "X # Y");
        assert!(model.lines().all(|line| mended.lines().any(|other| other == line)), "{wrong}: {:?}", change.edits);
    }
}

#[test]
fn a_missing_premise_is_added() {
    let faulty = format!("{SUMS}pred big(nat). big(s(_)). pred p(nat). p(N). #check \"c\" 3 : p(N) => not(N = z).");
    let Repair::Found(change, None) = repair(&faulty).repair else { panic!() };
    assert!(apply_edits(&faulty, &change.edits).contains("p(N) :- big(N)."), "{:?}", change.edits);
}

#[test]
fn a_change_that_only_silences_the_check_is_no_repair() {
    let found = repair(&format!("{SUMS}pred p(nat). p(z). p(s(N)) :- p(N). #check \"false\" 5 : p(N) => N = z."));
    assert!(matches!(found.repair, Repair::Exhausted) && found.objections.disables_a_clause > 0, "{found:?}");
    let claim = "pred p(nat). p(s(z)). #check \"c\" 3 : p(N) => N = z.";
    assert!(matches!(repair(&format!("{SUMS}{claim}")).repair, Repair::Found(..)));
    let found = repair(&format!("{SUMS}{claim} ? p(s(_))."));
    assert!(matches!(found.repair, Repair::Exhausted) && found.objections.loses_an_answer > 0, "{found:?}");
    assert!(matches!(repair(&format!("{SUMS}#check \"c\" 4 : sum(M,z,K) => M = K.")).repair, Repair::Needless(_)));
}

#[test]
fn mutants_survive_a_weak_check_and_not_a_strong_one() {
    let survivors = |checks: &str| {
        let text = format!("{SUMS}{checks}");
        let mutation = with_syntax(&text, |program, input| {
            program.mutate(input, (100, 0), &Budget::unlimited(), &OneWorker, &|_, _| {}).unwrap()
        });
        let survivors = mutation.mutants.iter().filter(|mutant| mutant.fate == Fate::Survived);
        survivors.map(|mutant| apply_edits(&text, &mutant.change.edits)).collect::<Vec<_>>()
    };
    let weak = "#check \"zero\" 4 : sum(z,N,K) => N = K.";
    assert!(survivors(weak).iter().any(|text| text.contains("sum(s(M),N,s(K)).")));
    let strong = "#check \"total\" 4 : exists K. sum(M,N,K). #check \"commutes\" 4 : sum(M,N,K) => sum(N,M,K).
        #check \"function\" 4 : sum(M,N,K), sum(M,N,L) => K = L. ? sum(s(z),s(s(z)),s(s(s(z)))).";
    // To exchange the summands changes nothing.
    assert!(survivors(&format!("{weak}{strong}")).iter().all(|text| text.contains(":- sum(N,M,K).")));
}
