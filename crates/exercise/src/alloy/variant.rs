//! A model with one command, changed so that running it answers a question of the judge's.

use smallscope_alloy::model::Formula;
use smallscope_alloy::model::{Command, ExprId, FieldId, FunctionId, Op, SigId, Type};
use smallscope_alloy::{Model, is_temporal};
use smallscope_alloy_syntax::ast::{Binder, Quantifier, TemporalUnary, Unary};
use smallscope_jobs::Details;
use smallscope_jobs::Report;
use smallscope_jobs::alloy::{Case, RunOptions, RunProgress, run_commands};
use smallscope_verb::{ReportOf, Runner};

use crate::attempt::{Attempt, first_report};

/// Runs the commands of models as an exercise's options say.
#[derive(Clone, Copy)]
pub(super) struct Solver<'a> {
    pub attempt: &'a Attempt<'a>,
    pub options: &'a RunOptions,
}

impl Solver<'_> {
    pub fn run(self, model: &Model, index: usize) -> Report {
        let runner = self.attempt.runner;
        let name = self.attempt.exercise.name();
        let mut options = self.options.clone();
        options.command = Some(index.to_string());
        // The values of hidden functions, and the variables of hidden formulas, would give the answer away.
        options.bare = true;
        first_report(name, runner, |host| {
            let case = Case { file: name, model, context: runner };
            let on_report =
                &|report: ReportOf<_>| host.report(report.map(|run| run.map_or(Details::None, Details::AlloyRun)));
            let on_progress = &|progress: RunProgress| host.progress(progress.into());
            run_commands(&case, &options, &Runner { context: runner, on_report, on_progress });
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Relation {
    Sig(SigId),
    Field(FieldId),
}

#[derive(Clone)]
pub(super) struct Variant {
    pub model: Model,
    is_temporal: bool,
}

impl Variant {
    pub fn new(model: &Model, command: &Command) -> Self {
        Self {
            is_temporal: is_temporal(model, command),
            model: Model { commands: vec![command.clone()], ..model.clone() },
        }
    }

    pub fn command(&mut self) -> &mut Command {
        &mut self.model.commands[0]
    }

    pub fn run(&self, solver: Solver<'_>) -> Report {
        solver.run(&self.model, 0)
    }

    /// Looks for an instance in which a formula holds at some time.
    pub fn find(mut self, solver: Solver<'_>, formula: ExprId) -> Report {
        let goal = self.in_time(TemporalUnary::Eventually, formula);
        *self.command() = Command { goal, is_check: false, expect: None, ..self.command().clone() };
        self.run(solver)
    }

    pub fn formula(&mut self, op: Op, operands: &[ExprId]) -> ExprId {
        let span = self.command().span;
        self.model.push(op, operands, Type::formula(), span)
    }

    /// In a trace, the formula under that operator.
    pub fn in_time(&mut self, operator: TemporalUnary, formula: ExprId) -> ExprId {
        if self.is_temporal { self.formula(Op::Unary(Unary::Temporal(operator)), &[formula]) } else { formula }
    }

    pub fn counted(&mut self, quantifier: Quantifier, relation: Relation) -> ExprId {
        let (op, ty) = match relation {
            Relation::Sig(sig) => (Op::Sig(sig), self.model[sig].ty.clone()),
            Relation::Field(field) => (Op::Field(field), self.model[field].ty.clone()),
        };
        let span = self.command().span;
        let operand = self.model.push(op, &[], ty, span);
        self.formula(Op::Counted(quantifier), &[operand])
    }

    /// A predicate has this value for some arguments.
    pub fn can_be(&mut self, predicate: FunctionId, value: bool) -> ExprId {
        let (bindings, mut operands) = self.model[predicate].declarations.clone();
        let body = self.model[predicate].body;
        let body = if value { body } else { self.formula(Op::NOT, &[body]) };
        operands.push(body);
        let some = Op::Bind(Binder::Quantifier(Quantifier::Some), bindings);
        if operands.len() == 1 { body } else { self.formula(some, &operands) }
    }

    pub fn make_constant(&mut self, predicate: FunctionId, value: bool) {
        self.model.functions[predicate.index()].body = self.formula(if value { Op::And } else { Op::Or }, &[]);
    }

    pub fn assume(&mut self, body: ExprId, invariant: bool) {
        self.model.facts.push(Formula { name: String::new(), body, invariant });
    }
}
