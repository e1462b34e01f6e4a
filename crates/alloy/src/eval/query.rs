//! The value of an expression that a user types, in an instance that they are looking at.

use smallscope_core::{Budget, Diagnostic, Stop};

use super::{Content, Evaluator, TOP};
use crate::analysis::recursive_call;
use crate::model::{ExprId, Model, Op, SigId, Type};
use crate::{Bounds, Instance, Options, Rejected, Tuples};

/// The most tuples that a product in a query could hold.
const LARGEST_PRODUCT: u64 = 1 << 22;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Truth(bool),
    Number(i64),
    Relation(Vec<Vec<String>>),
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
    let atom_names = instance.atom_names(model, bounds);
    let atoms = (0..).zip(&atom_names).zip(instance.owners(model, bounds)).filter(|each| each.1 != SigId::UNIV);
    let atoms = atoms.map(|((atom, name), owner)| (name.clone(), Type::of(&[owner]), Tuples::collect(1, [atom])));
    let witnesses = instance.shown_witnesses(model).into_iter();
    let witnesses = witnesses.map(|(name, variable, value)| (name, model[variable].ty.clone(), value.clone()));
    let (names, values): (Vec<_>, Vec<_>) =
        atoms.chain(witnesses).map(|(name, ty, value)| ((name, ty), value.into())).unzip();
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
    Ok(match value.content {
        Content::Truth(truth) => Answer::Truth(truth),
        Content::Number(number) => Answer::Number(number),
        _ => {
            let set = evaluator.set(&value);
            Answer::Relation(set.iter().map(|tuple| bounds.named(tuple, set.arity, &atom_names)).collect())
        }
    })
}

/// Why a well-typed query cannot be evaluated.
fn objection(model: &Model, bounds: &Bounds, query: ExprId, unrolls: Option<u32>) -> Option<Diagnostic> {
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
