//! Scopes, and what is sure to be run.

use super::{Surveyor, declared_names};
use crate::syntax::ast::{Assignment, Clause, Declaration, Expr, ExprKind, Fields, Signature, Stmt, StmtKind};

impl<'a> Surveyor<'a> {
    pub(super) fn parameters(&mut self, groups: &'a [Fields<'a>]) {
        groups.iter().for_each(|group| self.expression(&group.ty));
        for group in groups {
            let pointee = if let ExprKind::Unary("*", ty) = &*group.ty.kind { self.package_member(ty) } else { None };
            let is_test = pointee == Some(("testing", "T"));
            for &name in &group.names {
                self.names.push((name.text, super::Definition { is_test, ..super::Definition::at(name) }));
            }
        }
    }

    /// What it returns from or breaks out of is no concern of the code around it.
    pub(super) fn body(&mut self, signature: &'a Signature<'a>, body: &'a [Stmt<'a>]) {
        let outer = self.names.len();
        let jumps = (self.jumps, self.given_jumps);
        self.parameters(&signature.parameters);
        self.parameters(&signature.results);
        self.block(body);
        self.names.truncate(outer);
        (self.jumps, self.given_jumps) = jumps;
    }

    /// Reads what it says, and declares nothing.
    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>) {
        let lines = match declaration {
            Declaration::Constants(group) => &group[..],
            Declaration::Variables(line) => std::slice::from_ref(line),
            Declaration::Type(declaration) => {
                let outer = self.names.len();
                self.parameters(&declaration.parameters);
                self.expression(&declaration.definition);
                return self.names.truncate(outer);
            }
        };
        lines.iter().flat_map(|line| line.ty.iter().chain(&line.values)).for_each(|expr| self.expression(expr));
    }

    fn block(&mut self, block: &'a [Stmt<'a>]) {
        let outer = self.names.len();
        let was_certain = self.is_certain;
        for statement in block {
            let jumps = self.given_jumps;
            let failures = self.failures;
            self.statement(statement);
            // A jump that follows a failure is taken by no right answer.
            if self.failures > failures {
                self.given_jumps = jumps;
            }
            self.is_certain &= self.given_jumps == jumps;
        }
        self.names.truncate(outer);
        self.is_certain = was_certain;
    }

    fn branch(&mut self, is_conditional: bool, read: impl FnOnce(&mut Self)) {
        let outer = self.names.len();
        let before = (self.is_certain, self.is_conditional);
        self.is_certain = false;
        self.is_conditional = is_conditional;
        read(self);
        self.names.truncate(outer);
        (self.is_certain, self.is_conditional) = before;
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) {
        let outer = self.names.len();
        let span = statement.span;
        match &*statement.kind {
            StmtKind::Declare(declarations) => {
                for declaration in declarations {
                    self.declaration(declaration);
                    declared_names(declaration).into_iter().for_each(|name| self.declare(name));
                }
                return;
            }
            StmtKind::Assign(assignment) => return self.assignment(assignment),
            StmtKind::Labelled(_, inner) => return self.statement(inner),
            StmtKind::Expr(expr) => {
                let complains = matches!(&*expr.kind, ExprKind::Call(call) if self.is_complaint(call));
                self.failures += usize::from(complains);
                self.survey.complaints.extend((complains && self.is_conditional).then_some(span));
                self.expression(expr);
            }
            StmtKind::Send(channel, value) => [channel, value].into_iter().for_each(|expr| self.expression(expr)),
            StmtKind::Update(target, _, value) => {
                [target].into_iter().chain(value).for_each(|expr| self.expression(expr))
            }
            StmtKind::Go(call) | StmtKind::Defer(call) => self.call(call),
            StmtKind::Return(values) => {
                values.iter().for_each(|value| self.expression(value));
                self.jump(statement);
            }
            StmtKind::Break(_) | StmtKind::Goto(_) => self.jump(statement),
            StmtKind::Continue(_) => self.given_jumps += usize::from((self.is_given)(span)),
            StmtKind::Fallthrough => {}
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(branches, otherwise) => {
                let failures = self.failures;
                let was_certain = self.is_certain;
                for branch in branches {
                    branch.init.iter().for_each(|init| self.statement(init));
                    self.expression(&branch.condition);
                    self.branch(true, |inner| inner.block(&branch.body));
                    self.is_certain = false;
                }
                self.branch(true, |inner| inner.block(otherwise));
                self.is_certain = was_certain;
                if self.failures > failures {
                    self.survey.tests.push((span, false));
                    self.testers.push(Some(self.function).filter(|_| was_certain && (self.is_given)(span)));
                }
            }
            StmtKind::For(repetition) => {
                let jumps = self.jumps;
                repetition.init.iter().chain(&repetition.post).for_each(|part| self.statement(part));
                repetition.condition.iter().for_each(|condition| self.expression(condition));
                self.block(&repetition.body);
                self.survey
                    .endless_loops
                    .extend((repetition.condition.is_none() && self.jumps == jumps).then_some(span));
            }
            StmtKind::Range(assignment, body) => {
                self.assignment(assignment);
                self.block(body);
            }
            StmtKind::Switch { init, tag, clauses } => {
                init.iter().for_each(|init| self.statement(init));
                tag.iter().for_each(|tag| self.expression(tag));
                self.cases(clauses);
            }
            StmtKind::TypeSwitch { init, name, subject, clauses } => {
                init.iter().for_each(|init| self.statement(init));
                self.expression(subject);
                name.iter().for_each(|name| self.declare(*name));
                self.cases(clauses);
            }
            // Which clause is taken may be a matter of time, and not of the answer.
            StmtKind::Select(clauses) => {
                for clause in clauses {
                    self.branch(false, |inner| {
                        clause.case.iter().for_each(|case| inner.statement(case));
                        inner.block(&clause.body);
                    });
                }
            }
        }
        self.names.truncate(outer);
    }

    fn jump(&mut self, statement: &Stmt<'_>) {
        self.jumps += 1;
        self.given_jumps += usize::from((self.is_given)(statement.span));
    }

    fn cases(&mut self, clauses: &'a [Clause<'a, Vec<Expr<'a>>>]) {
        for clause in clauses {
            self.branch(true, |inner| {
                clause.case.iter().flatten().for_each(|case| inner.expression(case));
                inner.block(&clause.body);
            });
        }
    }

    fn assignment(&mut self, Assignment { targets, values, defines }: &'a Assignment<'a>) {
        values.iter().for_each(|value| self.expression(value));
        for target in targets {
            match target.as_name().filter(|_| *defines) {
                Some(name) => self.declare(name),
                None => self.expression(target),
            }
        }
    }
}
