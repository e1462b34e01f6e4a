//! Proofs that no formulas at the marks would do. Each place where a command reaches a mark is taken to be free to
//! be true or false, which covers every formula whose numbers do not overflow.

use rustc_hash::FxHashMap;
use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};
use smallscope_sat::{CircuitSolver, Lit};

use super::translation::Translation;
use crate::problem::Problem;

/// How many instances are tried as the one on which the marks cannot satisfy all commands.
const MOST_ATTEMPTS: usize = 4;

struct Prover<'a> {
    problem: &'a Problem<'a>,
    translation: Translation,
    solver: CircuitSolver,
}

/// Commands that cannot all pass, none of which can be left out. `None` proves nothing.
pub(crate) fn conflict(
    problem: &Problem<'_>,
    model: &Model,
    marks: &[MarkId],
    commands: &[usize],
) -> Result<Option<Vec<usize>>, Halt> {
    let is_formula = |mark: &MarkId| !marks.contains(mark) || model[model[*mark].body].ty.is_formula;
    let commands: Vec<usize> =
        commands.iter().copied().filter(|&each| problem.obligations[each].marks.iter().all(is_formula)).collect();
    // On a trace, a formula may also tell the laps of the loop apart.
    for group in problem.by_bounds(model, &commands)?.into_iter().filter(|group| group.states.is_none()) {
        let Some(translation) = Translation::new(problem, model, marks, &group)? else { continue };
        let goals = group.commands.iter().copied().zip(translation.goals.iter().copied());
        let (wanted, forbidden): (Vec<_>, Vec<_>) = goals.partition(|goal| problem.obligations[goal.0].wants_instance);
        let mut prover = Prover { problem, translation, solver: CircuitSolver::new(problem.options.backend) };
        if let Some(instance) = prover.hopeless_instance(&forbidden)? {
            return prover.smallest(&instance, forbidden).map(Some);
        }
        for (command, goal) in wanted {
            let given = [prover.translation.admissible, goal];
            if !prover.can_avoid(&given, &forbidden)? {
                return Ok(Some(prover.smallest(&given, forbidden)?.into_iter().chain([command]).collect()));
            }
        }
    }
    Ok(None)
}

impl Prover<'_> {
    fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Halt> {
        self.problem.count_solver_call();
        Ok(self.solver.solve(&self.translation.algebra.circuit, assumptions, self.problem.budget)?)
    }

    fn violation(&mut self, forbidden: &[(usize, Lit)]) -> Lit {
        let circuit = &mut self.translation.algebra.circuit;
        let some_goal = circuit.any(forbidden.iter().map(|goal| goal.1));
        circuit.and(self.translation.admissible, some_goal)
    }

    fn can_avoid(&mut self, given: &[Lit], forbidden: &[(usize, Lit)]) -> Result<bool, Halt> {
        let violation = self.violation(forbidden);
        self.solve(&[given, &[!violation]].concat())
    }

    /// An instance that is a counterexample whatever the marks are, by counterexample-guided refinement.
    fn hopeless_instance(&mut self, forbidden: &[(usize, Lit)]) -> Result<Option<Vec<Lit>>, Halt> {
        let violation = self.violation(forbidden);
        let inputs = self.translation.instance_inputs([violation]);
        let holes: Vec<Lit> = self.translation.holes.iter().flat_map(|hole| hole.inputs.clone()).collect();
        let mut escapes = vec![vec![false; holes.len()], vec![true; holes.len()]];
        let mut demands = Vec::new();
        for _ in 0..MOST_ATTEMPTS {
            for escape in escapes.drain(..) {
                let values: FxHashMap<Lit, Lit> =
                    holes.iter().copied().zip(escape.into_iter().map(Lit::constant)).collect();
                demands
                    .push(self.translation.algebra.circuit.substituted(violation, |input| values.get(&input).copied()));
            }
            if !self.solve(&demands)? {
                break;
            }
            let instance: Vec<Lit> = inputs.iter().map(|&input| input.negated_if(!self.solver.value(input))).collect();
            if !self.can_avoid(&instance, forbidden)? {
                return Ok(Some(instance));
            }
            escapes.push(holes.iter().map(|&hole| self.solver.value(hole)).collect());
        }
        Ok(None)
    }

    fn smallest(&mut self, given: &[Lit], mut forbidden: Vec<(usize, Lit)>) -> Result<Vec<usize>, Halt> {
        for index in (0..forbidden.len()).rev() {
            let left_out = forbidden.remove(index);
            if self.can_avoid(given, &forbidden)? {
                forbidden.insert(index, left_out);
            }
        }
        Ok(forbidden.into_iter().map(|goal| goal.0).collect())
    }
}
