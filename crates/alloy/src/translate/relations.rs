//! The relational operators on sparse matrices, after Kodkod (Torlak and Jackson, 2007).

use std::cmp::Ordering;
use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Multiplicity, Quantifier};
use smallscope_core::Stop;
use smallscope_sat::Lit;

use super::Algebra;
use super::value::{Bound, Matrix};

/// Every tuple of either matrix, with its condition in each.
fn aligned<'a>(left: &'a Matrix, right: &'a Matrix) -> impl Iterator<Item = (u64, Lit, Lit)> + 'a {
    let mut left = left.cells.iter().peekable();
    let mut right = right.cells.iter().peekable();
    std::iter::from_fn(move || {
        let tuple = |cell: Option<&&(u64, Lit)>| cell.map_or(u64::MAX, |cell| cell.0);
        match tuple(left.peek()).cmp(&tuple(right.peek())) {
            Ordering::Less => left.next().map(|&(tuple, lit)| (tuple, lit, Lit::FALSE)),
            Ordering::Greater => right.next().map(|&(tuple, lit)| (tuple, Lit::FALSE, lit)),
            Ordering::Equal => left.next().zip(right.next()).map(|(a, b)| (a.0, a.1, b.1)),
        }
    })
}

fn low_bits(tuple: u64, bits: u32) -> u64 {
    tuple & ((1 << bits) - 1)
}

impl Algebra {
    fn bits_of(&self, columns: usize) -> u32 {
        columns as u32 * self.bounds.column_bits
    }

    pub(super) fn union(&mut self, left: &Matrix, right: &Matrix) -> Matrix {
        Matrix::new(left.arity, aligned(left, right).map(|(tuple, a, b)| (tuple, self.circuit.or(a, b))))
    }

    pub(super) fn intersection(&mut self, left: &Matrix, right: &Matrix) -> Matrix {
        let (few, many) = if left.cells.len() <= right.cells.len() { (left, right) } else { (right, left) };
        Matrix::new(few.arity, few.cells.iter().map(|&(tuple, lit)| (tuple, self.circuit.and(lit, many.get(tuple)))))
    }

    pub(super) fn difference(&mut self, left: &Matrix, right: &Matrix) -> Matrix {
        Matrix::new(
            left.arity,
            left.cells.iter().map(|&(tuple, lit)| (tuple, self.circuit.and(lit, !right.get(tuple)))),
        )
    }

    pub(super) fn choose(&mut self, condition: Lit, then: &Matrix, otherwise: &Matrix) -> Matrix {
        let cells = aligned(then, otherwise).map(|(tuple, a, b)| (tuple, self.circuit.if_else(condition, a, b)));
        Matrix { functional: then.functional && otherwise.functional, ..Matrix::new(then.arity, cells) }
    }

    pub(super) fn overridden(&mut self, left: &Matrix, right: &Matrix) -> Matrix {
        let shift = self.bits_of(left.arity - 1);
        let mut kept = Vec::new();
        for row in left.cells.chunk_by(|a, b| a.0 >> shift == b.0 >> shift) {
            let replaced = self.circuit.any(right.starting_with(row[0].0 >> shift, shift).iter().map(|cell| cell.1));
            kept.extend(row.iter().map(|&(tuple, lit)| (tuple, self.circuit.and(lit, !replaced))));
        }
        self.union(&Matrix::new(left.arity, kept), right)
    }

    /// Keeps the tuples whose first atom, or last, is in `set`.
    pub(super) fn restricted(&mut self, relation: &Matrix, set: &Matrix, last: bool) -> Matrix {
        let shift = self.bits_of(if last { 0 } else { relation.arity - 1 });
        let bits = self.bits_of(1);
        let cells = relation.cells.iter();
        let cells = cells.map(|&(tuple, lit)| (tuple, self.circuit.and(lit, set.get(low_bits(tuple >> shift, bits)))));
        Matrix { functional: relation.functional, ..Matrix::new(relation.arity, cells) }
    }

    pub(super) fn product(&mut self, left: &Matrix, right: &Matrix) -> Result<Matrix, Stop> {
        self.reserve(left.cells.len().saturating_mul(right.cells.len()))?;
        let shift = self.bits_of(right.arity);
        let mut cells = Vec::with_capacity(left.cells.len() * right.cells.len());
        for &(first, a) in &left.cells {
            self.spend(right.cells.len())?;
            cells.extend(right.cells.iter().map(|&(second, b)| (first << shift | second, self.circuit.and(a, b))));
        }
        Ok(Matrix::new(left.arity + right.arity, cells))
    }

