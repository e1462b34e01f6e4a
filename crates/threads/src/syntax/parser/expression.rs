//! Expressions, by precedence climbing. Unary and logical operators are rewritten in terms of the others.
//!
//! What is inlined here enlarges the frame of every level of nesting, and a browser gives a worker little stack.

use smallscope_core::{Diagnostic, Span};

use super::{Meaning, Parsed, Parser};
use crate::syntax::ast::{Expr, ExprKind, Type, Variable};
use crate::syntax::unsupported;
use smallscope_c::integer::{Int, Operator};
use smallscope_c::preprocess::{Kind, Token};

/// The precedence of a binary operator, and what it computes unless it is `&&` or `||`.
#[inline(never)]
fn binary_operator(symbol: &str) -> Option<(u8, Option<Operator>)> {
    use Operator::*;
    let (precedence, operator) = match symbol {
        "||" => return Some((1, None)),
        "&&" => return Some((2, None)),
        "|" => (3, BitOr),
        "^" => (4, BitXor),
        "&" => (5, BitAnd),
        "==" => (6, Equal),
        "!=" => (6, NotEqual),
        "<" => (7, Less),
        "<=" => (7, LessOrEqual),
        ">" => (7, Greater),
        ">=" => (7, GreaterOrEqual),
        "<<" => (8, ShiftLeft),
        ">>" => (8, ShiftRight),
        "+" => (9, Add),
        "-" => (9, Subtract),
        "*" => (10, Multiply),
        "/" => (10, Divide),
        "%" => (10, Remainder),
        _ => return None,
    };
    Some((precedence, Some(operator)))
}

