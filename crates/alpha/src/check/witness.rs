//! Values for the variables of a property, and what the interpreter makes of them.

use rustc_hash::FxHashMap;
use smallscope_core::{Budget, Stop};

use super::plan::Plan;
use super::{Bindings, Counterexample};
use crate::interpreter::{Constraints, Context, Explainer, Interpreter, Outcome, State};
use crate::machine::{Machine, Root, Signal, Specimen, generous};
use crate::program::{Goal, Local, Role, Sort, Term};
use crate::value::{DEEPEST_VALUE, Name, Printer, Value};

#[derive(Clone)]
pub(super) struct Witness {
    /// One for each root. Their names are those that are printed, and they have no variables but of empty types.
    pub values: Vec<Value>,
    /// The user's variables and their values, as text.
    pub bindings: Bindings,
    /// The number of constructors in the values.
    pub size: u32,
    pub depth: u32,
    /// The breadth of the search that found it.
    pub breadth: u32,
    /// The clauses within which the conclusion fails.
    pub fuel: u32,
    /// Whether the replay may let the names of clauses be those in the values.
    pub escapes: bool,
    pub is_sampled: bool,
    /// The user's variables once more, unless they are too large.
    pub specimen: Option<Specimen>,
}

pub(super) enum Replay {
    Confirmed,
    Rejected,
    /// A hypothesis held only because a name of some clause got into the values. Given the values, it gets another.
    Escaped,
    Undecided,
}

/// The proofs of the hypotheses, or why there are none.
type Proofs<'a> = Result<Vec<State<'a>>, Replay>;

fn printer<'a>(plan: &'a Plan<'_>, values: &[Value]) -> Printer<'a> {
    let names = values.iter().flat_map(Value::walk).filter_map(|value| match value {
        Value::Name(name) => Some(name.text.clone()),
        _ => None,
    });
    Printer::new(&plan.definitions, plan.property.scope.0.iter().map(|local| local.text.clone()).chain(names))
}

/// The value with each name and variable replaced.
fn rename(value: &Value, change: &mut impl FnMut(&Value) -> Value) -> Value {
    if value.parts().is_some() { value.map(|part| rename(part, change)) } else { change(value) }
}

/// A function is called with its result open, as it was in the search, since a given result could get past a cut.
fn replay_hypothesis<'a>(
    plan: &Plan<'_>,
    interpreter: &mut Interpreter<'a>,
    hypothesis: &'a Goal,
    context: &Context<'a>,
    mut state: State<'a>,
) -> Result<Outcome<'a>, Stop> {
    let is_call = matches!(hypothesis, Goal::Call(symbol, ..) if plan.definitions[*symbol].role == Role::Function);
    let (true, Some(&Term::Local(result))) = (is_call, hypothesis.terms().last()) else {
        return interpreter.prove(&[hypothesis], context, &state);
    };
    let computed = state.constraints.variable();
    let given = &context.locals[result.index()];
    let mut agrees = |proof: &mut State<'a>| proof.constraints.unify(&computed, given);
    interpreter.search(&[hypothesis], &context.with(result, computed.clone()), &state, &mut agrees)
}

impl Witness {
    /// Grounds the machine's bindings. Absent if their constraints have no solution.
    pub fn take(plan: &Plan<'_>, machine: &mut Machine<'_>, fuel: u32) -> Result<Option<Self>, Signal> {
        let roots: Vec<Root> = plan.compiled.roots.iter().map(|&(_, root)| root).collect();
        let Some(size) = machine.ground(&roots)? else { return Ok(None) };
        let mut values = machine.values_of(roots)?;
        let specimen = machine.capture(&plan.variables);
        machine.checked(())?;

        let mut printer = printer(plan, &[]);
        if values.iter().all(|value| value.depth() <= DEEPEST_VALUE) {
            let is_written =
                |name: &Name| name.stamp == 0 && plan.property.scope.0.iter().any(|local| local.text == name.text);
            let mut spellings = FxHashMap::default();
            let mut respell = |value: &Value| match value {
                Value::Name(name) if !is_written(name) => {
                    let stem = name.text.trim_end_matches(|character: char| character.is_ascii_digit());
                    Value::global(spellings.entry(name.clone()).or_insert_with(|| printer.unused(stem)))
                }
                _ => value.clone(),
            };
            values = values.iter().map(|value| rename(value, &mut respell)).collect();
        }
        let locals = plan.compiled.roots.iter().map(|&(local, _)| &plan.scope[local]);
        let shown = locals.zip(&values).filter(|(local, _)| local.sort == Sort::Variable);
        let bindings = shown.map(|(local, value)| (local.text.to_string(), printer.value(value))).collect();
        let depth = machine.bound as u32;
        let fuel = fuel.max(generous(depth));
        let breadth = machine.breadth;
        Ok(Some(Self { values, bindings, size, depth, breadth, fuel, escapes: false, is_sampled: false, specimen }))
    }

    fn context<'a>(&self, plan: &'a Plan<'_>, constraints: &mut Constraints) -> Context<'a> {
        let mut variables = FxHashMap::default();
        let mut context = Context::new(&plan.scope, constraints);
        for (&(local, _), value) in plan.compiled.roots.iter().zip(&self.values) {
            let value = rename(value, &mut |leaf| match leaf {
                Value::Variable(variable) => {
                    variables.entry(*variable).or_insert_with(|| constraints.variable()).clone()
                }
                _ => leaf.clone(),
            });
            context = context.with(local, value);
        }
        context
    }

