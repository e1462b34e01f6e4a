//! Conflicts, overflow, certificates and the evaluation of queries.

use smallscope_alloy::{Answer, Bounds, Options, Unanswered, answer, explain};
use smallscope_core::Budget;

use crate::{instances, read, usual_options};

fn conflict(text: &str) -> Option<Vec<String>> {
    let model = read(text);
    let conflict = explain::conflict(&model, &model.commands[0], usual_options(), &Budget::unlimited()).unwrap()?;
    assert!(conflict.is_minimal);
    Some(conflict.constraints.iter().map(|&span| model.sources.text(span).to_owned()).collect())
}

#[test]
fn a_conflict_has_only_the_constraints_that_matter() {
    let found =
        conflict("sig A { r: set A } sig B {} fact { some B  no ^r & iden } pred p { lone B  some A  A in A.r } run p");
    assert_eq!(found.unwrap(), ["no ^r & iden", "some A", "A in A.r"]);
    let found = conflict("var sig A {} fact { no A  lone A' } run { always A' = A  eventually some A }");
    assert_eq!(found.unwrap(), ["no A", "always A' = A", "eventually some A"]);
}

#[test]
fn a_declaration_can_be_part_of_a_conflict() {
    let found = conflict("sig A { n: one Int, m: one Int } run { some a: A | #a.n = 2 and sum[a.n] = 3 }").unwrap();
    assert!(found.len() == 2 && found[0].contains("one Int"), "{found:?}");
}

#[test]
fn a_check_has_a_conflict_only_if_it_is_vacuous() {
    assert_eq!(conflict("sig A {} fact { some A } check { some A }"), None);
    assert_eq!(conflict("sig A {} fact { #A > 3 } check { no A }").unwrap(), ["#A > 3"]);
}

#[test]
fn overflow_is_noticed_only_where_it_decides() {
    let depends = |text: &str| {
        let model = read(text);
        let budget = Budget::unlimited();
        let command = &model.commands[0];
        let options = usual_options();
        let bounds = Bounds::new(&model, command, &budget).unwrap();
        let found = instances(&model, command, options, 1).unwrap();
        explain::depends_on_overflow(&model, command, found.first().map(|found| (&bounds, found)), options, &budget)
            .unwrap()
    };
    assert!(depends("check { all n: Int | plus[n, 1] > n }"));
    assert!(!depends("check { all n: Int | plus[n, 1] > 3 }"));
    assert!(!depends("sig A {} check { #A >= 0 }"));
}

#[test]
fn certified_refutations_stand() {
    let model = read(
        "sig A { r: set A } var sig S in A {}
         check { ^r in ^(r + r.r) } for 4
         check { no S and always S' = S implies always no S } for 1.. steps
         run { some none }",
    );
    for command in &model.commands {
        assert_eq!(
            instances(&model, command, Options { certify: true, ..usual_options() }, 1).map(|found| found.len()),
            Ok(0)
        );
    }
}

#[test]
fn queries_see_atoms_witnesses_and_time() {
    let model = read(
        "one sig A, B {} var sig S in A + B {} pred p[x: A] { no S; S = x; always S = B } pred loops { loops } run p",
    );
    let command = &model.commands[0];
    let budget = Budget::unlimited();
    let bounds = Bounds::new(&model, command, &budget).unwrap();
    let found = instances(&model, command, usual_options(), 1).unwrap();
    let ask = |position: usize, text: &str| match answer(&model, &bounds, &found[0], position, text, None, &budget) {
        Err(Unanswered::Rejected(rejected)) => Err(rejected.diagnostics[0].message.clone()),
        other => Ok(other.unwrap()),
    };
    assert_eq!(ask(0, "S' -> S''"), Ok(Answer::Relation(vec![vec!["A$0".to_owned(), "B$0".to_owned()]])));
    assert_eq!(ask(1, "S = $p_x and S = A$0"), Ok(Answer::Truth(true)));
    assert_eq!(ask(2, "before before before some S"), Ok(Answer::Truth(false)));
    assert_eq!(ask(9, "before before before S = B"), Ok(Answer::Truth(true)));
    assert_eq!(ask(0, "#(A + B)"), Ok(Answer::Number(2)));
    let refusals = [
        ("A$7", "cannot find"),
        ("some x: set A | no x", "sets"),
        ("loops", "recursive"),
        ("Int->Int->Int->Int->Int->Int", "large"),
    ];
    for (text, cause) in refusals {
        assert!(ask(0, text).is_err_and(|message| message.contains(cause)), "{text}");
    }
}
