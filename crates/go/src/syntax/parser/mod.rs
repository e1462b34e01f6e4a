//! Recursive descent over tokens. This file has the cursor and the declarations.

mod expression;
mod statement;
mod types;

use smallscope_core::{FileId, MAX_NESTING, Span};

use super::ast::{Declaration, Expr, Fields, File, Function, Import, Name, TypeDeclaration, Values};
use super::lexer::{Token, TokenKind, tokenize};
use crate::fault::{Fault, Result};

pub(crate) fn parse(file: FileId, text: &str) -> Result<File<'_>> {
    Parser::new(file, text)?.file()
}

/// A text that is one expression and nothing else.
pub(crate) fn parse_expression(file: FileId, text: &str) -> Result<Expr<'_>> {
    let mut parser = Parser::new(file, text)?;
    let expr = parser.expression()?;
    if parser.peek().span.range().is_empty() { Ok(expr) } else { Err(parser.expected("the end of the expression")) }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// Between `if`, `for` or `switch` and its block, where `T {` does not start a literal.
    in_header: bool,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, text: &'a str) -> Result<Self> {
        Ok(Self { tokens: tokenize(file, text)?, at: 0, depth: 0, in_header: false })
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    fn is(&self, symbol: &str) -> bool {
        self.tokens[self.at].is(symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = self.is(symbol);
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, wanted: &str) -> Fault {
        let token = self.peek();
        let found = match token.kind {
            TokenKind::End => "the end of the file".to_owned(),
            TokenKind::String => "a string".to_owned(),
            _ if token.span.range().is_empty() => "the end of the line".to_owned(),
            _ => format!("`{}`", token.text),
        };
        Fault::invalid(token.span, format!("expected {wanted}, found {found}"))
    }

    fn name(&mut self) -> Result<Name<'a>> {
        if self.peek().kind != TokenKind::Name {
            return Err(self.expected("a name"));
        }
        let Token { text, span, .. } = self.advance();
        Ok(Name { text, span })
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Fault::invalid(self.peek().span, format!("this is nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn with_header<T>(&mut self, in_header: bool, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.in_header, in_header);
        let parsed = parse(self);
        self.in_header = outer;
        parsed
    }

    fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items up to and including `close`. The last separator may be left out.
    fn until<T>(
        &mut self,
        separator: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.with_header(false, &mut item)?);
            if !self.eat(separator) && !self.is(close) {
                return Err(self.expected(&format!("`{separator}` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// One item, or several in parentheses.
    fn group<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat("(") { self.until(";", ")", item) } else { Ok(vec![item(self)?]) }
    }

    fn file(&mut self) -> Result<File<'a>> {
        self.expect("package")?;
        let mut file = File { package: self.name()?, imports: vec![], declarations: vec![], functions: vec![] };
        while self.peek().kind != TokenKind::End {
            if !self.eat(";") {
                return Err(self.expected("the end of the line"));
            }
            if self.eat("import") {
                file.imports.extend(self.group(Self::import)?);
            } else if self.eat("func") {
                file.functions.push(self.function()?);
            } else if self.peek().kind != TokenKind::End {
                file.declarations.extend(self.declarations()?);
            }
        }
        Ok(file)
    }

    fn import(&mut self) -> Result<Import<'a>> {
        let first = self.peek();
        let alias =
            (first.kind == TokenKind::Name || first.is(".")).then_some(Name { text: first.text, span: first.span });
        self.at += usize::from(alias.is_some());
        if self.peek().kind != TokenKind::String {
            return Err(self.expected("a package's path in quotes"));
        }
        let Token { text, span, .. } = self.advance();
        Ok(Import { alias, path: Name { text: &text[1..text.len() - 1], span } })
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let receiver = if self.is("(") { Some(self.receiver()?) } else { None };
        let name = self.name()?;
        let type_parameters = if self.is("[") { self.type_parameters()? } else { Vec::new() };
        let signature = self.signature()?;
        let body = if self.is("{") { Some(self.block()?) } else { None };
        Ok(Function { name, receiver, type_parameters, signature, body, span: self.since(name.span) })
    }

    fn receiver(&mut self) -> Result<Fields<'a>> {
        let start = self.peek().span;
        match <[Fields; 1]>::try_from(self.parameters()?.0) {
            Ok([receiver]) if receiver.names.len() < 2 => Ok(receiver),
            _ => Err(Fault::invalid(self.since(start), "a method has one receiver")),
        }
    }

    fn declarations(&mut self) -> Result<Vec<Declaration<'a>>> {
        if self.eat("const") {
            Ok(vec![Declaration::Constants(self.group(Self::values)?)])
        } else if self.eat("var") {
            self.group(|parser| parser.values().map(Declaration::Variables))
        } else if self.eat("type") {
            self.group(Self::type_declaration)
        } else {
            Err(self.expected("a declaration"))
        }
    }

    fn values(&mut self) -> Result<Values<'a>> {
        let names = self.commas(Self::name)?;
        let ty = if self.starts_type() { Some(self.ty()?) } else { None };
        let values = if self.eat("=") { self.commas(Self::expression)? } else { Vec::new() };
        Ok(Values { names, ty, values })
    }

    fn type_declaration(&mut self) -> Result<Declaration<'a>> {
        let name = self.name()?;
        let parameters = if self.is_at_type_parameters() { self.type_parameters()? } else { Vec::new() };
        let is_alias = self.eat("=");
        Ok(Declaration::Type(TypeDeclaration { name, parameters, definition: self.ty()?, is_alias }))
    }
}
