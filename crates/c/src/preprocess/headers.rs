//! Which file an `#include` means.

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, Files, MAX_SOURCE_BYTES, Sources};

use super::FILE;
use super::lexer::{Kind, Token, tokens};

const MOST_HEADERS: usize = 1000;

pub(super) struct HeaderName {
    pub path: String,
    pub is_quoted: bool,
}

impl HeaderName {
    /// From what follows `#include` on its line.
    pub fn read(operands: &[Token<'_>]) -> Option<Self> {
        let (first, rest) = operands.split_first()?;
        if first.kind == Kind::Text {
            return Some(Self { path: first.text.trim_matches('"').to_owned(), is_quoted: true });
        }
        let end = rest.iter().position(|token| token.text == ">").filter(|_| first.text == "<")?;
        Some(Self { path: rest[..end].iter().map(|token| token.text).collect(), is_quoted: false })
    }
}

pub(super) struct Headers<'h> {
    pub sources: Sources,
    /// By plain path.
    known: FxHashMap<String, FileId>,
    folders: &'h [String],
    lookup: Files<'h>,
}

impl<'h> Headers<'h> {
    pub fn new(name: &str, text: &str, folders: &'h [String], lookup: Files<'h>) -> Self {
        let mut sources = Sources::default();
        let known = FxHashMap::from_iter([(plain_path(name), sources.add(name, text.to_owned()))]);
        Self { sources, known, folders, lookup }
    }

    /// Looks beside the file that includes it, if its name is in quotes, and then in the folders.
    pub fn find(&mut self, includer: FileId, name: &HeaderName) -> Option<Result<FileId, String>> {
        let beside = folder_of(&self.sources[includer].name).to_owned();
        let mut places = name.is_quoted.then_some(&beside).into_iter().chain(self.folders);
        places.find_map(|folder| self.open(&joined(folder, &name.path)))
    }

    /// Reads what is included under a false condition too, so that a link has all that other macros would need.
    pub fn read_all(&mut self) {
        let mut next = 0;
        while next < self.known.len() {
            let file = FileId::from_index(next);
            for name in included_names(&self.sources[file].text) {
                self.find(file, &name);
            }
            next += 1;
        }
    }

    pub fn open(&mut self, path: &str) -> Option<Result<FileId, String>> {
        let plain = plain_path(path);
        if let Some(&file) = self.known.get(&plain) {
            return Some(Ok(file));
        }
        // A file system may lead `..` through a link, and a document knows its files by their plain names alone.
        let (name, text) = [path, &plain].into_iter().find_map(|name| Some((name.to_owned(), (self.lookup)(name)?)))?;
        Some(text.and_then(|text| {
            let bytes = text.len() + self.sources.iter().map(|source| source.text.len()).sum::<usize>();
            if self.known.len() > MOST_HEADERS || bytes > MAX_SOURCE_BYTES {
                let most_mib = MAX_SOURCE_BYTES >> 20;
                return Err(format!("the program passes the limit of {MOST_HEADERS} headers or {most_mib} MiB"));
            }
            let file = self.sources.add(name, text);
            self.known.insert(plain, file);
            Ok(file)
        }))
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
    names.collect()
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
