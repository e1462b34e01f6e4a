//! The arguments of `alloy run` and `alloy eval`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::alloy::{AlloyTask, EvalVerb, Format, MODELS, RunVerb};
use smallscope_jobs::{Status, Task};
use smallscope_native::args::Common;
use smallscope_native::work::Work;

use super::files::Files;
use super::view::AlloyView;
use crate::each_file::EachFile;
use crate::engine::Arguments;
use crate::flags::Flags;

#[derive(Args)]
pub struct Run {
    #[arg(required = true, value_name = "FILE", help = MODELS)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags<RunVerb>,

    /// Look for conflicting constraints, vacuous checks and overflow [default: true, unless --json]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    explain: Option<bool>,

    /// Write each instance to this folder instead, as LABEL-solution-N
    #[arg(long, short, value_name = "DIR", requires = "format")]
    out: Option<PathBuf>,

    /// Let --out replace the instances that are in the folder
    #[arg(long, requires = "out")]
    force: bool,

    #[command(flatten)]
    common: Common,
}

fn ending(format: Format) -> &'static str {
    match format {
        Format::Table => "md",
        Format::Json => "json",
        Format::Xml => "xml",
        Format::Dot => "dot",
        _ => "txt",
    }
}

impl Arguments for Run {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.explain = self.explain.unwrap_or(!self.common.json);
        let view = match self.out.zip(options.format) {
            Some(_) if self.files.len() > 1 => return Err("--out takes one model at a time".to_owned()),
            Some((folder, format)) => {
                let files = Files::Solutions(folder, ending(format), Default::default());
                if !self.force {
                    files.refuse_existing(&self.files[0])?;
                }
                AlloyView::writing(files)
            }
            None if options.format.is_some() => AlloyView::writing(Files::Printed),
            None => AlloyView::PLAIN,
        };
        EachFile {
            task: Task::Alloy(AlloyTask::Run(options)),
            paths: self.files,
            common: self.common,
            destination: None,
            view,
        }
        .into_work()
    }
}

#[derive(Args)]
pub struct Eval {
    /// A model, or an instance that was saved as XML
    file: PathBuf,

    /// They may name the instance's atoms and witnesses
    #[arg(value_name = "EXPRESSION")]
    expressions: Vec<String>,

    #[command(flatten)]
    flags: Flags<EvalVerb>,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Eval {
    fn into_work(self) -> Result<Work, String> {
        if self.expressions.is_empty() {
            return Ok(Work::new(None, move || self.prompt()));
        }
        self.work_on(self.expressions.clone())
    }
}

impl Eval {
    fn work_on(&self, expressions: Vec<String>) -> Result<Work, String> {
        let mut options = self.flags.options.clone();
        options.expressions = expressions;
        let task = Task::Alloy(AlloyTask::Eval(options));
        let paths = vec![self.file.clone()];
        EachFile { task, paths, common: self.common.clone(), destination: None, view: AlloyView::PLAIN }.into_work()
    }

    fn prompt(&self) -> Result<Status, String> {
        let evaluate = |expressions| self.work_on(expressions)?.run();
        let unreadable = |error: io::Error| format!("cannot read standard input: {error}");
        let lines = io::stdin().lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
        if !io::stdin().is_terminal() {
            return evaluate(lines.collect::<Result<_, _>>().map_err(unreadable)?);
        }
        eprintln!("Type an expression on each line, and Ctrl-D to end.");
        lines.into_iter().try_fold(Status::Success, |_, line| evaluate(vec![line.map_err(unreadable)?]))
    }
}
