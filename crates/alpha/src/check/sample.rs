//! The search beyond the bound: random derivations, and variations of those that cover something rare.
//!
//! Tries are made in rounds. Each depends only on its number and on what was known when its round began, and their
//! results are taken in order, so the search is the same on any number of workers.

use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use smallscope_core::{OneWorker, Stop, Workers};

use super::atlas::{Atlas, Footprint};
use super::search::{Searcher, SharedSearch, Tickets};
use super::trial::{Recipe, Tried};
use crate::machine::Specimen;

const SMALLEST_ROUND: u64 = 32;
const LARGEST_ROUND: u64 = 256;
const ROUND_WORTH_SHARING: u64 = 128;
/// What a try costs besides the work of its machine.
const WORK_PER_TRY: u64 = 100;
/// Of the tries, those that start from no kept case, and those whose derivations are lanky.
const PERCENT_NEW: u32 = 25;
const PERCENT_LANKY: u32 = 50;
/// The clauses that a new derivation is allowed, those for a hole in a kept one, and those for a new lanky one.
const ALLOWANCES: [i32; 8] = [3, 5, 8, 12, 16, 22, 30, 40];
const ALLOWANCES_OF_HOLES: [i32; 8] = [0, 1, 1, 2, 3, 5, 10, 25];
const LANKY_ALLOWANCES: [i32; 8] = [10, 15, 20, 25, 30, 40, 50, 60];
/// Shrinking ends after so many tries without a smaller counterexample.
const PATIENCE_IN_SHRINKING: u32 = 1500;

/// What became of the random tries.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sampled {
    pub tries: u64,
    /// Those that gave a case in which the conclusion holds.
    pub cases: u64,
    /// Those that gave a case in which it was neither proved nor refuted.
    pub undecided: u64,
    /// The most clauses in the derivations of one case.
    pub longest: u32,
    /// How many pairs of clauses the cases covered.
    pub pairs: u64,
}

/// How often something led to a case.
#[derive(Clone, Copy, Default)]
struct Odds {
    tries: u32,
    cases: u32,
}

impl Odds {
    fn note(&mut self, is_case: bool) {
        self.tries = self.tries.saturating_add(1);
        self.cases = self.cases.saturating_add(u32::from(is_case));
    }

    /// In thousandths, and never 0.
    fn rate(self) -> u64 {
        (1000 * (u64::from(self.cases) + 1) / (u64::from(self.tries) + 2)).max(1)
    }
}

/// What a try does with the value that a variable has in a kept case. Only a variable that the others do not
/// determine is worth varying or keeping, and the tries so far tell which those are.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Varied,
    Kept,
    Dropped,
}

struct Record {
    number: u64,
    /// Empty for a new derivation.
    treatments: Vec<Treatment>,
    result: Tried,
    footprint: Footprint,
    generation: u64,
    work: u64,
}

pub(super) struct Sampler<'a> {
    shared: SharedSearch<'a>,
    seed: u64,
    pub atlas: Atlas,
    /// For each variable and each treatment.
    odds: Vec<[Odds; 3]>,
    /// The work that the hypotheses took in all cases.
    generation: u64,
    pub work: u64,
    pub figures: Sampled,
    /// For each clause, how many cases used it.
    pub uses: Vec<u64>,
}

impl<'a> Sampler<'a> {
    /// The plan must be steered.
    pub fn new(shared: SharedSearch<'a>, seed: u64) -> Self {
        Self {
            shared,
            seed: Rng::with_seed(seed).u64(..),
            atlas: Atlas::new(),
            odds: vec![Default::default(); shared.plan.variables.len()],
            generation: 0,
            work: 0,
            figures: Sampled::default(),
            uses: vec![0; shared.plan.definitions.clauses.len()],
        }
    }

