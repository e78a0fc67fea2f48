//! The numbers behind each view, as CSV.

mod buffers;
mod cells;
mod estimates;
mod launches;
mod steps;
mod writer;

pub use buffers::buffer;
pub use estimates::{estimate, gpus};
pub use launches::{comparison, findings, kernels, lines, lineup, sweep};
pub use steps::{dataflow, events, grid, lockstep, memory, readings, request, snapshot};
pub use writer::Table;
