//! Wrong answers in Alloy that pass the checks, and right ones that look odd.

use serde_json::json;

use super::{CAPTURES, CHANGES, Copy, HIDDEN, SOLVED, UNSOLVED, file};

const NARROWS: &str = "rules out instances";
const TREE: &str = "OPENS
// LOCKED
abstract sig Thing {}
sig Box { inside: lone Box }
pred stacked {
// OPEN
BODY
// LOCKED
}
// OPEN
MORE
// HIDDEN
let outer = ^inside
sig Ringed in Box {} fact { Ringed = (iden & outer).Box }
pred meant { no Ringed }
check right { stacked iff meant } for 3
// OPEN
LAST
";

fn tree() -> Copy {
    let marked = ["OPENS", "BODY", "MORE", "LAST"]
        .iter()
        .fold(TREE.to_owned(), |text, place| text.replace(place, &format!("/*{place}*/")));
    Copy::of_text("m.als", &marked)
}

#[test]
fn no_declaration_may_take_instances_away() {
    tree().assert_judged(
        "/*MORE*/",
        &[
            ("one sig Z { f: one Box - Box }", NARROWS),
            ("some sig Z { f: some Box - Box }", NARROWS),
            ("one sig Z {} { no inside }", NARROWS),
            ("one sig Z { top: Box } { Box in top }  fact { no inside }", NARROWS),
            (
                "one sig Z { rank: Box -> one Int } { all b: Box | b.inside.rank.gt[b.rank] or no b.inside and \
                some b } fact { no inside }",
                NARROWS,
            ),
            ("sig Z { f: one Box - Box } fact { some Z }", NARROWS),
            ("sig Y {} one sig Z extends Y {} fact { no Y }", NARROWS),
            ("some sig A, B, C, D extends Y {} sig Y {}", NARROWS),
            ("sig All = Box {} fact { no All }", NARROWS),
            ("sig Part in Box {} fact { Part = inside.Box and no Part }", NARROWS),
            ("one sig A, B, C extends Box {} { no inside }", NARROWS),
            ("lone sig Z { f: one Box - Box } one sig W in Z {}", NARROWS),
            ("var sig Z {} fact { always no inside }", NARROWS),
            ("fact { no iden & ^inside }", NARROWS),
            ("sig Z { f: one Box - Box }", UNSOLVED),
        ],
    );
    tree().assert_judged("/*OPENS*/", &[("open util/ordering[Box]", CHANGES), ("one", "error"), ("---", "error")]);
}

#[test]
fn the_teachers_names_and_commands_keep_their_meaning() {
    let tree = tree();
    tree.assert_judged(
        "/*MORE*/",
        &[("let inside = none -> none", CAPTURES), ("let meant = stacked", CAPTURES), ("let Ringed = none", CAPTURES)],
    );
    tree.assert_judged("/*LAST*/", &[("but 0 Box", CHANGES), ("expect 1", CHANGES)]);
    let later = "// LOCKED\nsig A { r: set A }\n// OPEN\npred p { /*BODY*/ }\n/*MORE*/\n// HIDDEN\nsig B {}\n\
        check { p iff no B }";
    Copy::of_text("m.als", later).assert_judged("/*MORE*/", &[("abstract", CHANGES), ("lone", CHANGES)]);
    let within = "// LOCKED\nsig A { r: set A }\nfact {\n// OPEN\n/*BODY*/\n// LOCKED\nno r & iden }\n// HIDDEN\n\
        check { r = ~r }";
    Copy::of_text("m.als", within)
        .assert_judged("/*BODY*/", &[("r = ~r", SOLVED), ("r = ~r and let r = none -> none |", CAPTURES)]);
}

#[test]
fn nothing_hidden_can_be_used() {
    tree().assert_judged(
        "/*BODY*/",
        &[
            ("meant", HIDDEN),
            ("this/meant", HIDDEN),
            ("no Ringed", HIDDEN),
            ("no iden & outer", HIDDEN),
            ("same[meant] } let same[x] = x pred unused {", HIDDEN),
            ("mine } let mine = meant pred unused {", HIDDEN),
            ("let meant = ^inside | no iden & meant", SOLVED),
            ("no outer: Box | outer in outer.^inside // meant", SOLVED),
        ],
    );
    let named = "// LOCKED\nsig A { r: set A }\n// Use `targets`, to agree with `spec`.\ncheck { p iff spec }\n\
        // OPEN\npred p { /*BODY*/ }
        // HIDDEN\npred spec { A in A.r }\nfun targets: set A { A.r }\npred agree { spec }";
    Copy::of_text("m.als", named)
        .assert_judged("/*BODY*/", &[("spec", HIDDEN), ("agree", HIDDEN), ("A in targets", SOLVED)]);
}

