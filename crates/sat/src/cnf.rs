//! Circuits to clauses, by polarity (Plaisted and Greenbaum, 1986), straight into a solver.
//!
//! A solver literal that stands for a circuit literal implies it. A gate with one use gets no variable: it is spread
//! into the clauses of its parent.

use std::fmt::Write;

use smallscope_core::{Budget, Stop};
use smallvec::SmallVec;

use crate::certify::is_refuted;
use crate::{Backend, Circuit, Effort, Lit, Part, Solver};

/// A disjunction is distributed over a conjunction only if it has no more other literals than this.
const LONGEST_PREFIX: usize = 3;
const CLAUSES_PER_POLL: usize = 4096;
/// How long the parts of a search stay together, to learn where it is best divided.
const POLLS_BEFORE_DIVIDING: u64 = 300;

type Prefix = SmallVec<[Lit; LONGEST_PREFIX]>;

/// A solver that is told about one growing circuit. Only what is asserted or assumed becomes clauses.
pub struct CircuitSolver {
    solver: Box<dyn Solver>,
    /// The solver's variable for each node.
    variables: Vec<Option<Lit>>,
    /// For each circuit literal, whether its clauses are made or pending.
    defined: Vec<bool>,
    /// Each says: one of these solver literals holds, or this circuit literal does.
    pending: Vec<(Prefix, Lit)>,
    variable_count: usize,
    clause_count: usize,
    transcript: Option<String>,
    /// Whether every refutation so far has had its proof checked, if they are to be.
    certified: Option<bool>,
    /// With the effort that the present call has had since the part was last divided.
    part: Option<(Part, u64)>,
}

impl CircuitSolver {
    pub fn new(backend: Backend) -> Self {
        let variables = Vec::new();
        let defined = Vec::new();
        let pending = Vec::new();
        Self {
            solver: backend.solver(),
            variables,
            defined,
            pending,
            variable_count: 0,
            clause_count: 0,
            transcript: None,
            certified: None,
            part: None,
        }
    }

    /// Also keeps the clauses for [`Self::dimacs`].
    pub fn recording(backend: Backend) -> Self {
        Self { transcript: Some(String::new()), ..Self::new(backend) }
    }

    /// Also has each refutation proved by another solver, and the proof checked.
    pub fn certifying(backend: Backend) -> Self {
        Self { certified: Some(true), ..Self::recording(backend) }
    }

    /// Has [`Self::advance`] search only this part.
    pub fn confine_to(&mut self, part: Part) {
        self.part = Some((part, 0));
    }

    pub fn part(&self) -> Option<&Part> {
        self.part.as_ref().map(|(part, _)| part)
    }

    /// False once a refutation has failed to be certified.
    pub fn is_trusted(&self) -> bool {
        self.certified != Some(false)
    }

    pub fn dimacs(&self) -> Option<String> {
        self.transcript
            .as_ref()
            .map(|clauses| format!("p cnf {} {}\n{clauses}", self.variable_count, self.clause_count))
    }

    pub fn variable_count(&self) -> usize {
        self.variable_count
    }

    pub fn clause_count(&self) -> usize {
        self.clause_count
    }

    /// Gives a literal a variable now, so that it has a value of the solver's choosing even if no clause mentions it.
    pub fn declare(&mut self, circuit: &Circuit, input: Lit) {
        self.literal(circuit, input);
    }

    pub fn assert(&mut self, lit: Lit) {
        self.pending.push((Prefix::new(), lit));
    }

    /// Asserts a clause without making a gate of it.
    pub fn assert_any(&mut self, circuit: &Circuit, lits: &[Lit]) {
        self.add_after(circuit, &[], lits);
    }

    /// Adds the clause that one of the solver's literals in `prefix` holds, or one of the circuit's in `lits`.
    fn add_after(&mut self, circuit: &Circuit, prefix: &[Lit], lits: &[Lit]) {
        if !lits.contains(&Lit::TRUE) {
            let open = lits.iter().filter(|lit| !lit.is_constant()).map(|&lit| self.literal(circuit, lit));
            let clause: SmallVec<[Lit; 8]> = prefix.iter().copied().chain(open).collect();
            self.add_clause(&clause);
        }
    }

