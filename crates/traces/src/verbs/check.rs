//! Checks one multi-trace, or all the sessions of some logs.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallscope_core::{Budget, Sources};
use smallscope_verb::{Status, Stopwatch, Verdict};

use super::analysers::Analysers;
use super::inputs::{Reader, rejected};
use super::places::Places;
use super::wording::Subject;
use super::{Analysis, AnalyzeOptions, Group, Refusable, Report, Source, TracesDetails, TracesProgress, refusal};
use crate::{Mapping, Method, Model, Sessions, read_multitrace};

/// How many sessions a thread takes at a time, and how many of a group are named.
const BATCH: usize = 32;
const NAMED_SESSIONS: usize = 10;

/// Gives the budget of one result.
pub(super) type Budgets<'a> = &'a (dyn Fn() -> Budget + Sync);

pub(super) struct Checker<'a> {
    reader: &'a Reader<'a>,
    model: &'a Model,
    options: &'a AnalyzeOptions,
    method: Method,
    mapping: Mapping,
    /// The mapping's file, to which those of each multi-trace are added.
    sources: Sources,
    analysers: Analysers<'a>,
}

pub(super) fn analysis_of(report: &mut Report) -> Option<&mut Analysis> {
    if let Some(TracesDetails::Analysis(analysis)) = &mut report.details { Some(analysis) } else { None }
}

impl<'a> Checker<'a> {
    pub fn new(reader: &'a Reader<'a>, model: &'a Model, options: &'a AnalyzeOptions) -> Refusable<Self> {
        let mut sources = Sources::default();
        let mut mapping = reader.mapping(&options.logs, &options.inputs, &mut sources)?;
        mapping.is_whole |= options.whole;
        options.unlogged.iter().for_each(|participant| mapping.add_unlogged(participant));
        let method = match &options.config {
            None if mapping.is_whole => Method::Whole,
            None => Method::default(),
            Some(name) if mapping.is_whole => return Err(refusal(name, "logs that are whole need no configuration")),
            Some(name) if options.exact => Method::Exact(reader.analysis(name, model.signature())?.kind()),
            Some(name) => Method::Configured(reader.analysis(name, model.signature())?),
        };
        Ok(Self { reader, model, options, method, mapping, sources, analysers: Analysers::new(model) })
    }

    /// There is at least one report.
    pub fn check(&self, source: &Source, budgets: Budgets<'_>) -> Refusable<Vec<Report>> {
        let mut sources = self.sources.clone();
        let files = self.reader.load(source, &mut sources)?;
        let name = &source.name;
        let places = &Places::new(&sources);
        let rejected = |fault| rejected(name, &sources, fault);
        if source.logs.is_empty() {
            let recording = &read_multitrace(&sources, files[0].0, self.model.signature()).map_err(rejected)?;
            let subject = Subject { name, recording, spelling: self.model, places, session: None };
            return Ok(vec![self.judge(&subject, &self.analysers, self.options.explain, &budgets())]);
        }
        let sessions = Sessions::read(&sources, &files, &self.mapping, self.model, self.reader.runner.workers)
            .map_err(rejected)?;
        let analysers: Vec<_> = sessions.models().map(Analysers::forgetful).collect();
        let judge = |index: usize, explains_pass: bool| {
            let session = &sessions.get(index)?;
            let label = sessions.by().map(|_| session.name);
            let subject = Subject { name, recording: &session.recording, spelling: session, places, session: label };
            let budget = budgets();
            let judge = |explains| match sessions.is_plain() {
                true => self.judge(&subject, &self.analysers, explains, &budget),
                false => self.judge(&subject, &analysers[session.model], explains, &budget),
            };
            let mut report = judge(explains_pass && self.options.explain);
            // Sessions are grouped by why they fail.
            if report.status == Status::Finding && !explains_pass && self.options.explain {
                report = judge(true);
            }
            Ok(match session.overdue.filter(|_| report.status != Status::Finding) {
                Some(overdue) => subject.overdue(overdue, report),
                None => report,
            })
        };
        let mut reports = match sessions.by() {
            None => vec![judge(0, true).map_err(rejected)?],
            Some(_) => {
                let reports = self.in_parallel(sessions.count(), &|index| judge(index, false)).map_err(rejected)?;
                match self.options.each_session {
                    true => reports,
                    false => grouped(reports, &|index| judge(index, true).ok()),
                }
            }
        };
        // Logs without events fit the start of any run. A `.htf` file, though, may mean the empty multi-trace.
        let first = &mut reports[0];
        if first.status == Status::Success && analysis_of(first).is_some_and(|analysis| analysis.length == 0) {
            first.verdict = Verdict::Inconc;
            first.status = Status::Undecided;
            first.message = "Nothing was checked: the logs have no events.".to_owned();
            first.notes.clear();
        }
        first.notes.splice(..0, sessions.remarks().iter().cloned());
        Ok(reports)
    }

