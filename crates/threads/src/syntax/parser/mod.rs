//! Recursive descent. C cannot be parsed without knowing which names are types, so names are resolved here too.

mod declaration;
mod expression;
mod prelude;
mod skipping;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::ast::{StructId, Type, Unit, VariableId, hash_token};
use super::{FILE, stretch};
use smallscope_c::integer::Int;
use smallscope_c::preprocess::Translation;
use smallscope_c::preprocess::{Kind, Token};

type Parsed<T> = Result<T, Diagnostic>;

/// A chain such as `a + b + c` or `else if` is not nesting, but it deepens the tree, so it has a limit too.
const LINKS_PER_LEVEL: usize = 24;

#[derive(Clone)]
enum Meaning {
    Variable(VariableId),
    Type(Type),
    Constant(i64, Int),
    Function,
}

#[derive(Default)]
struct Scope<'s> {
    names: FxHashMap<&'s str, Meaning>,
    structs: FxHashMap<&'s str, StructId>,
    enums: FxHashMap<&'s str, Int>,
}

struct Parser<'t, 's> {
    tokens: &'t [Token<'s>],
    position: usize,
    unit: Unit,
    scopes: Vec<Scope<'s>>,
    /// In links.
    depth: usize,
    /// The hashes of the names that the current declaration has brought into scope.
    declared: Vec<u64>,
    defined_functions: FxHashSet<&'s str>,
    /// The names of section markers that are the program's own functions.
    own_markers: Vec<&'s str>,
    has_standard_assert: bool,
}

pub(super) fn parse_unit(preprocessed: &Translation) -> Parsed<Unit> {
    let tokens = &preprocessed.tokens();
    let mut parser = Parser::new(tokens)?;
    parser.has_standard_assert = preprocessed.has_standard_assert;
    parser.own_markers = statement::own_markers(tokens);
    parser.unit.start = tokens.iter().find(|token| token.span.file == FILE).map_or(0, |first| first.span.range().start);
    parser.unit.directives.clone_from(&preprocessed.directives);
    parser.unit.tokens = tokens.iter().map(|token| hash_token(token.text)).collect();
    while parser.peek().kind != Kind::End {
        if !parser.eat(";") {
            parser.outer_declaration()?;
        }
    }
    Ok(parser.unit)
}

impl<'t, 's> Parser<'t, 's> {
    fn new(tokens: &'t [Token<'s>]) -> Parsed<Self> {
        for token in tokens {
            if let Kind::Invalid(cause) = token.kind {
                return Err(Diagnostic::new(token.span, cause));
            }
        }
        Ok(Self {
            tokens,
            position: 0,
            unit: Unit::default(),
            scopes: vec![Scope::default()],
            depth: 0,
            declared: vec![],
            defined_functions: FxHashSet::default(),
            own_markers: Vec::new(),
            has_standard_assert: false,
        })
    }

    fn peek(&self) -> Token<'s> {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Token<'s> {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'s> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn sees(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        let mut fault = self.expected(&format!("`{text}`"));
        if self.peek().starts_line && self.position > 0 {
            // What is missing belongs on the line before.
            fault.span = self.tokens[self.position - 1].span;
        }
        Err(fault)
    }

    fn name(&mut self) -> Parsed<Token<'s>> {
        if self.sees_name() { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    fn sees_name(&self) -> bool {
        self.peek().kind == Kind::Name && !prelude::is_keyword(self.peek().text)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = if token.kind == Kind::End { "nothing more".to_owned() } else { format!("`{}`", token.text) };
        prelude::refusal(token)
            .unwrap_or_else(|| Diagnostic::new(token.span, format!("expected {what}, found {found}")))
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        stretch(start, self.tokens[self.position.saturating_sub(1)].span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.depth += LINKS_PER_LEVEL;
        if self.depth > (MAX_NESTING + 2) * LINKS_PER_LEVEL {
            return Err(Diagnostic::new(self.peek().span, format!("this is nested more than {MAX_NESTING} deep")));
        }
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    /// Counts until the enclosing [`Self::nested`] ends.
    fn link(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING * LINKS_PER_LEVEL + 2 * LINKS_PER_LEVEL {
            let message = format!("this chain is longer than the limit of {}", MAX_NESTING * LINKS_PER_LEVEL);
            return Err(Diagnostic::new(self.peek().span, message));
        }
        Ok(())
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(Scope::default());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    fn scope(&mut self) -> &mut Scope<'s> {
        self.scopes.last_mut().expect("the file's scope is never left")
    }

    fn declare(&mut self, name: &'s str, meaning: Meaning) {
        self.declared.push(hash_token(name));
        self.scope().names.insert(name, meaning);
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name).cloned()).or_else(|| prelude::meaning(name))
    }
}
