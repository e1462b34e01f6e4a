//! The arguments of `alloy repair` and `alloy mutants`, which write models.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::Task;
use smallscope_jobs::alloy::{AlloyTask, MODELS, MutantsVerb, RepairOptions, RepairVerb};
use smallscope_native::args::{Common, Saving};
use smallscope_native::input::is_standard_stream;
use smallscope_native::save::Destination;
use smallscope_native::work::Work;

use super::asking;
use super::files::Files;
use super::view::AlloyView;
use crate::each_file::EachFile;
use crate::engine::Arguments;
use crate::flags::Flags;

#[derive(Args)]
pub struct Repair {
    #[arg(required = true, value_name = "FILE", help = MODELS)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags<RepairVerb>,

    /// Where repairs differ in meaning, ask which is meant [default: true on a terminal]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    ask: Option<bool>,

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Repair {
    fn into_work(self) -> Result<Work, String> {
        let can_ask = matches!(&self.files[..], [file] if !is_standard_stream(file)) && !self.common.json;
        if self.ask == Some(true) && !can_ask {
            return Err(
                "--ask takes one file, reads the answers from standard input, and does not go with --json".to_owned()
            );
        }
        let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal();
        let Self { files, flags: Flags { mut options, .. }, saving, common, ask } = self;
        let destination = saving.into_destination();
        let mut work = repairing(options.clone(), files.clone(), common.clone(), destination.clone())?;
        if !can_ask || !ask.unwrap_or(is_attended) {
            return Ok(work);
        }
        Ok(Work::new(work.plan.take(), move || {
            let status = asking::converse(&mut options, files[0].clone(), &common)?;
            // Nothing is saved until the questions are over.
            if destination.is_some() { repairing(options, files, common, destination)?.run() } else { Ok(status) }
        }))
    }
}

fn repairing(
    options: RepairOptions,
    paths: Vec<PathBuf>,
    common: Common,
    destination: Option<Destination>,
) -> Result<Work, String> {
    let view = match &destination {
        Some(destination) => AlloyView::saving(matches!(destination, Destination::InPlace)),
        None => AlloyView::PLAIN,
    };
    let task = Task::Alloy(AlloyTask::Repair(options));
    Ok(view.completing(EachFile { task, paths, common, destination, view }.into_work()?))
}

#[derive(Args)]
pub struct Mutants {
    #[arg(required = true, value_name = "FILE", help = MODELS)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags<MutantsVerb>,

    /// Write each mutant to this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Let --out replace earlier mutants
    #[arg(long, requires = "out")]
    force: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Mutants {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.sources = self.out.is_some();
        let files = Files::Mutants(self.out);
        if options.sources && !self.force {
            self.files.iter().try_for_each(|model| files.refuse_existing(model))?;
        }
        let task = Task::Alloy(AlloyTask::Mutants(options));
        let view = AlloyView::writing(files);
        EachFile { task, paths: self.files, common: self.common, destination: None, view }.into_work()
    }
}
