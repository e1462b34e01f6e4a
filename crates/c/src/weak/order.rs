//! The axiom that the order of `seq_cst` events, psc, has no cycle.
//!
//! Events are added in an order that extends happens-before. So a new one has an edge to an old one only if it reads or
//! writes before the end of a place's history: to the `seq_cst` writes that are later there, and to the fences after
//! those. An event therefore needs no name. It is enough to know, as a view, which writes have such a successor that
//! precedes it; and of a set of events, the join of their views.

use super::view::{Sense, View, seen, written};
use super::{Viewer, Weak};
use crate::code::Order;

impl Viewer {
    /// The place is 0 for an event that has none.
    pub(super) fn begin_event(&mut self, place: i64) {
        self.now.for_fence.join(&self.own);
        if place != self.run_place || place == 0 {
            self.before_run.clone_from(&self.now.for_access);
            self.now.for_access.join(&self.own);
            self.run_place = place;
        }
    }
}

impl Weak {
    /// Adds the edges of an access to the write at `position`. Tells whether they close no cycle.
    pub(super) fn order_access(
        &mut self,
        thread: u32,
        place: i64,
        position: usize,
        writes: bool,
        order: Order,
    ) -> bool {
        let viewer = self.threads.entry(thread.into());
        let same_place = viewer.now.same_place.get(place).cloned().unwrap_or_default();
        viewer.now.for_fence.join(&same_place);
        let fences = viewer.now.fences.clone();
        let messages = &self.places.entry(place).messages;
        let mut own = View::default();
        if order == Order::Sequential {
            [&viewer.own, &viewer.before_run, &same_place, &fences].into_iter().for_each(|earlier| own.join(earlier));
            if writes {
                for earlier in &messages[..position] {
                    [&earlier.accessors, &earlier.fenced_write, &earlier.fenced_reads]
                        .into_iter()
                        .for_each(|it| own.join(it));
                }
                [written(place), seen(place)].into_iter().for_each(|key| own.raise(key, position));
            }
        }
        if fences.get(seen(place)) > position || own.get(written(place)) > position {
            return false;
        }
        if position + 1 < messages.len() && !(own.is_empty() && fences.is_empty()) {
            self.visit(|view, sense| {
                for (key, source) in [(seen(place), &fences), (written(place), &own)] {
                    if sense == Sense::Order && view.get(key) > position {
                        view.join(source);
                    }
                }
            });
        }
        let message = &mut self.places.entry(place).messages[position];
        message.accessors.join(&own);
        if writes { &mut message.fenced_write } else { &mut message.fenced_reads }.join(&fences);
        let viewer = self.threads.entry(thread.into());
        viewer.own.join(&own);
        viewer.now.same_place.entry(place).join(&own);
        true
    }

    /// A fence has no edge to an old event.
    pub(super) fn order_fence(&mut self, thread: u32) {
        let viewer = self.threads.entry(thread.into());
        let reach = &viewer.now.reach;
        let mut own = reach.clone();
        own.map(|key, position| if key < 0 { 0 } else { position });
        [&viewer.own, &viewer.now.fences, &viewer.now.for_fence].into_iter().for_each(|earlier| own.join(earlier));
        for (address, place) in &self.places.0 {
            let last_seen = reach.get(seen(*address));
            place.messages[..reach.get(written(*address))].iter().for_each(|earlier| own.join(&earlier.accessors));
            place.messages[..last_seen].iter().for_each(|earlier| own.join(&earlier.fenced_reads));
            place.messages[..=last_seen].iter().for_each(|earlier| own.join(&earlier.fenced_write));
        }
        viewer.now.fences.join(&own);
        viewer.own.join(&own);
    }
}
