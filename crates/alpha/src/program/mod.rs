//! A program after type checking: symbols and clauses, with function calls flattened into goals.

mod goal;
mod reach;
mod samples;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_core::{Span, id_type};

pub(crate) use goal::{Goal, Term};
pub(crate) use reach::Reach;
pub(crate) use samples::{MOST_SAMPLES, Samples};
pub(crate) use types::{Type, TypeId, TypeInfo};

use crate::derive::Request;
use crate::syntax::{Expression, Grammar, Notation};
use crate::value::Builtin;

id_type!(pub(crate) Symbol);
id_type!(pub(crate) ClauseId);
id_type!(pub(crate) Local);

impl Symbol {
    pub const UNIT: Self = Self::from_index(0);
    pub const PAIR: Self = Self::from_index(1);
    pub const NIL: Self = Self::from_index(2);
    pub const CONS: Self = Self::from_index(3);
    pub const TRUE: Self = Self::from_index(4);
    pub const FALSE: Self = Self::from_index(5);
    /// Takes a name and a body.
    pub const ABSTRACT: Self = Self::from_index(6);
    /// Takes two names and a term.
    pub const SWAP: Self = Self::from_index(7);
    pub const SUBSTITUTE: Self = Self::from_index(8);
    /// These three are placeholders for derived functions. See `derive::substitution`.
    pub const SUBST: Self = Self::from_index(9);
    pub const SUBST_ALL: Self = Self::from_index(10);
    pub const INSTANTIATE: Self = Self::from_index(11);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Constructor,
    Predicate,
    /// A predicate with one more argument, the result.
    Function,
    /// Computed under `is`, and a constructor anywhere else.
    Builtin(Builtin),
}

#[derive(Clone, Debug)]
pub(crate) struct SymbolInfo {
    pub name: String,
    pub role: Role,
    pub arguments: Vec<Type>,
    pub result: Type,
    /// The names of the type parameters.
    pub parameters: Vec<String>,
    pub clauses: Vec<ClauseId>,
    /// How much of the bound one of its clauses uses.
    pub cost: u32,
    /// How many components were written in the declaration of its only argument, or else 0.
    pub width: usize,
    /// Whether `#context` declared it: a function that is also run backwards.
    pub is_context: bool,
}

