//! The reports of `traces` jobs as text, and the files in them.

use std::borrow::Cow;

use smallscope_jobs::traces::{
    Analysis, Breach, BreachKind, Conflict, Group, Mark, Run, Statistics, TracesDetails, TracesProgress,
};
use smallscope_jobs::{Details, File, Progress, Report, Verdict};
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::style::{ACCENT, DIM, NAME, REMOVED};
use smallscope_native::terminal::text::{counted, one_line, pad};
use unicode_width::UnicodeWidthStr;

use crate::present::{Program, View};

pub const PLOT_FILE: &str = "plot.svg";
const STATISTICS_FILE: &str = "statistics.txt";
/// Lists of events are wrapped here.
const WIDTH: usize = 100;
const NAMED_SESSIONS: usize = 4;
const VERDICTS: [(Verdict, &str); 5] = [
    (Verdict::Pass, "Pass"),
    (Verdict::WeakPass, "WeakPass"),
    (Verdict::Inconc, "Inconc"),
    (Verdict::WeakFail, "WeakFail"),
    (Verdict::Fail, "Fail"),
];

pub struct TracesView;

fn details(report: &Report) -> Option<&TracesDetails> {
    if let Details::Traces(details) = &report.details { Some(details) } else { None }
}

fn analysis(report: &Report) -> Option<&Analysis> {
    if let Some(TracesDetails::Analysis(analysis)) = details(report) { Some(analysis) } else { None }
}

impl View for TracesView {
    fn subject(&self, report: &Report) -> Option<String> {
        match analysis(report) {
            Some(Analysis { group: Some(group), .. }) if group.count > 1 => {
                Some(counted(group.count.into(), "session"))
            }
            Some(Analysis { session: Some(session), .. }) if !session.is_empty() => Some(format!("session {session}")),
            _ => (report.verdict != Verdict::Error).then(|| report.file.clone()),
        }
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        let analysis = analysis(report)?;
        if let Some(last) = analysis.breach.as_ref().and_then(|breach| breach.events.last()) {
            return Some((last.file.clone(), last.range.line));
        }
        let last = analysis.conflict.as_ref()?.stretches.last()?;
        Some((last.file.clone(), last.range.end_line))
    }

    fn details(&self, report: &Report) -> Vec<String> {
        match details(report) {
            Some(TracesDetails::Analysis(analysis)) => {
                let mut lines = Vec::from_iter(analysis.group.as_ref().filter(|group| group.count > 1).map(group_line));
                lines.extend(analysis.run.iter().flat_map(run_lines));
                lines.extend(
                    analysis.conflict.iter().flat_map(|conflict| conflict_lines(conflict, &analysis.components)),
                );
                lines.extend(analysis.breach.iter().flat_map(breach_lines));
                lines
            }
            Some(TracesDetails::Plot(plot) | TracesDetails::Experiment { plot: Some(plot), .. }) => {
                statistics_lines(&plot.statistics)
            }
            _ => Vec::new(),
        }
    }

    fn program<'a>(&self, _: &'a Report) -> Option<Program<'a>> {
        None
    }

    fn activity(&self, progress: &Progress) -> Activity {
        let &Progress::Traces(TracesProgress::Cases { done, total }) = progress else { return Activity::default() };
        let text = format!("{done} of {}", counted(total.into(), "multi-trace"));
        Activity { text, fraction: Some(f64::from(done) / f64::from(total)) }
    }
}

/// What goes to standard output when no `--out` is given.
pub fn printable(report: &Report) -> Option<String> {
    match details(report)? {
        TracesDetails::Diagram { text } => Some(text.clone()),
        TracesDetails::Generated { traces } => {
            Some(traces.iter().map(|file| format!("/* {} */\n{}", file.name, file.text)).collect())
        }
        _ => None,
    }
}

