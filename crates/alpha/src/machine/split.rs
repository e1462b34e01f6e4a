//! The cases of a variable: the constructors of its type, or some names, integers or characters.
//!
//! The cases of a name are complete: it is one of those already in play or a new one, and nothing tells two new ones
//! apart. Integers and characters are samples. Those of one instance share the machine's `breadth`: the product of
//! their places in the lists of samples is at most that, so one alone goes far, and many together stay small.

use super::code::{NO_SPAN, Slot};
use super::lazy::Hole;
use super::shapes::{Class, EMPTY, ShapeId};
use super::unify::STRUCK_OUT;
use super::word::{CHAR, FREE, INT, STRUCTURE, SWAPPED, VARIABLE, Word};
use super::{Machine, Position, Purpose, Root};
use crate::program::Symbol;

pub(crate) struct Cases {
    pub count: usize,
    /// Of constructors, that of the smallest term.
    pub smallest: Option<usize>,
    hole: Hole,
    /// For a name, the cases after the first, which is a new one.
    names: Vec<Word>,
}

impl Cases {
    /// Whether a case is a name that is in play already.
    pub fn is_known_name(&self, case: usize) -> bool {
        case > 0 && !self.names.is_empty()
    }
}

impl Machine<'_> {
    pub fn cases(&mut self, hole: Hole) -> Cases {
        self.cases_beside(hole, None)
    }

    /// `local` is a term whose names are in play, as those of the roots are.
    fn cases_beside(&mut self, hole: Hole, local: Option<(Word, ShapeId)>) -> Cases {
        let code = self.code;
        let shape = &code.shapes[hole.shape];
        let room = (self.breadth / self.store.heap[self.breadth_used].0) as usize;
        let mut names = Vec::new();
        self.has_sampled |= matches!(shape.class, Class::Int | Class::Char);
        let count = match shape.class {
            Class::Data => shape.constructors.len(),
            Class::Name | Class::Any => {
                names = self.names_for(hole, local);
                1 + names.len()
            }
            Class::Int => room.min(code.samples.numbers.len()),
            Class::Char => room.min(code.samples.characters.len()),
            Class::Unknown => 0,
        };
        Cases { count, smallest: (shape.class == Class::Data).then_some(shape.least.1), hole, names }
    }

    /// Binds a variable that is not sealed to one of its cases. False if its constraints forbid that.
    pub fn split(&mut self, Cases { hole, names, .. }: &Cases, case: usize) -> bool {
        let value = match self.code.shapes[hole.shape].class {
            Class::Data | Class::Unknown => return self.construct(*hole, case),
            Class::Name | Class::Any if case == 0 => self.store.name(0),
            Class::Name | Class::Any => names[case - 1],
            Class::Int => self.store.int(self.code.samples.numbers[case]),
            Class::Char => Word::new(CHAR, self.code.samples.characters[case] as usize),
        };
        // A random try is short anyway, and its first sample would leave no room for the others.
        if !value.is_name() && !self.shuffles {
            let used = self.store.heap[self.breadth_used].0;
            self.store.set(self.breadth_used, Word(used * (case as u32 + 1)));
        }
        self.store.bind(hole.address, value)
    }

    /// Binds a variable to one of its constructors, applied to new variables.
    pub(super) fn construct(&mut self, hole: Hole, case: usize) -> bool {
        let (symbol, parts) = &self.code.shapes[hole.shape].constructors[case];
        if parts.is_empty() {
            return self.store.bind(hole.address, Word::constant(*symbol));
        }
        let address = self.store.allocate(1 + parts.len());
        self.store.heap[address] = Word::header(*symbol, parts.len());
        self.store.heap[address + 1..][..parts.len()].fill(Word::UNBOUND);
        if *symbol == Symbol::ABSTRACT {
            self.store.heap[address + 1] = self.store.name(0);
        }
        self.store.bind(hole.address, Word::new(STRUCTURE, address))
    }

    /// The names in play, free or bound, but for those that are known to be of another type than the variable.
    fn names_for(&self, hole: Hole, local: Option<(Word, ShapeId)>) -> Vec<Word> {
        let store = &self.store;
        let shapes = &self.code.shapes;
        let is_foreign =
            |shape| shape != hole.shape && [shape, hole.shape].iter().all(|&s| shapes[s].class == Class::Name);
        let mut names = Vec::new();
        let mut foreign = Vec::new();
        let mut swaps = Vec::new();
        let mut note_swaps = |term: Word| {
            let mut term = store.follow(term);
            while term.tag() == SWAPPED {
                swaps.push([store.heap[term.payload()], store.heap[term.payload() + 1]]);
                term = store.follow(store.heap[term.payload() + 2]);
            }
            term
        };
        let roots = self.roots.iter().rev().map(|&(_, root)| (self.word(root), root.shape));
        let mut pending: Vec<(Word, ShapeId)> = roots.chain(local).collect();
        while let Some((term, shape)) = pending.pop() {
            let term = note_swaps(term);
            let address = term.payload();
            match term.tag() {
                STRUCTURE if shapes[shape].has_names => {
                    let parts = shapes[shape].parts(store.heap[address].symbol()).iter().enumerate();
                    pending.extend(parts.rev().map(|(place, &part)| (store.at(address + 1 + place), part)));
                }
                VARIABLE => {
                    let pairs = store.constraints(address).filter(|constraint| !constraint.is_name());
                    let sides = pairs.map(|pair| [store.heap[pair.payload()], store.heap[pair.payload() + 1]]);
                    sides.filter(|[name, _]| *name != STRUCK_OUT).flatten().for_each(|side| _ = note_swaps(side));
                }
                _ if !term.is_name() => {}
                _ if is_foreign(shape) => foreign.push(term),
                _ => names.push(term),
            }
        }
        // The two names of a swap have one type.
        names.extend(swaps.into_iter().filter(|pair| !pair.iter().any(|name| foreign.contains(name))).flatten());
        names.retain(|name| {
            let is_first = !foreign.contains(name);
            foreign.push(*name);
            is_first
        });
        names
    }

    /// Gives a term that is about to be computed with each of its ground instances in turn.
    /// `at` is the operation's own position, and the two slots from `counter` on hold how far it has got.
    pub(super) fn instantiate(&mut self, root: Root, counter: Slot, span: u32, at: Position) -> Option<Position> {
        let term = self.store.heap[at.frame + root.slot as usize];
        let done = Position { address: at.address + 1, ..at };
        let base = self.store.base(term);
        let is_free = base.tag() == VARIABLE && self.store.heap[base.payload()].tag() == FREE;
        if self.is_testing && span != NO_SPAN && is_free && self.code.shapes[root.shape].class == Class::Int {
            return self.guess(base.payload(), counter, span, at);
        }
        if self.purpose != Purpose::Answer || base.tag() == INT {
            return Some(done);
        }
        let mut first = None;
        let size = self.measure(term, root.shape, u32::MAX - EMPTY, |machine, hole| {
            let is_free = machine.store.heap[hole.address].tag() == FREE;
            first = first.or((is_free && machine.code.shapes[hole.shape].class != Class::Unknown).then_some(hole));
            true
        })?;
        let Some(hole) = first else { return Some(done) };
        let cases = self.cases_beside(hole, Some((term, root.shape)));
        let counter = at.frame + counter as usize;
        let tried = self.store.heap[counter].0 as usize;
        if tried >= cases.count {
            return None;
        }
        if tried == 0 {
            let start = if self.shuffles { self.random.u32(..cases.count as u32) } else { 0 };
            self.store.set(counter + 1, Word(start));
        }
        let case = (self.store.heap[counter + 1].0 as usize + tried) % cases.count;
        self.store.set(counter, Word(tried as u32 + 1));
        self.choose(at.frame, at.address as u32, 0);
        self.store.set(counter, Word(0));
        self.split(&cases, case).then_some(())?;
        self.measure(term, root.shape, size.max(self.bound as u32), |_, _| true).map(|_| at)
    }
}
