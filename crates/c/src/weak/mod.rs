//! RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing sequential consistency in C/C++11", 2017) as a machine
//! with finitely many states for a loop that spins.
//!
//! Each atomic has its writes in modification order, and each thread a view of how far it has got in them, as in the
//! promising semantics without promises (Kang and others, 2017). That gives coherence, atomicity and happens-before.
//! `order` adds the axiom on `seq_cst`, `forgetting` drops what cannot matter any more, and `graph` states the axioms
//! as the paper does, to check a run against them.

mod forgetting;
mod graph;
mod order;
mod view;

pub(crate) use graph::Graph;

use crate::code::Order;
use view::{Knowledge, Sense, Table, View, bytes_of, marked, seen, written};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Weak {
    /// An atomic that is absent has one write, which all threads know of and which passes nothing on.
    places: Table<Place>,
    threads: Table<Viewer>,
    /// What the mutexes and the like pass on.
    objects: Table<Knowledge>,
    /// The accesses that some thread does not come after, in order. A view says which of them it does.
    marks: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Place {
    length: u32,
    messages: Vec<Message>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Message {
    /// Absent if the atomic was never set.
    value: Option<i64>,
    /// Whether it is an update of the write before it, so that nothing can come between them.
    is_update: bool,
    /// What a reader acquires.
    carried: Knowledge,
    /// Its write and its reads that are `seq_cst`.
    accessors: View,
    /// The `seq_cst` fences that happen before its write, and those before its reads.
    fenced_write: View,
    fenced_reads: View,
    /// Its event in a replay's graph, or 0.
    origin: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Viewer {
    now: Knowledge,
    /// What an acquiring fence would add.
    acquirable: Knowledge,
    /// What any write passes on, since a releasing fence, and what one to a place does, since a release there.
    released: Knowledge,
    released_at: Table<Knowledge>,
    /// Its own `seq_cst` events.
    own: View,
    /// The place of its latest events, and what `now.for_access` was before them.
    run_place: i64,
    before_run: View,
}

pub(crate) struct Write {
    pub value: i64,
    pub order: Order,
    pub is_update: bool,
    pub origin: u32,
    /// Whether a fence could ask which writes happen before it.
    pub is_traced: bool,
}

impl Viewer {
    fn bytes(&self) -> usize {
        let known: usize = [&self.now, &self.acquirable, &self.released].into_iter().map(Knowledge::bytes).sum();
        known + self.released_at.bytes(Knowledge::bytes) + self.own.bytes() + self.before_run.bytes()
    }
}

impl Message {
    fn bytes(&self) -> usize {
        self.carried.bytes() + self.accessors.bytes() + self.fenced_write.bytes() + self.fenced_reads.bytes()
    }

    fn visit(&mut self, visit: &mut impl FnMut(&mut View, Sense)) {
        self.carried.visit(visit);
        [&mut self.accessors, &mut self.fenced_write, &mut self.fenced_reads]
            .into_iter()
            .for_each(|view| visit(view, Sense::Order));
    }
}

impl Weak {
    /// On the heap.
    pub fn bytes(&self) -> usize {
        let of_place =
            |place: &Place| bytes_of(&place.messages) + place.messages.iter().map(Message::bytes).sum::<usize>();
        self.places.bytes(of_place)
            + self.threads.bytes(Viewer::bytes)
            + self.objects.bytes(Knowledge::bytes)
            + bytes_of(&self.marks)
    }

    fn visit(&mut self, mut visit: impl FnMut(&mut View, Sense)) {
        let visit = &mut visit;
        self.places.values_mut().flat_map(|place| &mut place.messages).for_each(|message| message.visit(visit));
        self.objects.values_mut().for_each(|knowledge| knowledge.visit(visit));
        for Viewer { now, acquirable, released, released_at, own, before_run, .. } in self.threads.values_mut() {
            [now, acquirable, released]
                .into_iter()
                .chain(released_at.values_mut())
                .for_each(|knowledge| knowledge.visit(visit));
            [own, before_run].into_iter().for_each(|view| visit(view, Sense::Order));
        }
    }

    fn messages(&self, place: i64) -> &[Message] {
        self.places.get(place).map_or(&[], |place| &place.messages)
    }

    fn reach(&self, thread: u32, key: i64) -> usize {
        self.threads.get(thread.into()).map_or(0, |viewer| viewer.now.reach.get(key))
    }

    /// The address and the size of each.
    pub fn places(&self) -> impl Iterator<Item = (i64, u32)> {
        self.places.0.iter().map(|(address, place)| (*address, place.length))
    }

    pub fn add_place(&mut self, place: i64, length: u32, value: Option<i64>, origin: u32) {
        *self.places.entry(place) = Place { length, messages: vec![Message { value, origin, ..Message::default() }] };
    }

    pub fn value(&self, place: i64, position: usize) -> Option<i64> {
        self.messages(place)[position].value
    }

    /// Also tells whether it is the last write.
    pub fn origin(&self, place: i64, position: usize) -> (u32, bool) {
        (self.messages(place)[position].origin, position + 1 == self.messages(place).len())
    }

    /// The writes that an access can read or come directly after. `writes` tells whether it writes if it finds a value.
    pub fn positions(&self, thread: u32, place: i64, writes: impl Fn(Option<i64>) -> bool) -> Vec<usize> {
        let messages = self.messages(place);
        let has_room = |position: usize| messages.get(position + 1).is_none_or(|next| !next.is_update);
        (self.reach(thread, seen(place))..messages.len())
            .filter(|&at| has_room(at) || !writes(messages[at].value))
            .collect()
    }

    /// Tells whether RC11 allows it.
    pub fn read(&mut self, thread: u32, place: i64, position: usize, order: Order) -> bool {
        let carried = &self.places.entry(place).messages[position].carried;
        let viewer = self.threads.entry(thread.into());
        viewer.begin_event(place);
        viewer.now.reach.raise(seen(place), position);
        if order.acquires() { &mut viewer.now } else { &mut viewer.acquirable }.join(carried);
        self.order_access(thread, place, position, false, order)
    }

    /// Puts it directly after the write at `after`. Tells whether RC11 allows that.
    pub fn write(&mut self, thread: u32, place: i64, after: usize, write: Write) -> bool {
        let Write { value, order, is_update, origin, is_traced } = write;
        let position = after + 1;
        if position < self.messages(place).len() {
            self.visit(|view, _| view.map(|key, at| at + usize::from(key >> 1 == place && at > after)));
        }
        self.places
            .entry(place)
            .messages
            .insert(position, Message { value: Some(value), is_update, origin, ..Message::default() });
        let viewer = self.threads.entry(thread.into());
        viewer.begin_event(place);
        viewer.now.reach.raise(seen(place), position);
        viewer.now.reach.raise(written(place), if is_traced { position } else { 0 });
        if !self.order_access(thread, place, position, true, order) {
            return false;
        }
        let viewer = self.threads.entry(thread.into());
        if order.releases() {
            viewer.released_at.entry(place).clone_from(&viewer.now);
        }
        let mut carried = viewer.released.clone();
        viewer.released_at.get(place).into_iter().for_each(|released| carried.join(released));
        let messages = &mut self.places.entry(place).messages;
        if is_update {
            carried.join(&messages[after].carried);
        }
        messages[position].carried = carried;
        if is_update {
            self.merge_if_alike(place, after);
        }
        true
    }

    pub fn fence(&mut self, thread: u32, order: Order) {
        let viewer = self.threads.entry(thread.into());
        viewer.begin_event(0);
        if order.acquires() {
            viewer.now.join(&std::mem::take(&mut viewer.acquirable));
        }
        if order == Order::Sequential {
            self.order_fence(thread);
        }
        if order.releases() {
            let viewer = self.threads.entry(thread.into());
            viewer.released.clone_from(&viewer.now);
            viewer.released_at.0.clear();
        }
    }

    pub fn acquire(&mut self, thread: u32, object: i64) {
        let viewer = self.threads.entry(thread.into());
        viewer.begin_event(0);
        self.objects.get(object).into_iter().for_each(|released| viewer.now.join(released));
    }

    pub fn release(&mut self, thread: u32, object: i64) {
        let viewer = self.threads.entry(thread.into());
        viewer.begin_event(0);
        self.objects.entry(object).join(&viewer.now);
    }

    pub fn hand_over(&mut self, from: u32, to: u32) {
        let giver = self.threads.entry(from.into());
        giver.begin_event(0);
        let given = giver.now.clone();
        let taker = self.threads.entry(to.into());
        taker.begin_event(0);
        taker.now.join(&given);
    }

    pub fn marks(&self) -> impl Iterator<Item = u32> {
        self.marks.iter().copied()
    }

    pub fn marks_unknown_to(&self, thread: u32) -> impl Iterator<Item = u32> {
        self.marks().filter(move |&mark| self.reach(thread, marked(mark)) == 0)
    }

    /// It takes the place of the `outdated` ones.
    pub fn add_mark(&mut self, thread: u32, mark: u32, outdated: &[u32]) {
        self.drop_marks(outdated);
        self.marks.insert(self.marks.partition_point(|&other| other < mark), mark);
        self.threads.entry(thread.into()).now.reach.raise(marked(mark), 1);
    }
}
