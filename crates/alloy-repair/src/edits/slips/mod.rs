//! What people leave out: frame conditions, primes, guards, calls, and the usual properties of a relation.

mod guards;
mod misreadings;
mod oversights;
mod preconditions;

use smallscope_alloy::model::{Op, SigId, VariableGroup};
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Multiplicity, Quantifier, Unary};

use super::beafix::compare;
use super::{Leaves, Operator, Positions};
use crate::terms::{Term, Terms};

const PRIME: Op = Op::Unary(Unary::Prime);
const MOST_GUARDS: usize = 400;

pub(crate) struct Slip {
    pub operator: Operator,
    /// The position of the conjunction that it changes.
    pub at: usize,
    /// Those that it adds.
    pub conjuncts: Vec<Term>,
    pub candidate: Term,
    /// It adds a guard that an effect takes for granted.
    pub is_precondition: bool,
}

impl Slip {
    /// Whether the text itself shows that something is amiss there, whatever the commands say.
    pub fn is_oversight(&self) -> bool {
        self.conjuncts.is_empty()
            || self.is_precondition
            || matches!(self.operator, Operator::AddFrame | Operator::AddInitial)
    }

    fn in_place(operator: Operator, at: usize, candidate: Term) -> Self {
        Self { operator, at, conjuncts: Vec::new(), candidate, is_precondition: false }
    }
}

/// Every slip of a term.
pub(crate) fn slips(terms: &mut Terms, leaves: &Leaves, positions: &Positions) -> Vec<Slip> {
    let mut slips = Vec::new();
    for at in 0..positions.len() {
        let term = positions[at].term;
        let mut ancestors = std::iter::successors(Some(at), |&at| Some(positions[at].parent?.0)).skip(1);
        let [parent, grandparent] = [(); 2].map(|()| ancestors.next().map(|at| terms[positions[at].term].op));
        if let Some((operator, meant)) = misreadings::meant(terms, leaves, term, [parent, grandparent]) {
            slips.extend(positions.replaced(terms, at, meant).map(|candidate| Slip::in_place(operator, at, candidate)));
        }
        if matches!(parent, Some(Op::IfElse | Op::Binary(Binary::Implies))) && terms[term].op == Op::EQUAL {
            let is_branch = positions[at].parent.is_some_and(|(_, index)| index > 0);
            let mut site = Site { terms, leaves, term, scope: &positions[at].scope };
            for effect in site.with_missing_primes().into_iter().filter(|_| is_branch) {
                let candidate = positions.replaced(terms, at, effect);
                slips.extend(candidate.map(|candidate| Slip::in_place(Operator::TogglePrime, at, candidate)));
            }
        }
        if let Some((choice, index @ 1..)) = positions[at].parent.filter(|_| parent == Some(Op::IfElse))
            && terms.is_formula(term)
            && (terms[term].op != Op::And || terms.assigned(term).is_empty())
        {
            let other = terms.operands(positions[choice].term)[3 - index];
            let mut site = Site { terms, leaves, term, scope: &positions[at].scope };
            for frame in site.frames_beside(other) {
                let branch = with_conjuncts(terms, term, &[frame], Operator::AddFrame);
                let candidate = branch.and_then(|branch| positions.replaced(terms, at, branch));
                let slip =
                    |candidate| Slip { conjuncts: vec![frame], ..Slip::in_place(Operator::AddFrame, at, candidate) };
                slips.extend(candidate.map(slip));
            }
        }
        let is_binder = matches!(terms[term].op, Op::Bind(..) | Op::Let(_));
        let is_body = matches!(parent, Some(Op::Bind(..) | Op::Let(_))) && !is_binder;
        if !terms.is_formula(term)
            || !((at == 0 && (!is_binder || leaves.outer.is_empty())) || is_body || terms[term].op == Op::And)
        {
            continue;
        }
        let mut site = Site { terms, leaves, term, scope: &positions[at].scope };
        let primed = site.with_missing_primes().into_iter().map(|conjunction| (Operator::TogglePrime, conjunction));
        let excepted =
            site.with_missing_exceptions().into_iter().map(|conjunction| (Operator::SubtractSet, conjunction));
        let corrected: Vec<_> = primed.chain(excepted).collect();
        // What such a body omits, the conjunction around it may well say.
        let is_for_all = parent.is_some_and(|op| matches!(op, Op::Bind(Binder::Quantifier(Quantifier::All), _)));
        let mut frames = if is_for_all && grandparent == Some(Op::And) { Vec::new() } else { site.frames() };
        if let Some(&variable) = site.scope.last().filter(|_| is_for_all && !leaves.is_temporal) {
            frames.retain(|&frame| site.terms.any(frame, &|node| node.op == site.terms[variable].op));
        }
        if !frames.is_empty() {
            let settled = assigned_around(site.terms, positions, at);
            frames.retain(|&frame| !site.terms.any(frame, &|node| settled.contains(&node.op)));
        }
        let mut additions: Vec<(Operator, Vec<Term>)> = Vec::new();
        for (operator, omitted) in [(Operator::AddFrame, frames), (Operator::AddInitial, site.initial_conditions())] {
            additions.extend((omitted.len() > 1).then(|| (operator, omitted.clone())));
            additions.extend(omitted.into_iter().map(|conjunct| (operator, vec![conjunct])));
        }
        additions.extend(site.shared_starts().into_iter().map(|equation| (Operator::AddInitial, vec![equation])));
        let preconditions = site.preconditions();
        additions.extend(preconditions.iter().map(|&guard| (Operator::AddGuard, vec![guard])));
        additions.extend(site.calls().into_iter().map(|call| (Operator::AddCall, vec![call])));
        additions.extend(site.guards().into_iter().take(MOST_GUARDS).map(|guard| (Operator::AddGuard, vec![guard])));
        additions.extend(site.tests_of_flags().into_iter().map(|guard| (Operator::AddGuard, vec![guard])));
        if site.scope.is_empty() {
            additions.extend(site.properties().into_iter().map(|property| (Operator::AddProperty, vec![property])));
        }
        for (operator, conjunction) in corrected {
            let candidate = positions.replaced(terms, at, conjunction);
            slips.extend(candidate.map(|candidate| Slip::in_place(operator, at, candidate)));
        }
        for (operator, conjuncts) in additions {
            let candidate = with_conjuncts(terms, term, &conjuncts, operator);
            let candidate = candidate.and_then(|conjunction| positions.replaced(terms, at, conjunction));
            let is_precondition = preconditions.contains(&conjuncts[0]);
            slips.extend(candidate.map(|candidate| Slip { operator, at, conjuncts, candidate, is_precondition }));
        }
    }
    slips
}

