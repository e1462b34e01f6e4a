//! The folders that the Go engine may list, and the two of the user's toolchain that it knows by name.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use smallscope_jobs::go::{GOMODCACHE, GOROOT};

/// In order of name.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn is_go_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("go")) && !path.is_dir()
}

/// The folder's absolute path, and then its Go files, one to a line.
pub fn listing(folder: &str) -> Option<String> {
    let folder = fs::canonicalize(folder).ok()?;
    let files = entries(&folder).ok()?.into_iter().filter(|path| is_go_file(path));
    let names = files.filter_map(|path| Some(format!("{}\n", path.file_name()?.to_str()?)));
    Some(format!("{}\n{}", folder.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"), names.collect::<String>()))
}

/// `None` if the path is in a toolchain, and there is none.
pub fn expand(path: &str) -> Option<String> {
    static FOLDERS: OnceLock<String> = OnceLock::new();
    let mut names = [GOROOT, GOMODCACHE].into_iter().enumerate();
    let Some((index, rest)) = names.find_map(|(index, name)| Some((index, path.strip_prefix(name)?))) else {
        return Some(path.to_owned());
    };
    let folders = FOLDERS.get_or_init(|| {
        // Without the variable, a module that asks for a newer toolchain would have it downloaded.
        let output = Command::new("go").args(["env", "GOROOT", "GOMODCACHE"]).env("GOTOOLCHAIN", "local").output();
        output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
    });
    folders.lines().nth(index).filter(|folder| !folder.is_empty()).map(|folder| format!("{folder}{rest}"))
}
