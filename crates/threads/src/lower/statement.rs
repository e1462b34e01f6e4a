//! Statements to jumps.

use smallscope_core::{Diagnostic, Span};

use super::{Exit, Lowered, Lowerer};
use crate::code::{Action, Expr, Place};
use crate::syntax::ast::{self, Bracket, Condition, Loop, StatementId, StatementKind};
use smallscope_c::integer::{Int, Operator};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StatementId) -> Lowered<()> {
        self.within(id, |lowerer| {
            let statement = &lowerer.unit[id];
            lowerer.begin_step(statement.span);
            match &statement.kind {
                StatementKind::Empty => Ok(()),
                StatementKind::Expression(expr) => lowerer.effect(expr),
                StatementKind::Declaration { definitions, .. } => definitions.iter().try_for_each(|definition| {
                    lowerer.in_step = false;
                    lowerer.define_local(definition)
                }),
                StatementKind::Block(children, Bracket::Atomic) => {
                    lowerer.atomically(|inner| inner.block(id, children))
                }
                StatementKind::Block(children, _) => lowerer.block(id, children),
                StatementKind::If(condition, then, otherwise) => lowerer.conditional(condition, *then, *otherwise),
                StatementKind::Loop(repetition) => lowerer.repeat(repetition),
                StatementKind::Switch(condition, body) => lowerer.switch(condition, *body),
                StatementKind::Case(value) => lowerer.case(*value),
                StatementKind::Break => lowerer.leave(|frame| frame.breaks.last_mut(), "a loop or `switch`"),
                StatementKind::Continue => lowerer.leave(|frame| frame.continues.last_mut(), "a loop"),
                StatementKind::Return(value) => lowerer.return_with(value.as_ref()),
            }
        })
    }

    fn begin_step(&mut self, span: Span) {
        self.span = span;
        self.in_step = false;
    }

    fn block(&mut self, id: StatementId, children: &[StatementId]) -> Lowered<()> {
        let Some(layout) = self.arrangement.get(&id) else {
            return children.iter().try_for_each(|&child| self.statement(child));
        };
        let lower =
            |lowerer: &mut Self, part: &[usize]| part.iter().try_for_each(|&old| lowerer.statement(children[old]));
        let mut done = 0;
        for section in &layout.sections {
            lower(self, &layout.order[done..section.start])?;
            self.in_step = false;
            let members = &layout.order[section.clone()];
            self.atomically(|inner| lower(inner, members))?;
            done = section.end;
        }
        lower(self, &layout.order[done..])
    }

    fn test(&mut self, condition: &Condition) -> Lowered<Expr> {
        self.begin_step(condition.span);
        self.scalar(&condition.value)
    }

    fn conditional(&mut self, condition: &Condition, then: StatementId, otherwise: Option<StatementId>) -> Lowered<()> {
        let test = self.test(condition)?;
        let mut skip = self.emit(Action::Unless(test, 0));
        self.statement(then)?;
        if let Some(otherwise) = otherwise {
            let over = self.jump(0);
            self.land(std::mem::replace(&mut skip, over));
            self.statement(otherwise)?;
        }
        self.land(skip);
        Ok(())
    }

    fn repeat(&mut self, repetition: &Loop) -> Lowered<()> {
        let Loop { start, condition, advance, body, tests_first } = repetition;
        start.map_or(Ok(()), |start| self.statement(start))?;
        self.open_loops += 1;
        let head = self.ops.len();
        let site = self.site;
        let mut exits = Vec::new();
        let mut is_endless = matches!(condition.value.kind, ast::ExprKind::Number(value, _) if value != 0);
        if *tests_first && !is_endless {
            let test = self.test(condition)?;
            let is_pure = self.ops.len() == head;
            is_endless = is_pure && test.constant().is_some_and(|value| value != 0);
            // With fine steps the test is several, and they need not see one moment.
            if is_pure && !is_endless && advance.is_none() && self.is_empty(*body) {
                self.emit(Action::Wait(test.equals(0)));
                self.open_loops -= 1;
                return Ok(());
            }
            exits.extend((!is_endless).then(|| self.emit(Action::Unless(test, 0))));
        }
        let top = (is_endless || !tests_first).then(|| {
            self.begin_step(condition.span);
            self.emit(Action::Pass)
        });
        self.frame().breaks.push(Exit { site, jumps: exits });
        self.frame().continues.push(Exit { site, jumps: Vec::new() });
        self.statement(*body)?;
        self.close(|frame| frame.continues.pop());
        if let Some(advance) = advance {
            self.begin_step(advance.span);
            self.effect(advance)?;
        }
        let mut laps_again = true;
        if !tests_first && !is_endless {
            let test = self.test(condition)?;
            // Macros are often wrapped in `do { } while (0)`.
            laps_again = test != Expr::Const(0);
            let exit = laps_again.then(|| self.emit(Action::Unless(test, 0)));
            self.frame().breaks.last_mut().into_iter().for_each(|breaks| breaks.jumps.extend(exit));
        }
        if laps_again {
            self.jump(head);
        }
        self.open_loops -= 1;
        let never_ends = self.close(|frame| frame.breaks.pop()) == 0;
        if let Some(top) = top.filter(|_| is_endless && self.open_sections == 0) {
            self.ops[top].action = Action::Iteration;
        }
        if is_endless {
            self.mark_sites(None, |site| {
                site.is_barrier |= never_ends;
                site.is_divisible_only = true;
            });
        }
        Ok(())
    }

    fn is_empty(&self, id: StatementId) -> bool {
        match &self.unit[id].kind {
            StatementKind::Block(children, _) => children.iter().all(|&child| self.is_empty(child)),
            kind => matches!(kind, StatementKind::Empty),
        }
    }

    /// The labels are known only after the body, so the jumps to them come after it too.
    fn switch(&mut self, condition: &Condition, body: StatementId) -> Lowered<()> {
        self.begin_step(condition.span);
        let value = self.value(&condition.value)?;
        let int = value.ty.int().ok_or_else(|| Diagnostic::new(condition.value.span, "this is not an integer"))?;
        let value = self.remember(value).expr;
        let to_dispatch = self.jump(0);
        let site = self.site;
        self.frame().breaks.push(Exit { site, jumps: Vec::new() });
        self.frame().cases.push(Vec::new());
        self.statement(body)?;
        let over = self.jump(0);
        self.land(to_dispatch);
        let mut cases = self.frame().cases.pop().unwrap_or_default();
        cases.sort_by_key(|(label, _)| label.is_none());
        for (label, target) in cases {
            let constant = |label| Expr::Const(int.promoted().wrap(label));
            let differs =
                label.map(|label| Expr::binary(Operator::NotEqual, Int::LONG, value.clone(), constant(label)));
            self.emit(differs.map_or(Action::Jump(target), |differs| Action::Unless(differs, target)));
        }
        self.land(over);
        self.close(|frame| frame.breaks.pop());
        Ok(())
    }

    fn case(&mut self, label: Option<i64>) -> Lowered<()> {
        let target = self.emit(Action::Pass);
        let span = self.span;
        let switch = self.site.and_then(|site| {
            self.code
                .ancestry(site)
                .find(|&outer| matches!(self.unit[self.code[outer].statement].kind, StatementKind::Switch(..)))
        });
        let cases =
            self.frame().cases.last_mut().ok_or_else(|| Diagnostic::new(span, "this is outside any `switch`"))?;
        if cases.iter().any(|case| case.0 == label) {
            return Err(Diagnostic::new(span, "the `switch` already has this label"));
        }
        cases.push((label, target));
        self.mark_sites(switch, |site| (site.is_barrier, site.is_divisible_only) = (true, true));
        Ok(())
    }

    fn return_with(&mut self, value: Option<&ast::Expr>) -> Lowered<()> {
        match (value, self.frame().result) {
            (Some(value), Some(result)) => {
                let lowered = self.value(value)?;
                let ty = self.code[result].ty.clone();
                let converted = self.convert(lowered, &ty, value.span)?;
                self.emit(Action::Set(Place::Slot(result), converted));
            }
            (Some(value), None) => self.effect(value)?,
            (None, _) => {
                self.emit(Action::Call);
                self.return_nothing();
            }
        }
        self.leave(|frame| Some(&mut frame.returns), "a function")
    }

    fn leave(
        &mut self,
        exit: impl for<'f> FnOnce(&'f mut super::Frame<'_>) -> Option<&'f mut Exit>,
        construct: &str,
    ) -> Lowered<()> {
        let jump = self.jump(0);
        let span = self.span;
        let exit = exit(self.frame()).ok_or_else(|| Diagnostic::new(span, format!("this is outside {construct}")))?;
        exit.jumps.push(jump);
        let outer = exit.site;
        self.mark_sites(outer, |site| site.is_barrier = true);
        Ok(())
    }

    /// Lands the jumps of an exit, and counts them.
    fn close(&mut self, exit: impl FnOnce(&mut super::Frame<'_>) -> Option<Exit>) -> usize {
        let jumps = exit(self.frame()).map(|exit| exit.jumps).unwrap_or_default();
        jumps.iter().for_each(|&jump| self.land(jump));
        jumps.len()
    }
}
