//! Judges candidates against the commands of one scope that must have no instance: first on the pool, then by SAT.
//!
//! Both ask about one circuit, `violation`, which includes the declarations and the facts. So whatever a lane holds,
//! a candidate that makes it true there has a real counterexample.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_alloy::model::{ExprId, MarkId, Op};
use smallscope_alloy::translate::{Algebra, Data, Marks, Translator, Value};
use smallscope_alloy::{Halt, Model};
use smallscope_sat::{CircuitSolver, Lit};

use super::sampling::Sampler;
use super::translation::{Grid, Translation, blank, lits_in};
use crate::pool::{
    Axis, Contexts, Fit, Gather, Kernels, LayoutId, Logic, Machine, Partial, Pool, Program, Table, Word, cells_of,
};
use crate::problem::{Group, Problem};
use crate::terms::{Term, Terms};

const SYMMETRY_LENGTH: usize = 20;
/// The clauses of refuted candidates only slow the solver down, so it is replaced after this many calls.
const CALLS_PER_SOLVER: usize = 40;

pub(super) enum Ruling {
    Refuted,
    Passed,
    /// The candidate may overflow, may fail on a longer trace, or has no translation of its own.
    Undecided,
}

pub(crate) struct Judge {
    pub kernels: Kernels,
    pub pool: Pool,
    pub(super) commands: Vec<usize>,
    open: Vec<MarkId>,
    admissible: Lit,
    violation: Lit,
    /// The instance is the least of its renamings.
    canonical: Lit,
    /// The inputs that stand for the mark, in the layout `target`.
    holes: Vec<Lit>,
    /// The rows of `target` that the commands read.
    reached: Vec<usize>,
    /// The commands allow no longer traces than the pool's.
    is_complete: bool,
    target: LayoutId,
    verdict: Program,
    all_holes: Gather,
    fits: FxHashMap<LayoutId, Option<Fit>>,
    solver: Option<(CircuitSolver, usize)>,
    sampler: Sampler,
    scratch: Scratch<Word>,
    partial_scratch: Scratch<Partial>,
}

struct Scratch<L> {
    machine: Machine<L>,
    holes: Vec<L>,
    violated: Vec<L>,
}

impl<L: Logic> Scratch<L> {
    fn new() -> Self {
        Self { machine: Machine::default(), holes: Vec::new(), violated: Vec::new() }
    }

    /// Fills the holes, and returns the lanes in which the value does not fit them.
    fn load(&mut self, fit: &Fit, value: &Table<L>) -> Word {
        self.holes.clear();
        self.holes.extend(fit.cells.iter().map(|&cell| Fit::read(&value.words, cell)));
        fit.spill.iter().fold(value.doubt, |doubt, &cell| doubt | Fit::read(&value.words, cell).possibly())
    }

    /// The lanes in which the commands surely fail.
    fn violated(&mut self, verdict: &Program, all_holes: &Gather, fixed: &[Word]) -> Word {
        self.machine.run(verdict, 1, [(all_holes, &self.holes[..])].into_iter(), fixed, &mut self.violated);
        !self.violated[0].negated_if(true).possibly()
    }
}

