//! Types and signatures.

use super::Parser;
use crate::fault::{Fault, Result};
use crate::syntax::ast::{Direction, Expr, ExprKind, Fields, Signature};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::literal;

fn starts_type(token: Token) -> bool {
    token.kind == TokenKind::Name
        || token.kind == TokenKind::Symbol
            && matches!(token.text, "*" | "[" | "(" | "<-" | "map" | "chan" | "func" | "struct" | "interface")
}

impl<'a> Parser<'a> {
    pub(super) fn starts_type(&self) -> bool {
        starts_type(self.peek())
    }

    pub(super) fn ty(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let kind = self.nested(Self::type_kind)?;
        Ok(self.node(start, kind))
    }

    fn type_kind(&mut self) -> Result<ExprKind<'a>> {
        if !self.starts_type() {
            return Err(self.expected("a type"));
        }
        let first = self.advance();
        Ok(match first.text {
            "*" => ExprKind::Unary("*", self.ty()?),
            "(" => {
                let inner = self.ty()?;
                self.expect(")")?;
                *inner.kind
            }
            "[" if self.eat("]") => ExprKind::SliceType(self.ty()?),
            "[" => {
                let length = if self.eat("...") { None } else { Some(self.with_header(false, Self::expression)?) };
                self.expect("]")?;
                ExprKind::ArrayType(length, self.ty()?)
            }
            "map" => {
                self.expect("[")?;
                let key = self.ty()?;
                self.expect("]")?;
                ExprKind::MapType(key, self.ty()?)
            }
            "chan" if self.eat("<-") => ExprKind::ChannelType(Direction::Send, self.ty()?),
            "chan" => ExprKind::ChannelType(Direction::Both, self.ty()?),
            "<-" => {
                self.expect("chan")?;
                ExprKind::ChannelType(Direction::Receive, self.ty()?)
            }
            "func" => ExprKind::FunctionType(self.signature()?),
            "struct" => {
                self.expect("{")?;
                ExprKind::StructType(self.until(";", "}", Self::fields)?)
            }
            "interface" => {
                self.expect("{")?;
                ExprKind::InterfaceType(self.until(";", "}", Self::interface_member)?)
            }
            name => {
                let mut kind = ExprKind::Name(name);
                if self.eat(".") {
                    kind = ExprKind::Selector(Expr { kind: Box::new(kind), span: first.span }, self.name()?);
                }
                if self.is("[") {
                    let generic = self.node(first.span, kind);
                    self.advance();
                    kind = ExprKind::Instance(generic, self.until(",", "]", Self::ty)?);
                }
                kind
            }
        })
    }

    /// Whether a name comes next that is not itself the start of a type.
    fn is_at_label(&self) -> bool {
        let next = self.ahead(1);
        self.peek().kind == TokenKind::Name
            && next.kind != TokenKind::String
            && ![".", ";", "}", ")"].iter().any(|symbol| next.is(symbol))
            && (!next.is("[") || self.is_type_after_brackets())
    }

    /// Tells `name [N]T` from `T[U]`, with the cursor at the name.
    fn is_type_after_brackets(&self) -> bool {
        let mut open = 0;
        let closing = self.tokens[self.at + 1..].iter().position(|token| {
            open += i32::from(token.is("[")) - i32::from(token.is("]"));
            open == 0
        });
        closing.is_some_and(|distance| starts_type(self.ahead(distance + 2)))
    }

    /// Tells the brackets of `type T[P *C,] ...` from those of `type T [P * C]E`. What could be a length is one.
    pub(super) fn is_at_type_parameters(&self) -> bool {
        if !self.is("[") || self.ahead(1).kind != TokenKind::Name {
            return false;
        }
        let starts_literal =
            |token: Token| ["~", "[", "interface", "func", "map", "chan", "struct"].contains(&token.text);
        if self.ahead(2).kind == TokenKind::Name || self.ahead(2).is("<-") {
            return true;
        }
        let mut open = 0;
        let mut has_operand = false;
        for &token in &self.tokens[self.at + 2..] {
            if open == 0 && token.is("]") {
                break;
            }
            if open == 0 && token.is(",") || !has_operand && starts_literal(token) {
                return true;
            }
            open += i32::from(token.is("[") || token.is("(")) - i32::from(token.is("]") || token.is(")"));
            // After a name, or in `len(...)`, a type may be part of an expression.
            let is_measure = matches!(self.ahead(1).text, "len" | "cap");
            has_operand = is_measure || !(token.is("*") || token.is("|") || token.is("(") && !has_operand);
        }
        false
    }

    pub(super) fn type_parameters(&mut self) -> Result<Vec<Fields<'a>>> {
        self.expect("[")?;
        self.until(",", "]", |parser| Ok(Fields { names: parser.commas(Self::name)?, ty: parser.constraint()? }))
    }

    fn constraint(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let mut terms = Vec::new();
        while terms.is_empty() || self.eat("|") {
            let start = self.peek().span;
            let is_underlying = self.eat("~");
            let ty = self.ty()?;
            terms.push(if is_underlying { self.node(start, ExprKind::Underlying(ty)) } else { ty });
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { self.node(start, ExprKind::Union(terms)) })
    }

    fn fields(&mut self) -> Result<(Fields<'a>, Vec<u8>)> {
        let names = if self.is_at_label() { self.commas(Self::name)? } else { Vec::new() };
        let ty = self.ty()?;
        if names.is_empty() && ty.type_name().is_none() {
            return Err(Fault::invalid(ty.span, "this field needs a name"));
        }
        let mut tag = Vec::new();
        if self.peek().kind == TokenKind::String {
            let Token { text, span, .. } = self.advance();
            tag = literal::string(text).ok_or_else(|| Fault::invalid(span, "this literal is malformed"))?;
        }
        Ok((Fields { names, ty }, tag))
    }

    fn interface_member(&mut self) -> Result<Fields<'a>> {
        if self.peek().kind != TokenKind::Name || !self.ahead(1).is("(") {
            return Ok(Fields { names: Vec::new(), ty: self.constraint()? });
        }
        let name = self.name()?;
        let kind = ExprKind::FunctionType(self.signature()?);
        Ok(Fields { names: vec![name], ty: self.node(name.span, kind) })
    }

    pub(super) fn signature(&mut self) -> Result<Signature<'a>> {
        let (parameters, is_variadic) = self.parameters()?;
        let results = if self.is("(") {
            self.parameters()?.0
        } else if self.starts_type() {
            vec![Fields { names: Vec::new(), ty: self.ty()? }]
        } else {
            Vec::new()
        };
        Ok(Signature { parameters, results, is_variadic })
    }

    /// The parameters, and whether the last is variadic. It then has its slice type.
    pub(super) fn parameters(&mut self) -> Result<(Vec<Fields<'a>>, bool)> {
        self.expect("(")?;
        let mut is_variadic = false;
        let entries = self.until(",", ")", |parser| {
            if is_variadic {
                return Err(parser.expected("`)` after a parameter with `...`"));
            }
            let names = if parser.is_at_label() && !parser.ahead(1).is(",") { vec![parser.name()?] } else { vec![] };
            let start = parser.peek().span;
            is_variadic = parser.eat("...");
            let ty = parser.ty()?;
            Ok(Fields { names, ty: if is_variadic { parser.node(start, ExprKind::SliceType(ty)) } else { ty } })
        })?;
        if entries.iter().all(|entry| entry.names.is_empty()) {
            return Ok((entries, is_variadic));
        }
        // In `a, b T`, `a` was read as a type.
        let mut groups = Vec::new();
        let mut names = Vec::new();
        let mixed = |span| Fault::invalid(span, "named and unnamed parameters are mixed");
        for entry in entries {
            if entry.names.is_empty() {
                names.push(entry.ty.as_name().ok_or_else(|| mixed(entry.ty.span))?);
            } else {
                names.extend(entry.names);
                groups.push(Fields { names: std::mem::take(&mut names), ty: entry.ty });
            }
        }
        names.first().map_or(Ok((groups, is_variadic)), |name| Err(mixed(name.span)))
    }
}
