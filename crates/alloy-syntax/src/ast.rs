//! The syntax tree. Parentheses leave no node; an expression's span excludes those around it.

use smallscope_core::Span;

use crate::Dialect;

/// A name, possibly qualified (`a/b`).
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub dialect: Dialect,
    pub name: Option<Name>,
    pub parameters: Vec<Parameter>,
    pub opens: Vec<Open>,
    pub sigs: Vec<Sig>,
    pub facts: Vec<Formula>,
    pub assertions: Vec<Formula>,
    pub functions: Vec<Function>,
    pub macros: Vec<Macro>,
    pub commands: Vec<Command>,
    /// Where the `seq` operator first occurs, which opens the sequence library.
    pub first_seq: Option<Span>,
    /// Whether a name contains `$`, which asks for the meta signatures.
    pub uses_meta: bool,
    /// The expressions that the Alloy Analyzer reads as they are read here only if they are put in parentheses.
    pub unbracketed: Vec<Span>,
}

impl Module {
    /// Whether it has no header, `open` or paragraph. An implicit `open` has an empty span.
    pub fn is_blank(&self) -> bool {
        let Self { name, opens, sigs, facts, assertions, functions, macros, commands, .. } = self;
        let paragraphs = sigs.len() + facts.len() + assertions.len() + functions.len() + macros.len() + commands.len();
        name.is_none() && paragraphs == 0 && opens.iter().all(|open| open.path.span.range().is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub exact: bool,
}

#[derive(Clone, Debug)]
pub struct Open {
    pub path: Name,
    pub arguments: Vec<Name>,
    pub alias: Option<Name>,
    pub private: bool,
}

/// One signature. `sig A, B {}` gives two, and an `enum` gives its parent and its members.
#[derive(Clone, Debug)]
pub struct Sig {
    pub name: Name,
    pub qualifiers: SigQualifiers,
    pub parents: Parents,
    pub fields: Vec<Decl>,
    pub fact: Option<Expr>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SigQualifiers {
    pub is_abstract: bool,
    pub is_enum: bool,
    pub private: bool,
    pub mutable: bool,
    /// `#t#`: the signature is not an ingredient of repairs.
    pub test_only: bool,
    pub multiplicity: Multiplicity,
}

#[derive(Clone, Debug)]
pub enum Parents {
    None,
    Extends(Name),
    In(Vec<Name>),
    Equals(Vec<Name>),
}

/// A fact or an assertion.
#[derive(Clone, Debug)]
pub struct Formula {
    pub name: Option<Name>,
    pub body: Expr,
}

/// A `fun`, or a `pred` if it has no result. A receiver is a first parameter called `this`.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub private: bool,
    pub parameters: Vec<Decl>,
    pub result: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Name,
    pub private: bool,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub span: Span,
    pub label: Option<Name>,
    pub is_check: bool,
    /// `#po#`: a repair may be tried on it only once it is found.
    pub is_perfect_oracle: bool,
    pub target: Target,
    pub overall_scope: Option<u32>,
    pub scopes: Vec<TypeScope>,
    pub expect: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Target {
    Named(Name),
    Block(Expr),
}

/// `3 A`, `exactly 2 B`, `4 Int`, `5 seq`, `1..10 steps`.
#[derive(Clone, Debug)]
pub struct TypeScope {
    pub span: Span,
    pub exact: bool,
    pub size: u32,
    /// The end of a range; `u32::MAX` if it is open.
    pub up_to: Option<u32>,
    /// The `2` of `1..7:2 A`.
    pub increment: u32,
    pub subject: Name,
}

#[derive(Clone, Debug)]
pub struct Decl {
    pub names: Vec<Name>,
    pub bound: Expr,
    pub mutable: bool,
    pub private: bool,
    /// `disj a, b: e`
    pub disjoint: bool,
    /// `f: disj e`
    pub disjoint_images: bool,
    /// `f = e`
    pub defined: bool,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The depth of the tree, which the parser limits so that every later pass may recurse.
    pub height: u32,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(i32),
    String(String),
    /// Built-in signatures and `this` are names too.
    Name(String),
    /// `@name`
    GlobalName(String),
    Builtin(Builtin),
    Unary(Unary, Box<Expr>),
    /// `one e` and the like: a test, or in a declaration a multiplicity.
    Counted(Quantifier, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    List(List, Vec<Expr>),
    IfElse(Box<[Expr; 3]>),
    /// `target[arguments]`
    Apply(Box<Expr>, Vec<Expr>),
    Bind(Binder, Vec<Decl>, Box<Expr>),
    Let(Name, Box<Expr>, Box<Expr>),
    Mark(Box<Mark>),
    /// Prints as the text, which parses to the expression. Never made by the parser.
    Verbatim(String, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Mark {
    /// The span of `#m#(..)`.
    pub header: Span,
    /// The span of what follows the header, its parentheses included.
    pub extent: Span,
    pub variables: Vec<Name>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Iden,
    IntMin,
    IntMax,
    IntNext,
    Disjoint,
    TotalOrder,
    /// `sum` or `int` where it is called: `sum[e]`, `e.sum`.
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Transpose,
    Closure,
    ReflexiveClosure,
    Cardinality,
    Sum,
    SetOf,
    SeqOf,
    Prime,
    Temporal(TemporalUnary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemporalUnary {
    Always,
    Eventually,
    After,
    Before,
    Once,
    Historically,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemporalBinary {
    Until,
    Releases,
    Since,
    Triggered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Iff,
    Implies,
    Temporal(TemporalBinary),
    Compare { comparison: Comparison, negated: bool },
    Arithmetic(Arithmetic),
    Union,
    Difference,
    Override,
    Intersection,
    Product(Multiplicity, Multiplicity),
    DomainRestriction,
    RangeRestriction,
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    In,
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    And,
    Or,
    /// `p; q`
    Then,
    /// `{ p q }`
    Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Multiplicity {
    #[default]
    Set,
    One,
    Lone,
    Some,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    No,
    Some,
    Lone,
    One,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    Quantifier(Quantifier),
    Sum,
    Comprehension,
}

impl Binary {
    pub const PRODUCT: Self = Self::Product(Multiplicity::Set, Multiplicity::Set);
}

impl Quantifier {
    /// What the keyword means in a declaration or on an arrow.
    pub fn multiplicity(self) -> Option<Multiplicity> {
        match self {
            Self::All | Self::No => None,
            Self::Some => Some(Multiplicity::Some),
            Self::Lone => Some(Multiplicity::Lone),
            Self::One => Some(Multiplicity::One),
        }
    }
}

impl Multiplicity {
    /// The test that the multiplicity imposes.
    pub fn test(self) -> Option<Quantifier> {
        match self {
            Self::Set => None,
            Self::One => Some(Quantifier::One),
            Self::Lone => Some(Quantifier::Lone),
            Self::Some => Some(Quantifier::Some),
        }
    }
}

impl Decl {
    pub fn new(names: Vec<Name>, bound: Expr) -> Self {
        Self { names, bound, mutable: false, private: false, disjoint: false, disjoint_images: false, defined: false }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        let mut expr = Self { kind, span, height: 0 };
        let mut height = 0;
        expr.for_each_child(|child| height = height.max(child.height));
        // Each bound variable is one level of recursion for whoever enumerates the bindings.
        let variables = match &expr.kind {
            ExprKind::Bind(_, decls, _) => decls.iter().map(|decl| decl.names.len() as u32).sum(),
            _ => 1,
        };
        expr.height = height + variables;
        expr
    }

    /// The mark that this is, with or without its braces.
    pub fn as_mark(&self) -> Option<&Mark> {
        match &self.kind {
            ExprKind::Mark(mark) => Some(mark),
            ExprKind::List(List::Block, items) if items.len() == 1 => items[0].as_mark(),
            _ => None,
        }
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match &self.kind {
            Number(_) | String(_) | Name(_) | GlobalName(_) | Builtin(_) => {}
            Unary(_, operand) | Counted(_, operand) | Verbatim(_, operand) => visit(operand),
            Binary(_, left, right) | Let(_, left, right) => [&**left, right].into_iter().for_each(visit),
            List(_, items) => items.iter().for_each(visit),
            IfElse(parts) => parts.iter().for_each(visit),
            Apply(target, arguments) => [&**target].into_iter().chain(arguments).for_each(visit),
            Bind(_, decls, body) => decls.iter().map(|decl| &decl.bound).chain([&**body]).for_each(visit),
            Mark(mark) => visit(&mark.body),
        }
    }
}
