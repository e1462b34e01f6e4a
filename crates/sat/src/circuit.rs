//! Hash-consed circuits of conjunctions and complemented edges.
//!
//! A [`Lit`] names a node or its complement. Node 0 is true. A gate's operands are earlier nodes, sorted, distinct and
//! not constant, and no two gates have the same operands, so equal constructions give equal literals.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Lit;

impl Lit {
    pub const TRUE: Self = Self::positive(0);
    pub const FALSE: Self = Self::positive(0).negated_if(true);

    pub fn constant(value: bool) -> Self {
        Self::TRUE.negated_if(!value)
    }

    pub fn is_constant(self) -> bool {
        self.variable() == 0
    }
}

#[derive(Clone)]
pub struct Circuit {
    /// Node `n` has the operands `ends[n]..ends[n + 1]`; an input has none.
    ends: Vec<u32>,
    operands: Vec<Lit>,
    /// How many gates use each node, up to 255.
    uses: Vec<u8>,
    gates: HashTable<u32>,
    scratch: Vec<Lit>,
    /// For the nodes that [`Self::select`] made: the literal that some guard holds, and where the cases are in `cases`.
    selections: FxHashMap<u32, (Lit, Range<u32>)>,
    cases: Vec<(Lit, Lit)>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            ends: vec![0, 0],
            operands: Vec::new(),
            uses: vec![0],
            gates: HashTable::new(),
            scratch: Vec::new(),
            selections: FxHashMap::default(),
            cases: Vec::new(),
        }
    }
}

impl Circuit {
    pub fn node_count(&self) -> usize {
        self.uses.len()
    }

    /// An estimate of the memory that the circuit takes, and will take as clauses in a solver.
    pub fn bytes(&self) -> usize {
        self.node_count() * 100 + self.operands.len() * 30
    }

    /// The conjuncts of the node that `lit` names or complements; none for an input or a constant.
    pub fn operands(&self, lit: Lit) -> &[Lit] {
        &self.operands[self.ends[lit.variable()] as usize..self.ends[lit.variable() + 1] as usize]
    }

    pub(crate) fn is_shared(&self, lit: Lit) -> bool {
        self.uses[lit.variable()] > 1
    }

    pub fn input(&mut self) -> Lit {
        self.ends.push(self.operands.len() as u32);
        self.uses.push(0);
        Lit::positive(self.uses.len() - 1)
    }

    fn gate(&mut self, conjuncts: &[Lit]) -> Lit {
        let Self { ends, operands, gates, uses, .. } = self;
        let of = |node: &u32| &operands[ends[*node as usize] as usize..ends[*node as usize + 1] as usize];
        let hash = |conjuncts: &[Lit]| FxBuildHasher.hash_one(conjuncts);
        match gates.entry(hash(conjuncts), |node| of(node) == conjuncts, |node| hash(of(node))) {
            Entry::Occupied(known) => return Lit::positive(*known.get() as usize),
            Entry::Vacant(vacant) => vacant.insert(uses.len() as u32),
        };
        operands.extend_from_slice(conjuncts);
        for conjunct in conjuncts {
            uses[conjunct.variable()] = uses[conjunct.variable()].saturating_add(1);
        }
        self.input()
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::TRUE || a == b {
            return b;
        }
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        // Absorption: only the later node can have the earlier as an operand.
        if let &[x, y] = self.operands(b) {
            if x == !a || y == !a {
                return if b.is_negated() { a } else { Lit::FALSE };
            }
            if x == a || y == a {
                return if b.is_negated() { self.and(a, !if x == a { y } else { x }) } else { b };
            }
        }
        self.gate(&[a, b])
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(a, !b)
    }

    pub fn iff(&mut self, a: Lit, b: Lit) -> Lit {
        let forward = self.implies(a, b);
        let backward = self.implies(b, a);
        self.and(forward, backward)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        !self.iff(a, b)
    }

    pub fn if_else(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let then = self.implies(condition, then);
        let otherwise = self.or(condition, otherwise);
        self.and(then, otherwise)
    }

    pub fn all(&mut self, conjuncts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut sorted = std::mem::take(&mut self.scratch);
        sorted.clear();
        sorted.extend(conjuncts.into_iter().filter(|&conjunct| conjunct != Lit::TRUE));
        sorted.sort_unstable();
        sorted.dedup();
        let result = match *sorted {
            [] => Lit::TRUE,
            [only] => only,
            [a, b] => self.and(a, b),
            _ if sorted[0] == Lit::FALSE || sorted.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => self.gate(&sorted),
        };
        self.scratch = sorted;
        result
    }

    pub fn any(&mut self, disjuncts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(disjuncts.into_iter().map(|disjunct| !disjunct))
    }

    /// Whether both literals of some pair hold.
    pub fn any_pair(&mut self, pairs: &[(Lit, Lit)]) -> Lit {
        if let &[(a, b)] = pairs {
            return self.and(a, b);
        }
        let both: SmallVec<[Lit; 16]> = pairs.iter().map(|&(a, b)| self.and(a, b)).collect();
        self.any(both)
    }

