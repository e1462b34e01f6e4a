//! `smallscope go check`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use smallscope_jobs::go::{GoCheckOptions, GoDetails, GoProgress, GoTask};
use smallscope_jobs::{Details, Progress, Property, Report, Task};

use super::suite::go_files;
use crate::args::Common;
use crate::each_file::EachFile;
use crate::present::{Program, View};
use crate::property;
use crate::terminal::style::DIM;
use crate::terminal::text::{counted, one_line};
use crate::terminal::{Activity, schedule};
use crate::work::Work;

#[derive(Args)]
pub struct Check {
    /// Go files, folders of them, or `-` for standard input. Each file is a program of its own
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Look only for panics (assertion), for deadlocks and leaks, or for data races [default: all]
    #[arg(long, value_name = "KIND", value_parser = property::parser())]
    property: Option<Property>,

    /// Start from this function only [default: main and every test]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// Share a loop's variables among its rounds, as before Go 1.22
    #[arg(long)]
    shared_loop_variables: bool,

    /// Try len(os.Args) from 1 up to this
    #[arg(long, value_name = "N", default_value_t = GoCheckOptions::default().max_args, value_parser = value_parser!(u32).range(1..=1000))]
    max_args: u32,

    /// Give up after this many states; large or slow ones count for more
    #[arg(long, value_name = "N", default_value_t = GoCheckOptions::default().max_states, value_parser = value_parser!(u32).range(1..))]
    max_states: u32,

    /// Seed of the random schedules that are tried beside the complete search
    #[arg(long, value_name = "N", default_value_t = GoCheckOptions::default().seed)]
    seed: u32,

    #[command(flatten)]
    common: Common,
}

impl Check {
    pub fn into_work(self) -> Result<Work, String> {
        let mut options = GoCheckOptions::default();
        options.property = self.property;
        options.entry = self.entry;
        options.shared_loop_variables = self.shared_loop_variables;
        (options.max_args, options.max_states, options.seed) = (self.max_args, self.max_states, self.seed);
        let paths = go_files(&self.files)?;
        EachFile {
            task: Task::Go(GoTask::Check(options)),
            paths,
            common: self.common,
            destination: None,
            view: &CheckView,
        }
        .into_work()
    }
}

pub struct CheckView;

impl View for CheckView {
    fn subject(&self, _report: &Report) -> Option<String> {
        None
    }

    fn details(&self, report: &Report) -> Vec<String> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return Vec::new() };
        let Some(schedule) = &check.schedule else { return Vec::new() };
        let inputs = schedule.initial.iter().map(|input| format!("{DIM}with {} = {}{DIM:#}", input.name, input.value));
        let output = check.output.lines().map(|line| format!("{DIM}prints:{DIM:#} {}", one_line(line)));
        inputs.chain(schedule::render(schedule)).chain(output).collect()
    }

    fn program<'a>(&self, _report: &'a Report) -> Option<Program<'a>> {
        None
    }

    fn activity(&self, progress: &Progress) -> Activity {
        let Progress::Go(GoProgress::Check { states }) = progress else { return Activity::default() };
        Activity { text: counted(*states, "state"), fraction: None }
    }
}
