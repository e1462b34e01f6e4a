//! The arguments of `threads repair`.

use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::Task;
use smallscope_jobs::threads::{RepairVerb, ThreadsTask};
use smallscope_native::args::Common;
use smallscope_native::input::is_standard_stream;
use smallscope_native::save::Destination;
use smallscope_native::work::Work;
use smallscope_verb::Verb;

use super::view::ThreadsView;
use super::{cancel, files};
use crate::each_file::EachFile;
use crate::engine::Arguments;
use crate::flags::Flags;

#[derive(Args)]
pub struct Repair {
    #[arg(required = true, value_name = "FILE", help = RepairVerb::USAGE.files)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags<RepairVerb>,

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

impl Arguments for Repair {
    fn into_work(self) -> Result<Work, String> {
        let paths = self.files;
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
        let task = Task::Threads(ThreadsTask::Repair(self.flags.options));
        let mut work = EachFile { task, paths, common: self.common, destination, view }.into_work()?;
        Ok(Work::new(work.plan.take(), move || {
            if !is_piped {
                cancel::listen();
            }
            work.run()
        }))
    }
}
