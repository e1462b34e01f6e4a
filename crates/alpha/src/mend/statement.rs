//! The predicates that only say what a check claims, such as `stuck` in `typed(M) => not(stuck(M))`. To change one would
//! pass the check by changing the theorem.

use rustc_hash::FxHashSet;

use crate::program::{Clause, Definitions, Goal, Local, Property, Reach, Role, Symbol};
use crate::{Action, Program};

impl Program {
    /// Those that conclusions use as tests, directly or through others, and that no hypothesis, query or other predicate relies on.
    pub(super) fn statements(&self) -> Vec<Symbol> {
        let definitions = &self.definitions;
        let properties = || self.checks().map(|check| &check.property);
        let claims = properties().filter(|property| !tests_one_predicate(definitions, property));
        let mut open: Vec<Symbol> =
            claims.flat_map(|property| tests(definitions, &property.conclusion, FxHashSet::default())).collect();
        let mut statements = Vec::new();
        while let Some(symbol) = open.pop() {
            if !statements.contains(&symbol) {
                statements.push(symbol);
                open.extend(
                    definitions[symbol].clauses.iter().flat_map(|&it| tests_of_clause(definitions, &definitions[it])),
                );
            }
        }
        let queries = self.items.iter().filter_map(|item| match &item.action {
            Action::Query(query) => Some(&query.goal),
            _ => None,
        });
        let other_clauses =
            definitions.clauses.iter().filter(|it| it.span.is_some() && !statements.contains(&it.symbol));
        let users = properties().flat_map(|property| &property.hypotheses).chain(queries);
        let relied_on = Reach::of(definitions, users.chain(other_clauses.map(|clause| &clause.body))).predicates;
        statements.retain(|symbol| !relied_on.contains(symbol));
        statements
    }
}

fn tests_of_clause(definitions: &Definitions, clause: &Clause) -> Vec<Symbol> {
    let mut uncomputed = FxHashSet::default();
    clause.body.visit(&mut |goal| uncomputed.extend(locals(goal)));
    clause.head.iter().for_each(|term| term.each_local(&mut |local| _ = uncomputed.remove(&local)));
    tests(definitions, &clause.body, uncomputed)
}

/// The predicates that a goal calls with no argument left to compute.
fn tests(definitions: &Definitions, goal: &Goal, mut uncomputed: FxHashSet<Local>) -> Vec<Symbol> {
    let mut tests = Vec::new();
    goal.visit(&mut |goal| {
        if let Goal::Exists(local, _) = goal {
            uncomputed.insert(*local);
        }
        let computed = locals(goal).into_iter().filter(|local| uncomputed.remove(local)).count();
        if let Goal::Call(symbol, ..) = goal
            && definitions[*symbol].role == Role::Predicate
            && computed == 0
        {
            tests.push(*symbol);
        }
    });
    tests
}

/// As `nat(N) => times(N,z,z)` does: the hypotheses only choose values, and the conclusion is one call that owes them nothing.
fn tests_one_predicate(definitions: &Definitions, property: &Property) -> bool {
    let choosing = Reach::of(definitions, &property.hypotheses).predicates;
    matches!(property.conclusion, Goal::Call(..))
        && property.hypotheses.iter().all(|hypothesis| locals(hypothesis).len() <= 1)
        && Reach::of(definitions, [&property.conclusion]).predicates.iter().all(|symbol| !choosing.contains(symbol))
}

fn locals(goal: &Goal) -> FxHashSet<Local> {
    let mut locals = FxHashSet::default();
    goal.terms().iter().for_each(|term| term.each_local(&mut |local| _ = locals.insert(local)));
    locals
}
