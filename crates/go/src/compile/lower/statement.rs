//! Statements: which kind each is, and the code for `select`.

use super::Lowerer;
use super::operand::Operand;
use crate::compile::tree::{Callee, Case, Communication, Expr, ExprKind, Stmt, StmtKind};
use crate::fault::{Fault, Result};
use crate::program::{Op, TypeId};

fn calls_helper(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &*expr.kind else { return false };
    let Callee::Function(function) = &call.callee else { return false };
    matches!(&*function.kind, ExprKind::Method { name, .. } if name.text == "Helper")
}

impl Lowerer<'_> {
    /// The statements after one that is refused are left out, as they may need its variables.
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Result<()> {
        let free = self.builder.next;
        let span = self.builder.span;
        for (index, statement) in statements.iter().enumerate() {
            let position = self.builder.code.len();
            self.builder.span = statement.span;
            if let Err(fault) = self.statement(&statement.kind) {
                self.refuse_rest(fault, &statements[index..], position)?;
                break;
            }
        }
        self.builder.span = span;
        self.builder.next = free;
        Ok(())
    }

    /// Puts a refusal at a position, in the place of some statements. A jump into them leads to it too.
    #[inline(never)]
    fn refuse_rest(&mut self, fault: Fault, statements: &[Stmt], position: usize) -> Result<()> {
        let Fault::Unsupported(refusal) = fault else { return Err(fault) };
        self.builder.rewind(position);
        for statement in statements {
            if let StmtKind::Label(id) = *statement.kind {
                let label = self.named_label(id);
                self.place(label);
            }
        }
        self.builder.span = statements[0].span;
        self.refuse(refusal);
        Ok(())
    }

    fn statement(&mut self, kind: &StmtKind) -> Result<()> {
        match kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::Declare(variable) => self.declare_zero(*variable),
            StmtKind::Assign(targets, values) => self.assignment(targets, values),
            StmtKind::Select(cases) => self.select(cases),
            StmtKind::Range(range) => self.transient(|lowerer| lowerer.range_loop(range)),
            _ => self.transient(|lowerer| lowerer.closed_statement(kind)),
        }
    }

    /// One that keeps no registers for those after it.
    #[inline(never)]
    fn closed_statement(&mut self, kind: &StmtKind) -> Result<()> {
        let op = match kind {
            StmtKind::Update(target, link) => return self.update(target, link),
            StmtKind::Step { renewed, has_condition, post } => return self.step(renewed, *has_condition, post),
            StmtKind::Iterate(range, state) => return self.function_loop(range, *state),
            StmtKind::Defer(call, Some(list)) => return self.postpone(call, *list),
            StmtKind::Refused(refusal) => return Err(Fault::Unsupported(refusal.clone())),
            StmtKind::Evaluate(expr) => {
                self.builder.is_helper |= calls_helper(expr);
                return self.operand(expr).map(drop);
            }
            StmtKind::Send(channel, value) => {
                let next = self.label();
                let case = self.send_case(channel, value, next, self.builder.span)?;
                self.communicate(case, self.builder.span);
                return Ok(());
            }
            StmtKind::Label(id) => {
                let label = self.named_label(*id);
                self.place(label);
                return Ok(());
            }
            StmtKind::Go(call) => {
                self.postponed(call, true).map(|(function, arguments)| Op::Go { function, arguments })?
            }
            StmtKind::Defer(call, None) => {
                let (function, arguments) = self.postponed(call, false)?;
                self.builder.defers = true;
                Op::Defer { function, arguments }
            }
            StmtKind::Jump(id) => Op::Jump(self.named_label(*id)),
            StmtKind::JumpIf { condition, is, target } => {
                Op::JumpIf { condition: self.value(condition)?.start, is: *is, target: self.named_label(*target) }
            }
            _ => unreachable!("`statement` has taken the others"),
        };
        self.emit(op);
        Ok(())
    }

    #[inline(never)]
    fn select(&mut self, written: &[Case]) -> Result<()> {
        let whole = self.builder.span;
        let mut cases = Vec::new();
        let mut default = None;
        for &Case { ref communication, target, span } in written {
            let target = self.named_label(target);
            self.builder.span = span;
            match communication {
                Communication::Default => default = Some((target, self.site(span))),
                Communication::Send(channel, value) => cases.push(self.send_case(channel, value, target, span)?),
                Communication::Receive(channel, [value, success]) => {
                    let channel = self.operand(channel)?;
                    let case = self.receive_case(&channel, target, span)?;
                    let element = self.type_of(*value);
                    self.builder.variables.insert(*value, Operand::temporary(element, case.value.start));
                    self.builder.variables.insert(*success, Operand::temporary(TypeId::BOOL, case.value.end() - 1));
                    cases.push(case);
                }
            }
        }
        self.emit_at(whole, Op::Select { cases: cases.into(), default });
        Ok(())
    }
}
