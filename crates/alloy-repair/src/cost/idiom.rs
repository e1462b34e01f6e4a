//! How strange an expression looks to someone who writes Alloy. People navigate from a variable along fields, test
//! membership and emptiness, and quantify over signatures. They seldom compute with whole relations.

use smallscope_alloy::model::{FunctionId, Op, SigId};
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Multiplicity, Quantifier, TemporalUnary, Unary};

use super::Cost;
use crate::terms::{Node, Term, Terms};

/// For what the Alloy Analyzer would warn of, or a reader would take for a mistake.
const ABSURD: Cost = 60;

/// The look of an expression, as far as its parent's oddness depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// A variable or a `one` signature.
    Atom,
    Sig,
    /// A set that is reached from an atom: `x.f.g`.
    Path,
    Difference,
    /// Any other set.
    Set,
    /// A field, or a relation that is reached from an atom.
    Field,
    Closure,
    Iden,
    /// `x -> y`
    Pair,
    /// Any other relation.
    Relation,
    Test,
    /// A comparison with `not`.
    Denial,
    Junction,
    Implication,
    Quantified,
}

use Form::*;

pub(crate) fn form_of(terms: &Terms, term: Term) -> Form {
    let arity = terms.type_of(term).arity();
    let is_set = arity == Some(1);
    let operand = |index: usize| form_of(terms, terms.operands(term)[index]);
    let is_navigation = || [operand(0), operand(1)].iter().any(|side| matches!(side, Atom | Path));
    match terms[term].op {
        Op::And | Op::Or | Op::Binary(Binary::Iff) => Junction,
        Op::Binary(Binary::Implies) => Implication,
        Op::Bind(Binder::Quantifier(_), _) => Quantified,
        Op::Binary(Binary::Compare { negated: true, .. }) => Denial,
        _ if arity.is_none() => Test,
        Op::Variable(_) if is_set && terms.operands(term).is_empty() => Atom,
        Op::Sig(sig) if terms.model[sig].qualifiers.multiplicity == Multiplicity::One => Atom,
        Op::Number(_) => Atom,
        Op::Sig(_) => Sig,
        Op::Iden => Iden,
        Op::Variable(_) | Op::Field(_) | Op::Call(_) | Op::Expansion if is_set => Path,
        Op::Variable(_) | Op::Field(_) | Op::Call(_) | Op::Expansion => Field,
        Op::Unary(Unary::Prime) => operand(0),
        Op::Unary(Unary::Closure | Unary::ReflexiveClosure) => Closure,
        Op::JOIN if is_navigation() => {
            if is_set {
                Path
            } else {
                Field
            }
        }
        Op::Binary(Binary::Product(..)) if matches!(operand(0), Atom | Pair) && matches!(operand(1), Atom | Pair) => {
            Pair
        }
        Op::Binary(Binary::Difference) if is_set => Difference,
        _ if is_set => Set,
        _ => Relation,
    }
}

/// Of one operator on operands of these forms, in tenths of a changed token.
pub(crate) fn oddness(op: Op, operands: &[Form]) -> Cost {
    match (op, operands) {
        (Op::JOIN, &[left, right]) => of_join(left, right),
        (Op::Binary(Binary::Compare { comparison, negated }), &[left, right]) => {
            let is_plain =
                comparison == Comparison::Equal || (comparison == Comparison::In && matches!(left, Atom | Pair));
            let is_vague = negated && !is_plain;
            of_comparison(comparison, left, right) + if is_vague { 12 } else { 0 }
        }
        (Op::Binary(Binary::Implies), [Implication, _]) => 14,
        (Op::Binary(Binary::Iff), [Implication | Junction | Quantified, _] | [_, Implication]) => 14,
        (Op::Binary(Binary::Implies), [Quantified, _]) | (Op::Binary(Binary::Iff), [Denial, _]) => 8,
        (Op::Binary(Binary::Implies | Binary::Iff), [_, Implication | Quantified]) => 5,
        (Op::And | Op::Or, members) if members.len() > 1 => {
            let nested = members.iter().filter(|member| matches!(member, Implication | Junction | Quantified));
            4 * nested.count() as Cost + if op == Op::Or { 3 } else { 0 }
        }
        (Op::Binary(Binary::Implies | Binary::Iff | Binary::Temporal(_) | Binary::Arithmetic(_)), _) => 0,
        (Op::Binary(operator), &[left, right]) => of_set_operator(operator, left, right),
        (Op::Unary(Unary::Prime), [Path | Set | Difference | Relation | Closure]) => 6,
        (Op::Unary(Unary::Transpose), [Field]) => 12,
        (Op::Unary(Unary::Transpose), _) => 24,
        (Op::Unary(Unary::Closure | Unary::ReflexiveClosure), [Field]) => 0,
        (Op::Unary(Unary::Closure | Unary::ReflexiveClosure), [Closure | Iden]) => ABSURD,
        (Op::Unary(Unary::Closure | Unary::ReflexiveClosure), _) => 12,
        (Op::Counted(_) | Op::Unary(Unary::Cardinality), [Atom | Iden | Pair]) => 30,
        (Op::Counted(_), [Difference]) => 10,
        (Op::Counted(_), [Relation | Closure]) => 5,
        (Op::NOT, [Test]) => 4,
        (Op::NOT, _) => 14,
        (Op::Bind(binder, _), [bounds @ .., body]) => {
            of_binder(binder, *body) + bounds.iter().map(of_range).sum::<Cost>()
        }
        _ => 0,
    }
}

