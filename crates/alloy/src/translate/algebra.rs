//! Alloy's operators on translated values. This is their one definition as circuits: the translator calls it along
//! an expression, and the repair engine on values of its own.

use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Multiplicity, Quantifier, Unary};
use smallscope_core::{Budget, Stop};
use smallscope_sat::{Circuit, Lit};

use super::cases::Cases;
use super::integers::Wrapped;
use super::states::{Frame, State};
use super::value::{Bound, Data, Matrix, Value};
use crate::Bounds;
use crate::model::{Op, SigId};

/// Roughly how many cells or gates are made between two looks at the budget.
const WORK_PER_POLL: usize = 4096;
const BYTES_PER_CELL: usize = 32;

/// One command's universe, with an input of the circuit for each tuple that a signature or a field may hold.
#[derive(Clone)]
pub struct Algebra {
    pub circuit: Circuit,
    pub bounds: Bounds,
    /// The inputs that make up an instance.
    pub primaries: Vec<Lit>,
    /// What the hierarchy of signatures and the scope demand of the first state.
    pub structure: Lit,
    pub(super) present: State,
    /// Which of `states` has been taken out as the present one.
    pub(super) position: usize,
    pub(super) states: Vec<State>,
    pub(crate) frames: Vec<Frame>,
    /// For a `var` signature with a parent: the atoms that are its own whenever they are the parent's.
    pub(super) homes: rustc_hash::FxHashMap<SigId, Matrix>,
    /// The classes of atoms that are still interchangeable.
    pub(super) symmetric: Vec<std::ops::Range<crate::Atom>>,
    /// Only values that respect the multiplicities of fields matter, which allows stronger encodings.
    pub(super) trusts_declarations: bool,
    pub(super) cases: Cases,
    pub(super) prevent_overflow: bool,
    /// The conditions under which a test met an overflow, while [`Self::noting_overflow`] runs.
    pub(super) noted_overflow: Option<Vec<Lit>>,
    pub(super) budget: Budget,
    pub(super) work: usize,
    /// Memory that the translator holds beside the circuit.
    pub(super) held_cells: usize,
}

/// One binding of a binder's variables.
pub struct Case {
    pub tuple: u64,
    /// The condition under which the atoms are in their bounds.
    pub guard: Lit,
    pub body: Value,
}

impl Algebra {
    /// Promises that the declarations are asserted wherever what is translated from now on is.
    pub(crate) fn trust_declarations(&mut self) {
        self.trusts_declarations = true;
    }

