//! A few values to stand for all that a `nondet` can take. If it is only copied and compared with constants, one value
//! from each class that the comparisons tell apart is as good as all of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::code::{Action, Choice, Expr, Place, SlotId, UNSET};
use smallscope_c::integer::{Int, Operator};

/// A range up to this size is tried in full if no sample of it would be exact.
const MOST_ENUMERATED: u64 = 512;
/// Of the program's own constants, the smallest are tried in an inexact sample.
const MOST_CONSTANTS: usize = 8;

#[derive(Debug)]
pub(crate) struct Sample {
    pub values: Vec<i64>,
    pub is_exact: bool,
}

/// What is done with a slot's value.
#[derive(Clone, Copy)]
enum Use {
    CopiedTo(SlotId),
    Compared { operator: Operator, int: Int, constant: i64, is_left: bool },
    Other,
}

const TESTED: Use = Use::Compared { operator: Operator::NotEqual, int: Int::LONG, constant: 0, is_left: true };

pub(super) fn find_samples(model: &mut Model) {
    let ranges = model.busy_ops().filter_map(|(thread, at, action)| match *action {
        Action::Choose(slot, Choice::From(least)) => {
            Some((thread, at, slot, (least, model.code[slot].ty.int().unwrap_or(Int::INT).range().1)))
        }
        Action::Choose(slot, Choice::Between(least, most)) => Some((thread, at, slot, (least, most))),
        Action::Choose(slot, Choice::Spurious) => Some((thread, at, slot, (0, 1))),
        _ => None,
    });
    let choices: Vec<_> = ranges.collect();
    if choices.is_empty() {
        return;
    }
    let mut flow = Flow { model, uses: FxHashMap::default(), constants: BTreeSet::new() };
    model.busy_ops().for_each(|(_, _, action)| flow.add_action(action));
    let samples: Vec<Sample> = choices.iter().map(|&(_, _, slot, range)| flow.sample(slot, range)).collect();
    for ((thread, at, ..), sample) in choices.into_iter().zip(samples) {
        model.plans[thread].samples.insert(at, sample);
    }
}

struct Flow<'m> {
    model: &'m Model,
    uses: FxHashMap<SlotId, Vec<Use>>,
    /// With their magnitudes first.
    constants: BTreeSet<(u64, i64)>,
}

impl Flow<'_> {
    fn add_action(&mut self, action: &Action) {
        let purpose = match action {
            Action::Set(Place::Slot(slot), _) => Use::CopiedTo(*slot),
            Action::Unless(..) | Action::Wait(_) | Action::Check(..) => TESTED,
            _ => Use::Other,
        };
        action.operand().into_iter().for_each(|operand| self.add(operand, purpose));
        self.model
            .accesses
            .computed(&self.model.code, action, |slot| self.uses.entry(slot).or_default().push(Use::Other));
        action.target_address().into_iter().for_each(|address| self.add(address, Use::Other));
    }

    fn add(&mut self, expr: &Expr, purpose: Use) {
        match expr {
            Expr::Const(UNSET) => {}
            Expr::OrUnset(value) | Expr::Pointing(value, 0) => self.add(value, purpose),
            Expr::Const(value) => _ = self.constants.insert((value.unsigned_abs(), *value)),
            Expr::Load(Place::Slot(slot)) => self.uses.entry(*slot).or_default().push(purpose),
            Expr::Cast(Int::BOOL, operand) => self.add(operand, TESTED),
            Expr::Select(parts) => {
                parts.iter().zip([TESTED, purpose, purpose]).for_each(|(part, used)| self.add(part, used))
            }
            &Expr::Binary(operator, int, ref operands) if operator.is_comparison() => {
                for (side, is_left) in [(0, true), (1, false)] {
                    let compared = operands[1 - side].constant().map(|constant| Use::Compared {
                        operator,
                        int,
                        constant,
                        is_left,
                    });
                    self.add(&operands[side], compared.unwrap_or(Use::Other));
                }
            }
            _ => expr.children().iter().for_each(|child| self.add(child, Use::Other)),
        }
    }

    fn sample(&self, chosen: SlotId, (least, most): (i64, i64)) -> Sample {
        let mut open = vec![chosen];
        let mut seen = FxHashSet::from_iter([chosen]);
        let mut comparisons = Vec::new();
        let mut is_exact = true;
        while let Some(slot) = open.pop() {
            for &purpose in self.uses.get(&slot).into_iter().flatten() {
                match purpose {
                    Use::CopiedTo(copy) => open.extend(seen.insert(copy).then_some(copy)),
                    Use::Compared { operator, int, constant, is_left } => {
                        comparisons.push((operator, int, constant, is_left))
                    }
                    Use::Other => is_exact = false,
                }
            }
        }
        if !is_exact && most.abs_diff(least) < MOST_ENUMERATED {
            return Sample { values: (least..=most).collect(), is_exact: true };
        }
        let others = self.constants.iter().map(|pair| pair.1).take(if is_exact { 0 } else { MOST_CONSTANTS });
        let centres = comparisons.iter().map(|comparison| comparison.2).chain(others).chain([0]);
        let near = centres.flat_map(|centre| [centre.wrapping_sub(1), centre, centre.wrapping_add(1)]);
        let mut values: Vec<i64> = near.filter(|value| (least..=most).contains(value)).collect();
        values.sort_by_key(|&value| (value.unsigned_abs(), value < 0));
        values.dedup();
        let mut classes = FxHashSet::default();
        values.retain(|&value| {
            let outcomes = comparisons.iter().map(|&(operator, int, constant, is_left)| {
                if is_left { operator.apply(int, value, constant) } else { operator.apply(int, constant, value) }
            });
            !is_exact || classes.insert(outcomes.collect::<Vec<_>>())
        });
        Sample { values, is_exact }
    }
}
