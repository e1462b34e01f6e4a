//! Finds the exercise and the answers in what a teacher has collected.

use std::fs;
use std::path::{Path, PathBuf};

use smallscope_jobs::exercise::{BRIEF_FILE, ExerciseHandout, SEALED_FILE};
use smallscope_jobs::{File, MAX_SOURCE_BYTES, Warning};
use smallscope_native::bundle::with_imports;
use smallscope_native::case::jobs_in;
use smallscope_native::input::Decoded;

use super::list;

const SOURCE_ENDINGS: [&str; 8] = ["als", "hsf", "hif", "htf", "c", "go", "apl", "h"];
const CASE_ENDING: &str = "smallscope";
const TABLE_ENDINGS: [&str; 2] = ["csv", "tsv"];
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

pub struct Submission {
    pub name: String,
    /// Those that may be the answer. The error says why there are none.
    pub files: Result<Vec<File>, String>,
    /// That bytes were replaced in its name or its files.
    pub warnings: Vec<Warning>,
}

/// A link, a row without one, or one job of a case file.
struct Document {
    /// What stands beside a link in its row.
    label: String,
    files: Result<Vec<File>, String>,
    warning: Option<Warning>,
}

fn ending(name: &str) -> String {
    name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
}

fn is_source(name: &str) -> bool {
    SOURCE_ENDINGS.contains(&&*ending(name))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Hidden files, an editor's lock files and backups, and the like.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    LITTER.contains(&&*name)
        || name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.ends_with(":zone.identifier")
}

fn read(name: &str, path: &Path) -> Result<Decoded, String> {
    if path.exists() && !path.is_file() {
        return Err(format!("{name} is not a regular file"));
    }
    Decoded::from_file(path, MAX_SOURCE_BYTES).map_err(|error| format!("{name}: {error}"))
}

/// In the order of their names, without litter.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| format!("cannot read the folder: {error}"))?;
    paths.retain(|path| !is_litter(path));
    paths.sort();
    Ok(paths)
}

/// Each file under a folder, with its name from there.
fn tree(folder: &Path, depth: usize) -> Result<Vec<(String, PathBuf)>, String> {
    let (folders, files): (Vec<_>, Vec<_>) = entries(folder)?.into_iter().partition(|path| path.is_dir());
    let mut found: Vec<_> = files.into_iter().map(|path| (file_name(&path), path)).collect();
    for inner in folders.iter().filter(|_| depth < MOST_FOLDER_DEPTH) {
        let below = tree(inner, depth + 1)?.into_iter();
        found.extend(below.map(|(name, path)| (format!("{}/{name}", file_name(inner)), path)));
    }
    Ok(found)
}

/// A row without a link gives one too, if the text is a list of the class.
fn links_in(text: &str, is_class: impl Fn(&list::List) -> bool) -> Vec<Document> {
    let list = list::read(text);
    let mut documents = Vec::new();
    let is_class = is_class(&list);
    for list::Row { number, label, links } in list.rows {
        let label = if label.is_empty() && is_class { format!("row {number}") } else { label };
        if links.is_empty() && is_class {
            documents.push(Document { label, files: Err("this row has no link".to_owned()), warning: None });
            continue;
        }
        let count = links.len();
        documents.extend((1..).zip(links).map(|(place, job)| Document {
            label: if count > 1 {
                format!("{label} (link {place} of {count})").trim().to_owned()
            } else {
                label.clone()
            },
            files: job.map(|job| job.files).map_err(|error| error.to_string()),
            warning: None,
        }));
    }
    documents
}

/// Of a file that is no source, or of a link given in the place of a path. `may_be_class` unless it is one student's.
fn documents(path: &Path, may_be_class: bool) -> Result<Vec<Document>, String> {
    let given = if path.exists() { Vec::new() } else { links_in(&path.to_string_lossy(), |_| false) };
    if !given.is_empty() {
        return Ok(given);
    }
    let name = file_name(path);
    let decoded = read(&file_name(path), path)?;
    let mut found = if ending(&name) == CASE_ENDING {
        let jobs = jobs_in(&decoded.text)?.into_iter();
        jobs.map(|job| Document { label: String::new(), files: Ok(job.files), warning: None }).collect()
    } else {
        let is_table = TABLE_ENDINGS.contains(&&*ending(&name));
        let is_text = !decoded.text.contains('\0');
        links_in(&decoded.text, |list| may_be_class && (is_table || is_text && list.is_table))
    };
    for document in found.iter_mut().filter(|document| document.label.contains(char::REPLACEMENT_CHARACTER)) {
        document.warning.clone_from(&decoded.warning);
    }
    if !found.is_empty() {
        decoded.announced();
    }
    Ok(found)
}

