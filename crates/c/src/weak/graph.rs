//! The events of one run, and RC11's axioms as relations over them. This shares nothing with the views.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallscope_core::Span;

use crate::code::Order;

/// The relations take time that is cubic in this.
const MOST_EVENTS: usize = 1500;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// With the number of its write, or 0 for the first value.
    Read(u32),
    Write {
        is_update: bool,
    },
    Fence,
    /// Of a mutex, a thread or the like.
    Other,
}

#[derive(Clone, Copy)]
struct Event {
    thread: u32,
    kind: Kind,
    order: Order,
    /// An index into `histories`.
    place: Option<usize>,
    statement: Option<Span>,
}

/// Events are numbered from 1, in an order that extends program order and reads-from.
#[derive(Clone, Default)]
pub(crate) struct Graph {
    events: Vec<Event>,
    /// The writes to each place in modification order. A plain write begins a new place.
    histories: Vec<Vec<u32>>,
    places: FxHashMap<i64, usize>,
    releases: FxHashMap<i64, Vec<u32>>,
    /// Synchronisation that is not by atomics.
    edges: Vec<(u32, u32)>,
}

impl Graph {
    fn add(&mut self, thread: u32, kind: Kind, order: Order, address: Option<i64>) -> u32 {
        let place = address.map(|address| {
            *self.places.entry(address).or_insert_with(|| {
                self.histories.push(Vec::new());
                self.histories.len() - 1
            })
        });
        self.events.push(Event { thread, kind, order, place, statement: None });
        self.events.len() as u32
    }

    pub fn last_write(&self, address: i64) -> u32 {
        self.places.get(&address).and_then(|&place| self.histories[place].last().copied()).unwrap_or(0)
    }

    /// The thread and the statement of a write.
    pub fn source(&self, write: u32) -> Option<(u32, Span)> {
        let event = self.events.get((write as usize).checked_sub(1)?)?;
        Some((event.thread, event.statement?))
    }

    pub fn forget(&mut self, range: Range<i64>) {
        self.places.retain(|address, _| !range.contains(address));
    }

    pub fn read(&mut self, thread: u32, address: i64, write: u32, order: Order) {
        self.add(thread, Kind::Read(write), order, Some(address));
    }

    /// Puts it directly after another, and gives its number. That of an update comes directly after its read's.
    pub fn write(
        &mut self,
        thread: u32,
        address: i64,
        after: u32,
        order: Order,
        is_update: bool,
        statement: Option<Span>,
    ) -> u32 {
        let number = self.add(thread, Kind::Write { is_update }, order, Some(address));
        self.events[number as usize - 1].statement = statement;
        let history = &mut self.histories[self.places[&address]];
        history.insert(history.iter().position(|&write| write == after).map_or(0, |at| at + 1), number);
        number
    }

    pub fn fence(&mut self, thread: u32, order: Order) {
        self.add(thread, Kind::Fence, order, None);
    }

    pub fn acquire(&mut self, thread: u32, object: i64) {
        let number = self.add(thread, Kind::Other, Order::Relaxed, None);
        self.edges.extend(self.releases.get(&object).into_iter().flatten().map(|&release| (release, number)));
    }

    pub fn release(&mut self, thread: u32, object: i64) {
        let number = self.add(thread, Kind::Other, Order::Relaxed, None);
        self.releases.entry(object).or_default().push(number);
    }

    pub fn hand_over(&mut self, from: u32, to: u32) {
        let edge = [from, to].map(|thread| self.add(thread, Kind::Other, Order::Relaxed, None));
        self.edges.push(edge.into());
    }

