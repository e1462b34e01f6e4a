//! The accesses that could race. Each begins a step and counts in the reduction, even if its value is sliced away.

use super::Model;
use crate::code::{Code, Op, Purpose, SlotId, Storage};

impl Op {
    /// Two such accesses never race. The code has fine steps, so only a section holds operations together.
    pub fn is_atomic(&self) -> bool {
        self.purpose != Purpose::Plain || self.continues
    }
}

impl Code {
    /// Whether it is a variable of the program's that two threads could reach.
    pub fn is_shareable(&self, slot: SlotId) -> bool {
        !self[slot].name.is_empty()
            && matches!(self.storage(slot), Storage::Global | Storage::Local { may_be_shared: true, .. })
    }
}

pub(super) fn find_watched(model: &mut Model) {
    #[derive(Clone, Default)]
    struct Uses {
        threads: u64,
        is_written: bool,
        is_plain: bool,
    }
    let Model { code, accesses, plans, is_watched, .. } = model;
    let may_race = |op: &Op, has_company: bool| has_company && op.purpose != Purpose::Await;
    let mut uses = vec![Uses::default(); code.slots.len()];
    for (number, (thread, plan)) in code.threads.iter().zip(&*plans).enumerate() {
        for (op, _) in thread.ops.iter().zip(&plan.has_company).filter(|(op, has_company)| may_race(op, **has_company))
        {
            let mut note = |slot: SlotId, writes: bool| {
                let uses = &mut uses[slot.index()];
                uses.threads |= 1 << number;
                uses.is_written |= writes;
                uses.is_plain |= !op.is_atomic();
            };
            accesses.reads(code, &op.action, |slot| note(slot, false));
            accesses.writes(code, &op.action, |slot| note(slot, true));
        }
    }
    for (slot, uses) in uses.iter().enumerate() {
        let is_contested = uses.threads.count_ones() > 1 && uses.is_written && uses.is_plain;
        is_watched[slot] = is_contested && code.is_shareable(SlotId::from_index(slot));
    }
    for (thread, plan) in code.threads.iter().zip(plans) {
        for (at, op) in thread.ops.iter().enumerate().filter(|&(at, op)| may_race(op, plan.has_company[at])) {
            let mut note = |slot: SlotId| plan.is_watched[at] |= is_watched[slot.index()];
            accesses.reads(code, &op.action, &mut note);
            accesses.writes(code, &op.action, &mut note);
        }
    }
}
