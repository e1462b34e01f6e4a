//! Reads a file that is being edited. A paragraph with a fault is cut short or left out, and the others are kept.

use std::ops::Range;

use smallscope_core::{Diagnostic, FileId, MAX_SOURCE_BYTES, Source, Span};

use super::{Parsed, Parser, declares_variable, parse};
use crate::Dialect;
use crate::ast::Module;
use crate::lexer::{model_regions, scan};
use crate::token::{Kind, Token};

/// `abstract`, `private`, `var` and a multiplicity.
const MOST_QUALIFIERS: usize = 4;

/// How many places near a fault are tried as the end of its paragraph. Each costs a reading of the paragraph.
const MOST_CUTS: usize = 4;

const EMPTY_BODY: [Kind; 2] = [Kind::OpenBrace, Kind::CloseBrace];

/// A fault, and what the tree lacks because of it.
#[derive(Clone, Debug)]
pub struct Damage {
    pub error: Diagnostic,
    /// The rest of the paragraph. It touches what was kept, if that may be unfinished.
    pub unread: Span,
    /// The names that the unread text may declare, and some that it only uses.
    pub names: Vec<String>,
    /// An `open` was lost, and with it names that nobody can list.
    pub is_open: bool,
}

/// There is damage if and only if [`parse`] fails, unless there is a `hole`.
///
/// The text in `hole`, which may be empty, counts as one name. If its paragraph is unfinished, it is closed after that name.
pub fn parse_leniently(file: FileId, source: &Source, hole: Option<Range<usize>>) -> (Module, Vec<Damage>) {
    if hole.is_some() && source.text.len() <= MAX_SOURCE_BYTES {
        return salvage(file, source, hole);
    }
    let error = match parse(file, source) {
        Ok(module) => return (module, Vec::new()),
        Err(error) => error,
    };
    let (module, mut damage) =
        if source.text.len() <= MAX_SOURCE_BYTES { salvage(file, source, None) } else { Default::default() };
    // Each paragraph may be sound, and their order wrong.
    if damage.is_empty() {
        damage.push(Damage { unread: error.span, error, names: Vec::new(), is_open: false });
    }
    (module, damage)
}

fn salvage(file: FileId, source: &Source, hole: Option<Range<usize>>) -> (Module, Vec<Damage>) {
    let regions = model_regions(&source.name, &source.text);
    let hole = hole.map(|hole| Span::new(file, hole));
    let attempt = |dialect, most_damage| {
        let (mut tokens, faults) = tokens_and_faults(file, &source.text, &regions, dialect);
        let hole = hole.map(|span| {
            let start = tokens.partition_point(|token| token.span.end <= span.start);
            let end = tokens.partition_point(|token| token.span.start < span.end).max(start);
            tokens.splice(start..end, [Token { kind: Kind::Name, span }]);
            start
        });
        let end = tokens.last().map_or(0, |last| last.span.range().end);
        tokens.push(Token { kind: Kind::End, span: Span::new(file, end..end) });
        Parser::new(&source.text, tokens, dialect).salvage(hole, &faults, most_damage)
    };
    let modern = attempt(Dialect::Alloy6, usize::MAX);
    match modern.1.len() {
        0 => modern,
        _ if declares_variable(scan(file, &source.text, &regions, Dialect::Alloy6).flatten()) => modern,
        faults => std::cmp::min_by_key(modern, attempt(Dialect::Legacy, faults), |(_, damage)| damage.len()),
    }
}

/// Each fault also stands among the tokens, as one that no rule accepts.
fn tokens_and_faults(
    file: FileId,
    text: &str,
    regions: &[Range<usize>],
    dialect: Dialect,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut tokens = Vec::new();
    let mut faults = Vec::new();
    for token in scan(file, text, regions, dialect) {
        tokens.push(token.unwrap_or_else(|fault| {
            let span = fault.span;
            faults.push(fault);
            Token { kind: Kind::Fault, span }
        }));
    }
    (tokens, faults)
}

