use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use smallscope_jobs::alpha::{
    AlphaCheckOptions, AlphaMode, AlphaProgramOptions, AlphaQueryOptions, AlphaRunOptions, AlphaTask,
};
use smallscope_jobs::{Status, Task};

use super::repl;
use super::session::Session;
use super::view::AlphaView;
use crate::args::Common;
use crate::input::is_standard_stream;
use crate::work::Work;

const RUN_EXAMPLES: &str = "\
Examples:
  smallscope alpha run lambda.apl                   Answer every `?` query in a file
  smallscope alpha run syntax.apl tests.apl         Read two files as one program
  smallscope alpha run lambda.apl --types-only      Report errors, and run nothing";

const QUERY_EXAMPLES: &str = "\
Examples:
  smallscope alpha query lambda.apl --goal 'typeof([],lam(x\\var(x)),T)'
  smallscope alpha query lambda.apl --goal 'typeof([],M,T)' --answers 5 --bound 4";

const REPL_EXAMPLES: &str = "\
A goal ends with a full stop, and `;` asks for its next answer. `#help.` lists the directives.
Without a verb, `smallscope alpha` is this one, and takes αProlog's flags.

Examples:
  smallscope alpha repl lambda.apl                  Answer the file's queries, then prompt
  smallscope alpha -q -check-nf lambda.apl          Run its queries and checks, and leave";

const CHECK_EXAMPLES: &str = "\
Examples:
  smallscope alpha check lambda.apl                                  Run every check up to its own bound
  smallscope alpha check lambda.apl --check progress --bound 12      Search deeper
  smallscope alpha check lambda.apl --mode ne --counterexamples 3    Three each, by negation elimination
  smallscope alpha check lambda.apl --random 100000 --seed 7         Sample beyond the bound";

const MODES: [(&str, AlphaMode, &str); 6] = [
    ("nf", AlphaMode::Nf, "Negation as failure"),
    ("ne", AlphaMode::Ne, "Negation elimination"),
    ("ne-minus", AlphaMode::NeMinus, "`ne` without case analysis"),
    ("ne-simpl", AlphaMode::NeSimpl, "`ne` with merged clauses"),
    ("ne-simpl-minus", AlphaMode::NeSimplMinus, "`ne-minus` with merged clauses"),
    ("as-written", AlphaMode::AsWritten, "`nf` with no limit on the terms that the hypotheses make"),
];
const MAX_BOUND: i64 = 10_000;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Answer the queries in a program
    #[command(after_help = RUN_EXAMPLES)]
    Run(Run),
    /// Answer one goal
    #[command(after_help = QUERY_EXAMPLES)]
    Query(Query),
    /// Ask goals at a prompt
    #[command(after_help = REPL_EXAMPLES)]
    Repl(Repl),
    /// Search for counterexamples to a program's checks
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
}

#[derive(Args)]
struct Program {
    /// The files of one program, in order; the last may be `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A folder in which `#use` looks first; APROLOG_LIBS names more
    #[arg(long = "library", short = 'L', value_name = "DIR")]
    libraries: Vec<String>,

    /// Report syntax and type errors, and run nothing
    #[arg(long)]
    types_only: bool,
}

#[derive(Args)]
struct Answering {
    /// Answers to find per query
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    answers: u32,

    /// The most clauses that a derivation may use [default: any number]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_BOUND))]
    bound: Option<u32>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    program: Program,

    /// Answer only this query; indices start at 0
    #[arg(long, value_name = "INDEX")]
    query: Option<u32>,

    #[command(flatten)]
    answering: Answering,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Query {
    #[command(flatten)]
    program: Program,

    /// A goal or a directive, as it would be typed at the prompt
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    goal: String,

    #[command(flatten)]
    answering: Answering,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(mut_arg("files", |files| files.required(false)))]
pub struct Repl {
    #[command(flatten)]
    program: Program,

    /// Also run the program's checks, in this way
    #[arg(long, short, value_name = "MODE", value_parser = mode_parser())]
    mode: Option<AlphaMode>,

    /// Write the clauses that negation elimination derives to this file
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,

    /// Leave without prompting
    #[arg(long, short)]
    quit: bool,

    #[command(flatten)]
    answering: Answering,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    program: Program,

    /// Run only this check; indices start at 0
    #[arg(long, short, value_name = "INDEX|NAME")]
    check: Option<String>,

    /// How to show that a conclusion fails
    #[arg(long, short, value_name = "MODE", value_parser = mode_parser(), default_value = "nf")]
    mode: AlphaMode,

    /// Search up to this depth [default: each check's own, or three times that with --random]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_BOUND))]
    bound: Option<u32>,

    /// Counterexamples to find per check
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    counterexamples: u32,

    /// Show the first counterexample as it was found
    #[arg(long)]
    no_shrink: bool,

    /// Make this many random tries, in place of the exhaustive search
    #[arg(long, value_name = "TRIES", value_parser = value_parser!(u32).range(1..))]
    random: Option<u32>,

    /// Chooses the random tries
    #[arg(long, value_name = "N", default_value_t = 0, requires = "random")]
    seed: u32,