    pub(super) fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work += work + 1;
        if self.work < WORK_PER_POLL {
            return Ok(());
        }
        self.work = 0;
        self.budget.poll()?;
        self.reserve(0)
    }

    /// Fails if there is no room for this many more cells.
    pub(super) fn reserve(&self, cells: usize) -> Result<(), Stop> {
        let cells = cells.saturating_add(self.held_cells);
        self.budget.hold(cells.saturating_mul(BYTES_PER_CELL).saturating_add(self.circuit.bytes()))
    }

    /// Runs `build` with plain wrapping arithmetic, and also returns the condition under which some test in it met an
    /// overflow, so that overflow prevention might have judged it otherwise.
    pub fn noting_overflow<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, Lit) {
        self.noted_overflow = Some(Vec::new());
        let built = build(self);
        let noted = self.noted_overflow.take().unwrap_or_default();
        (built, self.circuit.any(noted))
    }

    /// Like [`Self::noting_overflow`], even if overflow is not being prevented.
    pub fn detecting_overflow<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, Lit) {
        let is_prevented = std::mem::replace(&mut self.prevent_overflow, true);
        let noted = self.noting_overflow(build);
        self.prevent_overflow = is_prevented;
        noted
    }

    pub fn relation(&mut self, value: &Value) -> Result<Arc<Matrix>, Stop> {
        Ok(match &value.data {
            Data::Relation(matrix) => matrix.clone(),
            Data::Bound(bound) => self.extent(bound)?,
            _ => {
                let (bits, _) = self.number(value);
                self.singleton(&bits).into()
            }
        })
    }

    /// A set stands for the sum of its integers, which may overflow.
    fn number(&mut self, value: &Value) -> Wrapped {
        match &value.data {
            Data::Bits(bits) => (bits.to_vec(), Lit::FALSE),
            Data::Count(lits) => self.count_in_binary(lits),
            Data::Relation(set) => self.sum_of_atoms(set),
            Data::Truth(_) | Data::Bound(_) => self.literal(0),
        }
    }

    pub(super) fn bound(&mut self, value: &Value) -> Result<Arc<Bound>, Stop> {
        if let Data::Bound(bound) = &value.data {
            Ok(bound.clone())
        } else {
            Ok(Bound::Plain(self.relation(value)?).into())
        }
    }

    fn wrapped((bits, overflow): Wrapped) -> Value {
        Value { overflow, ..Data::Bits(bits.into()).into() }
    }

    /// The same value as a number, with the overflow of summing it.
    fn summed(&mut self, value: &Value) -> Value {
        if matches!(value.data, Data::Count(_)) {
            return value.clone();
        }
        let number = Self::wrapped(self.number(value));
        self.derived(number, std::slice::from_ref(value))
    }

    /// Lets a result inherit its operands' overflow.
    fn derived(&mut self, mut result: Value, operands: &[Value]) -> Value {
        for operand in operands {
            result.overflow = self.circuit.or(result.overflow, operand.overflow);
            result.integer_variable = result.integer_variable.max(operand.integer_variable);
        }
        result
    }

    /// Replaces a test's value where an operand overflowed, so that an overflowing witness is dropped and an
    /// overflowing case of `all` is skipped. `positive` is the polarity of the test.
    fn guarded(&mut self, mut test: Lit, operands: &[Value], positive: bool) -> Value {
        if let Some(noted) = &mut self.noted_overflow {
            noted.extend(operands.iter().map(|operand| operand.overflow));
            return test.into();
        }
        for universal in [false, true] {
            let is_alike = |operand: &&Value| operand.integer_variable.is_some_and(|(_, is_all)| is_all) == universal;
            for operand in operands.iter().filter(is_alike) {
                test = self.circuit.if_else(operand.overflow, Lit::constant(universal == positive), test);
            }
        }
        test.into()
    }

    fn compare(&mut self, comparison: Comparison, operands: &[Value], positive: bool) -> Result<Value, Stop> {
        let are_numbers = operands.iter().all(|operand| matches!(operand.data, Data::Bits(_) | Data::Count(_)));
        let is_set_test = match comparison {
            Comparison::In => !are_numbers || self.bounds.integers.is_empty(),
            Comparison::Equal => !are_numbers,
            _ => false,
        };
        if is_set_test {
            let left = self.relation(&operands[0])?;
            let test = match (&operands[1].data, comparison) {
                (Data::Bound(bound), _) => self.within(&left, bound)?,
                (_, Comparison::In) => self.relation(&operands[1]).map(|right| self.subset(&left, &right))?,
                _ => {
                    let right = self.relation(&operands[1])?;
                    self.same_set_by_cases(&left, &right).unwrap_or_else(|| self.equal(&left, &right))
                }
            };
            return Ok(self.guarded(test, operands, positive));
        }
        let numbers = [self.summed(&operands[0]), self.summed(&operands[1])];
        let test = self.compare_counts(comparison, &numbers[0].data, &numbers[1].data, positive).unwrap_or_else(|| {
            let left = self.number(&numbers[0]).0;
            let right = self.number(&numbers[1]).0;
            self.compare_bits(comparison, &left, &right)
        });
        Ok(self.guarded(test, &numbers, positive))
    }

    fn identity(&self) -> Matrix {
        let atoms = self.present.sigs[SigId::UNIV.index()].cells.iter();
        Matrix::new(2, atoms.map(|&(atom, lit)| (atom << self.bounds.column_bits | atom, lit)))
    }

    fn if_else(&mut self, condition: Lit, then: &Value, otherwise: &Value) -> Result<Value, Stop> {
        let chosen = match (&then.data, &otherwise.data) {
            (&Data::Truth(a), &Data::Truth(b)) => self.circuit.if_else(condition, a, b).into(),
            (Data::Bits(_) | Data::Count(_), Data::Bits(_) | Data::Count(_)) => {
                let a = self.number(then).0;
                let b = self.number(otherwise).0;
                Value::from(Data::Bits(self.choose_bits(condition, &a, &b).into()))
            }
            _ => {
                let a = self.relation(then)?;
                let b = self.relation(otherwise)?;
                self.choose(condition, &a, &b).into()
            }
        };
        let overflow = self.circuit.if_else(condition, then.overflow, otherwise.overflow);
        Ok(Value { overflow, integer_variable: then.integer_variable.max(otherwise.integer_variable), ..chosen })
    }

    /// Applies an operator that needs nothing but its operands' values: any but a variable, a call, a defined field,
    /// a binder or a temporal one. `positive` is the polarity of a test.
    pub fn apply(&mut self, op: Op, operands: &[Value], positive: bool) -> Result<Value, Stop> {
        self.spend(8)?;
        let truth = |index: usize| operands[index].truth();
        let result: Value = match op {
            Op::And => self.circuit.all(operands.iter().map(Value::truth)).into(),
            Op::Or => self.circuit.any(operands.iter().map(Value::truth)).into(),
            Op::NOT => (!truth(0)).into(),
            Op::Binary(Binary::Implies) => self.circuit.implies(truth(0), truth(1)).into(),
            Op::Binary(Binary::Iff) => self.circuit.iff(truth(0), truth(1)).into(),
            Op::IfElse => return self.if_else(truth(0), &operands[1], &operands[2]),
            Op::Binary(Binary::Compare { comparison, negated }) => {
                return Ok(self.compare(comparison, operands, positive != negated)?.truth().negated_if(negated).into());
            }
            Op::Counted(_) | Op::Disjoint | Op::TotalOrder => {
                let relations = operands.iter().map(|operand| self.relation(operand)).collect::<Result<Vec<_>, _>>()?;
                let test = match op {
                    Op::Counted(word) => self.counted(word, &relations[0].lits().collect::<Vec<_>>()),
                    Op::Disjoint => self.disjoint(&relations),
                    _ => self.total_order(&relations[0], &relations[1], &relations[2])?,
                };
                return Ok(self.guarded(test, operands, positive));
            }
            Op::Unary(Unary::Sum) => return Ok(self.summed(&operands[0])),
            Op::Let(_) | Op::Expansion | Op::Mark(_) => return Ok(operands[operands.len() - 1].clone()),
            Op::Binary(Binary::Arithmetic(operator)) => {
                let left = self.number(&operands[0]);
                let right = self.number(&operands[1]);
                let (bits, overflow) = self.arithmetic(operator, &left.0, &right.0);
                Self::wrapped((bits, self.circuit.any([overflow, left.1, right.1])))
            }
            Op::Declared(multiplicity) => {
                Data::Bound(Bound::Counted(multiplicity, self.bound(&operands[0])?).into()).into()
            }
            Op::Unary(Unary::SetOf) => operands[0].clone(),
            Op::Unary(Unary::SeqOf) => {
                let indices = Bound::Plain(self.present.sigs[SigId::SEQ_INT.index()].clone());
                let arrow =
                    Bound::Arrow(indices.into(), Multiplicity::Set, Multiplicity::Lone, self.bound(&operands[0])?);
                Data::Bound(Bound::Sequence(arrow.into()).into()).into()
            }
            Op::Binary(Binary::Product(before, after))
                if op != Op::Binary(Binary::PRODUCT)
                    || operands.iter().any(|each| matches!(each.data, Data::Bound(_))) =>
            {
                Data::Bound(Bound::Arrow(self.bound(&operands[0])?, before, after, self.bound(&operands[1])?).into())
                    .into()
            }
            Op::Unary(operator) => self.relation(&operands[0]).and_then(|operand| self.unary(operator, &operand))?,
            Op::Binary(operator) => {
                let left = self.relation(&operands[0])?;
                let right = self.relation(&operands[1])?;
                self.spend(left.cells.len())?;
                self.binary(operator, &left, &right)?.into()
            }
            leaf => self.leaf(leaf),
        };
        Ok(self.derived(result, operands))
    }

    fn leaf(&mut self, op: Op) -> Value {
        let least = self.bounds.least_integer();
        match op {
            Op::Sig(sig) => Data::Relation(self.present.sigs[sig.index()].clone()).into(),
            Op::Field(field) => self.present.fields[field.index()]
                .clone()
                .map_or(Lit::FALSE.into(), |matrix| Data::Relation(matrix).into()),
            Op::Number(value) => Self::wrapped(self.literal(value.into())),
            Op::ZeroMinus(value) if i64::from(value) == -least => Self::wrapped(self.literal(least)),
            Op::ZeroMinus(value) => {
                let zero = self.literal(0).0;
                let (subtracted, overflow) = self.literal(value.into());
                let zero = self.singleton(&zero);
                let subtracted = self.singleton(&subtracted);
                Value { overflow, ..self.difference(&zero, &subtracted).into() }
            }
            Op::IntMin => Self::wrapped(self.literal(least)),
            Op::IntMax => Self::wrapped(self.literal(-least - 1)),
            Op::IntNext => {
                let pairs =
                    self.bounds.integers.clone().skip(1).map(|atom| (self.bounds.tuple([atom - 1, atom]), Lit::TRUE));
                Matrix { functional: true, ..Matrix::new(2, pairs) }.into()
            }
            Op::Text(text) => Matrix::new(1, self.bounds.string_atom(text).map(|atom| (atom.into(), Lit::TRUE))).into(),
            _ => self.identity().into(),
        }
    }

    fn unary(&mut self, operator: Unary, operand: &Matrix) -> Result<Value, Stop> {
        Ok(match operator {
            Unary::Transpose => self.transpose(operand).into(),
            Unary::Closure => self.closure(operand)?.into(),
            Unary::ReflexiveClosure => {
                let closure = self.closure(operand)?;
                self.union(&closure, &self.identity()).into()
            }
            _ if (operand.cells.len() as i64) < -self.bounds.least_integer() => {
                Data::Count(operand.lits().collect()).into()
            }
            _ => Self::wrapped(self.count_in_binary(&operand.lits().collect::<Vec<_>>())),
        })
    }

    fn binary(&mut self, operator: Binary, left: &Matrix, right: &Matrix) -> Result<Matrix, Stop> {
        Ok(match operator {
            Binary::Union => self.union(left, right),
            Binary::Intersection => self.intersection(left, right),
            Binary::Difference => self.difference(left, right),
            Binary::Override => self.overridden(left, right),
            Binary::DomainRestriction => self.restricted(right, left, false),
            Binary::RangeRestriction => self.restricted(left, right, true),
            Binary::Join => self.join(left, right)?,
            _ => self.product(left, right)?,
        })
    }

    /// Combines the cases of a binder over `arity` variables, given in rising order of tuple.
    pub fn bind(&mut self, binder: Binder, arity: usize, cases: &[Case]) -> Value {
        let mut selected = |wanted: bool| -> Vec<Lit> {
            cases.iter().map(|case| self.circuit.and(case.guard, case.body.truth().negated_if(!wanted))).collect()
        };
        match binder {
            Binder::Quantifier(Quantifier::All) => {
                let exceptions = selected(false);
                self.counted(Quantifier::No, &exceptions).into()
            }
            Binder::Quantifier(word) => {
                let examples = selected(true);
                self.counted(word, &examples).into()
            }
            Binder::Comprehension => Matrix::new(arity, cases.iter().map(|case| case.tuple).zip(selected(true))).into(),
            Binder::Sum => {
                let mut terms = Vec::new();
                let mut overflows = Vec::new();
                for case in cases {
                    let term = self.summed(&case.body);
                    overflows.push(self.circuit.and(case.guard, term.overflow));
                    terms.push((case.guard, self.number(&term).0));
                }
                let (bits, overflow) = self.sum(&terms);
                let integer_variable = cases.iter().filter_map(|case| case.body.integer_variable).max();
                Value {
                    integer_variable,
                    ..Self::wrapped((bits, self.circuit.any(overflows.into_iter().chain([overflow]))))
                }
            }
        }
    }
}
