//! The search for counterexamples to a check, by iterative deepening or at random.

mod plan;
mod refute;
mod search;
mod shrink;
mod witness;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use smallscope_core::{Budget, OneWorker, Span, Workers};

use self::plan::Plan;
pub use self::search::Tally;
use self::search::{Searcher, SharedSearch, Tickets};
use self::witness::Witness;
use crate::machine::Signal;
use crate::program::MOST_SAMPLES;
use crate::{Check, Halt, MAX_BOUND, Program, Step};

/// A depth is shared among workers only if the one before it took this much work.
const WORK_WORTH_SHARING: u64 = 20_000;
/// A depth that took less work than this is searched again with more integers and characters.
const WORK_WORTH_WIDENING: u64 = 100_000;
const WORK_PER_RANDOM_TRY: u64 = 2000;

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

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub method: Method,
    /// In place of the check's own.
    pub bound: Option<u32>,
    pub counterexamples: usize,
    pub shrink: bool,
    /// Make this many random tries, in place of the exhaustive search.
    pub random_tries: Option<u64>,
    pub seed: u64,
    /// Also give the clauses of the complement.
    pub listing: bool,
}

impl Default for Options {
    fn default() -> Self {
        let method = Method::default();
        Self { method, bound: None, counterexamples: 1, shrink: true, random_tries: None, seed: 0, listing: false }
    }
}

impl Options {
    /// The greatest bound that a search will try.
    pub fn bound_of(&self, check: &Check) -> u32 {
        // Random search is for what lies beyond the written bound.
        let written = check.bound.map(|bound| if self.random_tries.is_some() { 3 * bound } else { bound });
        self.bound.or(written).unwrap_or(MAX_BOUND).min(MAX_BOUND)
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The bound under which it was found.
    pub depth: u32,
    pub bindings: Bindings,
    /// The derivations of the hypotheses, one after the other.
    pub hypotheses: Vec<Step>,
    /// The attempts to derive the conclusion.
    pub conclusion: Vec<Step>,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub counterexamples: Vec<Counterexample>,
    /// The number of cases at each depth that was searched to its end, from 1 on.
    pub depths: Vec<u64>,
    /// Of the last such depth, or of all random tries if none of them found anything.
    pub tally: Tally,
    /// Each clause of the user's that the check can reach, and whether a derivation in those cases used it.
    pub coverage: Vec<(Span, bool)>,
    pub listing: Option<String>,
    pub halt: Option<Halt>,
}

/// What the workers have made of one depth, or of the random tries.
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
    program: &'a Program,
    shared: SharedSearch<'a>,
    options: &'a Options,
    workers: &'a dyn Workers,
    witnesses: Vec<Witness>,
    outcome: Outcome,
}

impl Program {
    /// `progress` is told the depth and the number of cases so far at that depth, often and from any worker.
    pub fn check(
        &self,
        check: &Check,
        options: &Options,
        budget: &Budget,
        workers: &dyn Workers,
        progress: &(dyn Fn(u32, u64) + Sync),
    ) -> Outcome {
        let bound = options.bound_of(check);
        let plan = match Plan::new(&self.definitions, check, options) {
            Ok(plan) => plan,
            Err(fault) => return Outcome { halt: Some(Halt::Refused(fault)), ..Outcome::default() },
        };
        let depth = AtomicU32::new(bound);
        let cases = AtomicU64::new(0);
        let watch = |bytes: usize| {
            progress(depth.load(Ordering::Relaxed), cases.load(Ordering::Relaxed));
            budget.poll().and(budget.hold(bytes.saturating_mul(workers.count())))
        };
        let shared = SharedSearch { plan: &plan, budget, watch: &watch, cases: &cases, known: &[], wanted: 1 };
        let listing = options.listing.then(|| plan.listing()).flatten();
        let outcome = Outcome { listing, ..Outcome::default() };
        let mut checker = Checker { program: self, shared, options, workers, witnesses: Vec::new(), outcome };
        let searched = match options.random_tries {
            Some(tries) => checker.at_random(tries, bound.max(1)),
            None => checker.deepen(&depth, bound),
        };
        let counterexamples = checker.witnesses.iter().map(|witness| witness.explain(&plan, budget)).collect();
        Outcome { counterexamples, halt: searched.err().and_then(Halt::of), ..checker.outcome }
    }
}

