use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use smallscope_jobs::Task;
use smallscope_jobs::alloy::{AlloyTask, MutantOptions, RepairOptions, Strategy};

use super::beafix::{Beafix, BeafixBatch};
use super::files::Files;
use super::overflow::Overflow;
use super::solving::{Eval, Run};
use super::view::AlloyView;
use crate::args::{Common, Saving};
use crate::each_file::EachFile;
use crate::save::Destination;
use crate::work::Work;

const REPAIR_EXAMPLES: &str = "\
Mark a suspect expression e by writing {#m#() e}. A repair changes marked expressions so that every command passes.
Without marks, it may change any fact, predicate or function that the failing commands depend on.

Examples:
  smallscope alloy repair model.als                          Print the repair as a diff
  smallscope alloy repair model.als --depth 3 --timeout 60   Search deeper, for a minute at most
  smallscope alloy repair model.als --out repaired.als       Also save the repaired model";

const STRATEGIES: [(&str, Strategy); 2] = [("best", Strategy::Best), ("beafix", Strategy::Beafix)];

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Find the instances and counterexamples that a model's commands ask for
    Run(Run),
    /// Evaluate expressions in an instance
    Eval(Eval),
    /// Change the marked expressions so that every command passes
    #[command(after_help = REPAIR_EXAMPLES)]
    Repair(Repair),
    /// Rank the expressions that may be why a command fails
    #[command(after_help = "Example:\n  smallscope alloy locate model.als --oracle spec")]
    Locate(Locate),
    /// Find the mutations that a model's own commands do not notice
    #[command(after_help = "Example:\n  smallscope alloy mutants model.als --out mutants")]
    Mutants(Mutants),
    /// Take BeAFix's arguments, and write its files
    #[command(after_help = "Example:\n  smallscope alloy beafix model.als REPAIR --maxdepth 3 --timeout 10")]
    Beafix(Beafix),
    /// Take the arguments of runBeAFix.sh, less the jar, and write its files
    #[command(after_help = "Example:\n  smallscope alloy beafix-batch models 2 1 60 results")]
    BeafixBatch(BeafixBatch),
}

#[derive(Args)]
pub struct Repair {
    /// Models, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How to search: `beafix` uses exactly BeAFix's mutation operators
    #[arg(long, value_name = "NAME", value_parser = strategy_parser(), default_value = default_strategy())]
    strategy: Strategy,

    /// Successive edits per mark [default: 3, or 2 with `beafix`]
    #[arg(long, short, value_name = "N")]
    depth: Option<u32>,

    #[command(flatten)]
    oracle: Oracle,

    /// Turn off partial-repair and variabilization pruning
    #[arg(long)]
    no_pruning: bool,

    #[command(flatten)]
    overflow: Overflow,

    /// SAT back end [default: the fastest]
    #[arg(long, value_name = "NAME")]
    solver: Option<String>,

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Locate {
    /// Models, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    oracle: Oracle,

    #[command(flatten)]
    overflow: Overflow,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Mutants {
    /// Models, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Mutations in one mutant
    #[arg(long, value_name = "N", default_value_t = MutantOptions::default().limit)]
    limit: u32,

    /// Write each mutant to this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Let --out replace earlier mutants
    #[arg(long, requires = "out")]
    force: bool,

    #[command(flatten)]
    oracle: Oracle,

    #[command(flatten)]
    overflow: Overflow,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Oracle {
    /// Paragraphs that say what is right: they are never changed, called or read
    #[arg(long = "oracle", value_name = "NAME,...", value_delimiter = ',')]
    names: Vec<String>,
}

impl Oracle {
    fn names(&self) -> Vec<String> {
        self.names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    }
}

impl Verb {
    pub fn into_work(self) -> Result<Work, String> {
        let (mut destination, mut view) = (None, AlloyView::PLAIN);
        let (task, paths, common) = match self {
            Self::Run(run) => return run.into_work(),
            Self::Eval(eval) => return Ok(Work::new(None, || eval.run())),
            Self::Repair(repair) => {
                let task = AlloyTask::Repair(repair.options());
                destination = repair.saving.into_destination();
                if let Some(destination) = &destination {
                    view = AlloyView::saving(matches!(destination, Destination::InPlace));
                }
                (task, repair.files, repair.common)
            }
            Self::Locate(locate) => {
                let mut options = RepairOptions::default();
                options.oracle = locate.oracle.names();
                options.no_overflow = locate.overflow.is_prevented(options.no_overflow);
                (AlloyTask::Locate(options), locate.files, locate.common)
            }
            Self::Mutants(mutants) => {
                let mut options = MutantOptions::default();
                (options.limit, options.depth) = (mutants.limit, mutants.limit);
                (options.oracle, options.sources) = (mutants.oracle.names(), mutants.out.is_some());
                options.no_overflow = mutants.overflow.is_prevented(options.no_overflow);
                let (is_guarded, files) = (options.sources && !mutants.force, Files::Mutants(mutants.out));
                mutants.files.iter().filter(|_| is_guarded).try_for_each(|model| files.refuse_existing(model))?;
                view = AlloyView::writing(files);
                (AlloyTask::Mutants(options), mutants.files, mutants.common)
            }
            Self::Beafix(beafix) => return Ok(Work::new(None, || beafix.run())),
            Self::BeafixBatch(batch) => return Ok(Work::new(None, || batch.run())),
        };
        let work = EachFile { task: Task::Alloy(task), paths, common, destination, view }.into_work()?;
        Ok(view.completing(work))
    }
}

impl Repair {
    fn options(&self) -> RepairOptions {
        let mut options = RepairOptions::of(self.strategy);
        options.depth = self.depth.or(options.depth);
        options.oracle = self.oracle.names();
        options.pruning &= !self.no_pruning;
        options.no_overflow = self.overflow.is_prevented(options.no_overflow);
        options.solver = self.solver.clone().or(options.solver);
        options
    }
}

fn strategy_parser() -> impl TypedValueParser<Value = Strategy> {
    let named = |name: String| STRATEGIES.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or("unknown");
    PossibleValuesParser::new(STRATEGIES.map(|entry| entry.0)).try_map(named)
}

fn default_strategy() -> &'static str {
    let default = RepairOptions::default().strategy;
    STRATEGIES.iter().find(|entry| entry.1 == default).expect("every strategy has a name").0
}
