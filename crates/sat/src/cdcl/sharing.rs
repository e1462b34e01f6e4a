//! What a solver does as one of a team: it trades learned clauses, and says where its search can be divided.

use std::cmp::Reverse;

use smallscope_core::order_by;

use super::Cdcl;
use super::clauses::Header;
use super::reduce::{MIDDLE_GLUE, grace_for};
use super::trail::Value;
use crate::Lit;

const DIVIDERS_TRIED: usize = 300;

/// Learned clauses, which follow from the given ones whatever was assumed.
#[derive(Clone, Default)]
pub(crate) struct Shared {
    lits: Vec<Lit>,
    /// Each clause's length and glue.
    clauses: Vec<(usize, u8)>,
}

impl Shared {
    pub(super) fn offer(&mut self, lits: &[Lit], glue: u8) {
        if glue <= MIDDLE_GLUE {
            self.lits.extend_from_slice(lits);
            self.clauses.push((lits.len(), glue));
        }
    }
}

impl Cdcl {
    /// What has been learned since the last time. From now on more is collected, if `goes_on`.
    pub fn take_shared(&mut self, goes_on: bool) -> Shared {
        std::mem::replace(&mut self.shared, goes_on.then(Shared::default)).unwrap_or_default()
    }

    pub fn import(&mut self, shared: &Shared) {
        self.backtrack(0);
        let mut rest = &shared.lits[..];
        for &(len, glue) in &shared.clauses {
            let lits;
            (lits, rest) = rest.split_at(len);
            if lits.iter().all(|&lit| self.trail.value(lit) != Value::Eliminated) {
                self.store_as(lits, Header { learned: true, glue, grace: grace_for(glue), ..Header::default() });
            }
        }
    }

    /// After a pause: the variable that, both ways round, does most to shorten the learned clauses under the assumptions.
    pub fn busiest_variable(&mut self) -> Option<Lit> {
        let assumed = self.assumptions.len() as u32;
        let is_open = |lit: Lit| match self.trail.value(lit) {
            Value::Unassigned => true,
            Value::Eliminated => false,
            Value::True | Value::False => self.trail.origin(lit).level > assumed,
        };
        let mut weights = vec![0.0_f64; 2 * self.trail.variables()];
        for clause in self.clauses.iter().filter(|&clause| self.clauses.header(clause).learned) {
            let lits = self.clauses.lits(clause);
            if lits.iter().all(|&lit| is_open(lit) || self.trail.value(lit) == Value::False) {
                let open = || lits.iter().filter(|&&lit| is_open(lit));
                let weight = 1.0 / open().count() as f64;
                open().for_each(|lit| weights[lit.code()] += weight);
            }
        }
        let score = |lit: &Lit| (weights[lit.code()] + 0.1) * (weights[(!*lit).code()] + 0.1);
        let variables = (0..self.trail.variables()).map(Lit::positive).filter(|&lit| is_open(lit));
        let mut candidates: Vec<(f64, Lit)> = variables.map(|lit| (score(&lit), lit)).collect();
        order_by(&mut candidates, |candidate| Reverse(candidate.0.to_bits()));
        candidates.truncate(DIVIDERS_TRIED);
        self.backtrack(assumed);
        for (score, lit) in &mut candidates {
            *score *= self.consequences(*lit, &weights) * self.consequences(!*lit, &weights);
        }
        candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    /// The weight of the literals that `lit` makes false.
    fn consequences(&mut self, lit: Lit, weights: &[f64]) -> f64 {
        let level = self.trail.level();
        let start = self.trail.lits().len();
        self.trail.decide(lit);
        self.propagate();
        let weight = self.trail.lits()[start..].iter().map(|&implied| weights[(!implied).code()]).sum();
        self.backtrack(level);
        weight
    }
}

/// For handing a search over to another solver.
#[cfg(feature = "cadical")]
impl Cdcl {
    pub fn variables(&self) -> usize {
        self.trail.variables()
    }

    /// Whether a variable is not eliminated.
    pub fn has_left(&self, lit: Lit) -> bool {
        self.trail.value(lit) != Value::Eliminated
    }

    /// Gives clauses over the variables that are left, whose models are those that extend to a model of all.
    pub fn export(&self, mut take: impl FnMut(&[Lit])) {
        self.trail.up_to(0).iter().for_each(|&unit| take(&[unit]));
        for clause in self.clauses.iter() {
            let header = self.clauses.header(clause);
            if !header.retired && !header.learned {
                take(self.clauses.lits(clause));
            }
        }
    }
}
