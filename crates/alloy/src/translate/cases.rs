//! Numbers by cases. `v.target.slot` is the slot of one of a few atoms, and `#voters` is one of a few constants. A test of
//! such a number is made of tests of its cases, which all formulas then share. The solver can so learn that one slot is
//! before another, whatever their values, and no adder stands between a count and its use.
//!
//! Invariant: in any instance just one case of a number or a set holds, and each case was entered before it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_alloy_syntax::ast::Arithmetic;
use smallscope_core::order_by;
use smallscope_sat::Lit;

use super::Algebra;
use super::integers::{Wrapped, constant_bits, constant_value};
use super::value::Matrix;

/// With more cases than this, a number is only its bits.
const MOST_CASES: usize = 33;
const MOST_LEMMAS: usize = 100_000;

/// Each guard, with the index of what the number or set is under it. Empty if there is no such list.
type Split = Arc<[(Lit, usize)]>;

#[derive(Clone)]
struct Number {
    bits: Vec<Lit>,
    cases: Split,
}

/// At most one integer.
#[derive(Clone)]
struct Set {
    matrix: Arc<Matrix>,
    cases: Split,
    sum: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Test {
    Less,
    SameNumber,
    SameSet,
}

#[derive(Clone, Default)]
pub(super) struct Cases {
    numbers: Vec<Number>,
    number_ids: FxHashMap<Vec<Lit>, usize>,
    sets: Vec<Set>,
    set_ids: FxHashMap<Vec<(u64, Lit)>, usize>,
    tests: FxHashMap<(Test, usize, usize), Lit>,
    /// The tests of which neither side is constant or a choice among other unknowns.
    atoms: Vec<(Test, usize, usize)>,
}

impl Cases {
    fn number(&mut self, bits: &[Lit], cases: Vec<(Lit, usize)>) -> usize {
        *self.number_ids.entry(bits.to_vec()).or_insert_with(|| {
            let cases = if constant_value(bits).is_some() { Split::default() } else { cases.into() };
            self.numbers.push(Number { bits: bits.to_vec(), cases });
            self.numbers.len() - 1
        })
    }

    fn set(&mut self, matrix: &Matrix, cases: Vec<(Lit, usize)>) -> usize {
        *self.set_ids.entry(matrix.cells.clone()).or_insert_with(|| {
            self.sets.push(Set { matrix: matrix.clone().into(), cases: cases.into(), sum: None });
            self.sets.len() - 1
        })
    }

    fn value(&self, number: usize) -> Option<i64> {
        constant_value(&self.numbers[number].bits)
    }

    /// Its values in rising order, each with its guard, if all its cases are constants.
    fn table(&self, number: usize) -> Option<Vec<(i64, Lit)>> {
        let cases = &self.numbers[number].cases;
        let mut table: Vec<_> =
            cases.iter().map(|&(guard, case)| Some((self.value(case)?, guard))).collect::<Option<_>>()?;
        order_by(&mut table, |entry| entry.0);
        Some(table).filter(|table| !table.is_empty())
    }

    fn is_choice(&self, number: usize) -> bool {
        self.numbers[number].cases.iter().any(|&(_, case)| self.value(case).is_none())
    }

    /// The number that has these bits, if it has cases.
    fn split_number(&self, bits: &[Lit]) -> Option<usize> {
        self.number_ids.get(bits).copied().filter(|&number| !self.numbers[number].cases.is_empty())
    }
}

impl Algebra {
    fn holds_integers(&self, set: &Matrix) -> bool {
        !set.cells.is_empty() && set.cells.iter().all(|cell| self.bounds.integer(cell.0 as u32).is_some())
    }

