//! Variables by an exponentially fading count of their conflicts (Eén and Sörensson, SAT 2003).
//!
//! Invariant: `order` is a binary max-heap by score and `positions` is its inverse. While the heap is in use it holds
//! every unassigned variable; assigned ones leave only when they reach the top.

const ABSENT: u32 = u32::MAX;
const DECAY: f64 = 0.95;
const RESCALE_ABOVE: f64 = 1e150;

#[derive(Clone)]
pub struct Heap {
    scores: Vec<f64>,
    positions: Vec<u32>,
    order: Vec<u32>,
    increment: f64,
}

impl Default for Heap {
    fn default() -> Self {
        Self { scores: Vec::new(), positions: Vec::new(), order: Vec::new(), increment: 1.0 }
    }
}

impl Heap {
    pub fn grow(&mut self, variables: usize) {
        for variable in self.scores.len()..variables {
            self.scores.push(0.0);
            self.positions.push(ABSENT);
            self.insert(variable);
        }
    }

    pub fn score(&self, variable: usize) -> f64 {
        self.scores[variable]
    }

    #[inline]
    pub fn insert(&mut self, variable: usize) {
        if self.positions[variable] == ABSENT {
            self.order.push(variable as u32);
            self.sift_up(self.order.len() - 1);
        }
    }

    /// The best variable that `is_open`.
    pub fn first(&mut self, is_open: impl Fn(usize) -> bool) -> Option<usize> {
        loop {
            let top = *self.order.first()? as usize;
            if is_open(top) {
                return Some(top);
            }
            self.positions[top] = ABSENT;
            self.order.swap_remove(0);
            if !self.order.is_empty() {
                self.sift_down(0);
            }
        }
    }

    /// Counts one conflict for `variables`, and lets earlier conflicts fade.
    pub fn bump(&mut self, variables: impl Iterator<Item = usize>) {
        for variable in variables {
            self.scores[variable] += self.increment;
            if self.positions[variable] != ABSENT {
                self.sift_up(self.positions[variable] as usize);
            }
        }
        self.increment /= DECAY;
        if self.increment > RESCALE_ABOVE {
            self.scores.iter_mut().for_each(|score| *score /= RESCALE_ABOVE);
            self.increment /= RESCALE_ABOVE;
        }
    }

    fn score_at(&self, position: usize) -> f64 {
        self.scores[self.order[position] as usize]
    }

    fn place(&mut self, variable: u32, position: usize) {
        self.order[position] = variable;
        self.positions[variable as usize] = position as u32;
    }

    fn sift_up(&mut self, mut position: usize) {
        let variable = self.order[position];
        let score = self.score_at(position);
        while position > 0 && self.score_at((position - 1) / 2) < score {
            self.place(self.order[(position - 1) / 2], position);
            position = (position - 1) / 2;
        }
        self.place(variable, position);
    }

    fn sift_down(&mut self, mut position: usize) {
        let variable = self.order[position];
        let score = self.score_at(position);
        while 2 * position + 1 < self.order.len() {
            let left = 2 * position + 1;
            let child =
                left + usize::from(left + 1 < self.order.len() && self.score_at(left + 1) > self.score_at(left));
            if self.score_at(child) <= score {
                break;
            }
            self.place(self.order[child], position);
            position = child;
        }
        self.place(variable, position);
    }
}
