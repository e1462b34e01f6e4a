//! Expressions, by precedence climbing.
//!
//! What is inlined here enlarges the frame of every level of nesting, and a browser gives a worker little stack.

use smallscope_core::Span;

use super::Parser;
use crate::fault::{Fault, Result};
use crate::syntax::ast::{Call, Direction, Element, Expr, ExprKind};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::literal;

/// 0 for what is not a binary operator.
fn precedence(token: Token) -> u8 {
    match token.text {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" | "|" | "^" => 4,
        "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
        _ => 0,
    }
}

/// `<-chan T(x)` receives from a conversion to `chan T`.
#[inline(never)]
fn with_arrow_as_receive(mut expr: Expr<'_>) -> Expr<'_> {
    let ExprKind::Call(call) = &mut *expr.kind else { return expr };
    let ExprKind::ChannelType(direction, _) = &mut *call.callee.kind else { return expr };
    *direction = Direction::Both;
    Expr { span: expr.span, kind: Box::new(ExprKind::Unary("<-", expr)) }
}

impl<'a> Parser<'a> {
    pub(super) fn node(&self, start: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr { kind: Box::new(kind), span: self.since(start) }
    }

    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        self.chain(0)
    }

    fn chain(&mut self, above: u8) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let first = self.unary()?;
        let mut rest = Vec::new();
        while precedence(self.peek()) > above {
            let operator = self.advance();
            rest.push((operator.text, self.chain(precedence(operator))?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, ExprKind::Chain(first, rest)) })
    }

    fn unary(&mut self) -> Result<Expr<'a>> {
        self.nested(|parser| {
            let token = parser.peek();
            let is_receive = token.is("<-") && !parser.ahead(1).is("chan");
            if !is_receive && !matches!(token.text, "+" | "-" | "!" | "^" | "*" | "&") {
                let expr = parser.postfix()?;
                return Ok(if token.is("<-") { with_arrow_as_receive(expr) } else { expr });
            }
            parser.advance();
            let kind = ExprKind::Unary(token.text, parser.unary()?);
            Ok(parser.node(token.span, kind))
        })
    }

    fn postfix(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let mut expr = self.operand()?;
        loop {
            let kind = if self.eat(".") {
                self.selector(expr)?
            } else if self.eat("[") {
                self.with_header(false, |parser| parser.index(expr))?
            } else if self.eat("(") {
                let mut spreads = false;
                let arguments = self.until(",", ")", |parser| {
                    if spreads {
                        return Err(parser.expected("`)` after `...`"));
                    }
                    let argument = parser.expression();
                    spreads = parser.eat("...");
                    argument
                })?;
                ExprKind::Call(Call { callee: expr, arguments, spreads })
            } else if self.is("{") && self.may_be_literal_type(&expr) {
                ExprKind::Composite(Some(expr), self.elements()?)
            } else {
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.node(start, kind);
        }
    }

    fn may_be_literal_type(&self, expr: &Expr) -> bool {
        match *expr.kind {
            ExprKind::Name(_) | ExprKind::Selector(..) | ExprKind::Index(..) | ExprKind::Instance(..) => {
                !self.in_header
            }
            ExprKind::ArrayType(..) | ExprKind::SliceType(_) | ExprKind::MapType(..) | ExprKind::StructType(_) => true,
            _ => false,
        }
    }

    #[inline(never)]
    fn selector(&mut self, subject: Expr<'a>) -> Result<ExprKind<'a>> {
        if !self.eat("(") {
            return Ok(ExprKind::Selector(subject, self.name()?));
        }
        let ty = if self.eat("type") { None } else { Some(self.ty()?) };
        self.expect(")")?;
        Ok(ExprKind::Assertion(subject, ty))
    }

    #[inline(never)]
    fn index(&mut self, subject: Expr<'a>) -> Result<ExprKind<'a>> {
        let mut parts = [None, None, None];
        if !self.is(":") {
            let index = self.expression()?;
            if self.eat(",") {
                let mut arguments = self.until(",", "]", Self::ty)?;
                arguments.insert(0, index);
                return Ok(ExprKind::Instance(subject, arguments));
            }
            if self.eat("]") {
                return Ok(ExprKind::Index(subject, index));
            }
            parts[0] = Some(index);
        }
        if self.eat(":") && !self.is("]") {
            parts[1] = Some(self.expression()?);
            if self.eat(":") {
                parts[2] = Some(self.expression()?);
            }
        }
        self.expect("]")?;
        Ok(ExprKind::Slice(subject, parts))
    }

    #[inline(never)]
    fn elements(&mut self) -> Result<Vec<Element<'a>>> {
        self.expect("{")?;
        self.until(",", "}", |parser| {
            let first = parser.element_part()?;
            Ok(if parser.eat(":") {
                Element { key: Some(first), value: parser.element_part()? }
            } else {
                Element { key: None, value: first }
            })
        })
    }

    fn element_part(&mut self) -> Result<Expr<'a>> {
        if !self.is("{") {
            return self.expression();
        }
        let start = self.peek().span;
        let elements = self.nested(Self::elements)?;
        Ok(self.node(start, ExprKind::Composite(None, elements)))
    }

    #[inline(never)]
    fn operand(&mut self) -> Result<Expr<'a>> {
        let Token { kind, text, span } = self.peek();
        let malformed = || Fault::invalid(span, "this literal is malformed");
        let kind = match kind {
            TokenKind::Name => ExprKind::Name(text),
            TokenKind::Number => ExprKind::Number(text),
            TokenKind::Rune => ExprKind::Rune(literal::rune(text).ok_or_else(malformed)?),
            TokenKind::String => ExprKind::String(literal::string(text).ok_or_else(malformed)?),
            _ if self.eat("(") => {
                let inner = self.with_header(false, Self::expression)?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ if self.eat("func") => {
                let signature = self.signature()?;
                let kind = match self.is("{") {
                    true => ExprKind::Function(signature, self.block()?),
                    false => ExprKind::FunctionType(signature),
                };
                return Ok(self.node(span, kind));
            }
            _ if self.starts_type() => return self.ty(),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(self.node(span, kind))
    }
}