    /// Makes some tries, at most `most`. Returns the instances in which the conclusion failed.
    pub fn round(&mut self, most: u64, workers: &dyn Workers) -> Result<Vec<Specimen>, Stop> {
        let count = (self.figures.tries / 8).clamp(SMALLEST_ROUND, LARGEST_ROUND).min(most);
        let workers = if count < ROUND_WORTH_SHARING { &OneWorker } else { workers };
        let tickets = Tickets::up_to(count - 1);
        let results = Mutex::new(Vec::new());
        workers.run(workers.count(), &|_| {
            let mut searcher = Searcher::new(self.shared, &tickets);
            let numbers = std::iter::from_fn(|| tickets.take()).map(|ticket| self.figures.tries + ticket);
            let records: Result<Vec<_>, _> = numbers.map(|number| self.make_try(&mut searcher, number)).collect();
            results.lock().unwrap_or_else(PoisonError::into_inner).push(records);
        });
        let mut records = Vec::new();
        for own in results.into_inner().unwrap_or_else(PoisonError::into_inner) {
            records.extend(own?);
        }
        records.sort_by_key(|record| record.number);
        let failures = records.into_iter().filter_map(|record| self.learn(record)).collect();
        self.atlas.rank();
        Ok(failures)
    }

    /// Some times what a case has taken. Most tries that need more are stuck behind an early choice.
    pub fn work_for_hypotheses(&self) -> u64 {
        let cases = self.figures.cases + self.figures.undecided;
        // Where nothing meets the hypotheses, each try would take all that it is given.
        let attempts = if cases == 0 { self.figures.tries / SMALLEST_ROUND } else { cases };
        4 * (self.generation + 5000) / (attempts + 1) + 500
    }

