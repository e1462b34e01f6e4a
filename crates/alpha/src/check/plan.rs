//! Turns a property into code for one of the methods, or says why it cannot be checked.

use std::borrow::Cow;

use smallscope_core::Diagnostic;

use super::Method;
use super::trial::BOUND_OF_A_TRY;
use crate::Check;
use crate::derive::{Deriver, Request, listing};
use crate::machine::{Compiled, Compiler, Metering, Root, Settings, Stage};
use crate::program::{ClauseId, Definitions, Goal, Local, Property, Reach, Role, Scope, Sort, Term};

/// Compiled goals that are run on sealed variables.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub start: u32,
    /// Whether a failure in them may lead to a cut or an `else`.
    pub is_in_order: bool,
}

pub(super) struct Plan<'a> {
    pub definitions: Cow<'a, Definitions>,
    pub property: &'a Property,
    /// The property's scope, and the variables of the goals derived from it.
    pub scope: Scope,
    /// Under negation elimination, the goal that holds where the conclusion fails.
    pub complement: Option<Goal>,
    pub compiled: Compiled,
    /// Where the code starts that generates the cases, and that of the complement.
    pub cases_start: u32,
    pub complement_start: u32,
    /// The hypotheses that commit. They generate cases in relaxed form, so each instance must yet pass them.
    pub filter: Option<Test>,
    pub conclusion: Test,
    /// The variables to ground as the tests ask, each to a term within the bound.
    pub generated: Vec<Root>,
    /// The tests' other variables, in which only what is left open is ground.
    pub watched: Vec<Root>,
    /// The user's variables, which a specimen has a term for, and the places among them of the first hypothesis's.
    pub variables: Vec<Root>,
    pub inputs: Vec<usize>,
    pub bound_of_a_try: u32,
    /// Whether the search can fork inside the first hypothesis, not only after it.
    pub forks_early: bool,
    /// The written clauses that the check can reach.
    pub clauses: Vec<ClauseId>,
}

impl<'a> Plan<'a> {
    pub fn new(written: &'a Definitions, check: &'a Check, method: Method) -> Result<Self, Diagnostic> {
        Self::compile(written, check, method, false)
    }

    /// For random tries, whose derivations have at most `bound` clauses if that is given.
    pub fn steered(written: &'a Definitions, check: &'a Check, bound: Option<u32>) -> Result<Self, Diagnostic> {
        let plan = Self::compile(written, check, Method::Failure, true)?;
        Ok(Self { bound_of_a_try: bound.unwrap_or(BOUND_OF_A_TRY), ..plan })
    }

    fn compile(written: &'a Definitions, check: &'a Check, method: Method, steers: bool) -> Result<Self, Diagnostic> {
        let property = &check.property;
        let reach = Reach::of(written, property.hypotheses.iter().chain([&property.conclusion]));
        let clauses = reach.clauses(written);
        refuse_the_unsound(written, &reach, &clauses)?;
        let clauses = clauses.into_iter().filter(|&clause| written[clause].span.is_some()).collect();

        let mut definitions = Cow::Borrowed(written);
        let mut scope = property.scope.clone();
        let mut complement = None;
        if let Method::Elimination { simplify, .. } = method {
            let mut deriver = Deriver::new(definitions.to_mut(), simplify, check.span);
            complement = Some(deriver.negate(&property.conclusion, &mut scope));
            deriver.finish()?;
        }
        let commits = |goal: &Goal| Reach::of(written, [goal]).has_control;
        let mut generators = property.hypotheses.clone();
        let mut filters = Vec::new();
        for hypothesis in generators.iter_mut().filter(|hypothesis| commits(hypothesis)) {
            filters.push(with_open_result(hypothesis, written, &mut scope));
            let mut deriver = Deriver::new(definitions.to_mut(), false, check.span);
            *hypothesis = deriver.relax(hypothesis);
            deriver.finish()?;
        }

        let generated = if method == Method::AsWritten { &[] } else { &property.generated[..] };
        let limited = if method == Method::Failure { generated } else { &[] };
        let (cases, forks_early) = generation(&definitions, &generators, limited);
        let sequences = [
            cases,
            filters.iter().map(Stage::Tested).collect(),
            vec![Stage::Tested(&property.conclusion)],
            complement.iter().map(|complement| Stage::Bounded(complement, Metering::Exact)).collect(),
        ];
        let splits_cases = !matches!(method, Method::Elimination { cases: false, .. });
        let settings =
            Settings { visible_clauses: usize::MAX, splits_cases, is_traced: false, generates: true, steers };
        let compiled = Compiler::compile(&definitions, settings, &scope, &sequences);
        let [cases_start, filter_start, conclusion_start, complement_start] =
            std::array::from_fn(|sequence| compiled.starts[sequence]);

        let mut watched: Vec<Local> =
            filters.iter().chain([&property.conclusion]).flat_map(Goal::free_locals).collect();
        watched.retain(|local| !generated.contains(local) && !scope.is_name(*local));
        let roots_of = |locals: &[Local]| {
            compiled.roots.iter().filter(|(local, _)| locals.contains(local)).map(|&(_, root)| root).collect()
        };
        let variables = compiled.roots.iter().filter(|(local, _)| scope[*local].sort == Sort::Variable);
        let (locals, variables): (Vec<Local>, Vec<Root>) = variables.copied().unzip();
        let first = property.hypotheses.iter().find(|goal| matches!(goal, Goal::Call(..))).map(Goal::free_locals);
        let is_input = |at: &usize| first.as_ref().is_none_or(|first| first.contains(&locals[*at]));
        Ok(Self {
            inputs: (0..locals.len()).filter(is_input).collect(),
            variables,
            bound_of_a_try: BOUND_OF_A_TRY,
            generated: roots_of(generated),
            watched: roots_of(&watched),
            filter: (!filters.is_empty()).then_some(Test { start: filter_start, is_in_order: true }),
            conclusion: Test { start: conclusion_start, is_in_order: commits(&property.conclusion) },
            definitions,
            property,
            scope,
            complement,
            compiled,
            cases_start,
            complement_start,
            forks_early,
            clauses,
        })
    }

