//! Finds the parentheses that the Alloy Analyzer's grammar demands, and this parser does without.
//!
//! The Analyzer takes a prefix operator only at its own level of precedence, and a binder only at the very end of an
//! expression, as [`Ending`] says.

use smallscope_core::Span;

use super::Parser;
use crate::precedence::Ending;
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn demand_parentheses(&mut self, span: Span) {
        self.module.unbracketed.push(span);
        self.last_binder = None;
    }

    /// After a quantifier, a `sum` or a `let`.
    pub(super) fn end_binder(&mut self, binder: Span) {
        if self.peek(0) == Kind::Else || (self.peek(0) != Kind::Semicolon && self.at_infix()) {
            self.demand_parentheses(binder);
        } else {
            self.last_binder = Some(binder);
        }
    }

    /// After the last operand of an operator, which began at `start`.
    pub(super) fn end_operand(&mut self, start: Span, allowed: Ending) {
        let operand = self.since(start);
        if let Some(binder) = self.last_binder.filter(|binder| binder.end == operand.end)
            && !(if binder == operand { allowed.may_be_binder } else { allowed.may_end_in_binder })
        {
            self.demand_parentheses(binder);
        }
    }

    /// Before an infix operator. To the Analyzer, `x' - 1` is `x'` and then the number `-1`.
    pub(super) fn begin_infix(&mut self) {
        if let (Some(Kind::Prime), Kind::Minus, Kind::Number(_)) =
            (self.previous().map(|token| token.kind), self.peek(0), self.peek(1))
        {
            self.demand_parentheses(self.token(1).span);
        }
    }
}
