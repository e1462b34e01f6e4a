//! On random temporal models, the solver's traces are exactly the lassos that the evaluator accepts.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_alloy::{Analysis, Bounds, Halt, Instance, Lasso, Model, Move, Options, State, prover, satisfies};
use smallscope_core::Budget;

use crate::brute_force::{Valuation, candidates};
use crate::random::temporal::{DECLARATIONS, PARAGRAPHS, formula};
use crate::{instances, read, usual_options};

const STATES: usize = 3;

/// Enough of the infinite word to tell it from that of any other lasso as short.
fn word(instance: &Instance) -> Vec<Valuation> {
    let state = |(sigs, fields): (&[_], &[_])| {
        [sigs, fields].concat().into_iter().map(|each: smallscope_alloy::Tuples| each.tuples).collect()
    };
    (0..3 * STATES).map(|position| state(instance.state(position))).collect()
}

/// Every lasso of the declarations, shortest first. The model's first command must admit them all.
fn lassos(model: &Model, bounds: &Bounds) -> Vec<Instance> {
    let accepts = |lasso: &Instance| {
        satisfies(model, &model.commands[0], bounds, lasso, Options::default(), &Budget::unlimited()).unwrap()
    };
    let looped = |path: &Instance, loop_start| {
        let later = path.lasso.clone().unwrap_or_default().later;
        Instance { lasso: Some(Lasso { later, loop_start }), ..path.clone() }
    };
    let states: Vec<Instance> =
        candidates(model, bounds, 1000).unwrap().iter().map(|state| looped(state, 0)).filter(accepts).collect();
    let mut paths = states.clone();
    let mut all = Vec::new();
    for length in 1..=STATES {
        all.extend(paths.iter().flat_map(|path| (0..length).map(|start| looped(path, start))));
        let longer = |path: &Instance, state: &Instance| {
            let mut path = path.clone();
            path.lasso.as_mut().unwrap().later.push(State { sigs: state.sigs.clone(), fields: state.fields.clone() });
            path
        };
        paths = paths.iter().flat_map(|path| states.iter().map(|state| longer(path, state))).filter(accepts).collect();
    }
    all
}

#[test]
fn temporal_formulas_have_exactly_their_lassos() {
    let rng = &mut Rng::with_seed(1);
    let budget = Budget::unlimited();
    let mut telling = 0;
    for (declarations, scope) in DECLARATIONS {
        let mut text = format!("{declarations}\n{PARAGRAPHS}\n");
        for body in ["".to_owned()].into_iter().chain((0..40).map(|index| formula(rng, 1 + index % 4, 0))) {
            text += &format!(
                "{} {{ {body} }} for {scope}, 1 Int, {STATES} steps\n",
                if text.len() % 2 == 0 || body.is_empty() { "run" } else { "check" }
            );
        }
        let model = read(&text);
        let bounds = Bounds::new(&model, &model.commands[0], &budget).unwrap();
        let lassos = lassos(&model, &bounds);
        for command in &model.commands {
            let context = format!("{declarations}\n{}", model.sources.text(command.span));
            let accepts =
                |lasso: &&Instance| satisfies(&model, command, &bounds, lasso, Options::default(), &budget).unwrap();
            let expected: Vec<&Instance> = lassos.iter().filter(accepts).collect();
            let shortest =
                instances(&model, command, usual_options(), 1).unwrap_or_else(|halt| panic!("{halt:?} in {context}"));
            assert_eq!(
                shortest.first().map(Instance::state_count),
                expected.first().map(|lasso| lasso.state_count()),
                "{context}"
            );
            if expected.len() < 150 {
                let found = instances(&model, command, Options::default(), usize::MAX)
                    .unwrap_or_else(|halt| panic!("{halt:?} in {context}"));
                let words: BTreeSet<_> = found.iter().map(word).collect();
                assert_eq!(words.len(), found.len(), "a trace came twice in {context}");
                assert!(words == expected.iter().copied().map(word).collect(), "{context}");
            }
            telling += usize::from(!expected.is_empty() && expected.len() < lassos.len());
        }
    }
    assert!(telling > 80, "only {telling} commands were neither valid nor unsatisfiable");
}

/// The prover is asked by itself too, since the search for a trace would mostly come first and hide a wrong proof.
#[test]
fn with_no_bound_every_formula_is_decided_as_its_lassos_say() {
    let rng = &mut Rng::with_seed(3);
    let budget = Budget::unlimited();
    let mut proofs = 0;
    for (declarations, scope) in DECLARATIONS {
        let mut text = format!("{declarations}\n{PARAGRAPHS}\nrun {{}} for {scope}, 1 Int\n");
        for index in 0..80 {
            let [start, step, claim] = [1, 1, 1 + index % 3].map(|depth| formula(rng, depth, 0));
            let body = if index % 2 == 0 { format!("{start} and always {step} and {claim}") } else { claim };
            text += &format!("run {{ {body} }} for {scope}, 1 Int, 1.. steps\n");
        }
        let model = read(&text);
        let bounds = Bounds::new(&model, &model.commands[0], &budget).unwrap();
        let lassos = lassos(&model, &bounds);
        for command in &model.commands[1..] {
            let context = format!("{declarations}\n{}", model.sources.text(command.span));
            let found =
                instances(&model, command, usual_options(), 1).unwrap_or_else(|halt| panic!("{halt:?} in {context}"));
            let accepts =
                |lasso: &Instance| satisfies(&model, command, &bounds, lasso, Options::default(), &budget).unwrap();
            let is_short = found.first().is_some_and(|trace| trace.state_count() <= STATES);
            assert_eq!(lassos.iter().any(accepts), is_short, "{context}");
            let polls = if found.is_empty() { 100_000 } else { 300 };
            let proof = prover(&model, command, usual_options(), &budget).unwrap().prove(&Budget::of_polls(polls));
            assert_eq!(proof.is_ok(), found.is_empty(), "{context}");
            proofs += usize::from(proof.is_ok());
        }
    }
    assert!((100..300).contains(&proofs), "{proofs} of 400 commands have no trace");
}

