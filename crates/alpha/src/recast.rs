//! Recasts a check, so that clauses which are in doubt cannot choose its cases.
//!
//! Each function changes the check at an index of the items. It returns false, and changes nothing, if it has no use.

use smallscope_core::Span;

use crate::program::{Definitions, Goal, Local, Property, Reach, Role, Sort, Term};
use crate::{Action, Program};

type IsDoubted<'a> = &'a dyn Fn(Span) -> bool;

impl Program {
    /// Generates the cases by their types, and tests the hypotheses on them. The bound then limits the size of a case,
    /// and not the length of its derivation, which a clause can stretch at will.
    pub fn test_hypotheses(&mut self, item: usize, is_doubted: IsDoubted<'_>) -> bool {
        let Action::Check(check) = &mut self.items[item].action else { return false };
        let property = &mut check.property;
        if !property.hypotheses.iter().any(|goal| reaches(&self.definitions, goal, is_doubted)) {
            return false;
        }
        let sort = |local: &Local| property.scope[*local].sort;
        let (kept, tested): (Vec<Goal>, Vec<Goal>) = property.hypotheses.iter().cloned().partition(|goal| {
            matches!(goal, Goal::Fresh(..)) && goal.free_locals().iter().all(|local| sort(local) != Sort::Unnamed)
        });
        let refutation = Goal::all(tested.into_iter().chain([Goal::Not(Box::new(property.conclusion.clone()))]));
        let locals = refutation.free_locals();
        let unnamed: Vec<Local> = locals.iter().copied().filter(|local| sort(local) == Sort::Unnamed).collect();
        property.generated = locals.into_iter().filter(|local| sort(local) == Sort::Variable).collect();
        property.hypotheses = kept;
        property.origins.clear();
        property.conclusion = Goal::Not(Box::new(for_some(&unnamed, refutation)));
        true
    }

    /// Claims that the calls in the conclusion have results. A check passes over a case in which one has none.
    pub fn demand_results(&mut self, item: usize, is_doubted: IsDoubted<'_>) -> bool {
        let Action::Check(check) = &mut self.items[item].action else { return false };
        let property = &mut check.property;
        let results = results_for_conclusion(&self.definitions, property);
        let mut kept = Vec::new();
        let mut demanded = Vec::new();
        let mut demanded_results = Vec::new();
        for (goal, result) in property.hypotheses.iter().cloned().zip(results) {
            let needs_one = goal.free_locals().iter().any(|local| demanded_results.contains(local));
            match result.filter(|_| needs_one || reaches(&self.definitions, &goal, is_doubted)) {
                Some(result) => {
                    demanded.push(goal);
                    demanded_results.push(result);
                }
                None => kept.push(goal),
            }
        }
        if demanded.is_empty() {
            return false;
        }
        property.hypotheses = kept;
        property.origins.clear();
        property.conclusion = for_some(&demanded_results, Goal::all(demanded));
        let mentioned = property.conclusion.free_locals();
        property.generated.retain(|local| mentioned.contains(local));
        true
    }
}

fn reaches(definitions: &Definitions, goal: &Goal, is_doubted: IsDoubted<'_>) -> bool {
    let clauses = Reach::of(definitions, [goal]).clauses(definitions);
    clauses.into_iter().any(|clause| definitions[clause].span.is_some_and(is_doubted))
}

fn for_some(locals: &[Local], goal: Goal) -> Goal {
    locals.iter().fold(goal, |goal, &local| Goal::Exists(local, Box::new(goal)))
}

/// For each hypothesis, its result if it is a call of a function that only the conclusion needs.
fn results_for_conclusion(definitions: &Definitions, property: &Property) -> Vec<Option<Local>> {
    let mut results = vec![None; property.hypotheses.len()];
    let mut assumed = Vec::new();
    for (goal, result) in property.hypotheses.iter().zip(&mut results).rev() {
        if let Goal::Call(symbol, terms, _) = goal
            && let (Role::Function, Some(Term::Local(local))) = (definitions[*symbol].role, terms.last())
            && property.scope[*local].sort == Sort::Unnamed
            && !assumed.contains(local)
        {
            *result = Some(*local);
        } else {
            assumed.extend(goal.free_locals());
        }
    }
    results
}
