use std::path::PathBuf;
use std::sync::Mutex;

use smallscope_jobs::alpha::{
    AlphaAnswers, AlphaCheck, AlphaCounterexample, AlphaDetails, AlphaPlace, AlphaProgress, AlphaStep,
};
use smallscope_jobs::{Details, Progress, Report};
use smallscope_native::input::read_file;
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::style::{ACCENT, DIM, NAME, REMOVED};
use smallscope_native::terminal::text::{counted, one_line, pad};
use unicode_width::UnicodeWidthStr;

use super::{changes, figures};
use crate::present::{Program, View};

const LISTING_HEADING: &str = "% Derived by negation elimination";
const LONGEST_SUBJECT: usize = 60;
/// The places of clauses line up after goals of at most this width.
const GOAL_COLUMN: usize = 80;

#[derive(Default)]
pub struct AlphaView {
    /// Where to write the derived clauses, and those of the checks so far.
    pub listing: Option<(PathBuf, Mutex<String>)>,
    pub shows_coverage: bool,
    /// What standard output gets in place of the results.
    pub export: Option<Export>,
}

#[derive(Clone, Copy)]
pub enum Export {
    Latex,
    Svg,
}

impl AlphaView {
    /// Refuses a listing that would replace anything but an earlier one.
    pub fn new(listing: Option<PathBuf>, shows_coverage: bool) -> Result<Self, String> {
        let is_listing = |path| read_file(path).is_ok_and(|text| text.is_empty() || text.starts_with(LISTING_HEADING));
        if let Some(path) = listing.as_deref().filter(|path| path.is_file() && !is_listing(path)) {
            return Err(format!("{} exists, and is not an earlier listing", path.display()));
        }
        Ok(Self { listing: listing.map(|path| (path, Mutex::default())), shows_coverage, export: None })
    }

    fn check_lines(&self, check: &AlphaCheck) -> Vec<String> {
        let mut lines = Vec::new();
        for (number, found) in (1..).zip(&check.counterexamples) {
            if check.counterexamples.len() > 1 {
                lines.push(format!("{DIM}counterexample {number}, at depth {}{DIM:#}", found.depth));
            }
            lines.extend(counterexample_lines(found, &check.item.place.file));
        }
        if self.shows_coverage {
            lines.extend(
                (1..).zip(&check.completed).map(|(depth, &cases)| format!("depth {depth}: {}", counted(cases, "case"))),
            );
            lines.extend(check.sampled.as_ref().map(|sampled| {
                let cases = counted(sampled.cases, "case");
                let longest = counted(sampled.longest.into(), "clause");
                format!(
                    "sampled: {cases} of up to {longest}, which cover {} of clauses",
                    counted(sampled.pairs, "pair")
                )
            }));
        }
        if let Some(coverage) =
            check.coverage.as_ref().filter(|coverage| self.shows_coverage || !coverage.unused.is_empty())
        {
            let used = coverage.clauses as usize - coverage.unused.len();
            let hint = if self.shows_coverage { "" } else { "; --coverage lists the others" };
            lines.push(format!(
                "{DIM}The cases used {used} of {}{hint}{DIM:#}",
                counted(coverage.clauses.into(), "clause")
            ));
            for clause in coverage.unused.iter().filter(|_| self.shows_coverage) {
                let place = place(clause, &check.item.place.file);
                lines.push(format!("  unused, {ACCENT}{place}{ACCENT:#}: {}", one_line(&clause.text)));
            }
        }
        lines
    }
}

fn details(report: &Report) -> Option<&AlphaDetails> {
    if let Details::Alpha(details) = &report.details { Some(details) } else { None }
}

impl View for AlphaView {
    fn subject(&self, report: &Report) -> Option<String> {
        match details(report)? {
            AlphaDetails::Query(query) if query.item.name.chars().count() > LONGEST_SUBJECT => {
                Some(format!("? {}…", query.item.name.chars().take(LONGEST_SUBJECT - 1).collect::<String>()))
            }
            AlphaDetails::Query(query) => Some(format!("? {}", query.item.name)),
            AlphaDetails::Check(check) => Some(format!("{}. {}", check.item.index, check.item.name)),
            _ => None,
        }
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        let place = match &report.details {
            Details::Alpha(AlphaDetails::Check(check)) => &check.item.place,
            Details::Alpha(AlphaDetails::Query(query)) => &query.item.place,
            Details::Alpha(AlphaDetails::Repair(repair)) => {
                repair.change.as_ref().map(|change| &change.clause).or(repair.blamed.first())?
            }
            _ => return None,
        };
        Some((place.file.clone(), place.range.line))
    }

    fn details(&self, report: &Report) -> Vec<String> {
        match details(report) {
            Some(AlphaDetails::Query(query)) => answer_lines(query),
            Some(AlphaDetails::Check(check)) => self.check_lines(check),
            Some(AlphaDetails::Repair(repair)) => changes::repair_lines(repair, &report.file),
            Some(AlphaDetails::Mutants(mutants)) => changes::survivor_lines(mutants, &report.file),
            Some(AlphaDetails::Rules(rules)) if self.export.is_none() => {
                figures::rule_lines(&rules.rules, &report.file)
            }
            Some(AlphaDetails::Graph(graph)) if self.export.is_none() => figures::graph_lines(graph, &report.file),
            Some(AlphaDetails::Text { lines }) => lines.iter().map(|line| one_line(line)).collect(),
            _ => Vec::new(),
        }
    }

