//! A repair changes no more of the text than it must.

use crate::{beafix, best, repaired};

const SIGS: &str = "sig N { r: set N, s: set N }\n";

/// The repair of `before` against the formula `right` must be `after`.
#[track_caller]
fn check(before: &str, after: &str, right: &str) {
    let model = |paragraph: &str| format!("{SIGS}{paragraph}\ncheck {{ p iff ({right}) }}");
    assert_eq!(repaired(&model(before), &best()).source, model(after));
}

#[test]
fn layout_comments_and_spelling_stay() {
    check(
        "pred p {\n  {#m#() some n:N |   /* why */ !(n in n.r) && one s} -- end\n}",
        "pred p {\n  all n:N |   /* why */ !(n in n.r) && one s -- end\n}",
        "all n: N | n not in n.r and one s",
    );
}

#[test]
fn a_comment_inside_a_replaced_part_is_kept() {
    check("pred p { {#m#() r /* both */ in s} }", "pred p { r = s /* both */ }", "r = s");
}

#[test]
fn parentheses_come_just_where_they_are_needed() {
    check("pred p { one s.{#m#() r} }", "pred p { one s.(r + s) }", "one s.(r + s)");
    check("pred p { one {#m#() r} & ~r }", "pred p { one (r - s) & ~r }", "one (r - s) & ~r");
    check(
        "pred p { one s and {#m#() one r and no r.r} }",
        "pred p { one s and (one r or no r.r) }",
        "one s and (one r or no r.r)",
    );
}

#[test]
fn a_block_gains_a_whole_line() {
    let block = |lines: &str| format!("pred p {{\n  one r -- first\n  lone s.s\n{lines}}}");
    check(&block(""), &block("  r in s\n"), "one r and lone s.s and r in s");
}

#[test]
fn an_overloaded_field_is_qualified() {
    let text = "sig A { f: set A, g: set A } sig B { f: set B } pred p { {#m#() one g} } check { p iff one A <: f }";
    assert_eq!(repaired(text, &beafix(1)).changes[0].after, "one A <: f");
}

#[test]
fn a_field_in_a_signatures_fact_means_the_whole_relation() {
    let text = "sig A { r: set A } { {#m#() this not in r} } check { no ^r & iden } run { some r.r }";
    assert_eq!(repaired(text, &best()).changes[0].after, "this not in this.^@r");
}

#[test]
fn a_mark_inside_a_mark_goes_too() {
    let text = format!("{SIGS}pred p {{ {{#m#() some r + {{#m#() s}}}} }} check {{ p iff one r + s }}");
    assert!(repaired(&text, &beafix(1)).source.contains("pred p { one r + s }"));
}

#[test]
fn a_quantifier_gets_the_parentheses_that_the_analyzer_needs() {
    let right = "one r or (some s and all n: N | n in n.r)";
    let repair = "pred p { one r or some s and (all n: N | n in n.r) }";
    let model = format!("{SIGS}pred p {{ one r and some s and all n: N | n in n.r }} check {{ p iff ({right}) }}");
    let source = repaired(&model, &best()).source;
    assert!(source.contains(repair), "{source}");
}

#[test]
fn parentheses_that_the_given_text_lacked_are_added() {
    let model = |own: &str, test: &str| format!("{SIGS}pred p {{ {own} }} check {{ p iff ({test}) }}");
    let bare = "no s or no r and all n: N | one n.s";
    let closed = "no s or no r and (all n: N | one n.s)";
    let given = model(&bare.replace("one n.s", "{#m#() lone n.s}"), bare);
    let repair = repaired(&given, &best());
    assert_eq!(repair.source, model(closed, closed));
    assert_eq!(smallscope_core::apply_edits(&given, &repair.edits), repair.source);
}

#[test]
fn a_name_that_the_analyzer_finds_ambiguous_under_a_closure_is_qualified() {
    let after = |faulty: &str, right: &str| {
        let sigs = "sig A { f: set A } sig B { f: set B }";
        let text = format!("{sigs} pred p[a: A] {{ {{#m#() {faulty}}} }} check {{ all a: A | p[a] iff {right} }}");
        repaired(&text, &beafix(1)).changes.remove(0).after
    };
    assert_eq!(after("one a.f", "one a + a.^f"), "one a.*(A <: f)");
    assert_eq!(after("A in a.f", "A in a + a.^f"), "A in a.*f");
}

#[test]
fn only_what_the_analyzer_takes_for_a_number_is_compared() {
    let mutants = crate::mutants_of("sig A { n: Int } pred p[a: A] { {#m#() a.n > 0} }", 1, 1);
    let afters: Vec<&str> = mutants.iter().map(|mutant| mutant.changes[0].after.as_str()).collect();
    assert!(afters.contains(&"A.n > 0") && !afters.contains(&"a.*n > 0"), "{afters:?}");
}

#[test]
fn the_receiver_of_a_call_gets_parentheses() {
    let text = "sig A { r, s: set A } fun far[x: set A]: set A { x.s } pred p[a, b: A] { {#m#() some a.far} }";
    let mutants = crate::mutants_of(text, 1, 1);
    let afters: Vec<&str> = mutants.iter().map(|mutant| mutant.changes[0].after.as_str()).collect();
    assert!(afters.contains(&"some (a + b).far") && !afters.contains(&"some a + b.far"), "{afters:?}");
}
