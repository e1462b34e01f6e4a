//! Statements: which kind each is.

use smallscope_core::Span;

use super::Checker;
use super::names::constants;
use crate::compile::tree::{Block, ExprKind, Stmt, StmtKind};
use crate::fault::{Fault, Result};
use crate::program::{Signature, Type};
use crate::syntax::ast::{self, Declaration};

#[inline(never)]
pub(super) fn add(block: &mut Block, kind: StmtKind, span: Span) {
    block.push(Stmt { kind: Box::new(kind), span });
}

impl<'a> Checker<'a> {
    pub(super) fn add_block(&mut self, out: &mut Block, statements: &'a [ast::Stmt<'a>], span: Span) -> Result<()> {
        let block = self.scoped(|checker| checker.statement_list(statements))?;
        add(out, StmtKind::Block(block), span);
        Ok(())
    }

    /// The statements of a block whose scope is open.
    pub(super) fn statement_list(&mut self, statements: &'a [ast::Stmt<'a>]) -> Result<Block> {
        self.open_labels(statements)?;
        let mut block = Block::new();
        for (index, written) in statements.iter().enumerate() {
            let (statement, label) = self.pass_labels(index, written, &mut block);
            let mark = block.len();
            if let Err(fault) = self.statement(statement, label, &mut block) {
                block.truncate(mark);
                self.refuse(statement, fault, &mut block)?;
            }
        }
        self.scope.function.jumps.close_block();
        Ok(block)
    }

    #[inline(never)]
    fn refuse(&mut self, statement: &'a ast::Stmt<'a>, fault: Fault, out: &mut Block) -> Result<()> {
        let refusal = match self.excused(fault) {
            Fault::Unsupported(refusal) => refusal,
            invalid => return Err(invalid),
        };
        self.declare_as_refused(statement, &refusal)?;
        add(out, StmtKind::Refused(refusal), statement.span);
        Ok(())
    }

    /// The simple statement of a header, if there is one.
    pub(super) fn header(&mut self, statement: Option<&'a ast::Stmt<'a>>, out: &mut Block) -> Result<()> {
        statement.map_or(Ok(()), |statement| self.simple_statement(statement, out))
    }

    fn statement(&mut self, statement: &'a ast::Stmt<'a>, label: Option<&'a str>, out: &mut Block) -> Result<()> {
        use ast::StmtKind::*;
        let span = statement.span;
        let mut inner = Vec::new();
        match &*statement.kind {
            Block(statements) => return self.add_block(out, statements, span),
            If(branches, otherwise) => {
                self.scoped(|checker| checker.conditional(branches, otherwise, span, &mut inner))
            }
            For(parts) => self.scoped(|checker| checker.three_clause_loop(parts, label, span, &mut inner)),
            Range(clause, body) => self.scoped(|checker| checker.range_loop(clause, body, label, span, &mut inner)),
            Switch { init, tag, clauses } => self.scoped(|checker| {
                checker.header(init.as_ref(), &mut inner)?;
                checker.switch(tag.as_ref(), clauses, label, span, &mut inner)
            }),
            TypeSwitch { init, name, subject, clauses } => self.scoped(|checker| {
                checker.header(init.as_ref(), &mut inner)?;
                checker.type_switch(*name, subject, clauses, label, span, &mut inner)
            }),
            Select(clauses) => self.select_statement(clauses, label, span, &mut inner),
            _ => return self.simple_statement(statement, out),
        }?;
        add(out, StmtKind::Block(inner), span);
        Ok(())
    }

    /// One without a block.
    #[inline(never)]
    fn simple_statement(&mut self, statement: &'a ast::Stmt<'a>, out: &mut Block) -> Result<()> {
        use ast::StmtKind::*;
        let span = statement.span;
        let kind = match &*statement.kind {
            Declare(declarations) => {
                return declarations.iter().try_for_each(|one| self.local_declaration(one, span, out));
            }
            Return(values) => return self.return_statement(values, span, out),
            Assign(assignment) => self.assignment(assignment, span),
            Update(target, symbol, amount) => self.update(target, symbol, amount.as_ref(), span),
            Expr(expr) => self.expression_statement(expr),
            Send(channel, value) => self.send(channel, value).map(|(channel, value)| StmtKind::Send(channel, value)),
            Go(call) => self.postponed(call, span).map(StmtKind::Go),
            Defer(call) => self.defer(call, span),
            _ => self.jump(statement).map(StmtKind::Jump),
        };
        add(out, kind?, span);
        Ok(())
    }

    fn expression_statement(&mut self, written: &'a ast::Expr<'a>) -> Result<StmtKind> {
        let expr = self.values(written)?;
        match &*expr.kind {
            ExprKind::Receive(_) => Ok(StmtKind::Evaluate(expr)),
            ExprKind::Call(call) if call.can_be_statement() => Ok(StmtKind::Evaluate(expr)),
            _ => Err(Fault::invalid(written.span, "the value of this expression is not used")),
        }
    }

    fn defer(&mut self, call: &'a ast::Call<'a>, span: Span) -> Result<StmtKind> {
        let call = self.postponed(call, span)?;
        if !self.scope.function.is_iterated {
            return Ok(StmtKind::Defer(call, None));
        }
        if self.scope.function.postponed.is_none() {
            let function = self.types.intern(Type::Function(Signature::default()));
            self.scope.function.postponed = Some(self.scope.variable(self.types.intern(Type::Slice(function)), span));
        }
        Ok(StmtKind::Defer(call, self.scope.function.postponed))
    }

    #[inline(never)]
    fn local_declaration(&mut self, declaration: &'a Declaration<'a>, span: Span, out: &mut Block) -> Result<()> {
        match declaration {
            Declaration::Variables(line) => self.variables(line, span, out),
            Declaration::Constants(group) => {
                // The names of a line are in scope only after it.
                for line in constants(group).chunk_by(|first, second| first.iota == second.iota) {
                    let bindings =
                        line.iter().map(|constant| self.declared_constant(*constant)).collect::<Result<Vec<_>>>()?;
                    line.iter()
                        .zip(bindings)
                        .try_for_each(|(constant, binding)| self.scope.names.declare(constant.name, binding))?;
                }
                Ok(())
            }
            Declaration::Type(declaration) => self
                .declared_type(declaration, |checker, binding| checker.scope.names.declare(declaration.name, binding))
                .map(drop),
        }
    }
}
