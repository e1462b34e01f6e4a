//! CaDiCaL (Biere, Faller, Fazekas, Fleury, Froleyks and Pollitt, CAV 2024), going on with the search of one cube.

use cadical_sys::{CaDiCal, Status, Terminator};
use smallscope_core::{Budget, Stop};

use crate::Lit;
use crate::cdcl::Cdcl;

/// CaDiCaL does not say what it holds, so this is estimated from its peak memory on hard commands.
const BYTES_PER_VARIABLE: usize = 400;
const BYTES_PER_CLAUSE: usize = 250;
const CALLS_PER_POLL: u32 = 16;

pub(super) struct Successor {
    solver: CaDiCal,
    variables: usize,
}

// SAFETY: CaDiCaL keeps nothing in thread-local storage, and its only callback here is a `Polling`, which is `Send`.
#[allow(unsafe_code)]
unsafe impl Send for Successor {}

impl Successor {
    pub fn new(predecessor: &Cdcl, cube: impl Iterator<Item = Lit>) -> Self {
        let mut solver = CaDiCal::new();
        // Lucky guesses would be tried anew after each pause, and most tuples are absent from most instances.
        solver.set("lucky", 0);
        solver.set("phase", 0);
        let variables = predecessor.variables();
        solver.resize(variables as i32);
        let mut add = |clause: &[Lit]| clause.iter().map(|&lit| number(lit)).chain([0]).for_each(|lit| solver.add(lit));
        // As units they let it simplify, which assumptions would not.
        cube.for_each(|lit| add(&[lit]));
        predecessor.export(add);
        Self { solver, variables }
    }

    /// `None` after so many of CaDiCaL's ticks.
    pub fn search(&mut self, ticks: i32, budget: &Budget) -> Result<Option<bool>, Stop> {
        self.solver.connect_terminator(Polling { budget: budget.clone(), calls: 0 });
        self.solver.limit("ticks", ticks);
        match self.solver.solve() {
            Status::SATISFIABLE => Ok(Some(true)),
            Status::UNSATISFIABLE => Ok(Some(false)),
            Status::UNKNOWN => budget.poll().map(|()| None),
        }
    }

    /// Just after a search has found one: a literal for each variable that the predecessor has left.
    pub fn model(&mut self, predecessor: &Cdcl) -> Vec<Lit> {
        let variables = (0..self.variables).map(Lit::positive).filter(|&lit| predecessor.has_left(lit));
        variables.map(|lit| lit.negated_if(self.solver.val(number(lit)) < 0)).collect()
    }

    pub fn bytes(&self) -> usize {
        let clauses = (self.solver.irredundant() + self.solver.redundant()) as usize;
        self.variables * BYTES_PER_VARIABLE + clauses * BYTES_PER_CLAUSE
    }
}

fn number(lit: Lit) -> i32 {
    lit.dimacs() as i32
}

struct Polling {
    budget: Budget,
    calls: u32,
}

impl Terminator for Polling {
    fn terminated(&mut self) -> bool {
        self.calls = self.calls.wrapping_add(1);
        self.calls.is_multiple_of(CALLS_PER_POLL) && self.budget.poll().is_err()
    }
}
