//! Trees to register code, checking types on the way.
//!
//! There is no tree in between: each expression is compiled to an [`operand::Operand`], a typed place. Whether a local
//! variable can live in registers depends on code that comes after its declaration, so a function is compiled again
//! whenever a pass over it has learnt such a fact.

mod assignment;
mod branches;
mod builder;
mod builtins;
mod call;
mod constant;
mod conversion;
mod expression;
mod function;
mod library;
mod literal;
mod loops;
mod members;
mod names;
mod operand;
mod operators;
mod start;
mod statement;
pub mod survey;
mod type_expression;

use builder::Builder;
use function::Facts;

#[cfg(test)]
pub(crate) use library::PACKAGES;
use names::{Declared, Package};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{FileId, Span};

use crate::fault::Result;
use crate::program::{Function, FunctionId, Method, MethodId, Program, TypeId, Types};
use crate::syntax::parse;
use crate::verbs::GoCheckOptions;

/// The file that spans in the user's text name. Each package of the library has a later id.
const USER_FILE: FileId = FileId::from_index(0);
/// Indices into `Compiler::packages`.
const USER: usize = 0;
const BUILTIN: usize = 1;

pub(crate) fn compile(text: &str, options: &GoCheckOptions) -> Result<Program> {
    let files = library::with_imports(parse(USER_FILE, text)?)?;
    let mut compiler = Compiler::new(options);
    for (path, file) in &files {
        compiler.add_package(path, file)?;
    }
    compiler.link()
}

struct Compiler<'a> {
    options: &'a GoCheckOptions,
    packages: Vec<Package<'a>>,
    /// The one whose code is being compiled.
    package: usize,
    /// The function being compiled, and those that it is a literal in, outermost first.
    builder: Builder<'a>,
    enclosing: Vec<Builder<'a>>,
    /// How many declarations are waiting for the one being resolved.
    depth: usize,
    iota: Option<i128>,
    facts: Facts<'a>,

    /// Functions that are used but not yet compiled.
    queue: Vec<(FunctionId, Declared<'a>)>,
    /// By the span of a function's name, or of the whole of a literal.
    function_ids: FxHashMap<Span, FunctionId>,
    /// The functions and initialisers that each one mentions.
    mentions: FxHashMap<FunctionId, Vec<FunctionId>>,
    initialisers: Vec<(Span, FunctionId)>,
    declared_methods: FxHashMap<TypeId, Vec<Declared<'a>>>,
    /// Types that occur inside interface values, and those of them that have no method table yet.
    dynamic_types: FxHashSet<TypeId>,
    untabled_types: Vec<TypeId>,

    types: Types,
    functions: Vec<Function>,
    strings: FxHashMap<Vec<u8>, usize>,
    sites: Vec<Span>,
    method_ids: FxHashMap<Method, MethodId>,
    methods: FxHashMap<(TypeId, MethodId), FunctionId>,
    interfaces: FxHashMap<TypeId, Vec<MethodId>>,
    global_words: u32,
    classes: u32,
    observes_locks: bool,
}

impl<'a> Compiler<'a> {
    fn new(options: &'a GoCheckOptions) -> Self {
        Self {
            options,
            packages: Vec::new(),
            package: USER,
            builder: Builder::outside(),
            enclosing: Vec::new(),
            depth: 0,
            iota: None,
            facts: Facts::default(),
            queue: Vec::new(),
            function_ids: FxHashMap::default(),
            mentions: FxHashMap::default(),
            initialisers: Vec::new(),
            declared_methods: FxHashMap::default(),
            dynamic_types: FxHashSet::default(),
            untabled_types: Vec::new(),
            types: Types::new(),
            functions: Vec::new(),
            strings: FxHashMap::from_iter([(Vec::new(), 0)]),
            sites: Vec::new(),
            method_ids: FxHashMap::default(),
            methods: FxHashMap::default(),
            interfaces: FxHashMap::default(),
            global_words: 0,
            classes: 0,
            observes_locks: false,
        }
    }
}
