//! Every schedule with few preemptions (Musuvathi and Qadeer, "Iterative context bounding for systematic testing of
//! multithreaded programs", 2007). It is something definite to say of a search that cannot finish. It also tries every
//! thread in every state, so it meets the races that a reduced search puts off while it follows one endless thread.

use smallscope_core::{Budget, Stop};
use smallscope_explore::{End, Exhaustive, Expense, Finding, Outcome, Reduction, Successors, System};

use super::explorer::Explorer;
use crate::explain::Flaw;

const STATES_PER_LOOK: usize = 32;
/// A state ends with the thread that moved last and the preemptions that are left.
const TRAILER: usize = 2;

struct Bounded<'b, 'c> {
    explorer: &'b mut Explorer<'c>,
    bound: u32,
    /// Of the entered state: the thread that moved last, if it can go on, and the preemptions that are left.
    running: Option<usize>,
    left: u32,
}

/// Raises `covered` for as long as the effort lasts, unless it finds a flaw. Its moves are the explorer's.
pub(super) fn cover(
    explorer: &mut Explorer<'_>,
    effort: u64,
    covered: &mut Option<u32>,
    budget: &Budget,
) -> Result<Option<Finding<Flaw>>, Stop> {
    let end = explorer.machine.work.saturating_add(effort);
    loop {
        let bound = covered.map_or(0, |bound| bound + 1);
        let mut system = Bounded { explorer, bound, running: None, left: 0 };
        let mut search = Exhaustive::new(&mut system, Reduction::None);
        loop {
            match search.run(&mut system, search.states() + STATES_PER_LOOK, budget)? {
                Outcome::Found(finding) => return Ok(Some(finding)),
                _ if system.explorer.machine.work > end => return Ok(None),
                Outcome::Unfinished => {}
                Outcome::Complete | Outcome::Cut => break,
            }
        }
        if !explorer.has_followed_every_step() {
            return Ok(None);
        }
        *covered = Some(bound);
    }
}

impl System for Bounded<'_, '_> {
    type Word = u32;
    type Fault = Flaw;

    fn initial(&mut self) -> Vec<u32> {
        let mut state = self.explorer.initial();
        state.extend([0, self.bound]);
        state
    }

    fn enter(&mut self, state: &[u32]) -> usize {
        let (state, trailer) = state.split_at(state.len() - TRAILER);
        let threads = self.explorer.enter(state);
        self.running = self.explorer.can_move(trailer[0]).then_some(trailer[0] as usize);
        self.left = trailer[1];
        threads
    }

    fn step(&mut self, thread: usize, successors: &mut Successors<u32, Flaw>) {
        let left = self.left.checked_sub(u32::from(self.running.is_some_and(|running| running != thread)));
        self.explorer.step_with(thread, successors, |machine, successors| match left {
            Some(left) => successors.push_with(|words| {
                machine.encode(words);
                words.extend([thread as u32, left]);
            }),
            None => successors.cut(),
        });
    }

    fn expense(&self) -> Expense {
        self.explorer.expense()
    }

    fn judge_end(&mut self, end: End<'_, u32>) -> Option<Flaw> {
        let states: Vec<&[u32]> = end.states().map(|state| &state[..state.len() - TRAILER]).collect();
        self.explorer.judge_states(&states, end.spins())
    }
}