/// What `--out FILE` saves.
pub fn picture(report: &Report) -> Option<&str> {
    match details(report)? {
        TracesDetails::Diagram { text } => Some(text),
        TracesDetails::Plot(plot) => Some(&plot.svg),
        _ => None,
    }
}

/// What `--out FOLDER` saves.
pub fn files(report: &Report) -> Cow<'_, [File]> {
    match details(report) {
        Some(TracesDetails::Generated { traces }) => traces.into(),
        Some(TracesDetails::Experiment { tables, plot: Some(plot) }) => {
            let statistics = statistics_lines(&plot.statistics).join("\n") + "\n";
            let others = [(PLOT_FILE, plot.svg.clone()), (STATISTICS_FILE, statistics)];
            tables.iter().cloned().chain(others.map(|(name, text)| File { name: name.to_owned(), text })).collect()
        }
        _ => Cow::default(),
    }
}

/// Words, each with its style, on as many indented lines as they need.
fn wrapped(words: impl Iterator<Item = (String, anstyle::Style)>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut column = WIDTH;
    for (word, style) in words {
        if column + word.width() > WIDTH {
            lines.push(" ".to_owned());
            column = 0;
        }
        column += word.width() + 1;
        lines.last_mut().into_iter().for_each(|line| *line += &format!(" {style}{}{style:#}", one_line(&word)));
    }
    lines
}

fn run_lines(run: &Run) -> Vec<String> {
    let mut words = Vec::new();
    let mut next = 0;
    for step in run.events.chunk_by(|first, second| first.step == second.step) {
        if step[0].step > next {
            words.push((format!("… {} …", counted((step[0].step - next).into(), "step")), ACCENT));
        }
        next = step[0].step + 1;
        let parts =
            step.iter().map(|part| if part.observed { part.event.clone() } else { format!("({})", part.event) });
        let style = if step.iter().any(|part| part.observed) { anstyle::Style::new() } else { DIM };
        words.push((parts.collect::<Vec<_>>().join("+"), style));
    }
    let unseen = if run.events.iter().all(|part| part.observed) { "" } else { ", with (what no log shows)" };
    let heading =
        format!("A run of {}{unseen}{}", counted(run.steps.into(), "step"), if words.is_empty() { "." } else { ":" });
    [vec![heading], wrapped(words.into_iter())].concat()
}

fn conflict_lines(conflict: &Conflict, components: &[String]) -> Vec<String> {
    let heading = match (conflict.stretches.len(), conflict.minimal) {
        (0, _) => "The model has no complete run at all.",
        (1, true) => "No run has this:",
        (_, true) => "No run has these together:",
        (_, false) => "No run has all of this (a limit was reached while narrowing it down):",
    };
    let mut lines = vec![heading.to_owned()];
    for stretch in &conflict.stretches {
        let first = stretch.start + 1;
        let last = stretch.start + stretch.length;
        let events = if first == last { format!("event {first}") } else { format!("events {first} to {last}") };
        let place = format!("{}:{}:{}", one_line(&stretch.file), stretch.range.line, stretch.range.column);
        lines.push(format!(
            "{NAME}[{}]{NAME:#} {events}, at {place}",
            one_line(&components[stretch.component as usize])
        ));
        let gap = (stretch.events.len() < stretch.length as usize).then(|| ("…".to_owned(), ACCENT));
        lines.extend(wrapped(gap.into_iter().chain(stretch.events.iter().map(|event| (event.clone(), REMOVED)))));
    }
    let last = conflict.stretches.last().and_then(|stretch| stretch.events.last());
    if let Some(last) = last.filter(|_| !conflict.allowed.is_empty()) {
        lines.push(format!("In the place of {}, the model allows:", one_line(last)));
        lines.extend(wrapped(conflict.allowed.iter().map(|event| (event.clone(), ACCENT))));
    }
    lines
}

