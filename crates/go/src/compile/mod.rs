//! Trees to register code, checking types on the way.
//!
//! There is no tree in between: each expression is compiled to an [`operand::Operand`], a typed place. Whether a local
//! variable can live in registers depends on code that comes after its declaration, so a function is compiled again
//! whenever a pass over it has learnt such a fact. Generic code is compiled once for each list of type arguments.

mod assignment;
mod branches;
mod builder;
mod builtins;
mod call;
mod constant;
mod constraints;
mod conversion;
mod endings;
mod entries;
mod expression;
mod function;
mod generics;
mod globals;
mod inference;
mod initialisation;
mod intrinsics;
mod iterators;
mod literal;
mod loops;
mod members;
mod names;
mod operand;
mod operators;
mod packages;
mod refusal;
mod start;
mod statement;
pub mod survey;
mod type_expression;
mod usage;

use std::collections::BTreeSet;

use builder::Builder;
use function::Facts;
use generics::{Instance, Instances};
use names::Declared;
use packages::{FileScope, Package};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, Files, Sources, Span};
use smallscope_verb::File;

use crate::fault::Result;
use crate::load::{Arenas, Loader};
use crate::program::{Function, FunctionId, Method, MethodId, Program, TypeId, Types};
use crate::verbs::GoCheckOptions;

const FIRST_FILE: FileId = FileId::from_index(0);
/// An index into `Compiler::packages`.
const BUILTIN: usize = 0;

/// The files of a package, with its tests.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub files: &'a [File],
    /// Whether only the first file's functions are started from.
    pub is_first_only: bool,
    /// Whether what is [not used](usage) is refused, as by Go.
    pub is_strict: bool,
}

/// Every file that is read is added to `sources`, those of the subject first.
pub(crate) fn compile(
    subject: Subject<'_>,
    read: Files<'_>,
    options: &GoCheckOptions,
    sources: &mut Sources,
) -> Result<Program> {
    let arenas = Arenas::default();
    let mut compiler = Compiler::new(Loader::new(&arenas, read, sources, &subject.files[0].name), options);
    compiler.add_subject(subject.files)?;
    compiler.link(subject)
}

/// What the names that are not local mean.
#[derive(Clone, Copy)]
struct Scope {
    file: FileId,
    instance: Instance,
}

struct Compiler<'a> {
    options: &'a GoCheckOptions,
    loader: Loader<'a>,
    packages: Vec<Package<'a>>,
    /// The user's packages, each after those that it imports.
    package_order: Vec<usize>,
    /// By import path: a package's index, or why it cannot be had.
    imported: FxHashMap<String, Result<usize>>,
    files: FxHashMap<FileId, FileScope<'a>>,
    /// That of the code being compiled.
    scope: Scope,
    instances: Instances<'a>,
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
    function_ids: FxHashMap<(Span, Instance), FunctionId>,
    /// The functions and initialisers that each one mentions.
    mentions: FxHashMap<FunctionId, Vec<FunctionId>>,
    /// The greatest constant that bounds a loop of each function.
    bounds: FxHashMap<FunctionId, (i64, Span)>,
    initialisers: Vec<(Span, FunctionId)>,
    declared_methods: FxHashMap<TypeId, Vec<Declared<'a>>>,
    /// The types that the model declares. They may lack members that Go's have.
    modelled_types: FxHashSet<TypeId>,
    /// Types that occur inside interface values, and those of them that have no method table yet.
    dynamic_types: FxHashSet<TypeId>,
    untabled_types: Vec<TypeId>,
    /// The number of each value that may be forgotten, by its expression and its word in that.
    forgettable: FxHashMap<(Span, u32), usize>,

    types: Types,
    functions: Vec<Function>,
    strings: FxHashMap<Vec<u8>, usize>,
    sites: Vec<Span>,
    refusals: Vec<Diagnostic>,
    durations: BTreeSet<i64>,
    method_ids: FxHashMap<Method, MethodId>,
    methods: FxHashMap<(TypeId, MethodId), FunctionId>,
    interfaces: FxHashMap<TypeId, Vec<MethodId>>,
    global_words: u32,
    classes: u32,
    observes_locks: bool,
}

impl<'a> Compiler<'a> {
    fn new(loader: Loader<'a>, options: &'a GoCheckOptions) -> Self {
        Self {
            options,
            loader,
            packages: Vec::new(),
            package_order: Vec::new(),
            imported: FxHashMap::default(),
            files: FxHashMap::default(),
            scope: Scope { file: FIRST_FILE, instance: Instance::PLAIN },
            instances: Instances::new(),
            builder: Builder::outside(),
            enclosing: Vec::new(),
            depth: 0,
            iota: None,
            facts: Facts::default(),
            queue: Vec::new(),
            function_ids: FxHashMap::default(),
            mentions: FxHashMap::default(),
            bounds: FxHashMap::default(),
            initialisers: Vec::new(),
            declared_methods: FxHashMap::default(),
            modelled_types: FxHashSet::default(),
            dynamic_types: FxHashSet::default(),
            untabled_types: Vec::new(),
            forgettable: FxHashMap::default(),
            types: Types::new(),
            functions: Vec::new(),
            strings: FxHashMap::from_iter([(Vec::new(), 0)]),
            sites: Vec::new(),
            refusals: Vec::new(),
            durations: BTreeSet::new(),
            method_ids: FxHashMap::default(),
            methods: FxHashMap::default(),
            interfaces: FxHashMap::default(),
            global_words: 0,
            classes: 0,
            observes_locks: false,
        }
    }
}
