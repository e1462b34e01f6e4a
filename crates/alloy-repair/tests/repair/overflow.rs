//! No repair passes because a number overflows.

use fastrand::Rng;
use smallscope_alloy_repair::{Answer, Options, locate, repair};
use smallscope_core::{Budget, OneWorker};

use crate::{answer, beafix, best, lending, passes_with, read, repaired, with_setting};

fn treating_overflow(mut options: Options, is_prevented: bool) -> Options {
    options.prevent_overflow = is_prevented;
    options
}

fn every_setting() -> impl Iterator<Item = Options> {
    [false, true].into_iter().flat_map(|is_on| [best(), beafix(2)].map(|options| treating_overflow(options, is_on)))
}

#[test]
fn a_count_is_mended_and_not_made_to_overflow() {
    let text = "sig Shelf { books: set Shelf } pred p { {#m#() all s: Shelf | #books < 2} }
        check { p iff all s: Shelf | lone s.books }";
    for options in every_setting() {
        let repair = repaired(text, &options);
        assert!(passes_with(&read(&repair.source.replace("lone s.books }", "lone s.books } for 3 but 7 Int")), false));
    }
}

#[test]
fn a_count_that_wraps_round_to_the_right_value_is_no_repair() {
    // `#*r` is 16 more than `#A` if `r` is empty.
    let text = "sig A { r: set A } fact { no r } pred p { {#m#() #r = 2} } check { p iff #A = 2 }";
    for options in every_setting() {
        let Ok(Answer::Repaired(repairs)) = answer(text, &options) else { continue };
        assert!(repairs.iter().all(|each| !each.source.contains("iden") && !each.source.contains('*')), "{repairs:#?}");
    }
    assert_eq!(repaired(text, &best()).changes[0].after, "#A = 2");
}

#[test]
fn a_repair_cannot_make_the_checks_own_count_overflow() {
    // Only 9 links would do, which wrap round to -7.
    let text = "sig A { r, all_: set A } fact { all_ = A -> A } pred p { {#m#() r in all_} }
        check { p and some r implies #r < 0 } for exactly 3 A  check { r = all_ implies p } for exactly 3 A";
    for is_prevented in [false, true] {
        let outcome = answer(text, &treating_overflow(beafix(1), is_prevented));
        assert!(matches!(outcome, Ok(Answer::Exhausted)), "{outcome:?}");
        let options = treating_overflow(best(), is_prevented);
        let (_, suspects) = with_setting(|setting| locate(&read(text), &options, setting)).unwrap();
        assert!(suspects.iter().all(|suspect| !suspect.is_sufficient), "{suspects:?}");
    }
}

#[test]
fn a_repair_cannot_wrap_round_in_step_with_a_check() {
    // As a number, `a.n + 1` is a sum that is negative at 7, where the check fails.
    let text = "one sig A { n: Int } pred p { {#m#() A.n > 1} }
        check { p implies plus[A.n, 1] > 2 } check { A.n > 1 and A.n < 7 implies p }";
    let outcome = lending(Budget::of_polls(6000), &OneWorker, |setting| repair(&read(text), &best(), setting));
    assert_eq!(outcome.wrapping, [0]);
    // With 8 bits, only a repair that really rules out 7 passes this.
    let repairs = if let Ok(Answer::Repaired(repairs)) = outcome.answer { repairs } else { Vec::new() };
    for repair in repairs {
        let strict = format!("{} check {{ p implies A.n != 7 }} for 3 but 8 Int", repair.source);
        assert!(passes_with(&read(&strict), false), "{strict}");
    }
}

#[test]
fn overflow_that_the_model_already_relies_on_is_no_obstacle() {
    let text = "sig A { r: set A } pred p { {#m#() some r} } check { p iff no r }
        check { (p or not p) and plus[7, 1] < 0 }";
    assert_eq!(repaired(text, &best()).changes[0].after, "no r");
}

#[test]
fn a_sum_that_overflows_only_at_the_edge_is_a_repair() {
    let text = "pred step[a, b: Int] { {#m#() b = a fun/sub 1} }
        check { all a, b: Int | a < 7 implies (step[a, b] iff b = a.next) }";
    for options in every_setting() {
        assert!(!repaired(text, &options).changes.is_empty());
    }
}

fn random_count(random: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let quantifier = pick(&["all", "some"]);
    let counted = pick(&["r", "a.r", "r.a", "A", "B", "f", "a.f", "a.^r", "r.r"]);
    let number = pick(&["#_", "#_", "#_", "plus[#_, #B]", "mul[#_, 3]", "(sum x: A | #_)"]).replace('_', counted);
    format!("{quantifier} a: A | {number} {} {}", pick(&["=", "<", ">", ">=", "!="]), pick(&["0", "1", "2", "3", "#A"]))
}

/// With 8 bits nothing here overflows, unless it counts the integers themselves.
#[test]
fn run_passes_whatever_repair_returns_on_models_that_count() {
    let mut random = Rng::with_seed(5);
    let mut repairs = 0;
    for options in every_setting().collect::<Vec<_>>().iter().cycle().take(48) {
        let right = random_count(&mut random);
        let mut words: Vec<&str> = right.split(' ').collect();
        let other = random_count(&mut random);
        let own = words.len();
        let others = other.split(' ').collect::<Vec<_>>();
        match random.usize(..3) {
            0 => words[own - 2] = others[others.len() - 2],
            1 => drop(words.splice(4..own - 2, others[4..others.len() - 2].iter().copied())),
            _ => words = others,
        }
        let text = format!(
            "sig A {{ r: set A, f: set B }} sig B {{}} pred p {{ {{#m#() {}}} }} check {{ p iff ({right}) }} for 3",
            words.join(" ")
        );
        let outcome = lending(Budget::of_polls(1500), &OneWorker, |setting| repair(&read(&text), options, setting));
        match outcome.answer {
            Ok(Answer::Correct(same)) => assert!(passes_with(&read(&same.source), options.prevent_overflow), "{text}"),
            Ok(Answer::Repaired(found)) => {
                for source in found.iter().map(|each| &each.source) {
                    let model = read(source);
                    let wide = read(&format!("{source} but 8 Int"));
                    assert!(passes_with(&model, options.prevent_overflow), "{source}");
                    assert!(passes_with(&model, true) && passes_with(&wide, false), "{source}");
                    assert!(model.syntax.unbracketed.is_empty(), "{source}");
                }
                repairs += 1;
            }
            _ => {}
        }
    }
    assert!(repairs >= 20, "{repairs}");
}
