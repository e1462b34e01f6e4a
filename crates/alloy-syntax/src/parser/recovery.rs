//! Reads a file that is being edited. A paragraph with a fault is left out, and the others are kept.

use std::ops::Range;

use smallscope_core::{FileId, Source, Span};

use super::Parser;
use crate::Dialect;
use crate::ast::Module;
use crate::lexer::{model_regions, scan};
use crate::token::{Kind, Token};

/// `abstract`, `private`, `var` and a multiplicity.
const MOST_QUALIFIERS: usize = 4;

/// The text in `hole`, which may be empty, counts as one name. If its paragraph is unfinished, it is closed after that name.
pub fn parse_leniently(file: FileId, source: &Source, hole: Option<Range<usize>>) -> Module {
    let regions = model_regions(&source.name, &source.text);
    let hole = hole.map(|hole| Span::new(file, hole));
    let attempt = |dialect| {
        let mut tokens: Vec<Token> = scan(file, &source.text, &regions, dialect).flatten().collect();
        let hole = hole.map(|span| {
            let start = tokens.partition_point(|token| token.span.end <= span.start);
            let end = tokens.partition_point(|token| token.span.start < span.end).max(start);
            tokens.splice(start..end, [Token { kind: Kind::Name, span }]);
            start
        });
        tokens.push(Token { kind: Kind::End, span: Span::new(file, source.text.len()..source.text.len()) });
        Parser::new(&source.text, tokens, dialect).salvage(hole)
    };
    match attempt(Dialect::Alloy6) {
        (module, 0) => module,
        modern => std::cmp::min_by_key(modern, attempt(Dialect::Legacy), |(_, faults)| *faults).0,
    }
}

impl Parser<'_> {
    /// Also returns how many paragraphs were lost. `hole` is the index of a token.
    fn salvage(mut self, hole: Option<usize>) -> (Module, usize) {
        let mut faults = 0;
        while self.peek(0) != Kind::End {
            let start = self.position;
            if self.reads_from(start) {
                continue;
            }
            let reached = self.position;
            let hole = hole.filter(|hole| (start..reached).contains(hole));
            faults += usize::from(!hole.is_some_and(|hole| self.reads_up_to(start, hole)));
            self.position = reached.max(start + 1);
            while !self.at_paragraph() {
                self.advance(1);
            }
        }
        (self.module, faults)
    }

    fn reads_from(&mut self, start: usize) -> bool {
        self.position = start;
        self.nesting = 0;
        match self.peek(0) {
            Kind::Module => self.header(),
            _ if self.at_open() => self.open(),
            _ => self.paragraph(),
        }
        .is_ok()
    }

    /// Reads the paragraph with its brackets closed after the hole, and with an empty body wherever one may be due.
    fn reads_up_to(&mut self, start: usize, hole: usize) -> bool {
        let mut closers = Vec::new();
        for token in &self.tokens[start..hole] {
            match token.kind {
                Kind::OpenBrace => closers.insert(0, Kind::CloseBrace),
                Kind::OpenBracket => closers.insert(0, Kind::CloseBracket),
                Kind::OpenParen => closers.insert(0, Kind::CloseParen),
                kind if closers.first() == Some(&kind) => drop(closers.remove(0)),
                _ => {}
            }
        }
        let span = Span { start: self.tokens[hole].span.end, ..self.tokens[hole].span };
        let body = [Kind::OpenBrace, Kind::CloseBrace];
        let rest = self.tokens.split_off(hole + 1);
        let is_read = [&[][..], &body].into_iter().any(|inner| {
            let ending = [inner, &closers, &body, &[Kind::End]].concat();
            self.tokens.extend(ending.into_iter().map(|kind| Token { kind, span }));
            let is_read = self.reads_from(start);
            self.tokens.truncate(hole + 1);
            is_read
        });
        self.tokens.extend(rest);
        is_read
    }

    fn at_paragraph(&self) -> bool {
        let is_qualifier = |ahead: &usize| {
            matches!(self.peek(*ahead), Kind::Abstract | Kind::Private | Kind::Var | Kind::Quantifier(_))
        };
        match self.peek(0) {
            Kind::End | Kind::Open | Kind::Enum | Kind::Fact | Kind::Assert | Kind::Run | Kind::Check => true,
            Kind::Fun | Kind::Pred => self.peek(1) != Kind::Slash,
            // Only its place tells a macro from a local `let`.
            Kind::Let => self.text[..self.here().range().start].ends_with('\n'),
            _ => self.peek((0..MOST_QUALIFIERS).take_while(is_qualifier).count()) == Kind::Sig,
        }
    }
}
