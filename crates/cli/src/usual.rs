//! `smallscope FILE... [options]`: each file gets the verb that is usual for its ending.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};
use smallscope_jobs::traces::{FileKind, has_diagram};
use smallscope_native::input;

const KNOWN: &str = "the usual verbs are for .als, .md, .xml, .puml, .mmd, .hsf, .c, .go, .apl and .smallscope files";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Alloy,
    AlloyInstance,
    Traces,
    Threads,
    Go,
    Alpha,
    Case,
}

fn kind_of(file: &OsString) -> Option<Kind> {
    Some(match Path::new(file).extension()?.to_ascii_lowercase().to_str()? {
        "als" | "md" => Kind::Alloy,
        "xml" => Kind::AlloyInstance,
        "hsf" | "hif" | "hcf" | "htf" => Kind::Traces,
        "c" => Kind::Threads,
        "go" => Kind::Go,
        "apl" => Kind::Alpha,
        "smallscope" => Kind::Case,
        _ if FileKind::of(&file.to_string_lossy()) == FileKind::Diagram => Kind::Traces,
        _ => return None,
    })
}

fn text_of(file: &OsString) -> String {
    // The verb says what is wrong with a file that cannot be read.
    let decoded = input::Decoded::from_file(Path::new(file), smallscope_jobs::MAX_SOURCE_BYTES);
    decoded.map(|decoded| decoded.text).unwrap_or_default()
}

/// Markdown with a sequence diagram is a model of logs, unless it has Alloy too and there are no logs.
fn is_markdown_diagram(file: &OsString, has_logs: bool) -> bool {
    let text = if FileKind::of(&file.to_string_lossy()) == FileKind::Diagram { text_of(file) } else { String::new() };
    has_diagram(&text) && (has_logs || !text.contains("```alloy"))
}

/// The command lines that `words` stand for, in the order of their first files. Options go to each.
/// `words` follow the program's name, and the first of them is no subcommand.
pub fn commands(words: &[OsString], program: Command) -> Result<Vec<Vec<OsString>>, String> {
    let (files, options) = files_and_options(words, program);
    let has_logs = files.iter().any(|file| matches!(kind_of(file), None | Some(Kind::Traces)));
    let kind_of = |file: &OsString| match kind_of(file) {
        Some(Kind::Alloy) if is_markdown_diagram(file, has_logs) => Some(Kind::Traces),
        kind => kind,
    };
    let has_model = files.iter().any(|file| kind_of(file) == Some(Kind::Traces));
    let mut groups: Vec<(Kind, Vec<OsString>)> = Vec::new();
    for file in &files {
        // Logs have any name, and may be in a folder.
        let own = kind_of(file).filter(|&kind| kind != Kind::AlloyInstance || !has_model);
        let Some(kind) = own.or(has_model.then_some(Kind::Traces)) else {
            return Err(format!("name an engine and a verb for {}: {KNOWN}", file.display()));
        };
        match groups.iter_mut().find(|group| group.0 == kind && kind != Kind::Case) {
            Some(group) => group.1.push(file.clone()),
            None => groups.push((kind, vec![file.clone()])),
        }
    }
    let commands = groups.into_iter().map(|(kind, mut files)| {
        let verb = usual_verb(kind, &mut files);
        ["smallscope"].iter().chain(verb).map(OsString::from).chain(files).chain(options.clone()).collect()
    });
    Ok(commands.collect())
}

/// Whether words that begin with no subcommand name files, and not a misspelt engine.
pub fn name_files(words: &[OsString]) -> bool {
    match words.first() {
        Some(first) if is_option(first) => words.iter().any(|word| !is_option(word) && kind_of(word).is_some()),
        Some(first) => kind_of(first).is_some() || Path::new(first).exists(),
        None => false,
    }
}

fn is_option(word: &OsString) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

fn files_and_options(words: &[OsString], mut program: Command) -> (Vec<OsString>, Vec<OsString>) {
    let mut files = Vec::new();
    let mut options = Vec::new();
    let mut words = words.iter().cloned().peekable();
    while let Some(word) = words.next() {
        if !is_option(&word) {
            files.push(word);
            continue;
        }
        let value = words.next_if(|_| takes_value(&mut program, &word.to_string_lossy()));
        options.push(word);
        options.extend(value);
    }
    (files, options)
}

/// Whether the next word belongs to a flag, in some usual verb.
fn takes_value(program: &mut Command, flag: &str) -> bool {
    program.build();
    let is_it = |arg: &&Arg| {
        flag.strip_prefix("--").is_some_and(|long| arg.get_long() == Some(long))
            || arg.get_short().is_some_and(|short| flag == format!("-{short}"))
    };
    let verbs = program.get_subcommands().flat_map(Command::get_subcommands);
    let usual = verbs.filter(|verb| ["run", "verify", "check", "analyze", "draw"].contains(&verb.get_name()));
    let mut uses = usual.flat_map(Command::get_arguments).filter(is_it);
    uses.any(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set())
}

/// Also puts the files in the order that the verb takes them in.
fn usual_verb(kind: Kind, files: &mut Vec<OsString>) -> &'static [&'static str] {
    match kind {
        Kind::Alloy => &["alloy", "run"],
        Kind::AlloyInstance => &["alloy", "show"],
        Kind::Threads => &["threads", "verify"],
        Kind::Go => &["go", "check"],
        Kind::Case => &["run"],
        Kind::Alpha if files.iter().any(has_checks) => &["alpha", "check"],
        Kind::Alpha => &["alpha", "run"],
        Kind::Traces => {
            let place = |file: &OsString| match FileKind::of(&file.to_string_lossy()) {
                FileKind::Signature | FileKind::Diagram => 0,
                FileKind::Interaction => 1,
                FileKind::Configuration | FileKind::Mapping => 3,
                _ => 2,
            };
            files.sort_by_key(place);
            if files.iter().any(|file| place(file) == 2) {
                return &["traces", "analyze"];
            }
            // A configuration or a mapping says nothing of how a model is drawn.
            files.retain(|file| place(file) != 3);
            &["traces", "draw"]
        }
    }
}

fn has_checks(file: &OsString) -> bool {
    let is_check = |line: &str| {
        let code = line.split('%').next().unwrap_or_default();
        ["#check", "#validate", "#invalidate"].iter().any(|directive| code.contains(directive))
    };
    text_of(file).lines().any(is_check)
}
