//! Which variables must live in memory, and which a function literal captures.
//!
//! A variable lives in registers unless its address is taken, or it is both captured and assigned to. So a closure
//! copies what never changes, and goroutines that run the same closure come out identical.

use rustc_hash::FxHashMap;
use smallscope_core::Span;

use super::tree::{
    Block, Body, Call, Callee, Communication, Expr, ExprKind, Function, Range, Stmt, StmtKind, Target, Values,
    VariableId,
};
use crate::program::{Type, Types};

#[derive(Default)]
pub(super) struct Escapes {
    uses: Vec<Use>,
    /// By the span of a literal, or of the header of a loop over a function.
    captures: FxHashMap<Span, Vec<VariableId>>,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// How many literals its declaration is in.
    depth: usize,
    is_addressed: bool,
    is_assigned: bool,
    is_captured: bool,
}

impl Escapes {
    pub fn of(body: &Body, types: &Types) -> Self {
        let escapes = Self { uses: vec![Use::default(); body.variables.len()], ..Self::default() };
        let mut analysis = Analysis { types, escapes, open: Vec::new(), renewed: &[] };
        analysis.function(&body.function);
        analysis.escapes
    }

    pub fn is_in_memory(&self, variable: VariableId) -> bool {
        let Use { is_addressed, is_assigned, is_captured, .. } = self.uses[variable.index()];
        is_addressed || is_captured && is_assigned
    }

    /// In the order of their first use.
    pub fn captured_by(&self, literal: Span) -> &[VariableId] {
        &self.captures[&literal]
    }
}

struct Analysis<'a> {
    types: &'a Types,
    escapes: Escapes,
    /// What each literal around the code captures, outermost first.
    open: Vec<Vec<VariableId>>,
    /// Variables whose assignment does not count, as it is made to a fresh copy.
    renewed: &'a [VariableId],
}

impl<'a> Analysis<'a> {
    fn declare(&mut self, variables: &[VariableId]) {
        variables.iter().for_each(|variable| self.escapes.uses[variable.index()].depth = self.open.len());
    }

    fn mention(&mut self, variable: VariableId) {
        let usage = &mut self.escapes.uses[variable.index()];
        for captured in &mut self.open[usage.depth..] {
            usage.is_captured = true;
            usage.is_assigned |= self.renewed.contains(&variable);
            captured.extend((!captured.contains(&variable)).then_some(variable));
        }
    }

    fn modify(&mut self, variable: VariableId) {
        self.mention(variable);
        self.escapes.uses[variable.index()].is_assigned |= !self.renewed.contains(&variable);
    }

    fn literal(&mut self, span: Span, walk: impl FnOnce(&mut Self)) {
        self.open.push(Vec::new());
        walk(self);
        self.escapes.captures.extend(self.open.pop().map(|captured| (span, captured)));
    }

    fn function(&mut self, function: &'a Function) {
        self.declare(&function.parameters);
        self.declare(&function.results);
        self.declare(function.postponed.as_slice());
        self.block(&function.statements);
    }

