//! Tests of the whole product, through the `lanescope` binary, with the real clang and drivers.

mod annotations;
#[cfg(target_os = "linux")]
mod applications;
mod bugs;
mod compare;
mod cuda;
mod darktable;
mod data_files;
mod dataflow;
mod estimates;
mod examples;
mod filters;
mod findings;
mod fuzz;
#[cfg(target_os = "linux")]
mod gpus;
mod guessing;
mod imports;
#[cfg(target_os = "linux")]
mod install;
#[cfg(target_os = "linux")]
mod instrumenting;
mod launch_files;
#[cfg(target_os = "linux")]
mod log;
mod manual;
mod mistakes;
mod models;
mod pictures;
mod pitfalls;
#[cfg(target_os = "linux")]
mod programs;
mod random_flow;
mod released;
mod sampling;
#[cfg(target_os = "linux")]
mod scale;
mod sharing;
mod shortcuts;
mod smaller_groups;
mod support;
mod sweeps;
mod trace_files;
#[cfg(target_os = "linux")]
mod vendors;
mod viewer;