    pub(super) fn join(&mut self, left: &Matrix, right: &Matrix) -> Result<Matrix, Stop> {
        let link_bits = self.bits_of(1);
        let suffix_bits = self.bits_of(right.arity - 1);
        let mut cells = Vec::new();
        let mut ways = Vec::new();
        let mut cases = Vec::new();
        let is_right_chooser = !left.functional && right.arity == 1 && right.functional;
        let is_choice = self.trusts_declarations && (left.functional || is_right_chooser);
        for row in left.cells.chunk_by(|a, b| a.0 >> link_bits == b.0 >> link_bits) {
            ways.clear();
            for &(tuple, a) in row {
                let onward = right.starting_with(low_bits(tuple, link_bits), suffix_bits);
                ways.extend(
                    onward.iter().map(|&(tuple, b)| {
                        (low_bits(tuple, suffix_bits), if is_right_chooser { (b, a) } else { (a, b) })
                    }),
                );
            }
            self.spend(ways.len())?;
            if row.len() > 1 {
                ways.sort_unstable_by_key(|way| way.0);
            }
            let prefix = row[0].0 >> link_bits << suffix_bits;
            for alike in ways.chunk_by(|a, b| a.0 == b.0) {
                cases.clear();
                cases.extend(alike.iter().map(|way| way.1));
                cells.push((
                    prefix | alike[0].0,
                    if is_choice { self.circuit.select(&cases) } else { self.circuit.any_pair(&cases) },
                ));
            }
        }
        let mut joined = Matrix::new(left.arity + right.arity - 2, cells);
        joined.functional |= left.functional && right.functional && right.arity > 1;
        self.note_join(left, right, &joined);
        Ok(joined)
    }

    pub(super) fn transpose(&self, relation: &Matrix) -> Matrix {
        let bits = self.bits_of(1);
        let swapped = relation.cells.iter().map(|&(tuple, lit)| (low_bits(tuple, bits) << bits | tuple >> bits, lit));
        let mut cells: Vec<_> = swapped.collect();
        cells.sort_unstable();
        Matrix::new(2, cells)
    }

    /// Warshall's algorithm over the atoms that the relation touches.
    pub(super) fn closure(&mut self, relation: &Matrix) -> Result<Matrix, Stop> {
        let bits = self.bits_of(1);
        let mut atoms: Vec<u64> =
            relation.cells.iter().flat_map(|cell| [cell.0 >> bits, low_bits(cell.0, bits)]).collect();
        atoms.sort_unstable();
        atoms.dedup();
        let size = atoms.len();
        self.reserve(size.saturating_mul(size))?;
        let tuple = |index: usize| atoms[index / size] << bits | atoms[index % size];
        let mut paths: Vec<Lit> = (0..size * size).map(|index| relation.get(tuple(index))).collect();
        for via in 0..size {
            for from in (0..size).filter(|&from| from != via) {
                let first_leg = paths[from * size + via];
                if first_leg == Lit::FALSE {
                    continue;
                }
                self.spend(size)?;
                for to in (0..size).filter(|&to| to != via) {
                    let detour = self.circuit.and(first_leg, paths[via * size + to]);
                    paths[from * size + to] = self.circuit.or(paths[from * size + to], detour);
                }
            }
        }
        Ok(Matrix::new(2, paths.into_iter().enumerate().map(|(index, lit)| (tuple(index), lit))))
    }

    pub(super) fn subset(&mut self, left: &Matrix, right: &Matrix) -> Lit {
        if self.trusts_declarations && left.arity == 1 && left.functional {
            let outside: Vec<_> = left.cells.iter().map(|&(atom, lit)| (lit, !right.get(atom))).collect();
            return !self.circuit.select(&outside);
        }
        let each: Vec<Lit> =
            left.cells.iter().map(|&(tuple, lit)| self.circuit.implies(lit, right.get(tuple))).collect();
        self.circuit.all(each)
    }

    pub(super) fn equal(&mut self, left: &Matrix, right: &Matrix) -> Lit {
        let forward = self.subset(left, right);
        let backward = self.subset(right, left);
        self.circuit.and(forward, backward)
    }

    pub(super) fn disjoint(&mut self, relations: &[Arc<Matrix>]) -> Lit {
        let mut cells: Vec<(u64, Lit)> = relations.iter().flat_map(|relation| &relation.cells).copied().collect();
        cells.sort_by_key(|cell| cell.0);
        let alike = cells.chunk_by(|a, b| a.0 == b.0).map(|alike| alike.iter().map(|cell| cell.1).collect::<Vec<_>>());
        let each: Vec<Lit> = alike.map(|lits| self.circuit.at_most_one(&lits)).collect();
        self.circuit.all(each)
    }

    /// Whether as many of `lits` hold as the word says.
    pub(crate) fn counted(&mut self, word: Quantifier, lits: &[Lit]) -> Lit {
        match word {
            Quantifier::All => self.circuit.all(lits.iter().copied()),
            Quantifier::No => !self.circuit.any(lits.iter().copied()),
            Quantifier::Some => self.circuit.any(lits.iter().copied()),
            Quantifier::Lone => self.circuit.at_most_one(lits),
            Quantifier::One => {
                let some = self.counted(Quantifier::Some, lits);
                let lone = self.counted(Quantifier::Lone, lits);
                self.circuit.and(some, lone)
            }
        }
    }

