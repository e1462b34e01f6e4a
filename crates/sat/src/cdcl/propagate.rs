//! Unit propagation with two watched literals (Moskewicz and others, DAC 2001) and blockers (Chu, Harwood and Stuckey,
//! JSAT 2009).
//!
//! Invariant: if a watched literal is false and propagated, the clause has a literal that is true at no higher level.
//! Backtracking keeps this, so it never touches a watch.

use super::Cdcl;
use super::clauses::{ClauseRef, Clauses, Header};
use super::lists::Lists;
use super::trail::{Reason, Trail, Value};
use crate::Lit;

#[derive(Clone, Copy)]
struct Watch {
    /// Another literal of the clause. While it is true the clause need not be visited.
    blocker: Lit,
    /// The clause's offset, shifted left over a bit that says that it is binary.
    tagged: u32,
}

impl Watch {
    fn new(blocker: Lit, clause: ClauseRef, is_binary: bool) -> Self {
        Self { blocker, tagged: clause.0 << 1 | u32::from(is_binary) }
    }

    fn is_binary(self) -> bool {
        self.tagged & 1 == 1
    }

    fn clause(self) -> ClauseRef {
        ClauseRef(self.tagged >> 1)
    }
}

#[derive(Clone, Default)]
pub struct Watches {
    lists: Lists<Watch>,
    /// Watches on their way to another list. They wait here so that the list being scanned cannot move.
    moved: Vec<(Lit, Watch)>,
}

impl Watches {
    pub fn grow(&mut self, variables: usize) {
        self.lists.grow(variables);
    }

    #[inline]
    pub fn watch(&mut self, clause: ClauseRef, lits: &[Lit]) {
        self.lists.push(lits[0], Watch::new(lits[1], clause, lits.len() == 2));
        self.lists.push(lits[1], Watch::new(lits[0], clause, lits.len() == 2));
    }

    /// Watches every clause afresh, binary ones first because they make the cheapest reasons.
    pub fn rebuild(&mut self, clauses: &Clauses) {
        let watched = clauses.iter().flat_map(|clause| [clauses.lits(clause)[0], clauses.lits(clause)[1]]);
        self.lists.lay_out(watched, Watch::new(Lit::positive(0), ClauseRef(0), false));
        for binary in [true, false] {
            for clause in clauses.iter() {
                let lits = clauses.lits(clause);
                if (lits.len() == 2) == binary {
                    self.watch(clause, lits);
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes()
    }
}

impl Cdcl {
    /// Draws all consequences of the trail, or stops at a clause that it falsifies.
    pub(super) fn propagate(&mut self) -> Option<ClauseRef> {
        propagate(&mut self.trail, &mut self.clauses, &mut self.watches, &mut self.ticks)
    }
}

/// Takes the parts separately, which tells the compiler that they do not alias.
#[inline(never)]
fn propagate(trail: &mut Trail, clauses: &mut Clauses, watches: &mut Watches, ticks: &mut u64) -> Option<ClauseRef> {
    let mut conflict = None;
    while conflict.is_none()
        && let Some(lit) = trail.next_to_propagate()
    {
        let falsified = !lit;
        let list = watches.lists.get_mut(falsified);
        *ticks += 1 + list.len() as u64 / 8;
        let mut next = 0;
        let mut kept = 0;
        while next < list.len() {
            let watch = list[next];
            list[kept] = watch;
            next += 1;
            kept += 1;
            let blocker_value = trail.value(watch.blocker);
            if blocker_value == Value::True {
                continue;
            }
            if watch.is_binary() {
                if blocker_value == Value::False {
                    conflict = Some(watch.clause());
                    break;
                }
                trail.assign(watch.blocker, Reason::binary(falsified));
                continue;
            }
            *ticks += 1;
            let (header, lits) = clauses.parts_mut(watch.clause());
            let (watched, rest) = lits.split_at_mut(2);
            let other = Lit::from_code(watched[0].code() ^ watched[1].code() ^ falsified.code());
            let other_value = trail.value(other);
            if other_value == Value::True {
                list[kept - 1].blocker = other;
                continue;
            }
            match find_unfalsified(header, rest, trail) {
                Some(replacement) if trail.value(*replacement) == Value::True => list[kept - 1].blocker = *replacement,
                Some(replacement) => {
                    watches.moved.push((*replacement, Watch { blocker: other, ..watch }));
                    [watched[0], watched[1], *replacement] = [other, *replacement, falsified];
                    kept -= 1;
                    *ticks += 1;
                }
                None if other_value == Value::False => {
                    conflict = Some(watch.clause());
                    break;
                }
                None => {
                    [watched[0], watched[1]] = [other, falsified];
                    trail.assign(other, Reason::long(watch.clause()));
                }
            }
        }
        if kept < next {
            if next < list.len() {
                list.copy_within(next.., kept);
            }
            let len = list.len() - (next - kept);
            watches.lists.truncate(falsified, len);
            for &(lit, watch) in &watches.moved {
                watches.lists.push(lit, watch);
            }
            watches.moved.clear();
        }
    }
    conflict
}

/// Searches in a circle from where the last search ended, or a long clause would take quadratic time to falsify.
#[inline(always)]
fn find_unfalsified<'a>(header_word: &mut Lit, lits: &'a mut [Lit], trail: &Trail) -> Option<&'a mut Lit> {
    let header = Header::from_word(*header_word);
    let resume = usize::from(header.resume);
    let is_open = |&index: &usize| trail.value(lits[index]) != Value::False;
    let index = (resume..lits.len()).find(is_open).or_else(|| (0..resume).find(is_open))?;
    *header_word = Header { resume: index as u16, ..header }.to_word();
    Some(&mut lits[index])
}
