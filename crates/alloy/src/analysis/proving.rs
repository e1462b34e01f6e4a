//! Beside the search for ever longer traces, and in turns with it, a proof is sought that there is none of any length.
//!
//! With no bound on the steps one of the two succeeds in the end. With a bound, the proof is a short cut.

use smallscope_core::{Budget, Stop};
use smallscope_sat::{Effort, Lit, Prover};

use super::{Analysis, Halt, Options};
use crate::model::{Command, Model};
use crate::translate::transition_system;

/// The shortest turn, in polls: a bounded search whose every call takes less is left to itself. Turns grow with the effort
/// spent, since the end of one may lose a little work.
const SHORTEST_TURN: u64 = 48;
const CLAUSES_PER_POLL: u64 = 1000;

enum Attempt {
    NotBegun,
    Begun(Box<Prover>),
    /// With the reason, if the command is beyond the prover.
    Abandoned(Option<Halt>),
}

pub(super) struct Proving {
    is_unbounded: bool,
    attempt: Attempt,
    /// The effort that the search for traces has had.
    spent: u64,
}

impl Proving {
    pub fn new(is_unbounded: bool) -> Self {
        Self { is_unbounded, attempt: Attempt::NotBegun, spent: 0 }
    }

    /// There is a trace, so there is nothing to prove.
    pub fn abandon(&mut self) {
        self.attempt = Attempt::Abandoned(None);
    }

    pub fn is_abandoned(&self) -> bool {
        matches!(self.attempt, Attempt::Abandoned(_))
    }

    /// Why the command is beyond the prover, if it is.
    pub fn obstacle(&self) -> Option<&Halt> {
        if let Attempt::Abandoned(reason) = &self.attempt { reason.as_ref() } else { None }
    }

    fn turn(&self) -> u64 {
        (self.spent / 4).max(SHORTEST_TURN)
    }
}

/// Seeks a proof that a temporal command has no trace, whatever its `steps` say.
pub fn prover(model: &Model, command: &Command, options: Options, budget: &Budget) -> Result<Prover, Halt> {
    let algebra = options.algebra(model, command, budget)?;
    let (circuit, system) = transition_system(model, command, algebra, options.symmetry_per_state(command))?;
    Ok(Prover::new(circuit, system, options.backend))
}

impl Analysis<'_> {
    /// Whether the assumptions can hold in traces of `length` states. False also once all lengths are ruled out.
    pub(super) fn solve_or_prove(
        &mut self,
        proving: &mut Proving,
        length: usize,
        assumptions: &[Lit],
    ) -> Result<bool, Halt> {
        while !self.is_proved_for_every_length {
            let polls = if proving.is_abandoned() { u64::MAX } else { proving.turn() };
            let effort = Effort { budget: self.budget, workers: self.workers, polls };
            if let Some(has_trace) = self.solver.advance(&self.algebra.circuit, assumptions, effort)? {
                return Ok(has_trace);
            }
            self.take_turn(proving, length, proving.turn())?;
        }
        Ok(false)
    }

    /// Gives the prover its share of the work that went into translating and solving `length`.
    pub(super) fn end_length(&mut self, proving: &mut Proving, length: usize) -> Result<(), Halt> {
        if !proving.is_unbounded || self.is_proved_for_every_length {
            return Ok(());
        }
        self.take_turn(proving, length, SHORTEST_TURN.max(self.solver.clause_count() as u64 / CLAUSES_PER_POLL))
    }

    fn take_turn(&mut self, proving: &mut Proving, length: usize, turn: u64) -> Result<(), Halt> {
        proving.spent = proving.spent.saturating_add(turn);
        // The longer the traces that have been ruled out, the less likely there is one; and very long ones fill the memory.
        let share = if proving.is_unbounded { (length / 3).clamp(1, 4) + (length / 64).pow(2) } else { 1 };
        let polls = turn.saturating_mul(share as u64);
        match self.prove(&mut proving.attempt, polls) {
            Err(Halt::Stopped(Stop::Timeout)) => self.budget.poll()?,
            Err(halt @ Halt::Unsupported(_)) => proving.attempt = Attempt::Abandoned(Some(halt)),
            Err(Halt::Stopped(Stop::Memory)) if !proving.is_unbounded => proving.abandon(),
            outcome => outcome?,
        }
        Ok(())
    }

    fn prove(&mut self, attempt: &mut Attempt, polls: u64) -> Result<(), Halt> {
        if let Attempt::NotBegun = attempt {
            *attempt = Attempt::Begun(prover(self.model, self.command, self.options, self.budget)?.into());
        }
        if let Attempt::Begun(prover) = attempt {
            let mut proof = prover.prove(&self.budget.at_most(polls))?;
            if !proof.is_valid(|| self.options.solver(), self.budget)? {
                return Err(Halt::Unconfirmed);
            }
            self.is_proved_for_every_length = true;
        }
        Ok(())
    }
}
