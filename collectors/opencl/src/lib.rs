//! Records kernels: reads a launch file, runs the instrumented kernel on an OpenCL device in a
//! worker process, and regroups its events into a [`lanescope_trace::Launch`]. The launches of an
//! [`Application`] are captured, and become launch files too.

mod application;
mod attempt;
mod bindings;
mod census;
mod device;
mod error;
mod events;
mod inputs;
mod installed;
mod job;
mod launch_file;
mod plain;
mod record;
mod regroup;
mod replay;
mod rows;
mod runner;
mod sampling;
mod stopwatch;
mod worker;

pub use application::{Application, Captured, Recorded, Selection};
pub use device::{check_device, driver_macros};
pub use error::Error;
pub use installed::devices;
pub use job::{Job, RacingStores};
pub use launch_file::LaunchFile;
pub use sampling::Groups;
pub use worker::{record_in_worker, serve};
