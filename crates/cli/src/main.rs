//! The `smallscope` binary: arguments, files, threads and the terminal. All analysis is behind `smallscope_jobs::run`.
//!
//! Each engine has a folder that turns its arguments into [`Work`] and its reports into text.
//! The other modules know no engine.

mod allocator;
mod alloy;
mod alpha;
mod args;
mod bulk;
mod each_file;
mod go;
mod grade;
mod host;
mod input;
mod journal;
mod link;
mod markup;
mod present;
mod property;
mod reference;
mod save;
mod signals;
mod terminal;
mod threads;
mod traces;
mod warnings;
mod work;
mod workers;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use smallscope_jobs::Status;

use crate::work::Work;

const AFTER_HELP: &str = "\
Examples:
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
    #[command(subcommand, subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
    Alloy(alloy::Verb),
    /// Check multi-traces against interaction models
    #[command(subcommand, subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
    Traces(traces::Verb),
    /// Verify and repair concurrent C
    #[command(subcommand, subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
    Threads(threads::Verb),
    /// Synthesise and check concurrent Go
    #[command(subcommand, subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
    Go(go::Verb),
    /// Run and check nominal logic programs
    #[command(subcommand, subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
    Alpha(alpha::Verb),
    /// Print the link that opens a command, with its files, in the playground
    Link(link::Link),
    /// Run a link or a case file from the playground
    Run(link::Run),
    #[command(flatten)]
    Bulk(bulk::Tool),
    /// Print a shell's script for completing arguments
    Completions(reference::Completions),
    /// Write the man pages
    Man(reference::Man),
    /// Mark the answers to an exercise, and print a CSV table
    Grade(grade::Grade),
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
            Self::Bulk(tool) => Work::new(None, || tool.run()),
            Self::Completions(completions) => Work::new(None, || completions.run(Cli::command())),
            Self::Man(man) => Work::new(None, || man.run(Cli::command())),
            Self::Grade(grade) => Work::new(None, || grade.run()),
        })
    }
}

fn main() -> ExitCode {
    let outcome = Cli::parse_from(alpha::aprolog::respell(std::env::args_os())).engine.into_work().and_then(Work::run);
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
