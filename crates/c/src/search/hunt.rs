//! Random runs that store no states. They prove nothing, but reach faults that lie behind many threads or long loops.

use fastrand::Rng;
use smallscope_core::{Budget, Stop};

use super::ending::Motions;
use crate::code::Code;
use crate::explain::{Flaw, Turn, Witness};
use crate::machine::{Blocker, Machine, Names, Outcome, Rules};

/// Every other run is kept short, since one that never ends would take all the effort.
const SHORT_RUN: u64 = 50_000;
/// So that the axioms can be checked.
const MOST_WEAK_TURNS: usize = 400;
const MOST_TURNS: usize = 2_000_000;
/// After so many threads in a row could not move, all are tried in turn.
const MOST_GUESSES: usize = 16;
/// What it costs to set up a machine.
const WORK_PER_RUN: u64 = 4000;
const WORK_PER_POLL: u64 = 20_000;

pub(super) struct Hunter<'h> {
    pub code: &'h Code,
    pub budget: &'h Budget,
    pub seeks_deadlocks: bool,
    /// Also the seed of the next.
    pub runs: u64,
    pub work: u64,
}

impl Hunter<'_> {
    pub fn hunt(&mut self, rules: &Rules, effort: u64) -> Result<Option<Witness>, Stop> {
        let end = self.work.saturating_add(effort);
        let rules = Rules { is_single_run: true, ..rules.clone() };
        while self.work < end {
            let (mut machine, _) = Machine::new(self.code, rules.clone(), Names::new(self.code.statics.len()), None);
            let most = if self.runs.is_multiple_of(2) { SHORT_RUN } else { end - self.work };
            let mut turns = Vec::new();
            let flaw = self.run(&mut machine, most, &mut turns)?;
            self.runs += 1;
            self.work += WORK_PER_RUN + machine.work + (machine.bytes() / 16) as u64;
            if let Some(flaw) = flaw {
                return Ok(Some(Witness { rules, names: machine.names, turns, flaw }));
            }
        }
        Ok(None)
    }

    fn run(&self, machine: &mut Machine<'_>, effort: u64, turns: &mut Vec<Turn>) -> Result<Option<Flaw>, Stop> {
        // Ranges of `u32`, since those of `usize` give other numbers on other word sizes.
        let mut random = Rng::with_seed(self.runs);
        let steps_per_switch = [1, 1, 2, 4, 16, 256][random.u32(0..6) as usize];
        let starts_all_first = random.u32(0..4) != 0;
        let favours_main = random.bool();
        machine.choices.random = Some(random.fork());
        let most_turns = if self.code.is_weak { MOST_WEAK_TURNS } else { MOST_TURNS };
        let mut active = vec![0];
        let mut preferred = None;
        let mut misses = 0;
        let mut next_poll = 0;
        while machine.work < effort && turns.len() < most_turns && !active.is_empty() {
            if machine.work >= next_poll {
                next_poll = machine.work + WORK_PER_POLL;
                self.budget.poll().and_then(|()| self.budget.hold(machine.bytes()))?;
            }
            let position =
                if misses < MOST_GUESSES { random.u32(0..active.len() as u32) as usize } else { misses % active.len() };
            let favoured = (favours_main && random.u32(0..4) == 0).then_some(0);
            let thread = preferred.take().or(favoured).filter(|_| misses < MOST_GUESSES).unwrap_or(active[position]);
            if thread == active[position] && !machine.header(thread).is_some_and(|header| header.status.is_active()) {
                active.swap_remove(position);
                misses = misses.min(MOST_GUESSES);
                continue;
            }
            let count = machine.thread_count();
            machine.choices.set(&[]);
            let outcome = machine.take_step(thread);
            let turn = Turn { thread, choices: machine.choices.taken() };
            match outcome {
                Outcome::Moved => {
                    machine.keep();
                    turns.push(turn);
                    active.extend(count..machine.thread_count());
                    let stays =
                        (starts_all_first && machine.thread_count() > count) || random.u32(0..steps_per_switch) != 0;
                    preferred = stays.then_some(thread);
                    misses = 0;
                    continue;
                }
                Outcome::Failed(fault) => return Ok(Some(Flaw::Fault(turn, fault))),
                Outcome::Blocked(Blocker::Mutex(owner)) => preferred = Some(owner),
                _ => {}
            }
            machine.roll_back();
            misses += 1;
            if misses > MOST_GUESSES + active.len() {
                return Ok(self.judge_standstill(machine));
            }
        }
        Ok(None)
    }

    fn judge_standstill(&self, machine: &mut Machine<'_>) -> Option<Flaw> {
        let mut motions = Motions::default();
        machine.choices.random = None;
        motions.observe(machine);
        let stuck = (self.seeks_deadlocks && !motions.any_moves()).then(|| motions.stuck(machine))?;
        (!stuck.is_empty()).then_some(Flaw::Stuck(stuck))
    }
}
