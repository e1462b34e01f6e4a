//! Edits of temporal operators and primes.

use smallscope_alloy::model::{Op, Reach};
use smallscope_alloy_syntax::ast::TemporalBinary::{Releases, Since, Triggered, Until};
use smallscope_alloy_syntax::ast::TemporalUnary::{After, Always, Before, Eventually, Historically, Once};
use smallscope_alloy_syntax::ast::{Binary, Unary};

use super::beafix::CONNECTIVES;
use super::{Offers, Operator};
use crate::terms::{Operands, Term};

const PRIME: Op = Op::Unary(Unary::Prime);

impl Offers<'_> {
    pub(super) fn temporal(&mut self) {
        let unary =
            [Always, Eventually, After, Once, Historically, Before].map(|word| Op::Unary(Unary::Temporal(word)));
        let binary = [Until, Releases, Since, Triggered].map(|word| Op::Binary(Binary::Temporal(word)));
        let term = self.term;
        let op = self.terms[self.term].op;
        let operands = Operands::from_slice(self.terms.written_operands(term));
        if op == PRIME {
            return self.offer(Operator::TogglePrime, operands[0]);
        } else if !self.terms.is_formula(term) {
            let model = &self.terms.model;
            if self.terms.any(term, &|node| {
                matches!(node.op, Op::Sig(_) | Op::Field(_)) && model.timing_of(node.op).reach > Reach::Constant
            }) {
                self.make(Operator::TogglePrime, PRIME, &[term]);
            }
            return;
        }
        if unary.contains(&op) {
            self.offer(Operator::DeleteTemporal, operands[0]);
            unary.into_iter().for_each(|other| self.make(Operator::ReplaceTemporal, other, &operands));
            if let Op::Bind(..) = self.terms[operands[0]].op {
                self.move_into_quantifier(op, operands[0]);
            }
        } else if operands.len() == 2 && (op.is_temporal() || CONNECTIVES.contains(&op)) {
            let others = binary.into_iter().chain(CONNECTIVES.into_iter().filter(|_| op.is_temporal()));
            others.for_each(|other| self.make(Operator::ReplaceTemporal, other, &operands));
        }
        unary.into_iter().for_each(|word| self.make(Operator::AddTemporal, word, &[term]));
    }

    /// `always all x: A | f` becomes `all x: A | always f`.
    fn move_into_quantifier(&mut self, word: Op, quantified: Term) {
        let mut parts = Operands::from_slice(self.terms.operands(quantified));
        if let Some(body) = parts.pop().and_then(|body| self.terms.make(word, &[body])) {
            parts.push(body);
            self.make(Operator::SwapQuantifiers, self.terms[quantified].op, &parts);
        }
    }
}
