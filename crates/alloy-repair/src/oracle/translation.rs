//! Commands of one scope as a circuit, with fresh inputs where the open marks stand.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallscope_alloy::model::{ExprId, MarkId};
use smallscope_alloy::translate::{Algebra, Marks, Matrix, Translator, Value};
use smallscope_alloy::{Halt, Model};
use smallscope_sat::{Circuit, Lit};

use crate::pool::{MOST_WORDS, tuples_of};
use crate::problem::{Group, Problem};

/// One place where a command reaches a mark.
pub(super) struct Hole {
    pub mark: MarkId,
    /// The values of the variables in scope.
    pub context: Vec<Value>,
    pub state: usize,
    pub inputs: Vec<Lit>,
}

/// The holes of one mark, with a row for each context and each state.
pub(super) struct Grid {
    pub contexts: Vec<Vec<Value>>,
    pub inputs: Vec<Lit>,
    /// The rows that are holes. The inputs of the others bear on nothing.
    pub reached: Vec<usize>,
}

impl Grid {
    pub fn new(holes: &[Hole], mark: MarkId, states: usize, circuit: &mut Circuit) -> Self {
        let mut contexts = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut rows = BTreeMap::new();
        for hole in holes.iter().filter(|hole| hole.mark == mark) {
            let number = *numbers.entry(&hole.context).or_insert_with(|| {
                contexts.push(hole.context.clone());
                contexts.len() - 1
            });
            rows.insert(number * states + hole.state, &hole.inputs);
        }
        let width = rows.values().next().map_or(0, |inputs| inputs.len());
        let row = |row: usize| {
            rows.get(&row).map_or_else(|| (0..width).map(|_| circuit.input()).collect(), |&inputs| inputs.clone())
        };
        Self {
            inputs: (0..contexts.len() * states).flat_map(row).collect(),
            contexts,
            reached: rows.into_keys().collect(),
        }
    }
}

pub(super) struct Translation {
    pub algebra: Algebra,
    /// The declarations and the facts hold.
    pub admissible: Lit,
    /// For each command: the instance is one that it asks for.
    pub goals: Vec<Lit>,
    pub holes: Vec<Hole>,
    /// For each state of a lasso, whether its loop starts there. Empty if the commands are static.
    pub loops: Vec<Lit>,
}

/// A value of the mark's type with a literal in each cell, unless there would be too many.
pub(super) fn blank(model: &Model, algebra: &mut Algebra, mark: MarkId) -> Option<Value> {
    let body = model[mark].body;
    if model[body].ty.is_formula {
        return Some(algebra.circuit.input().into());
    }
    let arity = model[body].ty.arity().filter(|_| !model.has_multiplicity(body))?;
    let tuples = tuples_of(&algebra.bounds, &model[body].ty, MOST_WORDS)?;
    Some(Matrix::new(arity, tuples.into_iter().map(|tuple| (tuple, algebra.circuit.input()))).into())
}

pub(super) fn lits_in(value: &Value) -> Vec<Lit> {
    let mut lits = Vec::new();
    value.map(|lit| {
        lits.push(lit);
        lit
    });
    lits
}

impl Translation {
    /// `None` if some open mark cannot be a hole.
    pub fn new(problem: &Problem<'_>, model: &Model, open: &[MarkId], group: &Group) -> Result<Option<Self>, Halt> {
        let mut algebra = Algebra::new(model, group.bounds.clone(), problem.options.prevent_overflow, problem.budget)?;
        let loops = group
            .states
            .map(|most| algebra.declare_lasso(model, most.min(problem.pool_states)))
            .transpose()?
            .unwrap_or_default();
        let mut holes = Vec::new();
        let mut is_complete = true;
        let mut known: FxHashMap<(MarkId, Vec<Value>, usize), Value> = FxHashMap::default();
        let mut fill = |algebra: &mut Algebra, mark: MarkId, context: Option<Vec<Value>>| {
            is_complete &= context.is_some() || !open.contains(&mark);
            let key = open.contains(&mark).then_some((mark, context?, algebra.position()))?;
            if let Some(value) = known.get(&key) {
                return Some(value.clone());
            }
            let Some(value) = blank(model, algebra, mark) else {
                is_complete = false;
                return None;
            };
            holes.push(Hole { mark, context: key.1.clone(), state: key.2, inputs: lits_in(&value) });
            known.insert(key, value.clone());
            Some(value)
        };
        let mut translator = Translator::new(model, &mut algebra, Marks::Holes(&mut fill), None);
        let roots: Vec<ExprId> =
            group.commands.iter().flat_map(|&command| model.reachable_from(&model.commands[command])).collect();
        translator.close_lasso(&loops, &roots);
        let mut facts = Vec::new();
        for fact in &model.facts {
            facts.push(if fact.invariant {
                translator.require_expanded_always(fact.body)
            } else {
                translator.require_expanded(&[fact.body])
            }?);
        }
        let goals = group.commands.iter().map(|&command| translator.require_expanded(&[model.commands[command].goal]));
        let goals = goals.collect::<Result<_, _>>()?;
        drop(translator);
        let admissible = algebra.circuit.all(facts.into_iter().chain([algebra.structure]));
        Ok(is_complete.then_some(Self { algebra, admissible, goals, holes, loops }))
    }

    /// The inputs other than holes that `roots` depend on: the instance, then witnesses of higher-order quantifiers.
    pub fn instance_inputs(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let circuit = &self.algebra.circuit;
        let primaries = &self.algebra.primaries;
        let known: rustc_hash::FxHashSet<&Lit> =
            self.holes.iter().flat_map(|hole| &hole.inputs).chain(primaries).collect();
        let is_witness =
            |node: &Lit| circuit.operands(*node).is_empty() && !node.is_constant() && !known.contains(node);
        primaries.iter().copied().chain(circuit.cone(roots, |_| false).into_iter().filter(is_witness)).collect()
    }
}
