//! Numbers as circuits: two's complement bit vectors, lowest bit first, and unary counters where they suffice.

use smallscope_alloy_syntax::ast::{Arithmetic, Comparison};
use smallscope_sat::Lit;

use super::Algebra;
use super::value::{Data, Matrix};

/// A number of the universe's width, and whether the true result did not fit.
pub(super) type Wrapped = (Vec<Lit>, Lit);

/// Larger counts are compared in binary.
const LONGEST_UNARY_COUNTER: usize = 64;

pub(super) fn constant_bits(value: i64, width: usize) -> Vec<Lit> {
    (0..width).map(|bit| Lit::constant(value >> bit.min(63) & 1 == 1)).collect()
}

pub(super) fn constant_value(bits: &[Lit]) -> Option<i64> {
    let sign = -i64::from(bits.last()? == &Lit::TRUE);
    bits.iter().rev().try_fold(sign, |value, bit| bit.is_constant().then(|| value << 1 | i64::from(*bit == Lit::TRUE)))
}

fn sign_extended(bits: &[Lit], width: usize) -> Vec<Lit> {
    (0..width).map(|bit| bits[bit.min(bits.len() - 1)]).collect()
}

impl Algebra {
    pub(super) fn width(&self) -> usize {
        self.bounds.number_width() as usize
    }

    pub(super) fn literal(&self, value: i64) -> Wrapped {
        let bits = constant_bits(value, self.width());
        let overflow = Lit::constant(self.prevent_overflow && constant_value(&bits) != Some(value));
        (bits, overflow)
    }

    /// The width in which to compute a result that needs `exact` bits: all of them only if overflow matters.
    fn working_width(&self, exact: usize) -> usize {
        if self.prevent_overflow { exact.max(self.width()) } else { self.width() }
    }

    fn wrap(&mut self, mut bits: Vec<Lit>) -> Wrapped {
        let dropped = bits.split_off(self.width());
        let lost: Vec<Lit> = dropped.into_iter().map(|bit| self.circuit.xor(bit, bits[bits.len() - 1])).collect();
        (bits, self.circuit.any(lost))
    }

    fn full_adder(&mut self, a: Lit, b: Lit, carry: Lit) -> (Lit, Lit) {
        let either = self.circuit.xor(a, b);
        let both = self.circuit.and(a, b);
        let carried = self.circuit.and(either, carry);
        (self.circuit.xor(either, carry), self.circuit.or(both, carried))
    }

    fn add(&mut self, left: &[Lit], right: &[Lit], mut carry: Lit) -> Vec<Lit> {
        let digits = left.iter().zip(right).map(|(&a, &b)| {
            let digit;
            (digit, carry) = self.full_adder(a, b, carry);
            digit
        });
        digits.collect()
    }

    fn subtract(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        self.add(left, &right.iter().map(|&bit| !bit).collect::<Vec<_>>(), Lit::TRUE)
    }

    /// Adds up bits by weight, three of one weight at a time.
    fn add_columns(&mut self, mut columns: Vec<Vec<Lit>>) -> Vec<Lit> {
        let mut carries = Vec::new();
        let digits = columns.iter_mut().map(|column| {
            column.append(&mut carries);
            column.retain(|&lit| lit != Lit::FALSE);
            let mut next = 0;
            while next + 1 < column.len() {
                let third = column.get(next + 2).copied();
                let (digit, carry) = self.full_adder(column[next], column[next + 1], third.unwrap_or(Lit::FALSE));
                next += 2 + usize::from(third.is_some());
                column.push(digit);
                carries.push(carry);
            }
            column.get(next).copied().unwrap_or(Lit::FALSE)
        });
        digits.collect()
    }

    /// The sum of those terms whose condition holds.
    pub(super) fn sum(&mut self, terms: &[(Lit, Vec<Lit>)]) -> Wrapped {
        let width = self.working_width(self.width() + terms.len().next_power_of_two().ilog2() as usize);
        let column = |bit: usize| {
            terms.iter().map(|(present, bits)| self.circuit.and(*present, bits[bit.min(bits.len() - 1)])).collect()
        };
        let columns = (0..width).map(column).collect();
        let total = self.add_columns(columns);
        self.wrap(total)
    }

    pub(super) fn count_in_binary(&mut self, lits: &[Lit]) -> Wrapped {
        let mut columns =
            vec![Vec::new(); self.working_width((lits.len() + 1).next_power_of_two().ilog2() as usize + 1)];
        columns[0] = lits.to_vec();
        let total = self.add_columns(columns);
        let (bits, overflow) = self.wrap(total);
        self.note_count(lits, &bits);
        (bits, overflow)
    }