/// How a token changes the depth of brackets.
fn nesting_of(kind: Kind) -> i32 {
    match kind {
        Kind::OpenBrace | Kind::OpenBracket | Kind::OpenParen => 1,
        Kind::CloseBrace | Kind::CloseBracket | Kind::CloseParen => -1,
        _ => 0,
    }
}

impl Parser<'_> {
    /// `hole` is the index of a token, and `faults` are the lexer's. It gives up at `most_damage`.
    fn salvage(mut self, hole: Option<usize>, faults: &[Diagnostic], most_damage: usize) -> (Module, Vec<Damage>) {
        let mut damage = Vec::new();
        while self.peek(0) != Kind::End && damage.len() < most_damage {
            let start = self.position;
            let is_open = self.at_open();
            let Err(error) = self.read_from(start) else { continue };
            let reached = self.position;
            let end = self.next_paragraph(start, reached);
            let cut_at_hole = hole.filter(|hole| (start..reached).contains(hole)).map(|hole| hole + 1);
            let endings = [&[][..], &EMPTY_BODY];
            if !cut_at_hole.is_some_and(|cut| endings.iter().any(|ending| self.reads_up_to(start, cut, ending))) {
                let cut = self.cuts(start, reached).into_iter().find(|&cut| self.reads_up_to(start, cut, &[]));
                let first = cut.unwrap_or(start);
                let may_continue = match cut {
                    Some(cut) => cut == end || !self.is_between_formulas(start, cut),
                    None => start > 0 && reached == start && !self.begins_line(start),
                };
                let from = if may_continue { self.tokens[first - 1].span.end } else { self.tokens[first].span.start };
                let lexical = faults.binary_search_by_key(&error.span.start, |fault| fault.span.start);
                damage.push(Damage {
                    unread: Span { start: from, ..self.tokens[end - 1].span },
                    error: lexical.map_or(error, |index| faults[index].clone()),
                    names: self.declared_names(start, first..end),
                    is_open,
                });
            }
            self.position = end;
        }
        (self.module, damage)
    }

    fn read_from(&mut self, start: usize) -> Parsed<()> {
        self.position = start;
        self.nesting = 0;
        match self.peek(0) {
            Kind::Module => self.header(),
            _ if self.at_open() => self.open(),
            _ => self.paragraph(),
        }
    }

    /// Where the paragraph at `start` may end, before its fault: the nearest ends of lines or of fields, and then just
    /// inside its first brace.
    fn cuts(&self, start: usize, reached: usize) -> Vec<usize> {
        let brace = (start..reached).find(|&index| self.tokens[index].kind == Kind::OpenBrace);
        // A part of a macro's body would be another macro.
        let Some(brace) = brace.filter(|_| !self.has_word(start, &[Kind::Let])) else { return Vec::new() };
        let has_fields = self.has_word(start, &[Kind::Sig, Kind::Enum]);
        let fact = (brace..reached).find(|&index| has_fields && self.tokens[index].kind == Kind::CloseBrace);
        let is_cut = |&index: &usize| {
            let is_among_fields = has_fields && fact.is_none_or(|fact| index <= fact);
            if is_among_fields { self.tokens[index].kind == Kind::Comma } else { self.begins_line(index) }
        };
        let near = (brace + 2..=reached).rev().filter(is_cut).take(MOST_CUTS);
        near.chain(fact.map(|close| close + 1)).chain([brace + 1]).collect()
    }

    /// Whether one of these keywords begins the paragraph at `start`, after its qualifiers.
    fn has_word(&self, start: usize, words: &[Kind]) -> bool {
        let is_before = |kind| is_qualifier(kind) || matches!(kind, Kind::TestMark | Kind::OracleMark);
        self.tokens[start..]
            .iter()
            .find(|token| !is_before(token.kind))
            .is_some_and(|token| words.contains(&token.kind))
    }

    /// `index` is that of a token other than the first.
    fn begins_line(&self, index: usize) -> bool {
        self.text[self.tokens[index - 1].span.range().end..self.tokens[index].span.range().start].contains(['\n', '\r'])
    }

    fn depth_at(&self, start: usize, end: usize) -> i32 {
        self.tokens[start..end].iter().map(|token| nesting_of(token.kind)).sum()
    }

    /// Whether the token `cut` begins a further formula of the paragraph's body.
    fn is_between_formulas(&mut self, start: usize, cut: usize) -> bool {
        self.position = cut;
        self.depth_at(start, cut) == 1 && self.tokens[cut - 1].kind != Kind::OpenBrace && !self.at_infix()
    }

    /// Reads the paragraph as if it had, from the token `cut` on: `ending`, the brackets that are due, and a body if one is.
    fn reads_up_to(&mut self, start: usize, cut: usize, ending: &[Kind]) -> bool {
        let mut closers = Vec::new();
        for token in &self.tokens[start..cut] {
            match token.kind {
                Kind::OpenBrace => closers.push(Kind::CloseBrace),
                Kind::OpenBracket => closers.push(Kind::CloseBracket),
                Kind::OpenParen => closers.push(Kind::CloseParen),
                kind if closers.last() == Some(&kind) => drop(closers.pop()),
                _ => {}
            }
        }
        closers.reverse();
        let last = self.tokens[cut - 1].span;
        let span = Span { start: last.end, ..last };
        let added = [ending, &closers, &EMPTY_BODY, &[Kind::End]].concat().into_iter().map(|kind| Token { kind, span });
        let shortened = self.tokens[start..cut].iter().copied().chain(added).collect();
        let all = std::mem::replace(&mut self.tokens, shortened);
        let is_read = self.read_from(0).is_ok();
        self.tokens = all;
        is_read
    }

    /// The first token of the paragraph after the one at `start`, whose fault is at `reached`.
    fn next_paragraph(&mut self, start: usize, reached: usize) -> usize {
        self.position = reached.max(start + 1);
        let mut depth = self.depth_at(start, self.position);
        let mut is_in_comment = false;
        while self.peek(0) != Kind::End {
            // All that follows a comment that is never closed may be prose.
            is_in_comment |= self.previous().is_some_and(|token| &self.text[token.span.range()] == "/*");
            if !is_in_comment && self.at_paragraph(depth) {
                break;
            }
            depth += nesting_of(self.peek(0));
            self.advance(1);
        }
        self.position
    }

    fn at_paragraph(&self, depth: i32) -> bool {
        match self.peek(0) {
            Kind::Open | Kind::Enum | Kind::Fact | Kind::Assert | Kind::Run | Kind::Check => true,
            Kind::Fun | Kind::Pred => self.peek(1) != Kind::Slash,
            // Only its place tells a macro from a local `let`.
            Kind::Let => depth <= 0 && self.text[..self.here().range().start].ends_with('\n'),
            _ => {
                self.peek((0..MOST_QUALIFIERS).take_while(|&ahead| is_qualifier(self.peek(ahead))).count()) == Kind::Sig
            }
        }
    }

    /// The names among the `unread` tokens that are in no body, given the token at which their paragraph starts.
    fn declared_names(&self, start: usize, unread: Range<usize>) -> Vec<String> {
        let with_bodies = [Kind::Fact, Kind::Assert, Kind::Run, Kind::Check, Kind::Pred, Kind::Fun, Kind::Let];
        let mut is_body = self.has_word(start, &with_bodies);
        let mut depth = 0;
        let mut names = Vec::new();
        for index in start..unread.end {
            let Token { kind, span } = self.tokens[index];
            depth = (depth + nesting_of(kind)).max(0);
            if kind == Kind::CloseBrace && depth == 0 {
                is_body = self.tokens[index + 1].kind == Kind::OpenBrace;
            }
            // A stray bracket may stand before the paragraph's own name.
            let is_own = unread.start == start && names.is_empty();
            if kind == Kind::Name && index >= unread.start && (depth == 0 || !is_body || is_own) {
                names.push(self.text[span.range()].to_owned());
            }
        }
        names
    }
}

fn is_qualifier(kind: Kind) -> bool {
    matches!(kind, Kind::Abstract | Kind::Private | Kind::Var | Kind::Quantifier(_))
}
