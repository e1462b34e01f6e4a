//! What each inlined statement may do, calls included.

use crate::analyse::Model;
use crate::code::{Action, Bound, Fault, SiteId, SlotId, Storage};

#[derive(Clone, Default)]
pub(super) struct Effects {
    /// Both are sorted. What only an `assertd` reads of the globals is left out, since statements may cross those.
    pub reads: Vec<SlotId>,
    pub writes: Vec<SlotId>,
    /// How many statements it amounts to, not counting those that only hold or call others.
    pub size: usize,
    pub waits: bool,
    pub loops: bool,
    pub starts: bool,
    pub prints: bool,
    pub asserts: bool,
    /// Part of it lies beyond the recursion that was inlined.
    pub is_unknown: bool,
}

pub(super) struct Sites {
    pub effects: Vec<Effects>,
    pub children: Vec<Vec<SiteId>>,
}

impl Sites {
    pub fn of(model: &Model) -> Self {
        let code = &model.code;
        let mut effects = vec![Effects::default(); code.sites.len()];
        for (at, op) in code.threads.iter().flat_map(|thread| thread.ops.iter().enumerate()) {
            let own = &mut effects[op.site.index()];
            let may_be_crossed = matches!(op.action, Action::Check(_, Fault::DeadlockAssertion));
            model.accesses.reads(code, &op.action, |slot| {
                own.reads.extend((!may_be_crossed || code.storage(slot) != Storage::Global).then_some(slot));
            });
            model.accesses.writes(code, &op.action, |slot| own.writes.push(slot));
            match op.action {
                Action::Wait(_) => own.waits = true,
                Action::Jump(target) => own.loops |= target <= at,
                Action::Start(_) => own.starts = true,
                Action::Output => own.prints = true,
                Action::Check(_, fault) => own.asserts |= fault.is_assertion(),
                Action::Outgrown(Bound::Recursion) => own.is_unknown = true,
                _ => {}
            }
        }
        let mut children = vec![Vec::new(); code.sites.len()];
        for (index, site) in code.sites.iter().enumerate() {
            site.parent.into_iter().for_each(|parent| children[parent.index()].push(SiteId::from_index(index)));
        }
        for (index, site) in code.sites.iter().enumerate().rev() {
            let (earlier, [own, ..]) = effects.split_at_mut(index) else { continue };
            own.size = own.size.max(1);
            for slots in [&mut own.reads, &mut own.writes] {
                slots.sort_unstable();
                slots.dedup();
            }
            site.parent.into_iter().for_each(|parent| earlier[parent.index()].include(own));
        }
        Self { effects, children }
    }
}

impl Effects {
    fn include(&mut self, part: &Self) {
        self.reads.extend(&part.reads);
        self.writes.extend(&part.writes);
        self.size += part.size;
        self.waits |= part.waits;
        self.loops |= part.loops;
        self.starts |= part.starts;
        self.prints |= part.prints;
        self.asserts |= part.asserts;
        self.is_unknown |= part.is_unknown;
    }

    /// Whether the two must keep their order. Starts keep theirs.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let meet = |left: &[SlotId], right: &[SlotId]| left.iter().any(|slot| right.binary_search(slot).is_ok());
        let disturbs = |one: &Self, another: &Self| {
            one.is_unknown
                || (one.starts && another.starts)
                || meet(&one.writes, &another.reads)
                || meet(&one.writes, &another.writes)
        };
        (self.prints && other.prints) || disturbs(self, other) || disturbs(other, self)
    }
}
