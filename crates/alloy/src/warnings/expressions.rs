//! Expressions that their types make pointless (Edwards, Jackson and Torlak, "A Type System for Object Models", 2004),
//! variables that nothing uses, and primes on what cannot change.

use rustc_hash::FxHashSet;
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Target, Unary};
use smallscope_core::Span;

use super::{Kind, Warning, quoted};
use crate::Model;
use crate::model::{ExprId, Op, Reach, Timing, Type, VariableId};
use crate::resolve::{relevant_types, steps_on_a_path};

struct Checker<'a> {
    model: &'a Model,
    timings: Vec<Timing>,
    /// Macros share their arguments, which would otherwise be met exponentially often.
    visited: Vec<bool>,
    /// Each stands for the same value at all times, unlike a parameter or the variable of a `let`.
    quantified: FxHashSet<VariableId>,
    warnings: Vec<Warning>,
}

pub(super) fn warnings(model: &Model) -> Vec<Warning> {
    let roots = written_roots(model);
    let mut checker = Checker {
        model,
        timings: model.timings(&roots, false),
        visited: vec![false; model.exprs.len()],
        quantified: FxHashSet::default(),
        warnings: Vec::new(),
    };
    roots.into_iter().for_each(|root| checker.visit(root, &model[root].ty));
    checker.warnings
}

/// The expressions that the user wrote, without the facts that declarations stand for.
fn written_roots(model: &Model) -> Vec<ExprId> {
    let facts = model.facts.iter().filter_map(|fact| match model[fact.body].op {
        _ if !fact.invariant => Some(fact.body),
        Op::Bind(..) => model[fact.body].operands.last().copied(),
        _ => None,
    });
    let functions = model
        .functions
        .iter()
        .flat_map(|function| function.declarations.1.iter().copied().chain(function.result).chain([function.body]));
    // A faulty model lacks some of its commands.
    let mut written = model.syntax.commands.iter();
    let commands = model.commands.iter().filter_map(|each| Some((each, written.find(|it| it.span == each.span)?)));
    let blocks = commands.filter(|(_, syntax)| matches!(syntax.target, Target::Block(_))).map(|each| each.0.goal);
    let assertions = model.assertions.iter().map(|assertion| assertion.body);
    let bounds = model.fields.iter().map(|field| field.bound);
    let roots = facts.chain(functions).chain(blocks).chain(assertions).chain(bounds);
    roots.filter(|&root| model.module_in(model[root].span.file).is_some()).collect()
}

