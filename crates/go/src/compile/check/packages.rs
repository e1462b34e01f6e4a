//! Packages and their imports. The user's are loaded at once, since they are initialised; the standard ones when used.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, MAX_NESTING, Span};
use smallscope_verb::File;

use super::Checker;
use super::names::{DEEPEST_ALIAS, Member, constants};
use crate::fault::{Fault, Result};
use crate::load::{Origin, Parsed, library};
use crate::syntax::ast::{self, Declaration, Function, Import, Name};

pub(super) struct Package<'a> {
    pub path: String,
    pub name: &'a str,
    pub origin: Origin,
    /// Whether its code is known to be Go.
    pub is_trusted: bool,
    pub files: Vec<Parsed<'a>>,
    pub members: FxHashMap<&'a str, Member<'a>>,
    /// By the name of the receiver's type, in order of their own.
    pub methods: FxHashMap<&'a str, Vec<&'a Function<'a>>>,
    pub initialisers: Range<usize>,
    /// Of a model, the toolchain's package of the same path once that has been looked for, and the other way round.
    pub twin: Option<Option<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct FileScope<'a> {
    pub package: usize,
    pub parsed: Parsed<'a>,
}

impl<'a> Checker<'a> {
    pub(super) fn package(&self) -> usize {
        self.files[&self.scope.file].package
    }

    pub fn origin_of(&self, file: FileId) -> Origin {
        self.packages[self.files[&file].package].origin
    }

    pub(super) fn origin(&self) -> Origin {
        self.origin_of(self.scope.file)
    }

    pub(super) fn is_trusted(&self, file: FileId) -> bool {
        self.packages[self.files[&file].package].is_trusted
    }

    /// Whether a file's functions run without interruption from one wait to the next.
    pub fn is_atomic(&self, file: FileId) -> bool {
        self.origin_of(file) == Origin::Model && library::is_atomic(self.files[&file].parsed.text)
    }

    pub(super) fn add_builtin(&mut self) -> Result<()> {
        let files = self.loader.model(library::BUILTIN)?;
        self.add_package(library::BUILTIN, Origin::Model, files).map(drop)
    }

