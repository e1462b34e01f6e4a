//! A job's program, and what all verbs do with it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallscope_core::Span;
use smallscope_verb::{File, Options, Status, Verdict, counted, locate, ranges};

use super::answer::answer;
use super::{AlphaCheckOptions, AlphaDetails, AlphaItem, AlphaPlace, GOAL_FILE, Report, Runner};
use crate::{Action, Input, Item, Program, Saving};

const LONGEST_EXCERPT: usize = 200;
const HELP: &str = "\
GOAL.                        Find an answer; `;` then asks for the next
#type TERM.                  Show the type of a term
#check \"NAME\" BOUND : CLAIM. Search for a counterexample
#use \"FILE\".                 Read a file, or the library list.apl or option.apl
#open NAMESPACE.             Use its members without the prefix
#trace 1.                    List the calls that each goal makes; 0 turns this off
infixl OPERATOR LEVEL.       Also infixr and infixn, with levels 1 to 9
#quit.                       Leave, as Ctrl-D does; Ctrl-C stops a search";

/// Where the rest of a program is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaProgramOptions {
    /// Files to read before the job's first, as parts of the same program.
    #[option(operand, file)]
    pub before: Vec<String>,
    /// A folder in which `#use` looks first; APROLOG_LIBS names more.
    #[option(long = "library", short = 'L', value = "DIR", repeated, folder)]
    pub libraries: Vec<String>,
}

impl AlphaProgramOptions {
    pub(super) fn operands(&self, files: &[File]) -> Option<Vec<String>> {
        Some(self.before.iter().chain([&files.first()?.name]).cloned().collect())
    }
}

fn read(
    file: &File,
    parts: &AlphaProgramOptions,
    goal: Option<&str>,
    runner: &Runner<'_>,
) -> Result<Program, Box<Report>> {
    let text = |name: &String| match runner.read(name) {
        Some(text) => text.map_err(|cause| Report::unreadable(name, &cause).into()),
        None => Err(Report::unreadable(name, "cannot read the file: there is no such file").into()),
    };
    let texts = parts.before.iter().map(text).collect::<Result<Vec<_>, Box<Report>>>()?;
    let all = parts.before.iter().zip(&texts).chain([(&file.name, &file.text)]);
    let files: Vec<_> = all.map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let mut input = Input::new(&files);
    let import = |path: &str| runner.read(path);
    input.prompt = goal.map(|goal| (GOAL_FILE, goal));
    input.libraries = &parts.libraries;
    input.read = &import;
    let is_program = |file: &&File| file.name.to_ascii_lowercase().ends_with(".apl");
    let others = runner.files.iter().skip(1).filter(is_program);
    let others: Vec<_> = others.map(|file| (file.name.as_str(), file.text.as_str())).collect();
    input.others = &others;
    Program::read(&input)
        .map_err(|rejected| Report::error(&file.name, locate(&rejected.sources, &rejected.diagnostics)).into())
}

/// A program that has been read, and the job that it belongs to.
pub(super) struct Case<'a> {
    pub file: &'a str,
    pub program: &'a Program,
    pub runner: &'a Runner<'a>,
}

