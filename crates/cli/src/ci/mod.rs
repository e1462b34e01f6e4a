//! `--sarif` and `--junit`: all results of a run, in the forms that continuous integration shows.

mod junit;
mod sarif;

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use smallscope_jobs::MAX_SOURCE_BYTES;
use smallscope_native::input::Decoded;
use smallscope_native::save;
use smallscope_native::terminal::{Record, transcript};

/// One of the two files.
pub struct Export {
    path: PathBuf,
    render: fn(&[Record]) -> String,
}

impl Export {
    /// Those that a command asks for. From here on results are kept for them.
    pub fn requested(mut matches: &ArgMatches) -> Result<Vec<Self>, String> {
        while let Some((_, inner)) = matches.subcommand() {
            matches = inner;
        }
        let mut exports = Vec::new();
        for (flag, opening, render) in [
            ("sarif", sarif::OPENING, sarif::render as fn(&[Record]) -> String),
            ("junit", junit::OPENING, junit::render),
        ] {
            let Ok(Some(path)) = matches.try_get_one::<PathBuf>(flag) else { continue };
            if exports.iter().any(|export: &Self| export.path == *path) {
                return Err("--sarif and --junit name the same file".to_owned());
            }
            refuse_other_file(flag, path, opening)?;
            transcript::keep();
            exports.push(Self { path: path.clone(), render });
        }
        Ok(exports)
    }

    pub fn write(&self) -> Result<(), String> {
        let text = transcript::with_records(self.render);
        save::write(&self.path, &text).map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }
}

/// A job of CI runs again and again, so its earlier results are replaced. Nothing else is.
fn refuse_other_file(flag: &str, path: &Path, opening: &str) -> Result<(), String> {
    if !path.parent().is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir()) {
        return Err(format!("--{flag} names a file in a folder that does not exist"));
    }
    let is_replaceable = |decoded: Decoded| decoded.text.is_empty() || decoded.text.starts_with(opening);
    if path.is_dir() || path.is_file() && !Decoded::from_file(path, 64 * MAX_SOURCE_BYTES).is_ok_and(is_replaceable) {
        return Err(format!("--{flag} names {}, which holds something other than its results", path.display()));
    }
    Ok(())
}
