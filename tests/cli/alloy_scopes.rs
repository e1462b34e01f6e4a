//! Growing scopes, and Alloy 5's `disjoint`.

use crate::{assert_contains, on_model};

#[test]
fn a_check_grows_until_it_fails_and_a_run_while_it_has_instances() {
    for (command, verdict, atoms, note) in [
        ("check { #A < 4 } for 3 but 2..5 A", "sat", 4, "as far as `4 A`"),
        ("check { #A != 2 } for 3 but exactly 1..4 A", "sat", 2, "as far as `exactly 2 A`"),
        ("check { #A != 3 } for 3 but exactly 2..7:2 A", "unsat", 0, "as far as `exactly 6 A`"),
        ("check { #A < 4 } for 1..5 A, 1..2 B", "unsat", 0, "as far as `2 A, 2 B`"),
        ("check { #A < 4 } for 3 but 1.. A", "sat", 4, "as far as `4 A`"),
        ("check { no A & B } for 3 but 1:2 A", "unsupported", 0, "up to `59 A` have no counterexample"),
        ("run { #A < 5 } for 3 but exactly 2..7 A", "sat", 4, "as far as `exactly 4 A`"),
        ("run {} for 3 but exactly 2..3 A", "sat", 3, "as far as `exactly 3 A`"),
        ("run { #A = 4 } for 3 but 2..5 A", "unsat", 0, "only `2 A` was tried"),
    ] {
        let result = &on_model(&format!("sig A, B {{}} {command}"), "alloy run m.als --json").json()[0];
        let found = result["solutions"][0]["relations"][0]["tuples"].as_array().map_or(0, Vec::len);
        assert_eq!((result["verdict"].as_str().unwrap(), found), (verdict, atoms), "{command}");
        assert_contains(result["notes"][0].as_str().unwrap(), note);
    }
    let evaluated = on_model("sig A {} check { #A < 4 } for 2..5 A", "alloy eval m.als #A --json");
    assert_eq!(evaluated.column("message"), ["4"]);
}

#[test]
fn disjoint_is_disj_unless_the_model_has_that_name() {
    for text in [
        "sig A {} check { no disjoint a, b: A | a = b }",
        "sig A { disjoint f, g: set A } check { no f & g }",
        "sig A { f: disjoint one A } check { all a: A | lone f.a }",
        "sig A { f, g: set A } check { disjoint[f, g] iff no f & g }",
        "var sig A {} pred disjoint[x, y: A] { x = y } check { always disjoint[A, A] }",
    ] {
        assert_eq!(on_model(text, "alloy run m.als --json").column("verdict"), ["unsat"], "{text}");
    }
}
