//! A judge's questions to its solver. Each instance that comes back joins the pool.

use rustc_hash::FxHashSet;
use smallscope_alloy::model::{ExprId, MarkId, Op};
use smallscope_alloy::translate::{Algebra, Data, Marks, Translator, Value};
use smallscope_alloy::{Halt, Model};
use smallscope_core::{Budget, Stop};
use smallscope_sat::{CircuitSolver, Lit};

use super::Judge;
use crate::pool::{Contexts, Kernels, LANES, cells_of};
use crate::problem::Problem;

/// The clauses of refuted candidates only slow the solver down, so it is replaced after this many calls.
const CALLS_PER_SOLVER: usize = 40;
/// Some tenths of a second. A judge's circuit is far harder than the model's own, as the mark is tied to it from outside.
const POLLS_FOR_RULING: u64 = 600;
const POLLS_FOR_SEEDING: u64 = 150;
const POLLS_PER_SEED: u64 = 4;

/// `None` if a call has used up an allowance of its own.
pub(super) fn within<T>(problem: &Problem<'_>, outcome: Result<T, Halt>) -> Result<Option<T>, Halt> {
    match outcome {
        Err(Halt::Stopped(Stop::Timeout)) => Ok(problem.budget.poll().map(|()| None)?),
        outcome => outcome.map(Some),
    }
}

pub(super) enum Ruling {
    Refuted,
    Passed,
    /// The candidate may overflow, may fail on a longer trace, has no translation of its own, or takes long.
    Undecided,
}

/// An expression as a circuit.
pub(super) struct Translated {
    /// One for each hole that the commands read.
    pub cells: Vec<Lit>,
    /// Where this holds, the cells prove nothing.
    pub doubt: Lit,
}

impl Judge {
    /// Looks for an instance at random, and adds it to the pool.
    pub(super) fn find(&mut self, problem: &Problem<'_>, assumptions: &[Lit], budget: &Budget) -> Result<bool, Halt> {
        let Some(instance) = self.draw(problem, assumptions, budget)? else { return Ok(false) };
        self.pool.add(instance.into_iter());
        Ok(true)
    }

    /// The inputs of a random instance. It is a test's only if the assumptions say so.
    pub(super) fn draw(
        &mut self,
        problem: &Problem<'_>,
        assumptions: &[Lit],
        budget: &Budget,
    ) -> Result<Option<Vec<bool>>, Halt> {
        let other_tests = self.tests.iter().map(|test| test.0).filter(|test| !assumptions.contains(test));
        let assumptions: Vec<Lit> = assumptions.iter().copied().chain(other_tests.map(|test| !test)).collect();
        let circuit = &self.kernels.algebra.circuit;
        let inputs = &self.kernels.fixed.inputs;
        problem.budget.hold(circuit.bytes())?;
        self.solver.take_if(|(_, calls)| *calls >= CALLS_PER_SOLVER);
        let (solver, _) = self.solver.get_or_insert_with(|| {
            let mut solver = CircuitSolver::new(problem.options.backend);
            inputs.iter().for_each(|&input| solver.declare(circuit, input));
            solver.assert(self.admissible);
            (solver, 0)
        });
        self.sampler.draw().for_each(|lit| solver.prefer(lit));
        problem.count_solver_call();
        let is_found = solver.solve(circuit, &assumptions, budget)?;
        self.kernels.work += 60 * solver.variable_count() as u64 * if is_found { 1 } else { 10 };
        Ok(is_found.then(|| inputs.iter().map(|&input| solver.value(input)).collect()))
    }

    /// Adds instances to the pool until it has had `count`.
    pub fn seed(&mut self, problem: &Problem<'_>, count: usize) -> Result<(), Halt> {
        if self.pool.instances_added() < count && !self.is_slow_to_sample {
            self.add_random_instances(problem, count)?;
        }
        // They come last, as the oldest instances are the first to give way.
        if self.tests_added_at.is_none_or(|then| self.pool.instances_added() > then + LANES / 2) {
            for (is_its_lane, passes) in self.tests.clone().into_iter().take(LANES / 4) {
                self.find(problem, &[is_its_lane, passes, !self.violation], problem.budget)?;
            }
            self.tests_added_at = Some(self.pool.instances_added());
        }
        Ok(())
    }

    /// In turn: one where the mark may not be all true, one where it may not be all false, any.
    fn add_random_instances(&mut self, problem: &Problem<'_>, count: usize) -> Result<(), Halt> {
        let circuit = &mut self.kernels.algebra.circuit;
        let holes: FxHashSet<Lit> = self.holes.iter().copied().collect();
        let mut violated_by =
            |value: Lit| circuit.substituted(self.violation, |input| holes.contains(&input).then_some(value));
        let if_true = violated_by(Lit::TRUE);
        let if_false = violated_by(Lit::FALSE);
        let mut kinds = std::collections::VecDeque::from([if_true, if_false, if_true, if_false, Lit::TRUE]);
        let budget = problem.budget.at_most(POLLS_FOR_SEEDING + POLLS_PER_SEED * count as u64);
        while self.pool.instances_added() < count
            && !self.is_slow_to_sample
            && let Some(kind) = kinds.pop_front()
        {
            let is_found = within(problem, self.find(problem, &[kind], &budget))?;
            self.is_slow_to_sample = is_found.is_none();
            if is_found == Some(true) {
                kinds.push_back(kind);
                self.fails_if_constant[0] |= kind == if_false;
                self.fails_if_constant[1] |= kind == if_true;
            }
        }
        Ok(())
    }