    /// False too if there are too many events to tell.
    pub fn is_consistent(&self) -> bool {
        let events = &self.events;
        if events.len() > MOST_EVENTS {
            return false;
        }
        let relation = |holds: &dyn Fn(usize, usize) -> bool| Relation::of(events.len(), holds);
        let only = |holds: &dyn Fn(&Event) -> bool| relation(&|one, other| one == other && holds(&events[one]));
        let is_write = |event: &Event| matches!(event.kind, Kind::Write { .. });
        // For a write its rank in modification order, and for a read that of its write.
        let ranks: Vec<usize> = (1..)
            .zip(events)
            .map(|(number, event)| {
                let write = if let Kind::Read(write) = event.kind { write } else { number };
                event
                    .place
                    .and_then(|place| self.histories[place].iter().position(|&it| it == write))
                    .map_or(0, |at| at + 1)
            })
            .collect();

        let loc = relation(&|one, other| events[one].place.is_some() && events[one].place == events[other].place);
        let sb = relation(&|one, other| one < other && events[one].thread == events[other].thread);
        let rf = relation(&|write, read| events[read].kind == Kind::Read(write as u32 + 1));
        let rmw = relation(&|read, write| read + 1 == write && events[write].kind == Kind::Write { is_update: true });
        let mo_or_rb = relation(&|one, write| is_write(&events[write]) && ranks[one] < ranks[write]).and(&loc);
        let eco = rf.or(&mo_or_rb).closed();

        let fences = only(&|event| event.kind == Kind::Fence);
        let writes = only(&is_write);
        let rs = writes.then(&sb.and(&loc).optional()).then(&writes).then(&rf.then(&rmw).closed().optional());
        let releases = only(&|event| event.order.releases() && !matches!(event.kind, Kind::Read(_)));
        let acquires = only(&|event| event.order.acquires() && !is_write(event));
        let sw = releases
            .then(&fences.then(&sb).optional())
            .then(&rs)
            .then(&rf)
            .then(&sb.then(&fences).optional())
            .then(&acquires);
        let mut hb = sb.or(&sw);
        self.edges.iter().for_each(|&(from, to)| hb.add(from as usize - 1, to as usize - 1));
        let hb = hb.closed();

        let sb_elsewhere = relation(&|one, other| sb.has(one, other) && !loc.has(one, other));
        let scb = sb.or(&sb_elsewhere.then(&hb).then(&sb_elsewhere)).or(&hb.and(&loc)).or(&mo_or_rb);
        let sc = only(&|event| event.order == Order::Sequential);
        let sc_fences = sc.and(&fences);
        let psc_base = sc.or(&sc_fences.then(&hb)).then(&scb).then(&sc.or(&hb.then(&sc_fences)));
        let psc_fences = sc_fences.then(&hb.or(&hb.then(&eco).then(&hb))).then(&sc_fences);

        let is_atomic =
            (1..events.len()).all(|write| !rmw.has(write - 1, write) || ranks[write - 1] + 1 == ranks[write]);
        is_atomic && hb.then(&eco.optional()).is_irreflexive() && psc_base.or(&psc_fences).closed().is_irreflexive()
    }
}

/// A row of bits for each event.
#[derive(Clone)]
struct Relation(Vec<Vec<u64>>);

impl Relation {
    fn of(size: usize, holds: &dyn Fn(usize, usize) -> bool) -> Self {
        let mut relation = Self(vec![vec![0; size.div_ceil(64)]; size]);
        for one in 0..size {
            (0..size).filter(|&other| holds(one, other)).for_each(|other| relation.add(one, other));
        }
        relation
    }

    fn has(&self, one: usize, other: usize) -> bool {
        self.0[one][other / 64] >> (other % 64) & 1 == 1
    }

    fn add(&mut self, one: usize, other: usize) {
        self.0[one][other / 64] |= 1 << (other % 64);
    }

    fn add_row(&mut self, one: usize, row: &[u64]) {
        self.0[one].iter_mut().zip(row).for_each(|(word, more)| *word |= more);
    }

    fn or(&self, other: &Self) -> Self {
        let mut union = self.clone();
        other.0.iter().enumerate().for_each(|(one, row)| union.add_row(one, row));
        union
    }

    fn and(&self, other: &Self) -> Self {
        Self::of(self.0.len(), &|from, to| self.has(from, to) && other.has(from, to))
    }

    fn optional(&self) -> Self {
        let mut reflexive = self.clone();
        (0..self.0.len()).for_each(|one| reflexive.add(one, one));
        reflexive
    }

    fn then(&self, next: &Self) -> Self {
        let size = self.0.len();
        let mut composed = Self(vec![vec![0; size.div_ceil(64)]; size]);
        for one in 0..size {
            (0..size).filter(|&middle| self.has(one, middle)).for_each(|middle| composed.add_row(one, &next.0[middle]));
        }
        composed
    }

    fn closed(mut self) -> Self {
        for middle in 0..self.0.len() {
            let row = self.0[middle].clone();
            for one in 0..self.0.len() {
                if self.has(one, middle) {
                    self.add_row(one, &row);
                }
            }
        }
        self
    }

    fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|one| !self.has(one, one))
    }
}
