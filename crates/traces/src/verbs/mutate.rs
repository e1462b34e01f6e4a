//! `traces mutate`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{Choice, File, Options, Usage, Verb};

use super::inputs::Reader;
use super::made::{base_name, htf, made};
use super::{Inputs, Refusable, Report, Runner, TracesDetails, TracesProgress, refusal};
use crate::{MultiTrace, generate};

const EXAMPLES: &str = "\
Examples:
  smallscope traces mutate sig.hsf run.htf --by swap-actions --count 10
  smallscope traces mutate sig.hsf slices/ --by swap-components --out mutants";

/// The budget is polled between mutants, so making one must be quick.
const MAX_CHANGES: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesMutateOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct MutateOptions {
    pub inputs: Inputs,
    /// The change to make.
    #[option(default = Mutation::SwapActions, long = "by", value = "MUTATION", required)]
    pub mutation: Mutation,
    /// Mutants of each multi-trace.
    #[option(default = 1, positive)]
    pub count: u32,
    /// Changes in each mutant.
    #[option(default = 1, positive)]
    pub changes: u32,
    /// The same seed gives the same multi-traces.
    pub seed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesMutation"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mutation {
    SwapActions,
    /// Takes a log from the next multi-trace; the last takes one from the first.
    SwapComponents,
    Insert,
    /// Inserts at the end of a log.
    Append,
    Remove,
}

/// One report per multi-trace.
pub struct MutateVerb;

impl Verb for MutateVerb {
    type Options = MutateOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::making("Damage multi-traces at random", "", EXAMPLES);

    fn run(options: &MutateOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| mutate(reader, options));
    }

    fn operands(options: &MutateOptions, files: &[File]) -> Option<Vec<String>> {
        options.inputs.with_traces(files)
    }
}

fn mutate(reader: &Reader<'_>, options: &MutateOptions) -> Refusable<()> {
    let model = reader.names(&options.inputs)?;
    let signature = model.signature();
    let sources = reader.traces(&options.inputs)?;
    if options.changes > MAX_CHANGES {
        return Err(refusal(&sources[0].name, &format!("a mutant can have at most {MAX_CHANGES} changes")));
    }
    if options.mutation == Mutation::SwapComponents && sources.len() < 2 {
        return Err(refusal(&sources[0].name, "swapping components takes two multi-traces or more"));
    }
    let read = |index: usize| reader.trace(&sources[index % sources.len()], &options.inputs, &model);
    let mutants_of = |index: usize| -> Refusable<Report> {
        let source = &sources[index];
        let budget = reader.runner.budget();
        let (trace, donor): (Refusable<MultiTrace>, Option<MultiTrace>);
        trace = read(index);
        let (mutation, suffix, need) = match options.mutation {
            Mutation::SwapActions => (generate::Mutation::SwapActions, "swap_act", "a log with two different events"),
            Mutation::Insert => (generate::Mutation::Insert, "noise", "a lifeline and a message"),
            Mutation::Append => (generate::Mutation::Append, "noise", "a lifeline and a message"),
            Mutation::Remove => (generate::Mutation::Remove, "remove", "an event"),
            Mutation::SwapComponents => {
                // One that cannot be read has a report of its own, and is passed over.
                donor = (1..sources.len()).find_map(|offset| read(index + offset).ok());
                let donor = donor.as_ref().ok_or_else(|| refusal(&source.name, "no other multi-trace can be read"))?;
                (generate::Mutation::SwapComponents(donor), "swap_comp", "a log that differs in the next multi-trace")
            }
        };
        let trace = trace?;
        let count = options.count as usize;
        let files = (0..count).map(|number| {
            let seed = (options.seed.into(), index.wrapping_mul(count).wrapping_add(number));
            let mutant = generate::mutate(&trace, mutation, options.changes, signature, seed)?;
            Some(htf(&format!("{}_{suffix}{}", base_name(source), number + 1), &mutant, signature))
        });
        let mut report = made(reader, &source.name, "mutant", &budget, files);
        if matches!(&report.details, Some(TracesDetails::Generated { traces }) if traces.is_empty()) {
            report.notes.push(format!("This mutation needs {need}."));
        }
        Ok(report)
    };
    reader.runner.report_each(sources.len(), |index| mutants_of(index).unwrap_or_else(|report| *report));
    Ok(())
}
