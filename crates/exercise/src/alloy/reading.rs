//! An attempt as a resolved model, and whose each part of it is.

use smallscope_alloy::Model;
use smallscope_alloy::model::{Command, ExprId, FunctionId, Op, SigId};
use smallscope_alloy_syntax::ast::{self, Binary, Binder, Quantifier, TemporalUnary, Unary};
use smallscope_core::Span;
use smallscope_jobs::Report;
use smallscope_verb::locate;

use crate::Refusable;
use crate::attempt::Attempt;
use crate::layout::Layout;

pub(super) struct Reading {
    pub model: Model,
    pub layout: Layout,
}

/// A claim that sets one of the student's predicates or functions against something of the teacher's.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    /// The `iff`, `implies` or `=`.
    pub whole: ExprId,
    pub subject: FunctionId,
    pub students: ExprId,
    pub teachers: ExprId,
    /// It leaves the subject no freedom: it is no `implies`.
    pub is_exact: bool,
}

impl Reading {
    pub fn of(attempt: &Attempt<'_>) -> Refusable<Self> {
        let root = attempt.sheets[0].to_file();
        let model = Model::read(&root.name, &root.text, &|name| attempt.read(name))
            .map_err(|rejected| Report::error(&root.name, locate(&rejected.sources, &rejected.diagnostics)))?;
        Ok(Self { layout: Layout::new(&attempt.sheets, &model.sources), model })
    }

    /// The syntax of each module that is not the library's.
    pub fn modules(&self) -> impl Iterator<Item = &ast::Module> {
        self.model.modules.iter().map(|module| &*module.syntax)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.model.functions.len()).map(FunctionId::from_index)
    }

    /// `None` for a library's.
    pub fn syntax_of(&self, function: FunctionId) -> Option<&ast::Function> {
        let mut all = self.modules().flat_map(|module| &module.functions);
        all.find(|syntax| syntax.name.span == self.model[function].span)
    }

    pub fn is_students(&self, function: FunctionId) -> bool {
        self.syntax_of(function).is_some_and(|syntax| self.layout.is_open(syntax.body.span))
    }

    /// The function with the same name and parameters as one of another reading.
    pub fn namesake(&self, other: &Self, function: FunctionId) -> Option<FunctionId> {
        let heading = |model: &Model, function: FunctionId| {
            let types = model[function].parameters.iter().map(|&parameter| model[parameter].ty.describe(model));
            (model[function].path.clone(), types.collect::<Vec<_>>())
        };
        let mut named = self.function_ids().filter(|&own| self.model[own].name == other.model[function].name);
        named.find(|&own| heading(&self.model, own) == heading(&other.model, function))
    }

    pub fn sig_labelled(&self, label: &str) -> Option<SigId> {
        self.model.declared_sigs().find(|&sig| self.model[sig].label() == label)
    }

    /// The commands that count, which are those that start on a fixed line.
    pub fn goals(&self) -> impl Iterator<Item = &Command> {
        self.model.commands.iter().filter(|command| self.is_goal(command))
    }

    pub fn is_goal(&self, command: &Command) -> bool {
        let start = Span { end: command.span.end.min(command.span.start + 1), ..command.span };
        self.layout.site(start).is_some_and(|site| !site.is_open())
    }

    /// The expressions under `root` that the student can change, or that stand for something that the student can.
    fn students_parts(&self, root: ExprId) -> impl Iterator<Item = ExprId> {
        self.model.reachable([root]).into_iter().filter(|&id| {
            matches!(self.model[id].op, Op::Call(function) if self.is_students(function))
                || self.layout.is_open(self.model[id].span)
        })
    }

    pub fn rests_on_student(&self, root: ExprId) -> bool {
        self.students_parts(root).next().is_some()
    }

    /// Whether something of the student's under `root` has numbers, which can overflow.
    pub fn student_counts_in(&self, root: ExprId) -> bool {
        let is_number = |op: Op| op.is_arithmetic() || matches!(op, Op::Number(_) | Op::ZeroMinus(_));
        self.model.reachable(self.students_parts(root)).into_iter().any(|id| is_number(self.model[id].op))
    }

    /// What a `check` says.
    pub fn claim(&self, command: &Command) -> Option<ExprId> {
        command.is_check.then(|| self.model[command.goal].operands[0])
    }

    /// The one comparison that every counterexample to a command makes false.
    pub fn comparison(&self, command: &Command) -> Option<Comparison> {
        let mut claim = self.claim(command)?;
        let mut innermost = None;
        // Only recursion takes more steps than there are expressions.
        for _ in 0..self.model.exprs.len() {
            let op = self.model[claim].op;
            let operands = &self.model[claim].operands;
            if let (Op::Binary(Binary::Iff | Binary::Implies) | Op::EQUAL, &[left, right]) = (op, &operands[..]) {
                let is_exact = op != Op::Binary(Binary::Implies);
                let found = match (self.called(left), self.called(right)) {
                    (Some(subject), None) => Some((subject, left, right)),
                    (None, Some(subject)) => Some((subject, right, left)),
                    _ => None,
                };
                let compared =
                    |(subject, students, teachers)| Comparison { whole: claim, subject, students, teachers, is_exact };
                innermost = found.map(compared).or(innermost);
            }
            claim = match op {
                Op::Call(function) if !self.is_students(function) => self.model[function].body,
                Op::And if operands.len() == 1 => operands[0],
                Op::Binary(Binary::Implies)
                | Op::Bind(Binder::Quantifier(Quantifier::All), _)
                | Op::Unary(Unary::Temporal(TemporalUnary::Always))
                | Op::Let(_)
                | Op::Expansion => operands[operands.len() - 1],
                _ => break,
            };
        }
        innermost
    }

    /// The student's function that an expression calls, by itself or in a conjunction.
    fn called(&self, id: ExprId) -> Option<FunctionId> {
        match self.model[id].op {
            Op::Call(function) => Some(function).filter(|&function| self.is_students(function)),
            Op::And | Op::Expansion => self.model[id].operands.iter().find_map(|&operand| self.called(operand)),
            _ => None,
        }
    }
}