    /// List the cases at each depth, and the clauses that no case used
    #[arg(long)]
    coverage: bool,

    /// Write the clauses that negation elimination derives to this file
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,

    #[command(flatten)]
    common: Common,
}

fn mode_parser() -> impl TypedValueParser<Value = AlphaMode> {
    let named = |name: String| MODES.iter().find(|mode| mode.0 == name).map(|mode| mode.1).ok_or("unknown");
    PossibleValuesParser::new(MODES.map(|(name, _, help)| PossibleValue::new(name).help(help))).try_map(named)
}

impl Program {
    /// With these of its files to be read before the job's own.
    fn options(&self, before: &[PathBuf]) -> Result<AlphaProgramOptions, String> {
        if before.iter().any(|path| is_standard_stream(path)) {
            return Err("standard input (-) can only be the last file, and cannot be used with a prompt".to_owned());
        }
        let mut options = AlphaProgramOptions::default();
        options.before = before.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let inherited = std::env::var_os("APROLOG_LIBS").unwrap_or_default();
        let inherited = std::env::split_paths(&inherited).map(|folder| folder.to_string_lossy().into_owned());
        options.libraries =
            self.libraries.iter().cloned().chain(inherited.filter(|folder| !folder.is_empty())).collect();
        Ok(options)
    }

    fn to_work(
        &self,
        task: impl FnOnce(AlphaProgramOptions) -> AlphaTask,
        view: AlphaView,
        common: Common,
    ) -> Result<Work, String> {
        let (last, before) = self.files.split_last().ok_or("name a file")?;
        let options = self.options(before)?;
        let task = if self.types_only { AlphaTask::Outline(options) } else { task(options) };
        let (plan, last) = (common.plan(Task::Alpha(task.clone()), vec![last.clone()]), last.clone());
        Ok(Work::new(Some(plan), move || Ok(Session::new(view, common).run_file(task, &last))))
    }
}

/// Refuses a listing that would stay empty.
fn listing_for(mode: Option<AlphaMode>, listing: Option<PathBuf>) -> Result<Option<PathBuf>, String> {
    if listing.is_some() && matches!(mode, None | Some(AlphaMode::Nf | AlphaMode::AsWritten)) {
        return Err("only negation elimination derives clauses to list; add `--mode ne`".to_owned());
    }
    Ok(listing)
}

impl Answering {
    fn run_options(&self, program: AlphaProgramOptions, query: Option<u32>) -> AlphaRunOptions {
        let mut options = AlphaRunOptions::default();
        (options.program, options.query, options.answers, options.bound) = (program, query, self.answers, self.bound);
        options
    }

    fn query_options(&self, program: AlphaProgramOptions, goal: String) -> AlphaQueryOptions {
        let mut options = AlphaQueryOptions::default();
        (options.program, options.goal, options.answers, options.bound) = (program, goal, self.answers, self.bound);
        options
    }
}

impl Verb {
    pub fn into_work(self) -> Result<Work, String> {
        match self {
            Self::Run(Run { program, query, answering, common }) => program.to_work(
                |parts| AlphaTask::Run(answering.run_options(parts, query)),
                AlphaView::default(),
                common,
            ),
            Self::Query(Query { program, goal, answering, common }) => program.to_work(
                |parts| AlphaTask::Query(answering.query_options(parts, goal)),
                AlphaView::default(),
                common,
            ),
            Self::Check(check) => check.into_work(),
            Self::Repl(repl) => Ok(Work::new(None, || repl.run())),
        }
    }
}

impl Check {
    fn into_work(self) -> Result<Work, String> {
        let mut options = AlphaCheckOptions::default();
        (options.check, options.mode, options.bound) = (self.check, self.mode, self.bound);
        (options.counterexamples, options.shrink) = (self.counterexamples, !self.no_shrink);
        (options.random, options.seed, options.listing) = (self.random, self.seed, self.listing.is_some());
        let listing = listing_for(Some(self.mode), self.listing)?;
        let task = |program| {
            options.program = program;
            AlphaTask::Check(options)
        };
        self.program.to_work(task, AlphaView::new(listing, self.coverage)?, self.common)
    }
}

impl Repl {
    fn run(self) -> Result<Status, String> {
        let Self { program, mode, listing, quit, answering, common } = self;
        let parts = program.options(&program.files)?;
        let mut tasks = vec![AlphaTask::Run(answering.run_options(parts.clone(), None))];
        if let Some(mode) = mode {
            let mut options = AlphaCheckOptions::default();
            (options.program, options.mode, options.listing) = (parts.clone(), mode, listing.is_some());
            tasks.push(AlphaTask::Check(options));
        }
        if program.types_only {
            tasks = vec![AlphaTask::Outline(parts.clone())];
        }
        let mut asking = answering.query_options(parts, String::new());
        asking.mode = mode.unwrap_or_default();
        let mut session = Session::new(AlphaView::new(listing_for(mode, listing)?, false)?, common);
        session.is_terse = !program.types_only;
        Ok(repl::run(&session, tasks, (!quit && !program.types_only).then_some(asking)))
    }
}
