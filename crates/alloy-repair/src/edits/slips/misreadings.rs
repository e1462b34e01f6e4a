//! Terms that hardly anyone means as they stand, each with what is meant.

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Quantifier, Unary};

use crate::cost::{Form, form_of};
use crate::edits::beafix::compare;
use crate::edits::{Leaves, Operator};
use crate::terms::{Operands, Term, Terms};

/// `ancestors` are the operators of the term's parent and grandparent.
pub(super) fn meant(
    terms: &mut Terms,
    leaves: &Leaves,
    term: Term,
    ancestors: [Option<Op>; 2],
) -> Option<(Operator, Term)> {
    let mut operands = Operands::from_slice(terms.operands(term));
    let given = terms[term].op;
    let (operator, op) = match given {
        Op::And if are_rival_operations(terms, &operands) => (Operator::ReplaceConnective, Op::Or),
        Op::Or if are_parts_of_one_step(terms, &operands) => (Operator::ReplaceConnective, Op::And),
        Op::JOIN if is_backward_in_order(terms, &operands) || !terms.type_of(term).has_tuples() => {
            operands.reverse();
            (Operator::SwapOperands, Op::JOIN)
        }
        Op::Binary(Binary::Intersection) => {
            let side = (0..2).find(|&side| terms[operands[1 - side]].op == Op::Iden)?;
            operands[side] = without_iden(terms, operands[side])?;
            (Operator::ReplaceUnary, given)
        }
        Op::Binary(Binary::Compare { comparison: Comparison::In, .. }) => {
            let (Op::JOIN, &[start, steps]) = (terms[operands[1]].op, terms.operands(operands[1])) else { return None };
            let steps = terms.same(start, operands[0]).then(|| without_iden(terms, steps))??;
            operands[1] = terms.with_operand(operands[1], 1, steps)?;
            (Operator::ReplaceUnary, given)
        }
        Op::Bind(Binder::Quantifier(Quantifier::All), _) if steps_off_the_end(terms, term) => {
            let is_last = |leaf: &Term| terms.ordering_function(terms[*leaf].op) == Some("last");
            let lasts: Vec<Term> = leaves.constants.iter().copied().filter(is_last).collect();
            let last = lasts.into_iter().find(|&last| terms.overlap(terms[last].ty, terms[operands[0]].ty))?;
            operands[0] = terms.make(Op::Binary(Binary::Difference), &[operands[0], last])?;
            (Operator::SubtractSet, given)
        }
        Op::Bind(Binder::Quantifier(word), bindings) => {
            if word == Quantifier::All
                && let Some(group) = pair_that_must_differ(terms, term)
            {
                let mut groups = terms.model[bindings].clone();
                groups[group].disjoint = true;
                (Operator::ToggleDisjoint, Op::Bind(Binder::Quantifier(word), terms.bindings(groups)))
            } else {
                let meant = meant_quantifier(terms, leaves, term, word, ancestors)?;
                (Operator::ReplaceQuantifier, Op::Bind(Binder::Quantifier(meant), bindings))
            }
        }
        _ => return None,
    };
    Some((operator, terms.make(op, &operands).filter(|&meant| terms.operands_meet(meant))?))
}

fn meant_quantifier(
    terms: &mut Terms,
    leaves: &Leaves,
    term: Term,
    word: Quantifier,
    ancestors: [Option<Op>; 2],
) -> Option<Quantifier> {
    let body = *terms.operands(term).last()?;
    let is_general = leaves.outer.iter().all(|&parameter| terms.is_initial_state(parameter));
    let is_rule = matches!(ancestors, [None | Some(Op::And), None]) && is_general;
    Some(match word {
        // One of several steps takes an operation for some arguments, and not for all at once.
        Quantifier::All if ancestors[0] == Some(Op::Or) && terms.takes_operation(term) => Quantifier::Some,
        Quantifier::All if denies_repeats(terms, term, body) => Quantifier::Some,
        Quantifier::Some if is_rule || is_conditional(terms, body) || is_frame(terms, body) => Quantifier::All,
        _ => return None,
    })
}

/// `^r` for `*r`. To ask `*r` whether an atom reaches itself is to ask nothing.
fn without_iden(terms: &mut Terms, closure: Term) -> Option<Term> {
    let (Op::Unary(Unary::ReflexiveClosure), &[step]) = (terms[closure].op, terms.operands(closure)) else {
        return None;
    };
    terms.make(Op::Unary(Unary::Closure), &[step])
}

/// Two operations that both say what becomes of a relation seldom hold of one step.
fn are_rival_operations(terms: &mut Terms, members: &[Term]) -> bool {
    let &[first, second] = members else { return false };
    let assigned = terms.assigned(first);
    terms.takes_operation(first)
        && terms.takes_operation(second)
        && terms.assigned(second).iter().any(|relation| assigned.contains(relation))
}