impl SymbolInfo {
    pub fn new(name: String, role: Role, arguments: Vec<Type>, result: Type) -> Self {
        Self {
            name,
            role,
            arguments,
            result,
            parameters: Vec::new(),
            clauses: Vec::new(),
            cost: 1,
            width: 0,
            is_context: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LocalInfo {
    pub text: Arc<str>,
    pub ty: Type,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Variable,
    /// A `_`, or a variable that flattening made.
    Unnamed,
    Name,
}

/// The variables and names of one clause, query or check. Each quantifier binds one of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(pub Vec<LocalInfo>);

impl Scope {
    pub fn add(&mut self, text: &str, ty: Type, sort: Sort) -> Local {
        self.0.push(LocalInfo { text: text.into(), ty, sort });
        Local::from_index(self.0.len() - 1)
    }

    pub fn is_name(&self, local: Local) -> bool {
        self[local].sort == Sort::Name
    }
}

impl std::ops::Index<Local> for Scope {
    type Output = LocalInfo;

    fn index(&self, local: Local) -> &LocalInfo {
        &self.0[local.index()]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub symbol: Symbol,
    pub head: Vec<Term>,
    pub body: Goal,
    pub scope: Scope,
    /// Absent if the clause was derived, not written.
    pub span: Option<Span>,
}

/// The user's clauses as they were typed, for changing them and for setting them as rules.
#[derive(Default)]
pub(crate) struct Written {
    /// Empty unless the input asks to keep the syntax.
    pub clauses: Vec<WrittenClause>,
    pub grammars: Vec<Grammar>,
}

pub(crate) struct WrittenClause {
    pub span: Span,
    pub expression: Expression,
    /// The type of each term in it.
    pub types: Vec<(Span, Type)>,
    pub scope: Scope,
}

impl WrittenClause {
    /// Only the variables that thread the text through a grammar rule have a space in them.
    pub fn is_grammar_rule(&self) -> bool {
        self.scope.0.iter().any(|local| local.text.contains(' '))
    }
}

/// The claim of a check: in every case in which the hypotheses hold, so does the conclusion.
#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub scope: Scope,
    /// Each has the whole bound to itself. The last ones compute the function calls in the conclusion.
    pub hypotheses: Vec<Goal>,
    /// Where each hypothesis was written, unless the property was derived.
    pub origins: Vec<Origin>,
    pub conclusion: Goal,
    /// The user's variables in the conclusion, which generators ground.
    pub generated: Vec<Local>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Origin {
    pub span: Span,
    pub is_in_conclusion: bool,
}

#[derive(Clone)]
pub(crate) struct Definitions {
    pub types: Vec<TypeInfo>,
    pub symbols: Vec<SymbolInfo>,
    pub clauses: Vec<Clause>,
    pub derived: FxHashMap<Request, Symbol>,
    pub notation: Notation,
}

impl Definitions {
    pub fn new() -> Self {
        let derived = Default::default();
        let notation = Default::default();
        let mut new = Self { types: TypeInfo::built_in(), symbols: Vec::new(), clauses: Vec::new(), derived, notation };
        let a = Type::Parameter(0);
        let b = Type::Parameter(1);
        let list = Type::list(a.clone());
        // In the order of the constants of `Symbol`.
        for (name, arguments, result) in [
            ("()", vec![], Type::simple(TypeId::UNIT)),
            (",", vec![a.clone(), b.clone()], Type::pair(a.clone(), b.clone())),
            ("[]", vec![], list.clone()),
            ("::", vec![a.clone(), list.clone()], list),
            ("true", vec![], Type::simple(TypeId::BOOL)),
            ("false", vec![], Type::simple(TypeId::BOOL)),
            ("\\", vec![a.clone(), b.clone()], Type::abstraction(a.clone(), b)),
            ("~", vec![], a.clone()),
        ] {
            new.add_symbol(SymbolInfo::new(name.to_owned(), Role::Constructor, arguments, result));
        }
        new.add_symbol(SymbolInfo::new("/".to_owned(), Role::Builtin(Builtin::Substitute), Vec::new(), a));
        let [within, name, by] = [0, 1, 2].map(Type::Parameter);
        let pair = Type::pair(name.clone(), by.clone());
        for (text, argument) in [
            ("<subst>", Type::pair(within.clone(), pair.clone())),
            ("<subst>", Type::pair(within.clone(), Type::list(pair))),
            ("<instantiate>", Type::pair(Type::abstraction(name, within.clone()), by)),
        ] {
            let info = SymbolInfo::new(text.to_owned(), Role::Function, vec![argument], within.clone());
            new.add_symbol(SymbolInfo { parameters: ["A", "N", "B"].map(str::to_owned).into(), ..info });
        }
        new
    }

    pub fn add_symbol(&mut self, info: SymbolInfo) -> Symbol {
        let symbol = Symbol::from_index(self.symbols.len());
        if let (Role::Constructor, Type::Apply(result, _)) = (info.role, &info.result) {
            self.types[result.index()].constructors.push(symbol);
        }
        self.symbols.push(info);
        symbol
    }

    pub fn add_clause(&mut self, clause: Clause) {
        self.symbols[clause.symbol.index()].clauses.push(ClauseId::from_index(self.clauses.len()));
        self.clauses.push(clause);
    }
}

impl std::ops::Index<Symbol> for Definitions {
    type Output = SymbolInfo;

    fn index(&self, symbol: Symbol) -> &SymbolInfo {
        &self.symbols[symbol.index()]
    }
}

impl std::ops::Index<ClauseId> for Definitions {
    type Output = Clause;

    fn index(&self, clause: ClauseId) -> &Clause {
        &self.clauses[clause.index()]
    }
}
