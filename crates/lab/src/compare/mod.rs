//! `smallscope go compare`: runs checkers on programs, and tabulates their answers beside the truth.

mod checkers;
mod formats;
mod journal;
mod process;
mod runs;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use checkers::Checker;
use clap::{Args, ValueEnum};
use journal::Journal;
use runs::Runs;
use smallscope_jobs::go::GoDetails;
use smallscope_jobs::{Details, Status};
use smallscope_native::args::Common;
use smallscope_native::terminal::Output;
use smallscope_native::terminal::text::one_line;
use table::{Subject, Table};

use crate::suite::{self, Folders, Rejection, go_files};

const DEFAULT_TIMEOUT: f64 = 60.0;
const JOURNAL: &str = "journal.jsonl";
const RUNS: &str = "runs";

type Render = fn(&Table) -> String;

const TABLES: [(&str, Render); 5] = [
    ("text.log", formats::log),
    ("results.tex", formats::latex_document),
    ("results.csv", formats::csv),
    ("results.jsonl", formats::json),
    ("results.html", formats::html),
];

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Terminal,
    /// Benchmark Maker's rows, as in text.log
    Latex,
    Csv,
    Html,
}

#[derive(Args)]
#[command(mut_args = Common::hide_exports)]
pub struct Compare {
    #[command(flatten)]
    folders: Folders,

    /// Use these Go files, or folders of them, instead of synthesised programs
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "contexts")]
    programs: Vec<PathBuf>,

    /// The checkers to run, in order [default: smallscope, runtime, gomela, gcatch, godel2 and those of --config]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    checkers: Vec<String>,

    /// A TOML file of more checkers
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Keep text.log, the table in every format, and each run's output in this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Keep the runs that the folder has already, and make the rest
    #[arg(long, requires = "out")]
    resume: bool,

    /// Replace the results that the folder has
    #[arg(long, requires = "out", conflicts_with = "resume")]
    force: bool,

    /// How to print the table
    #[arg(long, value_enum, default_value = "terminal", conflicts_with = "json")]
    format: Format,

    #[command(flatten)]
    common: Common,
}

impl Compare {
    pub fn run(self) -> Result<Status, String> {
        self.common.refuse_exports()?;
        let known = match checkers::load(self.config.as_deref()) {
            Ok(known) => known,
            Err(rejection) => return Ok(rejection.print(self.common.json)),
        };
        let chosen = self.choose(&known)?;
        let paths = go_files(&self.programs)?;
        Ok(self.compare(&chosen, &paths).map_or_else(|rejection| rejection.print(self.common.json), suite::print))
    }

    fn choose<'a>(&self, known: &'a [Checker]) -> Result<Vec<&'a Checker>, String> {
        let mut chosen: Vec<&Checker> = Vec::new();
        for name in self.checkers.iter().map(|name| name.trim()) {
            let names = || known.iter().map(|checker| &checker.name[..]).collect::<Vec<_>>().join(", ");
            let checker = known.iter().find(|checker| checker.name.eq_ignore_ascii_case(name));
            let checker =
                checker.ok_or_else(|| one_line(&format!("there is no checker `{name}`; choose from {}", names())))?;
            chosen.extend(chosen.iter().all(|other| other.name != checker.name).then_some(checker));
        }
        Ok(if chosen.is_empty() { known.iter().collect() } else { chosen })
    }

    fn compare(&self, checkers: &[&Checker], paths: &[PathBuf]) -> Result<Output, Rejection> {
        let subjects = if paths.is_empty() { self.synthesised()? } else { given(paths)? };
        let scratch = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
        let folder = self.out.as_deref().unwrap_or(scratch.path());
        let mut limits = self.common.limits();
        limits.timeout = limits.timeout.or(Some(DEFAULT_TIMEOUT));
        let runs = Runs { checkers, journal: self.open_journal(folder)?, folder: folder.join(RUNS), limits };
        let table = runs.make(&subjects, self.common.threads()).map_err(|error| unwritable(folder, &error))?;

        let mut output = Output::new(Status::Success);
        match self.format {
            _ if self.common.json => output.verbatim = formats::json(&table),
            Format::Terminal => output.results = formats::terminal(&table),
            Format::Latex => output.verbatim = formats::log(&table),
            Format::Csv => output.verbatim = formats::csv(&table),
            Format::Html => output.verbatim = formats::html(&table),
        }
        if self.out.is_some() {
            let texts = TABLES.map(|(name, render)| (folder.join(name), render(&table)));
            suite::write_all(&texts.each_ref().map(|(path, text)| (path.clone(), &text[..])), true)?;
            output.messages = format!("Wrote text.log and the tables to {}\n", one_line(&folder.to_string_lossy()));
        }
        if table.rows.len() < subjects.len() {
            let advice = if self.out.is_some() { "--resume carries on" } else { "with --out, a run can be resumed" };
            output.messages +=
                &format!("Interrupted after {} of {} programs; {advice}\n", table.rows.len(), subjects.len());
            output.status = Status::Undecided;
        }
        Ok(output)
    }

    fn synthesised(&self) -> Result<Vec<Subject>, Rejection> {
        let subjects = self.folders.synthesise()?.into_iter().filter_map(|report| {
            let Details::Go(GoDetails::Program(program)) = report.details else { return None };
            let name = program.name;
            let snippet = program.snippet;
            let context = program.context;
            let bound = program.bound;
            Some(Subject { name, file_name: "main.go".to_owned(), snippet, context, bound, source: program.source })
        });
        Ok(subjects.collect())
    }

    fn open_journal(&self, folder: &Path) -> Result<Journal, Rejection> {
        let path = folder.join(JOURNAL);
        let ours = TABLES.iter().map(|table| table.0).chain([JOURNAL, RUNS]);
        let may_replace = self.force || self.resume && path.exists();
        if let Some(existing) = ours.map(|name| folder.join(name)).find(|path| !may_replace && path.exists()) {
            let advice = if path.exists() {
                "--resume carries on from it, and --force starts again"
            } else {
                "--force replaces it"
            };
            return Err(Rejection::of_path(&existing, &format!("this exists already; {advice}")));
        }
        fs::create_dir_all(folder)
            .and_then(|()| Journal::open(&path, self.resume))
            .map_err(|error| unwritable(&path, &error))
    }
}

fn given(paths: &[PathBuf]) -> Result<Vec<Subject>, Rejection> {
    let subjects = paths.iter().map(|path| {
        let file = suite::read(path)?;
        let file_name = if file.name.ends_with("_test.go") { "main_test.go" } else { "main.go" }.to_owned();
        let name = file.name.clone();
        let snippet = "programs".to_owned();
        Ok(Subject { name, file_name, snippet, context: file.name, bound: None, source: file.text })
    });
    subjects.collect()
}

fn unwritable(path: &Path, error: &std::io::Error) -> Rejection {
    Rejection::of_path(path, &format!("cannot keep the results here: {error}"))
}
