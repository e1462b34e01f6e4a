//! One command from its model to its instances.

mod admit;
mod induction;
mod lengths;
mod proving;
mod reading;
mod smallest;

use std::sync::Arc;

pub(crate) use admit::recursive_call;
pub use admit::{admit, is_temporal};
use lengths::Lengths;
pub use proving::prover;
use smallscope_core::{Budget, Diagnostic, OneWorker, Stop, Workers};
use smallscope_sat::{Backend, CircuitSolver, Effort, Lit, Part};

use crate::model::{Command, ExprId, Model, Op};
use crate::translate::{Algebra, Marks, Matrix, Memory, Translator, conjuncts};
use crate::{Bounds, Instance, satisfies};

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped(Stop),
    Invalid(Diagnostic),
    /// Valid Alloy that this analyser does not solve.
    Unsupported(Diagnostic),
    /// With no bound on the steps: beside the traces found there is none of up to this many states, but there may be longer ones.
    Unproved(usize),
    /// The evaluator or the proof checker rejected what the solver found: a defect, reported in place of a wrong answer.
    Unconfirmed,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The length of each symmetry-breaking predicate.
    pub symmetry: u32,
    pub prevent_overflow: bool,
    /// Compute with this many more bits than `Int` has. As a set, a number that is none of its atoms is empty.
    pub spare_bits: u32,
    pub unrolls: Option<u32>,
    pub backend: Backend,
    pub keep_dimacs: bool,
    /// Have every refutation proved again, and the proof checked.
    pub certify: bool,
}

impl Options {
    fn symmetry_for(self, command: &Command) -> usize {
        if command.expect == Some(true) { 0 } else { self.symmetry as usize }
    }

    fn symmetry_per_state(self, command: &Command) -> usize {
        /// Few of a state's cells differ, since a step changes little.
        const LEAST: usize = 200;
        if self.symmetry_for(command) == 0 { 0 } else { self.symmetry_for(command).max(LEAST) }
    }

    fn algebra(self, model: &Model, command: &Command, budget: &Budget) -> Result<Algebra, Halt> {
        let mut bounds = Bounds::new(model, command, budget)?;
        bounds.spare_bits = self.spare_bits;
        let mut algebra = Algebra::new(model, bounds, self.prevent_overflow, budget)?;
        algebra.trust_declarations();
        Ok(algebra)
    }

    fn solver(self) -> CircuitSolver {
        match self {
            Self { certify: true, .. } => CircuitSolver::certifying(self.backend),
            Self { keep_dimacs: true, .. } => CircuitSolver::recording(self.backend),
            _ => CircuitSolver::new(self.backend),
        }
    }
}

/// How the next instance is to differ from the last. A static instance has only a configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Move {
    /// In anything.
    Next,
    /// In what is not `var`.
    Configuration,
    /// In anything but that.
    Trace,
    /// First in this state, which for 0 means a new initial state.
    Fork(u32),
}

/// A translated command, from which instances are drawn one by one.
pub struct Analysis<'a> {
    model: &'a Model,
    command: &'a Command,
    options: Options,
    budget: &'a Budget,
    workers: &'a dyn Workers,
    algebra: Algebra,
    memory: Memory,
    solver: CircuitSolver,
    /// By state, with the defined ones.
    fields: Vec<Vec<Arc<Matrix>>>,
    /// The inputs by which static instances differ.
    inputs: Vec<Lit>,
    lengths: Option<Lengths>,
    is_proved_for_every_length: bool,
}

impl<'a> Analysis<'a> {
    pub fn new(model: &'a Model, command: &'a Command, options: Options, budget: &'a Budget) -> Result<Self, Halt> {
        admit(model, command, options.unrolls)?;
        let algebra = options.algebra(model, command, budget)?;
        let solver = options.solver();
        let memory = Default::default();
        let fields = Default::default();
        let inputs = Default::default();
        let mut analysis = Self {
            model,
            command,
            options,
            budget,
            workers: &OneWorker,
            algebra,
            memory,
            solver,
            fields,
            inputs,
            lengths: None,
            is_proved_for_every_length: false,
        };
        let is_temporal = is_temporal(model, command);
        if is_temporal {
            analysis.memory.timings = model.timings(&model.reachable_from(command), false);
        }
        let mut formulas = Vec::new();
        let facts = model.facts.iter().filter(|fact| !is_temporal || !fact.invariant).map(|fact| fact.body);
        facts.chain([command.goal]).for_each(|each| conjuncts(model, each, &mut formulas));
        // Comparisons often spell out part of the instance, which then stands as constants in all the rest.
        let is_timeless =
            |formula: ExprId| analysis.memory.timings.get(formula.index()).is_none_or(|timing| !timing.shifts);
        let is_comparison = |&formula: &ExprId| {
            matches!(model[formula].op, Op::IN | Op::EQUAL | Op::Counted(_)) && is_timeless(formula)
        };
        let (comparisons, rest): (Vec<_>, Vec<_>) = formulas.into_iter().partition(is_comparison);
        let given =
            Translator::new(model, &mut analysis.algebra, Marks::Original, options.unrolls).require(&comparisons)?;
        let given = analysis.algebra.circuit.and(given, analysis.algebra.structure);
        analysis.algebra.assume(given);
        if is_temporal {
            analysis.solver.assert(given);
            analysis.lengths = Some(Lengths::new(command.scope.states(), rest, given));
        } else {
            analysis.assert_static(given, &rest)?;
        }
        Ok(analysis)
    }

