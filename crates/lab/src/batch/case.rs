//! Turns a command line into a job, by the parser that the command itself would use.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use serde::{Deserialize, Serialize};
use smallscope_jobs::traces::TracesTask;
use smallscope_jobs::{Task, VERBS};
use smallscope_native::bundle::shared_folder;
use smallscope_native::input::is_standard_stream;
use smallscope_native::work::Plan;

use super::worker::Order;
use crate::CommandLine;
use crate::record::JobId;

const PLACEHOLDER: &str = "{file}";
/// Jobs share nothing, and make nothing but their results.
const WRITING_OPTIONS: [&str; 6] = ["out", "write", "listing", "cache", "sarif", "junit"];

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub id: JobId,
    /// The file that it is about.
    pub name: String,
    /// Runs the job by itself, after `smallscope`.
    pub command: String,
    pub order: Order,
}

pub struct Planner {
    /// Building it takes longer than most jobs.
    parser: Command,
    command_line: CommandLine,
    timeout: Option<f64>,
    memory_mb: u32,
    parts: Option<u32>,
}

impl Planner {
    pub fn new(command_line: CommandLine, timeout: Option<f64>, memory_mb: u32, parts: Option<u32>) -> Self {
        Self { parser: (command_line.parser)(), command_line, timeout, memory_mb, parts }
    }

    /// Finds the mistakes that the command would have for any file.
    pub fn validate(&mut self, template: &[String]) -> Result<(), String> {
        if template.len() < 2 {
            return Err(format!("expected an engine and a verb after `--`; {}", other_verb()));
        }
        // `traces analyze` tells a multi-trace from a model by its ending.
        let [plain, as_trace] = ["FILE", "FILE.htf"].map(|file| self.plan_for(template, file).map(drop));
        as_trace.or(plain).map_err(|message| format!("in the command after `--`: {message}"))
    }

    pub fn plan_for(&mut self, template: &[String], file: &str) -> Result<Vec<Case>, String> {
        let file = if file.starts_with('-') { format!("./{file}") } else { file.to_owned() };
        let mut words: Vec<String> = template.iter().map(|word| word.replace(PLACEHOLDER, &file)).collect();
        if !template.iter().any(|word| word.contains(PLACEHOLDER)) {
            words.push(file.clone());
        }
        Ok(self.plan(words)?.into_iter().map(|case| Case { name: file.clone(), ..case }).collect())
    }

    /// The job of a command line, or one for each of its parts.
    pub fn plan(&mut self, words: Vec<String>) -> Result<Vec<Case>, String> {
        match (self.parts, words.split_at_checked(2)) {
            (Some(count), Some((verb, rest))) if verb == ["alloy", "run"] => {
                let part = |index| [verb, &["--part".to_owned(), format!("{index}/{count}")], rest].concat();
                (1..=count).map(|index| self.plan_one(part(index))).collect()
            }
            _ => Ok(vec![self.plan_one(words)?]),
        }
    }

    fn plan_one(&mut self, mut words: Vec<String>) -> Result<Case, String> {
        let matches = self.parse(&words)?;
        let Some((engine, (verb, options))) =
            matches.subcommand().and_then(|(name, rest)| Some((name, rest.subcommand()?)))
        else {
            return Err(other_verb());
        };
        if !batchable().any(|known| known == format!("{engine} {verb}")) {
            return Err(other_verb());
        }
        let is_given = |id: &str| {
            options.ids().any(|known| known == id) && options.value_source(id) == Some(ValueSource::CommandLine)
        };
        if let Some(option) = WRITING_OPTIONS.into_iter().find(|option| is_given(option)) {
            return Err(format!("a job cannot take --{option}: a batch writes nothing but its results"));
        }
        let Plan { task, paths, mut limits, .. } = (self.command_line.work)(&matches)?.plan.ok_or_else(other_verb)?;
        let file = only(paths)?;

        let mut inherited = Vec::new();
        if !is_given("memory") && limits.memory_mb != self.memory_mb {
            limits.memory_mb = self.memory_mb;
            inherited.extend(["--memory".to_owned(), self.memory_mb.to_string()]);
        }
        if let (None, Some(seconds)) = (limits.timeout, self.timeout) {
            limits.timeout = self.timeout;
            inherited.extend(["--timeout".to_owned(), seconds.to_string()]);
        }
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end..end, inherited);
        let command = shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())?;

        let name = match &task {
            Task::Traces(TracesTask::Analyze(options)) => {
                name_of_all(&Vec::from_iter(options.inputs.traces.iter().map(|trace| PathBuf::from(&trace.name))))
            }
            _ => None,
        };
        let name = name.unwrap_or(file.clone());
        let order = Order { task, file, limits, timeout: self.timeout };
        Ok(Case { id: JobId::of(&order), name, command, order })
    }

    /// As under `--json`, which may leave out work that is only for people.
    fn parse(&mut self, words: &[String]) -> Result<ArgMatches, String> {
        let mut arguments = (self.command_line.respell)(
            ["smallscope"].into_iter().chain(words.iter().map(String::as_str)).map(OsString::from).collect(),
        );
        if arguments.len() > 3 && !words.iter().any(|word| word == "--json") {
            arguments.insert(3, "--json".into());
        }
        self.parser.try_get_matches_from_mut(arguments).map_err(first_paragraph)
    }
}

/// A job has the worst verdict of its multi-traces, so it must not be named for just one of several.
fn name_of_all(traces: &[PathBuf]) -> Option<String> {
    Some(match (traces, shared_folder(traces)) {
        ([], _) => return None,
        ([only], _) => only.display().to_string(),
        (_, Some(folder)) => folder.join("").display().to_string(),
        ([first, others @ ..], None) => format!("{} and {} more", first.display(), others.len()),
    })
}

fn batchable() -> impl Iterator<Item = String> {
    let listings = VERBS.iter().filter(|listing| listing.description.usage.is_batchable);
    listings.map(|listing| format!("{} {}", listing.engine, listing.verb()))
}

fn other_verb() -> String {
    format!("a batch runs only these: {}", batchable().collect::<Vec<_>>().join(", "))
}

fn only(paths: Vec<PathBuf>) -> Result<String, String> {
    match &paths[..] {
        [path] if is_standard_stream(path) => Err("a job cannot read standard input".to_owned()),
        [path] => Ok(path.to_string_lossy().into_owned()),
        _ => Err(format!("this is {} jobs, one for each file; give each its own line", paths.len())),
    }
}

/// Without the usage that follows it.
fn first_paragraph(error: clap::Error) -> String {
    let text = error.to_string();
    let Some(text) = text.strip_prefix("error: ") else { return "expected an engine, a verb and a file".to_owned() };
    text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ")
}