fn of_join(left: Form, right: Form) -> Cost {
    match (left, right) {
        (Iden, _) | (_, Iden) => ABSURD,
        (Atom | Path, Field | Closure) => 0,
        (Field, Atom) => 3,
        (Sig, Field | Closure) => 7,
        (Closure, Atom) | (Set | Difference, Field | Closure) => 10,
        (Field, Sig | Path) | (Atom | Path, Relation) | (Field | Closure, Field | Closure) => 15,
        _ => 20,
    }
}

fn of_comparison(comparison: Comparison, left: Form, right: Form) -> Cost {
    match (comparison, left, right) {
        (_, Iden, _) => 30,
        (_, _, Iden) => 18,
        (Comparison::Equal, Closure, _) | (Comparison::Equal, _, Closure) => 16,
        (Comparison::In, Atom, Atom) => 10,
        (Comparison::In, Atom, Difference) => 8,
        (Comparison::In, Atom | Pair, _) => 0,
        (Comparison::In, _, Atom) | (Comparison::Equal, Atom, Sig | Set | Difference) => 12,
        (Comparison::Equal, Set | Difference, _) => 8,
        (Comparison::Equal, Sig, _) => 6,
        (Comparison::In, Sig | Field | Closure | Relation, _) => 5,
        (Comparison::In, Set | Difference, _) => 2,
        _ => 0,
    }
}

fn of_set_operator(operator: Binary, left: Form, right: Form) -> Cost {
    match (operator, left, right) {
        (Binary::Product(..), Atom | Pair, Atom | Pair) => 8,
        (Binary::Product(..) | Binary::DomainRestriction | Binary::RangeRestriction, ..) => 16,
        (Binary::Intersection, Atom, _) | (Binary::Intersection, _, Atom) => 16,
        (Binary::Intersection, Iden, _) | (Binary::Intersection, _, Iden) => 6,
        (_, Iden, _) | (Binary::Difference | Binary::Union, Atom, Atom) | (Binary::Difference, Atom, _) => 25,
        (_, _, Iden) => 20,
        (_, Closure, _) | (_, _, Closure) => 16,
        (_, Field, Pair) => 0,
        (_, Field | Relation, _) | (Binary::Difference, Sig, Path | Set) => 8,
        (Binary::Union, Atom, _) | (_, _, Set | Difference) => 6,
        _ => 1,
    }
}

fn of_binder(binder: Binder, body: Form) -> Cost {
    match (binder, body) {
        (Binder::Comprehension | Binder::Sum, _) => 12,
        (Binder::Quantifier(Quantifier::All), _) => 0,
        (_, Implication) | (Binder::Quantifier(Quantifier::Lone), _) => 15,
        _ => 1,
    }
}

fn of_range(range: &Form) -> Cost {
    match range {
        Sig => 0,
        Difference => 1,
        Path => 5,
        Atom => ABSURD,
        _ => 18,
    }
}

/// What the types and the variables of one operator add to its oddness.
pub(crate) fn absurdity(terms: &mut Terms, term: Term) -> Cost {
    let op = terms[term].op;
    let is_absurd = match (op, terms.written_operands(term)) {
        (Op::Bind(Binder::Quantifier(_), _) | Op::Let(_), _) => {
            return ABSURD * terms.unused_variables(term).len() as Cost;
        }
        (Op::Call(function), arguments) => passes_a_set_for_an_atom(terms, function, arguments),
        (Op::Unary(Unary::Closure | Unary::ReflexiveClosure), &[step]) => {
            terms.result_type(Op::JOIN, &[terms[step].ty; 2]).is_none_or(|twice| !terms[twice].has_tuples())
        }
        (Op::Unary(Unary::Prime), &[primed]) => terms.any(primed, &|node| node.op == op),
        (Op::And | Op::Or, members) => {
            members.iter().enumerate().any(|(index, &a)| members[..index].iter().any(|&b| terms.same(a, b)))
        }
        (Op::IfElse, &[_, then, otherwise]) => terms.same(then, otherwise),
        (Op::Binary(Binary::Compare { comparison: Comparison::Equal, negated: true }), &[left, right])
            if matches!([left, right].map(|side| form_of(terms, side)), [Sig, Atom] | [Atom, Sig]) =>
        {
            true
        }
        (Op::JOIN | Op::Binary(Binary::Product(..)), _) => !terms.operands_meet(term),
        (Op::Binary(_), &[left, right]) if terms.same(left, right) => true,
        (Op::Binary(_), _) => !terms.operands_meet(term) || mixes_types(terms, term),
        _ => false,
    };
    if is_absurd { ABSURD } else { 0 }
}

