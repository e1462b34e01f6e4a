//! The conditions that a paragraph may lack, where nothing in its text says which.

use rustc_hash::FxHashSet;
use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Comparison, Quantifier};

use super::{PRIME, Site};
use crate::edits::beafix::compare;
use crate::terms::{Operands, Term};

const MOST_CALLS: usize = 24;

impl Site<'_> {
    /// Calls of the model's own predicates, on distinct variables.
    pub(super) fn calls(&mut self) -> Vec<Term> {
        let mut calls: Vec<Term> =
            self.leaves.constants.iter().copied().filter(|&each| self.terms.is_formula(each)).collect();
        let initial = self.terms.initial_predicates();
        for &call in &self.leaves.calls {
            let Op::Call(function) = call else { continue };
            let function = self.terms.model[function].clone();
            let is_step =
                self.terms.model.has_prime(function.body) && !self.terms.any(self.term, &|node| node.op == PRIME);
            if function.result.is_some()
                || is_step
                || initial.contains(&call)
                || self.terms.model.module_in(function.span.file).is_none()
            {
                continue;
            }
            let mut lists = vec![Operands::new()];
            for &parameter in &function.parameters {
                let model = &self.terms.model;
                let fits = |each: &&Term| self.terms.type_of(**each).overlaps(model, &model[parameter].ty);
                let longer = lists.iter().flat_map(|list| {
                    let unused = self.scope.iter().filter(fits).filter(|each| !list.contains(each));
                    unused.map(|&each| list.iter().copied().chain([each]).collect::<Operands>())
                });
                lists = longer.take(MOST_CALLS).collect();
            }
            calls.extend(lists.iter().filter_map(|arguments| self.terms.make(call, arguments)));
        }
        calls
    }

    /// Tests of emptiness and membership on the signatures and on what is a step or two from a variable or a `one sig`.
    pub(super) fn guards(&mut self) -> Vec<Term> {
        let fields = self.fields();
        let mut values: Vec<Term> = self.scope.iter().copied().chain(self.constants()).collect();
        let mut start = 0;
        for step in 0..2 {
            let reached = values.split_off(start);
            values.extend(&reached);
            start = values.len();
            for &value in &reached {
                for &next in fields.iter().chain(self.scope).filter(|&&next| next != value) {
                    values.extend(self.join(value, next));
                    let is_relation = self.terms.type_of(value).arity() > Some(1);
                    values.extend(self.join(next, value).filter(|_| step == 0 || is_relation));
                }
            }
        }
        values.splice(self.scope.len()..self.scope.len(), self.leaves.declared.iter().copied());
        let mut seen = FxHashSet::default();
        values.retain(|&value| seen.insert(self.terms[value].digest));
        let atoms: Vec<Term> =
            self.scope.iter().copied().filter(|&each| self.terms.type_of(each).arity() == Some(1)).collect();
        let mut guards = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            let is_variable = index < self.scope.len();
            // Only a `let` has a value, and that may be empty.
            let may_be_empty = !is_variable || !self.terms.operands(value).is_empty();
            for word in [Quantifier::No, Quantifier::Some].into_iter().filter(|_| may_be_empty) {
                guards.extend(self.terms.make(Op::Counted(word), &[value]));
            }
            let comparison = if is_variable { Comparison::Equal } else { Comparison::In };
            for &atom in atoms.iter().take_while(|&&atom| atom != value) {
                if self.terms.overlap(self.terms[atom].ty, self.terms[value].ty) {
                    let tests =
                        [false, true].map(|negated| self.terms.make(compare(comparison, negated), &[atom, value]));
                    guards.extend(tests.into_iter().flatten());
                }
            }
        }
        guards
    }

    /// Whether a signature that is `var` has a constant, and whether it has all that it may.
    pub(super) fn tests_of_flags(&mut self) -> Vec<Term> {
        let mut guards = Vec::new();
        let sigs = self.declared(|op| matches!(op, Op::Sig(_)));
        let is_mutable =
            |sig: &Term| matches!(self.terms[*sig].op, Op::Sig(sig) if self.terms.model[sig].qualifiers.mutable);
        let (flags, wholes): (Vec<Term>, Vec<Term>) = sigs.into_iter().partition(is_mutable);
        for flag in flags.into_iter().filter(|_| self.leaves.is_temporal) {
            for constant in self.constants_in(flag) {
                let tests =
                    [false, true].map(|negated| self.terms.make(compare(Comparison::In, negated), &[constant, flag]));
                guards.extend(tests.into_iter().flatten());
            }
            let whole = wholes.iter().find(|&&whole| self.terms[whole].ty == self.terms[flag].ty);
            guards.extend(whole.and_then(|&whole| self.terms.make(Op::EQUAL, &[flag, whole])));
        }
        guards
    }
}