    /// The sum of the integer atoms of a set.
    pub(super) fn sum_of_atoms(&mut self, set: &Matrix) -> Wrapped {
        if set.functional {
            (self.sum_by_cases(set).unwrap_or_else(|| self.bits_of_atom(set)), Lit::FALSE)
        } else {
            self.sum(&self.terms(set))
        }
    }

    fn terms(&self, set: &Matrix) -> Vec<(Lit, Vec<Lit>)> {
        let numbers = set.cells.iter().filter_map(|&(atom, lit)| Some((lit, self.bounds.integer(atom as u32)?)));
        numbers.map(|(lit, value)| (lit, constant_bits(value, self.width()))).collect()
    }

    /// The number in a set of at most one atom, or 0.
    pub(super) fn bits_of_atom(&mut self, set: &Matrix) -> Vec<Lit> {
        let terms = self.terms(set);
        let with_bit = |bit: usize| terms.iter().filter(move |(_, bits)| bits[bit] == Lit::TRUE).map(|(lit, _)| *lit);
        (0..self.width()).map(|bit| self.circuit.any(with_bit(bit))).collect()
    }

    /// The set that holds just this number.
    pub(super) fn singleton(&mut self, bits: &[Lit]) -> Matrix {
        if let Some(value) = constant_value(bits) {
            return Matrix::new(1, self.bounds.integer_atom(value).map(|atom| (atom.into(), Lit::TRUE)));
        }
        if let Some(set) = self.singleton_by_cases(bits) {
            return set;
        }
        let cells = self.bounds.integers.clone().zip(self.bounds.least_integer()..).map(|(atom, value)| {
            let digits = bits.iter().enumerate().map(|(bit, lit)| lit.negated_if(value >> bit & 1 == 0));
            (atom.into(), self.circuit.all(digits))
        });
        Matrix { functional: true, ..Matrix::new(1, cells) }
    }

