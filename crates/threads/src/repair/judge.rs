//! Whether a candidate is a repair: nothing fails, some run finishes, and no new set of threads can be left waiting.

use std::collections::BTreeSet;

use crate::analyse::{Assertions, Model};
use crate::arrangement::Arrangement;
use crate::machine::{Ending, Gap};
use crate::verify::search::{Halt, Question, Searcher};
use crate::verify::trace::{Flaw, Trace};
use crate::{Undecided, Verdict};

/// The states that a breadth-first search may spend on a shorter schedule, which teaches more.
const POLISH: usize = 2_000;

pub(super) enum Ruling {
    Passes,
    /// Nothing was found wrong, but some runs were left out.
    Incomplete(Gap),
    /// The trace is proof of a flaw.
    Flawed(Box<Model>, Trace),
    /// No run finishes, or it is in doubt whether a set of waiting threads is new. The trace shows one.
    Suspect(Box<Model>, Trace),
}

impl Ruling {
    pub fn verdict(&self, searcher: &Searcher<'_>) -> Verdict {
        match self {
            Self::Passes => Verdict::Safe(Vec::new()),
            Self::Incomplete(gap) => Verdict::Undecided(Undecided::Incomplete(searcher.explain(*gap))),
            Self::Flawed(model, trace) | Self::Suspect(model, trace) => searcher.flawed(model, trace, false),
        }
    }
}

/// The ways in which the given program can end if its assertions are ignored.
pub(super) struct Baseline {
    endings: BTreeSet<Ending>,
    is_complete: bool,
}

/// `baseline` is filled in when it is first needed, by `original`, or if that is absent by `searcher`.
pub(super) fn judge(
    searcher: &mut Searcher<'_>,
    arrangement: &Arrangement,
    assertions: Assertions,
    baseline: &mut Option<Baseline>,
    original: Option<&mut Searcher<'_>>,
) -> Result<Ruling, Halt> {
    let is_stuck = |ending: Ending| ending.is_stuck;
    let is_strict = searcher.subject.is_stuck_an_error;
    let is_new = |ending: Ending, baseline: &Option<Baseline>| {
        is_stuck(ending) && (is_strict || baseline.as_ref().is_some_and(|baseline| !baseline.endings.contains(&ending)))
    };
    let question = Question { assertions, rejects: &|_| false, may_quit: false, polish: POLISH };
    let mut answer = searcher.ask(arrangement, Question { rejects: &|ending| is_new(ending, baseline), ..question })?;
    let is_original = arrangement.is_empty() && original.is_none();
    if answer.trace.is_none()
        && baseline.is_none()
        && !is_original
        && answer.endings.keys().any(|&ending| is_stuck(ending))
    {
        let unchecked = Question { assertions: Assertions::Ignored, ..question };
        let whole = match original {
            Some(original) => original.ask(&Arrangement::new(), unchecked)?,
            None => searcher.ask(&Arrangement::new(), unchecked)?,
        };
        *baseline = Some(Baseline { endings: whole.endings.into_keys().collect(), is_complete: whole.gap.is_none() });
        if answer.endings.keys().any(|&ending| is_new(ending, baseline)) {
            answer = searcher.ask(arrangement, Question { rejects: &|ending| is_new(ending, baseline), ..question })?;
        }
    }
    if let Some(trace) = answer.trace {
        let is_proof = !matches!(trace.flaw, Flaw::Stuck(_))
            || is_strict
            || baseline.as_ref().is_some_and(|baseline| baseline.is_complete);
        return Ok(if is_proof { Ruling::Flawed } else { Ruling::Suspect }(Box::new(answer.model), trace));
    }
    if let Some(gap) = answer.gap {
        return Ok(Ruling::Incomplete(gap));
    }
    if searcher.can_finish(arrangement, &answer, assertions)? {
        return Ok(Ruling::Passes);
    }
    let stuck = searcher.ask(arrangement, Question { rejects: &is_stuck, ..question })?;
    Ok(stuck.trace.map_or(Ruling::Passes, |trace| Ruling::Suspect(Box::new(stuck.model), trace)))
}