/// The relations whose next value is given beside a position, in the conjunctions around it.
fn assigned_around(terms: &mut Terms, positions: &Positions, at: usize) -> Vec<Op> {
    let mut assigned = Vec::new();
    for (parent, own) in std::iter::successors(positions[at].parent, |&(parent, _)| positions[parent].parent) {
        let conjunction = positions[parent].term;
        if terms[conjunction].op == Op::And {
            let mut others = terms.operands(conjunction).to_vec();
            others.remove(own);
            assigned.extend(others.into_iter().flat_map(|member| terms.assigned(member)));
        }
    }
    assigned
}

/// A guard goes before the effects, and all else at the end.
fn with_conjuncts(terms: &mut Terms, term: Term, added: &[Term], operator: Operator) -> Option<Term> {
    let mut members = terms.conjuncts(term);
    if added.iter().any(|&new| members.iter().any(|&old| terms.same(old, new))) {
        return None;
    }
    let first_effect = members.iter().position(|&member| terms.any(member, &|node| node.op.is_temporal()));
    let place =
        first_effect.filter(|_| matches!(operator, Operator::AddGuard | Operator::AddInitial)).unwrap_or(members.len());
    members.insert_from_slice(place, added);
    terms.junction(Op::And, &members)
}

struct Site<'a> {
    terms: &'a mut Terms,
    leaves: &'a Leaves,
    term: Term,
    scope: &'a [Term],
}

