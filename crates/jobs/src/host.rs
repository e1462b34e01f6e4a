use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use crate::{Job, OneWorker, Progress, Report, STACK_BYTES, Workers};

/// What a front end lends to a job, and where the job's output goes.
pub trait Host: Sync {
    /// Called once per result, in input order.
    fn report(&self, report: Report);

    /// Called at most about 20 times a second.
    fn progress(&self, _progress: Progress) {}

    /// The text of an imported file that the job does not carry: `None` if there is no such file,
    /// and the cause if there is one that cannot be read.
    fn read(&self, _path: &str) -> Option<Result<String, String>> {
        None
    }

    /// A flag that the host sets to end the job early. What was found by then is still reported.
    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::default()
    }

    fn workers(&self) -> &dyn Workers {
        &OneWorker
    }
}

/// Runs a job to its end on one thread, which has the stack that it needs, and gives its reports in order.
pub fn reports(job: &Job) -> Vec<Report> {
    collect(|host| crate::run(job, host))
}

/// The reports that `work` sends, on a thread that has the stack that engines need.
pub fn collect(work: impl FnOnce(&dyn Host) + Send) -> Vec<Report> {
    struct Collector(Mutex<Vec<Report>>);
    impl Host for Collector {
        fn report(&self, report: Report) {
            self.0.lock().expect("pushing does not panic").push(report);
        }
    }
    let collector = Collector(Mutex::default());
    // WebAssembly has no threads, and its stack is sized when it is linked.
    if cfg!(target_family = "wasm") {
        work(&collector);
    } else {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let running = thread.spawn_scoped(scope, || work(&collector)).expect("a thread can be started");
            running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        });
    }
    collector.0.into_inner().expect("pushing does not panic")
}
