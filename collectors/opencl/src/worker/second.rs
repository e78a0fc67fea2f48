//! A second worker, which a worker starts to have the plain kernel compiled beside the instrumented one.

use std::process::Command;

use super::process::Process;
use super::protocol::{Request, Task};
use crate::driver::precompile::Precompile;

/// If anything fails, the worker compiles the kernel itself, and reports what it meets.
pub fn start(task: Precompile) -> Option<Box<dyn FnOnce()>> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    let mut process = Process::start(command.args(std::env::args_os().skip(1))).ok()?;
    process.send(&Request { task: Task::Precompile(task), log_level: None }).ok()?;
    Some(Box::new(|| {
        if process.ending().is_ok_and(|(status, _)| status.success()) {
            tracing::debug!("a second process has compiled the plain kernel");
        }
    }))
}