    /// Whether some case has both its guard and its value. The caller wants no model in which two guards hold, and the
    /// solver may lose such models: it is told that each guard implies its value, which needs no further variables.
    pub fn select(&mut self, cases: &[(Lit, Lit)]) -> Lit {
        let known = self.node_count();
        let selected = self.any_pair(cases);
        let possible = || cases.iter().filter(|case| case.0 != Lit::FALSE && case.1 != Lit::FALSE);
        let is_worthwhile = possible().filter(|case| !case.0.is_constant() && !case.1.is_constant()).count() > 1;
        if is_worthwhile && selected.is_negated() && selected.variable() >= known {
            let is_guarded = self.any(possible().map(|case| case.0));
            // Otherwise its clauses would rest on itself.
            if is_guarded != selected {
                let start = self.cases.len() as u32;
                self.cases.extend(possible());
                self.selections.insert(selected.variable() as u32, (is_guarded, start..self.cases.len() as u32));
            }
        }
        selected
    }

    /// If `lit` or its negation was made by [`Self::select`]: whether some guard holds, and the cases.
    pub(crate) fn selection(&self, lit: Lit) -> Option<(Lit, &[(Lit, Lit)])> {
        let (is_guarded, range) = self.selections.get(&(lit.variable() as u32))?;
        Some((*is_guarded, &self.cases[range.start as usize..range.end as usize]))
    }

    pub fn at_most_one(&mut self, lits: &[Lit]) -> Lit {
        const LONGEST_PAIRWISE: usize = 6;
        let mut conflicts = Vec::new();
        let mut seen = Lit::FALSE;
        for (index, &lit) in lits.iter().enumerate() {
            if lits.len() <= LONGEST_PAIRWISE {
                conflicts.extend(lits[..index].iter().map(|&earlier| self.and(earlier, lit)));
            } else {
                conflicts.push(self.and(seen, lit));
                seen = self.or(seen, lit);
            }
        }
        !self.any(conflicts)
    }

    /// Entry `k` holds when more than `k` of `lits` do; there are at most `limit` entries.
    /// A totalizer (Bailleux and Boufkhad, 2003).
    pub fn count_in_unary(&mut self, lits: &[Lit], limit: usize) -> Vec<Lit> {
        if lits.len() <= 1 {
            return lits.iter().copied().take(limit).collect();
        }
        let (left, right) = lits.split_at(lits.len() / 2);
        let left = self.count_in_unary(left, limit);
        let right = self.count_in_unary(right, limit);
        let at_least = |half: &[Lit], count: usize| if count == 0 { Lit::TRUE } else { half[count - 1] };
        let totals = (1..=limit.min(lits.len())).map(|total| {
            let splits = total.saturating_sub(right.len())..=total.min(left.len());
            let ways: Vec<Lit> =
                splits.map(|part| self.and(at_least(&left, part), at_least(&right, total - part))).collect();
            self.any(ways)
        });
        totals.collect()
    }

    /// The nodes that `roots` depend on, themselves included, in rising order. The walk does not pass a `boundary`.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>, boundary: impl Fn(Lit) -> bool) -> Vec<Lit> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending: Vec<Lit> = roots.into_iter().collect();
        let mut nodes = Vec::new();
        while let Some(lit) = pending.pop() {
            let node = Lit::positive(lit.variable());
            if seen.insert(node) {
                nodes.push(node);
                if !boundary(node) {
                    pending.extend_from_slice(self.operands(node));
                }
            }
        }
        nodes.sort_unstable();
        nodes
    }

    /// `root` with each input for which `value` answers replaced by the answer.
    pub fn substituted(&mut self, root: Lit, value: impl Fn(Lit) -> Option<Lit>) -> Lit {
        self.all_substituted(&[root], value)[0]
    }

    pub(crate) fn all_substituted(&mut self, roots: &[Lit], value: impl Fn(Lit) -> Option<Lit>) -> Vec<Lit> {
        let mut images: FxHashMap<Lit, Lit> = FxHashMap::default();
        for node in self.cone(roots.iter().copied(), |_| false) {
            let operands = self.operands(node).to_vec();
            let image = if operands.is_empty() {
                value(node)
            } else {
                let is_changed = operands.iter().any(|operand| images.contains_key(operand));
                is_changed.then(|| self.all(operands.iter().map(|each| *images.get(each).unwrap_or(each))))
            };
            images.extend(image.into_iter().flat_map(|image| [(node, image), (!node, !image)]));
        }
        roots.iter().map(|root| *images.get(root).unwrap_or(root)).collect()
    }

    /// A literal that implies `root` whatever values the `unknown` inputs take: three-valued simulation as a circuit.
    pub fn surely(&mut self, root: Lit, unknown: impl Fn(Lit) -> bool) -> Lit {
        let mut sure: FxHashMap<Lit, Lit> = FxHashMap::default();
        for node in self.cone([root], |_| false) {
            let operands = self.operands(node).to_vec();
            if operands.is_empty() && unknown(node) {
                sure.extend([(node, Lit::FALSE), (!node, Lit::FALSE)]);
            } else if operands.iter().any(|operand| sure.contains_key(operand)) {
                let of = |lit: Lit| sure.get(&lit).copied().unwrap_or(lit);
                let holds = self.all(operands.iter().map(|&operand| of(operand)));
                let fails = self.any(operands.iter().map(|&operand| of(!operand)));
                sure.extend([(node, holds), (!node, fails)]);
            }
        }
        sure.get(&root).copied().unwrap_or(root)
    }
}
