//! Each warning, and the like case that deserves none.

use smallscope_alloy::abilities::{Abilities, Prober};
use smallscope_alloy::{Model, Options, warnings};
use smallscope_core::Budget;

const OWNERS: &str = "sig P { owns: set C, likes: set P, age: Int } sig C {}\n";

fn read(text: &str) -> Model {
    Model::read("m.als", text, &|_| None).unwrap_or_else(|rejected| panic!("{:?} in\n{text}", rejected.diagnostics))
}

/// The kind of each warning, with the text from its place to the end of the word there.
fn found(text: &str) -> Vec<(&'static str, String)> {
    let model = read(text);
    let all = warnings::of_model(&model).into_iter().chain(warnings::of_command(&model, &model.commands[0]));
    all.map(|warning| (warning.kind.name(), text[warning.span.range()].split(' ').next().unwrap().to_owned())).collect()
}

#[test]
fn each_pointless_expression_is_named_at_its_place() {
    for (formula, kind, place) in [
        ("all c: C | no c.owns", "empty-expression", ".owns"),
        ("some P & C", "empty-expression", "&"),
        ("some C <: owns", "empty-expression", "<:"),
        ("P in C", "constant-comparison", "in"),
        ("all p: P | p.likes != p.likes", "constant-comparison", "!="),
        ("some P - C", "redundant-operand", "-"),
        ("some ^owns", "redundant-operand", "^owns"),
        ("some owns ++ C -> C", "redundant-operand", "++"),
        ("all disj p, q: P | some p.owns", "unused-variable", "q"),
        ("let mine = P.owns | some C", "unused-variable", "mine"),
        ("some P  some C", "implicit-conjunction", "some"),
        ("sum[C] = 1", "wrong-type", "C"),
        ("all p: P | p.owns' = p.owns", "primed-constant", "owns"),
        ("all p: P | p.age < 100", "literal-overflow", "100"),
    ] {
        assert_eq!(found(&format!("{OWNERS}run {{ {formula} }}")), [(kind, place.to_owned())], "{formula}");
    }
}

#[test]
fn what_people_mean_to_write_gets_none() {
    for paragraphs in [
        "run { all p: P | p.owns = none }",
        "run { some { p: P | some C } }",
        "run { all p: P, q: p.likes | some q.owns }",
        "run { some P\n some C }",
        "run { all p: P | p.age < 100 and p.age > -128 } for 3 but 8 Int",
        "pred idle[p: P] { some C } run idle",
        "sig D { all1: set C } { some C } run {}",
        "var sig V in P {} pred same[s: set P] { s' = s } run { same[V] }",
        "sig E { f, g: set C } run { all x: E$.fields - E$f | no x.value }",
    ] {
        assert_eq!(found(&format!("{OWNERS}{paragraphs}")), [], "{paragraphs}");
    }
}

#[test]
fn declarations_that_disagree_are_named() {
    for (declarations, kind, place) in [
        ("var sig A {} sig B in A {}", "static-and-variable", "B"),
        ("sig A {} var sig B extends A {}", "static-and-variable", "B"),
        ("var sig A {} sig B { f: set A }", "static-and-variable", "f"),
        ("sig A, B {} fun f: set A { B }", "wrong-type", "B"),
    ] {
        assert_eq!(found(declarations), [(kind, place.to_owned())], "{declarations}");
    }
}

fn lacking(text: &str) -> Vec<String> {
    let model = read(text);
    let abilities = Abilities::of_check(&model, &model.commands[0]);
    let mut prober = Prober::new(&model.commands[0], Options::default());
    let mut lacks = |goal| prober.instance(&abilities.model, goal, &Budget::unlimited()).unwrap().is_none();
    abilities.list.iter().filter(|ability| lacks(ability.goal)).map(|ability| ability.lack(&model)).collect()
}

#[test]
fn a_check_that_holds_for_an_empty_reason_lacks_an_ability() {
    let gate = |effect: &str| {
        format!(
            "sig Car {{}} var sig In in Car {{}} pred enter[c: Car] {{ no In and {effect} }}
             pred step {{ In' = In or some c: Car | enter[c] }} fact {{ no In and always step }} check {{ always lone In }} for 2 but 3 steps"
        )
    };
    assert_eq!(lacking(&gate("In = c")), ["`In` is always empty", "`enter[c]` can never happen"]);
    assert_eq!(lacking(&gate("In' = c")), [""; 0]);
    let premise = "sig N { r: set N } fact { no iden & r } check { all n: N | n in n.r implies one N }";
    assert_eq!(lacking(premise), ["the premise `n in n.r` is never met"]);
    assert_eq!(lacking("sig N {} sig Bad in N {} fact { N in N - Bad } check { no Bad }"), [""; 0]);
}
