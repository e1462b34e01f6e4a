//! Kernels for what depends on time. One run takes and gives a row for each state of the lasso.
//!
//! So a term has one value in each state. A past operator may give another on a later lap of the loop, and a lane in
//! which it does is in doubt.

use smallscope_alloy::model::{Op, Reach};
use smallscope_alloy::translate::{Marks, Translator, Value};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::ast::{Binary, TemporalBinary, TemporalUnary, Unary};
use smallscope_sat::Lit;

use super::kernels::{Compiled, Kernel, Kernels};
use super::layout::{Axis, LayoutId, ShapeId, select_rows};

impl Kernels {
    pub fn time(&self) -> Option<(Axis, usize)> {
        (!self.loops.is_empty()).then_some((Axis::Time, self.loops.len()))
    }

    pub(super) fn is_timed(&self, model: &Model, op: Op) -> bool {
        op.is_temporal() || (!self.loops.is_empty() && model.timing_of(op).reach > Reach::Constant)
    }

    pub(super) fn timed(&mut self, model: &Model, op: Op, operands: &[LayoutId]) -> Option<Kernel> {
        let time = self.time()?;
        let timing = model.timing_of(op);
        let mut axes = self.axes_of(operands);
        // Such a function may read an argument at another time, or tell the laps apart.
        if !op.is_temporal() && (timing.past > 0 || (timing.shifts && axes.contains(&time))) {
            return None;
        }
        let key = (op, operands.iter().map(|&operand| self.layouts[operand].shape).collect());
        let compiled = self.programs.get(&key).cloned().unwrap_or_else(|| {
            let compiled = self.compile_timed(model, op, &key.1);
            self.programs.insert(key, compiled.clone());
            compiled
        });
        let within: Vec<_> =
            operands.iter().map(|&operand| select_rows(&[time], &self.layouts[operand].axes)).collect();
        axes.retain(|axis| *axis != time);
        let kernel = self.kernel(axes.clone(), compiled, operands, &within)?;
        axes.push(time);
        Some(Kernel { layout: self.layouts.layout(axes, self.layouts[kernel.layout].shape), ..kernel })
    }

    fn compile_timed(&mut self, model: &Model, op: Op, shapes: &[ShapeId]) -> Compiled {
        let mut used = 0;
        let states = self.loops.len();
        let operands: Vec<Vec<Value>> =
            shapes.iter().map(|&shape| (0..states).map(|_| self.placeholder_row(shape, &mut used)).collect()).collect();
        let (rows, doubt) =
            if op.is_temporal() { self.temporal(op, &operands)? } else { self.in_each_state(model, op, &operands)? };
        self.work += 20_000;
        self.compile_rows(used, &rows, doubt)
    }

    fn in_each_state(&mut self, model: &Model, op: Op, operands: &[Vec<Value>]) -> Option<(Vec<Value>, Lit)> {
        let (rows, doubt) = self.algebra.noting_overflow(|algebra| {
            let mut translator = Translator::new(model, algebra, Marks::Original, None);
            translator.close_lasso(&self.loops, model.definition(op).as_slice());
            let row = |state: usize| {
                translator.move_to(state)?;
                translator.apply(op, &operands.iter().map(|rows| rows[state].clone()).collect::<Vec<_>>())
            };
            (0..self.loops.len()).map(row).collect::<Result<_, Halt>>()
        });
        Some((rows.ok()?, doubt))
    }

    /// The rows of one state later.
    fn shifted(&mut self, rows: &[Value]) -> Option<Vec<Value>> {
        let mut around = rows[0].clone();
        for (&starts, row) in self.loops.iter().zip(rows).skip(1) {
            around = self.algebra.apply(Op::IfElse, &[starts.into(), row.clone(), around], true).ok()?;
        }
        Some(rows[1..].iter().cloned().chain([around]).collect())
    }

    fn at_loop_start(&mut self, lits: &[Lit]) -> Lit {
        let chosen: Vec<Lit> =
            self.loops.iter().zip(lits).map(|(&starts, &lit)| self.algebra.circuit.and(starts, lit)).collect();
        self.algebra.circuit.any(chosen)
    }

    fn temporal(&mut self, op: Op, operands: &[Vec<Value>]) -> Option<(Vec<Value>, Lit)> {
        use {TemporalBinary::*, TemporalUnary::*};
        let last = operands.last()?;
        let states = self.loops.len();
        let is_dual = matches!(
            op,
            Op::Unary(Unary::Temporal(Always | Historically)) | Op::Binary(Binary::Temporal(Releases | Triggered))
        );
        let truths = |rows: &[Value]| -> Vec<Lit> { rows.iter().map(|row| row.truth().negated_if(is_dual)).collect() };
        let goal = truths(last);
        let meanwhile = if operands.len() == 2 { truths(&operands[0]) } else { vec![Lit::TRUE; states] };
        let step = |this: &mut Self, state: usize, onward: Lit| {
            let continues = this.algebra.circuit.and(meanwhile[state], onward);
            this.algebra.circuit.or(goal[state], continues)
        };
        let mut holds = vec![Lit::FALSE; states];
        let mut on_next_lap = None;
        match op {
            Op::Unary(Unary::Prime | Unary::Temporal(After)) => return Some((self.shifted(last)?, Lit::FALSE)),
            Op::Then => {
                holds.clone_from(&goal);
                for member in operands.iter().rev().skip(1) {
                    let later = self.shifted(&holds.iter().map(|&lit| lit.into()).collect::<Vec<_>>())?;
                    holds = member
                        .iter()
                        .zip(later)
                        .map(|(now, later)| self.algebra.circuit.and(now.truth(), later.truth()))
                        .collect();
                }
            }
            Op::Unary(Unary::Temporal(Before)) => {
                holds[1..].copy_from_slice(&goal[..states - 1]);
                on_next_lap = Some(goal[states - 1]);
            }
            _ if op.is_past() => {
                (0..states).for_each(|state| {
                    holds[state] = step(self, state, state.checked_sub(1).map_or(Lit::FALSE, |before| holds[before]))
                });
                let again: Vec<Lit> = (0..states).map(|state| step(self, state, holds[states - 1])).collect();
                on_next_lap = Some(self.at_loop_start(&again));
            }
            // The first pass takes it that nothing comes after the last state.
            _ => (0..2).for_each(|_| {
                let mut onward = self.at_loop_start(&holds);
                for state in (0..states).rev() {
                    onward = step(self, state, onward);
                    holds[state] = onward;
                }
            }),
        }
        let on_first_lap = self.at_loop_start(&holds);
        let doubt = on_next_lap.map_or(Lit::FALSE, |later| self.algebra.circuit.xor(on_first_lap, later));
        Some((holds.into_iter().map(|lit| lit.negated_if(is_dual).into()).collect(), doubt))
    }
}
