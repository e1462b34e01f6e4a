//! A [`Team`] whose search goes to two CaDiCaLs, a half to each, once a call has met many conflicts.
//!
//! CaDiCaL cannot pass on what it has learned, so the halves are divided no further. Threads that are left over go on
//! with the team, which may refute the call sooner. A model only ever comes from CaDiCaL's rounds of equal effort, and so
//! is the same on any threads.

mod cadical;

use smallscope_core::{Budget, Stop, in_parallel};

use self::cadical::Successor;
use crate::cdcl::{Cdcl, TICKS_PER_POLL};
use crate::team::Team;
use crate::{Effort, Lit, Solver};

/// About ten seconds on a small formula, up to which the two are level. On a large one the team leads for longer.
const CONFLICTS_BEFORE: u64 = 150_000;
/// About a second, in CaDiCaL's ticks and in the team's.
const TICKS_PER_ROUND: i32 = 40 << 20;
/// A team of fewer threads than this would seldom be first.
const FEWEST_SPARE_THREADS: usize = 2;
/// How many times the team's memory is needed for the hand-over.
const GROWTH: usize = 6;
const MOST_BYTES: usize = 900 << 20;

pub(crate) struct Relay {
    team: Team,
    /// The call that has paused since it was handed over.
    call: Option<Call>,
    conflicts_before: u64,
    round: i32,
}

struct Call {
    assumptions: Vec<Lit>,
    /// One for each half that is not yet refuted.
    successors: Vec<Successor>,
    /// The ticks of the next round.
    round: i32,
    /// The ticks that have been granted and not yet spent.
    credit: u64,
    /// The team has found a model or been stopped, and so will refute nothing.
    is_team_done: bool,
    /// A member as it was at the hand-over, since spare threads change the team. It takes the next call.
    heir: Cdcl,
}

impl Call {
    /// The heir has just paused under the assumptions.
    fn new(mut heir: Cdcl, assumptions: &[Lit], round: i32) -> Self {
        let halves = heir.busiest_variable().map_or(vec![None], |divider| vec![Some(divider), Some(!divider)]);
        let successor = |half: Option<Lit>| Successor::new(&heir, assumptions.iter().copied().chain(half));
        let successors = halves.into_iter().map(successor).collect();
        Self { assumptions: assumptions.to_vec(), successors, round, credit: 0, is_team_done: false, heir }
    }
}

impl Default for Relay {
    fn default() -> Self {
        Self { team: Team::default(), call: None, conflicts_before: CONFLICTS_BEFORE, round: TICKS_PER_ROUND }
    }
}

enum Runner<'a> {
    Successor(&'a mut Successor),
    Team(&'a mut Team),
}

impl Relay {
    #[cfg(test)]
    pub fn eager(team: Team) -> Self {
        Self { team, call: None, conflicts_before: 1, round: 100 }
    }

    /// Ends a call that has been handed over.
    fn dismiss(&mut self) {
        if let Some(call) = self.call.take() {
            self.team.restart_with(call.heir);
        }
    }

    fn has_room(&self, budget: &Budget) -> bool {
        let bytes = self.team.bytes().saturating_mul(GROWTH);
        bytes < MOST_BYTES && budget.hold(bytes).is_ok()
    }

    /// Returns the verdict, if the round brings one. A model is checked and completed by the heir, which then has it.
    fn play_round(&mut self, call: &mut Call, effort: Effort<'_>) -> Result<Option<bool>, Stop> {
        let spare = effort.workers.count().saturating_sub(call.successors.len());
        let team = (spare >= FEWEST_SPARE_THREADS && !call.is_team_done).then_some(Runner::Team(&mut self.team));
        let polls = (call.round as u64 * spare as u64).div_ceil(TICKS_PER_POLL);
        let runners = call.successors.iter_mut().map(Runner::Successor).chain(team);
        let mut outcomes = in_parallel(effort.workers, runners, |runner| match runner {
            Runner::Successor(successor) => successor.search(call.round, effort.budget),
            Runner::Team(team) => team.advance(&call.assumptions, Effort { polls, ..effort }),
        });
        match outcomes.split_off(call.successors.len()).pop() {
            Some(Ok(Some(false))) => return Ok(Some(false)),
            Some(Ok(Some(true)) | Err(_)) => call.is_team_done = true,
            Some(Ok(None)) | None => {}
        }
        let verdicts = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
        if let Some(finder) = verdicts.iter().position(|&verdict| verdict == Some(true)) {
            let model = call.successors[finder].model(&call.heir);
            assert!(call.heir.solve(&model, effort.budget)?, "a model of the exported clauses extends to all");
            return Ok(Some(true));
        }
        if verdicts.iter().all(Option::is_some) {
            return Ok(Some(false));
        }
        let mut verdicts = verdicts.into_iter();
        call.successors.retain(|_| verdicts.next() == Some(None));
        let bytes: usize = call.successors.iter().map(Successor::bytes).sum();
        effort.budget.hold(bytes + call.heir.bytes() + self.team.bytes())?;
        Ok(None)
    }
}

impl Solver for Relay {
    fn new_variable(&mut self) -> Lit {
        self.dismiss();
        self.team.new_variable()
    }

    fn add_clause(&mut self, clause: &[Lit]) {
        self.dismiss();
        self.team.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        self.dismiss();
        self.team.solve(assumptions, budget)
    }

    fn advance(&mut self, assumptions: &[Lit], effort: Effort<'_>) -> Result<Option<bool>, Stop> {
        if self.call.as_ref().is_some_and(|call| call.assumptions != assumptions) {
            self.dismiss();
        }
        let mut call = match self.call.take() {
            Some(call) => call,
            None => {
                let verdict = self.team.advance_to_conflict(self.conflicts_before, assumptions, effort)?;
                if verdict.is_some() || self.team.conflicts() < self.conflicts_before {
                    return Ok(verdict);
                }
                if !self.has_room(effort.budget) {
                    return self.team.advance(assumptions, effort);
                }
                let mut heir = self.team.copy_of_member();
                if let Some(verdict) = heir.solve_until(0, assumptions, effort.budget)? {
                    self.team.restart_with(heir);
                    return Ok(Some(verdict));
                }
                Call::new(heir, assumptions, self.round)
            }
        };
        call.credit = call.credit.saturating_add(effort.polls.saturating_mul(TICKS_PER_POLL));
        let mut outcome = Ok(None);
        while outcome == Ok(None)
            && let Some(left) = call.credit.checked_sub(call.round as u64 * call.successors.len() as u64)
        {
            call.credit = left;
            outcome = self.play_round(&mut call, effort);
            // A pause undoes CaDiCaL's decisions, so in rounds of one length it might never get to a model.
            call.round = call.round.saturating_add(call.round / 64 + 1);
        }
        match outcome {
            Ok(None) => self.call = Some(call),
            Ok(Some(_)) | Err(_) => self.team.restart_with(call.heir),
        }
        outcome
    }

    fn core(&mut self) -> Option<Vec<Lit>> {
        self.team.core()
    }

    fn divider(&mut self) -> Option<Lit> {
        self.dismiss();
        self.team.divider()
    }

    fn value(&self, lit: Lit) -> bool {
        self.team.value(lit)
    }

    fn prefer(&mut self, lit: Lit) {
        self.dismiss();
        self.team.prefer(lit);
    }
}