/// Alloy does not hold a call to the multiplicities of the parameters.
fn passes_a_set_for_an_atom(terms: &Terms, function: FunctionId, arguments: &[Term]) -> bool {
    let model = &terms.model;
    let (groups, bounds) = &model[function].declarations;
    let wants_atom = model[*groups]
        .iter()
        .zip(bounds)
        .flat_map(|(group, &bound)| group.variables.iter().map(move |_| model.binds_one_atom(bound)));
    let is_set = |&argument: &Term| matches!(terms[argument].op, Op::Sig(sig) if !matches!(model[sig].qualifiers.multiplicity, Multiplicity::One | Multiplicity::Lone));
    wants_atom.zip(arguments).any(|(wants_atom, argument)| wants_atom && is_set(argument))
}

/// An operation speaks of one step, an initial condition of none, and a fact about all steps goes on doing so.
/// `original` is what the user wrote.
pub(crate) fn untimeliness(terms: &Terms, original: Term, candidate: Term) -> Cost {
    let is_prime = |node: &Node| node.op == Op::Unary(Unary::Prime);
    let modal_operators = |term: Term| {
        let ops = terms.parts(term).into_iter().map(|part| terms[part].op);
        ops.filter(|&op| op.is_temporal() && op != Op::Unary(Unary::Prime)).collect::<Vec<_>>()
    };
    let had_prime = terms.any(original, &is_prime);
    let is_assignment = |&part: &Term| terms[part].op == Op::EQUAL && terms.any(terms.operands(part)[0], &is_prime);
    let is_stray_prime =
        !had_prime && terms.any(candidate, &is_prime) && !terms.parts(candidate).iter().any(is_assignment);
    let [old, new] = [original, candidate].map(modal_operators);
    let is_made_lasting = !had_prime && old.is_empty() && new == [Op::Unary(Unary::Temporal(TemporalUnary::Always))];
    if is_stray_prime || (old != new && !is_made_lasting) { ABSURD / 2 } else { 0 }
}

/// How many parts of a term are as designs usually have them, and so are seldom the slip: an equation that gives a next
/// value, one whose two sides speak of one relation, a start in the first state or with a relation empty, and a step that takes an operation
/// for some arguments.
pub(crate) fn conventions(terms: &mut Terms, term: Term) -> usize {
    let parts = terms.parts(term);
    let is_assignment = |&&part: &&Term| {
        let is_computed = |node: &Node| matches!(node.op, Op::Unary(operator) if operator != Unary::Prime);
        let is_target = |&side: &Term| terms.reads_next_state(side) && !terms.any(side, &is_computed);
        terms[part].op == Op::EQUAL && terms.operands(part).iter().any(is_target)
    };
    let assignments = parts.iter().filter(is_assignment).count();
    assignments + parts.into_iter().filter(|&part| is_conventional(terms, part)).count()
}

fn is_conventional(terms: &mut Terms, part: Term) -> bool {
    match (terms[part].op, terms.written_operands(part)) {
        (Op::EQUAL, &[after, value]) if terms.reads_next_state(after) => {
            let is_change =
                matches!(terms[value].op, Op::Binary(Binary::Union | Binary::Difference | Binary::Override));
            terms.distance(after, if is_change { terms.operands(value)[0] } else { value }) == 1
        }
        (Op::Call(_), &[state]) => terms.is_formula(part) && terms.is_first(terms[state].op),
        (Op::Counted(Quantifier::No), &[relation]) => terms.model.mutable_relations().contains(&terms[relation].op),
        (Op::Bind(Binder::Quantifier(Quantifier::Some), _), _) => terms.takes_operation(part),
        _ => false,
    }
}

/// Whether a union puts atoms of unrelated signatures in one column.
pub(crate) fn mixes_types(terms: &Terms, term: Term) -> bool {
    let (Op::Binary(Binary::Union | Binary::Override), &[left, right]) = (terms[term].op, terms.operands(term)) else {
        return false;
    };
    let top = |sig: SigId| terms.model.ancestors(sig).find(|&each| terms.model[each].is_top_level());
    let is_related = |a: &[SigId], b: &[SigId]| {
        a.iter().zip(b).all(|(&a, &b)| top(a).is_none() || top(b).is_none() || top(a) == top(b))
    };
    !terms.type_of(left).products().any(|a| terms.type_of(right).products().any(|b| is_related(a, b)))
}