/// Real alternatives speak of the same relations: one that says nothing of a relation lets it be anything.
fn are_parts_of_one_step(terms: &mut Terms, members: &[Term]) -> bool {
    let &[first, second] = members else { return false };
    let is_start = |member: &Term| {
        let relation = || terms[terms.operands(*member)[0]].op;
        terms[*member].op == Op::Counted(Quantifier::No) && terms.model.mutable_relations().contains(&relation())
    };
    if members.iter().all(is_start) {
        return true;
    }
    let [these, those] = [first, second].map(|member| terms.assigned(member));
    let is_shared = |relation: &Op| those.contains(relation);
    let are_spelt_out = members.iter().all(|&member| !terms.takes_operation(member));
    !those.is_empty() && (!these.iter().any(is_shared) || (are_spelt_out && !these.iter().all(is_shared)))
}

/// Whoever means the predecessor writes `x.prev`, and not `next.x`.
fn is_backward_in_order(terms: &Terms, sides: &[Term]) -> bool {
    matches!(terms[sides[0]].op, Op::Call(function) if terms.is_of_library(function))
        && form_of(terms, sides[0]) == Form::Field
        && form_of(terms, sides[1]) == Form::Atom
}

/// `all t: Time | ... t.next ...` also speaks of a step from the last state, which has no next.
fn steps_off_the_end(terms: &Terms, quantified: Term) -> bool {
    let &[range, body] = terms.operands(quantified) else { return false };
    let [variable] = terms.declared_by(terms[quantified].op)[..] else { return false };
    let is_step = |&part: &Term| {
        matches!(terms.operands(part), &[state, next] if terms[part].op == Op::JOIN
            && terms[state].op == Op::Variable(variable)
            && terms.ordering_function(terms[next].op) == Some("next"))
    };
    matches!(terms[range].op, Op::Sig(_)) && terms.parts(body).iter().any(is_step)
}

/// Any atom that fails its premise would do as a witness.
fn is_conditional(terms: &Terms, body: Term) -> bool {
    match terms[body].op {
        Op::Let(_) => is_conditional(terms, terms.operands(body)[1]),
        op => matches!(op, Op::Binary(Binary::Implies) | Op::IfElse),
    }
}

/// The group of `all x, y: S | x.f != y.f`, which fails where the two are one atom.
fn pair_that_must_differ(terms: &mut Terms, quantified: Term) -> Option<usize> {
    let Op::Bind(_, bindings) = terms[quantified].op else { return None };
    let body = *terms.operands(quantified).last()?;
    terms.model[bindings].clone().iter().position(|group| {
        if group.disjoint {
            return false;
        }
        let [first, second] = group.variables[..] else { return false };
        let first = terms.leaf(Op::Variable(first));
        terms.substituted(body, Op::Variable(second), first).is_some_and(|of_one| sets_itself_apart(terms, of_one))
    })
}

/// Whether it is `x.f != x.f` or `no x.f & x.f`, perhaps on condition that something equals itself.
fn sets_itself_apart(terms: &Terms, formula: Term) -> bool {
    let has_twin_sides = |term: Term, op: Op| {
        terms[term].op == op && matches!(terms.operands(term), &[left, right] if terms.same(left, right))
    };
    match (terms[formula].op, terms.operands(formula)) {
        (Op::Binary(Binary::Implies), &[premise, claim]) => {
            terms.conjuncts(premise).into_iter().all(|each| has_twin_sides(each, Op::EQUAL))
                && sets_itself_apart(terms, claim)
        }
        (Op::Counted(Quantifier::No), &[common]) => has_twin_sides(common, Op::Binary(Binary::Intersection)),
        _ => has_twin_sides(formula, compare(Comparison::Equal, true)),
    }
}

/// `all x, y: S | x != y and ...` fails as soon as there is an `x`.
fn denies_repeats(terms: &Terms, quantified: Term, body: Term) -> bool {
    let own = terms.declared_by(terms[quantified].op);
    let is_own = |side: &Term| matches!(terms[*side].op, Op::Variable(variable) if own.contains(&variable));
    let differs = |member: &Term| {
        terms[*member].op == compare(Comparison::Equal, true) && terms.operands(*member).iter().all(is_own)
    };
    terms[body].op == Op::And && terms.operands(body).iter().any(differs)
}

pub(super) fn is_frame(terms: &Terms, body: Term) -> bool {
    if terms[body].op == Op::And {
        return terms.operands(body).iter().all(|&member| is_frame(terms, member));
    }
    let (Op::EQUAL, &[left, right]) = (terms[body].op, terms.operands(body)) else { return false };
    terms.reads_next_state(body) && terms.distance(left, right) == 1
}
