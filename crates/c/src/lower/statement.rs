use smallscope_core::Span;

use super::Lowerer;
use super::place::Place;
use crate::code::{Action, Operand};
use crate::integer::Operator;
use crate::syntax::ast::{Case, Condition, LabelId, Loop, StatementId, StatementKind};
use crate::syntax::constant::fold;
use crate::syntax::types::TypeId;

/// Where `break` and `continue` lead in a loop or a `switch`.
pub(super) struct Exits {
    end: u32,
    next_lap: Option<u32>,
    /// How many scopes are around it.
    depth: usize,
    is_broken: bool,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        let temporaries = self.frame.temporaries.len();
        self.span = self.unit[id].span;
        match &self.unit[id].kind {
            StatementKind::Empty => {}
            StatementKind::Expression(expr) => self.effect(expr),
            StatementKind::Declaration(definitions) => {
                definitions.iter().for_each(|definition| self.define(definition))
            }
            StatementKind::Block(statements) => {
                self.scoped(id, |lowerer| statements.iter().for_each(|&statement| lowerer.statement(statement)));
            }
            StatementKind::If(arms, otherwise) => {
                let end = self.new_target();
                for (condition, then) in arms {
                    let next = self.new_target();
                    self.test(condition, next);
                    self.statement(*then);
                    self.emit(Action::Jump { target: end });
                    self.land(next);
                }
                otherwise.iter().for_each(|&otherwise| self.statement(otherwise));
                self.land(end);
            }
            StatementKind::Loop(repetition) => self.scoped(id, |lowerer| lowerer.repetition(repetition)),
            StatementKind::Switch(condition, body, cases) => self.switch(condition, *body, cases),
            StatementKind::Label(label) => {
                let target = self.label(*label);
                self.land(target);
            }
            StatementKind::Goto(label) => {
                let goal = self.unit.labels[label.index()].unwrap_or(id);
                let kept = self.frame.scopes.iter().take_while(|scope| self.unit.encloses(scope.0, goal)).count();
                let target = self.label(*label);
                self.frame.departures += usize::from(goal > id);
                self.jump(kept, target);
            }
            StatementKind::Break | StatementKind::Continue => {
                let breaks = matches!(self.unit[id].kind, StatementKind::Break);
                // There is none for a jump in the head of a loop.
                if let Some(exits) = self.frame.exits.iter_mut().rfind(|exits| breaks || exits.next_lap.is_some()) {
                    exits.is_broken |= breaks;
                    let (depth, target) = (exits.depth, exits.next_lap.filter(|_| !breaks).unwrap_or(exits.end));
                    self.jump(depth, target);
                }
            }
            StatementKind::Return(value) => self.leave(value.as_ref()),
        }
        self.free_temporaries(temporaries);
    }

    pub(super) fn closing_brace(&self, block: StatementId) -> Span {
        let span = self.unit[block].span;
        Span { start: span.end.saturating_sub(1).max(span.start), ..span }
    }

    fn scoped(&mut self, id: StatementId, lower: impl FnOnce(&mut Self)) {
        self.frame.scopes.push((id, Vec::new()));
        lower(self);
        self.span = self.closing_brace(id);
        self.release(self.frame.scopes.len() - 1);
        self.frame.scopes.pop();
    }

    /// Ends the locals of all but the outermost `kept` scopes.
    pub(super) fn release(&mut self, kept: usize) {
        let holders: Vec<_> = self.frame.scopes[kept..].iter().flat_map(|scope| scope.1.clone()).collect();
        holders.into_iter().rev().for_each(|holder| self.emit(Action::Release { holder }));
    }

    fn jump(&mut self, kept: usize, target: u32) {
        self.release(kept);
        self.emit(Action::Jump { target });
    }

    fn label(&mut self, label: LabelId) -> u32 {
        let target = self.frame.labels.get(&label).copied().unwrap_or_else(|| self.new_target());
        self.frame.labels.insert(label, target);
        target
    }

    /// Of a block in parentheses.
    pub(super) fn block_value(&mut self, id: StatementId, ty: TypeId) -> Operand {
        let span = self.span;
        let mut statements = self.unit[id].children();
        let last = statements.pop_if(|_| ty != TypeId::VOID).and_then(|last| self.unit[last].expressions().pop());
        let record = self.unit.types.record(ty).map(|record| self.scratch(record.size.unwrap_or(0)));
        let to = self.temporary();
        self.scoped(id, |lowerer| {
            statements.into_iter().for_each(|statement| lowerer.statement(statement));
            lowerer.span = span;
            let Some(value) = last.map(|last| lowerer.value(last)) else { return };
            let from = record.map_or(value, |copy| lowerer.write(Place::at(copy), ty, value, false));
            lowerer.emit(Action::Move { to, from });
        });
        self.span = span;
        Operand::Register(to)
    }

    fn test(&mut self, condition: &Condition, target: u32) {
        let temporaries = self.frame.temporaries.len();
        self.span = condition.span;
        let test = self.value(&condition.value);
        self.emit(Action::Unless { test, target, is_test: matches!(test, Operand::Register(_)) });
        self.free_temporaries(temporaries);
    }

    fn repetition(&mut self, Loop { start, condition, advance, body, tests_first }: &Loop) {
        start.iter().for_each(|&start| self.statement(start));
        let [top, next_lap, end] = [(); 3].map(|()| self.new_target());
        let departures = self.frame.departures;
        self.land(top);
        self.span = condition.span;
        let lap = self.frame.routine.ops.len();
        let is_endless = fold(self.unit, &condition.value).is_some_and(|value| value != 0);
        if is_endless {
            self.emit(Action::Lap { serves: false });
        } else if *tests_first {
            self.test(condition, end);
        }
        self.frame.exits.push(Exits {
            end,
            next_lap: Some(next_lap),
            depth: self.frame.scopes.len(),
            is_broken: false,
        });
        self.statement(*body);
        let is_broken = self.frame.exits.pop().is_some_and(|exits| exits.is_broken);
        self.land(next_lap);
        self.span = condition.span;
        advance.iter().for_each(|advance| self.effect(advance));
        if is_endless {
            self.frame.routine.ops[lap].action =
                Action::Lap { serves: !is_broken && departures == self.frame.departures };
        } else if !tests_first {
            self.test(condition, end);
        }
        self.emit(Action::Jump { target: top });
        self.land(end);
    }

    fn switch(&mut self, condition: &Condition, body: StatementId, cases: &[Case]) {
        self.span = condition.span;
        let scalar = self.scalar(condition.value.ty);
        let value = self.value(&condition.value);
        let end = self.new_target();
        let mut default = end;
        for case in cases {
            let temporaries = self.frame.temporaries.len();
            let target = self.label(case.label);
            let Some((least, greatest)) = case.values else {
                default = target;
                continue;
            };
            let next = self.new_target();
            for (operator, bound) in [(Operator::GreaterOrEqual, least), (Operator::LessOrEqual, greatest)] {
                let test = self.binary(operator, scalar, value, Operand::Constant(bound));
                self.emit(Action::Unless { test, target: next, is_test: false });
            }
            self.emit(Action::Jump { target });
            self.land(next);
            self.free_temporaries(temporaries);
        }
        self.emit(Action::Jump { target: default });
        self.frame.exits.push(Exits { end, next_lap: None, depth: self.frame.scopes.len(), is_broken: false });
        self.statement(body);
        self.frame.exits.pop();
        self.land(end);
    }
}
