//! `traces analyze`.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, ReportOf, Status, Usage, Verb, Verdict};

use super::check::Checker;
use super::inputs::{Reader, has_options};
use super::{Inputs, LogOptions, Refusable, Report, Runner, TracesDetails, TracesProgress};

const EXAMPLES: &str = "\
Examples:
  smallscope traces analyze README.md client.csv server.csv             A diagram, and one log per component
  smallscope traces analyze flow.puml app.log --map app.toml --by id    Plain text, one session at a time
  smallscope traces analyze flow.mmd spans.json --whole                 Each trace of an export, with nothing missing
  smallscope traces analyze sig.hsf model.hif traces/ --brief           Every multi-trace in a folder
  smallscope traces analyze sig.hsf model.hif run.htf --config a.hcf    The analysis that HIBOU would run";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesAnalyzeOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    pub inputs: Inputs,
    pub logs: LogOptions,
    /// Nothing was cut off from the logs, so only a complete run passes.
    #[option(conflicts = "config")]
    pub whole: bool,
    /// These participants have no log among the files, so their events are not missed.
    #[option(value = "NAME,...")]
    pub unlogged: Vec<String>,
    /// Report each session, and not one of those that have the same verdict and cause.
    #[option(incidental)]
    pub each_session: bool,
    /// Run the analysis of this file's `@analyze_option` section, as HIBOU defines it.
    #[option(short = 'c', value = "FILE", file)]
    pub config: Option<String>,
    /// Decide the class exactly; --config then only says which classes pass.
    pub exact: bool,
    /// Leave out the run or the conflict behind a verdict.
    #[option(default = true, long = "brief")]
    pub explain: bool,
    /// Leave out the middle of a run that has more steps than this.
    #[option(default = 200)]
    pub steps: u32,
}

/// One report per multi-trace, or for each group of its sessions.
pub struct AnalyzeVerb;

impl Verb for AnalyzeVerb {
    type Options = AnalyzeOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::new("Decide whether multi-traces or logs fit a model, and say why", "", EXAMPLES);

    fn run(options: &AnalyzeOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| run(reader, options));
    }

    fn operands(options: &AnalyzeOptions, files: &[File]) -> Option<Vec<String>> {
        Some(options.inputs.with_traces(files)?.into_iter().chain(options.logs.operand(files)).collect())
    }
}

fn run(reader: &Reader<'_>, options: &AnalyzeOptions) -> Refusable<()> {
    let runner = reader.runner;
    let model = reader.model(&options.inputs)?;
    let checker = Checker::new(reader, &model, options)?;
    let traces = reader.traces(&options.inputs)?;
    let done = AtomicU32::new(0);
    let unused = runner.files.iter().filter(|file| has_options(file) && options.config.as_ref() != Some(&file.name));
    let unused: Vec<_> = unused
        .map(|file| {
            format!(
                "The options in `{}` were not used; --config, or Method in the playground, chooses them.",
                file.name
            )
        })
        .collect();
    // A multi-trace may have a report for each session, so those travel in one that stands for them all.
    let on_report = &|all: ReportOf<Vec<Report>>| {
        for mut report in all.details.into_iter().flatten() {
            report.ms = if report.ms > 0.0 { report.ms } else { all.ms };
            // Every analysis passes what is accepted, but another might not pass this.
            report.notes.extend(unused.iter().filter(|_| report.verdict == Verdict::WeakPass).cloned());
            (runner.on_report)(report);
        }
    };
    let in_order = smallscope_verb::Runner { context: runner.context, on_report, on_progress: runner.on_progress };
    in_order.report_each(traces.len(), |index| {
        let done = done.fetch_add(1, Ordering::Relaxed);
        runner.progress(|| TracesProgress::Cases { done, total: traces.len() as u32 });
        let reports = checker.check(&traces[index], &|| runner.budget()).unwrap_or_else(|report| vec![*report]);
        ReportOf::new("", Verdict::Ok, Status::Success, String::new()).with(reports)
    });
    Ok(())
}
