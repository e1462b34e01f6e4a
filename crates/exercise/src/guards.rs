//! Refuses answers that would meet the goals by disarming them. Nothing here searches, so an editor can ask.
//!
//! Whether some text is code or a comment is asked of the engine itself: with a syntax error put there, the file must
//! no longer be accepted. That holds for every language, and for `#if 0` and raw strings too.

use super::attempt::Attempt;
use super::engine::Engine;
use super::parts::{Access, Sheet};
use super::{Refusable, refusal};

/// No language can go on from this.
const SYNTAX_ERROR: &str = " ) ] @ ( ";

/// The attempt has no errors.
pub(super) fn check(attempt: &Attempt<'_>) -> Refusable<()> {
    for sheet in attempt.sheets.iter().filter(|sheet| sheet.has(Access::Open)) {
        let mut starts = sheet.fixed_parts().into_iter().map(|part| part.start).filter(|&start| start > 0);
        if let Some(start) = starts.find(|&start| !is_code(attempt, sheet, start)) {
            let cause = "this locked or hidden part is inside a comment, or is switched off";
            return Err(refusal(&sheet.name, start + 1, cause));
        }
    }
    match attempt.exercise.engine {
        #[cfg(feature = "alloy")]
        Engine::Alloy(_) => super::alloy::guard(attempt),
        #[cfg(feature = "alpha")]
        Engine::Alpha(_) => super::alpha::guard(attempt),
        #[cfg(feature = "traces")]
        Engine::Traces => super::traces::guard(attempt),
        #[cfg(any(feature = "threads", feature = "go"))]
        _ => super::programs::guard(attempt),
    }
}

fn is_code(attempt: &Attempt<'_>, sheet: &Sheet, index: usize) -> bool {
    let spoilt = sheet.rewritten(|at, line| [if at == index { SYNTAX_ERROR } else { "" }, &line.text].concat());
    attempt.inspect(Some(spoilt)).is_err()
}