    fn has_multiplicity(&mut self, relation: &Matrix, multiplicity: Multiplicity) -> Lit {
        multiplicity.test().map_or(Lit::TRUE, |word| self.counted(word, &relation.lits().collect::<Vec<_>>()))
    }

    /// The tuples that a bound allows.
    pub(super) fn extent(&mut self, bound: &Bound) -> Result<Arc<Matrix>, Stop> {
        match bound {
            Bound::Plain(matrix) => Ok(matrix.clone()),
            Bound::Counted(_, inner) | Bound::Sequence(inner) => self.extent(inner),
            Bound::Arrow(left, _, _, right) => {
                let left = self.extent(left)?;
                let right = self.extent(right)?;
                Ok(self.product(&left, &right)?.into())
            }
        }
    }

    pub(super) fn within(&mut self, relation: &Matrix, bound: &Bound) -> Result<Lit, Stop> {
        let extent = self.extent(bound)?;
        let inside = self.subset(relation, &extent);
        let counted = self.respects(relation, bound)?;
        Ok(self.circuit.and(inside, counted))
    }

    /// Whether a relation that lies within a bound's extent has its multiplicities.
    fn respects(&mut self, relation: &Matrix, bound: &Bound) -> Result<Lit, Stop> {
        let mut parts = Vec::new();
        match bound {
            Bound::Plain(_) => {}
            Bound::Counted(multiplicity, inner) => {
                parts.extend([self.has_multiplicity(relation, *multiplicity), self.respects(relation, inner)?]);
            }
            Bound::Sequence(arrow) => {
                parts.push(self.respects(relation, arrow)?);
                let shift = self.bits_of(relation.arity - 1);
                let mut previous = Lit::TRUE;
                for &index in &self.bounds[crate::model::SigId::SEQ_INT].upper {
                    let used = self.circuit.any(relation.starting_with(index.into(), shift).iter().map(|cell| cell.1));
                    parts.push(self.circuit.implies(used, std::mem::replace(&mut previous, used)));
                }
            }
            Bound::Arrow(left, before, after, right) => {
                let domain = self.extent(left)?;
                let range = self.extent(right)?;
                self.respect_images(relation, &domain, *after, right, &mut parts)?;
                let domain_bits = self.bits_of(domain.arity);
                let range_bits = self.bits_of(range.arity);
                let flip = |&(tuple, lit): &(u64, Lit)| {
                    (low_bits(tuple, range_bits) << domain_bits | tuple >> range_bits, lit)
                };
                let mut flipped: Vec<_> = relation.cells.iter().map(flip).collect();
                flipped.sort_unstable();
                self.respect_images(&Matrix::new(relation.arity, flipped), &range, *before, left, &mut parts)?;
            }
        }
        Ok(self.circuit.all(parts))
    }

    fn respect_images(
        &mut self,
        relation: &Matrix,
        domain: &Matrix,
        multiplicity: Multiplicity,
        range: &Bound,
        parts: &mut Vec<Lit>,
    ) -> Result<(), Stop> {
        if multiplicity == Multiplicity::Set && matches!(range, Bound::Plain(_)) {
            return Ok(());
        }
        let arity = relation.arity - domain.arity;
        let shift = self.bits_of(arity);
        for &(source, present) in &domain.cells {
            let image = relation.starting_with(source, shift).iter().map(|&(tuple, lit)| (low_bits(tuple, shift), lit));
            let image = Matrix::new(arity, image);
            self.spend(image.cells.len())?;
            for holds in [self.has_multiplicity(&image, multiplicity), self.respects(&image, range)?] {
                parts.push(self.circuit.implies(present, holds));
            }
        }
        Ok(())
    }

    /// `next` is the successor relation of a linear order on `set` that starts at `first`.
    pub(super) fn total_order(&mut self, set: &Arc<Matrix>, first: &Matrix, next: &Matrix) -> Result<Lit, Stop> {
        let atoms = Arc::new(Bound::Plain(set.clone()));
        let chain = self.within(next, &Bound::Arrow(atoms.clone(), Multiplicity::Lone, Multiplicity::Lone, atoms))?;
        let before_first = self.join(next, first)?;
        let paths = self.closure(next)?;
        let after_first = self.join(first, &paths)?;
        let reached = self.union(first, &after_first);
        let parts = [chain, self.has_multiplicity(first, Multiplicity::One), self.equal(set, &reached)];
        Ok(self.circuit.all(parts.into_iter().chain(before_first.lits().map(|lit| !lit))))
    }
}
