//! Connectives, tests and binders.

use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Quantifier};
use smallscope_core::Stop;

use super::declarations::is_counted;
use super::{Content, Evaluator, Stance, Value};
use crate::model::{BindingsId, Expr, ExprId, Op, SigId, VariableId};
use crate::{Tuples, Witness};

/// A variable, its bound, and how many of the variables just before it it must be disjoint from.
pub(super) type Level = (VariableId, ExprId, usize);

/// Takes the atoms of one binding.
type Visit<'a, E> = dyn FnMut(&mut E, &[u64]) -> Result<bool, Stop> + 'a;

/// The value of a test whose operands may have overflowed.
fn unless_overflowed(test: bool, operands: &[Value], positive: bool) -> bool {
    let overflowed = operands.iter().filter(|operand| operand.overflowed);
    let is_universal = overflowed.map(|operand| operand.integer_variable.is_some_and(|(_, universal)| universal)).max();
    is_universal.map_or(test, |universal| universal == positive)
}

impl<'a> Evaluator<'a> {
    pub(super) fn formula(&mut self, expr: &'a Expr, stance: Stance) -> Result<bool, Stop> {
        let operands = expr.operands.as_slice();
        let asserted = stance.exact();
        let denied = stance.exact().negated();
        Ok(match expr.op {
            Op::And | Op::Or => {
                for &member in operands {
                    if self.holds(member, stance)? == (expr.op == Op::Or) {
                        return Ok(expr.op == Op::Or);
                    }
                }
                expr.op == Op::And
            }
            Op::NOT => !self.holds(operands[0], stance.negated())?,
            Op::Binary(Binary::Implies) => {
                !self.holds(operands[0], stance.negated())? || self.holds(operands[1], stance)?
            }
            Op::Binary(Binary::Iff) if !self.options.prevent_overflow => {
                self.holds(operands[0], asserted)? == self.holds(operands[1], asserted)?
            }
            Op::Binary(Binary::Iff) => {
                (!self.holds(operands[0], denied)? || self.holds(operands[1], asserted)?)
                    && (!self.holds(operands[1], denied)? || self.holds(operands[0], asserted)?)
            }
            Op::IfElse => {
                (!self.holds(operands[0], denied)? || self.holds(operands[1], stance)?)
                    && (self.holds(operands[0], asserted)? || self.holds(operands[2], stance)?)
            }
            Op::Binary(Binary::Compare { comparison, negated }) => {
                let mut values = self.values(operands, stance)?;
                let test = self.compare(comparison, &mut values, operands[1], stance)?;
                unless_overflowed(test, &values, stance.positive != negated) != negated
            }
            op => {
                let values = self.values(operands, stance)?;
                let sets: Vec<_> = values.iter().map(|value| self.set(value)).collect();
                let test = match op {
                    Op::Counted(word) => is_counted(word, sets[0].tuples.len()),
                    Op::Disjoint => {
                        (0..sets.len()).all(|index| sets[..index].iter().all(|set| set.is_disjoint(&sets[index])))
                    }
                    _ => self.is_total_order(&sets[0], &sets[1], &sets[2]),
                };
                unless_overflowed(test, &values, stance.positive)
            }
        })
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        values: &mut [Value],
        right_side: ExprId,
        stance: Stance,
    ) -> Result<bool, Stop> {
        let are_numbers = values.iter().all(|value| matches!(value.content, Content::Number(_)));
        if comparison == Comparison::In {
            let left = self.set(&values[0]);
            return Ok(left.is_subset(&self.set(&values[1])) && self.has_multiplicities(&left, right_side, stance)?);
        } else if comparison == Comparison::Equal && !are_numbers {
            return Ok(self.set(&values[0]).tuples == self.set(&values[1]).tuples);
        }
        let (left, right);
        ((left, values[0]), (right, values[1])) = (self.summed(&values[0]), self.summed(&values[1]));
        Ok(match comparison {
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
            Comparison::In | Comparison::Equal => left == right,
        })
    }

    fn is_total_order(&self, set: &Tuples, first: &Tuples, next: &Tuples) -> bool {
        let [first] = *first.tuples else { return false };
        let walk = std::iter::successors(Some(first), |&atom| self.layout.image(next, atom, 1).next());
        let walk: Vec<u64> = walk.take(set.tuples.len() + 1).collect();
        walk.len() == set.tuples.len() && next.tuples.len() + 1 == walk.len() && Tuples::collect(1, walk) == *set
    }

    pub(super) fn levels(&self, bindings: BindingsId, bounds: &[ExprId]) -> Vec<Level> {
        let mut levels = Vec::new();
        for (group, &bound) in self.model[bindings].iter().zip(bounds) {
            let variables = group.variables.iter().enumerate();
            levels.extend(variables.map(|(index, &variable)| (variable, bound, index * usize::from(group.disjoint))));
        }
        levels
    }

