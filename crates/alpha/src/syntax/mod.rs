//! Text to trees. Terms, goals and clauses share one grammar; only their types tell them apart.

mod declarations;
mod expressions;
mod lexer;
mod mistakes;
mod parser;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

pub(crate) use lexer::{is_operator_character, tokens};
pub(crate) use parser::Parser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Associativity {
    Left,
    Right,
    None,
}

/// What earlier declarations change in the grammar.
#[derive(Clone, Default)]
pub(crate) struct Notation {
    pub infix: FxHashMap<String, (u8, Associativity)>,
    pub namespaces: FxHashSet<String>,
}

/// An identifier, with its namespaces if it has any: `List.mem`.
#[derive(Clone, Debug)]
pub(crate) struct Identifier {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Apply(Identifier, Vec<Expression>),
    Wildcard,
    Cut,
    Bool(bool),
    Unit,
    Int(i64),
    Char(char),
    List(Vec<Expression>, Option<Box<Expression>>),
    /// A tuple or a conjunction.
    Commas(Vec<Expression>),
    Or(Vec<Expression>),
    Abstract(Identifier, Box<Expression>),
    Concrete(Box<Expression>, Identifier),
    Swap(Identifier, Identifier, Box<Expression>),
    /// `t{u/v}`
    Substitute(Box<[Expression; 3]>),
    Relation(Relation, Box<[Expression; 2]>),
    /// The premise first, whichever way it was written.
    Implies(Box<[Expression; 2]>),
    If(Box<[Expression; 3]>),
    Not(Box<Expression>),
    Quantified(Quantifier, Identifier, Option<TypeExpression>, Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    Fresh,
    Is,
    Equivariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Forall,
    Exists,
    New,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeExpression {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum TypeKind {
    Apply(Identifier, Vec<TypeExpression>),
    Wildcard,
    Unit,
    Prop,
    /// The kind `type`.
    Type,
    /// The kind `name_type`.
    NameType,
    List(Box<TypeExpression>),
    Pair(Box<[TypeExpression; 2]>),
    Abstraction(Box<[TypeExpression; 2]>),
    Arrow(Box<[TypeExpression; 2]>),
}

pub(crate) enum Declaration {
    /// `name : ...`, a type or a constructor.
    Constant(Identifier, TypeExpression),
    /// A predicate if there is no result type.
    Defined(Identifier, Vec<TypeExpression>, Option<TypeExpression>),
    Abbreviation(Identifier, Vec<Identifier>, TypeExpression),
    Clause(Expression),
    Context(Grammar),
    Infix(Identifier, u8, Associativity),
    EnterNamespace(Identifier),
    LeaveNamespace,
    Use(String),
    Open(Identifier),
    Trace(bool),
    TypeOf(Expression),
    Help,
    Quit,
    Query(Expression, Option<Saving>),
    Check(CheckHeader, Expression, Option<Saving>),
}

/// What `#context` says.
#[derive(Clone)]
pub(crate) struct Grammar {
    pub name: Identifier,
    /// Of the terms that it takes apart.
    pub ty: TypeExpression,
    pub frames: Vec<Expression>,
}

impl Grammar {
    /// That of the empty context, then one for each frame.
    pub fn constructors(&self) -> impl Iterator<Item = Identifier> {
        let named = |number| Identifier { text: format!("{}_{number}", self.name.text), span: self.name.span };
        (0..=self.frames.len()).map(named)
    }
}

pub(crate) struct CheckHeader {
    pub name: String,
    /// Absent if it was written as a negative number, which asks for no bound.
    pub bound: Option<u32>,
    pub expects: Option<bool>,
}

/// What `#save_to_file` asks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saving {
    pub path: String,
    /// Save every answer, not only the first.
    pub all: bool,
}

impl Expression {
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Apply(_, parts) | Kind::Commas(parts) | Kind::Or(parts) => parts.iter().collect(),
            Kind::List(parts, tail) => parts.iter().chain(tail.as_deref()).collect(),
            Kind::Abstract(_, part) | Kind::Concrete(part, _) | Kind::Swap(_, _, part) => vec![part],
            Kind::Not(part) | Kind::Quantified(.., part) => vec![part],
            Kind::Substitute(parts) | Kind::If(parts) => parts.iter().collect(),
            Kind::Relation(_, parts) | Kind::Implies(parts) => parts.iter().collect(),
            Kind::Wildcard | Kind::Cut | Kind::Bool(_) | Kind::Unit | Kind::Int(_) | Kind::Char(_) => Vec::new(),
        }
    }

    /// It and all that is in it, each before its parts.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.parts().into_iter().rev());
            Some(next)
        })
    }
}

impl TypeExpression {
    /// How many components stand between its outermost parentheses.
    pub fn width(&self) -> usize {
        let mut width = 1;
        let mut rest = self;
        // The span of an inner tuple has its parentheses, and that of the rest of a tuple has none.
        while let TypeKind::Pair(sides) = &rest.kind
            && (width == 1 || rest.span.start == sides[0].span.start)
        {
            width += 1;
            rest = &sides[1];
        }
        width
    }

    /// The argument types and the result type.
    pub fn uncurry(mut self) -> (Vec<Self>, Self) {
        let mut arguments = Vec::new();
        while let TypeKind::Arrow(sides) = self.kind {
            let [argument, result] = *sides;
            arguments.push(argument);
            self = result;
        }
        (arguments, self)
    }
}