impl Judge {
    /// `None` if the mark's value cannot be told apart from the rest of the commands.
    pub(super) fn new(
        problem: &Problem<'_>,
        model: &Model,
        mark: MarkId,
        unknown: &[MarkId],
        group: &Group,
    ) -> Result<Option<Self>, Halt> {
        // The universe has the strings that the commands mention, so dropping one would change it.
        if model.reachable([model[mark].body]).iter().any(|&id| matches!(model[id].op, Op::Text(_))) {
            return Ok(None);
        }
        let open: Vec<MarkId> = unknown.iter().copied().chain([mark]).collect();
        let Some(mut translation) = Translation::new(problem, model, &open, group)? else { return Ok(None) };
        let Translation { algebra, admissible, goals, holes, loops } = &mut translation;
        let others: FxHashSet<Lit> =
            holes.iter().filter(|hole| hole.mark != mark).flat_map(|hole| hole.inputs.clone()).collect();
        let Grid { contexts: values, inputs: own, reached } =
            Grid::new(holes, mark, loops.len().max(1), &mut algebra.circuit);
        let context_lits: Vec<Lit> =
            values.iter().flatten().flat_map(|value| lits_in(value).into_iter().chain([value.overflow])).collect();
        let context_cone = algebra.circuit.cone(context_lits.iter().copied(), |_| false);
        let depends_on_hole = own.iter().chain(&others).any(|input| context_cone.binary_search(input).is_ok());
        let is_tracked =
            !model[model[mark].body].ty.is_formula && values.iter().flatten().any(Value::has_integer_variable);
        let Some(row) = blank(model, algebra, mark).filter(|_| !depends_on_hole && !is_tracked) else {
            return Ok(None);
        };

        let some_goal = algebra.circuit.any(goals.iter().copied());
        let [admissible, some_goal] =
            [*admissible, some_goal].map(|lit| algebra.circuit.surely(lit, |input| others.contains(&input)));
        let violation = algebra.circuit.and(admissible, some_goal);
        let canonical = algebra.break_symmetry(&[], SYMMETRY_LENGTH)?;
        let inputs = translation.instance_inputs(context_lits.into_iter().chain([violation, admissible]));
        let sampler = Sampler::new(model, &mut translation.algebra, &inputs, &translation.loops)?;
        let pool = Pool::new(inputs.len());
        let context_count = values.len();
        let contexts = Contexts { variables: model[mark].scope.clone(), values };
        let mut kernels = Kernels::new(translation.algebra, inputs, contexts, open.clone(), translation.loops);
        let shape = kernels.layouts.shape_of(&row).0;
        let target =
            kernels.layouts.layout([(Axis::Context, context_count)].into_iter().chain(kernels.time()).collect(), shape);
        let verdict = Program::new(&kernels.algebra.circuit, &mut kernels.fixed, &own, &[violation], Lit::FALSE);
        Ok(verdict.map(|verdict| Self {
            is_complete: group.states.is_none_or(|most| most == kernels.loops.len()),
            kernels,
            pool,
            reached,
            commands: group.commands.clone(),
            open,
            admissible,
            violation,
            canonical,
            all_holes: Gather { width: own.len(), per_run: 1, offsets: vec![0] },
            holes: own,
            target,
            verdict,
            fits: FxHashMap::default(),
            solver: None,
            sampler,
            scratch: Scratch::new(),
            partial_scratch: Scratch::new(),
        }))
    }

    pub fn refutes(&mut self, terms: &Terms, candidate: Term) -> bool {
        self.refuting_lanes(None, terms, candidate).is_some_and(|lanes| !lanes.is_zero())
    }

    /// The counterexamples to a candidate in a snapshot of the pool, or else in the pool.
    pub fn refuting_lanes(&mut self, snapshot: Option<&mut Pool>, terms: &Terms, candidate: Term) -> Option<Word> {
        let pool = snapshot.unwrap_or(&mut self.pool);
        let value = pool.evaluate(&mut self.kernels, terms, candidate)?;
        let fit =
            self.fits.entry(value.layout).or_insert_with(|| Fit::new(&self.kernels.layouts, value.layout, self.target));
        let doubt = self.scratch.load(fit.as_ref()?, value);
        self.kernels.work += 40 + self.verdict.cost() as u64;
        Some(self.scratch.violated(&self.verdict, &self.all_holes, pool.fixed(&self.kernels)) & !doubt)
    }

    /// Whether some lane refutes the template whatever formula fills its hole.
    pub fn refutes_all(&mut self, terms: &Terms, template: Term) -> bool {
        let shape = self.kernels.layouts.shape_of(&Lit::TRUE.into()).0;
        let layout = self.kernels.layouts.layout(Default::default(), shape);
        let hole = Table { layout, words: vec![Partial::UNKNOWN], doubt: Word::ZERO };
        self.surely_refuting_lanes(None, terms, template, &hole).is_some_and(|lanes| !lanes.is_zero())
    }

