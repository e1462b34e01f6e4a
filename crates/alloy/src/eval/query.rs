//! The value of an expression that a user types, in an instance that they are looking at.

use smallscope_core::{Budget, Diagnostic, Stop};

use super::{Content, Evaluator, TOP, Value};
use crate::analysis::recursive_call;
use crate::model::{ExprId, Formula, Model, Op, SigId, Type};
use crate::{Bounds, Instance, Options, Rejected, Scene, Tuples};

/// The most tuples that a product in a query could hold.
const LARGEST_PRODUCT: u64 = 1 << 22;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Truth(bool),
    Number(i64),
    Relation(Vec<Vec<String>>),
}

#[derive(Debug)]
pub(crate) struct Answered {
    pub value: Answer,
    /// Whether some integer overflowed on the way to it.
    pub has_wrapped: bool,
}

#[derive(Debug)]
pub enum Unanswered {
    Rejected(Rejected),
    Stopped(Stop),
}

/// Evaluates `text` at a position of the instance's trace. It may name the instance's atoms and witnesses.
/// Integers wrap around.
pub fn answer(
    model: &Model,
    bounds: &Bounds,
    instance: &Instance,
    position: usize,
    text: &str,
    unrolls: Option<u32>,
    budget: &Budget,
) -> Result<Answer, Unanswered> {
    answer_in(model, &Scene::bare(model, bounds, instance), position, text, unrolls, budget)
        .map(|answered| answered.value)
}

/// As [`answer`], with all the names of a scene.
pub(crate) fn answer_in(
    model: &Model,
    scene: &Scene,
    position: usize,
    text: &str,
    unrolls: Option<u32>,
    budget: &Budget,
) -> Result<Answered, Unanswered> {
    let Scene { bounds, instance, .. } = scene;
    let mut names = Vec::new();
    let mut values: Vec<Value> = Vec::new();
    for ((atom, name), owner) in (0..).zip(&scene.atoms).zip(instance.owners(model, bounds)) {
        if owner != SigId::UNIV {
            names.push((name.clone(), Type::of(&[owner])));
            values.push(Tuples::collect(1, [atom]).into());
        }
    }
    for derived in &scene.derived {
        names.push((derived.name.clone(), derived.ty.clone()));
        values.push(Content::Varying(derived.values.as_slice().into()).into());
    }
    let (model, query) = model.with_query(text, &names).map_err(Unanswered::Rejected)?;
    if let Some(diagnostic) = objection(&model, bounds, query.body, unrolls) {
        return Err(Unanswered::Rejected(Rejected { sources: model.sources, diagnostics: vec![diagnostic] }));
    }
    let options = Options { unrolls, ..Options::default() };
    let mut evaluator = Evaluator::new(&model, bounds, instance, options, budget, [query.body].into_iter());
    query
        .variables
        .iter()
        .zip(values)
        .for_each(|(variable, value)| evaluator.variables[variable.index()] = Some(value));
    let value = evaluator.at(position, query.body, TOP.exact()).map_err(Unanswered::Stopped)?;
    let value = match value.content {
        Content::Truth(truth) => Answer::Truth(truth),
        Content::Number(number) => Answer::Number(number),
        _ => Answer::Relation(scene.tuples(&evaluator.set(&value))),
    };
    Ok(Answered { value, has_wrapped: evaluator.has_wrapped.get() })
}

/// The facts that are false in an instance that no solver of ours has found. Those that cannot be evaluated are passed over.
pub(crate) fn broken_facts<'a>(model: &'a Model, scene: &Scene, budget: &Budget) -> Result<Vec<&'a Formula>, Stop> {
    let mut broken = Vec::new();
    for fact in model.facts.iter().filter(|fact| objection(model, &scene.bounds, fact.body, None).is_none()) {
        // Either treatment of overflow may have found it.
        let mut is_met = false;
        for prevent_overflow in [false, true] {
            let options = Options { prevent_overflow, ..Options::default() };
            let roots = [fact.body].into_iter();
            let mut evaluator = Evaluator::new(model, &scene.bounds, &scene.instance, options, budget, roots);
            is_met = is_met || evaluator.is_met(fact.body, fact.invariant)?;
        }
        if !is_met {
            broken.push(fact);
        }
    }
    Ok(broken)
}

/// Why a well-typed query cannot be evaluated.
pub(super) fn objection(model: &Model, bounds: &Bounds, query: ExprId, unrolls: Option<u32>) -> Option<Diagnostic> {
    let reached = model.reachable([query]);
    let cause = |&id: &ExprId| {
        let expr = &model[id];
        let size = |product: &[SigId]| {
            product.iter().fold(1, |size: u64, &sig| size.saturating_mul(bounds[sig].upper.len() as u64))
        };
        let message = match expr.op {
            Op::Bind(..)
                if !expr.operands[..expr.operands.len() - 1].iter().all(|&bound| model.binds_one_atom(bound)) =>
            {
                "a quantifier over sets or relations cannot be evaluated"
            }
            Op::Text(text) if bounds.string_atom(text).is_none() => "the instance has no such string",
            _ if expr
                .ty
                .products()
                .any(|product| product.len() > bounds.greatest_arity() || size(product) > LARGEST_PRODUCT) =>
            {
                "this relation is too large to evaluate"
            }
            _ => return None,
        };
        Some(Diagnostic::new(expr.span, message))
    };
    let recursion = unrolls.is_none().then(|| recursive_call(model, &[query])).flatten();
    let recursion = recursion.map(|call| Diagnostic::new(model[call].span, "this call is recursive"));
    recursion.or_else(|| reached.iter().find_map(cause))
}
