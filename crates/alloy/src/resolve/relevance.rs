//! The part of each operand's type that can affect its parent.

use smallscope_alloy_syntax::ast::{Binary, Comparison, Unary};

use crate::model::{Model, Op, SigId, Type};

/// The relevant type of each operand, given their own types and the relevant type of the whole.
pub(crate) fn relevant_types(model: &Model, op: Op, own: &[&Type], whole: &Type) -> Vec<Type> {
    let relation = |index: usize| own[index].with_arity(|_| true);
    let narrowed =
        |index: usize| if whole.is_relation() { own[index].intersection(model, whole) } else { Type::formula() };
    let common = |index: usize| own[index].with_arity(|arity| own.iter().all(|other| other.has_arity(arity)));
    let each = |ty: &dyn Fn(usize) -> Type| (0..own.len()).map(ty).collect();
    match op {
        Op::And | Op::Or | Op::Then | Op::Unary(Unary::Not | Unary::Temporal(_)) => each(&|_| Type::formula()),
        Op::Binary(Binary::Iff | Binary::Implies | Binary::Temporal(_)) => each(&|_| Type::formula()),
        Op::Unary(Unary::Transpose) => vec![own[0].transpose(model).intersection(model, whole).transpose(model)],
        Op::Unary(Unary::Closure | Unary::ReflexiveClosure) => vec![steps_within(model, own[0], whole)],
        Op::Unary(Unary::SetOf | Unary::Prime) | Op::Declared(_) => each(&narrowed),
        Op::Binary(Binary::Union | Binary::Override | Binary::Intersection) => each(&narrowed),
        Op::Binary(Binary::Difference) => vec![whole.clone(), narrowed(1)],
        Op::Binary(Binary::Compare { comparison: Comparison::In, .. }) => {
            vec![common(0), own[1].intersection(model, own[0])]
        }
        Op::Binary(Binary::Compare { comparison: Comparison::Equal, .. }) => match own[0].intersection(model, own[1]) {
            shared if shared.has_tuples() => vec![shared.clone(), shared],
            _ => each(&common),
        },
        Op::Unary(Unary::Sum) | Op::Binary(Binary::Compare { .. } | Binary::Arithmetic(_)) => each(&|_| Type::int()),
        Op::Binary(operator) => contributions(model, operator, own[0], own[1], whole),
        Op::IfElse => vec![Type::formula(), narrowed(1), narrowed(2)],
        Op::Disjoint => each(&common),
        Op::TotalOrder => {
            let set = own[0].with_arity(|arity| arity == 1);
            vec![set.clone(), set.clone(), set.product(model, &set)]
        }
        Op::Call(function) => model[function].parameters.iter().map(|&parameter| model[parameter].ty.clone()).collect(),
        Op::Let(_) | Op::Expansion | Op::Mark(_) => each(&|_| whole.clone()),
        _ => each(&relation),
    }
}

/// As the Alloy Analyzer has them: to it, a closure that may begin or end anywhere may take any step on the way.
pub(super) fn coarse_relevant_types(model: &Model, op: Op, own: &[&Type], whole: &Type) -> Vec<Type> {
    let is_closure = matches!(op, Op::Unary(Unary::Closure | Unary::ReflexiveClosure));
    if is_closure && whole.products().any(|ends| ends.contains(&SigId::UNIV)) {
        return vec![own[0].with_arity(|arity| arity == 2)];
    }
    relevant_types(model, op, own, whole)
}

/// Where none of `step` matters, all of it is as good as any part.
fn steps_within(model: &Model, step: &Type, whole: &Type) -> Type {
    let useful = steps_on_a_path(model, step, whole);
    if useful.is_relation() { useful } else { step.with_arity(|arity| arity == 2) }
}

/// The pairs of `step` that lie on a path which `whole` allows.
pub(crate) fn steps_on_a_path(model: &Model, step: &Type, whole: &Type) -> Type {
    let paths = step.closure(model);
    let reaches = |from: SigId, to: SigId| {
        Type::link(model, &[from], &[to]) != SigId::NONE || paths.overlaps(model, &Type::of(&[from, to]))
    };
    let on_path = |pair: &&[SigId]| {
        whole.products().any(|ends| ends.len() == 2 && reaches(ends[0], pair[0]) && reaches(pair[1], ends[1]))
    };
    Type::from_products(model, step.products().filter(|pair| pair.len() == 2).filter(on_path).map(Into::into))
}

/// For `.`, `->`, `<:` and `:>`: the products that contribute to `whole`, else those that merely fit each other,
/// else those of a fitting arity.
fn contributions(model: &Model, operator: Binary, left: &Type, right: &Type, whole: &Type) -> Vec<Type> {
    let mut tiers: [(Vec<_>, Vec<_>); 3] = Default::default();
    for (a, b) in left.pairs(right) {
        let Ok(result) = model.type_of(Op::Binary(operator), &[&Type::of(a), &Type::of(b)]) else { continue };
        if !result.shares_arity(whole) {
            continue;
        }
        let mut add = |tier: usize, a: &[SigId], b: &[SigId]| {
            tiers[tier].0.push(a.into());
            tiers[tier].1.push(b.into());
        };
        add(if result.has_tuples() { 1 } else { 2 }, a, b);
        for used in result.intersection(model, whole).products().filter(|used| !used.contains(&SigId::NONE)) {
            match operator {
                Binary::Join => {
                    let (before, after) = used.split_at(a.len() - 1);
                    let link = [Type::link(model, a, b)];
                    add(0, &[before, &link].concat(), &[&link, after].concat());
                }
                Binary::DomainRestriction => add(0, &used[..1], used),
                Binary::RangeRestriction => add(0, used, &used[used.len() - 1..]),
                _ => add(0, &used[..a.len()], &used[a.len()..]),
            }
        }
    }
    match tiers.into_iter().find(|(products, _)| !products.is_empty()) {
        Some((a, b)) => vec![Type::from_products(model, a), Type::from_products(model, b)],
        None => vec![left.clone(), right.clone()],
    }
}
