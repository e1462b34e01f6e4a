//! The search for counterexamples to a check, by iterative deepening and by sampling beyond it.

mod atlas;
mod beyond;
mod plan;
mod recall;
mod refute;
mod sample;
mod search;
mod shrink;
mod trial;
mod unmet;
mod witness;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use smallscope_core::{Budget, OneWorker, Span, Stop, Workers};

use self::plan::Plan;
pub(crate) use self::recall::Corpus;
pub use self::sample::Sampled;
use self::sample::Sampler;
pub use self::search::Tally;
use self::search::{Searcher, SharedSearch, Tickets};
pub use self::unmet::Unmet;
use self::witness::Witness;
use crate::machine::{Signal, Specimen};
use crate::program::MOST_SAMPLES;
use crate::{Check, Halt, MAX_BOUND, Program, Step};

/// A depth is shared among workers only if the one before it took this much work.
const WORK_WORTH_SHARING: u64 = 20_000;
/// A depth that took less work than this is searched again with more integers and characters.
const WORK_WORTH_WIDENING: u64 = 100_000;
/// Sampling waits for the exhaustive search to do this much work, so that a small counterexample is the smallest.
const WORK_BEFORE_SAMPLING: u64 = 2_000_000;

/// Each variable and its value.
pub type Bindings = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Negation as failure: ground the conclusion's variables, and see it fail.
    #[default]
    Failure,
    /// Negation elimination: besides what `Failure` does, solve the complement of the conclusion.
    Elimination {
        /// Prove `forall` by case analysis too.
        cases: bool,
        /// Merge the complements of each predicate's clauses.
        simplify: bool,
    },
    /// Negation as failure, with no limit on the size of the terms that the hypotheses make.
    AsWritten,
}

/// How many random tries to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    #[default]
    Off,
    /// The more, the more pairs of clauses they cover, and the longer the exhaustive search takes.
    InProportion,
    Tries(u64),
    /// In place of the exhaustive search.
    Only(u64),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub method: Method,
    /// In place of the check's own.
    pub bound: Option<u32>,
    pub counterexamples: usize,
    pub shrink: bool,
    /// Whether counterexamples come with their derivations, which for a large one takes longer than finding it.
    pub explain: bool,
    pub sampling: Sampling,
    /// No further depth is begun once the exhaustive search has done this much work.
    pub most_work: u64,
    pub seed: u64,
    /// Also give the clauses of the complement.
    pub listing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            bound: None,
            counterexamples: 1,
            shrink: true,
            explain: true,
            sampling: Sampling::Off,
            most_work: u64::MAX,
            seed: 0,
            listing: false,
        }
    }
}

impl Options {
    /// The greatest bound that a search will try.
    pub fn bound_of(&self, check: &Check) -> u32 {
        let written = if let Sampling::Only(_) = self.sampling { Some(trial::BOUND_OF_A_TRY) } else { check.bound };
        self.bound.or(written).unwrap_or(MAX_BOUND).min(MAX_BOUND)
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The bound under which it was found or, if it was sampled, the least under which it could be.
    pub depth: u32,
    pub is_sampled: bool,
    pub bindings: Bindings,
    /// The derivations of the hypotheses, one after the other.
    pub hypotheses: Vec<Step>,
    /// The attempts to derive the conclusion.
    pub conclusion: Vec<Step>,
    pub(crate) specimen: Option<Specimen>,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub counterexamples: Vec<Counterexample>,
    /// The number of cases at each depth that was searched to its end, from 1 on.
    pub depths: Vec<u64>,
    /// Of the last such depth.
    pub tally: Tally,
    pub sampled: Sampled,
    /// Sampled instances in which the conclusion seemed to fail, and that the replay did not confirm.
    pub unconfirmed_samples: u64,
    /// Whether time ran out in sampling, after the exhaustive search had reached its bound.
    pub is_sampling_cut_short: bool,
    /// Each clause of the user's that the check can reach, and whether a derivation in those or the sampled cases used it.
    pub coverage: Vec<(Span, bool)>,
    pub listing: Option<String>,
    pub halt: Option<Halt>,
}

/// What the workers have made of one depth.
#[derive(Default)]
struct Round {
    found: Vec<(u64, Witness)>,
    signals: Vec<(u64, Signal)>,
    escaped: Vec<(u64, Witness)>,
    tally: Tally,
    covered: Vec<bool>,
    /// In subtrees, and above them, where every worker does the same.
    own_work: u64,
    common_work: u64,
}

impl Round {
    fn work(&self) -> u64 {
        self.own_work + self.common_work
    }
}

/// The least number of values that an integer is given at a depth, if it is the only one.
fn first_breadth(depth: u32) -> u32 {
    8 + 2 * depth
}

struct Checker<'a> {
    shared: SharedSearch<'a>,
    options: &'a Options,
    workers: &'a dyn Workers,
    /// That which is being searched, or 0 while sampling.
    depth: &'a AtomicU32,
    witnesses: Vec<Witness>,
    /// A measure of the sampled failures that gave no new counterexample.
    fruitless: u32,
    /// For each clause, whether a case of the latest depth used it.
    covered: Vec<bool>,
    outcome: Outcome,
}

