//! `alloy run`.

use serde::{Deserialize, Serialize};
use smallscope_core::{Budget, nearest_name};
use smallscope_sat::Part;
use smallscope_verb::{
    OptionValue, Options, Portion, Range, Report, ReportOf, Runner, Shape, Status, Usage, Verb, Verdict,
};

use super::case::unread_markdown;
use super::growth::Growing;
use super::parts::{FairShare, RefutedPart};
use super::{Case, Command, CommandKind, Format, Instance, MODELS, commands_of, explain, export, reported};
use crate::warnings::{self, Warning};
use crate::{Analysis, Halt, Model, Move, Scene, model};

const EXAMPLES: &str = "\
Examples:
  smallscope alloy run model.als                             Run every command
  smallscope alloy run model.als --command 0 --instances 3   Show three instances of the first
  smallscope alloy run model.als --then trace,fork=2         Show a trace, another, and a fork of that at state 2
  smallscope alloy run model.als --count --symmetry 0        Count all instances
  smallscope alloy run model.als --format xml --out found    Write the instances for the Alloy Analyzer
  smallscope alloy run *.als --json --timeout 10             One line of JSON per command";

/// The flag that turns `--no-overflow` off, in every verb that has that.
pub const ALLOW_OVERFLOW: (&str, &str) = ("allow-overflow", "Let integers wrap around [default, except with `beafix`]");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Run only this command; indices start at 0.
    #[option(short = 'c', value = "INDEX|LABEL")]
    pub command: Option<String>,
    /// Instances to find per command.
    #[option(default = 1)]
    pub instances: u32,
    /// Count all instances.
    pub count: bool,
    /// Length of each symmetry-breaking predicate; 0 turns them off.
    #[option(default = 20)]
    pub symmetry: u32,
    /// Leave out instances in which integers overflow.
    #[option(opposite = ALLOW_OVERFLOW, conflicts = ALLOW_OVERFLOW.0)]
    pub no_overflow: bool,
    /// Let a function call itself this many times [default: recursion is an error].
    pub unrolls: Option<u32>,
    /// SAT back end [default: the fastest].
    pub solver: Option<String>,
    /// Print each command's clauses in DIMACS form; the verdicts then go to standard error.
    #[option(conflicts = "format")]
    pub dimacs: bool,
    /// Find one more instance for each move: `next`, `configuration`, `trace`, `init` or `fork=STATE`.
    #[option(long = "then", value = "MOVE,...")]
    pub moves: Vec<Move>,
    /// With a little more search, find the constraints that conflict, and verdicts that are vacuous or due to overflow.
    #[option(incidental)]
    pub explain: bool,
    /// Have each `unsat` proved by a second solver, and the proof checked.
    pub certify: bool,
    /// Search only part I of N, as `batch --parts` does.
    #[option(value = "I/N")]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub part: Option<Portion>,
    /// Print the instances in this form; the verdicts then go to standard error.
    #[option(short = 't', value = "FORM")]
    pub format: Option<Format>,
    /// Show no functions, and no witnesses but the solver's own.
    pub bare: bool,
}