    fn program<'a>(&self, report: &'a Report) -> Option<Program<'a>> {
        let AlphaDetails::Repair(repair) = details(report)? else { return None };
        let is_of_another_file = repair.change.as_ref().is_some_and(|change| change.clause.file != report.file);
        let text = repair.source.as_deref().filter(|_| !is_of_another_file)?;
        Some(Program { text, is_changed: repair.change.is_some() })
    }

    fn export(&self, report: &Report) -> Option<String> {
        Some(match (self.export?, details(report)) {
            (Export::Svg, Some(AlphaDetails::Graph(graph))) => graph.svg.clone(),
            (_, Some(AlphaDetails::Graph(graph))) => graph.latex.clone(),
            (_, Some(AlphaDetails::Rules(rules))) => rules.latex.clone(),
            (_, Some(AlphaDetails::Check(check))) => check.counterexamples.iter().map(|it| &it.latex[..]).collect(),
            _ => String::new(),
        })
    }

    fn updates(&self, report: &Report) -> Vec<(PathBuf, String)> {
        let (saved, derived) = match details(report) {
            Some(AlphaDetails::Query(query)) => (&query.saved, None),
            Some(AlphaDetails::Check(check)) => {
                (&check.saved, check.listing.as_ref().map(|text| (&check.item.name, text)))
            }
            _ => return Vec::new(),
        };
        let listing = self.listing.as_ref().zip(derived).map(|((path, whole), (name, text))| {
            let mut whole = whole.lock().unwrap();
            *whole += &format!("{LISTING_HEADING} for the check \"{}\".\n\n{text}\n", one_line(name));
            (path.clone(), whole.clone())
        });
        saved.iter().map(|file| (PathBuf::from(&file.name), file.text.clone())).chain(listing).collect()
    }

    fn activity(&self, progress: &Progress) -> Activity {
        match progress {
            Progress::Alpha(AlphaProgress::Check { name, depth, bound, cases }) => {
                let stage = depth.map_or("sampling".to_owned(), |depth| format!("depth {depth}/{bound}"));
                Activity { text: format!("{name}: {stage}, {}", counted(*cases, "case")), fraction: None }
            }
            Progress::Alpha(AlphaProgress::Changes { done, total }) => Activity {
                text: format!("{done} of {}", counted(f64::from(*total), "change")),
                fraction: Some(f64::from(*done) / f64::from(*total)),
            },
            _ => Activity::default(),
        }
    }
}

fn answer_lines(query: &AlphaAnswers) -> Vec<String> {
    let mut lines: Vec<String> =
        query.trace.iter().map(|call| format!("{DIM}call {}{DIM:#}", one_line(call))).collect();
    for (index, answer) in query.answers.iter().enumerate() {
        if index > 0 {
            lines.push(format!("{DIM};{DIM:#}"));
        }
        if answer != "true" || query.answers.len() > 1 {
            lines.extend(answer.lines().map(one_line));
        }
    }
    lines
}

pub(super) fn place(place: &AlphaPlace, own_file: &str) -> String {
    if place.file == own_file {
        format!("line {}", place.range.line)
    } else {
        format!("{}:{}", one_line(&place.file), place.range.line)
    }
}

fn counterexample_lines(found: &AlphaCounterexample, own_file: &str) -> Vec<String> {
    let width = found.bindings.iter().map(|binding| binding.variable.width()).max().unwrap_or(0);
    let bindings = found.bindings.iter().map(|binding| {
        format!("{NAME}{}{NAME:#} = {}", pad(&one_line(&binding.variable), width), one_line(&binding.value))
    });
    let mut lines: Vec<String> = bindings.collect();
    let indented = |step: &AlphaStep| format!("{}{}", "  ".repeat(step.depth as usize), one_line(&step.goal));
    let widths = found.hypotheses.iter().chain(&found.conclusion).map(|step| indented(step).width());
    let width = widths.filter(|width| *width <= GOAL_COLUMN).max().unwrap_or(0);
    for (heading, steps) in [("The hypotheses hold:", &found.hypotheses), ("The conclusion fails:", &found.conclusion)]
    {
        lines.extend((!steps.is_empty()).then(|| format!("{DIM}{heading}{DIM:#}")));
        for step in steps {
            let mark = if step.holds { format!("{DIM}✓{DIM:#}") } else { format!("{REMOVED}✗{REMOVED:#}") };
            let clause = step.clause.as_ref().map(|clause| place(clause, own_file));
            let reason =
                clause.into_iter().chain(step.remark.clone()).reduce(|place, remark| format!("{place}: {remark}"));
            lines.push(match reason {
                Some(reason) => format!("{mark} {}  {ACCENT}{reason}{ACCENT:#}", pad(&indented(step), width)),
                None => format!("{mark} {}", indented(step)),
            });
        }
    }
    lines
}
