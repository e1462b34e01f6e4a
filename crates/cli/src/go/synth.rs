//! `smallscope go synth`.

use std::path::{Path, PathBuf};

use clap::Args;
use smallscope_jobs::go::{GoDetails, default_contexts, default_snippets};
use smallscope_jobs::{Details, Status};
use smallscope_lab::suite::{Folders, GO_MOD, Rejection, print, write_all};
use smallscope_native::args::Common;
use smallscope_native::terminal::Output;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::{counted, one_line};
use smallscope_native::work::Work;

use crate::engine::Arguments;

#[derive(Args)]
#[command(mut_args = Common::hide_exports)]
pub struct Synth {
    #[command(flatten)]
    folders: Folders,

    /// Write each program to DIR/NAME/main.go. Without it, they are only listed
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Only copy the built-in contexts and snippets to DIR/contexts and DIR/snippets
    #[arg(long, value_name = "DIR", conflicts_with_all = ["contexts", "out"])]
    templates: Option<PathBuf>,

    /// Replace files that exist and are different
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Synth {
    fn into_work(self) -> Result<Work, String> {
        Ok(Work::new(None, || self.run()))
    }
}

impl Synth {
    fn run(self) -> Result<Status, String> {
        self.common.refuse_exports()?;
        let output = self.templates.as_ref().map_or_else(|| self.make_programs(), |folder| self.copy_templates(folder));
        Ok(output.map_or_else(|rejection| rejection.print(self.common.json), print))
    }

    fn copy_templates(&self, folder: &Path) -> Result<Output, Rejection> {
        let templates = [default_contexts(), default_snippets()].concat();
        let files: Vec<_> = templates.iter().map(|file| (folder.join(&file.name), &file.text[..])).collect();
        write_all(&files, self.force)?;
        Ok(Output { messages: wrote(files.len(), "file", folder), ..Output::new(Status::Success) })
    }

    fn make_programs(&self) -> Result<Output, Rejection> {
        let mut reports = self.folders.synthesise()?;
        let mut output = Output::new(Status::Success);
        if let Some(folder) = &self.out {
            let mut files = vec![(folder.join("go.mod"), GO_MOD)];
            for report in &mut reports {
                let path = folder.join(&report.file);
                report.file = path.to_string_lossy().into_owned();
                if let Details::Go(GoDetails::Program(program)) = &report.details {
                    files.push((path, &program.source));
                }
            }
            write_all(&files, self.force)?;
            output.messages = wrote(reports.len(), "program", folder);
        } else {
            output.messages = format!("{}; --out DIR writes them\n", counted(reports.len() as f64, "program"));
        }
        if self.common.json {
            output.verbatim = reports.iter().map(json_line).collect();
        } else {
            output.results = reports.iter().map(|report| one_line(&report.file) + "\n").collect();
        }
        Ok(output)
    }
}

fn wrote(count: usize, noun: &str, folder: &Path) -> String {
    format!("Wrote {} to {}\n", counted(count as f64, noun), one_line(&folder.to_string_lossy()))
}
