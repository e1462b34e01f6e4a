//! Circuits and their clauses against truth tables. A table over six inputs is one word, with a bit for each row.

use fastrand::Rng;
use smallscope_core::Budget;
use smallscope_sat::{Backend, Circuit, CircuitSolver, Lit};

const INPUTS: usize = 6;

/// The table of a condition on the row's number.
fn table(holds: impl Fn(usize) -> bool) -> u64 {
    (0..1 << INPUTS).map(|row| u64::from(holds(row)) << row).sum()
}

/// A circuit, and what each literal that it has handed out ought to mean.
struct Tabled {
    circuit: Circuit,
    inputs: [Lit; INPUTS],
    meanings: Vec<(Lit, u64)>,
}

impl Tabled {
    fn new() -> Self {
        let mut circuit = Circuit::default();
        let inputs = [(); INPUTS].map(|()| circuit.input());
        let meanings = (0..INPUTS).map(|index| (inputs[index], table(|row| row >> index & 1 == 1)));
        Self { circuit, inputs, meanings: meanings.chain([(Lit::TRUE, !0)]).collect() }
    }

    fn any_literal(&self, rng: &mut Rng) -> (Lit, u64) {
        let (lit, meaning) = self.meanings[rng.usize(..self.meanings.len())];
        if rng.bool() { (lit, meaning) } else { (!lit, !meaning) }
    }

    fn grow(&mut self, rng: &mut Rng) {
        let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| self.any_literal(rng));
        let (lits, tables): (Vec<Lit>, Vec<u64>) = (0..rng.usize(..10)).map(|_| self.any_literal(rng)).unzip();
        let count = |row: usize| tables.iter().filter(|&table| table >> row & 1 == 1).count();
        let circuit = &mut self.circuit;
        let made = match rng.u8(..10) {
            0 => (circuit.and(a, b), x & y),
            1 => (circuit.or(a, b), x | y),
            2 => (circuit.implies(a, b), !x | y),
            3 => (circuit.iff(a, b), !(x ^ y)),
            4 => (circuit.xor(a, b), x ^ y),
            5 => (circuit.if_else(a, b, c), x & y | !x & z),
            6 => (circuit.all(lits), table(|row| count(row) == tables.len())),
            7 => (circuit.any(lits), table(|row| count(row) > 0)),
            8 => (circuit.at_most_one(&lits), table(|row| count(row) <= 1)),
            _ => {
                let limit = rng.usize(1..12);
                let digits = circuit.count_in_unary(&lits, limit);
                assert_eq!(digits.len(), limit.min(lits.len()));
                let meanings = (0..digits.len()).map(|k| (digits[k], table(|row| count(row) > k)));
                return self.meanings.extend(meanings);
            }
        };
        self.meanings.push(made);
    }

    /// What a literal does mean, from the gates.
    fn simulate(&self, lit: Lit) -> u64 {
        let mut tables = vec![!0; lit.variable() + 1];
        let of =
            |tables: &[u64], lit: Lit| if lit.is_negated() { !tables[lit.variable()] } else { tables[lit.variable()] };
        for node in self.circuit.cone([lit], |_| false) {
            tables[node.variable()] = match self.inputs.iter().position(|&input| input == node) {
                Some(index) => self.meanings[index].1,
                None => self.circuit.operands(node).iter().fold(!0, |all, &operand| all & of(&tables, operand)),
            };
        }
        of(&tables, lit)
    }
}

fn random_circuit(rng: &mut Rng, steps: usize) -> Tabled {
    let mut tabled = Tabled::new();
    (0..steps).for_each(|_| tabled.grow(rng));
    tabled
}

#[test]
fn every_gate_has_its_truth_table() {
    for seed in 0..300 {
        let tabled = random_circuit(&mut Rng::with_seed(seed), 30);
        for &(lit, meaning) in &tabled.meanings {
            assert_eq!(tabled.simulate(lit), meaning, "seed {seed}");
        }
    }
}

#[test]
fn equal_constructions_share_a_gate() {
    let Tabled { mut circuit, inputs: [a, b, c, ..], .. } = Tabled::new();
    assert_eq!(circuit.all([a, b, c]), !circuit.any([!c, !a, Lit::FALSE, !b, !a]));
    assert_eq!(circuit.node_count(), 1 + INPUTS + 1);
}

#[test]
fn clauses_have_the_models_of_a_growing_circuit() {
    for (seed, backend) in (0..150).zip(Backend::ALL.iter().copied().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let mut tabled = Tabled::new();
        let mut solver = CircuitSolver::new(backend);
        let mut asserted = !0;
        for _ in 0..4 {
            (0..8).for_each(|_| tabled.grow(rng));
            let (lit, meaning) = tabled.any_literal(rng);
            solver.assert(lit);
            asserted &= meaning;
            let (assumed, meaning) = tabled.any_literal(rng);
            let found = table_of_models(&tabled, &mut solver, assumed);
            assert_eq!(found, asserted & meaning, "seed {seed}");
        }
    }
}

fn table_of_models(tabled: &Tabled, solver: &mut CircuitSolver, assumed: Lit) -> u64 {
    let rows = (0..1 << INPUTS).map(|row| {
        let inputs = (0..INPUTS).map(|index| tabled.inputs[index].negated_if(row >> index & 1 == 0));
        let assumptions: Vec<Lit> = inputs.chain([assumed]).collect();
        let is_model = solver.solve(&tabled.circuit, &assumptions, &Budget::unlimited()).unwrap();
        assert!(!is_model || assumptions[..INPUTS].iter().all(|&input| solver.value(input)));
        u64::from(is_model) << row
    });
    rows.sum()
}

#[test]
fn what_surely_holds_holds_for_both_values_of_an_unknown_input() {
    let mut rows_known = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut tabled = random_circuit(rng, 15);
        let (root, meaning) = tabled.any_literal(rng);
        let unknown = tabled.inputs[0];
        let sure = tabled.circuit.surely(root, |input| input == unknown);
        let for_both = table(|row| meaning >> (row & !1) & 0b11 == 0b11);
        assert_eq!(tabled.simulate(sure) & !for_both, 0, "seed {seed}");
        rows_known += tabled.simulate(sure).count_ones();
    }
    assert!(rows_known > 300 * 16, "only {rows_known} rows are known to hold");
}