    pub(super) fn binder(
        &mut self,
        id: ExprId,
        binder: Binder,
        bindings: BindingsId,
        stance: Stance,
    ) -> Result<Value, Stop> {
        let operands = &self.model[id].operands;
        let levels = self.levels(bindings, operands);
        let outer: Vec<_> = levels.iter().map(|level| self.variables[level.0.index()].take()).collect();
        let body = operands[operands.len() - 1];
        let value = match binder {
            Binder::Quantifier(word @ (Quantifier::All | Quantifier::No | Quantifier::Some)) => {
                Content::Truth(self.quantifier(id, word, &levels, body, stance)?).into()
            }
            Binder::Sum => {
                // A sum mentions its free variables even when it has no terms.
                let free = self.model[id].free.iter();
                let integer_variable =
                    free.filter_map(|free| self.variables[free.index()].as_ref()?.integer_variable).max();
                Value { integer_variable, ..self.aggregate(binder, &levels, body, stance.exact())? }
            }
            _ => self.aggregate(binder, &levels, body, stance.exact())?,
        };
        levels.iter().zip(outer).for_each(|(level, value)| self.variables[level.0.index()] = value);
        Ok(value)
    }

    /// Looks for a binding that decides the quantifier: one that makes the body of `all` false, or another body true.
    fn quantifier(
        &mut self,
        id: ExprId,
        word: Quantifier,
        levels: &[Level],
        body: ExprId,
        stance: Stance,
    ) -> Result<bool, Stop> {
        let deciding = word != Quantifier::All;
        let verdict = word == Quantifier::Some;
        let is_universal = stance.positive != verdict;
        let stance = if word == Quantifier::No { stance.negated() } else { stance };
        let witnesses = || self.instance.witnesses.iter().filter(|witness| witness.binder == id);
        let is_higher_order = levels.iter().any(|level| !self.model.binds_one_atom(level.1));
        let is_witnessed = !is_universal && stance.monotone && stance.outermost && witnesses().next().is_some();
        if is_higher_order || is_witnessed {
            for witness in witnesses().collect::<Vec<_>>() {
                if self.bind_witness(witness, levels, stance)? && self.holds(body, stance)? == deciding {
                    return Ok(verdict);
                }
            }
            // With no witness, take the value that helps the whole least.
            return Ok(if is_universal { verdict } else { !verdict });
        }
        let stance = Stance { outermost: false, ..stance };
        let mut decides = |this: &mut Self, _: &[u64]| Ok(this.holds(body, stance)? == deciding);
        Ok(self.any_binding(levels, &mut Vec::new(), is_universal, stance, &mut decides)? == verdict)
    }

    /// Binds a witness's values, and says whether they respect their declarations.
    pub(super) fn bind_witness(&mut self, witness: &Witness, levels: &[Level], stance: Stance) -> Result<bool, Stop> {
        for (index, (&(variable, bound, apart_from), (_, value))) in levels.iter().zip(&witness.values).enumerate() {
            let range = self.value(bound, stance.exact())?;
            let is_declared = value.is_subset(&self.set(&range))
                && self.has_multiplicities(value, bound, stance)?
                && (value.tuples.len() == 1 || !self.model.binds_one_atom(bound))
                && witness.values[index - apart_from..index].iter().all(|(_, earlier)| earlier.is_disjoint(value));
            if !is_declared {
                return Ok(false);
            }
            self.variables[variable.index()] = Some(value.clone().into());
        }
        Ok(true)
    }

    /// Visits the bindings of `levels` until one makes `visit` true.
    pub(super) fn any_binding(
        &mut self,
        levels: &[Level],
        atoms: &mut Vec<u64>,
        is_universal: bool,
        stance: Stance,
        visit: &mut Visit<'_, Self>,
    ) -> Result<bool, Stop> {
        let Some(&(variable, bound, apart_from)) = levels.get(atoms.len()) else { return visit(self, atoms) };
        let range = self.value(bound, stance.exact())?;
        let plain = if let Op::Declared(_) = self.model[bound].op { self.model[bound].operands[0] } else { bound };
        self.bound_variables += 1;
        let integer_variable =
            (self.model[plain].op == Op::Sig(SigId::INT)).then_some((self.bound_variables, is_universal));
        let mut found = false;
        for atom in self.set(&range).iter() {
            if !found && !atoms[atoms.len() - apart_from..].contains(&atom) {
                self.variables[variable.index()] =
                    Some(Value { integer_variable, ..Tuples::collect(1, [atom]).into() });
                atoms.push(atom);
                found = self.any_binding(levels, atoms, is_universal, stance, visit)?;
                atoms.pop();
            }
        }
        self.bound_variables -= 1;
        Ok(found)
    }

    /// A binder that needs all its bindings: `one`, `lone`, a comprehension or a sum.
    fn aggregate(&mut self, binder: Binder, levels: &[Level], body: ExprId, stance: Stance) -> Result<Value, Stop> {
        let mut selected = Vec::new();
        let mut terms = Vec::new();
        let mut total = 0;
        let layout = self.layout;
        self.any_binding(levels, &mut Vec::new(), false, stance, &mut |this, atoms| {
            if binder == Binder::Sum {
                let term = this.value(body, stance)?;
                let (number, term) = this.summed(&term);
                total += number;
                terms.push(term);
            } else if this.holds(body, stance)? {
                selected.push(atoms.iter().fold(0, |tuple, &atom| layout.concat(tuple, atom, 1)));
            }
            Ok(false)
        })?;
        Ok(match binder {
            Binder::Quantifier(word) => Content::Truth(is_counted(word, selected.len())).into(),
            Binder::Comprehension => Tuples::collect(levels.len(), selected).into(),
            Binder::Sum => self.wrapped(total).inheriting(&terms),
        })
    }
}
