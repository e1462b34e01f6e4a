//! The plain interpreter. It shares no unification or search with the compiled engine, whose counterexamples it replays.
//!
//! Each alternative is a whole copy of the state, so there is nothing to undo.

mod cases;
mod constraints;
mod explain;

use std::rc::Rc;

use smallscope_core::{Budget, Stop};

pub(crate) use constraints::Constraints;
pub(crate) use explain::Explainer;

use crate::program::{ClauseId, Definitions, Goal, Local, Scope, Symbol, Term, Type, TypeId};
use crate::value::{Evaluator, Name, Value};

/// It gives up after this many steps, as if the bound had run out.
const MOST_STEPS: u32 = 200_000;
/// Over all the alternatives: about 100 MB.
const MOST_ITEMS_HELD: usize = 4_000_000;
const DEEPEST_CONDITION: u32 = 200;

/// The values of the variables and names of one use of a clause.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub scope: &'a Scope,
    pub locals: Rc<Vec<Value>>,
    /// How many alternatives a cut leaves.
    barrier: usize,
    /// The depth in the derivation.
    depth: u32,
}

impl<'a> Context<'a> {
    pub fn new(scope: &'a Scope, constraints: &mut Constraints) -> Self {
        let value = |local| match Local::from_index(local) {
            local if scope.is_name(local) => constraints.name(&scope[local].text),
            _ => constraints.variable(),
        };
        Self { scope, locals: Rc::new((0..scope.0.len()).map(value).collect()), barrier: 0, depth: 0 }
    }

    pub fn with(&self, local: Local, value: Value) -> Self {
        let mut changed = self.clone();
        Rc::make_mut(&mut changed.locals)[local.index()] = value;
        changed
    }

    fn values(&self, terms: &[Term]) -> Vec<Value> {
        terms.iter().map(|term| Value::of_term(term, &self.locals)).collect()
    }

    fn free_values(&self, goal: &Goal) -> Vec<Value> {
        goal.free_locals().iter().map(|local| self.locals[local.index()].clone()).collect()
    }
}

/// A goal of a derivation, with the clause that proved it if it is a call.
#[derive(Clone)]
pub(crate) struct Proved<'a> {
    goal: &'a Goal,
    context: Context<'a>,
    clause: Option<ClauseId>,
    /// Whether a name of the clause was taken to be a known one.
    escapes: bool,
}

#[derive(Clone)]
enum Task<'a> {
    Prove(&'a Goal, Context<'a>),
    /// Prove a call by its clauses from this one on, and by that one from this of its renamings on.
    Resolve(&'a Goal, Context<'a>, usize, usize),
    /// Prove the body of a `forall` of this term, some of whose universal variables may yet be split.
    Cases(&'a Goal, Context<'a>, Value, Vec<(Value, Type)>),
    /// No universal variable made since this time is in these values.
    Contained(Vec<Value>, u32),
}

#[derive(Clone)]
pub(crate) struct State<'a> {
    pub constraints: Constraints,
    /// The next is the last.
    tasks: Vec<Task<'a>>,
    /// How many more clauses may be used.
    pub fuel: u32,
    /// In the order in which they were begun.
    derivation: Vec<Proved<'a>>,
}

impl State<'_> {
    pub fn new(constraints: Constraints, fuel: u32) -> Self {
        Self { constraints, tasks: Vec::new(), fuel, derivation: Vec::new() }
    }
}

pub(crate) enum Outcome<'a> {
    Proved(State<'a>),
    Failed,
    /// No proof was found, but some branch was cut short.
    Undecided,
}

pub(crate) struct Interpreter<'a> {
    definitions: &'a Definitions,
    budget: &'a Budget,
    steps: u32,
    conditions: u32,
    is_overwhelmed: bool,
    /// A clause holds for any choice of its names, so one of them may be taken to be one of these, not a new one.
    pub known_names: Vec<Value>,
    /// What to try for an operand of arithmetic that has no value.
    pub numbers: &'a [i64],
}

/// The name of a clause that is not new, if any, and what it is.
type Renaming = Option<(Local, Value)>;

/// What became of one task.
enum Step {
    Done,
    Failed,
    Undecided,
}

