//! Finds and parses the files that a model opens.

pub(crate) mod bundle;
pub(crate) mod library;

use std::borrow::Cow;
use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Module, Name, Open};
use smallscope_alloy_syntax::parse;
use smallscope_core::{Diagnostic, FileId, Files, Source, Sources, nearest_name};

use crate::model::ROOT_FILE;

type Parse<'a> = &'a mut dyn FnMut(FileId, &Source) -> Result<Module, Diagnostic>;

const DEEPEST_IMPORT: usize = 100;

/// A parsed file. Its `opens` include the implicit ones.
pub(crate) struct File {
    pub syntax: Arc<Module>,
    /// The file that each `open` names. Only [`load_leniently`] leaves any out.
    pub opened: Vec<Option<FileId>>,
}

/// Parses the root file, which `sources` must already hold, and all that it opens. Indexed by [`FileId`].
pub(crate) fn load(sources: &mut Sources, lookup: Files<'_>) -> Result<Vec<File>, Diagnostic> {
    Loader { sources, lookup, parse: &mut parse, passed_over: None, files: Vec::new(), chain: Vec::new() }.load()
}

/// Parses again the files that a model was read from. They keep their ids.
pub(crate) fn reload(read: &Sources) -> (Sources, Result<Vec<File>, Diagnostic>) {
    let lookup = |path: &str| read.iter().find(|source| source.name == path).map(|source| Ok(source.text.to_string()));
    let mut sources = Sources::default();
    sources.add(&read[ROOT_FILE].name, read[ROOT_FILE].text.clone());
    let files = load(&mut sources, &lookup);
    (sources, files)
}

/// For a model that is being edited: an `open` that leads nowhere is passed over, and its error is kept.
pub(crate) fn load_leniently(
    sources: &mut Sources,
    lookup: Files<'_>,
    parse: Parse<'_>,
    passed_over: &mut Vec<Diagnostic>,
) -> Result<Vec<File>, Diagnostic> {
    Loader { sources, lookup, parse, passed_over: Some(passed_over), files: Vec::new(), chain: Vec::new() }.load()
}

struct Loader<'a> {
    sources: &'a mut Sources,
    lookup: Files<'a>,
    parse: Parse<'a>,
    passed_over: Option<&'a mut Vec<Diagnostic>>,
    files: Vec<File>,
    /// The files that are being opened, outermost first.
    chain: Vec<FileId>,
}

impl Loader<'_> {
    fn load(mut self) -> Result<Vec<File>, Diagnostic> {
        self.read(ROOT_FILE).map(|()| self.files)
    }

    fn read(&mut self, file: FileId) -> Result<(), Diagnostic> {
        let mut syntax = (self.parse)(file, &self.sources[file])?;
        add_implicit_opens(&mut syntax, file);
        let header = syntax.name.clone();
        let opens = syntax.opens.clone();
        self.files.push(File { syntax: syntax.into(), opened: Vec::new() });
        self.chain.push(file);
        for open in &opens {
            let opened = match (self.open(file, header.as_ref(), &open.path), &mut self.passed_over) {
                (opened, Some(errors)) => opened.map_err(|error| errors.push(error)).ok(),
                (opened, None) => Some(opened?),
            };
            self.files[file.index()].opened.push(opened);
        }
        self.chain.pop();
        Ok(())
    }

    fn open(&mut self, from: FileId, header: Option<&Name>, path: &Name) -> Result<FileId, Diagnostic> {
        let error = |message: String| Diagnostic::new(path.span, message);
        let stem = relative_path(&self.sources[from].name, header.map(|name| name.text.as_str()), &path.text);
        // The library sees only itself, and only a written `open` can be shadowed by a local file.
        let is_written = !library::holds(&self.sources[from].name) && path.span.start != path.span.end;
        let local = [format!("{stem}.als"), format!("{stem}.md")].into_iter().filter(|_| is_written);
        for name in local.chain([library::file_name(&path.text)]) {
            if let Some(known) = self.sources.iter().position(|source| source.name == name).map(FileId::from_index) {
                let cyclic = self.chain.contains(&known);
                return if cyclic { Err(error(format!("`{path}` is opened in a cycle"))) } else { Ok(known) };
            }
            let text = if library::holds(&name) {
                library::text(&path.text).map(Cow::Borrowed)
            } else {
                let found = (self.lookup)(&name).transpose();
                found.map_err(|cause| error(format!("cannot read {name}: {cause}")))?.map(Cow::Owned)
            };
            if let Some(text) = text {
                if self.chain.len() > DEEPEST_IMPORT {
                    return Err(error(format!("modules are opened more than {DEEPEST_IMPORT} deep")));
                }
                let file = self.sources.add(name, text);
                return self.read(file).map(|()| file);
            }
        }
        Err(error(format!("cannot find the module `{path}`")).with_help(
            match nearest_name(&path.text, library::names()) {
                Some(near) => format!("it should be in {stem}.als, or did you mean `{near}`?"),
                None => format!("it should be in {stem}.als"),
            },
        ))
    }
}

fn add_implicit_opens(module: &mut Module, file: FileId) {
    let name = |text: &str| Name { text: text.to_owned(), span: smallscope_core::Span::new(file, 0..0) };
    let open = |path, arguments, alias: Option<&str>| Open {
        path: name(path),
        arguments,
        alias: alias.map(name),
        private: false,
    };
    let is = |path: &str| module.name.as_ref().is_some_and(|name| name.text == path);
    let is_integer = is("util/integer");
    let is_sequniv = is("util/sequniv");
    let written = module.opens.len();
    let enums = module.sigs.iter().filter(|sig| sig.qualifiers.is_enum);
    module.opens.extend(enums.clone().map(|sig| open("util/ordering", vec![sig.name.clone()], None)));
    // In the order of the text, since an alias may be made of an open's position.
    if let Some(seq) = module.first_seq.filter(|_| !is_sequniv && !is_integer) {
        let earlier = enums.filter(|sig| sig.name.span.start < seq.start).count();
        module.opens.insert(written + earlier, open("util/sequniv", Vec::new(), Some("seq")));
    }
    if !is_integer {
        module.opens.push(open("util/integer", Vec::new(), Some("integer")));
    }
}

/// Where `open path` leads from the file `from` whose header names it `header`, without an extension.
fn relative_path(from: &str, header: Option<&str>, path: &str) -> String {
    let mut header = header.unwrap_or_default();
    let mut path = path;
    while let (Some((a, header_rest)), Some((b, path_rest))) = (header.split_once('/'), path.split_once('/'))
        && a == b
    {
        header = header_rest;
        path = path_rest;
    }
    let mut segments: Vec<&str> = from.split(['/', std::path::MAIN_SEPARATOR]).collect();
    segments.pop();
    for _ in header.matches('/') {
        match segments.last() {
            None | Some(&("." | "..")) => segments.push(".."),
            Some(&"") => {}
            Some(_) => drop(segments.pop()),
        }
    }
    segments.push(path);
    segments.join("/")
}