impl Site<'_> {
    fn declared(&self, is_wanted: fn(Op) -> bool) -> Vec<Term> {
        self.leaves.declared.iter().copied().filter(|&leaf| is_wanted(self.terms[leaf].op)).collect()
    }

    fn fields(&self) -> Vec<Term> {
        self.declared(|op| matches!(op, Op::Field(_)))
    }

    /// Whether it is a `one sig`.
    fn is_constant(&self, term: Term) -> bool {
        let Op::Sig(sig) = self.terms[term].op else { return false };
        self.terms.model[sig].qualifiers.multiplicity == Multiplicity::One
    }

    fn constants(&self) -> impl Iterator<Item = Term> {
        self.leaves.declared.iter().copied().filter(|&leaf| self.is_constant(leaf))
    }

    /// Those that a set may have.
    fn constants_in(&mut self, set: Term) -> Vec<Term> {
        let mut constants: Vec<Term> = self.constants().collect();
        constants.retain(|&each| self.terms.overlap(self.terms[each].ty, self.terms[set].ty));
        constants
    }

    fn join(&mut self, left: Term, right: Term) -> Option<Term> {
        self.terms.make(Op::JOIN, &[left, right]).filter(|&join| self.terms.type_of(join).has_tuples())
    }

    /// `all x: range | body(x)`
    fn for_all(&mut self, range: Term, body: impl FnOnce(&mut Self, Term) -> Option<Term>) -> Option<Term> {
        let variable = self.terms.fresh_variable(self.terms[range].ty, range, self.scope);
        let usage = self.terms.leaf(Op::Variable(variable));
        let body = body(self, usage)?;
        let bindings = self.terms.bindings(vec![VariableGroup { variables: vec![variable], disjoint: false }]);
        self.terms.make(Op::Bind(Binder::Quantifier(Quantifier::All), bindings), &[range, body])
    }

    /// `all x: source | x not in x.path`
    fn never_returns(&mut self, source: Term, path: Term) -> Option<Term> {
        self.for_all(source, |site, atom| {
            let reached = site.join(atom, path)?;
            site.terms.make(compare(Comparison::In, true), &[atom, reached])
        })
    }

    /// That a binary field is acyclic, irreflexive, symmetric, injective or onto, or that two subsets are apart.
    fn properties(&mut self) -> Vec<Term> {
        let mut properties = Vec::new();
        let mut earlier = Vec::new();
        for field in self.fields() {
            let Some(&[source, target]) = self.terms.type_of(field).products().next() else { continue };
            let is_homogeneous = self.join(field, field).is_some();
            let [source, target] = [source, target].map(|sig: SigId| self.terms.leaf(Op::Sig(sig)));
            if is_homogeneous {
                let closure = self.terms.make(Op::Unary(Unary::Closure), &[field]);
                for path in closure.into_iter().chain([field]) {
                    properties.extend(self.never_returns(source, path));
                }
                for &other in &earlier {
                    let both = self.terms.make(Op::Binary(Binary::Union), &[other, field]);
                    let closure = both.and_then(|both| self.terms.make(Op::Unary(Unary::Closure), &[both]));
                    properties.extend(closure.and_then(|closure| self.never_returns(source, closure)));
                }
                earlier.push(field);
                let transpose = self.terms.make(Op::Unary(Unary::Transpose), &[field]);
                properties.extend(transpose.and_then(|transpose| self.terms.make(Op::EQUAL, &[field, transpose])));
            }
            for word in [Quantifier::Lone, Quantifier::One, Quantifier::Some] {
                properties.extend(self.for_all(target, |site, atom| {
                    let owners = site.join(field, atom)?;
                    site.terms.make(Op::Counted(word), &[owners])
                }));
            }
        }
        let sigs = self.declared(|op| matches!(op, Op::Sig(_)));
        for (index, &second) in sigs.iter().enumerate() {
            for &first in &sigs[..index] {
                let shared = self.terms.make(Op::Binary(Binary::Intersection), &[first, second]);
                let shared = shared.filter(|&shared| self.terms.type_of(shared).has_tuples());
                properties.extend(shared.and_then(|shared| self.terms.make(Op::Counted(Quantifier::No), &[shared])));
            }
        }
        properties
    }
}
