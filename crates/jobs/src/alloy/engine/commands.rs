//! `alloy run`.

use smallscope_alloy::{Analysis, Halt, Model, Options};
use smallscope_core::{Budget, nearest_name};

use super::{Case, explain, export, instances};
use crate::alloy::{Command, CommandKind, Move, Run, RunOptions, RunProgress};
use crate::runner::{milliseconds_since, ranges};
use crate::{Details, Progress, Report, Status, Verdict};

pub(super) fn describe(model: &Model) -> Vec<Command> {
    let ranges = ranges(&model.sources, &model.commands.iter().map(|command| command.span).collect::<Vec<_>>());
    let described = (0..).zip(&model.commands).zip(ranges).map(|((index, command), range)| {
        let kind = if command.is_check { CommandKind::Check } else { CommandKind::Run };
        Command { index, label: command.label.clone(), kind, expect: command.expect, range }
    });
    described.collect()
}

fn select(mut commands: Vec<Command>, wanted: Option<&str>) -> Result<Vec<Command>, String> {
    let Some(wanted) = wanted else { return Ok(commands) };
    let is_wanted = |command: &Command| command.label == wanted || wanted.parse() == Ok(command.index);
    if !commands.iter().any(is_wanted) {
        let hint = match nearest_name(wanted, commands.iter().map(|command| command.label.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the commands are numbered 0 to {}", commands.len() - 1),
        };
        return Err(format!("there is no command `{wanted}`; {hint}"));
    }
    commands.retain(is_wanted);
    Ok(commands)
}

/// The commands that are asked for, and how to solve them; or else a mistake of usage.
pub(super) fn prepare(model: &Model, wanted: &RunOptions) -> Result<(Vec<Command>, Options), String> {
    let backend = Case::backend(wanted.solver.as_deref())?;
    let RunOptions { symmetry, no_overflow: prevent_overflow, unrolls, dimacs: keep_dimacs, certify, .. } = *wanted;
    let options = Options { symmetry, prevent_overflow, unrolls, backend, keep_dimacs, certify, ..Options::default() };
    Ok((select(describe(model), wanted.command.as_deref())?, options))
}

impl RunOptions {
    pub(super) fn shown(&self) -> u64 {
        if self.moves.is_empty() {
            self.instances.into()
        } else {
            u64::from(self.instances).max(self.moves.len() as u64 + 1)
        }
    }

    /// The move that leads to an instance, once `found` have been.
    pub(super) fn move_after(&self, found: u64) -> smallscope_alloy::Move {
        match found.checked_sub(1).and_then(|index| self.moves.get(index as usize)) {
            None | Some(Move::Next) => smallscope_alloy::Move::Next,
            Some(Move::Configuration) => smallscope_alloy::Move::Configuration,
            Some(Move::Trace) => smallscope_alloy::Move::Trace,
            Some(&Move::Fork(state)) => smallscope_alloy::Move::Fork(state),
        }
    }
}

pub(super) fn run(case: &Case<'_>, wanted: &RunOptions) {
    let (commands, options) = match prepare(case.model, wanted) {
        Ok(prepared) => prepared,
        Err(message) => return case.runner.report(Report::unreadable(case.file, &message)),
    };
    case.runner.report_each(commands.len(), |index| {
        let run = Run {
            command: commands[index].clone(),
            solutions: Vec::new(),
            instances: wanted.count.then_some(0),
            distinct: None,
            variables: 0,
            clauses: 0,
            dimacs: None,
            exports: Vec::new(),
            conflict: None,
            depends_on_overflow: false,
        };
        Search { case, wanted, options, run, found: 0, reach: String::new(), notes: Vec::new() }.into_report()
    });
}

struct Search<'a> {
    case: &'a Case<'a>,
    wanted: &'a RunOptions,
    options: Options,
    run: Run,
    found: u64,
    /// Which traces have been searched, as the end of a sentence.
    reach: String,
    notes: Vec<String>,
}