impl OptionValue for Move {
    const SHAPE: Shape = Shape::Custom {
        parse: |text| {
            let state =
                if text == "init" { Some(0) } else { text.strip_prefix("fork=").and_then(|at| at.parse().ok()) };
            match (text, state) {
                ("next" | "configuration" | "trace", _) => Ok(text.into()),
                (_, Some(state)) => Ok(serde_json::json!(Move::Fork(state))),
                _ => Err("choose from next, configuration, trace, init and fork=STATE".to_owned()),
            }
        },
        print: |json| json.as_str().map_or_else(|| format!("fork={}", json["fork"]), str::to_owned),
    };
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Run {
    #[serde(flatten)]
    pub command: Command,
    /// The instances asked for, each confirmed by the evaluator.
    pub solutions: Vec<Instance>,
    /// With `count`, how many instances the Alloy Analyzer enumerates; a lower bound if the search was cut short.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub instances: Option<u64>,
    /// How many of those differ: Alloy repeats an instance in which a child of a non-abstract signature has atoms.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub distinct: Option<u64>,
    pub variables: u32,
    pub clauses: u32,
    pub dimacs: Option<String>,
    /// With `format`, each of `solutions` as a text.
    pub exports: Vec<String>,
    /// With `explain`: why a `run` has no instance, or why the facts of a `check` have none.
    pub conflict: Option<Conflict>,
    /// With `explain`: the other treatment of overflow gives the other verdict.
    pub depends_on_overflow: bool,
    /// With `part`: there is no instance in it, and so no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub part: Option<RefutedPart>,
}

/// Constraints that no instance within the scope satisfies together. With none, the scope and the signatures conflict.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Conflict {
    pub constraints: Vec<Constraint>,
    /// Without any one of them there is an instance. False if showing that would have taken too long.
    pub minimal: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Constraint {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RunProgress {
    pub label: String,
    /// Instances found so far.
    pub instances: f64,
    pub ms: f64,
}

/// One report per command.
pub struct RunVerb;

impl Verb for RunVerb {
    type Options = RunOptions;
    type Result = Box<Run>;
    type Progress = RunProgress;

    const USAGE: Usage =
        Usage::new("Find the instances and counterexamples that a model's commands ask for", MODELS, EXAMPLES);

    fn run(options: &RunOptions, runner: &Runner<'_, Self::Result, Self::Progress>) {
        Case::open(runner, |case| run_commands(case, options, runner));
    }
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
pub(super) fn prepare(model: &Model, wanted: &RunOptions) -> Result<(Vec<Command>, crate::Options), String> {
    if model.syntax.is_blank() {
        return Err(unread_markdown(model).unwrap_or_else(|| "this file holds no Alloy model".to_owned()));
    }
    let backend = Case::backend(wanted.solver.as_deref())?;
    if wanted.part.is_some() && (wanted.count || wanted.shown() > 1) {
        return Err("a part finds at most one instance, since parts may share some".to_owned());
    }
    let RunOptions { symmetry, no_overflow: prevent_overflow, unrolls, dimacs: keep_dimacs, certify, .. } = *wanted;
    let options = crate::Options {
        symmetry,
        prevent_overflow,
        unrolls,
        backend,
        keep_dimacs,
        certify,
        ..crate::Options::default()
    };
    Ok((select(commands_of(model), wanted.command.as_deref())?, options))
}

impl RunOptions {
    pub(super) fn shown(&self) -> u64 {
        if self.moves.is_empty() {
            self.instances.into()
        } else {
            u64::from(self.instances).max(self.moves.len() as u64 + 1)
        }
    }

    /// What is shown of an instance.
    pub(super) fn scene(
        &self,
        (model, command): (&Model, &model::Command),
        found: (&crate::Bounds, &crate::Instance),
        options: crate::Options,
        budget: &Budget,
    ) -> Scene {
        if self.bare {
            Scene::bare(model, found.0, found.1)
        } else {
            Scene::full(model, command, found, options, budget)
        }
    }

    /// The move that leads to an instance, once `found` have been.
    pub(super) fn move_after(&self, found: u64) -> Move {
        found.checked_sub(1).and_then(|index| self.moves.get(index as usize)).copied().unwrap_or(Move::Next)
    }
}

/// Runs the commands of a model, which need not be the job's text as it stands.
pub fn run_commands(case: &Case<'_>, wanted: &RunOptions, runner: &Runner<'_, Box<Run>, RunProgress>) {
    let (commands, options) = match prepare(case.model, wanted) {
        Ok(prepared) => prepared,
        Err(message) => return runner.report(Report::unreadable(case.file, &message)),
    };
    let general = warnings::of_model(case.model);
    let share = FairShare::new(runner.workers, commands.len());
    runner.report_each(commands.len(), |index| {
        let own = warnings::of_command(case.model, &case.model.commands[commands[index].index as usize]);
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
            part: None,
        };
        let warnings = [own, general.clone()].concat();
        let search = Search {
            case,
            runner,
            share: &share,
            wanted,
            options,
            run,
            found: 0,
            reach: String::new(),
            cube: Vec::new(),
            notes: Vec::new(),
            warnings,
        };
        let report = search.into_report();
        share.finish_one();
        report
    });
}

struct Search<'a> {
    case: &'a Case<'a>,
    runner: &'a Runner<'a, Box<Run>, RunProgress>,
    share: &'a FairShare<'a>,
    wanted: &'a RunOptions,
    options: crate::Options,
    run: Run,
    found: u64,
    /// Which traces have been searched, as the end of a sentence.
    reach: String,
    /// What the search was confined to, if it is a part and has been divided.
    cube: Vec<i64>,
    notes: Vec<String>,
    warnings: Vec<Warning>,
}

impl Search<'_> {
    fn into_report(mut self) -> ReportOf<Box<Run>> {
        let outcome = self.search(&self.case.context.budget());
        self.run.distinct = self.wanted.count.then_some(self.found);
        let mut report = match outcome {
            Ok(()) if self.found == 0 && !self.cube.is_empty() => self.verdict_of_part(),
            Ok(()) => self.verdict(),
            Err(Halt::Unproved(_)) if !self.wanted.count => self.verdict(),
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
        report.warnings = reported(self.case.model, &self.warnings);
        report.with(Box::new(self.run))
    }

    fn search(&mut self, budget: &Budget) -> Result<(), Halt> {
        let model = self.case.model;
        budget.poll()?;
        let mut growing = Growing::new(model, &model.commands[self.run.command.index as usize]);
        let settled = growing.settle(self.options, budget);
        self.notes.extend(growing.note(settled.as_ref().ok()));
        let command = &settled?;
        let mut analysis = Analysis::new(model, command, self.options, budget)?;
        analysis.share_with(self.share);
        if let Some(part) = self.wanted.part {
            analysis.confine_to(Part::new(part.index - 1, part.count));
        }
        let first = self.enumerate(command, &mut analysis, budget);
        self.cube = analysis.solver().part().map(|part| part.cube.clone()).unwrap_or_default();
        self.reach = match analysis.steps_searched() {
            _ if analysis.is_proved_for_every_length() => " in traces of any length, by induction".to_owned(),
            Some(states @ 1..) => format!(" in traces of up to {states} state{}", if states == 1 { "" } else { "s" }),
            _ => String::new(),
        };
        if analysis.steps_searched().is_some() {
            self.measure(&analysis);
        }
        let first = first?;
        if self.wanted.explain && self.cube.is_empty() {
            let found = first.as_ref().map(|instance| (analysis.bounds(), instance));
            self.notes.extend(explain::explain((model, command), &mut self.run, found, self.options, budget));
            if first.is_none() && command.is_check {
                self.warnings.splice(..0, explain::vacuity(model, command, &self.run, self.options, budget));
            }
        }
        Ok(())
    }

    fn measure(&mut self, analysis: &Analysis<'_>) {
        let solver = analysis.solver();
        self.run.variables = solver.variable_count() as u32;
        self.run.clauses = solver.clause_count() as u32;
        self.run.dimacs = self.wanted.dimacs.then(|| solver.dimacs()).flatten();
    }

    /// Returns the first instance.
    fn enumerate(
        &mut self,
        command: &model::Command,
        analysis: &mut Analysis<'_>,
        budget: &Budget,
    ) -> Result<Option<crate::Instance>, Halt> {
        let model = self.case.model;
        let wanted = self.wanted;
        let mut first = None;
        self.measure(analysis);
        while (wanted.count || self.found < wanted.shown().max(1))
            && let Some(instance) = analysis.explore(wanted.move_after(self.found))?
        {
            let run = &mut self.run;
            let bounds = analysis.bounds();
            self.found += 1;
            run.instances =
                run.instances.map(|count| count.saturating_add(instance.repetitions_in_alloy(model, bounds)));
            if self.found <= wanted.shown() {
                let scene = wanted.scene((model, command), (bounds, &instance), self.options, budget);
                let shown = super::instance(scene.named(model));
                let solution =
                    export::Solution { model, command, scene: &scene, shown: &shown, index: run.solutions.len() };
                for note in &scene.notes {
                    if !self.notes.contains(note) {
                        self.notes.push(note.clone());
                    }
                }
                run.exports.extend(wanted.format.map(|format| solution.written_as(format)));
                run.solutions.push(shown);
            }
            first.get_or_insert(instance);
            self.runner.progress(|| {
                let label = run.command.label.clone();
                let ms = self.runner.ms();
                RunProgress { label, instances: self.found as f64, ms }
            });
            if self.found.is_multiple_of(16) {
                budget.poll()?;
            }
        }
        Ok(first)
    }

    fn verdict_of_part(&mut self) -> ReportOf<Box<Run>> {
        // Other parts may have been searched to other lengths.
        self.reach.clear();
        let Report { status, message, .. } = self.verdict();
        self.run.part = Some(RefutedPart { cube: std::mem::take(&mut self.cube), status, message });
        let message = "No verdict: there is nothing in this part. `merge` gives the verdict of all parts.";
        self.case.report(Verdict::Unknown, Status::Undecided, message.to_owned())
    }

    fn verdict(&self) -> ReportOf<Box<Run>> {
        let run = &self.run;
        let found = self.found;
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
