//! Finds the files of packages, and parses them.
//!
//! Everything is reached through one lookup. A path that ends in `/` asks it for a folder: the answer is the folder's
//! absolute path, and then the name of each Go file in it, one to a line. A path may start with [`GOROOT`] or
//! [`GOMODCACHE`], which a front end without a toolchain does not know.

pub(crate) mod build;
pub(crate) mod library;
mod module;
mod testify;

use std::borrow::Cow;

use build::{NEWEST_VERSION, Platform};
use module::Module;
use smallscope_core::{Files, Sources};
use smallscope_verb::File;
use typed_arena::Arena;

use crate::fault::{Fault, Result};
use crate::syntax::ast::{self, Name};
use crate::syntax::parse;

pub const GOROOT: &str = "$GOROOT";
pub const GOMODCACHE: &str = "$GOMODCACHE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The package that is being checked, or its external tests.
    Checked,
    /// Another package of its module, or of a module that it requires.
    Dependency,
    /// A pure package of the user's toolchain.
    Toolchain,
    /// A package of `library/`.
    Model,
}

impl Origin {
    /// Whether schedules show its lines.
    pub fn is_users(self) -> bool {
        matches!(self, Self::Checked | Self::Dependency)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Parsed<'a> {
    pub tree: &'a ast::File<'a>,
    pub text: &'a str,
    /// The minor number of its language version.
    pub version: u32,
}

/// Packages are loaded while others are being compiled, so what is borrowed from must not move.
#[derive(Default)]
pub(crate) struct Arenas<'a> {
    texts: Arena<String>,
    trees: Arena<ast::File<'a>>,
}

pub(crate) struct Loader<'a> {
    arenas: &'a Arenas<'a>,
    read: Files<'a>,
    pub sources: &'a mut Sources,
    module: Option<Module>,
}

pub(crate) struct Listing {
    pub folder: String,
    pub names: Vec<String>,
}

pub(crate) fn list(read: Files<'_>, folder: &str) -> Option<Listing> {
    let text = read(&format!("{}/", if folder.is_empty() { "." } else { folder }))?.ok()?;
    let (folder, names) = text.split_once('\n')?;
    Some(Listing { folder: folder.to_owned(), names: names.lines().map(str::to_owned).collect() })
}

/// A path's folder, which may be empty, and its last part.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

impl<'a> Loader<'a> {
    /// For the package that has the file `member`.
    pub fn new(arenas: &'a Arenas<'a>, read: Files<'a>, sources: &'a mut Sources, member: &str) -> Self {
        let folder = split_path(member).0;
        let folder = list(read, folder).map_or(folder.to_owned(), |listing| listing.folder);
        let module = if member == "-" { None } else { Module::around(read, &folder) };
        Self { arenas, read, sources, module }
    }

    /// The import path of the package that is being checked, if it is in a module.
    pub fn own_path(&self) -> Option<&str> {
        self.module.as_ref().map(|module| &module.package[..])
    }

    /// The language version of the main module.
    pub fn version(&self) -> u32 {
        self.module.as_ref().map_or(NEWEST_VERSION, |module| module.version)
    }

    pub fn is_standard(&self, path: &str) -> bool {
        !path.split('/').next().unwrap_or_default().contains('.') && !self.is_own(path)
    }

    fn is_own(&self, path: &str) -> bool {
        self.module.as_ref().is_some_and(|module| module.provides(path))
    }

    pub fn checked(&mut self, files: &[File]) -> Result<Vec<Parsed<'a>>> {
        files.iter().map(|file| self.parse(&file.name, file.text.clone().into(), self.version())).collect()
    }

    /// The files of the package that an import names.
    pub fn import(&mut self, path: Name<'_>) -> Result<(Origin, Vec<Parsed<'a>>)> {
        if !self.is_own(path.text) {
            let model = self.model(path.text)?;
            if !model.is_empty() {
                return Ok((Origin::Model, model));
            }
        }
        if self.is_standard(path.text) {
            return Ok((Origin::Toolchain, self.toolchain(path)?));
        }
        let places = self.module.as_ref().map(|module| module.places(self.read, path.text)).unwrap_or_default();
        for (folder, version) in places {
            let files = self.folder(&folder, version, Platform::Users, path)?;
            if !files.is_empty() {
                return Ok((Origin::Dependency, files));
            }
        }
        let remedy = if self.module.is_some() { "try `go mod download`" } else { "there is no go.mod" };
        Err(Fault::missing(path.span, format!("the package `{}` was not found ({remedy})", path.text)))
    }

    pub fn model(&mut self, path: &str) -> Result<Vec<Parsed<'a>>> {
        library::texts(path).into_iter().map(|text| self.parse(path, text, NEWEST_VERSION)).collect()
    }

    pub fn toolchain(&mut self, path: Name<'_>) -> Result<Vec<Parsed<'a>>> {
        if path.text == "C" {
            return Err(Fault::unsupported(path.span, "cgo"));
        }
        if !library::is_pure(path.text) {
            return Err(Fault::unsupported(path.span, &format!("the package `{}`", path.text)));
        }
        let files = self.folder(&format!("{GOROOT}/src/{}", path.text), NEWEST_VERSION, Platform::Portable, path);
        files.ok().filter(|files| !files.is_empty()).ok_or_else(|| {
            Fault::missing(path.span, format!("the package `{}` needs a Go toolchain to be read from", path.text))
        })
    }

    /// The files of a folder that are built, without its tests.
    fn folder(&mut self, folder: &str, version: u32, platform: Platform, import: Name<'_>) -> Result<Vec<Parsed<'a>>> {
        let Some(listing) = list(self.read, folder) else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        for name in listing.names.iter().filter(|name| !name.ends_with("_test.go") && platform.takes_name(name)) {
            let path = join(&listing.folder, name);
            let Some(text) = (self.read)(&path) else { continue };
            let text = text.map_err(|cause| Fault::invalid(import.span, format!("{path}: {cause}")))?;
            if platform.takes_text(&text) {
                files.push(self.parse(&path, text.into(), version)?);
            }
        }
        Ok(files)
    }

    fn parse(&mut self, name: &str, text: Cow<'static, str>, version: u32) -> Result<Parsed<'a>> {
        let id = self.sources.add(name, text.clone());
        let text: &'a str = match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arenas.texts.alloc(text),
        };
        let version = build::version(text).unwrap_or(version);
        Ok(Parsed { tree: self.arenas.trees.alloc(parse(id, text)?), text, version })
    }
}
