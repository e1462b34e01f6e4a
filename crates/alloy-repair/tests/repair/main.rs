//! The repair engine from outside.

mod answers;
mod designs;
mod diagnoses;
mod honesty;
mod modules;
mod overflow;
mod properties;
mod temporal;
mod text;

use smallscope_alloy::{Analysis, Halt, Model};
use smallscope_alloy_repair::{Answer, Mutant, Options, Repair, Setting, Strategy, mutants, repair};
use smallscope_core::{Budget, OneWorker, Workers};

/// Enough for every search here that should end.
const POLLS: u64 = 200_000;

#[track_caller]
fn read(text: &str) -> Model {
    Model::read("m.als", text, &|_| None).unwrap_or_else(|rejected| panic!("{:?} in\n{text}", rejected.diagnostics))
}

fn lending<T>(budget: Budget, workers: &dyn Workers, work: impl FnOnce(&Setting) -> T) -> T {
    work(&Setting { budget: &budget, workers, progress: &|describe| drop(describe()) })
}

fn with_setting<T>(work: impl FnOnce(&Setting) -> T) -> T {
    lending(Budget::of_polls(POLLS), &OneWorker, work)
}

fn beafix(depth: u32) -> Options {
    let mut options = Options::new(Strategy::Beafix);
    options.depth = depth;
    options
}

fn best() -> Options {
    Options::new(Strategy::Best)
}

fn answer(text: &str, options: &Options) -> Result<Answer, Halt> {
    with_setting(|setting| repair(&read(text), options, setting).answer)
}

/// The best repair, which is checked here once more.
#[track_caller]
fn repaired(text: &str, options: &Options) -> Repair {
    match answer(text, options) {
        Ok(Answer::Repaired(mut repairs)) => {
            assert!(
                repairs.iter().all(|each| passes_with(&read(&each.source), options.prevent_overflow)),
                "{repairs:#?}"
            );
            repairs.remove(0)
        }
        other => panic!("{other:?} for\n{text}"),
    }
}

fn passes(text: &str) -> bool {
    passes_with(&read(text), true)
}

/// The reference: every command solved from nothing.
fn passes_with(model: &Model, prevent_overflow: bool) -> bool {
    let options = smallscope_alloy::Options { prevent_overflow, ..Default::default() };
    let budget = Budget::unlimited();
    model.commands.iter().all(|command| {
        let found = Analysis::new(model, command, options, &budget).and_then(|mut analysis| analysis.next_instance());
        found.is_ok_and(|found| found.is_some() == command.expect.unwrap_or(!command.is_check))
    })
}

fn mutants_of(text: &str, depth: u32, limit: u32) -> Vec<Mutant> {
    let mut found = Vec::new();
    let mut collect = |mutant| {
        found.push(mutant);
        Ok(())
    };
    lending(Budget::unlimited(), &OneWorker, |setting| {
        mutants(&read(text), &beafix(depth), limit, setting, &mut collect)
    })
    .unwrap();
    found
}
