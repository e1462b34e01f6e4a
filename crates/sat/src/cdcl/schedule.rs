//! When the search pauses for something else. Each task waits until the search has done work in proportion to what
//! the task will cost, so an easy problem runs none of them.

pub(crate) const TICKS_PER_POLL: u64 = 1 << 15;
const ELIMINATION_TICKS_PER_WORD: u64 = 50;

#[derive(Clone)]
pub struct Schedule {
    /// Ticks between polls of the budget.
    poll_interval: u64,
    /// Conflicts before the first reduction. Intervals grow with the square root of the number of reductions.
    reduce_interval: u64,
    /// Conflicts before the first elimination, and how many more each further one waits.
    eliminate_interval: u64,
    eliminate_growth: u64,
    /// Conflicts in a call's first focused phase. The others are measured in ticks, against that one.
    first_phase: u64,
    /// Conflicts between restarts in stable mode, at least.
    pub(super) luby_unit: u64,
    /// Ticks of search, for each word of the clauses, that pay for a pass over them.
    ticks_per_word: u64,
    /// Ticks of vivification for each hundred of search.
    vivify_percent: u64,

    last_poll: u64,
    reductions: Series,
    eliminations: Series,
    phases: Series,
    first_phase_ticks: u64,
    /// The ticks, and the number of root literals, at the last compaction.
    compacted: (u64, usize),
}

/// How often something has happened, and when it did last.
#[derive(Clone, Copy, Default)]
struct Series {
    count: u64,
    last: Time,
}

#[derive(Clone, Copy, Default)]
pub struct Time {
    pub conflicts: u64,
    pub ticks: u64,
}

impl Series {
    fn record(&mut self, now: Time) {
        *self = Self { count: self.count + 1, last: now };
    }

    fn elapsed(self, now: Time) -> Time {
        Time { conflicts: now.conflicts - self.last.conflicts, ticks: now.ticks - self.last.ticks }
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            poll_interval: TICKS_PER_POLL,
            reduce_interval: 500,
            eliminate_interval: 300,
            eliminate_growth: 2000,
            first_phase: 300,
            luby_unit: 512,
            ticks_per_word: 3,
            vivify_percent: 10,
            last_poll: 0,
            reductions: Series::default(),
            eliminations: Series::default(),
            phases: Series::default(),
            first_phase_ticks: 0,
            compacted: (0, 0),
        }
    }
}

impl Schedule {
    /// Runs every task on formulas that are small enough for brute force.
    #[cfg(test)]
    pub fn eager(eliminate_interval: u64) -> Self {
        Self {
            poll_interval: 8,
            reduce_interval: 3,
            eliminate_interval,
            eliminate_growth: 0,
            first_phase: 2,
            luby_unit: 1,
            ticks_per_word: 0,
            vivify_percent: 300,
            ..Self::default()
        }
    }

    pub(super) fn poll_is_due(&mut self, ticks: u64) -> bool {
        let due = ticks - self.last_poll >= self.poll_interval;
        if due {
            self.last_poll = ticks;
        }
        due
    }

    pub(super) fn reduction_is_due(&self, now: Time) -> bool {
        let waited = self.reductions.elapsed(now).conflicts;
        waited * waited >= self.reduce_interval.pow(2) * (self.reductions.count + 1)
    }

    /// The ticks that vivification has earned since the last reduction.
    pub(super) fn vivification_effort(&self, now: Time) -> u64 {
        self.reductions.elapsed(now).ticks * self.vivify_percent / 100
    }

    pub(super) fn reduced(&mut self, now: Time) {
        self.reductions.record(now);
    }

    pub(super) fn elimination_is_due(&self, now: Time, words: u64) -> bool {
        let waited = self.eliminations.elapsed(now);
        waited.conflicts >= self.eliminate_interval + self.eliminate_growth * self.eliminations.count
            && waited.ticks > self.ticks_per_word * words
    }

    /// How many eliminations there were before, and the ticks that this one may take.
    pub(super) fn elimination_effort(&self, now: Time, words: u64) -> (u64, u64) {
        (self.eliminations.count, self.eliminations.elapsed(now).ticks / 5 + ELIMINATION_TICKS_PER_WORD * words)
    }

    pub(super) fn eliminated(&mut self, now: Time) {
        self.eliminations.record(now);
    }

    /// Whether it is worth dropping the clauses that new root literals satisfy.
    pub(super) fn compaction_is_due(&self, now: Time, words: u64, root_lits: usize) -> bool {
        root_lits > self.compacted.1 && now.ticks - self.compacted.0 > self.ticks_per_word * words
    }

    pub(super) fn compacted(&mut self, now: Time, root_lits: usize) {
        self.compacted = (now.ticks, root_lits);
    }

    /// Whether to change mode now. If so, the next phase begins.
    pub(super) fn switch_is_due(&mut self, now: Time) -> bool {
        let waited = self.phases.elapsed(now);
        let due = match self.phases.count {
            0 => waited.conflicts >= self.first_phase,
            count => waited.ticks > self.first_phase_ticks * (count / 2 + 1).pow(2),
        };
        if due {
            if self.phases.count == 0 {
                self.first_phase_ticks = waited.ticks;
            }
            self.phases.record(now);
        }
        due
    }

    pub(super) fn begin_first_phase(&mut self, now: Time) {
        self.phases = Series { count: 0, last: now };
    }
}