impl Checker<'_> {
    fn deepen(&mut self, current: &AtomicU32, bound: u32) -> Result<(), Signal> {
        let mut work = 0;
        for depth in 1..=bound {
            current.store(depth, Ordering::Relaxed);
            let Some(round) = self.widen(depth, &mut work)? else { break };
            self.outcome.depths.push(round.tally.cases);
            self.record(round);
        }
        Ok(())
    }

    /// Searches one depth, with ever more samples while that is cheap. `work` is that of the latest search.
    /// Large numbers overflow and take many clauses, so the figures are those of the widest search that was settled.
    fn widen(&mut self, depth: u32, work: &mut u64) -> Result<Option<Round>, Signal> {
        let mut kept: Option<Round> = None;
        let mut breadth = first_breadth(depth);
        loop {
            let workers = if *work < WORK_WORTH_SHARING { &OneWorker } else { self.workers };
            let share = |searcher: &mut Searcher<'_>, _: &Tickets| {
                searcher.machine.breadth = breadth;
                searcher.share(depth)
            };
            let Some(round) = self.search(workers, u64::MAX, &share)? else { return Ok(None) };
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

    fn at_random(&mut self, tries: u64, bound: u32) -> Result<(), Signal> {
        let seed = fastrand::Rng::with_seed(self.options.seed).u64(..);
        let round = self.search(self.workers, tries.saturating_sub(1), &|searcher, tickets| {
            searcher.machine.shuffles = true;
            while let Some(ticket) = tickets.take() {
                searcher.ticket = ticket;
                searcher.machine.random = fastrand::Rng::with_seed(seed ^ ticket);
                let bound = searcher.machine.random.u32(bound.div_ceil(3)..=bound);
                searcher.machine.breadth = first_breadth(bound);
                searcher.attempt(bound, WORK_PER_RANDOM_TRY, None)?;
            }
            Ok(())
        })?;
        round.into_iter().for_each(|round| self.record(round));
        Ok(())
    }

    /// Runs a search until there are enough counterexamples, or else to its end, and then returns its figures.
    fn search(
        &mut self,
        workers: &dyn Workers,
        last_ticket: u64,
        work: &(dyn Fn(&mut Searcher<'_>, &Tickets) -> Result<(), Signal> + Sync),
    ) -> Result<Option<Round>, Signal> {
        while self.witnesses.len() < self.options.counterexamples.max(1) {
            // The first is found by itself, so that the others can differ from what it shrinks to.
            let wanted =
                if self.witnesses.is_empty() { 1 } else { self.options.counterexamples - self.witnesses.len() };
            let mut round =
                run(SharedSearch { known: &self.witnesses, wanted, ..self.shared }, workers, last_ticket, work);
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

    fn record(&mut self, round: Round) {
        let outcome = &mut self.outcome;
        let definitions = &self.shared.plan.definitions;
        outcome.tally = round.tally;
        let clauses = self
            .shared
            .plan
            .clauses
            .iter()
            .filter_map(|&clause| Some((definitions[clause].span?, round.covered[clause.index()])));
        outcome.coverage = clauses.filter(|(span, _)| !self.program.is_built_in(*span)).collect();
    }
}

fn run(
    shared: SharedSearch<'_>,
    workers: &dyn Workers,
    last_ticket: u64,
    work: &(dyn Fn(&mut Searcher<'_>, &Tickets) -> Result<(), Signal> + Sync),
) -> Round {
    let tickets = Tickets::up_to(last_ticket);
    let covered = vec![false; shared.plan.definitions.clauses.len()];
    let round = Mutex::new(Round { covered, ..Round::default() });
    shared.cases.store(0, Ordering::Relaxed);
    workers.run(workers.count(), &|_| {
        let mut searcher = Searcher::new(shared, &tickets);
        let outcome = work(&mut searcher, &tickets);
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
