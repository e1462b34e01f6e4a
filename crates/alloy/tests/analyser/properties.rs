//! On random models, the solver's instances are exactly the valuations that the evaluator accepts.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_alloy::{Bounds, Instance, Options, satisfies};
use smallscope_core::Budget;

use crate::brute_force::{candidates, shapes, valuation};
use crate::random::{self, Declarations, Formulas};
use crate::{instances, read};

const MOST_CANDIDATES: usize = 2500;
const FORMULAS_PER_MODEL: usize = 6;

/// The first command admits whatever the declarations do. Each formula is then run, checked, and run under `iff`,
/// where no quantifier can be skolemised.
fn random_model(seed: u64, declare: fn(&mut Rng) -> Declarations) -> String {
    let rng = &mut Rng::with_seed(seed);
    let declarations = declare(rng);
    let mut formulas = Formulas::new(rng, &declarations);
    let scope = &declarations.scope;
    let mut text = format!("{}{}run {{}} for {scope}\n", declarations.text, formulas.paragraphs());
    for index in 0..FORMULAS_PER_MODEL {
        let formula = formulas.formula(index as u32 % 4);
        text += &format!("run {{ {formula} }} for {scope}\ncheck {{ {formula} }} for {scope}\n");
        text += &format!("run {{ {formula} iff no none }} for {scope}\n");
    }
    text
}

/// Returns how many commands admit some valuations and not others.
fn compare_with_brute_force(text: &str, options: Options) -> usize {
    let model = read(text);
    let budget = Budget::unlimited();
    let bounds = Bounds::new(&model, &model.commands[0], &budget).unwrap();
    let Some(mut declared) = candidates(&model, &bounds, MOST_CANDIDATES) else { return 0 };
    let accepts =
        |command, instance: &Instance| satisfies(&model, command, &bounds, instance, options, &budget).unwrap();
    declared.retain(|instance| accepts(&model.commands[0], instance));
    let mut telling = 0;
    for command in &model.commands {
        let context = || format!("{options:?}\n{}\nin\n{text}", model.sources.text(command.span));
        let expected: Vec<&Instance> = declared.iter().filter(|instance| accepts(command, instance)).collect();
        let found = instances(&model, command, options, usize::MAX);
        let found = found.unwrap_or_else(|halt| panic!("{halt:?} with {}", context()));
        let (expected_set, found_set): (BTreeSet<_>, BTreeSet<_>) = match options.symmetry {
            0 => (expected.iter().copied().map(valuation).collect(), found.iter().map(valuation).collect()),
            _ => (shapes(&bounds, expected.iter().copied()), shapes(&bounds, &found)),
        };
        let disputed = expected_set.symmetric_difference(&found_set).next();
        assert_eq!(disputed, None, "{} expected and {} found with {}", expected_set.len(), found_set.len(), context());
        telling += usize::from(!expected.is_empty() && expected.len() < declared.len());
    }
    telling
}

fn holds_for(seeds: std::ops::Range<u64>, declare: fn(&mut Rng) -> Declarations, options: Options) {
    let telling: usize =
        seeds.clone().map(|seed| compare_with_brute_force(&random_model(seed, declare), options)).sum();
    assert!(telling > 2 * seeds.count(), "only {telling} commands were neither valid nor unsatisfiable");
}

#[test]
fn relational_formulas_have_exactly_their_instances() {
    holds_for(0..120, random::relational, Options::default());
}

#[test]
fn symmetry_breaking_loses_only_isomorphic_instances() {
    holds_for(1000..1050, random::relational, Options { symmetry: 20, ..Options::default() });
    holds_for(2000..2020, random::relational, Options { symmetry: 2, ..Options::default() });
}

#[test]
fn arithmetic_wraps_as_the_evaluator_does() {
    holds_for(3000..3060, random::numeric, Options::default());
}

#[test]
fn overflow_prevention_drops_what_the_evaluator_drops() {
    let options = Options { prevent_overflow: true, ..Options::default() };
    holds_for(4000..4080, random::numeric, options);
    holds_for(5000..5040, random::relational, options);
}
