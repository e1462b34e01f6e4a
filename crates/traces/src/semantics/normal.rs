//! The constructors of terms. They keep a normal form, so that more of the states with equal futures are one state.
//!
//! A step rebuilds the operands before it, and when messages pile up unreceived there are many. So a long list is kept in
//! blocks, and blocks of blocks. A block's join has the list's order under another id, which keeps it from being flattened.
//!
//! The operands of `par` are a multiset. Many copies of one are kept as a binary number: a block of level k holds 2^k.

use smallvec::SmallVec;

use super::terms::{Join, Node};
use super::{Step, Term, Terms};
use crate::model::{Lifelines, LoopKind};

pub(super) type Operands = SmallVec<[Term; 16]>;

/// A list is kept in blocks once it has had this many operands.
const LONG: usize = 64;
const BLOCK: usize = 4;
/// Fewer copies than two to this power are listed one by one.
const LEAST_LEVEL: u32 = 2;

impl Terms {
    pub(super) fn pair(&mut self, join: Join, left: Term, right: Term) -> Term {
        self.join(join, &[left, right])
    }

    pub(super) fn join(&mut self, join: Join, operands: &[Term]) -> Term {
        if join == Join::ALT {
            return self.choice(operands);
        }
        if operands.contains(&Term::IMPOSSIBLE) {
            return Term::IMPOSSIBLE;
        }
        let mut operands = operands.iter().copied().filter(|&operand| operand != Term::EMPTY);
        let Some(last) = operands.next_back() else { return Term::EMPTY };
        let mut flat: Operands = operands.flat_map(|operand| self.operands(join, operand)).collect();
        if self.is_parallel(join) && !flat.is_empty() {
            flat.push(last);
            return self.multiset(&flat);
        }
        if flat.len() > LONG || (flat.len() > BLOCK && self.level(flat[0]) > 0) {
            flat = self.in_blocks(self.order(join), &flat);
        }
        flat.iter().rev().fold(last, |tail, &head| self.prepend(join, head, tail))
    }

    fn multiset(&mut self, operands: &[Term]) -> Term {
        let members = operands.iter().flat_map(|&operand| self.operands(Join::PAR, operand));
        let mut members: SmallVec<[(Term, u32); 16]> = members.map(|member| self.copies_in(member)).collect();
        members.sort_by_key(|&(member, _)| self[member].hash);
        let mut list = Operands::new();
        for equal in members.chunk_by(|first, second| first.0 == second.0) {
            let member = equal[0].0;
            let is_idempotent = matches!(self[member].node, Node::Loop(LoopKind::Parallel, _));
            let count: u32 = if is_idempotent { 1 } else { equal.iter().map(|&(_, copies)| copies).sum() };
            list.extend(std::iter::repeat_n(member, count as usize % (1 << LEAST_LEVEL)));
            let mut block = member;
            for level in (1..=count.ilog2()).filter(|_| count >> LEAST_LEVEL != 0) {
                let join = self.ordering(Lifelines::NONE, level as u8);
                block = self.intern(Node::Pair(join, block, block));
                list.extend((level >= LEAST_LEVEL && count >> level & 1 == 1).then_some(block));
            }
        }
        self.spine(Join::PAR, &list)
    }

    /// What an operand of `par` is copies of, and how many.
    fn copies_in(&self, mut operand: Term) -> (Term, u32) {
        let mut count = 1;
        while let Node::Pair(join, half, _) = self[operand].node
            && self.is_parallel(join)
        {
            operand = half;
            count *= 2;
        }
        (operand, count)
    }

    /// Whether a step of `operand` leads nowhere that the same step of the operand `before` it does not.
    pub(super) fn is_repeat(&mut self, join: Join, before: Option<&Term>, operand: Term, step: Option<Step>) -> bool {
        // An optional operand that the step would drop is better used, since the next one is then still to be had.
        before == Some(&operand)
            && (self.is_parallel(join)
                || step.is_some_and(|step| self.prune(operand, self[step].lifelines & self.order(join)) == Term::EMPTY))
    }

