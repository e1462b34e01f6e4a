//! Splits a model into parts that share no action.
//!
//! Whatever trace the model has, each part has what is left of it without the others' actions. The converse does not
//! hold, as the logs order the parts' events among each other.

use rustc_hash::FxHashMap;

use super::terms::{Join, Node};
use super::{Term, Terms};
use crate::model::{Action, LoopKind};

pub(crate) struct Parts {
    pub terms: Vec<Term>,
    /// The index of the term that has each action.
    pub owners: FxHashMap<Action, usize>,
}

/// An operand of the outermost lists, or an alternative of a loop among them.
#[derive(Clone, Copy)]
struct Piece {
    term: Term,
    /// The number and the kind of that loop.
    repeated: Option<(usize, LoopKind)>,
}

pub(super) fn root(leaders: &mut [usize], mut piece: usize) -> usize {
    while leaders[piece] != piece {
        leaders[piece] = leaders[leaders[piece]];
        piece = leaders[piece];
    }
    piece
}

impl Terms {
    /// Not for terms with `sync`.
    pub fn parts(&mut self, term: Term) -> Parts {
        let mut pieces = Vec::new();
        self.collect_pieces(term, &mut pieces);
        let mut leaders: Vec<usize> = (0..pieces.len()).collect();
        let mut owners = FxHashMap::default();
        for (index, piece) in pieces.iter().enumerate() {
            for step in self.steps_in(piece.term) {
                for &action in self[step].event.actions() {
                    let other = root(&mut leaders, *owners.entry(action).or_insert(index));
                    let own = root(&mut leaders, index);
                    leaders[own.max(other)] = own.min(other);
                }
            }
        }
        let mut groups: Vec<Vec<Piece>> = Vec::new();
        let mut group_of = vec![0; pieces.len()];
        for (index, &piece) in pieces.iter().enumerate() {
            let leader = root(&mut leaders, index);
            if leader == index {
                group_of[index] = groups.len();
                groups.push(Vec::new());
            }
            group_of[index] = group_of[leader];
            groups[group_of[index]].push(piece);
        }
        owners.values_mut().for_each(|owner| *owner = group_of[*owner]);
        Parts { terms: groups.iter().map(|group| self.assembled(group)).collect(), owners }
    }

    fn collect_pieces(&self, term: Term, pieces: &mut Vec<Piece>) {
        match self[term].node {
            Node::Pair(join, ..) if join != Join::ALT && self[term].loop_count > 0 => {
                self.operands(join, term).for_each(|operand| self.collect_pieces(operand, pieces));
            }
            Node::Loop(kind, body) => {
                // An instance of another part may be what lets a later one start first.
                let kind = if kind == LoopKind::HeadFirst { LoopKind::Weak } else { kind };
                let repeated = Some((pieces.len(), kind));
                pieces.extend(self.operands(Join::ALT, body).map(|term| Piece { term, repeated }));
            }
            _ => pieces.push(Piece { term, repeated: None }),
        }
    }

    fn assembled(&mut self, pieces: &[Piece]) -> Term {
        let mut operands = Vec::new();
        for same in pieces.chunk_by(|first, second| first.repeated.is_some() && first.repeated == second.repeated) {
            let body = self.join(Join::ALT, &same.iter().map(|piece| piece.term).collect::<Vec<_>>());
            operands.push(same[0].repeated.map_or(body, |(_, kind)| self.repeat(kind, body)));
        }
        self.join(Join::PAR, &operands)
    }
}
