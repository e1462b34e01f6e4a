//! `alpha query`, which also serves the prompt.

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, Status, Usage, Verb, Verdict};

use super::case::Case;
use super::{AlphaCheckOptions, AlphaDetails, AlphaMode, AlphaProgramOptions, AlphaProgress, FILES, Runner};
use crate::MAX_BOUND;

/// The name under which diagnostics refer to the text of [`AlphaQueryOptions::goal`].
pub const GOAL_FILE: &str = "<goal>";

const EXAMPLES: &str = "\
Examples:
  smallscope alpha query lambda.apl --goal 'typeof([],lam(x\\var(x)),T)'
  smallscope alpha query lambda.apl --goal 'typeof([],M,T)' --answers 5 --bound 4";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaQueryOptions {
    pub program: AlphaProgramOptions,
    /// A goal or a directive, as it would be typed at the prompt.
    #[option(short = 'g', value = "TEXT", required)]
    pub goal: String,
    /// Answers to find per query.
    #[option(default = 1, positive)]
    pub answers: u32,
    /// The most clauses that a derivation may use [default: any number].
    #[option(short = 'b', range = 1..=MAX_BOUND)]
    pub bound: Option<u32>,
    /// For a `#check` in the text.
    #[option(link_only)]
    pub mode: AlphaMode,
}

/// One report per goal or directive in a text.
pub struct QueryVerb;

impl Verb for QueryVerb {
    type Options = AlphaQueryOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Answer one goal", FILES, EXAMPLES);

    fn run(options: &AlphaQueryOptions, runner: &Runner<'_>) {
        Case::open(&options.program, Some(&options.goal), runner, |case| case.prompt(options));
    }

    fn operands(options: &AlphaQueryOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

impl Case<'_> {
    fn prompt(&self, options: &AlphaQueryOptions) {
        let items = self.items();
        if items.is_empty() {
            return self.runner.report(self.report(
                Verdict::Ok,
                Status::Success,
                "There was nothing to answer.".to_owned(),
            ));
        }
        // At the prompt, as in αProlog, a check goes as far as its bound.
        let checking = AlphaCheckOptions {
            mode: options.mode,
            counterexamples: options.answers,
            samples: Some(0),
            ..Default::default()
        };
        self.carry_out(&items, options.answers, options.bound, &checking);
    }
}
