//! The clauses of eliminated variables: they give those variables values in a model, and come back when a later clause,
//! assumption or hint mentions one (Fazekas, Biere and Scholl, SAT 2019).
//!
//! Invariant: the clauses of a record mention no variable whose record is earlier and not restored.

use std::ops::Range;

use super::Cdcl;
use super::trail::Value;
use crate::Lit;

#[derive(Clone)]
struct Record {
    /// Made true only if a clause needs it.
    pivot: Lit,
    /// In `words`: the clauses with `pivot` up to `middle`, then those with its negation.
    range: Range<usize>,
    middle: usize,
    restored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Present,
    Eliminated {
        record: u32,
    },
    /// Was restored, assumed or hinted at. The caller is likely to mention it again, so it stays.
    Pinned,
}

#[derive(Clone, Default)]
pub struct Eliminated {
    records: Vec<Record>,
    /// Each clause's other literals, then its literal of the eliminated variable, which so ends it.
    words: Vec<Lit>,
    /// Indexed by variable.
    statuses: Vec<Status>,
    count: usize,
}

impl Eliminated {
    pub fn grow(&mut self, variables: usize) {
        self.statuses.resize(variables, Status::Present);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn pin(&mut self, lit: Lit) {
        self.statuses[lit.variable()] = Status::Pinned;
    }

    pub fn may_eliminate(&self, variable: usize) -> bool {
        self.statuses[variable] == Status::Present
    }

    /// `sides` are all clauses with `pivot`, and all with its negation.
    pub fn record<'a>(&mut self, pivot: Lit, sides: [impl Iterator<Item = &'a [Lit]>; 2]) {
        let start = self.words.len();
        let mut ends = [start; 2];
        for ((side, lit), end) in sides.into_iter().zip([pivot, !pivot]).zip(&mut ends) {
            for clause in side {
                self.words.extend(clause.iter().filter(|&&other| other != lit));
                self.words.push(lit);
            }
            *end = self.words.len();
        }
        self.statuses[pivot.variable()] = Status::Eliminated { record: self.records.len() as u32 };
        self.records.push(Record { pivot, range: start..ends[1], middle: ends[0], restored: false });
        self.count += 1;
    }

    /// Gives a value to each eliminated variable in `model`, which is indexed by literal.
    pub fn extend(&self, model: &mut [Value]) {
        for record in self.records.iter().rev().filter(|record| !record.restored) {
            let mut clauses = self.words[record.range.start..record.middle].split_inclusive(|&lit| lit == record.pivot);
            let needed = clauses.any(|clause| clause.iter().all(|lit| model[lit.code()] != Value::True));
            let holds = if needed { record.pivot } else { !record.pivot };
            model[holds.code()] = Value::True;
            model[(!holds).code()] = Value::False;
        }
    }

    /// Moves the clauses of `lit`'s variable to `clauses`, if it is eliminated.
    fn take(&mut self, lit: Lit, clauses: &mut Vec<Vec<Lit>>) {
        let Status::Eliminated { record } = self.statuses[lit.variable()] else { return };
        let record = &mut self.records[record as usize];
        record.restored = true;
        let words = &self.words[record.range.clone()];
        clauses.extend(words.split_inclusive(|other| other.variable() == lit.variable()).map(<[Lit]>::to_vec));
        self.pin(lit);
        self.count -= 1;
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<Lit>() + self.records.capacity() * size_of::<Record>()
    }
}

impl Cdcl {
    /// Brings back the eliminated variables of `lits`, and those that their clauses mention in turn.
    #[inline]
    pub(super) fn restore(&mut self, lits: &[Lit]) {
        if self.eliminated.count == 0 {
            return;
        }
        let mut clauses = Vec::new();
        self.reopen(lits, &mut clauses);
        while let Some(clause) = clauses.pop() {
            self.reopen(&clause, &mut clauses);
            self.store(&clause);
        }
    }

    fn reopen(&mut self, lits: &[Lit], clauses: &mut Vec<Vec<Lit>>) {
        for &lit in lits {
            if self.trail.value(lit) == Value::Eliminated {
                self.eliminated.take(lit, clauses);
                self.trail.restore(lit);
                self.branching.unassigned(lit);
            }
        }
    }
}
