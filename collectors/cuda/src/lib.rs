//! Lowers a CUDA or HIP kernel to OpenCL C, with clang and no toolkit.
//!
//! 1. `front` keeps the declarations that the kernel reaches, and clang compiles them with `headers` to
//!    LLVM IR. Unoptimised, that still has every access of the source.
//! 2. `ir` reads it, and restores each function's loops and branches.
//! 3. `flat` inlines every call, and works out what each pointer may point to.
//! 4. `code` writes OpenCL C, and notes for each line which part of the user's source it stands for.
//!
//! What cannot be lowered exactly is refused.

mod code;
mod flat;
mod front;
mod ir;
mod kernel_names;
mod lowered;
mod options;
mod refusal;
mod request;
mod signature;
mod source_types;
mod tree;

pub use kernel_names::kernel_names;
pub use lowered::Lowered;
pub use request::Launch;
pub use signature::{Argument, ArgumentKind};
