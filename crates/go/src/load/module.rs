//! `go.mod`: a module's path, its language version, and where the packages that it needs are.

use smallscope_core::Files;

use super::{GOMODCACHE, join, split_path};

/// What Go assumes of a `go.mod` that names none.
const UNSTATED_VERSION: u32 = 16;

pub(super) struct Module {
    root: String,
    path: String,
    /// The import path of the folder that it was found from.
    pub package: String,
    pub version: u32,
    /// The path of each module that it requires, and that module's folder.
    required: Vec<(String, String)>,
}

/// The words of each directive. A line of a block gets the block's verb.
fn directives(text: &str) -> Vec<Vec<&str>> {
    let mut block = None;
    let mut all = Vec::new();
    for line in text.trim_start_matches('\u{feff}').lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words: Vec<&str> = code.split_whitespace().map(|word| word.trim_matches(['"', '`'])).collect();
        match words[..] {
            [] => {}
            [verb, "("] => block = Some(verb),
            [")"] => block = None,
            _ => all.push(block.into_iter().chain(words).collect()),
        }
    }
    all
}

/// Of a version such as `1.21.3` or `1.22rc1`.
fn minor(version: &str) -> Option<u32> {
    version.strip_prefix("1.")?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn stated_version(directives: &[Vec<&str>]) -> u32 {
    let stated =
        directives.iter().find_map(|words| if let ["go", version] = words[..] { minor(version) } else { None });
    stated.unwrap_or(UNSTATED_VERSION)
}

/// The cache writes a capital as `!` and the small letter.
fn cached(path: &str, version: &str) -> String {
    let mut folder = format!("{GOMODCACHE}/");
    for character in format!("{path}@{version}").chars() {
        folder.extend(character.is_ascii_uppercase().then_some('!'));
        folder.push(character.to_ascii_lowercase());
    }
    folder
}

/// The rest of a path that starts with all parts of `prefix`.
fn below<'p>(path: &'p str, prefix: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() || prefix.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

impl Module {
    /// The nearest one at or above a folder.
    pub fn around(read: Files<'_>, folder: &str) -> Option<Self> {
        let mut root = folder;
        loop {
            if let Some(Ok(text)) = read(&join(root, "go.mod")) {
                return Some(Self::parse(&text, root, below(folder, root).unwrap_or_default()));
            }
            let parent = split_path(root).0;
            // Above an absolute path's first part is not the current folder.
            if root.is_empty() || parent.is_empty() && (root.starts_with(['/', '.']) || root.ends_with(':')) {
                return None;
            }
            root = parent;
        }
    }

    fn parse(text: &str, root: &str, subfolder: &str) -> Self {
        let directives = directives(text);
        let mut path = "";
        let mut required = Vec::new();
        let mut replaced = Vec::new();
        for words in &directives {
            match words[..] {
                ["module", own] => path = own,
                ["require", module, version] => required.push((module.to_owned(), cached(module, version))),
                ["replace", module, .., "=>", other, version] => {
                    replaced.push((module.to_owned(), cached(other, version)))
                }
                ["replace", module, .., "=>", folder] if folder.starts_with('.') => {
                    replaced.push((module.to_owned(), join(root, folder.trim_start_matches("./"))));
                }
                ["replace", module, .., "=>", folder] => replaced.push((module.to_owned(), folder.to_owned())),
                _ => {}
            }
        }
        required.retain(|(module, _)| replaced.iter().all(|(other, _)| other != module));
        required.append(&mut replaced);
        let version = stated_version(&directives);
        Self { root: root.to_owned(), path: path.to_owned(), package: join(path, subfolder), version, required }
    }

    pub fn provides(&self, package: &str) -> bool {
        !self.path.is_empty() && below(package, &self.path).is_some()
    }

    /// The folders where a package may be, in the order to try them, each with its language version.
    pub fn places(&self, read: Files<'_>, package: &str) -> Vec<(String, u32)> {
        let text_of = |path: String| read(&path).and_then(Result::ok).unwrap_or_default();
        let own = below(package, &self.path).map(|rest| (join(&self.root, rest), self.version));
        let vendor = join(&self.root, "vendor");
        let vendored = (join(&vendor, package), vendored_version(&text_of(join(&vendor, "modules.txt")), package));
        let required = self.required.iter().filter_map(|(module, folder)| {
            let rest = below(package, module)?;
            Some((join(folder, rest), stated_version(&directives(&text_of(join(folder, "go.mod"))))))
        });
        own.into_iter().chain([vendored]).chain(required).collect()
    }
}

/// `modules.txt` has a line such as `## explicit; go 1.21` above the packages of each module.
fn vendored_version(modules: &str, package: &str) -> u32 {
    let above = modules.lines().rev().skip_while(|line| *line != package);
    let mut marks = above.take_while(|line| !line.starts_with("# "));
    marks.find_map(|line| minor(line.rsplit_once("go ")?.1)).unwrap_or(UNSTATED_VERSION)
}
