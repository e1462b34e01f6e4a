//! What an editor is told. In these models `‸` is the cursor.

mod faults;
mod names;

use std::fs;

/// The first is the main one.
type Texts<'a> = &'a [(&'a str, &'a str)];

fn read(files: Texts<'_>, name: &str) -> Option<Result<String, String>> {
    files.iter().find(|file| file.0 == name).map(|file| Ok(file.1.replace('‸', "")))
}

/// The gallery's models of one file, and those with which the analyser is tested.
fn sound_models() -> Vec<String> {
    let folders = ["../../examples/alloy", "../alloy/tests/analyser/models"];
    let entries = folders.into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "als"));
    paths.sort();
    assert!(paths.len() > 20);
    paths.into_iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}
