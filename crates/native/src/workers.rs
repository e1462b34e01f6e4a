//! Threads, each with the stack that an engine needs. None is started before there is work for it.

use std::sync::OnceLock;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use smallscope_jobs::{OneWorker, STACK_BYTES, Workers};

pub struct LazyPool {
    threads: usize,
    /// Holds `None` if the system refused the threads.
    pool: OnceLock<Option<ThreadPool>>,
}

impl LazyPool {
    fn new(threads: usize) -> Self {
        Self { threads, pool: OnceLock::new() }
    }

    fn started(&self) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES).build().ok();
        self.pool.get_or_init(start).as_ref()
    }
}

impl Workers for LazyPool {
    fn count(&self) -> usize {
        self.threads
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let pool = if tasks.min(self.threads) > 1 { self.started() } else { None };
        match pool {
            // The bridge hands tasks out in rising order, so the results that are printed first are ready first.
            Some(pool) => pool.install(|| (0..tasks).par_bridge().for_each(task)),
            None => OneWorker.run(tasks, task),
        }
    }
}

/// Runs up to `lanes` copies of `lane` side by side, one of them on this thread, and divides `threads` among them.
///
/// Lanes do not share a pool: a thread that waits in rayon takes on other work, here another file's, while the clock
/// of its own file keeps running.
pub fn run_lanes(lanes: usize, threads: usize, lane: impl Fn(&LazyPool) + Sync) {
    let lanes = lanes.min(threads).max(1);
    let run = |index: usize| lane(&LazyPool::new(threads / lanes + usize::from(index < threads % lanes)));
    thread::scope(|scope| {
        for index in 1..lanes {
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || run(index)).is_err() {
                break;
            }
        }
        stacker::grow(STACK_BYTES, || run(0));
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn lanes_divide_the_threads() {
        for (lanes, threads, expected) in [(1, 4, vec![4]), (3, 8, vec![2, 3, 3]), (5, 2, vec![1, 1])] {
            let shares = Mutex::new(Vec::new());
            run_lanes(lanes, threads, |pool| shares.lock().unwrap().push(pool.count()));
            let mut shares = shares.into_inner().unwrap();
            shares.sort();
            assert_eq!(shares, expected);
        }
    }

    #[test]
    fn a_pool_starts_only_for_parallel_work() {
        for (threads, tasks, starts) in [(1, 5, false), (4, 1, false), (2, 5, true)] {
            let pool = LazyPool::new(threads);
            let done = Mutex::new(Vec::new());
            pool.run(tasks, &|task| done.lock().unwrap().push(task));
            let mut done = done.into_inner().unwrap();
            done.sort();
            assert_eq!(done, Vec::from_iter(0..tasks));
            assert_eq!(pool.pool.get().is_some(), starts);
        }
    }
}
