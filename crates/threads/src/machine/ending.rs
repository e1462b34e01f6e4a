//! What has become of each thread where no schedule leads on.

use smallscope_explore::{End, Successors, System};

use super::{Ending, Machine};
use crate::code::{Action, Expr};
use crate::syntax::ast::Type;

fn members(set: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |thread| set >> thread & 1 == 1)
}

impl Machine<'_> {
    /// Leaves the first state of the end entered.
    pub(super) fn ending(&mut self, end: &End<'_, u64>) -> Ending {
        let serving = if end.spins() { self.serving_threads(end) } else { 0 };
        let count = self.enter(end.first());
        let has_exited =
            self.model.code.exited.is_some_and(|flag| self.packing.slots[flag.index()].get(&self.state) != 0);
        let is_alive = |&thread: &usize| !matches!(self.action(thread), Action::Unborn | Action::End);
        let alive = (0..count).filter(is_alive).fold(0, |set, thread| set | 1 << thread);
        let waiting = if has_exited { self.locked_out(alive) } else { alive & !serving };
        let is_stuck = members(waiting).any(|thread| !self.model.code.threads[thread].only_watches);
        Ending { waiting, is_stuck, spins: end.spins() && !has_exited }
    }

    /// The threads that pass the top of an endless loop somewhere in an end.
    fn serving_threads(&mut self, end: &End<'_, u64>) -> u64 {
        let mut serving = 0;
        let mut successors = Successors::default();
        for state in end.states() {
            for thread in 0..self.enter(state) {
                if serving >> thread & 1 == 0 && matches!(self.action(thread), Action::Iteration) {
                    successors.clear();
                    self.step(thread, &mut successors);
                    serving |= u64::from(!successors.is_empty()) << thread;
                }
            }
        }
        serving
    }

    /// The end of the process may well find threads waiting, but not for a mutex that no one could ever have released.
    fn locked_out(&self, alive: u64) -> u64 {
        let ended_workers = !self.unfinished & !1;
        let mut set = alive;
        let may_go_on =
            |set: u64, thread| self.awaited_owner(thread).is_none_or(|owner| (set | ended_workers) >> owner & 1 == 0);
        while let Some(thread) = members(set).find(|&thread| may_go_on(set, thread)) {
            set &= !(1 << thread);
        }
        set
    }

    /// The holder of the mutex that a thread waits for.
    fn awaited_owner(&self, thread: usize) -> Option<usize> {
        let op = &self.model.code.threads[thread].ops[self.stop(thread).guard?.0];
        let (true, Action::Wait(is_free)) = (op.acquires, &op.action) else { return None };
        let [Expr::Load(mutex), _] = is_free.children() else { return None };
        let (slot, _) = mutex.target(0, &mut self.memory_of(&self.state)).ok()?;
        let handle = usize::try_from(self.packing.slots[slot.index()].get(&self.state)).ok()?;
        handle.checked_sub(1).filter(|&owner| self.model.code[slot].ty == Type::Mutex && owner < self.programs.len())
    }
}
