//! The compiled engine against the interpreter, and complements against their predicates, on random programs.

use smallscope_core::Budget;

use super::programs::{Style, Writer};
use super::{answers, checks, count_proofs, queries, read, search};
use crate::{Method, Options};

#[test]
fn compiled_and_interpreted_programs_have_as_many_answers() {
    let mut total = 0;
    for seed in 0..600 {
        let (style, bound) = if seed % 2 == 0 { (Style::Pure, 4) } else { (Style::Control, 1000) };
        let mut writer = Writer::new(seed, style);
        let program = writer.program();
        let first = writer.ground(2);
        let second = writer.ground(1);
        let text = format!(
            "{program}? p2(X,Y).\n? p2({first},Y).\n? p1(X,X).\n? p2({first},{second}).\n? forall U. p2(U,Y).\n"
        );
        let program = read(&text);
        for (index, query) in queries(&program).enumerate() {
            // The machine refuses at once to let a universal variable escape, the interpreter only after the goal.
            if let Some(expected) = count_proofs(&program, query, bound).filter(|_| index < 4 || style == Style::Pure) {
                assert_eq!(answers(&program, query, Some(bound)).answers.len(), expected, "query {index} of\n{text}");
                total += expected;
            }
        }
    }
    assert!(total > 3000, "{total}");
}

#[test]
fn paying_for_premises_in_advance_loses_no_case() {
    for seed in 0..300 {
        let text = Writer::new(seed, Style::Pure).program() + "? p2(X,Y).\n#check \"all\" 6 : p2(X,Y) => true.";
        let program = read(&text);
        let query = queries(&program).next().unwrap();
        let expected: Vec<u64> =
            (1..=6).map(|bound| answers(&program, query, Some(bound)).answers.len() as u64).collect();
        assert_eq!(search(&program, checks(&program).next().unwrap(), &Options::default()).depths, expected, "{text}");
    }
}

#[test]
fn on_ground_terms_exactly_one_of_a_predicate_and_its_complement_holds() {
    let mut held = 0;
    for seed in 0..400 {
        let mut writer = Writer::new(seed, Style::Decidable);
        let program = writer.program();
        let arguments = format!("({},{})", writer.ground(2), writer.ground(1));
        let text = format!("{program}? p2{arguments}.\n? not_p2{arguments}.\n#check \"c\" 40 : p2{arguments}.");
        let program = read(&text);
        let holds = |query| !program.answer(query, 1, Some(1000), &Budget::unlimited()).answers.is_empty();
        let [positive, negative] = queries(&program).map(holds).collect::<Vec<_>>()[..] else { panic!() };
        assert_ne!(positive, negative, "{text}");
        for (cases, simplify) in [(true, false), (true, true), (false, true)] {
            let options = Options { method: Method::Elimination { cases, simplify }, ..Options::default() };
            let outcome = search(&program, checks(&program).next().unwrap(), &options);
            assert_eq!((outcome.counterexamples.len(), outcome.tally.rejected), (usize::from(negative), 0), "{text}");
        }
        held += usize::from(positive);
    }
    assert!((40..360).contains(&held), "{held}");
}

#[test]
fn a_complement_with_universal_variables_never_holds_with_its_predicate() {
    let mut refuted = 0;
    for seed in 0..400 {
        let mut writer = Writer::new(seed, Style::Pure);
        let program = writer.program();
        let arguments = format!("({},{})", writer.ground(1), writer.ground(1));
        let text = format!("{program}? p2{arguments}.\n? not_p2{arguments}.");
        let program = read(&text);
        let holds = |query| !program.answer(query, 1, Some(7), &Budget::of_polls(50)).answers.is_empty();
        let [positive, negative] = queries(&program).map(holds).collect::<Vec<_>>()[..] else { panic!() };
        assert!(!(positive && negative), "{text}");
        refuted += usize::from(negative);
    }
    assert!(refuted > 100, "{refuted}");
}