    /// Carries as a counter does: of more than `BLOCK` neighbours of one level, the first become one of the next level.
    fn in_blocks(&mut self, order: Lifelines, operands: &[Term]) -> Operands {
        let mut list = Operands::new();
        let mut carried = Operands::new();
        for &operand in operands {
            list.push(operand);
            while let Some(start) = list.len().checked_sub(BLOCK + 1)
                && let level = self.level(list[start])
                && list[start..].iter().all(|&neighbour| self.level(neighbour) == level)
            {
                let join = self.ordering(order, level + 1);
                let block = self.spine(join, &list[start..start + BLOCK]);
                carried.extend(list.pop());
                list.truncate(start);
                list.push(block);
            }
            list.extend(carried.drain(..).rev());
        }
        list
    }

    /// Of two neighbouring loops, drops one whose instances the other has too.
    fn prepend(&mut self, join: Join, head: Term, tail: Term) -> Term {
        if let Node::Loop(kind @ (LoopKind::Strict | LoopKind::Weak), first) = self[head].node
            && Join::of_loop(kind) == join
            && let (next, rest) = self.split(join, tail)
            && let Node::Loop(next_kind, second) = self[next].node
            && next_kind == kind
        {
            if self.includes(second, first) {
                return tail;
            }
            if self.includes(first, second) {
                return rest.map_or(head, |rest| self.prepend(join, head, rest));
            }
        }
        self.intern(Node::Pair(join, head, tail))
    }

    /// Whether `part` is `whole`, pruned. Other inclusions go unnoticed.
    fn includes(&mut self, whole: Term, part: Term) -> bool {
        let all = self[whole].lifelines;
        let used = self[part].lifelines;
        used.is_within(all) && self.prune(whole, all - used) == part
    }

    fn choice(&mut self, operands: &[Term]) -> Term {
        let possible = operands.iter().filter(|&&operand| operand != Term::IMPOSSIBLE);
        let mut flat: Operands = possible.flat_map(|&operand| self.operands(Join::ALT, operand)).collect();
        flat.sort_by_key(|&operand| self[operand].hash);
        flat.dedup();
        // One way to do nothing is enough: that with the fewest ghosts.
        let endings = flat.iter().copied().filter(|&operand| self[operand].can_end());
        let ending = endings.min_by_key(|&operand| (self[operand].shortest, !self[operand].has_steps()));
        flat.retain(|&mut operand| self[operand].has_steps() || Some(operand) == ending);
        if flat.is_empty() { Term::IMPOSSIBLE } else { self.spine(Join::ALT, &flat) }
    }

    fn spine(&mut self, join: Join, operands: &[Term]) -> Term {
        let from_the_right = operands.iter().rev().copied();
        from_the_right.reduce(|tail, head| self.intern(Node::Pair(join, head, tail))).unwrap_or(Term::EMPTY)
    }

    pub(super) fn repeat(&mut self, kind: LoopKind, body: Term) -> Term {
        self.repeat_outside(kind, body, Lifelines::NONE)
    }

    /// A loop without the alternatives whose steps are all on `idle` lifelines.
    pub(super) fn repeat_outside(&mut self, kind: LoopKind, body: Term, idle: Lifelines) -> Term {
        let useful = self.operands(Join::ALT, body).filter(|&operand| !self[operand].lifelines.is_within(idle));
        match self.spine(Join::ALT, &useful.collect::<Operands>()) {
            Term::EMPTY => Term::EMPTY,
            body => self.intern(Node::Loop(kind, body)),
        }
    }

    pub(super) fn synchronise(&mut self, shared: Step, left: Term, right: Term) -> Term {
        let may_share = (self[left].actions | self[right].actions) & self[shared].actions != 0;
        if may_share && left != Term::IMPOSSIBLE && right != Term::IMPOSSIBLE {
            self.intern(Node::Sync(shared, left, right))
        } else {
            self.pair(Join::PAR, left, right)
        }
    }
}