impl Checker<'_> {
    /// `relevant` is the part of the expression's type that can affect its parent.
    fn visit(&mut self, id: ExprId, relevant: &Type) {
        let model = self.model;
        let expr = &model[id];
        // A quantifier over meta atoms is expanded into a test for each, which nobody wrote.
        let is_meta = expr.ty.products().flatten().any(|&sig| model[sig].is_meta);
        if is_meta || expr.operands.is_empty() || std::mem::replace(&mut self.visited[id.index()], true) {
            return;
        }
        let own: Vec<&Type> = expr.operands.iter().map(|&operand| &model[operand].ty).collect();
        let mut wanted = relevant_types(model, expr.op, &own, relevant);
        match expr.op {
            Op::Binary(operator) => self.binary(id, operator, &wanted[1]),
            Op::Unary(operator) => self.unary(id, operator, relevant),
            Op::IfElse => self.branches(id, &wanted),
            Op::Let(variable) => {
                wanted[0] = own[0].clone();
                self.expect_use(variable, &expr.operands[1..]);
            }
            Op::Bind(binder, bindings) => {
                for (index, group) in model[bindings].iter().enumerate() {
                    self.quantified.extend(&group.variables);
                    for &variable in group.variables.iter().filter(|_| binder != Binder::Comprehension) {
                        self.expect_use(variable, &expr.operands[index + 1..]);
                    }
                }
            }
            _ => {}
        }
        for (&operand, wanted) in expr.operands.iter().zip(&wanted) {
            self.visit(operand, if model[operand].ty.is_formula { &model[operand].ty } else { wanted });
        }
    }

    fn warn(&mut self, kind: Kind, span: Span, message: String) {
        self.warnings.push(Warning { kind, span, message });
    }

    fn text(&self, id: ExprId) -> String {
        quoted(self.model, self.model[id].span)
    }

    fn expect_use(&mut self, variable: VariableId, users: &[ExprId]) {
        let model = self.model;
        if !users.iter().any(|&user| model[user].free.contains(&variable)) {
            self.warn(Kind::UnusedVariable, model[variable].span, format!("`{}` is never used", model[variable].name));
        }
    }

    fn branches(&mut self, id: ExprId, wanted: &[Type]) {
        let model = self.model;
        for (&branch, wanted) in model[id].operands.iter().zip(wanted).skip(1) {
            if model[branch].ty.has_tuples() && !wanted.has_tuples() {
                let message = format!("{} has no tuple of a type that matters here", self.text(branch));
                self.warn(Kind::RedundantOperand, model[branch].span, message);
            }
        }
    }

    fn unary(&mut self, id: ExprId, operator: Unary, relevant: &Type) {
        let model = self.model;
        let expr = &model[id];
        let operand = expr.operands[0];
        let ty = &model[operand].ty;
        if operator == Unary::Closure && !expr.ty.join(model, &expr.ty).has_tuples() {
            let message = format!(
                "`^` adds nothing: {} is {}, and cannot be followed twice",
                self.text(operand),
                ty.describe(model)
            );
            self.warn(Kind::RedundantOperand, expr.span, message);
        }
        match operator {
            Unary::Closure | Unary::ReflexiveClosure
                if relevant.has_tuples() && !steps_on_a_path(model, ty, relevant).is_relation() =>
            {
                let message =
                    format!("no step of {} can be taken here: it is {}", self.text(operand), ty.describe(model));
                self.warn(Kind::RedundantOperand, model[operand].span, message);
            }
            Unary::Sum if !model.is_numeric(ty) => {
                let message = format!("{} is taken as a number, but it is {}", self.text(operand), ty.describe(model));
                self.warn(Kind::WrongType, model[operand].span, message);
            }
            Unary::Prime
                if self.timings[operand.index()].reach == Reach::Constant
                    && model[operand].free.iter().all(|variable| self.quantified.contains(variable)) =>
            {
                let message = format!("{} is not `var`, so the prime changes nothing", self.text(operand));
                self.warn(Kind::PrimedConstant, model[operand].span, message);
            }
            _ => {}
        }
    }

    fn binary(&mut self, id: ExprId, operator: Binary, wanted_of_right: &Type) {
        let model = self.model;
        let expr = &model[id];
        let [left, right] = [0, 1].map(|index| expr.operands[index]);
        let [first, second] = [left, right].map(|side| &model[side].ty);
        let is_empty = !expr.ty.has_tuples();
        let (kind, outcome) = match operator {
            Binary::Compare { comparison: comparison @ (Comparison::In | Comparison::Equal), .. } => {
                if is_same(model, left, right) {
                    let message = format!("{} is compared with itself", self.text(left));
                    return self.warn(Kind::ConstantComparison, operator_of(model, id), message);
                }
                let may_be_emptiness = comparison == Comparison::Equal && !(first.has_tuples() && second.has_tuples());
                if may_be_emptiness || first.overlaps(model, second) {
                    return;
                }
                (Kind::ConstantComparison, "compares values that never share a tuple")
            }
            Binary::Join | Binary::Intersection | Binary::DomainRestriction | Binary::RangeRestriction if is_empty => {
                (Kind::EmptyExpression, "is always empty")
            }
            Binary::Product(..) if first.has_tuples() != second.has_tuples() => {
                (Kind::EmptyExpression, "is always empty")
            }
            Binary::Difference if is_empty || !wanted_of_right.has_tuples() => {
                (Kind::RedundantOperand, "takes away nothing that matters")
            }
            Binary::Override
                if !first.pairs(second).any(|(a, b)| Type::of(&a[..1]).overlaps(model, &Type::of(&b[..1]))) =>
            {
                (Kind::RedundantOperand, "overrides nothing")
            }
            _ => return,
        };
        let describe = |ty: &Type| if ty.has_tuples() { ty.describe(model) } else { "always empty".to_owned() };
        let sides =
            format!("{} is {} and {} is {}", self.text(left), describe(first), self.text(right), describe(second));
        self.warn(kind, operator_of(model, id), format!("{} {outcome}: {sides}", self.text(id)));
    }
}

/// From the operator of a binary expression to its end. A box join has none, and gives all of itself.
fn operator_of(model: &Model, id: ExprId) -> Span {
    let whole = model[id].span;
    let [left, right] = [0, 1].map(|index| model[model[id].operands[index]].span);
    if !whole.contains(left) || !whole.contains(right) || left.end > right.start {
        return whole;
    }
    let between = model.sources.text(Span { start: left.end, end: right.start, ..whole });
    let rest = between.trim_start_matches(|c: char| c.is_whitespace() || c == ')' || c == '}');
    Span { start: right.start - rest.len() as u32, ..whole }
}

fn is_same(model: &Model, a: ExprId, b: ExprId) -> bool {
    let mut pairs = model[a].operands.iter().zip(&model[b].operands);
    a == b
        || (model[a].op == model[b].op
            && model[a].operands.len() == model[b].operands.len()
            && pairs.all(|(&a, &b)| is_same(model, a, b)))
}
