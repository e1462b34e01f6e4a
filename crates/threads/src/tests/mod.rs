//! Random programs, judged by the engine and by a naive interpreter that shares nothing with it.

pub(crate) mod generator;
mod reference;

use std::collections::BTreeSet;

use smallscope_core::Budget;
use smallscope_explore::Reduction;

use crate::verify::verify_subject;
use crate::{Mode, Observer, Outcome, Program, Properties, RepairOptions, Semantics, Subject, Verdict, repair};
use generator::{Shape, program};
use reference::Reference;

pub(crate) struct Silent;

impl Observer for Silent {}

fn verdict(text: &str, semantics: &Semantics, reduction: Reduction) -> (Verdict, usize) {
    let program = Program::from(text);
    let mut subject = Subject::read(&program, semantics).unwrap();
    subject.reduction = reduction;
    let found = verify_subject(&subject, Properties::ALL, &Budget::unlimited(), &|_| {}).unwrap();
    (found.verdict, found.states)
}

/// What any two correct searches agree on.
fn gist(verdict: &Verdict) -> (&'static str, BTreeSet<Vec<String>>) {
    match verdict {
        Verdict::Safe(sets) => {
            ("safe", sets.iter().map(|set| set.iter().map(|one| one.thread.clone()).collect()).collect())
        }
        Verdict::Fails { .. } => ("fails", BTreeSet::new()),
        Verdict::Deadlock { .. } => ("deadlock", BTreeSet::new()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn verdicts_agree_with_the_naive_interpreter() {
    let mut seen = BTreeSet::new();
    for seed in 0..600 {
        let text = program(seed, Shape { threads: 3, statements: 4, has_endless_loops: false });
        let expected = Reference::read(&text).explore(true);
        let (found, _) = verdict(&text, &Semantics::default(), Reduction::Stubborn);
        match &found {
            Verdict::Fails { line, .. } => assert!(expected.failing_lines.contains(&line.number), "{text}"),
            _ => assert_eq!(expected.failing_lines, BTreeSet::new(), "{text}"),
        }
        match gist(&found) {
            ("safe", sets) => assert_eq!((expected.can_finish, sets), (true, expected.stuck), "{text}"),
            (kind, _) => assert!(kind == "fails" || !expected.can_finish, "{text}"),
        }
        seen.insert((gist(&found).0, gist(&found).1.is_empty()));
    }
    assert_eq!(seen.len(), 4, "{seen:?}");
}

#[test]
fn reduction_changes_no_verdict() {
    let mut states = [0, 0];
    for seed in 0..500 {
        let text = program(seed, Shape { threads: 4, statements: 4, has_endless_loops: true });
        let semantics = Semantics { fine: Some(seed % 2 == 0), stuck: Some(seed % 3 == 0), arguments: None };
        let [all, reduced] =
            [Reduction::None, Reduction::Stubborn].map(|reduction| verdict(&text, &semantics, reduction));
        assert_eq!(gist(&all.0), gist(&reduced.0), "{text}");
        states = [states[0] + all.1, states[1] + reduced.1];
    }
    assert!(states[1] < states[0], "{states:?}");
}

#[test]
fn repairs_are_valid_and_keep_what_each_thread_computes() {
    let mut repaired = 0;
    for seed in 0..1200 {
        let text = program(seed, Shape { threads: 2 + seed as usize % 2, statements: 4, has_endless_loops: false });
        let old = Reference::read(&text);
        let before = old.explore(false);
        if !before.can_finish {
            continue;
        }
        let mode = [Mode::Mixed, Mode::BadOnly][seed as usize / 2 % 2];
        let options = RepairOptions { mode, eager_sections: seed % 5 == 0, ..RepairOptions::default() };
        let fix = match repair(&Program::from(&*text), &options, &Budget::unlimited(), &Silent).unwrap().outcome {
            Outcome::Repaired(fix) => fix,
            other => {
                assert!(!format!("{other:?}").contains("defect"), "{text}");
                continue;
            }
        };
        let new = Reference::read(&fix.source);
        let after = new.explore(true);
        let case = format!("{text}\n{}", fix.source);
        assert!(after.failing_lines.is_empty() && after.can_finish && after.stuck.is_subset(&before.stuck), "{case}");
        assert_eq!(old.results_alone(), new.results_alone(), "{case}");

        // Every line is still there, with its comment.
        let lines = |text: &str| {
            let mut lines: Vec<String> =
                text.lines().filter(|line| !line.contains("atomic")).map(str::to_owned).collect();
            lines.sort();
            lines
        };
        assert_eq!(lines(&text), lines(&fix.source), "{case}");
        repaired += 1;
    }
    assert!(repaired > 50, "{repaired}");
}
