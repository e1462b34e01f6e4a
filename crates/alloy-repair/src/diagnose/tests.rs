//! Counterexamples as tests: "this very instance, and the violated property holds in it".

use std::hash::BuildHasher;

use smallscope_alloy::model::{Command, Op, Type};
use smallscope_alloy::{Analysis, Halt, Model};

use crate::problem::{Counters, Problem};
use crate::questions::{Pins, scope_text};
use crate::{Options, Setting, splice};

#[derive(Debug)]
#[non_exhaustive]
pub struct Test {
    /// The index of the command whose counterexample it is.
    pub command: usize,
    pub name: String,
    /// A predicate of that name.
    pub predicate: String,
    /// The command that runs it.
    pub run: String,
}

/// Up to `count` tests for each command that has an instance and should have none.
pub fn tests(model: &Model, options: &Options, count: u32, setting: &Setting<'_>) -> Result<Vec<Test>, Halt> {
    let counters = Counters::default();
    let mut tests = Vec::new();
    let mut problem = Problem::new(model, options, setting, &counters)?;
    for index in problem.failing_commands()?.into_iter().filter(|&index| !problem.obligations[index].wants_instance) {
        let command = &model.commands[index];
        let mut analysis = Analysis::new(model, command, problem.analysis_options(), problem.budget)?;
        for _ in 0..count {
            let Some(instance) = analysis.next_instance()? else { break };
            let named = instance.named(model, analysis.bounds());
            let body = format!("  {}", Pins::new(model, &named).formula(&[format!("({})", property(model, command))]));
            let digest = rustc_hash::FxBuildHasher.hash_one((&body, tests.len() as u32));
            let letters: String =
                (0..10).map(|place| char::from(b'A' + (digest / 26u64.pow(place) % 26) as u8)).collect();
            let name = format!("CE_{}_{letters}", command.label.replace(['$', '/'], "_"));
            let predicate = format!("pred {name} []{{\n{body}\n}}");
            let run = format!("run {name}{} expect 1", scope_text(model, &command.scope));
            tests.push(Test { command: index, name, predicate, run });
        }
    }
    Ok(tests)
}

fn property(model: &Model, command: &Command) -> String {
    let mut model = model.clone();
    let goal = command.goal;
    let opposite = if model[goal].op == Op::NOT {
        model[goal].operands[0]
    } else {
        model.push(Op::NOT, &[goal], Type::formula(), command.span)
    };
    splice::print(&model, None, opposite)
}
