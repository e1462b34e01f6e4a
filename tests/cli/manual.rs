//! The manual's examples print what it shows, and its tables of options are those that the verbs declare.
//!
//! `UPDATE_MANUAL=1` rewrites both. CONTRIBUTING.md has the notation.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, iter};

use assert_cmd::Command;
use smallscope_jobs::{Listing, VERBS};
use smallscope_verb::{Flag, Origin, Shape};

use super::{BINARY, Outcome, Scratch};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const TABLE_START: &str = "<!-- options: ";
const TABLE_END: &str = "<!-- end of options -->";

/// These are about the browser or the code, so no command could open them.
const WITHOUT_EXAMPLE: [&str; 3] = ["docs/alloy-lesson.md", "docs/architecture.md", "docs/playground.md"];

struct Page {
    path: String,
    text: String,
}

/// Read once, so that no test sees a page that another is rewriting.
static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let entries = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let paths = entries.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let paths = paths.filter(|path| path.ends_with(".md")).chain(["README.md".to_owned()]);
    paths.map(|path| Page { text: fs::read_to_string(Path::new(ROOT).join(&path)).unwrap(), path }).collect()
});

#[test]
fn outputs_and_tables_are_current() {
    let mut differences = String::new();
    for Page { path, text } in PAGES.iter() {
        let current = regenerated(text);
        if current == *text {
            continue;
        }
        if env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(Path::new(ROOT).join(path), current).unwrap();
        } else {
            differences += &similar::TextDiff::from_lines(text, &current).unified_diff().header(path, path).to_string();
        }
    }
    assert!(
        differences.is_empty(),
        "the manual is out of date, and UPDATE_MANUAL=1 would change it so:\n{differences}"
    );
}

#[test]
fn each_page_opens_with_an_example() {
    for Page { path, text } in PAGES.iter().filter(|page| !WITHOUT_EXAMPLE.contains(&page.path.as_str())) {
        let opening = text.split("\n## ").next().unwrap();
        let input = opening.lines().position(|line| file_named_by(line).is_some());
        assert!(input.is_some_and(|line| line < 10), "{path} shows no input in its first ten lines");
        assert!(opening.contains("\n```console\n$ smallscope "), "{path} runs nothing before its first section");
    }
}

#[test]
fn each_verb_with_flags_has_one_table() {
    for listing in VERBS.iter().filter(|listing| listing.is_offered() && !flags(listing).is_empty()) {
        let marker = format!("\n{TABLE_START}{} -->\n", name(listing));
        let tables: usize = PAGES.iter().map(|page| page.text.matches(&marker).count()).sum();
        assert_eq!(tables, 1, "the number of lines{marker}in the manual");
    }
}

#[test]
fn only_times_may_differ() {
    let page = |output: &str| {
        format!(
            "```alloy file=m.als\nsig A {{}} check {{ lone A }} for 1\n```\n```console\n$ smallscope m.als\n{output}```\n"
        )
    };
    let right = regenerated(&page(""));
    let line = right.lines().find(|line| line.starts_with("unsat")).unwrap();
    let slower = page(&format!("{} (98.7 s)\n", without_time(line)));
    assert_eq!(regenerated(&slower), slower);
    let wrong = slower.replace("unsat", "sat");
    assert_ne!(regenerated(&wrong), wrong);
}

/// The page with the outputs and tables that it should have. Its commands share a folder, and run in their order.
fn regenerated(page: &str) -> String {
    let scratch = Scratch::with(&[]);
    let mut current = String::new();
    let mut lines = page.split_inclusive('\n');
    while let Some(line) = lines.next() {
        current += line;
        let line = line.trim_end();
        if let Some(verb) = line.strip_prefix(TABLE_START).and_then(|rest| rest.strip_suffix(" -->")) {
            take_until(TABLE_END, &mut lines);
            current += &format!("\n{}\n{TABLE_END}\n", table(verb));
        } else if line.starts_with("```") {
            let fence = &line[..line.find(|character| character != '`').unwrap_or(line.len())];
            let mut body = take_until(fence, &mut lines);
            if let Some(file) = file_named_by(line) {
                scratch.write(file, &body);
            } else if &line[fence.len()..] == "console" {
                body = rerun(&body, &scratch);
            }
            current += &format!("{body}{fence}\n");
        }
    }
    current
}

