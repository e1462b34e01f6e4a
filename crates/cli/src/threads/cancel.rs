//! The `cancel` command on standard input, which means what Ctrl-C means.

use std::io;
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGINT;

/// A search that ends sooner leaves the input alone, for a shell loop that may be reading from it.
const DELAY: Duration = Duration::from_millis(500);

/// To be called just before the jobs run.
pub fn listen() {
    // Should the thread or the signal fail, there is still Ctrl-C.
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(DELAY);
        while is_in_background() {
            thread::sleep(DELAY);
        }
        if io::stdin().lines().map_while(Result::ok).any(|line| line.trim() == "cancel") {
            let _ = signal_hook::low_level::raise(SIGINT);
        }
    });
}

/// Reading the terminal from the background would suspend the whole process.
#[cfg(unix)]
fn is_in_background() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != rustix::process::getpgrp())
}

#[cfg(not(unix))]
fn is_in_background() -> bool {
    false
}
