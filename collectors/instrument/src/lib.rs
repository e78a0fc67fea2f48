//! A source-to-source compiler that makes an OpenCL C kernel record what it does.
//!
//! Clang preprocesses and parses the kernel (`front`). Then `rewrite` splices calls to a small
//! runtime, in `runtime/`, into the tokens. The result is plain OpenCL C, a table of sites, and a
//! [`Flow`], which tells how to put the work-items' events back in lock step. This crate makes no
//! OpenCL calls.

pub mod abi;
mod address_inputs;
mod assembly;
mod builtin;
mod checks;
mod clang_trial;
mod clang_versions;
mod compile;
mod context;
mod dataflow;
mod deep_stack;
mod error;
mod flow;
pub mod foreign;
mod front;
mod implied;
mod kernel;
mod lowering;
mod objects;
mod parsed;
mod program;
mod request;
mod rewrite;
mod runtime;
mod target;
mod uniformity;
mod unused_lines;

pub use checks::Checks;
pub use compile::Compiled;
pub use error::Error;
pub use flow::{Categories, Flow, Label, Probe, Test};
pub use front::clang::Clang;
pub use front::options::BuildOptions;
pub use front::types::{Field, Type};
pub use kernel::{Instrumented, Kernel, Param, ParamKind};
pub use lowering::Lowering;
pub use parsed::Parsed;
pub use request::{AskDriver, Focus, Macros, Request};
pub use target::{LoopLimit, Target};