#[inline(never)]
fn number(value: i64, span: Span) -> Box<Expr> {
    Box::new(Expr { kind: ExprKind::Number(value, Int::INT), span })
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            self.link()?;
            let right = self.assignment()?;
            left = Expr { span: self.since(left.span), kind: ExprKind::Comma(Box::new(left), Box::new(right)) };
        }
        Ok(left)
    }

    pub(super) fn constant(&mut self) -> Parsed<i64> {
        let value = self.nested(Self::selection)?;
        let fault = || Diagnostic::new(value.span, "this must be an integer constant");
        self.fold(&value).map(|(constant, _)| constant).ok_or_else(fault)
    }

    pub(super) fn fold(&self, expr: &Expr) -> Option<(i64, Int)> {
        match &expr.kind {
            ExprKind::Number(value, int) => Some((*value, *int)),
            ExprKind::Variable(id) => self.unit[*id].constant.zip(self.unit[*id].ty.int()),
            ExprKind::Cast(Type::Int(int), operand) => Some((int.wrap(self.fold(operand)?.0), *int)),
            ExprKind::Select(test, then, otherwise) => {
                self.fold(if self.fold(test)?.0 != 0 { then } else { otherwise })
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, left_int) = self.fold(left)?;
                let (right, right_int) = self.fold(right)?;
                let int = if operator.shifts() { left_int.promoted() } else { left_int.common(right_int) };
                let value = operator.apply(int, int.wrap(left), int.wrap(right))?;
                Some((value, if operator.is_comparison() { Int::INT } else { int }))
            }
            _ => None,
        }
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let target = parser.selection()?;
            let operator = match parser.peek().text.strip_suffix('=') {
                Some("") => None,
                Some(symbol) => match binary_operator(symbol) {
                    Some((_, operator)) => operator,
                    None => return Ok(target),
                },
                None => return Ok(target),
            };
            parser.advance();
            let value = Box::new(parser.assignment()?);
            Ok(Expr { span: parser.since(target.span), kind: parser.assign(target, operator, value, false) })
        })
    }

    #[inline(never)]
    fn assign(
        &mut self,
        target: Expr,
        operator: Option<Operator>,
        value: Box<Expr>,
        gives_old_value: bool,
    ) -> ExprKind {
        if let Some(variable) = self.root_variable(&target) {
            variable.is_assigned = true;
        }
        ExprKind::Assign { target: Box::new(target), operator, value, gives_old_value }
    }

    fn root_variable(&mut self, expr: &Expr) -> Option<&mut Variable> {
        match &expr.kind {
            ExprKind::Variable(id) => Some(&mut self.unit.variables[id.index()]),
            ExprKind::Field(whole, _) => self.root_variable(whole),
            _ => None,
        }
    }

    fn selection(&mut self) -> Parsed<Expr> {
        let test = self.binary(1)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.nested(Self::selection)?;
        Ok(Expr { span: self.since(test.span), kind: ExprKind::Select(test.into(), then.into(), otherwise.into()) })
    }

    fn binary(&mut self, least_precedence: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some((precedence, operator)) = binary_operator(self.peek().text).filter(|op| op.0 >= least_precedence)
        {
            self.link()?;
            let symbol = self.advance();
            let depth = self.depth;
            let right = self.binary(precedence + 1)?;
            self.depth = depth;
            let span = self.since(left.span);
            let truth =
                |operand: Expr| Box::new(Expr { span, kind: ExprKind::Cast(Type::Int(Int::BOOL), operand.into()) });
            let kind = match operator {
                Some(operator) if operator.divides() && self.fold(&right).is_some_and(|(value, _)| value == 0) => {
                    return Err(Diagnostic::new(span, "division by zero"));
                }
                Some(operator) => ExprKind::Binary(operator, left.into(), right.into()),
                None if symbol.text == "&&" => ExprKind::Select(left.into(), truth(right), number(0, span)),
                None => ExprKind::Select(left.into(), number(1, span), truth(right)),
            };
            left = Expr { kind, span };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let Token { text, span, .. } = self.peek();
        if text == "(" && self.starts_type(self.ahead(1)) {
            let ty = self.parenthesised_type()?;
            if self.sees("{") {
                return Err(unsupported(self.since(span), "compound literals"));
            }
            return Ok(Expr { kind: ExprKind::Cast(ty, self.nested(Self::unary)?.into()), span: self.since(span) });
        }
        if self.eat("sizeof") {
            return self.size_of(span);
        }
        if !matches!(text, "-" | "+" | "!" | "~" | "*" | "&" | "++" | "--") {
            return self.postfix();
        }
        self.advance();
        let operand = self.nested(Self::unary)?;
        let kind = match text {
            "-" => ExprKind::Binary(Operator::Subtract, number(0, span), operand.into()),
            "+" => ExprKind::Binary(Operator::Add, number(0, span), operand.into()),
            "!" => ExprKind::Binary(Operator::Equal, operand.into(), number(0, span)),
            "~" => ExprKind::Binary(Operator::BitXor, operand.into(), number(-1, span)),
            "*" => ExprKind::Dereference(operand.into()),
            "&" => {
                if let Some(variable) = self.root_variable(&operand) {
                    variable.is_pointed_at = true;
                }
                ExprKind::AddressOf(operand.into())
            }
            "++" => self.assign(operand, Some(Operator::Add), number(1, span), false),
            _ => self.assign(operand, Some(Operator::Subtract), number(1, span), false),
        };
        Ok(Expr { kind, span: self.since(span) })
    }

    #[inline(never)]
    fn parenthesised_type(&mut self) -> Parsed<Type> {
        self.expect("(")?;
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(ty)
    }

    #[inline(never)]
    fn size_of(&mut self, start: Span) -> Parsed<Expr> {
        let ty = if self.starts_type(self.ahead(1)) && self.sees("(") {
            Some(self.parenthesised_type()?)
        } else {
            let operand = self.nested(Self::unary)?;
            self.type_of_variable(&operand)
        };
        let span = self.since(start);
        let bytes = ty.and_then(|ty| self.bytes(&ty)).ok_or_else(|| unsupported(span, "`sizeof` of this operand"))?;
        Ok(Expr { kind: ExprKind::Number(bytes.0, Int::SIZE), span })
    }

    fn type_of_variable(&self, expr: &Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Variable(id) => Some(self.unit[*id].ty.clone()),
            ExprKind::Index(whole, _) | ExprKind::Dereference(whole) => match self.type_of_variable(whole)? {
                Type::Array(element, _) | Type::Pointer(element) => Some(*element),
                _ => None,
            },
            _ => None,
        }
    }

    /// The size and the alignment.
    fn bytes(&self, ty: &Type) -> Option<(i64, i64)> {
        let align = |size: i64, to: i64| Some(size.checked_add(to - 1)? / to * to);
        match ty {
            Type::Array(element, length) => {
                self.bytes(element).and_then(|(size, alignment)| Some((size.checked_mul(*length as i64)?, alignment)))
            }
            Type::Struct(id) => {
                let mut size = 0;
                let mut alignment = 1;
                for (_, field) in &self.unit.structs[id.index()].fields {
                    let (field_size, field_alignment) = self.bytes(field)?;
                    size = align(size, field_alignment)? + field_size;
                    alignment = alignment.max(field_alignment);
                }
                Some((align(size, alignment)?, alignment))
            }
            Type::Mutex => Some((40, 8)),
            Type::Condition => Some((48, 8)),
            _ => ty.int().map(|int| i64::from(int.bits.div_ceil(8))).map(|size| (size, size)),
        }
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let mut left = self.primary()?;
        while matches!(self.peek().text, "(" | "[" | "." | "->" | "++" | "--") {
            self.link()?;
            let start = left.span;
            let symbol = self.advance();
            let kind = match symbol.text {
                "(" => ExprKind::Call(left.into(), self.arguments()?),
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    ExprKind::Index(left.into(), index.into())
                }
                "." => ExprKind::Field(left.into(), self.name()?.text.to_owned()),
                "->" => {
                    let whole = Expr { kind: ExprKind::Dereference(left.into()), span: start };
                    ExprKind::Field(whole.into(), self.name()?.text.to_owned())
                }
                "++" => self.assign(left, Some(Operator::Add), number(1, symbol.span), true),
                _ => self.assign(left, Some(Operator::Subtract), number(1, symbol.span), true),
            };
            left = Expr { kind, span: self.since(start) };
        }
        Ok(left)
    }

    #[inline(never)]
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while (arguments.is_empty() && !self.sees(")")) || self.eat(",") {
            arguments.push(self.assignment()?);
        }
        self.expect(")")?;
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(Expr { span: self.since(token.span), ..inner });
        }
        let kind = match token.kind {
            Kind::Number => integer(token)?,
            Kind::Character => character(token)?,
            Kind::Text => {
                let mut pieces = self.tokens[self.position..].iter().take_while(|piece| piece.kind == Kind::Text);
                ExprKind::Text(pieces.any(|piece| piece.text.contains("%s")))
            }
            Kind::Name if self.sees_name() => match self.meaning(token.text) {
                Some(Meaning::Variable(id)) => ExprKind::Variable(id),
                Some(Meaning::Constant(value, int)) => ExprKind::Number(value, int),
                Some(Meaning::Type(_)) => return Err(self.expected("an expression")),
                Some(Meaning::Function) | None => ExprKind::Name(token.text.to_owned()),
            },
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        while token.kind == Kind::Text && self.peek().kind == Kind::Text {
            self.advance();
        }
        Ok(Expr { kind, span: self.since(token.span) })
    }
}

