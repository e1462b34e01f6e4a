//! Slices away what no verdict depends on, and merges what no other thread can see into the step before it.

use super::{Accesses, Assertions, Model, Role};
use crate::code::{Action, Code, ENTRY, Expr, Fault, Place, SlotId, Storage, Thread, UNBORN, UNSET};
use smallscope_c::integer::Operator;

pub(super) fn unsettable_slots(code: &Code, accesses: &Accesses) -> Vec<bool> {
    let mut may_be_unset: Vec<bool> = code.slots.iter().map(|slot| slot.initial == UNSET).collect();
    for op in code.ops().filter(|op| matches!(op.action, Action::Set(_, Expr::Const(UNSET) | Expr::OrUnset(_)))) {
        accesses.writes(code, &op.action, |slot| may_be_unset[slot.index()] = true);
    }
    may_be_unset
}

/// Returns, per slot, whether it is relevant. So is a counter that may grow without end, even if nothing depends on it,
/// so that the search owns up to not having seen its end.
pub(super) fn find_idle_ops(model: &mut Model, assertions: Assertions) -> Vec<bool> {
    let Model { code, accesses, plans, may_be_unset, .. } = model;
    let mut assignments = vec![Vec::new(); code.slots.len()];
    let mut needed = Vec::new();
    for (number, thread) in code.threads.iter().enumerate() {
        plans[number].is_idle = vec![true; thread.ops.len()];
        for (at, (op, is_in_loop)) in thread.ops.iter().zip(in_loops(thread)).enumerate() {
            match &op.action {
                Action::Check(_, Fault::Assertion | Fault::DeadlockAssertion) if assertions == Assertions::Ignored => {}
                Action::Set(Place::Slot(slot), value)
                    if !(can_fail(value, may_be_unset) || is_in_loop && may_grow(value)) =>
                {
                    assignments[slot.index()].push((number, at));
                }
                Action::Choose(slot, _) => assignments[slot.index()].push((number, at)),
                _ => needed.push((number, at)),
            }
        }
    }
    let mut is_relevant = vec![false; code.slots.len()];
    let mut need = |slot: SlotId, needed: &mut Vec<_>| {
        is_relevant[slot.index()] = true;
        needed.append(&mut assignments[slot.index()]);
    };
    code.exited.into_iter().for_each(|exited| need(exited, &mut needed));
    while let Some((number, at)) = needed.pop() {
        plans[number].is_idle[at] = false;
        let action = &code.threads[number].ops[at].action;
        accesses.reads(code, action, |slot| need(slot, &mut needed));
        accesses.writes(code, action, |slot| need(slot, &mut needed));
    }
    is_relevant
}

fn can_fail(expr: &Expr, may_be_unset: &[bool]) -> bool {
    match expr {
        Expr::Load(Place::At(..)) | Expr::Bounded(..) | Expr::Pointing(..) | Expr::OfText => true,
        Expr::Load(Place::Slot(slot)) => may_be_unset[slot.index()],
        Expr::OrUnset(load) => !load.children().is_empty(),
        Expr::Binary(operator, int, operands)
            if (operator.divides() || operator.shifts())
                && operands[1].constant().is_none_or(|right| operator.may_fail_with(*int, right)) =>
        {
            true
        }
        _ => expr.children().iter().any(|child| can_fail(child, may_be_unset)),
    }
}

fn may_grow(value: &Expr) -> bool {
    matches!(value, Expr::Binary(Operator::Add | Operator::Subtract | Operator::Multiply, ..))
}

/// Each loop as its first operation and its jump back to that.
pub(crate) fn loops(thread: &Thread) -> impl Iterator<Item = (usize, usize)> {
    thread.ops.iter().enumerate().filter_map(|(at, op)| match op.action {
        Action::Jump(head) if head <= at => Some((head, at)),
        _ => None,
    })
}

fn in_loops(thread: &Thread) -> Vec<bool> {
    let mut is_inside = vec![false; thread.ops.len()];
    loops(thread).for_each(|(head, back)| is_inside[head..=back].fill(true));
    is_inside
}

/// Per operation, whether another thread may have started by then.
pub(super) fn company(number: usize, thread: &Thread) -> Vec<bool> {
    let mut has_company = vec![number > 0; thread.ops.len()];
    let mut open: Vec<usize> =
        (0..thread.end()).filter(|&at| matches!(thread.ops[at].action, Action::Start(_))).collect();
    while let Some(at) = open.pop() {
        open.extend(thread.successors(at).filter(|&next| !std::mem::replace(&mut has_company[next], true)));
    }
    has_company
}

