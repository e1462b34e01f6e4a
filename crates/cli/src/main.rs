//! The `smallscope` binary: arguments, files, threads and the terminal. All analysis is behind `smallscope_jobs`.
//!
//! Each engine has a folder that turns its arguments into [`Work`] and its reports into text.
//! The other modules know no engine.

mod allocator;
mod alloy;
mod alpha;
mod ci;
mod diff;
mod each_file;
mod engine;
mod flags;
mod go;
mod host;
mod link;
mod lsp;
mod present;
mod reference;
#[cfg(test)]
mod round_trip;
mod schedule;
mod threads;
mod traces;
mod usual;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use smallscope_jobs::Status;
use smallscope_lab as lab;
use smallscope_native::work::Work;

use crate::ci::Export;
use crate::engine::Chosen;

const AFTER_HELP: &str = "\
Examples:
  smallscope model.als main.c           Do the usual thing for each file's ending
  smallscope alloy run model.als        Run every command of a model
  smallscope alloy repair model.als     Repair its marked expressions, and print a diff

Exit status:
  0  all as hoped    1  a finding    2  bad input or usage    3  undecided";

/// Searches a bounded space completely, and comes back with a witness, a repair, or the bound within which there is none.
#[derive(Parser)]
#[command(name = "smallscope", version, after_help = AFTER_HELP, max_term_width = 120)]
#[command(subcommand_value_name = "ENGINE", subcommand_help_heading = "Engines, and commands for all of them")]
struct Cli {
    #[command(subcommand)]
    engine: Engine,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Engine {
    /// Analyse and repair Alloy models
    #[command(subcommand)]
    Alloy(Chosen<alloy::Alloy>),
    /// Check multi-traces against interaction models
    #[command(subcommand)]
    Traces(Chosen<traces::Traces>),
    /// Verify and repair concurrent C
    #[command(subcommand)]
    Threads(Chosen<threads::Threads>),
    /// Synthesise and check concurrent Go
    #[command(subcommand)]
    Go(Chosen<go::Go>),
    /// Run and check nominal logic programs
    #[command(subcommand)]
    Alpha(Chosen<alpha::Alpha>),
    /// Print the link that opens a command, with its files, in the playground
    Link(link::Link),
    /// Run a link or a case file from the playground
    Run(link::Run),
    #[command(flatten)]
    Lab(lab::Tool),
    /// Serve an editor, by the Language Server Protocol
    Lsp(lsp::Lsp),
    /// Print a shell's script for completing arguments
    Completions(reference::Completions),
    /// Write the man pages
    Man(reference::Man),
    /// Mark the answers to an exercise, and print a CSV table
    Grade(lab::grade::Grade),
}

impl Engine {
    /// Fails with a mistake of usage.
    fn into_work(self) -> Result<Work, String> {
        Ok(match self {
            Self::Alloy(verb) => verb.into_work()?,
            Self::Traces(verb) => verb.into_work()?,
            Self::Threads(verb) => verb.into_work()?,
            Self::Go(verb) => verb.into_work()?,
            Self::Alpha(verb) => verb.into_work()?,
            Self::Link(link) => Work::new(None, || link.run()),
            Self::Run(run) => Work::new(None, || run.run()),
            Self::Lab(tool) => Work::new(None, || tool.run(COMMAND_LINE)),
            Self::Lsp(lsp) => Work::new(None, || lsp.run()),
            Self::Completions(completions) => Work::new(None, || completions.run(Cli::command())),
            Self::Man(man) => Work::new(None, || man.run(Cli::command())),
            Self::Grade(grade) => Work::new(None, || grade.run()),
        })
    }
}

/// A batch reads its commands by the parser that they themselves would meet.
const COMMAND_LINE: lab::CommandLine = lab::CommandLine {
    parser: Cli::command,
    respell: |words| alpha::aprolog::respell(words.into_iter()),
    work: |matches| Cli::from_arg_matches(matches).map_err(|error| error.to_string())?.engine.into_work(),
};

/// Fails with a mistake of usage.
fn run(words: Vec<OsString>) -> Result<Status, String> {
    let is_subcommand = |word: &OsString| word == "help" || word.to_str().is_some_and(Engine::has_subcommand);
    let commands = match words.get(1) {
        Some(first) if !is_subcommand(first) && usual::name_files(&words[1..]) => {
            usual::commands(&words[1..], Cli::command())?
        }
        _ => vec![alpha::aprolog::respell(words.into_iter())],
    };
    // All mistakes of usage are found before any work is done.
    let mut exports = Vec::new();
    let mut works = Vec::new();
    for command in commands {
        let matches = Cli::command().get_matches_from(command);
        exports = Export::requested(&matches)?;
        works.push(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).engine.into_work()?);
    }
    let mut status = Status::Success;
    for work in works {
        status = status.max(work.run()?);
    }
    exports.iter().try_for_each(Export::write)?;
    Ok(status)
}

fn main() -> ExitCode {
    let outcome = run(std::env::args_os().collect());
    let misuse = |message: String| -> Status {
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message + "\n").exit()
    };
    ExitCode::from(match outcome.unwrap_or_else(misuse) {
        Status::Success => 0,
        Status::Finding => 1,
        Status::Invalid => 2,
        Status::Undecided => 3,
    })
}
