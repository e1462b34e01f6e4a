//! Temporal operators on the infinite word that a lasso stands for.

use std::rc::Rc;

use smallscope_alloy_syntax::ast::{Binary, TemporalBinary, TemporalUnary, Unary};
use smallscope_core::Stop;

use super::{Content, Evaluator, Stance, Value};
use crate::model::{ExprId, Model, Op, VariableId};

/// An argument or a `let` value with the variables that it was written under. It is read whenever its name is.
pub(super) struct Closure(ExprId, Vec<(VariableId, Option<Value>)>);

/// At least how deep past operators are nested, with arguments standing where their parameters do.
pub(super) fn past_depth(model: &Model, id: ExprId, known: &mut [Option<usize>]) -> usize {
    if let Some(depth) = known[id.index()].replace(0) {
        known[id.index()] = Some(depth);
        return depth;
    }
    let op = model[id].op;
    let operands = model[id].operands.iter().map(|&operand| past_depth(model, operand, known));
    let inner = if matches!(op, Op::Let(_)) { operands.sum() } else { operands.max().unwrap_or(0) };
    let depth =
        inner + usize::from(op.is_past()) + model.definition(op).map_or(0, |body| past_depth(model, body, known));
    *known[id.index()].insert(depth)
}

/// `until`, `since`, `eventually` and `once` seek a position where the last operand holds; the others fear one where
/// it fails.
pub(super) fn seeks(op: Op) -> bool {
    use {TemporalBinary::*, TemporalUnary::*};
    matches!(op, Op::Unary(Unary::Temporal(Eventually | Once)) | Op::Binary(Binary::Temporal(Until | Since)))
}

impl Evaluator<'_> {
    /// The values of arguments for `body`: by name, if it may read them at another time.
    pub(super) fn arguments(&mut self, arguments: &[ExprId], body: ExprId, stance: Stance) -> Result<Vec<Value>, Stop> {
        let model = self.model;
        let has_operator = || model.reachable([body]).iter().any(|&id| model[id].op.is_temporal());
        if self.instance.lasso.is_none() || !*self.shifting.entry(body).or_insert_with(has_operator) {
            return self.values(arguments, stance);
        }
        let closure = |&argument: &ExprId| {
            let captured = model[argument].free.iter().map(|&free| (free, self.variables[free.index()].clone()));
            Content::Name(Rc::new(Closure(argument, captured.collect()))).into()
        };
        Ok(arguments.iter().map(closure).collect())
    }

    pub(super) fn force(&mut self, Closure(id, captured): &Closure, stance: Stance) -> Result<Value, Stop> {
        let mut swapped = captured.clone();
        swapped.iter_mut().for_each(|(variable, value)| std::mem::swap(&mut self.variables[variable.index()], value));
        let value = self.value(*id, stance.exact());
        swapped.into_iter().for_each(|(variable, value)| self.variables[variable.index()] = value);
        value
    }

    /// Does some work at another position, or at the first that no formula can tell from it.
    pub(super) fn moved_to<T>(&mut self, position: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let (repeating, period) = self.repetition;
        let position = position.checked_sub(repeating).map_or(position, |inside| repeating + inside % period);
        let outer = std::mem::replace(&mut self.position, position);
        let outcome = work(self);
        self.position = outer;
        outcome
    }

    pub(super) fn at(&mut self, position: usize, id: ExprId, stance: Stance) -> Result<Value, Stop> {
        self.moved_to(position, |this| this.value(id, Stance { outermost: false, ..stance }))
    }

    pub(super) fn holds_at(&mut self, position: usize, id: ExprId, stance: Stance) -> Result<bool, Stop> {
        Ok(matches!(self.at(position, id, stance)?.content, Content::Truth(true)))
    }

    /// The positions from now on, as far as it takes to meet every one that a formula can tell from the others.
    pub(super) fn future(&self) -> std::ops::Range<usize> {
        self.position..self.position.max(self.repetition.0) + self.repetition.1
    }

    /// Those that an operator looks at, nearest first.
    pub(super) fn positions(&self, op: Op) -> Vec<usize> {
        if op.is_past() { (0..=self.position).rev().collect() } else { self.future().collect() }
    }

    pub(super) fn temporal(&mut self, op: Op, operands: &[ExprId], stance: Stance) -> Result<Value, Stop> {
        use TemporalUnary::{After, Before};
        let now = self.position;
        if op == Op::Unary(Unary::Prime) {
            return self.at(now + 1, operands[0], stance.exact());
        }
        let positions = self.positions(op);
        let mut holds = |position: usize, id: ExprId| self.holds_at(position, id, stance);
        let truth = match op {
            Op::Then => (now..)
                .zip(operands)
                .try_fold(true, |all, (position, &member)| Ok::<_, Stop>(all && holds(position, member)?))?,
            Op::Unary(Unary::Temporal(After)) => holds(now + 1, operands[0])?,
            Op::Unary(Unary::Temporal(Before)) => now > 0 && holds(now - 1, operands[0])?,
            _ => {
                let seeks = seeks(op);
                let mut is_met = false;
                for position in positions {
                    is_met = holds(position, operands[operands.len() - 1])? == seeks;
                    if is_met || (operands.len() == 2 && holds(position, operands[0])? != seeks) {
                        break;
                    }
                }
                is_met == seeks
            }
        };
        Ok(Content::Truth(truth).into())
    }
}
