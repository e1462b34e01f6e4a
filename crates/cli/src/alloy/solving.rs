//! The arguments of `alloy run` and `alloy eval`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use smallscope_jobs::alloy::{AlloyTask, EvalOptions, Format, Move, RunOptions};
use smallscope_jobs::{Status, Task};

use super::files::Files;
use super::overflow::Overflow;
use super::view::AlloyView;
use crate::args::Common;
use crate::each_file::EachFile;
use crate::work::Work;

const RUN_EXAMPLES: &str = "\
Examples:
  smallscope alloy run model.als                             Run every command
  smallscope alloy run model.als --command 0 --instances 3   Show three instances of the first
  smallscope alloy run model.als --then trace,fork=2         Show a trace, another, and a fork of that at state 2
  smallscope alloy run model.als --count --symmetry 0        Count all instances
  smallscope alloy run model.als --format xml --out found    Write the instances for the Alloy Analyzer
  smallscope alloy run *.als --json --timeout 10             One line of JSON per command";

const EVAL_EXAMPLES: &str = "\
The instance is the last one that `alloy run` shows for the first chosen command, given the same options.

Examples:
  smallscope alloy eval model.als '#Node' 'Node$0.^next'     Evaluate two expressions
  smallscope alloy eval model.als --state 2 'once some sent' Evaluate in the third state of a trace
  smallscope alloy eval model.als                            Read expressions from standard input, one per line";

#[derive(Args)]
struct Solving {
    /// Run only this command; indices start at 0
    #[arg(long, short, value_name = "INDEX|LABEL")]
    command: Option<String>,

    /// Instances to find per command
    #[arg(long, value_name = "N", default_value_t = RunOptions::default().instances)]
    instances: u32,

    /// Find one more instance for each move: `next`, `configuration`, `trace`, `init` or `fork=STATE`
    #[arg(long, value_name = "MOVE,...", value_delimiter = ',', value_parser = parse_move)]
    then: Vec<Move>,

    /// Length of each symmetry-breaking predicate; 0 turns them off
    #[arg(long, value_name = "N", default_value_t = RunOptions::default().symmetry)]
    symmetry: u32,

    #[command(flatten)]
    overflow: Overflow,

    /// Let a function call itself this many times [default: recursion is an error]
    #[arg(long, value_name = "N")]
    unrolls: Option<u32>,

    /// SAT back end [default: the fastest]
    #[arg(long, value_name = "NAME")]
    solver: Option<String>,
}

#[derive(Args)]
#[command(after_help = RUN_EXAMPLES)]
pub struct Run {
    /// Models, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    solving: Solving,

    /// Count all instances
    #[arg(long)]
    count: bool,

    /// Look for conflicting constraints, vacuous checks and overflow [default: true, unless --json]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    explain: Option<bool>,

    /// Have each `unsat` proved by a second solver, and the proof checked
    #[arg(long)]
    certify: bool,

    /// Print the instances in this form; the verdicts then go to standard error
    #[arg(long, short = 't', value_name = "FORM")]
    format: Option<Form>,

    /// Write each instance to this folder instead, as LABEL-solution-N
    #[arg(long, short, value_name = "DIR", requires = "format")]
    out: Option<PathBuf>,

    /// Let --out replace the instances that are in the folder
    #[arg(long, requires = "out")]
    force: bool,

    /// Print each command's clauses in DIMACS form; the verdicts then go to standard error
    #[arg(long, conflicts_with = "format")]
    dimacs: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(after_help = EVAL_EXAMPLES)]
pub struct Eval {
    /// A model
    file: PathBuf,

    /// They may name the instance's atoms and witnesses
    #[arg(value_name = "EXPRESSION")]
    expressions: Vec<String>,

    /// The position in a trace, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    state: u32,

    #[command(flatten)]
    solving: Solving,

    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Text,
    Table,
    Json,
    Xml,
    Dot,
}

impl Form {
    fn with_ending(self) -> (Format, &'static str) {
        match self {
            Self::Text => (Format::Text, "txt"),
            Self::Table => (Format::Table, "md"),
            Self::Json => (Format::Json, "json"),
            Self::Xml => (Format::Xml, "xml"),
            Self::Dot => (Format::Dot, "dot"),
        }
    }
}

fn parse_move(text: &str) -> Result<Move, String> {
    Ok(match text {
        "next" => Move::Next,
        "configuration" => Move::Configuration,
        "trace" => Move::Trace,
        "init" => Move::Fork(0),
        _ => {
            let state = text.strip_prefix("fork=").and_then(|state| state.parse().ok());
            Move::Fork(state.ok_or("choose from next, configuration, trace, init and fork=STATE")?)
        }
    })
}

impl Solving {
    fn into_options(self) -> RunOptions {
        let mut options = RunOptions::default();
        (options.command, options.instances, options.moves) = (self.command, self.instances, self.then);
        (options.symmetry, options.no_overflow) = (self.symmetry, self.overflow.is_prevented(options.no_overflow));
        (options.unrolls, options.solver) = (self.unrolls, self.solver);
        options
    }
}

impl Run {
    pub fn into_work(self) -> Result<Work, String> {
        let (mut options, form) = (self.solving.into_options(), self.format.map(Form::with_ending));
        (options.count, options.dimacs, options.certify) = (self.count, self.dimacs, self.certify);
        (options.explain, options.format) = (self.explain.unwrap_or(!self.common.json), form.map(|form| form.0));
        let view = match self.out.zip(form) {
            Some(_) if self.files.len() > 1 => return Err("--out takes one model at a time".to_owned()),
            Some((folder, (_, ending))) => {
                let files = Files::Solutions(folder, ending, Default::default());
                if !self.force {
                    files.refuse_existing(&self.files[0])?;
                }
                AlloyView::writing(files)
            }
            None if form.is_some() => AlloyView::writing(Files::Printed),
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

impl Eval {
    pub fn run(self) -> Result<Status, String> {
        let mut options = EvalOptions::default();
        (options.run, options.state) = (self.solving.into_options(), self.state);
        let evaluate = |expressions: Vec<String>| {
            let mut options = options.clone();
            options.expressions = expressions;
            let (task, paths) = (Task::Alloy(AlloyTask::Eval(options)), vec![self.file.clone()]);
            EachFile { task, paths, common: self.common.clone(), destination: None, view: AlloyView::PLAIN }
                .into_work()?
                .run()
        };
        if !self.expressions.is_empty() {
            return evaluate(self.expressions.clone());
        }
        let unreadable = |error: io::Error| format!("cannot read standard input: {error}");
        let lines = io::stdin().lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
        if !io::stdin().is_terminal() {
            return evaluate(lines.collect::<Result<_, _>>().map_err(unreadable)?);
        }
        eprintln!("Type an expression on each line, and Ctrl-D to end.");
        lines.into_iter().try_fold(Status::Success, |_, line| evaluate(vec![line.map_err(unreadable)?]))
    }
}
