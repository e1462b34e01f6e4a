//! The arguments of `alloy repair` and `alloy mutants`, which write models.

use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::Task;
use smallscope_jobs::alloy::{AlloyTask, MODELS, MutantsVerb, RepairVerb};
use smallscope_native::args::{Common, Saving};
use smallscope_native::save::Destination;
use smallscope_native::work::Work;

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

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Repair {
    fn into_work(self) -> Result<Work, String> {
        let destination = self.saving.into_destination();
        let view = match &destination {
            Some(destination) => AlloyView::saving(matches!(destination, Destination::InPlace)),
            None => AlloyView::PLAIN,
        };
        let task = Task::Alloy(AlloyTask::Repair(self.flags.options));
        let work = EachFile { task, paths: self.files, common: self.common, destination, view }.into_work()?;
        Ok(view.completing(work))
    }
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