    /// The counterexamples to every candidate whose hole agrees with what is known of it.
    pub fn surely_refuting_lanes(
        &mut self,
        snapshot: Option<&mut Pool>,
        terms: &Terms,
        template: Term,
        hole: &Table<Partial>,
    ) -> Option<Word> {
        let pool = snapshot.unwrap_or(&mut self.pool);
        let value = pool.evaluate_around(&mut self.kernels, terms, template, hole)?;
        let fit =
            self.fits.entry(value.layout).or_insert_with(|| Fit::new(&self.kernels.layouts, value.layout, self.target));
        let doubt = self.partial_scratch.load(fit.as_ref()?, &value);
        self.kernels.work += 100 + 2 * self.verdict.cost() as u64;
        Some(self.partial_scratch.violated(&self.verdict, &self.all_holes, pool.fixed(&self.kernels)) & !doubt)
    }

    /// Looks for an instance at random, and adds it to the pool.
    fn find(&mut self, problem: &Problem<'_>, assumptions: &[Lit]) -> Result<bool, Halt> {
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
        let is_found = solver.solve(circuit, assumptions, problem.budget)?;
        if is_found {
            self.pool.add(inputs.iter().map(|&input| solver.value(input)));
        }
        self.kernels.work += 60 * solver.variable_count() as u64 * if is_found { 1 } else { 10 };
        Ok(is_found)
    }

    /// Adds random instances: in turn, one where the mark may not be all true, one where it may not be all false, any.
    pub fn seed(&mut self, problem: &Problem<'_>, count: usize) -> Result<(), Halt> {
        if self.pool.instances_added() >= count {
            return Ok(());
        }
        let circuit = &mut self.kernels.algebra.circuit;
        let holes: FxHashSet<Lit> = self.holes.iter().copied().collect();
        let mut violated_by =
            |value: Lit| circuit.substituted(self.violation, |input| holes.contains(&input).then_some(value));
        let if_true = violated_by(Lit::TRUE);
        let if_false = violated_by(Lit::FALSE);
        let mut kinds = std::collections::VecDeque::from([if_true, if_false, if_true, if_false, Lit::TRUE]);
        while self.pool.instances_added() < count
            && let Some(kind) = kinds.pop_front()
        {
            if self.find(problem, &[kind])? {
                kinds.push_back(kind);
            }
        }
        Ok(())
    }

    /// Asks the solver about what stands at the mark in `model`.
    pub(super) fn solve(&mut self, problem: &Problem<'_>, model: &Model, mark: MarkId) -> Result<Ruling, Halt> {
        let Some((tied, doubt)) = self.tie(model, mark)? else { return Ok(Ruling::Undecided) };
        self.solver.iter_mut().for_each(|(_, calls)| *calls += 1);
        self.kernels.work += 50_000;
        Ok(match self.find(problem, &[self.violation, tied, !doubt, self.canonical])? {
            true => Ruling::Refuted,
            false if doubt == Lit::FALSE && self.is_complete => Ruling::Passed,
            false => Ruling::Undecided,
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
        Ok(new != Lit::FALSE && self.find(problem, &[new, !old])?)
    }

    /// A literal that says that the holes have the candidate's value, and one that says that this proves nothing.
    fn tie(&mut self, model: &Model, mark: MarkId) -> Result<Option<(Lit, Lit)>, Halt> {
        let body = model[mark].body;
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
        let mut ties = Vec::new();
        let mut doubts = vec![overflow];
        for (value, row) in values.into_iter().zip(&self.reached) {
            let cells = match value.data {
                Data::Truth(lit) => vec![(0, lit)],
                Data::Bound(_) => return Ok(None),
                _ => match self.kernels.relation(&value) {
                    Some(matrix) => matrix.cells.clone(),
                    None => return Ok(None),
                },
            };
            let find = |cells: &[(u64, Lit)], tuple: u64| cells.binary_search_by_key(&tuple, |cell| cell.0).ok();
            for (cell, &hole) in wanted.iter().zip(&self.holes[row * wanted.len()..]) {
                ties.push(
                    self.kernels.algebra.circuit.iff(hole, find(&cells, cell.0).map_or(Lit::FALSE, |at| cells[at].1)),
                );
            }
            doubts.extend(cells.iter().filter(|cell| find(&wanted, cell.0).is_none()).map(|cell| cell.1));
            doubts.push(value.overflow);
        }
        let circuit = &mut self.kernels.algebra.circuit;
        Ok(Some((circuit.all(ties), circuit.any(doubts))))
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
