//! The values of a check's variables as flat lists, which are quick to vary and to put on any machine's heap.
//!
//! A bound name is numbered by the binders above it, so a part that moves to another term finds binders there.

use super::shapes::{Class, ShapeId, Shapes};
use super::word::{ABSTRACTION, GLOBAL, INT, NAME, STRUCTURE, SWAPPED, VARIABLE, Word};
use super::{Machine, Root};

/// No larger term is captured, which also bounds the recursion here.
pub(super) const MOST_PIECES: usize = 600;
/// The number of the first free name.
const FREE_NAMES: u32 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    /// Any term: the hypotheses fill it.
    Hole,
    Name {
        number: u32,
        spelling: u32,
    },
    Int(i64),
    /// A constant, a character or a name of the check.
    Atom(Word),
    /// Followed by its arguments.
    Header(Word),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    pub content: Content,
    pub shape: ShapeId,
}

/// A term for each variable, in prefix order. A variable whose list is empty is left open.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Specimen {
    pub(super) terms: Vec<Vec<Piece>>,
}

impl Specimen {
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(Vec::len)
    }

    /// With just the variables that `keeps` takes.
    pub fn keeping(&self, mut keeps: impl FnMut(usize) -> bool) -> Self {
        let terms = self.terms.iter().enumerate().map(|(at, term)| if keeps(at) { term.clone() } else { Vec::new() });
        Self { terms: terms.collect() }
    }
}

struct Capture<'s> {
    shapes: &'s Shapes,
    pieces: Vec<Piece>,
    bound: Vec<Word>,
    free: Vec<Word>,
}

impl Machine<'_> {
    /// Absent if a term is too large.
    pub fn capture(&mut self, roots: &[Root]) -> Option<Specimen> {
        let mut capture =
            Capture { shapes: &self.code.shapes, pieces: Vec::new(), bound: Vec::new(), free: Vec::new() };
        let mut terms = Vec::with_capacity(roots.len());
        for &root in roots {
            self.capture_term(self.word(root), root.shape, &mut capture)?;
            terms.push(std::mem::take(&mut capture.pieces));
        }
        // A copy that was cut short has wrong parts.
        self.store.signal.is_none().then_some(Specimen { terms })
    }

    fn capture_term(&mut self, term: Word, shape: ShapeId, capture: &mut Capture<'_>) -> Option<()> {
        if capture.pieces.len() >= MOST_PIECES {
            return None;
        }
        let term = self.store.resolve(term);
        let address = term.payload();
        let content = match term.tag() {
            VARIABLE | SWAPPED => Content::Hole,
            STRUCTURE if capture.shapes[shape].class != Class::Data => Content::Hole,
            STRUCTURE => Content::Header(self.store.heap[address]),
            INT => Content::Int(self.store.number(term)),
            NAME | GLOBAL => self.capture_name(term, capture),
            _ => Content::Atom(term),
        };
        let Content::Header(header) = content else {
            capture.pieces.push(Piece { content, shape });
            return Some(());
        };
        let parts = capture.shapes[shape].parts(header.symbol());
        // An operation of `is` that stands outside one is no constructor of its type.
        if parts.len() != header.arity() {
            return None;
        }
        capture.pieces.push(Piece { content, shape });
        let binders = capture.bound.len();
        if header == ABSTRACTION {
            capture.bound.push(self.store.heap[address + 1]);
        }
        for (cell, &part) in (address + 1..).zip(parts) {
            self.capture_term(self.store.at(cell), part, capture)?;
        }
        capture.bound.truncate(binders);
        Some(())
    }

    fn capture_name(&self, name: Word, capture: &mut Capture<'_>) -> Content {
        let spelling = if name.tag() == NAME { self.store.heap[name.payload()].0 } else { name.payload() as u32 };
        if let Some(level) = capture.bound.iter().rposition(|&bound| bound == name) {
            return Content::Name { number: level as u32, spelling };
        }
        if name.tag() == GLOBAL && (spelling as usize) < self.code.spellings.len() {
            return Content::Atom(name);
        }
        let place = capture.free.iter().position(|&free| free == name).unwrap_or_else(|| {
            capture.free.push(name);
            capture.free.len() - 1
        });
        Content::Name { number: FREE_NAMES + place as u32, spelling }
    }

    /// Gives the roots, which have no values, those of a specimen.
    pub fn plant(&mut self, roots: &[Root], specimen: &Specimen) -> bool {
        let mut names = Vec::new();
        roots.iter().zip(&specimen.terms).filter(|(_, term)| !term.is_empty()).all(|(&root, term)| {
            let planted = self.plant_term(&mut term.iter(), &mut names);
            planted.is_unbound() || self.store.bind(self.word(root).payload(), planted)
        })
    }

    /// What a cell would hold.
    fn plant_term(&mut self, pieces: &mut std::slice::Iter<'_, Piece>, names: &mut Vec<(u32, Word)>) -> Word {
        match pieces.next().map_or(Content::Hole, |piece| piece.content) {
            Content::Hole => Word::UNBOUND,
            Content::Int(number) => self.store.int(number),
            Content::Atom(word) => word,
            Content::Name { number, spelling } => match names.iter().find(|(known, _)| *known == number) {
                Some(&(_, name)) => name,
                None => {
                    let name =
                        self.store.name(if (spelling as usize) < self.code.spellings.len() { spelling } else { 0 });
                    names.push((number, name));
                    name
                }
            },
            Content::Header(header) => {
                let address = self.store.allocate(1 + header.arity());
                self.store.heap[address] = header;
                for cell in address + 1..=address + header.arity() {
                    self.store.heap[cell] = self.plant_term(pieces, names);
                }
                Word::new(STRUCTURE, address)
            }
        }
    }
}