    fn make_try(&self, searcher: &mut Searcher<'_>, number: u64) -> Result<Record, Stop> {
        let mut random = Rng::with_seed(self.seed ^ number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let machine = &mut searcher.machine;
        machine.random = random.fork();
        machine.swarm = if random.u32(..4) == 0 { 0 } else { random.u64(..) };
        let parent = self.atlas.choose(&mut random).filter(|_| random.u32(..100) >= PERCENT_NEW);
        let treatments = parent.map(|parent| self.treatments(parent, &mut random)).unwrap_or_default();
        let mut given = Specimen::default();
        if let (Some(parent), Some(donor)) = (parent, self.atlas.choose(&mut random)) {
            given = vary(searcher, parent, &treatments, donor, false);
        }
        let is_lanky = random.u32(..100) < PERCENT_LANKY;
        let allowances = match (parent, is_lanky) {
            (Some(_), _) => ALLOWANCES_OF_HOLES,
            (None, false) => ALLOWANCES,
            (None, true) => LANKY_ALLOWANCES,
        };
        let allowance = allowances[random.usize(..allowances.len())];
        searcher.machine.is_lanky = is_lanky;
        let work = self.work_for_hypotheses() * (1 + allowance as u64 / 20);
        let before = searcher.machine.work();
        let trial = searcher.try_case(Recipe { given: &given, allowance, work })?;
        Ok(Record {
            number,
            treatments,
            result: trial.result,
            footprint: Footprint::of(searcher.machine.take_path()),
            generation: trial.generation,
            work: searcher.machine.work() - before,
        })
    }

    /// The specimen has a variable.
    fn treatments(&self, specimen: &Specimen, random: &mut Rng) -> Vec<Treatment> {
        let rate = |variable: usize, treatment: Treatment| self.odds[variable][treatment as usize].rate();
        let weight = |(variable, size): (usize, usize)| size as u64 * rate(variable, Treatment::Varied).pow(2);
        let weights: Vec<u64> = specimen.sizes().enumerate().map(weight).collect();
        let mut point = random.u64(..weights.iter().sum::<u64>());
        let varied = weights.iter().position(|&weight| {
            let is_here = point < weight;
            point = point.saturating_sub(weight);
            is_here
        });
        let treatment = |variable: usize| {
            let kept = rate(variable, Treatment::Kept).pow(3);
            let dropped = rate(variable, Treatment::Dropped).pow(3);
            match varied == Some(variable) {
                true => Treatment::Varied,
                false if random.u64(..kept + dropped) < kept || random.u32(..32) == 0 => Treatment::Kept,
                false => Treatment::Dropped,
            }
        };
        (0..weights.len()).map(treatment).collect()
    }

    /// Returns the instance if the conclusion failed in it.
    fn learn(&mut self, record: Record) -> Option<Specimen> {
        self.figures.tries += 1;
        self.work += record.work + WORK_PER_TRY;
        for (odds, &treatment) in self.odds.iter_mut().zip(&record.treatments) {
            odds[treatment as usize].note(!matches!(record.result, Tried::Unmet));
        }
        match record.result {
            Tried::Unmet => {}
            Tried::Fails(specimen) => return Some(specimen),
            Tried::Undecided => {
                self.generation += record.generation;
                self.figures.undecided += 1;
            }
            Tried::Holds(specimen) => {
                self.generation += record.generation;
                self.figures.cases += 1;
                self.figures.longest = self.figures.longest.max(record.footprint.length);
                let code = &self.shared.plan.compiled.code;
                record.footprint.rules.iter().for_each(|&rule| self.uses[code.clause_of(rule).index()] += 1);
                self.atlas.add(record.footprint, specimen);
                self.figures.pairs = self.atlas.pairs;
            }
        }
        None
    }

    /// Ever smaller instances in which the conclusion fails, from the given one on. There are none if that fails only
    /// for a name that escaped from its clause. Stops, with those so far, if the budget does.
    pub fn shrink(&self, found: Specimen, shrinks: bool) -> Vec<Specimen> {
        let tickets = Tickets::up_to(0);
        let mut searcher = Searcher::new(self.shared, &tickets);
        let mut random = Rng::with_seed(self.seed);
        let work = 4 * self.work_for_hypotheses();
        let failure = |searcher: &mut Searcher<'_>, given: &Specimen, allowance| {
            searcher.try_case(Recipe { given, allowance, work }).map(|trial| match trial.result {
                Tried::Fails(specimen) => Some(specimen),
                _ => None,
            })
        };
        let recurs = |searcher: &mut Searcher<'_>, specimen: &Specimen| {
            [2, 8, 30].into_iter().any(|allowance| matches!(failure(searcher, specimen, allowance), Ok(Some(_))))
        };
        if !recurs(&mut searcher, &found) {
            return Vec::new();
        }
        let size = |specimen: &Specimen| specimen.sizes().sum::<usize>();
        let mut current = found.clone();
        let mut chain = vec![found];
        let mut idle = 0;
        while shrinks && idle < PATIENCE_IN_SHRINKING && size(&current) > 0 {
            idle += 1;
            let treatments = self.treatments(&current, &mut random);
            let given = vary(&mut searcher, &current, &treatments, &current, random.u32(..4) > 0);
            let Ok(outcome) = failure(&mut searcher, &given, random.i32(0..3)) else { break };
            let Some(next) = outcome.filter(|next| size(next) <= size(&current)) else { continue };
            if size(&next) < size(&current) {
                if !recurs(&mut searcher, &next) {
                    continue;
                }
                chain.push(next.clone());
                idle = 0;
            }
            current = next;
        }
        chain
    }
}

fn vary(
    searcher: &mut Searcher<'_>,
    parent: &Specimen,
    treatments: &[Treatment],
    donor: &Specimen,
    shrinks: bool,
) -> Specimen {
    let mut given = parent.keeping(|variable| treatments[variable] != Treatment::Dropped);
    if let Some(variable) = treatments.iter().position(|&treatment| treatment == Treatment::Varied) {
        searcher.machine.vary(&mut given, variable, donor, shrinks);
    }
    given
}