fn group_line(Group { count, sessions, .. }: &Group) -> String {
    let named = &sessions[..sessions.len().min(NAMED_SESSIONS)];
    let more = if *count as usize > named.len() { ", …" } else { "" };
    format!("The first of {}{more}:", one_line(&named.join(", ")))
}

fn breach_lines(breach: &Breach) -> Vec<String> {
    let mark = |Mark { event, file, range, .. }: &Mark| {
        format!("{REMOVED}{}{REMOVED:#} at {}:{}:{}", one_line(event), one_line(file), range.line, range.column)
    };
    let mut lines: Vec<String> = breach.events.iter().map(mark).collect();
    let lack = match breach.kind {
        BreachKind::Missing if breach.events.is_empty() => "No log has:",
        BreachKind::Missing => "No log has what is due after it, such as:",
        BreachKind::Unexpected | BreachKind::Late => "No log has, before it:",
    };
    for (heading, events) in [(lack, &breach.missing), ("In its place, the model allows:", &breach.allowed)] {
        lines.extend((!events.is_empty()).then(|| heading.to_owned()));
        lines.extend(wrapped(events.iter().map(|event| (event.clone(), ACCENT))));
    }
    lines
}

fn time(seconds: f64) -> String {
    match seconds {
        ..0.000_999_5 => format!("{:.1} µs", seconds * 1e6),
        ..0.999_5 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// Without styles, since they are saved as well.
fn statistics_lines(statistics: &[Statistics]) -> Vec<String> {
    let line = |kind: &str, counts: Vec<String>, times: Vec<String>| {
        let cells =
            counts.iter().map(|count| format!("{count:>9}")).chain(times.iter().map(|time| format!("{time:>10}")));
        pad(kind, 4) + &cells.collect::<String>()
    };
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let counts = [&VERDICTS.map(|(_, name)| name)[..], &["timeout"]].concat();
    let header = line("", names(&counts), names(&["min", "median", "mean", "max", "sd"]));
    let tables = statistics.chunk_by(|first, second| first.table == second.table && first.kind != "all");
    let lines = tables.flat_map(|rows| {
        let lines = rows.iter().map(|row| {
            let [least, _, median, _, greatest] = row.quartiles;
            let counts = row.verdicts.iter().chain([&row.timeouts]).map(u32::to_string).collect();
            line(&row.kind, counts, [least, median, row.mean, greatest, row.deviation].map(time).into())
        });
        [one_line(&rows[0].table), header.clone()].into_iter().chain(lines)
    });
    lines.collect()
}

/// How many multi-traces or sessions got each verdict.
#[derive(Default)]
pub struct Tally {
    judged: [usize; VERDICTS.len()],
    errors: usize,
    undecided: usize,
    has_sessions: bool,
}

impl Tally {
    pub fn add(&mut self, report: &Report) {
        let count = analysis(report).and_then(|own| own.group.as_ref()).map_or(1, |group| group.count as usize);
        self.has_sessions |= analysis(report).is_some_and(|own| own.session.is_some());
        match VERDICTS.iter().position(|&(verdict, _)| verdict == report.verdict) {
            Some(place) => self.judged[place] += count,
            None if report.verdict == Verdict::Error => self.errors += 1,
            None => self.undecided += count,
        }
    }

    /// `None` unless several were analysed.
    pub fn summary(&self) -> Option<String> {
        let judged: usize = self.judged.iter().sum();
        let total = judged + self.errors + self.undecided;
        let counts = self.judged.into_iter().zip(VERDICTS.map(|(_, name)| name));
        let counts =
            counts.chain([(self.undecided, "undecided"), (self.errors, "unreadable")]).filter(|&(count, _)| count > 0);
        let counts: Vec<String> = counts.map(|(count, name)| format!("{count} {name}")).collect();
        let noun = if self.has_sessions { "session" } else { "multi-trace" };
        (judged > 0 && total > 1).then(|| format!("{}: {}\n", counted(total as f64, noun), counts.join(", ")))
    }
}
