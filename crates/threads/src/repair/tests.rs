//! Lessons against brute force: a lesson that is called sound never rules out a repair.

use fastrand::Rng;
use smallscope_core::Budget;

use super::blocks::Blocks;
use super::judge::{Ruling, judge};
use super::lesson::Lesson;
use super::{Outcome, RepairOptions, describe, repair};
use crate::analyse::Assertions;
use crate::arrangement::{Arrangement, Layout};
use crate::tests::Silent;
use crate::tests::generator::{Shape, program};
use crate::verify::search::Searcher;
use crate::{Program, Semantics, Subject};

fn random_arrangement(blocks: &Blocks, random: &mut Rng) -> Arrangement {
    let mut arrangement = Arrangement::new();
    for (&id, block) in &blocks.editable {
        let mut order: Vec<usize> = (0..block.len()).collect();
        for _ in 0..random.usize(0..=2) * random.usize(0..=block.len()) {
            let at = random.usize(0..block.len());
            if at > 0 && block.can_swap(order[at - 1], order[at]) {
                order.swap(at - 1, at);
            }
        }
        let start = random.usize(0..=block.len() * 2);
        let section = start..(start + random.usize(1..=4)).min(block.len());
        let fits = !section.is_empty() && order[section.clone()].iter().all(|&old| block.fits_section[old]);
        arrangement.insert(id, Layout { order, sections: Vec::from_iter(fits.then_some(section)) });
    }
    arrangement
}

/// How many pairs of a lesson and a repair were compared, and how many repairs with one that is called cheapest.
#[derive(Debug, Default)]
struct Tally {
    lessons: usize,
    costs: usize,
}

/// Compares the result of the search, and the lessons of random candidates, with the candidates that pass.
fn compare(text: &str, semantics: Semantics, seed: u64, tally: &mut Tally) {
    let program = &Program::from(text);
    let subject = &Subject::read(program, &semantics).unwrap();
    let budget = &Budget::unlimited();
    let outcome =
        repair(program, &RepairOptions { semantics, ..RepairOptions::default() }, budget, &Silent).unwrap().outcome;
    if outcome == Outcome::Correct {
        return;
    }
    let searcher = &mut Searcher::new(subject, budget, &|_| {});
    let model = &searcher.model(&Arrangement::new(), Assertions::Checked).unwrap();
    let blocks = &Blocks::of(subject, model);
    let mut random = Rng::with_seed(seed);
    let mut baseline = None;
    let mut lessons = Vec::new();
    let mut repairs = Vec::new();
    let source = |arrangement: &Arrangement| super::rewrite::rewrite(subject, arrangement);
    for _ in 0..40 {
        let candidate = random_arrangement(blocks, &mut random);
        match judge(searcher, &candidate, Assertions::Checked, &mut baseline, None).unwrap() {
            Ruling::Passes => repairs.push(candidate),
            Ruling::Flawed(model, trace) => {
                let lesson = Lesson::from_trace(&subject.unit, blocks, &candidate, &model, &trace);
                assert!(!lesson.is_escaped_by(&candidate), "{}", source(&candidate));
                lessons.extend(lesson.is_sound.then_some((lesson, candidate)));
            }
            _ => {}
        }
    }
    for valid in &repairs {
        for (lesson, failed) in &lessons {
            assert!(lesson.is_escaped_by(valid), "{}\n\n{}", source(failed), source(valid));
            tally.lessons += 1;
        }
        match &outcome {
            Outcome::Repaired(fix) if fix.is_cheapest => {
                assert!(fix.cost <= describe::cost(blocks, valid), "{}\n\n{}", fix.source, source(valid));
                tally.costs += 1;
            }
            other => assert_ne!(*other, Outcome::Unrepairable, "{}", source(valid)),
        }
    }
}

#[test]
fn sound_lessons_spare_every_repair_and_the_result_is_cheapest() {
    let mut tally = Tally::default();
    for seed in 0..250 {
        let text =
            program(seed, Shape { threads: 2 + seed as usize % 2, statements: 4, has_endless_loops: seed % 4 == 0 });
        let text = if seed % 5 == 0 { text.replace("assert(", "assertd(") } else { text };
        compare(
            &text,
            Semantics { fine: Some(seed % 3 == 0), stuck: Some(seed % 7 == 0), arguments: None },
            seed,
            &mut tally,
        );
    }
    assert!(tally.lessons > 2000 && tally.costs > 100, "{tally:?}");
}
