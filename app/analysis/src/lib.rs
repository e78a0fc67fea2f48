//! What a trace means: costs under a hardware model, findings, and comparisons. It has no user
//! interface, and serves both the command line and the viewer.

mod analysis;
mod banks;
mod breakdown;
pub mod compare;
mod cost;
pub mod dataset;
mod device;
mod dialect;
pub mod estimate;
mod filter;
mod findings;
mod footprint;
mod gpu;
mod kernel_times;
mod launch;
mod line;
mod measure;
mod metric;
mod model;
mod operators;
mod profile;
pub mod program;
mod program_verdict;
pub mod ranking;
pub mod report;
mod schedule;
mod shadow;
pub mod sweep;
mod sweep_ranking;
pub mod tables;
#[cfg(test)]
mod testing;
mod values;
mod verdict;
pub mod views;
mod warps;
mod witness;
pub mod words;

pub use analysis::Analysis;
pub use breakdown::Breakdown;
pub use cost::Cost;
pub use device::{is_gpu, short_device_name};
pub use dialect::in_language;
pub use filter::{Condition, Filter};
pub use findings::{Example, Finding, Kind, ManualEntry, racing_stores};
pub use gpu::Gpu;
pub use launch::local_bytes;
pub use line::Line;
pub use measure::Measure;
pub use metric::{Metric, Metrics};
pub use model::{Model, ModelError};
pub use profile::Profile;
pub use witness::Witness;
