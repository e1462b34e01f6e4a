//! Sorts out which multi-traces a command line names.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use smallscope_jobs::File;
use smallscope_jobs::traces::{FileKind, Inputs, LogOptions, MAX_LOG_BYTES, Source, lifelines_in_log};
use smallscope_native::input::{Decoded, is_standard_stream};

/// Folders in which tools keep their own files, or copies.
const TOOL_FOLDERS: [&str; 8] = [".git", ".hg", ".svn", ".idea", ".vscode", ".venv", ".ipynb_checkpoints", "__MACOSX"];

pub fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn kind_of(path: &Path) -> FileKind {
    FileKind::of(&name_of(path))
}

/// Whether a path is plainly that of multi-traces, and not of a model.
pub fn holds_traces(path: &Path) -> bool {
    matches!(kind_of(path), FileKind::MultiTrace | FileKind::Log) || is_standard_stream(path) || path.is_dir()
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub inputs: &'a Inputs,
    pub logs: &'a LogOptions,
    /// A file of an unknown ending is a log, where beside HIBOU's files it is a multi-trace.
    pub has_free_names: bool,
}

/// A folder stands for all that is below it. The logs that are named together, or lie together, are one multi-trace.
pub fn sources(paths: &[PathBuf], reading: Reading<'_>) -> Result<Vec<Source>, String> {
    Walk { reading, open: Vec::new() }.gather(paths, None)
}

struct Walk<'a> {
    reading: Reading<'a>,
    /// The real paths of the folders being read, to which a link may lead back.
    open: Vec<PathBuf>,
}

impl Walk<'_> {
    fn gather(&mut self, paths: &[PathBuf], folder: Option<&Path>) -> Result<Vec<Source>, String> {
        let mut found = Vec::new();
        let mut own_logs = None;
        for path in paths {
            let name = name_of(path);
            match kind_of(path) {
                FileKind::MultiTrace => found.push(Source::new(name, Vec::new())),
                _ if path.is_dir() => {
                    let below = self.enter(path).map_err(|error| format!("cannot read the folder {name}: {error}"))?;
                    if below.is_empty() && folder.is_none() {
                        return Err(format!("the folder {name} has no .htf file and no log"));
                    }
                    found.extend(below);
                }
                kind if self.is_log(kind, folder.is_some()) => {
                    let place = *own_logs.get_or_insert_with(|| {
                        found.push(Source::default());
                        found.len() - 1
                    });
                    found[place].logs.push(name);
                    found[place].name = folder.map_or_else(|| found[place].logs.join(" + "), name_of);
                }
                _ if folder.is_none() => found.push(Source::new(name, Vec::new())),
                _ => {}
            }
        }
        if self.are_one_run(&found) {
            let place = found.iter().position(|source| !source.logs.is_empty()).unwrap_or_default();
            let parts: Vec<Source> = found.extract_if(.., |source| !source.logs.is_empty()).collect();
            let names: Vec<&str> = parts.iter().map(|part| part.name.as_str()).collect();
            let name = folder.map_or_else(|| names.join(" + "), name_of);
            found.insert(place, Source::new(name, parts.into_iter().flat_map(|part| part.logs).collect()));
        }
        Ok(found)
    }

    fn is_log(&self, kind: FileKind, is_in_folder: bool) -> bool {
        kind == FileKind::Log || if is_in_folder { kind == FileKind::Doubtful } else { self.reading.has_free_names }
    }

    fn enter(&mut self, folder: &Path) -> Result<Vec<Source>, String> {
        let real = folder.canonicalize().map_err(|error| error.to_string())?;
        if self.open.contains(&real) {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| error.to_string())?;
        paths.retain(|path| may_matter(path));
        paths.sort_by(|first, second| natural_order(first, second));
        self.open.push(real);
        let found = self.gather(&paths, Some(folder));
        self.open.pop();
        found
    }

    /// Logs in several folders are those of one run if no two share a lifeline in a session, as when each host has its
    /// own. Apart, each might pass though no run has them together.
    fn are_one_run(&self, found: &[Source]) -> bool {
        let groups: Vec<&Source> = found.iter().filter(|source| !source.logs.is_empty()).collect();
        let mut seen = BTreeSet::new();
        let mut with_events = 0;
        let is_apart = |group: &&Source| {
            self.lifelines(group).is_some_and(|own| {
                with_events += usize::from(!own.is_empty());
                own.into_iter().all(|lifeline| seen.insert(lifeline))
            })
        };
        groups.len() > 1 && groups.iter().all(is_apart) && with_events > 1
    }

    fn lifelines(&self, source: &Source) -> Option<BTreeSet<[String; 2]>> {
        let Reading { inputs, logs, .. } = self.reading;
        // A pipe could not be read again.
        let text_of = |name: &str| {
            let path = Some(Path::new(name)).filter(|path| path.is_file())?;
            Some(Decoded::from_file(path, MAX_LOG_BYTES).ok()?.text)
        };
        let mapping = logs.map.as_deref().and_then(text_of);
        let mut all = BTreeSet::new();
        for name in &source.logs {
            all.extend(lifelines_in_log(File::new(name, text_of(name)?), mapping.as_deref(), logs, inputs)?);
        }
        Some(all)
    }
}

/// Of an entry in a folder. What editors and file managers leave behind is hidden, or starts with `~$`.
fn may_matter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match kind_of(path) {
        _ if name.starts_with("._") || name.starts_with("~$") || TOOL_FOLDERS.contains(&&*name) => false,
        FileKind::Log if name.starts_with('.') => !has_extension(path, "json"),
        FileKind::Doubtful if !path.is_dir() => {
            !name.starts_with('.') && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        }
        _ => true,
    }
}

/// `t2` comes before `t10`.
fn natural_order(first: &Path, second: &Path) -> Ordering {
    fn pieces(path: &Path) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    pieces(first).cmp(pieces(second))
}