impl Program {
    /// `progress` is told the depth, unless it is sampling, and the cases so far, often and from any worker.
    pub fn check(
        &self,
        check: &Check,
        options: &Options,
        budget: &Budget,
        workers: &dyn Workers,
        progress: &(dyn Fn(Option<u32>, u64) + Sync),
    ) -> Outcome {
        let bound = options.bound_of(check);
        let plans = Plan::new(&self.definitions, check, options.method).and_then(|plan| {
            let bound_of_a_try = matches!(options.sampling, Sampling::Only(_)).then_some(bound);
            let samples = !matches!(options.sampling, Sampling::Off | Sampling::Tries(0));
            Ok((plan, samples.then(|| Plan::steered(&self.definitions, check, bound_of_a_try)).transpose()?))
        });
        let (plan, steered) = match plans {
            Ok(plans) => plans,
            Err(fault) => return Outcome { halt: Some(Halt::Refused(fault)), ..Outcome::default() },
        };
        let depth = AtomicU32::new(bound);
        let cases = AtomicU64::new(0);
        let watch = |bytes: usize| {
            progress(Some(depth.load(Ordering::Relaxed)).filter(|&depth| depth > 0), cases.load(Ordering::Relaxed));
            budget.poll().and(budget.hold(bytes.saturating_mul(workers.count())))
        };
        let shared = SharedSearch { plan: &plan, budget, watch: &watch, cases: &cases, known: &[], wanted: 1 };
        let listing = options.listing.then(|| plan.listing()).flatten();
        let outcome = Outcome { listing, ..Outcome::default() };
        let mut checker = Checker {
            shared,
            options,
            workers,
            depth: &depth,
            witnesses: Vec::new(),
            fruitless: 0,
            covered: vec![false; plan.definitions.clauses.len()],
            outcome,
        };
        let mut sampler = steered.as_ref().map(|plan| Sampler::new(SharedSearch { plan, ..shared }, options.seed));
        let bound = if let Sampling::Only(_) = options.sampling { 0 } else { bound };
        let searched = checker.deepen(bound, sampler.as_mut());
        let is_sampled = |clause: usize| sampler.as_ref().is_some_and(|sampler| sampler.uses[clause] > 0);
        let coverage = plan.clauses.iter().filter_map(|&clause| {
            let span = plan.definitions[clause].span.filter(|span| !self.is_built_in(*span))?;
            Some((span, checker.covered[clause.index()] || is_sampled(clause.index())))
        });
        checker.outcome.coverage = coverage.collect();
        checker.outcome.sampled = sampler.map(|sampler| sampler.figures).unwrap_or_default();
        let counterexamples = checker
            .witnesses
            .iter()
            .map(|witness| if options.explain { witness.explain(&plan, budget) } else { witness.unexplained() })
            .collect();
        Outcome { counterexamples, halt: searched.err().and_then(Halt::of), ..checker.outcome }
    }
}

