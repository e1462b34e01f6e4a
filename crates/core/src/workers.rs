use std::sync::{Mutex, PoisonError};

/// Lends threads to an engine, which has none of its own.
pub trait Workers: Sync {
    /// How many tasks can run at once.
    fn count(&self) -> usize;

    /// Calls `task` with each of `0..tasks`, in any order and on any thread, and returns when all have returned.
    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync));
}

/// Runs everything in order on the calling thread.
pub struct OneWorker;

impl Workers for OneWorker {
    fn count(&self) -> usize {
        1
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..tasks).for_each(task);
    }
}

/// The result for each item, in order. A single item is worked on by the calling thread.
pub fn in_parallel<T: Send, R: Send>(
    workers: &dyn Workers,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let slots: Vec<Mutex<(Option<T>, Option<R>)>> =
        items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    let workers = if slots.len() > 1 { workers } else { &OneWorker };
    workers.run(slots.len(), &|index| {
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner).1).collect()
}
