//! Which threads have been seen to use which bytes, and how. This stands in for a static analysis of who may share
//! what.
//!
//! A search reduces by what is known so far. If it learns of no new conflict, that was all there is to know, and its
//! reduction was sound (Stoller and Cohen, "Optimistic synchronization-based state-space reduction", 2003). If it does,
//! it is stale and has to be made again.

use rustc_hash::FxHashMap;

use crate::machine::{Access, Manner, Names};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    thread: u32,
    /// The ranks of its children that it had started and not joined.
    children: u64,
    writes: bool,
    manner: Manner,
    commutes: i64,
}

/// What the known uses of some bytes mean for another.
#[derive(Clone, Copy, Default)]
pub(super) struct Rivals {
    /// Those that conflict with it, as in a [`Threads`](smallscope_explore::Threads).
    pub threads: u64,
    /// Whether it could race with one of them.
    pub may_race: bool,
}

pub(super) struct Usage {
    /// For each byte of each object, an index into `sets`.
    shadows: Vec<Vec<u32>>,
    sets: Vec<Vec<Use>>,
    /// What a set becomes with one more use.
    additions: FxHashMap<(u32, Use), (u32, Rivals)>,
    pub is_stale: bool,
    pub bytes: usize,
}

impl Default for Usage {
    fn default() -> Self {
        Self { shadows: Vec::new(), sets: vec![Vec::new()], additions: FxHashMap::default(), is_stale: false, bytes: 0 }
    }
}

impl Use {
    /// Whether it comes before the other's thread is started, or after that is joined.
    fn surrounds(&self, other: &Self, names: &Names) -> bool {
        let lineage = names.threads[other.thread as usize];
        lineage.parent == self.thread && lineage.rank < 64 && self.children >> lineage.rank & 1 == 0
    }

    fn conflicts_with(&self, other: &Self, names: &Names) -> bool {
        self.thread != other.thread
            && (self.writes || other.writes)
            && (self.commutes == 0 || self.commutes != other.commutes)
            && !self.surrounds(other, names)
            && !other.surrounds(self, names)
    }

    fn may_race_with(&self, other: &Self) -> bool {
        let manners = [self.manner, other.manner];
        !manners.contains(&Manner::Hidden)
            && manners.iter().any(|manner| matches!(manner, Manner::Plain | Manner::Discarding))
    }
}

impl Usage {
    pub fn add(&mut self, thread: u32, children: u64, access: &Access, names: &Names) -> Rivals {
        let new = Use { thread, children, writes: access.writes, manner: access.manner, commutes: access.commutes };
        let object = access.object as usize;
        let range = access.offset as usize..(access.offset + access.length) as usize;
        self.shadows.resize_with(self.shadows.len().max(object + 1), Vec::new);
        if let Some(more @ 1..) = range.end.checked_sub(self.shadows[object].len()) {
            self.shadows[object].resize(range.end, 0);
            self.bytes += 4 * more;
        }
        let mut shadows = std::mem::take(&mut self.shadows[object]);
        let mut rivals = Rivals::default();
        for alike in shadows[range].chunk_by_mut(|one, other| one == other) {
            let (set, more) =
                self.additions.get(&(alike[0], new)).copied().unwrap_or_else(|| self.extend(alike[0], new, names));
            alike.fill(set);
            rivals = Rivals { threads: rivals.threads | more.threads, may_race: rivals.may_race || more.may_race };
        }
        self.shadows[object] = shadows;
        rivals
    }

    fn extend(&mut self, set: u32, new: Use, names: &Names) -> (u32, Rivals) {
        let uses = &self.sets[set as usize];
        let mut rivals = Rivals::default();
        for rival in uses.iter().filter(|old| old.conflicts_with(&new, names)) {
            let may_race = rival.may_race_with(&new);
            rivals =
                Rivals { threads: rivals.threads | 1 << rival.thread.min(63), may_race: rivals.may_race || may_race };
            let is_known = |old: &Use| {
                old.thread == new.thread && old.conflicts_with(rival, names) && (rival.may_race_with(old) || !may_race)
            };
            self.is_stale |= !uses.iter().any(is_known);
        }
        let mut larger = set;
        if !uses.contains(&new) {
            larger = self.sets.len() as u32;
            self.bytes += size_of_val(&uses[..]);
            self.sets.push([uses, &[new][..]].concat());
        }
        self.bytes += 64;
        self.additions.insert((set, new), (larger, rivals));
        (larger, rivals)
    }
}
