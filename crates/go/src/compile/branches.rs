//! `if`, `switch` and `select`.

use smallscope_core::Span;

use super::Compiler;
use super::builder::{Exit, Label};
use super::constant::Constant;
use super::names::Meaning;
use super::operand::Operand;
use crate::fault::{Fault, Result};
use crate::program::{Op, Scalar, TypeId};
use crate::syntax::ast::{Assignment, Block, Branch, Clause, Expr, ExprKind, Name, Stmt, StmtKind};

type SwitchClause<'a> = Clause<'a, Vec<Expr<'a>>>;

impl<'a> Compiler<'a> {
    pub(super) fn require(&mut self, condition: &'a Expr<'a>, otherwise: Label) -> Result<()> {
        self.builder.span = condition.span;
        self.transient(|compiler| {
            let operand = compiler.operand(condition)?;
            if compiler.types.scalar(operand.ty) != Some(Scalar::Bool) {
                return Err(Fault::invalid(condition.span, "this condition is not a Boolean"));
            }
            let holds = compiler.load(&operand)?.start;
            compiler.jump_unless(holds, otherwise);
            Ok(())
        })
    }

    pub(super) fn conditional(&mut self, branches: &'a [Branch<'a>], otherwise: &'a Block<'a>) -> Result<()> {
        let end = self.label();
        for Branch { init, condition, body } in branches {
            let next = self.label();
            self.builder.block_start = self.builder.names.len();
            self.statements(init)?;
            self.require(condition, next)?;
            self.block(body)?;
            self.emit(Op::Jump(end));
            self.place(next);
        }
        self.block(otherwise)?;
        self.place(end);
        Ok(())
    }

    /// Jumps to the first clause with a case that passes `test`. Gives the label of each clause, and that of the end.
    fn dispatch(
        &mut self,
        clauses: &'a [SwitchClause<'a>],
        mut test: impl FnMut(&mut Self, &'a Expr<'a>) -> Result<u32>,
    ) -> Result<(Vec<Label>, Label)> {
        let (labels, end): (Vec<Label>, _) = (clauses.iter().map(|_| self.label()).collect(), self.label());
        for (clause, &target) in clauses.iter().zip(&labels) {
            for case in clause.case.iter().flatten() {
                self.builder.span = case.span;
                let condition = self.transient(|compiler| test(compiler, case))?;
                self.emit(Op::JumpIf { condition, is: true, target });
            }
        }
        self.emit(Op::Jump(clauses.iter().position(|clause| clause.case.is_none()).map_or(end, |index| labels[index])));
        Ok((labels, end))
    }

    fn clause_body(
        &mut self,
        body: &'a Block<'a>,
        name: Option<&'a str>,
        end: Label,
        next_clause: Option<Label>,
    ) -> Result<()> {
        self.body_with_exit(Exit { name, end, next_round: None, next_clause }, body)?;
        self.emit(Op::Jump(end));
        Ok(())
    }

    pub(super) fn switch(
        &mut self,
        init: Option<&'a Stmt<'a>>,
        tag: Option<&'a Expr<'a>>,
        clauses: &'a [SwitchClause<'a>],
        label: Option<&'a str>,
    ) -> Result<()> {
        self.statements(init)?;
        let tag = match tag {
            Some(tag) => self.operand(tag).and_then(|operand| self.typed(operand, tag.span))?,
            None => Operand::constant(TypeId::UNTYPED_BOOL, Constant::Bool(true)),
        };
        let tag = self.snapshot(tag)?;
        let (labels, end) = self.dispatch(clauses, |compiler, case| {
            let value = compiler.operand(case)?;
            let is_equal = compiler.binary("==", tag.clone(), value, case.span)?;
            Ok(compiler.load(&is_equal)?.start)
        })?;
        for (index, clause) in clauses.iter().enumerate() {
            self.place(labels[index]);
            self.clause_body(&clause.body, label, end, labels.get(index + 1).copied())?;
        }
        self.place(end);
        Ok(())
    }

    pub(super) fn type_switch(
        &mut self,
        name: Option<Name<'a>>,
        subject: &'a Expr<'a>,
        clauses: &'a [SwitchClause<'a>],
        label: Option<&'a str>,
    ) -> Result<()> {
        let (subject_type, interface) = self.interface_value(subject)?;
        let case_type = |compiler: &mut Self, case: &'a Expr<'a>| match compiler.meaning(case)? {
            Meaning::Type(ty) | Meaning::Value(Operand { ty: ty @ TypeId::NIL, .. }) => Ok(ty),
            _ => Err(Fault::invalid(case.span, "this is not a type")),
        };
        let (labels, end) = self.dispatch(clauses, |compiler, case| {
            let ty = case_type(compiler, case)?;
            compiler.has_type(interface, ty)
        })?;
        for (clause, start) in clauses.iter().zip(labels) {
            self.place(start);
            self.scoped(|compiler| {
                if let Some(name) = name {
                    let only = if let Some([case]) = clause.case.as_deref() {
                        case_type(compiler, case)?
                    } else {
                        TypeId::NIL
                    };
                    let ty = if only == TypeId::NIL { subject_type } else { only };
                    let value = compiler.load(&compiler.unwrap_interface(interface, ty))?;
                    compiler.bind_copy(name, ty, value)?;
                }
                compiler.clause_body(&clause.body, label, end, None)
            })?;
        }
        self.place(end);
        Ok(())
    }

    pub(super) fn select(
        &mut self,
        clauses: &'a [Clause<'a, Stmt<'a>>],
        label: Option<&'a str>,
        span: Span,
    ) -> Result<()> {
        let mut cases = Vec::new();
        let mut default = None;
        let mut entries = Vec::new();
        for clause in clauses {
            let Some(statement) = &clause.case else {
                let target = self.label();
                default = Some((target, self.site(clause.keyword)));
                entries.push((target, None));
                continue;
            };
            let case_span = clause.keyword.to(statement.span);
            self.builder.span = case_span;
            let (case, assigned) = match (&*statement.kind, received_from(statement)) {
                (StmtKind::Send(channel, value), _) => (self.send_case(channel, value, case_span)?, None),
                (_, Some((channel, assignment))) => {
                    let channel = self.operand(channel)?;
                    let (case, received) = self.receive_case(&channel, case_span)?;
                    (case, assignment.map(|assignment| (assignment, received, case_span)))
                }
                _ => return Err(Fault::invalid(statement.span, "expected a send or a receive")),
            };
            entries.push((case.target, assigned));
            cases.push(case);
        }
        self.emit_at(span, Op::Select { cases: cases.into(), default });
        let end = self.label();
        for (clause, (start, assigned)) in clauses.iter().zip(entries) {
            self.place(start);
            self.scoped(|compiler| {
                if let Some((assignment, received, span)) = assigned {
                    compiler.builder.span = span;
                    compiler.assign_values(assignment, received.into())?;
                }
                compiler.clause_body(&clause.body, label, end, None)
            })?;
        }
        self.place(end);
        Ok(())
    }
}

/// The channel of a receiving case, and the assignment of what it receives.
fn received_from<'a>(statement: &'a Stmt<'a>) -> Option<(&'a Expr<'a>, Option<&'a Assignment<'a>>)> {
    let (expr, assignment) = match &*statement.kind {
        StmtKind::Expr(expr) => (expr, None),
        StmtKind::Assign(assignment) if assignment.values.len() == 1 => (&assignment.values[0], Some(assignment)),
        _ => return None,
    };
    if let ExprKind::Unary("<-", channel) = &*expr.kind { Some((channel, assignment)) } else { None }
}