    /// Notes that `joined` is one of the rows of `relation`, if they are integers and `chooser` is at most one atom.
    pub(super) fn note_join(&mut self, chooser: &Matrix, relation: &Matrix, joined: &Matrix) {
        let is_choice = chooser.arity == 1 && relation.arity == 2 && chooser.functional && relation.functional;
        if !(is_choice
            && self.trusts_declarations
            && (2..MOST_CASES).contains(&chooser.cells.len())
            && self.holds_integers(joined))
            || self.cases.set_ids.contains_key(&joined.cells)
            || relation.lits().all(Lit::is_constant)
        {
            return;
        }
        let bits = self.bounds.column_bits;
        let mut cases = vec![(!self.circuit.any(chooser.lits()), self.cases.set(&Matrix::new(1, []), Vec::new()))];
        for &(atom, guard) in &chooser.cells {
            let row = relation.starting_with(atom, bits).iter().map(|&(tuple, lit)| (tuple - (atom << bits), lit));
            cases.push((guard, self.cases.set(&Matrix { functional: true, ..Matrix::new(1, row) }, Vec::new())));
        }
        self.cases.set(joined, cases);
    }

    /// Notes that `bits` is how many of `lits` hold.
    pub(super) fn note_count(&mut self, lits: &[Lit], bits: &[Lit]) {
        if !self.trusts_declarations || lits.len() >= MOST_CASES || self.cases.number_ids.contains_key(bits) {
            return;
        }
        let at_least = [&[Lit::TRUE][..], &self.circuit.count_in_unary(lits, lits.len()), &[Lit::FALSE]].concat();
        let exactly = at_least.windows(2).map(|pair| self.circuit.and(pair[0], !pair[1]));
        let table: Vec<_> = (0..).zip(exactly).collect();
        self.tabulated(bits, &table);
    }

    fn tabulated(&mut self, bits: &[Lit], table: &[(i64, Lit)]) -> usize {
        let width = self.width();
        let possible = table.iter().filter(|entry| entry.1 != Lit::FALSE);
        let cases = possible
            .map(|&(value, guard)| (guard, self.cases.number(&constant_bits(value, width), Vec::new())))
            .collect();
        self.cases.number(bits, cases)
    }

    /// The number in a set of at most one integer, or 0.
    pub(super) fn sum_by_cases(&mut self, set: &Matrix) -> Option<Vec<Lit>> {
        (self.trusts_declarations && self.holds_integers(set)).then(|| {
            let set = self.cases.set(set, Vec::new());
            let sum = self.sum_of(set);
            self.cases.numbers[sum].bits.clone()
        })
    }

    fn sum_of(&mut self, set: usize) -> usize {
        let Set { matrix, cases, sum } = self.cases.sets[set].clone();
        let sum = sum.unwrap_or_else(|| {
            if !cases.is_empty() {
                let sums = cases.iter().map(|&(guard, case)| (guard, self.sum_of(case))).collect();
                return self.choice(sums);
            }
            let bits = self.bits_of_atom(&matrix);
            if matrix.cells.len() >= MOST_CASES {
                return self.cases.number(&bits, Vec::new());
            }
            let is_empty = !self.circuit.any(matrix.lits());
            let values = matrix.cells.iter().filter_map(|&(atom, lit)| Some((self.bounds.integer(atom as u32)?, lit)));
            let table: Vec<_> = values.chain([(0, is_empty)]).collect();
            self.tabulated(&bits, &table)
        });
        self.cases.sets[set].sum = Some(sum);
        sum
    }

    fn choice(&mut self, cases: Vec<(Lit, usize)>) -> usize {
        let bit = |bit: usize| {
            let digits: Vec<_> =
                cases.iter().map(|&(guard, case)| (guard, self.cases.numbers[case].bits[bit])).collect();
            self.circuit.select(&digits)
        };
        let bits: Vec<Lit> = (0..self.bounds.number_width() as usize).map(bit).collect();
        self.cases.number(&bits, cases)
    }

