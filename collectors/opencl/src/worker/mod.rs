//! Drivers run in a child process, so that a crash or an endless loop costs only one launch.

mod child;
mod fallback;
mod log;
mod parent;
mod process;
mod protocol;
mod requests;
mod second;
mod warm;

pub use child::{serve, serve_with_finding_kinds};
pub use requests::{build_in_worker, record_in_worker};
pub use warm::WarmWorker;
