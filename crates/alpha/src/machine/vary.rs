//! Random changes to a specimen. They keep to the types of its terms, and leave the rest to the hypotheses, which
//! reject a term that is no case and fill its holes.

use std::ops::Range;

use fastrand::Rng;

use super::Machine;
use super::shapes::{Class, ShapeId, Shapes};
use super::specimen::{Content, MOST_PIECES, Piece, Specimen};
use super::word::{ABSTRACTION, Word};
use crate::program::Symbol;

/// The number of a binder that a change adds: above those of all levels, and below those of the free names.
const NEW_BINDER: u32 = 1 << 15;

/// The pieces of the subterm that starts at `start`.
fn subterm(term: &[Piece], start: usize) -> Range<usize> {
    let mut end = start;
    let mut missing = 1;
    while missing > 0 {
        missing -= 1;
        if let Content::Header(header) = term[end].content {
            missing += header.arity();
        }
        end += 1;
    }
    start..end
}

struct Varier<'a> {
    shapes: &'a Shapes,
    random: &'a mut Rng,
}

impl Varier<'_> {
    fn choose(
        &mut self,
        term: &[Piece],
        within: Range<usize>,
        accepts: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let count = within.clone().filter(|&at| accepts(at)).count();
        let start = within.filter(|&at| accepts(at)).nth(self.random.usize(..count.max(1)))?;
        Some(subterm(term, start))
    }

    /// A subterm that is not the name of a binder, nor a mere tuple.
    fn target(&mut self, term: &[Piece]) -> Range<usize> {
        let shapes = self.shapes;
        let is_target = |at: usize| {
            let shape = &shapes[term[at].shape];
            let is_binder = at > 0 && term[at - 1].content == Content::Header(ABSTRACTION);
            !is_binder && (shape.cost > 0 || shape.class != Class::Data)
        };
        self.choose(term, 0..term.len(), is_target).unwrap_or(0..term.len())
    }

    fn like(&mut self, shape: ShapeId, term: &[Piece], within: Range<usize>) -> Option<Vec<Piece>> {
        let is_binder = |at: usize| at > 0 && term[at - 1].content == Content::Header(ABSTRACTION);
        let found = self.choose(term, within, |at| term[at].shape == shape && !is_binder(at))?;
        Some(term[found].to_vec())
    }

    /// One of the outermost parts of a subterm that have its type.
    fn child(&mut self, term: &[Piece], whole: Range<usize>) -> Option<Vec<Piece>> {
        let mut children = Vec::new();
        let mut at = whole.start + 1;
        while at < whole.end {
            let is_child = term[at].shape == term[whole.start].shape;
            children.extend(is_child.then(|| subterm(term, at)));
            at = children.last().map_or(0, |child| child.end).max(at + 1);
        }
        Some(term[self.random.choice(children)?].to_vec())
    }

    /// A constructor applied to holes, with its tuples and abstractions written out.
    fn construct(&mut self, shape: ShapeId, case: usize, pieces: &mut Vec<Piece>) {
        let (symbol, parts) = &self.shapes[shape].constructors[case];
        let content = match parts.len() {
            0 => Content::Atom(Word::constant(*symbol)),
            arity => Content::Header(Word::header(*symbol, arity)),
        };
        pieces.push(Piece { content, shape });
        for (place, &part) in parts.iter().enumerate() {
            let inner = &self.shapes[part];
            if *symbol == Symbol::ABSTRACT && place == 0 {
                let number = NEW_BINDER + self.random.u32(..NEW_BINDER);
                pieces.push(Piece { content: Content::Name { number, spelling: 0 }, shape: part });
            } else if inner.cost == 0 && inner.constructors.len() == 1 {
                self.construct(part, 0, pieces);
            } else {
                pieces.push(Piece { content: Content::Hole, shape: part });
            }
        }
    }

    /// Puts a term under a constructor. Another argument may come from `donor`.
    fn wrap(&mut self, inner: &[Piece], donor: Option<&[Piece]>) -> Option<Vec<Piece>> {
        let shape = inner[0].shape;
        let cases = self.shapes[shape].constructors.len();
        let is_place = |piece: &Piece| piece.content == Content::Hole && piece.shape == shape;
        for _ in 0..2 * cases {
            let mut pieces = Vec::new();
            let case = self.random.usize(..cases);
            self.construct(shape, case, &mut pieces);
            let Some(place) = self.choose(&pieces, 0..pieces.len(), |at| is_place(&pieces[at])) else { continue };
            let mut wrapped = Vec::with_capacity(pieces.len() + inner.len());
            for (at, piece) in pieces.iter().enumerate() {
                match donor.filter(|_| is_place(piece)).and_then(|donor| self.like(shape, donor, 0..donor.len())) {
                    _ if at == place.start => wrapped.extend(inner),
                    Some(given) => wrapped.extend(given),
                    None => wrapped.push(*piece),
                }
            }
            return Some(wrapped);
        }
        None
    }

    fn change(&mut self, term: &mut Vec<Piece>, donor: &[Piece], shrinks: bool) {
        let target = self.target(term);
        let shape = term[target.start].shape;
        let inside = target.start + 1..target.end;
        let roll = self.random.u32(..100);
        let replacement = match (shrinks, roll) {
            (true, 0..40) | (false, 0..8) => self.child(term, target.clone()),
            (true, 40..50) => self.like(shape, term, inside),
            (true, 50..65) | (false, 8..18) => self.like(shape, term, 0..term.len()),
            (false, 18..30) => self.like(shape, donor, 0..donor.len()),
            (false, 30..55) => self.wrap(&term[target.clone()], None),
            (false, 55..62) => self.wrap(&term[target.clone()], Some(donor)),
            (false, 62..70) => self.wrap(&term[target.clone()], Some(term)),
            _ => None,
        };
        let replacement = replacement.unwrap_or_else(|| vec![Piece { content: Content::Hole, shape }]);
        if term.len() - target.len() + replacement.len() <= MOST_PIECES {
            term.splice(target, replacement);
        }
    }
}

impl Machine<'_> {
    /// Changes one variable's term in a few places. With `shrinks`, the changes are such as make it smaller.
    pub fn vary(&mut self, specimen: &mut Specimen, variable: usize, donor: &Specimen, shrinks: bool) {
        let mut varier = Varier { shapes: &self.code.shapes, random: &mut self.random };
        let changes = [1, 1, 1, 2, 2, 3][varier.random.usize(..6)];
        for _ in 0..changes {
            varier.change(&mut specimen.terms[variable], &donor.terms[variable], shrinks);
        }
    }
}
