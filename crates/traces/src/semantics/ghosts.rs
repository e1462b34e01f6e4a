//! Getting rid of what no log will show any more, and finding out afterwards which steps went unseen.
//!
//! To spell out a run, its moves are made again with a ghost left in the place of each unobserved step, stamped with
//! the time. A ghost inside a choice or a loop may yet be dropped or repeated; any other did happen. Ghosts with one
//! stamp happened from left to right, since every order in a term runs that way.

use super::normal::Operands;
use super::terms::{Join, NOW, Node, Stamp, stamp_bit};
use super::{Rewrite, Step, Term, Terms};
use crate::model::Lifelines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flush {
    /// With `ANY`.
    finished: Lifelines,
    /// The lifelines on which something comes first.
    blocked: Lifelines,
    leaves_ghosts: bool,
}

/// The times that the stamps of one term stand for.
///
/// A small stamp is used again once its ghosts are gone, so that a long run passes through few distinct terms. Only when
/// all of those are in use does a stamp spell out its time.
#[derive(Clone)]
pub(crate) struct Calendar([u32; Self::SMALL as usize]);

impl Calendar {
    const SMALL: Stamp = u64::BITS - 1;

    pub fn new() -> Self {
        Self([0; _])
    }

    /// A stamp for `time` that is not among those `in_use`.
    fn book(&mut self, in_use: u64, time: u32) -> Stamp {
        let stamp = (in_use | stamp_bit(NOW)).trailing_ones();
        self.0[NOW as usize] = time;
        self.0.get_mut(stamp as usize).map_or(Self::SMALL + time, |slot| {
            *slot = time;
            stamp
        })
    }

    fn dated(&self, ghosts: &mut [(Stamp, Step)]) {
        for (stamp, _) in ghosts {
            *stamp = self.0.get(*stamp as usize).copied().unwrap_or_else(|| *stamp - Self::SMALL);
        }
    }
}

impl Terms {
    /// Takes or drops the steps on `finished` lifelines where that loses nothing, so that they do not pile up.
    pub fn settle(&mut self, term: Term, finished: Lifelines, leaves_ghosts: bool) -> Term {
        let finished = finished | Lifelines::ANY;
        let term = self.rewrite(term, Rewrite::Retire(finished));
        self.flush(term, Flush { finished, blocked: Lifelines::NONE, leaves_ghosts })
    }

    fn can_flush(&self, term: Term, flush: Flush) -> bool {
        !flush.blocked.meets(Lifelines::ANY)
            && self[term].lifelines.meets(flush.finished - flush.blocked - Lifelines::ANY)
    }

    fn flush(&mut self, term: Term, flush: Flush) -> Term {
        if !self.can_flush(term, flush) {
            return term;
        }
        if let Some(&known) = self.memos.flushed.get(&(term, flush)) {
            return known;
        }
        let is_unhindered = self[term].lifelines.is_within(flush.finished - flush.blocked);
        let result = match self[term].node {
            _ if is_unhindered && !flush.leaves_ghosts => Term::EMPTY,
            _ if is_unhindered => {
                let mut run = Vec::new();
                self.shortest_run(term, &mut run);
                let ghosts: Vec<Term> =
                    run.iter().map(|&(stamp, step)| self.intern(Node::Ghost(step, stamp))).collect();
                self.join(Join::SEQ, &ghosts)
            }
            Node::Pair(join, ..) => {
                let mut parts = Operands::new();
                let mut inner = flush;
                let mut rest = Some(term);
                while let Some(suffix) = rest.filter(|&suffix| self.can_flush(suffix, inner)) {
                    let head;
                    (head, rest) = self.split(join, suffix);
                    let head = self.flush(head, inner);
                    inner.blocked |= self[head].lifelines & self.order(join);
                    parts.push(head);
                }
                parts.extend(rest);
                self.join(join, &parts)
            }
            _ => term,
        };
        self.memos.flushed.insert((term, flush), result);
        result
    }

    /// Appends the steps and ghosts of a shortest trace. Not for terms with `sync`.
    fn shortest_run(&self, term: Term, run: &mut Vec<(Stamp, Step)>) {
        match self[term].node {
            Node::Step(step) => run.push((NOW, step)),
            Node::Ghost(step, stamp) => run.push((stamp, step)),
            Node::Pair(Join::ALT, ..) => {
                let shortest = self.operands(Join::ALT, term).min_by_key(|&operand| self[operand].shortest);
                shortest.into_iter().for_each(|operand| self.shortest_run(operand, run));
            }
            Node::Pair(join, ..) => self.operands(join, term).for_each(|operand| self.shortest_run(operand, run)),
            Node::Empty | Node::Impossible | Node::Loop(..) | Node::Sync(..) => {}
        }
    }

    /// Ends `term` at `time` in the shortest way, and appends to `run` all that went unseen, each step with its time.
    pub fn complete(&self, term: Term, time: u32, calendar: &mut Calendar, run: &mut Vec<(u32, Step)>) {
        let start = run.len();
        calendar.book(self[term].stamps, time);
        self.shortest_run(term, run);
        calendar.dated(&mut run[start..]);
    }

    /// Dates the new ghosts at `time`, and moves to `run` the ghosts that are sure to have happened, each with its time.
    pub fn harvest(&mut self, term: Term, time: u32, calendar: &mut Calendar, run: &mut Vec<(u32, Step)>) -> Term {
        let start = run.len();
        let stamp = calendar.book(self[term].stamps, time);
        let rest = self.harvest_behind(term, stamp, run, &mut 0);
        calendar.dated(&mut run[start..]);
        rest
    }

    /// A ghost must stay while one with its stamp stays to its left: `staying` has their stamps.
    fn harvest_behind(&mut self, term: Term, stamp: Stamp, run: &mut Vec<(Stamp, Step)>, staying: &mut u64) -> Term {
        match self[term].node {
            _ if self[term].stamps == 0 => term,
            Node::Ghost(step, own) if *staying & stamp_bit(own) == 0 => {
                run.push((own, step));
                Term::EMPTY
            }
            Node::Pair(join, ..) if join != Join::ALT => {
                let mut parts = Operands::new();
                let mut rest = Some(term);
                while let Some(suffix) = rest.filter(|&suffix| self[suffix].stamps != 0) {
                    let head;
                    (head, rest) = self.split(join, suffix);
                    parts.push(self.harvest_behind(head, stamp, run, staying));
                }
                parts.extend(rest);
                self.join(join, &parts)
            }
            _ => {
                *staying |= self[term].stamps;
                self.rewrite(term, Rewrite::Stamp(stamp))
            }
        }
    }
}
