//! Notices panics and hangs, and leaves the input behind them on disk.
//!
//! An overflow of the stack ends the process at once, so each input is written to `latest` before it is read.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::readers::Reader;
use crate::seeds::Case;

/// In processor time, so that a busy machine changes nothing. An input that takes longer is a fault; one that takes
/// much longer ends the run.
const SLOW: Duration = Duration::from_secs(10);
const HUNG: Duration = Duration::from_secs(30);

thread_local! {
    /// A panic while an input is read is recorded, and not printed.
    static IS_READING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: Cell<Option<Fault>> = const { Cell::new(None) };
}

pub struct Fault {
    /// Faults in one place count as one.
    pub place: String,
    pub message: String,
}

pub struct Watch {
    folder: PathBuf,
    latest: File,
    kept: usize,
    start: (ProcessTime, Instant),
    input_start: Arc<Mutex<ProcessTime>>,
}

impl Watch {
    pub fn new(folder: &Path) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                let place = panic.location().map(ToString::to_string).unwrap_or_default();
                let message = panic.to_string().chars().take(300).collect();
                if !IS_READING.get() {
                    usual(panic);
                }
                LAST_PANIC.set(Some(Fault { place, message }));
            }));
        });
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).unwrap();
        let path = folder.join("latest");
        let input_start = Arc::new(Mutex::new(ProcessTime::now()));
        let latest = File::create(&path).unwrap();
        let watched = Arc::downgrade(&input_start);
        std::thread::spawn(move || end_on_hang(&watched, &path));
        Self { folder: folder.to_owned(), latest, kept: 0, start: (ProcessTime::now(), Instant::now()), input_start }
    }

    /// Processor time, except where other processes do the work.
    pub fn seconds(&self, reader: &Reader) -> f64 {
        if let Reader::Command(_) = reader { self.start.1.elapsed() } else { self.start.0.elapsed() }.as_secs_f64()
    }

    pub fn run<T>(&mut self, case: &Case, read: impl FnOnce() -> T) -> Result<T, Fault> {
        self.latest.rewind().unwrap();
        self.latest.write_all(case.text.as_bytes()).unwrap();
        self.latest.set_len(case.text.len() as u64).unwrap();
        let start = ProcessTime::now();
        *self.input_start.lock().unwrap() = start;
        IS_READING.set(true);
        let answer = panic::catch_unwind(AssertUnwindSafe(read));
        IS_READING.set(false);
        let answer = answer.map_err(|_| LAST_PANIC.take().unwrap())?;
        if start.elapsed() > SLOW {
            return Err(Fault {
                place: format!("slow input {}", self.kept),
                message: format!("{:?}", start.elapsed()),
            });
        }
        Ok(answer)
    }

    /// Gives the folder that now has the case's files.
    pub fn keep(&mut self, case: &Case) -> PathBuf {
        self.kept += 1;
        let folder = self.folder.join(self.kept.to_string());
        for file in case.files() {
            let path = folder.join(file.name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, file.text)).unwrap();
        }
        folder
    }
}

fn end_on_hang(input_start: &Weak<Mutex<ProcessTime>>, latest: &Path) {
    while let Some(elapsed) = input_start.upgrade().map(|start| start.lock().unwrap().elapsed()) {
        if elapsed > HUNG {
            // The test harness would hold back what `eprintln!` prints.
            let _ = writeln!(std::io::stderr(), "no answer after {HUNG:?} on {}", latest.display());
            std::process::exit(1);
        }
        std::thread::sleep(Duration::from_secs(1));
    }
}
