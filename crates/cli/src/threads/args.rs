use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use smallscope_jobs::threads::{ThreadsMode, ThreadsRepairOptions, ThreadsTask, ThreadsVerifyOptions};
use smallscope_jobs::{Property, Task};

use super::view::ThreadsView;
use super::{cancel, files};
use crate::args::Common;
use crate::each_file::EachFile;
use crate::input::is_standard_stream;
use crate::property;
use crate::save::Destination;
use crate::work::Work;

const VERIFY_EXAMPLES: &str = "\
Examples:
  smallscope threads verify driver.c            Print a failing schedule, if there is one
  smallscope threads verify driver.c --stuck    Also fail if any thread can be left waiting
  smallscope threads verify main.c -I include   Look for headers in that folder too
  smallscope threads verify *.c --json          One line of JSON per file";

const REPAIR_EXAMPLES: &str = "\
Ctrl-C, or `cancel` on standard input, stops the search and prints its statistics.

Examples:
  smallscope threads repair driver.c                    Print the repair as a diff
  smallscope threads repair driver.c --write            Also make it
  smallscope threads repair driver.c -m combined        Compare the search with and without learning
  smallscope threads repair driver.c --out results      Save the repair, the statistics and graphs";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Try every schedule, and show one that fails an assertion, deadlocks or races
    #[command(after_help = VERIFY_EXAMPLES)]
    Verify(Verify),
    /// Reorder statements and add locked or atomic sections until no schedule fails
    #[command(after_help = REPAIR_EXAMPLES)]
    Repair(Repair),
}

#[derive(Args)]
struct Programs {
    /// C files, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Look for headers in this folder too
    #[arg(long, short = 'I', value_name = "DIR")]
    include: Vec<String>,

    /// Make each access to shared memory a step [default for pthreads]
    #[arg(long, overrides_with = "no_fine")]
    fine: bool,

    /// Make each statement a step [default otherwise]
    #[arg(long)]
    no_fine: bool,

    /// Count any thread that can be left waiting as a deadlock [default for pthreads]
    #[arg(long, overrides_with = "no_stuck")]
    stuck: bool,

    /// Only warn of those, as long as some run finishes [default otherwise]
    #[arg(long)]
    no_stuck: bool,

    /// Keep results in a folder, and reuse them for the same text and options
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = ".smallscope-cache")]
    cache: Option<String>,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    programs: Programs,

    /// Look for one kind of fault alone [default: all]
    #[arg(long, value_name = "KIND", value_parser = property::parser())]
    property: Option<Property>,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Repair {
    #[command(flatten)]
    programs: Programs,

    /// `mixed` learns from passing runs and `badOnly` does not; `combined` compares them; `semaphore` adds signals
    /// and waits instead
    #[arg(long, short, value_parser = mode_parser(), default_value = ThreadsMode::default().name())]
    mode: ThreadsMode,

    /// Let a section cost no more than a move
    #[arg(long, short = 'a')]
    eager_atomic: bool,

    /// Print the statistics of every round
    #[arg(long)]
    statistics: bool,

    /// A folder for NAME.corrected.c, NAME.statistic.txt and graphs; or, for the text alone, a `.c` file or `-`
    #[arg(long, short, value_name = "PATH", conflicts_with = "write")]
    out: Option<PathBuf>,

    /// Let --out replace files that exist
    #[arg(long, requires = "out")]
    force: bool,

    /// Replace each input file with its repaired text
    #[arg(long)]
    write: bool,

    #[command(flatten)]
    common: Common,
}

impl Verb {
    pub fn into_work(self) -> Result<Work, String> {
        match self {
            Self::Verify(verify) => verify.into_work(),
            Self::Repair(repair) => repair.into_work(),
        }
    }
}

impl Programs {
    fn options(&self) -> ThreadsVerifyOptions {
        let choice = |on: bool, off: bool| (on || off).then_some(on);
        let mut options = ThreadsVerifyOptions::default();
        (options.fine, options.stuck) = (choice(self.fine, self.no_fine), choice(self.stuck, self.no_stuck));
        options.include.clone_from(&self.include);
        options.cache = self.cache.clone().map(|folder| if folder.is_empty() { ".".to_owned() } else { folder });
        options
    }
}

impl Verify {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.programs.options();
        options.property = self.property;
        let task = Task::Threads(ThreadsTask::Verify(options));
        let view = &ThreadsView { folder: None, shows_statistics: false };
        EachFile { task, paths: self.programs.files, common: self.common, destination: None, view }.into_work()
    }
}

impl Repair {
    fn into_work(self) -> Result<Work, String> {
        let (shared, mut options) = (self.programs.options(), ThreadsRepairOptions::default());
        (options.fine, options.stuck, options.cache) = (shared.fine, shared.stuck, shared.cache);
        options.include = shared.include;
        (options.mode, options.eager_atomic) = (self.mode, self.eager_atomic);
        let paths = self.programs.files;
        let (destination, folder) = match self.out {
            Some(path) if is_standard_stream(&path) => (Some(Destination::StandardOutput), None),
            Some(path) if path.extension().is_some_and(|extension| extension == "c") => {
                (Some(Destination::File { path, force: self.force }), None)
            }
            Some(folder) => (None, Some(folder)),
            None => (self.write.then_some(Destination::InPlace), None),
        };
        folder.as_ref().map_or(Ok(()), |folder| files::validate(folder, &paths, self.force))?;
        let is_piped = paths.iter().any(|path| is_standard_stream(path));
        let view = Box::leak(Box::new(ThreadsView { folder, shows_statistics: self.statistics }));
        let task = Task::Threads(ThreadsTask::Repair(options));
        let mut work = EachFile { task, paths, common: self.common, destination, view }.into_work()?;
        Ok(Work::new(work.plan.take(), move || {
            if !is_piped {
                cancel::listen();
            }
            work.run()
        }))
    }
}

fn mode_parser() -> impl TypedValueParser<Value = ThreadsMode> {
    let named = |name: String| ThreadsMode::ALL.into_iter().find(|mode| mode.name() == name).ok_or("unknown");
    PossibleValuesParser::new(ThreadsMode::ALL.map(ThreadsMode::name)).try_map(named)
}
