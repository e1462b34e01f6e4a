//! Turns `alpha` jobs into calls of the engine, and its answers into reports.

mod checks;
mod queries;
mod verdict;

use std::collections::BTreeMap;

use smallscope_alpha::{Action, Input, Item, Program, Saving};
use smallscope_core::Span;

use super::{
    AlphaCheckOptions, AlphaDetails, AlphaItem, AlphaPlace, AlphaProgramOptions, AlphaQueryOptions, AlphaRunOptions,
    AlphaTask, GOAL_FILE,
};
use crate::runner::{Runner, locate, ranges};
use crate::{Details, File, Report, Status, Verdict};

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

pub(crate) fn run(task: &AlphaTask, file: &File, runner: &Runner<'_>) {
    let (parts, goal) = match task {
        AlphaTask::Outline(program)
        | AlphaTask::Run(AlphaRunOptions { program, .. })
        | AlphaTask::Check(AlphaCheckOptions { program, .. }) => (program, None),
        AlphaTask::Query(options) => (&options.program, Some(options.goal.as_str())),
    };
    let program = match read(file, parts, goal, runner) {
        Ok(program) => program,
        Err(report) => return runner.report(*report),
    };
    let case = Case { file: &file.name, program: &program, runner };
    match task {
        AlphaTask::Outline(_) => runner.report(case.outline()),
        AlphaTask::Run(options) => case.run(options),
        AlphaTask::Query(options) => case.prompt(options),
        AlphaTask::Check(options) => checks::run(&case, options),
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
    let (mut input, import) = (Input::new(&files), |path: &str| runner.read(path));
    (input.prompt, input.libraries, input.read) = (goal.map(|goal| (GOAL_FILE, goal)), &parts.libraries, &import);
    let is_program = |file: &&File| file.name.to_ascii_lowercase().ends_with(".apl");
    let others = runner.job.files.iter().skip(1).filter(is_program);
    let others: Vec<_> = others.map(|file| (file.name.as_str(), file.text.as_str())).collect();
    input.others = &others;
    Program::read(&input)
        .map_err(|rejected| Report::error(&file.name, locate(&rejected.sources, &rejected.diagnostics)).into())
}

/// A program that has been read, and the job that it belongs to.
struct Case<'a> {
    file: &'a str,
    program: &'a Program,
    runner: &'a Runner<'a>,
}

/// As in `1 case` and `12,000 cases`.
fn counted(count: u64, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

impl Case<'_> {
    fn report(&self, verdict: Verdict, status: Status, message: String) -> Report {
        Report::new(self.file, verdict, status, message)
    }

    fn excerpt(&self, span: Span) -> String {
        let words = self.program.sources.text(span).split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let text: String = words.take(LONGEST_EXCERPT).collect();
        if text.chars().count() < LONGEST_EXCERPT { text.trim_end().to_owned() } else { text + "…" }
    }

    /// In one pass over each file.
    fn places(&self, spans: &[Span]) -> Vec<AlphaPlace> {
        let (sources, mut by_file) = (&self.program.sources, BTreeMap::<_, Vec<Span>>::new());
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
    fn items(&self) -> Vec<(AlphaItem, &Action)> {
        let items = &self.program.items;
        let places = self.places(&items.iter().map(|item| item.span).collect::<Vec<_>>());
        let (mut queries, mut checks) = (0.., 0..);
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

    fn outline(&self) -> Report {
        let (mut queries, mut checks) = (Vec::new(), Vec::new());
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
        let details = Details::Alpha(AlphaDetails::Outline { queries, checks });
        Report { details, ..self.report(Verdict::Ok, Status::Success, message) }
    }

    fn run(&self, options: &AlphaRunOptions) {
        let mut items = self.items();
        items.retain(|(item, action)| match (action, options.query) {
            (Action::Query(_), Some(wanted)) => item.index == wanted,
            (_, wanted) => wanted.is_none() && !matches!(action, Action::Check(_)),
        });
        match options.query {
            Some(wanted) if items.is_empty() => {
                self.runner
                    .report(Report::unreadable(self.file, &format!("there is no query {wanted}; the first is 0")));
            }
            _ if items.is_empty() => self.runner.report(self.outline()),
            _ => self.carry_out(&items, options.answers, options.bound, &AlphaCheckOptions::default()),
        }
    }

    fn prompt(&self, options: &AlphaQueryOptions) {
        let items = self.items();
        if items.is_empty() {
            return self.runner.report(self.report(
                Verdict::Ok,
                Status::Success,
                "There was nothing to answer.".to_owned(),
            ));
        }
        let checking = AlphaCheckOptions { mode: options.mode, counterexamples: options.answers, ..Default::default() };
        self.carry_out(&items, options.answers, options.bound, &checking);
    }

    fn carry_out(
        &self,
        items: &[(AlphaItem, &Action)],
        answers: u32,
        bound: Option<u32>,
        checking: &AlphaCheckOptions,
    ) {
        let text = |message: &str, lines: &str| Report {
            details: Details::Alpha(AlphaDetails::Text { lines: lines.lines().map(str::to_owned).collect() }),
            ..self.report(Verdict::Ok, Status::Success, message.to_owned())
        };
        self.runner.report_each(items.len(), |index| match &items[index] {
            (item, Action::Query(query)) => queries::answer(self, item.clone(), query, answers, bound),
            (item, Action::Check(check)) => checks::check(self, item.clone(), check, checking),
            (_, Action::Type(typing)) => text(&typing.split_whitespace().collect::<Vec<_>>().join(" "), ""),
            (_, Action::Help) => text("These can be typed at the prompt:", HELP),
        });
    }

    /// The file that `#save_to_file` asks for, in αProlog's format. It may replace only another file of that format.
    fn save(&self, saving: Option<&Saving>, answers: &[Vec<String>], report: &mut Report) -> Option<File> {
        let name = saving?.path.clone();
        let is_outside = name.is_empty()
            || name.starts_with(['/', '\\'])
            || name.contains(':')
            || name.split(['/', '\\']).any(|part| part == "..");
        let is_replaceable =
            |text: Result<String, String>| text.is_ok_and(|text| text.is_empty() || text.starts_with("as("));
        let refusal = match is_outside {
            true => Some("it is not inside the current folder"),
            false => self
                .runner
                .host
                .read(&name)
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
