//! Tokens to trees: recursive descent for paragraphs, precedence climbing for expressions.

mod brackets;
mod expression;
mod paragraph;
mod recovery;

use smallscope_core::{Diagnostic, FileId, MAX_SOURCE_BYTES, Source, Span};

pub use self::recovery::{Damage, parse_leniently};
use crate::Dialect;
use crate::ast::{Expr, Module, Name};
use crate::lexer::{model_regions, scan, tokenize};
use crate::token::{Kind, Token};

type Parsed<T> = Result<T, Diagnostic>;

/// Reads a file as Alloy 6 or, failing that, as Alloy 4/5. If both fail, the reading that got further is reported,
/// unless a `var` declaration shows the file to be Alloy 6.
pub fn parse(file: FileId, source: &Source) -> Result<Module, Diagnostic> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let message = format!("this file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::new(Span::new(file, 0..0), message));
    }
    let regions = model_regions(&source.name, &source.text);
    let attempt =
        |dialect| Parser::new(&source.text, tokenize(file, &source.text, &regions, dialect)?, dialect).module();
    attempt(Dialect::Alloy6).or_else(|modern| {
        attempt(Dialect::Legacy).map_err(|legacy| {
            let tokens = scan(file, &source.text, &regions, Dialect::Alloy6).flatten();
            if legacy.span.start > modern.span.start && !declares_variable(tokens) { legacy } else { modern }
        })
    })
}

fn declares_variable(tokens: impl Iterator<Item = Token>) -> bool {
    let kinds: Vec<Kind> = tokens.map(|token| token.kind).collect();
    kinds.windows(3).any(|window| {
        matches!(
            window,
            [Kind::Var, Kind::Sig | Kind::Abstract | Kind::Private | Kind::Disj, _]
                | [Kind::Var, Kind::Quantifier(_), Kind::Sig]
                | [Kind::Var, Kind::Name, Kind::Colon | Kind::Comma]
        )
    })
}

/// Reads a text that is one expression.
pub fn parse_expression(file: FileId, text: &str, dialect: Dialect) -> Result<Expr, Diagnostic> {
    let tokens = tokenize(file, text, std::slice::from_ref(&(0..text.len())), dialect)?;
    let mut parser = Parser::new(text, tokens, dialect);
    let expr = parser.expression()?;
    parser.expect(Kind::End, "the end of the expression")?;
    Ok(expr)
}

struct Parser<'a> {
    text: &'a str,
    /// Ends with [`Kind::End`], which is never consumed.
    tokens: Vec<Token>,
    position: usize,
    nesting: usize,
    /// The binder that ended last, unless it is known to need parentheses.
    last_binder: Option<Span>,
    module: Module,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, tokens: Vec<Token>, dialect: Dialect) -> Self {
        Self {
            text,
            tokens,
            position: 0,
            nesting: 0,
            last_binder: None,
            module: Module { dialect, ..Module::default() },
        }
    }

    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    fn previous(&self) -> Option<Token> {
        self.position.checked_sub(1).map(|index| self.tokens[index])
    }

    fn spelling(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).span.range()]
    }

    fn here(&self) -> Span {
        self.token(0).span
    }

    /// From `start` to the last token consumed.
    fn since(&self, start: Span) -> Span {
        self.previous().map_or(start, |last| Span { end: last.span.end.max(start.start), ..start })
    }

    fn advance(&mut self, tokens: usize) {
        self.position = (self.position + tokens).min(self.tokens.len() - 1);
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek(0) == kind;
        self.advance(usize::from(found));
        found
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(what)) }
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = match self.peek(0) {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", self.spelling(0)),
        };
        Diagnostic::new(self.here(), format!("expected {expected}, found {found}"))
    }

    fn separated<T>(&mut self, separator: Kind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Comma-separated items, possibly none, and then the closing token.
    fn until<T>(&mut self, close: Kind, what: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.peek(0) == close { Vec::new() } else { self.separated(Kind::Comma, item)? };
        self.expect(close, &format!("`,` or {what}"))?;
        Ok(items)
    }

    /// Takes the current token as a name, whatever its kind.
    fn take_name(&mut self) -> Name {
        let name = Name { text: self.spelling(0).to_owned(), span: self.here() };
        self.advance(1);
        name
    }

    fn declared_name(&mut self) -> Parsed<Name> {
        if self.peek(0) != Kind::Name {
            let error = self.unexpected("a name");
            let is_keyword = self.spelling(0).starts_with(char::is_alphabetic);
            return Err(if is_keyword {
                error.with_help(format!("`{}` is a keyword", self.spelling(0)))
            } else {
                error
            });
        }
        let name = self.qualified_name()?;
        match name.text.matches(['$', '/']).next() {
            Some(sign) => Err(Diagnostic::new(name.span, format!("a declared name cannot contain `{sign}`"))),
            None => Ok(name),
        }
    }

    fn at_qualified_name(&self) -> bool {
        self.peek(0) == Kind::Name || (matches!(self.peek(0), Kind::This | Kind::Seq) && self.peek(1) == Kind::Slash)
    }

    fn qualified_name(&mut self) -> Parsed<Name> {
        if !self.at_qualified_name() {
            return Err(self.unexpected("a name"));
        }
        let mut name = self.take_name();
        while self.eat(Kind::Slash) {
            if self.peek(0) != Kind::Name && (name.text.as_str(), self.spelling(0)) != ("seq", "Int") {
                return Err(self.unexpected("a name after `/`").with_help("integers are divided with `div[a, b]`"));
            }
            name.text.push('/');
            name.text.push_str(self.spelling(0));
            self.advance(1);
        }
        self.module.uses_meta |= name.text.contains('$');
        Ok(Name { span: self.since(name.span), ..name })
    }

    fn sig_reference(&mut self) -> Parsed<Name> {
        if self.peek(0) == Kind::BuiltinSig { Ok(self.take_name()) } else { self.qualified_name() }
    }
}
