//! Numbers for threads and objects that do not depend on the schedule, so that what one run shows about them holds for
//! all: a thread is known by its parent and its rank among the parent's children, and an object by its thread and its
//! role.

use rustc_hash::FxHashMap;

use super::footprint::Access;
use crate::code::Register;
use crate::pointer::MOST_OBJECTS;
use crate::syntax::ast::VariableId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Static,
    Local {
        variable: VariableId,
        depth: u32,
        holder: Register,
    },
    /// By the static that it is a copy of.
    PerThread(u32),
    Heap(u32),
    /// Holds the range of an arbitrary value.
    Symbol(u32),
    /// These have no bytes. They stand for which of a thread's heap numbers are free, for whether it can be joined,
    /// and for the order of the program's own atomic regions.
    Allocator,
    Handle,
    Regions,
}

#[derive(Clone, Copy)]
pub(crate) struct Lineage {
    pub parent: u32,
    pub rank: u32,
    pub generation: u32,
    /// When it was first started: where it was interned, and how many children its parent had joined.
    pub birth: Option<(u32, u32)>,
}

#[derive(Clone)]
pub(crate) struct Names {
    /// The first thread is its own parent.
    pub threads: Vec<Lineage>,
    /// The objects of each thread, without the statics.
    pub owned: Vec<Vec<u32>>,
    thread_numbers: FxHashMap<(u32, u32), u32>,
    /// Each with its thread.
    pub objects: Vec<(u32, Role)>,
    object_numbers: FxHashMap<(u32, Role), u32>,
    /// Accesses, each with its thread, that weak memory keeps track of.
    pub marks: Vec<(u32, Access)>,
    mark_numbers: FxHashMap<(u32, Access), u32>,
    /// Whether the rank of a thread that was joined has gone to another.
    pub reuses_ranks: bool,
}

impl Names {
    pub fn new(statics: usize) -> Self {
        Self {
            threads: vec![Lineage { parent: 0, rank: u32::MAX, generation: 0, birth: None }],
            owned: vec![Vec::new()],
            thread_numbers: FxHashMap::default(),
            objects: vec![(0, Role::Static); statics],
            object_numbers: FxHashMap::default(),
            marks: Vec::new(),
            mark_numbers: FxHashMap::default(),
            reuses_ranks: false,
        }
    }

    pub fn child(&mut self, parent: u32, rank: u32) -> u32 {
        *self.thread_numbers.entry((parent, rank)).or_insert_with(|| {
            let generation = self.threads[parent as usize].generation + 1;
            self.threads.push(Lineage { parent, rank, generation, birth: None });
            self.owned.push(Vec::new());
            self.threads.len() as u32 - 1
        })
    }

    /// `None` if the numbers have run out.
    pub fn object(&mut self, thread: u32, role: Role) -> Option<u32> {
        let number = *self.object_numbers.entry((thread, role)).or_insert_with(|| {
            self.owned[thread as usize].push(self.objects.len() as u32);
            self.objects.push((thread, role));
            self.objects.len() as u32 - 1
        });
        ((number as usize) < MOST_OBJECTS).then_some(number)
    }

    pub fn mark(&mut self, thread: u32, access: Access) -> u32 {
        *self.mark_numbers.entry((thread, access)).or_insert_with(|| {
            self.marks.push((thread, access));
            self.marks.len() as u32 - 1
        })
    }
}
