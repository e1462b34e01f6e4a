//! What a repair may mention. Nothing here looks at the oracle.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_alloy::model::{MarkId, Op};

use crate::ingredients::Ingredients;
use crate::terms::{Term, Terms, TypeId};

/// The join of two names, by their places in a list.
pub(super) struct Join {
    pub ty: TypeId,
    pub left: usize,
    pub right: usize,
}

pub(crate) struct Leaves {
    /// The variables around the mark.
    pub outer: Vec<Term>,
    /// The signatures and fields.
    pub declared: Vec<Term>,
    /// Built-in constants and the callable functions without parameters, none of which BeAFix uses.
    pub constants: Vec<Term>,
    /// The callable functions with parameters.
    pub calls: Vec<Op>,
    /// Something is `var`, so temporal operators make sense.
    pub is_temporal: bool,
    joins: FxHashMap<Vec<TypeId>, Arc<[Join]>>,
}

impl Leaves {
    pub fn new(terms: &mut Terms, mark: MarkId, ingredients: &Ingredients) -> Self {
        let model = &terms.model;
        let Ingredients { declared, callable, .. } = ingredients;
        let (nullary, calls): (Vec<Op>, Vec<Op>) =
            callable.iter().partition(|op| matches!(op, Op::Call(function) if model[*function].parameters.is_empty()));
        let outer: Vec<Op> = model[mark].scope.iter().map(|&variable| Op::Variable(variable)).collect();
        let mut leaves = |ops: Vec<Op>| -> Vec<Term> { ops.into_iter().map(|op| terms.leaf(op)).collect() };
        let declared = leaves(declared.clone());
        let constants = leaves([Op::Iden].into_iter().chain(nullary).collect());
        let outer = leaves(outer).into_iter().fold(Vec::new(), |scope, variable| widened(terms, &scope, variable));
        Self {
            outer,
            declared,
            constants,
            calls,
            is_temporal: terms.model.has_mutable_declarations(),
            joins: FxHashMap::default(),
        }
    }

    /// The joins of two of `names` that can hold a tuple.
    pub(super) fn joins(&mut self, terms: &mut Terms, names: &[Term]) -> Arc<[Join]> {
        let types: Vec<TypeId> = names.iter().map(|&name| terms[name].ty).collect();
        let joins = self.joins.entry(types).or_insert_with_key(|types| {
            let pairs = (0..types.len()).flat_map(|left| (0..types.len()).map(move |right| (left, right)));
            let joined = pairs.filter_map(|(left, right)| {
                let ty = terms.result_type(Op::JOIN, &[types[left], types[right]])?;
                terms[ty].has_tuples().then_some(Join { ty, left, right })
            });
            joined.collect()
        });
        joins.clone()
    }
}

/// A scope with one more variable, and without any that it hides.
pub(super) fn widened(terms: &Terms, scope: &[Term], variable: Term) -> Vec<Term> {
    let name = |term: Term| if let Op::Variable(id) = terms[term].op { terms.model[id].name.as_str() } else { "" };
    scope.iter().copied().filter(|&each| name(each) != name(variable)).chain([variable]).collect()
}