    /// Asks for a declared input to be tried this way round first.
    pub fn prefer(&mut self, input: Lit) {
        if let Some(&Some(variable)) = self.variables.get(input.variable()) {
            self.solver.prefer(variable.negated_if(input.is_negated()));
        }
    }

    /// Whether the assertions and `assumptions` can all hold.
    pub fn solve(&mut self, circuit: &Circuit, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        let Some(assumptions) = self.load(circuit, assumptions, budget)? else { return Ok(false) };
        let is_satisfiable = self.solver.solve(&assumptions, budget)?;
        if !is_satisfiable {
            self.certify(&assumptions, budget)?;
        }
        Ok(is_satisfiable)
    }

    /// Like [`Self::solve`], for a call that may last. `None` if it has paused; the same call then goes on from there.
    pub fn advance(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Lit],
        effort: Effort<'_>,
    ) -> Result<Option<bool>, Stop> {
        let Some(assumptions) = self.load(circuit, assumptions, effort.budget)? else { return Ok(Some(false)) };
        let undivided = self.part.as_ref().filter(|(part, _)| !part.is_alone());
        let polls = undivided.map_or(effort.polls, |(_, spent)| effort.polls.min(POLLS_BEFORE_DIVIDING - spent));
        let outcome = self.solver.advance(&assumptions, Effort { polls, ..effort })?;
        if outcome == Some(false) {
            self.certify(&assumptions, effort.budget)?;
        }
        if let Some((part, spent)) = self.part.as_mut().filter(|(part, _)| !part.is_alone()) {
            *spent = if outcome.is_some() { 0 } else { (*spent + polls) % POLLS_BEFORE_DIVIDING };
            if let Some(divider) = (outcome.is_none() && *spent == 0).then(|| self.solver.divider()).flatten() {
                let side = part.divide(divider);
                self.add_clause(&[side]);
            }
        }
        Ok(outcome)
    }

    /// Just after [`Self::solve`] has returned false: those of its assumptions that are enough for that.
    pub fn core(&mut self, assumptions: &[Lit]) -> Vec<Lit> {
        if assumptions.contains(&Lit::FALSE) {
            return vec![Lit::FALSE];
        }
        let Some(core) = self.solver.core() else { return assumptions.to_vec() };
        let stand_in = |lit: Lit| Some(self.variables.get(lit.variable()).copied()??.negated_if(lit.is_negated()));
        assumptions.iter().copied().filter(|&lit| stand_in(lit).is_some_and(|lit| core.contains(&lit))).collect()
    }

    /// Readies the solver, and returns the assumptions as its literals. `None` if one is false.
    fn load(&mut self, circuit: &Circuit, assumptions: &[Lit], budget: &Budget) -> Result<Option<Vec<Lit>>, Stop> {
        if assumptions.contains(&Lit::FALSE) {
            return Ok(None);
        }
        let open = assumptions.iter().filter(|lit| !lit.is_constant());
        let assumptions = open.map(|&lit| self.literal(circuit, lit)).collect();
        self.encode(circuit, budget)?;
        Ok(Some(assumptions))
    }

    fn certify(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<(), Stop> {
        if self.certified == Some(true)
            && let Some(dimacs) = self.dimacs()
        {
            self.certified = Some(is_refuted(&dimacs, assumptions, budget)?);
        }
        Ok(())
    }

    /// The value of a constant or an input in the last model. An input that the solver never met is false.
    pub fn value(&self, lit: Lit) -> bool {
        let holds = match self.variables.get(lit.variable()) {
            Some(&Some(variable)) => self.solver.value(variable),
            _ => lit.is_constant(),
        };
        holds != lit.is_negated()
    }

    fn literal(&mut self, circuit: &Circuit, lit: Lit) -> Lit {
        if self.variables.len() <= lit.variable() {
            self.variables.resize(circuit.node_count(), None);
            self.defined.resize(2 * circuit.node_count(), false);
        }
        let variable = *self.variables[lit.variable()].get_or_insert_with(|| {
            self.variable_count += 1;
            self.solver.new_variable()
        });
        let stand_in = variable.negated_if(lit.is_negated());
        if !circuit.operands(lit).is_empty() && !std::mem::replace(&mut self.defined[lit.code()], true) {
            self.pending.push((Prefix::from_slice(&[!stand_in]), lit));
        }
        stand_in
    }

    fn is_inlined(&self, circuit: &Circuit, lit: Lit) -> bool {
        !circuit.is_shared(lit)
            && !circuit.operands(lit).is_empty()
            && self.defined.get(lit.code()) != Some(&true)
            && circuit.selection(lit).is_none()
    }

    /// The clauses of `prefix` or a selection, which holds if `is_true` and otherwise fails.
    fn encode_selection(
        &mut self,
        circuit: &Circuit,
        prefix: &[Lit],
        is_true: bool,
        is_guarded: Lit,
        cases: &[(Lit, Lit)],
    ) {
        let mut add = |lits: &[Lit]| self.add_after(circuit, prefix, lits);
        cases.iter().for_each(|&(guard, value)| add(&[!guard, value.negated_if(!is_true)]));
        if is_true {
            add(&[is_guarded]);
            // It follows from the others, but unit propagation would not find it.
            add(&cases.iter().map(|case| case.1).collect::<SmallVec<[Lit; 16]>>());
        }
    }

    /// Hands the solver every clause that is due.
    pub fn encode(&mut self, circuit: &Circuit, budget: &Budget) -> Result<(), Stop> {
        let mut clause = Vec::new();
        let mut disjuncts = Vec::new();
        let mut conjunctions = Vec::new();
        let mut asserted = rustc_hash::FxHashSet::default();
        while let Some((prefix, lit)) = self.pending.pop() {
            if let Some((is_guarded, cases)) = circuit.selection(lit) {
                self.encode_selection(circuit, &prefix, lit.is_negated(), is_guarded, cases);
                continue;
            }
            if !lit.is_negated() && (lit == Lit::TRUE || !circuit.operands(lit).is_empty()) {
                for &conjunct in circuit.operands(lit).iter().rev() {
                    if self.is_inlined(circuit, conjunct) || (prefix.is_empty() && !self.has_variable(conjunct)) {
                        if !prefix.is_empty() || asserted.insert(conjunct) {
                            self.pending.push((prefix.clone(), conjunct));
                        }
                    } else {
                        clause.clear();
                        clause.extend_from_slice(&prefix);
                        clause.push(self.literal(circuit, conjunct));
                        self.add_clause(&clause);
                    }
                }
                continue;
            }
            clause.clear();
            clause.extend_from_slice(&prefix);
            disjuncts.extend(circuit.operands(lit).iter().map(|&operand| !operand));
            if disjuncts.is_empty() && lit != Lit::FALSE {
                disjuncts.push(lit);
            }
            while let Some(disjunct) = disjuncts.pop() {
                match (self.is_inlined(circuit, disjunct), disjunct.is_negated()) {
                    (true, true) => disjuncts.extend(circuit.operands(disjunct).iter().map(|&operand| !operand)),
                    (true, false) => conjunctions.push(disjunct),
                    (false, _) => clause.push(self.literal(circuit, disjunct)),
                }
            }
            if conjunctions.len() == 1 && clause.len() <= LONGEST_PREFIX {
                self.pending.push((Prefix::from_slice(&clause), conjunctions[0]));
                conjunctions.clear();
                continue;
            }
            for conjunction in conjunctions.drain(..) {
                clause.push(self.literal(circuit, conjunction));
            }
            self.add_clause(&clause);
            if self.clause_count.is_multiple_of(CLAUSES_PER_POLL) {
                budget.poll()?;
            }
        }
        Ok(())
    }

    fn has_variable(&self, lit: Lit) -> bool {
        matches!(self.variables.get(lit.variable()), Some(Some(_)))
    }

    fn add_clause(&mut self, clause: &[Lit]) {
        self.clause_count += 1;
        self.solver.add_clause(clause);
        if let Some(transcript) = &mut self.transcript {
            for lit in clause {
                let _ = write!(transcript, "{} ", lit.dimacs());
            }
            transcript.push_str("0\n");
        }
    }
}
