//! Which values a verdict can depend on: those that reach a branch, an address, a check or the library. The others,
//! such as a counter that is only printed, are not computed in a search. Their accesses to memory still happen.
//!
//! This is the least solution of strong liveness, over registers, results, and the statics that are only used by name.

use rustc_hash::FxHashSet;

use crate::code::{Action, Code, Intrinsic, Operand, Register, Routine};
use crate::integer::Operator;
use crate::pointer;
use crate::scalar::Scalar;

/// What is known to matter, across functions.
struct Needs {
    statics: FxHashSet<u32>,
    results: Vec<bool>,
    parameters: Vec<Vec<bool>>,
    has_grown: bool,
}

/// `exposed` are the statics that may be read without being named.
pub(super) fn mark(code: &mut Code, exposed: FxHashSet<u32>) {
    let results = code.routines.iter().map(|routine| routine.is_pointed_at).collect();
    let parameters = code.routines.iter().map(|routine| vec![false; routine.parameters as usize]).collect();
    let mut needs = Needs { statics: exposed, results, parameters, has_grown: true };
    for routine in &mut code.routines {
        routine.live = vec![0; (routine.ops.len() + 1) * routine.words_per_op()];
    }
    while std::mem::take(&mut needs.has_grown) {
        for (index, routine) in code.routines.iter_mut().enumerate().rev() {
            while sweep(routine, index, &mut needs) {}
            for parameter in (0..routine.parameters).filter(|&parameter| routine.is_live(0, parameter)) {
                needs.has_grown |= !std::mem::replace(&mut needs.parameters[index][parameter as usize], true);
            }
        }
    }
}

struct Registers(Vec<u64>);

impl Registers {
    fn has(&self, register: Register) -> bool {
        self.0[register as usize / 64] >> (register % 64) & 1 == 1
    }

    /// Whether it was there.
    fn take(&mut self, register: Register) -> bool {
        let was_there = self.has(register);
        self.0[register as usize / 64] &= !(1 << (register % 64));
        was_there
    }

    fn add(&mut self, operands: impl IntoIterator<Item = Operand>) {
        for operand in operands {
            if let Operand::Register(register) = operand {
                self.0[register as usize / 64] |= 1 << (register % 64);
            }
        }
    }
}

/// One pass from the end. Tells whether anything changed.
fn sweep(routine: &mut Routine, index: usize, needs: &mut Needs) -> bool {
    let width = routine.words_per_op();
    let mut always = Registers(vec![0; width]);
    always.add(routine.holders.iter().copied().map(Operand::Register));
    let mut live = Registers(vec![0; width]);
    let mut has_changed = false;
    for (at, op) in routine.ops.iter_mut().enumerate().rev() {
        let successors = match op.action {
            Action::Jump { target } => [Some(target as usize), None],
            Action::Unless { target, .. } => [Some(target as usize), Some(at + 1)],
            Action::Return { .. } | Action::Unmodelled(_) => [None, None],
            _ => [Some(at + 1), None],
        };
        live.0.clone_from(&always.0);
        for next in successors.into_iter().flatten() {
            live.0.iter_mut().zip(&routine.live[next * width..]).for_each(|(word, more)| *word |= more);
        }
        op.is_idle = !transfer(&op.action, &mut live, index, needs);
        let before = &mut routine.live[at * width..][..width];
        has_changed |= *before != live.0;
        before.copy_from_slice(&live.0);
    }
    has_changed
}

/// Turns what is live after an action into what is live before it. Tells whether its value matters.
fn transfer(action: &Action, live: &mut Registers, routine: usize, needs: &mut Needs) -> bool {
    let mut pure = |to, operands: &[Operand], may_fail: bool| {
        let matters = live.take(to) || may_fail;
        live.add(operands.iter().copied().filter(|_| matters));
        matters
    };
    match *action {
        Action::Move { to, from } | Action::Convert { to, from, .. } => return pure(to, &[from], false),
        Action::Binary { to, operator, scalar, left, right } => {
            return pure(to, &[left, right], may_fail(operator, scalar, right));
        }
        Action::Offset { to, pointer, index, bound, .. } => return pure(to, &[pointer, index], bound != 0),
        Action::Intrinsic {
            to,
            which: Intrinsic::Maths(_) | Intrinsic::Between | Intrinsic::Opaque,
            ref arguments,
        } => {
            return pure(to, arguments, false);
        }
        Action::Intrinsic { to, which: Intrinsic::Print { mask }, ref arguments } => {
            let matters = live.take(to);
            live.add(
                (0..)
                    .zip(arguments)
                    .filter(|&(bit, _)| matters || mask >> bit.min(63) & 1 == 1 || bit > 63)
                    .map(|(_, &it)| it),
            );
            return matters;
        }
        Action::Intrinsic { to, ref arguments, .. } => _ = pure(to, arguments, true),
        Action::Atomic { to, ref arguments, .. } => {
            let matters = live.take(to);
            live.add(arguments.iter().copied());
            return matters;
        }
        Action::Load { to, cell } => {
            let matters = live.take(to);
            live.add([cell.address]);
            needs.has_grown |= cell.root.is_some_and(|root| matters && needs.statics.insert(root));
            return matters;
        }
        Action::Store { from, cell } => {
            let matters = cell.root.is_none_or(|root| needs.statics.contains(&root));
            live.add([cell.address].into_iter().chain(matters.then_some(from)));
            return matters;
        }
        Action::Check { flag, value, .. } => {
            live.add([Operand::Register(flag)]);
            return live.has(value);
        }
        Action::Call { to, callee, ref arguments } => {
            let is_used = to.is_some_and(|to| live.take(to));
            let known = if let Operand::Constant(address) = callee { pointer::routine(address) } else { None };
            let known = known.filter(|&index| index < needs.results.len());
            needs.has_grown |=
                known.is_some_and(|index| is_used && !std::mem::replace(&mut needs.results[index], true));
            let is_needed =
                |position: usize| known.is_none_or(|index| needs.parameters[index].get(position) == Some(&true));
            live.add(arguments.iter().enumerate().filter(|&(position, _)| is_needed(position)).map(|(_, &it)| it));
            live.add([callee]);
        }
        Action::Return { value } => live.add(value.filter(|_| needs.results[routine])),
        Action::Reserve { size: operand, .. } | Action::Unless { test: operand, .. } => live.add([operand]),
        Action::PerThread { to, .. } => _ = live.take(to),
        Action::Release { .. }
        | Action::Typed { .. }
        | Action::Jump { .. }
        | Action::Lap { .. }
        | Action::Unmodelled(_) => {}
    }
    true
}

fn may_fail(operator: Operator, scalar: Scalar, right: Operand) -> bool {
    match (scalar, right) {
        (Scalar::Int(int), Operand::Constant(right)) => operator.may_fail_with(int, right),
        (Scalar::Int(_), _) => operator.divides() || operator.shifts(),
        _ => false,
    }
}
