//! Evaluates a model on one instance, straight from the language's definition.
//!
//! It shares no code with the translator, so that it can catch the translator's faults. It may err one way only:
//! where the solver offers witnesses for a quantifier it tries no others, and so may reject a true instance.

mod declarations;
mod formulas;
mod functions;
mod query;
mod sets;
mod terms;
mod time;
mod witnesses;

use std::cell::Cell;
use std::rc::Rc;

pub(crate) use functions::{Course, function_course};
pub use query::{Answer, Unanswered, answer};
pub(crate) use query::{answer_in, broken_facts};
use rustc_hash::FxHashMap;
use smallscope_core::{Budget, Stop};
pub(crate) use witnesses::{Sighting, sightings};

use crate::model::{Command, ExprId, FunctionId, Model, VariableId};
use crate::{Bounds, Instance, Options, Tuples};

const STEPS_PER_POLL: u32 = 4096;

/// Whether an instance respects the declarations and the scope, and satisfies the facts and the command's goal.
pub fn satisfies(
    model: &Model,
    command: &Command,
    bounds: &Bounds,
    instance: &Instance,
    options: Options,
    budget: &Budget,
) -> Result<bool, Stop> {
    let roots = model.facts.iter().map(|fact| fact.body).chain([command.goal]);
    let mut evaluator = Evaluator::new(model, bounds, instance, options, budget, roots);
    for state in 0..instance.state_count() {
        evaluator.position = state;
        if !evaluator.respects_declarations(TOP)? || !(0..state).all(|earlier| evaluator.is_steady(earlier)) {
            return Ok(false);
        }
    }
    evaluator.position = 0;
    for (formula, is_invariant) in
        model.facts.iter().map(|fact| (fact.body, fact.invariant)).chain([(command.goal, false)])
    {
        if !evaluator.is_met(formula, is_invariant)? {
            return Ok(false);
        }
    }
    Ok(true)
}

const TOP: Stance = Stance { positive: true, monotone: true, outermost: true };

#[derive(Clone)]
enum Content {
    Truth(bool),
    Number(i64),
    Set(Rc<Tuples>),
    /// Only ever the value of a variable.
    Name(Rc<time::Closure>),
    /// Likewise: a set for each state.
    Varying(Rc<[Tuples]>),
}

#[derive(Clone)]
struct Value {
    content: Content,
    overflowed: bool,
    /// The innermost variable over `Int` that went into it, as its depth and whether it is universal.
    integer_variable: Option<(usize, bool)>,
}

impl From<Content> for Value {
    fn from(content: Content) -> Self {
        Self { content, overflowed: false, integer_variable: None }
    }
}

impl From<Tuples> for Value {
    fn from(tuples: Tuples) -> Self {
        Content::Set(tuples.into()).into()
    }
}

/// How an expression bears on the whole.
#[derive(Clone, Copy)]
struct Stance {
    positive: bool,
    /// Only one of its truth values can help the whole to hold.
    monotone: bool,
    /// No variable around it is being enumerated.
    outermost: bool,
}

impl Stance {
    fn negated(self) -> Self {
        Self { positive: !self.positive, ..self }
    }

    fn exact(self) -> Self {
        Self { monotone: false, ..self }
    }
}

struct Evaluator<'a> {
    model: &'a Model,
    bounds: &'a Bounds,
    instance: &'a Instance,
    options: Options,
    budget: &'a Budget,
    layout: sets::Layout,
    variables: Vec<Option<Value>>,
    /// The values of expressions without variables, by polarity and position.
    constants: FxHashMap<(ExprId, bool, usize), Value>,
    /// Whether a body has a temporal operator.
    shifting: FxHashMap<ExprId, bool>,
    position: usize,
    /// From which position on every formula repeats, and with what period.
    repetition: (usize, usize),
    calls: Vec<FunctionId>,
    bound_variables: usize,
    steps: u32,
    /// Whether any integer has been too large for the bit width.
    has_wrapped: Cell<bool>,
}

impl<'a> Evaluator<'a> {
    /// `roots` are the expressions that it may be asked about.
    fn new(
        model: &'a Model,
        bounds: &'a Bounds,
        instance: &'a Instance,
        options: Options,
        budget: &'a Budget,
        roots: impl Iterator<Item = ExprId>,
    ) -> Self {
        let repetition = instance.lasso.as_ref().map_or((0, 1), |lasso| {
            let period = instance.state_count() - lasso.loop_start;
            let mut known = vec![None; model.exprs.len()];
            let past = roots.map(|root| time::past_depth(model, root, &mut known)).max().unwrap_or(0);
            (lasso.loop_start + past * period, period)
        });
        Self {
            model,
            bounds,
            instance,
            options,
            budget,
            layout: sets::Layout(bounds.column_bits),
            variables: vec![None; model.variables.len()],
            constants: FxHashMap::default(),
            shifting: FxHashMap::default(),
            position: 0,
            repetition,
            calls: Vec::new(),
            bound_variables: 0,
            steps: 0,
            has_wrapped: Cell::new(false),
        }
    }

    fn sigs(&self) -> &'a [Tuples] {
        self.instance.state(self.position).0
    }

    fn fields(&self) -> &'a [Tuples] {
        self.instance.state(self.position).1
    }

    /// Whether a fact or a goal holds now, and if it is an invariant, from now on.
    fn is_met(&mut self, formula: ExprId, is_invariant: bool) -> Result<bool, Stop> {
        if !self.holds(formula, TOP)? {
            return Ok(false);
        }
        for position in self.future().skip(1).filter(|_| is_invariant) {
            if !self.holds_at(position, formula, TOP)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&mut self, id: ExprId, stance: Stance) -> Result<bool, Stop> {
        Ok(matches!(self.value(id, stance)?.content, Content::Truth(true)))
    }

    fn step(&mut self) -> Result<(), Stop> {
        self.steps += 1;
        if self.steps == STEPS_PER_POLL {
            self.steps = 0;
            self.budget.poll()?;
        }
        Ok(())
    }

    fn value(&mut self, id: ExprId, stance: Stance) -> Result<Value, Stop> {
        self.step()?;
        let is_constant = self.model[id].free.is_empty() && !stance.monotone && self.options.unrolls.is_none();
        if is_constant && let Some(known) = self.constants.get(&(id, stance.positive, self.position)) {
            return Ok(known.clone());
        }
        let value = self.compute(id, stance)?;
        if is_constant {
            self.constants.insert((id, stance.positive, self.position), value.clone());
        }
        Ok(value)
    }

    fn with_values(
        &mut self,
        variables: &[VariableId],
        values: Vec<Value>,
        body: ExprId,
        stance: Stance,
    ) -> Result<Value, Stop> {
        self.binding(variables, values, |this| this.value(body, stance))
    }

    fn binding<T>(&mut self, variables: &[VariableId], values: Vec<Value>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer: Vec<_> =
            variables.iter().zip(values).map(|(each, value)| self.variables[each.index()].replace(value)).collect();
        let outcome = work(self);
        variables.iter().zip(outer).for_each(|(each, value)| self.variables[each.index()] = value);
        outcome
    }
}
