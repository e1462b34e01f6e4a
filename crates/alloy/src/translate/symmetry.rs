//! Partial lex-leader predicates (Crawford, Ginsberg, Luks and Roy, 1996; Shlyakhter, 2007).
//!
//! Of each instance's renamings the lexicographically greatest satisfies them all, because every predicate reads the
//! cells in one order. So they never change a verdict, but they leave some isomorphic instances.

use std::sync::Arc;

use smallscope_core::{Stop, order_by};
use smallscope_sat::Lit;

use super::Algebra;
use super::value::Matrix;
use crate::Atom;

/// For neighbouring interchangeable atoms: how far the instance has been compared with the one that has them swapped.
pub(crate) struct LexLeader(Vec<Swap>);

struct Swap {
    /// It changes places with the atom before it.
    atom: Atom,
    equal_so_far: Lit,
}

impl Algebra {
    /// The instance is no less than with two atoms swapped, judged by the first `length` choices that the swap
    /// moves. A choice is a cell, or a row that has at most one.
    /// `witnesses` must belong to quantifiers that every instance satisfies.
    pub fn break_symmetry(&mut self, witnesses: &[&Matrix], length: usize) -> Result<Lit, Stop> {
        let declared = self.present.sigs.iter().skip(1).chain(self.present.fields.iter().flatten());
        let relations = declared.cloned().chain(witnesses.iter().map(|&witness| witness.clone().into())).collect();
        self.compare_further(&mut self.lex_leader(), relations, length)
    }

    pub(crate) fn lex_leader(&self) -> LexLeader {
        let atoms = self.symmetric.iter().flat_map(|class| class.clone().skip(1));
        LexLeader(atoms.map(|atom| Swap { atom, equal_so_far: Lit::TRUE }).collect())
    }

    /// Goes on with the comparison over `relations`. A comparison that `length` cuts short ends for good.
    pub(crate) fn compare_further(
        &mut self,
        leader: &mut LexLeader,
        mut relations: Vec<Arc<Matrix>>,
        length: usize,
    ) -> Result<Lit, Stop> {
        order_by(&mut relations, |relation| (relation.arity, !self.points_at_few(relation)));
        let mut predicates = Vec::new();
        for Swap { atom, equal_so_far } in &mut leader.0 {
            let mut moved = Vec::new();
            let mut choices = 0;
            for relation in &relations {
                if choices < length {
                    self.spend(relation.cells.len())?;
                    let cells = self.moved_cells(relation, *atom - 1, *atom);
                    let shift = if relation.functional { self.bounds.column_bits } else { 0 };
                    for choice in cells.chunk_by(|a, b| a.0 >> shift == b.0 >> shift).take(length - choices) {
                        moved.extend(choice.iter().map(|cell| cell.1));
                        choices += 1;
                    }
                }
            }
            for &(original, swapped) in &moved {
                let no_less = self.circuit.implies(swapped, original);
                predicates.push(self.circuit.implies(*equal_so_far, no_less));
                let no_greater = self.circuit.implies(original, swapped);
                *equal_so_far = self.circuit.and(*equal_so_far, no_greater);
            }
            if choices == length {
                *equal_so_far = Lit::FALSE;
            }
        }
        Ok(self.circuit.all(predicates))
    }

    /// Whether it is a function into more interchangeable atoms than it has rows. Comparing it first confines its values
    /// to the first few of them.
    fn points_at_few(&self, relation: &Matrix) -> bool {
        let bits = self.bounds.column_bits;
        let rows = || relation.cells.chunk_by(|a, b| a.0 >> bits == b.0 >> bits);
        let is_interchangeable = |cell: &&(u64, Lit)| {
            let atom = (cell.0 & ((1 << bits) - 1)) as Atom;
            self.symmetric.iter().any(|class| class.contains(&atom))
        };
        relation.functional
            && rows().next().is_some_and(|row| row.iter().filter(is_interchangeable).count() > rows().count())
    }

    /// Each cell with the one that it changes places with, the earlier tuple first, in rising order of that.
    fn moved_cells(&self, relation: &Matrix, a: Atom, b: Atom) -> Vec<(u64, (Lit, Lit))> {
        let swap = |atom: Atom| if atom == a || atom == b { a + b - atom } else { atom };
        let images = relation
            .cells
            .iter()
            .map(|cell| (cell.0, self.bounds.tuple(self.bounds.columns(cell.0, relation.arity).map(swap))));
        let mut pairs: Vec<_> =
            images.filter(|(tuple, image)| tuple != image).map(|(x, y)| (x.min(y), x.max(y))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let cells = pairs.into_iter().map(|(tuple, image)| (tuple, (relation.get(tuple), relation.get(image))));
        cells.filter(|(_, (x, y))| x != y).collect()
    }
}
