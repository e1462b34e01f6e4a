//! Checked code. Every name is resolved, every expression has its type, and every `if`, `for` and `switch` is jumps.
//!
//! A value that is assigned, passed or compared may have another type than its place, if it is assignable to that.

use smallscope_core::{Diagnostic, Span, id_type};

use super::constant::Constant;
use crate::program::{MemberName, Operator, TypeId};

id_type!(
    /// A function or a method of some package.
    pub(super) DeclaredId
);
id_type!(
    /// What gives one package-level variable its value, or several theirs by one call.
    pub(super) InitialiserId
);
id_type!(pub(super) VariableId);
id_type!(pub(super) LabelId);

#[derive(Clone, Copy)]
pub(super) struct Global {
    pub initialiser: InitialiserId,
    pub index: usize,
}

/// A declaration that has code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Function(DeclaredId),
    Initialiser(InitialiserId),
}

/// The code of an [`Item`]. Its literals share its variables and labels.
pub(super) struct Body {
    pub function: Function,
    pub variables: Vec<Variable>,
    pub references: Vec<Item>,
    /// The greatest constant that bounds a loop.
    pub greatest_bound: Option<(i64, Span)>,
}

/// Also one that the checker has made up to hold a value.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub ty: TypeId,
    pub declaration: Span,
}

pub(super) struct Function {
    pub span: Span,
    /// A receiver comes first.
    pub parameters: Vec<VariableId>,
    pub results: Vec<VariableId>,
    /// The calls that the bodies of its loops over functions have deferred: a `[]func()`.
    pub postponed: Option<VariableId>,
    /// It returns by getting to their end.
    pub statements: Block,
}

pub(super) type Block = Vec<Stmt>;

pub(super) struct Stmt {
    pub kind: Box<StmtKind>,
    pub span: Span,
}

pub(super) enum StmtKind {
    /// With its zero value.
    Declare(VariableId),
    Assign(Vec<Target>, Values),
    Update(Expr, Link),
    Evaluate(Expr),
    Send(Expr, Expr),
    Go(Postponed),
    /// In a loop over a function, with the variable that [collects](Function::postponed) the call.
    Defer(Postponed, Option<VariableId>),
    Label(LabelId),
    Jump(LabelId),
    JumpIf {
        condition: Expr,
        is: bool,
        target: LabelId,
    },
    Block(Block),
    /// From one round of a three-clause loop to the next.
    Step {
        /// The variables of which each round has its own copy.
        renewed: Vec<VariableId>,
        has_condition: bool,
        post: Block,
    },
    Range(Range),
    /// A range over a function. The variable says whether the loop has been left, and for where.
    Iterate(Range, VariableId),
    Select(Vec<Case>),
    /// What cannot be modelled. It matters only if a run gets to it.
    Refused(Diagnostic),
}

pub(super) enum Target {
    Blank,
    New(VariableId),
    Place(Expr),
}

impl Target {
    pub fn declared(&self) -> Option<VariableId> {
        if let Self::New(variable) = self { Some(*variable) } else { None }
    }
}

/// The right side of an assignment, or the arguments of a call.
#[derive(Default)]
pub(super) struct Values {
    /// An expression with several values, and the variables through which `list` gets them.
    pub source: Option<(Expr, Vec<VariableId>)>,
    pub list: Vec<Expr>,
}

pub(super) struct Postponed {
    pub call: Call,
    /// The last name in the callee, if any.
    pub name: Option<String>,
}

pub(super) struct Range {
    pub subject: Expr,
    /// What a round gives. The second is left out if nothing takes it, except from a function.
    pub variables: Vec<VariableId>,
    pub body: Block,
}

pub(super) struct Case {
    pub communication: Communication,
    pub target: LabelId,
    pub span: Span,
}

pub(super) enum Communication {
    Send(Expr, Expr),
    /// With the variables that get the value, and whether it had been sent.
    Receive(Expr, [VariableId; 2]),
    Default,
}

pub(super) struct Expr {
    pub kind: Box<ExprKind>,
    pub ty: TypeId,
    pub span: Span,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: TypeId, span: Span) -> Self {
        Self { kind: Box::new(kind), ty, span }
    }

    /// Its value, if it is a constant in Go's sense: `nil` is none.
    pub fn constant(&self) -> Option<&Constant> {
        match &*self.kind {
            ExprKind::Constant(value) if *value != Constant::Nil => Some(value),
            _ => None,
        }
    }
}

pub(super) enum ExprKind {
    Constant(Constant),
    Variable(VariableId),
    Global(Global),
    /// With its type arguments.
    Function(DeclaredId, Vec<TypeId>),
    Literal(Function),
    /// A struct, an array or a slice: the parts that are given, each with its index.
    Composite(Vec<(u32, Expr)>),
    Map(Vec<(Expr, Expr)>),
    /// Of a struct, by index.
    Field(Expr, usize),
    /// Which method that is may depend on type arguments.
    Method {
        receiver: Expr,
        name: MemberName,
        takes_address: bool,
    },
    /// `T.Method`
    MethodExpression(TypeId, MemberName),
    Index(Expr, Expr),
    Slice(Expr, [Option<Expr>; 3]),
    Dereference(Expr),
    /// Of what is addressable, or of a composite literal.
    Address(Expr),
    Receive(Expr),
    Assertion(Expr),
    /// A receive, an assertion or an entry of a map, and whether there was one.
    WithSuccess(Expr),
    /// The test of a type switch. The type may be that of `nil`.
    HasType(Expr, TypeId),
    /// What an interface holds that has passed such a test.
    Unwrap(Expr),
    Conversion(Expr),
    Unary(Unary, Expr),
    /// Operators apply from left to right.
    Chain(Expr, Vec<Link>),
    Call(Call),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unary {
    /// `+`
    Keep,
    Negate,
    Complement,
    Not,
}

pub(super) struct Link {
    pub operation: Operation,
    pub operand: Expr,
    /// Of the chain up to here.
    pub ty: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Compute(Operator),
    Shift(Operator),
    Compare(Operator),
    /// `>` and `>=`, as `<` and `<=` with the operands exchanged.
    CompareReversed(Operator),
    /// `||` and `&&`, with the value on the left that decides.
    ShortCircuit(bool),
}

pub(super) struct Call {
    pub callee: Callee,
    pub arguments: Values,
    /// Whether the last argument is followed by `...`.
    pub spreads: bool,
}

impl Call {
    pub fn can_be_statement(&self) -> bool {
        use Predeclared::*;
        matches!(self.callee, Callee::Function(_) | Callee::Predeclared(Clear | Close | Copy | Delete))
    }
}

pub(super) enum Callee {
    Function(Expr),
    Predeclared(Predeclared),
}

/// `panic`, `recover`, `print` and `println` are functions of the library.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Predeclared {
    Append,
    Cap,
    Clear,
    Close,
    Complex,
    Copy,
    Delete,
    Imag,
    Len,
    /// The arguments are its sizes.
    Make,
    Max,
    Min,
    /// The argument, if there is one, is the value.
    New,
    Real,
}
