//! k-induction (Sheeran, Singh and Stålmarck, 2000). The search has shown that no path reaches the target within k
//! states. If no k states without the target lead to it either, wherever they start, then nothing ever does.

use rustc_hash::FxHashSet;
use smallscope_core::Stop;
use smallscope_sat::{CircuitSolver, Lit};

use super::{Analysis, Halt};
use crate::translate::Necessities;

/// This is only a short cut, which needs no second translation. It is tried up to this length, and with this much effort.
const LONGEST_SHORT_CUT: usize = 2;
const POLLS_FOR_SHORT_CUT: u64 = 8;

pub(super) struct Induction {
    /// What was taken for granted in translating the rest. It may speak of the first state.
    given: Lit,
    solver: Option<CircuitSolver>,
    asserted: FxHashSet<Lit>,
}

impl Induction {
    pub fn new(given: Lit) -> Self {
        Self { given, solver: None, asserted: FxHashSet::default() }
    }

    /// The window of states starts at the second, since the first has been simplified by what holds initially.
    pub fn closes(&mut self, analysis: &Analysis<'_>, necessities: &Necessities) -> Result<bool, Halt> {
        let Some((&last, earlier)) = necessities.eventually[0][1..].split_last() else { return Ok(false) };
        if earlier.len() > LONGEST_SHORT_CUT {
            return Ok(false);
        }
        let solver = self.solver.get_or_insert_with(|| analysis.options.solver());
        let algebra = &analysis.algebra;
        // A variable may stand for a value in a later state, which makes a formula about it look constant.
        let later: FxHashSet<&Lit> = algebra.frames[1..].iter().flat_map(|frame| &frame.inputs).collect();
        let is_timeless =
            |&&lit: &&Lit| !algebra.circuit.cone([lit], |_| false).iter().any(|node| later.contains(node));
        let constant = necessities.constant.iter().filter(|lit| !self.asserted.contains(lit)).filter(is_timeless);
        let always = necessities.always.iter().flat_map(|states| &states[1..]).chain(constant).copied();
        let structure = algebra.frames.iter().map(|frame| frame.structure);
        let lits: Vec<Lit> =
            always.chain(structure).chain(earlier.iter().map(|&lit| !lit)).chain([self.given]).collect();
        lits.into_iter().filter(|&lit| self.asserted.insert(lit)).for_each(|lit| solver.assert(lit));
        let budget = analysis.budget.at_most(POLLS_FOR_SHORT_CUT);
        match solver.solve(&algebra.circuit, &[last], &budget) {
            Err(Stop::Timeout) => Ok(false),
            has_path => Ok(!has_path? && solver.is_trusted()),
        }
    }
}
