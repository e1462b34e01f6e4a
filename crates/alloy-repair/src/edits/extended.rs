//! The edits that BeAFix lacks.

use smallscope_alloy::model::{Op, VariableGroup};
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Quantifier};

use super::beafix::{CONNECTIVES, IMPLIES, QUANTIFIERS, compare};
use super::{Leaves, Offers, Operator};
use crate::terms::{Operands, Term};

const INTERSECTION: Op = Op::Binary(Binary::Intersection);

impl Offers<'_> {
    pub(super) fn extended(&mut self, leaves: &Leaves) {
        let op = self.terms[self.term].op;
        let operands = Operands::from_slice(self.terms.written_operands(self.term));
        self.parts();
        if let (Op::Binary(_) | Op::Call(_), &[left, right]) = (op, &operands[..])
            && !matches!(op, Op::Binary(Binary::Union | Binary::Intersection | Binary::Iff) | Op::EQUAL)
        {
            self.make(Operator::SwapOperands, op, &[right, left]);
        }
        match op {
            Op::And | Op::Or => self.members(op, &operands),
            Op::Bind(Binder::Quantifier(word), bindings) => {
                self.quantifier(word, self.terms.model[bindings].clone(), &operands);
            }
            Op::Binary(Binary::Compare { comparison, negated }) => self.comparison(comparison, negated, &operands),
            Op::Counted(_) => self.count(operands[0]),
            Op::Number(value) => {
                for other in [value.saturating_sub(1), value.saturating_add(1), 0] {
                    self.make(Operator::ReplaceConstant, Op::Number(other), &[]);
                }
            }
            _ => {}
        }
        if self.terms.is_formula(self.term) { self.new_quantifiers() } else { self.relation(leaves, &operands) }
    }

    /// Any part of the term that can stand in its place.
    fn parts(&mut self) {
        let here = &self.positions[self.at];
        for inner in &self.positions[self.at + 1..here.end] {
            let is_unbound =
                |op: Op| matches!(op, Op::Variable(_)) && !here.scope.iter().any(|&each| self.terms[each].op == op);
            if inner.scope == here.scope || !self.terms.any(inner.term, &|node| is_unbound(node.op)) {
                self.offer(Operator::KeepPart, inner.term);
            }
        }
    }

    fn members(&mut self, op: Op, members: &[Term]) {
        if members.len() < 2 {
            return;
        }
        for index in 0..members.len() {
            let rest: Operands = members[..index].iter().chain(&members[index + 1..]).copied().collect();
            let Some(rest) = self.terms.junction(op, &rest) else { continue };
            self.offer(Operator::DeleteMember, rest);
            self.make(Operator::ReplaceConnective, IMPLIES, &[rest, members[index]]);
            let (Some(before), Some(after)) =
                (self.terms.junction(op, &members[..index]), self.terms.junction(op, &members[index..]))
            else {
                continue;
            };
            for connective in CONNECTIVES.into_iter().filter(|&other| other != op && index > 0) {
                self.make(Operator::ReplaceConnective, connective, &[before, after]);
            }
            // An `and` for one `or` of several binds only its neighbours.
            if op == Op::Or && index > 0 && members.len() > 2 {
                let Some(both) = self.terms.junction(Op::And, &members[index - 1..=index]) else { continue };
                self.make(
                    Operator::ReplaceConnective,
                    op,
                    &[&members[..index - 1], &[both], &members[index + 1..]].concat(),
                );
            }
        }
    }

    fn bind(&mut self, word: Quantifier, groups: Vec<VariableGroup>, bounds: &[Term], body: Term) -> Option<Term> {
        if groups.is_empty() {
            return Some(body);
        }
        let op = Op::Bind(Binder::Quantifier(word), self.terms.bindings(groups));
        self.terms.make(op, &bounds.iter().copied().chain([body]).collect::<Operands>())
    }

    fn quantifier(&mut self, word: Quantifier, groups: Vec<VariableGroup>, operands: &[Term]) {
        let bounds = &operands[..groups.len()];
        let body = operands[groups.len()];
        for (index, group) in groups.iter().enumerate() {
            if group.variables.len() > 1 {
                let mut toggled = groups.clone();
                toggled[index].disjoint = !group.disjoint;
                let toggled = self.bind(word, toggled, bounds, body);
                self.found.extend(toggled.map(|term| (Operator::ToggleDisjoint, term)));
            }
            for &variable in &group.variables {
                let name = Op::Variable(variable);
                let mut rest = groups.clone();
                let mut rest_bounds = Operands::from_slice(bounds);
                rest[index].variables.retain(|&each| each != variable);
                rest[index].disjoint &= rest[index].variables.len() > 1;
                if rest[index].variables.is_empty() {
                    rest.remove(index);
                    rest_bounds.remove(index);
                }
                if bounds.iter().any(|&bound| self.terms.any(bound, &|node| node.op == name)) {
                    continue;
                }
                let whole_set = self.terms.substituted(body, name, bounds[index]);
                let dropped = whole_set.and_then(|body| self.bind(word, rest.clone(), &rest_bounds, body));
                self.found.extend(dropped.map(|term| (Operator::DeleteQuantifier, term)));
                let alone = vec![VariableGroup { variables: vec![variable], disjoint: false }];
                for other in QUANTIFIERS.into_iter().filter(|&other| other != word && !rest.is_empty()) {
                    let inner = self.bind(other, alone.clone(), &bounds[index..=index], body);
                    let split = inner.and_then(|inner| self.bind(word, rest.clone(), &rest_bounds, inner));
                    self.found.extend(split.map(|term| (Operator::SplitQuantifier, term)));
                }
            }
        }
        if let Op::Bind(Binder::Quantifier(inner_word), inner) = self.terms[body].op {
            let inner = self.terms.model[inner].clone();
            let parts = Operands::from_slice(self.terms.operands(body));
            let is_own =
                |op: Op| groups.iter().flat_map(|group| &group.variables).any(|&each| op == Op::Variable(each));
            let inner_bounds = &parts[..inner.len()];
            if !inner_bounds.iter().any(|&bound| self.terms.any(bound, &|node| is_own(node.op))) {
                let sunk = self.bind(word, groups, bounds, parts[inner.len()]);
                let swapped = sunk.and_then(|sunk| self.bind(inner_word, inner, inner_bounds, sunk));
                self.found.extend(swapped.map(|term| (Operator::SwapQuantifiers, term)));
            }
        }
    }

    /// `f` becomes `all x: S | f` or `some x: S | f`, with `x` where `f` has the signature `S`.
    fn new_quantifiers(&mut self) {
        if matches!(self.terms[self.term].op, Op::Bind(..)) {
            self.make(Operator::Negate, Op::NOT, &[self.term]);
        }
        for index in 0..self.names.len() {
            let sig = self.names[index];
            let name = self.terms[self.names[index]].op;
            if !matches!(name, Op::Sig(_)) || !self.terms.any(self.term, &|node| node.op == name) {
                continue;
            }
            let variable =
                self.terms.fresh_variable(self.type_id(sig), self.positions[0].term, &self.positions[self.at].scope);
            let usage = self.terms.leaf(Op::Variable(variable));
            let Some(body) = self.terms.substituted(self.term, name, usage) else { continue };
            for word in [Quantifier::All, Quantifier::Some] {
                let bound =
                    self.bind(word, vec![VariableGroup { variables: vec![variable], disjoint: false }], &[sig], body);
                self.found.extend(bound.map(|term| (Operator::AddQuantifier, term)));
            }
        }
    }

    fn comparison(&mut self, comparison: Comparison, negated: bool, sides: &[Term]) {
        self.make(Operator::Negate, compare(comparison, !negated), sides);
        let shared = self.terms.make(INTERSECTION, sides);
        for word in [Quantifier::Some, Quantifier::No] {
            for value in sides.iter().copied().chain(shared) {
                self.make(Operator::ReplaceTest, Op::Counted(word), &[value]);
            }
        }
    }

    fn count(&mut self, value: Term) {
        if let (Op::Binary(_), &[left, right]) = (self.terms[value].op, self.terms.operands(value)) {
            for op in [Op::IN, Op::EQUAL] {
                self.make(Operator::ReplaceTest, op, &[left, right]);
                self.make(Operator::ReplaceTest, op, &[right, left]);
            }
        }
        for index in 0..self.names.len() {
            if self.terms.overlap(self.type_id(self.names[index]), self.type_id(value)) {
                self.make(Operator::ReplaceTest, Op::IN, &[self.names[index], value]);
                self.make(Operator::ReplaceTest, Op::IN, &[value, self.names[index]]);
            }
        }
    }

    fn relation(&mut self, leaves: &Leaves, operands: &[Term]) {
        let term = self.term;
        let ty = self.type_id(self.term);
        for name in self.names.iter().chain(&leaves.constants).copied().collect::<Vec<_>>() {
            if operands.is_empty() {
                self.offer(Operator::ReplaceName, name);
            }
            if self.terms.overlap(self.type_id(name), ty) {
                self.make(Operator::Restrict, INTERSECTION, &[term, name]);
                if leaves.constants.contains(&name) {
                    self.make(Operator::AddSet, Op::Binary(Binary::Union), &[term, name]);
                    self.make(Operator::SubtractSet, Op::Binary(Binary::Difference), &[term, name]);
                }
            }
            if self.terms[ty].arity() > Some(1) {
                self.make(Operator::Restrict, Op::Binary(Binary::DomainRestriction), &[name, term]);
                self.make(Operator::Restrict, Op::Binary(Binary::RangeRestriction), &[term, name]);
            }
            for sides in [[term, name], [name, term]] {
                let is_step =
                    self.terms[name].op != Op::Iden && self.can_join(self.type_id(sides[0]), self.type_id(sides[1]));
                if is_step {
                    self.make(Operator::JoinStep, Op::JOIN, &sides);
                }
            }
        }
    }
}
