//! Proves that goroutines wait for ever, even while others run.

use smallscope_core::{Budget, Stop};
use smallscope_explore::{Exhaustive, Outcome, Reduction};

use super::system::GoSystem;
use crate::Properties;
use crate::machine::{Machine, Reach, Role, State};

/// The groups that no schedule from `state` moves again, as far as `most_work` for each can show. Once the entry has
/// returned, also those that wait for a timer time after time and never end. The machine is left in any state.
pub(super) fn stuck_groups(
    machine: &mut Machine,
    state: &State,
    most_work: u64,
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    let movable = state.movable(machine.program);
    let wakeable = Reach::wakeable(machine.program, state, &movable);
    let is_standstill = !movable.contains(&true);
    let mut stuck = Vec::new();
    for group in (0..state.groups.len()).filter(|&group| !movable[group]) {
        let is_abandoned = !wakeable[group] && !machine.program.may_exit;
        if is_standstill || is_abandoned || is_never_freed(machine, state, group, most_work, budget)? {
            stuck.push(group);
        }
    }
    if stuck.is_empty() && state.groups.iter().all(|group| group.role != Role::Entry) {
        for group in
            (0..state.groups.len()).filter(|&group| state.waits_for_timer(machine.program, &state.groups[group]))
        {
            stuck.extend(is_never_freed(machine, state, group, most_work, budget)?.then_some(group));
        }
    }
    Ok(stuck)
}

fn is_never_freed(
    machine: &mut Machine,
    state: &State,
    group: usize,
    most_work: u64,
    budget: &Budget,
) -> Result<bool, Stop> {
    let end = machine.work.saturating_add(most_work);
    machine.state.copy_from(state);
    machine.state.groups[group].role = Role::Watched;
    let mut system = GoSystem::new(machine, Properties::ALL, budget);
    let mut search = Exhaustive::new(&mut system, Reduction::Stubborn);
    while system.machine.work < end {
        match system.advance(&mut search)? {
            Outcome::Unfinished => {}
            outcome => return Ok(outcome == Outcome::Complete && system.machine.ran_as_assumed()),
        }
    }
    Ok(false)
}