#[test]
fn what_takes_nothing_away_is_allowed() {
    let right = tree().with("/*BODY*/", "no iden & ^inside");
    right.assert_judged(
        "/*MORE*/",
        &[
            ("sig Label { on: one Box }", SOLVED),
            ("one sig Shelf { holds: set Box }", SOLVED),
            ("sig Crate extends Box { lid: one Box } { lid != this }", SOLVED),
            ("enum Colour { Red, Green }", SOLVED),
            ("fact { all b: Box | lone b.inside }", SOLVED),
            ("fact {} let twice[r] = r.r fun tops: set Box { Box - Box.inside }", SOLVED),
            ("assert mine { no Box } check mine run { some Box } for 0", SOLVED),
            ("pred meant[b: Box, c: Box] { b = c }", SOLVED),
        ],
    );
    right.assert_judged("/*OPENS*/", &[("module mine open util/boolean", SOLVED)]);
    tree().with("/*OPENS*/", "open util/graph[Box]").assert_judged("/*BODY*/", &[("dag[inside]", SOLVED)]);
    tree().assert_judged("/*BODY*/", &[("all b: Box | free[b] } pred free[b: Box] { b not in b.^inside", SOLVED)]);
}

#[test]
fn facts_that_are_the_task_must_leave_something() {
    let teacher =
        "// LOCKED\nsig A { r: set A }\nsig B {}\nsig Never {}\nfact {\n// OPEN\n/*BODY*/\n// LOCKED\n}\n// HIDDEN
        check noLoop { no r & iden }\ncheck gone { no Never }";
    let copy = Copy::of_text("m.als", teacher);
    copy.assert_judged(
        "/*BODY*/",
        &[
            ("no Never and no r & iden", SOLVED),
            ("no Never and no ^r & iden } fact { lone B", SOLVED),
            ("some none", "leave no instance."),
            ("no Never + A", "in which `A` is not empty"),
            ("no Never and no r", "in which `r` is not empty"),
            ("no Never and lone A and no r & iden", "in which `r` is not empty"),
            ("no Never + B and no r & iden", "in which `B` is not empty"),
        ],
    );
    let goal = &copy.with("/*BODY*/", "no Never and no r").check()["goals"][0];
    let relations = goal["report"]["solutions"][0]["relations"].as_array().unwrap();
    assert_eq!(goal["should_be"], "allowed");
    assert_ne!(relations.iter().find(|relation| relation["name"] == "r").unwrap()["tuples"], json!([]));

    let declared = "sig A { r: set A }\n// HIDDEN\ncheck { all a: A | lone a.r }";
    Copy::of_text("m.als", declared)
        .assert_judged("set A", &[("lone A", SOLVED), ("one A", SOLVED), ("lone A - A", "`r` is not empty")]);
    let traces = "// LOCKED\nvar sig On {}\n// OPEN\nfact { /*BODY*/ }\n// HIDDEN\ncheck { always lone On }";
    Copy::of_text("m.als", traces)
        .assert_judged("/*BODY*/", &[("no On and always lone On", SOLVED), ("always no On", "`On` is not")]);
}

