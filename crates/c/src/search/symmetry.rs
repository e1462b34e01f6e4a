//! Threads that were started alike form a class. Of two that are in the same state only the first moves, since the
//! second would lead to the same states with the two exchanged. No state is renamed, so every schedule is a real one.
//!
//! That misses nothing as long as the program cannot tell the two apart. Like the sharing in `usage`, this is assumed
//! and then checked at each step. A class is given up, and the pass made again, when:
//!
//! - a member asks who it is, starts a thread, shares an object of its own, or ends with another result than the rest;
//! - a member is detached, or joined by another thread than its parent;
//! - between joining the first and the last, the parent does what another thread could notice, or ends;
//! - in the end some members have finished and others never will, so that it matters which one is joined first.

use crate::machine::{Blocker, Header, Machine, Names, Outcome, Role, Status, Value};

/// Threads from this one on share a bit in a set of threads.
const MOST_THREADS: usize = 63;

struct Class {
    members: Vec<u32>,
    parent: u32,
    /// A bit for the rank of each member.
    ranks: u64,
    result: Option<Value>,
}

#[derive(Default)]
pub(super) struct Symmetry {
    classes: Vec<Class>,
    /// A bit for each member of a class that was given up.
    distinct: u64,
    is_off: bool,
    /// Whether this pass has relied on a class that was then given up.
    pub is_stale: bool,
}

impl Class {
    fn has(&self, thread: u32) -> bool {
        self.members.contains(&thread)
    }

    /// Whether the parent has joined some members, and not all.
    fn is_partly_joined(&self, parent: &Header) -> bool {
        let started = 1u64.checked_shl(parent.spawned).map_or(u64::MAX, |bit| bit - 1);
        let joined = self.ranks & started & !parent.children;
        joined != 0 && joined != self.ranks
    }

    /// Of a step that was just tried, and that its thread began with the header `before`.
    fn survives(&mut self, machine: &Machine<'_>, thread: u32, before: &Header, outcome: &Outcome) -> bool {
        let step = &machine.step;
        let after = *machine.own_header();
        let starts_thread = after.spawned != before.spawned || after.children & !before.children != 0;
        if self.has(thread) {
            let has_own_result = step.result.is_some_and(|result| *self.result.get_or_insert(result) != result);
            if step.names_itself || starts_thread || has_own_result {
                return false;
            }
        }
        let only_joins =
            thread == self.parent && (step.joined.is_some() || matches!(outcome, Outcome::Blocked(Blocker::Join(_))));
        let uses_member = machine.footprint.iter().any(|access| {
            let (owner, role) = machine.names.objects[access.object as usize];
            self.has(owner) && !(role == Role::Handle && only_joins)
        });
        if uses_member || thread != self.parent {
            return !uses_member;
        }
        match outcome {
            Outcome::Moved => !self.is_partly_joined(&after) || (after.status == Status::Running && !starts_thread),
            _ => !self.is_partly_joined(before) || only_joins,
        }
    }
}

impl Symmetry {
    fn candidates(&self, names: &Names) -> Vec<Class> {
        let mut classes: Vec<Class> = Vec::new();
        if self.is_off || names.reuses_ranks || names.threads.len() > MOST_THREADS {
            return classes;
        }
        for (thread, lineage) in
            (0..).zip(&names.threads).filter(|&(thread, _)| self.distinct >> thread & 1 == 0).skip(1)
        {
            let is_alike = |class: &&mut Class| {
                class.parent == lineage.parent && names.threads[class.members[0] as usize].birth == lineage.birth
            };
            let ranks = 1 << lineage.rank;
            match classes.iter_mut().find(is_alike) {
                Some(class) => {
                    class.members.push(thread);
                    class.ranks |= ranks;
                }
                None => classes.push(Class { members: vec![thread], parent: lineage.parent, ranks, result: None }),
            }
        }
        classes.retain(|class| class.members.len() > 1);
        classes
    }

    /// Whether the next pass would have classes that this one has not.
    pub fn could_grow(&self, names: &Names) -> bool {
        let size = |classes: &[Class]| classes.iter().map(|class| class.members.len()).sum::<usize>();
        size(&self.candidates(names)) > size(&self.classes)
    }

    pub fn begin_pass(&mut self, names: &Names) {
        self.classes = self.candidates(names);
        self.is_stale = false;
    }

    /// From now on every thread moves.
    pub fn switch_off(&mut self) {
        self.is_off = true;
        self.give_up(|_| true);
    }

    fn give_up(&mut self, is_refuted: impl FnMut(&mut Class) -> bool) {
        for class in self.classes.extract_if(.., is_refuted) {
            self.distinct = class.members.iter().fold(self.distinct, |distinct, member| distinct | 1 << member);
            self.is_stale = true;
        }
    }

    /// Those whose uses of memory are a thread's too. It is among them, unless there are none.
    pub fn class_of(&self, thread: u32) -> &[u32] {
        self.classes.iter().find(|class| class.has(thread)).map_or(&[], |class| &class.members)
    }

    /// An earlier thread that moves in its place, in the entered state.
    pub fn deputy(&self, machine: &Machine<'_>, thread: u32) -> Option<u32> {
        let mut earlier = self.class_of(thread).iter().copied().take_while(|&other| other != thread);
        earlier.find(|&other| machine.are_interchangeable(other, thread))
    }

    /// Whether the step that was just tried lies between the first and the last join of a class.
    pub fn is_amid_joins(&self, machine: &Machine<'_>, thread: u32, before: &Header) -> bool {
        let mut own = self.classes.iter().filter(|class| class.parent == thread);
        own.any(|class| class.is_partly_joined(before) || class.is_partly_joined(machine.own_header()))
    }

    /// Gives up the classes of a thread's children.
    pub fn distinguish_children(&mut self, parent: u32) {
        self.give_up(|class| class.parent == parent);
    }

    pub fn check_step(&mut self, machine: &Machine<'_>, thread: u32, before: &Header, outcome: &Outcome) {
        self.give_up(|class| !class.survives(machine, thread, before, outcome));
    }

    /// Of the entered state, which is in an end.
    pub fn check_end(&mut self, machine: &Machine<'_>) {
        let has_finished = |&member: &u32| machine.header(member).is_none_or(|it| it.status == Status::Finished);
        self.give_up(|class| class.members.iter().any(has_finished) && !class.members.iter().all(has_finished));
    }

    pub fn is_in_use(&self) -> bool {
        !self.classes.is_empty()
    }
}
