//! Why a check has no case.

use smallscope_core::{Budget, Span, Workers};

use super::{Method, Options};
use crate::program::{Goal, Origin, Property, Scope};
use crate::{Check, Program};

/// The first hypothesis that nothing satisfies within the bound.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unmet {
    pub span: Span,
    /// Whether it is a call of a function in the conclusion, and the span that of the conclusion.
    pub is_in_conclusion: bool,
    /// Whether something satisfies it once the hypotheses before it are left out.
    pub holds_alone: bool,
}

impl Program {
    /// Whether some goals have a common answer, each within the bound. Absent if the search did not tell.
    pub(crate) fn is_satisfiable(
        &self,
        (goals, scope, span): (&[Goal], &Scope, Span),
        options: &Options,
        budget: &Budget,
        workers: &dyn Workers,
    ) -> Option<bool> {
        let property = Property {
            scope: scope.clone(),
            hypotheses: goals.to_vec(),
            origins: Vec::new(),
            conclusion: Goal::FALSE,
            generated: Vec::new(),
        };
        let check =
            Check { name: String::new(), bound: None, expects_counterexample: None, span, saving: None, property };
        let options = Options { method: Method::AsWritten, shrink: false, ..options.clone() };
        let outcome = self.check(&check, &options, budget, workers, &|_, _| {});
        let has_answer = !outcome.counterexamples.is_empty() || outcome.tally.cases > 0;
        (has_answer || outcome.halt.is_none()).then_some(has_answer)
    }

    /// Of a check that has no case up to `bound`. Absent if the hypotheses have answers, which are too large, or if the
    /// budget ran out.
    pub fn unmet(&self, check: &Check, bound: u32, budget: &Budget, workers: &dyn Workers) -> Option<Unmet> {
        let Property { hypotheses, origins, scope, .. } = &check.property;
        let options = Options { bound: Some(bound), ..Options::default() };
        let holds = |goals: &[Goal]| self.is_satisfiable((goals, scope, check.span), &options, budget, workers);
        let mut start = 0;
        for written in origins.chunk_by(|this, that| this == that) {
            let end = start + written.len();
            if !holds(&hypotheses[..end])? {
                let Origin { span, is_in_conclusion } = written[0];
                return Some(Unmet {
                    span,
                    is_in_conclusion,
                    holds_alone: start > 0 && holds(&hypotheses[start..end])?,
                });
            }
            start = end;
        }
        None
    }
}
