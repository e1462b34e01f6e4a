//! BeAFix's search: every combination of up to `depth` mutations per mark, fewest mutations first.
//!
//! Marks are settled one after another, with the later ones unknown meanwhile. A candidate that fails whatever those
//! become goes no further, which is both partial-repair and variabilization pruning. The answer is the first repair
//! in a fixed order, so neither the pruning, the pool nor the number of workers changes it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};

use crate::edits::{Operator, Walk};
use crate::oracle::Focus;
use crate::problem::{Component, Problem};
use crate::splice::{self, Patch, Step};
use crate::{Progress, Strategy};

/// Random instances cost less than counterexamples, and refute most candidates.
const SEEDS: usize = 32;

/// Takes the model with a candidate installed, and the operators that made the candidate.
type Then<'t, T> = dyn Fn(&Model, &[Operator]) -> Result<Option<T>, Halt> + Sync + 't;

/// The mutants of one mark. Each worker has a pool and a solver of its own.
struct Mutants<'a> {
    problem: &'a Problem<'a>,
    model: &'a Model,
    mark: MarkId,
    unknown: &'a [MarkId],
    searchers: Vec<Mutex<Option<(Focus<'a>, Walk)>>>,
}

impl<'a> Mutants<'a> {
    fn new(problem: &'a Problem<'a>, model: &'a Model, mark: MarkId, unknown: &'a [MarkId]) -> Self {
        let searchers = (0..problem.workers.count().max(1)).map(|_| Mutex::new(None)).collect();
        Self { problem, model, mark, unknown, searchers }
    }

    /// What `then` makes of the first mutant at a level that passes and of which it makes anything.
    fn first<T: Send>(&self, level: u32, is_parallel: bool, then: &Then<'_, T>) -> Result<Option<T>, Halt> {
        let next = AtomicUsize::new(0);
        let earliest = AtomicUsize::new(usize::MAX);
        let outcomes = Mutex::new(Vec::new());
        let work = |worker: usize| {
            let mut branch = 0;
            if let Some(outcome) = self.work(worker, level, (&next, &earliest, &mut branch), then).transpose() {
                earliest.fetch_min(branch, Ordering::Relaxed);
                outcomes.lock().unwrap_or_else(PoisonError::into_inner).push((branch, outcome));
            }
        };
        if is_parallel {
            self.problem.workers.run(self.searchers.len(), &work)
        } else {
            work(0)
        }
        let outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A repair is still worth having if an earlier branch was cut short.
        outcomes
            .into_iter()
            .min_by_key(|(branch, outcome)| (outcome.is_err(), *branch))
            .map(|found| found.1)
            .transpose()
    }

    fn work<T>(
        &self,
        worker: usize,
        level: u32,
        (next, earliest, branch): (&AtomicUsize, &AtomicUsize, &mut usize),
        then: &Then<'_, T>,
    ) -> Result<Option<T>, Halt> {
        let mut slot = self.searchers[worker].lock().unwrap_or_else(PoisonError::into_inner);
        let (focus, walk) = match &mut *slot {
            Some(searcher) => searcher,
            empty => {
                let mut focus = Focus::new(self.problem, self.model, self.mark, self.unknown)?;
                let walk = Walk::new(&mut focus, Strategy::Beafix, self.problem.options.pruning)?;
                empty.insert((focus, walk))
            }
        };
        if level > 0 {
            focus.seed(SEEDS)?;
        }
        walk.begin_pass();
        let branches = walk.branch_count(level);
        loop {
            *branch = next.fetch_add(1, Ordering::Relaxed);
            if *branch >= branches.min(earliest.load(Ordering::Relaxed)) {
                return Ok(None);
            }
            let index = *branch;
            let outcome = walk.branch(focus, level, index, &mut |focus, candidate, operators| {
                if focus.count()? {
                    if earliest.load(Ordering::Relaxed) < index {
                        return Ok(ControlFlow::Break(None));
                    }
                    let fraction = index as f64 / branches as f64;
                    self.problem
                        .show_progress(|candidates| Progress::of(focus, candidate, operators, fraction, candidates));
                }
                let passes = !focus.refutes(candidate) && focus.accepts(candidate, operators)?;
                let found = if passes { then(&focus.terms.model, operators)? } else { None };
                Ok(found.map_or(ControlFlow::Continue(()), |found| ControlFlow::Break(Some(found))))
            })?;
            if let ControlFlow::Break(found) = outcome {
                return Ok(found);
            }
        }
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    component: &'a Component,
    depth: u32,
    /// For each mark, the fewest mutations that it needs.
    least: Vec<u32>,
}

impl Search<'_> {
    /// Shares exactly `total` mutations among the marks that `settled` does not cover.
    fn share(
        &self,
        mutants: &Mutants<'_>,
        settled: &[Step],
        total: u32,
        may_fork: bool,
    ) -> Result<Option<Patch>, Halt> {
        let later = &self.least[settled.len() + 1..];
        let rest_range = later.iter().sum()..=self.depth.saturating_mul(later.len() as u32);
        for level in self.least[settled.len()]..=self.depth.min(total) {
            if !rest_range.contains(&(total - level)) {
                continue;
            }
            let forks = may_fork && level > 1;
            let found = mutants.first(level, forks, &|model, operators| {
                let steps = [settled, &[Step { mark: mutants.mark, operators: operators.to_vec() }]].concat();
                match mutants.unknown.split_first() {
                    None => splice::checked(self.problem, model, &steps, &self.component.commands),
                    Some((&mark, unknown)) => self.share(
                        &Mutants::new(self.problem, model, mark, unknown),
                        &steps,
                        total - level,
                        may_fork && !forks,
                    ),
                }
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The least level at which a mark has a mutant that may pass, whatever the other marks become.
    fn least_level(&self, mark: MarkId) -> Result<Option<u32>, Halt> {
        let others: Vec<MarkId> = self.component.marks.iter().copied().filter(|&other| other != mark).collect();
        let mutants = Mutants::new(self.problem, self.problem.given, mark, &others);
        for level in 0..=self.depth {
            if mutants.first(level, level > 1, &|_, _| Ok(Some(())))?.is_some() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}

/// `None` means that no combination within the depth is a repair.
pub(crate) fn breadth_first(problem: &Problem<'_>, component: &Component, depth: u32) -> Result<Option<Patch>, Halt> {
    let marks = &component.marks;
    let mut search = Search { problem, component, depth, least: vec![0; marks.len()] };
    if problem.options.pruning && marks.len() > 1 {
        for (index, &mark) in marks.iter().enumerate() {
            let Some(level) = search.least_level(mark)? else { return Ok(None) };
            search.least[index] = level;
        }
    }
    let mutants = Mutants::new(problem, problem.given, marks[0], &marks[1..]);
    for total in search.least.iter().sum::<u32>().max(1)..=depth.saturating_mul(marks.len() as u32) {
        problem.budget.poll()?;
        if let Some(patch) = search.share(&mutants, &[], total, true)? {
            return Ok(Some(patch));
        }
    }
    Ok(None)
}
