//! The arguments of `alpha`'s verbs, all of whose files are one program.

use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::alpha::{
    AlphaCheckOptions, AlphaMode, AlphaProgramOptions, AlphaQueryOptions, AlphaTask, CheckVerb, GraphVerb, MutantsVerb,
    QueryVerb, RepairVerb, RulesVerb, RunVerb,
};
use smallscope_jobs::{Status, Task};
use smallscope_native::args::{Common, Saving};
use smallscope_native::input::is_standard_stream;
use smallscope_native::save::Destination;
use smallscope_native::work::Work;
use smallscope_verb::Verb;

use super::repl;
use super::session::Session;
use super::view::{AlphaView, Export};
use crate::engine::Arguments;
use crate::flags::{self, Flags};

#[derive(Args)]
struct Program {
    #[arg(required = true, value_name = "FILE", help = RunVerb::USAGE.files)]
    files: Vec<PathBuf>,

    /// Report syntax and type errors, and run nothing
    #[arg(long)]
    types_only: bool,
}

/// Adds the files to be read before the job's own, and the libraries that the environment names.
fn complete(parts: &mut AlphaProgramOptions, before: &[PathBuf]) -> Result<(), String> {
    if before.iter().any(|path| is_standard_stream(path)) {
        return Err("standard input (-) can only be the last file, and cannot be used with a prompt".to_owned());
    }
    parts.before = before.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    parts.libraries.extend(inherited_libraries());
    Ok(())
}

pub fn inherited_libraries() -> Vec<String> {
    let inherited = std::env::var_os("APROLOG_LIBS").unwrap_or_default();
    let inherited = std::env::split_paths(&inherited).map(|folder| folder.to_string_lossy().into_owned());
    inherited.filter(|folder| !folder.is_empty()).collect()
}

impl Program {
    fn complete(&self, parts: &mut AlphaProgramOptions) -> Result<AlphaProgramOptions, String> {
        complete(parts, &self.files[..self.files.len() - 1])?;
        Ok(parts.clone())
    }

    fn into_work(self, parts: AlphaProgramOptions, task: AlphaTask, view: AlphaView, common: Common) -> Work {
        self.into_saving_work(parts, task, (view, None), common)
    }

    fn into_saving_work(
        mut self,
        parts: AlphaProgramOptions,
        task: AlphaTask,
        (view, destination): (AlphaView, Option<Destination>),
        common: Common,
    ) -> Work {
        let last = self.files.pop().expect("a file is required");
        let task = if self.types_only { AlphaTask::Outline(parts) } else { task };
        let plan = common.plan(Task::Alpha(task.clone()), vec![last.clone()]);
        Work::new(Some(plan), move || {
            Ok(Session::new(view, common).saving(destination, last.clone()).run_file(task, &last))
        })
    }
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<RunVerb>,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Run {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let parts = self.program.complete(&mut options.program)?;
        Ok(self.program.into_work(parts, AlphaTask::Run(options), AlphaView::default(), self.common))
    }
}

#[derive(Args)]
pub struct Query {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<QueryVerb>,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Query {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let parts = self.program.complete(&mut options.program)?;
        Ok(self.program.into_work(parts, AlphaTask::Query(options), AlphaView::default(), self.common))
    }
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<CheckVerb>,

    /// List the cases at each depth, and the clauses that no case used
    #[arg(long)]
    coverage: bool,

    /// Write the clauses that negation elimination derives to this file
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,

    /// Print each counterexample's derivations as proof trees in LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Check {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        options.listing = self.listing.is_some();
        let view = AlphaView::new(listing_for(Some(options.mode), self.listing)?, self.coverage)?;
        let view = AlphaView { export: self.latex.then_some(Export::Latex), ..view };
        let parts = self.program.complete(&mut options.program)?;
        Ok(self.program.into_work(parts, AlphaTask::Check(options), view, self.common))
    }
}

