//! Divides a search that lasts among copies of one solver, each of which assumes a cube of its own (Zhang, Bonacina and
//! Hsiang's guiding paths, 1996). They work in rounds of equal effort, and trade learned clauses in between.
//!
//! The team grows with the effort spent, and not with the number of threads. So a call has the same model everywhere.
//!
//! Invariant: every model of the clauses and the assumptions lies in the cube of some member.

use std::sync::Mutex;

use smallscope_core::{Budget, Stop, order_by};

use crate::cdcl::{Cdcl, Shared, TICKS_PER_POLL};
use crate::{Effort, Lit, Solver};

/// About a second's work, and a twentieth of that.
const TICKS_ALONE: u64 = 48 << 20;
const TICKS_PER_ROUND: u64 = 2 << 20;
/// The team doubles each time that the call has lasted this many times as long.
const EFFORT_PER_DOUBLING: u64 = 8;
const MOST_MEMBERS: usize = 64;
/// A team grows no further than this, nor than the budget allows.
const MOST_BYTES: usize = 512 << 20;

pub(crate) struct Team {
    /// Does all the work while there is no division.
    lead: Cdcl,
    /// The call that has paused.
    call: Option<Call>,
    /// Ticks in one round of one member, and of a call before it is first divided.
    round: u64,
    alone: u64,
}

#[derive(Default)]
struct Call {
    assumptions: Vec<Lit>,
    spent: u64,
    /// Since the call was first divided.
    conflicts: u64,
    members: Vec<Member>,
    /// What each member learned in the last round.
    learned: Vec<Shared>,
}

struct Member {
    solver: Cdcl,
    /// The call's assumptions, and then this member's own. `None` once they have been refuted.
    cube: Option<Vec<Lit>>,
    outcome: Result<Option<bool>, Stop>,
}

impl Default for Team {
    fn default() -> Self {
        Self { lead: Cdcl::default(), call: None, round: TICKS_PER_ROUND, alone: TICKS_ALONE }
    }
}

impl Team {
    #[cfg(test)]
    pub fn eager(lead: Cdcl) -> Self {
        Self { lead, call: None, round: 300, alone: 100 }
    }

    /// Ends a call that has paused. The solver of member `heir` goes on as the lead.
    fn dismiss(&mut self, heir: usize) {
        if let Some(mut call) = self.call.take().filter(|call| !call.members.is_empty()) {
            self.lead = call.members.swap_remove(heir).solver;
            self.lead.take_shared(false);
        }
    }

    /// Like [`Solver::advance`], but also pauses once the divided call has met `conflicts` in all.
    pub fn advance_to_conflict(
        &mut self,
        conflicts: u64,
        assumptions: &[Lit],
        effort: Effort<'_>,
    ) -> Result<Option<bool>, Stop> {
        if self.call.as_ref().is_some_and(|call| call.assumptions != assumptions) {
            self.dismiss(0);
        }
        let mut call =
            self.call.take().unwrap_or_else(|| Call { assumptions: assumptions.to_vec(), ..Call::default() });
        let pause = call.spent.saturating_add(effort.polls.saturating_mul(TICKS_PER_POLL));
        let mut outcome = Ok(None);
        while call.spent < pause && call.conflicts < conflicts && outcome == Ok(None) {
            if call.spent >= self.alone {
                outcome = self.play_round(&mut call, effort);
                continue;
            }
            let start = self.lead.ticks();
            let found = self.lead.solve_until(start + pause.min(self.alone) - call.spent, assumptions, effort.budget);
            outcome = found.map(|verdict| verdict.map(|verdict| (verdict, 0)));
            call.spent += self.lead.ticks() - start;
        }
        self.call = Some(call);
        match outcome {
            Ok(None) => {}
            Ok(Some((_, heir))) => {
                self.dismiss(heir);
                self.lead.focus();
            }
            Err(_) => self.dismiss(0),
        }
        Ok(outcome?.map(|(verdict, _)| verdict))
    }

