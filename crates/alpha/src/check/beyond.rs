//! How much a check samples, and how a sampled failure becomes a counterexample.

use std::sync::atomic::Ordering;

use smallscope_core::Stop;

use super::sample::Sampler;
use super::search::{Searcher, SharedSearch, Tickets};
use super::trial::BOUND_OF_A_TRY;
use super::witness::Witness;
use super::{Checker, Sampling};
use crate::machine::{Signal, Specimen};
use crate::program::Reach;

/// For finding the depth of a sampled failure: at one depth, and at all.
const WORK_PER_DEPTH: u64 = 200_000;
const WORK_FOR_ALL_DEPTHS: u64 = 10_000_000;
/// Sampling ends once so many failures have given no new counterexample.
const MOST_FRUITLESS: u32 = 200;
/// Failures that the replay does not confirm count as this many, since each takes long.
const COST_OF_AN_UNCONFIRMED: u32 = 40;

/// The work that sampling gets by default, by the pairs of clauses that it has covered: a moment for a small program,
/// and some seconds for a rich one, in which more rules can conspire.
fn work_due(pairs: u64) -> u64 {
    (5000 * pairs + pairs.pow(3) / 3000).clamp(200_000, 120_000_000)
}

impl Checker<'_> {
    /// Samples until the options are met or `most_work` is done, but for at least `least_work` in all.
    /// Returns whether there are enough counterexamples.
    pub(super) fn sample(&mut self, sampler: &mut Sampler<'_>, least_work: u64, most_work: u64) -> Result<bool, Stop> {
        self.depth.store(0, Ordering::Relaxed);
        let unseen_pairs = self.unseen_pairs();
        while self.fruitless < MOST_FRUITLESS {
            self.shared.cases.store(sampler.figures.cases, Ordering::Relaxed);
            let due = work_due(sampler.figures.pairs.max(unseen_pairs));
            let tries = match self.options.sampling {
                Sampling::Tries(tries) | Sampling::Only(tries) => tries - sampler.figures.tries,
                Sampling::InProportion if sampler.work < due.max(least_work) => u64::MAX,
                _ => 0,
            };
            if tries == 0 || sampler.work >= most_work {
                break;
            }
            for failure in sampler.round(tries, self.workers)? {
                self.examine_failure(sampler, failure)?;
                if self.has_enough() || self.fruitless >= MOST_FRUITLESS {
                    break;
                }
            }
            if self.has_enough() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A derivation has none of the clauses that run under `not`, so their pairs are never covered. This is a guess at them.
    fn unseen_pairs(&self) -> u64 {
        let plan = self.shared.plan;
        let reach = Reach::of(&plan.definitions, [&plan.property.conclusion]);
        if reach.has_control { (reach.clauses(&plan.definitions).len() as u64).pow(2) } else { 0 }
    }

    fn examine_failure(&mut self, sampler: &Sampler<'_>, failure: Specimen) -> Result<(), Stop> {
        let chain = sampler.shrink(failure, self.witnesses.is_empty() && self.options.shrink);
        let mut is_unconfirmed = false;
        // The smallest, or else the first, which took no further luck.
        for specimen in chain.last().into_iter().chain(chain.first().filter(|_| chain.len() > 1)) {
            match self.confirm(specimen)? {
                Confirmation::New(witness) => {
                    self.witnesses.push(Witness { is_sampled: true, ..witness });
                    return Ok(());
                }
                Confirmation::Known => break,
                Confirmation::Failed => is_unconfirmed = true,
            }
        }
        self.outcome.unconfirmed_samples += u64::from(is_unconfirmed);
        self.fruitless += if is_unconfirmed { COST_OF_AN_UNCONFIRMED } else { 1 };
        Ok(())
    }

    /// Runs the exhaustive search on the instance alone, which gives it its least depth and has it replayed.
    fn confirm(&self, specimen: &Specimen) -> Result<Confirmation, Stop> {
        let tickets = Tickets::up_to(u64::MAX);
        let mut searcher = Searcher::new(SharedSearch { known: &self.witnesses, wanted: 1, ..self.shared }, &tickets);
        searcher.machine.breadth = 40;
        let mut last = BOUND_OF_A_TRY;
        for depth in 1.. {
            searcher.is_patient = true;
            if let Err(Signal::Stopped(stop)) = searcher.attempt_specimen(depth, WORK_PER_DEPTH, specimen) {
                return Err(stop);
            }
            if let Some((_, witness)) = searcher.found.pop() {
                return Ok(Confirmation::New(witness));
            }
            // A longer derivation may give a function in the conclusion another result.
            if searcher.tally.cases > 0 {
                last = last.min(2 * depth + 10);
            }
            if depth >= last || searcher.tally.unconfirmed > 0 || searcher.machine.work() > WORK_FOR_ALL_DEPTHS {
                break;
            }
        }
        let is_known = searcher.tally.cases > 0 && searcher.tally.is_settled() && !self.witnesses.is_empty();
        Ok(if is_known || searcher.escaped.is_some() { Confirmation::Known } else { Confirmation::Failed })
    }
}

enum Confirmation {
    New(Witness),
    /// It was found before, or it rests on a name that escapes.
    Known,
    Failed,
}
