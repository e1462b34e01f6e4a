use smallscope_core::{Budget, Stop, Workers};

use crate::Lit;

/// What a call that may last is given.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub budget: &'a Budget,
    /// They change how long a call takes, and nothing else.
    pub workers: &'a dyn Workers,
    /// The call pauses after about as much work as lies between this many polls of the budget.
    pub polls: u64,
}

/// An incremental SAT solver.
pub trait Solver: Send {
    /// The positive literal of a fresh variable. Variables are numbered in the order they are made.
    fn new_variable(&mut self) -> Lit;

    /// The clause may be empty, repeat a literal or be a tautology. It may be added between calls of `solve`.
    fn add_clause(&mut self, clause: &[Lit]);

    /// Whether the clauses and `assumptions` can all hold. After a stop the solver is still usable.
    fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop>;

    /// Like `solve`, but `None` if it has paused. The same call then goes on from there.
    fn advance(&mut self, assumptions: &[Lit], effort: Effort<'_>) -> Result<Option<bool>, Stop> {
        match self.solve(assumptions, &effort.budget.at_most(effort.polls)) {
            Err(Stop::Timeout) => effort.budget.poll().map(|()| None),
            outcome => outcome.map(Some),
        }
    }

    /// Just after `solve` has returned false: assumptions that are enough for that, or `None` for all of them.
    fn core(&mut self) -> Option<Vec<Lit>> {
        None
    }

    /// After a pause: a literal that cuts what is left of the search in two.
    fn divider(&mut self) -> Option<Lit> {
        None
    }

    /// The value of `lit` in the model that the last call of `solve` found.
    fn value(&self, lit: Lit) -> bool;

    /// A hint to try `lit` before its negation in the next call of `solve`.
    fn prefer(&mut self, _lit: Lit) {}
}
