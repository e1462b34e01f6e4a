//! State that a paragraph says nothing of, and so lets be anything.

use smallscope_alloy::model::{ExprId, Op, SigId};
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier};

use super::misreadings::is_frame;
use super::{PRIME, Site};
use crate::terms::{Digest, Term};

impl Site<'_> {
    /// The expressions of the predicates and functions that the term calls. With a `state`, only of those that are given it.
    fn called(&self, state: Option<Term>) -> Vec<ExprId> {
        let model = &self.terms.model;
        let is_given =
            |&part: &Term| state.is_none_or(|state| self.terms.any(part, &|node| node.op == self.terms[state].op));
        let parts = self.terms.parts(self.term).into_iter().filter(is_given);
        model.reachable(parts.filter_map(|part| model.definition(self.terms[part].op)))
    }

    pub(super) fn frames(&mut self) -> Vec<Term> {
        self.frames_in_step(self.term)
    }

    /// The effects of `step` show that the term is about a step, and between which states.
    fn frames_in_step(&mut self, step: Term) -> Vec<Term> {
        if self.leaves.is_temporal {
            return self.frames_by_primes(step);
        }
        let mut frames = self.frames_by_analogy();
        if frames.is_empty() {
            frames = self.frames_by_states(step);
        }
        frames
    }

    /// Those of a branch, for what the other branch gives a next value.
    pub(super) fn frames_beside(&mut self, other: Term) -> Vec<Term> {
        let assigned = self.terms.assigned(other);
        let step = if self.terms.assigned(self.term).is_empty() { other } else { self.term };
        let mut frames = self.frames_in_step(step);
        frames.retain(|&frame| self.terms.any(frame, &|node| assigned.contains(&node.op)));
        frames
    }

    /// The fields that neither the term nor what it calls speaks of.
    fn unmentioned_fields(&self) -> Vec<Term> {
        let called = self.called(None);
        let is_mentioned = |op: Op| {
            self.terms.any(self.term, &|node| node.op == op) || called.iter().any(|&id| self.terms.model[id].op == op)
        };
        self.fields().into_iter().filter(|&field| !is_mentioned(self.terms[field].op)).collect()
    }

    /// `t.g[x] = s.g[x]` beside `t.f[x] = s.f[x]`, which keeps a field at one atom only.
    fn frames_by_analogy(&mut self) -> Vec<Term> {
        let mut frames = Vec::new();
        for member in self.terms.conjuncts(self.term) {
            let ops = self.terms.parts(member).into_iter().map(|part| self.terms[part].op);
            let mut fields: Vec<Op> = ops.filter(|op| matches!(op, Op::Field(_))).collect();
            fields.dedup();
            let [own @ Op::Field(field)] = fields[..] else { continue };
            if !is_frame(self.terms, member) || self.terms.free_variables(member).len() <= 2 {
                continue;
            }
            for other in self.unmentioned_fields() {
                let model = &self.terms.model;
                if matches!(self.terms[other].op, Op::Field(sibling) if model[sibling].sig == model[field].sig) {
                    let frame = self.terms.substituted(member, own, other);
                    frames.extend(frame.filter(|&frame| self.terms.operands_meet(frame)));
                }
            }
        }
        frames
    }

    /// `r' = r` for what an operation never primes, and the same of the other atoms for what it primes at one atom.
    fn frames_by_primes(&mut self, step: Term) -> Vec<Term> {
        let terms = &*self.terms;
        let model = &terms.model;
        let parts = terms.parts(self.term);
        let own: Vec<Term> = parts.iter().copied().filter(|&part| terms[part].op == PRIME).collect();
        let called = model.reachable(self.called(None).into_iter().filter(|&id| model[id].op == PRIME));
        // A guard may look back.
        let looks_ahead = |op: Op| op.is_temporal() && !op.is_past();
        let is_choice = terms.conjuncts(self.term).iter().any(|&member| looks_ahead(terms[member].op));
        // A frame belongs in the operation, and not beside a call of it.
        let is_call = matches!(terms[self.term].op, Op::Call(_) | Op::Or);
        if (called.is_empty() && !terms.any(step, &|node| node.op == PRIME)) || is_choice || is_call {
            return Vec::new();
        }
        let mut omitted = Vec::new();
        for op in model.mutable_relations() {
            let primes: Vec<Term> =
                own.iter().copied().filter(|&prime| terms.any(prime, &|node| node.op == op)).collect();
            let receiver = |&prime: &Term| {
                let join =
                    parts.iter().find(|&&part| terms[part].op == Op::JOIN && terms.operands(part)[1] == prime)?;
                Some(terms.operands(*join)[0]).filter(|&atom| self.scope.iter().any(|&each| terms.same(each, atom)))
            };
            let receivers: Option<Vec<Term>> = primes.iter().map(receiver).collect();
            let leaf = self.leaves.declared.iter().find(|&&leaf| terms[leaf].op == op);
            if !called.iter().any(|&id| model[id].op == op) {
                omitted.extend(leaf.copied().zip(receivers));
            }
        }
        omitted.into_iter().filter_map(|(relation, changed)| self.frame(relation, &changed)).collect()
    }

    fn frame(&mut self, relation: Term, changed: &[Term]) -> Option<Term> {
        let next = self.terms.make(PRIME, &[relation])?;
        let (Op::Field(field), [_, ..]) = (self.terms[relation].op, changed) else {
            return self.terms.make(Op::EQUAL, &[next, relation]);
        };
        let mut others = self.terms.leaf(Op::Sig(self.terms.model[field].sig));
        for (index, &atom) in changed.iter().enumerate() {
            if !changed[..index].iter().any(|&earlier| self.terms.same(earlier, atom)) {
                others = self.terms.make(Op::Binary(Binary::Difference), &[others, atom])?;
            }
        }
        self.for_all(others, |site, other| {
            let sides = [site.join(other, next)?, site.join(other, relation)?];
            site.terms.make(Op::EQUAL, &sides)
        })
    }

    /// Where two variables are the states before and after: `t.f = s.f`, or `f.t = f.s` if time is the last column.
    fn frames_by_states(&mut self, step: Term) -> Vec<Term> {
        let parts = self.terms.parts(self.term);
        let parts_of_step = self.terms.parts(step);
        let mut frames = Vec::new();
        for (index, &after) in self.scope.iter().enumerate() {
            let is_alike = |other: &&Term| self.terms[**other].ty == self.terms[after].ty;
            let Some(&before) = self.scope[..index].iter().rfind(is_alike) else { continue };
            let has_effect = parts_of_step.iter().any(|&part| {
                let reads = |side: usize, state: Term| {
                    self.terms.any(self.terms.operands(part)[side], &|node| node.op == self.terms[state].op)
                };
                self.terms[part].op == Op::EQUAL
                    && [0, 1].into_iter().any(|side| reads(side, after) && reads(1 - side, before))
            });
            let values_of_lets = self.scope.iter().flat_map(|&variable| self.terms.operands(variable));
            let is_ordered = |&sig: &SigId| self.terms.model[sig].always_exact;
            let is_state = self.terms.type_of(after).products().flatten().all(is_ordered)
                && values_of_lets
                    .chain([&self.term])
                    .any(|&each| self.terms.any(each, &|node| node.op == self.terms[after].op));
            if !has_effect && !is_state {
                continue;
            }
            let called = self.called(Some(after));
            for field in self.fields() {
                let op = self.terms[field].op;
                let reads = |part: Term, op: Op| self.terms.any(part, &|node| node.op == op);
                let is_set = |&part: &Term| {
                    self.terms[part].op == Op::JOIN && reads(part, op) && reads(part, self.terms[after].op)
                };
                // A `let` may have given a part of the field a name.
                let named =
                    self.scope.iter().chain(&parts).filter(|&&part| matches!(self.terms[part].op, Op::Variable(_)));
                let is_named = named.flat_map(|&variable| self.terms.operands(variable)).any(|&value| reads(value, op));
                if is_named || parts.iter().any(is_set) || called.iter().any(|&id| self.terms.model[id].op == op) {
                    continue;
                }
                if self.terms.is_derived(op) {
                    continue;
                }
                let sides = self.join(after, field).zip(self.join(before, field));
                let sides = sides.or_else(|| self.join(field, after).zip(self.join(field, before)));
                frames.extend(sides.and_then(|(new, old)| self.terms.make(Op::EQUAL, &[new, old])));
            }
        }
        frames
    }

    /// The conjunction with `r' = e` for one `r = e` that has no prime.
    pub(super) fn with_missing_primes(&mut self) -> Vec<Term> {
        let mutable = self.terms.model.mutable_relations();
        let members = self.terms.conjuncts(self.term);
        let mut found = Vec::new();
        for (index, &member) in members.iter().enumerate() {
            let (Op::EQUAL, &[left, _]) = (self.terms[member].op, self.terms.operands(member)) else { continue };
            let relation = if self.terms[left].op == Op::JOIN { self.terms.operands(left)[1] } else { left };
            let op = self.terms[relation].op;
            if !mutable.contains(&op) || self.terms.any(member, &|node| node.op == PRIME) {
                continue;
            }
            let primed = self.terms.make(PRIME, &[relation]);
            let side =
                primed.and_then(
                    |primed| if relation == left { Some(primed) } else { self.terms.with_operand(left, 1, primed) },
                );
            // Where the next value is given already, this is a guard.
            let gives_it = |&other: &Term| {
                let next = (self.terms[other].op == Op::EQUAL).then(|| self.terms.next_side(other)).flatten();
                next.is_some_and(|next| [primed, side].into_iter().flatten().any(|own| self.terms.same(own, next)))
            };
            if members.iter().any(gives_it) {
                continue;
            }
            let Some(effect) = side.and_then(|side| self.terms.with_operand(member, 0, side)) else { continue };
            let mut members = members.clone();
            members[index] = effect;
            found.extend(self.terms.junction(Op::And, &members));
        }
        found
    }

    /// The conjunction with `all m: S - n | ...` for one `all m: S | ...` that speaks of the next state, where another
    /// part sets something of `n`.
    pub(super) fn with_missing_exceptions(&mut self) -> Vec<Term> {
        let members = self.terms.conjuncts(self.term);
        let receiver = |&member: &Term| {
            let (Op::EQUAL, &[left, _]) = (self.terms[member].op, self.terms.operands(member)) else { return None };
            let (Op::JOIN, &[atom, next]) = (self.terms[left].op, self.terms.operands(left)) else { return None };
            (self.terms[next].op == PRIME).then_some((atom, self.terms[next].digest))
        };
        let receivers: Vec<_> = self.terms.parts(self.term).iter().filter_map(receiver).collect();
        let subjects = self.subjects();
        let mut found = Vec::new();
        for (index, &member) in members.iter().enumerate() {
            let (Op::Bind(Binder::Quantifier(Quantifier::All), _), &[range, body]) =
                (self.terms[member].op, self.terms.operands(member))
            else {
                continue;
            };
            let is_kept = |receiver: &&(Term, Digest)| self.terms.any(body, &|node| node.digest == receiver.1);
            let mut exceptions: Vec<Term> = receivers.iter().filter(is_kept).map(|receiver| receiver.0).collect();
            exceptions.extend(subjects.iter().filter(|_| is_frame(self.terms, body)));
            for atom in exceptions {
                if !matches!(self.terms[range].op, Op::Sig(_))
                    || !self.terms.overlap(self.terms[atom].ty, self.terms[range].ty)
                {
                    continue;
                }
                let others = self.terms.make(Op::Binary(Binary::Difference), &[range, atom]);
                let Some(frame) = others.and_then(|others| self.terms.with_operand(member, 0, others)) else {
                    continue;
                };
                let mut members = members.clone();
                members[index] = frame;
                found.extend(self.terms.junction(Op::And, &members));
            }
        }
        found
    }

    /// Where states are parameters: the others, which an operation is about.
    fn subjects(&self) -> Vec<Term> {
        let is_state = |variable: &Term| {
            self.scope.iter().filter(|&&other| self.terms[other].ty == self.terms[*variable].ty).count() > 1
        };
        self.scope.iter().copied().filter(|variable| !self.leaves.is_temporal && !is_state(variable)).collect()
    }

    /// `no r` for what may start as anything.
    pub(super) fn initial_conditions(&mut self) -> Vec<Term> {
        let mut relations = self.unstarted();
        if let &[state] = self.scope
            && self.terms.is_initial_state(state)
        {
            for field in self.unmentioned_fields() {
                let at_start = self.join(state, field).or_else(|| self.join(field, state));
                relations.extend(at_start.filter(|_| !self.terms.is_derived(self.terms[field].op)));
            }
        }
        relations.into_iter().filter_map(|leaf| self.terms.make(Op::Counted(Quantifier::No), &[leaf])).collect()
    }

    /// `r = s` for two of one type that may start as anything.
    pub(super) fn shared_starts(&mut self) -> Vec<Term> {
        let unstarted = self.unstarted();
        let mut equations = Vec::new();
        for (index, &second) in unstarted.iter().enumerate() {
            for &first in &unstarted[..index] {
                if self.terms.overlap(self.terms[first].ty, self.terms[second].ty) {
                    equations.extend(self.terms.make(Op::EQUAL, &[first, second]));
                }
            }
        }
        equations
    }

    /// What is `var` and is not mentioned where it is said how other such things start.
    fn unstarted(&self) -> Vec<Term> {
        let terms = &*self.terms;
        let mutable = terms.model.mutable_relations();
        let mut timeless = terms.conjuncts(self.term);
        timeless
            .retain(|&mut member| !terms.any(member, &|node| node.op.is_temporal() || matches!(node.op, Op::Call(_))));
        let is_mentioned = |op: Op| timeless.iter().any(|&member| terms.any(member, &|node| node.op == op));
        let is_operation = terms
            .conjuncts(self.term)
            .iter()
            .any(|&member| !terms[member].op.is_temporal() && terms.any(member, &|node| node.op == PRIME));
        if is_operation || !self.scope.is_empty() || !mutable.iter().any(|&op| is_mentioned(op)) {
            return Vec::new();
        }
        let omitted = self
            .leaves
            .declared
            .iter()
            .filter(|&&leaf| mutable.contains(&terms[leaf].op) && !is_mentioned(terms[leaf].op));
        omitted.copied().collect()
    }
}
