//! The fast search against slower ones, on seeded random faults.

use fastrand::Rng;
use smallscope_alloy_repair::{Answer, Fate, Options, repair};
use smallscope_core::{Budget, Workers};

use crate::{answer, beafix, best, lending, mutants_of, passes, read, repaired};

const DECLARATIONS: &str = "sig A { r: set A, f: lone B } sig B {}";
const FORMULAS: [&str; 7] =
    ["no r & ~r", "all a: A | some a.f", "lone A.f", "some a: A | a in a.^r", "r.f in f", "A.r in f.B", "no f"];

/// A formula that is up to two mutations from `right`.
fn spoilt(right: &str, random: &mut Rng) -> String {
    (0..random.usize(1..=2)).fold(right.to_owned(), |formula, _| {
        let mutants = mutants_of(&format!("{DECLARATIONS} pred p {{ {{#m#() {formula}}} }}"), 1, 1);
        mutants[random.usize(..mutants.len())].changes[0].after.clone()
    })
}

/// Two marks, whose commands are apart, shared, or both.
fn two_faults(random: &mut Rng) -> String {
    let [p, q] = [(); 2].map(|()| FORMULAS[random.usize(..FORMULAS.len())]);
    let own = format!("check {{ p iff ({p}) }}");
    let both = format!("check {{ (p and q) iff (({p}) and ({q})) }}");
    let commands = match random.usize(..4) {
        0 => format!("{own} check {{ q iff ({q}) }}"),
        1 => format!("{own} {both}"),
        2 => format!("{both} run {{ not p }}"),
        _ => both,
    };
    let p = spoilt(p, random);
    let q = spoilt(q, random);
    format!("{DECLARATIONS} pred p {{ {{#m#() {p}}} }} pred q {{ {{#m#() {q}}} }} {commands}")
}

fn outline(answer: Answer) -> String {
    match answer {
        Answer::Repaired(repairs) => repairs[0].source.clone(),
        Answer::Correct(_) => "correct".to_owned(),
        Answer::Exhausted | Answer::Impossible(_) | Answer::Rejected(..) => "none".to_owned(),
    }
}

#[test]
fn a_repair_is_found_just_if_some_mutant_passes() {
    let mut random = Rng::with_seed(1);
    let mut outcomes = [0, 0];
    for right in FORMULAS.iter().cycle().take(28) {
        let text =
            format!("{DECLARATIONS} pred p {{ {{#m#() {}}} }} check {{ p iff ({right}) }}", spoilt(right, &mut random));
        let exists = passes(&text) || mutants_of(&text, 1, 1).iter().any(|mutant| passes(&mutant.source));
        assert_eq!(outline(answer(&text, &beafix(1)).unwrap()) != "none", exists, "{text}");
        outcomes[usize::from(exists)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 2), "{outcomes:?}");
}

#[test]
fn pruning_never_changes_the_answer() {
    let mut random = Rng::with_seed(2);
    let mut repairs = 0;
    for case in 0..40 {
        let text = two_faults(&mut random);
        // Every fourth case has one mark and two mutations, where pruning passes over parts of the expression.
        let (text, depth) = if case % 4 == 0 { (text.replacen("{#m#() ", "{", 1), 2) } else { (text, 1) };
        let mut unpruned: Options = beafix(depth);
        unpruned.pruning = false;
        let expected = outline(answer(&text, &unpruned).unwrap());
        assert_eq!(outline(answer(&text, &beafix(depth)).unwrap()), expected, "{text}");
        repairs += usize::from(expected.contains("sig"));
    }
    assert!((8..38).contains(&repairs), "{repairs}");
}

struct Threads(usize);

impl Workers for Threads {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| (0..tasks).for_each(|index| drop(scope.spawn(move || task(index)))));
    }
}

#[test]
fn the_number_of_workers_never_changes_the_answer() {
    let mut random = Rng::with_seed(3);
    for _ in 0..12 {
        let text = two_faults(&mut random).replacen("{#m#() ", "{", 1);
        let shared = lending(Budget::unlimited(), &Threads(3), |setting| repair(&read(&text), &beafix(2), setting));
        assert_eq!(outline(shared.answer.unwrap()), outline(answer(&text, &beafix(2)).unwrap()), "{text}");
    }
}

#[test]
fn the_best_strategy_mends_random_faults() {
    let mut random = Rng::with_seed(4);
    for text in (0..12).map(|_| two_faults(&mut random)).filter(|text| !passes(text)) {
        assert!(!repaired(&text, &best()).changes.is_empty());
    }
}

#[test]
fn a_mutant_is_killed_just_if_it_fails_a_command() {
    let text = format!(
        "{DECLARATIONS} fact {{ lone B }} pred p[a: A] {{ a not in a.r }} \
         check {{ (all a: A | p[a]) implies r != A -> A or no A }} run {{ some r and all a: A | p[a] }}"
    );
    let mutants = mutants_of(&text, 1, 1);
    for mutant in &mutants {
        assert_eq!(mutant.fate == Fate::Killed, !passes(&mutant.source), "{}", mutant.source);
    }
    let fate_of =
        |after: &str| mutants.iter().find(|mutant| mutant.changes[0].after == after).map(|mutant| mutant.fate);
    assert_eq!(fate_of("a not in a.~r"), Some(Fate::Equivalent));
    assert_eq!(fate_of("a not in a.^r"), Some(Fate::Survived));
    assert_eq!(fate_of("a not in a.*r"), Some(Fate::Killed));
}
