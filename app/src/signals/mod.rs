//! Ctrl-C and other interrupts. Lanescope survives those that are meant for the recorded program, and
//! removes its temporary files before it lets one end it.

#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod unsupported;

use std::io;
use std::process::Command;

#[cfg(unix)]
use unix as system;
#[cfg(not(unix))]
use unsupported as system;

pub use system::{is_interrupted, stop_catching};

/// How the recorded program ended.
pub struct ProgramExit {
    /// The exit status as a shell gives it: for a signal, 128 plus its number.
    pub code: u8,
    /// What stopped the program, if it did not end by itself.
    pub stopped_by: Option<String>,
}

/// Runs the program to its end. From here until [`stop_catching`], an interrupt does not end this
/// process.
pub fn run_program(program: &mut Command) -> io::Result<ProgramExit> {
    system::catch();
    let mut child = program.spawn()?;
    system::start_forwarding(child.id());
    let status = child.wait();
    let was_interrupted = system::stop_forwarding();
    let status = status?;
    let stopped_by = match status.code() {
        _ if was_interrupted => Some("the program was interrupted".to_owned()),
        None => Some(format!(
            "the program {} {}",
            if system::is_crash(status) { "crashed with" } else { "was ended by" },
            status.to_string().replace("signal:", "signal")
        )),
        Some(_) => None,
    };
    let code = status.code().unwrap_or(128 + system::fatal_signal(status)) as u8;
    Ok(ProgramExit { code, stopped_by })
}

/// Runs `work`, and only then lets an interrupt end this process. The work can stop early by
/// checking [`is_interrupted`].
pub fn defer_interrupts<T>(work: impl FnOnce() -> T) -> T {
    system::catch();
    let result = work();
    stop_catching();
    system::raise_caught();
    result
}