    /// Asks the solver about what stands at the mark in `model`.
    pub(super) fn solve(&mut self, problem: &Problem<'_>, model: &Model, mark: MarkId) -> Result<Ruling, Halt> {
        if self.commands.is_empty() {
            return Ok(Ruling::Passed);
        }
        let Some(value) = self.translate(model, model[mark].body)? else { return Ok(Ruling::Undecided) };
        let tied = self.tie(&value);
        let doubt = value.doubt;
        self.solver.iter_mut().for_each(|(_, calls)| *calls += 1);
        self.kernels.work += 50_000;
        let budget = problem.budget.at_most(POLLS_FOR_RULING);
        Ok(match within(problem, self.find(problem, &[self.violation, tied, !doubt, self.canonical], &budget))? {
            Some(true) => Ruling::Refuted,
            Some(false) if doubt == Lit::FALSE && self.is_complete => Ruling::Passed,
            _ => Ruling::Undecided,
        })
    }

    /// Whether what stands at the mark in `model` overflows in an instance in which the given expression does not.
    pub(super) fn overflows_anew(&mut self, problem: &Problem<'_>, model: &Model, mark: MarkId) -> Result<bool, Halt> {
        let Kernels { algebra, contexts, loops, .. } = &mut self.kernels;
        let mut overflow_of = |body: ExprId| {
            let (values, noted) =
                algebra.detecting_overflow(|algebra| rows(model, body, algebra, contexts, loops, &self.reached));
            // A quantifier over sets has no value of its own.
            let values =
                values.or_else(|halt| if matches!(halt, Halt::Invalid(_)) { Ok(Vec::new()) } else { Err(halt) });
            values.map(|values| algebra.circuit.any(values.iter().map(|value| value.overflow).chain([noted])))
        };
        let new = overflow_of(model[mark].body)?;
        let old = overflow_of(problem.given[mark].body)?;
        Ok(new != Lit::FALSE && self.find(problem, &[new, !old], problem.budget)?)
    }

    /// Says that the holes have this value.
    pub(super) fn tie(&mut self, value: &Translated) -> Lit {
        let width = value.cells.len() / self.reached.len().max(1);
        let holes = self.reached.iter().flat_map(|row| &self.holes[row * width..][..width]);
        let circuit = &mut self.kernels.algebra.circuit;
        let ties: Vec<Lit> = holes.zip(&value.cells).map(|(&hole, &cell)| circuit.iff(hole, cell)).collect();
        circuit.all(ties)
    }

    /// `None` if the holes cannot stand for it.
    pub(super) fn translate(&mut self, model: &Model, body: ExprId) -> Result<Option<Translated>, Halt> {
        let Kernels { algebra, contexts, layouts, loops, .. } = &mut self.kernels;
        let states = loops.len().max(1);
        // A hole has one value in each state, but with a past operator the laps of the loop may differ.
        let may_recur = states == 1 || self.reached.iter().any(|row| row % states > 0);
        let is_beyond_holes =
            |op: Op| matches!(op, Op::Mark(other) if self.open.contains(&other)) || (may_recur && op.is_past());
        if model.reachable([body]).iter().any(|&id| is_beyond_holes(model[id].op)) {
            return Ok(None);
        }
        let wanted = cells_of(&layouts[layouts[self.target].shape].value).unwrap_or_default();
        let (values, overflow) =
            algebra.noting_overflow(|algebra| rows(model, body, algebra, contexts, loops, &self.reached));
        let values = match values {
            Err(Halt::Invalid(_)) => return Ok(None),
            values => values?,
        };
        let mut all_cells = Vec::new();
        let mut doubts = vec![overflow];
        for value in values {
            let cells = match value.data {
                Data::Truth(lit) => vec![(0, lit)],
                Data::Bound(_) => return Ok(None),
                _ => match self.kernels.relation(&value) {
                    Some(matrix) => matrix.cells.clone(),
                    None => return Ok(None),
                },
            };
            let find = |cells: &[(u64, Lit)], tuple: u64| cells.binary_search_by_key(&tuple, |cell| cell.0).ok();
            all_cells.extend(wanted.iter().map(|cell| find(&cells, cell.0).map_or(Lit::FALSE, |at| cells[at].1)));
            doubts.extend(cells.iter().filter(|cell| find(&wanted, cell.0).is_none()).map(|cell| cell.1));
            doubts.push(value.overflow);
        }
        Ok(Some(Translated { cells: all_cells, doubt: self.kernels.algebra.circuit.any(doubts) }))
    }
}

/// The value of `body` in each of the `reached` rows, which are pairs of a context and a state.
fn rows(
    model: &Model,
    body: ExprId,
    algebra: &mut Algebra,
    contexts: &Contexts,
    loops: &[Lit],
    reached: &[usize],
) -> Result<Vec<Value>, Halt> {
    let mut translator = Translator::new(model, algebra, Marks::Original, None);
    let states = loops.len().max(1);
    translator.close_lasso(loops, &[body]);
    let values = reached.iter().map(|row| {
        translator.move_to(row % states)?;
        translator.evaluate(body, &contexts.variables, &contexts.values[row / states])
    });
    values.collect()
}