    fn prove_hypotheses<'a>(
        &self,
        plan: &'a Plan<'_>,
        interpreter: &mut Interpreter<'a>,
        context: &Context<'a>,
        constraints: &mut Constraints,
    ) -> Result<Proofs<'a>, Stop> {
        let mut proofs = Vec::new();
        let numbers = &plan.compiled.code.samples.numbers;
        interpreter.numbers = &numbers[..numbers.len().min(self.breadth as usize)];
        for name in self.values.iter().filter(|_| self.escapes).flat_map(Value::walk) {
            if matches!(name, Value::Name(_)) && !interpreter.known_names.contains(name) {
                interpreter.known_names.push(name.clone());
            }
        }
        for hypothesis in &plan.property.hypotheses {
            let mut prove = |bound| {
                replay_hypothesis(plan, interpreter, hypothesis, context, State::new(constraints.clone(), bound))
            };
            // A cut or an `else` may rest on a failure that takes more than the bound to establish.
            let outcome = match prove(self.depth)? {
                Outcome::Undecided if plan.filter.is_some() => prove(self.fuel)?,
                // The ground instance of a derivation is no longer than it, so this was none.
                Outcome::Undecided if !interpreter.has_given_up() => Outcome::Failed,
                outcome => outcome,
            };
            match outcome {
                Outcome::Proved(proof) => {
                    constraints.clone_from(&proof.constraints);
                    proofs.push(proof);
                }
                Outcome::Failed if plan.filter.is_some() => return Ok(Err(Replay::Rejected)),
                Outcome::Failed => return Ok(Err(Replay::Escaped)),
                Outcome::Undecided => return Ok(Err(Replay::Undecided)),
            }
        }
        Ok(Ok(proofs))
    }

    pub fn replay(&self, plan: &Plan<'_>, budget: &Budget) -> Result<Replay, Stop> {
        let mut interpreter = Interpreter::new(&plan.definitions, budget);
        let mut constraints = Constraints::default();
        if !self.values.iter().all(|value| constraints.accepts(value)) {
            return Ok(Replay::Undecided);
        }
        let context = self.context(plan, &mut constraints);
        if let Err(verdict) = self.prove_hypotheses(plan, &mut interpreter, &context, &mut constraints)? {
            return Ok(verdict);
        }
        let prove = |goal: &Goal, bound| {
            let outcome = Interpreter::new(&plan.definitions, budget).prove(
                &[goal],
                &context,
                &State::new(constraints.clone(), bound),
            );
            outcome.map(|outcome| (matches!(outcome, Outcome::Proved(_)), matches!(outcome, Outcome::Failed)))
        };
        Ok(match (prove(&plan.property.conclusion, self.fuel)?, &plan.complement) {
            ((true, _), _) => Replay::Rejected,
            ((_, true), _) => Replay::Confirmed,
            // The complement can hold where the search for a proof of the conclusion has no end.
            (_, Some(complement)) if prove(complement, self.depth)?.0 => Replay::Confirmed,
            _ => Replay::Undecided,
        })
    }

    pub fn unexplained(&self) -> Counterexample {
        Counterexample {
            depth: self.depth,
            is_sampled: self.is_sampled,
            bindings: self.bindings.clone(),
            hypotheses: Vec::new(),
            conclusion: Vec::new(),
            specimen: self.specimen.clone(),
        }
    }

    /// Of a confirmed witness. The explanation is left out as far as there is no time for it.
    pub fn explain(&self, plan: &Plan<'_>, budget: &Budget) -> Counterexample {
        let interpreter = &mut Interpreter::new(&plan.definitions, budget);
        let mut constraints = Constraints::default();
        let context = self.context(plan, &mut constraints);
        let proofs = self.prove_hypotheses(plan, interpreter, &context, &mut constraints);
        interpreter.known_names.clear();
        interpreter.numbers = &[];
        let names = self.values.iter().flat_map(Value::walk);
        let names = names.filter_map(|value| if let Value::Name(name) = value { Some(name.clone()) } else { None });
        let printer = printer(plan, &self.values);
        let mut explainer = Explainer { interpreter, printer, steps: Vec::new(), names: names.collect() };
        let state = State::new(constraints, self.fuel);
        let values = explainer.respelt(self.variables(plan).map(|(.., value)| value.clone()).collect(), &state);
        let bindings = self.bindings.iter().zip(&values);
        let bindings =
            bindings.map(|((variable, _), value)| (variable.clone(), explainer.printer.value(value))).collect();
        for mut proof in proofs.into_iter().flatten().flatten() {
            // A later hypothesis may tell where a binder of an earlier one came from.
            proof.constraints.matched_binders.clone_from(&state.constraints.matched_binders);
            explainer.derivation(&mut proof);
        }
        let hypotheses = std::mem::take(&mut explainer.steps);
        let conclusion = &plan.property.conclusion;
        let fails = matches!(explainer.interpreter.prove(&[conclusion], &context, &state), Ok(Outcome::Failed));
        if !fails || explainer.failure(&[conclusion], &context, &state).is_err() {
            explainer.steps.clear();
            explainer.unexplained(conclusion, &context, &state);
        }
        Counterexample { bindings, hypotheses, conclusion: explainer.steps, ..self.unexplained() }
    }

    /// The user's variables, each with its root and value.
    pub fn variables<'w>(&'w self, plan: &'w Plan<'_>) -> impl Iterator<Item = (Local, Root, &'w Value)> {
        let all = plan.compiled.roots.iter().zip(&self.values).map(|(&(local, root), value)| (local, root, value));
        all.filter(|(local, ..)| plan.scope[*local].sort == Sort::Variable)
    }
}
