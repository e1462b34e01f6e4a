//! Statements.

use smallscope_core::Span;

use super::Parser;
use crate::fault::{Fault, Result};
use crate::syntax::ast::{Assignment, Block, Branch, Call, Clause, Expr, ExprKind, Loop, Name, Stmt, StmtKind};
use crate::syntax::lexer::TokenKind;

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Result<Block<'a>> {
        self.expect("{")?;
        let statements = self.statements()?;
        self.expect("}")?;
        Ok(statements)
    }

    fn is_at_block_end(&self) -> bool {
        self.is("}") || self.is("case") || self.is("default") || self.peek().kind == TokenKind::End
    }

    fn statements(&mut self) -> Result<Block<'a>> {
        let mut statements = Vec::new();
        while !self.is_at_block_end() {
            if self.eat(";") {
                continue;
            }
            statements.push(self.with_header(false, Self::statement)?);
            if !self.is(";") && !self.is_at_block_end() {
                return Err(self.expected("the end of the statement"));
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Stmt<'a>> {
        let start = self.peek().span;
        let kind = self.nested(Self::statement_kind)?;
        Ok(self.located(start, kind))
    }

    fn located(&self, start: Span, kind: StmtKind<'a>) -> Stmt<'a> {
        Stmt { kind: Box::new(kind), span: self.since(start) }
    }

    fn statement_kind(&mut self) -> Result<StmtKind<'a>> {
        Ok(match self.peek().text {
            "const" | "var" | "type" => StmtKind::Declare(self.declarations()?),
            "{" => StmtKind::Block(self.block()?),
            // What a label before the end of a block labels.
            "}" | ";" => StmtKind::Block(Vec::new()),
            _ if self.eat("go") => StmtKind::Go(self.call("go")?),
            _ if self.eat("defer") => StmtKind::Defer(self.call("defer")?),
            _ if self.eat("return") => {
                StmtKind::Return(if self.is(";") || self.is("}") { Vec::new() } else { self.commas(Self::expression)? })
            }
            _ if self.eat("break") => StmtKind::Break(self.optional_label()?),
            _ if self.eat("continue") => StmtKind::Continue(self.optional_label()?),
            _ if self.eat("goto") => StmtKind::Goto(self.name()?),
            _ if self.eat("fallthrough") => StmtKind::Fallthrough,
            _ if self.eat("if") => self.with_header(true, Self::conditional)?,
            _ if self.eat("for") => self.with_header(true, Self::repetition)?,
            _ if self.eat("switch") => self.with_header(true, Self::switch)?,
            _ if self.eat("select") => StmtKind::Select(self.clauses(Self::simple)?),
            _ if self.ahead(1).is(":") => {
                let label = self.name()?;
                self.advance();
                StmtKind::Labelled(label, self.statement()?)
            }
            _ => *self.simple()?.kind,
        })
    }

    fn optional_label(&mut self) -> Result<Option<Name<'a>>> {
        (self.peek().kind == TokenKind::Name).then(|| self.name()).transpose()
    }

    fn call(&mut self, keyword: &str) -> Result<Call<'a>> {
        let expr = self.expression()?;
        match *expr.kind {
            ExprKind::Call(call) => Ok(call),
            _ => Err(Fault::invalid(expr.span, format!("`{keyword}` needs a function call"))),
        }
    }

    /// A statement that may stand in a header. A range clause comes back with an empty body.
    fn simple(&mut self) -> Result<Stmt<'a>> {
        let start = self.peek().span;
        let mut targets = if self.in_header && self.is("range") { Vec::new() } else { self.commas(Self::expression)? };
        let defines = self.eat(":=");
        if defines || self.eat("=") || targets.is_empty() {
            let is_range = self.in_header && self.eat("range");
            let values = if is_range { vec![self.expression()?] } else { self.commas(Self::expression)? };
            let assignment = Assignment { targets, values, defines };
            let kind = if is_range { StmtKind::Range(assignment, Vec::new()) } else { StmtKind::Assign(assignment) };
            return Ok(self.located(start, kind));
        }
        if targets.len() > 1 {
            return Err(self.expected("`:=` or `=`"));
        }
        let first = targets.remove(0);
        let operator = self.peek().text;
        let kind = if self.eat("<-") {
            StmtKind::Send(first, self.expression()?)
        } else if self.eat("++") || self.eat("--") {
            StmtKind::Update(first, &operator[..1], None)
        } else if let Some(operator) = operator.strip_suffix('=') {
            self.advance();
            StmtKind::Update(first, operator, Some(self.expression()?))
        } else {
            StmtKind::Expr(first)
        };
        Ok(self.located(start, kind))
    }

    fn optional_simple(&mut self) -> Result<Option<Stmt<'a>>> {
        (!self.is(";") && !self.is("{")).then(|| self.simple()).transpose()
    }

    /// The `init; subject` of an `if` or a `switch`.
    fn header(&mut self) -> Result<(Option<Stmt<'a>>, Option<Stmt<'a>>)> {
        let first = self.optional_simple()?;
        Ok(if self.eat(";") { (first, self.optional_simple()?) } else { (None, first) })
    }

    fn conditional(&mut self) -> Result<StmtKind<'a>> {
        let mut branches = Vec::new();
        loop {
            let (init, condition) = self.header()?;
            let condition = as_expression(condition.ok_or_else(|| self.expected("a condition"))?)?;
            branches.push(Branch { init, condition, body: self.block()? });
            if !self.eat("else") {
                return Ok(StmtKind::If(branches, Vec::new()));
            }
            if !self.eat("if") {
                return Ok(StmtKind::If(branches, self.block()?));
            }
        }
    }

    fn repetition(&mut self) -> Result<StmtKind<'a>> {
        let mut init = None;
        let mut condition = self.optional_simple()?;
        let mut post = None;
        if self.eat(";") {
            init = std::mem::replace(&mut condition, self.optional_simple()?);
            self.expect(";")?;
            post = self.optional_simple()?;
        }
        let body = self.block()?;
        if let Some(mut clause) = condition.take_if(|clause| matches!(*clause.kind, StmtKind::Range(..))) {
            if let StmtKind::Range(_, empty) = &mut *clause.kind {
                *empty = body;
            }
            return Ok(*clause.kind);
        }
        Ok(StmtKind::For(Loop { init, condition: condition.map(as_expression).transpose()?, post, body }))
    }

    fn switch(&mut self) -> Result<StmtKind<'a>> {
        let (init, subject) = self.header()?;
        let clauses = self.clauses(|parser| parser.commas(Self::expression))?;
        let Some(subject) = subject else { return Ok(StmtKind::Switch { init, tag: None, clauses }) };
        let misplaced = Fault::invalid(subject.span, "expected an expression or `name := value.(type)`");
        let (name, tag) = match *subject.kind {
            StmtKind::Expr(tag) => (None, tag),
            StmtKind::Assign(Assignment { targets, mut values, defines: true }) => {
                (targets[0].as_name(), values.remove(0))
            }
            _ => return Err(misplaced),
        };
        match *tag.kind {
            ExprKind::Assertion(subject, None) => Ok(StmtKind::TypeSwitch { init, name, subject, clauses }),
            _ if name.is_some() => Err(misplaced),
            _ => Ok(StmtKind::Switch { init, tag: Some(tag), clauses }),
        }
    }

    fn clauses<Case>(&mut self, case: impl Fn(&mut Self) -> Result<Case>) -> Result<Vec<Clause<'a, Case>>> {
        self.expect("{")?;
        let mut clauses = Vec::new();
        while !self.eat("}") {
            let keyword = self.peek().span;
            let case = match () {
                () if self.eat("default") => None,
                () if self.eat("case") => Some(self.with_header(false, &case)?),
                () => return Err(self.expected("`case`, `default` or `}`")),
            };
            self.expect(":")?;
            clauses.push(Clause { case, keyword, body: self.statements()? });
        }
        Ok(clauses)
    }
}

fn as_expression(statement: Stmt<'_>) -> Result<Expr<'_>> {
    match *statement.kind {
        StmtKind::Expr(expr) => Ok(expr),
        _ => Err(Fault::invalid(statement.span, "expected a condition, found a statement")),
    }
}
