//! A C file with its headers. Every `#include` is followed, whatever conditional it is under, so that the later stages
//! need no lookup. One that fails matters only if the preprocessor gets to it.

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, Files, MAX_SOURCE_BYTES, Sources};

use super::lexer::{Kind, Token, tokens};
use super::{FILE, system};

const MOST_HEADERS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Program {
    sources: Sources,
    /// What a name means in a file, or why it cannot be read. Names that were not found are absent.
    headers: FxHashMap<(FileId, HeaderName), Result<FileId, String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct HeaderName {
    pub path: String,
    pub is_quoted: bool,
}

impl HeaderName {
    /// From what follows `#include` on its line.
    pub fn read(operands: &[Token<'_>]) -> Option<Self> {
        let (first, rest) = operands.split_first()?;
        if first.kind == Kind::Text {
            return Some(Self { path: first.text[1..first.text.len() - 1].to_owned(), is_quoted: true });
        }
        let end = rest.iter().position(|token| token.text == ">").filter(|_| first.text == "<")?;
        Some(Self { path: rest[..end].iter().map(|token| token.text).collect(), is_quoted: false })
    }
}

impl Program {
    /// A header is looked for beside the file that includes it, if its name is in quotes, and then in `folders`.
    pub fn load(name: &str, text: &str, folders: &[String], lookup: Files<'_>) -> Self {
        let mut program = Self { sources: Sources::default(), headers: FxHashMap::default() };
        let mut known = FxHashMap::default();
        known.insert(plain_path(name), program.sources.add(name, text.to_owned()));
        let mut next = 0;
        while next < known.len() {
            let file = FileId::from_index(next);
            let beside = folder_of(&program.sources[file].name).to_owned();
            for header in included_names(&program.sources[file].text) {
                let mut places = header.is_quoted.then_some(&beside).into_iter().chain(folders);
                let found = places.find_map(|folder| program.open(&joined(folder, &header.path), &mut known, lookup));
                program.headers.extend(found.map(|found| ((file, header), found)));
            }
            next += 1;
        }
        program
    }

    /// The file that was given, then its headers.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn text(&self) -> &str {
        &self.sources[FILE].text
    }

    /// The same headers around another text.
    pub(crate) fn with_text(&self, text: &str) -> Self {
        let mut sources = Sources::default();
        sources.add(self.sources[FILE].name.clone(), text.to_owned());
        for header in self.sources.iter().skip(1) {
            sources.add(header.name.clone(), header.text.clone());
        }
        Self { sources, headers: self.headers.clone() }
    }

    pub(super) fn header(&self, file: FileId, name: &HeaderName) -> Option<&Result<FileId, String>> {
        self.headers.get(&(file, name.clone()))
    }

    fn open(
        &mut self,
        path: &str,
        known: &mut FxHashMap<String, FileId>,
        lookup: Files<'_>,
    ) -> Option<Result<FileId, String>> {
        let plain = plain_path(path);
        if let Some(&file) = known.get(&plain) {
            return Some(Ok(file));
        }
        // A file system may lead `..` through a link, and a document knows its files by their plain names alone.
        let (name, text) = [path, &plain].into_iter().find_map(|name| Some((name.to_owned(), lookup(name)?)))?;
        Some(text.and_then(|text| {
            let bytes = text.len() + self.sources.iter().map(|source| source.text.len()).sum::<usize>();
            if known.len() > MOST_HEADERS || bytes > MAX_SOURCE_BYTES {
                let most_mib = MAX_SOURCE_BYTES >> 20;
                return Err(format!("the program passes the limit of {MOST_HEADERS} headers or {most_mib} MiB"));
            }
            let file = self.sources.add(name, text);
            known.insert(plain, file);
            Ok(file)
        }))
    }
}

/// A text that has no headers of its own.
impl From<&str> for Program {
    fn from(text: &str) -> Self {
        Self::load("", text, &[], &|_| None)
    }
}

fn included_names(text: &str) -> Vec<HeaderName> {
    if !text.contains("include") || text.len() > MAX_SOURCE_BYTES {
        return Vec::new();
    }
    let tokens = tokens(FILE, text);
    let names = tokens.chunk_by(|_, next| !next.starts_line).filter_map(|line| match line {
        [hash, keyword, operands @ ..] if hash.text == "#" && keyword.text == "include" => HeaderName::read(operands),
        _ => None,
    });
    names.filter(|name| name.is_quoted || !system::is_header(&name.path)).collect()
}

/// With its last separator.
pub fn folder_of(path: &str) -> &str {
    &path[..path.rfind(['/', '\\']).map_or(0, |at| at + 1)]
}

fn joined(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') {
        return path.to_owned();
    }
    format!("{}/{path}", folder.trim_end_matches(['/', '\\']))
}

/// Without `.`, and without `..` where that can be helped.
fn plain_path(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split('/').enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
