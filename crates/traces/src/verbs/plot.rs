//! `traces plot`: the picture and the statistics of tables.

use serde::{Deserialize, Serialize};
use smallscope_core::Sources;
use smallscope_verb::{File, Options, Usage, Verb};

use super::inputs::rejected;
use super::{Plot, Refusable, Report, Runner, Statistics, TracesDetails, TracesProgress, counted, generated, stem};
use crate::experiment::{self, Origin, Table, summarise};

const EXAMPLES: &str = "\
Examples:
  smallscope traces plot hibou_results.csv results/exact.csv --out both.svg";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesPlotOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct PlotOptions {
    /// Draw nothing, and name the case that is drawn at this point of the picture.
    #[option(link_only)]
    pub pick: Option<[f64; 2]>,
}

/// One report. All of the job's files are tables of experiments.
pub struct PlotVerb;

impl Verb for PlotVerb {
    type Options = PlotOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage =
        Usage::making("Plot the tables of experiments, ours or HIBOU's, on the same axes", "", EXAMPLES);

    fn run(options: &PlotOptions, runner: &Runner<'_>) {
        runner.report(run(runner.file(), runner.files, options).unwrap_or_else(|report| *report));
    }

    fn operands(_: &PlotOptions, files: &[File]) -> Option<Vec<String>> {
        Some(files.iter().map(|file| file.name.clone()).collect())
    }
}

fn run(first: &File, files: &[File], options: &PlotOptions) -> Refusable<Report> {
    let Some(point) = options.pick else {
        let message = format!("Plotted {}.", counted(files.len(), "table"));
        return Ok(generated(&first.name, message, TracesDetails::Plot(of_files(files)?)));
    };
    let tables = read(files)?;
    let (table, case) =
        experiment::Plot::new(&tables).pick(point).map(|(table, row)| (table.title.clone(), row.name.clone())).unzip();
    let message = case.as_ref().map_or("No point is near.".to_owned(), |case| format!("The nearest point is {case}."));
    Ok(generated(&first.name, message, TracesDetails::Picked { case, table }))
}

fn read(files: &[File]) -> Refusable<Vec<Table>> {
    let table = |file: &File| {
        let mut sources = Sources::default();
        let id = sources.add(file.name.clone(), file.text.clone());
        let is_ambiguous = files.iter().any(|other| other.name != file.name && stem(&other.name) == stem(&file.name));
        let title = if is_ambiguous { &file.name } else { stem(&file.name) };
        Table::read(&sources, id, title).map_err(|fault| rejected(&file.name, &sources, fault))
    };
    files.iter().map(table).collect()
}

pub(super) fn of_files(files: &[File]) -> Refusable<Plot> {
    let tables = read(files)?;
    let statistics = tables.iter().flat_map(|table| {
        summarise(table).into_iter().map(|summary| Statistics {
            table: table.title.clone(),
            kind: summary.origin.map_or("all", Origin::code).to_owned(),
            verdicts: summary.verdicts.map(|count| count as u32),
            timeouts: summary.timeouts as u32,
            quartiles: summary.quartiles,
            mean: summary.mean,
            deviation: summary.deviation,
            slowest: summary.slowest,
        })
    });
    Ok(Plot { statistics: statistics.collect(), svg: experiment::Plot::new(&tables).to_svg() })
}
