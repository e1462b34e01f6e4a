//! `alpha run`.

use serde::{Deserialize, Serialize};
use smallscope_verb::{File, Options, Usage, Verb};

use super::case::Case;
use super::{AlphaCheckOptions, AlphaDetails, AlphaProgramOptions, AlphaProgress, FILES, Report, Runner};
use crate::{Action, MAX_BOUND};

const EXAMPLES: &str = "\
Examples:
  smallscope alpha run lambda.apl                   Answer every `?` query in a file
  smallscope alpha run syntax.apl tests.apl         Read two files as one program
  smallscope alpha run lambda.apl --types-only      Report errors, and run nothing";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct AlphaRunOptions {
    pub program: AlphaProgramOptions,
    /// Answer only this query; indices start at 0.
    #[option(value = "INDEX")]
    pub query: Option<u32>,
    /// Answers to find per query.
    #[option(default = 1, positive)]
    pub answers: u32,
    /// The most clauses that a derivation may use [default: any number].
    #[option(short = 'b', range = 1..=MAX_BOUND)]
    pub bound: Option<u32>,
}

/// One report per `?` query, `#type` and `#help` in the program.
pub struct RunVerb;

impl Verb for RunVerb {
    type Options = AlphaRunOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::new("Answer the queries in a program", FILES, EXAMPLES);

    fn run(options: &AlphaRunOptions, runner: &Runner<'_>) {
        Case::open(&options.program, None, runner, |case| case.run(options));
    }

    fn operands(options: &AlphaRunOptions, files: &[File]) -> Option<Vec<String>> {
        options.program.operands(files)
    }
}

impl Case<'_> {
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
}