/// With an exact number of steps, and so many, a quick search is left to itself.
#[test]
fn what_is_proved_holds_on_long_traces() {
    let rng = &mut Rng::with_seed(2);
    let budget = Budget::unlimited();
    let mut proofs = 0;
    for index in 0..300 {
        let (declarations, scope) = DECLARATIONS[index % DECLARATIONS.len()];
        let [start, step, claim] = [1, 1, 0].map(|depth| formula(rng, depth, 0));
        let check = |steps: &str| format!("check {{ always {claim} }} for {scope}, 1 Int, {steps} steps\n");
        let text = format!(
            "{declarations}\n{PARAGRAPHS}\nfact {{ {start} and always {step} }}\n{}{}",
            check("1.."),
            check("exactly 9")
        );
        let model = read(&text);
        let mut analysis = Analysis::new(&model, &model.commands[0], usual_options(), &budget).unwrap();
        match analysis.next_instance() {
            Ok(None) => {
                assert!(instances(&model, &model.commands[1], usual_options(), 1).unwrap().is_empty(), "{text}");
                proofs += 1;
            }
            Ok(Some(_)) => {}
            Err(halt) => panic!("{halt:?} in {text}"),
        }
    }
    assert!(proofs > 20, "only {proofs} proofs");
}

const COUNTER: &str =
    "one sig C { var n: Int } fact { C.n = 0 always (C.n' = C.n or C.n < 5 and C.n' = plus[C.n, 1]) }";

#[test]
fn unbounded_checks_are_proved_or_refuted() {
    let outcome = |claim: &str| {
        let model = read(&format!("{COUNTER} check {{ {claim} }} for 1.. steps"));
        instances(&model, &model.commands[0], usual_options(), 1).map(|found| found.first().map(Instance::state_count))
    };
    assert_eq!(outcome("always C.n <= 5"), Ok(None));
    assert_eq!(outcome("always C.n != 7"), Ok(None));
    assert_eq!(outcome("always C.n != 5"), Ok(Some(6)));
    assert_eq!(outcome("eventually always C.n' = C.n"), Ok(None));
    assert_eq!(outcome("eventually C.n = 5"), Ok(Some(1)));
    assert_eq!(outcome("always (C.n < 5 implies eventually C.n' != C.n) implies eventually always C.n = 5"), Ok(None));
    assert_eq!(outcome("always (C.n = 4 implies once C.n = 2)"), Ok(None));
    assert_eq!(outcome("all i: Int | always (C.n = i implies always C.n >= i)"), Ok(None));
    assert_eq!(outcome("all s: set Int | always C.n in s implies 0 in s"), Ok(None));
    let beyond = outcome("eventually all s: set Int | C.n in s implies once C.n in s");
    assert!(matches!(beyond, Err(Halt::Unsupported(_))), "{beyond:?}");
}

#[test]
fn an_unbounded_search_goes_on_until_it_has_a_trace() {
    let model = read("one sig C { var n: Int } run { C.n = 0 always C.n' = plus[C.n, 1] } for 5 Int, 1.. steps");
    assert_eq!(instances(&model, &model.commands[0], usual_options(), 1).unwrap()[0].state_count(), 32);
}

#[test]
fn moves_keep_and_change_what_they_say() {
    let model = read("sig A {} var sig S in A {} run { some A and eventually S = A } for 3 A, 1 Int");
    let budget = Budget::unlimited();
    let mut analysis = Analysis::new(&model, &model.commands[0], usual_options(), &budget).unwrap();
    let mut next = |towards| analysis.explore(towards).unwrap().unwrap();
    let atoms = |instance: &Instance| instance.sigs[model.declared_sigs().next().unwrap().index()].clone();
    let first = next(Move::Next);
    let trace = next(Move::Trace);
    assert!(atoms(&first) == atoms(&trace) && word(&first) != word(&trace));
    let fork = next(Move::Fork(2));
    assert!(word(&fork)[..2] == word(&trace)[..2] && word(&fork)[2] != word(&trace)[2]);
    let start = next(Move::Fork(0));
    assert!(atoms(&start) == atoms(&fork) && word(&start)[0] != word(&fork)[0]);
    assert_ne!(atoms(&next(Move::Configuration)), atoms(&start));
}
