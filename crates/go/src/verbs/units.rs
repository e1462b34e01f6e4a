//! Which files are checked together, and the folders that a job's own files make.

use smallscope_core::{FileId, Files};
use smallscope_verb::{Context, File};

use super::GoCheckOptions;
use crate::load::build::Platform;
use crate::load::{join, list, split_path};
use crate::syntax::lexer::{Token, TokenKind, tokenize};

/// What gets one result.
#[non_exhaustive]
pub struct GoUnit {
    /// The package's folder. If there is one file, or the folder has no name, the first file.
    pub name: String,
    pub files: Vec<File>,
    /// Whether it is a whole package, and not one of several programs that lie in one folder.
    pub is_package: bool,
    /// The functions that seem to be `main`, tests or examples. Absent if it is to be checked whatever it has.
    entries: Option<Vec<String>>,
}

impl GoUnit {
    pub fn has_entry(&self, options: &GoCheckOptions) -> bool {
        let Ok(filter) = options.filter() else { return true };
        self.entries.as_ref().is_none_or(|entries| entries.iter().any(|name| options.selects(name, &filter)))
    }
}

/// What the tokens of a file tell.
#[derive(Default)]
struct Outline<'a> {
    package: Option<&'a str>,
    functions: Vec<&'a str>,
    /// Those that start like a test, and have type parameters or more than one parameter.
    helpers: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(file: &'a File) -> Self {
        let tokens = tokenize(FileId::from_index(0), &file.text).unwrap_or_default();
        let names_after = |keyword: &'static str| {
            let pairs = tokens.windows(2).filter(move |pair| pair[0].is(keyword) && pair[1].kind == TokenKind::Name);
            pairs.map(|pair: &[Token<'a>]| pair[1].text)
        };
        let is_helper = |(at, token): &(usize, &Token<'a>)| {
            let mut signature = tokens[at + 1..].windows(2).take_while(|pair| !pair[1].is(")"));
            token.text.starts_with("Test")
                && tokens[..*at].last().is_some_and(|before| before.is("func"))
                && signature.any(|pair| pair[0].is(",") || pair[0].is("["))
        };
        let helpers = tokens.iter().enumerate().filter(is_helper).map(|(_, token)| token.text).collect();
        Self { package: names_after("package").next(), functions: names_after("func").collect(), helpers }
    }
}

/// None if a file cannot be read, so that its fault is shown.
fn entries(outlines: &[Outline]) -> Option<Vec<String>> {
    let is_entry = |name: &&str| *name == "main" || name.starts_with("Test") || name.starts_with("Example");
    let functions = outlines
        .iter()
        .flat_map(|outline| outline.functions.iter().copied().filter(|name| !outline.helpers.contains(name)));
    outlines
        .iter()
        .all(|outline| outline.package.is_some())
        .then(|| functions.filter(is_entry).map(str::to_owned).collect())
}

fn is_built(file: &File) -> bool {
    Platform::Users.takes_name(split_path(&file.name).1) && Platform::Users.takes_text(&file.text)
}

/// Whether a file may be right only with others that are left out here. One with a `main` is a program of its own.
pub(super) fn is_part_of_another_build(file: &File) -> bool {
    !is_built(file) && !Outline::of(file).functions.contains(&"main")
}

/// Files of different packages, or with functions of the same name, are programs of their own.
fn are_one_package(outlines: &[Outline]) -> bool {
    let mut packages = outlines.iter().filter_map(|outline| Some(outline.package?.trim_end_matches("_test")));
    let first = packages.next();
    let mut functions = rustc_hash::FxHashSet::default();
    let mut declared =
        outlines.iter().flat_map(|outline| outline.functions.iter().map(|name| (outline.package, *name)));
    !outlines.is_empty()
        && packages.all(|package| Some(package) == first)
        && declared.all(|function| matches!(function.1, "init" | "_") || functions.insert(function))
}

/// Folder by folder, in the order given.
pub fn units(files: &[File]) -> Vec<GoUnit> {
    let alone =
        |file: &File| GoUnit { name: file.name.clone(), files: vec![file.clone()], is_package: false, entries: None };
    let is_source = |file: &&File| !["go.mod", "go.sum", "modules.txt"].contains(&split_path(&file.name).1);
    let mut folders: Vec<(&str, Vec<&File>)> = Vec::new();
    for file in files.iter().filter(is_source) {
        let folder = split_path(&file.name).0;
        match folders.iter_mut().find(|(known, _)| *known == folder) {
            Some((_, members)) => members.push(file),
            None => folders.push((folder, vec![file])),
        }
    }
    let mut units = Vec::new();
    for (folder, members) in folders {
        let mut built: Vec<File> = members.iter().copied().filter(|file| is_built(file)).cloned().collect();
        if built.is_empty() {
            // They may all need one tag.
            built = members.iter().copied().cloned().collect();
        }
        let outlines: Vec<Outline> = built.iter().map(Outline::of).collect();
        if !are_one_package(&outlines) {
            units.extend(members.into_iter().map(alone));
            continue;
        }
        let name = if built.len() == 1 || folder.is_empty() { &built[0].name } else { folder }.to_owned();
        let entries = entries(&outlines);
        units.push(GoUnit { name, files: built, is_package: true, entries });
    }
    units
}

/// Those of a job. A package that has nothing to run is there to be imported, unless all are such.
pub(super) fn units_to_check(files: &[File], options: &GoCheckOptions) -> Vec<GoUnit> {
    if let [only] = files {
        return vec![GoUnit { name: only.name.clone(), files: files.to_vec(), is_package: false, entries: None }];
    }
    let mut units = units(files);
    if units.iter().any(|unit| unit.has_entry(options)) {
        units.retain(|unit| unit.has_entry(options));
    }
    units
}

/// The file, and then the other files of its package, if it is in one.
pub(super) fn package_around(file: &File, read: Files<'_>) -> Option<Vec<File>> {
    let (folder, own) = split_path(&file.name);
    let listing = list(read, folder).filter(|listing| listing.names.iter().any(|name| name == own))?;
    let paths = listing.names.iter().filter(|name| *name != own).map(|name| join(folder, name));
    let others = paths.filter_map(|path| Some(File { text: read(&path)?.ok()?, name: path })).filter(is_built);
    let package: Vec<File> = [file.clone()].into_iter().chain(others).collect();
    (package.len() > 1 && are_one_package(&package.iter().map(Outline::of).collect::<Vec<_>>())).then_some(package)
}

/// A file, or a folder as [`crate::load`] asks for one. A folder that the front end cannot list has the job's files.
pub(super) fn read(context: &Context<'_>, path: &str) -> Option<Result<String, String>> {
    let found = context.read(path);
    let Some(folder) = path.strip_suffix('/').filter(|_| !matches!(found, Some(Ok(_)))) else { return found };
    let folder = if folder == "." { "" } else { folder };
    let parts = context.files.iter().map(|file| split_path(&file.name));
    let names: Vec<&str> =
        parts.filter(|(own, name)| *own == folder && name.ends_with(".go")).map(|(_, name)| name).collect();
    (!names.is_empty()).then(|| Ok(format!("{folder}\n{}", names.join("\n"))))
}
