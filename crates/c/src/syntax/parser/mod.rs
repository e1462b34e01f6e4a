//! Recursive descent. C cannot be parsed without knowing which names are types, so names and types are settled here
//! too.

mod atomics;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod primary;
mod recovery;
mod specifiers;
mod statement;
mod typing;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::LIBRARY;
use super::ast::{Case, Definition, FunctionId, LabelId, Storage, Unit, Variable, VariableId};
use super::types::TypeId;
use crate::preprocess::{Kind, Program, Token, stretch, tokens};
use specifiers::Attributes;

type Parsed<T> = Result<T, Diagnostic>;

/// A chain such as `a + b + c` is not nesting, but it deepens the tree, so it has a limit too.
const LINKS_PER_LEVEL: usize = 24;
const MOST_LINKS: usize = (MAX_NESTING + 2) * LINKS_PER_LEVEL;

const LIBRARY_TEXT: &str = concat!(
    include_str!("../../../library/machine.c"),
    include_str!("../../../library/types.c"),
    include_str!("../../../library/string.c"),
    include_str!("../../../library/stdlib.c"),
    include_str!("../../../library/stdio.c"),
    include_str!("../../../library/system.c"),
    include_str!("../../../library/pthread.c"),
    include_str!("../../../library/synchronisation.c"),
    include_str!("../../../library/verifiers.c"),
);

/// The scope around those of the files is the library's.
const FILE_SCOPE: usize = 1;

#[derive(Clone, Copy)]
enum Meaning {
    Variable(VariableId),
    Function(FunctionId),
    Type(TypeId),
    Constant(i64, TypeId),
}

#[derive(Default)]
struct Scope<'s> {
    names: FxHashMap<&'s str, Meaning>,
    tags: FxHashMap<&'s str, TypeId>,
}

/// What is known of the function being read.
struct Body<'s> {
    function: FunctionId,
    labels: FxHashMap<&'s str, (LabelId, Span)>,
    /// Each open `switch`, with the type of its value.
    switches: Vec<(TypeId, Vec<Case>)>,
    open_loops: usize,
}

#[derive(Default)]
struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    position: usize,
    unit: Unit,
    scopes: Vec<Scope<'s>>,
    /// What the program's files share.
    externals: FxHashMap<&'s str, Meaning>,
    /// The functions that the current file defines, be it further down.
    defined: FxHashSet<&'s str>,
    body: Option<Body<'s>>,
    /// In links.
    depth: usize,
    /// Those that were read since they were last taken.
    attributes: Attributes,
    /// What computes the lengths of the variable arrays that were read since these were last taken.
    lengths: Vec<Definition>,
    has_standard_assert: bool,
    /// Whether a name that is missing may be one that the system would have declared.
    is_lenient: bool,
    /// Whether the latest error is about valid C that is not modelled.
    is_unmodelled: bool,
}

pub(crate) fn parse(program: &Program) -> Parsed<Unit> {
    let mut parser = Parser::default();
    if let Err(fault) = parser.file(tokens(LIBRARY, LIBRARY_TEXT)) {
        panic!("{} in the library, at `{}`", fault.message, &LIBRARY_TEXT[fault.span.range().start..][..40]);
    }
    parser.scopes[0].names.retain(|name, _| !name.starts_with("sys_"));
    parser.externals.clear();
    for translation in program.translations()? {
        let tokens = translation.tokens();
        let is_convention = |token: &Token<'_>| token.text.starts_with("__VERIFIER_") || token.text == "reach_error";
        parser.unit.follows_sv_comp |= tokens.iter().any(is_convention);
        parser.has_standard_assert = translation.has_standard_assert;
        parser.is_lenient = translation.has_partial_header;
        parser.scopes.truncate(FILE_SCOPE);
        parser.file(tokens)?;
    }
    Ok(parser.unit)
}

impl<'s> Parser<'s> {
    fn file(&mut self, tokens: Vec<Token<'s>>) -> Parsed<()> {
        for token in &tokens {
            if let Kind::Invalid(cause) = token.kind {
                return Err(Diagnostic::new(token.span, cause));
            }
        }
        self.defined = defined_functions(&tokens);
        self.tokens = tokens;
        self.position = 0;
        self.scopes.push(Scope::default());
        while self.peek().kind != Kind::End {
            if !self.eat(";") {
                self.outer_declaration()?;
            }
        }
        Ok(())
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
        self.tokens[self.position].text == text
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
        self.peek().kind == Kind::Name && !specifiers::is_keyword(self.peek().text)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = if token.kind == Kind::End { "nothing more".to_owned() } else { format!("`{}`", token.text) };
        Diagnostic::new(token.span, format!("expected {what}, found {found}"))
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        stretch(start, self.tokens[self.position.saturating_sub(1)].span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        if depth + LINKS_PER_LEVEL > MOST_LINKS {
            return Err(too_deep(self.peek().span));
        }
        self.depth += LINKS_PER_LEVEL;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    /// Counts until the enclosing [`Self::nested`] ends.
    fn link(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth + LINKS_PER_LEVEL > MOST_LINKS {
            let message = format!("this chain is longer than the limit of {}", MAX_NESTING * LINKS_PER_LEVEL);
            return Err(Diagnostic::new(self.peek().span, message));
        }
        Ok(())
    }

    /// What lies between parentheses.
    fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let parsed = parse(self)?;
        self.expect(")")?;
        Ok(parsed)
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

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name).copied())
    }

    fn add_variable(&mut self, name: &str, ty: TypeId, span: Span, storage: Storage) -> VariableId {
        self.unit.variables.push(Variable {
            name: name.to_owned(),
            ty,
            span,
            storage,
            is_pointed_at: false,
            is_defined: true,
            constant: None,
            initial: Vec::new(),
            text: Vec::new(),
        });
        VariableId::from_index(self.unit.variables.len() - 1)
    }

    fn variable_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.unit.variables[id.index()]
    }
}

/// As far as the brackets tell.
fn defined_functions<'s>(tokens: &[Token<'s>]) -> FxHashSet<&'s str> {
    let mut defined = FxHashSet::default();
    let mut depth = 0;
    let mut name = "";
    for pair in tokens.windows(2) {
        depth += i32::from(matches!(pair[0].text, "(" | "{")) - i32::from(matches!(pair[0].text, ")" | "}"));
        match (depth, pair[0].text, pair[1].text) {
            (0, before, "(") => name = before,
            (0, ")", "{") => _ = defined.insert(name),
            _ => {}
        }
    }
    defined
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("this is nested more than {MAX_NESTING} deep"))
}
