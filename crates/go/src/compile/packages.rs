//! Packages and their imports. The user's are loaded at once, since they are initialised; the standard ones when used.

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, MAX_NESTING, Span};
use smallscope_verb::File;

use super::Compiler;
use super::names::{Member, constants};
use crate::fault::{Fault, Result};
use crate::load::{Origin, Parsed, library};
use crate::syntax::ast::{Declaration, Function, Import, Name};

pub(super) struct Package<'a> {
    pub path: String,
    pub name: &'a str,
    pub origin: Origin,
    pub files: Vec<Parsed<'a>>,
    pub members: FxHashMap<&'a str, Member<'a>>,
    /// By the name of the receiver's type.
    pub methods: FxHashMap<&'a str, Vec<&'a Function<'a>>>,
    /// Of a model, the toolchain's package of the same path once that has been looked for, and the other way round.
    pub twin: Option<Option<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct FileScope<'a> {
    pub package: usize,
    pub parsed: Parsed<'a>,
}

impl<'a> Compiler<'a> {
    pub(super) fn package(&self) -> usize {
        self.files[&self.scope.file].package
    }

    pub(super) fn origin_of(&self, file: FileId) -> Origin {
        self.packages[self.files[&file].package].origin
    }

    pub(super) fn origin(&self) -> Origin {
        self.origin_of(self.scope.file)
    }

    pub(super) fn add_subject(&mut self, files: &[File]) -> Result<()> {
        let files = self.loader.checked(files)?;
        let builtin = self.loader.model(library::BUILTIN)?;
        self.add_package(library::BUILTIN, Origin::Model, builtin)?;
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
        let mut methods: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        let mut declared = Vec::new();
        for &parsed in &files {
            let file = parsed.tree;
            if file.package.text != name {
                return Err(Fault::invalid(
                    file.package.span,
                    format!("the folder's other files are of package `{name}`"),
                ));
            }
            self.files.insert(file.package.span.file, FileScope { package: index, parsed });
            for declaration in &file.declarations {
                match declaration {
                    Declaration::Constants(group) => declared.extend(
                        constants(group)
                            .into_iter()
                            .map(|(name, line, index, iota)| (name, Member::Constant { line, index, iota })),
                    ),
                    Declaration::Variables(line) => {
                        declared.extend(line.names.iter().map(|name| (*name, Member::Variables(line))))
                    }
                    Declaration::Type(declaration) => declared.push((declaration.name, Member::Type(declaration))),
                }
            }
            for function in &file.functions {
                match function.receiver.as_ref().and_then(|receiver| receiver.ty.type_name()) {
                    Some(owner) => methods.entry(owner.text).or_default().push(function),
                    None if function.name.text == "init" => {}
                    None => declared.push((function.name, Member::Function(function))),
                }
            }
        }
        let mut members = FxHashMap::default();
        for (name, member) in declared {
            if name.text != "_" && members.insert(name.text, member).is_some() {
                return Err(Fault::invalid(name.span, format!("`{}` is declared twice", name.text)));
            }
        }
        self.packages.push(Package { path: path.to_owned(), name, origin, files, members, methods, twin: None });
        Ok(index)
    }
}
