//! Goes through the jobs that a manifest or globs name. What names no job is reported, and the rest go on.

use std::collections::HashSet;
use std::path::Path;

use smallscope_jobs::{Report, Status};
use smallscope_native::input::{Decoded, is_standard_stream};
use smallscope_native::terminal::text::counted;
use smallscope_native::terminal::{Console, Output, diagnostic};

use super::Arguments;
use super::case::{Case, Planner};
use crate::{complain, remark};

const MAX_MANIFEST_BYTES: usize = 256 << 20;

type Visit<'a> = &'a mut dyn FnMut(Case) -> Result<(), String>;

/// Visits each job once, however often it is named.
pub fn for_each_case(
    arguments: &Arguments,
    planner: &mut Planner,
    console: &Console,
    visit: Visit,
) -> Result<(), String> {
    let mut seen = HashSet::new();
    let mut repeats = 0;
    let visit = &mut |case: Case| {
        if seen.insert(case.id) {
            return visit(case);
        }
        repeats += 1;
        Ok(())
    };
    match &arguments.manifest {
        Some(path) => manifest(path, planner, console, visit)?,
        None => globs(arguments, planner, console, visit)?,
    }
    if repeats > 0 {
        remark(console, Status::Success, &format!("Left out {} of an earlier job.", counted(repeats as f64, "repeat")));
    }
    if seen.is_empty() { Err("there is no job to run".to_owned()) } else { Ok(()) }
}

fn manifest(path: &Path, planner: &mut Planner, console: &Console, visit: Visit) -> Result<(), String> {
    let input = match is_standard_stream(path) {
        true => Decoded::from_standard_input(MAX_MANIFEST_BYTES),
        false => Decoded::from_file(path, MAX_MANIFEST_BYTES),
    };
    let text = input.map_err(|error| format!("{}: {error}", path.display()))?.announced();
    for (number, line) in (1..).zip(text.split('\n')) {
        match words(line).and_then(|words| (!words.is_empty()).then(|| planner.plan(words)).transpose()) {
            Ok(cases) => cases.into_iter().flatten().try_for_each(&mut *visit)?,
            Err(message) => {
                let mut fault = Report::unreadable(&path.to_string_lossy(), &message).diagnostics.remove(0);
                fault.range.line = number;
                console.print(0, Output { messages: diagnostic::render(&fault, None), ..Output::new(Status::Invalid) });
            }
        }
    }
    Ok(())
}

fn words(line: &str) -> Result<Vec<String>, String> {
    let text = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
    if text.contains('\r') {
        return Err("lines end in CR alone; save the manifest with LF or CRLF".to_owned());
    }
    let mut words =
        shlex::split(&keeping_separators(text)).ok_or("a quote is not closed, or the line ends with a backslash")?;
    if words.len() > 1 && words[0] == "smallscope" {
        words.remove(0);
    }
    Ok(words)
}

/// A shell drops a backslash that has nothing to escape, as in the Windows path `models\m1.als`. This escapes it.
fn keeping_separators(line: &str) -> String {
    let mut kept = String::new();
    let mut quote = None;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        kept.push(character);
        match character {
            '\\' if quote != Some('\'') => {
                let next = characters.next();
                if next.is_some_and(|next| next.is_alphanumeric() || matches!(next, '.' | '_')) {
                    kept.push('\\');
                }
                kept.extend(next);
            }
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    kept
}

fn globs(arguments: &Arguments, planner: &mut Planner, console: &Console, visit: Visit) -> Result<(), String> {
    let mut take = |path: &Path| {
        let name = path.to_str().ok_or("its name is not UTF-8".to_owned());
        match name.and_then(|name| planner.plan_for(&arguments.command, name)) {
            Ok(cases) => return cases.into_iter().try_for_each(&mut *visit),
            Err(message) => complain(console, &format!("{}: {message}", path.display())),
        }
        Ok(())
    };
    for pattern in &arguments.files {
        // A name that the shell has expanded may have the characters of a glob in it.
        if Path::new(pattern).is_dir() {
            complain(console, &format!("{pattern} is a folder; name its files, as in 'FOLDER/**/*.als'"));
        } else if Path::new(pattern).exists() {
            take(Path::new(pattern))?;
        } else {
            expand(pattern, console, &mut take)?;
        }
    }
    Ok(())
}

fn expand(pattern: &str, console: &Console, take: &mut dyn FnMut(&Path) -> Result<(), String>) -> Result<(), String> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let mut problem = Some(format!("no file matches {pattern}"));
    match glob::glob_with(pattern, options) {
        Ok(matches) => {
            for found in matches {
                match found {
                    Ok(path) if path.is_dir() => {}
                    Ok(path) => {
                        problem = None;
                        take(&path)?;
                    }
                    Err(error) => {
                        complain(console, &format!("cannot read {}: {}", error.path().display(), error.error()))
                    }
                }
            }
        }
        Err(error) => problem = Some(format!("{pattern} is neither a file nor a glob: {}", error.msg)),
    }
    problem.inspect(|message| complain(console, message));
    Ok(())
}
