//! Proves that goroutines wait for ever, even while others run.

use smallscope_core::{Budget, Stop};
use smallscope_explore::{Exhaustive, Outcome, Reduction};

use super::system::{GoSystem, Watch};
use crate::Properties;
use crate::machine::{Machine, Reach, Role, State};
use crate::program::EntryKind;

/// How a group is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It never moves again.
    Blocked,
    /// The entry has returned. It waits for a timer time after time, and never ends.
    Ticking,
    /// It is the entry, and goes round a loop that it never leaves.
    Polling,
}

/// The groups that are stuck in every schedule from `state`, as far as `most_work` for each can show. Without a limit,
/// the state must be in an end, and an entry that polls is looked for too. The machine is left in any state.
pub(super) fn stuck_groups(
    machine: &mut Machine,
    state: &State,
    most_work: Option<u64>,
    budget: &Budget,
) -> Result<Vec<(usize, Manner)>, Stop> {
    let program = machine.program;
    let movable = state.movable(program);
    let wakeable = Reach::wakeable(program, state, &movable);
    let is_standstill = !movable.contains(&true);
    let suspects: Vec<usize> =
        (0..state.groups.len()).filter(|&group| !machine.is_background(&state.groups[group])).collect();
    let is_main = machine.entry().kind == EntryKind::Main;
    let mut prover = Prover { machine, state, most_work: most_work.unwrap_or(u64::MAX), budget };
    let mut stuck = Vec::new();
    for &group in suspects.iter().filter(|&&group| !movable[group]) {
        let is_abandoned = !wakeable[group] && !program.may_exit;
        if is_standstill || is_abandoned || prover.is_never_freed(group, Watch::Moves)? {
            stuck.push((group, Manner::Blocked));
        }
    }
    if !stuck.is_empty() {
        return Ok(stuck);
    }
    match state.groups.iter().position(|group| group.role == Role::Entry) {
        // A `main` that has no way out of its loop, or that serves others in it, is meant to run for ever.
        Some(entry) if most_work.is_none() && (!is_main || state.groups[entry].can_return(program)) => {
            let watch = if is_main { Watch::EndsOrCommunicates } else { Watch::Ends };
            stuck.extend(prover.is_never_freed(entry, watch)?.then_some((entry, Manner::Polling)));
        }
        None if program.has_timers => {
            let is_due_for_proof =
                |group: &usize| most_work.is_none() || state.waits_for_timer(program, &state.groups[*group]);
            for group in suspects.into_iter().filter(is_due_for_proof) {
                stuck.extend(
                    prover.is_never_freed(group, Watch::EndsOrStopsTicking)?.then_some((group, Manner::Ticking)),
                );
            }
        }
        _ => {}
    }
    Ok(stuck)
}

struct Prover<'a, 'p> {
    machine: &'a mut Machine<'p>,
    state: &'a State,
    most_work: u64,
    budget: &'a Budget,
}

impl Prover<'_, '_> {
    fn is_never_freed(&mut self, group: usize, watch: Watch) -> Result<bool, Stop> {
        let end = self.machine.work.saturating_add(self.most_work);
        self.machine.state.copy_from(self.state);
        self.machine.state.groups[group].role = Role::Watched;
        let mut system = GoSystem::new(self.machine, Properties::ALL, self.budget).watching(watch);
        let mut search = Exhaustive::new(&mut system, Reduction::Stubborn);
        while system.machine.work < end {
            match system.advance(&mut search)? {
                Outcome::Unfinished if system.machine.ran_as_assumed() => {}
                outcome => return Ok(outcome == Outcome::Complete && system.machine.ran_as_assumed()),
            }
        }
        Ok(false)
    }
}
