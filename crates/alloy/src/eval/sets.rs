//! Relations as sorted lists of tuples.

use crate::Tuples;

/// The relational operators for tuples with this many bits per column.
#[derive(Clone, Copy)]
pub(super) struct Layout(pub u32);

impl Tuples {
    pub fn collect(arity: usize, tuples: impl IntoIterator<Item = u64>) -> Self {
        let mut tuples: Vec<u64> = tuples.into_iter().collect();
        tuples.sort_unstable();
        tuples.dedup();
        Self { arity, tuples }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u64> + Clone {
        self.tuples.iter().copied()
    }

    pub(super) fn contains(&self, tuple: u64) -> bool {
        self.tuples.binary_search(&tuple).is_ok()
    }

    pub(super) fn is_subset(&self, other: &Self) -> bool {
        self.iter().all(|tuple| other.contains(tuple))
    }

    pub(super) fn is_disjoint(&self, other: &Self) -> bool {
        !self.iter().any(|tuple| other.contains(tuple))
    }

    pub(super) fn filter(&self, keep: impl Fn(u64) -> bool) -> Self {
        Self { arity: self.arity, tuples: self.iter().filter(|&tuple| keep(tuple)).collect() }
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        Self::collect(self.arity, self.iter().chain(other.iter()))
    }
}

impl Layout {
    /// What comes before the last `columns` columns of a tuple, and those columns.
    pub fn split(self, tuple: u64, columns: usize) -> (u64, u64) {
        let bits = self.0 * columns as u32;
        (tuple >> bits, tuple & ((1 << bits) - 1))
    }

    pub fn concat(self, front: u64, back: u64, back_columns: usize) -> u64 {
        front << (self.0 * back_columns as u32) | back
    }

    /// The last `columns` columns of the tuples that start with `front`.
    pub fn image(self, relation: &Tuples, front: u64, columns: usize) -> impl Iterator<Item = u64> {
        let start = relation.tuples.partition_point(|&tuple| self.split(tuple, columns).0 < front);
        let parts = relation.tuples[start..].iter().map(move |&tuple| self.split(tuple, columns));
        parts.take_while(move |parts| parts.0 == front).map(|parts| parts.1)
    }

    pub fn product(self, left: &Tuples, right: &Tuples) -> Tuples {
        let tuples = left.iter().flat_map(|front| right.iter().map(move |back| self.concat(front, back, right.arity)));
        Tuples::collect(left.arity + right.arity, tuples)
    }

    pub fn join(self, left: &Tuples, right: &Tuples) -> Tuples {
        let rest = right.arity - 1;
        let tuples = left.iter().flat_map(|tuple| {
            let (front, link) = self.split(tuple, 1);
            self.image(right, link, rest).map(move |back| self.concat(front, back, rest))
        });
        Tuples::collect(left.arity + right.arity - 2, tuples)
    }

    /// Moves the last `columns` columns to the front.
    pub fn rotate(self, relation: &Tuples, columns: usize) -> Tuples {
        let parts = relation.iter().map(|tuple| self.split(tuple, columns));
        Tuples::collect(relation.arity, parts.map(|(front, back)| self.concat(back, front, relation.arity - columns)))
    }

    pub fn closure(self, relation: &Tuples) -> Tuples {
        let mut paths = Vec::new();
        let sources = Tuples::collect(1, relation.iter().map(|pair| self.split(pair, 1).0));
        for source in sources.iter() {
            let mut reached = rustc_hash::FxHashSet::default();
            let mut frontier = vec![source];
            while let Some(atom) = frontier.pop() {
                frontier.extend(self.image(relation, atom, 1).filter(|&next| reached.insert(next)));
            }
            paths.extend(reached.into_iter().map(|target| self.concat(source, target, 1)));
        }
        Tuples::collect(2, paths)
    }
}
