//! Limits on a search. The caller owns the clock and the cancel flag; a search only polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Why a search ended before it had covered its space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Timeout,
    Cancelled,
    Memory,
}

#[derive(Clone)]
pub struct Budget {
    interrupt: Arc<dyn Fn() -> Option<Stop> + Send + Sync>,
    memory_bytes: usize,
}

impl Budget {
    pub fn new(memory_bytes: usize, interrupt: impl Fn() -> Option<Stop> + Send + Sync + 'static) -> Self {
        Self { interrupt: Arc::new(interrupt), memory_bytes }
    }

    pub fn unlimited() -> Self {
        Self::new(usize::MAX, || None)
    }

    /// Times out after `polls` polls: a limit that does not depend on the machine's speed.
    pub fn of_polls(polls: u64) -> Self {
        let used = AtomicU64::new(0);
        Self::new(usize::MAX, move || (used.fetch_add(1, Ordering::Relaxed) >= polls).then_some(Stop::Timeout))
    }

    /// The same limits, and a timeout after `polls` polls.
    pub fn at_most(&self, polls: u64) -> Self {
        let outer = self.clone();
        let inner = Self::of_polls(polls);
        Self::new(self.memory_bytes, move || outer.poll().and_then(|()| inner.poll()).err())
    }

    /// May read a clock, so poll after some tens of microseconds of work, not in an inner loop.
    pub fn poll(&self) -> Result<(), Stop> {
        (self.interrupt)().map_or(Ok(()), Err)
    }

    /// Fails if data structures of `bytes` in all are more than the search may hold.
    pub fn hold(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.memory_bytes { Err(Stop::Memory) } else { Ok(()) }
    }
}
