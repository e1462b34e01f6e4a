//! The editor's texts, and behind them the disk. A file's name is its path with `/`, or its URI if it has no path.

use std::collections::BTreeMap;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use smallscope_jobs::traces::FileKind;
use smallscope_jobs::{MAX_SOURCE_BYTES, Range, TextEdit};
use smallscope_native::input::{self, Decoded};

use crate::protocol::{Lines, MARK};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Folders that tools fill, and that hold no model of the user's.
const GENERATED_FOLDERS: [&str; 2] = ["node_modules", "target"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Alloy,
    Hibou,
    Alpha,
    Other,
}

impl Language {
    /// By its ending, or else by what the editor calls it.
    pub fn of(name: &str, identifier: &str) -> Self {
        let ending = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match (ending.as_str(), identifier) {
            ("hsf" | "hif" | "hcf" | "htf", _) => Self::Hibou,
            ("apl", _) | (_, "aprolog") => Self::Alpha,
            ("als" | "md", _) | (_, "alloy") => Self::Alloy,
            _ => Self::Other,
        }
    }
}

#[derive(Clone)]
pub struct Document {
    pub uri: String,
    pub language: Language,
    pub version: i64,
    pub text: Arc<str>,
}

/// `None` if there is no such file, and the cause if it cannot be read.
pub type Content = Option<Result<Arc<str>, String>>;

#[derive(Clone, Default)]
pub struct Files {
    pub open: BTreeMap<String, Document>,
    /// The workspace's.
    pub folders: Vec<String>,
}

pub fn name_of(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.to_owned() };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    // With a host, the two slashes stay: that is how Windows names a share.
    let local = ["//localhost", "//"].iter().find_map(|host| rest.strip_prefix(host).filter(|it| it.starts_with('/')));
    let path = local.unwrap_or(&rest);
    if cfg!(windows) && path.get(2..3) == Some(":") { path[1..].to_owned() } else { path.to_owned() }
}

fn name_of_path(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn folder_of(name: &str) -> Option<&Path> {
    Path::new(name).parent().filter(|folder| folder.is_absolute())
}

impl Files {
    pub fn content(&self, name: &str) -> Content {
        if let Some(document) = self.open.get(name) {
            return Some(Ok(Arc::clone(&document.text)));
        }
        let path = Path::new(name);
        // The server's own folder means nothing to the user, and reading a pipe might never end.
        if !path.is_absolute() || !path.is_file() {
            return None;
        }
        let text = input::as_import(Decoded::from_file(path, MAX_SOURCE_BYTES).map(|decoded| decoded.text))?;
        // An editor drops the mark when it opens the file, so positions must not count it.
        Some(text.map(|text| text.strip_prefix(MARK).unwrap_or(&text).into()))
    }

    /// As the engines ask for it.
    pub fn read(&self, name: &str) -> Option<Result<String, String>> {
        Some(self.content(name)?.map(|text| text.to_string()))
    }

    /// Empty if it cannot be read.
    pub fn text(&self, name: &str) -> Arc<str> {
        self.content(name).and_then(Result::ok).unwrap_or_default()
    }

    pub fn uri_of(&self, name: &str) -> String {
        if let Some(document) = self.open.get(name) {
            return document.uri.clone();
        }
        let path = utf8_percent_encode(name, ESCAPED);
        match name.bytes().take_while(|&byte| byte == b'/').count() {
            0 => format!("file:///{path}"),
            1 => format!("file://{path}"),
            _ => format!("file:{path}"),
        }
    }

    pub fn locations(&self, name: &str, ranges: impl IntoIterator<Item = Range>) -> Vec<Value> {
        let text = self.text(name);
        let lines = Lines::new(&text);
        let uri = self.uri_of(name);
        ranges.into_iter().map(|range| json!({ "uri": uri, "range": lines.range(range) })).collect()
    }

    /// With versions, a client refuses edits to a text that has changed since.
    pub fn workspace_edit(&self, edited: &[(&str, &[TextEdit])], has_versions: bool) -> Value {
        let mut by_uri = serde_json::Map::new();
        let mut versioned = Vec::new();
        for &(name, edits) in edited.iter().filter(|(_, edits)| !edits.is_empty()) {
            let text = self.text(name);
            let lines = Lines::new(&text);
            let edits = edits.iter().map(|edit| json!({ "range": lines.range(edit.range), "newText": edit.text }));
            let edits: Value = edits.collect();
            let version = self.open.get(name).map(|document| document.version);
            versioned.push(json!({ "textDocument": { "uri": self.uri_of(name), "version": version }, "edits": edits }));
            by_uri.insert(self.uri_of(name), edits);
        }
        if has_versions { json!({ "documentChanges": versioned }) } else { json!({ "changes": by_uri }) }
    }

    /// The Alloy files that are open, in the workspace, or beside `name`. It stops early once cancelled.
    pub fn models_around(&self, name: &str, cancel: &AtomicBool) -> Vec<String> {
        let mut found: Vec<String> = folder_of(name).map(|folder| self.files_in(folder)).unwrap_or_default();
        let mut pending: Vec<PathBuf> = self.folders.iter().map(PathBuf::from).collect();
        while let Some(folder) = pending.pop().filter(|_| !cancel.load(Ordering::Relaxed)) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let base = entry.file_name().to_string_lossy().into_owned();
                // Links are not followed: through one, a file would have a second name.
                match entry.file_type() {
                    _ if base.starts_with('.') || GENERATED_FOLDERS.contains(&base.as_str()) => {}
                    Ok(kind) if kind.is_dir() => pending.push(entry.path()),
                    Ok(kind) if kind.is_file() => found.push(name_of_path(&entry.path())),
                    _ => {}
                }
            }
        }
        found.retain(|name| Language::of(name, "") == Language::Alloy);
        let open = self.open.iter().filter(|(_, document)| document.language == Language::Alloy);
        found.extend(open.map(|(name, _)| name.clone()));
        found
    }

    /// The signatures that a file of HIBOU's may go with: its namesake, else those beside it, else those a folder up.
    pub fn signatures_for(&self, name: &str) -> Vec<String> {
        let folders = folder_of(name).into_iter().flat_map(Path::ancestors).take(2);
        let mut each_folder = folders.map(|folder| {
            let mut names = self.files_in(folder);
            names.retain(|name| FileKind::of(name) == FileKind::Signature);
            names
        });
        let all = each_folder.find(|names| !names.is_empty()).unwrap_or_default();
        let namesake = all.iter().find(|other| Path::new(other).file_stem() == Path::new(name).file_stem()).cloned();
        namesake.map_or(all, |namesake| vec![namesake])
    }

    /// In order, with those that have not been saved yet.
    fn files_in(&self, folder: &Path) -> Vec<String> {
        let saved = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| name_of_path(&entry.path()));
        let open = self.open.keys().filter(|name| Path::new(name).parent() == Some(folder)).cloned();
        let mut names: Vec<String> = saved.chain(open).collect();
        names.sort();
        names.dedup();
        names
    }
}
