//! The exercise and the answers, as they lie on disk.

use std::fs;
use std::path::Path;

use smallscope_class::{Entry, exercise_in, has_link, is_source};
use smallscope_jobs::File;
use smallscope_jobs::exercise::{BRIEF_FILE, SEALED_FILE};
use smallscope_native::bundle::with_imports;
use smallscope_native::input::bytes_of_file;

/// A link may be given in the place of a path.
pub fn argument(path: &Path) -> Entry {
    let text = path.to_string_lossy().into_owned();
    if !path.exists() && has_link(&text) {
        return Entry::file("link", "link", move |_| Ok(text.clone().into_bytes()));
    }
    entry(path)
}

fn entry(path: &Path) -> Entry {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let owned = path.to_owned();
    if path.is_dir() {
        return Entry::folder(&name, move || {
            let listed = fs::read_dir(&owned).and_then(|all| all.map(|each| Ok(entry(&each?.path()))).collect());
            listed.map_err(|error| format!("cannot read the folder: {error}"))
        });
    }
    Entry::file(&name, &path.to_string_lossy(), move |limit| {
        if owned.exists() && !owned.is_file() {
            return Err("this is not a regular file".to_owned());
        }
        bytes_of_file(&owned, limit).map_err(|error| error.to_string())
    })
}

pub fn exercise(path: &Path) -> Result<Vec<File>, String> {
    let source = |name: &str, file: &Entry| {
        let decoded = file.text()?;
        super::announce(&decoded.warning);
        Ok(File::new(name, decoded.text))
    };
    let given = argument(path);
    if path.is_dir() {
        let mut found = given.files()?;
        found.retain(|file| is_source(&file.name) || [BRIEF_FILE, SEALED_FILE].contains(&&*file.name));
        found.sort_by_key(|file| (file.name.to_lowercase().ends_with(".h"), !file.name.starts_with("main.")));
        return found.iter().map(|file| source(&file.name, file)).collect();
    }
    if is_source(&given.name) {
        return source(&path.to_string_lossy(), &given).map(with_imports);
    }
    exercise_in(&given)
}
