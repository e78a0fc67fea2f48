//! From steps to OpenCL C. Each group of modules uses only those above it.

mod blocks;
mod library;
mod line;

mod fold;
mod print;
mod select;
mod unset;

mod kernel;

pub use kernel::{KERNEL, Parameter, Written, write};
