//! Variables by how recently they took part in a conflict: variable move-to-front (Biere and Fröhlich, SAT 2015).
//!
//! Invariant: stamps rise strictly from the back of the queue to its front, and every variable with a higher stamp
//! than the cursor's is assigned.

const NONE: u32 = u32::MAX;

/// Stamps below this are for variables that were never moved: the newer, the lower.
const FIRST_MOVED_STAMP: u32 = 1 << 30;

#[derive(Clone, Copy)]
struct Link {
    behind: u32,
    ahead: u32,
}

#[derive(Clone)]
pub struct Queue {
    links: Vec<Link>,
    stamps: Vec<u32>,
    front: u32,
    back: u32,
    cursor: u32,
    cursor_stamp: u32,
    last_stamp: u32,
    /// Scratch for `bump`: a stamp above its variable.
    keys: Vec<u64>,
}

impl Default for Queue {
    fn default() -> Self {
        let links = Default::default();
        let stamps = Default::default();
        let keys = Default::default();
        Self {
            links,
            stamps,
            keys,
            front: NONE,
            back: NONE,
            cursor: NONE,
            cursor_stamp: 0,
            last_stamp: FIRST_MOVED_STAMP,
        }
    }
}

impl Queue {
    /// New variables join at the back, so that the inputs of a circuit are decided before its gates.
    pub fn grow(&mut self, variables: usize) {
        for variable in self.links.len() as u32..variables as u32 {
            self.links.push(Link { behind: NONE, ahead: self.back });
            self.stamps.push(FIRST_MOVED_STAMP - variable);
            match self.back {
                NONE => self.front = variable,
                back => self.links[back as usize].behind = variable,
            }
            self.back = variable;
            self.unassigned(variable as usize);
        }
    }

    pub fn stamp(&self, variable: usize) -> u32 {
        self.stamps[variable]
    }

    #[inline]
    pub fn unassigned(&mut self, variable: usize) {
        let stamp = self.stamps[variable];
        if stamp > self.cursor_stamp {
            self.cursor = variable as u32;
            self.cursor_stamp = stamp;
        }
    }

    pub fn rewind(&mut self) {
        if self.front != NONE {
            self.unassigned(self.front as usize);
        }
    }

    /// The foremost variable that `is_open`.
    #[inline]
    pub fn first(&mut self, is_open: impl Fn(usize) -> bool) -> Option<usize> {
        let mut cursor = self.cursor;
        while cursor != NONE && !is_open(cursor as usize) {
            cursor = self.links[cursor as usize].behind;
        }
        self.cursor = cursor;
        self.cursor_stamp = self.stamps.get(cursor as usize).copied().unwrap_or(0);
        (cursor != NONE).then_some(cursor as usize)
    }

    /// Moves assigned variables to the front, keeping their order.
    pub fn bump(&mut self, variables: impl Iterator<Item = usize>) {
        let mut keys = std::mem::take(&mut self.keys);
        keys.extend(variables.map(|variable| u64::from(self.stamps[variable]) << 32 | variable as u64));
        keys.sort_unstable();
        keys.drain(..).for_each(|key| self.move_to_front(key as u32 as usize));
        self.keys = keys;
    }

    /// If the variable is unassigned, the caller must say so afterwards.
    #[inline]
    pub fn move_to_front(&mut self, variable: usize) {
        let Link { behind, ahead } = self.links[variable];
        if ahead == NONE {
            return;
        }
        self.links[ahead as usize].behind = behind;
        match behind {
            NONE => self.back = ahead,
            _ => self.links[behind as usize].ahead = ahead,
        }
        self.links[variable] = Link { behind: self.front, ahead: NONE };
        self.links[self.front as usize].ahead = variable as u32;
        self.front = variable as u32;
        self.last_stamp += 1;
        self.stamps[variable] = self.last_stamp;
        if self.cursor == variable as u32 {
            self.cursor_stamp = self.last_stamp;
        }
        if self.last_stamp == u32::MAX {
            self.restamp();
        }
    }

    #[cold]
    fn restamp(&mut self) {
        self.last_stamp = FIRST_MOVED_STAMP;
        let mut variable = self.back;
        while variable != NONE {
            self.last_stamp += 1;
            self.stamps[variable as usize] = self.last_stamp;
            variable = self.links[variable as usize].ahead;
        }
        (self.cursor, self.cursor_stamp) = (self.front, self.last_stamp);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_survives_running_out_of_stamps() {
        let mut queue = Queue { last_stamp: u32::MAX - 2, ..Queue::default() };
        queue.grow(4);
        [3, 1, 2].into_iter().for_each(|variable| queue.move_to_front(variable));
        queue.grow(5);
        queue.rewind();
        let mut order = Vec::new();
        while let Some(variable) = queue.first(|variable| !order.contains(&variable)) {
            order.push(variable);
        }
        assert_eq!(order, [2, 1, 3, 0, 4]);
        assert!(order.is_sorted_by(|&a, &b| queue.stamp(a) > queue.stamp(b)));
    }
}
