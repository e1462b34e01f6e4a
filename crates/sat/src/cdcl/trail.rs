//! The partial assignment, in the order it was made.
//!
//! Invariant: levels never fall along the trail, and the other literals of a reason were false before the literal that
//! it implies was assigned. Reasons at the root (level 0) are never read, so clauses may move while the trail is there.

use super::clauses::{ClauseRef, Clauses};
use crate::Lit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Unassigned,
    True,
    False,
    /// Both literals of a variable that occurs in no clause any more, and must not be decided.
    Eliminated,
}

/// Why a literal holds. For a binary clause this is the other literal, which saves a visit to the clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reason(u32);

impl Reason {
    pub const DECISION: Self = Self(u32::MAX);

    pub fn binary(other: Lit) -> Self {
        Self((other.code() as u32) << 1 | 1)
    }

    pub fn long(clause: ClauseRef) -> Self {
        Self(clause.0 << 1)
    }

    pub fn clause(self) -> Option<ClauseRef> {
        (self.0 & 1 == 0).then_some(ClauseRef(self.0 >> 1))
    }

    /// The false literals that forced the implied one. `slot` is room for that of a binary clause.
    #[inline]
    pub fn causes<'a>(self, clauses: &'a Clauses, slot: &'a mut Lit) -> &'a [Lit] {
        debug_assert!(self != Self::DECISION);
        match self.clause() {
            Some(clause) => &clauses.lits(clause)[1..],
            None => {
                *slot = Lit::from_code((self.0 >> 1) as usize);
                std::slice::from_ref(slot)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub level: u32,
    pub position: u32,
    pub reason: Reason,
}

#[derive(Clone, Default)]
pub struct Trail {
    /// Indexed by literal.
    values: Vec<Value>,
    /// Indexed by variable; meaningful while it is assigned.
    origins: Vec<Origin>,
    lits: Vec<Lit>,
    /// Where each level above the root starts in `lits`.
    level_starts: Vec<u32>,
    /// How many of `lits` have had their consequences drawn.
    propagated: usize,
}

impl Trail {
    pub fn new_variable(&mut self) -> Lit {
        self.values.extend([Value::Unassigned; 2]);
        self.origins.push(Origin { level: 0, position: 0, reason: Reason::DECISION });
        Lit::positive(self.origins.len() - 1)
    }

    pub fn variables(&self) -> usize {
        self.origins.len()
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    #[inline]
    pub fn value(&self, lit: Lit) -> Value {
        self.values[lit.code()]
    }

    /// The value that no backtracking undoes.
    #[inline]
    pub fn root_value(&self, lit: Lit) -> Value {
        match self.value(lit) {
            Value::True | Value::False if self.origin(lit).level > 0 => Value::Unassigned,
            value => value,
        }
    }

    #[inline]
    pub fn origin(&self, lit: Lit) -> Origin {
        self.origins[lit.variable()]
    }

    pub fn lits(&self) -> &[Lit] {
        &self.lits
    }

    pub fn level(&self) -> u32 {
        self.level_starts.len() as u32
    }

    /// The literals of all levels up to and including `level`.
    pub fn up_to(&self, level: u32) -> &[Lit] {
        self.level_starts.get(level as usize).map_or(&self.lits, |&end| &self.lits[..end as usize])
    }

    /// The first literal of `level`, which is above the root and not empty.
    pub fn decision(&self, level: u32) -> Lit {
        self.lits[self.level_starts[level as usize - 1] as usize]
    }

    pub fn open_level(&mut self) {
        self.level_starts.push(self.lits.len() as u32);
    }

    pub fn decide(&mut self, lit: Lit) {
        self.open_level();
        self.assign(lit, Reason::DECISION);
    }

    #[inline(always)]
    pub fn assign(&mut self, lit: Lit, reason: Reason) {
        debug_assert_eq!(self.value(lit), Value::Unassigned);
        self.origins[lit.variable()] = Origin { level: self.level(), position: self.lits.len() as u32, reason };
        self.values[lit.code()] = Value::True;
        self.values[(!lit).code()] = Value::False;
        self.lits.push(lit);
    }

    #[inline]
    pub fn next_to_propagate(&mut self) -> Option<Lit> {
        let lit = *self.lits.get(self.propagated)?;
        self.propagated += 1;
        Some(lit)
    }

    /// Undoes the levels above `level`, if there are any.
    #[inline]
    pub fn backtrack(&mut self, level: u32, mut unassigned: impl FnMut(Lit)) {
        let Some(&kept) = self.level_starts.get(level as usize) else { return };
        for lit in self.lits.drain(kept as usize..) {
            self.values[lit.code()] = Value::Unassigned;
            self.values[(!lit).code()] = Value::Unassigned;
            unassigned(lit);
        }
        self.level_starts.truncate(level as usize);
        self.propagated = self.propagated.min(kept as usize);
    }

    pub fn eliminate(&mut self, lit: Lit) {
        self.values[lit.code()] = Value::Eliminated;
        self.values[(!lit).code()] = Value::Eliminated;
    }

    pub fn restore(&mut self, lit: Lit) {
        self.values[lit.code()] = Value::Unassigned;
        self.values[(!lit).code()] = Value::Unassigned;
    }
}
