//! The tree of one file. Chains of operators and of `else if` are flat, so their length is not nesting.

use smallscope_core::Span;

#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub(crate) struct File<'a> {
    pub package: Name<'a>,
    pub imports: Vec<Import<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    pub functions: Vec<Function<'a>>,
}

pub(crate) struct Import<'a> {
    /// May be `.` or `_`.
    pub alias: Option<Name<'a>>,
    /// Without its quotes.
    pub path: Name<'a>,
}

impl<'a> Import<'a> {
    /// Without an alias, the name that a package of this path has by convention.
    pub fn local_name(&self) -> &'a str {
        let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let last_part = self.path.text.rsplit('/').find(|part| !is_version(part)).unwrap_or_default();
        let conventional = last_part.trim_start_matches("go-").split(['.', '-']).next().unwrap_or_default();
        self.alias.map_or(conventional, |alias| alias.text)
    }
}

pub(crate) enum Declaration<'a> {
    /// One group. A line without values repeats the last that has them.
    Constants(Vec<Values<'a>>),
    Variables(Values<'a>),
    Type(TypeDeclaration<'a>),
}

pub(crate) struct TypeDeclaration<'a> {
    pub name: Name<'a>,
    /// With their constraints.
    pub parameters: Vec<Fields<'a>>,
    pub definition: Expr<'a>,
    pub is_alias: bool,
}

pub(crate) struct Values<'a> {
    pub names: Vec<Name<'a>>,
    pub ty: Option<Expr<'a>>,
    pub values: Vec<Expr<'a>>,
}

pub(crate) struct Function<'a> {
    pub name: Name<'a>,
    pub receiver: Option<Fields<'a>>,
    /// With their constraints.
    pub type_parameters: Vec<Fields<'a>>,
    pub signature: Signature<'a>,
    pub body: Option<Block<'a>>,
    /// From its name to its closing brace.
    pub span: Span,
}

pub(crate) struct Signature<'a> {
    pub parameters: Vec<Fields<'a>>,
    pub results: Vec<Fields<'a>>,
    pub is_variadic: bool,
}

/// Parameters, fields or a method of one type. Without names: one unnamed parameter, or an embedded type.
pub(crate) struct Fields<'a> {
    pub names: Vec<Name<'a>>,
    pub ty: Expr<'a>,
}

pub(crate) struct Expr<'a> {
    pub kind: Box<ExprKind<'a>>,
    pub span: Span,
}

impl<'a> Expr<'a> {
    pub fn as_name(&self) -> Option<Name<'a>> {
        match *self.kind {
            ExprKind::Name(text) => Some(Name { text, span: self.span }),
            _ => None,
        }
    }

    /// The name of `T`, `*T`, `T[U]` or `package.T`.
    pub fn type_name(&self) -> Option<Name<'a>> {
        match &*self.kind {
            ExprKind::Unary("*", target) | ExprKind::Instance(target, _) => target.type_name(),
            ExprKind::Selector(_, name) => Some(*name),
            _ => self.as_name(),
        }
    }
}

pub(crate) enum ExprKind<'a> {
    Name(&'a str),
    /// As it is written.
    Number(&'a str),
    Rune(u32),
    String(Vec<u8>),
    /// The type is left out inside another literal.
    Composite(Option<Expr<'a>>, Vec<Element<'a>>),
    Function(Signature<'a>, Block<'a>),
    Selector(Expr<'a>, Name<'a>),
    /// Also an instance with one type argument, where only name resolution can tell.
    Index(Expr<'a>, Expr<'a>),
    /// Something generic, and its type arguments.
    Instance(Expr<'a>, Vec<Expr<'a>>),
    Slice(Expr<'a>, [Option<Expr<'a>>; 3]),
    /// Without a type: `x.(type)`.
    Assertion(Expr<'a>, Option<Expr<'a>>),
    Call(Call<'a>),
    Unary(&'a str, Expr<'a>),
    /// Operators apply from left to right.
    Chain(Expr<'a>, Vec<(&'a str, Expr<'a>)>),
    /// Without a length: `[...]T`.
    ArrayType(Option<Expr<'a>>, Expr<'a>),
    SliceType(Expr<'a>),
    MapType(Expr<'a>, Expr<'a>),
    ChannelType(Direction, Expr<'a>),
    FunctionType(Signature<'a>),
    /// With their tags.
    StructType(Vec<(Fields<'a>, Vec<u8>)>),
    InterfaceType(Vec<Fields<'a>>),
    /// `A | B` in a constraint.
    Union(Vec<Expr<'a>>),
    /// `~T`
    Underlying(Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Both,
    Send,
    Receive,
}

pub(crate) struct Element<'a> {
    pub key: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

pub(crate) struct Call<'a> {
    pub callee: Expr<'a>,
    pub arguments: Vec<Expr<'a>>,
    /// Whether the last argument is followed by `...`.
    pub spreads: bool,
}

pub(crate) type Block<'a> = Vec<Stmt<'a>>;

pub(crate) struct Stmt<'a> {
    pub kind: Box<StmtKind<'a>>,
    pub span: Span,
}

pub(crate) enum StmtKind<'a> {
    Declare(Vec<Declaration<'a>>),
    Expr(Expr<'a>),
    Send(Expr<'a>, Expr<'a>),
    Assign(Assignment<'a>),
    /// `x op= y`, or without a right side `x++` and `x--`.
    Update(Expr<'a>, &'a str, Option<Expr<'a>>),
    Go(Call<'a>),
    Defer(Call<'a>),
    Return(Vec<Expr<'a>>),
    Break(Option<Name<'a>>),
    Continue(Option<Name<'a>>),
    Goto(Name<'a>),
    Fallthrough,
    Labelled(Name<'a>, Stmt<'a>),
    Block(Block<'a>),
    If(Vec<Branch<'a>>, Block<'a>),
    For(Loop<'a>),
    /// The one value of the assignment is what is ranged over.
    Range(Assignment<'a>, Block<'a>),
    Switch {
        init: Option<Stmt<'a>>,
        tag: Option<Expr<'a>>,
        clauses: Vec<Clause<'a, Vec<Expr<'a>>>>,
    },
    TypeSwitch {
        init: Option<Stmt<'a>>,
        name: Option<Name<'a>>,
        subject: Expr<'a>,
        clauses: Vec<Clause<'a, Vec<Expr<'a>>>>,
    },
    Select(Vec<Clause<'a, Stmt<'a>>>),
}

pub(crate) struct Assignment<'a> {
    pub targets: Vec<Expr<'a>>,
    pub values: Vec<Expr<'a>>,
    /// `:=`
    pub defines: bool,
}

pub(crate) struct Branch<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Expr<'a>,
    pub body: Block<'a>,
}

pub(crate) struct Loop<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Option<Expr<'a>>,
    pub post: Option<Stmt<'a>>,
    pub body: Block<'a>,
}

pub(crate) struct Clause<'a, Case> {
    /// `None` for `default`.
    pub case: Option<Case>,
    pub keyword: Span,
    pub body: Block<'a>,
}
