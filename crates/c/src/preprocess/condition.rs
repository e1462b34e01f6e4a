//! The value of an `#if`, in which every integer has 64 bits and a name that is left is 0.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::lexer::{Kind, Token};
use crate::integer::{Int, Operator};
use crate::syntax::literal::{self, Number};
use crate::syntax::{Infix, infix};

/// The value is absent after a division by zero, which matters only in an operand that is evaluated.
type Value = (Option<i64>, Int);

struct Evaluator<'t, 's> {
    rest: &'t [Token<'s>],
    keyword: Span,
    depth: usize,
}

pub(super) fn holds(tokens: &[Token<'_>], keyword: Span) -> Result<bool, Diagnostic> {
    let mut evaluator = Evaluator { rest: tokens, keyword, depth: 0 };
    let (value, _) = evaluator.expression(0)?;
    if !evaluator.rest.is_empty() {
        return Err(evaluator.expected("the end of the line"));
    }
    value.map(|value| value != 0).ok_or_else(|| Diagnostic::new(keyword, "this condition divides by zero"))
}

impl Evaluator<'_, '_> {
    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.rest.first().map_or(self.keyword, |next| next.span), format!("expected {what}"))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|next| next.text == text);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn closed_by(&mut self, text: &str) -> Result<Value, Diagnostic> {
        let value = self.expression(0)?;
        if self.eat(text) { Ok(value) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expression(&mut self, least: u8) -> Result<Value, Diagnostic> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Diagnostic::new(self.keyword, format!("this is nested more than {MAX_NESTING} deep")));
        }
        let mut left = self.operand()?;
        while let Some((binding, kind)) = self.rest.first().and_then(|next| infix(next.text)).filter(|it| it.0 >= least)
        {
            self.rest = &self.rest[1..];
            let right = self.expression(binding + 1)?;
            let truth = right.0.map(|value| i64::from(value != 0));
            left = match kind {
                Infix::And => (left.0.and_then(|value| if value == 0 { Some(0) } else { truth }), Int::LONG),
                Infix::Or => (left.0.and_then(|value| if value == 0 { truth } else { Some(1) }), Int::LONG),
                Infix::Operator(operator) => apply(operator, left, right),
            };
        }
        if least == 0 && self.eat("?") {
            let then = self.closed_by(":")?;
            let otherwise = self.expression(0)?;
            left = (left.0.and_then(|test| if test == 0 { otherwise.0 } else { then.0 }), then.1.common(otherwise.1));
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value, Diagnostic> {
        let Some((token, rest)) = self.rest.split_first() else { return Err(self.expected("a value")) };
        let fault = self.expected("an integer");
        self.rest = rest;
        let (operator, constant) = match (token.kind, token.text) {
            (Kind::Name, _) => return Ok((Some(0), Int::LONG)),
            (Kind::Character, text) => return Ok((Some(literal::character(text)), Int::LONG)),
            (Kind::Number, text) => {
                let Some(Number::Integer(value, _)) = literal::number(text) else { return Err(fault) };
                return Ok((Some(value), if value < 0 || text.contains(['u', 'U']) { Int::SIZE } else { Int::LONG }));
            }
            (_, "(") => return self.closed_by(")"),
            (_, "+") => (Operator::Add, 0),
            (_, "-") => (Operator::Subtract, 0),
            (_, "!") => (Operator::Equal, 0),
            (_, "~") => (Operator::BitXor, -1),
            _ => return Err(fault),
        };
        Ok(apply(operator, (Some(constant), Int::LONG), self.expression(u8::MAX)?))
    }
}

fn apply(operator: Operator, left: Value, right: Value) -> Value {
    let int = if operator.shifts() { left.1 } else { left.1.common(right.1) };
    let value = left.0.zip(right.0).and_then(|(left, right)| operator.apply(int, left, right));
    (value, if operator.is_comparison() { Int::LONG } else { int })
}
