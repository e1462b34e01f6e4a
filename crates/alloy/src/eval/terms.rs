//! The value of each operator.

use std::rc::Rc;

use smallscope_alloy_syntax::ast::{Arithmetic, Binary, Unary};
use smallscope_core::Stop;

use super::{Content, Evaluator, Stance, Value};
use crate::Tuples;
use crate::model::{ExprId, FunctionId, Op, SigId, Type};

impl Value {
    pub(super) fn inheriting(mut self, operands: &[Value]) -> Self {
        for operand in operands {
            self.overflowed |= operand.overflowed;
            self.integer_variable = self.integer_variable.max(operand.integer_variable);
        }
        self
    }
}

impl Evaluator<'_> {
    pub(super) fn wrapped(&self, exact: i128) -> Value {
        let least = -(1 << (self.bounds.number_width() - 1));
        let wrapped = (exact - least).rem_euclid(-2 * least) + least;
        self.has_wrapped.set(self.has_wrapped.get() || wrapped != exact);
        Value {
            overflowed: self.options.prevent_overflow && wrapped != exact,
            ..Content::Number(wrapped as i64).into()
        }
    }

    pub(super) fn set(&self, value: &Value) -> Rc<Tuples> {
        match value.content {
            Content::Set(ref tuples) => tuples.clone(),
            Content::Number(number) => Tuples::collect(1, self.bounds.integer_atom(number).map(u64::from)).into(),
            Content::Truth(_) | Content::Name(_) | Content::Varying(_) => Rc::default(),
        }
    }

    /// A set stands for the sum of its integers.
    pub(super) fn summed(&self, value: &Value) -> (i128, Value) {
        let exact = match &value.content {
            Content::Number(number) => *number,
            _ => self.set(value).iter().filter_map(|atom| self.bounds.integer(atom as u32)).sum(),
        };
        let number = self.wrapped(exact.into()).inheriting(std::slice::from_ref(value));
        (if let Content::Number(wrapped) = number.content { wrapped.into() } else { 0 }, number)
    }

    pub(super) fn compute(&mut self, id: ExprId, stance: Stance) -> Result<Value, Stop> {
        let expr = &self.model[id];
        let operands = expr.operands.as_slice();
        match expr.op {
            Op::Variable(variable) => match self.variables[variable.index()].clone() {
                Some(Value { content: Content::Name(closure), .. }) => self.force(&closure, stance),
                Some(Value { content: Content::Varying(values), .. }) => {
                    Ok(values[self.instance.state_at(self.position)].clone().into())
                }
                value => Ok(value.unwrap_or(Content::Truth(false).into())),
            },
            op if op.is_temporal() => self.temporal(op, operands, stance),
            Op::Expansion | Op::Mark(_) => self.value(operands[0], stance),
            Op::Let(variable) => {
                let value = self.arguments(&operands[..1], operands[1], stance)?;
                self.with_values(&[variable], value, operands[1], stance)
            }
            Op::Bind(binder, bindings) => self.binder(id, binder, bindings, stance),
            Op::Call(function) => {
                let arguments = self.arguments(operands, self.model[function].body, stance)?;
                self.call(function, arguments, stance)
            }
            _ if expr.ty.is_formula => Ok(Content::Truth(self.formula(expr, stance)?).into()),
            Op::IfElse => {
                let branches = self.values(&operands[1..], stance)?;
                let mut chosen = branches[usize::from(!self.holds(operands[0], stance.exact())?)].clone();
                chosen.integer_variable = branches[0].integer_variable.max(branches[1].integer_variable);
                if branches.iter().any(|branch| matches!(branch.content, Content::Set(_))) {
                    chosen.content = Content::Set(self.set(&chosen));
                }
                Ok(chosen)
            }
            op => {
                let values = self.values(operands, stance)?;
                Ok(self.term(op, &values).inheriting(&values))
            }
        }
    }

    pub(super) fn values(&mut self, operands: &[ExprId], stance: Stance) -> Result<Vec<Value>, Stop> {
        operands.iter().map(|&operand| self.value(operand, stance.exact())).collect()
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Value>, stance: Stance) -> Result<Value, Stop> {
        let function = &self.model[id];
        let active = self.calls.iter().filter(|&&call| call == id).count();
        if self.options.unrolls.is_some_and(|unrolls| active > unrolls as usize) {
            return Ok(match function.result.map(|result| &self.model[result].ty) {
                None => Content::Truth(false).into(),
                Some(ty) if *ty == Type::int() => self.wrapped(0),
                Some(ty) => Tuples::collect(ty.arity().unwrap_or(1), []).into(),
            });
        }
        self.calls.push(id);
        let value = self.with_values(&function.parameters, arguments, function.body, stance);
        self.calls.pop();
        value
    }

    fn identity(&self) -> Tuples {
        let atoms = self.sigs()[SigId::UNIV.index()].iter();
        Tuples::collect(2, atoms.map(|atom| self.layout.concat(atom, atom, 1)))
    }

    fn term(&self, op: Op, operands: &[Value]) -> Value {
        let layout = self.layout;
        let least = i128::from(self.bounds.least_integer());
        let set = |index: usize| self.set(&operands[index]);
        let tuples = match op {
            Op::Number(value) => return self.wrapped(value.into()),
            Op::IntMin => return self.wrapped(least),
            Op::IntMax => return self.wrapped(-least - 1),
            Op::ZeroMinus(value) if i128::from(value) == -least => return self.wrapped(least),
            Op::ZeroMinus(value) => {
                let operands = [self.wrapped(0), self.wrapped(value.into())];
                return self.term(Op::Binary(Binary::Difference), &operands).inheriting(&operands);
            }
            Op::Unary(Unary::Cardinality) => return self.wrapped(set(0).tuples.len() as i128),
            Op::Unary(Unary::Sum) => return self.summed(&operands[0]).1,
            Op::Binary(Binary::Arithmetic(operator)) => {
                let left = self.summed(&operands[0]);
                let right = self.summed(&operands[1]);
                return self.arithmetic(operator, left.0, right.0).inheriting(&[left.1, right.1]);
            }
            Op::Declared(_) | Op::Unary(Unary::SetOf) => return operands[0].clone(),
            Op::Sig(sig) => self.sigs()[sig.index()].clone(),
            Op::Field(field) => self.fields()[field.index()].clone(),
            Op::Text(text) => Tuples::collect(1, self.bounds.string_atom(text).map(u64::from)),
            Op::IntNext => {
                let atoms = self.bounds.integers.clone().map(u64::from);
                Tuples::collect(2, atoms.clone().zip(atoms.skip(1)).map(|(atom, next)| layout.concat(atom, next, 1)))
            }
            Op::Unary(Unary::SeqOf) => layout.product(&self.sigs()[SigId::SEQ_INT.index()], &set(0)),
            Op::Unary(Unary::Transpose) => layout.rotate(&set(0), 1),
            Op::Unary(Unary::Closure) => layout.closure(&set(0)),
            Op::Unary(Unary::ReflexiveClosure) => layout.closure(&set(0)).union(&self.identity()),
            Op::Binary(operator) => self.binary(operator, &set(0), &set(1)),
            _ => self.identity(),
        };
        tuples.into()
    }

    fn binary(&self, operator: Binary, left: &Tuples, right: &Tuples) -> Tuples {
        let layout = self.layout;
        let first = |tuple: u64, arity: usize| layout.split(tuple, arity - 1).0;
        match operator {
            Binary::Union => left.union(right),
            Binary::Intersection => left.filter(|tuple| right.contains(tuple)),
            Binary::Difference => left.filter(|tuple| !right.contains(tuple)),
            Binary::Override => {
                let is_kept = |tuple| layout.image(right, first(tuple, left.arity), left.arity - 1).next().is_none();
                left.filter(is_kept).union(right)
            }
            Binary::DomainRestriction => right.filter(|tuple| left.contains(first(tuple, right.arity))),
            Binary::RangeRestriction => left.filter(|tuple| right.contains(layout.split(tuple, 1).1)),
            Binary::Join => layout.join(left, right),
            _ => layout.product(left, right),
        }
    }

    fn arithmetic(&self, operator: Arithmetic, left: i128, right: i128) -> Value {
        let width = self.bounds.number_width();
        let amount = right.rem_euclid(width.next_power_of_two().into());
        let by_zero = |result| Value { overflowed: self.options.prevent_overflow, ..self.wrapped(result) };
        match operator {
            Arithmetic::Add => self.wrapped(left + right),
            Arithmetic::Subtract => self.wrapped(left - right),
            Arithmetic::Multiply => self.wrapped(left * right),
            Arithmetic::Divide if right == 0 => by_zero(-left.signum()),
            Arithmetic::Divide => self.wrapped(left / right),
            Arithmetic::Remainder if right == 0 => by_zero(left),
            Arithmetic::Remainder => self.wrapped(left % right),
            Arithmetic::ShiftLeft => self.wrapped(left << amount),
            Arithmetic::ShiftRightSigned => self.wrapped(left >> amount),
            Arithmetic::ShiftRightUnsigned => {
                Value { overflowed: false, ..self.wrapped(left.rem_euclid(1 << width) >> amount) }
            }
        }
    }
}
