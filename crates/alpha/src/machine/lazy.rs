//! Generators that do no more than a conclusion asks for.
//!
//! A sealed variable stands for all the terms that its generator could make. A conclusion that holds without looking at
//! it holds of them all; one that looks fails, and says which variable to split into its cases.

use super::shapes::{Class, EMPTY, ShapeId};
use super::word::{CHAR, CONSTANT, FREE, LAZY, LAZY_NAMELESS, STRUCTURE, VARIABLE, Word};
use super::{Machine, Root, Signal};
use crate::value::Value;

/// An unbound variable and its type.
#[derive(Clone, Copy)]
pub(crate) struct Hole {
    pub(super) address: usize,
    pub(super) shape: ShapeId,
}

/// What is sealed in the instances of one case.
#[derive(Default)]
pub(crate) struct Seals {
    holes: Vec<Hole>,
    /// Variables that were outside the generated roots. Each has the bound to itself.
    loose: Vec<Hole>,
}

impl Seals {
    /// To begin another case.
    pub fn forget(&mut self) {
        self.loose.clear();
    }
}

impl Machine<'_> {
    /// Calls `visit` for each occurrence of an unbound variable, until it refuses one or the size is past `most`.
    /// Returns the size of the smallest instance of the term. The value that `visit` gives a variable is walked too.
    #[inline(always)]
    pub(super) fn measure(
        &mut self,
        mut term: Word,
        mut shape: ShapeId,
        most: u32,
        mut visit: impl FnMut(&mut Self, Hole) -> bool,
    ) -> Option<u32> {
        let height = self.store.pending.len();
        let shapes = &self.code.shapes;
        let mut size = 0;
        loop {
            term = self.store.base(term);
            let address = term.payload();
            let mut is_fine = true;
            match term.tag() {
                VARIABLE => {
                    is_fine = visit(self, Hole { address, shape });
                    if is_fine && !self.store.heap[address].is_unbound() {
                        continue;
                    }
                    size += shapes[shape].least.0;
                }
                CONSTANT => size += shapes[shape].cost,
                STRUCTURE => {
                    for (cell, part) in (address + 1..).zip(shapes[shape].parts(self.store.heap[address].symbol())) {
                        self.store.pending.push((self.store.at(cell), Word(part.index() as u32)));
                    }
                    size += shapes[shape].cost;
                    is_fine = self.store.tick();
                }
                _ => {}
            }
            if size > most || !is_fine {
                self.store.abandon(height);
                return None;
            }
            let Some((next, Word(part))) = self.store.pop(height) else { return Some(size) };
            term = next;
            shape = ShapeId::from_index(part as usize);
        }
    }

    pub(super) fn fits(&mut self, root: Root) -> bool {
        self.measure(self.word(root), root.shape, self.bound as u32, |_, _| true).is_some()
    }

    /// Seals the variables in the roots. Those that only a `watched` root has become loose, so the watched need be
    /// given only once for each case. False if a generated root or a loose variable has no instance within the bound.
    pub fn seal(&mut self, generated: &[Root], watched: &[Root], seals: &mut Seals) -> Result<bool, Signal> {
        let Seals { holes, loose } = seals;
        let bound = self.bound as u32;
        holes.clear();
        let mut fits = self.store.tick()
            && generated.iter().all(|&root| self.seal_term(self.word(root), root.shape, bound, holes));
        let first_loose = holes.len();
        fits = fits && watched.iter().all(|&root| self.seal_term(self.word(root), root.shape, u32::MAX - EMPTY, holes));
        loose.extend(&holes[first_loose..]);
        fits = fits
            && loose.iter().all(|hole| self.seal_term(Word::new(VARIABLE, hole.address), hole.shape, bound, holes));
        self.store.sealed_at = self.store.top;
        self.checked(fits)
    }

    fn seal_term(&mut self, term: Word, shape: ShapeId, most: u32, holes: &mut Vec<Hole>) -> bool {
        let seal = |machine: &mut Self, hole: Hole| {
            let cell = machine.store.heap[hole.address];
            if cell.tag() == FREE {
                let tag = if machine.code.shapes[hole.shape].has_names { LAZY } else { LAZY_NAMELESS };
                machine.store.set(hole.address, Word::new(tag, cell.payload()));
                holes.push(hole);
            }
            true
        };
        self.measure(term, shape, most, seal).is_some()
    }

    /// The sealed variable whose value the last test needed first.
    pub fn needed(&self, seals: &Seals) -> Option<Hole> {
        self.store.needed.and_then(|address| seals.holes.iter().find(|hole| hole.address == address).copied())
    }

    pub fn has_cases(&self, hole: Hole) -> bool {
        self.code.shapes[hole.shape].class != Class::Unknown
    }

    /// Gives each variable in the roots the smallest value of its type, and returns the size of them all.
    /// Absent if the constraints on some name cannot be met.
    pub fn ground(&mut self, roots: &[Root]) -> Result<Option<u32>, Signal> {
        let size = roots.iter().try_fold(0u32, |sum, &root| {
            Some(sum.saturating_add(self.measure(self.word(root), root.shape, u32::MAX - EMPTY, Self::fill)?))
        });
        self.checked(size)
    }

    fn fill(&mut self, hole: Hole) -> bool {
        let shape = &self.code.shapes[hole.shape];
        let value = match shape.class {
            Class::Data if shape.least.0 < EMPTY => return self.construct(hole, shape.least.1),
            Class::Name | Class::Any => return self.choose_name(hole.address),
            Class::Int => self.store.int(0),
            Class::Char => Word::new(CHAR, 'a' as usize),
            Class::Data | Class::Unknown => return true,
        };
        self.store.bind(hole.address, value)
    }

    /// A new name meets every constraint but one such as `X # (a~b)X`, which only a name in it can.
    fn choose_name(&mut self, variable: usize) -> bool {
        let constraints = self.constraints_on(variable);
        let known = constraints.iter().flatten().flat_map(Value::walk).filter(|value| matches!(value, Value::Name(_)));
        let known: Vec<Word> = known.map(|name| self.import(name)).collect();
        let candidates: Vec<Word> = [self.store.name(0)].into_iter().chain(known).collect();
        candidates.into_iter().any(|name| {
            let before = self.mark();
            self.store.bind(variable, name) || {
                self.undo(before);
                false
            }
        })
    }
}