pub(super) fn find_roles(model: &mut Model, is_relevant: &[bool]) {
    #[derive(Clone, Default)]
    struct Uses {
        threads: u64,
        threads_in_company: u64,
        is_written_in_company: bool,
        is_computed: bool,
    }
    let code = &model.code;
    let mut uses = vec![Uses::default(); is_relevant.len()];
    for (number, at, action) in model.busy_ops() {
        let has_company = model.plans[number].has_company[at];
        let mut note = |slot: SlotId, writes: bool| {
            let uses = &mut uses[slot.index()];
            uses.threads |= 1 << number;
            uses.threads_in_company |= u64::from(has_company) << number;
            uses.is_written_in_company |= writes && has_company;
        };
        model.accesses.reads(code, action, |slot| note(slot, false));
        model.accesses.writes(code, action, |slot| note(slot, true));
        model.accesses.computed(code, action, |slot| uses[slot.index()].is_computed = true);
    }
    let roles = uses.iter().enumerate().map(|(slot, uses)| match code.storage(SlotId::from_index(slot)) {
        _ if !is_relevant[slot] => Role::Irrelevant,
        Storage::Argument => Role::Uncontended,
        _ if uses.threads.count_ones() == 1 && !uses.is_computed => Role::Own(uses.threads.trailing_zeros() as usize),
        _ if uses.is_written_in_company && uses.threads_in_company.count_ones() > 1 => Role::Contended,
        _ => Role::Uncontended,
    });
    model.roles = roles.collect();
}

/// A step stops before each group of operations that another thread can notice or hold up, and in every loop.
pub(super) fn find_stops(model: &mut Model, assertions: Assertions) {
    for (number, thread) in model.code.threads.iter().enumerate() {
        // A step that ends its run is dropped whole, so it must not take along what came before the failure.
        let ends_run = |at: usize| {
            assertions == Assertions::Final
                && matches!(thread.ops[at].action, Action::Check(_, fault) if fault.is_deliberate())
        };
        let mut is_visible: Vec<bool> =
            (0..thread.ops.len()).map(|at| ends_run(at) || is_visible(model, number, at)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..thread.end()).rev() {
                if !is_visible[at] && thread.successors(at).any(|next| thread.ops[next].continues && is_visible[next]) {
                    is_visible[at] = true;
                    has_changed = true;
                }
            }
        }
        let mut stops: Vec<bool> =
            thread.ops.iter().zip(is_visible).map(|(op, is_visible)| is_visible && !op.continues).collect();
        stops[UNBORN] = true;
        stops[ENTRY] = true;
        for (head, back) in loops(thread) {
            let leaves_line = |at: usize| thread.successors(at).any(|next| next != at + 1 && next <= back);
            let first = (head..=back).find(|&at| stops[at] || leaves_line(at));
            stops[head] |= !thread.ops[head].continues && !first.is_some_and(|first| stops[first]);
        }
        merge_iterations(thread, &model.plans[number].is_idle, &mut stops);
        model.plans[number].stops = stops;
    }
}

/// The top of an endless loop does nothing, so the first visible group after it need not be a step of its own.
fn merge_iterations(thread: &Thread, is_idle: &[bool], stops: &mut [bool]) {
    let mut is_target = vec![false; thread.ops.len()];
    for at in 0..thread.end() {
        thread.successors(at).filter(|&next| next != at + 1).for_each(|target| is_target[target] = true);
    }
    for iteration in (0..thread.end()).filter(|&at| matches!(thread.ops[at].action, Action::Iteration)) {
        let is_trivial = |at: usize| is_idle[at] || matches!(thread.ops[at].action, Action::Pass | Action::Call);
        let first = (iteration + 1..thread.end()).find(|&at| stops[at] || is_target[at] || !is_trivial(at));
        if let Some(first) = first.filter(|&at| !is_target[at] && !matches!(thread.ops[at].action, Action::Iteration)) {
            stops[first] = false;
        }
    }
}

fn is_visible(model: &Model, thread: usize, at: usize) -> bool {
    let action = &model.code.threads[thread].ops[at].action;
    let plan = &model.plans[thread];
    let mut is_visible = matches!(action, Action::Wait(_) | Action::Outgrown(_) | Action::Iteration | Action::End);
    if !plan.is_idle[at] && plan.has_company[at] {
        let mut note = |slot: SlotId| is_visible |= model.roles[slot.index()] == Role::Contended;
        model.accesses.reads(&model.code, action, &mut note);
        model.accesses.writes(&model.code, action, &mut note);
    }
    is_visible
}
