//! `if`, `switch` and `select`.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Checker;
use super::jumps::{Exit, unlabelled};
use super::names::Meaning;
use super::statement::add;
use crate::compile::constant::Constant;
use crate::compile::tree::{Block, Case, Communication, Expr, ExprKind, LabelId, StmtKind, Target, Values, VariableId};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::{self, Assignment, Branch, Clause, Direction, Name};

type SwitchClause<'a> = Clause<'a, Vec<ast::Expr<'a>>>;

fn repeated_case(span: Span) -> Fault {
    Fault::invalid(span, "an earlier case is the same")
}

/// The index of the `default`, if there is one.
fn default_of<Case>(clauses: &[Clause<Case>]) -> Result<Option<usize>> {
    let mut defaults = clauses.iter().enumerate().filter(|(_, clause)| clause.case.is_none());
    let first = defaults.next().map(|(index, _)| index);
    defaults.next().map_or(Ok(first), |(_, second)| Err(repeated_case(second.keyword)))
}

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn condition(&mut self, written: &'a ast::Expr<'a>) -> Result<Expr> {
        let condition = self.operand(written)?;
        if !self.types.all(condition.ty, Type::is_boolean) {
            return Err(self.reject(written.span, &[condition.ty], "this condition is not a Boolean"));
        }
        Ok(condition)
    }

    #[inline(never)]
    pub(super) fn conditional(
        &mut self,
        branches: &'a [Branch<'a>],
        otherwise: &'a ast::Block<'a>,
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        let end = self.scope.label();
        for Branch { init, condition, body } in branches {
            let next = self.scope.label();
            let span = condition.span;
            self.scope.names.open_block();
            self.header(init.as_ref(), out)?;
            add(out, StmtKind::JumpIf { condition: self.condition(condition)?, is: false, target: next }, span);
            self.add_block(out, body, span)?;
            add(out, StmtKind::Jump(end), span);
            add(out, StmtKind::Label(next), span);
        }
        self.add_block(out, otherwise, span)?;
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    /// Keeps a value in a variable that has no name.
    fn hold(&mut self, value: Expr, span: Span, out: &mut Block) -> VariableId {
        let variable = self.scope.variable(value.ty, value.span);
        add(out, StmtKind::Assign(vec![Target::New(variable)], Values { source: None, list: vec![value] }), span);
        variable
    }

    /// Jumps to the first clause with a case that passes `test`. Gives the label of each clause, and that of the end.
    #[inline(never)]
    fn dispatch(
        &mut self,
        clauses: &'a [SwitchClause<'a>],
        span: Span,
        out: &mut Block,
        test: &mut dyn FnMut(&mut Self, &'a ast::Expr<'a>) -> Result<Expr>,
    ) -> Result<(Vec<LabelId>, LabelId)> {
        let labels: Vec<LabelId> = clauses.iter().map(|_| self.scope.label()).collect();
        let end = self.scope.label();
        for (clause, &target) in clauses.iter().zip(&labels) {
            for case in clause.case.iter().flatten() {
                add(out, StmtKind::JumpIf { condition: test(self, case)?, is: true, target }, case.span);
            }
        }
        add(out, StmtKind::Jump(default_of(clauses)?.map_or(end, |index| labels[index])), span);
        Ok((labels, end))
    }

    /// `start` adds what comes before the clause's own statements, in their scope.
    fn add_clause<Case>(
        &mut self,
        clause: &'a Clause<'a, Case>,
        label: LabelId,
        exit: Exit<'a>,
        out: &mut Block,
        start: impl FnOnce(&mut Self, &mut Block) -> Result<()>,
    ) -> Result<()> {
        let span = clause.keyword;
        let mut block = Block::new();
        self.scoped(|checker| {
            start(checker, &mut block)?;
            checker.add_body(exit, &clause.body, span, &mut block)
        })?;
        add(out, StmtKind::Label(label), span);
        add(out, StmtKind::Block(block), span);
        add(out, StmtKind::Jump(exit.end), span);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn switch(
        &mut self,
        tag: Option<&'a ast::Expr<'a>>,
        clauses: &'a [SwitchClause<'a>],
        name: Option<&'a str>,
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        let tag = tag.map(|tag| self.operand(tag).and_then(|value| self.typed(value))).transpose()?;
        let tag = tag.map(|value| self.hold(value, span, out));
        let mut seen = FxHashSet::default();
        let (labels, end) = self.dispatch(clauses, span, out, &mut |checker, case| {
            let Some(tag) = tag else { return checker.true_case(case) };
            let tag = checker.scope.read(tag, case.span);
            let mut value = checker.operand(case)?;
            if value.constant().is_some() {
                checker.adapt(&mut value, tag.ty)?;
            }
            let distinct = value.constant().filter(|constant| !matches!(constant, Constant::Bool(_)));
            if distinct.is_some_and(|constant| !seen.insert((value.ty, constant.clone()))) {
                return Err(repeated_case(case.span));
            }
            checker.binary(tag, "==", value, case.span)
        })?;
        for (index, clause) in clauses.iter().enumerate() {
            let last = clause.body.last().map(|last| unlabelled(last).1.span);
            let next_clause = last.zip(labels.get(index + 1).copied());
            self.add_clause(clause, labels[index], Exit { name, end, next_round: None, next_clause }, out, |_, _| {
                Ok(())
            })?;
        }
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    /// A case of a `switch` without a tag.
    fn true_case(&mut self, case: &'a ast::Expr<'a>) -> Result<Expr> {
        let value = self.operand(case)?;
        if matches!(value.ty, TypeId::BOOL | TypeId::UNTYPED_BOOL) {
            return Ok(value);
        }
        let truth = Expr::new(ExprKind::Constant(Constant::Bool(true)), TypeId::BOOL, case.span);
        self.binary(value, "==", truth, case.span)
    }

    #[inline(never)]
    pub(super) fn type_switch(
        &mut self,
        variable: Option<Name<'a>>,
        subject: &'a ast::Expr<'a>,
        clauses: &'a [SwitchClause<'a>],
        name: Option<&'a str>,
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        let subject = self.interface_value(subject)?;
        let interface = subject.ty;
        let subject = self.hold(subject, span, out);
        let mut types = Vec::new();
        let (labels, end) = self.dispatch(clauses, span, out, &mut |checker, case| {
            let ty = checker.case_type(case, interface)?;
            if types.contains(&ty) && !checker.is_doubtful(ty) {
                return Err(repeated_case(case.span));
            }
            types.push(ty);
            Ok(Expr::new(ExprKind::HasType(checker.scope.read(subject, case.span), ty), TypeId::BOOL, case.span))
        })?;
        let mut types = &types[..];
        for (clause, label) in clauses.iter().zip(labels) {
            let ty = match types.split_off(..clause.case.as_ref().map_or(0, Vec::len)) {
                Some(&[only]) if only != TypeId::NIL => only,
                _ => interface,
            };
            let exit = Exit { name, end, next_round: None, next_clause: None };
            self.add_clause(clause, label, exit, out, |checker, block| {
                let Some(variable) = variable else { return Ok(()) };
                let value = Expr::new(ExprKind::Unwrap(checker.scope.read(subject, span)), ty, variable.span);
                let target = Target::New(checker.declare_variable(variable, ty)?);
                add(block, StmtKind::Assign(vec![target], Values { source: None, list: vec![value] }), variable.span);
                Ok(())
            })?;
        }
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    fn case_type(&mut self, case: &'a ast::Expr<'a>, interface: TypeId) -> Result<TypeId> {
        match self.meaning(case)? {
            Meaning::Type(ty) => self.require_possible(interface, ty, case.span).map(|()| ty),
            Meaning::Value(Expr { ty: TypeId::NIL, .. }) => Ok(TypeId::NIL),
            _ => Err(Fault::invalid(case.span, "this is not a type")),
        }
    }

    #[inline(never)]
    pub(super) fn select_statement(
        &mut self,
        clauses: &'a [Clause<'a, ast::Stmt<'a>>],
        name: Option<&'a str>,
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        default_of(clauses)?;
        let cases = clauses.iter().map(|clause| self.case(clause)).collect::<Result<Vec<_>>>()?;
        let end = self.scope.label();
        let mut bodies = Block::new();
        for (clause, case) in clauses.iter().zip(&cases) {
            let exit = Exit { name, end, next_round: None, next_clause: None };
            self.add_clause(clause, case.target, exit, &mut bodies, |checker, block| {
                match (&case.communication, clause.case.as_ref().and_then(received_from)) {
                    (Communication::Receive(_, variables), Some((_, Some(assignment)))) => {
                        let (targets, values) =
                            checker.assign_from(&assignment.targets, assignment.defines, variables)?;
                        add(block, StmtKind::Assign(targets, values), case.span);
                        Ok(())
                    }
                    _ => Ok(()),
                }
            })?;
        }
        add(out, StmtKind::Select(cases), span);
        out.extend(bodies);
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    #[inline(never)]
    fn case(&mut self, clause: &'a Clause<'a, ast::Stmt<'a>>) -> Result<Case> {
        let target = self.scope.label();
        let Some(statement) = &clause.case else {
            return Ok(Case { communication: Communication::Default, target, span: clause.keyword });
        };
        let communication = match (&*statement.kind, received_from(statement)) {
            (ast::StmtKind::Send(channel, value), _) => {
                let (channel, value) = self.send(channel, value)?;
                Communication::Send(channel, value)
            }
            (_, Some((channel, _))) => {
                let channel = self.operand(channel)?;
                let types = [self.channel_element(&channel, Direction::Send)?, TypeId::UNTYPED_BOOL];
                Communication::Receive(channel, types.map(|ty| self.scope.variable(ty, statement.span)))
            }
            _ => return Err(Fault::invalid(statement.span, "expected a send or a receive")),
        };
        Ok(Case { communication, target, span: clause.keyword.to(statement.span) })
    }

    /// The assignment of a range clause or of a case, with values that the statement has put in variables.
    pub(super) fn assign_from(
        &mut self,
        written: &'a [ast::Expr<'a>],
        defines: bool,
        variables: &[VariableId],
    ) -> Result<(Vec<Target>, Values)> {
        let mut list =
            variables.iter().zip(written).map(|(variable, target)| self.scope.read(*variable, target.span)).collect();
        let targets = self.targets(written, defines, &mut list)?;
        Ok((targets, Values { source: None, list }))
    }
}

/// The channel of a receiving case, and the assignment of what it receives.
fn received_from<'a>(statement: &'a ast::Stmt<'a>) -> Option<(&'a ast::Expr<'a>, Option<&'a Assignment<'a>>)> {
    let (expr, assignment) = match &*statement.kind {
        ast::StmtKind::Expr(expr) => (expr, None),
        ast::StmtKind::Assign(assignment) if assignment.values.len() == 1 => (&assignment.values[0], Some(assignment)),
        _ => return None,
    };
    if let ast::ExprKind::Unary("<-", channel) = &*expr.kind { Some((channel, assignment)) } else { None }
}
