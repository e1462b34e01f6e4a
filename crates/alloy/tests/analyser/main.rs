//! The analyser from outside: random models against brute force, models with known verdicts, and bad input.

mod assistance;
mod bad_input;
mod brute_force;
mod examples;
mod explanations;
mod properties;
mod random;
mod scenes;
mod traces;
mod warnings;

use smallscope_alloy::model::Command;
use smallscope_alloy::{Analysis, Halt, Instance, Model, Options, Rejected};
use smallscope_core::Budget;

/// What `alloy run` uses.
fn usual_options() -> Options {
    Options { symmetry: 20, ..Options::default() }
}

/// Reads `text` as `main.als`, with `files` beside it.
fn read_with(text: &str, files: &[(&str, &str)]) -> Result<Model, Rejected> {
    let lookup = |path: &str| files.iter().find(|file| file.0 == path).map(|file| Ok(file.1.to_owned()));
    Model::read("main.als", text, &lookup)
}

#[track_caller]
fn accepted(read: Result<Model, Rejected>) -> Model {
    read.unwrap_or_else(|Rejected { sources, diagnostics }| {
        let span = diagnostics[0].span;
        let message = &diagnostics[0].message;
        panic!("{message}, at `{}` in\n{}", sources.text(span), sources[span.file].text)
    })
}

#[track_caller]
fn read(text: &str) -> Model {
    accepted(read_with(text, &[]))
}

fn instances(model: &Model, command: &Command, options: Options, most: usize) -> Result<Vec<Instance>, Halt> {
    let budget = Budget::unlimited();
    let mut analysis = Analysis::new(model, command, options, &budget)?;
    std::iter::from_fn(|| analysis.next_instance().transpose()).take(most).collect()
}
