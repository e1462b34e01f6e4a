//! Many jobs at once. `batch` writes results files, `merge` joins them, and `report` tabulates them. `grade` marks a
//! class, and `compare` sets Go checkers side by side on a `suite` of programs.

mod batch;
pub mod compare;
pub mod grade;
mod journal;
mod ledger;
mod markup;
mod merge;
mod parts;
mod record;
mod report;
pub mod suite;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use clap::{ArgMatches, Command, Subcommand};
use smallscope_jobs::Status;
use smallscope_native::terminal::text::one_line;
use smallscope_native::terminal::{Console, Output, diagnostic};
use smallscope_native::work::Work;

const BATCH_EXAMPLES: &str = "\
Run the same command again to carry on after an interruption. Quote a glob, so that the shell leaves it alone.

Examples:
  smallscope batch 'models/**/*.als' --out best.jsonl --timeout 60 -- alloy repair --depth 2
  smallscope batch 'runs/*.htf' --out runs.jsonl -- traces analyze sig.hsf model.hif {file} --exact
  smallscope batch --manifest jobs.txt --out all.jsonl
  smallscope batch --manifest jobs.txt --out all.jsonl --slurm 16 > all.sbatch
  parallel smallscope batch -m jobs.txt -j 1 --shard {}/4 -o part-{}.jsonl ::: 1 2 3 4

Exit status:
  0  every job has a result, whatever its verdict    2  bad input or usage    3  interrupted";

const REPORT_EXAMPLES: &str = "\
Examples:
  smallscope report best.jsonl                                          Count the verdicts
  smallscope report best.jsonl beafix.jsonl --out a.html --out a.tex    Compare two runs, with plots
  smallscope report best.jsonl --format csv                             One row per job

Exit status:
  0  the runs agree    1  some job has different verdicts    2  bad input or usage";

/// The program's own way of reading its arguments.
#[derive(Clone, Copy)]
pub struct CommandLine {
    pub parser: fn() -> Command,
    /// Rewrites the words of a command line that are in another tool's style.
    pub respell: fn(Vec<OsString>) -> Vec<OsString>,
    pub work: fn(&ArgMatches) -> Result<Work, String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Tool {
    /// Run many jobs of any engine, each within limits, into a results file
    #[command(after_help = BATCH_EXAMPLES)]
    Batch(batch::Arguments),
    /// Join the results files of a batch's shards
    #[command(after_help = "Example:\n  smallscope merge part-*.jsonl --out all.jsonl")]
    Merge(merge::Arguments),
    /// Tabulate, plot and compare results files
    #[command(after_help = REPORT_EXAMPLES)]
    Report(report::Arguments),
    /// The process in which `batch` runs jobs
    #[command(hide = true)]
    BatchWorker,
}

impl Tool {
    pub fn run(self, command_line: CommandLine) -> Result<Status, String> {
        match self {
            Self::Batch(arguments) => arguments.run(command_line),
            Self::Merge(arguments) => Ok(with_console(|console| arguments.run(console))),
            Self::Report(arguments) => Ok(with_console(|console| arguments.run(console))),
            Self::BatchWorker => batch::serve(),
        }
    }
}

/// Prints the error with which the work ends, if any.
fn with_console(work: impl FnOnce(&Console) -> Result<(), String>) -> Status {
    let console = Console::new(1, Arc::default());
    if let Err(message) = work(&console) {
        complain(&console, &message);
    }
    console.end_file(0);
    console.close()
}

fn complain(console: &Console, message: &str) {
    console.print(0, Output { messages: diagnostic::error(message), ..Output::new(Status::Invalid) });
}

fn remark(console: &Console, status: Status, message: &str) {
    console.print(0, Output { messages: one_line(message) + "\n", ..Output::new(status) });
}

fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {action} {}: {error}", path.display())
}
