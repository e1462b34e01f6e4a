//! Drops what cannot matter any more, so that states which differ only in that are one.

use std::ops::Range;

use super::view::{Knowledge, Sense, View, marked, seen};
use super::{Message, Viewer, Weak};
use crate::pointer;

impl Message {
    fn orders_nothing(&self) -> bool {
        self.accessors.is_empty() && self.fenced_write.is_empty() && self.fenced_reads.is_empty()
    }
}

impl Weak {
    /// An update that changes nothing, such as a failed attempt at a lock, is one with the write before it.
    pub(super) fn merge_if_alike(&mut self, place: i64, first: usize) {
        let mut renumber = |view: &mut View, _| view.map(|key, at| at - usize::from(key >> 1 == place && at > first));
        let pair = &self.messages(place)[first..][..2];
        if pair[0].value != pair[1].value {
            return;
        }
        let [mut earlier, mut later] = [pair[0].clone(), pair[1].clone()];
        earlier.visit(&mut renumber);
        later.visit(&mut renumber);
        if earlier.carried == later.carried && earlier.fenced_write == later.fenced_write {
            later.accessors.join(&earlier.accessors);
            let messages = &mut self.places.entry(place).messages;
            messages.remove(first + 1);
            self.visit(renumber);
            self.places.entry(place).messages[first] =
                Message { is_update: earlier.is_update, fenced_reads: earlier.fenced_reads, ..later };
        }
    }

    pub fn forget(&mut self, range: Range<i64>) {
        let is_hit = |start: i64, length: u32| start < range.end && range.start < start + i64::from(length);
        let gone: Vec<i64> =
            self.places().filter(|&(start, length)| is_hit(start, length)).map(|(start, _)| start).collect();
        self.places.0.retain(|(start, _)| !gone.contains(start));
        self.visit(|view, _| view.map(|key, position| if gone.contains(&(key >> 1)) { 0 } else { position }));
    }

    pub(super) fn drop_marks(&mut self, marks: &[u32]) {
        if !marks.is_empty() {
            self.marks.retain(|mark| !marks.contains(mark));
            self.visit(|view, _| {
                view.map(|key, at| if key < 0 && marks.iter().any(|&mark| marked(mark) == key) { 0 } else { at })
            });
        }
    }

    /// Whether an object that is about to die has a part in this.
    pub fn mentions(&self, refers: impl Fn(i64) -> bool) -> bool {
        let values = self.places.0.iter().flat_map(|(_, place)| &place.messages).filter_map(|message| message.value);
        let releases = self.threads.0.iter().flat_map(|(_, viewer)| &viewer.released_at.0);
        values.chain(self.objects.0.iter().chain(releases).map(|entry| entry.0)).any(refers)
    }

    pub fn bury(&mut self, marks: &[u32], refers: impl Fn(i64) -> bool) {
        self.drop_marks(marks);
        self.objects.0.retain(|entry| !refers(entry.0));
        self.threads.values_mut().for_each(|viewer| viewer.released_at.0.retain(|entry| !refers(entry.0)));
        let values =
            self.places.values_mut().flat_map(|place| &mut place.messages).filter_map(|message| message.value.as_mut());
        values.filter(|value| refers(**value)).for_each(|value| *value = pointer::stale(*value));
    }

    /// `active` are the threads that can still act, each with the one that it must join first. `joinable` have
    /// finished.
    pub fn settle(&mut self, active: &[(u32, Option<u32>)], joinable: &[u32]) {
        self.threads.0.retain_mut(|(thread, viewer)| {
            let has_finished = joinable.contains(&(*thread as u32));
            if has_finished {
                viewer.begin_event(0);
                *viewer = Viewer { now: std::mem::take(&mut viewer.now), ..Viewer::default() };
            }
            has_finished || active.iter().any(|&(other, _)| i64::from(other) == *thread)
        });
        let floor = |key| {
            let reaches = active
                .iter()
                .map(|&(thread, joins)| self.reach(thread, key).max(joins.map_or(0, |it| self.reach(it, key))));
            reaches.min().unwrap_or(usize::MAX)
        };
        let known: Vec<u32> = self.marks().filter(|&mark| floor(marked(mark)) > 0).collect();
        let floors = self
            .places
            .0
            .iter()
            .map(|(address, place)| (*address, floor(seen(*address)).min(place.messages.len() - 1)));
        let mut floors: Vec<(i64, usize)> = floors.filter(|&(_, floor)| floor > 0).collect();
        self.drop_marks(&known);
        if !floors.is_empty() {
            let floor_of =
                |floors: &[(i64, usize)], key: i64| floors.iter().find(|it| it.0 == key >> 1).map_or(0, |it| it.1);
            self.visit(|view, sense| {
                view.map(|key, at| if sense == Sense::Order && at <= floor_of(&floors, key) { 0 } else { at })
            });
            // A write that nobody can read stays as long as it puts `seq_cst` events before later ones.
            for (address, floor) in &mut floors {
                let messages = &mut self.places.entry(*address).messages;
                *floor = messages[..*floor].iter().take_while(|message| message.orders_nothing()).count();
                messages.drain(..*floor);
                messages[0].is_update = false;
            }
            self.visit(|view, _| view.map(|key, at| at.saturating_sub(floor_of(&floors, key))));
        }
        self.prune();
    }

    fn prune(&mut self) {
        self.visit(|_, _| {});
        let is_blank = |knowledge: &Knowledge| *knowledge == Knowledge::default();
        self.places.0.retain(
            |(_, place)| !matches!(&place.messages[..], [only] if only.orders_nothing() && is_blank(&only.carried)),
        );
        self.objects.0.retain(|(_, knowledge)| !is_blank(knowledge));
        self.threads.0.retain_mut(|(_, viewer)| {
            viewer.released_at.0.retain(|(_, knowledge)| !is_blank(knowledge));
            if viewer.own.is_empty() && viewer.now.for_access == viewer.before_run {
                viewer.run_place = 0;
            }
            *viewer != Viewer::default()
        });
    }
}