#[inline(never)]
fn integer(token: Token<'_>) -> Parsed<ExprKind> {
    let text = token.text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    if text.contains('.') || (radix != 16 && text.contains('e')) {
        return Err(unsupported(token.span, "floating point"));
    }
    let value = u64::from_str_radix(digits, radix);
    let value = value.map_err(|_| Diagnostic::new(token.span, "this is not an integer of at most 64 bits"))?;
    let fits = |int: &Int| {
        let has_sign = if int.signed { !suffix.contains('u') } else { suffix.contains('u') || radix != 10 };
        has_sign && (int.bits == 64 || !suffix.contains('l')) && value <= int.range().1 as u64
    };
    let int = [Int::INT, Int { bits: 32, signed: false }, Int::LONG].into_iter().find(fits).unwrap_or(Int::SIZE);
    Ok(ExprKind::Number(value as i64, int))
}

#[inline(never)]
fn character(token: Token<'_>) -> Parsed<ExprKind> {
    let inner = &token.text[1..token.text.len() - 1];
    let value = match inner.as_bytes() {
        [b'\\', b'x', ..] => u8::from_str_radix(&inner[2..], 16).ok(),
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inner[1..], 8).ok(),
        [b'\\', letter] => {
            Some(b"abtnvfr".iter().zip(7..).find(|pair| pair.0 == letter).map_or(*letter, |pair| pair.1))
        }
        [byte] => Some(*byte),
        _ => None,
    };
    let value = value.ok_or_else(|| unsupported(token.span, "a character constant that is not one byte"))?;
    Ok(ExprKind::Number((value as i8).into(), Int::INT))
}
