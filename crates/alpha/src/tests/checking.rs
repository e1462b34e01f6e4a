use smallscope_core::{Budget, Stop, Workers};

use super::{TERMS, checks, read, search};
use crate::{Halt, Method, Options, Outcome, Program, Reason, Sampling};

const FAULTY: &str = include_str!("../../../../examples/alpha/lambda-bug.apl");
const CORRECT: &str = include_str!("../../../../examples/alpha/lambda.apl");
const NUMBERS: &str = "pred even(nat). even(z). even(s(s(N))) :- even(N). pred odd(nat). odd(s(N)) :- even(N).\n";
const ELIMINATION: Method = Method::Elimination { cases: true, simplify: false };

fn first(text: &str, options: &Options) -> Outcome {
    let program = read(&format!("{TERMS}{NUMBERS}{text}"));
    search(&program, checks(&program).next().unwrap(), options)
}

fn shown(outcome: &Outcome) -> Vec<String> {
    let equations = |bindings: &crate::Bindings| {
        bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>()
    };
    outcome
        .counterexamples
        .iter()
        .map(|found| format!("{}: {}", found.depth, equations(&found.bindings).join(", ")))
        .collect()
}

#[track_caller]
fn check(text: &str, method: Method, expected: &[&str]) {
    let outcome = first(text, &Options { method, counterexamples: expected.len(), ..Options::default() });
    assert!(outcome.halt.is_none(), "{outcome:?}");
    assert_eq!(shown(&outcome), expected);
}

