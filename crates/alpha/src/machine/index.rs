//! Finds the clauses that can match a call, from every argument that has a value.

use rustc_hash::FxHashMap;

use super::code::FIRST_ARGUMENT;
use super::store::Store;
use super::word::{CHAR, CONSTANT, INT, PAIR, STRUCTURE, Word};
use crate::program::{Symbol, Term};

/// Tuples inside tuples are looked into this deep.
const DEEPEST_PATH: usize = 3;

/// One place in the arguments at which some clause has a constructor.
pub(super) struct Column {
    slot: usize,
    /// The way there through pairs, as offsets in them.
    path: Vec<u8>,
    first_symbol: usize,
    /// The clauses that fit each symbol from the first on.
    by_symbol: Vec<u64>,
    /// The clauses that have each integer or character, in the order of those.
    by_literal: Vec<(i64, u64)>,
    /// The clauses that have no constructor or literal here.
    otherwise: u64,
}

/// For a predicate of many procedures: which of them have a clause for each value of each argument.
pub(super) struct Directory(Vec<Listing>);

/// Each list of procedures is in order.
#[derive(Default)]
struct Listing {
    by_key: FxHashMap<Key, Vec<u32>>,
    otherwise: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Symbol(usize),
    Literal(i64),
}

fn literal(term: &Term) -> Option<i64> {
    match *term {
        Term::Int(number) => Some(number),
        Term::Char(character) => Some(character as i64),
        _ => None,
    }
}

fn key(term: Word, store: &Store<'_>) -> Option<Key> {
    Some(match term.tag() {
        STRUCTURE => Key::Symbol(store.heap[term.payload()].symbol().index()),
        CONSTANT => Key::Symbol(term.payload()),
        INT => Key::Literal(store.number(term)),
        CHAR => Key::Literal(term.payload() as i64),
        _ => return None,
    })
}

impl Directory {
    /// Of the heads of the clauses, each with its procedure.
    pub fn new<'t>(arity: usize, heads: impl Iterator<Item = (u32, &'t [&'t Term])>) -> Self {
        let mut listings: Vec<Listing> = (0..arity).map(|_| Listing::default()).collect();
        for (procedure, head) in heads {
            for (listing, term) in listings.iter_mut().zip(head) {
                let key = outermost(term).map(|symbol| Key::Symbol(symbol.index())).or(literal(term).map(Key::Literal));
                let procedures = match key {
                    Some(key) => listing.by_key.entry(key).or_default(),
                    None => &mut listing.otherwise,
                };
                if procedures.last() != Some(&procedure) {
                    procedures.push(procedure);
                }
            }
        }
        Self(listings)
    }

    /// A procedure, from `next` on, before which none has a clause for the arguments. Absent if none has.
    pub fn skip(&self, mut next: u32, store: &Store<'_>, frame: usize) -> Option<u32> {
        for (cell, listing) in (frame + FIRST_ARGUMENT as usize..).zip(&self.0) {
            let Some(key) = key(store.base(store.heap[cell]), store) else { continue };
            let lists = listing.by_key.get(&key).into_iter().chain([&listing.otherwise]);
            next = *lists.filter_map(|list| list.get(list.partition_point(|&earlier| earlier < next))).min()?;
        }
        Some(next)
    }
}

fn outermost(term: &Term) -> Option<Symbol> {
    match term {
        Term::Apply(Symbol::SWAP, _) | Term::Local(_) | Term::Int(_) | Term::Char(_) => None,
        Term::Apply(symbol, _) => Some(*symbol),
        Term::List(..) => Some(Symbol::CONS),
    }
}

/// Adds the columns of one argument, given its pattern in each clause.
pub(super) fn add_columns(slot: usize, path: Vec<u8>, patterns: &[Option<&Term>], columns: &mut Vec<Column>) {
    let symbols: Vec<Option<usize>> = patterns.iter().map(|term| term.and_then(outermost).map(Symbol::index)).collect();
    let (Some(&first_symbol), Some(&last)) = (symbols.iter().flatten().min(), symbols.iter().flatten().max()) else {
        return columns.extend(literal_column(slot, path, patterns));
    };
    if first_symbol == Symbol::PAIR.index() {
        for offset in (1..=2).filter(|_| path.len() < DEEPEST_PATH) {
            let inner = patterns.iter().map(|term| match term {
                Some(Term::Apply(Symbol::PAIR, parts)) => Some(&parts[offset - 1]),
                _ => None,
            });
            add_columns(slot, [&path[..], &[offset as u8]].concat(), &inner.collect::<Vec<_>>(), columns);
        }
    } else if first_symbol != Symbol::ABSTRACT.index() {
        let having = |wanted| (0..symbols.len()).filter(|&at| symbols[at] == wanted).fold(0, |set, at| set | 1 << at);
        let otherwise = having(None);
        let by_symbol = (first_symbol..=last).map(|symbol| otherwise | having(Some(symbol))).collect();
        columns.push(Column { slot, path, first_symbol, by_symbol, by_literal: Vec::new(), otherwise });
    }
}

fn literal_column(slot: usize, path: Vec<u8>, patterns: &[Option<&Term>]) -> Option<Column> {
    let literals: Vec<Option<i64>> = patterns.iter().map(|term| term.and_then(literal)).collect();
    let having = |wanted| (0..literals.len()).filter(|&at| literals[at] == wanted).fold(0, |set, at| set | 1 << at);
    let mut by_literal: Vec<(i64, u64)> = literals.iter().flatten().map(|&key| (key, having(Some(key)))).collect();
    by_literal.sort_unstable();
    let column = Column { slot, path, first_symbol: 0, by_symbol: Vec::new(), by_literal, otherwise: having(None) };
    (!column.by_literal.is_empty()).then_some(column)
}

impl Column {
    #[inline(always)]
    pub fn candidates(&self, store: &Store<'_>, frame: usize) -> u64 {
        let mut term = store.base(store.heap[frame + self.slot]);
        for &offset in &self.path {
            if term.tag() != STRUCTURE || store.heap[term.payload()] != PAIR {
                return u64::MAX;
            }
            term = store.base(store.at(term.payload() + usize::from(offset)));
        }
        let symbol = match term.tag() {
            STRUCTURE => store.heap[term.payload()].symbol().index(),
            CONSTANT => term.payload(),
            INT | CHAR => return self.with_literal(term, store),
            _ => return u64::MAX,
        };
        self.by_symbol.get(symbol.wrapping_sub(self.first_symbol)).copied().unwrap_or(self.otherwise)
    }

    #[inline(never)]
    fn with_literal(&self, term: Word, store: &Store<'_>) -> u64 {
        let wanted = if term.tag() == INT { store.number(term) } else { term.payload() as i64 };
        let place = self.by_literal.binary_search_by_key(&wanted, |&(known, _)| known);
        self.otherwise | place.map_or(0, |place| self.by_literal[place].1)
    }
}
