//! Typed expressions to circuits. Quantifiers are expanded over the atoms of their bounds, or replaced by witnesses.

mod algebra;
mod binders;
mod cases;
mod integers;
mod memory;
mod place;
mod relations;
mod signatures;
mod states;
mod symmetry;
mod tableau;
mod time;
mod value;

use std::sync::Arc;

pub use algebra::{Algebra, Case};
pub use binders::Skolem;
pub(crate) use memory::Memory;
use memory::{Binding, Meaning, MemoKey};
use place::{Freedom, Place};
use rustc_hash::FxHashMap;
pub(crate) use signatures::conjuncts;
use smallscope_alloy_syntax::ast::Binary;
use smallscope_core::{Diagnostic, MAX_NESTING};
use smallscope_sat::Lit;
use smallvec::SmallVec;
pub(crate) use symmetry::LexLeader;
use tableau::Tableau;
pub(crate) use tableau::transition_system;
use time::Moment;
pub(crate) use time::Necessities;
pub use value::{Data, Matrix, Value};

use crate::Halt;
use crate::model::{Expr, ExprId, FieldId, FunctionId, MarkId, Model, Op, Reach, Timing, VariableId};

/// How deep evaluation may go through expressions and calls together.
pub(crate) const DEEPEST_EVALUATION: usize = 3 * MAX_NESTING;

/// Gives a mark's value in the present state, or `None` to leave the mark as it is. It is told the values of the
/// variables in the mark's scope, unless some change with time.
pub type Hole<'a> = dyn FnMut(&mut Algebra, MarkId, Option<Vec<Value>>) -> Option<Value> + 'a;

/// What to put where the model has a mark.
pub enum Marks<'a> {
    Original,
    Holes(&'a mut Hole<'a>),
}

pub struct Translator<'a> {
    model: &'a Model,
    algebra: &'a mut Algebra,
    marks: Marks<'a>,
    unrolls: Option<u32>,
    /// Indexed by variable.
    bindings: Vec<Option<Binding>>,
    pub(crate) memory: Memory,
    calls: Vec<FunctionId>,
    depth: usize,
    bound_variables: u32,
    now: Moment,
    /// For each state of the lasso, whether its loop starts there.
    loops: Vec<Lit>,
    /// The lasso will never grow, so no formula need read past its end.
    is_closed: bool,
    /// The values that depend on the lasso, and those of its fixpoints at every moment.
    lasso_memo: FxHashMap<MemoKey, Value>,
    tables: FxHashMap<MemoKey, Arc<[Vec<Lit>]>>,
    pub(crate) necessities: Necessities,
    /// In place of a lasso, when there is no bound on the steps.
    tableau: Option<Tableau>,
}

impl Drop for Translator<'_> {
    fn drop(&mut self) {
        self.algebra.held_cells = 0;
        self.algebra.switch(0);
    }
}

impl<'a> Translator<'a> {
    /// The model must have passed [`crate::admit`] with the same `unrolls`.
    pub fn new(model: &'a Model, algebra: &'a mut Algebra, marks: Marks<'a>, unrolls: Option<u32>) -> Self {
        Self {
            model,
            algebra,
            marks,
            unrolls,
            bindings: vec![None; model.variables.len()],
            memory: Memory::default(),
            calls: Vec::new(),
            depth: 0,
            bound_variables: 0,
            now: Moment::default(),
            loops: Vec::new(),
            is_closed: false,
            lasso_memo: FxHashMap::default(),
            tables: FxHashMap::default(),
            necessities: Necessities::default(),
            tableau: None,
        }
    }

    /// A literal that can be true, for some values of the new witnesses, just where the formulas all hold.
    pub fn require(&mut self, formulas: &[ExprId]) -> Result<Lit, Halt> {
        self.junction(true, formulas, Place { positive: true, freedom: Freedom::Required }, self.top_breadth())
    }

    /// In a temporal command even the outermost formulas are met again, at the next length.
    fn top_breadth(&self) -> usize {
        if self.memory.timings.is_empty() { 0 } else { usize::MAX }
    }

    /// The same, with witnesses only for quantifiers over relations.
    pub fn require_expanded(&mut self, formulas: &[ExprId]) -> Result<Lit, Halt> {
        self.junction(true, formulas, Place { positive: true, freedom: Freedom::Repeated }, 0)
    }

    /// The exact value of an expression, given the values of its free variables.
    pub fn evaluate(&mut self, id: ExprId, variables: &[VariableId], values: &[Value]) -> Result<Value, Halt> {
        self.with_values(variables, values, id, Place { positive: true, freedom: Freedom::Exact })
    }

