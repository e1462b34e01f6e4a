//! The typed model: every name resolved, every macro expanded, every declaration's constraint written as a fact.

mod building;
mod expr;
mod modules;
mod timing;
mod types;
mod typing;

use std::ops::Index;
use std::sync::Arc;

pub use expr::{Bindings, Expr, Op, VariableGroup};
pub use modules::Module;
use smallscope_alloy_syntax::ast::{self, SigQualifiers};
use smallscope_core::{FileId, Sources, Span, id_type};
pub use timing::{Reach, Timing};
pub use types::Type;
pub use typing::TypeError;

id_type!(pub SigId);
id_type!(pub FieldId);
id_type!(pub FunctionId);
id_type!(pub VariableId);
id_type!(pub ExprId);
id_type!(pub BindingsId);
id_type!(pub TextId);
id_type!(pub MarkId);

/// The file that was asked for, as opposed to those it opens.
pub const ROOT_FILE: FileId = FileId::from_index(0);

impl SigId {
    pub const UNIV: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const SEQ_INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const NONE: Self = Self(4);

    pub fn is_builtin(self) -> bool {
        self <= Self::NONE
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub sources: Sources,
    /// The root file's syntax.
    pub syntax: Arc<ast::Module>,
    /// The modules that are the user's own and not the library's, the root first.
    pub modules: Vec<Module>,
    pub sigs: Vec<Sig>,
    pub fields: Vec<Field>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// Operands come before the expressions that use them.
    pub exprs: Vec<Expr>,
    pub bindings: Vec<Bindings>,
    /// String literals, quotes included.
    pub texts: Vec<String>,
    pub facts: Vec<Formula>,
    pub assertions: Vec<Formula>,
    pub commands: Vec<Command>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct Sig {
    pub name: String,
    /// The aliases that lead to its module from the root, each followed by `/`.
    pub path: String,
    pub span: Span,
    pub qualifiers: SigQualifiers,
    pub kind: SigKind,
    /// The signatures that extend it, in declaration order.
    pub children: Vec<SigId>,
    pub ty: Type,
    /// It is the argument of an `exactly` module parameter.
    pub always_exact: bool,
    pub is_meta: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SigKind {
    /// `univ` and `none`.
    Extreme,
    /// A top-level signature extends `univ`.
    Extends(SigId),
    Subset {
        parents: Vec<SigId>,
        whole: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub span: Span,
    pub sig: SigId,
    pub ty: Type,
    pub private: bool,
    pub mutable: bool,
    /// The atom of `sig` that `bound` speaks of.
    pub this: VariableId,
    pub bound: ExprId,
    /// `f = e`: the bound is the value.
    pub defined: bool,
}

/// A `fun`, or a `pred` if it has no result.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub path: String,
    pub span: Span,
    pub private: bool,
    pub parameters: Vec<VariableId>,
    /// How the parameters are declared, which matters only to `run`.
    pub declarations: (BindingsId, Vec<ExprId>),
    pub result: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: Type,
}

/// A fact or an assertion.
#[derive(Clone, Debug)]
pub struct Formula {
    pub name: String,
    pub body: ExprId,
    /// It comes from a declaration or a signature's fact, so in a trace it holds in every state.
    pub invariant: bool,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub label: String,
    pub span: Span,
    pub is_check: bool,
    /// What an instance must satisfy beside the facts: for a `check`, the negated assertion.
    pub goal: ExprId,
    pub scope: Scope,
    pub expect: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub overall: Option<u32>,
    pub sigs: Vec<SigScope>,
    pub bit_width: Option<u32>,
    pub longest_sequence: Option<u32>,
    pub strings: Option<u32>,
    /// The least and the greatest number of states; `u32::MAX` for no limit.
    pub steps: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SigScope {
    pub sig: SigId,
    pub size: u32,
    pub exact: bool,
    /// Of a range such as `2..5 A`, which starts at `size`.
    pub growth: Option<Growth>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Growth {
    /// `u32::MAX` for no limit.
    pub most: u32,
    pub increment: u32,
}

/// A marked expression. A mark inside a mark is none.
#[derive(Clone, Debug)]
pub struct Mark {
    /// The span of `#m#(..)`.
    pub header: Span,
    pub body: ExprId,
    /// The variables in scope, outermost first.
    pub scope: Vec<VariableId>,
    /// The name of the paragraph that holds it.
    pub paragraph: String,
    /// Inside a signature's fact, where a bare field name means `this.field`.
    pub in_sig: Option<SigId>,
}

macro_rules! indexed_by {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

indexed_by!(
    SigId => sigs: Sig, FieldId => fields: Field, FunctionId => functions: Function, ExprId => exprs: Expr,
    VariableId => variables: Variable, BindingsId => bindings: Bindings, TextId => texts: String, MarkId => marks: Mark
);

impl Scope {
    /// The range of `steps`, or its default.
    pub fn states(&self) -> (u32, u32) {
        self.steps.unwrap_or((1, 10))
    }

    pub fn grows(&self) -> bool {
        self.sigs.iter().any(|each| each.growth.is_some())
    }
}

impl Sig {
    pub fn label(&self) -> String {
        format!("{}{}", self.path, self.name)
    }

    pub fn parent(&self) -> Option<SigId> {
        match self.kind {
            SigKind::Extends(parent) => Some(parent),
            _ => None,
        }
    }

    pub fn is_top_level(&self) -> bool {
        self.parent() == Some(SigId::UNIV)
    }
}

impl Model {
    /// The declared signatures, without the built-in ones.
    pub fn declared_sigs(&self) -> impl Iterator<Item = SigId> + use<> {
        (SigId::NONE.index() + 1..self.sigs.len()).map(SigId::from_index)
    }

    pub fn field_ids(&self) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.fields.len()).map(FieldId::from_index)
    }

    /// `sig` and the signatures that it extends, nearest first, up to `univ`.
    pub fn ancestors(&self, sig: SigId) -> impl Iterator<Item = SigId> {
        std::iter::successors(Some(sig), |&each| self[each].parent())
    }

    /// Whether every atom of `sig` is in `other` by declaration.
    pub fn is_within(&self, sig: SigId, other: SigId) -> bool {
        sig == other
            || match &self[sig].kind {
                SigKind::Extreme => sig == SigId::NONE,
                SigKind::Extends(parent) => self.is_within(*parent, other),
                SigKind::Subset { parents, .. } => parents.iter().all(|&parent| self.is_within(parent, other)),
            }
    }

    /// Every expression that evaluating `roots` may reach, through calls and defined fields, each once.
    pub fn reachable(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let mut seen = vec![false; self.exprs.len()];
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                found.push(id);
                pending.extend(self[id].operands.iter().copied().chain(self.definition(self[id].op)));
            }
        }
        found
    }

    /// The expression that a call or a defined field stands for.
    pub fn definition(&self, op: Op) -> Option<ExprId> {
        match op {
            Op::Call(function) => Some(self[function].body),
            Op::Field(field) if self[field].defined => Some(self[field].bound),
            _ => None,
        }
    }

    /// Whether the treatment of overflow can matter to a command.
    pub fn has_numbers(&self, command: &Command) -> bool {
        self.reachable_from(command).iter().any(|&id| self[id].op.is_arithmetic() || self[id].ty == Type::int())
    }

    /// Every expression that a command may evaluate.
    pub fn reachable_from(&self, command: &Command) -> Vec<ExprId> {
        let defined = self.fields.iter().filter(|field| field.defined).map(|field| field.bound);
        self.reachable(self.facts.iter().map(|fact| fact.body).chain(defined).chain([command.goal]))
    }
}
