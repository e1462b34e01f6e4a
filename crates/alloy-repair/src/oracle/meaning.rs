//! Compares what two terms mean at the mark, whatever the commands make of that.

use smallscope_alloy::Halt;
use smallscope_alloy::Model;
use smallscope_alloy::model::ExprId;
use smallscope_sat::Lit;

use super::solving::within;
use super::{Focus, Judge};
use crate::pool::{Logic, Pool, Word};
use crate::problem::Problem;
use crate::terms::Term;

const SAMPLES: usize = 24;
const POLLS_FOR_SAMPLES: u64 = 400;
/// Some tens of milliseconds.
const POLLS_FOR_COMPARISON: u64 = 100;

/// What the commands leave to choose at a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Latitude {
    /// Neither always true nor always false would pass: they say what it must mean.
    Specified,
    /// The mark allows behaviour where it has this value. Never to have it would pass, and be no repair.
    Permissive(bool),
}

impl Focus<'_> {
    /// Whether neither constant would pass, though that may leave much open. Known once the pools are seeded.
    pub fn is_bounded_both_ways(&self) -> bool {
        self.fails_if(false) && self.fails_if(true)
    }

    fn fails_if(&self, constant: bool) -> bool {
        self.judges.iter().any(|judge| judge.fails_if_constant[usize::from(constant)])
    }

    /// Known once the pools are seeded.
    pub fn latitude(&self) -> Latitude {
        let has_oracle = !self.unknown.is_empty() && !self.problem.options.oracle.is_empty();
        match (self.fails_if(false), self.fails_if(true)) {
            _ if has_oracle => Latitude::Specified,
            (true, true) if !self.is_open_ended => Latitude::Specified,
            (if_false, if_true) => Latitude::Permissive(!if_false || if_true),
        }
    }

    /// How much of what the given expression allows, in instances that fail no command, a candidate still allows.
    /// It is estimated on a sample, and `None` where there is none.
    pub fn share_kept(&mut self, candidate: Term) -> Result<Option<f32>, Halt> {
        let (Latitude::Permissive(allows), Some(judge)) = (self.latitude(), self.judges.first_mut()) else {
            return Ok(None);
        };
        if judge.harmless.is_none() {
            let given = self.terms.lower(self.original);
            judge.harmless = Some(judge.sample_harmless(self.problem, &self.terms.model, given, allows)?);
        }
        let mut pool = judge.harmless.take().expect("it has just been sampled");
        let cells = [self.original, candidate].map(|term| judge.cells(Some(&mut pool), &self.terms, term));
        let lanes = Word::first(pool.instances_added());
        judge.harmless = Some(pool);
        let [Some(old), Some(new)] = cells else { return Ok(None) };
        let allowed = |word: &Word| word.negated_if(!allows) & lanes;
        let before: u32 = old.iter().map(|old| allowed(old).count()).sum();
        let kept: u32 = old.iter().zip(&new).map(|(old, new)| (allowed(old) & allowed(new)).count()).sum();
        Ok((before > 0).then(|| kept as f32 / before as f32))
    }

    /// Whether no known instance tells two terms apart.
    pub fn seem_alike(&mut self, a: Term, b: Term) -> bool {
        self.cells_of(a, b).is_some_and(|mut cells| cells.all(|(a, b)| a == b))
    }

    /// The values of two terms side by side, in the known instances.
    fn cells_of(&mut self, a: Term, b: Term) -> Option<impl Iterator<Item = (Word, Word)> + use<>> {
        let judge = self.judges.first_mut()?;
        let lanes = Word::first(judge.pool.instances_added());
        let [a, b] = [a, b].map(|term| judge.cells(None, &self.terms, term));
        Some(a?.into_iter().zip(b?).map(move |(a, b)| (a & lanes, b & lanes)))
    }

    /// Whether no instance in the scope tells two terms apart. False if that cannot be shown.
    pub fn are_equivalent(&mut self, a: Term, b: Term) -> Result<bool, Halt> {
        Ok(self.seem_alike(a, b) && self.exceeds(a, b)? == Some(false) && self.exceeds(b, a)? == Some(false))
    }

    /// Whether a candidate allows something that the given expression does not, if that can be told.
    pub fn allows_more(&mut self, candidate: Term) -> Result<Option<bool>, Halt> {
        Ok(match self.latitude() {
            Latitude::Specified => None,
            Latitude::Permissive(true) => self.exceeds(candidate, self.original)?,
            Latitude::Permissive(false) => self.exceeds(self.original, candidate)?,
        })
    }

    /// Whether `a` can be true, or have a tuple, where `b` is not or has not. What shows it joins the pool.
    fn exceeds(&mut self, a: Term, b: Term) -> Result<Option<bool>, Halt> {
        if self.cells_of(a, b).is_some_and(|mut cells| cells.any(|(a, b)| !(a & !b).is_zero())) {
            return Ok(Some(true));
        }
        let [a, b] = [a, b].map(|term| self.terms.lower(term));
        let model = &self.terms.model;
        let Some(judge) = self.judges.first_mut() else { return Ok(None) };
        let (Some(a), Some(b)) = (judge.translate(model, a)?, judge.translate(model, b)?) else { return Ok(None) };
        let circuit = &mut judge.kernels.algebra.circuit;
        let excess: Vec<Lit> = a.cells.iter().zip(&b.cells).map(|(&a, &b)| circuit.and(a, !b)).collect();
        let excess = circuit.any(excess.into_iter().chain([a.doubt, b.doubt]));
        let budget = self.problem.budget.at_most(POLLS_FOR_COMPARISON);
        within(self.problem, judge.find(self.problem, &[excess], &budget))
    }
}

impl Judge {
    fn sample_harmless(
        &mut self,
        problem: &Problem<'_>,
        model: &Model,
        given: ExprId,
        allows: bool,
    ) -> Result<Pool, Halt> {
        let mut pool = Pool::new(self.kernels.fixed.inputs.len());
        let Some(value) = self.translate(model, given)? else { return Ok(pool) };
        let tied = self.tie(&value);
        let is_used = self.kernels.algebra.circuit.any(value.cells.iter().map(|cell| cell.negated_if(!allows)));
        let assumptions = [tied, is_used, !self.violation];
        // Nearly any constraint holds of an instance with an atom or two.
        self.sampler.is_crowded = true;
        let budget = problem.budget.at_most(POLLS_FOR_SAMPLES);
        while pool.instances_added() < SAMPLES
            && let Some(instance) = within(problem, self.draw(problem, &assumptions, &budget))?.flatten()
        {
            pool.add(instance.into_iter());
        }
        self.sampler.is_crowded = false;
        Ok(pool)
    }
}