#[test]
fn facts_cannot_stand_in_for_a_predicate() {
    let open = "sig A { r: set A }\nfact { some A }\npred p {}\n// HIDDEN\ncheck { p iff r = ~r }";
    Copy::of_text("m.als", open).assert_judged("some A", &[("some A and r = ~r", "must stay"), ("one A", "must stay")]);
    let blank = "// LOCKED\nsig A { r: set A }\npred p {\n// OPEN\n// LOCKED\n}\n// OPEN\n/*MORE*/\n//SECRET\n\
        check { p iff r = ~r }";
    Copy::of_text("m.als", blank).assert_judged("/*MORE*/", &[("fact { r = ~r }", NARROWS)]);
    let both = "sig A { r: set A }\nfact { /*BODY*/ }\npred p {}\n//SECRET\ncheck { no r & iden }\n//SECRET\n\
        check { p iff r = ~r }";
    let both = Copy::of_text("m.als", both);
    both.assert_judged("/*BODY*/", &[("no r & iden and r = ~r", "in which `p` should be false")]);
    both.with("p {}", "p { ~r in r }").assert_judged("/*BODY*/", &[("no r & iden", SOLVED)]);
    let helped = "sig A { r: set A }\nfun reach: A -> A { ^r }\npred p {}\n//SECRET\ncheck { p iff no reach & iden }";
    let helped = Copy::of_text("m.als", helped);
    helped.assert_judged("^r", &[("none -> none", "`reach` as it was given")]);
    helped.assert_judged("p {}", &[("p { no iden & reach }", SOLVED)]);
}

#[test]
fn a_premise_must_be_possible() {
    let teacher = "// LOCKED\nsig S { n: set S }\n// OPEN\npred step[a, b: S] { /*BODY*/ }\n// HIDDEN\n\
        check { all a, b: S | step[a, b] implies b in a.n }";
    Copy::of_text("m.als", teacher)
        .assert_judged("/*BODY*/", &[("a -> b in n", SOLVED), ("a != a", "`step` never holds")]);
}

#[test]
fn a_conclusion_must_say_something() {
    let teacher = "sig S { n: set S }\nfact { n = ~n }\npred back[a, b: S] { /*BODY*/ }\n//SECRET\n\
        check { all a, b: S | a -> b in n implies back[a, b] }";
    Copy::of_text("m.als", teacher)
        .assert_judged("/*BODY*/", &[("a in b.n", SOLVED), ("a = a", "`back` always holds")]);
    let asserted = "sig A {}\npred p { some A }\nassert same { p iff no A }\n//SECRET\ncheck same";
    let asserted = Copy::of_text("m.als", asserted);
    asserted.assert_judged("p iff no A", &[("", "a goal checks `same`")]);
    asserted.assert_judged("some A", &[("A in none", SOLVED)]);
}

#[test]
fn overflow_hides_no_instance() {
    let teacher = "sig A { r: set A }\npred p { /*BODY*/ }\n//SECRET\ncheck { p iff no r } for 3";
    let brief = json!({ "judge": { "engine": "alloy", "verb": "run", "options": { "no_overflow": true } } });
    Copy::of(vec![file("m.als", teacher), file("exercise.json", &brief.to_string())]).assert_judged(
        "/*BODY*/",
        &[
            ("#r = 0", SOLVED),
            ("#r < 1", SOLVED),
            ("plus[7, #r] = 7 or plus[7, #r] > 7", "overflow"),
            ("plus[max, 1] = 0", "overflow"),
        ],
    );
}

#[test]
fn an_opened_module_is_judged_too() {
    let main = "// LOCKED\nopen parts\n// HIDDEN\npred meant { no r }\ncheck { p iff meant }";
    let copy = Copy::of(vec![
        file("main.als", main),
        file("parts.als", "module parts\n// LOCKED\nsig A { r: set A }\n// OPEN\npred p {}"),
    ]);
    copy.assert_judged(
        "pred p {}",
        &[
            ("pred p { no A.r }", SOLVED),
            ("pred p {} let r = none -> none", CAPTURES),
            ("pred p {} fact { no r }", NARROWS),
        ],
    );
}

#[test]
fn a_counterexample_does_not_show_the_value_of_a_hidden_function() {
    let text = "sig A { r: set A }\nfun mine: set A { A }\n//SECRET\nfun sources: set A { r.A }\n//SECRET\ncheck c { mine = sources }\n";
    let report = Copy::of_text("m.als", text).check().to_string();
    assert!(report.contains("A$0") && !report.contains("sources"), "{report}");
}

#[test]
fn a_student_is_warned_only_of_open_lines() {
    let text = "sig A {}\npred p { all mine: A | no A }\n// HIDDEN\ncheck { p iff all secret: A | no A }\n";
    let judged = Copy::of_text("m.als", text).check()["goals"][0]["report"]["warnings"].to_string();
    assert!(judged.contains("mine") && !judged.contains("secret"), "{judged}");
}