    pub(super) fn choose_bits(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.circuit.if_else(condition, a, b)).collect()
    }

    fn negated_if(&mut self, condition: Lit, bits: &[Lit]) -> Vec<Lit> {
        let flipped: Vec<Lit> = bits.iter().map(|&bit| self.circuit.xor(bit, condition)).collect();
        self.add(&flipped, &vec![Lit::FALSE; bits.len()], condition)
    }

    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: &[Lit], right: &[Lit]) -> Wrapped {
        if let Some(result) = self.arithmetic_by_cases(operator, left, right) {
            return result;
        }
        let width = self.working_width(match operator {
            Arithmetic::Add | Arithmetic::Subtract => self.width() + 1,
            Arithmetic::Multiply => 2 * self.width(),
            Arithmetic::ShiftLeft => self.width() + self.width().next_power_of_two(),
            _ => self.width(),
        });
        let left = sign_extended(left, width);
        let right = sign_extended(right, width);
        let result = match operator {
            Arithmetic::Add => self.add(&left, &right, Lit::FALSE),
            Arithmetic::Subtract => self.subtract(&left, &right),
            Arithmetic::Multiply => {
                let column =
                    |weight: usize| (0..=weight).map(|bit| self.circuit.and(left[bit], right[weight - bit])).collect();
                let columns = (0..width).map(column).collect();
                self.add_columns(columns)
            }
            Arithmetic::Divide | Arithmetic::Remainder => return self.divide(operator, &left, &right),
            _ => self.shift(operator, left, &right),
        };
        self.wrap(result)
    }

    fn shift(&mut self, operator: Arithmetic, mut bits: Vec<Lit>, amount: &[Lit]) -> Vec<Lit> {
        let fill = if operator == Arithmetic::ShiftRightSigned { bits[bits.len() - 1] } else { Lit::FALSE };
        for (stage, &shifts) in amount.iter().take(self.width().next_power_of_two().ilog2() as usize).enumerate() {
            let source = |bit: usize| match operator {
                Arithmetic::ShiftLeft => bit.checked_sub(1 << stage),
                _ => Some(bit + (1 << stage)),
            };
            let moved: Vec<Lit> =
                (0..bits.len()).map(|bit| *source(bit).and_then(|at| bits.get(at)).unwrap_or(&fill)).collect();
            bits = self.choose_bits(shifts, &moved, &bits);
        }
        bits
    }

    /// Restoring division of the magnitudes. A zero divisor gives all ones and leaves the dividend, as Alloy's does.
    fn divide(&mut self, operator: Arithmetic, left: &[Lit], right: &[Lit]) -> Wrapped {
        let width = self.width();
        let left_sign = left[width - 1];
        let right_sign = right[width - 1];
        let dividend = self.negated_if(left_sign, left);
        let mut divisor = self.negated_if(right_sign, right);
        divisor.extend([Lit::FALSE; 2]);
        let mut quotient = vec![Lit::FALSE; width];
        let mut remainder = vec![Lit::FALSE; width + 2];
        for bit in (0..width).rev() {
            remainder.pop();
            remainder.insert(0, dividend[bit]);
            let reduced = self.subtract(&remainder, &divisor);
            quotient[bit] = !reduced[width + 1];
            remainder = self.choose_bits(quotient[bit], &reduced, &remainder);
        }
        let by_zero = !self.circuit.any(right.iter().copied());
        let (result, overflow) = if operator == Arithmetic::Remainder {
            (self.negated_if(left_sign, &remainder[..width]), by_zero)
        } else {
            let negative = self.circuit.xor(left_sign, right_sign);
            let nonzero = self.circuit.any(left.iter().copied());
            let quotient = self.choose_bits(nonzero, &quotient, &constant_bits(0, width));
            let too_large = self.circuit.and(!negative, quotient[width - 1]);
            (self.negated_if(negative, &quotient), self.circuit.or(by_zero, too_large))
        };
        (result, if self.prevent_overflow { overflow } else { Lit::FALSE })
    }

    fn less(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        self.less_by_cases(left, right).unwrap_or_else(|| self.less_in_binary(left, right))
    }

    pub(super) fn same_bits(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        let digits: Vec<Lit> = left.iter().zip(right).map(|(&a, &b)| self.circuit.iff(a, b)).collect();
        self.circuit.all(digits)
    }

    pub(super) fn less_in_binary(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        left.iter().zip(right).enumerate().fold(Lit::FALSE, |less_below, (bit, (&a, &b))| {
            let (a, b) = if bit + 1 == left.len() { (b, a) } else { (a, b) };
            let less = self.circuit.and(!a, b);
            let not_greater = self.circuit.or(!a, b);
            let decided_below = self.circuit.and(not_greater, less_below);
            self.circuit.or(less, decided_below)
        })
    }

    pub(super) fn compare_bits(&mut self, comparison: Comparison, left: &[Lit], right: &[Lit]) -> Lit {
        match comparison {
            Comparison::Less => self.less(left, right),
            Comparison::Greater => self.less(right, left),
            Comparison::LessOrEqual => !self.less(right, left),
            Comparison::GreaterOrEqual => !self.less(left, right),
            Comparison::Equal | Comparison::In => {
                self.same_number_by_cases(left, right).unwrap_or_else(|| self.same_bits(left, right))
            }
        }
    }

    /// Compares counts with each other or with a constant in unary, which propagates far better than adders do.
    pub(super) fn compare_counts(
        &mut self,
        comparison: Comparison,
        left: &Data,
        right: &Data,
        positive: bool,
    ) -> Option<Lit> {
        let greatest = |data: &Data| match data {
            Data::Count(lits) => Some(lits.len()),
            Data::Bits(bits) => usize::try_from(constant_value(bits)?).ok(),
            _ => None,
        };
        let limit = Some(greatest(left)?.min(greatest(right)?) + 1).filter(|&limit| limit <= LONGEST_UNARY_COUNTER)?;
        let mut unary = |data: &Data| {
            let mut digits = match data {
                Data::Count(lits) => self.circuit.count_in_unary(lits, limit),
                _ => vec![Lit::TRUE; greatest(data).unwrap_or(0).min(limit)],
            };
            digits.resize(limit, Lit::FALSE);
            digits
        };
        let left = unary(left);
        let right = unary(right);
        if comparison == Comparison::Equal && !positive {
            // That two counts differ then takes one short clause for each value.
            let mut exactly = |digits: &[Lit], count: usize| {
                self.circuit.and(count.checked_sub(1).map_or(Lit::TRUE, |at| digits[at]), !digits[count])
            };
            let pairs: Vec<_> = (0..limit).map(|count| (exactly(&left, count), exactly(&right, count))).collect();
            let both: Vec<Lit> = pairs.into_iter().map(|(a, b)| self.circuit.and(a, b)).collect();
            return Some(self.circuit.any(both));
        }
        let mut at_most = |small: &[Lit], large: &[Lit]| {
            let digits: Vec<Lit> = small.iter().zip(large).map(|(&a, &b)| self.circuit.implies(a, b)).collect();
            self.circuit.all(digits)
        };
        let (at_most, at_least) = (at_most(&left, &right), at_most(&right, &left));
        Some(match comparison {
            Comparison::Less => !at_least,
            Comparison::Greater => !at_most,
            Comparison::LessOrEqual => at_most,
            Comparison::GreaterOrEqual => at_least,
            Comparison::Equal | Comparison::In => self.circuit.and(at_most, at_least),
        })
    }
}
