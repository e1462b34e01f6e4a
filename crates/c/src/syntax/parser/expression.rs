//! Operators, by how tightly they bind.

use smallscope_core::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::integer::Operator;
use crate::preprocess::stretch;
use crate::syntax::ast::{Expr, ExprKind, Storage};
use crate::syntax::constant::fold;
use crate::syntax::types::TypeId;
use crate::syntax::{Infix, infix};

impl Parser<'_> {
    pub(super) fn constant(&mut self) -> Parsed<i64> {
        let value = self.nested(Self::selection).and_then(|value| self.integer(value))?;
        fold(&self.unit, &value).ok_or_else(|| Diagnostic::new(value.span, "this must be a constant"))
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        let mut left = self.assignment()?;
        while self.eat(",") {
            self.link()?;
            let right = self.assignment().map(|right| self.value(right))?;
            left = sequence(left, right);
        }
        self.depth = depth;
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let target = parser.selection()?;
            let symbol = parser.peek().text;
            let operator = match symbol.strip_suffix('=').map(|stem| (stem, infix(stem))) {
                Some(("", _)) => None,
                Some((_, Some((_, Infix::Operator(operator))))) => Some(operator),
                _ => return Ok(target),
            };
            parser.advance();
            let value = parser.assignment()?;
            match operator {
                Some(operator) => parser.update(target, operator, value, false),
                None => parser.assign(target, value),
            }
        })
    }

    fn selection(&mut self) -> Parsed<Expr> {
        let test = self.infix(1)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let (test, then) = if self.sees(":") { self.kept(test)? } else { (test, self.expression()?) };
        self.expect(":")?;
        self.link()?;
        let otherwise = self.selection()?;
        self.select(test, then, otherwise)
    }

    fn infix(&mut self, least: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some((binding, kind)) = infix(self.peek().text).filter(|found| found.0 >= least) {
            self.advance();
            self.link()?;
            let right = self.infix(binding + 1)?;
            left = match kind {
                Infix::Operator(operator) => self.binary(operator, left, right)?,
                Infix::And | Infix::Or => {
                    let settled = self.number(matches!(kind, Infix::Or).into(), right.span);
                    let right = self.compare_with_zero(Operator::NotEqual, right)?;
                    if matches!(kind, Infix::Or) {
                        self.select(left, settled, right)?
                    } else {
                        self.select(left, right, settled)?
                    }
                }
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let made = match token.text {
            "(" if self.is_type_at(1) => self.cast()?,
            "sizeof" | "_Alignof" | "__alignof" | "__alignof__" => self.measure()?,
            "&&" => return Err(self.unsupported(token.span, "the address of a label")),
            "++" | "--" | "&" | "*" | "+" | "-" | "~" | "!" => {
                self.advance();
                let operand = self.nested(Self::unary)?;
                self.prefixed(token.text, operand)?
            }
            _ => return self.primary().and_then(|operand| self.postfix(operand)),
        };
        Ok(Expr { span: self.since(token.span), ..made })
    }

    fn prefixed(&mut self, symbol: &str, operand: Expr) -> Parsed<Expr> {
        let span = operand.span;
        match symbol {
            "++" => self.update(operand, Operator::Add, self.number(1, span), false),
            "--" => self.update(operand, Operator::Subtract, self.number(1, span), false),
            "&" => self.address(operand),
            "*" => self.dereference(operand),
            "+" => self.binary(Operator::Multiply, operand, self.number(1, span)),
            "-" => self.binary(Operator::Multiply, operand, self.number(-1, span)),
            "~" => self.binary(Operator::BitXor, operand, self.number(-1, span)),
            _ => self.compare_with_zero(Operator::Equal, operand),
        }
    }

    fn measure(&mut self) -> Parsed<Expr> {
        let keyword = self.advance();
        let is_type = self.sees("(") && self.is_type_at(1);
        let ty = if is_type { self.enclosed(Self::type_name)? } else { self.nested(Self::unary)?.ty };
        if keyword.text != "sizeof" {
            let alignment = self.unit.types.alignment(ty) as i64;
            return Ok(Expr { kind: ExprKind::Constant(alignment), ty: TypeId::SIZE, span: keyword.span });
        }
        let size = self.size_of(ty, self.since(keyword.span))?;
        Ok(self.after_lengths(size))
    }

    /// Computes the lengths of the variable arrays in a type that was just read.
    fn after_lengths(&mut self, value: Expr) -> Expr {
        std::mem::take(&mut self.lengths).into_iter().rev().fold(value, |value, length| {
            sequence(Expr { kind: ExprKind::Literal(Box::new(length)), ty: TypeId::LONG, span: value.span }, value)
        })
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let ty = self.enclosed(Self::type_name)?;
        if self.sees_list() {
            return self.compound_literal(ty, start).and_then(|literal| self.postfix(literal));
        }
        let operand = self.nested(Self::unary)?;
        let converted = self.convert(operand, ty)?;
        Ok(self.after_lengths(converted))
    }

    fn compound_literal(&mut self, ty: TypeId, start: Span) -> Parsed<Expr> {
        let storage = if self.body.is_some() { Storage::Local } else { Storage::Static };
        let variable = self.add_variable("", ty, start, storage);
        self.variable_mut(variable).is_pointed_at = true;
        let items = self.initializer_of(variable)?;
        let definition = self.definition(variable, Some(items))?;
        let kind = if storage == Storage::Local {
            ExprKind::Literal(Box::new(definition))
        } else {
            self.initialise_static(variable, definition.items.unwrap_or_default())?;
            ExprKind::Variable(variable)
        };
        Ok(Expr { kind, ty: self.unit[variable].ty, span: self.since(start) })
    }

    fn postfix(&mut self, mut operand: Expr) -> Parsed<Expr> {
        let start = operand.span;
        let depth = self.depth;
        while matches!(self.peek().text, "[" | "(" | "." | "->" | "++" | "--") {
            self.link()?;
            let made = match self.advance().text {
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    self.element(operand, index)?
                }
                "(" => self.arguments().and_then(|arguments| self.call(operand, arguments))?,
                "." => self.name().and_then(|name| self.member(operand, name))?,
                "->" => {
                    let whole = self.dereference(operand)?;
                    self.name().and_then(|name| self.member(whole, name))?
                }
                "++" => self.update(operand, Operator::Add, self.number(1, start), true)?,
                _ => self.update(operand, Operator::Subtract, self.number(1, start), true)?,
            };
            operand = Expr { span: self.since(start), ..made };
        }
        self.depth = depth;
        Ok(operand)
    }

    /// After the `(`, and with the `)`.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.sees(")") && (arguments.is_empty() || self.eat(",")) {
            arguments.push(self.assignment()?);
        }
        self.expect(")").map(|()| arguments)
    }
}

pub(super) fn sequence(first: Expr, second: Expr) -> Expr {
    Expr { ty: second.ty, span: stretch(first.span, second.span), kind: ExprKind::Comma(first.into(), second.into()) }
}
