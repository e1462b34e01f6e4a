//! A model's files in a form in which the Alloy Analyzer finds them all without a disk.
//!
//! Among the sources that an instance embeds, the Analyzer looks for a module under its absolute path, which depends on
//! the machine, and then under the path that the `open` spells. So each file is kept under one such spelling, and an
//! `open` that spells it otherwise is changed.

use smallscope_core::{FileId, Source, Sources};

use super::{library, reload};
use crate::model::ROOT_FILE;

pub(crate) struct Bundled<'a> {
    pub source: &'a Source,
    /// The path by which every `open` names it. The root has none.
    pub key: Option<String>,
    /// Its text, with those paths.
    pub text: String,
}

/// The root first. The library is left out, as the Analyzer has its own.
pub(crate) fn bundle(sources: &Sources) -> Vec<Bundled<'_>> {
    let files = reload(sources).1.unwrap_or_default();
    let is_library = |file: FileId| library::holds(&sources[file].name);
    let in_use: Vec<&str> = sources.iter().filter_map(|source| library::module_of(&source.name)).collect();
    let mut keys: Vec<Option<String>> = vec![None; files.len()];
    let mut texts = Vec::new();
    for (file, source) in files.iter().zip(sources.iter()) {
        let mut text = String::new();
        let mut copied = 0;
        for (open, opened) in file.syntax.opens.iter().zip(&file.opened) {
            let Some(opened) = opened.filter(|&opened| !is_library(opened)) else { continue };
            let path = &open.path;
            if keys[opened.index()].is_none() {
                let is_taken = |key: &str| in_use.contains(&key) || keys.iter().flatten().any(|other| other == key);
                // The last segment stays, as it is the module's alias.
                let mut key = path.text.clone();
                while is_taken(&key) {
                    key.insert_str(0, "other/");
                }
                keys[opened.index()] = Some(key);
            }
            if let Some(key) = keys[opened.index()].as_ref().filter(|&key| *key != path.text) {
                text += &source.text[copied..path.span.range().start];
                text += key;
                copied = path.span.range().end;
            }
        }
        texts.push(text + &source.text[copied..]);
    }
    let all = sources.iter().zip(keys).zip(texts).map(|((source, key), text)| Bundled { source, key, text });
    all.filter(|file| file.key.is_some() || std::ptr::eq(file.source, &sources[ROOT_FILE])).collect()
}
