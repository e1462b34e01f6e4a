//! Proves that a transition system has no fair path, by k-liveness (Claessen and Sörensson, 2012).
//!
//! A *round* ends when every fairness condition has been met since the last one. A fair path has endless rounds, so it
//! is enough that some number of rounds is unreachable. A finite system with no fair path has such a number.

mod frames;
mod settling;
mod system;

use smallscope_core::{Budget, Stop};

use self::frames::{Frames, Reached};
use self::settling::{Settled, Settling};
pub use self::system::System;
use self::system::{Latch, Machine};
use crate::{Backend, Circuit, CircuitSolver, Lit};

/// Searches for a [`Proof`]. If there is a fair path, it searches for ever.
pub struct Prover {
    circuit: Circuit,
    machine: Machine,
    backend: Backend,
    /// Begun once a first round has proved reachable, which for a true invariant it never does.
    settling: Option<Settling>,
    counting: Option<Counting>,
}

/// The machine with latches that count its rounds in unary.
struct Counting {
    frames: Frames,
    ends_round: Lit,
    /// Holds once as many rounds have ended as there are latches for.
    is_full: Lit,
    rounds: usize,
}

/// An argument that there is no fair path, still to be checked.
pub struct Proof {
    circuit: Circuit,
    /// With the counter.
    machine: Machine,
    settled: Vec<Settled>,
    /// A step that every fair path would come to.
    target: Lit,
    /// No state after the first has all the values of any of these lists.
    unreachable: Vec<Vec<Latch>>,
}

impl Prover {
    pub fn new(mut circuit: Circuit, system: System, backend: Backend) -> Self {
        let machine = system.into_machine(&mut circuit);
        Self { circuit, machine, backend, settling: None, counting: None }
    }

    /// After a stop it can be called again, and goes on where it was.
    pub fn prove(&mut self, budget: &Budget) -> Result<Proof, Stop> {
        let Self { circuit, machine, backend, settling, counting } = self;
        loop {
            if let Some(settling) = settling {
                settling.complete(circuit, machine, budget)?;
            }
            let settled = settling.as_ref().map_or(&[][..], |settling| &settling.findings);
            let counter = counting.get_or_insert_with(|| Counting::new(circuit, machine, settled, *backend));
            let target = circuit.and(counter.is_full, counter.ends_round);
            match counter.frames.reach(circuit, target, budget)? {
                Reached::Never(unreachable) => {
                    let machine = counter.frames.machine().clone();
                    return Ok(Proof {
                        circuit: circuit.clone(),
                        machine,
                        settled: settled.to_vec(),
                        target,
                        unreachable,
                    });
                }
                Reached::Yes if settling.is_none() => {
                    *settling = Some(Settling::new(circuit, machine, *backend));
                    *counting = None;
                }
                Reached::Yes => (0..=counter.rounds / 2).for_each(|_| counter.allow_one_more(circuit)),
            }
            budget.hold(circuit.bytes())?;
        }
    }
}

impl Counting {
    /// A round counts only if all that is `settled` held throughout it.
    fn new(circuit: &mut Circuit, machine: &Machine, settled: &[Settled], backend: Backend) -> Self {
        let mut frames = Frames::new(circuit, machine.clone(), backend);
        let is_settled = circuit.all(settled.iter().map(|finding| finding.gain));
        let mut ends_round = is_settled;
        if let [only] = machine.fairness[..] {
            ends_round = circuit.and(is_settled, only);
        } else {
            let mut monitors = Vec::new();
            for &condition in &machine.fairness {
                let was_met = Latch { current: circuit.input(), next: circuit.input() };
                let is_met = circuit.or(was_met.current, condition);
                ends_round = circuit.and(ends_round, is_met);
                monitors.push((was_met, is_met));
            }
            for (was_met, is_met) in monitors {
                let update = circuit.all([is_settled, is_met, !ends_round]);
                let rule = starts_false(circuit, machine.first, was_met, update);
                frames.add_monitor(circuit, was_met, rule);
            }
        }
        Self { frames, ends_round, is_full: Lit::TRUE, rounds: 0 }
    }

    fn allow_one_more(&mut self, circuit: &mut Circuit) {
        let digit = Latch { current: circuit.input(), next: circuit.input() };
        let carry = circuit.and(self.is_full, self.ends_round);
        let update = circuit.or(digit.current, carry);
        let parts = [
            starts_false(circuit, self.frames.machine().first, digit, update),
            circuit.implies(digit.current, self.is_full),
        ];
        let rule = circuit.all(parts);
        self.frames.add_monitor(circuit, digit, rule);
        self.is_full = digit.current;
        self.rounds += 1;
    }
}

/// The rule of a latch that starts false, and then takes the value of `update`.
fn starts_false(circuit: &mut Circuit, first: Lit, latch: Latch, update: Lit) -> Lit {
    let parts = [circuit.implies(first, !latch.current), circuit.iff(latch.next, update)];
    circuit.all(parts)
}

impl Proof {
    /// Checks each claim from scratch, with solvers that know nothing of the search.
    pub fn is_valid(&mut self, new_solver: impl Fn() -> CircuitSolver, budget: &Budget) -> Result<bool, Stop> {
        let Self { circuit, machine, settled, target, unreachable } = self;
        let mut solver = new_solver();
        solver.assert(machine.step);
        for finding in settled {
            if solver.solve(circuit, &[finding.impossible], budget)? || !solver.is_trusted() {
                return Ok(false);
            }
            solver.assert(finding.gain);
        }

        let mut is_outside = |value: fn(&Latch) -> Lit| {
            let cubes: Vec<Lit> = unreachable.iter().map(|cube| circuit.all(cube.iter().map(value))).collect();
            circuit.any(cubes)
        };
        let starts_outside = is_outside(|latch| latch.current);
        let ends_outside = is_outside(|latch| latch.next);
        let mut solver = new_solver();
        solver.assert(machine.step);
        solver.assert(circuit.or(machine.first, !starts_outside));
        solver.assert(circuit.or(*target, ends_outside));
        Ok(!solver.solve(circuit, &[], budget)? && solver.is_trusted())
    }
}

#[cfg(test)]
mod tests;