    /// Like [`Algebra::apply`], calls and defined fields included.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Result<Value, Halt> {
        let place = Place { positive: true, freedom: Freedom::Exact };
        match op {
            Op::Call(function) => {
                let arguments = operands.iter().map(|operand| self.binding(operand.clone())).collect();
                self.call(function, arguments, place)
            }
            Op::Field(field) => Ok(Data::Relation(self.field(field)?).into()),
            _ => Ok(self.algebra.apply(op, operands, true)?),
        }
    }

    /// The place of an operand whose exact value is needed. Its polarity matters only to overflow prevention.
    fn exactly(&self, place: Place) -> Place {
        Place { positive: place.positive || !self.algebra.prevent_overflow, freedom: Freedom::Exact }
    }

    /// How many things an expression depends on: its variables, the state and the lasso.
    fn breadth(&self, id: ExprId) -> usize {
        self.model[id].free.len() + self.timing(id).reach as usize
    }

    /// `context` is the parent's breadth. An expression with less will be met again with the same values, so it is
    /// remembered.
    fn value(&mut self, id: ExprId, place: Place, context: usize) -> Result<Value, Halt> {
        let expr = &self.model[id];
        if let Op::Variable(variable) = expr.op {
            return self.variable(variable, place);
        }
        let timing = self.timing(id);
        let breadth = expr.free.len() + timing.reach as usize;
        let is_lasting = timing.reach < Reach::Trace;
        // The value of a recursive call depends on how deep it stands.
        let is_remembered = breadth < context && !expr.operands.is_empty() && self.unrolls.is_none();
        let key = is_remembered.then(|| self.key(id, place, timing));
        let memo = if is_lasting { &self.memory.memo } else { &self.lasso_memo };
        let value = match key.as_ref().and_then(|key| memo.get(key)) {
            Some(known) => known.clone(),
            None => {
                let value = self.compute_nested(id, place, timing, breadth)?;
                if let Some(key) = key {
                    self.algebra.held_cells +=
                        6 + if let Data::Relation(matrix) = &value.data { matrix.cells.len() } else { 0 };
                    if is_lasting { &mut self.memory.memo } else { &mut self.lasso_memo }.insert(key, value.clone());
                }
                value
            }
        };
        if place.freedom == Freedom::Required && is_lasting && !self.loops.is_empty() {
            self.note_necessary(value.truth().negated_if(!place.positive), timing);
        }
        Ok(value)
    }

    fn note_necessary(&mut self, lit: Lit, timing: Timing) {
        let Necessities { constant, initial, .. } = &mut self.necessities;
        if timing.reach == Reach::Constant { constant } else { initial }.push(lit);
    }

    fn compute_nested(&mut self, id: ExprId, place: Place, timing: Timing, breadth: usize) -> Result<Value, Halt> {
        if self.depth > DEEPEST_EVALUATION {
            let message = format!("expressions and calls are nested more than {DEEPEST_EVALUATION} deep here");
            return Err(Halt::Invalid(Diagnostic::new(self.model[id].span, message)));
        }
        let lap = self.now.lap;
        self.depth += 1;
        self.now.lap = lap.min(timing.past);
        let value = self.compute(id, &self.model[id], place, breadth)?;
        self.depth -= 1;
        self.now.lap = lap;
        Ok(value)
    }

    fn junction(&mut self, is_and: bool, members: &[ExprId], place: Place, context: usize) -> Result<Lit, Halt> {
        let place = if members.len() > 1 { place.in_junction(is_and) } else { place };
        let mut lits: SmallVec<[Lit; 8]> = SmallVec::new();
        for &member in members {
            lits.push(self.value(member, place, context)?.truth().negated_if(!is_and));
            if lits.last() == Some(&Lit::FALSE) {
                break;
            }
        }
        Ok(self.algebra.circuit.all(lits).negated_if(!is_and))
    }

    /// A formula that counts in both polarities, as it stands where it is asserted and where it is denied.
    fn both_ways(&mut self, id: ExprId, place: Place) -> Result<(Lit, Lit), Halt> {
        let asserted = self.value(id, self.exactly(place), usize::MAX)?.truth();
        Ok((asserted, self.value(id, self.exactly(place.negated()), usize::MAX)?.truth()))
    }

    fn compute(&mut self, id: ExprId, expr: &'a Expr, place: Place, context: usize) -> Result<Value, Halt> {
        let operands = expr.operands.as_slice();
        Ok(match expr.op {
            Op::And | Op::Or => self.junction(expr.op == Op::And, operands, place, context)?.into(),
            Op::NOT => (!self.value(operands[0], place.negated(), context)?.truth()).into(),
            Op::Binary(Binary::Implies) => {
                let place = place.in_junction(false);
                let premise = self.value(operands[0], place.negated(), context)?.truth();
                let conclusion =
                    if premise == Lit::FALSE { Lit::TRUE } else { self.value(operands[1], place, context)?.truth() };
                self.algebra.circuit.implies(premise, conclusion).into()
            }
            Op::Binary(Binary::Iff) => {
                let left = self.both_ways(operands[0], place)?;
                let right = self.both_ways(operands[1], place)?;
                let circuit = &mut self.algebra.circuit;
                let forward = circuit.implies(left.1, right.0);
                let backward = circuit.implies(right.1, left.0);
                circuit.and(forward, backward).into()
            }
            Op::IfElse => self.if_else(expr, place, context)?,
            Op::Let(variable) => {
                let binding = self.argument(operands[0], operands[1], place, context)?;
                self.with_bindings([(variable, Some(binding))].into_iter(), operands[1], place)?
            }
            Op::Call(function) => {
                let body = self.model[function].body;
                let arguments = operands.iter().map(|&operand| self.argument(operand, body, place, context));
                let arguments = arguments.collect::<Result<_, _>>()?;
                self.call(function, arguments, place)?
            }
            op if op.is_temporal() && self.tableau.is_some() => self.symbolic(id, place)?,
            op if op.is_temporal() => self.temporal(id, place)?,
            Op::Expansion => self.value(operands[0], place, context)?,
            Op::Mark(mark) => {
                let value = |variable: &VariableId| match &self.bindings[variable.index()] {
                    Some((Meaning::Value(value), _)) => Some(value.clone()),
                    Some((Meaning::Name(_), _)) => None,
                    None => Some(Lit::FALSE.into()),
                };
                let scope = self.model[mark].scope.iter().map(value).collect();
                let filled = match &mut self.marks {
                    Marks::Original => None,
                    Marks::Holes(hole) => hole(self.algebra, mark, scope),
                };
                filled.map_or_else(|| self.value(operands[0], place, context), Ok)?
            }
            Op::Bind(binder, bindings) => self.binder(id, binder, bindings, place)?,
            Op::Field(field) => Data::Relation(self.field(field)?).into(),
            op => {
                let exact = self.exactly(place);
                let values = operands.iter().map(|&operand| self.value(operand, exact, context));
                let values = values.collect::<Result<SmallVec<[Value; 2]>, _>>()?;
                self.algebra.apply(op, &values, place.positive)?
            }
        })
    }

    fn if_else(&mut self, expr: &'a Expr, place: Place, context: usize) -> Result<Value, Halt> {
        let operands = expr.operands.as_slice();
        let (asserted, denied) = self.both_ways(operands[0], place)?;
        let place = place.at_most(Freedom::Optional);
        if expr.ty.is_formula {
            let then = if denied == Lit::FALSE { Lit::TRUE } else { self.value(operands[1], place, context)?.truth() };
            let otherwise =
                if asserted == Lit::TRUE { Lit::TRUE } else { self.value(operands[2], place, context)?.truth() };
            let circuit = &mut self.algebra.circuit;
            let then = circuit.implies(denied, then);
            let otherwise = circuit.or(asserted, otherwise);
            return Ok(circuit.and(then, otherwise).into());
        }
        let values =
            [asserted.into(), self.value(operands[1], place, context)?, self.value(operands[2], place, context)?];
        Ok(self.algebra.apply(Op::IfElse, &values, place.positive)?)
    }

    fn call(&mut self, id: FunctionId, arguments: SmallVec<[Binding; 4]>, place: Place) -> Result<Value, Halt> {
        let function = &self.model[id];
        if self
            .unrolls
            .is_some_and(|unrolls| self.calls.iter().filter(|&&active| active == id).count() > unrolls as usize)
        {
            return Ok(match function.result.map(|result| &self.model[result].ty) {
                None => Lit::FALSE.into(),
                Some(ty) if *ty == crate::model::Type::int() => self.algebra.apply(Op::Number(0), &[], true)?,
                Some(ty) => Matrix::new(ty.arity().unwrap_or(1), []).into(),
            });
        }
        self.calls.push(id);
        let value = self.with_bindings(
            function.parameters.iter().copied().zip(arguments.into_iter().map(Some)),
            function.body,
            place,
        );
        self.calls.pop();
        value
    }

    pub(crate) fn fields_in(&mut self, state: usize) -> Result<Vec<Arc<Matrix>>, Halt> {
        self.set_moment(Moment { state, lap: 0 })?;
        let fields = self.model.field_ids().map(|field| self.field(field)).collect();
        self.set_moment(Moment::default()).and(fields)
    }

    fn field(&mut self, id: FieldId) -> Result<Arc<Matrix>, Halt> {
        if let Some(declared) = &self.algebra.present.fields[id.index()] {
            return Ok(declared.clone());
        }
        let field = &self.model[id];
        let place = Place { positive: true, freedom: Freedom::Exact };
        let mut cells = Vec::new();
        for &(atom, present) in &self.algebra.present.sigs[field.sig.index()].clone().cells {
            let image = self.with_values(&[field.this], &[Value::atom(atom)], field.bound, place)?;
            let image = self.algebra.relation(&image)?;
            cells.extend(self.algebra.product(&Matrix::new(1, [(atom, present)]), &image)?.cells);
        }
        Ok(Matrix::new(field.ty.arity().unwrap_or(2), cells).into())
    }
}
