//! Records kernels on an OpenCL device. A [`Job`] names a launch file, and a worker process runs its
//! instrumented kernel and makes a [`lanescope_trace::Launch`] of the events. The launches of an
//! [`Application`] are captured, and become launch files too.
//!
//! - `driver` makes the OpenCL calls.
//! - `recording` records one launch, inside the worker.
//! - `worker` starts that process, and talks to it.
//! - `application` reads what the layer logged in an application.
//! - `replay` turns a captured launch into a launch file.

mod application;
mod driver;
mod error;
mod job;
mod launch_file;
#[cfg(test)]
mod mangle;
mod outline;
mod private_folder;
mod recording;
mod replay;
mod sampling;
mod timings;
mod worker;

pub use application::{Application, Captured, Recorded, Selection};
pub use driver::device::check_device;
pub use driver::installed::devices;
pub use driver::macros::driver_macros;
pub use error::Error;
pub use job::Job;
pub use launch_file::LaunchFile;
pub use outline::outline;
pub use recording::RacingStores;
pub use sampling::Groups;
pub use worker::{WarmWorker, build_in_worker, record_in_worker, serve, serve_with_finding_kinds};