    /// Arithmetic with a constant, done in each case where that needs no gates or only an adder.
    pub(super) fn arithmetic_by_cases(&mut self, operator: Arithmetic, left: &[Lit], right: &[Lit]) -> Option<Wrapped> {
        let is_left_split = constant_value(right).is_some();
        constant_value(if is_left_split { right } else { left })?;
        let number = self.cases.split_number(if is_left_split { left } else { right })?;
        if self.cases.is_choice(number) && !matches!(operator, Arithmetic::Add | Arithmetic::Subtract) {
            return None;
        }
        let mut results = Vec::new();
        let mut overflows = Vec::new();
        for &(guard, case) in self.cases.numbers[number].cases.clone().iter() {
            let case = self.cases.numbers[case].bits.clone();
            let (bits, overflow) = if is_left_split {
                self.arithmetic(operator, &case, right)
            } else {
                self.arithmetic(operator, left, &case)
            };
            results.push((guard, self.cases.number(&bits, Vec::new())));
            overflows.push((guard, overflow));
        }
        let result = self.choice(results);
        Some((self.cases.numbers[result].bits.clone(), self.circuit.select(&overflows)))
    }

    /// The set that holds just this number.
    pub(super) fn singleton_by_cases(&mut self, bits: &[Lit]) -> Option<Matrix> {
        let number = self.cases.split_number(bits)?;
        let mut cases = Vec::new();
        let mut ways = Vec::new();
        for &(guard, case) in self.cases.numbers[number].cases.clone().iter() {
            let set = self.singleton(&self.cases.numbers[case].bits.clone());
            ways.extend(set.cells.iter().map(|&(atom, lit)| (atom, (guard, lit))));
            cases.push((guard, self.cases.set(&set, Vec::new())));
        }
        order_by(&mut ways, |way| way.0);
        let alike = ways.chunk_by(|a, b| a.0 == b.0);
        let cells =
            alike.map(|ways| (ways[0].0, self.circuit.select(&ways.iter().map(|way| way.1).collect::<Vec<_>>())));
        let matrix = Matrix { functional: true, ..Matrix::new(1, cells) };
        self.cases.set(&matrix, if self.cases.is_choice(number) { cases } else { Vec::new() });
        Some(matrix)
    }

    pub(super) fn less_by_cases(&mut self, left: &[Lit], right: &[Lit]) -> Option<Lit> {
        self.compare_numbers(Test::Less, left, right)
    }

    pub(super) fn same_number_by_cases(&mut self, left: &[Lit], right: &[Lit]) -> Option<Lit> {
        self.compare_numbers(Test::SameNumber, left, right)
    }

    fn compare_numbers(&mut self, test: Test, left: &[Lit], right: &[Lit]) -> Option<Lit> {
        self.trusts_declarations.then(|| {
            let [left, right] = [left, right].map(|bits| self.cases.number(bits, Vec::new()));
            self.test(test, left, right)
        })
    }

    pub(super) fn same_set_by_cases(&mut self, left: &Matrix, right: &Matrix) -> Option<Lit> {
        let is_small = |set: &Matrix| set.arity == 1 && set.functional && self.holds_integers(set);
        (self.trusts_declarations && is_small(left) && is_small(right)).then(|| {
            let [left, right] = [left, right].map(|set| self.cases.set(set, Vec::new()));
            self.test(Test::SameSet, left, right)
        })
    }

    fn test(&mut self, test: Test, left: usize, right: usize) -> Lit {
        let key = if test == Test::Less { (test, left, right) } else { (test, left.min(right), left.max(right)) };
        if left == right {
            return Lit::constant(test != Test::Less);
        }
        if let Some(&known) = self.cases.tests.get(&key) {
            return known;
        }
        let choices = |id: usize| match test {
            Test::SameSet => Some(self.cases.sets[id].cases.clone()).filter(|cases| !cases.is_empty()),
            _ => self.cases.is_choice(id).then(|| self.cases.numbers[id].cases.clone()),
        };
        let holds = match (choices(left), choices(right)) {
            (Some(cases), _) => self.select_each(&cases, |this, case| this.test(test, case, right)),
            (_, Some(cases)) => self.select_each(&cases, |this, case| this.test(test, left, case)),
            _ if test == Test::SameSet => {
                self.cases.atoms.push(key);
                let [left, right] = [left, right].map(|set| self.cases.sets[set].matrix.clone());
                self.equal(&left, &right)
            }
            _ => self.test_plain_numbers(test, left, right),
        };
        self.cases.tests.insert(key, holds);
        holds
    }

