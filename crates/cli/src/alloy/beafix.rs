//! BeAFix's command line, and that of its script `runBeAFix.sh`.

use std::fs;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, ValueEnum};
use smallscope_jobs::alloy::{AlloyTask, MutantOptions, RepairOptions, Strategy, TestOptions};
use smallscope_jobs::{Status, Task};
use smallscope_native::args::Common;
use smallscope_native::work::Work;

use super::files::Files;
use super::view::AlloyView;
use crate::each_file::EachFile;
use crate::engine::Arguments;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Mode {
    Repair,
    Check,
    Mutants,
    Tests,
}

#[derive(Args)]
#[command(rename_all = "lower", mut_arg("timeout", in_minutes))]
pub struct Beafix {
    model: PathBuf,

    #[arg(value_enum, ignore_case = true, default_value = "REPAIR")]
    mode: Mode,

    /// Successive mutations per mark
    #[arg(long, value_name = "N", default_value_t = 2)]
    maxdepth: u32,

    /// REPAIR: leave the `#po#` commands out of the search, and try the repair on them
    #[arg(long, value_name = "B", action = ArgAction::Set, ignore_case = true, default_value_t = false)]
    validatewithpo: bool,

    /// MUTANTS and TESTS: the folder to write to [default: the model's]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// MUTANTS: mutations in one mutant, over all marks
    #[arg(long, value_name = "N", default_value_t = MutantOptions::default().limit)]
    limit: u32,

    /// TESTS: tests per command
    #[arg(long, value_name = "N", default_value_t = TestOptions::default().count)]
    generate: u32,

    /// Replace the files of an earlier run
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    ignored: Ignored,

    #[command(flatten)]
    common: Common,
}

// These tune BeAFix's pruning. Ours is always on, and never loses a repair.
#[derive(Args)]
#[command(rename_all = "lower", next_help_heading = "Accepted, and without effect")]
struct Ignored {
    #[arg(long, value_name = "B", ignore_case = true)]
    variabilization: Option<bool>,
    #[arg(long, value_name = "B", ignore_case = true)]
    testgeneration: Option<bool>,
    #[arg(long, value_name = "N")]
    maxtestspercommand: Option<u32>,
    #[arg(long, value_name = "N")]
    testspergeneration: Option<u32>,
    #[arg(long, value_name = "B", ignore_case = true)]
    sametypes: Option<bool>,
    #[arg(long, value_name = "B", ignore_case = true)]
    partialrepair: Option<bool>,
    #[arg(long, value_name = "B", ignore_case = true)]
    prpruning: Option<bool>,
    #[arg(long, value_name = "B", ignore_case = true)]
    prprioritization: Option<bool>,
    /// Every mutant is checked
    #[arg(long, value_name = "B", ignore_case = true)]
    check: Option<bool>,
}

#[derive(Args)]
pub struct BeafixBatch {
    /// A model, or a folder of `.als` files
    model: PathBuf,

    /// Successive mutations per mark
    depth: u32,

    /// 1 to prune, 0 not to
    #[arg(value_parser = clap::value_parser!(u8).range(0..=1))]
    pruning: u8,

    /// Minutes per model; 0 for no limit
    #[arg(value_name = "TIMEOUT", value_parser = seconds_of_minutes)]
    seconds: f64,

    /// The folder for each model's summary, repair and verification; it is created
    results: PathBuf,

    /// Replace the files of an earlier run
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    common: Common,
}

fn in_minutes(timeout: Arg) -> Arg {
    timeout.value_name("MINUTES").help("Give up after this many minutes; 0 for never").value_parser(seconds_of_minutes)
}

fn seconds_of_minutes(text: &str) -> Result<f64, &'static str> {
    let minutes = text.parse::<f64>().ok().filter(|minutes| *minutes >= 0.0).ok_or("expected a number of minutes")?;
    Ok(if minutes == 0.0 { f64::INFINITY } else { 60.0 * minutes })
}

fn beafix_options(depth: u32) -> RepairOptions {
    let mut options = RepairOptions::default();
    options.strategy = Strategy::Beafix;
    options.depth = Some(depth);
    options
}

fn run(task: AlloyTask, paths: Vec<PathBuf>, common: Common, files: Files, force: bool) -> Result<Status, String> {
    paths.iter().filter(|_| !force).try_for_each(|model| files.refuse_existing(model))?;
    EachFile { task: Task::Alloy(task), paths, common, destination: None, view: AlloyView::writing(files) }
        .into_work()?
        .run()
}

impl Beafix {
    fn run(self) -> Result<Status, String> {
        let mut repair = beafix_options(self.maxdepth);
        let (task, files) = match self.mode {
            Mode::Repair => {
                repair.hold_out_perfect_oracle = self.validatewithpo;
                (AlloyTask::Repair(repair), Files::Repair)
            }
            Mode::Check => (AlloyTask::Check(repair), Files::Verification),
            Mode::Mutants => {
                let mut options = MutantOptions::default();
                options.depth = self.maxdepth;
                options.limit = self.limit;
                options.sources = true;
                options.no_overflow = true;
                (AlloyTask::Mutants(options), Files::Mutants(self.out))
            }
            Mode::Tests => {
                let mut options = TestOptions::default();
                options.count = self.generate;
                (AlloyTask::Tests(options), Files::Tests(self.out))
            }
        };
        run(task, vec![self.model], self.common, files, self.force)
    }
}

impl BeafixBatch {
    fn run(mut self) -> Result<Status, String> {
        self.common.timeout = self.common.timeout.or(Some(self.seconds));
        let mut paths = vec![self.model.clone()];
        if let Ok(entries) = fs::read_dir(&self.model) {
            let is_model = |path: &PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                name.ends_with(".als") && !name.contains("_repair.")
            };
            paths = entries.flatten().map(|entry| entry.path()).filter(is_model).collect();
            paths.sort();
        }
        if paths.is_empty() {
            return Err(format!("{} has no .als file", self.model.display()));
        }
        let mut options = beafix_options(self.depth);
        options.pruning = self.pruning == 1;
        options.hold_out_perfect_oracle = true;
        run(AlloyTask::Repair(options), paths, self.common, Files::Summary(self.results, self.depth), self.force)
    }
}

impl Arguments for Beafix {
    fn into_work(self) -> Result<Work, String> {
        Ok(Work::new(None, || self.run()))
    }
}

impl Arguments for BeafixBatch {
    fn into_work(self) -> Result<Work, String> {
        Ok(Work::new(None, || self.run()))
    }
}
