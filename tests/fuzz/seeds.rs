//! The inputs that mutation starts from: the project's own files, and those under `FUZZ_CORPUS`.

use std::fs;
use std::path::{Path, PathBuf};

use smallscope_jobs::go::{default_contexts, default_snippets};
use smallscope_jobs::{File, Job, link};

use crate::readers;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const MOST_SEED_BYTES: usize = 12 << 10;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    /// What is mutated.
    pub text: String,
    pub beside: Vec<File>,
}

impl Case {
    fn new(file: File, beside: Vec<File>) -> Self {
        Self { name: file.name, text: file.text, beside }
    }

    pub fn files(&self) -> Vec<File> {
        [&[File { name: self.name.clone(), text: self.text.clone() }], &self.beside[..]].concat()
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn paths(extension: &str) -> Vec<PathBuf> {
    let mut open: Vec<_> = ["crates", "examples"].map(|folder| Path::new(ROOT).join(folder)).into();
    open.extend(std::env::var_os("FUZZ_CORPUS").iter().flat_map(std::env::split_paths));
    let mut found = Vec::new();
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(entries(&path).into_iter().rev());
        } else if has_extension(&path, extension) {
            found.push(path);
        }
    }
    found
}

fn read(path: &Path) -> Option<File> {
    let text = fs::read_to_string(path).ok().filter(|text| text.len() <= MOST_SEED_BYTES)?;
    Some(File { name: path.file_name()?.to_str()?.to_owned(), text })
}

pub fn files(extension: &str) -> Vec<Case> {
    paths(extension).iter().filter_map(|path| Some(Case::new(read(path)?, Vec::new()))).collect()
}

pub fn named(name: &str) -> Vec<Case> {
    vec![Case::new(read(&Path::new(ROOT).join("tests/fuzz/seeds").join(name)).unwrap(), Vec::new())]
}

/// Each with a signature, an interaction and a multi-trace from its folder: its namesakes, if there are any.
pub fn beside_their_models(extension: &str) -> Vec<Case> {
    let case = |path: &PathBuf| {
        let neighbour = |wanted: &str| {
            let first = || entries(path.parent()?).into_iter().find(|other| has_extension(other, wanted));
            read(&path.with_extension(wanted)).or_else(|| read(&first()?))
        };
        let is_log = ["csv", "jsonl"].contains(&extension);
        let wanted =
            ["hsf", "hif", "htf"].into_iter().filter(|other| *other != extension && !(is_log && *other == "htf"));
        let case = Case::new(read(path)?, wanted.filter_map(neighbour).collect());
        case.files().iter().any(|file| file.name.ends_with(".hsf")).then_some(case)
    };
    paths(extension).iter().filter_map(case).collect()
}

/// Those that lie beside a diagram, each with the other files of its folder.
pub fn with_their_folders(extension: &str) -> Vec<Case> {
    let case = |path: &PathBuf| {
        let folder = entries(path.parent()?);
        let has_diagram = folder.iter().any(|other| has_extension(other, "mmd") || has_extension(other, "puml"));
        let others = folder.iter().filter(|other| has_diagram && *other != path).filter_map(|other| read(other));
        Some(Case::new(read(path)?, others.collect())).filter(|_| has_diagram)
    };
    paths(extension).iter().filter_map(case).collect()
}

pub fn go_programs() -> Vec<Case> {
    let has_entry = |text: &str| text.contains("func main") || text.contains("func Test");
    files("go").into_iter().filter(|case| has_entry(&case.text) && !case.text.contains("// type")).collect()
}

pub fn go_templates() -> Vec<Case> {
    let contexts = default_contexts();
    let snippets = default_snippets();
    let pairs = snippets.iter().zip(contexts.iter().cycle()).flat_map(|(one, other)| [(one, other), (other, one)]);
    pairs.map(|(one, other)| Case::new(one.clone(), vec![other.clone()])).collect()
}

pub fn beside_an_empty_program(path: &str, name: &str) -> Vec<Case> {
    let program = File { name: "empty.go".to_owned(), text: "package main\n\nfunc main() {}\n".to_owned() };
    vec![Case { name: name.to_owned(), text: read(&Path::new(ROOT).join(path)).unwrap().text, beside: vec![program] }]
}

/// Every verb, on a few files each.
fn jobs() -> Vec<Job> {
    let engines = [
        (readers::ALLOY, files("als")),
        (readers::MODEL, beside_their_models("hif")),
        (readers::MULTITRACE, beside_their_models("htf")),
        (readers::TABLE, named("table.csv")),
        (readers::THREADS, files("c")),
        (readers::GO, go_programs()),
        (readers::GO_TEMPLATES, go_templates()),
        (readers::ALPHA, files("apl")),
    ];
    let cases = engines.iter().flat_map(|(verbs, cases)| cases.iter().take(4).map(move |case| (*verbs, case)));
    cases.flat_map(|(verbs, case)| readers::tasks(verbs, &case.name).map(|task| Job::new(task, case.files()))).collect()
}

pub fn links() -> Vec<Case> {
    let case = |job| Case { name: "link.txt".to_owned(), text: link::encode(job).unwrap(), beside: Vec::new() };
    jobs().iter().map(case).collect()
}

pub fn tasks() -> Vec<Case> {
    let case = |job: Job| {
        let text = serde_json::to_string_pretty(&job.task).unwrap();
        Case { name: "task.json".to_owned(), text, beside: job.files }
    };
    jobs().into_iter().map(case).collect()
}