    fn select_each(&mut self, cases: &[(Lit, usize)], mut value: impl FnMut(&mut Self, usize) -> Lit) -> Lit {
        let values: Vec<_> = cases.iter().map(|&(guard, case)| (guard, value(self, case))).collect();
        self.circuit.select(&values)
    }

    fn test_plain_numbers(&mut self, test: Test, left: usize, right: usize) -> Lit {
        let values = [left, right].map(|number| self.cases.value(number));
        if values == [None, None] {
            self.cases.atoms.push((test, left, right));
        }
        // The guards are taken from the far end, so that the tests of one number share a chain of gates.
        let guards: Vec<Lit> = match (values, self.cases.table(left), self.cases.table(right), test) {
            (_, Some(_), Some(_), _) => {
                return self
                    .select_each(&self.cases.numbers[left].cases.clone(), |this, case| this.test(test, case, right));
            }
            ([Some(value), _], _, Some(table), Test::Less) => {
                table.iter().rev().filter(|entry| value < entry.0).map(|entry| entry.1).collect()
            }
            ([_, Some(value)], Some(table), _, Test::Less) => {
                table.iter().filter(|entry| entry.0 < value).map(|entry| entry.1).collect()
            }
            ([Some(value), _], _, Some(table), _) | ([_, Some(value)], Some(table), _, _) => {
                table.iter().filter(|entry| entry.0 == value).map(|entry| entry.1).collect()
            }
            _ => {
                let [left, right] = [left, right].map(|number| self.cases.numbers[number].bits.clone());
                return if test == Test::Less {
                    self.less_in_binary(&left, &right)
                } else {
                    self.same_bits(&left, &right)
                };
            }
        };
        guards.into_iter().fold(Lit::FALSE, |farther, guard| self.circuit.or(farther, guard))
    }

    /// Clauses that hold in every instance: the laws of an order, for the unknown numbers that have been compared. The
    /// solver would otherwise have to find them out value by value.
    pub(crate) fn laws_of_order(&mut self) -> Vec<Vec<Lit>> {
        let atoms = std::mem::take(&mut self.cases.atoms);
        let mut neighbours = vec![Vec::new(); self.cases.numbers.len()];
        let mut connect = |a: usize, b: usize| {
            neighbours[a].push(b);
            neighbours[b].push(a);
        };
        let mut is_ordered = vec![false; self.cases.numbers.len()];
        for &(_, a, b) in atoms.iter().filter(|atom| atom.0 == Test::Less) {
            connect(a, b);
            is_ordered[a] = true;
            is_ordered[b] = true;
        }
        let mut laws = Vec::new();
        for &(test, left, right) in atoms.iter().filter(|atom| atom.0 != Test::Less) {
            let sides = [left, right].map(|id| if test == Test::SameSet { self.cases.sets[id].sum } else { Some(id) });
            let [Some(a), Some(b)] = sides else { continue };
            if is_ordered[a] && is_ordered[b] && a != b {
                connect(a, b);
                let [same, less, greater] =
                    [self.test(test, left, right), self.test(Test::Less, a, b), self.test(Test::Less, b, a)];
                let sets = [left, right].into_iter().filter(|_| test == Test::SameSet);
                let is_empty = sets.map(|set| !self.circuit.any(self.cases.sets[set].matrix.lits()));
                laws.extend([
                    vec![!same, !less],
                    vec![!same, !greater],
                    is_empty.chain([same, less, greater]).collect(),
                ]);
            }
        }
        for others in &mut neighbours {
            others.sort_unstable();
            others.dedup();
        }
        for (a, c) in neighbours.iter().enumerate().flat_map(|(a, others)| others.iter().map(move |&c| (a, c))) {
            if laws.len() > MOST_LEMMAS {
                break;
            }
            let across = self.test(Test::Less, a, c);
            laws.extend((a < c).then(|| vec![!across, !self.test(Test::Less, c, a)]));
            for &b in neighbours[a].iter().filter(|b| neighbours[c].binary_search(b).is_ok()) {
                laws.push(vec![!across, self.test(Test::Less, a, b), self.test(Test::Less, b, c)]);
            }
        }
        laws
    }
}