pub fn exercise(path: &Path) -> Result<Vec<File>, String> {
    let source = |name: &str, path: &Path| Ok(File::new(name, read(name, path)?.announced()));
    if path.is_dir() {
        let mut found = tree(path, 0)?;
        found.retain(|(name, _)| is_source(name) || [BRIEF_FILE, SEALED_FILE].contains(&&**name));
        found.sort_by_key(|(name, _)| (ending(name) == "h", !name.starts_with("main.")));
        return found.iter().map(|(name, path)| source(name, path)).collect();
    }
    if is_source(&file_name(path)) {
        return source(&path.to_string_lossy(), path).map(with_imports);
    }
    match <[Document; 1]>::try_from(documents(path, false)?) {
        Ok([only]) => only.files,
        Err(none) if none.is_empty() => Err(format!("{} holds no source and no link", file_name(path))),
        Err(several) => Err(format!("{} holds {} documents, not one", path.display(), several.len())),
    }
}

/// Collects the answers to one exercise.
pub struct Collector<'h> {
    pub handout: &'h ExerciseHandout,
}

impl Collector<'_> {
    /// The submissions that one argument stands for.
    pub fn at(&self, path: &Path) -> Vec<Submission> {
        if !path.is_dir() {
            // A shell's `*` takes in litter too.
            let is_stray = is_litter(path) && !file_name(path).starts_with('.');
            return if is_stray { Vec::new() } else { self.of_one(path, true) };
        }
        match entries(path) {
            Ok(paths) => paths.iter().flat_map(|path| self.of_one(path, false)).collect(),
            Err(cause) => vec![Submission { name: file_name(path), files: Err(cause), warnings: Vec::new() }],
        }
    }

    /// In a class's folder it is the entry that names the student, so labels alone name rows only if `is_argument`.
    fn of_one(&self, path: &Path, is_argument: bool) -> Vec<Submission> {
        let is_link = !path.exists() && !super::links::find(&path.to_string_lossy()).is_empty();
        let name = if is_link { "link".to_owned() } else { file_name(path) };
        let failed = |cause: String| vec![Submission { name: name.clone(), files: Err(cause), warnings: Vec::new() }];
        let found = match if path.is_dir() { tree(path, 0) } else { Ok(vec![(name.clone(), path.to_owned())]) } {
            Ok(found) => found,
            Err(cause) => return failed(cause),
        };
        let (sources, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|(name, _)| self.is_of_kind(name));
        let sources = (!sources.is_empty()).then(|| self.of_files(&name, &sources));
        let is_untouched = |files: &Vec<File>| files.iter().all(|file| self.is_starter(file));
        if sources.as_ref().is_some_and(|sources| !sources.files.as_ref().is_ok_and(is_untouched)) {
            return Vec::from_iter(sources);
        }

        let mut all = Vec::new();
        let mut texts = Vec::new();
        let mut fault = None;
        for (inner, file) in others.into_iter().filter(|(name, _)| !is_source(name)) {
            let may_be_class = file == path && (is_argument || TABLE_ENDINGS.contains(&&*ending(&inner)));
            match documents(&file, may_be_class) {
                Ok(documents) if documents.is_empty() => texts.push((inner, file)),
                Ok(documents) => all.extend(documents),
                Err(cause) => fault = Some(cause),
            }
        }
        if all.is_empty() {
            texts.retain(|(name, path)| read(name, path).is_ok_and(|decoded| !decoded.text.contains('\0')));
            return match (sources, fault) {
                (_, Some(cause)) => failed(cause),
                (Some(sources), _) => vec![sources],
                // An answer may have been saved under any ending.
                _ => vec![self.of_files(&name, &texts)],
            };
        }
        let count = all.len();
        let submissions = (1..).zip(all).map(|(number, Document { label, files, warning })| {
            let name = match &*label {
                label if is_argument && !label.is_empty() => label.to_owned(),
                _ if count == 1 => name.clone(),
                "" => format!("{name} ({number})"),
                label => format!("{name}: {label}"),
            };
            Submission { name, files: files.map(|files| self.candidates(files)), warnings: Vec::from_iter(warning) }
        });
        submissions.collect()
    }

    fn of_files(&self, name: &str, paths: &[(String, PathBuf)]) -> Submission {
        let mut warnings = Vec::new();
        let files = paths.iter().map(|(name, path)| {
            let decoded = read(name, path)?;
            warnings.extend(decoded.warning.clone());
            Ok(File::new(name, decoded.announced()))
        });
        let files = files.collect::<Result<_, _>>().map(|files| self.candidates(files));
        Submission { name: name.to_owned(), files, warnings }
    }

    fn is_of_kind(&self, name: &str) -> bool {
        let own = ending(name.strip_suffix(".txt").unwrap_or(name));
        self.handout.editable.iter().any(|editable| ending(editable) == own)
    }

    fn is_starter(&self, file: &File) -> bool {
        let text = file.text.trim_start_matches('\u{feff}');
        self.handout.job.files.iter().any(|given| given.text.split_whitespace().eq(text.split_whitespace()))
    }

    /// Without copies of what a student cannot edit. The one answer to the one file is named as that file.
    fn candidates(&self, mut files: Vec<File>) -> Vec<File> {
        let ExerciseHandout { job, editable, .. } = self.handout;
        let is_fixed = |name: &String| !editable.contains(name) && job.files.iter().any(|given| given.name == *name);
        files.retain(|file| !is_fixed(&file.name));
        if let ([only], [name]) = (&mut files[..], &editable[..])
            && self.is_of_kind(&only.name)
        {
            only.name.clone_from(name);
        }
        files
    }
}
