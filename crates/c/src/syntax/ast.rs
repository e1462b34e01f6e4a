use std::ops::Index;

use smallscope_core::{Span, id_type};

use super::types::{Bits, TypeId, Types};
use crate::code::{Atomic, Intrinsic};
use crate::integer::Operator;

id_type!(pub(crate) VariableId);
id_type!(pub(crate) FunctionId);
id_type!(pub(crate) StatementId);
id_type!(pub(crate) LabelId);

/// The library and all of the program's files, linked.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub types: Types,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Each comes after those inside it.
    pub statements: Vec<Statement>,
    /// The statement of each label.
    pub labels: Vec<Option<StatementId>>,
    /// Whether it has the names of SV-COMP's programs, in which `abort` only ends a run.
    pub follows_sv_comp: bool,
}

impl Unit {
    /// The program's own, or else the library's.
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        let position = self.functions.iter().rposition(|function| function.name == name && function.body.is_some());
        position.map(FunctionId::from_index)
    }

    pub fn library_function(&self, name: &str) -> FunctionId {
        let position = self.functions.iter().position(|function| function.name == name);
        FunctionId::from_index(position.expect("the library has it"))
    }
}

impl Index<VariableId> for Unit {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl Index<FunctionId> for Unit {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }
}

impl Index<StatementId> for Unit {
    type Output = Statement;

