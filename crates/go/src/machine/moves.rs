//! What a parked goroutine can do, and what it would touch.

use super::heap::{Pointer, Word};
use super::state::{Goroutine, State};
use super::{Halt, Machine};
use crate::program::{Builtin, Callee, ClockBuiltin, Op, Program, Registers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Does the op that it is parked at.
    Proceed,
    Choose(u32),
    /// A case of a `select` that needs no partner.
    Case(u32),
    Default,
    /// Sends by `case` to a member of `partner`, which receives by its case `other`.
    Meet {
        case: u32,
        partner: u32,
        other: u32,
    },
}

impl Action {
    pub fn partner(self) -> Option<usize> {
        if let Self::Meet { partner, .. } = self { Some(partner as usize) } else { None }
    }
}

impl State {
    /// Adds the actions of a member of a group. A meeting is listed for the sender only.
    pub fn actions(&self, program: &Program, index: usize, actions: &mut Vec<Action>) {
        if !self.tempo.is_urgent {
            return self.offers(program, index, actions);
        }
        if self.is_woken(program, &self.groups[index]) {
            self.solo_cases(program, &self.groups[index], |action| actions.push(action));
        }
    }

    /// What it could do if nobody had to go first.
    fn offers(&self, program: &Program, index: usize, actions: &mut Vec<Action>) {
        let group = &self.groups[index];
        match *group.op(program) {
            Op::Select { .. } => {
                self.solo_cases(program, group, |action| actions.push(action));
                self.meetings(program, index, actions);
            }
            Op::Call { callee: Callee::Builtin(Builtin::Choose, _), arguments, .. } => {
                actions.extend((0..group.get(arguments.start).int().max(1) as u32).map(Action::Choose));
            }
            Op::Call { callee: Callee::Builtin(Builtin::Await(_), _), arguments, .. }
                if !self.is_clear(group.get(arguments.start)) => {}
            Op::Call { callee: Callee::Builtin(Builtin::Clock(ClockBuiltin::Settle), _), .. }
                if !self.tempo.is_idle => {}
            _ if self.next_timer(program, group).is_some_and(|time| !self.can_wait(time)) => {}
            _ => actions.push(Action::Proceed),
        }
    }

    pub(super) fn is_clear(&self, flag: Word) -> bool {
        flag.as_pointer().is_none_or(|flag| self.heap.int(flag, 0) == 0)
    }

    /// For each group, whether it can take part in a step, now or when time has passed.
    pub fn movable(&self, program: &Program) -> Vec<bool> {
        let mut movable = vec![false; self.groups.len()];
        let mut actions = Vec::new();
        for index in 0..self.groups.len() {
            actions.clear();
            self.offers(program, index, &mut actions);
            let group = &self.groups[index];
            movable[index] |=
                !actions.is_empty() || group.clock_call(program).is_some() || self.waits_for_timer(program, group);
            actions.iter().filter_map(|action| action.partner()).for_each(|partner| movable[partner] = true);
        }
        movable
    }
}

impl Goroutine {
    /// Visits the objects that its next op works on. False if that may be any.
    pub(super) fn touches(&self, program: &Program, mut visit: impl FnMut(Pointer)) -> bool {
        let mut visit_all = |registers: Registers| {
            self.read(registers).iter().filter_map(|word| word.as_pointer()).for_each(&mut visit)
        };
        match *self.op(program) {
            Op::Load { pointer, .. } | Op::Store { pointer, .. } => visit_all(Registers::one(pointer)),
            Op::Select { ref cases, .. } => cases.iter().for_each(|case| visit_all(Registers::one(case.channel))),
            Op::Call { callee: Callee::Builtin(Builtin::Clock(ClockBuiltin::Sleep), _), .. } => {}
            Op::Call { callee: Callee::Builtin(builtin, _), arguments, .. } => {
                visit_all(arguments);
                return match builtin {
                    Builtin::Step(_) | Builtin::Clock(ClockBuiltin::Expire) => {
                        self.get(arguments.end() - 1) != Word::ZERO
                    }
                    // They follow the pointers in their operands.
                    Builtin::Describable | Builtin::Reflect(_) => false,
                    _ => true,
                };
            }
            _ => {}
        }
        true
    }
}

impl Machine<'_> {
    /// Takes the mover out of its group, and does all of an action that is not an op to execute.
    pub(super) fn begin(&mut self, group: usize, action: Action) -> Result<Goroutine, Halt> {
        let groups = self.state.groups.len();
        let mut mover = self.state.take(group, &mut self.spare);
        if self.program.has_timers {
            self.wait_for(&mover, action);
        }
        let done = match action {
            Action::Proceed => Ok(mover.top().position),
            Action::Choose(value) => {
                self.record(&mover, |_| None);
                if let Op::Call { results, .. } = mover.op(self.program) {
                    mover.write(results.start, &[Word::Int(value.into())]);
                }
                Ok(mover.top().position + 1)
            }
            Action::Meet { case, partner, other } => {
                let has_shifted = self.state.groups.len() < groups && partner as usize > group;
                let mut receiver = self.state.take(partner as usize - usize::from(has_shifted), &mut self.spare);
                let next = self.meet(&mover, case, &mut receiver, other);
                self.ready.push_back(receiver);
                Ok(next)
            }
            Action::Case(_) | Action::Default => self.solo_case(&mut mover, action),
        };
        match done {
            Ok(position) => mover.jump(position),
            Err(trap) => self.handle(&mut mover, trap).map(drop)?,
        }
        Ok(mover)
    }
}
