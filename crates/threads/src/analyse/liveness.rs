//! Where each of a thread's own slots will be read again. Elsewhere states that differ only in it are one state.

use super::steps::loops;
use super::{Model, Role};
use crate::code::{Action, Place, SlotId};

pub(super) fn find_live_slots(model: &mut Model) {
    for (number, thread) in model.code.threads.iter().enumerate() {
        let plan = &mut model.plans[number];
        let mut predecessors = vec![Vec::new(); thread.ops.len()];
        let mut reads = Vec::new();
        let mut note_use = |slot: SlotId, at: usize| {
            if model.roles[slot.index()] == Role::Own(number) {
                let (first, last) = plan.lifetimes.entry(slot).or_insert((at, at));
                *first = at.min(*first);
                *last = at.max(*last);
            }
        };
        for (at, op) in thread.ops.iter().enumerate() {
            thread.successors(at).for_each(|next| predecessors[next].push(at));
            if !plan.is_idle[at] {
                model.accesses.reads(&model.code, &op.action, |slot| reads.push((slot, at)));
                model.accesses.writes(&model.code, &op.action, |slot| note_use(slot, at));
            }
        }
        reads.retain(|(slot, _)| model.roles[slot.index()] == Role::Own(number));
        reads.sort_unstable();

        let is_choice = |at: usize| matches!(thread.ops[at].action, Action::Choose(..));
        let mut keeps_state: Vec<bool> = (0..thread.ops.len()).map(|at| plan.stops[at] || is_choice(at)).collect();
        loops(thread).for_each(|(head, _)| keeps_state[head] = true);
        let mut is_read_later = vec![false; thread.ops.len()];
        let mut latest_live: Vec<Option<SlotId>> = vec![None; thread.ops.len()];
        let mut open = Vec::new();
        for (slot, read) in reads {
            open.push(read);
            while let Some(at) = open.pop() {
                if latest_live[at].replace(slot) == Some(slot) {
                    continue;
                }
                note_use(slot, at);
                if keeps_state[at] {
                    plan.live.entry(at).or_default().push(slot);
                }
                for &before in &predecessors[at] {
                    match thread.ops[before].action {
                        Action::Set(Place::Slot(set), _) | Action::Choose(set, _) if set == slot => {
                            is_read_later[before] = true
                        }
                        _ => open.push(before),
                    }
                }
            }
        }
        for (at, op) in thread.ops.iter().enumerate() {
            if let Action::Choose(slot, _) = op.action {
                plan.is_idle[at] |= model.roles[slot.index()] == Role::Own(number) && !is_read_later[at];
            }
        }
    }
}
