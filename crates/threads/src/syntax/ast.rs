use std::hash::BuildHasher;
use std::ops::{Index, Range};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, Span, id_type};

use smallscope_c::integer::{Int, Operator};

id_type!(pub(crate) VariableId);
id_type!(pub(crate) StatementId);
id_type!(pub(crate) StructId);

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub structs: Vec<Struct>,
    pub statements: Vec<Statement>,
    /// Globals and static locals.
    pub statics: Vec<Definition>,
    /// A hash of each token.
    pub tokens: Vec<u64>,
    /// The functions that are declared apart from a definition.
    pub prototypes: FxHashSet<String>,
    /// The functions of headers that could not be read, each with the reason.
    pub unreadable: FxHashMap<String, Diagnostic>,
    /// The rest is about the given file. The offset of its first token.
    pub start: usize,
    pub directives: Vec<Span>,
    /// Whether sections are spelt `beginAtomic` rather than `atomicBegin`.
    pub spells_begin_first: bool,
}

pub(crate) fn hash_token(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

impl Index<StatementId> for Unit {
    type Output = Statement;

    fn index(&self, id: StatementId) -> &Statement {
        &self.statements[id.index()]
    }
}

impl Index<VariableId> for Unit {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl Unit {
    /// How many scalars a value of the type consists of.
    pub fn size(&self, of: &Type) -> usize {
        match of {
            Type::Array(element, length) => self.size(element).saturating_mul(*length),
            Type::Struct(id) => self.structs[id.index()].size,
            _ => 1,
        }
    }

    /// How the scalar is stored that a value of the type begins with.
    pub fn first_scalar(&self, of: &Type) -> Option<Int> {
        match of {
            Type::Array(element, _) => self.first_scalar(element),
            Type::Struct(id) => self.first_scalar(&self.structs[id.index()].fields.first()?.1),
            _ => of.int(),
        }
    }

    /// How many types lie one inside the other.
    pub fn depth(&self, of: &Type) -> usize {
        match of {
            Type::Array(inner, _) | Type::Pointer(inner) | Type::Function(inner) => 1 + self.depth(inner),
            Type::Struct(id) => self.structs[id.index()].depth,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    Int(Int),
    /// Holds 0, or its owner's number plus one.
    Mutex,
    /// Holds one bit per waiting thread.
    Condition,
    Pointer(Box<Type>),
    Array(Box<Type>, usize),
    Struct(StructId),
    /// By its result.
    Function(Box<Type>),
}

impl Type {
    pub const INT: Self = Self::Int(Int::INT);

    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }

    /// How a scalar is stored.
    pub fn int(&self) -> Option<Int> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Mutex | Self::Condition | Self::Pointer(_) => Some(Int::LONG),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Struct {
    /// Empty until the struct is defined.
    pub fields: Vec<(String, Type)>,
    pub size: usize,
    pub depth: usize,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub is_assigned: bool,
    pub is_pointed_at: bool,
    /// Not if it is only ever `extern`.
    pub is_defined: bool,
    /// The value of a `const` integer.
    pub constant: Option<i64>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub span: Span,
    /// The last token of its definition.
    pub end: Span,
    pub result: Type,
    pub parameters: Vec<VariableId>,
    pub body: StatementId,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub variable: VariableId,
    pub value: Option<Initializer>,
}

#[derive(Debug)]
pub(crate) enum Initializer {
    Value(Expr),
    /// Each item with the field that it names, if any.
    List(Vec<(Option<String>, Initializer)>, Span),
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// Its part of `Unit::tokens`.
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Empty,
    Expression(Expr),
    /// `names` has the hash of every name that it brings into scope.
    Declaration {
        definitions: Vec<Definition>,
        names: Vec<u64>,
    },
    Block(Vec<StatementId>, Bracket),
    If(Condition, StatementId, Option<StatementId>),
    Loop(Loop),
    Switch(Condition, StatementId),
    /// Without a value, `default`.
    Case(Option<i64>),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bracket {
    Braces,
    Atomic,
    NoReorder,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub value: Expr,
    /// With its keyword and parentheses.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub start: Option<StatementId>,
    pub condition: Condition,
    pub advance: Option<Expr>,
    pub body: StatementId,
    pub tests_first: bool,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Number(i64, Int),
    /// A string literal, and whether it has `%s` in it.
    Text(bool),
    Variable(VariableId),
    /// Not a variable: a function, which may be defined later, or `nondet`.
    Name(String),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `?:`, and also `&&` and `||`.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    /// `=`, `+=` and the like, `++` and `--`.
    Assign {
        target: Box<Expr>,
        operator: Option<Operator>,
        value: Box<Expr>,
        gives_old_value: bool,
    },
    Cast(Type, Box<Expr>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, String),
    Call(Box<Expr>, Vec<Expr>),
}

impl Expr {
    pub fn is_zero(&self) -> bool {
        matches!(self.kind, ExprKind::Number(0, _))
    }
}
