//! What is shown of an instance beside its signatures and fields, and under which names.

use fastrand::Rng;
use smallscope_alloy::{Answer, Bounds, Instance, Model, Role, Scene, answer};
use smallscope_core::Budget;

use crate::random::temporal::{DECLARATIONS, PARAGRAPHS, formula};
use crate::{accepted, instances, read, read_with, usual_options};

/// Two jobs, which are done one after the other in states 1 and 2, and stay so.
const JOBS: &str = "abstract sig Job {} one sig A, B extends Job {} var sig done in Job {}
    fact { no done and done' = A and after after always done = Job }\n";

fn first(model: &Model, command: usize) -> Option<(Scene, Instance)> {
    let command = &model.commands[command];
    let budget = Budget::unlimited();
    let instance = instances(model, command, usual_options(), 1).unwrap().pop()?;
    let bounds = Bounds::new(model, command, &budget).unwrap();
    Some((Scene::full(model, command, (&bounds, &instance), usual_options(), &budget), instance))
}

/// Each derived relation as `$name: STATE|STATE|..`, and then the notes.
fn shown(text: &str) -> Vec<String> {
    let (scene, _) = first(&read(text), 0).unwrap();
    let relations = scene.derived.iter().map(|derived| {
        let states = derived.values.iter().map(|value| scene.tuples(value).concat().join(" ").replace("$0", ""));
        format!("{}: {}", derived.name, states.collect::<Vec<_>>().join("|"))
    });
    relations.chain(scene.notes.iter().cloned()).collect()
}

#[test]
fn a_witness_stands_in_the_state_where_it_decides() {
    for (paragraphs, expected) in [
        ("check c { always all j: Job | j in done implies j = A }", &["$c_j: ||B"][..]),
        ("run { eventually some j: done | j = A }", &["$j: |A|"]),
        ("check { always no j: done | j = B }", &["$j: ||B"]),
        ("pred busy { some j: Job | j in done' - done } run { busy until done = Job }", &["$busy_j: A|B|"]),
        ("fact step { always (done' = done or some j: Job | done' - done = j) }", &["$step_j: A|B|"]),
        ("check { always (some done iff all j: Job | j in done) }", &["$j: |B|"]),
        ("run { eventually (B in done and before once one j: Job | j in done) }", &["$j: |A|"]),
        ("check { (all j: Job | after always j in done) and some Job }", &["$j: B|B|B"]),
        ("check { all j: Job | always all k: done | j != k or j = A }", &["$j: B|B|B", "$k: ||B"]),
        ("run { all j: Job | eventually some k: done | j = k }", &[]),
    ] {
        assert_eq!(shown(&format!("{JOBS}{paragraphs}")), expected, "{paragraphs}");
    }
}

#[test]
fn functions_without_parameters_are_shown_in_each_state() {
    let functions = "fun finishing: set Job { done' - done }  fun count: Int { #done }
        fun of[j: Job]: set Job { j }  private fun own: set Job { Job }  pred p { some Job }";
    assert_eq!(shown(&format!("{JOBS}{functions}")), ["$finishing: A|B|", "$count: 0|1|2"]);
    assert_eq!(shown("open util/ordering[T] sig T {} fun ends: T { first + last } run {} for 3"), ["$ends: T T$2"]);
}

#[test]
fn the_loop_is_unrolled_for_what_depends_on_the_past() {
    let note = "The trace is shown with 4 states in place of 3, as a witness or a function depends on its past.";
    let fresh = "fun fresh: set Job { { j: done | before j not in done } }";
    assert_eq!(shown(&format!("{JOBS}{fresh}")), ["$fresh: |A|B|", note]);
    let late = "run { eventually some j: Job | j = B and before j in done }";
    assert_eq!(shown(&format!("{JOBS}{late}")), ["$j: |||B", note]);
}

#[test]
fn a_function_that_has_no_value_is_named() {
    for (function, cause) in [
        ("fun f: set A { f }", "this call is recursive"),
        ("fun f: set A { { a: A | some s: set A | a in s } }", "over sets or relations"),
        ("fun f: String { \"unused\" }", "no such string"),
        ("fun f: Int -> Int -> Int -> Int { Int -> Int -> Int -> Int }", "more than 10000 tuples"),
    ] {
        let [note] = &shown(&format!("sig A {{}} {function}"))[..] else { panic!("{function}") };
        assert!(note.starts_with("`$f` is not shown") && note.contains(cause), "{note}");
    }
}

/// The reference is the evaluator on the trace as it was found, which knows nothing of scenes.
#[test]
fn shown_values_are_those_of_the_infinite_word() {
    let rng = &mut Rng::with_seed(4);
    let mut witnessed = 0;
    for (declarations, scope) in DECLARATIONS {
        for round in 0..24 {
            let body = formula(rng, 1 + round % 3, 1);
            let around =
                ["always", "eventually", "always eventually", "after once", "not always not"][round as usize % 5];
            let members = format!("{{ v0: A | {body} }}");
            let model = read(&format!(
                "{declarations}\n{PARAGRAPHS}\nfun members: set A {{ {members} }}
                run top {{ ({around} some v0: A | {body}) or no univ }} for {scope}, 1 Int, 3 steps"
            ));
            let Some((scene, instance)) = first(&model, 0) else { continue };
            let named = |name: &str| scene.derived.iter().find(|derived| derived.name == name).expect(&body);
            assert_eq!(named("$members").role, Role::Function);
            assert!(named("$top_v0").values.iter().any(|value| !value.tuples.is_empty()), "{body}");
            for position in 0..10 {
                let expected = answer(&model, &scene.bounds, &instance, position, &members, None, &Budget::unlimited());
                let Ok(Answer::Relation(expected)) = expected else { panic!("{body}") };
                let state = scene.instance.state_at(position);
                assert_eq!(scene.instance.state(position), instance.state(position));
                assert_eq!(scene.tuples(&named("$members").values[state]), expected, "{body} at {position}");
                for witness in named("$top_v0").values.get(position).iter().flat_map(|value| scene.tuples(value)) {
                    assert!(expected.contains(&witness), "{around} {body} at {position}");
                    witnessed += 1;
                }
            }
        }
    }
    assert!(witnessed > 50, "{witnessed}");
}

#[test]
fn modules_have_the_paths_that_the_analyzer_gives_them() {
    let labels = |text: &str| {
        let model = accepted(read_with(text, &[("outer.als", "open inner"), ("inner.als", "sig I {}")]));
        let opened = model.declared_sigs().filter(|&sig| !model[sig].path.is_empty());
        opened.map(|sig| model[sig].label()).collect::<Vec<_>>()
    };
    assert_eq!(labels("open outer open inner"), ["inner/I"]);
    assert_eq!(labels("open outer"), ["outer/inner/I"]);
    let orders = "open util/ordering[T] enum X { x } sig T { s: seq T } enum Y { y }";
    assert_eq!(labels(orders), ["ordering/Ord", "open$3/Ord", "open$5/Ord"]);
}