#[derive(Args)]
pub struct Repair {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<RepairVerb>,

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Repair {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let destination = self.saving.into_destination();
        if matches!(destination, Some(Destination::StandardOutput)) && self.common.json {
            return Err("--json and `--out -` both need standard output; the JSON has the text as `source`".to_owned());
        }
        // The files are one program, and so have one result.
        for (destination, file) in
            destination.iter().flat_map(|it| self.program.files.chunks(1).map(move |file| (it, file)))
        {
            destination.validate(file)?;
        }
        let parts = self.program.complete(&mut options.program)?;
        let shown = (AlphaView::default(), destination);
        Ok(self.program.into_saving_work(parts, AlphaTask::Repair(options), shown, self.common))
    }
}

#[derive(Args)]
pub struct Mutants {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<MutantsVerb>,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Mutants {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let parts = self.program.complete(&mut options.program)?;
        Ok(self.program.into_work(parts, AlphaTask::Mutants(options), AlphaView::default(), self.common))
    }
}

#[derive(Args)]
pub struct Rules {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<RulesVerb>,

    /// Print the rules in LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Rules {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let parts = self.program.complete(&mut options)?;
        let view = AlphaView { export: self.latex.then_some(Export::Latex), ..AlphaView::default() };
        Ok(self.program.into_work(parts, AlphaTask::Rules(options), view, self.common))
    }
}

#[derive(Args)]
pub struct Graph {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<GraphVerb>,

    /// Print the graph in LaTeX, for TikZ
    #[arg(long, conflicts_with = "json")]
    latex: bool,

    /// Print the graph as SVG
    #[arg(long, conflicts_with_all = ["json", "latex"])]
    svg: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Graph {
    fn into_work(self) -> Result<Work, String> {
        let mut options = self.flags.options;
        let parts = self.program.complete(&mut options.program)?;
        let export = if self.svg { Some(Export::Svg) } else { self.latex.then_some(Export::Latex) };
        let view = AlphaView { export, ..AlphaView::default() };
        Ok(self.program.into_work(parts, AlphaTask::Graph(options), view, self.common))
    }
}

/// Refuses a listing that would stay empty.
fn listing_for(mode: Option<AlphaMode>, listing: Option<PathBuf>) -> Result<Option<PathBuf>, String> {
    if listing.is_some() && matches!(mode, None | Some(AlphaMode::Nf | AlphaMode::AsWritten)) {
        return Err("only negation elimination derives clauses to list; add `--mode ne`".to_owned());
    }
    Ok(listing)
}

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(false)))]
pub struct Repl {
    #[command(flatten)]
    program: Program,

    #[command(flatten)]
    flags: Flags<RunVerb>,

    /// Also run the program's checks, in this way
    #[arg(long, short, value_name = "MODE", value_parser = flags::choice::<AlphaMode>())]
    mode: Option<AlphaMode>,

    /// Write the clauses that negation elimination derives to this file
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,

    /// Leave without prompting
    #[arg(long, short)]
    quit: bool,

    #[command(flatten)]
    common: Common,
}

impl Arguments for Repl {
    fn into_work(self) -> Result<Work, String> {
        Ok(Work::new(None, || self.run()))
    }
}

impl Repl {
    fn run(self) -> Result<Status, String> {
        let Self { program, flags, mode, listing, quit, common } = self;
        let mut running = flags.options;
        complete(&mut running.program, &program.files)?;
        let mut asking = AlphaQueryOptions::default();
        asking.program = running.program.clone();
        asking.answers = running.answers;
        asking.bound = running.bound;
        asking.mode = mode.unwrap_or_default();

        let mut tasks = vec![AlphaTask::Run(running)];
        if let Some(mode) = mode {
            let mut checking = AlphaCheckOptions::default();
            checking.program = asking.program.clone();
            checking.mode = mode;
            // As in αProlog, a check goes as far as its bound.
            checking.samples = Some(0);
            checking.listing = listing.is_some();
            tasks.push(AlphaTask::Check(checking));
        }
        if program.types_only {
            tasks = vec![AlphaTask::Outline(asking.program.clone())];
        }
        let mut session = Session::new(AlphaView::new(listing_for(mode, listing)?, false)?, common);
        session.is_terse = !program.types_only;
        Ok(repl::run(&session, tasks, (!quit && !program.types_only).then_some(asking)))
    }
}
