//! Mutation testing: which of BeAFix's mutants do a model's own commands notice?

use std::ops::ControlFlow;

use smallscope_alloy::model::{Command, ExprId, MarkId, Op, ROOT_FILE, Type};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier};

use super::with_implicit_marks;
use crate::edits::Walk;
use crate::oracle::Focus;
use crate::problem::{Counters, Problem, all_marks, marks_under};
use crate::splice::{self, Step};
use crate::{Change, Options, Progress, Setting, Strategy};

const SEEDS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It fails a command that the given model passes.
    Killed,
    /// It means something else, and no command notices.
    Survived,
    /// Each changed paragraph means the same as before, in the scope of every command.
    Equivalent,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Mutant {
    /// The whole text, without marks.
    pub source: String,
    pub changes: Vec<Change>,
    pub fate: Fate,
}

struct Mutator<'a> {
    problem: &'a Problem<'a>,
    found: &'a mut dyn FnMut(Mutant) -> Result<(), Halt>,
}

/// Passes on each mutant of the root file's marks, or of its facts, predicates and functions if it has none.
/// A mutant has up to `limit` mutations, and up to the options' depth at one mark.
pub fn mutants(
    model: &Model,
    options: &Options,
    limit: u32,
    setting: &Setting<'_>,
    found: &mut dyn FnMut(Mutant) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let counters = Counters::default();
    let has_commands = !model.syntax.commands.is_empty();
    let mut given = Problem::new(model, options, setting, &counters)?;
    let failing = if has_commands { given.failing_commands()? } else { Vec::new() };
    let commands: Vec<usize> = (0..model.commands.len()).collect();
    let marked = if root_marks(model).is_empty() {
        with_implicit_marks(model, &model.modules[..1], &commands, &options.oracle)
    } else {
        model.clone()
    };
    let mut problem = given.with_marks_of(&marked)?;
    failing.iter().for_each(|&command| problem.obligations[command].marks.clear());
    Mutator { problem: &problem, found }.mutate(&marked, &root_marks(&marked), &[], limit)
}

fn root_marks(model: &Model) -> Vec<MarkId> {
    all_marks(model).into_iter().filter(|&mark| model[mark].header.file == ROOT_FILE).collect()
}

impl Mutator<'_> {
    /// Mutates each of `marks` in turn, and after it the later ones with what is left of `limit`.
    fn mutate(&mut self, model: &Model, marks: &[MarkId], settled: &[Step], limit: u32) -> Result<(), Halt> {
        let problem = self.problem;
        for (index, &mark) in marks.iter().enumerate().filter(|_| limit > 0) {
            let focus = &mut Focus::new(problem, model, mark, &[])?;
            focus.seed(SEEDS)?;
            let mut walk = Walk::new(focus, Strategy::Beafix, false)?;
            walk.begin_pass();
            let branches = walk.branch_count(1);
            for (level, branch) in (1..=limit.min(problem.options.depth))
                .flat_map(|level| (0..branches).map(move |branch| (level, branch)))
            {
                let _: ControlFlow<()> = walk.branch(focus, level, branch, &mut |focus, mutant, operators| {
                    focus.count()?;
                    let fraction = (index as f64 + branch as f64 / branches as f64) / marks.len() as f64;
                    problem.show_progress(|candidates| Progress::of(focus, mutant, operators, fraction, candidates));
                    let steps = [settled, &[Step { mark, operators: operators.to_vec() }]].concat();
                    let is_killed = focus.refutes(mutant) || !focus.confirms(mutant)?;
                    let mutated = focus.install(mutant);
                    self.report(mutated, &steps, is_killed)?;
                    self.mutate(mutated, &marks[index + 1..], &steps, limit - level).map(ControlFlow::Continue)
                })?;
            }
        }
        Ok(())
    }

    fn report(&mut self, mutated: &Model, steps: &[Step], mut is_killed: bool) -> Result<(), Halt> {
        let problem = self.problem;
        problem.budget.poll()?;
        let Some(patch) = splice::checked(problem, mutated, steps, &[])? else { return Ok(()) };
        for command in steps[..steps.len() - 1].iter().flat_map(|step| problem.commands_reaching(step.mark)) {
            is_killed = is_killed || !problem.passes(mutated, command)?;
        }
        let mut fate = if is_killed { Fate::Killed } else { Fate::Equivalent };
        for step in steps {
            if fate == Fate::Equivalent && differs(problem, mutated, step.mark)? {
                fate = Fate::Survived;
            }
        }
        (self.found)(Mutant {
            source: patch.applied(problem.given).swap_remove(0).source,
            changes: patch.changes,
            fate,
        })
    }
}

/// A copy of `id` with `body` in place of the mark.
fn unmarked(model: &mut Model, id: ExprId, mark: MarkId, body: ExprId) -> ExprId {
    let expr = model[id].clone();
    if expr.op == Op::Mark(mark) {
        return body;
    }
    let operands: Vec<ExprId> = expr.operands.iter().map(|&operand| unmarked(model, operand, mark, body)).collect();
    if operands[..] == expr.operands[..] { id } else { model.push(expr.op, &operands, expr.ty, expr.span) }
}

/// Whether some instance of the other facts tells the paragraph that holds a mark from what it was.
fn differs(problem: &Problem<'_>, mutated: &Model, mark: MarkId) -> Result<bool, Halt> {
    let mut model = mutated.clone();
    let span = mutated[mark].header;
    let name = &mutated[mark].paragraph;
    let holds = |own_name: &String, body: ExprId| own_name == name && marks_under(mutated, [body]).contains(&mark);
    let function = mutated.functions.iter().find(|function| holds(&function.name, function.body));
    let formula = mutated.facts.iter().chain(&mutated.assertions).find(|formula| holds(&formula.name, formula.body));
    let Some(body) = function.map(|function| function.body).or(formula.map(|formula| formula.body)) else {
        return Ok(true);
    };
    model.facts.retain(|fact| !marks_under(mutated, [fact.body]).contains(&mark));
    let sides = [problem.given[mark].body, mutated[mark].body].map(|inner| unmarked(&mut model, body, mark, inner));
    let same = model.push(
        if mutated[body].ty.is_formula { Op::Binary(Binary::Iff) } else { Op::EQUAL },
        &sides,
        Type::formula(),
        span,
    );
    let mut goal = model.push(Op::NOT, &[same], Type::formula(), span);
    if let Some((bindings, bounds)) = function.map(|function| &function.declarations).filter(|each| !each.1.is_empty())
    {
        let some = Op::Bind(Binder::Quantifier(Quantifier::Some), *bindings);
        goal = model.push(some, &[&bounds[..], &[goal]].concat(), Type::formula(), span);
    }
    for group in problem.by_bounds(mutated, &(0..mutated.commands.len()).collect::<Vec<_>>())? {
        match problem.solve(&model, &Command { goal, ..mutated.commands[group.commands[0]].clone() }, problem.budget) {
            Ok(None) => {}
            Ok(Some(_)) | Err(Halt::Invalid(_)) => return Ok(true),
            Err(halt) => return Err(halt),
        }
    }
    Ok(false)
}