    /// One round. Returns the verdict, if it brings one, with the member that has the model.
    fn play_round(&mut self, call: &mut Call, effort: Effort<'_>) -> Result<Option<(bool, usize)>, Stop> {
        if call.members.is_empty() {
            let solver = std::mem::take(&mut self.lead);
            call.members.push(Member { solver, cube: Some(call.assumptions.clone()), outcome: Ok(None) });
        }
        let doublings = 1 + (call.spent / self.alone).ilog(EFFORT_PER_DOUBLING);
        call.reassign((1 << doublings).min(MOST_MEMBERS), effort.budget);

        let conflicts = call.conflicts_of_members();
        let members: Vec<Mutex<&mut Member>> = call.members.iter_mut().map(Mutex::new).collect();
        effort.workers.run(members.len(), &|index| {
            let Member { solver, cube, outcome } = &mut **members[index].lock().expect("a member has one task");
            let others = call.learned.iter().enumerate().filter(|&(author, _)| author != index);
            others.for_each(|(_, shared)| solver.import(shared));
            *outcome = match cube {
                Some(cube) => solver.solve_until(solver.ticks() + self.round, cube, effort.budget),
                None => Ok(Some(false)),
            };
        });
        call.spent += self.round * call.members.len() as u64;
        call.conflicts += call.conflicts_of_members() - conflicts;
        call.learned = call.members.iter_mut().map(|member| member.solver.take_shared(true)).collect();
        for (index, member) in call.members.iter_mut().enumerate() {
            match member.outcome? {
                Some(true) => return Ok(Some((true, index))),
                Some(false) if member.cube.as_ref() == Some(&call.assumptions) => return Ok(Some((false, index))),
                Some(false) => member.cube = None,
                None => {}
            }
        }
        effort.budget.hold(call.bytes())?;
        Ok(call.members.iter().all(|member| member.cube.is_none()).then_some((false, 0)))
    }
}

/// For handing a paused call over.
#[cfg(feature = "cadical")]
impl Team {
    pub fn conflicts(&self) -> u64 {
        self.call.as_ref().map_or(0, |call| call.conflicts)
    }

    pub fn bytes(&self) -> usize {
        self.call.as_ref().map_or(0, Call::bytes)
    }

    pub fn copy_of_member(&self) -> Cdcl {
        self.call.as_ref().and_then(|call| call.members.first()).map_or(&self.lead, |member| &member.solver).clone()
    }

    /// Ends the call. `lead` must have the same clauses.
    pub fn restart_with(&mut self, lead: Cdcl) {
        self.call = None;
        self.lead = lead;
        self.lead.take_shared(false);
        self.lead.focus();
    }
}

impl Call {
    fn bytes(&self) -> usize {
        self.members.iter().map(|member| member.solver.bytes()).sum()
    }

    fn conflicts_of_members(&self) -> u64 {
        self.members.iter().map(|member| member.solver.conflicts()).sum()
    }

    /// Halves the largest cubes, for the members that have none and for new ones up to `size`.
    fn reassign(&mut self, size: usize, budget: &Budget) {
        // A member that has been given a cube must search in it before it can say where to divide it.
        let mut ripe: Vec<usize> =
            (0..self.members.len()).filter(|&index| self.members[index].cube.is_some()).collect();
        order_by(&mut ripe, |&index| self.members[index].cube.as_ref().map(Vec::len));
        for donor in ripe {
            let idle = self.members.iter().position(|member| member.cube.is_none());
            let grown = self.bytes() + self.members[donor].solver.bytes();
            // A solver's clauses go on growing, so room is left for that.
            let may_grow =
                self.members.len() < size && grown < MOST_BYTES && budget.hold(grown.saturating_mul(3)).is_ok();
            let Member { solver, cube: Some(cube), .. } = &mut self.members[donor] else { continue };
            let Some(divider) = (idle.is_some() || may_grow).then(|| solver.busiest_variable()).flatten() else {
                continue;
            };
            let half = Some([&cube[..], &[!divider]].concat());
            cube.push(divider);
            match idle {
                Some(idle) => self.members[idle].cube = half,
                None => {
                    let solver = solver.clone();
                    self.members.push(Member { solver, cube: half, outcome: Ok(None) });
                }
            }
        }
    }
}

impl Solver for Team {
    fn new_variable(&mut self) -> Lit {
        self.dismiss(0);
        self.lead.new_variable()
    }

    fn add_clause(&mut self, clause: &[Lit]) {
        self.dismiss(0);
        self.lead.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        self.dismiss(0);
        self.lead.solve(assumptions, budget)
    }

    fn advance(&mut self, assumptions: &[Lit], effort: Effort<'_>) -> Result<Option<bool>, Stop> {
        self.advance_to_conflict(u64::MAX, assumptions, effort)
    }

    fn core(&mut self) -> Option<Vec<Lit>> {
        self.lead.core()
    }

    fn divider(&mut self) -> Option<Lit> {
        let at_work = self.call.as_mut().and_then(|call| call.members.iter_mut().find(|member| member.cube.is_some()));
        at_work.map_or(&mut self.lead, |member| &mut member.solver).busiest_variable()
    }

    fn value(&self, lit: Lit) -> bool {
        self.lead.value(lit)
    }

    fn prefer(&mut self, lit: Lit) {
        self.dismiss(0);
        self.lead.prefer(lit);
    }
}
