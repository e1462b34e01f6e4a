//! Lessons against brute force: a lesson that is called sound never rules out a repair.

use fastrand::Rng;
use smallscope_core::Budget;

use super::blocks::Blocks;
use super::judge::{Ruling, judge, searcher};
use super::lesson::Lesson;
use super::{Outcome, RepairOptions, describe, repair, rules};
use crate::analyse::{Assertions, Focus};
use crate::arrangement::{Arrangement, Layout};
use crate::tests::Silent;
use crate::tests::generator::{Shape, program};
use crate::tests::pthreads::Threaded;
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
        let holds = |old| order[section.clone()].contains(old);
        let fits = fits && block.updates.iter().all(|(read, write)| holds(read) == holds(write));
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
fn compare(text: &str, semantics: Semantics, seed: u64, tally: &mut Tally) -> Outcome {
    let program = &Program::from(text);
    let subject = &Subject::read(program, semantics).unwrap();
    let budget = &Budget::unlimited();
    let outcome =
        repair(program, RepairOptions { semantics, ..RepairOptions::default() }, budget, &Silent).unwrap().outcome;
    if outcome == Outcome::Correct {
        return outcome;
    }
    let searcher = &mut searcher(subject, budget, &|_| {});
    let model = &searcher.model(&Arrangement::new(), Focus::FAULTS).unwrap();
    let guards = rules::guards(subject, model);
    let guard = &guards[seed as usize % guards.len()];
    searcher.reading.guard = guard.clone();
    let blocks = &Blocks::of(subject, model);
    let mut random = Rng::with_seed(seed);
    let mut baseline = None;
    let mut lessons = Vec::new();
    let mut repairs = Vec::new();
    let source = |arrangement: &Arrangement| super::rewrite::rewrite(subject, arrangement, guard);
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
    outcome
}

#[test]
fn sound_lessons_spare_every_repair_and_the_result_is_cheapest() {
    let mut tally = Tally::default();
    for seed in 0..250 {
        let text =
            program(seed, Shape { threads: 2 + seed as usize % 2, statements: 4, has_endless_loops: seed % 4 == 0 });
        let text = if seed % 5 == 0 { text.replace("assert(", "assertd(") } else { text };
        compare(&text, Semantics { fine: Some(seed % 3 == 0), stuck: Some(seed % 7 == 0) }, seed, &mut tally);
    }
    assert!(tally.lessons > 2000 && tally.costs > 100, "{tally:?}");
}

/// Each line that is not the repair's own, with its function, its mutexes, and the landmarks that come before it.
fn surroundings(text: &str) -> Vec<(&str, &str, [i32; 2], [usize; 2])> {
    let mut lines = Vec::new();
    let mut function = "";
    let mut held = [0, 0];
    let mut passed = [0, 0];
    for line in text.lines() {
        if line.ends_with(") {") && !line.starts_with("if") {
            function = line;
        }
        for (mutex, count) in held.iter_mut().enumerate() {
            *count += i32::from(line.contains(&format!("_lock(&m{mutex}")));
            *count -= i32::from(line.contains(&format!("_unlock(&m{mutex}")));
        }
        passed[0] += usize::from(line.starts_with("assert") || line.contains("_join"));
        passed[1] += usize::from(line.contains("_create"));
        lines.extend((!line.contains("mutex") && !line.contains("#include")).then_some((function, line, held, passed)));
    }
    lines
}

#[test]
fn with_pthreads_the_same_holds_and_repairs_keep_the_rules() {
    let mut tally = Tally::default();
    let mut repaired = 0;
    for seed in 0..200 {
        let text = Threaded::random(seed, seed % 2 == 0).text().0;
        let Outcome::Repaired(fix) = compare(&text, Semantics::default(), seed, &mut tally) else { continue };
        let after = surroundings(&fix.source);
        assert_eq!(after.len(), surroundings(&text).len());
        for (function, line, held, [fixed, creates]) in surroundings(&text) {
            let is_write = line.contains(" = ");
            let is_kept = after.iter().any(|new| {
                (new.0, new.1, new.3[0]) == (function, line, fixed)
                    && (new.3[1] == creates || (is_write && new.3[1] < creates))
                    && (line.starts_with("sem_") || (new.2[0] >= held[0] && new.2[1] >= held[1]))
            });
            assert!(is_kept, "{line}\n{text}\n\n{}", fix.source);
        }
        repaired += 1;
    }
    assert!(repaired > 50 && tally.lessons > 1000 && tally.costs > 20, "{repaired} {tally:?}");
}