    /// The derived predicates that the complement uses, as source text.
    pub fn listing(&self) -> Option<String> {
        let definitions = &*self.definitions;
        let mut symbols = Reach::of(definitions, [self.complement.as_ref()?]).predicates;
        // Substitutions are derived again when the listing is read.
        let is_listed = |request: &Request| !matches!(request, Request::Substitution(_) | Request::Specialised(..));
        let is_derived =
            |symbol: &_| definitions.derived.iter().any(|(request, it)| it == symbol && is_listed(request));
        symbols.retain(|symbol| definitions[*symbol].cost == 0 || is_derived(symbol));
        symbols.sort();
        Some(listing(definitions, &symbols))
    }
}

/// The stages that generate the cases, and whether the search can fork inside the first that makes a call.
fn generation<'g>(definitions: &Definitions, goals: &'g [Goal], limited: &[Local]) -> (Vec<Stage<'g>>, bool) {
    let is_prepaid = |goal: &Goal| {
        let reach = Reach::of(definitions, [goal]);
        !reach.has_forall && reach.predicates.iter().all(|&symbol| definitions[symbol].cost > 0)
    };
    let first_call = goals.iter().position(|goal| !Reach::of(definitions, [goal]).predicates.is_empty());
    let mut stages = Vec::from_iter(first_call.is_none().then_some(Stage::Fork));
    for (at, goal) in goals.iter().enumerate() {
        stages.push(Stage::Bounded(goal, if is_prepaid(goal) { Metering::Prepaid } else { Metering::Exact }));
        // Terms only grow, so one that is already too large for its generator need go no further.
        if at + 1 < goals.len() {
            stages.push(Stage::Fit(goal.free_locals().into_iter().filter(|local| limited.contains(local)).collect()));
        }
        stages.extend((first_call == Some(at)).then_some(Stage::Fork));
    }
    (stages, first_call.is_some_and(|at| is_prepaid(&goals[at])))
}

/// A function's result is computed and then compared, since a given result could get past a cut.
fn with_open_result(hypothesis: &Goal, definitions: &Definitions, scope: &mut Scope) -> Goal {
    match hypothesis {
        Goal::Call(symbol, terms, types) if definitions[*symbol].role == Role::Function => {
            let ty = definitions[*symbol].result.instantiate(types);
            let result = scope.add("R", ty.clone(), Sort::Unnamed);
            let mut arguments = terms.clone();
            let given = std::mem::replace(&mut arguments[terms.len() - 1], Term::Local(result));
            let call = Goal::Call(*symbol, arguments, types.clone());
            Goal::defining(vec![(result, call)], Goal::Equal([Term::Local(result), given], ty))
        }
        _ => hypothesis.clone(),
    }
}

fn refuse_the_unsound(definitions: &Definitions, reach: &Reach, clauses: &[ClauseId]) -> Result<(), Diagnostic> {
    if let Some(span) = reach.random {
        return Err(Diagnostic::new(span, "a check cannot use `random`, since its cases could not be replayed"));
    }
    for clause in clauses.iter().map(|&clause| &definitions[clause]) {
        if let (Some(name), Some(span)) = (clause.free_name_in_head(), clause.span) {
            let name = &clause.scope[name].text;
            let fault =
                Diagnostic::new(span, format!("a check cannot use a clause whose head has the free name `{name}`"));
            return Err(
                fault.with_help("such a head matches no given name; use a variable, with `#` to keep names apart")
            );
        }
    }
    Ok(())
}