    pub(super) fn add_subject(&mut self, files: &[File]) -> Result<()> {
        let files = self.loader.checked(files)?;
        self.add_builtin()?;
        let (external, own): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| file.tree.package.text.ends_with("_test"));
        let path = self.loader.own_path().unwrap_or_default().to_owned();
        if !own.is_empty() {
            let package = self.add_package(&path, Origin::Checked, own)?;
            self.imported.insert(path.clone(), Ok(package));
            self.add_imports(package, &mut Vec::new())?;
            // Without a module, only its name tells that an external test's import is the package beside it.
            let imports = external.iter().flat_map(|file| &file.tree.imports).filter(|_| path.is_empty());
            for import in imports.filter(|import| !self.loader.is_standard(import.path.text)) {
                if (Import { alias: None, path: import.path }).local_name() == self.packages[package].name {
                    self.imported.insert(import.path.text.to_owned(), Ok(package));
                }
            }
        }
        if !external.is_empty() {
            let package = self.add_package(&format!("{path}_test"), Origin::Checked, external)?;
            self.add_imports(package, &mut Vec::new())?;
        }
        Ok(())
    }

    /// Loads all that a package of the user's imports but for the standard library. `open` are its importers.
    fn add_imports(&mut self, package: usize, open: &mut Vec<usize>) -> Result<()> {
        open.push(package);
        let trees: Vec<_> = self.packages[package].files.iter().map(|file| file.tree).collect();
        for Import { path, .. } in trees.iter().flat_map(|tree| &tree.imports) {
            if self.loader.is_standard(path.text) {
                continue;
            }
            let imported = match self.import(*path) {
                Ok(imported) => imported,
                Err(Fault::Unsupported(_)) => continue,
                Err(fault) => return Err(fault),
            };
            if let Some(start) = open.iter().position(|importer| *importer == imported) {
                let cycle: Vec<&str> = open[start..].iter().map(|package| &self.packages[*package].path[..]).collect();
                return Err(Fault::invalid(
                    path.span,
                    format!("import cycle: {} -> {}", cycle.join(" -> "), path.text),
                ));
            }
            if open.len() > MAX_NESTING {
                return Err(Fault::unsupported(path.span, &format!("a chain of more than {MAX_NESTING} imports")));
            }
            if self.packages[imported].origin.is_users() && !self.package_order.contains(&imported) {
                self.add_imports(imported, open)?;
            }
        }
        self.package_order.extend(open.pop());
        Ok(())
    }

    pub(super) fn import(&mut self, path: Name<'_>) -> Result<usize> {
        if !self.imported.contains_key(path.text) {
            let loaded = self.loader.import(path);
            let added = loaded.and_then(|(origin, files)| self.add_package(path.text, origin, files));
            self.imported.insert(path.text.to_owned(), added);
        }
        self.imported[path.text].clone()
    }

    /// The package that the current file knows by a name.
    pub(super) fn imported_as(&mut self, name: Name<'a>) -> Result<Option<usize>> {
        let imports = &self.files[&self.scope.file].parsed.tree.imports;
        let local_name = |import: &Import<'a>| match (import.alias, self.imported.get(import.path.text)) {
            (None, Some(&Ok(package))) if self.packages[package].origin.is_users() => self.packages[package].name,
            _ => import.local_name(),
        };
        let Some(import) = imports.iter().find(|import| local_name(import) == name.text) else { return Ok(None) };
        self.import(import.path).map(Some).map_err(|fault| fault.at(name.span))
    }

    /// The toolchain's package of a model's path, if it is pure and can be read.
    pub(super) fn twin_of_model(&mut self, model: usize, span: Span) -> Option<usize> {
        if self.packages[model].twin.is_none() {
            let path = self.packages[model].path.clone();
            let files = self.loader.toolchain(Name { text: &path, span });
            let twin = files.and_then(|files| self.add_package(&path, Origin::Toolchain, files)).ok();
            self.packages[model].twin = Some(twin);
            if let Some(twin) = twin {
                self.packages[twin].twin = Some(Some(model));
            }
        }
        self.packages[model].twin.flatten()
    }

    fn add_package(&mut self, path: &str, origin: Origin, files: Vec<Parsed<'a>>) -> Result<usize> {
        let index = self.packages.len();
        let name = files[0].tree.package.text;
        let first_initialiser = self.variables.len();
        let mut members = FxHashMap::default();
        for &parsed in &files {
            let clause = parsed.tree.package;
            if clause.text != name {
                return Err(Fault::invalid(clause.span, format!("the folder's other files are of package `{name}`")));
            }
            self.files.insert(clause.span.file, FileScope { package: index, parsed });
            for (name, member) in self.members_of(parsed.tree) {
                let is_special = name.text == "init" || name.text == "main" && clause.text == "main";
                if is_special && !matches!(member, Member::Function(_)) {
                    return Err(Fault::invalid(
                        name.span,
                        format!("only a function can be called `{}` here", name.text),
                    ));
                }
                if name.text != "_" && members.insert(name.text, member).is_some() {
                    return Err(Fault::invalid(name.span, format!("`{}` is declared twice", name.text)));
                }
            }
        }
        let mut methods: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for function in files.iter().flat_map(|file| &file.tree.functions) {
            if let Some(owner) = function.receiver.as_ref().and_then(|receiver| receiver.ty.type_name()) {
                methods.entry(behind_aliases(owner.text, &members)).or_default().push(function);
            }
        }
        methods.values_mut().for_each(|own| own.sort_by_key(|function| function.name.text));
        self.packages.push(Package {
            path: path.to_owned(),
            name,
            origin,
            is_trusted: !origin.is_users(),
            files,
            members,
            methods,
            initialisers: first_initialiser..self.variables.len(),
            twin: None,
        });
        Ok(index)
    }

    fn members_of(&mut self, file: &'a ast::File<'a>) -> Vec<(Name<'a>, Member<'a>)> {
        let mut members = Vec::new();
        for declaration in &file.declarations {
            match declaration {
                Declaration::Constants(group) => {
                    members.extend(constants(group).into_iter().map(|one| (one.name, Member::Constant(one))));
                }
                Declaration::Variables(line) => {
                    members.extend(
                        line.names.iter().copied().zip(self.add_globals(line).into_iter().map(Member::Variable)),
                    );
                }
                Declaration::Type(declaration) => members.push((declaration.name, Member::Type(declaration))),
            }
        }
        let named =
            file.functions.iter().filter(|function| function.receiver.is_none() && function.name.text != "init");
        members.extend(named.map(|function| (function.name, Member::Function(function))));
        members
    }
}

/// The name of the declared type that a receiver's name stands for.
fn behind_aliases<'a>(mut name: &'a str, members: &FxHashMap<&'a str, Member<'a>>) -> &'a str {
    for _ in 0..DEEPEST_ALIAS {
        match members.get(name) {
            Some(Member::Type(alias)) if alias.is_alias => {
                name = alias.definition.type_name().map_or("", |name| name.text)
            }
            _ => break,
        }
    }
    name
}
