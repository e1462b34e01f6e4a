//! Random programs, judged by the engine and by something plainer.

mod litmus;
mod reduction;
mod sequential;
mod threaded;

use smallscope_core::Budget;

use crate::{Properties, Question, Verdict, verify};
use threaded::Threaded;

fn verdict(text: &str, properties: Properties) -> Verdict {
    let question = Question { properties, ..Question::default() };
    verify(&text.into(), &question, &Budget::unlimited(), &|_| {})
        .unwrap_or_else(|fault| panic!("{fault:?}\n{text}"))
        .verdict
}

/// What any two correct searches agree on.
fn gist(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Safe(_) => "safe",
        Verdict::Fails { .. } => "fails",
        Verdict::Deadlock { .. } => "deadlock",
        Verdict::Race { .. } => "race",
        Verdict::Undecided(_) => "unknown",
    }
}

#[test]
fn races_agree_with_vector_clocks() {
    let mut racy = 0;
    for seed in 0..200 {
        let program = Threaded::random(seed, seed % 3 == 0);
        let text = program.text().0;
        let expected = program.races();
        match verdict(&text, Properties { races: true, ..Properties::NONE }) {
            Verdict::Race { accesses, .. } => {
                let mut lines = accesses.map(|side| side.line.number);
                lines.sort();
                assert!(expected.contains(&lines), "{lines:?}\n{text}");
                racy += 1;
            }
            other => assert!(matches!(other, Verdict::Safe(_)) && expected.is_empty(), "{other:?}\n{text}"),
        }
        let others = gist(&verdict(&text, Properties { races: false, ..Properties::ALL }));
        let gravest = if others == "safe" && !expected.is_empty() { "race" } else { others };
        assert_eq!(gist(&verdict(&text, Properties::ALL)), gravest, "{text}");
    }
    assert!((60..140).contains(&racy), "{racy}");
}
