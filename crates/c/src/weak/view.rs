//! Positions in the histories of atomics.

/// For some places, a position in each of two senses. What is absent is at 0. Negative keys are marks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct View(Vec<(i64, u32)>);

/// The latest write to a place that something comes after,
pub(super) fn written(place: i64) -> i64 {
    place << 1
}

/// and the latest of which it comes after the write or a read.
pub(super) fn seen(place: i64) -> i64 {
    place << 1 | 1
}

pub(super) fn marked(mark: u32) -> i64 {
    -2 - 2 * i64::from(mark)
}

/// What a vector takes on the heap, with the allocator's rounding.
pub(super) fn bytes_of<T>(items: &[T]) -> usize {
    size_of_val(items) * 9 / 8
}

impl View {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: i64) -> usize {
        self.0.iter().find(|entry| entry.0 == key).map_or(0, |entry| entry.1 as usize)
    }

    pub fn raise(&mut self, key: i64, position: usize) {
        match self.0.binary_search_by_key(&key, |entry| entry.0) {
            Ok(at) => self.0[at].1 = self.0[at].1.max(position as u32),
            Err(at) if position > 0 => self.0.insert(at, (key, position as u32)),
            Err(_) => {}
        }
    }

    pub fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|&(key, position)| self.raise(key, position as usize));
    }

    /// Gives each entry a new position, from its key and its old one.
    pub fn map(&mut self, change: impl Fn(i64, usize) -> usize) {
        self.0.retain_mut(|(key, position)| {
            *position = change(*key, *position as usize) as u32;
            *position > 0
        });
    }
}

/// Values by address, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Table<T>(pub Vec<(i64, T)>);

impl<T: Default> Table<T> {
    pub fn get(&self, key: i64) -> Option<&T> {
        self.0.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    pub fn entry(&mut self, key: i64) -> &mut T {
        let at = self.0.binary_search_by_key(&key, |entry| entry.0).unwrap_or_else(|at| {
            self.0.insert(at, (key, T::default()));
            at
        });
        &mut self.0[at].1
    }

    pub fn bytes(&self, of_value: impl Fn(&T) -> usize) -> usize {
        bytes_of(&self.0) + self.0.iter().map(|entry| of_value(&entry.1)).sum::<usize>()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|entry| &mut entry.1)
    }
}

/// What a view is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    /// What happens before something.
    Reach,
    /// What comes before some `seq_cst` events in their order.
    Order,
}

/// What an event passes on to those that it happens before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Knowledge {
    pub reach: View,
    /// The rest are of the `seq_cst` events that would precede a later one: the fences,
    pub fences: View,
    /// the accesses that would precede a fence,
    pub for_fence: View,
    /// those that would precede an access,
    pub for_access: View,
    /// and those that would precede an access to their own place.
    pub same_place: Table<View>,
}

impl Knowledge {
    pub fn bytes(&self) -> usize {
        let views = [&self.reach, &self.fences, &self.for_fence, &self.for_access];
        views.into_iter().map(View::bytes).sum::<usize>() + self.same_place.bytes(View::bytes)
    }

    pub fn join(&mut self, other: &Self) {
        self.reach.join(&other.reach);
        self.fences.join(&other.fences);
        self.for_fence.join(&other.for_fence);
        self.for_access.join(&other.for_access);
        other.same_place.0.iter().for_each(|(place, view)| self.same_place.entry(*place).join(view));
    }

    pub fn visit(&mut self, visit: &mut impl FnMut(&mut View, Sense)) {
        visit(&mut self.reach, Sense::Reach);
        let ordered = [&mut self.fences, &mut self.for_fence, &mut self.for_access]
            .into_iter()
            .chain(self.same_place.values_mut());
        ordered.for_each(|view| visit(view, Sense::Order));
        self.same_place.0.retain(|(_, view)| !view.is_empty());
    }
}
