//! Copies of the machine that step a large search's waiting states on all threads.
//!
//! A machine learns as it runs: of strings, writes and inputs. What a copy found while it learnt anything is dropped, and
//! found again by the machine itself.

use smallscope_core::{Stop, Workers, in_parallel};
use smallscope_explore::{Exhaustive, Outcome};

use super::system::GoSystem;
use crate::machine::Machine;

/// The same on any number of threads, so that the search is too.
const TASKS: usize = 32;
/// Each copy has a table of all strings.
const MOST_STRINGS: usize = 20_000;

#[derive(Default)]
pub(super) struct Scouts<'p> {
    machines: Vec<Machine<'p>>,
}

impl<'p> Scouts<'p> {
    /// Steps one batch. `None` if few states were waiting or a copy has learnt something, as another would then not pay.
    pub fn advance<'a>(
        &mut self,
        system: &mut GoSystem<'a, 'p>,
        search: &mut Exhaustive<GoSystem<'a, 'p>>,
        workers: &dyn Workers,
    ) -> Result<Option<Outcome<()>>, Stop> {
        if system.machine.string_count() > MOST_STRINGS {
            return Ok(None);
        }
        let tasks = search.tasks(TASKS);
        self.machines.retain(|machine| machine.knows_the_same_as(system.machine));
        self.machines.resize_with(self.machines.len().max(tasks.len()), || system.machine.copy());
        let GoSystem { properties, budget, .. } = *system;
        let has_limit = system.limit.is_some();
        let surveyed = in_parallel(workers, self.machines.iter_mut().zip(&tasks), |(machine, task)| {
            machine.restart();
            machine.work = 0;
            let mut scout = GoSystem::new(machine, properties, budget);
            let survey = search.survey(&mut scout, task);
            scout.stop.map_or(Ok((survey, scout.limit.is_some() && !has_limit)), Err)
        });
        // Asked first, since the machine may go on to learn something else with the same look.
        let have_learnt: Vec<bool> = self.machines.iter().map(|copy| !copy.knows_the_same_as(system.machine)).collect();
        let stored = search.states();
        let mut pays = tasks.len() > 1;
        let mut outcome = Outcome::Unfinished;
        for (index, surveyed) in surveyed.into_iter().enumerate() {
            let (mut survey, has_new_limit) = surveyed?;
            if have_learnt[index] || has_new_limit {
                pays = false;
                survey = search.survey(system, &tasks[index]);
            } else {
                system.machine.work += self.machines[index].work;
            }
            outcome = search.adopt(system, survey, budget).map_err(|stop| system.stop.unwrap_or(stop))?;
            if outcome != Outcome::Unfinished {
                break;
            }
        }
        if !pays {
            self.machines.clear();
        }
        system.stored_bytes += (search.states() - stored) * search.latest().len();
        system.stop.map_or(Ok(Some(outcome).filter(|outcome| pays || *outcome != Outcome::Unfinished)), Err)
    }
}
