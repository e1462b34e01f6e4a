//! A job's program, and what all verbs do with it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallscope_core::Span;
use smallscope_verb::{File, Options, Status, Verdict, Warning, counted, locate, ranges};

use super::answer::answer;
use super::{AlphaCheckOptions, AlphaDetails, AlphaItem, AlphaPlace, GOAL_FILE, Report, Runner};
use crate::{Action, Input, Item, Program, Saving};

const LONGEST_EXCERPT: usize = 200;
const MOST_WARNINGS: usize = 10;
const HELP: &str = "\
GOAL.                        Find an answer; `;` then asks for the next
#type TERM.                  Show the type of a term
#check \"NAME\" BOUND : CLAIM. Search for a counterexample
#use \"FILE\".                 Read a file, or the library list.apl, option.apl or binders.apl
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

/// A program that has been read, and the job that it belongs to.
pub(super) struct Case<'a> {
    pub file: &'a str,
    pub program: &'a Program,
    /// Its reports get the program's warnings.
    pub runner: &'a Runner<'a>,
}

/// Reads the job's program and lends it to `work` with what it was read from, or else reports what is wrong with it.
fn read(
    parts: &AlphaProgramOptions,
    goal: Option<&str>,
    keeps_syntax: bool,
    runner: &Runner<'_>,
    work: impl FnOnce(&Case<'_>, &Input<'_>),
) {
    let file = runner.file();
    let mut texts = Vec::new();
    for name in &parts.before {
        match runner.read(name).unwrap_or_else(|| Err("cannot read the file: there is no such file".to_owned())) {
            Ok(text) => texts.push(text),
            Err(cause) => return runner.report(Report::unreadable(name, &cause)),
        }
    }
    let all = parts.before.iter().zip(&texts).chain([(&file.name, &file.text)]);
    let files: Vec<_> = all.map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let is_program = |file: &&File| file.name.to_ascii_lowercase().ends_with(".apl");
    let others = runner.files.iter().skip(1).filter(is_program);
    let others: Vec<_> = others.map(|file| (file.name.as_str(), file.text.as_str())).collect();
    let input = Input {
        files: &files,
        others: &others,
        prompt: goal.map(|goal| (GOAL_FILE, goal)),
        libraries: &parts.libraries,
        read: &|path| runner.read(path),
        keeps_syntax,
    };
    let program = match Program::read(&input) {
        Ok(program) => program,
        Err(rejected) => {
            return runner.report(Report::error(&file.name, locate(&rejected.sources, &rejected.diagnostics)));
        }
    };
    // A goal is asked of a program whose warnings the user has seen, and at a prompt they would come each time.
    let warnings = if goal.is_none() { warnings(&program) } else { Vec::new() };
    let on_report = |report: Report| (runner.on_report)(Report { warnings: warnings.clone(), ..report });
    let runner = Runner { context: runner.context, on_report: &on_report, on_progress: runner.on_progress };
    work(&Case { file: &file.name, program: &program, runner: &runner }, &input);
}

fn warnings(program: &Program) -> Vec<Warning> {
    let sources = &program.sources;
    let warning = |&span: &Span| {
        let variable = sources.text(span);
        let message =
            format!("`{variable}` stands only once in its clause; if that is meant, write `_` or `_{variable}`");
        let range = ranges(sources, &[span])[0];
        Warning::new("singleton-variable", message, &sources[span.file].name, range.line, range.column)
    };
    program.singletons.iter().take(MOST_WARNINGS).map(warning).collect()
}

impl Case<'_> {
    /// Reads the job's program and lends it to `work`, or else reports what is wrong with it.
    pub fn open(parts: &AlphaProgramOptions, goal: Option<&str>, runner: &Runner<'_>, work: impl FnOnce(&Case<'_>)) {
        read(parts, goal, false, runner, |case, _| work(case));
    }

    /// The same, for work on the text of its clauses.
    pub fn open_with_syntax(
        parts: &AlphaProgramOptions,
        runner: &Runner<'_>,
        work: impl FnOnce(&Case<'_>, &Input<'_>),
    ) {
        read(parts, None, true, runner, work);
    }

    /// The report on a program that has no check.
    pub fn without_checks(&self) -> Option<Report> {
        let has_none = !self.program.items.iter().any(|item| matches!(item.action, Action::Check(_)));
        let message = "Nothing was checked: the program has no `#check`.".to_owned();
        has_none.then(|| Report { verdict: Verdict::Unknown, status: Status::Undecided, message, ..self.outline() })
    }

    pub fn report(&self, verdict: Verdict, status: Status, message: String) -> Report {
        Report::new(self.file, verdict, status, message)
    }

    pub fn excerpt(&self, span: Span) -> String {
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
