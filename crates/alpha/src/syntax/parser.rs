//! The cursor over the tokens of one file, and the grammar of types.

use smallscope_core::{Diagnostic, FileId, MAX_NESTING, Span};

use super::lexer::{self, Token};
use super::{Identifier, Notation, TypeExpression, TypeKind};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// Hands out one declaration at a time, since each may change how the next is read.
pub(crate) struct Parser<'a> {
    pub(super) text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    /// The first token of the latest declaration.
    first: usize,
    next: usize,
    /// An upper bound on the depth at which the next node will lie in its tree.
    pub(super) depth: usize,
    pub(super) open_namespaces: usize,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Parsed<Self> {
        Ok(Self { text, tokens: lexer::tokens(file, text)?, first: 0, next: 0, depth: 0, open_namespaces: 0 })
    }

    /// Returns the place at which the declaration starts.
    pub(super) fn begin_declaration(&mut self) -> Span {
        self.first = self.next;
        self.here()
    }

    /// Those of the latest declaration as far as it was read, and the next.
    pub(super) fn latest_tokens(&self) -> &[(Token<'a>, Span)] {
        let is_whole = self.next > self.first && self.tokens[self.next - 1].0 == Token::Mark(".");
        &self.tokens[self.first..(self.next + usize::from(!is_whole)).min(self.tokens.len())]
    }

    fn ahead(&self, distance: usize) -> &(Token<'a>, Span) {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self, distance: usize) -> &Token<'a> {
        &self.ahead(distance).0
    }

    pub(super) fn here(&self) -> Span {
        self.ahead(0).1
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].1)
    }

    #[inline(never)]
    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0).clone();
        self.next += usize::from(token != Token::End);
        token
    }

    pub(super) fn eat(&mut self, mark: &str) -> bool {
        let is_there = *self.peek(0) == Token::Mark(mark);
        self.next += usize::from(is_there);
        is_there
    }

    #[inline(never)]
    pub(super) fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    #[inline(never)]
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek(0) {
            Token::Word(text) | Token::Operator(text) | Token::Mark(text) => format!("`{text}`"),
            Token::Int(number) => format!("`{number}`"),
            Token::Char(_) => "a character".to_owned(),
            Token::Text(_) => "a string".to_owned(),
            Token::End => "the end of the text".to_owned(),
        };
        Diagnostic::new(self.here(), format!("expected {what}, found {found}"))
    }

    #[inline(never)]
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Diagnostic::new(self.here(), format!("this is nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    #[inline(never)]
    pub(super) fn identifier(&mut self) -> Parsed<Identifier> {
        let (Token::Word(text) | Token::Operator(text)) = *self.peek(0) else {
            return Err(self.expected("an identifier"));
        };
        let span = self.here();
        self.advance();
        Ok(Identifier { text: text.to_owned(), span })
    }

    /// A dot joins two identifiers if it touches both and the first can be a namespace.
    #[inline(never)]
    pub(super) fn qualified(&mut self, notation: &Notation) -> Parsed<Identifier> {
        let mut whole = self.identifier()?;
        let mut last = whole.text.clone();
        while let [(Token::Mark("."), dot), (Token::Word(_) | Token::Operator(_), after)] =
            [self.ahead(0), self.ahead(1)]
            && (whole.span.end, dot.end) == (dot.start, after.start)
            && (last.starts_with(char::is_uppercase) || notation.namespaces.contains(&last))
        {
            self.advance();
            let member = self.identifier()?;
            whole = Identifier { text: format!("{}.{}", whole.text, member.text), span: whole.span.to(member.span) };
            last = member.text;
        }
        Ok(whole)
    }

    pub(super) fn type_expression(&mut self, notation: &Notation) -> Parsed<TypeExpression> {
        self.type_chain("->", TypeKind::Arrow, &|parser| {
            parser.type_chain("\\", TypeKind::Abstraction, &|parser| parser.applied_type(notation))
        })
    }

    /// Operands joined by an operator that groups to the right.
    fn type_chain(
        &mut self,
        operator: &str,
        join: fn(Box<[TypeExpression; 2]>) -> TypeKind,
        operand: &dyn Fn(&mut Self) -> Parsed<TypeExpression>,
    ) -> Parsed<TypeExpression> {
        let left = operand(self)?;
        if !self.eat(operator) {
            return Ok(left);
        }
        let right = self.nested(|parser| parser.type_chain(operator, join, operand))?;
        Ok(TypeExpression { span: left.span.to(right.span), kind: join(Box::new([left, right])) })
    }

    fn applied_type(&mut self, notation: &Notation) -> Parsed<TypeExpression> {
        if !matches!(self.peek(0), Token::Word(_) | Token::Operator(_)) {
            return self.simple_type(notation);
        }
        let name = self.qualified(notation)?;
        let arguments = self.simple_types(notation)?;
        Ok(TypeExpression { span: self.since(name.span), kind: TypeKind::Apply(name, arguments) })
    }

    pub(super) fn simple_types(&mut self, notation: &Notation) -> Parsed<Vec<TypeExpression>> {
        let mut types = Vec::new();
        while matches!(self.peek(0), Token::Word(_) | Token::Mark("(" | "[" | "_" | "prop")) {
            if types.len() == MAX_NESTING {
                return Err(Diagnostic::new(self.here(), format!("there are more than {MAX_NESTING} arguments")));
            }
            types.push(self.simple_type(notation)?);
        }
        Ok(types)
    }

    fn simple_type(&mut self, notation: &Notation) -> Parsed<TypeExpression> {
        let start = self.here();
        let kind = match self.peek(0) {
            Token::Word(_) => TypeKind::Apply(self.qualified(notation)?, Vec::new()),
            Token::Mark("(" | "[" | "_" | "prop" | "type" | "name_type") => match self.advance() {
                Token::Mark("(") if self.eat(")") => TypeKind::Unit,
                Token::Mark("(") => {
                    let component = |parser: &mut Self| parser.type_expression(notation);
                    let inner = self.nested(|parser| parser.type_chain(",", TypeKind::Pair, &component))?;
                    self.expect(")")?;
                    inner.kind
                }
                Token::Mark("[") => {
                    let element = self.nested(|parser| parser.type_expression(notation))?;
                    self.expect("]")?;
                    TypeKind::List(Box::new(element))
                }
                Token::Mark("_") => TypeKind::Wildcard,
                Token::Mark("prop") => TypeKind::Prop,
                Token::Mark("type") => TypeKind::Type,
                _ => TypeKind::NameType,
            },
            _ => return Err(self.expected("a type")),
        };
        Ok(TypeExpression { kind, span: self.since(start) })
    }
}
