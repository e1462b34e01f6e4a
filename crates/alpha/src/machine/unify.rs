//! Nominal unification and freshness (Urban, Pitts and Gabbay, "Nominal unification", TCS 323, 2004).
//!
//! An unbound variable carries a list of constraints, each entry two cells: the constraint and the next entry.
//! A constraint is a name that must be fresh for the variable, or points to two open terms, the first of which must be
//! fresh for the second. That pair is on the list of each variable that may be bound, and is struck out when
//! either is.

use super::store::Store;
use super::word::{ABSTRACTION, FREE, INT, LAZY, LAZY_NAMELESS, NAME, STRUCTURE, SWAPPED, UNIVERSAL, VARIABLE, Word};

/// In the place of a pair's first term.
pub(super) const STRUCK_OUT: Word = Word::UNBOUND;

impl Store<'_> {
    #[inline(always)]
    pub fn unify(&mut self, left: Word, right: Word) -> bool {
        let left = self.follow(left);
        let right = self.follow(right);
        left == right || self.unify_distinct(left, right)
    }

    fn unify_distinct(&mut self, mut left: Word, mut right: Word) -> bool {
        let height = self.pending.len();
        loop {
            left = self.resolve(left);
            right = self.resolve(right);
            let agree = match (left.tag(), right.tag()) {
                _ if left == right => true,
                _ if left.is_open() || right.is_open() => self.unify_open(left, right),
                (STRUCTURE, STRUCTURE) => self.unify_structures(left.payload(), right.payload()),
                (INT, INT) => self.number(left) == self.number(right),
                _ => false,
            };
            if !agree {
                return self.abandon(height);
            }
            let Some(next) = self.pop(height) else { return true };
            (left, right) = next;
        }
    }

    #[inline(always)]
    fn unify_structures(&mut self, left: usize, right: usize) -> bool {
        let header = self.heap[left];
        if header != self.heap[right] || !self.tick() {
            return false;
        }
        if header == ABSTRACTION {
            let Some(body) = self.open(right, self.heap[left + 1]) else { return false };
            self.pending.push((self.at(left + 2), body));
        } else {
            for offset in (1..=header.arity()).rev() {
                self.pending.push((self.at(left + offset), self.at(right + offset)));
            }
        }
        true
    }

    /// The body of the abstraction at `address`, with `name` for its bound name. Absent if `name` is free in it.
    pub fn open(&mut self, address: usize, name: Word) -> Option<Word> {
        let bound = self.heap[address + 1];
        let body = self.at(address + 2);
        (bound == name || self.fresh_name(name, body)).then(|| self.swap(name, bound, body))
    }

    fn unify_open(&mut self, left: Word, right: Word) -> bool {
        let left_base = self.base(left);
        let right_base = self.base(right);
        if left_base == right_base {
            return self.agree_on(left, right, left_base);
        }
        let is_free = |base: Word| base.tag() == VARIABLE && self.heap[base.payload()].tag() == FREE;
        // The younger variable is bound to the older, so that it does not outlive a `forall` that the older is outside.
        let (mut swaps, variable, mut term) = match (is_free(left_base), is_free(right_base)) {
            (true, true) if left_base.payload() < right_base.payload() => (right, right_base, left),
            (true, _) => (left, left_base, right),
            (_, true) => (right, right_base, left),
            _ => return !self.is_known_apart(left, right) && self.need(left_base) | self.need(right_base),
        };
        while swaps.tag() == SWAPPED {
            let address = swaps.payload();
            term = self.swap(self.heap[address], self.heap[address + 1], term);
            swaps = self.follow(self.heap[address + 2]);
        }
        self.admits(variable.payload(), term) && self.bind(variable.payload(), term)
    }

    /// Whether a constraint says that one of two terms is fresh for the other.
    fn is_known_apart(&self, left: Word, right: Word) -> bool {
        let (variable, other) = if left.tag() == VARIABLE { (left, right) } else { (right, left) };
        let says_so = |known: Word| match known.is_name() {
            true => known == other,
            false => [[left, right], [right, left]].contains(&[0, 1].map(|side| self.heap[known.payload() + side])),
        };
        variable.tag() == VARIABLE && self.constraints(variable.payload()).any(says_so)
    }

    /// Notes that a goal fails only for want of this variable's value. Always false.
    pub fn need(&mut self, base: Word) -> bool {
        if base.tag() == VARIABLE {
            match self.heap[base.payload()].tag() {
                LAZY | LAZY_NAMELESS => _ = self.needed.get_or_insert(base.payload()),
                // Not through the trail: this must be remembered after the failure.
                UNIVERSAL => self.heap[base.payload() + 2] = Word(1),
                _ => {}
            }
        }
        false
    }

    /// The names that the swaps of two terms take to different places.
    fn disagreement(&mut self, left: Word, right: Word) -> Vec<Word> {
        let height = self.pending.len();
        self.push_swaps(left);
        let middle = self.pending.len();
        self.push_swaps(right);
        let image = |swaps: &[(Word, Word)], name: Word| swaps.iter().rfold(name, |name, &(a, b)| name.swapped(a, b));
        let these = &self.pending[height..middle];
        let those = &self.pending[middle..];
        let names = these.iter().chain(those).flat_map(|&(a, b)| [a, b]);
        let names = names.filter(|&name| image(these, name) != image(those, name)).collect();
        self.pending.truncate(height);
        names
    }

    fn agree_on(&mut self, left: Word, right: Word, variable: Word) -> bool {
        self.disagreement(left, right).into_iter().all(|name| self.fresh_name(name, variable))
    }

    /// The occurs check. It also keeps a universal variable out of any variable older than it.
    #[inline(always)]
    pub fn admits(&mut self, variable: usize, term: Word) -> bool {
        !term.has_parts()
            || self.all_variables(term, |address, cell| {
                address != variable && (cell.tag() != UNIVERSAL || address < variable)
            })
    }

    /// Whether `accepts` holds of the address and the cell of each unbound variable in a term.
    #[inline(always)]
    pub fn all_variables(&mut self, mut term: Word, accepts: impl Fn(usize, Word) -> bool) -> bool {
        let height = self.pending.len();
        loop {
            term = self.base(term);
            let address = term.payload();
            if term.tag() == STRUCTURE {
                if !self.tick() {
                    return self.abandon(height);
                }
                for offset in 2..=self.heap[address].arity() {
                    let argument = self.at(address + offset);
                    if argument.has_parts() {
                        self.pending.push((argument, argument));
                    }
                }
                term = self.at(address + 1);
                continue;
            }
            if term.tag() == VARIABLE && !accepts(address, self.heap[address]) {
                return self.abandon(height);
            }
            let Some((next, _)) = self.pop(height) else { return true };
            term = next;
        }
    }

    /// Gives a variable a value that it admits, which inherits its constraints.
    #[inline(always)]
    pub fn bind(&mut self, variable: usize, term: Word) -> bool {
        let constraints = self.heap[variable].payload();
        self.set(variable, term);
        constraints == 0 || self.wake(constraints, term)
    }

    fn wake(&mut self, mut entry: usize, term: Word) -> bool {
        while entry != 0 {
            let constraint = self.heap[entry];
            let holds = if constraint.is_name() {
                self.fresh_name(constraint, term)
            } else {
                let pair = constraint.payload();
                let name = self.heap[pair];
                let within = self.heap[pair + 1];
                name == STRUCK_OUT || {
                    self.set(pair, STRUCK_OUT);
                    self.fresh(name, within)
                }
            };
            if !holds {
                return false;
            }
            entry = self.heap[entry + 1].0 as usize;
        }
        true
    }

    fn constrain(&mut self, variable: usize, constraint: Word) {
        let cell = self.heap[variable];
        let entry = self.push([constraint, Word(cell.payload() as u32)]);
        self.set(variable, Word::new(cell.tag(), entry));
    }

    pub fn constraints(&self, variable: usize) -> impl Iterator<Item = Word> {
        let first = self.heap[variable].payload();
        let entry = |address: usize| Some(address).filter(|address| *address != 0);
        let entries = std::iter::successors(entry(first), move |address| entry(self.heap[address + 1].0 as usize));
        entries.map(|address| self.heap[address])
    }

    #[inline(always)]
    pub fn fresh(&mut self, name: Word, term: Word) -> bool {
        let name = self.resolve(name);
        if name.is_name() { self.fresh_name(name, term) } else { name.is_open() && self.fresh_unknown(name, term) }
    }

    pub fn fresh_name(&mut self, mut name: Word, mut term: Word) -> bool {
        let height = self.pending.len();
        loop {
            term = self.follow(term);
            let address = term.payload();
            let holds = match term.tag() {
                SWAPPED => {
                    name = name.swapped(self.heap[address], self.heap[address + 1]);
                    term = self.heap[address + 2];
                    continue;
                }
                STRUCTURE if self.heap[address] == ABSTRACTION && self.heap[address + 1] == name => true,
                STRUCTURE if self.tick() => {
                    for offset in 2..=self.heap[address].arity() {
                        self.pending.push((name, self.at(address + offset)));
                    }
                    term = self.at(address + 1);
                    continue;
                }
                STRUCTURE => false,
                VARIABLE => self.fresh_for_variable(name, term),
                _ => term != name,
            };
            if !holds {
                return self.abandon(height);
            }
            let Some(next) = self.pop(height) else { return true };
            (name, term) = next;
        }
    }

    #[inline(always)]
    fn fresh_for_variable(&mut self, name: Word, variable: Word) -> bool {
        let address = variable.payload();
        let is_newer_than = |time: usize| name.tag() == NAME && name.payload() >= time;
        match self.heap[address].tag() {
            LAZY_NAMELESS => true,
            UNIVERSAL => is_newer_than(address) || self.need(variable),
            _ if self.constraints(address).any(|known| known == name) => true,
            LAZY => is_newer_than(self.sealed_at) || self.need(variable),
            _ => {
                self.constrain(address, name);
                true
            }
        }
    }

    /// Freshness of a name that is not known yet.
    fn fresh_unknown(&mut self, name: Word, mut term: Word) -> bool {
        let height = self.pending.len();
        loop {
            term = self.resolve(term);
            let address = term.payload();
            let holds = match term.tag() {
                STRUCTURE if self.heap[address] == ABSTRACTION => {
                    // The unknown name may be the bound one, so the body is looked at under a name that it cannot be.
                    let other = self.name(0);
                    let body = self.swap(self.heap[address + 1], other, self.at(address + 2));
                    self.pending.push((name, body));
                    self.fresh_name(other, name) && self.tick()
                }
                STRUCTURE => {
                    for offset in 1..=self.heap[address].arity() {
                        self.pending.push((name, self.at(address + offset)));
                    }
                    self.tick()
                }
                VARIABLE | SWAPPED => self.fresh_between_variables(name, term),
                _ => !term.is_name() || self.fresh_name(term, name),
            };
            if !holds {
                return self.abandon(height);
            }
            let Some((_, next)) = self.pop(height) else { return true };
            term = next;
        }
    }

    fn fresh_between_variables(&mut self, name: Word, term: Word) -> bool {
        let first = self.base(name);
        let second = self.base(term);
        match (self.heap[first.payload()].tag(), self.heap[second.payload()].tag()) {
            (_, LAZY_NAMELESS) => true,
            (FREE | LAZY, _) if first == second && self.disagreement(name, term).is_empty() => false,
            (FREE, FREE | LAZY) | (LAZY, FREE) => {
                let pair = Word::new(STRUCTURE, self.push([name, term]));
                for side in [first.payload(), second.payload()] {
                    if self.heap[side].tag() == FREE {
                        self.constrain(side, pair);
                    }
                }
                true
            }
            (LAZY, LAZY) if self.is_known_apart(name, term) => true,
            _ => self.need(second),
        }
    }
}
