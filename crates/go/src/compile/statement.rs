//! Statements: which kind each is, and the code for declarations, returns and jumps.

use smallscope_core::Span;

use super::Compiler;
use super::builder::{Exit, Label};
use super::function::RESULTS;
use super::names::{Binding, constants};
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::Op;
use crate::syntax::ast::{Declaration, Expr, ExprKind, Name, Stmt, StmtKind};

impl<'a> Compiler<'a> {
    pub(super) fn block(&mut self, statements: &'a [Stmt<'a>]) -> Result<()> {
        self.scoped(|compiler| compiler.statement_list(statements))
    }

    /// The simple statement of a header, if there is one.
    pub(super) fn statements(&mut self, statements: impl IntoIterator<Item = &'a Stmt<'a>>) -> Result<()> {
        statements.into_iter().try_for_each(|statement| self.statement(statement, None))
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>, label: Option<&'a str>) -> Result<()> {
        let span = statement.span;
        self.builder.span = span;
        match &*statement.kind {
            StmtKind::Declare(declarations) => declarations.iter().try_for_each(|one| self.local_declaration(one)),
            StmtKind::Assign(assignment) => self.assignment(assignment, span),
            StmtKind::Labelled(name, inner) => {
                if self.place_named_label(*name) && name.text != "_" {
                    return Err(Fault::invalid(name.span, format!("the label `{}` is declared twice", name.text)));
                }
                self.statement(inner, Some(name.text))
            }
            kind => self.scoped(|compiler| compiler.closed_statement(kind, label, span)),
        }
    }

    /// A statement that declares nothing for those after it.
    fn closed_statement(&mut self, kind: &'a StmtKind<'a>, label: Option<&'a str>, span: Span) -> Result<()> {
        match kind {
            StmtKind::Expr(expr) if matches!(*expr.kind, ExprKind::Call(_) | ExprKind::Unary("<-", _)) => {
                if let ExprKind::Call(call) = &*expr.kind {
                    self.builder.is_helper |=
                        matches!(*call.callee.kind, ExprKind::Selector(_, name) if name.text == "Helper");
                }
                self.values(expr)?;
            }
            StmtKind::Send(channel, value) => {
                let case = self.send_case(channel, value, span)?;
                self.communicate(case, span);
            }
            StmtKind::Update(target, symbol, amount) => self.update(target, symbol, amount.as_ref(), span)?,
            StmtKind::Go(call) => {
                self.builder.started_call = Some(call.callee.span);
                let (function, arguments) = self.postponed(call, span)?;
                self.emit(Op::Go { function, arguments });
            }
            StmtKind::Defer(_) if self.builder.outer_results.is_some() => {
                return Err(Fault::unsupported(span, "a `defer` in a loop over a function"));
            }
            StmtKind::Defer(call) => {
                let (function, arguments) = self.postponed(call, span)?;
                self.emit(Op::Defer { function, arguments });
                self.builder.defers = true;
            }
            StmtKind::Return(values) => self.return_values(values, span)?,
            StmtKind::Break(name) => self.leave("break", *name, span, |exit| Some(exit.end))?,
            StmtKind::Continue(name) => self.leave("continue", *name, span, |exit| exit.next_round)?,
            StmtKind::Fallthrough => self.leave("fallthrough", None, span, |exit| exit.next_clause)?,
            StmtKind::Goto(name) => {
                let index = self.named_label(*name);
                self.emit(Op::Jump(self.builder.named_labels[index].1));
            }
            StmtKind::Block(statements) => self.statement_list(statements)?,
            StmtKind::If(branches, otherwise) => self.conditional(branches, otherwise)?,
            StmtKind::For(parts) => self.three_clause_loop(parts, label)?,
            StmtKind::Range(clause, body) => self.range_loop(clause, body, label)?,
            StmtKind::Switch { init, tag, clauses } => self.switch(init.as_ref(), tag.as_ref(), clauses, label)?,
            StmtKind::TypeSwitch { init, name, subject, clauses } => {
                self.statements(init)?;
                self.type_switch(*name, subject, clauses, label)?;
            }
            StmtKind::Select(clauses) => self.select(clauses, label, span)?,
            _ => return Err(Fault::invalid(span, "the value of this expression is not used")),
        }
        Ok(())
    }

    fn local_declaration(&mut self, declaration: &'a Declaration<'a>) -> Result<()> {
        match declaration {
            Declaration::Variables(line) => self.variables(line),
            Declaration::Constants(group) => constants(group).into_iter().try_for_each(|(name, line, index, iota)| {
                let constant = self.declared_constant(name, line, index, iota)?;
                self.declare(name, Binding::Constant(constant))
            }),
            Declaration::Type(generic) if !generic.parameters.is_empty() => {
                Err(Fault::unsupported(generic.name.span, "a generic type inside a function"))
            }
            Declaration::Type(declaration) => {
                self.declared_type(declaration, |compiler, ty| compiler.declare(declaration.name, Binding::Type(ty)))
            }
        }
    }

    fn return_values(&mut self, values: &'a [Expr<'a>], span: Span) -> Result<()> {
        if !values.is_empty() {
            let results = self.results(span)?;
            for (index, operand) in self.right_side(values, results.len(), span)?.into_iter().enumerate() {
                if !(values.len() == results.len() && self.is_unchanged_result(&results[index], &values[index])) {
                    self.assign(&results[index], operand, span)?;
                }
            }
        }
        self.emit(Op::Jump(self.builder.returns));
        Ok(())
    }

    /// The variables that a `return` assigns to.
    fn results(&mut self, span: Span) -> Result<Vec<Operand>> {
        let Some(count) = self.builder.outer_results else { return Ok(self.builder.results.clone()) };
        let names = RESULTS.get(..count).ok_or_else(|| Fault::unsupported(span, "this many results in such a loop"))?;
        let results = names.iter().map(|text| {
            let meaning = self.look_up(Name { text, span })?;
            self.as_value(meaning, span)
        });
        results.collect()
    }

    /// Tells whether it had a place already.
    pub(super) fn place_named_label(&mut self, name: Name<'a>) -> bool {
        let index = self.named_label(name);
        let (_, target, is_placed) = &mut self.builder.named_labels[index];
        let was_placed = std::mem::replace(is_placed, true);
        let target = *target;
        self.place(target);
        was_placed
    }

    /// Whether a `return` gives a result its own value. Go writes nothing then, so nothing can race with a reader.
    fn is_unchanged_result(&self, result: &Operand, value: &Expr) -> bool {
        let Place::Memory { pointer, .. } = result.place else { return false };
        let name = value.as_name().map(|name| name.text);
        let binding = self.builder.names.iter().rfind(|(known, _)| Some(*known) == name);
        matches!(binding, Some((_, Binding::Local(variable))) if variable.register == pointer)
    }

    /// The label's index in `named_labels`.
    fn named_label(&mut self, name: Name<'a>) -> usize {
        self.builder.named_labels.iter().position(|(known, ..)| known.text == name.text).unwrap_or_else(|| {
            let label = self.label();
            self.builder.named_labels.push((name, label, false));
            self.builder.named_labels.len() - 1
        })
    }

    fn leave(
        &mut self,
        keyword: &str,
        name: Option<Name>,
        span: Span,
        target: fn(&Exit) -> Option<Label>,
    ) -> Result<()> {
        let exits = self.builder.exits.iter().rev().filter(|exit| name.is_none_or(|name| exit.name == Some(name.text)));
        let target = exits.filter_map(target).next();
        self.emit(Op::Jump(target.ok_or_else(|| Fault::invalid(span, format!("this `{keyword}` has nowhere to go")))?));
        Ok(())
    }

    /// Compiles the body of a loop or of a clause.
    pub(super) fn body_with_exit(&mut self, exit: Exit<'a>, body: &'a [Stmt<'a>]) -> Result<()> {
        let span = self.builder.span;
        self.builder.exits.push(exit);
        self.block(body)?;
        self.builder.exits.pop();
        self.builder.span = span;
        Ok(())
    }
}
