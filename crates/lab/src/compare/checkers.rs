//! Checkers as TOML entries: the commands to run, and how to read what they print.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use smallscope_core::Source;
use smallscope_jobs::{File, Report};
use toml::Spanned;

use crate::suite::{self, Rejection};

const VERSION: u32 = 1;

/// What a checker said of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Bug,
    None,
    Unsupported,
    Crash,
    /// It ran out of time, or gave up.
    Timeout,
    /// It is not installed.
    Absent,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    version: Option<Spanned<u32>>,
    checker: Vec<Spanned<Checker>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checker {
    pub name: String,
    #[serde(default)]
    pub builtin: bool,
    #[serde(default)]
    steps: Vec<Step>,
    /// Instead, for a file of tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    test_steps: Vec<Step>,
    #[serde(default)]
    rules: Vec<Rule>,
    /// Variables to set for every step.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Names and texts of files that it needs beside the program.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Never given to a shell.
    pub command: Vec<String>,
    /// A file to put its standard output in, for a later step.
    pub stdout: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    pattern: Pattern,
    means: Answer,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| format!("this is not a regular expression: {error}"))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl Checker {
    /// By the first rule that matches.
    pub fn read(&self, output: &str) -> Option<Answer> {
        self.rules.iter().find(|rule| rule.pattern.0.is_match(output)).map(|rule| rule.means)
    }

    pub fn steps_for(&self, file_name: &str) -> &[Step] {
        if file_name.ends_with("_test.go") && !self.test_steps.is_empty() { &self.test_steps } else { &self.steps }
    }

    fn flaw(&self) -> Option<&'static str> {
        let steps = || self.steps.iter().chain(&self.test_steps);
        let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', '\0']);
        if !is_plain(&self.name) || self.name.contains(',') {
            Some("a checker's name cannot be empty, start with a dot, or have a comma or a slash")
        } else if self.builtin != self.steps.is_empty() {
            Some("a checker needs either `steps` or `builtin = true`")
        } else if steps().any(|step| step.command.is_empty()) {
            Some("a step's `command` is empty")
        } else if steps().filter_map(|step| step.stdout.as_ref()).chain(self.files.keys()).any(|name| !is_plain(name)) {
            Some("`stdout` and `files` take names without a folder")
        } else {
            None
        }
    }
}

fn parse(file: File) -> Result<Vec<Checker>, Rejection> {
    let reject = |span: Range<usize>, message: &str| {
        let source = Source { name: String::new(), text: file.text.clone().into() };
        let ends = source.locate(&[span.start as u32, span.end as u32]);
        let mut report = Report::unreadable(&file.name, message);
        let line = ends[0].line;
        let column = ends[0].column;
        let end_line = ends[1].line;
        let end_column = ends[1].column;
        report.diagnostics[0].range = smallscope_jobs::Range { line, column, end_line, end_column };
        Rejection::new(report, vec![file.clone()])
    };
    let config: Config =
        toml::from_str(&file.text).map_err(|error| reject(error.span().unwrap_or_default(), error.message()))?;
    if let Some(version) = config.version.filter(|version| *version.get_ref() != VERSION) {
        return Err(reject(version.span(), &format!("this release reads version {VERSION} only")));
    }
    for (index, checker) in config.checker.iter().enumerate() {
        let is_repeated = config.checker[..index].iter().any(|other| other.get_ref().name == checker.get_ref().name);
        if let Some(flaw) = checker.get_ref().flaw().or(is_repeated.then_some("another checker has this name")) {
            return Err(reject(checker.span(), flaw));
        }
    }
    Ok(config.checker.into_iter().map(Spanned::into_inner).collect())
}

/// The known checkers, with those of a file in the place of their namesakes or after them.
pub fn load(config: Option<&Path>) -> Result<Vec<Checker>, Rejection> {
    let mut checkers =
        parse(File { name: "checkers.toml".to_owned(), text: include_str!("checkers.toml").to_owned() })?;
    for checker in config.map_or(Ok(Vec::new()), |path| parse(suite::read(path)?))? {
        match checkers.iter_mut().find(|known| known.name == checker.name) {
            Some(known) => *known = checker,
            None => checkers.push(checker),
        }
    }
    Ok(checkers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_known_entries_read_their_tools_reports() {
        let Ok(checkers) = load(None) else { panic!("the built-in entries are malformed") };
        for (name, output, expected) in [
            ("runtime", "fatal error: all goroutines are asleep - deadlock!", Some(Answer::Bug)),
            ("runtime", "done", None),
            ("gomela", "Send on close safety error : false.\nGlobal deadlock : true.", Some(Answer::Bug)),
            ("gomela", "Send on close safety error : false.", Some(Answer::None)),
            ("gomela", "Error : too many processes.", Some(Answer::Unsupported)),
            ("gomela", "something else", Some(Answer::Crash)),
            ("gcatch", "--Bug[1]--\nFile: /go/src/sync/once.go:66", Some(Answer::None)),
            ("gcatch", "--Bug[1]--\nFile: /go/src/sync/once.go:66\n--Bug[2]--", Some(Answer::Bug)),
            ("gcatch", "--Bug[1]--\nFile: main.go:4", Some(Answer::Bug)),
            ("godel2", "Finite Control:\tFalse\nLiveness:\tFalse", Some(Answer::Unsupported)),
            ("godel2", "Finite Control:\tTrue\nLiveness:\tFalse", Some(Answer::Bug)),
            ("godel2", "Liveness:\tTrue\nEventual reception:\tFalse", None),
        ] {
            let checker = checkers.iter().find(|checker| checker.name == name).unwrap();
            assert_eq!(checker.read(output), expected, "{name}: {output}");
        }
    }
}
