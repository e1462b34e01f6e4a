//! Conflict-driven clause learning (Marques-Silva, Lynce and Malik, *Handbook of Satisfiability*, 2nd ed., chapter 4),
//! arranged so that an easy call pays for nothing that only a hard one needs.
//!
//! Invariant: every stored clause follows from the given ones, and any model of the stored clauses that are not learned
//! and of the root assignment extends, through `Eliminated`, to a model of the given ones.
//!
//! Effort is counted in *ticks*, about one per cache line touched, so that no decision depends on a clock.

mod analyze;
mod branching;
mod clauses;
mod eliminate;
mod eliminated;
mod heap;
mod lists;
mod load;
mod minimize;
mod occurrences;
mod propagate;
mod queue;
mod reduce;
mod restart;
mod schedule;
mod search;
mod sharing;
mod trail;
mod vivify;

use smallscope_core::{Budget, Stop};

use self::analyze::Analysis;
use self::branching::Branching;
use self::clauses::{ClauseRef, Clauses};
use self::eliminated::Eliminated;
use self::propagate::Watches;
use self::restart::Restarts;
pub(crate) use self::schedule::{Schedule, TICKS_PER_POLL};
pub(crate) use self::sharing::Shared;
use self::trail::{Trail, Value};
use crate::{Lit, Solver};

#[derive(Clone, Default)]
pub(crate) struct Cdcl {
    clauses: Clauses,
    /// Clauses from here on were added since the last call, and have no watches yet.
    unwatched: ClauseRef,
    watches: Watches,
    /// Kept between calls, because the next model is often close to the last.
    trail: Trail,
    /// Level `i + 1` of the trail belongs to assumption `i`.
    assumptions: Vec<Lit>,
    /// The clauses have no model, whatever is assumed.
    refuted: bool,
    /// The assumption that the last call found false.
    failed: Option<Lit>,
    /// Collects what is learned for other solvers, if there are any.
    shared: Option<Shared>,
    analysis: Analysis,
    branching: Branching,
    restarts: Restarts,
    eliminated: Eliminated,
    schedule: Schedule,
    conflicts: u64,
    ticks: u64,
    /// Indexed by literal.
    model: Vec<Value>,
    scratch: Vec<Lit>,
}

impl Cdcl {
    #[cfg(test)]
    pub fn with_schedule(schedule: Schedule) -> Self {
        Self { schedule, ..Self::default() }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    pub fn conflicts(&self) -> u64 {
        self.conflicts
    }

    /// Like `solve`, but returns `None` soon after `ticks` has reached `deadline`.
    pub fn solve_until(&mut self, deadline: u64, assumptions: &[Lit], budget: &Budget) -> Result<Option<bool>, Stop> {
        self.grow_tables();
        self.restore(assumptions);
        self.poll(budget)?;
        self.failed = None;
        self.assume(assumptions);
        self.watch_new_clauses();
        let Some(satisfiable) = self.search(deadline, budget)? else { return Ok(None) };
        if satisfiable {
            self.model.clear();
            self.model.extend_from_slice(self.trail.values());
            self.eliminated.extend(&mut self.model);
        }
        Ok(Some(satisfiable))
    }

    pub fn bytes(&self) -> usize {
        /// What the tables that are indexed by variable or by literal take together.
        const BYTES_PER_VARIABLE: usize = 80;
        self.trail.variables() * BYTES_PER_VARIABLE
            + self.clauses.bytes()
            + self.watches.bytes()
            + self.eliminated.bytes()
    }

    fn backtrack(&mut self, level: u32) {
        self.trail.backtrack(level, |lit| self.branching.unassigned(lit));
    }

    /// Polls if enough work was done since the last time.
    fn check(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.schedule.poll_is_due(self.ticks) { self.poll(budget) } else { Ok(()) }
    }

    fn poll(&self, budget: &Budget) -> Result<(), Stop> {
        if self.clauses.is_full() {
            return Err(Stop::Memory);
        }
        budget.hold(self.bytes())?;
        budget.poll()
    }
}

impl Solver for Cdcl {
    fn new_variable(&mut self) -> Lit {
        self.trail.new_variable()
    }

    fn add_clause(&mut self, clause: &[Lit]) {
        self.restore(clause);
        self.store(clause);
    }

    fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        let outcome = self.solve_until(u64::MAX, assumptions, budget)?;
        self.focus();
        Ok(outcome.expect("a search without a deadline does not pause"))
    }

    fn core(&mut self) -> Option<Vec<Lit>> {
        if self.refuted {
            return Some(Vec::new());
        }
        let failed = self.failed?;
        self.analysis.trace_to_decisions(&[failed], &self.trail, &self.clauses);
        Some(self.analysis.learned.iter().map(|&lit| !lit).chain([failed]).collect())
    }

    fn value(&self, lit: Lit) -> bool {
        self.model.get(lit.code()).map_or(lit.is_negated(), |&value| value == Value::True)
    }

    /// Also has `lit` decided early, or the saved values of other variables would mostly force the last model again.
    fn prefer(&mut self, lit: Lit) {
        self.grow_tables();
        self.backtrack(0);
        self.restore(&[lit]);
        self.eliminated.pin(lit);
        self.focus();
        self.branching.prefer(lit);
    }
}
