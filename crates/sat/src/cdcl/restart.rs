//! When to restart: in focused mode as soon as recent clauses are worse than usual (Biere and Fröhlich, POS 2015), in
//! stable mode rarely, by the sequence of Luby, Sinclair and Zuckerman (1993).

use super::branching::Mode;

/// In conflicts.
const RECENT_WINDOW: u32 = 33;
const USUAL_WINDOW: u32 = 10_000;
const MIN_INTERVAL: u64 = 10;

/// How much worse than usual the recent glue must be.
const MARGIN: f64 = 1.1;

/// An exponential moving average, which is a plain average until its window has filled.
#[derive(Clone, Default)]
struct Average {
    value: f64,
    samples: u32,
}

impl Average {
    fn add(&mut self, sample: f64, window: u32) {
        self.samples = window.min(self.samples + 1);
        self.value += (sample - self.value) / f64::from(self.samples);
    }
}

#[derive(Clone, Default)]
pub struct Restarts {
    recent_glue: Average,
    usual_glue: Average,
    conflicts_since: u64,
    stable_restarts: u64,
}

impl Restarts {
    pub fn conflict(&mut self, mode: Mode, glue: u8) {
        self.conflicts_since += 1;
        if mode == Mode::Focused {
            self.recent_glue.add(glue.into(), RECENT_WINDOW);
            self.usual_glue.add(glue.into(), USUAL_WINDOW);
        }
    }

    /// Whether to restart now. If so, the restart is counted.
    pub fn is_due(&mut self, mode: Mode, luby_unit: u64) -> bool {
        let due = match mode {
            Mode::Focused => {
                self.conflicts_since >= MIN_INTERVAL && self.recent_glue.value > MARGIN * self.usual_glue.value
            }
            Mode::Stable => self.conflicts_since >= luby_unit * luby(self.stable_restarts + 1),
        };
        if due {
            self.conflicts_since = 0;
            self.stable_restarts = if mode == Mode::Stable { self.stable_restarts + 1 } else { 0 };
        }
        due
    }
}

/// Counting from one.
fn luby(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn luby_repeats_itself_and_then_doubles() {
        assert_eq!((1..=15).map(super::luby).collect::<Vec<_>>(), [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]);
    }
}
