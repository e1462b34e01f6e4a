//! Which registers will be read again. The others are left out of a state, so states that differ only in them are one.

use super::{Op, Registers};

/// For each op, a bit for each register that is live before it.
#[derive(Default)]
pub(crate) struct Liveness {
    rows: Vec<u64>,
    width: usize,
}

impl Liveness {
    pub fn of(code: &[Op], registers: u32) -> Self {
        let width = (registers as usize).div_ceil(64);
        let mut liveness = Self { rows: vec![0; width * (code.len() + 1)], width };
        // A panic may jump to the epilogue from anywhere.
        let mut always = vec![0; width];
        for op in code {
            if let Op::RunDeferred { unwinding, kept } = *op {
                set(&mut always, kept, true);
                set(&mut always, Registers { start: unwinding, len: super::UNWINDING_WORDS }, true);
            }
        }
        let mut row = vec![0; width];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (position, op) in code.iter().enumerate().rev() {
                row.fill(0);
                for_each_successor(op, position, |next| include(&mut row, liveness.before(next)));
                transfer(op, &mut row);
                include(&mut row, &always);
                has_changed |= row != liveness.before(position);
                liveness.rows[position * width..][..width].copy_from_slice(&row);
            }
        }
        liveness
    }

    pub fn before(&self, position: usize) -> &[u64] {
        &self.rows[position * self.width..][..self.width]
    }
}

fn include(row: &mut [u64], other: &[u64]) {
    row.iter_mut().zip(other).for_each(|(bits, more)| *bits |= more);
}

fn set(row: &mut [u64], registers: Registers, is_live: bool) {
    for register in registers.range() {
        let bits = &mut row[register / 64];
        let bit = 1 << (register % 64);
        *bits = if is_live { *bits | bit } else { *bits & !bit };
    }
}

pub(super) fn for_each_successor(op: &Op, position: usize, mut visit: impl FnMut(usize)) {
    match op {
        Op::Return(_) | Op::Unsupported(_) => {}
        Op::Jump(target) => visit(*target as usize),
        Op::JumpIf { target, .. } => [*target as usize, position + 1].into_iter().for_each(visit),
        Op::Select { cases, default } => {
            let targets = cases.iter().map(|case| case.target).chain(default.map(|(target, _)| target));
            targets.for_each(|target| visit(target as usize));
        }
        _ => visit(position + 1),
    }
}

/// Turns what is live after `op` into what is live before it.
fn transfer(op: &Op, row: &mut [u64]) {
    let one = Registers::one;
    let none = Registers::default();
    let (written, read) = match *op {
        Op::Fill { to, .. } => (to, [none, none]),
        Op::Move { to, from } => (Registers { start: to, ..from }, [from, none]),
        Op::Binary { to, left, right, .. } => (one(to), [one(left), one(right)]),
        Op::Convert { to, from, .. } | Op::Offset { to, pointer: from, .. } => (one(to), [one(from), none]),
        Op::Jump(_) | Op::RunDeferred { .. } | Op::Forget { .. } | Op::Unsupported(_) => (none, [none, none]),
        Op::JumpIf { condition, .. } => (none, [one(condition), none]),
        Op::New { to, .. } | Op::Globals { to } => (one(to), [none, none]),
        Op::Element { to, slice, index, .. } => (one(to), [Registers { start: slice, len: 2 }, one(index)]),
        Op::Load { to, pointer, .. } => (to, [one(pointer), none]),
        Op::Store { pointer, from, .. } => (none, [one(pointer), from]),
        Op::Call { arguments, results, .. } => (results, [arguments, none]),
        Op::Go { arguments, .. } | Op::Defer { arguments, .. } | Op::Return(arguments) => (none, [arguments, none]),
        Op::Select { ref cases, .. } => {
            for case in cases {
                set(row, case.value, case.sends);
                set(row, one(case.channel), true);
            }
            return;
        }
    };
    set(row, written, false);
    read.into_iter().for_each(|registers| set(row, registers, true));
}
