//! `alloy eval`.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, Report, Runner, Status, Usage, Verb, Verdict, locate};

use super::growth::Growing;
use super::instance::in_braces;
use super::run::prepare;
use super::show::Opened;
use super::{Case, RunOptions};
use crate::eval::answer_in;
use crate::saved::is_saved;
use crate::{Analysis, Answer, Halt, Scene, Unanswered};

const EXAMPLES: &str = "\
The instance is the last one that `alloy run` shows for the first chosen command, given the same options.
In place of a model, the file may be an instance that was saved as XML.

Examples:
  smallscope alloy eval model.als '#Node' 'Node$0.^next'     Evaluate two expressions
  smallscope alloy eval model.als --state 2 'once some sent' Evaluate in the third state of a trace
  smallscope alloy eval saved.xml '#Node'                    Evaluate in a saved instance
  smallscope alloy eval model.als                            Read expressions from standard input, one per line";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// How to find the instance.
    pub run: RunOptions,
    /// The position in a trace, from 0. It may lie past the last state, within the loop.
    pub state: u32,
    /// For a saved instance: read this model, and not the one that it embeds.
    #[option(file, value = "FILE")]
    pub model: Option<String>,
    /// They may name atoms and witnesses, as in `Node$0.next` or `$show_n`.
    #[option(operand)]
    pub expressions: Vec<String>,
}

/// The value of an expression is the report's message.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Evaluation {
    pub expression: String,
    /// The value again, if it is a relation.
    pub tuples: Option<Vec<Vec<String>>>,
}

/// One report per expression, on the last instance that `run` would give for the first chosen command.
pub struct EvalVerb;

impl Verb for EvalVerb {
    type Options = EvalOptions;
    type Result = Evaluation;
    type Progress = Infallible;

    const USAGE: Usage = Usage {
        without: &["/run/count", "/run/dimacs", "/run/certify", "/run/part", "/run/format"],
        ..Usage::making("Evaluate expressions in an instance", "A model, or a saved instance", EXAMPLES)
    };

    fn run(options: &EvalOptions, runner: &Runner<'_, Self::Result, Self::Progress>) {
        let File { name, text } = runner.file();
        if is_saved(name, text) {
            let opened = Opened::read(runner).and_then(|opened| opened.with_model(options.model.as_deref(), runner));
            match opened {
                Ok((model, scene)) => {
                    evaluate(&Case { file: name, model: &model, context: runner.context }, &scene, options, runner);
                }
                Err(report) => runner.report(report.map(|()| None)),
            }
        } else if options.model.is_some() {
            runner.report(Report::unreadable(name, "`--model` goes with a saved instance, and this is a model"));
        } else {
            Case::open(runner, |case| solve_and_evaluate(case, options, runner));
        }
    }

    fn operands(options: &EvalOptions, files: &[File]) -> Option<Vec<String>> {
        // Such an expression would be taken for a flag.
        if options.expressions.iter().any(|expression| expression.starts_with('-')) {
            return None;
        }
        Some([&files.first()?.name].into_iter().chain(&options.expressions).cloned().collect())
    }
}

fn solve_and_evaluate(case: &Case<'_>, wanted: &EvalOptions, runner: &Runner<'_, Evaluation, Infallible>) {
    let (commands, options) = match prepare(case.model, &wanted.run) {
        Ok(prepared) => prepared,
        Err(message) => return runner.report(Report::unreadable(case.file, &message)),
    };
    match last_scene(case, commands[0].index as usize, &wanted.run, options) {
        Ok(Some(scene)) => evaluate(case, &scene, wanted, runner),
        Ok(None) => {
            let message = format!("`{}` has no such instance to evaluate in.", commands[0].label);
            runner.report(case.report(Verdict::Unsat, Status::Finding, message));
        }
        Err(halt) => runner.report(case.halted(halt, "no instance was found to evaluate in.")),
    }
}

fn evaluate(case: &Case<'_>, scene: &Scene, wanted: &EvalOptions, runner: &Runner<'_, Evaluation, Infallible>) {
    runner.report_each(wanted.expressions.len(), |index| {
        let expression = wanted.expressions[index].clone();
        let budget = case.context.budget();
        let value = |message: String| Report::new(case.file, Verdict::Ok, Status::Success, message);
        let answered = answer_in(case.model, scene, wanted.state as usize, &expression, wanted.run.unrolls, &budget);
        let has_wrapped = answered.as_ref().is_ok_and(|answered| answered.has_wrapped);
        let (mut report, tuples) = match answered.map(|answered| answered.value) {
            Ok(Answer::Truth(truth)) => (value(truth.to_string()), None),
            Ok(Answer::Number(number)) => (value(number.to_string()), None),
            Ok(Answer::Relation(tuples)) => (value(in_braces(&tuples)), Some(tuples)),
            Err(Unanswered::Rejected(rejected)) => {
                (Report::error(case.file, locate(&rejected.sources, &rejected.diagnostics)), None)
            }
            Err(Unanswered::Stopped(stop)) => (case.context.stopped(case.file, stop, "the value is not known."), None),
        };
        if has_wrapped {
            let limit = 1_i64 << (scene.bounds.number_width() - 1);
            report.notes.push(format!("An integer overflowed: in this scope they go from -{limit} to {}.", limit - 1));
        }
        report.with(Evaluation { expression, tuples })
    });
}

/// Solving is deterministic, so this is the instance that `run` showed.
fn last_scene(
    case: &Case<'_>,
    command: usize,
    wanted: &RunOptions,
    options: crate::Options,
) -> Result<Option<Scene>, Halt> {
    let budget = case.context.budget();
    let command = &Growing::new(case.model, &case.model.commands[command]).settle(options, &budget)?;
    let mut analysis = Analysis::new(case.model, command, options, &budget)?;
    let mut last = None;
    for found in 0..wanted.shown().max(1) {
        budget.poll()?;
        last = analysis.explore(wanted.move_after(found))?;
        if last.is_none() {
            break;
        }
    }
    Ok(last.map(|instance| wanted.scene((case.model, command), (analysis.bounds(), &instance), options, &budget)))
}