impl Checker<'_> {
    fn has_enough(&self) -> bool {
        self.witnesses.len() >= self.options.counterexamples.max(1)
    }

    /// Searches each depth in turn. A bound may be out of reach, so sampling has its turns between the long ones.
    fn deepen(&mut self, bound: u32, mut sampler: Option<&mut Sampler<'_>>) -> Result<(), Signal> {
        let mut work = 0;
        let mut total = 0;
        for depth in 1..=bound {
            if total >= self.options.most_work {
                break;
            }
            if total >= WORK_BEFORE_SAMPLING
                && let Some(sampler) = sampler.as_deref_mut().filter(|_| self.is_for_sampling())
                && self.sample(sampler, total / 2, 4 * total).map_err(Signal::Stopped)?
            {
                return Ok(());
            }
            self.depth.store(depth, Ordering::Relaxed);
            let Some(round) = self.widen(depth, &mut work)? else { return Ok(()) };
            total += work;
            self.outcome.depths.push(round.tally.cases);
            self.outcome.tally = round.tally;
            self.covered = round.covered;
        }
        match sampler.filter(|_| self.is_for_sampling()).map(|sampler| self.sample(sampler, 0, u64::MAX)) {
            // What was asked for is known, and sampling was only to add to it.
            Some(Err(Stop::Timeout | Stop::Memory)) if bound > 0 => self.outcome.is_sampling_cut_short = true,
            Some(Err(stop)) => return Err(Signal::Stopped(stop)),
            _ => {}
        }
        Ok(())
    }

    /// Once the exhaustive search has found a counterexample, the further ones come in order of depth.
    fn is_for_sampling(&self) -> bool {
        self.witnesses.first().is_none_or(|first| first.is_sampled)
    }

    /// Searches one depth, with ever more samples while that is cheap. `work` is that of the latest search.
    /// Large numbers overflow and take many clauses, so the figures are those of the widest search that was settled.
    fn widen(&mut self, depth: u32, work: &mut u64) -> Result<Option<Round>, Signal> {
        let mut kept: Option<Round> = None;
        let mut breadth = first_breadth(depth);
        loop {
            let workers = if *work < WORK_WORTH_SHARING { &OneWorker } else { self.workers };
            let share = |searcher: &mut Searcher<'_>| {
                searcher.machine.breadth = breadth;
                searcher.share(depth)
            };
            let Some(round) = self.search(workers, &share)? else { return Ok(None) };
            *work = round.work();
            let is_last = !round.tally.is_sampled || *work >= WORK_WORTH_WIDENING || breadth >= MOST_SAMPLES;
            let has_candidates = round.tally.unconfirmed > 0;
            if round.tally.is_settled() || has_candidates || kept.as_ref().is_none_or(|kept| kept.tally.cases == 0) {
                kept = Some(round);
            }
            if is_last {
                return Ok(kept);
            }
            breadth *= 4;
        }
    }

    /// Runs a search until there are enough counterexamples, or else to its end, and then returns its figures.
    fn search(
        &mut self,
        workers: &dyn Workers,
        work: &(dyn Fn(&mut Searcher<'_>) -> Result<(), Signal> + Sync),
    ) -> Result<Option<Round>, Signal> {
        while !self.has_enough() {
            // The first is found by itself, so that the others can differ from what it shrinks to.
            let wanted =
                if self.witnesses.is_empty() { 1 } else { self.options.counterexamples - self.witnesses.len() };
            let mut round = run(SharedSearch { known: &self.witnesses, wanted, ..self.shared }, workers, work);
            let signal = round.signals.drain(..).min_by_key(|(ticket, _)| *ticket);
            round.found.sort_by_key(|(ticket, _)| *ticket);
            let before = self.witnesses.len();
            for (_, witness) in round.found.drain(..) {
                if self.witnesses.len() < before + wanted
                    && self.witnesses.iter().all(|known| known.bindings != witness.bindings)
                {
                    let shrinks = self.witnesses.is_empty() && self.options.shrink;
                    self.witnesses.push(if shrinks { shrink::shrink(self.shared, witness) } else { witness });
                }
            }
            // One that rests on an escaping name says less, so it counts only where the whole search has no other.
            let escaped = round.escaped.drain(..).min_by_key(|(ticket, _)| *ticket);
            if let Some((_, witness)) = escaped.filter(|_| self.witnesses.is_empty() && signal.is_none()) {
                self.witnesses.push(witness);
            } else if self.witnesses.len() < before + wanted {
                return signal.map_or(Ok(Some(round)), |(_, signal)| Err(signal));
            }
        }
        Ok(None)
    }
}

fn run(
    shared: SharedSearch<'_>,
    workers: &dyn Workers,
    work: &(dyn Fn(&mut Searcher<'_>) -> Result<(), Signal> + Sync),
) -> Round {
    let tickets = Tickets::up_to(u64::MAX);
    let covered = vec![false; shared.plan.definitions.clauses.len()];
    let round = Mutex::new(Round { covered, ..Round::default() });
    shared.cases.store(0, Ordering::Relaxed);
    workers.run(workers.count(), &|_| {
        let mut searcher = Searcher::new(shared, &tickets);
        let outcome = work(&mut searcher);
        let mut round = round.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(signal) = outcome {
            tickets.end_at(searcher.ticket);
            round.signals.push((searcher.ticket, signal));
        }
        round.found.append(&mut searcher.found);
        round.escaped.extend(searcher.escaped.take());
        round.tally += Tally { is_sampled: searcher.machine.has_sampled, ..searcher.tally };
        round.own_work += searcher.own_work;
        round.common_work = round.common_work.max(searcher.machine.work() - searcher.own_work);
        round.covered.iter_mut().zip(searcher.machine.coverage()).for_each(|(all, own)| *all |= own);
    });
    round.into_inner().unwrap_or_else(PoisonError::into_inner)
}
