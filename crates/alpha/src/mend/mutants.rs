//! Whether the checks would notice a slip.

use smallscope_core::{Budget, OneWorker, Span, Stop, Workers, in_parallel};

use super::{Change, Original, Standing, lost_query, slips};
use crate::program::Reach;
use crate::{Check, Input, Options, Program, Sampling};

/// What the exhaustive search of one check may take on one mutant: some milliseconds.
const WORK_PER_MUTANT: u64 = 100_000;
/// What a check may take on the program itself. A mutant that takes some times that has a loop, and is noticed.
const POLLS_PER_CHECK: u64 = 3000;
const POLLS_PER_TRY: u64 = 8;
const SLOWDOWN: u64 = 2;

/// What became of a mutant. Checks and queries go by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// The check fails, or is no longer decided in time.
    KilledByCheck(usize),
    /// The query has lost its answer.
    KilledByQuery(usize),
    Survived,
    /// The budget ran out first.
    Untried(Stop),
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Mutant {
    pub change: Change,
    pub fate: Fate,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Mutation {
    /// The checks that do not pass on the program itself, and so kill nothing.
    pub useless: Vec<String>,
    /// In the order of the text.
    pub mutants: Vec<Mutant>,
}

impl Program {
    /// `input` is what the program was read from, and keeps the syntax. Each check gets `tries` random tries on each
    /// mutant. `progress` is told how many mutants there are, and how many of them have been tried.
    pub fn mutate(
        &self,
        input: &Input<'_>,
        (tries, seed): (u64, u64),
        budget: &Budget,
        workers: &dyn Workers,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Mutation, Stop> {
        let sampling = Sampling::Tries(tries);
        let options =
            Options { sampling, most_work: WORK_PER_MUTANT, shrink: false, explain: false, seed, ..Options::default() };
        let polls = SLOWDOWN * (POLLS_PER_CHECK + POLLS_PER_TRY * tries);
        let passes = |program: &Program, check: &Check, polls: u64| match program.examine(
            check,
            &options,
            &budget.at_most(polls),
            &OneWorker,
        ) {
            Err(Stop::Timeout) => budget.poll().map(|()| false),
            examined => examined.map(|(standing, _)| standing == Standing::Passes),
        };
        let mut useless = Vec::new();
        // For each check, the clauses that it can notice a slip in.
        let mut reaches: Vec<Vec<Span>> = Vec::new();
        for check in self.checks() {
            let goals = check.property.hypotheses.iter().chain([&check.property.conclusion]);
            let mut clauses = Reach::of(&self.definitions, goals).clauses(&self.definitions);
            if !passes(self, check, polls / SLOWDOWN)? {
                useless.push(check.name.clone());
                clauses.clear();
            }
            reaches.push(clauses.into_iter().filter_map(|clause| self.definitions[clause].span).collect());
        }
        let mut changes: Vec<Change> = self.written.grammars.iter().flat_map(slips::dropped_frames).collect();
        for clause in &self.written.clauses {
            budget.poll().and(budget.hold(changes.len() * 8 * size_of::<Change>()))?;
            changes.extend(slips::mistakes(&self.definitions, clause, &self.sources[clause.span.file].text));
        }
        changes.sort_by_key(|change| (change.clause.file, change.clause.start));

        let original = Original::new(self, input);
        let answers = self.first_answers(budget);
        let fate = |change: &Change| -> Result<Option<Fate>, Stop> {
            budget.poll()?;
            let Some(mutant) = original.with(change) else { return Ok(None) };
            for (index, check) in
                mutant.checks().enumerate().filter(|(index, _)| reaches[*index].contains(&change.clause))
            {
                if !passes(&mutant, check, polls)? {
                    return Ok(Some(Fate::KilledByCheck(index)));
                }
            }
            let lost = lost_query(&answers, &mutant.first_answers(budget));
            budget.poll().map(|()| Some(lost.map_or(Fate::Survived, Fate::KilledByQuery)))
        };
        let fates = in_parallel(workers, 0..changes.len(), |index| {
            progress(changes.len(), index);
            fate(&changes[index]).unwrap_or_else(|stop| Some(Fate::Untried(stop)))
        });
        let mutants = changes.into_iter().zip(fates).filter_map(|(change, fate)| Some(Mutant { change, fate: fate? }));
        Ok(Mutation { useless, mutants: mutants.collect() })
    }
}