    /// Lets a search that lasts use these threads. They change no answer.
    pub fn share_with(&mut self, workers: &'a dyn Workers) {
        self.workers = workers;
    }

    /// Searches only one part of the space. That there is no instance then holds only within [`CircuitSolver::part`].
    pub fn confine_to(&mut self, part: Part) {
        self.solver.confine_to(part);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Stop> {
        let effort = Effort { budget: self.budget, workers: self.workers, polls: u64::MAX };
        loop {
            if let Some(verdict) = self.solver.advance(&self.algebra.circuit, assumptions, effort)? {
                return Ok(verdict);
            }
        }
    }

    fn assert_static(&mut self, given: Lit, formulas: &[ExprId]) -> Result<(), Halt> {
        let (rest, fields) =
            self.translating(|translator| Ok((translator.require(formulas)?, translator.fields_in(0)?)))?;
        self.memory.forget_values();
        let shown = self.shown_witnesses();
        let canonical = self.algebra.break_symmetry(
            &shown.iter().map(|witness| &**witness).collect::<Vec<_>>(),
            self.options.symmetry_for(self.command),
        )?;
        self.fields = vec![fields];
        self.inputs =
            self.algebra.primaries.iter().copied().chain(shown.iter().flat_map(|witness| witness.lits())).collect();
        self.inputs.iter().for_each(|&input| self.solver.declare(&self.algebra.circuit, input));
        self.solver.assert(self.algebra.circuit.all([given, rest, canonical]));
        self.solver.encode(&self.algebra.circuit, self.budget)?;
        for law in self.algebra.laws_of_order() {
            self.solver.assert_any(&self.algebra.circuit, &law);
        }
        Ok(self.solver.encode(&self.algebra.circuit, self.budget)?)
    }

    fn translating<T>(&mut self, work: impl FnOnce(&mut Translator<'_>) -> Result<T, Halt>) -> Result<T, Halt> {
        let mut translator = Translator::new(self.model, &mut self.algebra, Marks::Original, self.options.unrolls);
        std::mem::swap(&mut translator.memory, &mut self.memory);
        let outcome = work(&mut translator);
        std::mem::swap(&mut translator.memory, &mut self.memory);
        outcome
    }

    fn shown_witnesses(&self) -> Vec<Arc<Matrix>> {
        let shown = self.memory.skolems.iter().filter(|skolem| skolem.required).flat_map(|skolem| &skolem.variables);
        shown.map(|(_, witness)| witness.clone()).collect()
    }

    pub fn bounds(&self) -> &Bounds {
        &self.algebra.bounds
    }

    pub fn solver(&self) -> &CircuitSolver {
        &self.solver
    }

    /// Of a temporal command: the longest traces that have been searched in full.
    pub fn steps_searched(&self) -> Option<usize> {
        self.lengths.as_ref().map(|lengths| lengths.length() - 1)
    }

    /// Whether an inductive invariant has shown that there is no trace, however long.
    pub fn is_proved_for_every_length(&self) -> bool {
        self.is_proved_for_every_length
    }

    /// An instance that has not been returned before, once the evaluator has confirmed it.
    pub fn next_instance(&mut self) -> Result<Option<Instance>, Halt> {
        self.explore(Move::Next)
    }

    pub fn explore(&mut self, towards: Move) -> Result<Option<Instance>, Halt> {
        let loops = match self.lengths.take() {
            Some(mut lengths) => {
                let loops = self.steer(&mut lengths, towards).and_then(|()| self.next_lasso(&mut lengths));
                self.lengths = Some(lengths);
                loops?
            }
            None => self.solve(&[])?.then(Vec::new),
        };
        if !self.solver.is_trusted() {
            return Err(Halt::Unconfirmed);
        }
        let Some(loops) = loops else { return Ok(None) };
        let instance = self.read_instance(&loops);
        if !satisfies(self.model, self.command, self.bounds(), &instance, self.options, self.budget)? {
            return Err(Halt::Unconfirmed);
        }
        if loops.is_empty() {
            let differences = self.inputs.iter().map(|&input| input.negated_if(self.solver.value(input)));
            let different = self.algebra.circuit.any(differences);
            self.solver.assert(different);
        }
        self.budget.hold(self.algebra.circuit.bytes())?;
        Ok(Some(instance))
    }
}