impl From<bool> for Step {
    fn from(holds: bool) -> Self {
        if holds { Self::Done } else { Self::Failed }
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(definitions: &'a Definitions, budget: &'a Budget) -> Self {
        Self {
            definitions,
            budget,
            steps: 0,
            conditions: 0,
            is_overwhelmed: false,
            known_names: Vec::new(),
            numbers: &[],
        }
    }

    /// Whether it has stopped for a limit of its own, not for the bound.
    pub fn has_given_up(&self) -> bool {
        self.is_overwhelmed
    }

    /// The first proof of some goals in turn.
    pub fn prove(&mut self, goals: &[&'a Goal], context: &Context<'a>, state: &State<'a>) -> Result<Outcome<'a>, Stop> {
        self.search(goals, context, state, &mut |_| true)
    }

    /// The first proof that `accepts` takes.
    pub fn search(
        &mut self,
        goals: &[&'a Goal],
        context: &Context<'a>,
        state: &State<'a>,
        accepts: &mut dyn FnMut(&mut State<'a>) -> bool,
    ) -> Result<Outcome<'a>, Stop> {
        let context = Context { barrier: 0, ..context.clone() };
        let tasks = goals.iter().rev().map(|goal| Task::Prove(goal, context.clone())).collect();
        let mut alternatives = vec![State { tasks, ..state.clone() }];
        let mut outcome = Outcome::Failed;
        while let Some(mut state) = alternatives.pop() {
            self.steps += 1;
            let held =
                alternatives.len() * (state.constraints.time() as usize + state.derivation.len() + state.tasks.len());
            if self.steps > MOST_STEPS || held > MOST_ITEMS_HELD {
                self.is_overwhelmed = true;
                return Ok(Outcome::Undecided);
            }
            self.budget.poll()?;
            let Some(task) = state.tasks.pop() else {
                if accepts(&mut state) {
                    return Ok(Outcome::Proved(state));
                }
                continue;
            };
            match self.step(task, &mut state, &mut alternatives)? {
                Step::Done if !state.constraints.is_too_deep => alternatives.push(state),
                Step::Failed if !state.constraints.is_too_deep => {}
                _ => {
                    // The branch might have gone on to a cut, so what that would drop cannot be relied on.
                    for task in &state.tasks {
                        if let Task::Prove(goal, context) = task
                            && goal.has_cut()
                        {
                            alternatives.truncate(context.barrier);
                        }
                    }
                    self.is_overwhelmed |= state.constraints.is_too_deep || state.fuel > 0;
                    outcome = Outcome::Undecided;
                }
            }
        }
        Ok(outcome)
    }

    fn step(&mut self, task: Task<'a>, state: &mut State<'a>, others: &mut Vec<State<'a>>) -> Result<Step, Stop> {
        Ok(match task {
            Task::Prove(goal, context) => return self.goal(goal, context, state, others),
            Task::Resolve(goal, context, index, renaming) => {
                self.resolve(goal, context, [index, renaming], state, others)
            }
            Task::Cases(goal, context, term, open) => self.cases(goal, context, term, open, state, others),
            Task::Contained(values, time) => {
                let constraints = &state.constraints;
                let escapes =
                    |part: &Value| matches!(*part, Value::Variable(v) if v >= time && constraints.is_universal(v));
                (!values.iter().any(|value| constraints.apply(value).walk().any(escapes))).into()
            }
        })
    }

    fn goal(
        &mut self,
        goal: &'a Goal,
        context: Context<'a>,
        state: &mut State<'a>,
        others: &mut Vec<State<'a>>,
    ) -> Result<Step, Stop> {
        let prove = |goal| Task::Prove(goal, context.clone());
        match goal {
            Goal::And(goals) => state.tasks.extend(goals.iter().rev().map(prove)),
            Goal::Or(goals) => {
                for goal in goals.iter().rev() {
                    others.push(State { tasks: [&state.tasks[..], &[prove(goal)]].concat(), ..state.clone() });
                }
                return Ok(Step::Failed);
            }
            Goal::Call(symbol, ..) if state.fuel < self.definitions[*symbol].cost => return Ok(Step::Undecided),
            Goal::Call(..) => state.tasks.push(Task::Resolve(goal, context, 0, 0)),
            Goal::Cut(_) => others.truncate(context.barrier),
            Goal::Exists(..) | Goal::New(..) | Goal::Let(..) => {
                let Some((context, parts)) = enter(goal, &context, &mut state.constraints) else {
                    return Ok(Step::Failed);
                };
                state.tasks.extend(parts.into_iter().rev().map(|part| Task::Prove(part, context.clone())));
            }
            Goal::Forall(local, _) | Goal::Cases(local, _) => {
                state.tasks.push(Task::Contained(context.free_values(goal), state.constraints.time()));
                let variable = state.constraints.universal();
                let open =
                    matches!(goal, Goal::Cases(..)).then(|| (variable.clone(), context.scope[*local].ty.clone()));
                state.tasks.push(Task::Cases(goal, context, variable, open.into_iter().collect()));
            }
            Goal::Not(inner) => match self.condition(inner, &context, state)? {
                Outcome::Proved(_) => return Ok(Step::Failed),
                Outcome::Failed => state.derivation.push(Proved { goal, context, clause: None, escapes: false }),
                Outcome::Undecided => return Ok(Step::Undecided),
            },
            Goal::If(parts) => match self.condition(&parts[0], &context, state)? {
                Outcome::Proved(proved) => {
                    *state = State { tasks: [&state.tasks[..], &[prove(&parts[1])]].concat(), ..proved };
                }
                Outcome::Failed => state.tasks.push(prove(&parts[2])),
                Outcome::Undecided => {
                    state.tasks.push(prove(goal));
                    return Ok(Step::Undecided);
                }
            },
            _ => {
                let step = self.primitive(goal, &context.values(goal.terms()), &mut state.constraints);
                if let Step::Undecided = step {
                    self.try_numbers(goal, &context, state, others);
                }
                state.derivation.push(Proved { goal, context, clause: None, escapes: false });
                return Ok(step);
            }
        }
        Ok(Step::Done)
    }

    fn condition(&mut self, goal: &'a Goal, context: &Context<'a>, state: &State<'a>) -> Result<Outcome<'a>, Stop> {
        if self.conditions == DEEPEST_CONDITION {
            return Ok(Outcome::Undecided);
        }
        self.conditions += 1;
        let outcome = self.prove(&[goal], context, state);
        self.conditions -= 1;
        outcome
    }

    fn primitive(&self, goal: &Goal, sides: &[Value], constraints: &mut Constraints) -> Step {
        match (goal, sides) {
            (Goal::Equal(..), [left, right]) => constraints.unify(left, right).into(),
            (Goal::Fresh(_, [_, ty]), [name, term]) => {
                (!self.definitions.may_hold_names(ty) || constraints.fresh(name, term)).into()
            }
            (Goal::Differ(_, ty), [left, right]) => {
                let is_char = ty.id() == Some(TypeId::CHAR);
                let samples = if is_char { ['a', 'b'].map(Value::Char) } else { [0, 1].map(Value::Int) };
                for (side, other) in [(left, right), (right, left)] {
                    let is_taken = constraints.apply(other) == samples[0];
                    if constraints.apply(side).variable().is_some()
                        && !constraints.unify(side, &samples[usize::from(is_taken)])
                    {
                        return Step::Failed;
                    }
                }
                (constraints.apply(left) != constraints.apply(right)).into()
            }
            (Goal::Is(..), [result, expression]) if constraints.accepts(expression) => {
                let expression = constraints.apply(expression);
                let rename = &mut |name: &Name| constraints.name(&name.text);
                let random = &mut fastrand::Rng::with_seed(0);
                match (Evaluator { definitions: self.definitions, random, rename }).evaluate(&expression) {
                    Ok(value) => constraints.unify(result, &value).into(),
                    Err(_) => Step::Undecided,
                }
            }
            _ => Step::Undecided,
        }
    }

    /// The context of a clause's body, if its head fits the call.
    fn apply(
        &self,
        clause: ClauseId,
        renaming: Renaming,
        call: &Goal,
        caller: &Context<'a>,
        state: &mut State<'a>,
    ) -> Option<Context<'a>> {
        let clause = &self.definitions[clause];
        let mut context = Context { depth: caller.depth + 1, ..Context::new(&clause.scope, &mut state.constraints) };
        if let Some((local, name)) = renaming {
            context = context.with(local, name);
        }
        state.fuel -= self.definitions[clause.symbol].cost;
        let mut pairs = context.values(&clause.head).into_iter().zip(caller.values(call.terms()));
        pairs.all(|(pattern, argument)| state.constraints.unify(&pattern, &argument)).then_some(context)
    }

    fn renamings(&self, clause: ClauseId) -> Vec<Renaming> {
        let clause = &self.definitions[clause];
        let mut renamings = vec![None];
        for known in &self.known_names {
            let mut locals = clause.body.free_locals();
            clause.head.iter().for_each(|term| {
                term.each_local(&mut |local| locals.extend((!locals.contains(&local)).then_some(local)))
            });
            locals.retain(|&local| clause.scope.is_name(local));
            renamings.extend(locals.into_iter().map(|local| Some((local, known.clone()))));
        }
        renamings
    }

    fn clauses(&self, call: &Goal) -> &'a [ClauseId] {
        if let Goal::Call(symbol, ..) = call { &self.definitions[*symbol].clauses } else { &[] }
    }

    fn resolve(
        &self,
        goal: &'a Goal,
        context: Context<'a>,
        [index, renaming]: [usize; 2],
        state: &mut State<'a>,
        others: &mut Vec<State<'a>>,
    ) -> Step {
        let arguments: Vec<Value> = context.values(goal.terms()).iter().map(|it| state.constraints.apply(it)).collect();
        let clauses = self.clauses(goal);
        let may_fit = |index: &usize| !self.definitions[clauses[*index]].head.iter().zip(&arguments).any(clash);
        let Some(index) = (index..clauses.len()).find(may_fit) else { return Step::Failed };
        let clause = clauses[index];
        let barrier = others.len();
        let mut renamings = self.renamings(clause);
        let (next_index, next_renaming) =
            if renaming + 1 < renamings.len() { (index, renaming + 1) } else { (index + 1, 0) };
        if let Some(next_index) = (next_index..clauses.len()).find(may_fit) {
            let mut next = state.clone();
            next.tasks.push(Task::Resolve(goal, context.clone(), next_index, next_renaming));
            others.push(next);
        }
        let Some(inner) = self.apply(clause, renamings.swap_remove(renaming), goal, &context, state) else {
            return Step::Failed;
        };
        state.derivation.push(Proved { goal, context, clause: Some(clause), escapes: renaming > 0 });
        state.tasks.push(Task::Prove(&self.definitions[clause].body, Context { barrier, ..inner }));
        Step::Done
    }
}

/// Whether a pattern and a value have different constructors or numbers in some place.
fn clash((pattern, value): (&Term, &Value)) -> bool {
    match (pattern, value, value.parts()) {
        (Term::Apply(Symbol::SWAP, _), ..) | (.., Some((Symbol::SWAP, _))) => false,
        (Term::Apply(this, these), _, Some((that, those))) => *this != that || these.iter().zip(those).any(clash),
        (Term::Int(this), Value::Int(that), _) => this != that,
        _ => false,
    }
}

/// Gives the variables that a quantifier or a flattened call binds new values. Returns what is then to be proved.
fn enter<'a>(
    goal: &'a Goal,
    outer: &Context<'a>,
    constraints: &mut Constraints,
) -> Option<(Context<'a>, Vec<&'a Goal>)> {
    Some(match goal {
        Goal::Exists(local, body) => (outer.with(*local, constraints.variable()), vec![body]),
        Goal::New(local, body) => {
            let name = constraints.name(&outer.scope[*local].text);
            outer.free_values(goal).iter().all(|value| constraints.fresh(&name, value)).then_some(())?;
            (outer.with(*local, name), vec![body])
        }
        Goal::Let(calls, body) => {
            let context =
                calls.iter().fold(outer.clone(), |context, (local, _)| context.with(*local, constraints.variable()));
            (context, calls.iter().map(|(_, call)| call).chain([&**body]).collect())
        }
        Goal::And(goals) => (outer.clone(), goals.iter().collect()),
        _ => return None,
    })
}