    fn index(&self, id: StatementId) -> &Statement {
        &self.statements[id.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Local,
    Static,
    PerThread,
    /// A string literal.
    Text,
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Empty if the program has no name for it.
    pub name: String,
    pub ty: TypeId,
    pub span: Span,
    pub storage: Storage,
    pub is_pointed_at: bool,
    /// Not if it is only ever `extern`.
    pub is_defined: bool,
    /// The value of a `const` integer.
    pub constant: Option<i64>,
    /// Unless it is local.
    pub initial: Vec<Item>,
    /// Of a string literal, with the final zero.
    pub text: Vec<u8>,
}

/// One part of an initialiser.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub offset: u64,
    pub bits: Option<Bits>,
    /// A scalar, a record, or a string literal that fills an array.
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub ty: TypeId,
    /// Of its name, and of the first token of its definition.
    pub span: Span,
    pub start: Span,
    pub parameters: Vec<VariableId>,
    pub body: Option<StatementId>,
    /// Whether a `goto` or a `switch` in it can skip a declaration.
    pub has_jumps: bool,
    pub is_constructor: bool,
    /// The library's function of the same name, which stands in if this one is only declared.
    pub fallback: Option<FunctionId>,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// The first of the statements inside it, or else itself.
    pub first: StatementId,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Empty,
    Expression(Expr),
    Declaration(Vec<Definition>),
    Block(Vec<StatementId>),
    /// With each `else if`.
    If(Vec<(Condition, StatementId)>, Option<StatementId>),
    Loop(Box<Loop>),
    Switch(Condition, StatementId, Vec<Case>),
    /// Also a `case`.
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub variable: VariableId,
    /// What an initialiser leaves out is zero.
    pub items: Option<Vec<Item>>,
    /// Its size in bytes.
    pub size: Expr,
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
pub(crate) struct Case {
    /// The least and the greatest. Absent for `default`.
    pub values: Option<(i64, i64)>,
    pub label: LabelId,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
}

/// A place that is used as an operand is read. The value of a record is the address of a place that holds it.
#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// As a register holds it.
    Constant(i64),
    Variable(VariableId),
    Function(FunctionId),
    Dereference(Box<Expr>),
    /// By its offset.
    Member(Box<Expr>, u64, Option<Bits>),
    /// Of an array, by its index. The index is checked against the bound, if there is one.
    Element(Box<Expr>, Box<Expr>, Option<u64>),
    /// A compound literal.
    Literal(Box<Definition>),
    Address(Box<Expr>),
    Convert(Box<Expr>),
    /// In the type of the left operand.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// A pointer, and the bytes to add to it.
    Offset(Box<Expr>, Box<Expr>),
    /// `?:`, and also `&&` and `||`.
    Select(Box<[Expr; 3]>),
    Comma(Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// `+=` and the like, `++` and `--`. It is computed in the type `within`; a pointer's operand is in bytes.
    Update {
        target: Box<Expr>,
        operator: Operator,
        operand: Box<Expr>,
        within: TypeId,
        gives_old_value: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    Intrinsic(Intrinsic, Vec<Expr>),
    /// On a value of this type, with the operands that [`Atomic`] names.
    Atomic(Atomic, TypeId, Vec<Expr>),
    /// The address of the arguments that stand for `...`.
    Rest,
    /// A block in parentheses.
    Statements(StatementId),
    /// What cannot be run, as in "line 3 …".
    Unmodelled(String),
}

impl Expr {
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Variable(_) | Dereference(_) | Member(..) | Element(..) | Literal(_))
    }

    /// Calls `visit` with each operand. The statements of a block in parentheses are none.
    pub fn operands<'e>(&'e self, mut visit: impl FnMut(&'e Self)) {
        use ExprKind::*;
        match &self.kind {
            Constant(_) | Variable(_) | Function(_) | Rest | Statements(_) | Unmodelled(_) => {}
            Dereference(inner) | Member(inner, ..) | Address(inner) | Convert(inner) => visit(inner),
            Element(first, second, _)
            | Binary(_, first, second)
            | Offset(first, second)
            | Comma(first, second)
            | Assign(first, second)
            | Update { target: first, operand: second, .. } => [&**first, second].into_iter().for_each(visit),
            Literal(definition) => definition.values().for_each(visit),
            Select(parts) => parts.iter().for_each(visit),
            Call(callee, arguments) => [&**callee].into_iter().chain(arguments).for_each(visit),
            Intrinsic(_, arguments) | Atomic(_, _, arguments) => arguments.iter().for_each(visit),
        }
    }

    /// Without the conversions around it.
    pub fn bare(&self) -> &Self {
        if let ExprKind::Convert(inner) = &self.kind { inner.bare() } else { self }
    }

    /// The variable that a place is, or is a part of.
    pub fn root(&self) -> Option<VariableId> {
        match &self.kind {
            ExprKind::Variable(variable) => Some(*variable),
            ExprKind::Member(whole, ..) | ExprKind::Element(whole, ..) => whole.root(),
            _ => None,
        }
    }

    /// The function that it calls by name.
    pub fn callee(&self) -> Option<FunctionId> {
        match &self.kind {
            ExprKind::Call(callee, _) => match callee.kind {
                ExprKind::Function(function) => Some(function),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Definition {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().flatten().map(|item| &item.value)
    }
}

impl Statement {
    /// Its own, and not those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => vec![value],
            StatementKind::Declaration(definitions) => definitions.iter().flat_map(Definition::values).collect(),
            StatementKind::If(arms, _) => arms.iter().map(|(condition, _)| &condition.value).collect(),
            StatementKind::Loop(repetition) => {
                [&repetition.condition.value].into_iter().chain(&repetition.advance).collect()
            }
            StatementKind::Switch(condition, ..) => vec![&condition.value],
            _ => Vec::new(),
        }
    }

    /// Its own expressions, and all their operands.
    pub fn subexpressions(&self) -> Vec<&Expr> {
        let mut all = self.expressions();
        let mut next = 0;
        while let Some(&expr) = all.get(next) {
            expr.operands(|operand| all.push(operand));
            next += 1;
        }
        all
    }

    /// Those directly inside it.
    pub fn children(&self) -> Vec<StatementId> {
        match &self.kind {
            StatementKind::Block(statements) => statements.clone(),
            StatementKind::If(arms, otherwise) => arms.iter().map(|arm| arm.1).chain(*otherwise).collect(),
            StatementKind::Loop(repetition) => repetition.start.into_iter().chain([repetition.body]).collect(),
            StatementKind::Switch(_, body, _) => vec![*body],
            _ => Vec::new(),
        }
    }
}

impl Unit {
    /// A statement and all those inside it.
    pub fn within(&self, id: StatementId) -> impl Iterator<Item = StatementId> + use<> {
        (self[id].first.index()..=id.index()).map(StatementId::from_index)
    }

    pub fn encloses(&self, outer: StatementId, inner: StatementId) -> bool {
        (self[outer].first..=outer).contains(&inner)
    }

    pub fn expressions_within(&self, id: StatementId) -> impl Iterator<Item = &Expr> {
        self.within(id).flat_map(|inner| self[inner].subexpressions())
    }

    /// The name of the library's function that an expression calls, and its arguments.
    pub fn library_call<'e>(&self, expr: &'e Expr) -> Option<(&str, &'e [Expr])> {
        let ExprKind::Call(_, arguments) = &expr.kind else { return None };
        let function = &self[self.resolved(expr.callee()?)];
        (function.span.file == super::LIBRARY).then_some((&function.name, arguments))
    }

    /// The function that runs when this one is called.
    pub fn resolved(&self, id: FunctionId) -> FunctionId {
        self[id].fallback.filter(|_| self[id].body.is_none()).unwrap_or(id)
    }
}
