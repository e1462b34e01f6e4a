//! Names and types, as the language's specification has them.
//!
//! All of the checked package is checked, its generic code once and for any type arguments. A declaration of another
//! package is checked when it is first needed. What is not modelled is [refused](refusal), and is never the user's error.

mod assignability;
mod assignment;
mod branches;
mod builtins;
mod call;
mod constraints;
mod conversion;
mod endings;
mod entries;
mod expression;
mod functions;
mod globals;
mod indexing;
mod inference;
mod initialisation;
mod jumps;
mod literal;
mod loops;
mod members;
mod names;
mod operators;
mod packages;
mod refusal;
mod scope;
mod statement;
mod type_expression;
mod usage;

use constraints::Obligation;
pub(super) use entries::{Root, Roots};
use functions::Declared;
use globals::Variables;
pub(super) use members::Selected;
use names::constants;
use packages::{FileScope, Package};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use smallscope_core::{FileId, Span};

use super::tree::{DeclaredId, InitialiserId};
use super::{FIRST_FILE, Subject};
use crate::fault::{Fault, Result};
use crate::load::{Loader, Origin};
use crate::program::{TypeId, Types};
use crate::syntax::ast::{self, Declaration};
use crate::verbs::GoCheckOptions;

/// An index into `Checker::packages`.
const BUILTIN: usize = 0;

pub(super) struct Checker<'a> {
    pub options: &'a GoCheckOptions,
    pub loader: Loader<'a>,
    pub types: Types,

    packages: Vec<Package<'a>>,
    /// The user's packages, each after those that it imports.
    package_order: Vec<usize>,
    /// By import path: a package's index, or why it cannot be had.
    imported: FxHashMap<String, Result<usize>>,
    files: FxHashMap<FileId, FileScope<'a>>,

    functions: Vec<Declared<'a>>,
    /// By the span of a function's name. `None` while its signature is being resolved.
    function_ids: FxHashMap<Span, Option<DeclaredId>>,
    /// By [`InitialiserId`].
    variables: Vec<Variables<'a>>,
    /// By the declared type, which is the generic one if it has parameters.
    methods: FxHashMap<TypeId, Vec<&'a ast::Function<'a>>>,
    /// The types that the model declares. They may lack members that Go's have.
    modelled_types: FxHashSet<TypeId>,
    /// What stands for the type parameters of a function while they are inferred. One call may need several sets.
    unknowns: FxHashMap<(DeclaredId, usize), Vec<TypeId>>,

    /// That of the declaration being checked.
    scope: Scope<'a>,
    /// How many declarations are waiting for that one.
    depth: usize,
    obligations: Vec<(Span, Obligation)>,
}

/// What is not modelled is met again where it is used.
fn unless_unsupported<T>(result: Result<T>) -> Result<()> {
    match result {
        Ok(_) | Err(Fault::Unsupported(_)) => Ok(()),
        Err(invalid) => Err(invalid),
    }
}

impl<'a> Checker<'a> {
    pub fn new(loader: Loader<'a>, options: &'a GoCheckOptions) -> Self {
        Self {
            options,
            loader,
            types: Types::new(),
            packages: Vec::new(),
            package_order: Vec::new(),
            imported: FxHashMap::default(),
            files: FxHashMap::default(),
            functions: Vec::new(),
            function_ids: FxHashMap::default(),
            variables: Vec::new(),
            methods: FxHashMap::default(),
            modelled_types: FxHashSet::default(),
            unknowns: FxHashMap::default(),
            scope: Scope::new(FIRST_FILE),
            depth: 0,
            obligations: Vec::new(),
        }
    }

    /// Finds the first fault of the subject, or else what it can be run from.
    pub fn check(&mut self, subject: Subject<'_>) -> Result<Roots> {
        self.add_subject(subject.files)?;
        for package in self.package_order.clone() {
            if self.packages[package].origin == Origin::Checked {
                self.check_package(package)?;
            }
        }
        if subject.is_strict {
            self.check_usage()?;
        }
        self.roots(subject.is_first_only)
    }

    fn check_package(&mut self, package: usize) -> Result<()> {
        let files: Vec<_> = self.packages[package].files.iter().map(|file| file.tree).collect();
        for declaration in files.iter().flat_map(|file| &file.declarations) {
            match declaration {
                Declaration::Type(declaration) => unless_unsupported(self.check_member(package, declaration))?,
                Declaration::Constants(group) => {
                    for constant in constants(group) {
                        unless_unsupported(self.check_constant(package, constant))?;
                    }
                }
                Declaration::Variables(_) => {}
            }
        }
        for initialiser in self.packages[package].initialisers.clone() {
            unless_unsupported(self.initialiser(InitialiserId::from_index(initialiser)))?;
        }
        for function in files.iter().flat_map(|file| &file.functions) {
            unless_unsupported(self.declared(function).and_then(|declared| self.body(declared)))?;
        }
        Ok(())
    }

    #[cfg(test)]
    pub fn check_model(&mut self, path: &str) -> Result<()> {
        self.add_builtin()?;
        let name = ast::Name { text: path, span: Span::new(FIRST_FILE, 0..0) };
        let package = if path == crate::load::library::BUILTIN { BUILTIN } else { self.import(name)? };
        self.packages[package].is_trusted = false;
        self.check_package(package)
    }
}