impl Search<'_> {
    fn into_report(mut self) -> Report {
        let outcome = self.search(&self.case.runner.budget());
        self.run.distinct = self.wanted.count.then_some(self.found);
        let mut report = match outcome {
            Ok(()) => self.verdict(),
            Err(halt) if self.found > 0 => {
                self.case.halted(halt, &format!("{} instance(s) found, and there may be more.", self.found))
            }
            Err(halt) if self.reach.is_empty() => {
                self.case.halted(halt, "there may or may not be an instance. A smaller scope needs less.")
            }
            Err(halt) => {
                self.case.halted(halt, &format!("there is no instance{}, but there may be a longer one.", self.reach))
            }
        };
        report.notes.append(&mut self.notes);
        Report { details: Details::AlloyRun(Box::new(self.run)), ..report }
    }

    fn search(&mut self, budget: &Budget) -> Result<(), Halt> {
        let model = self.case.model;
        let command = &model.commands[self.run.command.index as usize];
        budget.poll()?;
        let mut analysis = Analysis::new(model, command, self.options, budget)?;
        let first = self.enumerate(&mut analysis, budget);
        self.reach = match analysis.steps_searched() {
            _ if analysis.is_proved_for_every_length() => " in traces of any length, by induction".to_owned(),
            Some(states @ 1..) => format!(" in traces of up to {states} state{}", if states == 1 { "" } else { "s" }),
            _ => String::new(),
        };
        if analysis.steps_searched().is_some() {
            self.measure(&analysis);
        }
        let first = first?;
        if self.wanted.explain {
            let found = first.as_ref().map(|instance| (analysis.bounds(), instance));
            self.notes = explain::explain(model, &mut self.run, found, self.options, budget);
        }
        Ok(())
    }

    fn measure(&mut self, analysis: &Analysis<'_>) {
        let solver = analysis.solver();
        (self.run.variables, self.run.clauses) = (solver.variable_count() as u32, solver.clause_count() as u32);
        self.run.dimacs = self.wanted.dimacs.then(|| solver.dimacs()).flatten();
    }

    /// Returns the first instance.
    fn enumerate(
        &mut self,
        analysis: &mut Analysis<'_>,
        budget: &Budget,
    ) -> Result<Option<smallscope_alloy::Instance>, Halt> {
        let (model, wanted, mut first) = (self.case.model, self.wanted, None);
        self.measure(analysis);
        while (wanted.count || self.found < wanted.shown().max(1))
            && let Some(instance) = analysis.explore(wanted.move_after(self.found))?
        {
            let (run, bounds) = (&mut self.run, analysis.bounds());
            self.found += 1;
            run.instances =
                run.instances.map(|count| count.saturating_add(instance.repetitions_in_alloy(model, bounds)));
            if self.found <= wanted.shown() {
                let shown = instances::instance(instance.named(model, bounds));
                let command = &model.commands[run.command.index as usize];
                let solution = export::Solution {
                    model,
                    command,
                    bounds,
                    instance: &instance,
                    shown: &shown,
                    index: run.solutions.len(),
                };
                run.exports.extend(wanted.format.map(|format| solution.written_as(format)));
                run.solutions.push(shown);
            }
            first.get_or_insert(instance);
            self.case.runner.progress(|| {
                let (label, ms) = (run.command.label.clone(), milliseconds_since(self.case.runner.started));
                Progress::AlloyRun(RunProgress { label, instances: self.found as f64, ms })
            });
            if self.found.is_multiple_of(16) {
                budget.poll()?;
            }
        }
        Ok(first)
    }

    fn verdict(&self) -> Report {
        let (run, found) = (&self.run, self.found);
        let is_check = run.command.kind == CommandKind::Check;
        let noun = if is_check { "counterexample" } else { "instance" };
        let mut message = match (found, run.instances) {
            (0, _) => format!("No {noun} exists within the scope{}", self.reach),
            (1, Some(_)) => format!("There is 1 {noun} within the scope"),
            (_, Some(_)) => format!("There are {found} {noun}s within the scope"),
            (1, None) => format!("Found {} {noun}", if is_check { "a" } else { "an" }),
            (_, None) => format!("Found {found} {noun}s"),
        };
        if let Some(repeated) = run.instances.filter(|&count| count != found) {
            message += &format!(" ({repeated} as the Alloy Analyzer enumerates them, with repeats)");
        }
        if found == 0 && self.options.certify {
            message += " (proof checked)";
        }
        let as_hoped = run.command.expect.unwrap_or(!is_check) == (found > 0);
        message += match run.command.expect {
            None => ".",
            Some(_) if as_hoped => ", as expected.",
            Some(_) => ", contrary to the command's `expect`.",
        };
        let status = if as_hoped { Status::Success } else { Status::Finding };
        self.case.report(if found > 0 { Verdict::Sat } else { Verdict::Unsat }, status, message)
    }
}