    fn block(&mut self, block: &'a Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match &*statement.kind {
            StmtKind::Declare(variable) => self.declare(&[*variable]),
            StmtKind::Assign(targets, values) => {
                for target in targets {
                    match target {
                        Target::Blank => {}
                        Target::New(variable) => self.declare(&[*variable]),
                        Target::Place(place) => self.assign(place),
                    }
                }
                self.values(values);
            }
            StmtKind::Update(place, link) => {
                self.assign(place);
                self.expression(&link.operand);
            }
            StmtKind::Evaluate(expr) | StmtKind::JumpIf { condition: expr, .. } => self.expression(expr),
            StmtKind::Send(channel, value) => self.expressions([channel, value]),
            StmtKind::Go(postponed) => self.call(&postponed.call),
            StmtKind::Defer(postponed, list) => {
                self.call(&postponed.call);
                list.iter().for_each(|list| self.modify(*list));
            }
            StmtKind::Label(_) | StmtKind::Jump(_) | StmtKind::Refused(_) => {}
            StmtKind::Block(block) => self.block(block),
            StmtKind::Step { renewed, post, .. } => {
                let outer = std::mem::replace(&mut self.renewed, renewed);
                self.block(post);
                self.renewed = outer;
            }
            StmtKind::Range(range) => {
                self.expression(&range.subject);
                self.rounds(range);
            }
            StmtKind::Iterate(range, state) => {
                self.expression(&range.subject);
                self.declare(&[*state]);
                self.literal(statement.span, |analysis| {
                    analysis.modify(*state);
                    analysis.rounds(range);
                });
            }
            StmtKind::Select(cases) => cases.iter().for_each(|case| self.communication(&case.communication)),
        }
    }

    fn rounds(&mut self, range: &'a Range) {
        self.declare(&range.variables);
        self.block(&range.body);
    }

    fn communication(&mut self, communication: &'a Communication) {
        match communication {
            Communication::Send(channel, value) => self.expressions([channel, value]),
            Communication::Receive(channel, variables) => {
                self.expression(channel);
                self.declare(variables);
            }
            Communication::Default => {}
        }
    }

    fn assign(&mut self, place: &'a Expr) {
        self.expression(place);
        if let Some(variable) = whole_variable(place) {
            self.modify(variable);
        }
    }

    fn take_address(&mut self, place: &Expr) {
        if let Some(variable) = whole_variable(place) {
            self.escapes.uses[variable.index()].is_addressed = true;
        }
    }

    fn values(&mut self, values: &'a Values) {
        if let Some((source, variables)) = &values.source {
            self.expression(source);
            self.declare(variables);
        }
        self.expressions(&values.list);
    }

    fn call(&mut self, call: &'a Call) {
        if let Callee::Function(function) = &call.callee {
            self.expression(function);
        }
        self.values(&call.arguments);
    }

    fn expressions(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) {
        expressions.into_iter().for_each(|expr| self.expression(expr));
    }

    /// The elements of an array are reached through its address.
    fn indexed(&mut self, subject: &'a Expr) {
        if self.types.specific(subject.ty).iter().any(|ty| matches!(self.types[*ty], Type::Array(..))) {
            self.take_address(subject);
        }
        self.expression(subject);
    }

    fn expression(&mut self, expr: &'a Expr) {
        use ExprKind::*;
        match &*expr.kind {
            Constant(_) | Global(_) | Function(..) | MethodExpression(..) => {}
            Variable(variable) => self.mention(*variable),
            Literal(function) => self.literal(function.span, |analysis| analysis.function(function)),
            Composite(parts) => self.expressions(parts.iter().map(|(_, part)| part)),
            Map(entries) => self.expressions(entries.iter().flat_map(|(key, value)| [key, value])),
            Address(place) | Method { receiver: place, takes_address: true, .. } => {
                self.take_address(place);
                self.expression(place);
            }
            Index(subject, index) => {
                self.indexed(subject);
                self.expression(index);
            }
            Slice(subject, bounds) => {
                self.indexed(subject);
                self.expressions(bounds.iter().flatten());
            }
            Method { receiver: inner, .. }
            | Field(inner, _)
            | Dereference(inner)
            | Receive(inner)
            | Assertion(inner)
            | WithSuccess(inner)
            | HasType(inner, _)
            | Unwrap(inner)
            | Conversion(inner)
            | Unary(_, inner) => self.expression(inner),
            Chain(first, links) => self.expressions([first].into_iter().chain(links.iter().map(|link| &link.operand))),
            Call(call) => self.call(call),
        }
    }
}

/// The local variable that a place is, or is a field of.
fn whole_variable(place: &Expr) -> Option<VariableId> {
    match &*place.kind {
        ExprKind::Variable(variable) => Some(*variable),
        ExprKind::Field(whole, _) => whole_variable(whole),
        _ => None,
    }
}
