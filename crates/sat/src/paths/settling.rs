//! What holds from some point on in every fair path (the stabilising constraints of Claessen and Sörensson, "A liveness
//! checking algorithm that counts", 2012). A latch that can only rise, or only fall, stops changing; and if a fairness
//! condition then fixes its value, it keeps that value.

use smallscope_core::{Budget, Stop};

use super::system::{Latch, Machine};
use crate::{Backend, Circuit, CircuitSolver, Lit};

/// No step that has all the earlier gains satisfies `impossible`, and therefore every fair path ends up with `gain`.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    pub impossible: Lit,
    pub gain: Lit,
}

enum Question {
    /// Which of these never fall?
    Rising(Vec<Latch>),
    /// Which of these, all steady, hold whenever the condition does?
    Implied(Lit, Vec<Latch>),
}

pub(super) struct Settling {
    solver: CircuitSolver,
    unsteady: Vec<Latch>,
    /// Steady, with a value that is not known.
    steady: Vec<Latch>,
    questions: Vec<Question>,
    /// How many findings there were when the present round of questions began.
    round_start: Option<usize>,
    pub findings: Vec<Settled>,
}

fn both_ways(latches: &[Latch]) -> Vec<Latch> {
    latches.iter().flat_map(|latch| [*latch, latch.negated_if(true)]).collect()
}

impl Settling {
    pub fn new(circuit: &Circuit, machine: &Machine, backend: Backend) -> Self {
        let mut solver = CircuitSolver::new(backend);
        solver.assert(machine.step);
        solver.assert(!machine.first);
        let unsteady: Vec<Latch> =
            machine.latches.iter().copied().filter(|latch| latch.current != latch.next).collect();
        for latch in both_ways(&unsteady) {
            solver.declare(circuit, latch.current);
            solver.declare(circuit, latch.next);
        }
        Self { solver, unsteady, steady: Vec::new(), questions: Vec::new(), round_start: None, findings: Vec::new() }
    }

    /// Goes on until nothing more is found. After a stop it can be called again.
    pub fn complete(&mut self, circuit: &mut Circuit, machine: &Machine, budget: &Budget) -> Result<(), Stop> {
        loop {
            while !self.questions.is_empty() {
                self.narrow(circuit, machine, budget)?;
            }
            if self.round_start.replace(self.findings.len()) == Some(self.findings.len()) {
                return Ok(());
            }
            let implied =
                machine.fairness.iter().map(|&condition| Question::Implied(condition, both_ways(&self.steady)));
            self.questions = implied.chain([Question::Rising(both_ways(&self.unsteady))]).collect();
        }
    }

    /// Asks whether any candidate of the last question can fail: drops those that do, or else accepts them all.
    fn narrow(&mut self, circuit: &mut Circuit, machine: &Machine, budget: &Budget) -> Result<(), Stop> {
        let Some(question) = self.questions.last_mut() else { return Ok(()) };
        let (premise, is_rising, candidates) = match question {
            Question::Rising(candidates) => (Lit::TRUE, true, candidates),
            Question::Implied(condition, candidates) => {
                candidates
                    .retain(|latch| self.steady.iter().any(|open| open.current.variable() == latch.current.variable()));
                (*condition, false, candidates)
            }
        };
        let failure = |latch: &Latch| if is_rising { circuit.and(latch.current, !latch.next) } else { !latch.current };
        let failures: Vec<Lit> = candidates.iter().map(failure).collect();
        let some_fail = circuit.any(failures);
        if self.solver.solve(circuit, &[premise, some_fail], budget)? {
            let holds = |lit: Lit| self.solver.value(lit);
            candidates.retain(|latch| {
                if is_rising { !holds(latch.current) || holds(latch.next) } else { holds(latch.current) }
            });
            return Ok(());
        }
        let accepted = std::mem::take(candidates);
        self.questions.pop();
        let source = if is_rising { &mut self.unsteady } else { &mut self.steady };
        let is_accepted =
            |open: &mut Latch| accepted.iter().any(|latch| latch.current.variable() == open.current.variable());
        let moved: Vec<Latch> = source.extract_if(.., is_accepted).collect();
        if moved.is_empty() {
            return Ok(());
        }
        let gains: Vec<Lit> = if is_rising {
            self.steady.extend(&moved);
            moved.iter().map(|latch| circuit.iff(latch.current, latch.next)).collect()
        } else {
            accepted.iter().map(|latch| latch.current).collect()
        };
        let gain = circuit.all(gains);
        self.solver.assert(gain);
        self.findings.push(Settled { impossible: circuit.all([!machine.first, premise, some_fail]), gain });
        Ok(())
    }
}
