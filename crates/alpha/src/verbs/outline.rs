//! What the editor asks for as the user types.

use smallscope_verb::{Usage, Verb};

use super::case::Case;
use super::{AlphaDetails, AlphaProgramOptions, AlphaProgress, Runner};

/// Checks types and runs nothing: one report, with the diagnostics or the program's queries and checks.
pub struct OutlineVerb;

impl Verb for OutlineVerb {
    type Options = AlphaProgramOptions;
    type Result = AlphaDetails;
    type Progress = AlphaProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &AlphaProgramOptions, runner: &Runner<'_>) {
        Case::open(options, None, runner, |case| runner.report(case.outline()));
    }
}
