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
    /// The instance is no less than with two atoms swapped, judged by the first `length` cells that the swap moves.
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
        order_by(&mut relations, |relation| relation.arity);
        let mut predicates = Vec::new();
        for Swap { atom, equal_so_far } in &mut leader.0 {
            let mut moved = Vec::new();
            for relation in &relations {
                if moved.len() < length {
                    self.spend(relation.cells.len())?;
                    moved.extend(self.moved_cells(relation, *atom - 1, *atom).take(length - moved.len()));
                }
            }
            for &(original, swapped) in &moved {
                let no_less = self.circuit.implies(swapped, original);
                predicates.push(self.circuit.implies(*equal_so_far, no_less));
                let no_greater = self.circuit.implies(original, swapped);
                *equal_so_far = self.circuit.and(*equal_so_far, no_greater);
            }
            if moved.len() == length {
                *equal_so_far = Lit::FALSE;
            }
        }
        Ok(self.circuit.all(predicates))
    }

    /// Each cell with the one that it changes places with, the earlier tuple first, in rising order.
    fn moved_cells(&self, relation: &Matrix, a: Atom, b: Atom) -> impl Iterator<Item = (Lit, Lit)> {
        let swap = |atom: Atom| if atom == a || atom == b { a + b - atom } else { atom };
        let images = relation
            .cells
            .iter()
            .map(|cell| (cell.0, self.bounds.tuple(self.bounds.columns(cell.0, relation.arity).map(swap))));
        let mut pairs: Vec<_> =
            images.filter(|(tuple, image)| tuple != image).map(|(x, y)| (x.min(y), x.max(y))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().map(|(tuple, image)| (relation.get(tuple), relation.get(image))).filter(|(x, y)| x != y)
    }
}
