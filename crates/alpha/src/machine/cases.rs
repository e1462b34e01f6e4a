//! `forall`, and its case analysis.
//!
//! The body is first proved of a term whose variables are universal: they match nothing but themselves. If it needed to
//! know one of them, the alternative is to split that one, and prove the body of each constructor in its place in turn.
//! Only variables after it can be split from then on, so that no set of splits is reached in two orders.

use super::code::{FIRST_ARGUMENT, NEXT_CASE, NO_SHAPE, Op, PICK_VARIABLE};
use super::shapes::{Class, ShapeId};
use super::word::{STRUCTURE, UNIVERSAL, VARIABLE, Word};
use super::{Machine, Position};
use crate::program::Symbol;

/// The frame of a `forall`.
#[derive(Clone, Copy)]
struct Proof {
    body: Word,
    closure: Word,
    /// What the body is to be proved of.
    term: Word,
    /// The variables that may be split: a list whose entries are a variable and the address of the next entry.
    open: Word,
    /// The address of the first universal variable. All the others lie above it.
    first: Word,
    /// The variable being split, and the number of its next constructor.
    split: Word,
    case: Word,
}

const FIELDS: usize = 7;
const NO_ENTRY: Word = Word(0);

impl Machine<'_> {
    fn proof(&self, frame: usize) -> Proof {
        let [body, closure, term, open, first, split, case] =
            std::array::from_fn(|offset| self.store.heap[frame + FIRST_ARGUMENT as usize + offset]);
        Proof { body, closure, term, open, first, split, case }
    }

    fn frame_of(&mut self, Proof { body, closure, term, open, first, split, case }: Proof, after: Position) -> usize {
        let frame = self.new_frame(FIRST_ARGUMENT + FIELDS as u32, after);
        let fields = [body, closure, term, open, first, split, case];
        self.store.heap[frame + FIRST_ARGUMENT as usize..][..FIELDS].copy_from_slice(&fields);
        frame
    }

    /// A new universal variable, put before the list `open` if its type has cases.
    fn universal(&mut self, shape: u32, open: &mut Word) -> Word {
        let variable = Word::new(VARIABLE, self.store.push([Word::new(UNIVERSAL, 0), Word(shape), Word(0)]));
        if shape != NO_SHAPE && self.code.shapes[ShapeId::from_index(shape as usize)].class == Class::Data {
            *open = Word(self.store.push([variable, *open]) as u32);
        }
        variable
    }

    /// `after` is the position after the operation.
    pub(super) fn step_forall(&mut self, op: Op, after: Position) -> Option<Position> {
        let frame = after.frame;
        match op {
            Op::Forall { procedure, closure, shape } => {
                let closure = self.store.heap[frame + closure as usize];
                let mut open = NO_ENTRY;
                let term = self.universal(shape, &mut open);
                let proof =
                    Proof { body: Word(procedure), closure, term, open, first: term, split: term, case: Word(0) };
                Some(Position { address: 0, frame: self.frame_of(proof, after) })
            }
            Op::CallBody => {
                let Proof { body: Word(body), closure, term, .. } = self.proof(frame);
                let callee = self.new_frame(self.code.procedures[body as usize].frame_size, after);
                self.store.heap[callee + FIRST_ARGUMENT as usize..][..2].copy_from_slice(&[closure, term]);
                self.enter(body, callee)
            }
            Op::PickVariable => self.pick_variable(frame),
            _ => self.next_case(frame),
        }
    }

    pub(super) fn is_contained(&mut self, frame: usize) -> bool {
        let Proof { closure, first, .. } = self.proof(frame);
        self.store.all_variables(closure, |address, cell| cell.tag() != UNIVERSAL || address < first.payload())
    }

    fn shape_of(&self, universal: Word) -> ShapeId {
        ShapeId::from_index(self.store.heap[universal.payload() + 1].0 as usize)
    }

    fn pick_variable(&mut self, frame: usize) -> Option<Position> {
        let mut proof = self.proof(frame);
        let after = self.caller(frame);
        loop {
            let entry = Some(proof.open.0 as usize).filter(|_| proof.open != NO_ENTRY)?;
            proof.split = self.store.heap[entry];
            proof.open = self.store.heap[entry + 1];
            if self.store.heap[proof.split.payload() + 2] != Word(0) {
                break;
            }
        }
        let others = self.frame_of(proof, after);
        self.choose(others, PICK_VARIABLE, 0);
        self.fuel -= self.code.shapes[self.shape_of(proof.split)].cost as i32;
        if self.fuel < 0 {
            self.run_out();
            return None;
        }
        Some(Position { address: NEXT_CASE as usize, frame: self.frame_of(Proof { case: Word(0), ..proof }, after) })
    }

    fn next_case(&mut self, frame: usize) -> Option<Position> {
        let proof = self.proof(frame);
        let after = self.caller(frame);
        let constructors = &self.code.shapes[self.shape_of(proof.split)].constructors;
        let Some((symbol, parts)) = constructors.get(proof.case.0 as usize) else { return Some(after) };
        let mut open = proof.open;
        let mut case = Word::constant(*symbol);
        if !parts.is_empty() {
            let address = self.store.allocate(1 + parts.len());
            self.store.heap[address] = Word::header(*symbol, parts.len());
            // Made before the body, which may therefore mention it.
            let bound = (*symbol == Symbol::ABSTRACT).then(|| self.store.name(0));
            for (offset, part) in parts.iter().enumerate().rev() {
                let bound = bound.filter(|_| offset == 0);
                self.store.heap[address + 1 + offset] =
                    bound.unwrap_or_else(|| self.universal(part.index() as u32, &mut open));
            }
            if bound.is_some_and(|name| !self.store.fresh_name(name, proof.closure)) {
                return None;
            }
            case = Word::new(STRUCTURE, address);
        }
        let term = self.replace(proof.term, proof.split, case);
        let rest = self.frame_of(Proof { case: Word(proof.case.0 + 1), ..proof }, after);
        let after = Position { address: NEXT_CASE as usize, frame: rest };
        Some(Position { address: 0, frame: self.frame_of(Proof { term, open, ..proof }, after) })
    }

    /// A copy of a term that was made by splitting, with one of its variables replaced.
    fn replace(&mut self, term: Word, variable: Word, replacement: Word) -> Word {
        let root = self.store.push([term]);
        let mut cells = vec![root];
        while let Some(cell) = cells.pop() {
            let word = self.store.heap[cell];
            if word == variable {
                self.store.heap[cell] = replacement;
            } else if word.tag() == STRUCTURE {
                let size = 1 + self.store.heap[word.payload()].arity();
                let copy = self.store.allocate(size);
                self.store.heap.copy_within(word.payload()..word.payload() + size, copy);
                self.store.heap[cell] = Word::new(STRUCTURE, copy);
                cells.extend(copy + 1..copy + size);
            }
        }
        self.store.heap[root]
    }
}
