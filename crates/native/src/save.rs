//! Writes changed programs. A file holds either all of its old text or all of the new, whatever fails in between.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use smallscope_jobs::MAX_SOURCE_BYTES;

use crate::input::{Decoded, is_standard_stream};

#[derive(Clone)]
pub enum Destination {
    InPlace,
    File { path: PathBuf, force: bool },
    StandardOutput,
}

impl Destination {
    /// Refuses, before any search, what could only go wrong after it.
    pub fn validate(&self, inputs: &[PathBuf]) -> Result<(), String> {
        let refusal = match self {
            Self::InPlace if inputs.iter().any(|input| is_standard_stream(input)) => {
                "--write cannot change standard input; use --out"
            }
            Self::File { .. } | Self::StandardOutput if inputs.len() > 1 => {
                "--out takes the result of one file; use --write for several"
            }
            Self::File { path: out, .. } if inputs.iter().any(|input| is_same_file(input, out)) => {
                "--out names the input file; use --write to replace it"
            }
            Self::File { path: out, .. } if out.is_dir() => "--out names a folder; give it a file name",
            Self::File { path: out, .. } if !folder_of(out).is_dir() => {
                "--out names a file in a folder that does not exist"
            }
            Self::File { path, force: false } => return refuse_existing(path),
            _ => return Ok(()),
        };
        Err(refusal.to_owned())
    }
}

/// A device or a pipe holds nothing that writing to it would lose.
pub fn refuse_existing(path: &Path) -> Result<(), String> {
    if path.is_file() { Err(format!("{} exists; add --force to replace it", path.display())) } else { Ok(()) }
}

/// For results whose number is not known before the search. `is_result` is given the name of each entry.
pub fn refuse_existing_in(folder: &Path, is_result: impl Fn(&str) -> bool) -> Result<(), String> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name()).filter(|name| is_result(&name.to_string_lossy()));
    names.min().map_or(Ok(()), |name| refuse_existing(&folder.join(name)))
}

/// Replaces an input file in its own encoding, unless it has something that `original`, as read from it, does not.
pub fn replace(path: &Path, original: &str, text: &str) -> io::Result<()> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let current = Decoded::from_file(path, MAX_SOURCE_BYTES).ok().filter(|current| current.text == original);
    let current = current.ok_or_else(|| io::Error::other("it changed during the search"))?;
    if current.warning.is_some() {
        return Err(io::Error::other("the bytes that were replaced would be lost; save it as UTF-8, or use --out"));
    }
    write(path, current.form.encode(text))
}

/// Writes a file that is none of the inputs, and makes its folder if need be.
pub fn write_beside(path: &Path, text: &str, inputs: &[PathBuf]) -> io::Result<()> {
    if path.exists() && inputs.iter().any(|input| is_same_file(input, path)) {
        return Err(io::Error::other("it is one of the input files"));
    }
    fs::create_dir_all(folder_of(path))?;
    write(path, text)
}

/// Writes what `--out` names. Without `force`, a file that has appeared there during the search stays.
pub fn write_out(path: &Path, content: impl AsRef<[u8]>, force: bool) -> io::Result<()> {
    if !force && path.is_file() {
        return Err(io::Error::other("it exists; add --force to replace it"));
    }
    write(path, content)
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let Ok(existing) = fs::metadata(path) else { return write_by_renaming(path, content.as_ref(), None) };
    if !existing.is_file() {
        // Renaming would put a file in the place of the device or pipe.
        return fs::write(path, content);
    }
    if existing.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // Through a symbolic link, so that the link stays one.
    write_by_renaming(&fs::canonicalize(path)?, content.as_ref(), Some(existing.permissions()))
}

fn write_by_renaming(path: &Path, content: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    // Unlike a temporary file's, the permissions that `create_new` gives are those of any new file.
    let mut draft = tempfile::Builder::new().make_in(folder_of(path), |draft| fs::File::create_new(draft))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((fs::canonicalize(first), fs::canonicalize(second)), (Ok(first), Ok(second)) if first == second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_during_the_search_survives() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.als");
        fs::write(&path, "edited").unwrap();
        assert_eq!(replace(&path, "original", "repaired").unwrap_err().to_string(), "it changed during the search");
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited");
    }

    #[test]
    fn a_file_made_during_the_search_survives() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new.als");
        fs::write(&path, "another's").unwrap();
        assert!(write_out(&path, "repaired", false).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "another's");
    }
}