fn refusal(text: &str, method: Method) -> String {
    match first(text, &Options { method, ..Options::default() }).halt {
        Some(Halt::Refused(fault)) => fault.message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_bound_counts_clauses_and_each_hypothesis_has_its_own() {
    let nf = Method::Failure;
    check(r#"#check "c" 9 : even(N) => N = z."#, nf, &["3: N = s(s(z))", "5: N = s(s(s(s(z))))"]);
    check(r#"#check "c" 9 : M = s(s(z)), N = M, even(M), even(N) => false."#, nf, &["2: M = s(s(z)), N = s(s(z))"]);
    let both = "pred both(nat). both(N) :- even(N), even(N).";
    check(&format!(r#"{both} #check "c" 9 : N = s(s(z)), both(N) => false."#), nf, &["5: N = s(s(z))"]);
}

#[test]
fn conclusions_may_be_any_goal() {
    check(r#"#check "c" 12 : even(N) ; odd(N)."#, Method::Failure, &[]);
    check(r#"#check "c" 12 : even(N) ; N = s(z)."#, Method::Failure, &["4: N = s(s(s(z)))"]);
    check(r#"#check "c" 12 : odd(N) => exists M. N = s(M), not(odd(M))."#, Method::Failure, &[]);
    check(r#"#check "c" 12 : (even(N) -> true | N = s(z))."#, Method::Failure, &["4: N = s(s(s(z)))"]);
    check(r#"#check "c" 3 : P = (z,true) ; P = (s(_),_)."#, Method::Failure, &["1: P = (z,false)"]);
}

#[test]
fn running_out_of_clauses_is_no_counterexample() {
    let outcome =
        first(r#"pred loop(nat). loop(N) :- loop(N). #check "c" 4 : even(N) => loop(N)."#, &Options::default());
    assert_eq!((outcome.counterexamples.len(), outcome.tally.cases, outcome.tally.undecided), (0, 2, 2));
}

#[test]
fn a_conclusion_that_holds_only_of_some_names_has_a_counterexample() {
    let nf = Method::Failure;
    check(r#"#check "c" 2 : var(A) = var(B)."#, nf, &["1: A = a, B = b"]);
    check(r#"#check "c" 2 : a # var(B)."#, nf, &["1: B = a"]);
    check(r#"#check "c" 2 : M = var(A) => A # var(B)."#, nf, &["1: M = var(a), A = a, B = a"]);
    check(r#"#check "c" 2 : B # A, M = var(A) => A # var(B)."#, nf, &[]);
}

#[test]
fn a_cut_that_the_bound_prevents_gives_no_counterexample() {
    let text = r#"func parity(nat) = nat. parity(N) = z :- even(N), !. parity(_) = s(z).
                  #check "c" 8 : gen_nat(N), parity(N) = s(z) => odd(N)."#;
    check(text, Method::Failure, &[]);
    let text = r#"#check "c" 2 : N = s(s(s(s(s(s(z)))))), not(even(N)) => false."#;
    check(text, Method::Failure, &[]);
}

#[test]
fn functions_that_compute_get_ground_arguments() {
    let text = r#"func size(nat) = int. size(z) = 0. size(s(N)) = K :- K is size(N) + 1. #check "c" 9 : size(N) < 2."#;
    check(text, Method::Failure, &["3: N = s(s(z))"]);
}

#[test]
fn elimination_splits_cases_unless_told_not_to() {
    // The conclusion loops, so only its complement can refute it.
    let text = r#"pred loop. loop :- loop. pred is_zero(nat). is_zero(z). pred is_successor(nat). is_successor(s(_)).
                  pred both(nat). both(_) :- loop, exists M. is_zero(M), is_successor(M).
                  #check "c" 9 : both(N)."#;
    for simplify in [false, true] {
        let outcome =
            |cases| first(text, &Options { method: Method::Elimination { cases, simplify }, ..Options::default() });
        assert_eq!((outcome(true).counterexamples.len(), outcome(false).counterexamples.len()), (1, 0));
    }
}

#[test]
fn elimination_tells_names_and_numbers_apart_and_takes_polymorphic_predicates() {
    check(r#"#check "c" 3 : var(A) = var(B)."#, ELIMINATION, &["1: A = a, B = b"]);
    check(r#"#check "c" 3 : forall I:int. I = J."#, ELIMINATION, &["1: I = 1, J = 0"]);
    check(r#"#use "list.apl". #check "c" 5 : List.mem(z,[N])."#, ELIMINATION, &["2: N = s(z)"]);
    let looping = r#"#use "list.apl". pred loop. loop :- loop. #check "c" 5 : loop, "#;
    check(&format!("{looping} var(A) = var(B)."), ELIMINATION, &["2: A = a, B = b"]);
    check(&format!("{looping} [I] = [3]."), ELIMINATION, &["1: I = 0"]);
    check(&format!("{looping} List.mem(z,[N])."), ELIMINATION, &["3: N = s(z)"]);
}

#[test]
fn the_listing_of_a_complement_is_a_program() {
    for simplify in [false, true] {
        let options = Options {
            method: Method::Elimination { cases: true, simplify },
            listing: true,
            bound: Some(1),
            ..Options::default()
        };
        let program = read(CORRECT);
        for check in checks(&program) {
            let listing = search(&program, check, &options).listing.unwrap();
            assert!(listing.contains(" :- "));
            read(&format!("{CORRECT}{listing}"));
        }
    }
}

#[test]
fn as_written_does_not_limit_what_the_hypotheses_make() {
    check(r#"#check "c" 5 : N = s(s(s(z))) => even(N)."#, Method::AsWritten, &["1: N = s(s(s(z)))"]);
    check(r#"#check "c" 5 : even(N)."#, Method::AsWritten, &["2: N = s(z)"]);
    check(r#"#check "c" 5 : gen_nat(N) => even(N)."#, Method::AsWritten, &["2: N = s(z)"]);
    check(r#"#check "c" 5 : not_even(N), neq_nat(N,s(z)) => false."#, Method::AsWritten, &["2: N = s(s(s(z)))"]);
}

#[test]
fn what_cannot_be_checked_soundly_is_refused_by_name() {
    assert!(refusal(r#"pred p(tm). p(var(a)). #check "c" 3 : p(M)."#, Method::Failure).contains("free name `a`"));
    assert!(refusal(r#"pred p. p :- !. #check "c" 3 : p."#, ELIMINATION).contains("a clause with a cut"));
    assert!(refusal(r#"#check "c" 3 : rand(3,N) => N < 2."#, Method::Failure).contains("`random`"));
    let guessing = first(r#"#check "c" 1 : exists B. neg B."#, &Options::default());
    assert!(guessing.tally.fault.unwrap().message.contains("needs a value"));
}

#[test]
fn elimination_is_refused_where_it_would_derive_too_much() {
    let each = |count, text: &str| (0..count).map(|n: u32| text.replace('N', &n.to_string())).collect::<String>();
    let compared = |count| format!(r#"t : type. {} #check "c" 1 : X = k0."#, each(count, "kN : t. "));
    assert_eq!(first(&compared(50), &Options { method: ELIMINATION, ..Options::default() }).counterexamples.len(), 1);
    let listed = format!(r#"t : type. pred p(t). {} #check "c" 1 : p(X)."#, each(600, "kN : t. p(kN). "));
    for text in [compared(600), listed] {
        assert!(refusal(&text, ELIMINATION).contains("more than 250000 clauses"));
    }
}

#[test]
fn a_name_that_escapes_from_its_clause_is_marked_and_yields_to_other_counterexamples() {
    let reasons = |clauses: &str| {
        let outcome = first(&format!(r#"pred p(tm). {clauses} #check "c" 3 : p(M) => M = c."#), &Options::default());
        (shown(&outcome), matches!(outcome.counterexamples[0].hypotheses[0].reason, Reason::Escape(_)))
    };
    assert_eq!(reasons("p(M) :- M = var(a)."), (vec!["1: M = var(a)".to_owned()], true));
    assert_eq!(reasons("p(M) :- M = var(a). p(var(_))."), (vec!["1: M = var(a)".to_owned()], false));
}

#[test]
fn coverage_names_the_clauses_that_no_case_used() {
    let text =
        format!(r#"{TERMS}{NUMBERS}pred p(nat). p(z). p(s(N)) :- odd(N), N = z. #check "c" 6 : p(N) => even(N)."#);
    let program = read(&text);
    let outcome = search(&program, checks(&program).next().unwrap(), &Options::default());
    let used = outcome.coverage.iter().filter(|(_, is_used)| *is_used).map(|(span, _)| program.sources.text(*span));
    assert_eq!((used.collect::<Vec<_>>(), outcome.coverage.len()), (vec!["even(z).", "p(z)."], 5));
}

fn preservation(program: &Program, options: &Options) -> Outcome {
    search(program, checks(program).next().unwrap(), options)
}

#[test]
fn the_derivation_leads_to_the_planted_bug() {
    let program = read(FAULTY);
    let found = preservation(&program, &Options::default()).counterexamples.remove(0);
    let Reason::Clause(span) = found.hypotheses[0].reason else { panic!() };
    assert!(program.sources.text(span).contains("arrow(T,S)"));
    assert!(found.hypotheses.iter().all(|step| step.holds));
    assert_eq!(found.conclusion.last().map(|step| (step.holds, step.reason)), Some((false, Reason::NoClause)));
    let program = read(CORRECT);
    for (check, method) in checks(&program).flat_map(|check| [(check, Method::Failure), (check, ELIMINATION)]) {
        let outcome = search(&program, check, &Options { method, bound: Some(4), ..Options::default() });
        assert!(
            outcome.counterexamples.is_empty() && outcome.depths.len() == 4 && outcome.tally.proved > 0,
            "{outcome:?}"
        );
    }
}

#[test]
fn random_search_is_seeded_and_its_counterexample_is_shrunk() {
    let program = read(FAULTY);
    let length = |seed, shrink| {
        let options = Options { sampling: Sampling::Only(5000), bound: Some(40), seed, shrink, ..Options::default() };
        preservation(&program, &options).counterexamples[0].bindings[0].1.len()
    };
    let [found, again, shrunk] =
        [false, false, true].map(|shrink| (0..8).map(|seed| length(seed, shrink)).collect::<Vec<_>>());
    assert_eq!(found, again);
    assert!(found.iter().any(|length| *length != found[0]));
    assert!(
        shrunk.iter().sum::<usize>() < found.iter().sum() && shrunk.iter().all(|length| *length < 60),
        "{found:?} {shrunk:?}"
    );
}

pub(super) struct Threads(pub usize);

impl Workers for Threads {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| (0..tasks).for_each(|index| _ = scope.spawn(move || task(index))));
    }
}

#[test]
fn the_result_does_not_depend_on_the_number_of_workers() {
    let many = Options { counterexamples: 150, bound: Some(9), ..Options::default() };
    let random = Options { sampling: Sampling::Only(300), counterexamples: 3, ..Options::default() };
    for (text, options) in [(FAULTY, &many), (CORRECT, &many), (FAULTY, &random), (CORRECT, &random)] {
        let program = read(text);
        let check = checks(&program).next().unwrap();
        let outcome = |workers| {
            format!("{:?}", program.check(check, options, &Budget::unlimited(), &Threads(workers), &|_, _| {}))
        };
        assert_eq!(outcome(1), outcome(4));
    }
}

#[test]
fn a_search_that_is_cut_short_says_how_deep_it_got() {
    let program = read(CORRECT);
    let options = Options { bound: Some(50), ..Options::default() };
    let outcome =
        program.check(checks(&program).next().unwrap(), &options, &Budget::of_polls(100), &Threads(1), &|_, _| {});
    assert!(matches!(outcome.halt, Some(Halt::Stopped(Stop::Timeout))) && (3..15).contains(&outcome.depths.len()));
}
