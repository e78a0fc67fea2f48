//! The signal handler, which notes an interrupt and passes it on to the recorded program.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, c_void, siginfo_t};

/// The latest signal, or 0.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
/// The recorded program's process id while it runs, or 0.
static RUNNING: AtomicI32 = AtomicI32::new(0);

pub fn is_interrupted() -> bool {
    CAUGHT.load(SeqCst) != 0
}

/// Passes signals on to this process, starting with one that was caught just before it started.
pub fn start_forwarding(process: u32) {
    RUNNING.store(process as i32, SeqCst);
    forward(CAUGHT.load(SeqCst));
}

/// Returns whether a signal was caught, and forgets it.
pub fn stop_forwarding() -> bool {
    RUNNING.store(0, SeqCst);
    CAUGHT.swap(0, SeqCst) != 0
}

extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    CAUGHT.store(signal, SeqCst);
    // A signal from the keyboard has no sender, and reaches the program without our help.
    // SAFETY: with `SA_SIGINFO`, the system passes a valid description.
    if signal == SIGHUP || unsafe { (*info).si_pid() } != 0 {
        forward(signal);
    }
}

fn forward(signal: c_int) {
    let program = RUNNING.load(SeqCst);
    if program != 0 && signal != 0 {
        // SAFETY: it takes only numbers.
        unsafe { libc::kill(program, signal) };
    }
}

/// A signal that is ignored, as under `nohup`, stays ignored, so that the program inherits
/// that.
fn handle_with(handler: usize) {
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        // SAFETY: all zeros is a valid action, and the handler uses only atomics and `kill`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            if action.sa_sigaction != SIG_IGN {
                action.sa_sigaction = handler;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}

pub fn catch() {
    handle_with(on_signal as *const () as usize);
}

pub fn stop_catching() {
    handle_with(SIG_DFL);
}

/// Ends this process by the signal that was caught, if there is one.
pub fn raise_caught() {
    let signal = CAUGHT.load(SeqCst);
    if signal != 0 {
        // SAFETY: it takes only a number.
        unsafe { libc::raise(signal) };
    }
}

/// The signal that ended a process, or 0.
pub fn fatal_signal(status: ExitStatus) -> i32 {
    status.signal().unwrap_or(0)
}

/// Whether the process ended by a fault of its own.
pub fn is_crash(status: ExitStatus) -> bool {
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT]
        .contains(&fatal_signal(status))
}