    fn judge(&self, subject: &Subject<'_>, analysers: &Analysers<'_>, explains: bool, budget: &Budget) -> Report {
        let trace = &subject.recording.trace;
        let judged = analysers.lend(|analyser| match explains {
            true => analyser.explain(trace, self.method, budget),
            false => analyser.judge(trace, self.method, budget),
        });
        match judged {
            Ok(judgement) => subject.report(&judgement, self.method, explains, self.options.steps as usize),
            Err(stop) => {
                let report =
                    self.reader.runner.stopped(subject.name, stop, "the multi-trace may or may not fit the model.");
                Report {
                    details: subject.session.map(|_| TracesDetails::Analysis(subject.analysis().into())),
                    ..report
                }
            }
        }
    }

    fn in_parallel<E: Send + Sync>(
        &self,
        count: usize,
        judge: &(dyn Fn(usize) -> Result<Report, E> + Sync),
    ) -> Result<Vec<Report>, E> {
        let runner = self.reader.runner;
        let batches: Vec<OnceLock<Vec<Result<Report, E>>>> =
            (0..count.div_ceil(BATCH)).map(|_| OnceLock::new()).collect();
        runner.workers.run(batches.len(), &|batch| {
            let start = batch * BATCH;
            runner.progress(|| TracesProgress::Cases { done: start as u32, total: count as u32 });
            let timed = |index| {
                let stopwatch = Stopwatch::start();
                let report = judge(index)?;
                Ok(Report { ms: stopwatch.ms(), ..report })
            };
            batches[batch].get_or_init(|| (start..count.min(start + BATCH)).map(timed).collect());
        });
        batches.into_iter().filter_map(OnceLock::into_inner).flatten().collect()
    }
}

/// One report for the sessions of each verdict and cause: the commonest failure first, and passes last. `explained`
/// gives a session that passes its run.
fn grouped(reports: Vec<Report>, explained: &dyn Fn(usize) -> Option<Report>) -> Vec<Report> {
    let mut numbers = FxHashMap::default();
    let mut groups: Vec<(Report, Group)> = Vec::new();
    for (index, mut report) in reports.into_iter().enumerate() {
        let verdict = report.verdict as usize;
        let (class, cause, session) = analysis_of(&mut report)
            .map(|analysis| {
                (analysis.class.map(|class| class as usize), analysis.cause.clone(), analysis.session.clone())
            })
            .unwrap_or_default();
        let number = *numbers.entry((verdict, class, cause)).or_insert_with(|| {
            let report = (report.status == Status::Success).then(|| explained(index)).flatten().unwrap_or(report);
            groups.push((report, Group { count: 0, sessions: Vec::new() }));
            groups.len() - 1
        });
        let (_, group) = &mut groups[number];
        group.count += 1;
        group.sessions.extend(session.filter(|_| group.sessions.len() < NAMED_SESSIONS));
    }
    groups.sort_by_key(|(report, group)| Reverse((report.status, group.count)));
    let reports = groups.into_iter().map(|(mut report, group)| {
        if let Some(analysis) = analysis_of(&mut report) {
            analysis.group = Some(group);
        }
        Report { ms: 0.0, ..report }
    });
    reports.collect()
}