/// The lines before `end`, which is dropped.
fn take_until<'a>(end: &str, lines: &mut impl Iterator<Item = &'a str>) -> String {
    let mut taken = String::new();
    for line in lines {
        if line.trim_end() == end {
            return taken;
        }
        taken += line;
    }
    panic!("no {end} follows:\n{taken}");
}

fn file_named_by(line: &str) -> Option<&str> {
    line.strip_prefix("```")?.split_once(" file=").map(|(_, name)| name)
}

/// A transcript that differs only in its times is kept, so that regenerating the manual changes no more than it must.
fn rerun(transcript: &str, scratch: &Scratch) -> String {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut current = String::new();
    let mut status = 0;
    for command in transcript.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let mut shell = Command::new("sh");
        shell.current_dir(scratch.path("")).env("PATH", &path);
        shell.env_remove("CLICOLOR_FORCE").env_remove("SMALLSCOPE_SITE");
        // The subshell gives `$?` the status of the command before.
        let outcome = Outcome::of(shell.args(["-c", &format!("exec 2>&1; (exit {status}); {command}")]));
        status = outcome.code;
        current += &format!("$ {command}\n");
        current.extend(outcome.stdout.lines().map(|line| format!("{}\n", line.trim_end())));
    }
    let is_same = current.lines().map(without_time).eq(transcript.lines().map(without_time));
    if is_same { transcript.to_owned() } else { current }
}

/// A result's first line ends with its time, as in ` (1.5 ms)`.
fn without_time(line: &str) -> &str {
    let Some((before, last)) = line.rsplit_once(" (") else { return line };
    let is_time = last
        .split_once(' ')
        .is_some_and(|(number, unit)| number.parse::<f64>().is_ok() && matches!(unit, "ms)" | "s)"));
    if is_time { before } else { line }
}

fn name(listing: &Listing) -> String {
    format!("{} {}", listing.engine, listing.verb())
}

fn flags(listing: &Listing) -> Vec<Flag> {
    listing.description.flags().into_iter().filter(|flag| flag.origin == Origin::Flag).collect()
}

fn table(verb: &str) -> String {
    let listing = VERBS.iter().find(|listing| listing.is_offered() && name(listing) == verb);
    let flags = flags(listing.unwrap_or_else(|| panic!("the manual has a table for {verb}, which is no verb")));
    assert!(!flags.is_empty(), "the manual has a table for {verb}, which has no flags");
    let mut table = "| Option | Meaning | Default |\n| --- | --- | --- |\n".to_owned();
    for flag in &flags {
        let opposite = flag.field.opposite.map(|(long, help)| [format!("`--{long}`"), help.to_owned(), String::new()]);
        for cells in iter::once(row(flag)).chain(opposite) {
            table += &format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "));
        }
    }
    table
}

fn row(flag: &Flag) -> [String; 3] {
    let short = flag.field.short.map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let value = match flag.value_name() {
        Some(value) if flag.field.bare.is_some() => format!("[={value}]"),
        Some(value) => format!(" {value}"),
        None => String::new(),
    };
    // A default that is no value is described at the end of the help.
    let (help, default) = match flag.field.help.split_once(" [default: ") {
        Some((help, default)) => (help, default.trim_end_matches(']').to_owned()),
        None if flag.field.is_required => (flag.field.help, "required".to_owned()),
        None => (flag.field.help, flag.stated_default().map(|default| format!("`{default}`")).unwrap_or_default()),
    };
    let mut meaning = help.to_owned();
    if let Shape::Choice(choices) = flag.item() {
        let names: Vec<String> = choices().iter().map(|(name, _)| format!("`{name}`")).collect();
        meaning += &format!(". One of {}", names.join(", "));
    }
    [format!("{short}`--{}{value}`", flag.long), meaning, default]
}
