//! Checked trees to register code.
//!
//! Only what an entry or an initialiser reaches is lowered, and generic code once for each list of type arguments. Each
//! expression becomes an [`operand::Operand`], a typed place. Nothing is the user's error here, but a value may turn out
//! too large, or a type argument not modelled: then its statement is refused.

mod assignment;
mod builder;
mod builtins;
mod call;
mod complex;
mod conversion;
mod expression;
mod function;
mod globals;
mod intrinsics;
mod iterators;
mod literal;
mod loops;
mod methods;
mod operand;
mod operators;
mod start;
mod statement;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use builder::Builder;
use globals::Layout;
use methods::MethodTables;
use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};
pub(super) use start::lower;

use super::check::Checker;
use super::escape::Escapes;
use super::tree::{DeclaredId, InitialiserId, Item, Variable};
use crate::fault::Fault;
use crate::load::Origin;
use crate::program::{Bindings, Function, FunctionId, TypeId, Types};

/// An item that is being lowered, with its type arguments.
struct Instance {
    /// `None` for code that no item has.
    id: Option<FunctionId>,
    origin: Origin,
    bindings: Bindings,
    variables: Vec<Variable>,
    escapes: Escapes,
}

impl Instance {
    fn outside() -> Self {
        Self {
            id: None,
            origin: Origin::Model,
            bindings: Vec::new(),
            variables: Vec::new(),
            escapes: Escapes::default(),
        }
    }
}

struct Lowerer<'a> {
    checker: Checker<'a>,
    instance: Instance,
    /// That of the innermost function.
    builder: Builder,

    /// What is used but not yet lowered, with its type arguments.
    queue: VecDeque<(FunctionId, Item, Vec<TypeId>)>,
    function_ids: FxHashMap<(DeclaredId, Vec<TypeId>), FunctionId>,
    layouts: FxHashMap<InitialiserId, Layout>,
    tables: MethodTables,
    /// The number of each value that may be forgotten, by its expression and its word in that.
    forgettable: FxHashMap<(Span, u32), usize>,

    functions: Vec<Function>,
    strings: FxHashMap<Rc<[u8]>, usize>,
    sites: Vec<Span>,
    refusals: Vec<Diagnostic>,
    durations: BTreeSet<i64>,
    global_words: u32,
    classes: u32,
    observes_locks: bool,
}

impl<'a> Lowerer<'a> {
    fn new(checker: Checker<'a>) -> Self {
        Self {
            checker,
            instance: Instance::outside(),
            builder: Builder::outside(),
            queue: VecDeque::new(),
            function_ids: FxHashMap::default(),
            layouts: FxHashMap::default(),
            tables: MethodTables::default(),
            forgettable: FxHashMap::default(),
            functions: Vec::new(),
            strings: FxHashMap::from_iter([(Rc::default(), 0)]),
            sites: Vec::new(),
            refusals: Vec::new(),
            durations: BTreeSet::new(),
            global_words: 0,
            classes: 0,
            observes_locks: false,
        }
    }

    fn types(&self) -> &Types {
        &self.checker.types
    }

    fn words(&self, ty: TypeId) -> u32 {
        self.types().words(ty)
    }

    /// A type of the tree, as it is in this instance.
    fn concrete(&mut self, ty: TypeId) -> TypeId {
        self.checker.types.substitute(ty, &self.instance.bindings)
    }

    fn is_in_users_code(&self) -> bool {
        self.instance.origin.is_users()
    }

    /// For a type argument that had the benefit of the doubt, and lacks what its constraint promised.
    fn unfit(&self, ty: TypeId) -> Fault {
        Fault::unsupported(self.builder.span, &format!("this use of the type `{}`", self.types().show(ty)))
    }
}