impl Case<'_> {
    /// Reads the job's program and lends it to `work`, or else reports what is wrong with it.
    pub fn open(parts: &AlphaProgramOptions, goal: Option<&str>, runner: &Runner<'_>, work: impl FnOnce(&Case<'_>)) {
        match read(runner.file(), parts, goal, runner) {
            Ok(program) => work(&Case { file: &runner.file().name, program: &program, runner }),
            Err(report) => runner.report(*report),
        }
    }

    pub fn report(&self, verdict: Verdict, status: Status, message: String) -> Report {
        Report::new(self.file, verdict, status, message)
    }

    fn excerpt(&self, span: Span) -> String {
        let words = self.program.sources.text(span).split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let text: String = words.take(LONGEST_EXCERPT).collect();
        if text.chars().count() < LONGEST_EXCERPT { text.trim_end().to_owned() } else { text + "…" }
    }

    /// In one pass over each file.
    pub fn places(&self, spans: &[Span]) -> Vec<AlphaPlace> {
        let sources = &self.program.sources;
        let mut by_file = BTreeMap::<_, Vec<Span>>::new();
        spans.iter().for_each(|span| by_file.entry(span.file).or_default().push(*span));
        let mut located: BTreeMap<_, _> =
            by_file.into_iter().map(|(file, spans)| (file, ranges(sources, &spans).into_iter())).collect();
        let place = |&span: &Span| {
            let range = located.get_mut(&span.file)?.next()?;
            Some(AlphaPlace { file: sources[span.file].name.clone(), range, text: self.excerpt(span) })
        };
        spans.iter().filter_map(place).collect()
    }

    /// Every item, described. Queries and checks are numbered apart.
    pub fn items(&self) -> Vec<(AlphaItem, &Action)> {
        let items = &self.program.items;
        let places = self.places(&items.iter().map(|item| item.span).collect::<Vec<_>>());
        let mut queries = 0..;
        let mut checks = 0..;
        let described = items.iter().zip(places).map(|(Item { action, .. }, place)| {
            let (index, name) = match action {
                Action::Query(query) => (queries.next(), self.excerpt(query.span)),
                Action::Check(check) => (checks.next(), check.name.clone()),
                Action::Type(_) | Action::Help => (None, String::new()),
            };
            (AlphaItem { index: index.unwrap_or_default(), name, place }, action)
        });
        described.collect()
    }

    pub fn outline(&self) -> Report {
        let mut queries = Vec::new();
        let mut checks = Vec::new();
        for (item, action) in self.items() {
            match action {
                Action::Query(_) => queries.push(item),
                Action::Check(_) => checks.push(item),
                Action::Type(_) | Action::Help => {}
            }
        }
        let queries_text = counted(queries.len() as u64, "query").replace("querys", "queries");
        let message =
            format!("No errors. The program has {queries_text} and {}.", counted(checks.len() as u64, "check"));
        let details = Some(AlphaDetails::Outline { queries, checks });
        Report { details, ..self.report(Verdict::Ok, Status::Success, message) }
    }

    pub fn carry_out(
        &self,
        items: &[(AlphaItem, &Action)],
        answers: u32,
        bound: Option<u32>,
        checking: &AlphaCheckOptions,
    ) {
        let text = |message: &str, lines: &str| Report {
            details: Some(AlphaDetails::Text { lines: lines.lines().map(str::to_owned).collect() }),
            ..self.report(Verdict::Ok, Status::Success, message.to_owned())
        };
        self.runner.report_each(items.len(), |index| match &items[index] {
            (item, Action::Query(query)) => answer(self, item.clone(), query, answers, bound),
            (item, Action::Check(check)) => super::check::check(self, item.clone(), check, checking),
            (_, Action::Type(typing)) => text(&typing.split_whitespace().collect::<Vec<_>>().join(" "), ""),
            (_, Action::Help) => text("These can be typed at the prompt:", HELP),
        });
    }

    /// The file that `#save_to_file` asks for, in αProlog's format. It may replace only another file of that format.
    pub fn save(&self, saving: Option<&Saving>, answers: &[Vec<String>], report: &mut Report) -> Option<File> {
        let name = saving?.path.clone();
        let is_outside = name.is_empty()
            || name.starts_with(['/', '\\'])
            || name.contains(':')
            || name.split(['/', '\\']).any(|part| part == "..");
        let is_replaceable =
            |text: Result<String, String>| text.is_ok_and(|text| text.is_empty() || text.starts_with("as("));
        let refusal = match is_outside {
            true => Some("it is not inside the current folder"),
            false => (self.runner.imports)(&name)
                .is_some_and(|text| !is_replaceable(text))
                .then_some("it holds something else"),
        };
        if let Some(refusal) = refusal {
            report.notes.push(format!("`{name}` was not written, because {refusal}."));
            report.status = Status::Invalid;
            return None;
        }
        let listed: Vec<String> = answers.iter().map(|lines| format!("[{}]", lines.join(",\n"))).collect();
        Some(File { text: format!("as(\"{name}\",\n{},\n[{}]).\n", answers.len(), listed.join(",\n")), name })
    }
}
