//! What the editor asks for as the user types.

use smallscope_core::Diagnostic;
use smallscope_verb::{Usage, Verb};

use super::case::{self, Answer, Conclusion};
use super::{Runner, ThreadsDetails, ThreadsOutline, ThreadsProgramOptions, ThreadsProgress};
use crate::Program;

/// One report, with the diagnostics and the threads.
pub struct OutlineVerb;

impl Verb for OutlineVerb {
    type Options = ();
    type Result = ThreadsDetails;
    type Progress = ThreadsProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_>) {
        let program = case::load(&ThreadsProgramOptions::default(), runner);
        case::report(outline(&program), &program, runner);
    }
}

fn outline(program: &Program) -> Result<Answer, Diagnostic> {
    let outline = crate::outline(program)?;
    let details =
        ThreadsDetails::Outline(ThreadsOutline { uses_pthreads: outline.uses_pthreads, threads: outline.threads });
    Ok(Answer {
        conclusion: Conclusion::Ok,
        message: "No errors.".to_owned(),
        notes: Vec::new(),
        details,
        was_stopped: false,
    })
}
