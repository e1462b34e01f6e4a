//! Judges candidates against the commands of one scope that must have no instance: first on the pool, then by SAT.
//!
//! Both ask about one circuit, `violation`, which includes the declarations and the facts. So whatever a lane holds,
//! a candidate that makes it true there has a real counterexample.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_alloy::model::{MarkId, Op};
use smallscope_alloy::translate::Value;
use smallscope_alloy::{Halt, Model};
use smallscope_sat::{CircuitSolver, Lit};

use super::sampling::Sampler;
use super::translation::{Grid, Translation, blank, lits_in};
use crate::pool::{
    Axis, Contexts, Fit, Gather, Kernels, LayoutId, Logic, MOST_BUSY_BYTES, Machine, Partial, Pool, Program, Table,
    Word,
};
use crate::problem::{Group, Problem};
use crate::terms::{Term, Terms};

const SYMMETRY_LENGTH: usize = 20;
pub(crate) struct Judge {
    pub kernels: Kernels,
    pub pool: Pool,
    pub(super) commands: Vec<usize>,
    pub(super) open: Vec<MarkId>,
    pub(super) admissible: Lit,
    pub(super) violation: Lit,
    /// Whether some instance fails if the mark is always false, and the same if it is always true.
    pub(super) fails_if_constant: [bool; 2],
    /// Random instances cost more than they spare, so only counterexamples join the pool.
    pub(super) is_slow_to_sample: bool,
    /// Instances of the given model that fail no command, once they are needed.
    pub(super) harmless: Option<Pool>,
    /// For each test that must have an instance: the input that says that a lane is that instance, and its goal.
    pub(super) tests: Vec<(Lit, Lit)>,
    /// How many instances the pool had been given when those of the tests were last added.
    pub(super) tests_added_at: Option<usize>,
    /// The instance is the least of its renamings.
    pub(super) canonical: Lit,
    /// The inputs that stand for the mark, in the layout `target`.
    pub(super) holes: Vec<Lit>,
    /// The rows of `target` that the commands read.
    pub(super) reached: Vec<usize>,
    /// The commands allow no longer traces than the pool's.
    pub(super) is_complete: bool,
    pub(super) target: LayoutId,
    verdict: Program,
    /// The same, and also true in a test's lane if the test fails there. Another instance might pass the test, so this
    /// guides synthesis and refutes nothing.
    guide: Option<Program>,
    all_holes: Gather,
    fits: FxHashMap<LayoutId, Option<Fit>>,
    pub(super) solver: Option<(CircuitSolver, usize)>,
    pub(super) sampler: Sampler,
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

        let goals = group.commands.iter().copied().zip(goals.iter().copied());
        let (wanted, forbidden): (Vec<_>, Vec<_>) = goals.partition(|goal| problem.obligations[goal.0].wants_instance);
        let circuit = &mut algebra.circuit;
        let tests: Vec<(Lit, Lit)> =
            wanted.iter().map(|goal| (circuit.input(), circuit.and(*admissible, goal.1))).collect();
        let unmet: Vec<Lit> = tests.iter().map(|&(is_its_lane, passes)| circuit.and(is_its_lane, !passes)).collect();
        let unmet = circuit.any(unmet);
        let some_goal = circuit.any(forbidden.iter().map(|goal| goal.1));
        let [admissible, some_goal, unmet] =
            [*admissible, some_goal, unmet].map(|lit| algebra.circuit.surely(lit, |input| others.contains(&input)));
        let violation = algebra.circuit.and(admissible, some_goal);
        let guided = algebra.circuit.or(violation, unmet);
        let canonical = algebra.break_symmetry(&[], SYMMETRY_LENGTH)?;
        let inputs = translation.instance_inputs(context_lits.into_iter().chain([guided, violation, admissible]));
        let sampler = Sampler::new(model, &mut translation.algebra, &inputs, &translation.loops)?;
        let pool = Pool::new(inputs.len());
        let context_count = values.len();
        let contexts = Contexts { variables: model[mark].scope.clone(), values };
        let mut kernels = Kernels::new(translation.algebra, inputs, contexts, open.clone(), translation.loops);
        let shape = kernels.layouts.shape_of(&row).0;
        let target =
            kernels.layouts.layout([(Axis::Context, context_count)].into_iter().chain(kernels.time()).collect(), shape);
        let verdict = Program::new(&kernels.algebra.circuit, &mut kernels.fixed, &own, &[violation], Lit::FALSE);
        let guide = Program::new(&kernels.algebra.circuit, &mut kernels.fixed, &own, &[guided], Lit::FALSE);
        Ok(verdict.map(|verdict| Self {
            guide: guide.filter(|_| !tests.is_empty()),
            tests,
            tests_added_at: None,
            fails_if_constant: [false; 2],
            is_slow_to_sample: false,
            harmless: None,
            is_complete: group.states.is_none_or(|most| most == kernels.loops.len()),
            kernels,
            pool,
            reached,
            commands: forbidden.iter().map(|goal| goal.0).collect(),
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

    /// The counterexamples to a candidate in the pool, or the lanes that it fails in a snapshot of the pool.
    pub fn refuting_lanes(&mut self, snapshot: Option<&mut Pool>, terms: &Terms, candidate: Term) -> Option<Word> {
        let verdict = self.guide.as_ref().filter(|_| snapshot.is_some()).unwrap_or(&self.verdict);
        self.pool.shed(MOST_BUSY_BYTES);
        let pool = snapshot.unwrap_or(&mut self.pool);
        let value = pool.evaluate(&mut self.kernels, terms, candidate)?;
        let fit =
            self.fits.entry(value.layout).or_insert_with(|| Fit::new(&self.kernels.layouts, value.layout, self.target));
        let doubt = self.scratch.load(fit.as_ref()?, value);
        self.kernels.work += 40 + verdict.cost() as u64;
        Some(self.scratch.violated(verdict, &self.all_holes, pool.fixed(&self.kernels)) & !doubt)
    }

    /// What a term would put in the holes, in another pool or else in the judge's own.
    pub(super) fn cells(&mut self, other: Option<&mut Pool>, terms: &Terms, term: Term) -> Option<Vec<Word>> {
        let value = other.unwrap_or(&mut self.pool).evaluate(&mut self.kernels, terms, term)?;
        let fit =
            self.fits.entry(value.layout).or_insert_with(|| Fit::new(&self.kernels.layouts, value.layout, self.target));
        self.scratch.load(fit.as_ref()?, value);
        Some(self.scratch.holes.clone())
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
        let verdict = self.guide.as_ref().filter(|_| snapshot.is_some()).unwrap_or(&self.verdict);
        let pool = snapshot.unwrap_or(&mut self.pool);
        let value = pool.evaluate_around(&mut self.kernels, terms, template, hole)?;
        let fit =
            self.fits.entry(value.layout).or_insert_with(|| Fit::new(&self.kernels.layouts, value.layout, self.target));
        let doubt = self.partial_scratch.load(fit.as_ref()?, &value);
        self.kernels.work += 100 + 2 * verdict.cost() as u64;
        Some(self.partial_scratch.violated(verdict, &self.all_holes, pool.fixed(&self.kernels)) & !doubt)
    }
}
