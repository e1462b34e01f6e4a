//! `traces slice`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{Choice, File, Options, Usage, Verb};

use super::inputs::Reader;
use super::made::{base_name, htf, made};
use super::{Inputs, Refusable, Report, Runner, TracesDetails, TracesProgress, refusal};
use crate::generate::{Ends, Slicing};

const EXAMPLES: &str = "\
Examples:
  smallscope traces slice sig.hsf accepted/ --out slices           Every slice of each
  smallscope traces slice sig.hsf run.htf --random 30 --wide       Thirty that keep the middle of each log";

/// The most slices of one multi-trace, or in one experiment.
pub(super) const MAX_SLICES: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesSliceOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct SliceOptions {
    pub inputs: Inputs,
    pub cuts: Cuts,
    /// The same seed gives the same multi-traces.
    pub seed: u32,
}

/// Which slices of a multi-trace to make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesCuts"))]
#[serde(default)]
#[non_exhaustive]
pub struct Cuts {
    /// What is left of each log.
    #[option(value = "PART")]
    pub keep: Keep,
    /// Draw this many slices of each multi-trace, not all; repeats are dropped.
    #[option(positive)]
    pub random: Option<u32>,
    /// Cut at most a third from each end of a log.
    pub wide: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesKeep"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Keep {
    #[default]
    Slice,
    Prefix,
    Suffix,
}

/// One report per multi-trace.
pub struct SliceVerb;

impl Verb for SliceVerb {
    type Options = SliceOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::making("Cut the logs of multi-traces at their ends", "", EXAMPLES);

    fn run(options: &SliceOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| slice(reader, options));
    }

    fn operands(options: &SliceOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.with_traces(files)
    }
}

pub(super) fn slicing(cuts: &Cuts) -> Slicing {
    let ends = match cuts.keep {
        Keep::Slice => Ends::Both,
        Keep::Prefix => Ends::End,
        Keep::Suffix => Ends::Start,
    };
    Slicing { ends, sample: cuts.random, is_wide: cuts.wide }
}

pub(super) fn too_many_slices(file: &str) -> Box<Report> {
    refusal(file, &format!("there would be more than {MAX_SLICES} slices; ask for a number of random ones"))
}

fn slice(reader: &Reader<'_>, options: &SliceOptions) -> Refusable<()> {
    let model = reader.names(&options.inputs)?;
    let sources = reader.traces(&options.inputs)?;
    let slices_of = |index: usize| -> Refusable<Report> {
        let source = &sources[index];
        let budget = reader.runner.budget();
        let trace = reader.trace(source, &options.inputs, &model)?;
        let cuts = slicing(&options.cuts).cuts(&trace, options.seed.into(), index, MAX_SLICES);
        let numbered = cuts.ok_or_else(|| too_many_slices(&source.name))?.into_iter().zip(1..);
        let name = |number| format!("{}s{number}", base_name(source));
        let files = numbered.map(|(cut, number)| Some(htf(&name(number), &cut.apply(&trace), model.signature())));
        Ok(made(reader, &source.name, "slice", &budget, files))
    };
    reader.runner.report_each(sources.len(), |index| slices_of(index).unwrap_or_else(|report| *report));
    Ok(())
}
