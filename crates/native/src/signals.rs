//! Turns the signals that ask a process to stop into a flag, so that what was found is still printed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, TERM_SIGNALS};

/// The first Ctrl-C sets the flag; the second ends the process.
pub fn cancel_on_interrupt() -> Arc<AtomicBool> {
    let cancel = Arc::new(AtomicBool::new(false));
    // Should this fail, Ctrl-C keeps its usual meaning, which is no reason not to work.
    let _ = signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&cancel))
        .and_then(|_| signal_hook::flag::register(SIGINT, Arc::clone(&cancel)));
    cancel
}

/// Gives Ctrl-C its usual meaning back for a while, such as a wait for the keyboard.
pub fn ending_on_interrupt<T>(wait: impl FnOnce() -> T) -> T {
    let handler = signal_hook::flag::register_conditional_default(SIGINT, Arc::new(AtomicBool::new(true)));
    let outcome = wait();
    let _ = handler.map(signal_hook::low_level::unregister);
    outcome
}

/// Under `nohup`, a hangup is none of them.
pub fn stop_signals() -> impl Iterator<Item = i32> {
    #[cfg(unix)]
    let hangup = Some(signal_hook::consts::SIGHUP).filter(|&signal| !is_ignored(signal));
    #[cfg(not(unix))]
    let hangup = None;
    TERM_SIGNALS.iter().copied().chain(hangup)
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: the structure is plain data, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// From now on, these signals set the flag, and none of them ends the process.
pub fn cancel_on_signals(signals: impl Iterator<Item = i32>, cancel: &Arc<AtomicBool>) {
    for signal in signals {
        // Should this fail, the signal keeps its usual meaning, which is no reason not to work.
        let _ = signal_hook::flag::register(signal, Arc::clone(cancel));
    }
}
