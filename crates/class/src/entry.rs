//! Files and folders, wherever they lie. Nothing is read before it is needed.

use std::collections::BTreeMap;
use std::rc::Rc;

use encoding_rs::UTF_8;
use smallscope_core::Source;
use smallscope_jobs::{MAX_SOURCE_BYTES, Warning};

/// What operating systems leave in folders, in small letters.
const LITTER: [&str; 8] = [
    "thumbs.db",
    "ehthumbs.db",
    "ehthumbs_vista.db",
    "desktop.ini",
    "icon\r",
    "__macosx",
    "$recycle.bin",
    "system volume information",
];
/// Also ends the descent through a symbolic link to a folder above.
const MOST_FOLDER_DEPTH: usize = 4;

/// Gives a file's bytes, unless there are more than so many. The error is a cause.
type Read = dyn Fn(usize) -> Result<Vec<u8>, String>;
type List = dyn Fn() -> Result<Vec<Entry>, String>;

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// What a warning calls it.
    path: String,
    /// Of a file in a zip: how many bytes it unpacks to.
    pub(crate) unpacked_size: Option<usize>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    File(Rc<Read>),
    Folder(Rc<List>),
}

pub struct Text {
    pub text: String,
    /// Present if bytes were replaced.
    pub warning: Option<Warning>,
}

impl Entry {
    /// `read` is told the most bytes that it may give.
    pub fn file(name: &str, path: &str, read: impl Fn(usize) -> Result<Vec<u8>, String> + 'static) -> Self {
        Self {
            name: name.to_owned(),
            path: path.to_owned(),
            unpacked_size: None,
            content: Content::File(Rc::new(read)),
        }
    }

    pub fn folder(name: &str, list: impl Fn() -> Result<Vec<Self>, String> + 'static) -> Self {
        Self {
            name: name.to_owned(),
            path: name.to_owned(),
            unpacked_size: None,
            content: Content::Folder(Rc::new(list)),
        }
    }

    /// Puts files that are named by their paths, as in `ann/main.als`, into the folders that those name.
    pub fn nested(files: Vec<Self>) -> Vec<Self> {
        let mut entries = Vec::new();
        let mut folders = BTreeMap::<String, Vec<Self>>::new();
        for file in files {
            match file.name.split_once('/') {
                Some((folder, rest)) => {
                    folders.entry(folder.to_owned()).or_default().push(Self { name: rest.to_owned(), ..file.clone() });
                }
                None => entries.push(file),
            }
        }
        // A path that ends in `/` is that of a folder, which may have nothing in it.
        entries.retain(|entry| !entry.name.is_empty());
        let folder = |(name, files): (String, Vec<Self>)| Self::folder(&name, move || Ok(Self::nested(files.clone())));
        entries.into_iter().chain(folders.into_iter().map(folder)).collect()
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder(_))
    }

    pub(crate) fn is_zip(&self) -> bool {
        !self.is_folder() && ending(&self.name) == "zip"
    }

    /// Hidden files, an editor's lock files and backups, and the like.
    pub(crate) fn is_litter(&self) -> bool {
        let name = self.name.to_lowercase();
        LITTER.contains(&&*name)
            || name.starts_with('.')
            || name.starts_with("~$")
            || name.ends_with('~')
            || name.ends_with(":zone.identifier")
    }

    /// Of a folder: in the order of their names, without litter.
    pub(crate) fn entries(&self) -> Result<Vec<Self>, String> {
        let Content::Folder(list) = &self.content else { return Ok(Vec::new()) };
        let mut entries = list()?;
        entries.retain(|entry| !entry.is_litter());
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(entries)
    }

    /// Each file under a folder, named by its path from there. A file gives itself.
    pub fn files(&self) -> Result<Vec<Self>, String> {
        if self.is_folder() { self.files_below(0) } else { Ok(vec![self.clone()]) }
    }

    fn files_below(&self, depth: usize) -> Result<Vec<Self>, String> {
        let (folders, mut files): (Vec<_>, Vec<_>) = self.entries()?.into_iter().partition(Self::is_folder);
        for folder in folders.iter().filter(|_| depth < MOST_FOLDER_DEPTH) {
            files.extend(folder.files_below(depth + 1)?.into_iter().map(|file| file.within(&folder.name)));
        }
        Ok(files)
    }

    pub(crate) fn within(self, folder: &str) -> Self {
        Self { name: format!("{folder}/{}", self.name), ..self }
    }

    pub(crate) fn bytes(&self, limit: usize) -> Result<Vec<u8>, String> {
        let Content::File(read) = &self.content else { return Err(format!("{} is a folder", self.name)) };
        read(limit).map_err(|cause| format!("{}: {cause}", self.name))
    }

    /// A byte-order mark says UTF-8 or UTF-16; without one a file is UTF-8.
    pub fn text(&self) -> Result<Text, String> {
        let bytes = self.bytes(MAX_SOURCE_BYTES)?;
        let (text, encoding, has_replaced) = UTF_8.decode(&bytes);
        let warning = has_replaced.then(|| {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let place =
                Source { name: String::new(), text: before.to_owned().into() }.locate(&[before.len() as u32])[0];
            let message = format!(
                "bytes that are not {} were replaced by \u{fffd}, the first of them here; save the file as UTF-8",
                encoding.name()
            );
            Warning::new("replaced-bytes", message, &self.path, place.line, place.column)
        });
        Ok(Text { text: text.into_owned(), warning })
    }

    /// The cause to give for a file of more than `limit` bytes.
    pub fn too_large(limit: usize) -> String {
        format!("the file is larger than the limit of {} MiB", limit >> 20)
    }
}

pub(crate) fn ending(name: &str) -> String {
    name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
}
