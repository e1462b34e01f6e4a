//! Cases of one program, tried on a slightly different one. Both must have the same checks and constructors.

use std::sync::atomic::AtomicU64;

use fastrand::Rng;
use smallscope_core::{Budget, Stop, Workers};

use super::plan::Plan;
use super::sample::Sampler;
use super::search::{Searcher, SharedSearch, Tickets};
use super::trial::{Recipe, Tried};
use crate::machine::Specimen;
use crate::{Check, Program};

/// A program that leaves more cases undecided has a loop, which costs much to run into.
const MOST_UNDECIDED: usize = 2;

/// Varied cases of a check, from the smallest on.
#[derive(Default)]
pub(crate) struct Corpus {
    pub sound: Vec<Specimen>,
    /// The conclusion fails in these. They have not been replayed.
    pub failing: Vec<Specimen>,
    /// What the hypotheses of one may take.
    pub work: u64,
    /// For each clause, how many cases used it, kept or not.
    pub uses: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Recalled {
    /// Whether the conclusion failed in one of the cases, or looped in several. The others are then not tried.
    pub fails: bool,
    /// The cases that no longer meet the hypotheses, even with new values for all variables but the chief one.
    pub lost: usize,
    /// Those that meet them only with new values.
    pub altered: usize,
    /// The clauses that the cases used, by index, with repeats.
    pub used: Vec<usize>,
}

impl Program {
    /// Absent if the check cannot be made.
    fn with_steered<T>(&self, check: &Check, budget: &Budget, work: impl FnOnce(SharedSearch<'_>) -> T) -> Option<T> {
        let plan = Plan::steered(&self.definitions, check, None).ok()?;
        let watch = |bytes: usize| budget.poll().and(budget.hold(bytes));
        Some(work(SharedSearch {
            plan: &plan,
            budget,
            watch: &watch,
            cases: &AtomicU64::new(0),
            known: &[],
            wanted: 1,
        }))
    }

    pub(crate) fn gather(
        &self,
        check: &Check,
        tries: u64,
        budget: &Budget,
        workers: &dyn Workers,
    ) -> Result<Corpus, Stop> {
        let gathered = self.with_steered(check, budget, |shared| {
            let mut sampler = Sampler::new(shared, 0);
            let mut failing = Vec::new();
            while sampler.figures.tries < tries {
                failing.extend(sampler.round(tries - sampler.figures.tries, workers)?);
            }
            failing.sort_by_key(|specimen| specimen.sizes().sum::<usize>());
            failing.dedup();
            let work = 2 * sampler.work_for_hypotheses();
            Ok(Corpus { sound: sampler.atlas.into_specimens(), failing, work, uses: sampler.uses })
        });
        gathered.unwrap_or(Ok(Corpus::default()))
    }

    /// `work` is that of the corpus.
    pub(crate) fn recall<'s>(
        &self,
        check: &Check,
        specimens: impl IntoIterator<Item = &'s Specimen>,
        work: u64,
        budget: &Budget,
    ) -> Result<Recalled, Stop> {
        let recalled = self.with_steered(check, budget, |shared| {
            let tickets = Tickets::up_to(0);
            let mut searcher = Searcher::new(shared, &tickets);
            let mut recalled = Recalled::default();
            let mut undecided = 0;
            for specimen in specimens {
                let sizes = specimen.sizes().enumerate().filter(|(variable, _)| shared.plan.inputs.contains(variable));
                let chief = sizes.max_by_key(|&(variable, size)| (size, !variable)).map(|(variable, _)| variable);
                let mut try_case = |given: &Specimen| {
                    searcher.machine.random = Rng::with_seed(0);
                    searcher.try_case(Recipe { given, allowance: 4, work }).map(|trial| trial.result)
                };
                let mut result = try_case(specimen)?;
                if matches!(result, Tried::Unmet) && shared.plan.variables.len() > 1 {
                    result = try_case(&specimen.keeping(|variable| Some(variable) == chief))?;
                    recalled.altered += usize::from(matches!(result, Tried::Holds(_)));
                }
                match result {
                    Tried::Fails(_) => return Ok(Recalled { fails: true, ..recalled }),
                    Tried::Unmet => recalled.lost += 1,
                    Tried::Undecided => {
                        recalled.lost += 1;
                        undecided += 1;
                        if undecided > MOST_UNDECIDED {
                            return Ok(Recalled { fails: true, ..recalled });
                        }
                    }
                    Tried::Holds(_) => {
                        let code = &shared.plan.compiled.code;
                        recalled
                            .used
                            .extend(searcher.machine.take_path().map(|(_, rule)| code.clause_of(rule).index()));
                    }
                }
            }
            Ok(recalled)
        });
        recalled.unwrap_or(Ok(Recalled { fails: true, ..Recalled::default() }))
    }
}
